import json

import pytest

from support.story import ASK, GUESS, LOANS, QUERY
from tooldeps.conversations.recorded import read_recordings
from tooldeps.errors import TooldepsError


def turn(call_id, name, arguments, result):
    call = {"type": "tool_use", "id": call_id, "name": name, "input": arguments}
    answer = {"type": "tool_result", "tool_use_id": call_id, "content": json.dumps(result)}
    return [{"role": "assistant", "content": [call]}, {"role": "user", "content": [answer]}]


MESSAGES = [
    {"role": "user", "content": ASK},
    *turn("a", "list_loans", QUERY, LOANS),
    *turn("b", "renew_loan", GUESS, {}),
]
BODY = {"model": "m", "messages": MESSAGES}
LOG = [
    {"tool": "list_loans", "arguments": QUERY, "result": LOANS},
    {"tool": "renew_loan", "arguments": json.dumps(GUESS)},
]
CALLS = [("list_loans", QUERY), ("renew_loan", GUESS)]


def lines(*values):
    return "".join(json.dumps(value) + "\n" for value in values)


def span(trace, number, **more):
    call = LOG[number]
    attributes = {
        "gen_ai.tool.name": call["tool"],
        "gen_ai.tool.call.arguments": json.dumps(CALLS[number][1]),
        "gen_ai.tool.call.result": json.dumps(call.get("result", {})),
        **more,
    }
    pairs = [{"key": key, "value": {"stringValue": value}} for key, value in attributes.items()]
    made = {"traceId": trace, "spanId": f"s{number}", "endTimeUnixNano": str(number + 1)}
    return {"resourceSpans": [{"scopeSpans": [{"spans": [{**made, "attributes": pairs}]}]}]}


def transcript(session):
    return [{"type": each["role"], "message": each, "sessionId": session} for each in MESSAGES]


def read(tmp_path, text):
    (tmp_path / "talk.jsonl").write_text(text)
    return read_recordings([tmp_path / "talk.jsonl"])


NAMED = {"gen_ai.conversation.id": "c"}
FILES = {
    "a log of calls": (lines(*LOG), 1),
    "a list of calls": (json.dumps(LOG, indent=2), 1),
    "a message a line": (lines(*MESSAGES), 1),
    "a list of messages": (json.dumps(MESSAGES, indent=0), 1),
    "a list a line": (lines(MESSAGES, MESSAGES), 2),
    "a list of lists": (json.dumps([MESSAGES, MESSAGES]), 2),
    "a body": (json.dumps(BODY, indent=2), 1),
    "a named body a line": (lines({**BODY, "id": "1"}, {**BODY, "id": "2"}), 2),
    "requests that grow": (lines({**BODY, "messages": MESSAGES[:3]}, BODY), 1),
    "two sessions": (lines(*transcript("x"), *transcript("y")), 2),
    "lines written twice": (lines(*MESSAGES, *MESSAGES[3:]), 1),
    "spans out of order": (lines(span("t", 1), span("u", 0), span("t", 0), span("u", 1)), 2),
    "two traces of a conversation": (lines(span("t", 0, **NAMED), span("u", 1, **NAMED)), 1),
}


@pytest.mark.parametrize("name", FILES)
def test_a_file_is_split_into_its_conversations(tmp_path, name):
    text, count = FILES[name]
    found = read(tmp_path, text)
    assert found.warnings == []
    calls = [[(c.tool, c.arguments) for c in each.calls] for each in found.conversations]
    assert calls == [CALLS] * count
    assert all(c.asked < c.answered for each in found.conversations for c in each.calls)


def test_a_body_may_list_the_calls_that_failed(tmp_path):
    (conversation,) = read(tmp_path, lines({**BODY, "failed": ["b"]})).conversations
    assert [call.result.failed for call in conversation.calls] == [False, True]


def test_a_folder_is_read_whole_and_many_faults_are_counted(tmp_path):
    (tmp_path / "old").mkdir()
    (tmp_path / "old/a.jsonl").write_text(lines(*LOG, *[7] * 6))
    (tmp_path / "b.json").write_text(json.dumps(BODY, indent=2))
    (tmp_path / "c.json").write_text(json.dumps(BODY, indent=2)[:-9])
    found = read_recordings([tmp_path])
    assert found.calls == 4
    assert "c.json" in found.warnings[0]
    assert found.warnings[-1] == "set aside 2 more records"


def test_a_missing_file_is_an_error(tmp_path):
    with pytest.raises(TooldepsError, match="cannot read"):
        read_recordings([tmp_path / "none.jsonl"])
