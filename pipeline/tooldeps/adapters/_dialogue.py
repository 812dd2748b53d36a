"""One agent's side of one conversation: what it has read, judged and delegated."""

import hashlib
import logging
import re
import threading
import weakref
from collections import deque
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from tooldeps.adapters._saved import SavedDialogue, unpacked
from tooldeps.adapters._withheld import as_repeated, supplied_in
from tooldeps.conversations.events import Event, ModelCall, ModelText, ToolResult, UserText
from tooldeps.conversations.reader import EventReader
from tooldeps.graph.model import Graph
from tooldeps.graph.names import name_words
from tooldeps.guard.guard import Guard
from tooldeps.guard.routing import routed_calls
from tooldeps.guard.verdict import Verdict
from tooldeps.language.lexicon import ID_KEYS
from tooldeps.results.unwrap import unwrap
from tooldeps.results.values import leaves, looks_like_id, parsed, text_of
from tooldeps.retrieval.search import search
from tooldeps.schemas.paths import name_at
from tooldeps.sources.frameworks import framework_records

_REQUESTS_SEARCHED = 3  # so that "yes, go ahead" keeps the tools of what it answers
_MOST_WRITTEN = 200  # a model's latest texts and calls
_MOST_SKETCHED = 20
_MOST_LOST = 1000  # events
_MOST_READS = 16
_TOKEN = re.compile(r"\w+(?:[-.@]\w+)*")

_log = logging.getLogger("tooldeps.guard")


class Settings(NamedTuple):
    build: Callable[[Sequence[Any]], Graph] | None  # None where a graph was given
    narrow: int | None
    watch: bool
    on_verdict: Callable[[Verdict], object] | None


@dataclass(eq=False)
class RunningCall:
    """A tool that is running. An agent that starts inside it is a sub-agent."""

    caller: "Dialogue"
    call: ModelCall
    written: list[Any] = field(default_factory=list)  # by the models of its sub-agents
    invented: list[str] = field(default_factory=list)  # the ids in its answer that nobody gave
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
            theirs = _ids_in(result) & _ids_in([self.call.arguments, self.written])
            self.invented = self.caller.guard.unvouched(sorted(theirs))
        return bool(self.written)


running_call: ContextVar[RunningCall | None] = ContextVar("tooldeps_call", default=None)
_in_progress: set[RunningCall] = set()  # in any thread, since a new one has no `running_call`


