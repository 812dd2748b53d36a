"""An MCP server behind FastMCP's authorization server. It prints its URL, and serves."""

import socket

import fastmcp
import uvicorn
from fastmcp.server.auth.providers.in_memory import InMemoryOAuthProvider
from fastmcp.server.dependencies import get_access_token
from mcp.server.auth.settings import ClientRegistrationOptions, RevocationOptions
from starlette.responses import PlainTextResponse

listener = socket.create_server(("127.0.0.1", 0))
origin = f"http://127.0.0.1:{listener.getsockname()[1]}"
scopes = ["loaves:read", "ovens:write"]
authority = InMemoryOAuthProvider(
    base_url=origin,
    client_registration_options=ClientRegistrationOptions(enabled=True, valid_scopes=scopes),
    revocation_options=RevocationOptions(enabled=True),
    required_scopes=scopes[:1],
)
server = fastmcp.FastMCP("bakery", auth=authority)


@server.tool
def list_loaves() -> dict:
    """List the loaves."""
    return {"loaves": [{"id": "lf_81KQ"}], "askedBy": get_access_token().token}


@server.tool
def heat_oven() -> str:
    """Heat the oven."""
    return "hot"


@server.custom_route("/expire", methods=["POST"])
async def expire(_):
    authority.access_tokens.clear()
    return PlainTextResponse("")


inner = server.http_app()


async def app(scope, receive, send):
    """The oven takes a further scope."""
    headers = dict(scope.get("headers", ()))
    held = authority.access_tokens.get(headers.get(b"authorization", b"").decode()[7:])
    if held and headers.get(b"mcp-name") == b"heat_oven" and scopes[1] not in held.scopes:
        challenge = {"WWW-Authenticate": f'Bearer error="insufficient_scope", scope="{scopes[1]}"'}
        return await PlainTextResponse("", 403, challenge)(scope, receive, send)
    return await inner(scope, receive, send)


print(f"{origin}/mcp", flush=True)
uvicorn.Server(uvicorn.Config(app, log_level="error")).run([listener])
