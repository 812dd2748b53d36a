"""What a guard would have done in recorded conversations, beside a check that has no graph."""

import copy
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from tooldeps.conversations.events import UserText
from tooldeps.conversations.replay import Recorded, RecordedCall
from tooldeps.evaluate.flows import Argument, is_named_as_id
from tooldeps.graph.model import Graph
from tooldeps.guard.guard import Guard
from tooldeps.guard.verdict import Verdict
from tooldeps.results.values import text_of

GROUPS = ("accepted", "failed", "mistyped")
_TYPOS_PER_INPUT = 20
# Each character's stand-in is of its own kind, and stays within hexadecimal.
_OTHER = str.maketrans("0123456789abcdefABCDEF", "7489162351defabcDEFABC")


@dataclass(frozen=True, slots=True)
class Flagged:
    """A recorded call that the guard objects to. It holds no value, which may be a secret."""

    conversation: str
    tool: str
    status: str
    failed: bool
    findings: tuple[tuple[str, str], ...]  # each one's code and input

    def to_dict(self) -> dict[str, Any]:
        return {
            "conversation": self.conversation,
            "tool": self.tool,
            "status": self.status,
            "failed": self.failed,
            "findings": [{"code": code, "input": name} for code, name in self.findings],
        }


class GuardReplay:
    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self._typos: Counter[tuple[str, str]] = Counter()
        self._without_user = 0
        self.counts: dict[str, Counter[str]] = {group: Counter() for group in GROUPS}
        self.flagged: list[Flagged] = []

    @property
    def warnings(self) -> list[str]:
        told = (
            f"conversations with none of the user's words ({self._without_user:,}) are replayed as "
            "in a gateway, and an id that the user gave may count as a flow"
        )
        return [told] if self._without_user else []

    def add(self, talk: Recorded, calls: Sequence[tuple[RecordedCall, list[Argument]]]) -> None:
        sees_user = any(isinstance(event, UserText) for event in talk.events)
        self._without_user += bool(calls) and not sees_user
        guard = Guard(self._graph, sees_user=sees_user)
        asked = {call.asked: (call, arguments) for call, arguments in calls}
        seen = {text_of(each.value) for _, arguments in calls for each in arguments}
        for place, event in enumerate(talk.events):
            if place in asked:
                call, arguments = asked[place]
                verdict = guard.check(call.tool, call.arguments)
                self._note(talk, call, arguments, verdict)
                if verdict.status == "ok" and not call.result.seems_failed:
                    self._try_typos(guard, call, arguments, seen)
            guard.add_event(event)

    def _note(
        self, talk: Recorded, call: RecordedCall, arguments: list[Argument], verdict: Verdict
    ) -> None:
        failed = call.result.seems_failed
        unseen = any(each.origin == "nowhere" and is_named_as_id(each.at) for each in arguments)
        self._count("failed" if failed else "accepted", verdict, by_baseline=unseen)
        if verdict.status != "ok":
            findings = tuple((each.code, each.input) for each in verdict.findings)
            self.flagged.append(Flagged(talk.name, verdict.tool, verdict.status, failed, findings))

    def _try_typos(
        self, guard: Guard, call: RecordedCall, arguments: list[Argument], seen: set[str]
    ) -> None:
        """Few recorded calls hold an invented id, so each real one is also tried with a slip."""
        for each in arguments:
            key = (call.tool, each.input)
            if each.origin != "result" or not each.is_id or self._typos[key] >= _TYPOS_PER_INPUT:
                continue
            wrong = _mistyped(text_of(each.value))
            if wrong not in seen:
                self._typos[key] += 1
                verdict = guard.check(call.tool, _replaced(call.arguments, each, wrong))
                self._count("mistyped", verdict, by_baseline=is_named_as_id(each.at))

    def _count(self, group: str, verdict: Verdict, *, by_baseline: bool) -> None:
        self.counts[group].update(
            calls=1,
            blocked=verdict.status == "block",
            warned=verdict.status == "warn",
            baseline=by_baseline,
        )

    def to_dict(self) -> dict[str, Any]:
        keys = ("calls", "blocked", "warned", "baseline")
        counts = {name: {key: int(c[key]) for key in keys} for name, c in self.counts.items()}
        return {**counts, "flagged": [each.to_dict() for each in self.flagged]}


def _replaced(arguments: dict[str, Any], argument: Argument, text: str) -> dict[str, Any]:
    changed = copy.deepcopy(arguments)
    holder: Any = changed
    for step in argument.at[:-1]:
        holder = holder[step]
    holder[argument.at[-1]] = type(argument.value)(text)
    return changed


def _mistyped(text: str) -> str:
    """Change the middle one of its digits: the last often leads to the record next door."""
    places = [at for at, c in enumerate(text) if c in "0123456789"]
    places = places or [at for at, c in enumerate(text) if c.translate(_OTHER) != c]
    if not places:
        return text
    at = places[(len(places) - 1) // 2]
    return text[:at] + text[at].translate(_OTHER) + text[at + 1 :]
