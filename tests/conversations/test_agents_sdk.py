import asyncio
import json

import pytest
from agents import Agent, Model, ModelResponse, RunConfig, Runner, Usage, function_tool
from openai.types.responses import Response, ResponseCompletedEvent, ResponseFunctionToolCall

from support.story import ASK, GUESS, LOANS, MUSING, QUERY, REFUSAL, assert_streamed, assert_told

OFFLINE = RunConfig(tracing_disabled=True)


class Scripted(Model):
    def __init__(self):
        self.calls = [("a", "list_loans", QUERY), ("b", "renew_loan", GUESS)]

    def output(self):
        if not self.calls:
            text = {"type": "output_text", "text": MUSING, "annotations": []}
            message = {"type": "message", "id": "m", "role": "assistant", "content": [text]}
            return Response.construct(output=[{**message, "status": "completed"}]).output
        call_id, name, arguments = self.calls.pop(0)
        call = {"call_id": call_id, "name": name, "arguments": json.dumps(arguments)}
        return [ResponseFunctionToolCall(type="function_call", **call)]

    async def get_response(self, *_, **__):
        return ModelResponse(self.output(), Usage(), None)

    async def stream_response(self, *_, **__):
        response = Response.construct(id="x", object="response", output=self.output())
        yield ResponseCompletedEvent(
            type="response.completed", response=response, sequence_number=0
        )


@function_tool
def list_loans(card: str) -> dict:
    return LOANS


@function_tool
def renew_loan(loan_id: str) -> dict:
    raise LookupError(REFUSAL)


def agent():
    return Agent(name="desk", model=Scripted(), tools=[list_loans, renew_loan])


@pytest.mark.parametrize(
    "form",
    [lambda run: run, lambda run: run.to_input_list(), lambda run: [ASK, *run.new_items]],
)
def test_a_run(form):
    assert_told(form(asyncio.run(Runner.run(agent(), ASK, run_config=OFFLINE))), refused=True)


def test_a_streamed_run():
    async def events():
        run = Runner.run_streamed(agent(), ASK, run_config=OFFLINE)
        return [event async for event in run.stream_events()]

    assert_streamed([ASK, *asyncio.run(events())], refused=True)
