import json

import pytest
from google.genai import interactions, types
from pydantic import TypeAdapter

from support.story import (
    ASK,
    GUESS,
    LOANS,
    MADE_UP,
    MUSING,
    QUERY,
    REFUSAL,
    RULES,
    assert_streamed,
    assert_told,
    assert_vouches_for_nothing,
    halves,
    literal_types,
    of_kind,
)
from tooldeps.conversations.events import ModelCall, NotUnderstood, ToolResult
from tooldeps.conversations.reader import read_events

FORMS = [
    lambda each: each,
    lambda each: each.model_dump(),
    lambda each: each.to_json_dict(),
    lambda each: each.model_dump(mode="json", by_alias=True, exclude_none=True),
]


def turn(name, arguments):
    thought = types.Part(text=MUSING, thought=True, thought_signature=b"s")
    call = types.Part.from_function_call(name=name, args=arguments)
    return types.ModelContent([thought, types.Part(text=MUSING), call])


def answer(name, response, role="user"):
    part = types.Part.from_function_response(name=name, response=response)
    return types.Content(role=role, parts=[part])


def contents(role="user"):
    return [
        types.UserContent(ASK),
        turn("list_loans", QUERY),
        answer("list_loans", {"result": LOANS}, role),
        turn("renew_loan", GUESS),
        answer("renew_loan", {"error": REFUSAL}, role),
    ]


@pytest.mark.parametrize("role", ["user", "tool", "function", None])
@pytest.mark.parametrize("form", FORMS)
def test_contents(form, role):
    turns = list(map(form, contents(role)))
    assert_streamed(turns, refused=True)
    config = form(types.GenerateContentConfig(system_instruction=RULES))
    assert_told({"model": "m", "contents": turns, "config": config}, system=True, refused=True)
    rest = {"systemInstruction": {"parts": [{"text": RULES}]}, "contents": turns}
    assert_told(rest, system=True, refused=True)


@pytest.mark.parametrize("form", FORMS)
def test_a_response_with_its_automatic_calls(form):
    *history, last, _ = contents()
    response = types.GenerateContentResponse(
        candidates=[types.Candidate(content=last)], automatic_function_calling_history=history
    )
    assert_told(form(response))


@pytest.mark.parametrize("form", FORMS)
def test_streamed_chunks(form):
    def chunks(content):
        turns = [types.Content(parts=[part]) for part in content.parts]
        candidates = [*({"content": each} for each in turns), {"finish_reason": "STOP"}]
        return [form(types.GenerateContentResponse(candidates=[each])) for each in candidates]

    question, first, found, second, _ = contents()
    assert_streamed([question, *chunks(first), found, *chunks(second)])


def test_bare_parts_of_the_model():
    assert_vouches_for_nothing(turn("renew_loan", GUESS).parts)


def test_arguments_that_are_streamed_by_path():
    pieces = [
        types.PartialArg(json_path="$.loan_id", string_value=MADE_UP[:3], will_continue=True),
        types.PartialArg(json_path="$.loan_id", string_value=MADE_UP[3:]),
    ]
    calls = [
        types.FunctionCall(name="renew_loan", will_continue=True),
        *(types.FunctionCall(partial_args=[piece], will_continue=True) for piece in pieces),
        types.FunctionCall(),
    ]
    (call,) = read_events([types.ModelContent(types.Part(function_call=c)) for c in calls])
    assert (call.tool, MADE_UP in call.arguments) == ("renew_loan", True)


def test_calls_without_ids_are_answered_in_order_and_within_their_round():
    def asks(*cards):
        parts = [types.Part.from_function_call(name="list_loans", args={"card": c}) for c in cards]
        return types.ModelContent(parts)

    reply = answer("list_loans", LOANS)
    history = [asks("dropped"), types.UserContent("Stop"), asks("a", "b"), reply, reply]
    assert [r.arguments["card"] for r in of_kind(ToolResult, read_events(history))] == ["a", "b"]


STEPS = [
    {"type": "user_input", "content": [{"type": "text", "text": ASK}]},
    {"type": "function_call", "id": "a", "name": "list_loans", "arguments": QUERY},
    {"type": "function_result", "call_id": "a", "result": json.dumps(LOANS)},
    {"type": "thought", "summary": [{"type": "text", "text": MUSING}]},
    {"type": "model_output", "content": [{"type": "text", "text": MUSING}]},
    {"type": "function_call", "id": "b", "name": "renew_loan", "arguments": GUESS},
]


def test_interactions():
    whole = interactions.Interaction.model_validate({"status": "completed", "steps": STEPS})
    assert_told(whole)
    assert_streamed(whole.steps)
    assert_told({"model": "m", "system_instruction": RULES, "input": STEPS}, system=True)


def test_a_streamed_interaction():
    deltas = [{"type": "arguments_delta", "arguments": half} for half in halves(GUESS)]
    sent = [
        {"event_type": "step.start", "index": 0, "step": {**STEPS[-1], "arguments": {}}},
        *({"event_type": "step.delta", "index": 0, "delta": delta} for delta in deltas),
        {"event_type": "step.stop", "index": 0},
    ]
    events = TypeAdapter(list[interactions.InteractionSSEEvent]).validate_python(sent)
    assert read_events(events) == [ModelCall("renew_loan", GUESS, "b")]


@pytest.mark.parametrize("kind", sorted(literal_types(interactions.Step) - {"UNKNOWN"}))
def test_every_step_is_known(kind):
    step = {"type": kind, "call_id": "a", "content": [], "arguments": GUESS}
    assert of_kind(NotUnderstood, assert_vouches_for_nothing([step])) == []
