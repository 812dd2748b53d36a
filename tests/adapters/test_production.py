"""Each adapter with several workers, sub-agents, approvals and unusual ways to run a tool."""

import asyncio
import base64
from itertools import product

import agents
import fastmcp
import pydantic_ai
import pytest
from agents.testing import ScriptedModel, assistant_message, function_call
from fastmcp.server.transforms.search import RegexSearchTransform
from langchain.agents import create_agent
from langchain.agents.middleware import (
    HumanInTheLoopMiddleware,
    ModelCallLimitMiddleware,
    SummarizationMiddleware,
    dynamic_prompt,
)
from langchain.tools import tool
from langchain_core.messages import HumanMessage
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import Command
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import SimpleSpanProcessor
from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter
from pydantic_ai.messages import ModelMessagesTypeAdapter

from support.scripted_agents import (
    INVENTED,
    LIST,
    REAL,
    THREAD,
    TOOLS,
    TYPED,
    ask,
    cancel,
    cancel_order,
    cancelled,
    chat_model,
    list_orders,
    openai_agent,
    pydantic_agent,
)
from tooldeps.adapters.fastmcp import GuardServerMiddleware
from tooldeps.adapters.langchain import GuardMiddleware
from tooldeps.adapters.openai_agents import guard_agent
from tooldeps.adapters.opentelemetry import record_verdict


@pytest.fixture(autouse=True)
def fresh(monkeypatch):
    agents.set_tracing_disabled(True)
    monkeypatch.setenv("LANGSMITH_TRACING", "false")
    cancelled.clear()


def delegate_in_pydantic_ai(request, parent, child, guarded=True):
    async def ask_helper(input: str) -> str:
        """Ask a helper."""
        return (await pydantic_agent(child, guarded=guarded).run(input)).output

    asyncio.run(pydantic_agent(parent, [ask_helper, cancel_order]).run(request))


def delegate_in_langchain(request, parent, child, guarded=True):
    def ask_helper(input: str) -> str:
        """Ask a helper."""
        helper = create_agent(chat_model(*child), TOOLS, middleware=[GuardMiddleware()] * guarded)
        return helper.invoke({"messages": [input]})["messages"][-1].text

    tools = [ask_helper, cancel_order]
    agent = create_agent(chat_model(*parent), tools, middleware=[GuardMiddleware()])
    agent.invoke({"messages": [request]})


def delegate_in_openai_agents(request, parent, child, guarded=True):
    helper = openai_agent(child, name="helper")
    helper = (guard_agent(helper) if guarded else helper).as_tool("ask_helper", "Ask a helper.")
    agent = guard_agent(openai_agent(parent, [helper, cancel_order]))
    asyncio.run(agents.Runner.run(agent, request))


DELEGATIONS = [delegate_in_pydantic_ai, delegate_in_langchain, delegate_in_openai_agents]


@pytest.mark.parametrize("delegate", DELEGATIONS)
def test_only_real_ids_go_down_to_a_sub_agent(delegate):
    task = ask(f"Cancel {INVENTED} and {TYPED}")
    delegate(f"Cancel {TYPED} and my last order", [task], [cancel(INVENTED), cancel(TYPED)])
    assert cancelled == [TYPED]


@pytest.mark.parametrize(("delegate", "guarded"), [*product(DELEGATIONS, [True, False])])
def test_only_real_ids_come_up_from_a_sub_agent(delegate, guarded):
    parent = [ask("Find them"), cancel(INVENTED), cancel(REAL)]
    delegate("Cancel my orders", parent, [LIST, f"They are {INVENTED} and {REAL}"], guarded)
    assert cancelled == [REAL]


def test_pydantic_ai_knows_an_unguarded_sub_agent_by_its_usage():
    async def ask_helper(ctx: pydantic_ai.RunContext, input: str) -> str:
        """Ask a helper."""
        helper = pydantic_agent([f"It is {INVENTED}"], guarded=False)
        return (await helper.run(input, usage=ctx.usage)).output

    asyncio.run(
        pydantic_agent([ask("Find it"), cancel(INVENTED)], [ask_helper, cancel_order]).run("Go")
    )
    assert cancelled == []


def test_pydantic_ai_carries_the_ledger_to_another_worker_in_a_trimmed_history():
    earlier = asyncio.run(pydantic_agent([LIST]).run("Show my orders")).all_messages_json()
    first, *_, last = ModelMessagesTypeAdapter.validate_json(earlier)
    other = pydantic_agent([cancel(INVENTED), cancel(REAL)])
    asyncio.run(other.run("Cancel it", message_history=[first, last]))
    assert cancelled == [REAL]


