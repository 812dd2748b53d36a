"""`tooldeps login`."""

import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from tooldeps.cli.common import printable, say
from tooldeps.errors import TooldepsError, did_you_mean

if TYPE_CHECKING:
    from tooldeps.clients.mcp_connection import McpServer


def login_command(
    sources: Annotated[
        list[str] | None,
        Argument(
            metavar="SOURCE", help="mcp:URL, or a client's MCP config. Default: the config's."
        ),
    ] = None,
    server: Annotated[
        str | None, Option(metavar="NAME", help="Only this server, even if it is signed in.")
    ] = None,
    scope: Annotated[
        list[str] | None, Option("--scope", metavar="SCOPE", help="Ask for this too. Repeatable.")
    ] = None,
    no_browser: Annotated[
        bool, Option("--no-browser", help="Print an address to open on any machine.")
    ] = False,
    sign_out: Annotated[bool, Option("--sign-out", help="Revoke and delete the tokens.")] = False,
) -> None:
    """Sign in to the remote MCP servers that ask for it."""
    import asyncio

    from tooldeps.clients.mcp_connection import require_sdk
    from tooldeps.config import load_config
    from tooldeps.sources.mcp.servers import names_servers, servers_from

    require_sdk()
    named = filter(names_servers, sources or load_config().sources)
    remote = {n: s for each in named for n, s in servers_from(each).items() if s.may_sign_in}
    if not remote:
        raise TooldepsError(
            "No source names a remote MCP server that has no Authorization header of its own."
        )
    if server is not None and server not in remote:
        raise TooldepsError(f"No remote server is named {server!r}.{did_you_mean(server, remote)}")
    if scope and server is None and len(remote) > 1:
        raise TooldepsError("--scope goes with --server.")
    faults = []
    for each in [remote[server]] if server else remote.values():
        work = (
            _sign_out(each) if sign_out else _sign_in(each, scope or (), no_browser, bool(server))
        )
        try:
            say(f"{each.name}: {asyncio.run(work)}")
        except TooldepsError as error:
            faults.append(str(error))
    if faults:
        raise TooldepsError("\n".join(faults))


async def _sign_in(server: "McpServer", scopes: Sequence[str], no_browser: bool, anew: bool) -> str:
    from mcp.client.oauth import OAuthError, PreRegistrationRequiredError

    from tooldeps.clients.mcp_connection import SignInNeededError
    from tooldeps.clients.mcp_login import sign_in
    from tooldeps.sources.mcp.listing import list_tools

    challenge = None
    try:
        await list_tools(server)
        if not (scopes or anew):
            return "signed in already" if server.tokens else "it asks for no sign-in"
    except SignInNeededError as needed:
        challenge = needed.challenge
    try:
        await sign_in(
            server.url, challenge, scopes, _ask if no_browser or _has_no_browser() else None
        )
    except OAuthError as error:
        cause = server.redact(str(error))
        if isinstance(error, PreRegistrationRequiredError):
            cause = "it lets no new client register. Give a token as 'headers' in its config"
        raise TooldepsError(f"MCP server {server.name!r}: not signed in: {cause}") from None
    await list_tools(server)
    return "signed in"


async def _sign_out(server: "McpServer") -> str:
    from tooldeps.clients.mcp_login import auth_for

    await auth_for(server.url).delete_tokens()
    return "signed out"


def _has_no_browser() -> bool:
    import webbrowser

    try:
        webbrowser.get()
    except webbrowser.Error:
        return True
    return False


async def _ask(url: str) -> str:
    from tooldeps.support.concurrency import in_thread

    print(
        f"Open this address in a browser, on any machine:\n{printable(url)}\n"
        "After you agree, it goes to a page that fails to load. Paste that page's address here:",
        flush=True,
    )
    if not (pasted := (await in_thread(sys.stdin.readline)).strip()):
        raise TooldepsError("No address was pasted, so nobody was signed in.")
    return str(pasted)
