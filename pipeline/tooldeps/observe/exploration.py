"""The rounds of a live exploration: follow the graph's links, infer again, then search further."""

import logging
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any

from tooldeps.builder.passes import Inference
from tooldeps.builder.recipe import Recipe
from tooldeps.catalog import Effect, Tool
from tooldeps.chains.jobs import Job
from tooldeps.errors import TooldepsError, did_you_mean
from tooldeps.evidence.observed.document import Observed, SeenLink, SeenResult, union
from tooldeps.evidence.observed.reading import observations
from tooldeps.evidence.recorder import Recorder
from tooldeps.evidence.rules.rule_file import RuleSet
from tooldeps.graph.model import Link, selects
from tooldeps.inference.profiles import Profile
from tooldeps.invokers.seam import Invoker
from tooldeps.language.verbs import Role
from tooldeps.language.words import split_words
from tooldeps.observe.calling import CappedCaller, Caps, StoppedError
from tooldeps.observe.carrying import carried
from tooldeps.observe.knowledge import Knowledge, LinkFinding
from tooldeps.observe.samples import CREDENTIALS, Source
from tooldeps.observe.trials import Trial
from tooldeps.observe.verdicts import gives_the_record
from tooldeps.observe.wants import Kin, OpenArgument, Target, target_of
from tooldeps.results.result_fields import is_plain
from tooldeps.support.wildcards import wildcard_match

SKIPPED = "--skip names it"

logger = logging.getLogger("tooldeps")

_MOST_PASSES = 8  # of one round; each goes at least one level deeper
_MOST_RUNNERS_UP = 8

# Takes the stage, how many of its reads are done, their number, and the calls so far.
Progress = Callable[[str, int, int, int], None]


class Exploration:
    def __init__(
        self,
        tools: Sequence[Tool],
        rules: RuleSet,
        given: Mapping[str, str],
        skip: Sequence[str] = (),
    ) -> None:
        self._tools, self._rules = tools, rules
        self._recorder = Recorder(tools)
        self._shaped: set[int] = set()
        inference = Inference(tools, Recipe(rules))
        profiles = [
            p for kit in inference.toolkits() for p in inference.context.inquiry(kit).consumers
        ]
        skipped = _skipped(tools, skip)
        self.targets = [
            target_of(each, _why_not_called(each) or SKIPPED * (each.slug in skipped), given)
            for each in profiles
        ]
        _check_given(given, self.targets)
        self.reads = sorted((each for each in self.targets if not each.doubt), key=_order)
        self.known = Knowledge(self.targets)
        self._by_job = {each.job: each for each in self.reads}
        self._note_claims(inference)
        self.first_claims = {want: [*each.links] for want, each in self.known.claims.items()}
        self.caller: CappedCaller | None = None
        self.stopped: StoppedError | None = None

    async def run(self, invoker: Invoker, caps: Caps, progress: Progress) -> None:
        """Whatever ends it, `observed` holds what was learnt until then."""
        place = ("", 0, 0)
        caller = self.caller = CappedCaller(invoker, caps, lambda: progress(*place, caller.calls))

        def trials(stage: str, reads: Sequence[Target]) -> Iterator[Trial]:
            nonlocal place
            for number, read in enumerate(reads):
                place = (stage, number, len(reads))
                if not read.lacking:
                    yield Trial(read, self.known, caller, self._keep)

        async def deepen(stage: str, *, afar: bool) -> None:
            for _ in range(_MOST_PASSES):
                before = caller.calls
                for trial in trials(stage, self.reads):
                    await trial.run(afar=afar)
                for trial in trials(stage, self._parents_to_vary()):
                    await trial.gather()
                if caller.calls == before:
                    break

        try:
            await deepen("Following links", afar=False)
            self._infer_again()
            await deepen("Trying other fields", afar=True)
            self._infer_again()
            for trial in trials("Trying optional inputs", self.reads):
                await trial.try_optional()
            await deepen("Trying new links", afar=True)
            caller.check_service()
        except StoppedError as stop:
            self.stopped = stop

    @property
    def findings(self) -> list[LinkFinding]:
        direct = [each for found in self.known.findings.values() for each in found]
        return [*direct, *carried(self.targets, self.known)]

    def observed(self, findings: Iterable[LinkFinding] | None = None) -> Observed:
        seen = self._recorder.register.seen
        links = (
            SeenLink(
                consumer=seen(target.profile.whole, target.job.arguments),
                input=want.slot.input,
                input_path=want.slot.path,
                producer=seen(source.producer.profile.whole, source.producer.job.arguments),
                output_path=source.path,
                outcome=result,
                via=via.profile.whole.local_name if via else "",
            )
            for target, want, source, result, via, _ in (
                self.findings if findings is None else findings
            )
        )
        filters = tuple(
            SeenResult(of=seen(target.profile.whole, {}), fields={}, requires=(name,))
            for target, name in self.known.filters.items()
        )
        return union([self._recorder.observed(), Observed(results=filters, links=tuple(links))])

    def _keep(
        self, of: Target, arguments: Mapping[str, Any], result: Any, scope: Mapping[Kin, Any]
    ) -> None:
        if id(result) in self._shaped:  # the caller keeps every result, so no id is used twice
            return
        self._shaped.add(id(result))
        self._recorder.add_shape(of.job.tool, arguments, result)
        if job := self._recorder.observer.job(of.job.tool, arguments):
            self.known.samples.add(of, result, scope, job.vocabulary)

    def _parents_to_vary(self) -> list[Target]:
        """The reads below a parent whose results other reads may draw on."""
        claims = self.known.claims
        wanted = {s.producer for read in self.reads for w in read.required for s in claims[w].links}
        return [
            each
            for each in self.reads
            if each.required and (each in wanted or each.profile.action.role is Role.LIST)
        ]

    def _infer_again(self) -> None:
        """Shapes and refutations bring other links forward, and those need trying too."""
        refuted = [each for each in self.findings if each.result == "refuted"]
        seen = observations(self.observed(refuted), self._recorder.register)
        self._note_claims(Inference(self._tools, Recipe(self._rules, seen.evidence, seen.shapes)))

    def _note_claims(self, inference: Inference) -> None:
        for toolkit in inference.toolkits():
            inference.survey(inference.context.inquiry(toolkit))
        for target in self.targets:
            for want in target.wants:
                if want.slot.input not in inference.surveys[target.job.tool].sifted:
                    continue
                decision = inference.decision((target.job.tool, want.slot.input))
                claims = self.known.claims[want]
                for link in decision.links:
                    if _feeds(link, target, want) and (read := self._by_job.get(Job.behind(link))):
                        claims.links[Source(read, link.output_path)] = None
                for evidence, _, rule in decision.rejected[:_MOST_RUNNERS_UP]:
                    read = self._by_job.get(Job.of(evidence.producer, evidence.with_arguments))
                    if read and not (rule or evidence.objection):
                        claims.runners_up[read] = None


