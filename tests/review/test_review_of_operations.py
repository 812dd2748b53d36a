"""Export, diff and lint on tools that do several jobs."""

from dataclasses import replace

import networkx
import pytest

from support.kilns import CREATE, LINKS, NODES, READ, link, node, operation, pottery
from tooldeps import export_graph, export_tools
from tooldeps.explorer.data import page_data
from tooldeps.review.allowlist import Allowlist
from tooldeps.review.diff.compare import diff_graphs
from tooldeps.review.lint.report import lint_graph

GRAPH = pottery()
FIRING = NODES[1]


def with_operations(*operations):
    return pottery([replace(n, operations=operations) if n is FIRING else n for n in NODES])


def with_self_lookup(**fields):
    return pottery(links=[replace(LINKS[0], **fields), *LINKS[1:]])


def changes(new, old=GRAPH):
    return [(each.kind, each.breaking) for each in diff_graphs(old, new).changes]


def findings(graph, **options):
    found = lint_graph(graph, providers=(), **options).findings
    return [(each.code, str(place)) for each in found for place in each.places]


def test_a_description_says_which_operation_yields_a_value_and_which_need_it():
    schemas = export_tools(GRAPH, "mcp", tools=["manage_firing"]).schemas
    assert [each["name"] for each in schemas] == ["list_kilns", "manage_firing"]
    said = schemas[1]["inputSchema"]["properties"]["firing_id"]["description"]
    assert said.startswith("For action=status|cancel: ")
    assert "manage_firing with action=list (at $[*].id)" in said


@pytest.mark.parametrize(
    ("format", "loop"), [("dot", '"manage_firing" -> "manage_firing"'), ("mermaid", "n3 -->")]
)
def test_a_drawing_has_a_loop_for_a_self_lookup(format, loop):
    lines = [line for line in export_graph(GRAPH, format).splitlines() if loop in line]
    assert any("list for action" in line and "cancel" in line for line in lines)


def test_graphml_keeps_operations_with_and_when():
    drawn = networkx.parse_graphml(export_graph(GRAPH, "graphml"))
    loop = drawn.edges["manage_firing", "manage_firing"]
    assert (loop["with"], loop["when"]) == ("action=list", "action=status|cancel")
    assert "action=cancel: delete" in drawn.nodes["manage_firing"]["operations"]


def test_the_explorers_chain_may_hold_a_tool_twice():
    nodes = [*NODES, node("get_report", "report_id")]
    links = [*LINKS, link("get_report", "report_id", "manage_firing", "status")]
    data = page_data(pottery(nodes, links), descriptions=False)
    chain = next(tool["chain"] for tool in data["tools"] if tool["slug"] == "get_report")
    assert [step.get("given") for step in chain] == ["action=list", "action=status", None]
    ((place, step),) = chain[2]["feeds"]
    assert (data["links"][place]["input"], step) == ("report_id", 2)


@pytest.mark.parametrize(
    ("new", "expected"),
    [
        (with_operations(*FIRING.operations[:3]), ("operation-removed", True)),
        (with_operations(*FIRING.operations, operation("count")), ("operation-added", False)),
        (
            with_operations(*FIRING.operations[:3], operation("cancel", CREATE, "firing_id")),
            ("effect-changed", False),
        ),
        (
            with_operations(operation("list", READ, "kiln_id"), *FIRING.operations[1:]),
            ("operation-requires", True),
        ),
        (with_self_lookup(with_arguments={"action": "status"}), ("with-changed", False)),
        (with_self_lookup(when={"action": ["cancel"]}), ("when-changed", False)),
        (with_self_lookup(output_path="$[*].key"), ("output-moved", False)),
        (pottery(links=LINKS[1:]), ("producer-lost", True)),
    ],
)
def test_each_change_to_an_operation_is_told_once(new, expected):
    assert changes(new) == [expected]


def test_a_lookup_that_becomes_a_write_breaks():
    assert ("lookup-lost", True) in changes(with_self_lookup(with_arguments={"action": "start"}))


def test_a_new_probability_or_newly_found_operations_are_no_change():
    assert changes(with_self_lookup(probability=0.4)) == []
    assert changes(GRAPH, old=with_operations()) == []


def test_lint_takes_a_reading_operation_for_a_lookup():
    assert findings(GRAPH) == []


@pytest.mark.parametrize(
    ("graph", "code"),
    [
        (pottery(links=LINKS[1:]), "no-producer"),
        (with_self_lookup(with_arguments={"action": "start"}), "write-only-producer"),
        (with_self_lookup(with_arguments={"action": "status"}), "lookup-cycle"),
    ],
)
def test_lint_checks_what_each_operation_needs(graph, code):
    assert findings(graph) == [(code, "manage_firing [firing_id]")]


def test_an_allowlist_needs_the_lookups_of_every_operation():
    allowed = Allowlist(frozenset({"manage_firing"}), ())
    assert findings(GRAPH, allowlist=allowed) == [("missing-lookup", "manage_firing [kiln_id]")]
