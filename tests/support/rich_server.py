"""An MCP server on the SDK that uses all of the protocol. Usage: rich_server.py old|new [PORT]."""

import socket
import sys

import anyio
import uvicorn
from mcp import MCPError, types
from mcp.server.lowlevel.server import NotificationOptions, Server
from mcp.server.runner import serve_loop
from mcp.server.stdio import stdio_server
from mcp.server.subscriptions import (
    InMemorySubscriptionBus,
    ListenHandler,
    ResourceUpdated,
    ToolsListChanged,
)
from mcp.shared.message import ServerMessageMetadata

ERA = sys.argv[1]
NOTE = f"note://{ERA}/today"
WHOLE = {
    "content": [
        {"type": "text", "text": "é\u2028", "annotations": {"audience": ["user"], "priority": 0.5}},
        {"type": "image", "data": "iVBORw0KGgo=", "mimeType": "image/png"},
        {"type": "audio", "data": "UklGRg==", "mimeType": "audio/wav"},
        {"type": "resource", "resource": {"uri": "blob://a", "blob": "AAE="}},
        {"type": "resource_link", "uri": f"unlisted://{ERA}", "name": "unlisted"},
    ],
    "structuredContent": {"nothing": None, "big": 2**62, "list": [1.5, {"deep": None}]},
    "_meta": {"vendor/trace": "abc"},
}
FORM = {"type": "object", "properties": {"colour": {"type": "string"}}}
QUESTIONS = {
    "ask": types.ElicitRequest(
        params=types.ElicitRequestFormParams(message="Which colour?", requested_schema=FORM)
    ),
    "sample": types.CreateMessageRequest(
        params=types.CreateMessageRequestParams(messages=[], max_tokens=5)
    ),
}
names = ["whole", "fail", "refuse", "work", "hang", "state", "touch", "grow", "array", *QUESTIONS]
state = {"hanging": 0, "cancelled": 0, "finished": 0, "calls": 0}
bus = InMemorySubscriptionBus()


def text(value):
    return types.CallToolResult(content=[types.TextContent(text=str(value))])


async def list_tools(ctx, _):
    tools = [types.Tool(name=name, input_schema={"type": "object"}) for name in names]
    if ctx.protocol_version >= "2026":
        tools[names.index("array")].output_schema = {"type": "array"}
    return types.ListToolsResult(tools=tools)


async def call_tool(ctx, params):
    is_modern = ctx.protocol_version >= "2026"
    state["calls"] += 1
    match params.name:
        case "whole":
            return types.CallToolResult.model_validate(WHOLE)
        case "array":
            return types.CallToolResult(content=[], structured_content=[1] if is_modern else None)
        case "fail":
            return text("It broke.").model_copy(update={"is_error": True})
        case "refuse":
            raise MCPError(-32050, "Over quota", {"retryAfter": 3})
        case "work":
            await ctx.session.send_log_message("info", "working", related_request_id=ctx.request_id)
            for step in (1, 2, 3):
                await ctx.session.report_progress(step, 3, f"step {step}")
        case "hang":
            state["hanging"] += 1
            try:
                await anyio.sleep_forever()
            finally:
                state["hanging"] -= 1
                state["cancelled"] += 1
        case "state":
            headers = dict(ctx.request.headers) if ctx.request else {}
            seen = {**state, "headers": headers, "meta": ctx.params.get("_meta")}
            return types.CallToolResult(content=[], structured_content=seen)
        case "touch":
            await bus.publish(ResourceUpdated(NOTE))
            await ctx.session.send_resource_updated(NOTE)
        case "grow":
            names.append(params.arguments["name"])
            await bus.publish(ToolsListChanged())
            await ctx.session.send_tool_list_changed()
        case "ask" | "sample":
            return await ask(ctx, params, is_modern)
    return text("done")


async def ask(ctx, params, is_modern):
    question = QUESTIONS[params.name]
    if not is_modern:
        kind = types.ElicitResult if params.name == "ask" else types.CreateMessageResult
        related = ServerMessageMetadata(related_request_id=ctx.request_id)
        answer = await ctx.session.send_request(question, kind, metadata=related)
    elif params.request_state == "asked":
        answer = params.input_responses["q"]
    else:
        return types.InputRequiredResult(input_requests={"q": question}, request_state="asked")
    state["finished"] += 1
    return text(answer.content["colour"] if params.name == "ask" else answer.content.text)


async def list_resources(*_):
    return types.ListResourcesResult(resources=[types.Resource(uri=NOTE, name="today")])


async def list_templates(*_):
    template = types.ResourceTemplate(uri_template=f"day://{ERA}/{{day}}", name="day")
    return types.ListResourceTemplatesResult(resource_templates=[template])


async def read_resource(_, params):
    if f"://{ERA}" not in params.uri:
        raise MCPError(types.INVALID_PARAMS, "Resource not found", {"uri": params.uri})
    contents = [types.TextResourceContents(uri=params.uri, text=f"from {ERA}")]
    return types.ReadResourceResult(contents=contents)


async def list_prompts(*_):
    return types.ListPromptsResult(prompts=[types.Prompt(name=n) for n in ("greet", f"{ERA}-only")])


async def get_prompt(_, params):
    content = types.TextContent(text=f"{ERA} {params.name} {params.arguments['who']}")
    return types.GetPromptResult(messages=[types.PromptMessage(role="user", content=content)])


async def complete(_, params):
    return types.CompleteResult(completion=types.Completion(values=[f"{ERA} {params.ref.name}"]))


async def agree(*_):
    return types.EmptyResult()


server = Server(
    "rich",
    instructions=f"Mind the {ERA} rules.",
    on_list_tools=list_tools,
    on_call_tool=call_tool,
    on_list_resources=list_resources,
    on_list_resource_templates=list_templates,
    on_read_resource=read_resource,
    on_subscribe_resource=agree,
    on_unsubscribe_resource=agree,
    on_subscriptions_listen=ListenHandler(bus),
    on_list_prompts=list_prompts,
    on_get_prompt=get_prompt,
    on_completion=complete,
)


async def on_stdio():
    options = server.create_initialization_options(NotificationOptions(True, True, True))
    async with stdio_server() as streams:
        if ERA == "old":
            await serve_loop(server, *streams, lifespan_state={}, init_options=options)
        else:
            await server.run(*streams, options)


async def no_discovery(*_):
    raise MCPError(types.METHOD_NOT_FOUND, "Method not found")


if len(sys.argv) > 2:
    if ERA == "old":
        server.add_request_handler("server/discover", types.RequestParams, no_discovery)
    listener = socket.create_server(("127.0.0.1", int(sys.argv[2])))
    print(listener.getsockname()[1], flush=True)
    uvicorn.Server(uvicorn.Config(server.streamable_http_app(), log_level="error")).run([listener])
else:
    anyio.run(on_stdio)