@pytest.mark.parametrize("order", [1, -1])
def test_langchain_carries_the_ledger_to_another_worker_past_a_summary(order):
    saver = InMemorySaver()
    for request, steps in [
        (f"About {TYPED}", [LIST]),
        ("Go", map(cancel, [REAL, INVENTED, TYPED])),
    ]:
        summarise = SummarizationMiddleware(
            chat_model(*[f"It is about {INVENTED}"] * 9),
            trigger=("messages", 3),
            keep=("messages", 1),
        )
        middleware = [summarise, GuardMiddleware()][::order]
        agent = create_agent(chat_model(*steps), TOOLS, middleware=middleware, checkpointer=saver)
        agent.invoke({"messages": [request]}, THREAD)
    assert cancelled == [REAL, TYPED]


def test_openai_agents_and_fastmcp_share_the_ledger_through_a_store():
    async def work(steps):
        options = {"conversation": lambda _: "ada", "store": store}
        await agents.Runner.run(guard_agent(openai_agent(steps), **options), "Go")
        server = fastmcp.FastMCP("shop", tools=TOOLS)
        server.add_middleware(GuardServerMiddleware(store=store))
        async with fastmcp.Client(server) as client:
            for step in steps:
                await client.call_tool(*step, raise_on_error=False)

    store = {}
    asyncio.run(work([LIST]))
    asyncio.run(work([cancel(INVENTED), cancel(REAL)]))
    assert cancelled == [REAL, REAL]


@pytest.mark.parametrize("mode", ["batched", "per_call"])
@pytest.mark.parametrize("order", [1, -1])
def test_langchain_asks_only_about_sound_calls_and_takes_the_reviewers_id(order, mode):
    def worker(*steps):
        options = {"interrupt_mode": mode} if mode == "per_call" else {}
        approval = HumanInTheLoopMiddleware({"cancel_order": True}, **options)
        middleware = [approval, GuardMiddleware()][::order]
        return create_agent(chat_model(*steps), TOOLS, middleware=middleware, checkpointer=saver)

    saver = InMemorySaver()
    paused = worker(cancel(INVENTED), LIST, cancel(REAL)).invoke({"messages": ["Go"]}, THREAD)
    assert REAL in str(paused["__interrupt__"])
    assert paused["messages"][1].tool_calls[0]["name"] == "cancel_order"
    edit = {"type": "edit", "edited_action": {"name": "cancel_order", "args": cancel(TYPED)[1]}}
    worker().invoke(Command(resume=edit if mode == "per_call" else {"decisions": [edit]}), THREAD)
    assert cancelled == [TYPED]


def test_pydantic_ai_asks_only_about_sound_calls_and_takes_the_reviewers_id():
    def worker(*steps):
        tools = [list_orders, pydantic_ai.Tool(cancel_order, requires_approval=True)]
        return pydantic_agent(steps, tools, output_type=[str, pydantic_ai.DeferredToolRequests])

    paused = asyncio.run(worker(cancel(INVENTED), LIST, cancel(REAL)).run("Go"))
    (call,) = paused.output.approvals
    assert call.args == {"order_id": REAL}
    approval = pydantic_ai.ToolApproved(override_args={"order_id": TYPED})
    results = pydantic_ai.DeferredToolResults(approvals={call.tool_call_id: approval})
    asyncio.run(worker().run(message_history=paused.all_messages(), deferred_tool_results=results))
    assert cancelled == [TYPED]


def test_openai_agents_asks_only_about_sound_calls_and_checks_those_always_approved():
    async def talk():
        paused = await agents.Runner.run(agent, "Go")
        assert REAL in paused.interruptions[0].arguments
        state = paused.to_state()
        state.approve(paused.interruptions[0], always_approve=True)
        await agents.Runner.run(agent, state)

    agent = guard_agent(openai_agent([cancel(INVENTED), LIST, cancel(REAL), cancel(INVENTED)], []))
    agent.tools += [
        agents.function_tool(each, needs_approval=each is cancel_order) for each in TOOLS
    ]
    asyncio.run(talk())
    assert cancelled == [REAL]


def test_a_block_is_never_the_answer_of_a_tool_that_ends_the_run():
    steps = [cancel(INVENTED), LIST, cancel(REAL)]
    tools = [list_orders, tool(cancel_order, return_direct=True)]
    agent = create_agent(chat_model(*steps), tools, middleware=[GuardMiddleware()])
    assert agent.invoke({"messages": ["Go"]})["messages"][-1].text == "Done"
    stopping = openai_agent(steps, tool_use_behavior={"stop_at_tool_names": ["cancel_order"]})
    assert asyncio.run(agents.Runner.run(guard_agent(stopping), "Go")).final_output == "Done"
    steps = [("final_result", cancel(INVENTED)[1]), LIST, ("final_result", cancel(REAL)[1])]
    agent = pydantic_agent(steps, [list_orders], output_type=cancel_order)
    assert asyncio.run(agent.run("Go")).output == "Done"
    assert cancelled == [REAL] * 3


