"""Filling a budget with the tools most likely to be called, each with its chain of lookups.

Every tool has a worth: its own chance of being the target, plus a share of the chance of each
chosen tool that it could feed. The next tool is the one with the most worth for the room that
it and its missing lookups take, so tools that share a lookup come cheap.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence, Set

from tooldeps.graph.model import Graph, Link
from tooldeps.query.chain import Call, cheapest_chain
from tooldeps.query.lexicon import lexicon
from tooldeps.query.memo import per_graph
from tooldeps.query.selection import Basket

# The share of a tool's chance that goes to a lookup outside its chain.
_MENTIONED_INPUT = 0.4  # for an optional input that the request speaks of
_UNMENTIONED_INPUT = 0.1
_NEXT_PRODUCER = 0.15  # times this for each step down the ranking of producers
_ROOM_EXPONENT = 1.0


class Packer:
    def __init__(self, graph: Graph, basket: Basket, have: Sequence[str], meant: Set[str]) -> None:
        self._graph = graph
        self._basket = basket
        self._have = have
        self._meant = meant
        self._lent: defaultdict[str, float] = defaultdict(float)

    def lead_with(self, slugs: Iterable[str], chances: Mapping[str, float]) -> None:
        """Take these tools first, even if their chains will not fit."""
        basket = self._basket
        chains = []
        for slug in slugs:
            basket.matches.add(slug)
            if basket.add([slug]):
                chains.append(self._chain(slug))
        for calls in chains:
            basket.add_nearest(calls)
            self._lend(calls, chances.get(calls[-1].tool, 1))

    def fill(self, chances: Mapping[str, float]) -> None:
        basket = self._basket
        tried = set()
        while not basket.is_full:
            waiting = [
                s for s in {**chances, **self._lent} if s not in basket.slugs and s not in tried
            ]
            if not waiting:
                return
            slug = max(
                waiting,
                key=lambda s: (
                    (chances.get(s, 0) + self._lent.get(s, 0)) / self._room(s) ** _ROOM_EXPONENT
                ),
            )
            tried.add(slug)
            calls = self._chain(slug)
            if basket.add(call.tool for call in reversed(calls)):
                basket.note_chain(calls)
                if chances.get(slug, 0) >= self._lent.get(slug, 0):
                    basket.matches.add(slug)
                self._lend(calls, chances.get(slug, 0))

    def _chain(self, slug: str) -> list[Call]:
        return cheapest_chain(self._graph, slug, self._have, present=self._basket.slugs)[0]

    def _room(self, slug: str) -> int:
        """A quick estimate of how many new tools come with this one."""
        chosen = self._basket.slugs.keys()
        return 1 + sum(map(chosen.isdisjoint, _lookup_choices(self._graph, slug)))

    def _lend(self, calls: Sequence[Call], chance: float) -> None:
        target = calls[-1]
        in_chain = {name for demand, _ in target.fed for name in demand.inputs}
        shares: dict[str, float] = {}
        for link in self._graph.links_into(target.tool):
            producer = self._graph.nodes[link.producer]
            if link.input in target.have or not producer.read_only or producer.deprecated:
                continue
            wanted = 1 if link.input in in_chain else self._chance_of_use(link)
            share = wanted * _NEXT_PRODUCER ** (link.rank - 1)
            shares[link.producer] = max(share, shares.get(link.producer, 0))
            self._basket.note_help(target.tool, link.producer)
        for slug, share in shares.items():
            self._lent[slug] += chance * share

    def _chance_of_use(self, link: Link) -> float:
        words = lexicon().topical(f"{link.input} {link.entity or ''}")
        return _UNMENTIONED_INPUT if self._meant.isdisjoint(words) else _MENTIONED_INPUT


def _lookup_choices(graph: Graph, slug: str) -> list[set[str]]:
    """For each lookup in a tool's usual chain, the tools that could take its place."""
    known = _known_choices(graph)
    if slug not in known:
        choices: dict[str, set[str]] = {}
        for call in cheapest_chain(graph, slug)[0]:
            choices |= {order.before: {order.before} for order in call.after}
            for demand, link in call.fed:
                readers = {e.producer for e in demand.links if graph.nodes[e.producer].read_only}
                choices[link.producer] = readers | {link.producer}
        known[slug] = list(choices.values())
    return known[slug]


@per_graph
def _known_choices(_: Graph) -> dict[str, list[set[str]]]:
    return {}
