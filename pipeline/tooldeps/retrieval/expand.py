"""Adding the missing lookups to any retriever's results."""

from collections.abc import Iterable

from tooldeps.chains.cheapest import cheapest_chain
from tooldeps.chains.demands import as_names
from tooldeps.chains.jobs import Job, jobs_of
from tooldeps.graph.model import Graph
from tooldeps.retrieval.selection import Basket, Selection


def expand(
    graph: Graph,
    tools: Iterable[str],
    k: int | None = None,
    *,
    max_tokens: int | None = None,
    have: Iterable[str] = (),
) -> Selection:
    """Return `tools`, best first as given, and then the prerequisites that they lack.

    `k` and `max_tokens` bound the whole result. The given tools take the budget first, then
    whole chains in the order given; `left_out` holds what did not fit. `have` names the values
    at hand, which need no lookup.
    """
    basket = Basket(graph, k, max_tokens)
    given = {name: graph.names.find(name, typed=True) for name in as_names(tools)}
    at_hand = as_names(have)
    for slug in filter(None, given.values()):
        basket.add_match(slug)
    too_long = []
    # What every call of a tool needs comes before what only some of its operations need.
    operations = [job for slug in basket.slugs for job in jobs_of(graph.nodes[slug]) if job.key]
    for job in [*map(Job, basket.slugs), *operations]:
        calls, _ = cheapest_chain(graph, job, at_hand, present=basket.slugs)
        basket.note_chain(calls)
        if not basket.add(call.tool for call in calls):
            too_long.append(calls)
    for calls in too_long:
        basket.add_nearest(calls)
    return basket.selection(
        f"{name!r} was skipped. {graph.names.why_not(name, typed=True)}"
        for name, slug in given.items()
        if slug is None
    )
