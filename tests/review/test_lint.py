import json
from pathlib import Path

import pytest

from support.catalogs import text
from support.graphs import graph_of, source, user
from tooldeps.builder.assemble import build_graph
from tooldeps.errors import TooldepsError
from tooldeps.review.allowlist import Allowlist
from tooldeps.review.lint.findings import CODES
from tooldeps.review.lint.report import lint_graph
from tooldeps.sources import parse_catalog

CHAIN = {
    "list_folders": {},
    "list_notes": {"folder_id": source("list_folders")},
    "create_note": {},
    "edit_note": {"note_id": source("list_notes", "create_note")},
}
ORPHANS = {"edit_a": {"lock_id": source()}, "edit_b": {"lockId": source(), "key_id": source()}}


def found(graph, **options):
    return [(f.code, *map(str, f.places)) for f in lint_graph(graph, **options).findings]


def allowing(*tools, unknown=()):
    return Allowlist(frozenset(tools), unknown)


def test_a_sound_catalog_has_no_findings():
    optional = {"edit_c": {"a_id": source(required=False), "text": user()}}
    assert found(graph_of(CHAIN | optional)) == []


def test_one_missing_producer_is_one_finding_however_many_tools_need_it():
    assert found(graph_of(ORPHANS)) == [
        ("no-producer", "edit_a [lock_id]", "edit_b [lockId]"),
        ("no-producer", "edit_b [key_id]"),
    ]


def test_a_deprecated_tool_is_not_worth_a_finding():
    assert found(graph_of(ORPHANS, deprecated=ORPHANS)) == []


def test_an_id_from_only_a_deprecated_or_writing_tool():
    graph = graph_of(CHAIN, deprecated=["list_notes"])
    assert found(graph) == [("deprecated-producer", "edit_note [note_id]")]
    graph = graph_of(CHAIN | {"edit_note": {"note_id": source("create_note")}})
    assert found(graph) == [("write-only-producer", "edit_note [note_id]")]


def test_a_handle_is_meant_to_come_from_starting_the_work():
    assert found(graph_of({"create_job": {}, "get_job": {"job_id": source("create_job")}})) == []
    tools = {"create_tap": {}, "edit_tap": {"sid": source("create_tap")}}
    assert found(graph_of(tools, descriptions={"edit_tap": "Stops a tap."})) == []
    assert found(graph_of(tools, descriptions={"edit_tap": "Renames a tap."})) != []


def test_lookups_that_only_need_each_other():
    ring = {
        "list_a": {"b_id": source("list_b")},
        "list_b": {"a_id": source("list_a")},
        "edit_a": {"a_id": source("list_a")},
    }
    assert found(graph_of(ring)) == [("lookup-cycle", "list_a [b_id]", "list_b [a_id]")]
    way_in = {"search_b": {}, "list_a": {"b_id": source("list_b", "search_b")}}
    assert found(graph_of(ring | way_in)) == []


def test_an_allowlist_that_omits_a_lookup_is_told_the_whole_chain():
    report = lint_graph(graph_of(CHAIN | ORPHANS), allowlist=allowing("edit_note", "create_note"))
    assert [(finding.code, finding.fix) for finding in report.findings] == [
        ("missing-lookup", "Add list_notes to the allowlist, and list_folders to feed it.")
    ]
    assert found(graph_of(CHAIN), allowlist=allowing(*CHAIN)) == []


def test_an_allowlist_entry_that_names_nothing():
    (finding,) = lint_graph(graph_of(CHAIN), allowlist=allowing(unknown=("list_note",))).findings
    assert finding.code == "unknown-tool"
    assert "Did you mean 'list_notes'?" in finding.fix


@pytest.mark.parametrize(
    ("pattern", "silenced"),
    [("no-producer", 3), ("no-producer:edit_b", 2), ("*:*:key_id", 1), ("lookup-cycle", 0)],
)
def test_findings_can_be_silenced(pattern, silenced):
    report = lint_graph(graph_of(ORPHANS), ignore=[pattern])
    assert report.silenced == silenced
    assert sum(len(finding.places) for finding in report.findings) == 3 - silenced
    assert report.unused_ignores == (() if silenced else (pattern,))


def test_a_misspelt_code_or_provider_is_an_error():
    with pytest.raises(TooldepsError, match="Did you mean 'no-producer'"):
        lint_graph(graph_of(CHAIN), ignore=["no_producers:x"])
    with pytest.raises(TooldepsError, match="Did you mean 'gemini'"):
        lint_graph(graph_of(CHAIN), providers=["gemeni"])


