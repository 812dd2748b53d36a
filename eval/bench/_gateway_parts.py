"""The other processes of gateway.py: `shop`, a quick MCP server, and `proxy [PORT]`, FastMCP's."""

import asyncio
import itertools
import json
import sys
from pathlib import Path

KNOWN_ORDERS = 50
PAGE = 5


def tool(name: str, description: str, *inputs: str, reads: bool) -> dict:
    properties = {each: {"type": "string"} for each in inputs}
    return {
        "name": name,
        "description": description,
        "inputSchema": {"type": "object", "properties": properties, "required": inputs},
        "annotations": {"readOnlyHint": reads},
    }


def shop() -> None:
    """It uses no SDK, so that its own time is small beside a proxy's."""
    numbers = {
        "list_orders": itertools.cycle(range(KNOWN_ORDERS)),
        "list_new_orders": itertools.count(KNOWN_ORDERS),
    }
    tools = [tool(name, "List orders.", reads=True) for name in numbers]
    tools.append(tool("cancel_order", "Cancel an order.", "order_id", reads=False))
    fixed = {
        "initialize": {
            "protocolVersion": "2025-06-18",
            "capabilities": {"tools": {}},
            "serverInfo": {"name": "shop", "version": "1"},
        },
        "tools/list": {"tools": tools},
    }
    for request in map(json.loads, sys.stdin):
        reply = {"error": {"code": -32601, "message": "Method not found"}}
        if request["method"] in fixed:
            reply = {"result": fixed[request["method"]]}
        elif request["method"] == "tools/call":
            page = itertools.islice(numbers.get(request["params"]["name"], ()), PAGE)
            orders = [{"id": f"ord_{n * 2654435761 % 2**32:08x}", "status": "open"} for n in page]
            text = json.dumps({"orders": orders} if orders else {"status": "cancelled"})
            reply = {"result": {"content": [{"type": "text", "text": text}]}}
        if "id" in request:
            print(json.dumps({"jsonrpc": "2.0", "id": request["id"], **reply}), flush=True)


async def proxy(port: int | None) -> None:
    from fastmcp import Client
    from fastmcp.client.transports import StdioTransport
    from fastmcp.server import create_proxy

    # Given a client that is connected, the proxy keeps its one connection.
    async with Client(StdioTransport(sys.executable, [__file__, "shop"])) as upstream:
        server = create_proxy(upstream)
        if port is None:
            await server.run_async("stdio", show_banner=False)
        else:
            await server.run_async("http", show_banner=False, port=port, log_level="error")


if __name__ == "__main__":
    if sys.argv[1] == "shop":
        shop()
    elif sys.argv[1] == "many":
        from fastmcp.server import create_proxy

        create_proxy(json.loads(Path(sys.argv[2]).read_text())).run(show_banner=False)
    else:
        asyncio.run(proxy(int(sys.argv[2]) if sys.argv[2:] else None))
