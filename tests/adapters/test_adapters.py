"""Each adapter, through its real framework with a scripted model."""

import asyncio
import logging
import subprocess
import sys
from dataclasses import dataclass, field
from typing import Annotated

import agents
import fastmcp
import pydantic_ai
import pytest
from agents.mcp import MCPServerStdio
from agents.testing import ScriptedModel, assistant_message, function_call
from langchain.agents import create_agent
from langchain.agents.middleware import TodoListMiddleware, before_model
from langchain.tools import InjectedToolCallId, ToolRuntime, tool
from langchain_core.language_models.fake_chat_models import GenericFakeChatModel
from langchain_core.messages import AIMessage, HumanMessage, RemoveMessage, ToolMessage
from langgraph.checkpoint.memory import InMemorySaver
from pydantic_ai.models.function import FunctionModel

import tooldeps
from tooldeps.adapters.fastmcp import GuardServerMiddleware
from tooldeps.adapters.langchain import GuardMiddleware
from tooldeps.adapters.openai_agents import guard_agent
from tooldeps.adapters.pydantic_ai import GuardCapability
from tooldeps.retrieval.embedding import MODEL_VARIABLE

REAL, INVENTED, BUYER = "ord_81KQ", "ord_55ZZ", "cus_77AB"
LIST = ("list_orders", {})


def cancel(order_id):
    return "cancel_order", {"order_id": order_id}


@pytest.fixture(autouse=True)
def offline(monkeypatch):
    agents.set_tracing_disabled(True)
    monkeypatch.setenv("LANGSMITH_TRACING", "false")
    monkeypatch.setenv(MODEL_VARIABLE, "off")


@dataclass
class Shop:
    cancelled: list = field(default_factory=list)
    replies: list = field(default_factory=list)  # what the model was told
    offered: list = field(default_factory=list)  # the tools' names at each step

    def functions(self):
        def list_orders() -> dict:
            """List the orders."""
            return {"orders": [{"id": REAL, "customer_id": BUYER}]}

        def get_order(order_id: str) -> dict:
            """Get an order."""
            if order_id == INVENTED:
                raise ValueError("no such order")
            return {"id": order_id, "state": "open"}

        def cancel_order(order_id: str, customer_id: str | None = None) -> str:
            """Cancel an order."""
            self.cancelled.append(order_id)
            return "Done"

        def get_forecast(city: str) -> str:
            """Get the weather forecast for a city."""
            return "Rain"

        def translate_text(text: str) -> str:
            """Translate a text into French."""
            return text

        return [list_orders, get_order, cancel_order, get_forecast, translate_text]


def pydantic_agent(shop, calls, system="Be brief.", more=(), **options):
    script = iter(calls)

    def model(messages, info):
        shop.offered.append({each.name for each in info.function_tools})
        shop.replies += [p.content for p in messages[-1].parts if hasattr(p, "tool_name")]
        call = next(script, None)
        part = pydantic_ai.ToolCallPart(*call) if call else pydantic_ai.TextPart("Bye")
        return pydantic_ai.ModelResponse([part])

    return pydantic_ai.Agent(
        FunctionModel(model),
        instructions=system,
        tools=shop.functions(),
        capabilities=[*more, GuardCapability(**options)],
    )


def with_pydantic_ai(shop, request, calls, **options):
    asyncio.run(pydantic_agent(shop, calls, **options).run(request))


def langchain_agent(shop, calls, system="Be brief.", more=(), saver=None, **options):
    class Model(GenericFakeChatModel):
        def bind_tools(self, tools, **_):
            shop.offered.append({each.name for each in tools})
            return self

    steps = [
        AIMessage("", tool_calls=[{"name": call[0], "args": call[1], "id": f"c{n}"}])
        if call
        else "Bye"
        for n, call in enumerate([*calls, None])
    ]
    return create_agent(
        Model(messages=iter(steps)),
        shop.functions(),
        system_prompt=system,
        middleware=[*more, GuardMiddleware(**options)],
        checkpointer=saver,
    )


def with_langchain(shop, request, calls, **options):
    state = langchain_agent(shop, calls, **options).invoke({"messages": [request]})
    shop.replies += [each.content for each in state["messages"] if isinstance(each, ToolMessage)]


def with_async_langchain(shop, request, calls, **options):
    state = asyncio.run(langchain_agent(shop, calls, **options).ainvoke({"messages": [request]}))
    shop.replies += [each.content for each in state["messages"] if isinstance(each, ToolMessage)]


def scripted(calls):
    return ScriptedModel(
        [function_call(*call, call_id=f"c{n}") if call else assistant_message("Bye")]
        for n, call in enumerate([*calls, None])
    )


def openai_agent(shop, calls, system="Be brief.", hooks=None, **options):
    tools = [agents.function_tool(each) for each in shop.functions()]
    model = scripted(calls)
    agent = agents.Agent(name="clerk", instructions=system, tools=tools, model=model, hooks=hooks)
    return guard_agent(agent, **options)