def test_every_code_is_documented():
    page = (Path(__file__).parents[2] / "docs/ci.md").read_text()
    assert [code for code in CODES if f"`{code}`" not in page] == []


def tool(name, output=None, **inputs):
    schema = {"type": "object", "properties": inputs, "required": list(inputs)}
    return {"name": name, "inputSchema": schema, "outputSchema": output}


@pytest.fixture
def faulty(tmp_path):
    titles = {"type": "object", "properties": {"title": text(""), "size": {"type": "integer"}}}
    tools = [
        tool("list_albums", output=titles),
        tool("delete_album", album_id=text("The album's ID. Use list_albums to get it.")),
        tool("delete_photo", photo_id=text("The photo's ID. Use `search_photos` to get it.")),
        tool("tags.set", tags={"type": "array"}),
        tool("resize", width={"type": "number", "minimum": 0, "exclusiveMinimum": True}),
    ]
    (tmp_path / "photos.json").write_text(json.dumps(tools))
    return tmp_path


def reported(result):
    findings = json.loads(result.stdout)["findings"]
    assert all(finding["fix"] for finding in findings)
    return {(finding["code"], place["tool"]) for finding in findings for place in finding["places"]}


def test_the_command_reads_sources_and_built_folders_alike(cli, faulty):
    result = cli("lint", "photos.json", "--json")
    assert result.returncode == 1
    assert reported(result) >= {
        ("absent-tool", "delete_photo"),
        ("missing-field", "delete_album"),
        ("no-producer", "delete_photo"),
        ("openai-rejects", "tags.set"),
        ("anthropic-rejects", "resize"),
        ("gemini-rejects", "resize"),
    }
    cli("build", "photos.json", "--out", "built")
    assert cli("lint", "built", "--json").stdout == result.stdout
    (faulty / "built/tools.json").unlink()
    committed = cli("lint", "--graph", "built", "--json")
    assert ("no-producer", "delete_photo") in reported(committed)
    assert "descriptions and schemas were not checked" in committed.stderr


def test_an_old_prefix_is_one_finding_for_all_the_names_that_carry_it():
    nouns = ("ALBUM", "PHOTO", "FRAME")
    tools = [tool(f"STUDIO_LIST_{noun}S") for noun in nouns] + [
        tool(f"STUDIO_DELETE_{noun}", id=text(f"Use GALLERY_LIST_{noun}S to get it."))
        for noun in nouns
    ]
    (finding,) = lint_graph(build_graph(parse_catalog(tools).tools)).findings
    assert (finding.code, len(finding.places)) == ("misnamed-tool", 3)
    assert finding.fix == "Write STUDIO_ for GALLERY_ in these names."


@pytest.mark.parametrize(
    ("reader", "expected"),
    [
        (tool("get_home", output={"properties": {"album": {"properties": {"id": text("")}}}}), []),
        (tool("read_home") | {"description": "Shows the page. Albums are on it."}, []),
        (tool("get_home", output={"properties": {"title": text("")}}), ["no-producer"]),
        (
            tool("get_album", album_id=text(""), output={"properties": {"id": text("")}}),
            ["no-producer"],
        ),
    ],
)
def test_a_gap_in_the_graph_is_no_finding_while_a_tool_seems_to_fill_it(reader, expected):
    graph = build_graph(parse_catalog([reader, tool("delete_album", album_id=text(""))]).tools)
    assert [finding.code for finding in lint_graph(graph).findings] == expected


@pytest.mark.parametrize(
    ("other", "said"),
    [
        (tool("create_draft"), "The ID returned from the create call."),
        (tool("create_album", album_id=text("Any name for the album.")), ""),
    ],
)
def test_an_id_that_a_write_returns_or_its_caller_chooses_has_a_source(other, said):
    delete = tool("delete_album", album_id=text(said))
    assert found(build_graph(parse_catalog([delete]).tools))[0][0] == "no-producer"
    codes = [code for code, _ in found(build_graph(parse_catalog([other, delete]).tools))]
    assert "no-producer" not in codes


def test_the_config_gives_sources_allowlist_and_silence(cli, faulty):
    (faulty / "used.txt").write_text("tags.set")
    config = 'sources = "photos.json"\ntools = "used.txt"\n[lint]\nproviders = ["anthropic"]\n'
    (faulty / "tooldeps.toml").write_text(config)
    assert reported(cli("lint", "--json")) == {("anthropic-rejects", "tags.set")}
    (faulty / "tooldeps.toml").write_text(config + 'ignore = ["anthropic-rejects:tags.*"]')
    result = cli("lint")
    assert (result.returncode, result.stdout) == (0, "No findings; 1 place silenced.\n")
