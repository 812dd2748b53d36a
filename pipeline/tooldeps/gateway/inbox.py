"""How the user's prompts get from a client's hook to the running gateways.

Each gateway listens on a socket in a folder that only the user can enter, so no prompt is ever
stored. The hook's side must start quickly: keep the imports here light.
"""

import os
import socket
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from pathlib import Path

from tooldeps.storage.files import cache_folder

MAX_PROMPT_BYTES = 2**20

_WAIT_SECONDS = 2


def inbox_folder() -> Path:
    return cache_folder() / "inbox"


def deliver(prompt: str) -> int:
    """Hand a prompt to each of the user's gateways, and count those that took it."""
    data = prompt.encode(errors="replace")[:MAX_PROMPT_BYTES]
    taken = 0
    for path in inbox_folder().glob("*.sock"):
        with suppress(OSError), socket.socket(socket.AF_UNIX) as connection:
            connection.settimeout(_WAIT_SECONDS)
            try:
                connection.connect(str(path))
            except ConnectionRefusedError:  # left by a gateway that was killed
                path.unlink()
                continue
            connection.sendall(data)
            connection.shutdown(socket.SHUT_WR)
            # The receipt means that the prompt is known before the model can act on it.
            taken += bool(connection.recv(1))
    return taken


@asynccontextmanager
async def receiving(
    take: Callable[[str], None], warn: Callable[[str], None]
) -> AsyncIterator[None]:
    import asyncio

    async def receive(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with suppress(OSError):
            try:
                data = await reader.readexactly(MAX_PROMPT_BYTES)
            except asyncio.IncompleteReadError as shorter:
                data = shorter.partial
            take(data.decode(errors="replace"))
            writer.write(b"1")
        writer.close()

    path = inbox_folder() / f"{os.urandom(4).hex()}.sock"
    server = None
    try:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        if hasattr(socket, "AF_UNIX"):
            server = await asyncio.start_unix_server(receive, path)
    except OSError as error:
        warn(f"{path}: `tooldeps hook` cannot reach this gateway: {error.strerror or error}")
    try:
        yield
    finally:
        if server:
            server.close()
            path.unlink(missing_ok=True)
