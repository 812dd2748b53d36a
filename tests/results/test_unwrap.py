import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tooldeps.results.unwrap import unwrap
from tooldeps.results.values import SearchableText, is_distinctive, looks_like_id


def mcp(*blocks, **more):
    blocks = [{"type": "text", "text": b} if isinstance(b, str) else b for b in blocks]
    return {"content": blocks, **more}


def resource(text):
    return {"type": "resource", "resource": {"uri": "shop://orders", "text": text}}


@pytest.mark.parametrize(
    ("result", "value"),
    [
        (mcp('{"id": "a1"}', '{"id": "b2"}'), [{"id": "a1"}, {"id": "b2"}]),
        (mcp("One order.", '{"id": "a1"}'), ["One order.", {"id": "a1"}]),
        (mcp(resource('{"id": "a1"}')), {"id": "a1"}),
        (mcp(resource("Dear Ada")), resource("Dear Ada")),
        (mcp("Done.", structuredContent={"id": 1}), {"id": 1}),
        (mcp("Done.", structured_content={"id": 1}), {"id": 1}),
        (json.dumps(mcp("[1]")), [1]),
        (mcp("42"), 42),
        (mcp("2.5"), 2.5),
        *[(mcp(text), text) for text in ["NaN", "1.10", "12e45678", "007", "1700000000.000100"]],
        ({"content": [{"id": 1}]}, {"content": [{"id": 1}]}),
    ],
)
def test_the_payload_is_found(result, value):
    assert unwrap(result).value == value


@pytest.mark.parametrize(
    "wrap",
    [
        lambda body: body,
        json.dumps,
        lambda body: mcp(json.dumps(body)),
        lambda body: mcp(structuredContent={"result": json.dumps(body)}),
    ],
)
@pytest.mark.parametrize(
    ("body", "reason"),
    [
        ({"ok": False, "error": "denied"}, "denied"),
        ({"success": False}, "success: False"),
        ({"error": {"code": 7, "message": "denied"}}, "code: 7, message: denied"),
        ({"error": "denied", "id": "a1"}, "denied"),
        ({"error": "denied", "name": "q3"}, "denied"),
        ({"status": "error", "message": "denied", "id": "a1"}, "denied"),
        ({"statusCode": 403, "message": "denied", "requestId": "r"}, "denied"),
        ({"data": {"order": None}, "errors": [{"message": "denied"}]}, "message: denied"),
        ({"id": "run_1", "status": "error"}, ""),
        ({"id": "run_1", "status": "failed", "error": "out of memory"}, ""),
        ({"id": "run_1", "branch": "main", "error": "out of memory"}, ""),
        ({"created": ["a1"], "errors": ["b2 exists"]}, ""),
        ({"host": "example.org", "status": 503}, ""),
        ({"successful": True, "data": {}, "error": "slow"}, ""),
        ({"data": [], "error": None, "errors": []}, ""),
    ],
)
def test_a_refusal_is_told_from_the_record_of_a_failure(wrap, body, reason):
    assert unwrap(wrap(body)).failure == reason


def test_a_flagged_reply_gives_its_reason_wherever_it_is():
    assert unwrap(mcp("Too", "cold", isError=True)).failure == "Too cold"
    assert unwrap(mcp(isError=True, structuredContent={"message": "cold"})).failure == "cold"
    assert unwrap(mcp(isError=True)).failure == "it gave no reason"


KEYS = ["content", "type", "text", "resource", "structuredContent", "isError", "error", "result"]


@given(
    st.recursive(
        st.none() | st.booleans() | st.integers() | st.sampled_from([*KEYS, "{", '"', "-0", "1٢"]),
        lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(KEYS), inner),
        max_leaves=8,
    )
)
def test_a_result_and_its_json_text_read_alike(value):
    assert unwrap(json.dumps([value])) == unwrap([value])
    assert unwrap(json.dumps(mcp(value))) == unwrap(mcp(value))
    assert unwrap(json.dumps({"result": value})) == unwrap({"result": value})


@pytest.mark.parametrize(
    ("value", "is_id", "is_rare"),
    [
        ("2024-01-05", False, False),
        ("09:30", False, False),
        ("Room 101", False, False),
        ("receipts", False, False),
        ("12", True, False),
        ("v1.2.3", True, False),
        ("aBcDeFgHiJkL", True, True),
        ("ada@example.org", True, True),
        ("ord_84213", True, True),
    ],
)
def test_what_looks_like_an_id_and_what_cannot_repeat_by_chance(value, is_id, is_rare):
    assert (looks_like_id(value), is_distinctive(value)) == (is_id, is_rare)


def test_a_part_of_a_date_was_not_said():
    assert not SearchableText("Ship it on 2024-12-05").holds("12")
    assert SearchableText("Ship #12").holds("12")
