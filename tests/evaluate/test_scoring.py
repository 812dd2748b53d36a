import dataclasses
import json
from pathlib import Path

import pytest

from support.catalogs import save_lines
from support.graphs import graph_of, source, user
from tooldeps.errors import TooldepsError
from tooldeps.evaluate.figures import Score
from tooldeps.evaluate.labels import read_labels
from tooldeps.evaluate.scoring import labels_apply, score
from tooldeps.graph.model import Graph, Ordering
from tooldeps.graph.write import write_graph

OWN_TASKS = Path(__file__).parents[2] / "eval/tasks.jsonl"
GRAPH = graph_of(
    {
        "list_a": {},
        "list_b": {},
        "find_a": {},
        "edit": {
            "a_id": source("list_b", "list_a", "find_a"),
            "b_id": source("list_b", resolution="tool_or_user", confidence=0.6),
            "c_id": user(),
            "title": source("list_a", confidence=0.75),
            "body": user(),
            "owner": source("list_a"),
        },
    },
    orderings=[Ordering("edit", "find_a", 0.85, "a rule says so")],
)
LABEL = {
    "tool": "edit",
    "inputs": {
        "a_id": {"resolution": "tool", "best": ["list_a"], "also": ["find_a"]},
        "b_id": {"resolution": "tool", "best": ["list_b"]},
        "c_id": {"resolution": "tool", "best": ["find_a"]},
        "title": {"resolution": "user"},
        "body": {"resolution": "user"},
        "owner": {"resolution": "tool_or_user", "scope": True},
    },
}


@pytest.fixture
def labels(tmp_path):
    return lambda *records: read_labels(save_lines(tmp_path / "labels.jsonl", records))


def test_input_metrics_follow_their_definitions(labels):
    report = score(GRAPH, labels(LABEL))
    assert report.overall == Score(links=5, right=3, wanted=3, found=2)
    figures = report.to_dict()
    assert [figures[name] for name in ("precision", "recall", "f1")] == [60.0, 66.7, 63.2]
    assert [figures[name] for name in ("firstRight", "lookupOrUser", "resolution")] == [
        33.3,
        60,
        40,
    ]


def test_tiers_and_matchers_split_the_links(labels):
    report = score(GRAPH, labels(LABEL))
    assert report.by_tier() == {
        "high": Score(3, 2, 3, 1),
        "medium": Score(1, 0, 3, 0),
        "low": Score(1, 1, 3, 1),
    }
    assert report.by_matcher() == {"heuristic": report.overall}


def test_misses_name_each_fault(labels):
    assert [(miss["input"], miss["kind"]) for miss in score(GRAPH, labels(LABEL)).misses()] == [
        ("a_id", "wrong"),
        ("c_id", "missing"),
        ("c_id", "resolution"),
        ("title", "wrong"),
        ("title", "resolution"),
    ]


def test_task_counts_are_summed_and_absent_tools_still_count(labels):
    report = score(
        GRAPH,
        labels(
            {"target_tool": "edit", "required_prior_tools": ["list_a", "list_gone"]},
            {"target_tool": "find_a", "required_prior_tools": ["edit"]},
            {"target_tool": "gone", "required_prior_tools": ["list_a"]},
        ),
    )
    assert report.overall == Score(links=4, right=2, wanted=4, found=2)
    assert report.absent == ("gone", "list_gone")


def test_an_absent_tool_is_reported_and_not_scored(labels):
    report = score(GRAPH, labels(LABEL, {**LABEL, "tool": "gone"}))
    assert report.absent == ("gone",)
    assert report.overall == score(GRAPH, labels(LABEL)).overall


def test_labels_of_another_catalog_are_an_error(labels):
    foreign = labels({**LABEL, "tool": "gone"})
    assert labels_apply(GRAPH, labels(LABEL))
    assert not labels_apply(GRAPH, foreign)
    with pytest.raises(TooldepsError, match=r"labels\.jsonl: nothing to score"):
        score(GRAPH, foreign)


def test_a_namesake_in_another_catalog_is_not_scored(labels):
    others = [{**LABEL, "catalog": "far.json", "tool": name} for name in ("edit", "x", "y")]
    report = score(GRAPH, labels({**LABEL, "catalog": "near.json"}, *others))
    assert list(report.by_catalog()) == ["near.json"]
    assert len(report.cases) == 5


