"""What the exploration has found so far."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple

from tooldeps.invokers.seam import Outcome
from tooldeps.observe.candidates import Claims
from tooldeps.observe.samples import Samples, Source
from tooldeps.observe.wants import Kin, OpenArgument, Target

Result = Literal["confirmed", "accepted", "refuted"]


class LinkFinding(NamedTuple):
    target: Target
    want: OpenArgument
    source: Source
    result: Result
    via: Target | None = None  # the read that was called in the target's place
    is_plain: bool = True  # False for a refutation that may hold for this operation alone


class Knowledge:
    def __init__(self, targets: Iterable[Target]) -> None:
        self.samples = Samples()
        self.claims: defaultdict[OpenArgument, Claims] = defaultdict(Claims)
        self.findings: dict[OpenArgument, list[LinkFinding]] = {}
        self.worked: defaultdict[Kin, dict[str, None]] = defaultdict(dict)  # values, as text
        self.kindred: defaultdict[Kin, list[OpenArgument]] = defaultdict(list)
        self.controls: dict[
            tuple[OpenArgument, bool], Outcome
        ] = {}  # the replies to made-up values
        self.filters: dict[Target, str] = {}  # the optional input that a read worked only with
        self._routes: set[tuple[str, ...]] = set()
        for target in targets:
            route = target.profile.route
            self._routes.update(route[:n] for n in range(1, len(route) + 1))
            for want in target.wants:
                self.kindred[want.kin].append(want)

    def lessons(self, want: OpenArgument) -> list[LinkFinding]:
        """What other reads showed of the same value: the strongest finding for each field."""
        best: dict[Source, LinkFinding] = {}
        others = (each for each in self.kindred[want.kin] if each is not want)
        found = [f for each in others for f in self.findings.get(each, ()) if f.is_plain]
        for result in ("confirmed", "refuted", "accepted"):
            for finding in found:
                if finding.result == result:
                    best.setdefault(finding.source, finding)
        return list(best.values())

    def claimed(self, want: OpenArgument) -> Iterator[Source]:
        return map(self.samples.as_seen, self.claims[want].links)

    def leads_elsewhere(self, want: OpenArgument, text: str) -> bool:
        """A record named `logout` would turn `/users/{name}` into another operation."""
        return want.collection is not None and (*want.collection, text) in self._routes