def test_a_model_that_repeats_a_blocked_call_meets_the_frameworks_limit():
    steps = [cancel(INVENTED)] * 20
    with pytest.raises(pydantic_ai.UnexpectedModelBehavior, match="retr"):
        asyncio.run(pydantic_agent(steps).run("Go"))
    with pytest.raises(agents.MaxTurnsExceeded):
        asyncio.run(agents.Runner.run(guard_agent(openai_agent(steps)), "Go"))
    middleware = [ModelCallLimitMiddleware(run_limit=3), GuardMiddleware()]
    state = create_agent(chat_model(*steps), TOOLS, middleware=middleware).invoke(
        {"messages": ["Go"]}
    )
    assert "limit" in state["messages"][-1].text
    assert cancelled == []


def test_pydantic_ai_checks_a_call_that_another_system_would_run():
    definition = pydantic_ai.Tool(cancel_order).tool_def
    agent = pydantic_agent(
        [cancel(INVENTED), LIST, cancel(REAL)],
        [list_orders],
        toolsets=[pydantic_ai.ExternalToolset([definition])],
        output_type=[str, pydantic_ai.DeferredToolRequests],
    )
    assert [call.args for call in asyncio.run(agent.run("Go")).output.calls] == [cancel(REAL)[1]]


def test_what_the_application_supplies_counts():
    agent = pydantic_agent(map(cancel, [REAL, INVENTED, TYPED]))
    agent.state(authority="operator", key="open")(lambda: {"order_id": REAL})
    asyncio.run(agent.run(["Go", pydantic_ai.BinaryContent(TYPED.encode(), media_type="text/csv")]))

    middleware = [GuardMiddleware(), dynamic_prompt(lambda _: f"On screen: {REAL}")]
    model = chat_model(*map(cancel, [REAL, INVENTED, TYPED]))
    file = {"type": "file", "base64": base64.b64encode(TYPED.encode()).decode()}
    message = HumanMessage([file | {"mime_type": "text/plain"}])
    create_agent(model, TOOLS, middleware=middleware).invoke({"messages": [message]})
    assert cancelled == [REAL, TYPED] * 2


def test_openai_agents_keeps_ids_across_a_handoff_that_nests_the_history():
    clerk = guard_agent(openai_agent(map(cancel, [INVENTED, REAL, TYPED]), [cancel_order]))
    steps = [LIST, ("transfer_to_clerk", {})]
    desk = guard_agent(openai_agent(steps, [list_orders], "desk", handoffs=[clerk]))
    config = agents.RunConfig(nest_handoff_history=True)
    asyncio.run(agents.Runner.run(desk, f"Cancel the cake and {TYPED}", run_config=config))
    assert cancelled == [REAL, TYPED]


def test_openai_agents_tells_apart_tools_of_one_name_in_two_namespaces():
    tools = [
        each
        for name in ("bakery", "dairy")
        for each in agents.tool_namespace(
            name=name, description=name, tools=[*map(agents.function_tool, TOOLS)]
        )
    ]
    calls = enumerate([LIST, cancel(INVENTED), cancel(REAL)])
    steps = [[function_call(*call, call_id=f"n{n}", namespace="dairy")] for n, call in calls]
    agent = agents.Agent(
        "clerk", tools=tools, model=ScriptedModel([*steps, [assistant_message("Bye")]])
    )
    asyncio.run(agents.Runner.run(guard_agent(agent), "Go"))
    assert cancelled == [REAL]


def test_fastmcp_guards_tools_behind_a_search():
    async def talk():
        async with fastmcp.Client(server) as client:
            for name, arguments in (cancel(INVENTED), LIST, cancel(REAL)):
                wrapped = {"name": name, "arguments": arguments}
                await client.call_tool("call_tool", wrapped, raise_on_error=False)
            await client.call_tool(*cancel(INVENTED), raise_on_error=False)

    server = fastmcp.FastMCP("shop", tools=TOOLS, transforms=[RegexSearchTransform()])
    server.add_middleware(GuardServerMiddleware())
    asyncio.run(talk())
    assert cancelled == [REAL]


def test_each_verdict_is_a_span_with_no_value_in_it(monkeypatch):
    provider, exporter = TracerProvider(), InMemorySpanExporter()
    provider.add_span_processor(SimpleSpanProcessor(exporter))
    monkeypatch.setattr("opentelemetry.trace.get_tracer", provider.get_tracer)
    middleware = [GuardMiddleware(on_verdict=record_verdict)]
    create_agent(chat_model(cancel(INVENTED), LIST), TOOLS, middleware=middleware).invoke(
        {"messages": ["Go"]}
    )
    spans = exporter.get_finished_spans()
    assert [span.attributes["tooldeps.status"] for span in spans] == ["block", "ok"]
    assert INVENTED not in spans[0].to_json()
