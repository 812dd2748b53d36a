"""What every adapter holds for its agent: the options, the graph and the latest conversations."""

import json
import os
import threading
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, Protocol, TypedDict, TypeVar

from tooldeps.adapters._dialogue import Dialogue, Settings, running_call
from tooldeps.builder.pipeline import build
from tooldeps.errors import TooldepsError
from tooldeps.graph.model import Graph
from tooldeps.graph.read import load_graph
from tooldeps.guard.guard import Guard
from tooldeps.guard.verdict import Severity, Verdict

K = TypeVar("K")
V = TypeVar("V")
GraphSource = Graph | str | os.PathLike[str] | None

MOST_CONVERSATIONS = 100
_MOST_GRAPHS = 8
_MAX_BYTES = 32 * 2**20


class GuardOptions(TypedDict, total=False):
    watch: bool  # log what would be blocked, and block nothing
    on_verdict: Callable[[Verdict], object]
    block_at: float
    schema_faults: Severity
    max_bytes: int | None  # for each conversation


class Store(Protocol):
    """Where ledgers outlive the process. A dict, a `diskcache.Cache` or a Redis client will do."""

    def get(self, key: str, /) -> Any: ...

    def __setitem__(self, key: str, value: str, /) -> None: ...


@contextmanager
def needing(extra: str) -> Iterator[None]:
    try:
        yield
    except ModuleNotFoundError as error:
        message = f"This adapter needs `pip install 'tooldeps[{extra}]'` ({error})."
        raise ModuleNotFoundError(message, name=error.name) from None


def store_key(conversation: Hashable) -> str:
    return f"tooldeps:{conversation}"


class Guarding:
    """One agent's guards. Those in memory are a cache: each framework also saves its own."""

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
        self._given = graph if graph is None or isinstance(graph, Graph) else load_graph(graph)
        self._settings = Settings(
            None if self._given else self._graph_of,
            narrow,
            bool(options.get("watch")),
            options.get("on_verdict"),
        )
        self._guard_options: dict[str, Any] = {"max_bytes": _MAX_BYTES, "sees_user": sees_user}
        self._guard_options |= {
            k: v for k, v in options.items() if k not in ("watch", "on_verdict")
        }
        self._lock = threading.Lock()
        self._building = threading.Lock()
        self._dialogues: dict[Hashable, Dialogue] = {}
        self._graphs: dict[str, Graph] = {}
        self.new_dialogue()  # a bad option fails now, and not in the first call

    def dialogue(self, key: Hashable) -> Dialogue:
        with self._lock:
            return recent(self._dialogues, key, self.new_dialogue, MOST_CONVERSATIONS)

    def of_sub_agent(self, key: Hashable) -> Dialogue | None:
        """If a guarded agent's tool has started this agent, a dialogue that shares its ledger."""
        call = running_call.get()
        return call.child((self, key), self.new_dialogue) if call else None

    def new_dialogue(self) -> Dialogue:
        return Dialogue(Guard(self._given or Graph(()), **self._guard_options), self._settings)

    def _graph_of(self, records: Sequence[Any]) -> Graph:
        with self._building:
            key = json.dumps(records, default=str)
            return recent(self._graphs, key, lambda: _built(records), _MOST_GRAPHS)


def _built(records: Sequence[Any]) -> Graph:
    return build([*records]) if records else Graph(())


def recent(kept: dict[K, V], key: K, make: Callable[[], V], most: int) -> V:
    kept[key] = value = kept.pop(key) if key in kept else make()
    if len(kept) > most:
        del kept[next(iter(kept))]
    return value
