"""Faults in how a catalog's tools feed each other."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping

from tooldeps.chains.jobs import Job, jobs_of
from tooldeps.chains.needs import needs_of
from tooldeps.errors import did_you_mean
from tooldeps.graph.memo import per_graph
from tooldeps.graph.model import Graph
from tooldeps.language.prose import prose_terms
from tooldeps.language.words import terms
from tooldeps.review.allowlist import Allowlist
from tooldeps.review.diff.changes import listed
from tooldeps.review.lint.findings import Fault, FaultSite
from tooldeps.review.opaque_inputs import OpaqueInput, opaque_inputs, opaque_inputs_of
from tooldeps.support.grouping import grouped

_OPENING = 40  # characters
_HANDLES = frozenset(
    {"batch", "export", "job", "operation", "session", "stream", "token", "transaction", "upload"}
)


def _is_lookup(graph: Graph, job: Job) -> bool:
    return job.reads(graph) and not graph.nodes[job.tool].deprecated


def _names(jobs: Iterable[Job]) -> str:
    return listed(tuple(sorted(map(str, jobs))))


def producer_faults(graph: Graph) -> Iterator[Fault]:
    for slug, node in graph.nodes.items():
        for required in () if node.deprecated else opaque_inputs(graph, slug):
            # An id deep in an object mostly names a part of something, read with its parent.
            if required.type == "object" or any(_is_lookup(graph, s) for s in required.sources):
                continue
            # A doubtful gap must not send a maintainer after a tool that exists.
            possible = required.near_misses or _choosers(graph, slug, required.name)
            if not (graph.links_into(slug, required.name) or required.sources or possible):
                yield _no_producer(graph, slug, required.name)
            elif required.sources and not any(_is_lookup(graph, Job(each)) for each in possible):
                yield from _poor_producers(graph, slug, required)


def _choosers(graph: Graph, slug: str, input: str) -> list[str]:
    """The tools whose caller makes up such an id."""
    return [tool for tool in dict.fromkeys(_by_new_input(graph).get(input, ())) if tool != slug]


@per_graph
def _by_new_input(graph: Graph) -> dict[str, list[str]]:
    every = ((each, p.tool) for p in graph.preconditions.values() for each in p.readings)
    return grouped((reading.input, tool) for reading, tool in every if reading.kind == "new")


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


def _poor_producers(graph: Graph, slug: str, required: OpaqueInput) -> Iterator[Fault]:
    place = FaultSite(slug, required.name)
    current = [job for job in required.sources if not graph.nodes[job.tool].deprecated]
    retired = [job for job in required.sources if graph.nodes[job.tool].deprecated]
    if not current or any(job.reads(graph) for job in retired):
        yield Fault(
            "deprecated-producer",
            place,
            f"A required id can be looked up only with the deprecated {_names(retired)}.",
            "Add a current tool that yields it before the deprecated one is removed.",
        )
    elif not _is_handle(graph, slug, required.name):
        yield Fault(
            "write-only-producer",
            place,
            f"A required id comes only from {_names(current)}, which may change data.",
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
        (job, source)
        for job, inputs in waiting.items()
        for required in inputs
        for source in required.sources
    )
    for ring in networkx.strongly_connected_components(waits):
        for job in ring:
            for required in waiting[job]:
                if not ring.isdisjoint(required.sources):
                    yield Fault(
                        "lookup-cycle",
                        FaultSite(job.tool, required.name),
                        f"{_names(ring)} need ids that only they yield.",
                        "Add a tool that yields one of these ids without needing another, or make "
                        "one of the inputs optional.",
                    )


def _never_ready(graph: Graph) -> Mapping[Job, list[OpaqueInput]]:
    """The jobs that no order of calls can reach, with the inputs that hold them up."""
    waiting: dict[Job, list[OpaqueInput]] = {}
    consumers = defaultdict(set)
    jobs = [job for node in graph.nodes.values() for job in jobs_of(node)]
    for job in jobs:
        if job not in waiting:
            waiting[job] = [each for each in opaque_inputs_of(graph, job) if each.sources]
            for source in (source for each in waiting[job] for source in each.sources):
                consumers[source].add(job)
                jobs.append(source)
    ready = [job for job, inputs in waiting.items() if not inputs]
    for producer in ready:
        for job in (job for job in consumers[producer] if waiting[job]):
            waiting[job] = [each for each in waiting[job] if producer not in each.sources]
            if not waiting[job]:
                ready.append(job)
    return {job: inputs for job, inputs in waiting.items() if inputs}


def allowlist_faults(graph: Graph, allowlist: Allowlist) -> Iterator[Fault]:
    for entry in allowlist.unknown:
        yield Fault(
            "unknown-tool",
            FaultSite(entry),
            f"The allowlist names {entry}, which the catalog lacks.",
            f"Correct or remove the entry.{did_you_mean(entry, graph.nodes)}",
        )
    for slug in allowlist.tools:
        for required in opaque_inputs(graph, slug):
            lookups = [job for job in required.sources if _is_lookup(graph, job)]
            sources = lookups or required.sources
            if sources and allowlist.tools.isdisjoint(job.tool for job in sources):
                yield Fault(
                    "missing-lookup",
                    FaultSite(slug, required.name),
                    "The allowlist omits every lookup for a required id.",
                    _additions(graph, sources[0], allowlist),
                )


def _additions(graph: Graph, lookup: Job, allowlist: Allowlist) -> str:
    """Name the lookup's own prerequisites too, so that one edit settles the finding."""
    chain = [step.tool for step in needs_of(graph, lookup).steps[:-1] if not step.optional]
    also = tuple(t for t in dict.fromkeys(chain) if t not in allowlist.tools and t != lookup.tool)
    feeders = f", and {listed(also)} to feed it" if also else ""
    return f"Add {lookup.tool} to the allowlist{feeders}."