def test_labels_find_tools_whose_slugs_a_clash_qualified(labels):
    qualified = graph_of({"kit.list_b": {}, "kit.edit": {"b_id": source("kit.list_b")}})
    tools = [dataclasses.replace(t, local_name=t.slug[4:]) for t in qualified.tools.values()]
    graph = Graph(qualified.nodes.values(), qualified.links, load_tools=lambda: tools)
    assert score(graph, labels({**LABEL, "catalog": "kit.json"})).overall.right == 1


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("\n", "holds no labels"),
        ('{"request": "hello"}', "line 1: neither an input label"),
        ("[1]", "line 1: neither an input label"),
        ('{"tool": "a", "inputs": {}}\n{oops', "line 2: not valid JSON"),
        ('{"tool": "a", "inputs": {"x": {"resolution": "maybe"}}}', "line 1: inputs.x.resolution"),
        ('{"target_tool": "a", "required_prior_tools": "b"}', "line 1: required_prior_tools"),
    ],
)
def test_a_bad_file_is_explained(tmp_path, text, cause):
    (tmp_path / "bad.jsonl").write_text(text)
    with pytest.raises(TooldepsError, match=f"bad.jsonl: {cause}"):
        read_labels(tmp_path / "bad.jsonl")


def test_the_command_prints_figures_and_gates_on_f1(cli, tmp_path):
    write_graph(GRAPH, tmp_path / "output")
    (tmp_path / "labels.txt").write_text(json.dumps(LABEL) + "\r\n", encoding="utf-16")
    shown = cli("eval", "labels.txt", "--min-f1", "63.2")
    assert shown.returncode == 0
    assert "F1 63.2" in shown.stdout
    assert "edit [a_id]: list_b (heuristic, 0.90)" in shown.stdout
    gated = cli("eval", "labels.txt", "--min-f1", "0.9", "--json")
    assert (gated.returncode, json.loads(gated.stdout)["f1"]) == (1, 63.2)
    assert "below the minimum of 90" in gated.stderr


def test_our_tasks_name_only_real_tools_and_inputs(shared):
    files = (shared / "catalogs/composio-20260403").glob("*.json")
    tools = {tool["slug"]: tool for path in files for tool in json.loads(path.read_bytes())}
    tasks = [json.loads(line) for line in OWN_TASKS.read_text().splitlines()]
    assert len({task["target_tool"] for task in tasks}) >= 40
    for task in tasks:
        inputs = tools[task["target_tool"]]["inputParameters"]["properties"]
        assert task["required_params"].keys() <= inputs.keys()
        assert set(task["required_prior_tools"]) <= tools.keys()


def test_optional_inputs_are_scored_apart_and_a_self_lookup_is_a_link(labels):
    inputs = {
        "a_id": source("list_a"),
        "job_id": source("manage", "list_a", required=False),
        "note": user(required=False),
    }
    labelled = {
        "a_id": {"resolution": "tool", "best": ["list_a"]},
        "job_id": {"resolution": "tool", "best": ["manage"], "optional": True},
        "note": {"resolution": "user", "optional": True},
    }
    graph = graph_of({"list_a": {}, "manage": inputs})
    report = score(graph, labels({"tool": "manage", "inputs": labelled}))
    apart = report.to_dict()["byRequirement"]
    assert (apart["required"]["precision"], apart["required"]["scored"]) == (100, 1)
    assert report.by_requirement()["optional"].overall == Score(2, 1, 1, 1)
    assert (report.first_right, report.lookup_or_user, report.resolution) == (100, 100, 100)


def test_calibration_error_sums_the_gaps_of_ten_bins(labels):
    inputs = {
        "a_id": source("list_a", "list_b", probability=0.5),  # one of two right: no gap
        "b_id": source("list_a", probability=1.0),  # wrong: a gap of 1
        "c_id": source("list_a", probability=0.2),  # right: a gap of 0.8
    }
    best = {"a_id": "list_a", "b_id": "list_b", "c_id": "list_a"}
    labelled = {name: {"resolution": "tool", "best": [tool]} for name, tool in best.items()}
    graph = graph_of({"list_a": {}, "list_b": {}, "edit": inputs})
    report = score(graph, labels({"tool": "edit", "inputs": labelled}))
    assert report.to_dict()["calibrationError"] == 0.45
    assert "calibrationError" not in score(GRAPH, labels(LABEL)).to_dict()
