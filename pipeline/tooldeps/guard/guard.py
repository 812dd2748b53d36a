"""A guard that takes a conversation one event at a time."""

import json
import threading
from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any, Self

from tooldeps.conversations.events import Event, NotUnderstood, ToolResult, UserText
from tooldeps.conversations.reader import EventReader
from tooldeps.errors import TooldepsError
from tooldeps.graph.model import BLOCKING_CONFIDENCE, Graph
from tooldeps.graph.names import name_words
from tooldeps.guard.intake import returned, said
from tooldeps.guard.ledger import MAX_BYTES, Ledger
from tooldeps.guard.review import CallReview, Policy
from tooldeps.guard.routing import routed_calls
from tooldeps.guard.verdict import Finding, Severity, Verdict
from tooldeps.language.lexicon import word_set
from tooldeps.results.mentions import stands_alone
from tooldeps.results.unwrap import plain, unwrap
from tooldeps.results.values import leaves, parsed, text_of

_MOST_SHAPES = 10
_ASKING = word_set("ask clarify confirm")
_PEOPLE = word_set("user human person customer")
_ASKED_FOR = word_set("a the for with question input clarification confirmation")


class Guard:
    """Remembers what the user gave and what tools returned, and checks calls against that.

    An id from nowhere is a finding of confidence 0.8, or that of its edge, and blocks from
    `block_at`. With `sees_user=False`, as in a gateway, it may be one that the user typed: a read
    passes, and a write gets a verdict that `needs_confirming`. Past `max_bytes` of memory the
    oldest results are forgotten. Any thread may call any method.
    """

    def __init__(
        self,
        graph: Graph,
        *,
        block_at: float = BLOCKING_CONFIDENCE,
        schema_faults: Severity = "warn",
        sees_user: bool = True,
        max_bytes: int | None = MAX_BYTES,
    ) -> None:
        if schema_faults not in ("block", "warn"):
            raise TooldepsError(f"schema_faults must be 'block' or 'warn', not {schema_faults!r}.")
        self.graph = graph
        self.block_at = block_at
        self.schema_faults: Severity = schema_faults
        self.sees_user = sees_user
        self._lock = threading.RLock()
        self._reader = EventReader()
        self._ledger = Ledger(max_bytes)
        self._not_understood: list[str] = []

    def add_user(self, content: Any) -> None:
        """Take in the user's words, a system prompt, or data that your program vouches for."""
        self.add_event(UserText(plain(content)))

    def add_result(self, tool: str, arguments: Any, result: Any, *, failed: bool = False) -> None:
        """Take in what a call returned: a value, its JSON text or an MCP reply."""
        reply = unwrap(result)
        failed = failed or bool(reply.failure)
        self.add_event(ToolResult(reply.value, tool, parsed(plain(arguments)), failed, reply.rest))

    def add(self, messages: Any) -> None:
        """Take in a message, a streamed chunk, a list of them or a request body."""
        with self._lock:
            for event in self._reader.read(messages):
                self.add_event(event)

    def add_event(self, event: Event, *, authored: Any = None) -> None:
        """`authored` is text that a model wrote. Its words vouch for nothing within the event."""
        with self._lock:
            if isinstance(event, UserText):
                echoed = [each.arguments for each in event.follows]
                self._ledger.add(said(event.content, [authored, echoed] if echoed else authored))
            elif isinstance(event, ToolResult):
                routed = list(routed_calls(self.graph, event.arguments))
                if len(routed) == 1:
                    event = replace(event, tool=routed[0].tool, arguments=routed[0].arguments)
                slug = self.graph.names.find(event.tool)
                event = replace(event, tool=slug or event.tool[:200])
                if slug and not event.seems_failed:
                    self._ledger.called.add(slug)
                self._ledger.add(returned(self.graph, event, authored))
                if _asks_a_person(event.tool) and not (event.failed or authored):
                    self._ledger.add(said(_without_questions(event)))
            elif isinstance(event, NotUnderstood):
                shapes = dict.fromkeys([*self._not_understood, event.shape[:200]])
                self._not_understood = [*shapes][:_MOST_SHAPES]

    def unvouched(self, values: Iterable[str]) -> list[str]:
        """Those that neither the user nor a tool gave."""
        with self._lock:
            return [
                value
                for value in values
                if not any(
                    seen.voice in ("user", "result")
                    and not seen.is_echo_of(value)
                    and stands_alone(seen.text, start, start + len(value))
                    for seen, start in self._ledger.find(value)
                )
            ]

    def confirm(self, verdict: Verdict) -> None:
        """Record that a person vouched for the values that a verdict doubted."""
        doubted = {finding.input for finding in verdict.findings}
        with self._lock:
            for each in verdict.values:
                if each.input in doubted:
                    name = each.input.rpartition(".")[2].partition("[")[0]
                    self._ledger.add(said({name: text_of(each.value)}))

    def check(self, tool: str, arguments: Mapping[str, Any] | str) -> Verdict:
        """Check a proposed call. `arguments` is a mapping or its JSON text."""
        given = parsed(plain(arguments)) or {}
        slug, routed = self.graph.names.find(tool), list(routed_calls(self.graph, given))
        if slug is None and not routed:
            reason = self.graph.names.why_not(tool)
            return Verdict(tool, (Finding("unknown-tool", "block", "", reason),))
        if not isinstance(given, Mapping):
            message = "The arguments must be one valid JSON object."
            return Verdict(tool, (Finding("invalid", "block", "", message),))
        policy = Policy(self.block_at, self.schema_faults, self.sees_user)
        review = partial(CallReview, self.graph, self._ledger, policy)
        with self._lock:
            carried = {call.at[0] for call in routed}
            verdict = review(slug, given, carried).verdict() if slug else Verdict(tool)
            for call in routed:
                verdict = verdict.including(review(call.tool, call.arguments).verdict(), call.at)
            gaps = [
                f"Not understood, so it vouches for nothing: {shape}."
                for shape in self._not_understood
            ]
            if self._ledger.has_forgotten and verdict.findings:
                gaps.append("The guard's memory was full, so it has forgotten the oldest values.")
        return replace(verdict, warnings=(*verdict.warnings, *gaps))

    def save(self) -> str:
        """All that it remembers, as JSON. That is the conversation's text: keep it as private."""
        from tooldeps.guard.saved import FORMAT_VERSION, content_of

        with self._lock:
            saved = {
                "formatVersion": FORMAT_VERSION,
                "blockAt": self.block_at,
                "schemaFaults": self.schema_faults,
                "seesUser": self.sees_user,
                "maxBytes": self._ledger.max_bytes,
                "hasForgotten": self._ledger.has_forgotten,
                "called": sorted(self._ledger.called),
                "notUnderstood": self._not_understood,
                "reader": self._reader.state(),
                "content": content_of(self._ledger),
            }
            return json.dumps(saved)

    @classmethod
    def restore(cls, graph: Graph, saved: str | Mapping[str, Any]) -> Self:
        """Carry on from what `save` returned, with the same graph or a newer one."""
        from tooldeps.guard.saved import SAVED_NAME, read_saved

        state = read_saved(saved)
        guard = cls(
            graph,
            block_at=state.block_at,
            schema_faults=state.schema_faults,
            sees_user=state.sees_user,
            max_bytes=state.max_bytes,
        )
        try:
            guard._reader = EventReader(state.reader)
        except (AttributeError, KeyError, TypeError, ValueError):
            raise TooldepsError(f"{SAVED_NAME}: reader: not what `save` wrote") from None
        guard._not_understood = state.not_understood
        state.pour_into(guard._ledger)
        return guard

    def absorb(self, saved: str) -> None:
        """Add what another guard has saved. What is already known is not added twice."""
        from tooldeps.guard.saved import read_saved

        with self._lock:
            read_saved(saved).pour_into(self._ledger)

    def share_ledger(self, other: "Guard") -> None:
        """From now on, know all that `other` knows, and tell it all: for agents that cooperate."""
        self._lock, self._ledger = other._lock, other._ledger


def _asks_a_person(tool: str) -> bool:
    """By a name that says so and nothing more: `ask_user`, and not `ask_user_service`."""
    words = set(name_words(tool))
    return bool(words & _ASKING and words & _PEOPLE) and words <= _ASKING | _PEOPLE | _ASKED_FOR


def _without_questions(reply: ToolResult) -> list[str]:
    """A tool that only sends the question on may quote it."""
    texts = [text_of(each) for _, each in leaves(reply.content) if each is not None]
    for _, question in leaves(reply.arguments):
        if isinstance(question, str) and " " in question:
            texts = [text.replace(question, "") for text in texts]
    return texts
