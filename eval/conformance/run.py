"""The official MCP conformance suite, on a test server alone and then behind the gateway.

It needs Node.js 22 and npx. It fails if the gateway fails a scenario that a revision requires.
"""

import argparse
import asyncio
import json
import os
import re
import secrets
import shlex
import sys
import tempfile
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from pathlib import Path

SUITE = "npx --yes @modelcontextprotocol/conformance@0.2.0-alpha.12"
# The revision whose requirements are run, and the kind of server that answers.
PAIRINGS = [("2026-07-28", "new"), ("2025-11-25", "new"), ("2025-11-25", "old")]
TOKEN = secrets.token_hex(16)


@asynccontextmanager
async def listening(*arguments: object, **env: str) -> AsyncIterator[int]:
    """Runs Python, and gives the port that it prints."""
    process = await asyncio.create_subprocess_exec(
        sys.executable, *map(str, arguments), env=os.environ | env, stdout=asyncio.subprocess.PIPE
    )
    try:
        yield int(re.findall(rb"\d+", await process.stdout.readline())[-1])
    finally:
        process.kill()
        await process.wait()


@asynccontextmanager
async def adding_token(port: int) -> AsyncIterator[int]:
    """The suite cannot send a token, so a relay puts one after each request line."""
    signed = f" HTTP/1.1\r\nAuthorization: Bearer {TOKEN}\r\n".encode()

    async def copy(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with suppress(ConnectionError):
            while data := await reader.read(2**16):
                writer.write(data.replace(b" HTTP/1.1\r\n", signed))
        writer.close()

    async def relay(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        replies, requests = await asyncio.open_connection("127.0.0.1", port)
        await asyncio.gather(copy(reader, requests), copy(replies, writer))

    async with await asyncio.start_server(relay, "127.0.0.1", 0) as server:
        yield server.sockets[0].getsockname()[1]


def url_at(port: int) -> str:
    return f"http://127.0.0.1:{port}/mcp"


async def passes(suite: str, port: int, revision: str, label: str) -> bool:
    with tempfile.TemporaryDirectory() as folder:
        options = ["server", "--url", url_at(port), "--requirements", revision, "-o", folder]
        process = await asyncio.create_subprocess_exec(
            *shlex.split(suite), *options, stdout=asyncio.subprocess.DEVNULL
        )
        status = await process.wait()
        scenarios = {
            re.sub(r"^server-|-\d{4}-\d\d-\d\dT.*", "", path.parent.name): json.loads(
                path.read_bytes()
            )
            for path in sorted(Path(folder).glob("*/checks.json"))
        }
    failed = [
        name for name, checks in scenarios.items() if any(c["status"] == "FAILURE" for c in checks)
    ]
    verdict = "one that is required fails" if status else "all that are required pass"
    print(f"{label}: {len(scenarios) - len(failed)} of {len(scenarios)} scenarios; {verdict}")
    for name, checks in scenarios.items():
        if faults := [each for each in checks if each["status"] in ("FAILURE", "WARNING")]:
            for fault in faults[:1] if name.startswith("tasks-") else faults:
                reason = fault.get("errorMessage") or fault["description"]
                print(f"  {fault['status'].lower()} in {name}: {reason[:160]}", flush=True)
    return status == 0


async def run(suite: str, revision: str, era: str) -> bool:
    async with listening(Path(__file__).with_name("server.py"), era) as port:
        await passes(suite, port, revision, f"{revision}, the {era} server alone")
        command = ["-m", "tooldeps", "gateway", f"mcp:{url_at(port)}", "--mode=all", "--http=0"]
        async with (
            listening(*command, "--wait=60", TOOLDEPS_GATEWAY_TOKEN=TOKEN) as gateway,
            adding_token(gateway) as relay,
        ):
            return await passes(suite, relay, revision, f"{revision}, behind the gateway")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--suite", default=SUITE, help="the suite's command")
    suite = parser.parse_args().suite
    results = [asyncio.run(run(suite, *pairing)) for pairing in PAIRINGS]
    sys.exit(not all(results))


if __name__ == "__main__":
    main()
