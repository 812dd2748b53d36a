"""The committed files alone give the same answers, and files of different builds are noticed."""

import json
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

from tooldeps import TooldepsError, build, check, load_graph, needs
from tooldeps.graph.fit import digest_of, stated_digest
from tooldeps.graph.write import write_graph

PROSE = "Use '@inbox' for the inbox, e.g. 'bx_1234'. Quite secret wording."


def tool(name, definitions=None, **inputs):
    schema = {"type": "object", "properties": inputs, "required": list(inputs)}
    schema |= {"$defs": definitions} if definitions else {}
    return {"name": name, "description": name.replace("_", " "), "inputSchema": schema}


def catalog(key="box_id", most=5, text=PROSE):
    size = {"$ref": "#/$defs/Size"}
    return [
        tool("list_boxes"),
        tool("empty_box", **{key: {"type": "string", "description": text}}),
        tool("set_width", {"Size": {"maximum": most, "description": text}}, size=size),
        tool("set_depth", {"Size": {"maximum": 50}}, size=size),
    ]


CALLS = [
    ("empty_box", {"box_id": "@inbox"}, "ok"),
    ("empty_box", {"box_id": "bx_1234"}, "block"),
    ("set_width", {"size": 20}, "block"),
    ("set_depth", {"size": 20}, "ok"),
    ("set_depth", {"size": 60}, "block"),
]


def test_a_clone_gives_the_same_verdicts_and_chains_and_holds_no_prose(tmp_path):
    built = build(catalog(), out=tmp_path)
    (tmp_path / "tools.json").unlink()
    clone = load_graph(tmp_path)
    for name, arguments, status in CALLS:
        assert check(clone, name, arguments) == check(built, name, arguments)
        assert check(clone, name, arguments, schema_faults="block").status == status
    assert needs(clone, "empty_box") == needs(built, "empty_box")
    text = "".join(path.read_text() for path in tmp_path.glob("*.json"))
    assert "wording" not in text
    assert "bx_1234" not in text


def test_an_update_changes_only_its_own_lines(tmp_path):
    def lines(tools):
        build(tools, out=tmp_path)
        names = ("graph.json", "preconditions.json")
        return {line for name in names for line in (tmp_path / name).read_text().splitlines()}

    before = lines(catalog())
    assert lines(catalog(text=f"{PROSE} More words.")) == before
    assert len(lines(catalog(most=6)) - before) == 1


def mixed(tmp_path, name, **change):
    build(catalog(), out=tmp_path / "old")
    build(catalog(**change), out=tmp_path / "new")
    shutil.copy(tmp_path / "old" / name, tmp_path / "new")
    return tmp_path / "new"


@pytest.mark.parametrize("change", [{"key": "boxId"}, {"most": 6}])
def test_a_tools_file_of_another_build_is_named_and_not_used(tmp_path, caplog, change):
    graph = load_graph(mixed(tmp_path, "tools.json", **change))
    assert "tools.json is from another build" in caplog.text
    assert not graph.tools


def test_preconditions_of_another_build_are_refused(tmp_path):
    with pytest.raises(TooldepsError, match=r"preconditions\.json: it does not fit.*'empty_box'"):
        load_graph(mixed(tmp_path, "preconditions.json", key="boxId"))


def test_preconditions_of_another_catalog_are_named_as_such(tmp_path):
    build(catalog(), out=tmp_path / "old")
    build([tool("list_bags")], out=tmp_path / "new")
    shutil.copy(tmp_path / "old" / "preconditions.json", tmp_path / "new")
    with pytest.raises(TooldepsError, match=r"preconditions\.json: it does not fit.*'empty_box'"):
        load_graph(tmp_path / "new")


def test_builds_that_write_into_one_folder_at_once_do_not_mix(tmp_path):
    graphs = [build(catalog(most=most)) for most in range(8)]
    with ThreadPoolExecutor(len(graphs)) as pool:
        for _ in range(5):
            list(pool.map(write_graph, graphs, [tmp_path] * len(graphs)))
            texts = [(tmp_path / name).read_text() for name in ("graph.json", "preconditions.json")]
            assert stated_digest(tmp_path / "tools.json") == digest_of(texts)


def test_files_that_a_formatter_has_been_over_still_fit(tmp_path, caplog):
    build(catalog(), out=tmp_path)
    for path in (tmp_path / "graph.json", tmp_path / "preconditions.json"):
        path.write_text(json.dumps(json.loads(path.read_text()), indent=2))
    assert len(load_graph(tmp_path).tools) == 4
    assert not caplog.text