def with_openai_agents(shop, request, calls, **options):
    agent = openai_agent(shop, calls, **options)
    result = asyncio.run(agents.Runner.run(agent, request))
    shop.offered += [{each.name for each in call.tools} for call in agent.model.calls]
    shop.replies += [each.output for each in result.new_items if hasattr(each, "output")]


def with_fastmcp(shop, _, calls, **options):
    server = fastmcp.FastMCP("shop", tools=shop.functions())
    server.resource("shop://archive")(lambda: "Archived: ord_10AA")
    server.add_middleware(GuardServerMiddleware(**options))

    async def talk():
        async with fastmcp.Client(server) as client:
            for call in calls:
                if isinstance(call, str):
                    await client.read_resource(call)
                else:
                    result = await client.call_tool(*call, raise_on_error=False)
                    shop.replies.append(result.content[0].text)

    asyncio.run(talk())


AGENTS = [with_pydantic_ai, with_langchain, with_async_langchain, with_openai_agents]
every_agent = pytest.mark.parametrize("run", AGENTS)
every_framework = pytest.mark.parametrize("run", [*AGENTS, with_fastmcp])


@every_framework
def test_only_the_real_id_reaches_the_tool_and_the_model_is_told_what_to_call(run):
    calls = [cancel(INVENTED), cancel(INVENTED), LIST, cancel(BUYER), cancel(REAL)]
    run(shop := Shop(), "Cancel my last order", calls)
    assert shop.cancelled == [REAL]
    assert "Call list_orders" in shop.replies[0]
    assert "another kind of thing: customer" in shop.replies[3]


@every_agent
def test_the_user_and_the_system_prompt_may_give_an_id(run):
    calls = [cancel("ord_11AA"), cancel("ord_22BB")]
    run(shop := Shop(), "Cancel ord_11AA and the open one", calls, system="Open: ord_22BB")
    assert shop.cancelled == ["ord_11AA", "ord_22BB"]


@every_framework
def test_watching_logs_what_would_be_blocked_without_its_value(run, caplog):
    verdicts = []
    with caplog.at_level(logging.WARNING, "tooldeps.guard"):
        run(shop := Shop(), "Cancel it", [cancel(INVENTED)], watch=True, on_verdict=verdicts.append)
    assert shop.cancelled == [INVENTED]
    assert [verdict.status for verdict in verdicts] == ["block"]
    assert "would block cancel_order" in caplog.text
    assert INVENTED not in caplog.text


@every_framework
def test_a_graph_may_come_from_a_folder_and_a_tool_that_it_lacks_passes(run, tmp_path):
    shop = Shop()
    tooldeps.build([f for f in shop.functions() if f.__name__ != "get_order"], out=tmp_path)
    (tmp_path / "tools.json").unlink()
    calls = [("get_order", {"order_id": "ord_33CC"}), cancel(INVENTED)]
    run(shop, "Cancel it", calls, graph=tmp_path)
    assert "open" in str(shop.replies[0])
    assert shop.cancelled == []


@every_agent
def test_narrowing_offers_the_tools_for_the_request_with_their_lookups(run):
    run(shop := Shop(), "Cancel my order", [LIST, cancel(REAL)], narrow=2)
    assert shop.offered[0] == shop.offered[-1] == {"cancel_order", "list_orders"}
    assert shop.cancelled == [REAL]


@every_agent
def test_a_request_that_finds_nothing_keeps_every_tool(run):
    run(shop := Shop(), "Bonjour", [], narrow=2)
    assert len(shop.offered[0]) == 5


def test_one_agent_keeps_its_conversations_apart():
    calls = [LIST, None, cancel(REAL)]
    shops = [Shop(), Shop(), Shop()]
    first, second, third = (
        make(shop, calls)
        for make, shop in zip((pydantic_agent, langchain_agent, openai_agent), shops, strict=True)
    )
    for request in ("Show my orders", "Cancel it"):
        asyncio.run(first.run(request))
        second.invoke({"messages": [request]})
        asyncio.run(agents.Runner.run(third, request))
    assert [shop.cancelled for shop in shops] == [[], [], []]


def test_pydantic_ai_remembers_a_result_that_the_history_has_lost():
    agent = pydantic_agent(shop := Shop(), [LIST, None, cancel(REAL)])
    earlier = asyncio.run(agent.run("Show my orders")).all_messages()
    asyncio.run(agent.run("Cancel it", message_history=[earlier[0], earlier[-1]]))
    assert shop.cancelled == [REAL]


def test_langchain_remembers_a_result_that_the_history_has_lost():
    @before_model
    def trim(state, runtime):
        if isinstance(state["messages"][-1], HumanMessage):
            return {"messages": [RemoveMessage(each.id) for each in state["messages"][:-1]]}
        return None

    calls = [LIST, None, cancel(REAL)]
    agent = langchain_agent(shop := Shop(), calls, more=[trim], saver=InMemorySaver())
    for request in ("Show my orders", "Cancel it"):
        state = agent.invoke({"messages": [request]}, {"configurable": {"thread_id": "1"}})
    assert state["messages"][0].content == "Cancel it"
    assert shop.cancelled == [REAL]


