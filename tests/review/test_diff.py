import json

import pytest
from markdown_it import MarkdownIt

from support.graphs import graph_of, source, user
from tooldeps.graph.model import Graph
from tooldeps.graph.write import write_graph
from tooldeps.review.diff.compare import diff_graphs
from tooldeps.review.diff.diff_text import diff_markdown

NOTES = {
    "list_folders": {},
    "list_notes": {"folder_id": source("list_folders")},
    "create_note": {"text": user()},
    "edit_note": {"note_id": source("list_notes", "create_note"), "text": user(required=False)},
    "get_weather": {"city": user()},
}


def without(tools, *names):
    return {slug: inputs for slug, inputs in tools.items() if slug not in names}


def found(old, new, **options):
    diff = diff_graphs(old, new, **options)
    return [(c.kind, c.tool, c.input, c.breaking) for c in diff.changes]


def edited(**inputs):
    return graph_of(NOTES | {"edit_note": NOTES["edit_note"] | inputs})


def test_a_graph_against_itself_has_no_change():
    assert found(graph_of(NOTES), graph_of(NOTES)) == []


def test_breaking_changes_come_first():
    new = graph_of(without(NOTES, "get_weather") | {"get_time": {}}, deprecated=["create_note"])
    assert found(graph_of(NOTES), new) == [
        ("tool-removed", "get_weather", None, True),
        ("tool-deprecated", "create_note", None, False),
        ("tool-added", "get_time", None, False),
    ]


@pytest.mark.parametrize(
    ("inputs", "expected"),
    [
        ({"text": user()}, [("input-required", "text", True)]),
        ({"etag": user()}, [("input-required", "etag", True)]),
        ({"etag": user(required=False)}, [("input-added", "etag", False)]),
        ({"note_id": source("list_notes")}, [("producer-lost", "note_id", False)]),
        ({"note_id": source()}, [("producer-lost", "note_id", True)]),
        ({"note_id": source("create_note")}, [("lookup-lost", "note_id", True)]),
        ({"note_id": source("create_note", "list_notes")}, []),
        ({"text": source("list_notes", required=False)}, [("producer-gained", "text", False)]),
        (
            {"note_id": user()},
            [("producer-lost", "note_id", False), ("resolution-changed", "note_id", False)],
        ),
    ],
)
def test_inputs_and_producers(inputs, expected):
    changes = found(graph_of(NOTES), edited(**inputs))
    assert [(kind, input, breaking) for kind, _, input, breaking in changes] == expected


def test_an_input_that_is_spelt_anew_is_one_change():
    old, new = (graph_of({"get_sheet": {name: user()}}) for name in ("sheetId", "sheet_id"))
    assert found(old, new) == [("input-renamed", "get_sheet", "sheetId", True)]


def test_a_new_choice_breaks_unless_callers_already_made_it():
    def choosing(*names):
        return graph_of(NOTES, groups={"edit_note": [names]})

    assert found(graph_of(NOTES), choosing("text", "note_id")) == []
    assert found(graph_of(NOTES), choosing("text")) == [("group-required", "edit_note", None, True)]


def test_only_rules_that_went_stale_in_this_update_are_reported():
    old, new = Graph((), stale_rules=["a"]), Graph((), stale_rules=["a", "b"])
    assert [change.sentence() for change in diff_graphs(old, new, used=["x"]).changes] == ["b"]


def test_a_renamed_producer_is_neither_lost_nor_gained_and_its_inputs_are_compared():
    new = without(NOTES, "list_notes") | {
        "list_all_notes": NOTES["list_notes"] | {"page": user(required=False)},
        "edit_note": NOTES["edit_note"] | {"note_id": source("list_all_notes", "create_note")},
    }
    assert found(graph_of(NOTES), graph_of(new)) == [
        ("tool-renamed", "list_notes", None, True),
        ("input-added", "list_all_notes", "page", False),
    ]


def test_used_tools_narrow_the_diff_to_them_and_their_prerequisites():
    new = without(NOTES, "get_weather", "list_folders") | {"list_notes": {"folder_id": source()}}
    diff = diff_graphs(graph_of(NOTES), graph_of(new), used=["edit_note"])
    assert [(change.kind, change.tool) for change in diff.breaking] == [
        ("tool-removed", "list_folders"),
        ("producer-lost", "list_notes"),
    ]
    assert diff.left_out == 1


def test_markdown_keeps_catalog_text_as_text():
    names = ["`` <img src=x> `", "[a](http://b)", "@team fixes #1", "a\n# b", "</details>**x**"]
    old = graph_of({name: {} for name in names} | {"get_a": {}})
    new = graph_of({"get_a": {name: user(required=False) for name in names}})
    tokens = MarkdownIt().parse(diff_markdown(diff_graphs(old, new)))
    inline = [child for token in tokens for child in token.children or ()]
    assert {child.type for child in inline} == {"text", "code_inline"}
    quoted = [child.content for child in inline if child.type == "code_inline"]
    assert all(quoted.count(name.replace("\n", "\\n")) == 2 for name in names)


def test_markdown_fits_a_pull_request_and_keeps_short_breaking_lists_whole():
    old = graph_of(NOTES | {f"get_{'é' * 40}{n}": {} for n in range(3000)})
    text = diff_markdown(diff_graphs(old, edited(text=user())))
    assert 50_000 < len(text.encode()) < 65_536
    assert "`edit_note`: `text` is now required" in text
    assert "Tools removed (3000)" in text
    assert " more; `tooldeps diff` lists them all" in text


@pytest.fixture
def folders(tmp_path):
    """Two committed folders: neither has tools.json."""
    for name, tools in (("old", NOTES), ("new", without(NOTES, "get_weather") | {"get_time": {}})):
        write_graph(graph_of(tools), tmp_path / name)
        (tmp_path / name / "tools.json").unlink()
    return tmp_path


def test_the_command_exits_1_only_on_a_breaking_change(cli, folders):
    same = cli("diff", "old", "old")
    assert (same.returncode, same.stdout.splitlines()[0]) == (0, "No changes.")
    result = cli("diff", "old", "new", "--json")
    record = json.loads(result.stdout)
    assert result.returncode == 1
    assert (record["added"], record["removed"], record["renamed"]) == (
        ["get_time"],
        ["get_weather"],
        [],
    )
    assert record["breaking"][0]["message"] == "get_weather was removed"
    assert cli("diff", "old", "new", "--format", "markdown").stdout.startswith("## Catalog changes")


def test_a_typo_in_the_tools_file_does_not_pass_in_silence(cli, folders):
    (folders / "used.txt").write_text("edit_note\nget_wether\n")
    result = cli("diff", "old", "new", "--tools", "used.txt")
    assert result.returncode == 0
    assert "Did you mean 'get_weather'?" in result.stderr
    (folders / "used.txt").write_text("get_wether\n")
    assert cli("diff", "old", "new", "--tools", "used.txt").returncode == 2
