import json
from types import SimpleNamespace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from support.story import (
    ASK,
    GUESS,
    MADE_UP,
    MUSING,
    REAL,
    REFUSAL,
    assert_vouches_for_nothing,
    of_kind,
)
from tooldeps.conversations.events import NotUnderstood, ToolResult, UserText
from tooldeps.conversations.pairing import MOST_CALLS
from tooldeps.conversations.reader import EventReader, read_events
from tooldeps.language.lexicon import word_set


@pytest.mark.parametrize(
    "item",
    [
        {"role": "critic", "content": MUSING},
        {"role": "CHATBOT", "message": MUSING, "id": 4},
        {"from": "gpt", "value": MUSING},
        {"author": {"role": "assistant"}, "content": {"parts": [MUSING]}, "id": "x"},
        {"type": "ToolCallRequestEvent", "content": [{"arguments": json.dumps(GUESS)}]},
        {"name": "renew_loan", "arguments": GUESS},
        {"tool": "renew_loan", "arguments": GUESS},
        {"jsonrpc": "2.0", "method": "tools/call", "params": {"name": "x", "arguments": GUESS}},
        {"log": {"turns": [{"role": "assistant", "content": MUSING}]}},
        {"body": json.dumps({"messages": [{"role": "assistant", "content": MUSING}]})},
        {"role": "user", "content": [{"type": "later_kind", "text": MUSING}]},
        {"role": "user", "content": [{"toolResultV2": {"text": REFUSAL}}]},
        {"kind": "request", "parts": [{"part_kind": "later-kind", "content": MUSING}]},
        {"role": "critic", "content": MUSING, "id": "m2", "created_at": 1},
        {"index": 0, "delta": {"content": MUSING}, "finish_reason": None},
        {"chunk": {"bytes": json.dumps({"type": "text_delta", "text": MUSING}).encode()}},
        {"model": "m", "tools": [{"description": MUSING}], "messages": [{"said": MUSING}]},
        {"spanId": "1", "attributes": {"gen_ai.completion.0.content": MUSING}},
        str([{"role": "assistant", "content": MUSING}]),
        SimpleNamespace(speaker="agent", text=MUSING),
        json.dumps([{"role": "assistant", "content": MUSING}])[:-2],
    ],
)
def test_what_looks_like_a_message_is_reported(item):
    assert len(of_kind(NotUnderstood, assert_vouches_for_nothing([item]))) == 1


@pytest.mark.parametrize(
    "data",
    [
        {"id": REAL, "role": "engineer", "name": "Ines"},
        {"members": [{"id": REAL, "role": "user"}, {"id": "u2", "role": "agent"}]},
        {"messages": [{"id": REAL, "type": "message", "user": "U1", "text": "hello"}]},
        {"id": REAL, "type": "phone_call", "call_id": "c9"},
        {"id": REAL, "type": "text", "text": "a note"},
        {"contents": [{"id": REAL}]},
        {"candidates": [{"id": REAL, "name": "Ines"}]},
        {"choices": [{"id": REAL, "text": "Yes"}]},
        {"id": REAL, "model": "X5", "input": "hdmi"},
        {"parts": [{"id": REAL}]},
        {"id": REAL, "children": [{"role": "textbox", "name": "Title", "value": "Atlas"}]},
        {"id": REAL, "type": "program", "log": [{"source": "system", "message": "started"}]},
        {"id": REAL, "nodes": [{"id": "n", "name": "Start", "type": "hook", "parameters": {}}]},
        {"kind": "request", "id": REAL},
        {"kind": "request", "id": REAL, "parts": []},
        {"data": {"id": REAL, "attributes": {"title": "Atlas"}}},
        {"id": REAL, "type": "comment", "author": "claude", "text": "Looks fine"},
        [{"id": REAL}, {"id": "ln_2"}],
    ],
)
def test_plain_data_is_a_result(data):
    assert read_events([data]) == [ToolResult(data)]


def test_a_tool_may_return_a_conversation():
    chat = {"messages": [{"role": "assistant", "content": REAL}]}
    for item in (
        {"tool": "get_chat", "result": chat},
        {"role": "tool", "content": json.dumps(chat)},
    ):
        assert [event.value for event in read_events([item])] == [chat]


def test_a_message_that_holds_itself_is_reported():
    body = {"messages": [{"role": "user", "content": ASK}]}
    body["messages"].append(body)
    assert of_kind(NotUnderstood, read_events(body))


def test_an_endless_stream_takes_bounded_memory():
    reader = EventReader()
    for n in range(2 * MOST_CALLS + 5):
        call = {"index": n, "id": f"c{n}", "function": {"name": "x", "arguments": "{"}}
        reader.read({"choices": [{"delta": {"tool_calls": [call]}}]})
    assert max(len(reader.state()[key]) for key in ("calls", "partial")) <= MOST_CALLS


KEYS = sorted(
    word_set("""
    role type content parts text message messages choices delta tool_calls function name id
    candidates contents input output item data kind part_kind event_kind payload toolUse
    toolResult functionCall functionResponse index content_block attributes spanId
    resourceSpans args lc kwargs event_type step sessionId toolCalls result tool response
    raw_item
""")
)
WORDS = sorted(
    word_set("""
    user assistant tool ai text tool_use tool_result function_call mcp_call request tool-
    call tool-return content_block_start response.completed response_item gemini constructor
    step.start AIMessageChunk part_start document
""")
)
JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.sampled_from(WORDS),
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(KEYS), inner, max_size=5)
    ),
    max_leaves=20,
)


@settings(derandomize=True, max_examples=200, deadline=None)
@given(JSON, st.dictionaries(st.sampled_from(KEYS), JSON, max_size=2))
def test_nothing_around_a_models_message_makes_it_vouch(neighbour, extra):
    reader = EventReader()
    events = reader.read([neighbour]) + reader.read([{"role": "assistant", "content": MUSING}])
    events += reader.read([extra])
    json.dumps(reader.state())
    assert MADE_UP not in repr(of_kind(UserText | ToolResult, events))
