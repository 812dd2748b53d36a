"""The cheapest way through the AND/OR graph to one tool.

A job needs all its demands, and a demand takes any one producer. Jobs are priced from the
leaves up, cheapest first (Knuth's generalisation of Dijkstra's algorithm). A job is only ever
fed by jobs priced before it, so a chain has no cycle.
"""

import heapq
from collections import defaultdict
from collections.abc import Collection, Container, Sequence, Set
from dataclasses import dataclass, field

from tooldeps.chains.at_hand import AtHand
from tooldeps.chains.demands import Demand, demands_of
from tooldeps.chains.jobs import Job
from tooldeps.graph.memo import per_graph, per_tool
from tooldeps.graph.model import Graph, Link, Ordering
from tooldeps.language.input_names import is_search_text
from tooldeps.language.words import Phrase

# Costs, in calls. Each gap is wide enough that no number of ordinary steps closes it.
_CALL = 1.0
_CALL_PRESENT = 0.01
_LOWER_RANK = 0.4
_DOUBT = 2.0  # times the confidence that a link lacks
_UNSEEN = 2.0  # for a guess, where another link was seen to work
_LATER_MEMBER = 1.5  # a group lists its main input first
_ASK_CONTENT = 0.9
_BROWSING = 1.5  # more than a search pays for a lower rank and for its text
_ASK_KNOWABLE = 5.0
_ASK_OPAQUE = 8.0
_DEPRECATED = 20.0
_WRITE = 1e6
_STUCK = 1e11  # asking for a value that has producers: the way out of a cycle
# A lookup that several steps share is counted for each, so a deep chain's price doubles with
# every step. It stops rising here, far short of the next gap.
_MOST_CALLS = 500
_MOST_WRITES = 50


@dataclass(slots=True)
class ChainCall:
    """A job, with the source of each value that it demands."""

    job: Job
    fed: list[tuple[Demand, Link]] = field(default_factory=list)
    asked: list[Demand] = field(default_factory=list)
    have: list[str] = field(default_factory=list)
    after: list[Ordering] = field(default_factory=list)

    @property
    def tool(self) -> str:
        return self.job.tool

    @property
    def parents(self) -> list[Job]:
        earlier = [Job(order.before) for order in self.after]
        return earlier + [Job.behind(link) for _, link in self.fed]


def cheapest_chain(
    graph: Graph,
    target: Job,
    have: Sequence[str] = (),
    *,
    include: Sequence[str] = (),
    present: Container[str] = (),
    done: Collection[Job] = (),
    by_name: bool = False,
) -> tuple[list[ChainCall], tuple[str, ...]]:
    """Return the calls in order, and the names in `have` that fit nothing on the way.

    Tools in `present` are already in view, so calling them costs next to nothing. The jobs in
    `done` have run. `by_name` says that a record is wanted by its name, which a search finds and
    a plain list may not.
    """
    at_hand = AtHand(graph, target, have, done)
    search = _Search(graph, target, at_hand, include, present, by_name)
    return search.chain(), tuple(name for name in have if name not in at_hand.used)


@per_graph
def orderings_by_tool(graph: Graph) -> dict[str, list[Ordering]]:
    grouped = defaultdict(list)
    for ordering in graph.orderings:
        grouped[ordering.after].append(ordering)
    return dict(grouped)


@per_tool
def _takes_search_text(graph: Graph, slug: str) -> bool:
    return any(is_search_text(each.name) for each in graph.nodes[slug].inputs)


