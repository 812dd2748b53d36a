import asyncio
import json
from collections import deque
from functools import reduce
from operator import add

import pytest
from langchain_core.language_models import GenericFakeChatModel
from langchain_core.load import dumpd, dumps
from langchain_core.messages import (
    AIMessage,
    AIMessageChunk,
    ChatMessage,
    HumanMessage,
    SystemMessage,
    ToolMessage,
    convert_to_openai_messages,
    messages_to_dict,
)
from langchain_core.outputs import ChatGeneration, LLMResult
from langchain_core.prompt_values import ChatPromptValue
from langchain_core.runnables import RunnableLambda
from langchain_core.tools import tool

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

CALLS = [("a", "list_loans", QUERY), ("b", "renew_loan", GUESS)]


def turn(call_id, name, arguments):
    content = [
        {"type": "text", "text": MUSING},
        {"type": "tool_use", "id": call_id, "name": name, "input": arguments},
    ]
    return [AIMessage(content, tool_calls=[{"id": call_id, "name": name, "args": arguments}])]


def chunks(call_id, name, arguments):
    pieces = [{"id": call_id, "name": name, "args": ""}, *({"args": h} for h in halves(arguments))]
    calls = [AIMessageChunk("", tool_call_chunks=[{**piece, "index": 0}]) for piece in pieces]
    return [AIMessageChunk(MUSING), *calls, AIMessageChunk("", chunk_position="last")]


def told(form=turn):
    found = ToolMessage(json.dumps(LOANS), tool_call_id="a", artifact=MUSING)
    refused = ToolMessage(REFUSAL, tool_call_id="b", status="error")
    opening = [SystemMessage(RULES), HumanMessage(ASK)]
    return [*opening, *form(*CALLS[0]), found, *form(*CALLS[1]), refused]


@pytest.mark.parametrize("make", [turn, chunks, lambda *call: [reduce(add, chunks(*call))]])
@pytest.mark.parametrize(
    "form",
    [
        list,
        messages_to_dict,
        dumpd,
        lambda messages: [each.model_dump() for each in messages],
        lambda messages: [{"model": {"messages": [each]}} for each in messages],
        lambda messages: [(each, {"langgraph_node": "model"}) for each in messages],
    ],
)
def test_messages_and_chunks(form, make):
    assert_streamed(form(told(make)), system=True, refused=True)


@pytest.mark.parametrize(
    "form",
    [dumps, lambda messages: {"messages": deque(messages)}, lambda m: ChatPromptValue(messages=m)],
)
def test_whole_histories(form):
    assert_told(form(told()), system=True, refused=True)


def test_converted_messages_and_standard_blocks():
    assert_told(convert_to_openai_messages(told()[:-1]))
    blocks = told(lambda *call: [AIMessage(content_blocks=turn(*call)[0].content_blocks)])
    assert_told(blocks, refused=True)


@pytest.mark.parametrize(
    "history",
    [
        [("human", ASK), ("ai", MUSING)],
        ("assistant", MUSING),
        {"messages": [["ai", MUSING]]},
        [HumanMessage(MUSING, additional_kwargs={"lc_source": "summarization"})],
        [ChatMessage(MUSING, role="assistant")],
        [AIMessage("", invalid_tool_calls=[{"id": "b", "name": "x", "args": MUSING}])],
        turn(*CALLS[1])[0].tool_calls,
        LLMResult(generations=[[ChatGeneration(message=AIMessage(MUSING))]]),
    ],
)
def test_the_models_own(history):
    assert of_kind(NotUnderstood, assert_vouches_for_nothing(history)) == []


def test_the_events_of_a_run():
    replies = iter([turn(*call)[0] for call in CALLS])
    model = GenericFakeChatModel(messages=replies, disable_streaming=True)

    @tool
    def list_loans(card: str) -> dict:
        """List a card's loans."""
        return LOANS

    async def agent(state):
        reply = await model.ainvoke(state["messages"])
        await list_loans.ainvoke(reply.tool_calls[0])
        return await model.ainvoke(state["messages"])

    async def events():
        stream = RunnableLambda(agent).astream_events({"messages": [("user", ASK)]})
        return [event async for event in stream]

    assert_streamed(asyncio.run(events()))


def test_a_role_of_ones_own_is_reported():
    events = assert_vouches_for_nothing([ChatMessage(MUSING, role="critic")])
    assert of_kind(NotUnderstood, events)
