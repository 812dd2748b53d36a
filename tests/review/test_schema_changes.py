import pytest

from tooldeps.builder.assemble import build_graph
from tooldeps.graph.model import Graph
from tooldeps.review.diff.compare import diff_graphs
from tooldeps.sources import parse_catalog

TEXT, WHOLE = {"type": "string"}, {"type": "integer"}


def graph_with(value, description="", **definitions):
    schema = {"type": "object", "properties": {"value": value}, "$defs": definitions}
    record = {"name": "act", "description": description, "inputSchema": schema}
    return build_graph(parse_catalog([record]).tools)


def found(old, new):
    return [(c.kind, c.input, c.breaking) for c in diff_graphs(old, new).changes]


def record(*required, **properties):
    return {"type": "object", "properties": properties, "required": list(required)}


def listing(items):
    return {"type": "array", "items": items}


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        (TEXT, WHOLE, [("input-retyped", "value", True)]),
        (WHOLE, {"type": "number"}, [("input-retyped", "value", False)]),
        (TEXT, {"type": ["string", "integer"]}, [("input-retyped", "value", False)]),
        (TEXT, {}, [("input-retyped", "value", False)]),
        (TEXT, {"anyOf": [TEXT, {"type": "null"}]}, []),
        (TEXT, TEXT | {"enum": ["a"]}, [("values-restricted", "value", True)]),
        (TEXT | {"enum": ["a", "b"]}, TEXT | {"enum": ["a"]}, [("values-removed", "value", True)]),
        (TEXT | {"enum": ["a"]}, TEXT | {"enum": ["b", "a"]}, []),
        ({"type": ["string", "null"]}, TEXT, [("input-retyped", "value", True)]),
        ({"type": "object"}, record("a", a=TEXT), [("input-required", "value.a", True)]),
        (
            record(),
            record("a", a=TEXT | {"readOnly": True}),
            [("input-added", "value.a", False)],
        ),
        (
            {"type": "object", "additionalProperties": TEXT},
            {"type": "object", "additionalProperties": WHOLE},
            [("input-retyped", "value.*", True)],
        ),
        (
            {"type": "array", "prefixItems": [TEXT]},
            {"type": "array", "prefixItems": [WHOLE]},
            [("input-retyped", "value[0]", True)],
        ),
        (
            WHOLE | {"enum": [1, 2]},
            {"type": "number", "enum": [1]},
            [("values-removed", "value", True), ("input-retyped", "value", False)],
        ),
        (listing(TEXT), listing(WHOLE), [("input-retyped", "value[]", True)]),
        (
            listing(record(a=TEXT, b=TEXT)),
            listing(record("a", a=TEXT)),
            [("input-required", "value[].a", True), ("input-removed", "value[].b", True)],
        ),
    ],
)
def test_a_change_breaks_only_if_it_refuses_what_was_accepted(before, after, expected):
    assert found(graph_with(before), graph_with(after)) == expected


def test_a_recursive_definition_is_compared_once():
    node = {"$ref": "#/$defs/Node"}
    old = graph_with(node, Node=record(size=TEXT, next=node))
    new = graph_with(node, Node=record(size=WHOLE, next=node))
    assert found(old, new) == [("input-retyped", "value.size", True)]


def test_the_graph_outranks_a_tools_json_that_was_left_behind():
    old, new = graph_with(TEXT), graph_with(WHOLE)
    stale = Graph(new.nodes.values(), load_tools=old.tools.values)
    assert found(old, stale) == [("input-retyped", "value", True)]


def test_full_schemas_on_one_side_alone_add_nothing():
    old, new = graph_with(record(a=TEXT), "Acts."), graph_with(record(a=WHOLE), "Acts well.")
    assert len(found(old, new)) == 2
    assert found(Graph(old.nodes.values()), new) == []
