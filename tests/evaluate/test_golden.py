import dataclasses
import json
from pathlib import Path

import pytest

from support.graphs import graph_of, source
from tooldeps.errors import TooldepsError
from tooldeps.evaluate.golden import load_golden, validate
from tooldeps.graph.model import Graph
from tooldeps.graph.read import load_graph
from tooldeps.graph.write import write_graph

COMMITTED = Path(__file__).parents[2] / "output"
LISTER, CONSUMER = "GITHUB_LIST_ARTIFACTS_FOR_A_REPOSITORY", "GITHUB_DOWNLOAD_AN_ARTIFACT"


def in_toolkit(toolkit, graph, only=None):
    nodes = [
        dataclasses.replace(node, toolkit=toolkit) if only in (None, slug) else node
        for slug, node in graph.nodes.items()
    ]
    return Graph(nodes, graph.links)


def failures(graph):
    checks = validate(graph, load_golden()).checks
    return [detail for check in checks if check.status == "failed" for detail in check.details]


def test_the_committed_graph_passes_every_check():
    validation = validate(load_graph(COMMITTED), load_golden())
    assert [check for check in validation.checks if check.status != "passed"] == []
    assert validation.count("passed") == 14


def test_must_have_edges_apply_only_to_their_toolkit():
    graph = in_toolkit("github", graph_of({LISTER: {}, CONSUMER: {"artifact_id": source(LISTER)}}))
    validation = validate(graph, load_golden())
    assert (validation.count("passed"), validation.count("skipped")) == (5, 9)
    assert failures(in_toolkit("github", graph_of({"list_issues": {}}))) == []


def test_a_lost_edge_or_tool_fails():
    on_another_input = graph_of({LISTER: {}, CONSUMER: {"run_id": source(LISTER)}})
    assert failures(in_toolkit("github", on_another_input)) == [
        "the edge is missing; the graph offers no producer"
    ]
    renamed = graph_of({LISTER: {}, "GITHUB_DOWNLOAD_ARTIFACT": {}})
    assert "Did you mean 'GITHUB_DOWNLOAD_ARTIFACT'" in failures(in_toolkit("github", renamed))[0]


def test_each_forbidden_shape_fails():
    def fan_out(count):
        users = {f"get_{n}": {"a_id": source("delete_a")} for n in range(count)}
        return graph_of({"delete_a": {}, **users})

    pair = graph_of({"list_a": {}, "get_a": {"a_id": source("list_a")}})
    assert failures(pair) == failures(fan_out(5)) == []
    assert failures(fan_out(6)) == ["delete_a has 6"]
    assert failures(in_toolkit("other", pair, only="get_a")) == ["list_a -> get_a"]
    assert failures(graph_of({"get_a": {"a_id": source("get_a")}})) == ["get_a -> get_a"]
    generic = graph_of({"list_a": {}, "get_a": {"owner": source("list_a")}})
    assert failures(generic) == ["list_a -> get_a [owner]"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "not a golden set"),
        ("version: 2", "Upgrade tooldeps"),
        ("version: 1\nmust_hav: []", "must_hav"),
        ("version: 1\nmust_have: [", "line .*not valid YAML"),
        ("version: 1\nmust_have: [{edges: [{from: a}]}]", "edges.0.: 'to' is missing"),
    ],
)
def test_a_bad_golden_set_is_explained(tmp_path, text, cause):
    (tmp_path / "golden.yaml").write_text(text)
    with pytest.raises(TooldepsError, match=f"golden.yaml: .*{cause}"):
        load_golden(tmp_path / "golden.yaml")


def test_the_command_says_what_it_skipped_and_exits_1_on_a_failure(cli, tmp_path):
    write_graph(graph_of({"list_a": {}, "get_a": {}}), tmp_path / "output")
    bundled = cli("validate")
    assert bundled.returncode == 0
    assert "the graph has no googlesuper toolkit" in bundled.stdout
    (tmp_path / "own.yaml").write_text(
        "version: 1\nmust_have: [edges: [{from: list_a, to: get_a}]]"
    )
    own = cli("validate", "--golden", "own.yaml", "--json")
    assert (own.returncode, json.loads(own.stdout)["failed"]) == (1, 1)
