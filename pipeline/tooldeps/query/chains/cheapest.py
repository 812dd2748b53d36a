"""The cheapest way through the AND/OR graph to one tool.

A tool needs all its demands, and a demand takes any one producer. Tools are priced from the
leaves up, cheapest first (Knuth's generalisation of Dijkstra's algorithm). A tool is only ever
fed by tools priced before it, so a chain has no cycle.
"""

import heapq
from collections import defaultdict
from collections.abc import Container, Sequence, Set
from dataclasses import dataclass, field

from tooldeps.graph.model import Graph, Link, Ordering
from tooldeps.language.words import Phrase
from tooldeps.query.chains.at_hand import AtHand
from tooldeps.query.chains.demands import Demand, demands_of
from tooldeps.query.memo import per_graph

# Costs, in calls. Each gap is wide enough that no number of ordinary steps closes it.
_CALL = 1.0
_CALL_PRESENT = 0.01
_LOWER_RANK = 0.4
_DOUBT = 2.0  # times the confidence that a link lacks
_LATER_MEMBER = 1.5  # a group lists its main input first
_ASK_CONTENT = 0.5
_ASK_KNOWABLE = 5.0
_ASK_OPAQUE = 8.0
_DEPRECATED = 20.0
_WRITE = 1e5
_STUCK = 1e10  # asking for a value that has producers: the way out of a cycle


@dataclass(slots=True)
class ChainCall:
    """A tool, with the source of each value that it demands."""

    tool: str
    fed: list[tuple[Demand, Link]] = field(default_factory=list)
    asked: list[Demand] = field(default_factory=list)
    have: list[str] = field(default_factory=list)
    after: list[Ordering] = field(default_factory=list)

    @property
    def parents(self) -> list[str]:
        return [order.before for order in self.after] + [link.producer for _, link in self.fed]


def cheapest_chain(
    graph: Graph,
    target: str,
    have: Sequence[str] = (),
    *,
    include: Sequence[str] = (),
    present: Container[str] = (),
) -> tuple[list[ChainCall], tuple[str, ...]]:
    """Return the calls in order, and the names in `have` that fit nothing on the way.

    Tools in `present` are already in view, so calling them costs next to nothing.
    """
    at_hand = AtHand(graph, target, have)
    search = _Search(graph, target, at_hand, include, present)
    return search.chain(), tuple(name for name in have if name not in at_hand.used)


@per_graph
def orderings_by_tool(graph: Graph) -> dict[str, list[Ordering]]:
    grouped = defaultdict(list)
    for ordering in graph.orderings:
        grouped[ordering.after].append(ordering)
    return dict(grouped)


