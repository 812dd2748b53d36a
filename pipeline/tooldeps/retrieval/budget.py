"""Filling a budget with the tools most likely to be called, each with its chain of lookups.

Every tool has a worth: its own chance of being the target, plus a share of the chance of each
chosen tool that it could feed. The next tool is the one with the most worth for the room that
it and its missing lookups take, so tools that share a lookup come cheap.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence

from tooldeps.chains.cheapest import ChainCall, cheapest_chain
from tooldeps.chains.jobs import Job, jobs_of, looks_up
from tooldeps.graph.memo import per_tool
from tooldeps.graph.model import Graph, Link
from tooldeps.graph.selectors import leaves
from tooldeps.retrieval.request import Request
from tooldeps.retrieval.selection import Basket
from tooldeps.retrieval.stems import terms_of

# The share of a tool's chance that goes to a lookup outside its chain.
_MENTIONED_INPUT = 0.3  # for an optional input that the request speaks of
_UNMENTIONED_INPUT = 0.1
_UNMENTIONED_FILTER = 0.02  # a read seldom needs its optional inputs
_NEXT_PRODUCER = 0.05  # times this for each step down the ranking of producers


class Packer:
    def __init__(
        self,
        graph: Graph,
        basket: Basket,
        chances: Mapping[str, float],
        *,
        have: Sequence[str],
        request: Request,
    ) -> None:
        self._graph = graph
        self._basket = basket
        self._chances = chances
        self._have = have
        self._meant = request.meant
        self._by_name = request.names_a_record
        self._lent: dict[str, float] = {}

    def lead_with(self, slugs: Iterable[str]) -> None:
        """Take these tools first, even if their chains will not fit."""
        chains = []
        for slug in slugs:
            self._basket.add_match(slug)
            if slug in self._basket.slugs:
                chains.append(self._chain(slug))
        for calls in chains:
            self._basket.add_nearest(calls)
            self._lend(calls[-1], self._chances.get(calls[-1].tool, 1))

    def fill(self) -> None:
        """Take further tools, each with its whole chain or not at all."""
        tried: set[str] = set()
        while waiting := [slug for slug in self._candidates() if slug not in tried]:
            best = max(waiting, key=self._worth_for_room)
            tried.add(best)
            self._take(best)

    def _candidates(self) -> Iterator[str]:
        for slug in {**self._chances, **self._lent}:
            if slug not in self._basket.slugs and self._basket.has_room_for([slug]):
                yield slug

    def _take(self, slug: str) -> None:
        calls = self._chain(slug)
        if self._basket.add(call.tool for call in reversed(calls)):
            self._basket.note_chain(calls)
            chance = self._chances.get(slug, 0)
            if chance >= self._lent.get(slug, 0):
                self._basket.add_match(slug)
            self._lend(calls[-1], chance)

    def _chain(self, slug: str) -> list[ChainCall]:
        job = self._job_meant(slug)
        calls, _ = cheapest_chain(
            self._graph, job, self._have, present=self._basket.slugs, by_name=self._by_name
        )
        return calls

    def _job_meant(self, slug: str) -> Job:
        """The operation that the request names more fully than any other, or else the tool."""
        fits = {job: self._fit(job) for job in jobs_of(self._graph.nodes[slug])}
        best = [job for job, fit in fits.items() if fit == max(fits.values())]
        return best[0] if len(best) == 1 else Job(slug)

    def _fit(self, job: Job) -> tuple[int, int]:
        words = {term for _, value in leaves(job.arguments) for term in terms_of(str(value))}
        named = len(words & self._meant)
        return named, named and -len(words)

    def _worth_for_room(self, slug: str) -> float:
        missing = map(self._basket.slugs.keys().isdisjoint, _lookup_choices(self._graph, slug))
        return (self._chances.get(slug, 0) + self._lent.get(slug, 0)) / (1 + sum(missing))

    def _lend(self, target: ChainCall, chance: float) -> None:
        needed = {link.input for _, link in target.fed} | {each.inputs[0] for each in target.asked}
        shares: dict[str, float] = {}
        for link in target.job.links(self._graph):
            producer = self._graph.nodes[link.producer]
            is_lookup = looks_up(self._graph, link) and not producer.deprecated
            if is_lookup and link.input not in target.have:
                self._basket.note_help(target.tool, Job.behind(link))
                use = 1 if link.input in needed else self._chance_of_use(target.job, link)
                share = use * _NEXT_PRODUCER ** (link.rank - 1)
                shares[link.producer] = max(share, shares.get(link.producer, 0))
        for slug, share in shares.items():
            self._lent[slug] = self._lent.get(slug, 0) + chance * share

    def _chance_of_use(self, job: Job, link: Link) -> float:
        words = terms_of(f"{link.input} {link.entity or ''}")
        if not self._meant.isdisjoint(words):
            return _MENTIONED_INPUT
        return _UNMENTIONED_FILTER if job.reads(self._graph) else _UNMENTIONED_INPUT


@per_tool
def _lookup_choices(graph: Graph, slug: str) -> list[set[str]]:
    """For each lookup in a tool's usual chain, the tools that could take its place."""
    choices: dict[str, set[str]] = {}
    for call in cheapest_chain(graph, Job(slug))[0]:
        choices |= {order.before: {order.before} for order in call.after}
        for demand, link in call.fed:
            lookups = (each.producer for each in demand.links if looks_up(graph, each))
            choices[link.producer] = {link.producer, *lookups}
    return [tools for producer, tools in choices.items() if producer != slug]
