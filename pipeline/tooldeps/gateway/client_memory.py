"""One client's guard, and the long results that it has yet to read."""

import asyncio
import logging
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from tooldeps.errors import TooldepsError
from tooldeps.gateway.control import UnjudgedRead
from tooldeps.gateway.wire import compact
from tooldeps.guard.guard import Guard
from tooldeps.support.concurrency import in_thread

_LONGEST_READ_AT_ONCE = 8192  # characters
_MOST_READS = 32

logger = logging.getLogger(__name__)


@dataclass(slots=True)
class ClientMemory:
    guard: Guard
    used: float
    prompts_heard: int = 0
    backlog: int = 0  # while there is any, a thread holds the guard's lock
    reads: deque[UnjudgedRead] = field(default_factory=lambda: deque(maxlen=_MOST_READS))
    _reading: asyncio.Task[None] | None = None

    def hear(self, words: Any) -> None:
        self.take_in(words, lambda: self.guard.add_user(words))

    def take_in(self, content: Any, read: Callable[[], None]) -> None:
        """What is long is read in a thread, and what follows it waits its turn."""

        def attempt() -> None:
            try:
                read()
            except TooldepsError as error:  # the call was made, and its result must get through
                logger.warning("A result vouches for nothing: %s", error)

        async def after(earlier: asyncio.Task[None] | None) -> None:
            try:
                if earlier:
                    await asyncio.wait([earlier])
                await in_thread(attempt)
            finally:
                self.backlog -= 1

        if self.backlog or len(compact(content)) > _LONGEST_READ_AT_ONCE:
            self.backlog += 1
            self._reading = asyncio.create_task(after(self._reading))
        else:
            attempt()

    async def caught_up(self) -> None:
        while self.backlog and self._reading:
            await asyncio.wait([self._reading])