class _Search:
    def __init__(
        self,
        graph: Graph,
        target: Job,
        at_hand: AtHand,
        include: Sequence[str],
        present: Container[str],
        by_name: bool,
    ) -> None:
        self.graph = graph
        self.present = present
        self.by_name = by_name
        self.target = target
        self.open: dict[Job, list[Demand]] = {}
        self.have: dict[Job, list[str]] = {}
        self.orderings: dict[Job, list[Ordering]] = {}
        self.consumers: defaultdict[Job, set[Job]] = defaultdict(set)
        self.price: dict[Job, float] = {}
        self.extra: dict[Job, float] = {}  # the price, less what the target needs anyway
        self.turn: dict[Job, int] = {}  # the order in which jobs were priced
        self._explore(at_hand, include)
        self.shared = {words for demand in self.open[target] for words in demand.meanings}

    def chain(self) -> list[ChainCall]:
        self._price_jobs()
        calls = self._calls_from_target({})
        for job in sorted(calls, key=lambda job: -self.turn[job]):
            if job in calls and job != self.target and self._replace(job, calls):
                calls = self._calls_from_target(calls)
        return sorted(calls.values(), key=lambda call: self.turn[call.job])

    def _explore(self, at_hand: AtHand, include: Sequence[str]) -> None:
        pending = [self.target]
        while pending:
            job = pending.pop()
            if job in self.open:
                continue
            demands = demands_of(self.graph, job, include if job == self.target else ())
            filled = [at_hand.input_filled(demand) for demand in demands]
            self.have[job] = [name for name in filled if name is not None]
            self.open[job] = [d for d, name in zip(demands, filled, strict=True) if name is None]
            orderings = orderings_by_tool(self.graph).get(job.tool, ())
            self.orderings[job] = [o for o in orderings if o.before not in at_hand.called]
            parents = [Job.behind(link) for demand in self.open[job] for link in demand.links]
            for parent in parents + [Job(order.before) for order in self.orderings[job]]:
                self.consumers[parent].add(job)
                pending.append(parent)

    def _price_jobs(self) -> None:
        jobs = [job for job in self.open if job != self.target]
        queue = sorted((self._job_cost(job, self.price), job) for job in jobs)
        while queue:
            cost, job = heapq.heappop(queue)
            if job in self.price:
                continue
            self.extra[job] = self._job_cost(job, self.extra, free=self.shared)
            self.price[job] = cost
            self.turn[job] = len(self.turn)
            for consumer in self.consumers[job]:
                if consumer not in self.price and consumer != self.target:
                    heapq.heappush(queue, (self._job_cost(consumer, self.price), consumer))
        self.turn[self.target] = len(self.turn)

    def _job_cost(
        self, job: Job, prices: dict[Job, float], free: Set[Phrase] = frozenset()
    ) -> float:
        cost = self._call_cost(job.tool) + _WRITE * (not job.reads(self.graph))
        for demand in self.open[job]:
            demand_cost, _ = self._best_source(demand, prices)
            if demand_cost >= _WRITE or free.isdisjoint(demand.meanings):
                cost += demand_cost
        cost += sum(prices.get(Job(order.before), _STUCK) for order in self.orderings[job])
        return cost if cost < _MOST_CALLS else _capped(cost)

    def _call_cost(self, slug: str) -> float:
        if slug in self.present:
            return _CALL_PRESENT
        browses = self.by_name and not _takes_search_text(self.graph, slug)
        return _CALL + _DEPRECATED * self.graph.nodes[slug].deprecated + _BROWSING * browses

    def _best_source(self, demand: Demand, prices: dict[Job, float]) -> tuple[float, Link | None]:
        """The cheapest producer and its cost; None stands for the user."""
        best: tuple[float, Link | None] = (_asking_cost(demand), None)
        for link in demand.links:
            if self._comes_before(producer := Job.behind(link), demand.job):
                cost = prices[producer] + _link_cost(demand, link)
                if cost < best[0]:
                    best = (cost, link)
        return best

    def _comes_before(self, earlier: Job, later: Job) -> bool:
        return earlier in self.price and self.turn[earlier] < self.turn.get(later, len(self.turn))

    def _calls_from_target(self, decided: dict[Job, ChainCall]) -> dict[Job, ChainCall]:
        calls: dict[Job, ChainCall] = {}
        pending = [self.target]
        while pending:
            job = pending.pop()
            if job not in calls:
                calls[job] = decided.get(job) or self._decide(job)
                pending += calls[job].parents
        return calls

    def _decide(self, job: Job) -> ChainCall:
        after = [
            order for order in self.orderings[job] if self._comes_before(Job(order.before), job)
        ]
        call = ChainCall(job, have=self.have[job], after=after)
        for demand in self.open[job]:
            _, link = self._best_source(demand, self.extra)
            if link is None:
                call.asked.append(demand)
            else:
                call.fed.append((demand, link))
        return call

    def _replace(self, job: Job, calls: dict[Job, ChainCall]) -> bool:
        """Hand a step's work to other lookups of the chain, if they can do all of it."""
        swaps = []
        for call in (calls[name] for name in self.consumers[job] if name in calls):
            if any(Job(order.before) == job for order in call.after):
                return False
            for index, (demand, link) in enumerate(call.fed):
                if Job.behind(link) == job:
                    other = self._stand_in(demand, link, calls)
                    if other is None:
                        return False
                    swaps.append((call, index, (demand, other)))
        for call, index, feed in swaps:
            call.fed[index] = feed
        return True

    def _stand_in(self, demand: Demand, chosen: Link, calls: dict[Job, ChainCall]) -> Link | None:
        others = [
            link
            for link in demand.links
            if Job.behind(link) in calls
            and Job.behind(link) != Job.behind(chosen)
            and self.price.get(Job.behind(link), _WRITE) < _WRITE
            and self._comes_before(Job.behind(link), demand.job)
            and _link_cost(demand, link) <= _link_cost(demand, chosen) + _CALL
        ]
        return min(others, key=lambda link: _link_cost(demand, link), default=None)


def _capped(cost: float) -> float:
    stuck, rest = divmod(cost, _STUCK)
    writes, calls = divmod(rest, _WRITE)
    return stuck * _STUCK + min(writes, _MOST_WRITES) * _WRITE + min(calls, _MOST_CALLS)


def _link_cost(demand: Demand, link: Link) -> float:
    cost = _LOWER_RANK * (link.rank - 1) + _DOUBT * (1 - link.confidence)
    cost += _UNSEEN * (not link.observed and any(each.observed for each in demand.links))
    return cost + _LATER_MEMBER * (link.input != demand.links[0].input)


def _asking_cost(demand: Demand) -> float:
    if demand.resolution == "user":
        return _ASK_CONTENT
    if demand.resolution == "tool_or_user":
        return _ASK_KNOWABLE
    return _STUCK if demand.links else _ASK_OPAQUE
