"""Errors that name no request. Each is the only reply that one of those in flight will get."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from mcp import MCPError, types

_GRACE_SECONDS = 5  # some servers answer a notification in this way, and the real reply follows


class StrayErrors:
    def __init__(self) -> None:
        self._in_flight: set[asyncio.Timeout] = set()
        self._suspects: set[asyncio.Timeout] = set()
        self._unclaimed = 0
        self._last_said = ""

    def add(self, message: str) -> None:
        self._suspects |= self._in_flight
        self._unclaimed, self._last_said = self._unclaimed + 1, message
        self._settle()

    @asynccontextmanager
    async def watching(self) -> AsyncIterator[None]:
        """Around a request. It is given up once no other request is left to explain an error."""
        deadline = asyncio.timeout(None)
        try:
            async with deadline:
                self._in_flight.add(deadline)
                yield
        except TimeoutError:
            if not deadline.expired():
                raise
            raise MCPError(types.PARSE_ERROR, f"an error with no id: {self._last_said}") from None
        finally:
            self._in_flight.discard(deadline)
            self._suspects.discard(deadline)
            self._settle()

    def _settle(self) -> None:
        if len(self._suspects) <= self._unclaimed:
            for deadline in self._suspects:
                if deadline.when() is None:
                    deadline.reschedule(asyncio.get_running_loop().time() + _GRACE_SECONDS)
            self._suspects, self._unclaimed = set(), 0
