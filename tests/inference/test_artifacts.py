import json
import subprocess
import sys
from itertools import product
from pathlib import Path

import pytest

from support.catalogs import DESK, save, tool
from tooldeps import TooldepsError, build, load_graph
from tooldeps.graph.write import write_graph
from tooldeps.storage.files import write_atomically

FORMAT_1 = Path(__file__).parents[1] / "released/0.1.0/written/artifacts"
ARTIFACTS = ("graph.json", "preconditions.json", "tools.json")


def test_stored_artifacts_of_format_1_open_whole(tmp_path):
    write_graph(load_graph(FORMAT_1), tmp_path)
    for name in ARTIFACTS:
        written = json.loads((tmp_path / name).read_bytes())
        for record in written if isinstance(written, list) else [written]:
            for added in ("schema", "builtWith"):
                record.pop(added, None)
        assert written == json.loads((FORMAT_1 / name).read_bytes())


def test_vendor_text_enters_the_graph_only_on_request(tmp_path):
    source = save(tmp_path / "desk.json", DESK)
    for descriptions in (False, True):
        build(source, out=tmp_path / "out", descriptions=descriptions)
        text = (tmp_path / "out/graph.json").read_text()
        assert ("Lists the open tickets." in text) == descriptions


def large_toolkits(folder):
    """Enough tools for a build to use worker processes."""
    nouns = ["".join(letters) for letters in product("bdgkm", "aeiou", "nprt", ("ax", "ol"))]
    tools = [t for n in nouns for t in (tool(f"list_{n}s"), tool(f"delete_{n}", f"{n}_id"))]
    # Each has a tool of its own, since exact copies of a toolkit are merged.
    return [save(folder / f"{name}.json", [*tools, tool(name)]) for name in ("one", "two", "three")]


def test_worker_processes_give_the_same_graph(cli, tmp_path):
    sources = large_toolkits(tmp_path)
    assert len(build(sources, out=tmp_path / "alone").links) == 600
    assert cli("build", *sources, "--out", "alone", "--check").returncode == 0


def test_a_build_works_inside_a_callers_own_process_pool(tmp_path):
    program = (
        "import multiprocessing, sys, tooldeps\n"
        "def count(sources): return len(tooldeps.build(sources).links)\n"
        "print(multiprocessing.get_context('fork').Pool(1).apply(count, [sys.argv[1:]]))"
    )
    command = [sys.executable, "-c", program, *large_toolkits(tmp_path)]
    assert subprocess.run(command, capture_output=True, text=True).stdout == "600\n"


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"inputParam"', '"param"', r"params\[0\]: 'inputParam' is missing"),
        ('"matchType": "', '"matchType": "no ', r"params\[0\]\.matchType: Input should be"),
    ],
)
def test_a_fault_in_a_link_is_named_by_its_key_in_the_file(tmp_path, old, new, message):
    write_graph(load_graph(FORMAT_1), tmp_path)
    path = tmp_path / "graph.json"
    path.write_text(path.read_text().replace(old, new))
    with pytest.raises(TooldepsError, match=message):
        load_graph(tmp_path)


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("graph.json", '{"formatVersion": 99}', "Upgrade tooldeps"),
        ("graph.json", '{"formatVersion": 1, "nodes": [{}]}', "'slug' is missing"),
        ("graph.json", "<<<<<<< HEAD", "line 1: not valid JSON"),
        ("preconditions.json", "{}", "not a tooldeps artifact"),
    ],
)
def test_a_damaged_artifact_is_named(tmp_path, name, text, message):
    write_graph(load_graph(FORMAT_1), tmp_path)
    (tmp_path / name).write_text(text)
    with pytest.raises(TooldepsError, match=name) as caught:
        load_graph(tmp_path)
    assert message in str(caught.value)


def test_a_failure_in_the_last_file_leaves_all_earlier_ones_whole(tmp_path):
    def interrupted():
        yield "half"
        raise KeyboardInterrupt

    first, second = tmp_path / "first", tmp_path / "second"
    write_atomically({first: "old", second: "old"})
    with pytest.raises(KeyboardInterrupt):
        write_atomically({first: "new", second: interrupted()})
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {
        "first": "old",
        "second": "old",
    }
