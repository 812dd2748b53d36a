"""No package makes these, so the lines follow the clients' published formats."""

import json

import pytest

from support.story import (
    ASK,
    GUESS,
    LOANS,
    MUSING,
    QUERY,
    REFUSAL,
    assert_streamed,
    assert_told,
    assert_vouches_for_nothing,
    of_kind,
)
from tooldeps.conversations.events import NotUnderstood, ToolResult

CALLS = [("a", "list_loans", QUERY), ("b", "renew_loan", GUESS)]
BLOCKS = [{"type": "text", "text": json.dumps(LOANS)}]


def claude(kind, content, **more):
    return {"type": kind, "sessionId": "s", "message": {"role": kind, "content": content}, **more}


def test_claude_code():
    first, second = ({"type": "tool_use", "id": i, "name": n, "input": a} for i, n, a in CALLS)
    found = {"type": "tool_result", "tool_use_id": "a", "content": BLOCKS}
    refused = {"type": "tool_result", "tool_use_id": "b", "content": REFUSAL, "is_error": True}
    lines = [
        {"type": "summary", "summary": MUSING, "leafUuid": "u"},
        {"type": "file-history-snapshot", "snapshot": {}, "isSnapshotUpdate": False},
        claude("user", ASK),
        claude("assistant", [first]),
        claude("user", [found], toolUseResult=BLOCKS),
        {"type": "system", "subtype": "compact_boundary", "content": MUSING, "sessionId": "s"},
        claude("user", MUSING, isCompactSummary=True),
        claude("user", MUSING, isSidechain=True),
        claude("assistant", [{"type": "text", "text": MUSING}, second]),
        claude("user", [refused]),
        {"type": "result", "result": MUSING, "session_id": "s"},
    ]
    assert_streamed(lines, refused=True)
    assert_told("\n".join(map(json.dumps, lines)), refused=True)


def test_a_codex_rollout():
    first, second = (
        {"type": "function_call", "call_id": i, "name": n, "arguments": json.dumps(a)}
        for i, n, a in CALLS
    )
    output = f"Wall time: 0.2 seconds\nOutput:\n{json.dumps(BLOCKS)}"
    question = {"type": "message", "role": "user", "content": [{"type": "input_text", "text": ASK}]}
    lines = [
        ("session_meta", {"id": "s", "cwd": "/desk"}),
        ("response_item", question),
        ("turn_context", {"model": "m"}),
        ("response_item", first),
        ("response_item", {"type": "function_call_output", "call_id": "a", "output": output}),
        ("event_msg", {"type": "agent_message", "message": MUSING}),
        ("compacted", {"message": MUSING}),
        ("response_item", second),
    ]
    assert_streamed([{"timestamp": "t", "type": kind, "payload": body} for kind, body in lines])


def test_the_output_of_codex_exec():
    call = {"type": "mcp_tool_call", "id": "a", "server": "desk", "tool": "list_loans"}
    result = {"content": BLOCKS, "structured_content": None}
    lines = [
        {"type": "thread.started", "thread_id": "s"},
        {"type": "item.started", "item": {**call, "arguments": GUESS}},
        {"type": "item.completed", "item": {**call, "arguments": QUERY, "result": result}},
        {"type": "item.completed", "item": {"type": "agent_message", "text": MUSING}},
    ]
    (found,) = of_kind(ToolResult, assert_vouches_for_nothing(lines))
    assert (found.tool, found.arguments, found.value) == ("mcp__desk__list_loans", QUERY, LOANS)


def gemini(call, status, response):
    call_id, name, arguments = call
    result = [{"functionResponse": {"id": call_id, "name": name, "response": response}}]
    made = {"id": call_id, "name": name, "args": arguments, "status": status, "result": result}
    return {"id": "m", "type": "gemini", "content": MUSING, "toolCalls": [made]}


HEADER = {"sessionId": "s", "projectHash": "h"}
MESSAGES = [
    {"id": "u", "timestamp": "t", "type": "user", "content": [{"text": ASK}]},
    {"id": "i", "timestamp": "t", "type": "info", "content": MUSING},
    gemini(CALLS[0], "success", {"output": json.dumps(LOANS)}),
    gemini(CALLS[1], "error", {"error": REFUSAL}),
]


@pytest.mark.parametrize(
    "history",
    [
        {**HEADER, "messages": MESSAGES},
        [HEADER, *MESSAGES, {"$set": {"summary": MUSING}}, {"$rewindTo": "u"}],
        [HEADER, {"$set": {"messages": MESSAGES}}],
    ],
)
def test_gemini_cli(history):
    assert_told(history, refused=True)


def test_a_line_of_a_new_kind_is_no_result():
    lines = [claude("user", ASK), {"type": "recap", "recap": MUSING, "sessionId": "s"}]
    assert assert_vouches_for_nothing(lines)[-1] == NotUnderstood("an item with the type 'recap'")
