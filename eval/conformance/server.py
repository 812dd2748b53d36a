"""The tools, prompts and resources that the MCP conformance suite asks a server to have.

Usage: server.py old|new. It prints its port. An old one refuses `server/discover`.
"""

import json
import socket
import sys
import warnings

import anyio
import uvicorn
from mcp import MCPDeprecationWarning, MCPError, types
from mcp.server.lowlevel.server import Server
from mcp.server.subscriptions import (
    InMemorySubscriptionBus,
    ListenHandler,
    PromptsListChanged,
    ToolsListChanged,
)
from mcp.shared.message import ServerMessageMetadata

from tooldeps.clients.mcp_session import AnyRequest, AnyResult

STRING = {"type": "string"}
IMAGE = {"type": "image", "data": "iVBORw0KGgo=", "mimeType": "image/png"}
ASKING = "test_input_required_result_"
MISSING_CAPABILITY = -32021


def text(words):
    return {"type": "text", "text": words}


def embedded(uri):
    return {"type": "resource", "resource": {"uri": uri, "mimeType": "text/plain", "text": "Held."}}


def form(**fields):
    schema = {"type": "object", "properties": fields}
    return {"method": "elicitation/create", "params": {"message": "?", "requestedSchema": schema}}


NAME = form(name=STRING)
ROOTS = {"method": "roots/list", "params": {}}
SAMPLE = {
    "method": "sampling/createMessage",
    "params": {"messages": [{"role": "user", "content": text("Say hello")}], "maxTokens": 100},
}
OPTIONS = ["option1", "option2", "option3"]
TITLED = [{"const": f"value{n}", "title": f"Choice {n}"} for n in (1, 2, 3)]

CONTENT = {
    "test_simple_text": [text("Some text.")],
    "test_image_content": [IMAGE],
    "test_audio_content": [{"type": "audio", "data": "UklGRg==", "mimeType": "audio/wav"}],
    "test_embedded_resource": [embedded("test://embedded-resource")],
    "test_multiple_content_types": [text("Three kinds."), IMAGE, embedded("test://mixed")],
}
# Each tool's rounds of questions.
ROUNDS = {
    "test_sampling": [{"reply": SAMPLE}],
    "test_elicitation": [{"reply": form(username=STRING, email=STRING)}],
    "test_streaming_elicitation": [{"reply": NAME}],
    "test_elicitation_sep1034_defaults": [
        {
            "reply": form(
                name={**STRING, "default": "John Doe"},
                age={"type": "integer", "default": 30},
                score={"type": "number", "default": 95.5},
                status={**STRING, "enum": ["active", "inactive", "pending"], "default": "active"},
                verified={"type": "boolean", "default": True},
            )
        }
    ],
    "test_elicitation_sep1330_enums": [
        {
            "reply": form(
                untitledSingle={**STRING, "enum": OPTIONS},
                titledSingle={**STRING, "oneOf": TITLED},
                legacyEnum={**STRING, "enum": ["opt1", "opt2", "opt3"], "enumNames": OPTIONS},
                untitledMulti={"type": "array", "items": {**STRING, "enum": OPTIONS}},
                titledMulti={"type": "array", "items": {"anyOf": TITLED}},
            )
        }
    ],
    f"{ASKING}elicitation": [{"user_name": NAME}],
    f"{ASKING}sampling": [{"capital_question": SAMPLE}],
    f"{ASKING}list_roots": [{"client_roots": ROOTS}],
    f"{ASKING}request_state": [{"confirm": form(ok={"type": "boolean"})}],
    f"{ASKING}tampered_state": [{"confirm": form(ok={"type": "boolean"})}],
    f"{ASKING}multiple_inputs": [{"user_name": NAME, "greeting": SAMPLE, "client_roots": ROOTS}],
    f"{ASKING}multi_round": [{"step1": NAME}, {"step2": form(color=STRING)}],
}
RICH_SCHEMA = {
    "$schema": "https://json-schema.org/draft/2020-12/schema",
    "$defs": {"address": {"$anchor": "addressDef", "properties": {"city": STRING}}},
    "properties": {"address": {"$ref": "#/$defs/address"}, "phone": STRING, "email": STRING},
    "allOf": [{"anyOf": [{"required": ["phone"]}, {"required": ["email"]}]}],
    "if": {"required": ["address"]},
    "then": {"required": ["phone"]},
    "else": {"required": ["email"]},
    "additionalProperties": False,
}
tools = {name: {} for name in (*CONTENT, *ROUNDS, f"{ASKING}capabilities")} | {
    "test_error_handling": {},
    "test_tool_with_logging": {},
    "test_logging_tool": {},
    "test_tool_with_progress": {},
    "test_missing_capability": {},
    "test_trigger_tool_change": {},
    "test_trigger_prompt_change": {},
    "test_custom_headers": {"properties": {"region": {**STRING, "x-mcp-header": "Region"}}},
    "json_schema_2020_12_tool": RICH_SCHEMA,
}
prompts = {
    "test_simple_prompt": lambda _: [text("A prompt.")],
    "test_prompt_with_arguments": lambda given: [text(json.dumps(given))],
    "test_prompt_with_embedded_resource": lambda given: [embedded(given["resourceUri"])],
    "test_prompt_with_image": lambda _: [IMAGE, text("What is it?")],
    f"{ASKING}prompt": lambda _: [text("A prompt, with its context.")],
}
RESOURCES = {
    "test://static-text": {"mimeType": "text/plain", "text": "Static."},
    "test://static-binary": {"mimeType": "image/png", "blob": IMAGE["data"]},
    "test://watched-resource": {"mimeType": "text/plain", "text": "Watched."},
}
bus = InMemorySubscriptionBus()


