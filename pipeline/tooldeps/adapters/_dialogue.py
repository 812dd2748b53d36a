"""One agent's side of one conversation: what it has read, judged and delegated."""

import logging
import threading
import weakref
from collections import deque
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from tooldeps.adapters._saved import SavedDialogue, unpacked
from tooldeps.conversations.events import ModelCall, ModelText, ToolResult, UserText
from tooldeps.conversations.reader import EventReader
from tooldeps.graph.model import Graph
from tooldeps.guard.guard import Guard
from tooldeps.guard.routing import routed_calls
from tooldeps.guard.verdict import Verdict
from tooldeps.results.unwrap import unwrap
from tooldeps.results.values import leaves, parsed
from tooldeps.retrieval.search import search
from tooldeps.schemas.paths import name_at
from tooldeps.sources.frameworks import framework_records

_REQUESTS_SEARCHED = 3  # so that "yes, go ahead" keeps the tools of what it answers
_MOST_WRITTEN = 200  # a model's latest texts and calls
_MOST_SKETCHED = 20

_log = logging.getLogger("tooldeps.guard")


class Settings(NamedTuple):
    build: Callable[[Sequence[Any]], Graph] | None  # None where a graph was given
    narrow: int | None
    watch: bool
    on_verdict: Callable[[Verdict], object] | None


@dataclass
class RunningCall:
    """A tool that is running. An agent that starts inside it is a sub-agent."""

    caller: "Dialogue"
    call: ModelCall
    written: list[Any] = field(default_factory=list)  # by the models of its sub-agents
    _children: dict[Hashable, "Dialogue"] = field(default_factory=dict)

    def child(self, key: Hashable, make: Callable[[], "Dialogue"]) -> "Dialogue":
        if key not in self._children:
            self._children[key] = made = make()
            made.guard.share_ledger(self.caller.guard)
            made.started_by = self
        return self._children[key]

    def end(self, result: Any) -> bool:
        """Whether a sub-agent ran. If so, take its answer in: no history tells who wrote it."""
        if self.written:
            self.caller.take_answer(self.call, result, self.written)
        return bool(self.written)


running_call: ContextVar[RunningCall | None] = ContextVar("tooldeps_call", default=None)