class Dialogue:
    """Its guard outlasts a history that the framework trims or sums up."""

    def __init__(self, guard: Guard, settings: Settings) -> None:
        self.guard = guard
        self.started_by: RunningCall | None = None
        self.agent_tools: set[str] = set()  # known to answer in a model's words
        self.supplied: Any = None  # the application's data, such as its state
        self.invented: dict[str, list[str]] = {}  # by call, for answers that no saved ledger knows
        self.unread: list[Any] = []  # messages that other middleware may yet redact or remove
        self.reads: deque[Any] = deque(maxlen=_MOST_READS)  # that a server may have to repeat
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
        self._ran: deque[Any] = deque(maxlen=_MOST_WRITTEN)  # the arguments of answered calls
        self._lost: deque[UserText | ToolResult] = deque(maxlen=_MOST_LOST)
        self._outputs: set[str] = set()  # the names of structured answers
        self._cleared: dict[str, list[str]] = {}  # the digests of the values of calls that passed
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
            self.use([_sketch_of(tool, arguments)])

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
                self._take(event)

    def withhold(self, lost: Sequence[Any], summary: Any) -> None:
        """Take messages that were removed unread, and so perhaps before they were redacted."""
        with self._lock:
            fresh = [each for each in lost if hash(repr(each)) not in self._read]
            for event in self._reader.read(fresh, strict=True):
                if isinstance(event, UserText | ToolResult):
                    self._lost.append(event)
                    self._take(as_repeated(event, summary))
                else:
                    self._take(event)

    def _take(self, event: Event) -> None:
        if isinstance(event, ModelText | ModelCall):
            self._note(event)
        elif isinstance(event, UserText):
            if not any(map(self._is_delegated, event.follows)):
                self.guard.add_event(event, authored=self._task_words() or _task_in(event, self))
        elif not isinstance(event, ToolResult):
            self.guard.add_event(event)
        else:
            self._ran.append(event.arguments)
            if event.call_id in self.invented and event.call_id not in self._delegated:
                self.guard.add_event(event, authored=self.invented[event.call_id])
            elif not self._is_delegated(event):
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
        _in_progress.add(running)
        try:
            yield running
        finally:
            _in_progress.remove(running)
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
            if verdict.findings and self._disclose(call.arguments):
                verdict = self.guard.check(call.tool, call.arguments)
            self._report(verdict)
        if verdict and not (verdict.allowed or self._settings.watch):
            self._cleared.pop(call.call_id, None)
            return verdict
        with self._lock:
            self._cleared[call.call_id] = [_digest(*each) for each in leaves(call.arguments)]
            while len(self._cleared) > _MOST_WRITTEN:
                del self._cleared[next(iter(self._cleared))]
        return None

    def _disclose(self, arguments: Any) -> bool:
        """Add what withheld sources hold of a call's values. False if there is nothing to add."""
        with self._lock:
            for event in self._lost:
                self._take(as_repeated(event, arguments))
            # A tool may have put a model's words there. As the same input, they were judged.
            judged = {(name_at(at), text_of(v)) for at, v in leaves(arguments)}
            sent = {(name_at(at), text_of(v)) for at, v in leaves([*self._ran])}
            stored = {text for _, text in sent - judged}
            used = [{k: v} for k, v in supplied_in(self.supplied, arguments) if v not in stored]
            if used:
                self._take(UserText(used))
            return bool(used or self._lost)

    def output_objection(self, name: str, answer: Any) -> Verdict | None:
        """A structured answer may make up ids of its own. Those of the tools' records count."""
        self._outputs.add(name)
        nouns = {
            word
            for node in self.guard.graph.nodes.values()
            if node.slug not in self._outputs
            for each in (node.slug, *(entry.name for entry in node.inputs))
            for word in name_words(each)
        }
        ids: dict[str, list[Any]] = {}
        for at, value in leaves(answer):
            *entity, key = name_words(name_at(at))
            if key in ID_KEYS and nouns & {*entity[-1:]} and looks_like_id(text_of(value)):
                ids.setdefault(name_at(at), []).append(value)
        if not ids:
            return None
        self.use([_sketch_of(name, sorted(ids))])
        return self.objection(ModelCall(name, {k: v if v[1:] else v[0] for k, v in ids.items()}))

    def was_cleared(self, call: ModelCall, *, has_waited: bool) -> bool:
        """Whether it has passed. What changed in it while it waited, a person typed."""
        with self._lock:
            if (judged := self._cleared.get(call.call_id)) is None:
                return False
        changed = [
            {name_at(a): v} for a, v in leaves(call.arguments) if _digest(a, v) not in judged
        ]
        if changed and has_waited:
            self.guard.add_user(changed)
        return has_waited or not changed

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
                reads=tuple(self.reads),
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
                self.reads.extend(each for each in state.reads if each not in self.reads)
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


def _task_in(said: UserText, reader: Dialogue) -> list[str]:
    """The invented ids in a running call's words, which its tool gave to another thread."""
    return [
        invented
        for running in [*_in_progress]
        if running.caller is not reader and isinstance(said.content, str)
        for _, task in leaves(running.call.arguments)
        if isinstance(task, str) and " " in task and task in said.content
        for invented in running.caller.guard.unvouched(_ids_in(task))
    ]


def _ids_in(content: Any) -> set[str]:
    texts = (text_of(each) for _, each in leaves(parsed(content)))
    return {token for text in texts for token in _TOKEN.findall(text) if looks_like_id(token)}


def _digest(at: Any, value: Any) -> str:
    """Other middleware may yet redact the value itself."""
    return hashlib.sha256(ascii((name_at(at), value)).encode()).hexdigest()[:16]


def _sketch_of(tool: str, inputs: Iterable[str]) -> dict[str, Any]:
    properties: dict[str, Any] = {name: {} for name in inputs}
    schema = {"type": "object", "properties": properties, "additionalProperties": True}
    return {"name": tool, "inputSchema": schema}


_records: dict[int, list[Any]] = {}


def _records_of(tool: Any) -> list[Any]:
    """Kept for as long as the tool lives, since a framework may make its schema anew each time."""
    if isinstance(tool, dict):
        return [tool] if "inputSchema" in tool else []
    if id(tool) not in _records:
        _records[id(tool)] = framework_records(tool) or []
        weakref.finalize(tool, _records.pop, id(tool), None)
    return _records[id(tool)]