def test_langchain_lets_through_the_tools_of_other_middleware():
    todos = {"todos": [{"content": "Look it up", "status": "pending"}]}
    with_langchain(shop := Shop(), "Plan", [("write_todos", todos)], more=[TodoListMiddleware()])
    assert "Look it up" in shop.replies[0]


def test_openai_agents_joins_runs_by_a_key_and_keeps_the_agents_own_hooks():
    heard = []

    class Hooks(agents.AgentHooks):
        async def on_llm_start(self, *_):
            heard.append("model")

        async def on_tool_end(self, *_):
            heard.append("tool")

    calls = [LIST, None, cancel(REAL)]
    agent = openai_agent(shop := Shop(), calls, hooks=Hooks(), conversation=lambda c: c.context)
    for request in ("Show my orders", "Cancel it"):
        asyncio.run(agents.Runner.run(agent, request, context="ada"))
    assert shop.cancelled == [REAL]
    assert heard == ["model", "tool", "model"] * 2


def test_openai_agents_guards_a_streamed_run():
    async def stream(agent):
        async for _ in agents.Runner.run_streamed(agent, "Cancel my order").stream_events():
            pass

    calls = [cancel(INVENTED), LIST, cancel(REAL)]
    asyncio.run(stream(openai_agent(shop := Shop(), calls, narrow=2)))
    assert shop.cancelled == [REAL]


def test_openai_agents_makes_an_approved_call_when_the_run_resumes():
    agent = openai_agent(shop := Shop(), [LIST, cancel(REAL)], narrow=2)
    next(each for each in agent.tools if each.name == "cancel_order").needs_approval = True

    async def approve():
        paused = await agents.Runner.run(agent, "Cancel my order")
        state = await agents.RunState.from_json(agent, paused.to_state().to_json())
        state.approve(state.get_interruptions()[0])
        await agents.Runner.run(agent, state)

    asyncio.run(approve())
    assert shop.cancelled == [REAL]


SERVER = """
from mcp.server.mcpserver import MCPServer
server = MCPServer("shop")
@server.tool()
def list_orders() -> str:
    return "Order ID: ord_81KQ"
@server.tool()
def cancel_order(order_id: str) -> str:
    return "Done"
server.run()
"""


def test_openai_agents_guards_the_tools_of_an_mcp_server():
    async def talk():
        command = {"command": sys.executable, "args": ["-c", SERVER]}
        async with MCPServerStdio(command, client_session_timeout_seconds=120) as server:
            model = scripted([cancel(INVENTED), LIST, cancel(REAL)])
            agent = guard_agent(agents.Agent(name="clerk", mcp_servers=[server], model=model))
            return await agents.Runner.run(agent, "Cancel my order")

    replies = [
        str(each.output) for each in asyncio.run(talk()).new_items if hasattr(each, "output")
    ]
    assert "Call list_orders" in replies[0]
    assert "Done" in replies[2]


def test_fastmcp_takes_an_id_that_a_read_or_a_resource_has_shown_to_be_real():
    calls = [("get_order", {"order_id": each}) for each in (INVENTED, "ord_33CC")]
    calls += ["shop://archive", cancel(INVENTED), cancel("ord_33CC"), cancel("ord_10AA")]
    with_fastmcp(shop := Shop(), "", calls)
    assert shop.cancelled == ["ord_33CC", "ord_10AA"]
    assert "pass it as `order_id` to get_order" in shop.replies[2]


def pydantic_close(ctx: pydantic_ai.RunContext[int], order_id: str, note: str | None = None):
    """Close an order."""


def langchain_close(
    order_id: str,
    runtime: ToolRuntime,
    call_id: Annotated[str, InjectedToolCallId],
    note: str | None = None,
):
    """Close an order."""


def openai_close(ctx: agents.RunContextWrapper[int], order_id: str, note: str | None = None):
    """Close an order."""


def fastmcp_close(order_id: str, note: str | None = None, ctx: fastmcp.Context | None = None):
    """Close an order."""


@pytest.mark.parametrize(
    ("function", "wrap"),
    [
        (pydantic_close, pydantic_ai.Tool),
        (pydantic_close, lambda each: pydantic_ai.FunctionToolset([each])),
        (langchain_close, tool),
        (openai_close, agents.function_tool),
        (fastmcp_close, fastmcp.tools.Tool.from_function),
    ],
)
def test_build_takes_a_frameworks_tool_or_its_function_without_the_context(function, wrap):
    for source in (function, wrap(function)):
        graph = tooldeps.build([source])
        inputs = {entry.name: entry.required for entry in graph.node(function.__name__).inputs}
        assert inputs == {"order_id": True, "note": False}
        assert graph.tools[function.__name__].description == "Close an order."


def test_a_wrong_option_fails_at_once():
    with pytest.raises(TypeError, match="wach"):
        GuardMiddleware(wach=True)
    with pytest.raises(tooldeps.TooldepsError, match="narrow"):
        GuardCapability(narrow=True)


def test_a_missing_framework_is_told_with_its_extra():
    code = "import sys; sys.modules['fastmcp'] = None; import tooldeps.adapters.fastmcp"
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert "tooldeps[fastmcp]" in done.stderr
