"""What OpenAPI 3.2 adds, from the spec to the request and back."""

import asyncio
import json

import pytest

import tooldeps
from support.http_server import http_server
from tooldeps import Call, OpenApiInvoker
from tooldeps.catalog import ResponseLink
from tooldeps.sources import load_catalog

TEXT = {"type": "string"}
POT = {"type": "object", "properties": {"id": TEXT}, "required": ["id"]}


@pytest.fixture
def tools_of(tmp_path):
    def read(item, **root):
        spec = {"openapi": "3.2.0", "paths": {"/pots": item}, **root}
        (tmp_path / "api.json").write_text(json.dumps(spec))
        return {tool.method: tool for tool in load_catalog([tmp_path / "api.json"]).tools}

    return read


def exchange(tool, arguments, answer=(200, {})):
    async def go(url):
        async with OpenApiInvoker(url) as invoker:
            return await invoker(Call(tool, arguments))

    with http_server(lambda _: answer) as server:
        outcome = asyncio.run(go(server.url))
    return next(iter(server.seen), None), outcome


def test_new_methods_and_shared_media_types(tools_of):
    content = {"content": {"application/json": {"$ref": "#/components/mediaTypes/Pot"}}}
    link = {
        "operationRef": "#/paths/~1pots/additionalOperations/COPY",
        "parameters": {"id": "$response.body#/id"},
    }
    item = {
        "query": {"requestBody": content, "responses": {"200": content | {"links": {"c": link}}}},
        "additionalOperations": {"COPY": {"operationId": "copyPot", "requestBody": content}},
    }
    tools = tools_of(item, components={"mediaTypes": {"Pot": {"schema": POT}}})
    assert tools["QUERY"].output_schema == POT
    assert tools["QUERY"].links == (ResponseLink("copyPot", "id", "$.id"),)
    for method, tool in tools.items():
        request, _ = exchange(tool, {"id": "p1"})
        assert (tool.required, request.method, request.body) == (["id"], method, '{"id": "p1"}')


def test_a_query_is_a_read(tools_of, tmp_path):
    tools_of({"query": {"operationId": "pots"}})
    assert tooldeps.build(tmp_path / "api.json").node("pots").read_only


@pytest.mark.parametrize(
    ("kind", "schema", "arguments", "query"),
    [
        ("application/x-www-form-urlencoded", POT, {"id": "a&b"}, "id=a%26b"),
        ("application/x-www-form-urlencoded", {}, {"q": {"a": [1, 2]}}, "a=1&a=2"),
        ("application/json", POT, {"q": {"id": "a"}}, "%7B%22id%22%3A%22a%22%7D"),
        ("application/jsonpath", TEXT, {"q": "$.a"}, "%24.a"),
    ],
)
def test_a_whole_query_string(tools_of, kind, schema, arguments, query):
    content = {kind: {"schema": schema}}
    parameter = {"name": "q", "in": "querystring", "required": True, "content": content}
    tool = tools_of({"get": {"parameters": [parameter]}})["GET"]
    assert tool.required == list(arguments)
    assert exchange(tool, arguments)[0].target == f"/pots?{query}"


@pytest.mark.parametrize(
    ("kind", "text"),
    [
        ("application/jsonl", '{"id": "a"}\n{"id": "b"}\n'),
        ("application/json-seq", '\x1e{"id": "a"}\n\x1e{"id": "b"}\n'),
    ],
)
def test_a_sequence_is_a_list_both_ways(tools_of, kind, text):
    content = {"content": {kind: {"itemSchema": POT}}}
    tool = tools_of({"post": {"requestBody": content, "responses": {"200": content}}})["POST"]
    assert tool.output_schema == tool.inputs["body"] == {"type": "array", "items": POT}
    pots = [{"id": "a"}, {"id": "b"}]
    request, outcome = exchange(tool, {"body": pots}, (200, text.encode(), {"content-type": kind}))
    assert (request.body, outcome.result) == (text, pots)


def test_the_data_of_events_is_opened(tools_of):
    event = {"properties": {"data": TEXT | {"contentSchema": POT}}}
    content = {"content": {"text/event-stream": {"itemSchema": event}}}
    tool = tools_of({"get": {"responses": {"200": content}}})["GET"]
    assert tool.output_schema["items"]["properties"]["data"] == POT
    stream = b': hello\r\n\r\nevent: fired\r\ndata: {"id":\r\ndata: "a"}\r\n\r\ndata: done\n\n'
    _, outcome = exchange(tool, {}, (200, stream, {"content-type": "text/event-stream"}))
    assert outcome.result == [{"event": "fired", "data": {"id": "a"}}, {"data": "done"}]


def test_the_cookie_style_escapes_nothing_and_adds_no_cookie(tools_of):
    tool = tools_of({"get": {"parameters": [{"name": "c", "in": "cookie", "style": "cookie"}]}})
    assert exchange(tool["GET"], {"c": ["a%2C", "b/"]})[0].headers["cookie"] == "c=a%2C; c=b/"
    assert exchange(tool["GET"], {"c": "a; admin=1"})[0] is None


@pytest.mark.parametrize(
    "address", ["https://pots.example/v1/spec", "spec", "https://pots.example/v1/parts.json"]
)
def test_a_reference_by_the_documents_own_address_stays_on_disk(tools_of, tmp_path, address):
    components = {"schemas": {"Pot": POT}}
    (tmp_path / "parts.json").write_text(json.dumps({"components": components}))
    content = {"application/json": {"schema": {"$ref": f"{address}#/components/schemas/Pot"}}}
    root = {"$self": "https://pots.example/v1/spec", "components": components}
    tool = tools_of({"put": {"requestBody": {"content": content}}}, **root)["PUT"]
    assert tool.required == ["id"]


def test_a_badge_is_no_service(tools_of):
    tags = [{"name": "beta", "kind": "badge"}, {"name": "pots", "kind": "nav"}]
    assert tools_of({"get": {"tags": ["beta", "pots"]}}, tags=tags)["GET"].service == "pots"
