"""Trying one read with the values that other results offer."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import islice, product, zip_longest
from typing import Any

from tooldeps.invokers.seam import Outcome
from tooldeps.observe.calling import CappedCaller, says_nothing
from tooldeps.observe.candidates import (
    NAMED,
    fields_of,
    fits,
    is_keylike,
    likeness,
    lists_it,
    sources_afar,
)
from tooldeps.observe.knowledge import Knowledge, LinkFinding, Result
from tooldeps.observe.samples import Sample, SeenValue, Source, is_empty
from tooldeps.observe.verdicts import TrialResult, gives_the_record, judge
from tooldeps.observe.wants import Kin, OpenArgument, Target
from tooldeps.plans.places import holds
from tooldeps.results.made_up import made_up
from tooldeps.results.values import text_of
from tooldeps.runs.picking import in_other_item

_VALUES_OF_A_LINK, _VALUES_OF_A_GUESS = 6, 2
_MOST_COMPANIES = 5  # ways to fill the other inputs, for one value
_MOST_BORROWED = 4  # links of the other operations that take the same value
_ENOUGH_SAMPLES, _MOST_PARENTS = 3, 12
_WORKED = (TrialResult.TAKEN, TrialResult.TWINNED)

Values = dict[OpenArgument, Any]
# Takes a call that succeeded: its operation, arguments, result and scope.
Keep = Callable[[Target, Mapping[str, Any], Any, Mapping[Kin, Any]], None]


class Trial:
    """One pass over one read. Calls are remembered, so a later pass costs only what is new."""

    def __init__(self, target: Target, known: Knowledge, caller: CappedCaller, keep: Keep) -> None:
        self._target, self._known, self._caller, self._keep = target, known, caller, keep
        self._samples = known.samples
        self._working: Values | None = None
        self._afar = False

    async def run(self, *, afar: bool) -> None:
        """With `afar`, fields are tried that no link leads to."""
        self._afar = afar
        if not self._target.required:
            await self._call({}, {})
        for want in reversed(self._target.required):
            await self._settle(want)
            if self._working is None:
                return

    async def try_optional(self) -> None:
        for want in self._target.wants:
            is_open = not want.slot.required and not holds(self._target.arguments, want.at)
            if is_open and self._known.claims[want].links:
                self._afar, self._working = False, None
                has_failed = self._target in self._caller.failures and not self._target.required
                was_barren = has_failed and self._target not in self._caller.worked
                await self._settle(want)
                if was_barren and self._fruitful() and not self._target.job.key:
                    self._known.filters[self._target] = want.slot.input

    async def gather(self) -> None:
        """List under more parents: the first may have no children, or no grandchildren."""
        want = self._target.required[-1]
        picks = (pick for source in self._likeliest(want) for pick in self._picks(source, want))
        for pick in islice(picks, _MOST_PARENTS):
            if len(self._fruitful()) >= _ENOUGH_SAMPLES:
                return
            for values, scope in islice(self._companies(want, pick), 1):
                await self._call(values, scope)

    async def _settle(self, want: OpenArgument) -> None:
        lessons = {each.source: each.result for each in self._known.lessons(want)}
        claimed = list(self._known.claimed(want))
        verdicts: dict[Source, TrialResult] = {}
        found: dict[Source, Result] = {}

        async def tries(source: Source, is_believed: bool) -> bool:
            if lessons.get(source) == "refuted" or source.producer is self._target:
                return False
            is_linked = source in claimed or source in lessons
            most = _VALUES_OF_A_LINK if is_linked else _VALUES_OF_A_GUESS
            if (verdict := await self._try(source, want, most)) is None:
                return False
            verdicts[source] = verdict
            is_vouched = lessons.get(source) == "confirmed"
            is_named = verdict is TrialResult.KNOWN and (is_believed or is_keylike(source, want))
            if (
                verdict is TrialResult.PROVEN
                or is_named
                or (verdict in (TrialResult.TAKEN, TrialResult.TWINNED) and is_vouched)
            ):
                found[source] = "confirmed"
            elif (
                verdict is TrialResult.TWINNED
                and is_believed
                and "confirmed" not in lessons.values()
            ):
                found[source] = "accepted"
            return source in found

        near = self._near(want, claimed, lessons)
        for sources in near.values():
            for source in sources:
                is_linked = source in claimed or source in lessons
                if await tries(source, is_linked or is_keylike(source, want)):
                    break
                if source in lessons and source in verdicts and lessons[source] != "refuted":
                    break  # the field is right, and these records only lack what is asked for
        is_taught = any(result != "refuted" for result in lessons.values())
        is_served = any(not source.producer.assumes for source in found)
        if self._afar and not is_served and (found or not is_taught):
            claims = self._known.claims[want]
            for source in sources_afar(self._target, want, claims, self._samples, near):
                if await tries(source, likeness(source, want) >= NAMED + 1):
                    break
        verdicts = {source: each for source, each in verdicts.items() if source.producer in near}
        self._conclude(want, claimed, lessons, verdicts, found)

    def _near(
        self, want: OpenArgument, claimed: Sequence[Source], lessons: Mapping[Source, Result]
    ) -> dict[Target, list[Source]]:
        """The producers that links or paths lead to, each with its fields in the order to try."""
        known = self._known
        taught = [source for source, result in lessons.items() if result != "refuted"]
        kindred = known.kindred[want.kin] if want.slot.required and not taught else []
        borrowed = dict.fromkeys(s for each in kindred for s in known.claimed(each))
        leads = [*taught, *claimed, *islice(borrowed, _MOST_BORROWED)]
        listers = [each for each in self._samples.producers if lists_it(each, want)]
        near = {}
        for producer in dict.fromkeys([*(each.producer for each in leads), *listers]):
            own = [each for each in leads if each.producer is producer and each.path]
            others = fields_of(producer, want, self._samples)
            if not want.slot.required:  # a filter takes nearly anything
                others = [] if own else [each for each in others[:1] if is_keylike(each, want)]
            near[producer] = [*dict.fromkeys(own + others)]
        return near

    def _conclude(
        self,
        want: OpenArgument,
        claimed: Sequence[Source],
        lessons: Mapping[Source, Result],
        verdicts: Mapping[Source, TrialResult],
        found: Mapping[Source, Result],
    ) -> None:
        """A failure refutes a field only where another field worked in the same input."""
        target = self._target
        if "confirmed" in found.values():
            found = {source: result for source, result in found.items() if result == "confirmed"}
        findings = [LinkFinding(target, want, *each) for each in found.items()]
        # Under another parent the same child is not found, so a failure says nothing of the field.
        has_contrast = bool(found) and want in target.required[-1:]
        for source, verdict in verdicts.items():
            if verdict is TrialResult.WRONG:
                findings.append(LinkFinding(target, want, source, "refuted"))
        for source in claimed:
            own = [v for s, v in verdicts.items() if s.producer is source.producer]
            failed = [verdicts.get(source)] if source.path else own
            is_bad = failed and set(failed) <= {TrialResult.FAILED, TrialResult.WRONG}
            is_told = source in lessons or verdicts.get(source) is TrialResult.WRONG
            # A read of something within a record also fails for a record that lacks that thing.
            is_plain = gives_the_record(target, want)
            is_replaced = any(each.producer is source.producer for each in found)
            if is_bad and has_contrast and not is_told and (is_plain or is_replaced):
                findings.append(LinkFinding(target, want, source, "refuted", is_plain=is_plain))
        self._known.findings[want] = findings

    async def _try(self, source: Source, want: OpenArgument, most: int) -> TrialResult | None:
        """None where the field offers no value, or no reply was about the value."""
        verdicts = []
        for pick in islice(self._picks(source, want), most):
            verdict = await self._try_value(want, pick)
            if verdict in (TrialResult.PROVEN, TrialResult.KNOWN, TrialResult.WRONG):
                return verdict
            verdicts += [verdict] if verdict else []
            if sum(each in _WORKED for each in verdicts) >= _VALUES_OF_A_GUESS:
                break
        if worked := [each for each in verdicts if each in _WORKED]:
            is_mostly = len(worked) > verdicts.count(TrialResult.FAILED)
            return min(worked, key=_WORKED.index) if is_mostly else TrialResult.UNCLEAR
        return (
            TrialResult.UNCLEAR if TrialResult.UNCLEAR in verdicts else next(iter(verdicts), None)
        )

    async def _try_value(self, want: OpenArgument, pick: SeenValue) -> TrialResult | None:
        verdict = None
        for values, scope in islice(self._companies(want, pick), _MOST_COMPANIES):
            outcome = await self._call(values, scope)
            if outcome.status != "success":
                verdict = verdict if says_nothing(outcome) else TrialResult.FAILED
                continue
            control = await self._control(want, values)
            verdict = judge(self._target, want, pick, outcome.result, control)
            if verdict is not TrialResult.WRONG and (
                verdict is not TrialResult.UNCLEAR or not self._working
            ):
                self._working = values
            if verdict is TrialResult.PROVEN:
                self._known.worked[want.kin][pick.text] = None
            return verdict
        return verdict

    async def _control(self, want: OpenArgument, values: Values) -> Outcome:
        """One for each input and form of value."""
        key = (want, text_of(values[want]).isdecimal())
        if key not in self._known.controls:
            arguments = self._target.call_with(values | {want: made_up(values[want])})
            self._known.controls[key] = await self._caller.call(self._target, arguments)
        return self._known.controls[key]

    async def _call(self, values: Values, scope: Mapping[Kin, Any]) -> Outcome:
        target = self._target
        arguments = target.call_with(values)
        outcome = await self._caller.call(target, arguments)
        if target.extras and outcome.http_status != 404 and is_empty(outcome.result):
            fuller = target.call_with(values, extras=True)
            if (second := await self._caller.call(target, fuller)).status == "success":
                arguments, outcome = fuller, second
        if outcome.status == "success":
            own = {k: value for want, value in values.items() for k in (want.kin, want.meaning)}
            self._keep(target, arguments, outcome.result, {**scope, **own})
        return outcome

    def _fruitful(self) -> list[Sample]:
        return [each for each in self._samples.of(self._target) if not is_empty(each.result)]

    def _likeliest(self, want: OpenArgument) -> list[Source]:
        """The fields that worked, or else those that other reads and the graph point to."""
        known = self._known
        own, lessons = known.findings.get(want, ()), known.lessons(want)
        if working := [each.source for each in own if each.result != "refuted"]:
            return working
        sources = [each.source for each in lessons]
        for claim in known.claimed(want):
            sources += [claim] if claim.path else fields_of(claim.producer, want, self._samples)[:1]
        refuted = {each.source for each in (*own, *lessons) if each.result == "refuted"}
        return [each for each in dict.fromkeys(sources) if each not in refuted]

    def _picks(self, source: Source, want: OpenArgument) -> Iterator[SeenValue]:
        """Each value once: first those that are known to work, and those with no twin."""
        in_use = text_of((self._working or {}).get(want, ""))
        worked = self._known.worked[want.kin]
        by_sample = (s.picks.get(source.path, ()) for s in self._samples.of(source.producer))
        picks = [pick for turn in zip_longest(*by_sample) for pick in turn if pick]
        if want not in self._target.required[:-1]:
            in_use = ""
        rich = {text_of(each.bound.get(want.kin, "")) for each in self._fruitful()}
        picks.sort(
            key=lambda p: (p.text != in_use, p.has_twin, p.text not in rich, p.text not in worked)
        )
        seen = set()
        for pick in picks:
            if pick.text not in seen and not self._known.leads_elsewhere(want, pick.text):
                seen.add(pick.text)
                # A spec is often wrong about the type of a value in a path.
                if fits(pick, want) or (want.collection and not pick.is_echo(want)):
                    yield pick

    def _companies(
        self, want: OpenArgument, pick: SeenValue
    ) -> Iterator[tuple[Values, Mapping[Kin, Any]]]:
        """Ways to fill the other inputs that go with this value, and the scope that results."""
        others = [each for each in self._target.required if each is not want]
        scope = pick.sample.bound
        if self._working and want in self._target.required[:-1]:
            yield self._working | {want: pick.value}, {}
            return
        offers = [[*islice(self._companions(each, pick), _MOST_COMPANIES)] for each in others]
        for values in product(*offers):
            yield dict(zip(others, values, strict=True)) | {want: pick.value}, scope

    def _companions(self, other: OpenArgument, pick: SeenValue) -> Iterator[Any]:
        """The parent under which the value was listed, a field beside it, or any value."""
        for key in (other.kin, other.meaning):
            if key in pick.sample.bound:
                yield pick.sample.bound[key]
                return
        known = self._known
        sources = self._likeliest(other)
        home = pick.sample.producer
        beside = [s for s in sources if s.producer is home]
        beside += [s for s in fields_of(home, other, self._samples) if likeness(s, other) >= NAMED]
        offered = [
            each
            for source in beside
            for each in pick.sample.picks.get(source.path, ())
            if each is not pick and not in_other_item(each.at, pick.at)
        ]
        if self._afar and not sources:
            sources = sources_afar(self._target, other, known.claims[other], self._samples, ())[:3]
        turns = zip_longest(*(islice(self._picks(s, other), _MOST_COMPANIES) for s in sources))
        offered += [each for turn in turns for each in turn if each]
        usable = (p for p in offered if fits(p, other) and not known.leads_elsewhere(other, p.text))
        yield from {each.text: each.value for each in usable}.values()
