import json

import anthropic
import httpx2
import pytest
from anthropic.types import Message
from anthropic.types.beta import BetaContentBlock

from support.story import (
    ASK,
    GUESS,
    LOANS,
    MADE_UP,
    MUSING,
    QUERY,
    REAL,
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
from tooldeps.conversations.events import NotUnderstood, UserText
from tooldeps.conversations.reader import read_events

QUESTION = {"role": "user", "content": [{"type": "text", "text": ASK}]}
CALLS = [("a", "list_loans", QUERY), ("b", "renew_loan", GUESS)]
HEAD = {"id": "x", "type": "message", "role": "assistant", "model": "m"}
USAGE = {"input_tokens": 1, "output_tokens": 1}


def answer(call_id, text, **more):
    content = [{"type": "text", "text": text}]
    block = {"type": "tool_result", "tool_use_id": call_id, "content": content, **more}
    return {"role": "user", "content": [block]}


def told(first, second):
    found, refused = answer("a", json.dumps(LOANS)), answer("b", REFUSAL, is_error=True)
    return [QUESTION, *first, found, *second, refused]


def message(call_id, name, arguments):
    content = [
        {"type": "thinking", "thinking": MUSING, "signature": "s"},
        {"type": "text", "text": MUSING},
        {"type": "tool_use", "id": call_id, "name": name, "input": arguments},
    ]
    return Message.model_validate({**HEAD, "usage": USAGE, "content": content})


@pytest.mark.parametrize(
    "form",
    [
        lambda reply: [reply],
        lambda reply: [reply.to_dict()],
        lambda reply: [{"role": "assistant", "content": reply.content}],
        lambda reply: reply.content,
    ],
)
def test_messages(form):
    messages = told(*(form(message(*call)) for call in CALLS))
    assert_streamed(messages, refused=True)
    body = {"system": [{"type": "text", "text": RULES}], "messages": messages}
    assert_told(body, system=True, refused=True)


def test_dumped_blocks_out_of_their_message():
    assert_told(told(*(message(*call).to_dict()["content"] for call in CALLS)), refused=True)


def client(call_id, name, arguments):
    call = {"type": "tool_use", "id": call_id, "name": name, "input": {}}
    pieces = [{"type": "input_json_delta", "partial_json": half} for half in halves(arguments)]
    sent = [{"type": "message_start", "message": {**HEAD, "usage": USAGE, "content": []}}]
    text = ({"type": "text", "text": ""}, [{"type": "text_delta", "text": MUSING}])
    for index, (block, deltas) in enumerate([text, (call, pieces)]):
        sent.append({"type": "content_block_start", "index": index, "content_block": block})
        sent += [{"type": "content_block_delta", "index": index, "delta": d} for d in deltas]
        sent.append({"type": "content_block_stop", "index": index})
    sent.append({"type": "message_delta", "delta": {"stop_reason": "tool_use"}, "usage": USAGE})
    body = as_server_events([*sent, {"type": "message_stop"}], "type")
    reply = httpx2.Response(200, text=body, headers={"content-type": "text/event-stream"})
    http = httpx2.Client(transport=httpx2.MockTransport(lambda request: reply))
    return anthropic.Anthropic(api_key="none", base_url="http://127.0.0.1", http_client=http)


def raw_events(call):
    return list(client(*call).messages.create(model="m", max_tokens=9, messages=[], stream=True))


def helper_events(call):
    with client(*call).messages.stream(model="m", max_tokens=9, messages=[]) as stream:
        return [*stream, stream.get_final_message()]


@pytest.mark.parametrize("form", [raw_events, helper_events])
def test_streams(form):
    assert_streamed(told(*map(form, CALLS)), refused=True)


@pytest.mark.parametrize("kind", sorted(literal_types(BetaContentBlock)))
def test_every_block_is_known(kind):
    block = {"type": kind, "id": "a", "text": MUSING, "input": GUESS}
    events = assert_vouches_for_nothing([{"role": "assistant", "content": [block]}])
    assert of_kind(NotUnderstood, events) == []


@pytest.mark.parametrize("kind", ["compaction", "advisor_tool_result"])
def test_a_summary_or_advice_is_a_models_words_in_any_turn(kind):
    assert_vouches_for_nothing([{"role": "user", "content": [{"type": kind, "content": MUSING}]}])


def test_a_documents_text_is_the_users_and_its_bytes_are_not():
    sources = [{"type": "text", "data": REAL}, {"type": "base64", "data": MADE_UP}]
    blocks = [{"type": "document", "source": source} for source in sources]
    said = repr(of_kind(UserText, read_events([{"role": "user", "content": blocks}])))
    assert (REAL in said, MADE_UP in said) == (True, False)
