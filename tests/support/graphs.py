"""Small graphs written out by hand, so that query tests do not depend on inference."""

from tooldeps.catalog import Effect, Tool
from tooldeps.graph.model import Graph, Input, InputGroup, Link, Node, Precondition, Requirement

_EFFECTS = {"create": Effect.CREATE, "delete": Effect.DELETE, "do": Effect.UNKNOWN}
_READS = ("list", "get", "search", "find")


def source(*producers, resolution="tool", required=True, confidence=0.9, schema=None, **link):
    """An input that `producers` feed, best first. `link` sets further fields of each link."""
    return {
        "producers": producers,
        "resolution": resolution,
        "required": required,
        "confidence": confidence,
        "schema": schema or {"type": "string"},
        "link": link,
    }


def user(**options):
    return source(resolution="user", **options)


def graph_of(
    tools, *, descriptions=None, groups=None, orderings=(), deprecated=(), with_schemas=True
):
    """Build a graph from {tool: {input: source(...)}}. A tool's first word gives its effect."""
    nodes = [_node(slug, inputs, slug in deprecated) for slug, inputs in tools.items()]
    links = [link for slug, inputs in tools.items() for link in _links(slug, inputs)]
    preconditions = [
        _precondition(slug, inputs, (groups or {}).get(slug, ())) for slug, inputs in tools.items()
    ]
    catalog = [
        _tool(slug, inputs, (descriptions or {}).get(slug, "")) for slug, inputs in tools.items()
    ]
    return Graph(nodes, links, preconditions, orderings, (), lambda: catalog * with_schemas)


def _node(slug, inputs, deprecated):
    verb = slug.split("_")[0].lower()
    effect = Effect.READ if verb in _READS else _EFFECTS.get(verb, Effect.UPDATE)
    entries = tuple(Input(name, "string", spec["required"]) for name, spec in inputs.items())
    return Node(slug, slug, "kit", "kit", effect, entries, deprecated)


def _links(slug, inputs):
    for name, spec in inputs.items():
        for rank, producer in enumerate(spec["producers"], start=1):
            reason = f"{producer} yields it"
            yield Link(
                producer, slug, name, rank, spec["confidence"], "heuristic", reason, **spec["link"]
            )


def _precondition(slug, inputs, groups):
    required = tuple(
        Requirement(name, "string", spec["resolution"], "as the test says", spec["producers"])
        for name, spec in inputs.items()
        if spec["required"]
    )
    return Precondition(slug, required, tuple(InputGroup(tuple(group)) for group in groups))


def _tool(slug, inputs, description):
    schema = {
        "type": "object",
        "properties": {name: spec["schema"] for name, spec in inputs.items()},
        "required": [name for name, spec in inputs.items() if spec["required"]],
    }
    return Tool(slug, slug, "kit", "mcp", schema, description=description)


def office(**options):
    """A small catalog with descriptions, for tests that search."""
    thread = source("list_threads")
    tools = {
        "list_threads": ("List the email threads of a mailbox.", {"query": user(required=False)}),
        "reply_to_thread": ("Reply in an email thread.", {"thread_id": thread, "body": user()}),
        "delete_thread": ("Delete an email thread.", {"thread_id": thread}),
        "list_calendars": ("List calendars.", {}),
        "list_events": ("List a calendar's events.", {"calendar_id": source("list_calendars")}),
        "delete_event": ("Delete an event from a calendar.", {"event_id": source("list_events")}),
        "create_event": ("Create a calendar event.", {"title": user()}),
        "list_vehicles": ("List the cars and trucks of the fleet.", {}),
        "get_forecast": ("Get the weather forecast for a city.", {"city": user()}),
        "search": ("Look through the handbook.", {"query": user()}),
    }
    return graph_of(
        {slug: inputs for slug, (_, inputs) in tools.items()},
        descriptions={slug: text for slug, (text, _) in tools.items()},
        **options,
    )
