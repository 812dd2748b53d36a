"""Each tool as a node of the graph."""

from collections.abc import Sequence

from tooldeps.catalog import Effect, Tool
from tooldeps.graph.model import Input, Node, Operation
from tooldeps.inference.profiles import Profile, Toolkit
from tooldeps.inference.rulings import Rulings
from tooldeps.inference.services import services_of

_BY_DANGER = (Effect.READ, Effect.CREATE, Effect.UPDATE, Effect.UNKNOWN, Effect.DELETE)
_MAX_TITLE = 120


def nodes_of(tools: Sequence[Tool], toolkit: Toolkit, rulings: Rulings) -> dict[str, Node]:
    """`tools` are as the catalog has them, with no input that only a rule or a call requires."""
    services = services_of(toolkit)
    return {t.slug: _node(t, toolkit.operations[t.slug], services[t.slug], rulings) for t in tools}


def _node(tool: Tool, profiles: Sequence[Profile], service: str, rulings: Rulings) -> Node:
    first, required = profiles[0], set(tool.required)
    return Node(
        slug=tool.slug,
        name=tool.title if _is_a_name(tool) else tool.local_name,
        toolkit=tool.toolkit,
        service=rulings.services.get(tool.slug, service),
        effect=max((each.action.effect for each in profiles), key=_BY_DANGER.index),
        inputs=tuple(
            Input(name, first.shapes.of(schema).type, name in required)
            for name, schema in tool.inputs.items()
        ),
        deprecated=first.deprecated,
        # Tags such as readOnlyHint restate `effect`, and vendors rework them wholesale.
        tags=tuple(sorted(tag for tag in tool.tags if not tag.endswith("Hint"))),
        operation=tool.operation,
        operations=tuple(map(_operation, profiles)) if first.when else (),
        requires=tuple(name for name in first.whole.required if name not in required),
        paging=rulings.paging.get(tool.slug, {}),
    )


def _operation(profile: Profile) -> Operation:
    more = (name for name in profile.tool.required if name not in profile.whole.required)
    return Operation(profile.when, profile.action.effect, tuple(more))


def _is_a_name(tool: Tool) -> bool:
    """An operation's summary or a long title is vendor prose, which the artifacts leave out."""
    return not tool.method and 0 < len(tool.title) <= _MAX_TITLE and tool.title != tool.description
