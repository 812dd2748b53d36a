"""What every adapter does: keep a graph, follow conversations, judge calls and narrow tools."""

import json
import logging
import os
import threading
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, TypedDict, TypeVar

from tooldeps.builder.pipeline import build
from tooldeps.conversations.events import ModelCall
from tooldeps.conversations.reader import EventReader
from tooldeps.errors import TooldepsError
from tooldeps.graph.model import Graph
from tooldeps.graph.read import load_graph
from tooldeps.guard.guard import Guard
from tooldeps.guard.verdict import Severity, Verdict
from tooldeps.retrieval.search import search
from tooldeps.sources.frameworks import framework_records

K = TypeVar("K")
V = TypeVar("V")
GraphSource = Graph | str | os.PathLike[str] | None

MOST_CONVERSATIONS = 100
_MOST_GRAPHS = 8
_REQUESTS_SEARCHED = 3  # so that "yes, go ahead" keeps the tools of what it answers
_MAX_BYTES = 32 * 2**20

_log = logging.getLogger("tooldeps.guard")


class GuardOptions(TypedDict, total=False):
    watch: bool  # log what would be blocked, and block nothing
    on_verdict: Callable[[Verdict], object]
    block_at: float
    schema_faults: Severity  # "warn" here: the framework validates, and converts types
    max_bytes: int | None  # for each conversation


@contextmanager
def needing(extra: str) -> Iterator[None]:
    try:
        yield
    except ModuleNotFoundError as error:
        message = f"This adapter needs `pip install 'tooldeps[{extra}]'` ({error})."
        raise ModuleNotFoundError(message, name=error.name) from None


class Guarding:
    """One agent's guards, one for each of its latest conversations."""

    def __init__(
        self,
        graph: GraphSource,
        narrow: int | None,
        options: GuardOptions,
        *,
        sees_user: bool = True,
    ) -> None:
        if unknown := options.keys() - GuardOptions.__annotations__.keys():
            raise TypeError(f"unexpected option {min(unknown)!r}")
        if narrow is not None and (isinstance(narrow, bool) or narrow < 1):
            raise TooldepsError(f"narrow is the number of tools to search for, not {narrow!r}.")
        self.narrow = narrow
        self.options = options
        self._given = graph if graph is None or isinstance(graph, Graph) else load_graph(graph)
        self._sees_user = sees_user
        self._lock = threading.Lock()
        self._building = threading.Lock()
        self._dialogues: dict[Hashable, Dialogue] = {}
        self._graphs: dict[str, Graph] = {}
        self._records: dict[int, tuple[Any, list[Any]]] = {}
        self.new_dialogue()  # a bad option fails now, and not in the first call

    def dialogue(self, key: Hashable) -> "Dialogue":
        with self._lock:
            return _recent(self._dialogues, key, self.new_dialogue, MOST_CONVERSATIONS)

    def new_dialogue(self) -> "Dialogue":
        settings: dict[str, Any] = {"schema_faults": "warn", "max_bytes": _MAX_BYTES}
        settings |= {k: v for k, v in self.options.items() if k not in ("watch", "on_verdict")}
        return Dialogue(
            self, Guard(self._given or Graph(()), sees_user=self._sees_user, **settings)
        )

    def graph_of(self, tools: Iterable[Any]) -> Graph:
        """The graph that was given, or else one of these tools, built once."""
        if self._given:
            return self._given
        with self._building:
            self._records = {
                id(tool): self._records.get(id(tool)) or (tool, framework_records(tool) or [])
                for tool in tools
            }
            records = [record for _, found in self._records.values() for record in found]
            key = json.dumps(records, default=str)
            return _recent(self._graphs, key, lambda: _built(records), _MOST_GRAPHS)


class Dialogue:
    """One conversation. Its guard outlasts a history that the framework trims or sums up."""

    def __init__(self, guarding: Guarding, guard: Guard) -> None:
        self.guard = guard
        self.has_tools = False
        self._guarding = guarding
        self._lock = threading.Lock()
        self._reader = EventReader()
        self._read: set[int] = set()
        self._in_use: set[str] = set()  # tools that were called, or that advice has named
        self._found: dict[tuple[Graph, str], list[str]] = {}

    def use(self, tools: Iterable[Any]) -> None:
        self.guard.graph = self._guarding.graph_of(tools)
        self.has_tools = True

    def catch_up(self, messages: Sequence[Any]) -> None:
        """Take the whole history, and read what is new in it."""
        with self._lock:
            marks = [hash(repr(message)) for message in messages]
            fresh = [m for m, mark in zip(messages, marks, strict=True) if mark not in self._read]
            self._read = set(marks)
            for event in self._reader.read(fresh, strict=True):
                self.guard.add_event(event)
                if isinstance(event, ModelCall) and (slug := self._slug(event.tool)):
                    self._in_use.add(slug)

    def objection(self, tool: str, arguments: Any) -> Verdict | None:
        """The verdict that stops a call, if one does. A tool that the graph lacks passes."""
        if not self._slug(tool):
            return None
        verdict = self.guard.check(tool, arguments)
        with self._lock:
            self._in_use.update(slug for each in verdict.findings for slug in each.call_first)
        options = self._guarding.options
        if report := options.get("on_verdict"):
            report(verdict)
        watch = options.get("watch")
        if verdict.findings:
            outcome = "let through" if verdict.allowed else "would block" if watch else "blocked"
            # Advice may quote the conversation, so a log gets the inputs' names alone.
            faults = ", ".join(f"{each.code} {each.input}" for each in verdict.findings[:10])
            level = logging.INFO if verdict.allowed else logging.WARNING
            _log.log(level, "%s %s: %s", outcome, verdict.tool, faults)
        return None if verdict.allowed or watch else verdict

    def offered(self, requests: Sequence[str]) -> Callable[[str], bool]:
        """Which tools to show the model, given what the user has said, oldest first."""
        graph, most = self.guard.graph, self._guarding.narrow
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


def _built(records: list[Any]) -> Graph:
    return build(records) if records else Graph(())


def _recent(kept: dict[K, V], key: K, make: Callable[[], V], most: int) -> V:
    kept[key] = value = kept.pop(key) if key in kept else make()
    if len(kept) > most:
        del kept[next(iter(kept))]
    return value
