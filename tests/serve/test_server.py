"""The real MCP client against `tooldeps serve` in another process."""

import asyncio
import sys

import pytest
from mcp import Client, StdioServerParameters

from support.graphs import office
from tooldeps.graph.write import write_graph

REPLY = {"tool": "reply_to_thread", "arguments": {"thread_id": "t-1", "body": "Yes"}}
LISTED = {"tool": "list_threads", "arguments": {}, "result": [{"id": "t-1"}]}
CALLS = {
    "search": ("search", {"request": "write back to the plumber", "k": 2}),
    "needs": ("needs", {"tool": "delete_event", "have": ["calendarId"]}),
    "schema": ("schema", {"tool": "reply_to_thread"}),
    "invented": ("check", {**REPLY, "conversation": "Write back to the plumber"}),
    "grounded": ("check", {**REPLY, "conversation": ["Write back to the plumber", LISTED]}),
    "typo": ("needs", {"tool": "delete_evnt"}),
    "bad budget": ("search", {"request": "mail", "k": 0}),
}


def talk(folder, calls):
    arguments = ["-m", "tooldeps", "serve", "--no-model", "--graph", str(folder)]

    async def session():
        async with Client(StdioServerParameters(command=sys.executable, args=arguments)) as client:
            replies = await asyncio.gather(*(client.call_tool(*call) for call in calls.values()))
            return {"tools": await client.list_tools(), **dict(zip(calls, replies, strict=True))}

    return asyncio.run(session())


@pytest.fixture(scope="module")
def replies(tmp_path_factory):
    folder = tmp_path_factory.mktemp("graph")
    write_graph(office(), folder)
    return talk(folder, CALLS)


def test_it_offers_four_described_read_only_tools(replies):
    tools = replies["tools"].tools
    assert [tool.name for tool in tools] == ["search", "needs", "schema", "check"]
    assert all(tool.description and tool.annotations.read_only_hint for tool in tools)


def test_search_returns_the_tool_its_lookup_and_their_summaries(replies):
    tools = replies["search"].structured_content["tools"]
    assert [tool["slug"] for tool in tools] == ["reply_to_thread", "list_threads"]
    assert tools[0]["summary"] == "Reply in an email thread"


def test_needs_returns_the_chain(replies):
    steps = replies["needs"].structured_content["steps"]
    assert [step["tool"] for step in steps] == ["list_events", "delete_event"]


def test_schema_returns_inputs_and_producers(replies):
    schema = replies["schema"].structured_content
    assert schema["inputSchema"]["required"] == ["thread_id", "body"]
    assert schema["producers"] == {"thread_id": ["list_threads"]}


def test_check_blocks_an_id_until_a_result_holds_it(replies):
    assert "Call list_threads first" in replies["invented"].structured_content["message"]
    assert replies["grounded"].structured_content["status"] == "ok"


def test_a_mistake_comes_back_as_an_error_that_a_model_can_mend(replies):
    assert replies["typo"].is_error
    assert "Did you mean 'delete_event'" in replies["typo"].content[0].text
    assert replies["bad budget"].is_error


def test_without_tools_json_only_schema_fails(tmp_path):
    write_graph(office(), tmp_path)
    (tmp_path / "tools.json").unlink()
    replies = talk(tmp_path, {name: CALLS[name] for name in ("schema", "search")})
    assert "tooldeps build" in replies["schema"].content[0].text
    assert replies["search"].structured_content["tools"][0]["slug"] == "reply_to_thread"
