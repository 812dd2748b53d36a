"""A run, as the sum of its journal's entries."""

from dataclasses import dataclass, field
from typing import Any, Literal

from tooldeps.invokers.seam import Outcome
from tooldeps.plans.bindings import FromStep
from tooldeps.plans.plan import Plan, Step
from tooldeps.runs.journal import events
from tooldeps.runs.journal.events import BoundCall, Event, Question

Status = Literal["success", "failed", "partial", "human", "error", "pending", "new_discussion"]
FINISHED: frozenset[Status] = frozenset({"success", "failed", "partial", "error"})


@dataclass(slots=True)
class CallState:
    bound: BoundCall
    attempts: int = 0
    replies: int = 0
    writes: bool = False
    in_flight: bool = False
    outcome: Outcome | None = None

    @property
    def uncertain(self) -> bool:
        """Whether this is a write that may or may not have happened."""
        return self.writes and (self.in_flight or bool(self.outcome and self.outcome.uncertain))

    @property
    def finished(self) -> bool:
        return self.outcome is not None and self.outcome.status != "human" and not self.uncertain

    @property
    def status(self) -> Status:
        return self.outcome.status if self.outcome and self.finished else "pending"


@dataclass(slots=True)
class StepState:
    step: Step
    calls: list[CallState] = field(default_factory=list)
    bound: bool = False
    stopped: str = ""
    note: str = ""
    incomplete: bool = False
    waiting: list[Question] = field(default_factory=list)

    @property
    def status(self) -> Status:
        if self.step.kind != "call":
            return "success" if self.step.kind == "remark" else "failed"
        if self.stopped:
            return "failed"
        if self.waiting:
            return "human"
        if not self.bound or not all(call.finished for call in self.calls):
            return "pending"
        status = _combined([call.status for call in self.calls])
        return "partial" if self.incomplete and status == "success" else status

    @property
    def message(self) -> str:
        if self.step.kind != "call":
            return "needs no action" if self.step.kind == "remark" else "no tool fits"
        if any(call.in_flight for call in self.calls):
            return "a call was started, and has not reported back"
        outcomes = [call.outcome for call in self.calls if call.outcome]
        messages = dict.fromkeys(o.message for o in outcomes if o.message and o.status != "human")
        return self.stopped or "; ".join(filter(None, [*messages, self.note]))

    @property
    def cut_short(self) -> str:
        """Why its results may lack records, if they may."""
        outcomes = (call.outcome for call in self.calls if call.outcome)
        return next((outcome.message for outcome in outcomes if outcome.cut_short), "")

    @property
    def result(self) -> Any:
        """The result of the step's call; a list of them where it fanned out."""
        results = [call.outcome.result if call.outcome else None for call in self.calls]
        return results if self.step.fans_out_over else next(iter(results), None)


def _combined(statuses: list[Status]) -> Status:
    if all(status == "success" for status in statuses):
        return "success"
    if "success" in statuses or "partial" in statuses:
        return "partial"
    return "error" if "error" in statuses else "failed"


