"""A pottery whose tools each do several jobs, as a graph that is written out by hand."""

from tooldeps.catalog import Effect, Tool
from tooldeps.graph.model import Graph, Input, Link, Node, Operation, Precondition, Requirement

READ, CREATE, DELETE = Effect.READ, Effect.CREATE, Effect.DELETE


def operation(value, effect=READ, *requires):
    return Operation({"action": [value]}, effect, requires)


def node(slug, inputs, *operations, effect=READ):
    """An input that ends in `?` is optional."""
    entries = tuple(Input(name.rstrip("?"), "string", name[-1] != "?") for name in inputs.split())
    return Node(slug, slug, "kit", "kit", effect, entries, operations=operations)


def link(consumer, input, producer, given=None, when=(), **more):
    fields = {
        "rank": 1,
        "confidence": 0.9,
        "match_type": "heuristic",
        "reason": "it lists them",
        "output_path": "$[*].id",
        "with_arguments": {"action": given} if given else {},
        "when": {"action": list(when)} if when else {},
    }
    return Link(producer, consumer, input, **(fields | more))


NODES = [
    node("list_kilns", ""),
    node(
        "manage_firing",
        "action studio kiln_id? firing_id?",
        operation("list"),
        operation("status", READ, "firing_id"),
        operation("start", CREATE, "kiln_id"),
        operation("cancel", DELETE, "firing_id"),
        effect=DELETE,
    ),
    node("get_log", "studio firing_id"),
    node("inspect", "action resource_id", operation("kiln"), operation("firing")),
]
LINKS = [
    link("manage_firing", "firing_id", "manage_firing", "list", ["status", "cancel"]),
    link("manage_firing", "kiln_id", "list_kilns", when=["start"]),
    link("get_log", "firing_id", "manage_firing", "list"),
    link("inspect", "resource_id", "list_kilns", when=["kiln"], entity="kiln"),
    link("inspect", "resource_id", "manage_firing", "list", ["firing"], entity="firing", rank=2),
]


def pottery(nodes=NODES, links=LINKS):
    def requirement(slug, name):
        fed = (each.producer for each in links if (each.consumer, each.input) == (slug, name))
        producers = tuple(dict.fromkeys(fed))
        return Requirement(name, "string", "tool" if producers else "user", "said so", producers)

    stated = [
        Precondition(n.slug, tuple(requirement(n.slug, r) for r in n.required)) for n in nodes
    ]
    return Graph(nodes, links, stated, load_tools=lambda: [_tool(each) for each in nodes])


def _tool(node):
    schema = {"type": "object", "properties": {each.name: {} for each in node.inputs}}
    return Tool(node.slug, node.slug, "kit", "mcp", schema | {"required": node.required})


WRAPPED = pottery(
    [
        Node(
            "shelves",
            "shelves",
            "kit",
            "kit",
            DELETE,
            (Input("request", "object", True),),
            operations=(
                Operation({"request": {"op": ["list"]}}, READ),
                Operation({"request": {"op": ["clear"]}}, DELETE),
            ),
        )
    ],
    [
        Link(
            *("shelves", "shelves", "request", 1, 0.9, "heuristic", "it lists them"),
            input_path="$.request.shelfId",
            output_path="$[*].id",
            with_arguments={"request": {"op": "list"}},
            when={"request": {"op": ["clear"]}},
        )
    ],
)