async def still_to_ask(ctx, rounds):
    """The result that puts the next questions to a new client. An old one is asked here."""
    if ctx.protocol_version < "2026":
        related = ServerMessageMetadata(related_request_id=ctx.request_id)
        for question in (each for questions in rounds for each in questions.values()):
            await ctx.session.send_request(AnyRequest(**question), AnyResult, metadata=related)
        return None
    states = [f"round-{number}" for number in range(len(rounds))]
    if (state := ctx.params.get("requestState", states[0])) not in states:
        raise MCPError(types.INVALID_PARAMS, "This server gave no such state.")
    number = states.index(state)
    number += rounds[number].keys() <= (ctx.params.get("inputResponses") or {}).keys()
    if number == len(rounds):
        return None
    asked = {"inputRequests": rounds[number], "requestState": states[number]}
    return {"resultType": "input_required", **asked}


async def call_tool(ctx):
    name, can = ctx.params["name"], ctx.session.client_capabilities
    rounds = ROUNDS.get(name)
    match name.removeprefix(ASKING):
        case "capabilities":
            rounds = [{"reply": SAMPLE if can.sampling else NAME}]
        case "test_missing_capability" if not can.sampling:
            needed = {"requiredCapabilities": {"sampling": {}}}
            raise MCPError(MISSING_CAPABILITY, "It needs sampling.", needed)
        case "test_error_handling":
            return {"content": [text("It failed, as it should.")], "isError": True}
        case "test_tool_with_logging" | "test_logging_tool":
            for step in ("started", "working", "completed"):
                await ctx.session.send_log_message("info", step, related_request_id=ctx.request_id)
                await anyio.sleep(0.05)
        case "test_tool_with_progress":
            for step in (0, 50, 100):
                await ctx.session.report_progress(step, 100)
                await anyio.sleep(0.05)
        case "test_trigger_tool_change":
            tools[f"added_{len(tools)}"] = {}
            await bus.publish(ToolsListChanged())
        case "test_trigger_prompt_change":
            prompts[f"added_{len(prompts)}"] = prompts["test_simple_prompt"]
            await bus.publish(PromptsListChanged())
        case _ if name not in tools:
            raise MCPError(types.INVALID_PARAMS, "Unknown tool")
    asking = rounds and await still_to_ask(ctx, rounds)
    return asking or {"content": CONTENT.get(name, [text("Done: state-ok")])}


async def get_prompt(ctx):
    name, rounds = ctx.params["name"], [{"user_context": form(context=STRING)}]
    if name.startswith(ASKING) and (asking := await still_to_ask(ctx, rounds)):
        return asking
    contents = prompts[name](ctx.params.get("arguments"))
    return {"messages": [{"role": "user", "content": each} for each in contents]}


async def read_resource(ctx):
    uri = ctx.params["uri"]
    if uri not in RESOURCES and not uri.startswith("test://template/"):
        raise MCPError(types.INVALID_PARAMS, "Resource not found", {"uri": uri})
    return {"contents": [{"uri": uri, **RESOURCES.get(uri, {"text": f"Data of {uri}"})}]}


def named(name, **fields):
    return {"name": name, "description": "For the conformance suite.", **fields}


def always(result):
    async def answer(_):
        return result()

    return answer


def handler(answer):
    async def handle(ctx, _):
        if ctx.protocol_version < "2026":
            return await answer(ctx)
        cached = {"ttlMs": 0, "cacheScope": "private"} if ctx.method.endswith(CACHED) else {}
        return {"resultType": "complete", **cached, **await answer(ctx)}

    return handle


async def no_discovery(_):
    raise MCPError(types.METHOD_NOT_FOUND, "Method not found")


CACHED = ("/list", "/read")
TEMPLATES = [named("data", uriTemplate="test://template/{id}/data")]
ANSWERS = {
    "tools/list": always(
        lambda: {"tools": [named(n, inputSchema={"type": "object", **s}) for n, s in tools.items()]}
    ),
    "tools/call": call_tool,
    "prompts/list": always(lambda: {"prompts": list(map(named, prompts))}),
    "prompts/get": get_prompt,
    "resources/list": always(lambda: {"resources": [named(uri, uri=uri) for uri in RESOURCES]}),
    "resources/templates/list": always(lambda: {"resourceTemplates": TEMPLATES}),
    "resources/read": read_resource,
    "completion/complete": always(lambda: {"completion": {"values": ["paris"]}}),
    **dict.fromkeys(
        ["resources/subscribe", "resources/unsubscribe", "logging/setLevel"], always(dict)
    ),
}


def main() -> None:
    warnings.simplefilter("ignore", MCPDeprecationWarning)
    server = Server("conformance", version="1", on_subscriptions_listen=ListenHandler(bus))
    refused = {"server/discover": no_discovery} if sys.argv[1] == "old" else {}
    for method, answer in (ANSWERS | refused).items():
        server.add_request_handler(method, types.RequestParams, handler(answer))
    listener = socket.create_server(("127.0.0.1", 0))
    print(listener.getsockname()[1], flush=True)
    app = server.streamable_http_app()
    config = uvicorn.Config(app, log_level="critical", timeout_keep_alive=600)
    uvicorn.Server(config).run([listener])


if __name__ == "__main__":
    main()
