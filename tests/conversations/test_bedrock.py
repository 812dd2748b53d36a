import botocore.session
import pytest
from botocore.validate import validate_parameters

from support.story import (
    ASK,
    GUESS,
    LOANS,
    MUSING,
    QUERY,
    REFUSAL,
    RULES,
    assert_streamed,
    assert_told,
    assert_vouches_for_nothing,
    halves,
    of_kind,
)
from tooldeps.conversations.events import NotUnderstood

SERVICE = botocore.session.get_session().get_service_model("bedrock-runtime")
CALLS = [("a", "list_loans", QUERY), ("b", "renew_loan", GUESS)]


def valid(shape, value):
    """boto3 deals in dicts, so its own model of the service vouches for these."""
    validate_parameters(value, SERVICE.shape_for(shape))
    return value


def turn(call_id, name, arguments):
    call = {"toolUse": {"toolUseId": call_id, "name": name, "input": arguments}}
    reasoning = {"reasoningContent": {"reasoningText": {"text": MUSING}}}
    return {"role": "assistant", "content": [reasoning, {"text": MUSING}, call]}


def answer(call_id, block, status):
    result = {"toolUseId": call_id, "content": [block], "status": status}
    return {"role": "user", "content": [{"toolResult": result}]}


def told(form):
    question = {"role": "user", "content": [{"text": ASK}, {"cachePoint": {"type": "default"}}]}
    found, refused = (
        answer("a", {"json": LOANS}, "success"),
        answer("b", {"text": REFUSAL}, "error"),
    )
    return [question, *form(*CALLS[0]), found, *form(*CALLS[1]), refused]


def test_a_request():
    messages = told(lambda *call: [turn(*call)])
    body = {"modelId": "m", "system": [{"text": RULES}], "messages": messages}
    assert_told(valid("ConverseRequest", body), system=True, refused=True)


USAGE = {
    "usage": {"inputTokens": 1, "outputTokens": 1, "totalTokens": 2},
    "metrics": {"latencyMs": 1},
}


def responses(*call):
    reply = {"output": {"message": turn(*call)}, "stopReason": "tool_use", **USAGE}
    return [valid("ConverseResponse", reply)]


def streamed(call_id, name, arguments):
    start = {"toolUse": {"toolUseId": call_id, "name": name}}
    deltas = [{"toolUse": {"input": half}} for half in halves(arguments)]
    events = [
        {"messageStart": {"role": "assistant"}},
        {"contentBlockDelta": {"contentBlockIndex": 0, "delta": {"text": MUSING}}},
        {"contentBlockStart": {"contentBlockIndex": 1, "start": start}},
        *({"contentBlockDelta": {"contentBlockIndex": 1, "delta": delta}} for delta in deltas),
        {"contentBlockStop": {"contentBlockIndex": 1}},
        {"messageStop": {"stopReason": "tool_use"}},
        {"metadata": USAGE},
    ]
    return [valid("ConverseStreamOutput", event) for event in events]


@pytest.mark.parametrize("form", [responses, streamed])
def test_replies(form):
    assert_streamed(told(form), refused=True)


@pytest.mark.parametrize("kind", SERVICE.shape_for("ContentBlock").members)
def test_every_block_is_known(kind):
    block = {kind: MUSING if kind == "text" else {"name": "x", "input": GUESS}}
    events = assert_vouches_for_nothing([{"role": "assistant", "content": [block]}])
    assert of_kind(NotUnderstood, events) == []
