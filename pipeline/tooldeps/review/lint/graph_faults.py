"""Faults in how a catalog's tools feed each other."""

from collections.abc import Iterator, Mapping

from tooldeps.errors import did_you_mean
from tooldeps.graph.model import Graph, Requirement
from tooldeps.language.prose import prose_terms
from tooldeps.language.words import terms
from tooldeps.query.chains.needs import needs
from tooldeps.review.allowlist import Allowlist
from tooldeps.review.diff.changes import listed
from tooldeps.review.lint.findings import Fault, FaultSite
from tooldeps.support.grouping import grouped

_OPENING = 40  # characters
_HANDLES = frozenset(
    {"batch", "export", "job", "operation", "session", "stream", "token", "transaction", "upload"}
)


def _opaque_inputs(graph: Graph, slug: str) -> list[Requirement]:
    """The required inputs that only a tool can supply."""
    return [r for r in graph.preconditions[slug].required if r.resolution == "tool"]


def _is_lookup(graph: Graph, slug: str) -> bool:
    return graph.nodes[slug].read_only and not graph.nodes[slug].deprecated


def producer_faults(graph: Graph) -> Iterator[Fault]:
    for slug, node in graph.nodes.items():
        for required in () if node.deprecated else _opaque_inputs(graph, slug):
            # An id deep in an object mostly names a part of something, read with its parent.
            if required.type == "object" or any(_is_lookup(graph, c) for c in required.candidates):
                continue
            # A doubtful gap must not send a maintainer after a tool that exists.
            possible = [each.tool for each in required.near_misses if each.tool in graph.nodes]
            if not (required.candidates or possible):
                yield _no_producer(graph, slug, required.name)
            elif required.candidates and not any(_is_lookup(graph, each) for each in possible):
                yield from _poor_producers(graph, slug, required)


def _no_producer(graph: Graph, slug: str, input: str) -> Fault:
    words = terms(input)
    # `noteId` and `note_id` are one finding, but each tool's bare `id` is its own.
    value = f"the {' '.join(words)}" if len(words) > 1 else f"the {input} of {slug}"
    return Fault(
        "no-producer",
        FaultSite(slug, input),
        f"No tool in {graph.nodes[slug].toolkit} yields {value}, which is required.",
        "Add a tool that lists or finds these. If one exists, name it in the input's description "
        "or in a rule.",
    )


def _poor_producers(graph: Graph, slug: str, required: Requirement) -> Iterator[Fault]:
    place = FaultSite(slug, required.name)
    current = tuple(sorted(c for c in required.candidates if not graph.nodes[c].deprecated))
    retired = tuple(sorted(c for c in required.candidates if graph.nodes[c].deprecated))
    if not current or any(graph.nodes[candidate].read_only for candidate in retired):
        yield Fault(
            "deprecated-producer",
            place,
            f"A required id can be looked up only with the deprecated {listed(retired)}.",
            "Add a current tool that yields it before the deprecated one is removed.",
        )
    elif not _is_handle(graph, slug, required.name):
        yield Fault(
            "write-only-producer",
            place,
            f"A required id comes only from {listed(current)}, which may change data.",
            "Add a read-only tool that lists or finds these, so that an agent can reach one that "
            "it did not just make. If one of these tools only reads, mark it so.",
        )


def _is_handle(graph: Graph, slug: str, input: str) -> bool:
    """Whether the id names a piece of running work, which is meant to come from starting it."""
    entities = (link.entity or "" for link in graph.links_into(slug, input))
    if any(not _HANDLES.isdisjoint(terms(name)) for name in (input, *entities)):
        return True
    tool = graph.tools.get(slug)
    opening = terms(tool.description[:_OPENING])[:1] if tool else ()
    about = tool.inputs.get(input, {}).get("description", "") if tool else ""
    return "stop" in (*terms(slug), *opening) or "session" in prose_terms(about)


def cycle_faults(graph: Graph) -> Iterator[Fault]:
    """Lookups that wait for each other. Tools that merely wait for such a ring are left out."""
    if not (waiting := _never_ready(graph)):
        return
    import networkx

    waits = networkx.DiGraph(
        (slug, candidate)
        for slug, inputs in waiting.items()
        for required in inputs
        for candidate in required.candidates
    )
    for ring in networkx.strongly_connected_components(waits):
        for slug in ring:
            for required in waiting[slug]:
                if not ring.isdisjoint(required.candidates):
                    yield Fault(
                        "lookup-cycle",
                        FaultSite(slug, required.name),
                        f"{listed(tuple(sorted(ring)))} need ids that only they yield.",
                        "Add a tool that yields one of these ids without needing another, or make "
                        "one of the inputs optional.",
                    )


def _never_ready(graph: Graph) -> Mapping[str, list[Requirement]]:
    """The tools that no order of calls can reach, with the inputs that hold them up."""
    waiting = {
        slug: [required for required in _opaque_inputs(graph, slug) if required.candidates]
        for slug in graph.nodes
    }
    consumers = grouped((c, slug) for slug in waiting for r in waiting[slug] for c in r.candidates)
    ready = [slug for slug, inputs in waiting.items() if not inputs]
    for producer in ready:
        for slug in (slug for slug in consumers[producer] if waiting[slug]):
            waiting[slug] = [r for r in waiting[slug] if producer not in r.candidates]
            if not waiting[slug]:
                ready.append(slug)
    return {slug: inputs for slug, inputs in waiting.items() if inputs}


def allowlist_faults(graph: Graph, allowlist: Allowlist) -> Iterator[Fault]:
    for entry in allowlist.unknown:
        yield Fault(
            "unknown-tool",
            FaultSite(entry),
            f"The allowlist names {entry}, which the catalog lacks.",
            f"Correct or remove the entry.{did_you_mean(entry, graph.nodes)}",
        )
    for slug in allowlist.tools:
        for required in _opaque_inputs(graph, slug):
            lookups = [c for c in required.candidates if _is_lookup(graph, c)]
            sources = lookups or required.candidates
            if sources and allowlist.tools.isdisjoint(sources):
                yield Fault(
                    "missing-lookup",
                    FaultSite(slug, required.name),
                    "The allowlist omits every lookup for a required id.",
                    _additions(graph, sources[0], allowlist),
                )


def _additions(graph: Graph, lookup: str, allowlist: Allowlist) -> str:
    """Name the lookup's own prerequisites too, so that one edit settles the finding."""
    chain = [step.tool for step in needs(graph, lookup).steps[:-1] if not step.optional]
    also = tuple(tool for tool in chain if tool not in allowlist.tools)
    return f"Add {lookup} to the allowlist{f', and {listed(also)} to feed it' if also else ''}."