class _Search:
    def __init__(
        self,
        graph: Graph,
        target: str,
        at_hand: AtHand,
        include: Sequence[str],
        present: Container[str],
    ) -> None:
        self.graph = graph
        self.present = present
        self.target = target
        self.open: dict[str, list[Demand]] = {}
        self.have: dict[str, list[str]] = {}
        self.orderings: dict[str, list[Ordering]] = {}
        self.consumers: defaultdict[str, set[str]] = defaultdict(set)
        self.price: dict[str, float] = {}
        self.extra: dict[str, float] = {}  # the price, less what the target needs anyway
        self.turn: dict[str, int] = {}  # the order in which tools were priced
        self._explore(at_hand, include)
        self.shared = {words for demand in self.open[target] for words in demand.meanings}

    def chain(self) -> list[ChainCall]:
        self._price_tools()
        calls = self._calls_from_target({})
        for tool in sorted(calls, key=lambda tool: -self.turn[tool]):
            if tool in calls and tool != self.target and self._replace(tool, calls):
                calls = self._calls_from_target(calls)
        return sorted(calls.values(), key=lambda call: self.turn[call.tool])

    def _explore(self, at_hand: AtHand, include: Sequence[str]) -> None:
        pending = [self.target]
        while pending:
            tool = pending.pop()
            if tool in self.open:
                continue
            demands = demands_of(self.graph, tool, include if tool == self.target else ())
            filled = [at_hand.input_filled(demand) for demand in demands]
            self.have[tool] = [name for name in filled if name is not None]
            self.open[tool] = [d for d, name in zip(demands, filled, strict=True) if name is None]
            orderings = orderings_by_tool(self.graph).get(tool, ())
            self.orderings[tool] = [o for o in orderings if o.before not in at_hand.called]
            parents = [link.producer for demand in self.open[tool] for link in demand.links]
            for parent in parents + [order.before for order in self.orderings[tool]]:
                self.consumers[parent].add(tool)
                pending.append(parent)

    def _price_tools(self) -> None:
        tools = [tool for tool in self.open if tool != self.target]
        queue = sorted((self._tool_cost(tool, self.price), tool) for tool in tools)
        while queue:
            cost, tool = heapq.heappop(queue)
            if tool in self.price:
                continue
            self.extra[tool] = self._tool_cost(tool, self.extra, free=self.shared)
            self.price[tool] = cost
            self.turn[tool] = len(self.turn)
            for consumer in self.consumers[tool]:
                if consumer not in self.price and consumer != self.target:
                    heapq.heappush(queue, (self._tool_cost(consumer, self.price), consumer))
        self.turn[self.target] = len(self.turn)

    def _tool_cost(
        self, tool: str, prices: dict[str, float], free: Set[Phrase] = frozenset()
    ) -> float:
        node = self.graph.nodes[tool]
        cost = _CALL_PRESENT if tool in self.present else _CALL + _DEPRECATED * node.deprecated
        cost += _WRITE * (not node.read_only)
        for demand in self.open[tool]:
            demand_cost, _ = self._best_source(demand, prices)
            if demand_cost >= _WRITE or free.isdisjoint(demand.meanings):
                cost += demand_cost
        return cost + sum(prices.get(order.before, _STUCK) for order in self.orderings[tool])

    def _best_source(self, demand: Demand, prices: dict[str, float]) -> tuple[float, Link | None]:
        """The cheapest producer and its cost; None stands for the user."""
        best: tuple[float, Link | None] = (_asking_cost(demand), None)
        for link in demand.links:
            if self._comes_before(link.producer, demand.tool):
                cost = prices[link.producer] + _link_cost(demand, link)
                if cost < best[0]:
                    best = (cost, link)
        return best

    def _comes_before(self, earlier: str, later: str) -> bool:
        return earlier in self.price and self.turn[earlier] < self.turn.get(later, len(self.turn))

    def _calls_from_target(self, decided: dict[str, ChainCall]) -> dict[str, ChainCall]:
        calls: dict[str, ChainCall] = {}
        pending = [self.target]
        while pending:
            tool = pending.pop()
            if tool not in calls:
                calls[tool] = decided.get(tool) or self._decide(tool)
                pending += calls[tool].parents
        return calls

    def _decide(self, tool: str) -> ChainCall:
        after = [order for order in self.orderings[tool] if self._comes_before(order.before, tool)]
        call = ChainCall(tool, have=self.have[tool], after=after)
        for demand in self.open[tool]:
            _, link = self._best_source(demand, self.extra)
            if link is None:
                call.asked.append(demand)
            else:
                call.fed.append((demand, link))
        return call

    def _replace(self, tool: str, calls: dict[str, ChainCall]) -> bool:
        """Hand a step's work to other lookups of the chain, if they can do all of it."""
        swaps = []
        for call in (calls[name] for name in self.consumers[tool] if name in calls):
            if any(order.before == tool for order in call.after):
                return False
            for index, (demand, link) in enumerate(call.fed):
                if link.producer == tool:
                    other = self._stand_in(demand, link, calls)
                    if other is None:
                        return False
                    swaps.append((call, index, (demand, other)))
        for call, index, feed in swaps:
            call.fed[index] = feed
        return True

    def _stand_in(self, demand: Demand, chosen: Link, calls: dict[str, ChainCall]) -> Link | None:
        others = [
            link
            for link in demand.links
            if link.producer in calls
            and link.producer != chosen.producer
            and self.price.get(link.producer, _WRITE) < _WRITE
            and self._comes_before(link.producer, demand.tool)
            and _link_cost(demand, link) <= _link_cost(demand, chosen) + _CALL
        ]
        return min(others, key=lambda link: _link_cost(demand, link), default=None)


def _link_cost(demand: Demand, link: Link) -> float:
    cost = _LOWER_RANK * (link.rank - 1) + _DOUBT * (1 - link.confidence)
    return cost + _LATER_MEMBER * (link.input != demand.links[0].input)


def _asking_cost(demand: Demand) -> float:
    if demand.resolution == "user":
        return _ASK_CONTENT
    if demand.resolution == "tool_or_user":
        return _ASK_KNOWABLE
    return _STUCK if demand.links else _ASK_OPAQUE
