"""What one call demands: each value that it needs, and the tools that could supply it."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from tooldeps.catalog import Resolution
from tooldeps.chains.jobs import Job
from tooldeps.graph.memo import per_tool
from tooldeps.graph.model import Graph, Link
from tooldeps.graph.names import name_words
from tooldeps.graph.selectors import spell_arguments
from tooldeps.language.lexicon import KEYS, OPAQUE_KEYS
from tooldeps.language.words import Phrase


@dataclass(frozen=True, slots=True)
class Demand:
    """One value that a call needs, for any one of `inputs`, from any one of `links`."""

    job: Job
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


def meanings_of(names: Iterable[str], links: Sequence[Link]) -> frozenset[Phrase]:
    """The names under which other tools would know the same value."""
    spelled = {words for words in map(name_words, names) if not _varies(words, links)}
    inferred = {name_words(f"{link.entity} {link.key or 'id'}") for link in links if link.entity}
    return frozenset(words for words in spelled | inferred if not is_bare_key(words))


def _varies(name: Phrase, links: Sequence[Link]) -> bool:
    """A `resource_id` is a run's for one operation and a job's for the next."""
    return bool(links) and all(
        link.when and link.entity and set(name).isdisjoint(name_words(link.entity))
        for link in links
    )


def demands_of(graph: Graph, job: Job, include: Sequence[str] = ()) -> list[Demand]:
    """The demands of a job's required inputs, its groups, and the optional ones in `include`."""
    return _demands(graph, job, include) if include else _usual_demands(graph, job)


@per_tool
def _usual_demands(graph: Graph, job: Job) -> list[Demand]:
    return _demands(graph, job, ())


def _demands(graph: Graph, job: Job, include: Sequence[str]) -> list[Demand]:
    precondition = graph.preconditions[job.tool]
    arguments = job.arguments
    wanted = {each.name: (each.resolution, each.reason) for each in precondition.required}
    if operation := graph.nodes[job.tool].operation_for(arguments):
        for name in dict.fromkeys([*wanted, *operation.requires]):
            links = job.links(graph, name)
            if name not in wanted or (wanted[name][0] == "user" and any(k.when for k in links)):
                reason = f"{spell_arguments(arguments)} needs it"
                wanted[name] = (_resolution_of(name, links), reason)
    for name in graph.nodes[job.tool].requires:
        wanted[name] = (_resolution_of(name, job.links(graph, name)), "it gives nothing without it")
    for name in include:
        resolution: Resolution = "tool" if job.links(graph, name) else "user"
        wanted.setdefault(name, (resolution, "no tool is known to yield it"))
    demands = [
        demand
        for name, (resolution, reason) in wanted.items()
        for demand in _of_input(graph, job, name, resolution, reason)
        # A wrapper holds the selector, and may hold ids beside it.
        if name not in arguments or (isinstance(arguments[name], Mapping) and demand.links)
    ]
    for group in precondition.groups:
        if group.params and {*wanted, *arguments}.isdisjoint(group.params):
            demands.append(_of_group(graph, job, group.params, group.condition))
    return demands


def _resolution_of(name: str, links: Sequence[Link]) -> Resolution:
    if not links:
        return "tool" if _is_opaque_name(name) else "user"
    return "tool" if _is_opaque(links[0]) else "tool_or_user"


def _of_input(
    graph: Graph, job: Job, name: str, resolution: Resolution, reason: str
) -> Iterator[Demand]:
    """An object input may hold several looked-up values, each at its own path."""
    links = [] if resolution == "user" else job.links(graph, name)
    for path in dict.fromkeys(link.input_path for link in links) or [None]:
        here = tuple(link for link in links if link.input_path == path)
        yield Demand(job, (name,), resolution, reason, here, meanings_of([name], here))


def _of_group(graph: Graph, job: Job, names: tuple[str, ...], condition: str) -> Demand:
    """Only an opaque member is worth a lookup: any other, such as an address, the user can give."""
    every = [link for name in names for link in job.links(graph, name)]
    links = tuple(link for link in every if _is_opaque(link))
    resolution: Resolution = "tool_or_user" if links else "user"
    if {link.input for link in links} == set(names):
        resolution = "tool"
    reason = f"the call needs {condition} {', '.join(names)}"
    return Demand(job, names, resolution, reason, links, meanings_of(names, every))


def _is_opaque(link: Link) -> bool:
    return link.key in OPAQUE_KEYS if link.key else _is_opaque_name(link.input)


def _is_opaque_name(name: str) -> bool:
    return not OPAQUE_KEYS.isdisjoint(name_words(name)[-1:])
