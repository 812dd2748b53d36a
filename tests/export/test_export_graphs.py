import re

import networkx
import pytest
from hypothesis import given
from hypothesis import strategies as st

from support.graphs import graph_of, source
from tooldeps import export_graph
from tooldeps.graph.model import Ordering
from tooldeps.support.quoting import dot_label, mermaid_label, visible

CHAIN = graph_of(
    {
        "list_a": {},
        "list_b": {"a_id": source("list_a")},
        "get_c": {"b_id": source("list_b"), "other_id": source("list_b", confidence=0.6)},
        "get_sibling": {"b_id": source("list_b")},
        "edit_d": {"c_id": source("get_c", confidence=0.6)},
    },
    orderings=[Ordering("list_a", "edit_d", 0.85, "it signs in")],
)
ODD_NAMES = ['a"b', "</node>&amp;", "back\\", "line\nbreak", "\x00\x1b", "end", "名前", "\ud800"]


def parsed(graph, **options):
    return networkx.parse_graphml(export_graph(graph, "graphml", **options).encode())


def test_graphml_has_one_edge_for_each_pair():
    drawn = parsed(CHAIN)
    assert drawn.nodes["edit_d"]["effect"] == "update"
    assert drawn.number_of_edges() == 5
    assert drawn.edges["list_b", "get_c"]["inputs"] == "b_id, other_id"
    assert drawn.edges["list_b", "get_c"]["confidence"] == 0.9
    assert drawn.edges["list_a", "edit_d"]["reason"] == "it signs in"


@pytest.mark.parametrize(
    ("depth", "expected"),
    [
        (0, {"get_c"}),
        (1, {"list_b", "get_c", "edit_d"}),
        (10**9, {"list_a", "list_b", "get_c", "edit_d"}),
    ],
)
def test_a_neighbourhood_goes_up_and_down_but_not_sideways(depth, expected):
    assert set(parsed(CHAIN, tools=["get_c"], depth=depth)) == expected


def test_dot_and_mermaid_show_writes_and_doubt():
    assert export_graph(CHAIN, "mermaid", tools="edit_d").splitlines() == [
        "flowchart LR",
        '  n0["edit_d"]',
        '  n1("get_c")',
        '  n2("list_a")',
        '  n1 -.->|"c_id"| n0',
        '  n2 -->|"runs before"| n0',
    ]
    dot = export_graph(CHAIN, "dot", tools="edit_d")
    assert '"get_c" [label="get_c", style=rounded];' in dot
    assert '"get_c" -> "edit_d" [label="c_id", style=dashed];' in dot


def test_graphml_survives_odd_names():
    graph = graph_of({"list_a": {}} | {name: {name: source("list_a")} for name in ODD_NAMES})
    assert set(parsed(graph)["list_a"]) == set(map(visible, ODD_NAMES))


@given(st.text(min_size=1) | st.sampled_from(ODD_NAMES))
def test_a_label_decodes_to_its_text_and_holds_no_syntax(text):
    inside = re.fullmatch(r'"((?:[\w ,./-]|#\d+;)*)"', mermaid_label(text)).group(1)
    assert re.sub(r"#(\d+);", lambda code: chr(int(code[1])), inside) == visible(text)
    inside = re.fullmatch(r'"((?:[^"\\]|\\["\\])*)"', dot_label(text)).group(1)
    assert re.sub(r"\\(.)", r"\1", inside).replace("&amp;", "&") == visible(text)
