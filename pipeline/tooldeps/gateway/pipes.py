"""A faster stdio transport: the SDK's own hands every message to a thread."""

import asyncio
import os
import select
import stat
from collections.abc import AsyncIterator
from pathlib import Path
from typing import Any

import anyio

_CHUNK_BYTES = 2**16


def claim_pipes() -> tuple[Any, ...]:
    """Arguments for `stdio_server`: none, so that it does the work, unless both are pipes.

    Whatever else writes to stdout then reaches stderr, and whatever reads stdin finds it empty.
    """
    if os.name != "posix" or not all(map(_is_pipe, (0, 1))):
        return ()
    reading, writing = os.dup(0), os.dup(1)
    with Path(os.devnull).open("rb") as nothing:
        os.dup2(nothing.fileno(), 0)
    os.dup2(2, 1)
    return _lines(reading), _Output(writing)


def _is_pipe(descriptor: int) -> bool:
    mode = os.fstat(descriptor).st_mode
    return stat.S_ISFIFO(mode) or stat.S_ISSOCK(mode)


async def _lines(descriptor: int) -> AsyncIterator[str]:
    unfinished: list[bytes] = []
    while True:
        await anyio.wait_readable(descriptor)
        try:
            chunk = os.read(descriptor, _CHUNK_BYTES)
        except ConnectionResetError:
            return
        *ends, rest = (chunk or b"\n").split(b"\n")
        for end in ends:
            if line := b"".join([*unfinished, end]):
                yield line.decode(errors="replace")
            unfinished.clear()
        unfinished.append(rest)
        if not chunk:
            return


class _Output:
    """The pipe is left blocking, since the client may share it with other processes."""

    def __init__(self, descriptor: int) -> None:
        self._descriptor = descriptor

    async def write(self, text: str) -> None:
        data = text.encode()
        try:
            if len(data) <= select.PIPE_BUF and self._has_room(0):
                data = data[os.write(self._descriptor, data) :]
            if data:
                await asyncio.to_thread(self._write_all, memoryview(data))
        except ConnectionError:
            pass  # the client has left, and the end of its input follows

    async def flush(self) -> None:
        """Nothing is held back."""

    def _has_room(self, wait: float | None) -> bool:
        return bool(select.select([], [self._descriptor], [], wait)[1])

    def _write_all(self, data: memoryview) -> None:
        while data and self._has_room(None):
            data = data[os.write(self._descriptor, data) :]
