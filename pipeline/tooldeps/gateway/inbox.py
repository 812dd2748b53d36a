"""How the user's prompts get from a client's hook to the running gateways.

Each gateway listens on a socket in a folder that only the user can enter, so no prompt is ever
stored. The hook's side must start quickly: keep the imports here light.
"""

import json
import os
import socket
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from tooldeps.storage.files import private_folder

MAX_PROMPT_BYTES = 2**20

_WAIT_SECONDS = 2


class Prompt(NamedTuple):
    text: str
    session: str = ""  # the client's id for the conversation
    pid: int | None = None  # the hook's own process; None where the user vouches by hand


def inbox_folder() -> Path:
    return private_folder() / "inbox"


def deliver(prompt: Prompt) -> int:
    """Hand a prompt to each of the user's gateways, and count those that took it."""
    head = json.dumps([prompt.session[:200], prompt.pid])
    data = f"{head}\n{prompt.text}".encode(errors="replace")[:MAX_PROMPT_BYTES]
    taken = 0
    for path in inbox_folder().glob("*"):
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
    take: Callable[[Prompt], bool], warn: Callable[[str], None]
) -> AsyncIterator[None]:
    import asyncio

    async def receive(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with suppress(OSError, ValueError, TypeError):
            try:
                data = await reader.readexactly(MAX_PROMPT_BYTES)
            except asyncio.IncompleteReadError as shorter:
                data = shorter.partial
            head, _, text = data.decode(errors="replace").partition("\n")
            if take(Prompt(text, *json.loads(head))):
                writer.write(b"1")
        writer.close()

    path = inbox_folder() / os.urandom(4).hex()  # a socket's path must be short
    server = None
    try:
        for folder in (private_folder(), path.parent):
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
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