def _feeds(link: Link, target: Target, want: OpenArgument) -> bool:
    is_for_it = not target.job.key or selects(link.when, target.job.arguments)
    return is_for_it and link.input_path == want.slot.path and is_plain(link.output_path or "$")


def _order(read: Target) -> tuple[Any, ...]:
    """Outer before inner, and first the read of a record itself, which can prove a field."""
    is_getter = bool(read.required) and gives_the_record(read, read.required[-1])
    return len(read.required), not is_getter, len(read.profile.route), read.job


def _skipped(tools: Sequence[Tool], patterns: Sequence[str]) -> set[str]:
    """A pattern that fits nothing is a mistake, and would leave the call to be made."""
    skipped = set()
    for pattern in patterns:
        found = {
            tool.slug
            for tool in tools
            for name in (tool.slug, tool.local_name, tool.path, tool.operation)
            if name and wildcard_match(pattern, name)
        }
        if not found:
            advice = did_you_mean(pattern, [tool.slug for tool in tools])
            raise TooldepsError(f"--skip {pattern} fits no tool's name or path.{advice}")
        skipped |= found
    return skipped


def _check_given(given: Mapping[str, str], targets: Sequence[Target]) -> None:
    names = {
        spelling
        for each in targets
        for name in (*each.profile.tool.inputs, *(want.slot.name for want in each.wants))
        for spelling in (name, f"{each.job.tool}.{name}")
    }
    for name in given.keys() - names:
        logger.warning("--arg %s: no tool has this input.%s", name, did_you_mean(name, names))


def _why_not_called(operation: Profile) -> str:
    if operation.action.effect is not Effect.READ:
        return operation.action.doubt or "it may write"
    name = "".join(operation.route[-1:]) or operation.tool.local_name
    return "" if CREDENTIALS.isdisjoint(split_words(name)[-1:]) else "it gives a credential"
