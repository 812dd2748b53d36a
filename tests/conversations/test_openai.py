import json

import httpx2
import openai
import pytest
from openai.types.chat import ChatCompletion
from openai.types.responses import Response, ResponseOutputItem

from support.story import (
    ASK,
    GUESS,
    LOANS,
    MADE_UP,
    MUSING,
    QUERY,
    REFUSAL,
    RULES,
    as_server_events,
    assert_streamed,
    assert_told,
    assert_vouches_for_nothing,
    halves,
    literal_types,
    of_kind,
)
from tooldeps.conversations.events import NotUnderstood, ToolResult
from tooldeps.conversations.reader import read_events

OPENING = [{"role": "developer", "content": RULES}, {"role": "user", "content": ASK}]
ANSWER = {"role": "tool", "tool_call_id": "a", "content": json.dumps(LOANS)}
OUTPUT = {"type": "function_call_output", "call_id": "a", "output": json.dumps(LOANS)}
CALLS = [("a", "list_loans", QUERY), ("b", "renew_loan", GUESS)]
HEAD = {"id": "x", "created": 1, "model": "m"}


def client_that_streams(text):
    reply = httpx2.Response(200, text=text, headers={"content-type": "text/event-stream"})
    transport = httpx2.MockTransport(lambda request: reply)
    http = httpx2.Client(transport=transport)
    return openai.OpenAI(api_key="none", base_url="http://127.0.0.1", http_client=http)


def completion(call_id, name, arguments):
    function = {"name": name, "arguments": json.dumps(arguments)}
    calls = [{"id": call_id, "type": "function", "function": function}]
    message = {"role": "assistant", "content": MUSING, "tool_calls": calls}
    choice = {"index": 0, "finish_reason": "tool_calls", "message": message}
    return ChatCompletion.model_validate({**HEAD, "object": "chat.completion", "choices": [choice]})


def chunks(call_id, name, arguments):
    first = {"index": 0, "id": call_id, "type": "function", "function": {"name": name}}
    rest = [{"index": 0, "function": {"arguments": half}} for half in halves(arguments)]
    deltas = [
        {"role": "assistant", "content": MUSING},
        *({"tool_calls": [c]} for c in [first, *rest]),
    ]
    choices = [[{"index": 0, "delta": delta}] for delta in deltas]
    choices += [[{"index": 0, "delta": {}, "finish_reason": "tool_calls"}], []]
    return [{**HEAD, "object": "chat.completion.chunk", "choices": each} for each in choices]


def response(call_id, name, arguments):
    text = {"type": "output_text", "text": MUSING, "annotations": []}
    output = [
        {"type": "reasoning", "id": "r", "summary": [{"type": "summary_text", "text": MUSING}]},
        {
            "type": "message",
            "id": "m",
            "role": "assistant",
            "status": "completed",
            "content": [text],
        },
        {
            "type": "function_call",
            "call_id": call_id,
            "name": name,
            "arguments": json.dumps(arguments),
        },
    ]
    return Response.construct(id="x", object="response", model="m", output=output)


@pytest.mark.parametrize(
    "form",
    [
        lambda reply: reply,
        lambda reply: reply.model_dump(),
        lambda reply: reply.model_dump_json(),
        lambda reply: reply.choices[0],
        lambda reply: reply.choices[0].message,
        lambda reply: reply.choices[0].message.to_dict(),
        lambda reply: reply.choices[0].message.tool_calls[0],
    ],
)
def test_chat_completions(form):
    first, second = (form(completion(*call)) for call in CALLS)
    assert_streamed([*OPENING, first, ANSWER, second], system=True)


def test_a_request_body_without_its_tools():
    first, second = (completion(*call).choices[0].message.to_dict() for call in CALLS)
    tools = [{"type": "function", "function": {"name": "renew_loan", "description": MUSING}}]
    body = {"model": "m", "tools": tools, "messages": [*OPENING, first, ANSWER, second]}
    assert_told(body, system=True)
    assert_told(json.dumps(body).encode(), system=True)


def raw_chunks(text):
    return list(
        client_that_streams(text).chat.completions.create(model="m", messages=[], stream=True)
    )


def helper_events(text):
    with client_that_streams(text).chat.completions.stream(model="m", messages=[]) as stream:
        return [*stream, stream.get_final_completion()]


@pytest.mark.parametrize("form", [raw_chunks, helper_events, lambda text: [text]])
def test_streamed_chat(form):
    first, second = (form(as_server_events(chunks(*call)) + "data: [DONE]\n\n") for call in CALLS)
    assert_streamed([*OPENING, *first, ANSWER, *second])


@pytest.mark.parametrize(
    "opening", [": keep-alive\n\n", "retry: 500\nid: 1\n", "HTTP/2 200\r\nserver: x\r\n\r\n"]
)
def test_a_raw_stream_may_open_with_more_than_data(opening):
    first, second = (opening + as_server_events(chunks(*call)) for call in CALLS)
    assert_streamed([*OPENING, first, "data: [DONE]\n\n", ANSWER, second])


@pytest.mark.parametrize(
    "form",
    [
        lambda reply: [reply],
        lambda reply: [reply.to_dict()],
        lambda reply: reply.output,
        lambda reply: [reply.output],
        lambda reply: reply.model_dump()["output"],
    ],
)
def test_responses(form):
    first, second = (form(response(*call)) for call in CALLS)
    items = [OPENING[1], *first, OUTPUT, *second]
    assert_streamed(items)
    assert_told({"model": "m", "instructions": RULES, "input": items}, system=True)


def test_streamed_responses():
    def events(call):
        whole = response(*call).to_dict()
        sent = [
            {"type": "response.created", "response": {**whole, "output": []}},
            {"type": "response.output_text.delta", "delta": MUSING},
            {"type": "response.output_item.added", "item": {**whole["output"][2], "arguments": ""}},
            {"type": "response.function_call_arguments.delta", "delta": json.dumps(call[2])},
            {"type": "response.output_item.done", "item": whole["output"][2]},
            {"type": "response.completed", "response": whole},
        ]
        client = client_that_streams(as_server_events(sent, "type"))
        return list(client.responses.create(model="m", input="", stream=True))

    assert_streamed([OPENING[1], *events(CALLS[0]), OUTPUT, *events(CALLS[1])])


def test_a_hosted_call_holds_its_own_result():
    call = {"type": "mcp_call", "id": "a", "name": "list_loans", "arguments": json.dumps(QUERY)}
    failed = {**call, "id": "b", "name": "renew_loan", "arguments": json.dumps(GUESS)}
    items = [OPENING[1], {**call, "output": json.dumps(LOANS)}, {**failed, "error": REFUSAL}]
    assert_told(items, refused=True)


@pytest.mark.parametrize("kind", sorted(literal_types(ResponseOutputItem) - {"message"}))
def test_every_output_item_is_known(kind):
    own = dict.fromkeys(("arguments", "action", "code", "summary", "revised_prompt"), MUSING)
    events = assert_vouches_for_nothing([{"type": kind, "id": "a", **own}])
    assert of_kind(NotUnderstood, events) == []


def test_an_item_of_a_later_release_is_reported():
    body = {"object": "response", "output": [{"type": "hologram", "of": MADE_UP}]}
    assert read_events(body) == [NotUnderstood("an item with the type 'hologram'")]
    assert of_kind(ToolResult, read_events(body["output"]))