class Dialogue:
    """Its guard outlasts a history that the framework trims or sums up."""

    def __init__(self, guard: Guard, settings: Settings) -> None:
        self.guard = guard
        self.started_by: RunningCall | None = None
        self.agent_tools: set[str] = set()  # known to answer in a model's words
        self._settings = settings
        self._lock = threading.RLock()
        self._reader = EventReader()
        self._read: set[int] = set()
        self._tools: dict[str, Any] = {}  # a record for each name
        self._sketched = 0
        self._in_use: set[str] = set()  # tools that were called, or that advice has named
        self._found: dict[tuple[Graph, str], list[str]] = {}
        self._written: deque[Any] = deque(maxlen=_MOST_WRITTEN)
        self._delegated: set[str] = set()  # the ids of calls that a sub-agent answered
        self._cleared: dict[str, Any] = {}  # the arguments of calls that passed and have yet to run
        self._saved, self._revision = "", 0

    def use(self, tools: Iterable[Any]) -> None:
        """Add a framework's tools, or records of tools, to the graph, unless one was given."""
        if not self._settings.build:
            return
        named = {record["name"]: record for each in tools for record in _records_of(each)}
        with self._lock:
            if any(self._tools.get(name) != record for name, record in named.items()):
                self._tools |= named
                self.guard.graph = self._settings.build([*self._tools.values()])

    def sketch(self, tool: str, arguments: Mapping[str, Any]) -> None:
        """For a tool that only other middleware knows, go by the names in its call."""
        if not self.knows(tool) and self._sketched < _MOST_SKETCHED and tool.isidentifier():
            self._sketched += 1
            inputs: dict[str, Any] = {name: {} for name in arguments}
            schema = {"type": "object", "properties": inputs, "additionalProperties": True}
            self.use([{"name": tool, "inputSchema": schema}])

    def knows(self, tool: str) -> bool:
        return self._slug(tool) is not None

    def catch_up(self, messages: Sequence[Any]) -> None:
        """Take the whole history, and read what is new in it."""
        with self._lock:
            marks = [hash(repr(message)) for message in messages]
            fresh = [m for m, mark in zip(messages, marks, strict=True) if mark not in self._read]
            self._read = set(marks)
            self.read(fresh)

    def read(self, messages: Sequence[Any]) -> None:
        with self._lock:
            for event in self._reader.read(messages, strict=True):
                if isinstance(event, ModelText | ModelCall):
                    self._note(event)
                elif isinstance(event, UserText):
                    self.guard.add_event(event, authored=self._task_words())
                elif not (isinstance(event, ToolResult) and self._is_delegated(event)):
                    self.guard.add_event(event)

    def _note(self, event: ModelText | ModelCall) -> None:
        words = event.content if isinstance(event, ModelText) else event.arguments
        self._written.append(words)
        call = self.started_by
        while call:
            call.written.append(words)
            call = call.caller.started_by
        if isinstance(event, ModelCall) and (slug := self._slug(event.tool)):
            self._in_use.add(slug)

    def _task_words(self) -> list[Any]:
        """All that the models above this agent wrote. Its task is made of some of it."""
        if not (call := self.started_by):
            return []
        return [
            call.call.arguments,
            *call.written,
            *call.caller._written,
            *call.caller._task_words(),
        ]

    def _is_delegated(self, result: ToolResult) -> bool:
        return result.call_id in self._delegated or result.tool in self.agent_tools

    @contextmanager
    def running(self, call: ModelCall) -> Iterator[RunningCall]:
        token = running_call.set(running := RunningCall(self, call))
        try:
            yield running
        finally:
            running_call.reset(token)
            if running.written:  # an error may quote a sub-agent too
                self._delegated.add(call.call_id)

    def take_answer(self, call: ModelCall, result: Any, authored: list[Any]) -> None:
        reply = unwrap(result)
        answer = ToolResult(reply.value, call.tool, call.arguments, bool(reply.failure), reply.rest)
        self.guard.add_event(answer, authored=[call.arguments, *authored])
        self._delegated.add(call.call_id)

    def objection(self, call: ModelCall) -> Verdict | None:
        """The verdict that stops a call, if one does. A tool that the graph lacks passes."""
        call = replace(call, arguments=parsed(call.arguments))
        verdict = None
        if self.knows(call.tool) or any(routed_calls(self.guard.graph, call.arguments)):
            verdict = self.guard.check(call.tool, call.arguments)
            self._report(verdict)
        if verdict and not (verdict.allowed or self._settings.watch):
            self._cleared.pop(call.call_id, None)
            return verdict
        with self._lock:
            self._cleared[call.call_id] = call.arguments
            while len(self._cleared) > _MOST_WRITTEN:
                del self._cleared[next(iter(self._cleared))]
        return None

    def was_cleared(self, call: ModelCall) -> bool:
        """Whether it passed before it waited. What has changed in it since, a person typed."""
        with self._lock:
            if call.call_id not in self._cleared:
                return False
            judged = [value for _, value in leaves(self._cleared[call.call_id])]
        if typed := [{name_at(at): v} for at, v in leaves(call.arguments) if v not in judged]:
            self.guard.add_user(typed)
        return True

    def _report(self, verdict: Verdict) -> None:
        with self._lock:
            self._in_use.update(slug for each in verdict.findings for slug in each.call_first)
        if self._settings.on_verdict:
            self._settings.on_verdict(verdict)
        if verdict.findings:
            watch = self._settings.watch
            outcome = "let through" if verdict.allowed else "would block" if watch else "blocked"
            # Advice may quote the conversation, so a log gets the inputs' names alone.
            faults = ", ".join(f"{each.code} {each.input}" for each in verdict.findings[:10])
            level = logging.INFO if verdict.allowed else logging.WARNING
            _log.log(level, "%s %s: %s", outcome, verdict.tool, faults)

    def join(self, other: "Dialogue") -> None:
        """After a handoff, two agents are in one conversation."""
        if self._delegated is not other._delegated:
            other.resume(self.save())
            self.guard.share_ledger(other.guard)
            self._delegated, self.agent_tools = other._delegated, other.agent_tools

    def save(self) -> str:
        with self._lock:
            self._revision += 1
            self._saved = SavedDialogue(
                revision=self._revision,
                guard=self.guard.save(),
                delegated=sorted(self._delegated),
                cleared=self._cleared,
                in_use=sorted(self._in_use),
            ).packed()
            return self._saved

    def resume(self, saved: str | bytes | None) -> None:
        """Add what any worker has saved of this conversation."""
        text = saved.decode() if isinstance(saved, bytes) else saved
        with self._lock:
            if text and text != self._saved:
                state = unpacked(text)
                self.guard.absorb(state.guard)
                self._delegated.update(state.delegated)
                self._cleared |= state.cleared
                self._in_use.update(state.in_use)
                self._saved, self._revision = text, max(self._revision, state.revision)

    def offered(self, requests: Sequence[str]) -> Callable[[str], bool]:
        """Which tools to show the model, given what the user has said, oldest first."""
        graph, most = self.guard.graph, self._settings.narrow
        if most is None or len(graph.nodes) <= most:
            return lambda _: True
        with self._lock:
            self._found = {
                (graph, text): self._found.get((graph, text)) or search(graph, text, most).slugs
                for text in [text for text in requests if text.strip()][-_REQUESTS_SEARCHED:]
            }
            found = {slug for slugs in self._found.values() for slug in slugs}
            kept = {None, *found, *self._in_use}
        return lambda name: not found or self._slug(name) in kept

    def _slug(self, tool: str) -> str | None:
        return self.guard.graph.names.find(tool)


_records: dict[int, list[Any]] = {}


def _records_of(tool: Any) -> list[Any]:
    """Kept for as long as the tool lives, since a framework may make its schema anew each time."""
    if isinstance(tool, dict):
        return [tool] if "inputSchema" in tool else []
    if id(tool) not in _records:
        _records[id(tool)] = framework_records(tool) or []
        weakref.finalize(tool, _records.pop, id(tool), None)
    return _records[id(tool)]
