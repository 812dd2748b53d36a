"""What one call demands: each value that it needs, and the tools that could supply it."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from tooldeps.catalog import Resolution
from tooldeps.graph.model import Graph, Link
from tooldeps.graph.names import name_words
from tooldeps.language.lexicon import KEYS, OPAQUE_KEYS
from tooldeps.language.words import Phrase
from tooldeps.query.memo import per_tool


@dataclass(frozen=True, slots=True)
class Demand:
    """One value that a call needs, for any one of `inputs`, from any one of `links`."""

    tool: str
    inputs: tuple[str, ...]
    resolution: Resolution
    reason: str
    links: tuple[Link, ...]
    meanings: frozenset[Phrase]  # names for the value that hold on other tools too


def as_names(names: Iterable[str]) -> tuple[str, ...]:
    """Take a lone string for one name, not for its letters."""
    return (names,) if isinstance(names, str) else tuple(names)


def is_bare_key(words: Phrase) -> bool:
    """Alone, `id` or `name` says what form a value has, but not what it identifies."""
    return len(words) == 1 and words[0] in KEYS


def meanings_of(names: Iterable[str], links: Iterable[Link]) -> frozenset[Phrase]:
    """The names under which other tools would know the same value."""
    spelled = {name_words(name) for name in names}
    inferred = {name_words(f"{link.entity} {link.key or 'id'}") for link in links if link.entity}
    return frozenset(words for words in spelled | inferred if not is_bare_key(words))


def demands_of(graph: Graph, tool: str, include: Sequence[str] = ()) -> list[Demand]:
    """The demands of a tool's required inputs, its groups, and the optional ones in `include`."""
    return _demands(graph, tool, include) if include else _usual_demands(graph, tool)


@per_tool
def _usual_demands(graph: Graph, tool: str) -> list[Demand]:
    return _demands(graph, tool, ())


def _demands(graph: Graph, tool: str, include: Sequence[str]) -> list[Demand]:
    precondition = graph.preconditions[tool]
    demands = [
        demand
        for required in precondition.required
        for demand in _of_input(graph, tool, required.name, required.resolution, required.reason)
    ]
    covered = {required.name for required in precondition.required}
    for name in include:
        if name not in covered:
            covered.add(name)
            resolution: Resolution = "tool" if graph.links_into(tool, name) else "user"
            demands += _of_input(graph, tool, name, resolution, "no tool is known to yield it")
    for group in precondition.groups:
        if group.params and covered.isdisjoint(group.params):
            demands.append(_of_group(graph, tool, group.params, group.condition))
    return demands


def _of_input(
    graph: Graph, tool: str, name: str, resolution: Resolution, reason: str
) -> Iterator[Demand]:
    """An object input may hold several looked-up values, each at its own path."""
    links = [] if resolution == "user" else graph.links_into(tool, name)
    for path in dict.fromkeys(link.input_path for link in links) or [None]:
        here = tuple(link for link in links if link.input_path == path)
        yield Demand(tool, (name,), resolution, reason, here, meanings_of([name], here))


def _of_group(graph: Graph, tool: str, names: tuple[str, ...], condition: str) -> Demand:
    """Only an opaque member is worth a lookup: any other, such as an address, the user can give."""
    every = [link for name in names for link in graph.links_into(tool, name)]
    links = tuple(link for link in every if _is_opaque(link))
    resolution: Resolution = "tool_or_user" if links else "user"
    if {link.input for link in links} == set(names):
        resolution = "tool"
    reason = f"the call needs {condition} {', '.join(names)}"
    return Demand(tool, names, resolution, reason, links, meanings_of(names, every))


def _is_opaque(link: Link) -> bool:
    return (link.key or name_words(link.input)[-1]) in OPAQUE_KEYS
