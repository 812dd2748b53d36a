"""An MCP server on the official SDK that lists five tools, two to a page.

Usage: paged_mcp_server.py [stdio|http|sse|endless|careless]. Over HTTP it prints its port, and
wants the bearer token in $SERVER_TOKEN if that is set. $EMPTY_CURSOR says what an empty cursor
stands for: the `second` page, or the `end`.
"""

import json
import os
import socket
import sys

NAMES = ["list_orders", "cancel_order", "get_order", "list_shops", "close_shop"]


def tool_record(name):
    verb, noun = name.split("_")
    required = [] if verb == "list" else [f"{noun}_id"]
    return {
        "name": name,
        "description": os.environ.get("DESCRIPTION", name) * int(os.environ.get("REPEAT", 1)),
        "inputSchema": {
            "type": "object",
            "properties": {each: {"type": "string"} for each in required},
            "required": required,
        },
        "annotations": {"readOnlyHint": verb in ("list", "get")},
    }


def make_server(endless):
    from mcp import types
    from mcp.server import Server

    async def list_tools(context, params):
        cursor = params.cursor if params else None
        start = int(cursor or 0)
        if (empty := os.environ.get("EMPTY_CURSOR")) == "second" and cursor == "":
            start = 2
        tools = [types.Tool.model_validate(tool_record(n)) for n in NAMES[start : start + 2]]
        following = str(start + 2) if start + 2 < len(NAMES) else None
        if (empty, following) in (("second", "2"), ("end", None)):
            following = ""
        return types.ListToolsResult(tools=tools, next_cursor="2" if endless else following)

    async def call_tool(context, params):
        return types.CallToolResult(content=[types.TextContent(type="text", text=params.name)])

    return Server("shop", on_list_tools=list_tools, on_call_tool=call_tool)


async def serve_stdio(server):
    from mcp.server.stdio import stdio_server

    async with stdio_server() as streams:
        await server.run(*streams, server.create_initialization_options())


def sse_app(server):
    from mcp.server.sse import SseServerTransport

    transport = SseServerTransport("/messages")

    async def app(scope, receive, send):
        if scope["method"] == "POST":
            if scope["path"] == "/messages":
                await transport.handle_post_message(scope, receive, send)
            else:
                await send({"type": "http.response.start", "status": 405})
                await send({"type": "http.response.body"})
            return
        async with transport.connect_sse(scope, receive, send) as streams:
            await server.run(*streams, server.create_initialization_options())

    return app


def serve_http(app, lifespan):
    import uvicorn

    async def guarded(scope, receive, send):
        token = os.environ.get("SERVER_TOKEN")
        offered = dict(scope.get("headers", ())).get(b"authorization", b"").decode()
        if scope["type"] == "http" and token and offered != f"Bearer {token}":
            await send({"type": "http.response.start", "status": 401})
            await send({"type": "http.response.body"})
        else:
            await app(scope, receive, send)

    listener = socket.create_server(("127.0.0.1", 0))
    print(listener.getsockname()[1], flush=True)
    uvicorn.Server(uvicorn.Config(guarded, log_level="critical", lifespan=lifespan)).run([listener])


def serve_carelessly():
    """An older server with no SDK: a banner on stdout, a broken tool and an empty cursor."""
    print("Shop server ready!", flush=True)
    tools = [tool_record("list_orders"), {"name": "ping"}, {"name": "bad", "inputSchema": 7}]
    results = {
        "initialize": {
            "protocolVersion": "2025-06-18",
            "capabilities": {"tools": {}},
            "serverInfo": {"name": "shop", "version": "1"},
        },
        "tools/list": {"tools": tools, "nextCursor": ""},
    }
    for request in map(json.loads, sys.stdin):
        if "id" in request:
            unknown = {"error": {"code": -32601, "message": "Method not found"}}
            result = results.get(request["method"])
            reply = {"result": result} if result else unknown
            print(json.dumps({"jsonrpc": "2.0", "id": request["id"], **reply}), flush=True)


def main(mode="stdio"):
    if mode == "careless":
        serve_carelessly()
    elif mode == "http":
        serve_http(make_server(False).streamable_http_app(), lifespan="on")
    elif mode == "sse":
        serve_http(sse_app(make_server(False)), lifespan="off")
    else:
        import asyncio

        asyncio.run(serve_stdio(make_server(mode == "endless")))


if __name__ == "__main__":
    main(*sys.argv[1:2])
