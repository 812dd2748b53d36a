"""`--record`: what the traffic shows goes to observed.json, in a thread that holds up no call."""

import asyncio
import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from queue import Empty, Full, Queue
from time import monotonic
from typing import NamedTuple

from tooldeps.errors import TooldepsError
from tooldeps.evidence.recorder import Recorder
from tooldeps.gateway.wire import Json, without_media
from tooldeps.graph.model import Graph
from tooldeps.results.unwrap import unwrap
from tooldeps.support.concurrency import in_thread

_SAVE_SECONDS = 2
_MOST_QUEUED = 1000
_MOST_FOLLOWED = 10_000  # calls, after which the values seen are forgotten

logger = logging.getLogger(__name__)


class _Answered(NamedTuple):
    graph: Graph
    slug: str
    arguments: Json
    result: Json


class Recording:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._queue: Queue[_Answered | str | None] = Queue(_MOST_QUEUED)  # a str is a prompt
        self._graph = Graph(())
        self._recorder = Recorder(())
        self._followed = 0
        self._due: float | None = None  # when what is unsaved must be saved
        self._fault = ""
        self._recorder.save(path)  # a file that cannot be kept stops the command

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        working = in_thread(self._work)
        try:
            yield
        finally:
            if not working.done():
                await asyncio.to_thread(self._queue.put, None)
            await working

    def add_call(self, graph: Graph, slug: str, arguments: Json, result: Json) -> None:
        if not result.get("isError"):
            self._offer(_Answered(graph, slug, arguments, without_media(result)))

    def add_user(self, prompt: str) -> None:
        self._offer(prompt)

    def _offer(self, event: _Answered | str) -> None:
        try:
            self._queue.put_nowait(event)
        except Full:
            self._complain("calls come faster than they can be recorded, so some are left out")

    def _work(self) -> None:
        prompts: list[str] = []  # those since the last call, which may find a new recorder
        while True:
            if self._due and monotonic() >= self._due:
                self._save()
            try:
                event = self._queue.get(timeout=self._due and _SAVE_SECONDS)
            except Empty:
                continue
            if event is None:
                return self._save()
            if isinstance(event, str):
                prompts = [*prompts[-9:], event]
            else:
                self._follow(event, prompts)
                prompts = []

    def _follow(self, call: _Answered, prompts: list[str]) -> None:
        if call.graph is not self._graph or self._followed >= _MOST_FOLLOWED:
            self._save()
            self._graph, self._followed = call.graph, 0
            self._recorder = Recorder(list(call.graph.tools.values()))
        self._followed += 1
        try:
            for prompt in prompts:
                self._recorder.add_user(prompt)
            if not (reply := unwrap(call.result)).failure:
                self._recorder.add_call(call.slug, call.arguments, reply.value)
                self._due = self._due or monotonic() + _SAVE_SECONDS
        except TooldepsError as error:
            self._complain(f"a call to {call.slug} was not recorded: {error}")

    def _save(self) -> None:
        if self._due:
            self._due = None
            try:
                self._recorder.save(self._path)
            except TooldepsError as error:
                self._complain(f"nothing was recorded: {error}")

    def _complain(self, fault: str) -> None:
        if fault != self._fault:
            logger.warning("--record: %s", fault)
        self._fault = fault
