import asyncio
import json
from dataclasses import dataclass

import pytest
from google.protobuf.json_format import MessageToDict
from opentelemetry.exporter.otlp.proto.common.trace_encoder import encode_spans
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import SimpleSpanProcessor
from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter
from pydantic_ai import Agent, ModelRetry
from pydantic_ai.capabilities import Instrumentation
from pydantic_ai.messages import ModelResponse, TextPart, ThinkingPart, ToolCallPart
from pydantic_ai.models.function import DeltaToolCall, FunctionModel
from pydantic_ai.models.instrumented import InstrumentationSettings

from support.story import (
    ASK,
    GUESS,
    MUSING,
    QUERY,
    REAL,
    REFUSAL,
    RULES,
    assert_streamed,
    assert_told,
    halves,
)


@dataclass
class Loan:
    id: str


def list_loans(card: str) -> dict[str, list[Loan]]:
    return {"loans": [Loan(REAL)]}


def renew_loan(loan_id: str) -> str:
    raise ModelRetry(REFUSAL)


def agent(**options):
    calls = [("list_loans", QUERY, "a"), ("renew_loan", GUESS, "b")]

    def reply(messages, info):
        call = [ToolCallPart(*calls.pop(0))] if calls else []
        return ModelResponse([ThinkingPart(MUSING), TextPart(MUSING), *call])

    async def stream(messages, info):
        yield MUSING
        if calls:
            name, arguments, call_id = calls.pop(0)
            first, second = halves(arguments)
            yield {1: DeltaToolCall(name, first, tool_call_id=call_id)}
            yield {1: DeltaToolCall(json_args=second)}

    model = FunctionModel(reply, stream_function=stream)
    return Agent(model, instructions=RULES, tools=[list_loans, renew_loan], **options)


@pytest.fixture(scope="module")
def run():
    return asyncio.run(agent().run(ASK))


@pytest.mark.parametrize(
    "form",
    [
        lambda run: run,
        lambda run: run.all_messages(),
        lambda run: run.all_messages_json(),
        lambda run: json.loads(run.all_messages_json()),
    ],
)
def test_a_run(run, form):
    assert_told(form(run), system=True, refused=True)


def test_bare_parts(run):
    assert_streamed([part for each in run.all_messages() for part in each.parts], refused=True)


def test_a_streamed_run():
    seen = []

    async def keep(context, events):
        seen.extend([event async for event in events])

    asyncio.run(agent().run(ASK, event_stream_handler=keep))
    assert_streamed([ASK, *seen], refused=True)


@pytest.fixture(scope="module")
def spans():
    exporter, provider = InMemorySpanExporter(), TracerProvider()
    provider.add_span_processor(SimpleSpanProcessor(exporter))
    traced = Instrumentation(settings=InstrumentationSettings(tracer_provider=provider))
    asyncio.run(agent(capabilities=[traced]).run(ASK))
    return exporter.get_finished_spans()


@pytest.mark.parametrize(
    "form",
    [
        list,
        reversed,
        lambda spans: [json.loads(span.to_json()) for span in spans],
        lambda spans: "\n".join(span.to_json() for span in spans),
        lambda spans: MessageToDict(encode_spans(spans)),
        lambda spans: MessageToDict(
            encode_spans(spans), preserving_proto_field_name=True, use_integers_for_enums=True
        ),
    ],
)
def test_the_spans_of_a_run(spans, form):
    assert_told(form(spans), system=True, refused=True)


def test_the_spans_of_the_model_or_of_the_tools_are_enough_alone(spans):
    of_tools = [span for span in spans if "gen_ai.tool.name" in span.attributes]
    assert_told([ASK, *of_tools], refused=True)
    assert_told([span for span in spans if span not in of_tools][:2])