class Run:
    """Where a run stands. Read `status`, `questions`, `results`, `answer` and `usage`."""

    def __init__(self, run_id: str, start: events.Started) -> None:
        self.id = run_id
        self.start = start
        self.usage = start.plan.usage
        self.steps: dict[str, StepState] = {}
        self.used_ids: set[str] = set()
        self._adopt(start.plan)
        self.asked: dict[str, Question] = {}
        self.answers: dict[str, Any] = {}
        self.revisions: list[str] = []
        self.retries = 0
        self.answer: str | None = None
        self.digression: str | None = None

    def apply(self, event: Event) -> None:
        if not isinstance(event, events.Spent | events.Concluded | events.Digressed):
            self.answer = self.digression = None
        match event:
            case events.Bound():
                state = self.steps[event.step]
                state.calls += map(CallState, event.calls)
                state.bound, state.waiting = True, []
                state.note, state.incomplete = event.note, event.incomplete
            case events.Stopped():
                self.steps[event.step].stopped = event.message
                self.steps[event.step].waiting = []
            case events.Calling():
                call = self.steps[event.step].calls[event.index]
                call.attempts, call.replies = call.attempts + 1, event.replies
                call.writes, call.in_flight, call.outcome = event.writes, True, None
                state = self.steps[event.step]
                state.waiting = [each for each in state.waiting if each.kind != "approval"]
            case events.Unsent():
                self.steps[event.step].calls[event.index].in_flight = False
            case events.Called():
                call = self.steps[event.step].calls[event.index]
                call.in_flight, call.outcome = False, event.outcome
            case events.Waiting():
                self.steps[event.step].waiting = list(map(self._numbered, event.questions))
            case events.Answered():
                self.answers[event.key] = event.value
                for state in self.steps.values():
                    state.waiting = [each for each in state.waiting if each.key != event.key]
            case events.Retried():
                self._reopen()
            case events.Revised():
                self._adopt(event.plan)
                self.revisions.append(event.reply)
            case events.Digressed():
                self.digression = event.reply
            case events.Concluded():
                self.answer = event.answer
            case events.Spent():
                self.usage = self.usage.plus(event.usage)

    def _adopt(self, plan: Plan) -> None:
        self.plan = plan
        # Parents come first.
        self.steps = {s.id: self.steps.get(s.id) or StepState(s) for s in plan.ordered()}
        self.used_ids.update(self.steps)
        # For each step, the steps that take a value from it.
        self.users: dict[str, list[tuple[Step, FromStep]]] = {name: [] for name in self.steps}
        for step in plan.steps:
            for source in step.sources:
                self.users[source.step].append((step, source))

    def _numbered(self, question: Question) -> Question:
        numbered = question.model_copy(update={"id": f"q{len(self.asked) + 1}"})
        return self.asked.setdefault(question.key, numbered)

    def _reopen(self) -> None:
        """Forget failed and cut-short calls. Steps that fanned out over them are bound again."""
        self.retries += 1
        reopened: set[str] = set()
        for state in self.steps.values():
            step = state.step
            failed = [
                call
                for call in state.calls
                if call.status in ("failed", "error") or (call.outcome and call.outcome.cut_short)
            ]
            for call in failed:
                call.outcome = None
            if not reopened.isdisjoint(step.parents) and step.fans_out_over:
                state.bound = False
            if failed or state.stopped or not state.bound:
                reopened.add(step.id)
            state.stopped = ""

    def blocker(self, step: Step) -> StepState | None:
        """The first parent that keeps a step from starting.

        Only a fan-out goes on with part of a result: any other step would take it for the whole.
        """
        for parent in (self.steps[name] for name in step.parents):
            goes_on = parent.status == "partial" and parent.step.id in step.fans_out_over
            if parent.status != "success" and not goes_on:
                return parent
        return None

    def dependents(self, step: Step) -> list[Step]:
        """The steps that take a value from this one, directly or not."""
        reached, seen = [step], {step.id}
        for each in reached:
            for user, _ in self.users[each.id]:
                if user.id not in seen:
                    seen.add(user.id)
                    reached.append(user)
        return reached[1:]

    @property
    def questions(self) -> list[Question]:
        """The open questions, in the order in which they were asked."""
        waiting = {question.key for state in self.steps.values() for question in state.waiting}
        return [question for key, question in self.asked.items() if key in waiting]

    @property
    def results(self) -> dict[str, Any]:
        return {
            name: state.result
            for name, state in self.steps.items()
            if state.step.kind == "call" and state.status in ("success", "partial")
        }

    @property
    def status(self) -> Status:
        if self.digression is not None:
            return "new_discussion"
        if self.questions:
            return "human"
        states = [state for state in self.steps.values() if state.step.kind != "remark"]
        if any(s.status == "pending" and self.blocker(s.step) is None for s in states):
            return "pending"
        # A lookup does not count as a success if the step that needed it never ran.
        means = {parent for state in states for parent in state.step.parents}
        return _combined(
            [
                state.status
                for state in states
                if state.status not in ("success", "partial")
                or state.step.id not in means
                or any(call.writes for call in state.calls)
            ]
        )

    def note(self, state: StepState) -> str:
        """Why a step stands where it does."""
        blocker = self.blocker(state.step) if state.status == "pending" else None
        if blocker is None:
            return state.message
        cause = blocker
        while cause.status == "pending" and (earlier := self.blocker(cause.step)):
            cause = earlier
        return f"{'stopped by' if cause.status in FINISHED else 'waits for'} {cause.step.id}"

    def to_dict(self) -> dict[str, Any]:
        return {
            "id": self.id,
            "status": self.status,
            "startedAt": self.start.at,
            "request": self.plan.request,
            "steps": [self._step_record(state) for state in self.steps.values()],
            "questions": [each.model_dump(mode="json", exclude={"key"}) for each in self.questions],
            "answer": self.answer,
            "newDiscussion": self.digression,
            "usage": self.usage.model_dump(),
        }

    def _step_record(self, state: StepState) -> dict[str, Any]:
        return {
            "id": state.step.id,
            "kind": state.step.kind,
            "tool": state.step.tool,
            "status": state.status,
            "message": self.note(state),
            "result": state.result,
            "calls": [
                {"arguments": c.bound.arguments, "status": c.status}
                | ({"headers": c.outcome.headers} if c.outcome and c.outcome.headers else {})
                for c in state.calls
            ],
        }
