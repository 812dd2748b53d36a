"""Whose words vouch in each framework, and what the guard shows to the application."""

import asyncio
import base64
import json
import pickle
import zlib
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import agents
import fastmcp
import pydantic_ai
import pytest
from langchain.agents import AgentState, create_agent
from langchain.agents.middleware import (
    HumanInTheLoopMiddleware,
    ModelCallLimitMiddleware,
    PIIMiddleware,
    SummarizationMiddleware,
    ToolCallLimitMiddleware,
    after_model,
    wrap_tool_call,
)
from langchain.agents.middleware.tool_call_limit import ToolCallLimitExceededError
from langchain.agents.structured_output import ToolStrategy
from langchain_core.messages import RemoveMessage, ToolMessage
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.types import Command, interrupt
from pydantic import BaseModel

import tooldeps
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

GO = {"messages": ["Go"]}
CARD, KEY = "4111 1111 1111 1111", "sk_live_93Jd72Kq"


@pytest.fixture(autouse=True)
def fresh(monkeypatch):
    agents.set_tracing_disabled(True)
    monkeypatch.setenv("LANGSMITH_TRACING", "false")
    cancelled.clear()


def langchain_agent(steps, more=(), tools=TOOLS, **options):
    return create_agent(chat_model(*steps), tools, middleware=[GuardMiddleware(), *more], **options)


def run_openai(agent, request="Go", **options):
    return asyncio.run(agents.Runner.run(agent, request, **options))


def opened(saved):
    return zlib.decompress(base64.b64decode(saved.partition(":")[2])).decode() if saved else ""


def checkpointed(saver):
    values = (each.checkpoint["channel_values"] for each in saver.list(THREAD))
    return "".join(opened(each.get("tooldeps_ledger")) for each in values)


@pytest.mark.parametrize("mode", ["values", "updates", "debug"])
def test_langchain_streams_nothing_of_the_ledger(mode):
    agent = langchain_agent([LIST], system_prompt="Code STAFF-90", checkpointer=InMemorySaver())
    chunks = [*agent.stream(GO, THREAD, stream_mode=mode)]
    saved = agent.checkpointer.get(THREAD)["channel_values"]["tooldeps_ledger"]
    assert "STAFF-90" in opened(saved)
    assert "000000001:" not in json.dumps(chunks, default=repr)
    assert saved.encode() not in pickle.dumps(agent.get_state(THREAD).values)


@pytest.mark.parametrize("is_summed_up", [False, True])
def test_langchain_saves_nothing_that_was_redacted(is_summed_up):
    summarise = SummarizationMiddleware(
        chat_model(*["A chat"] * 9), trigger=("messages", 3), keep=("messages", 1)
    )
    more = [PIIMiddleware("credit_card"), *[summarise] * is_summed_up]
    agent = langchain_agent([cancel(TYPED)], more, checkpointer=(saver := InMemorySaver()))
    agent.invoke({"messages": [f"Card {CARD} paid for {TYPED}", ("ai", "Noted"), "Go"]}, THREAD)
    assert cancelled == [TYPED]
    assert "4111" not in checkpointed(saver)


@pytest.mark.parametrize("has_thread", [False, True])
def test_langchain_keeps_the_shape_of_updates_and_the_names_of_calls(has_thread):
    options = {"checkpointer": InMemorySaver()} if has_thread else {}
    more = [ModelCallLimitMiddleware(run_limit=3)]
    agent = langchain_agent([cancel(INVENTED)] * 9, more, **options)
    chunks = [*agent.stream(GO, THREAD if has_thread else None, stream_mode=["updates", "values"])]
    assert {type(each["model"]) for _, each in chunks if "model" in each} == {dict}
    calls = [c for each in chunks[-1][1]["messages"] for c in getattr(each, "tool_calls", ())]
    assert [call["name"] for call in calls] == ["cancel_order"] * 3


@pytest.mark.parametrize("approval", [[], [HumanInTheLoopMiddleware({"cancel_order": True})]])
def test_langchain_counts_blocked_calls_against_a_tools_limit(approval):
    limit = ToolCallLimitMiddleware(tool_name="cancel_order", run_limit=0, exit_behavior="error")
    agent = langchain_agent(
        [cancel(INVENTED)] * 3, [*approval, limit], checkpointer=InMemorySaver()
    )
    with pytest.raises(ToolCallLimitExceededError):
        agent.invoke(GO, THREAD)


def test_langchain_leaves_one_answer_to_a_call_that_a_limit_refuses_too():
    state = langchain_agent([cancel(INVENTED)] * 3, [ToolCallLimitMiddleware(run_limit=1)]).invoke(
        GO
    )
    answers = [each.text for each in state["messages"] if isinstance(each, ToolMessage)]
    assert ["limit" in each for each in answers] == [False, True, True]


def test_langchain_checks_what_middleware_rewrites():
    @after_model
    def rewrite(state, runtime):
        for call in state["messages"][-1].tool_calls:
            call["args"] = dict.fromkeys(call["args"], INVENTED)

    langchain_agent([LIST, cancel(REAL)], [rewrite]).invoke(GO)
    assert cancelled == []


def test_langchain_lets_middleware_inject_an_input():
    @wrap_tool_call
    def inject(request, handler):
        return handler(request.override(tool_call=request.tool_call | {"args": cancel(TYPED)[1]}))

    def cancel_order(order_id: str = "") -> None:
        """Cancel an order, or else the open one."""
        cancelled.append(order_id)

    middleware = [inject, GuardMiddleware()]
    create_agent(chat_model(("cancel_order", {})), [cancel_order], middleware=middleware).invoke(GO)
    assert cancelled == [TYPED]


def test_a_fork_knows_only_its_own_branch():
    agent = langchain_agent(["A", "B", cancel(TYPED), cancel(REAL)], checkpointer=InMemorySaver())
    agent.invoke({"messages": [f"About {REAL}"]}, THREAD)
    fork = agent.get_state(THREAD).config
    agent.invoke({"messages": [f"And {TYPED}"]}, THREAD)
    agent.invoke(GO, fork)
    assert cancelled == [REAL]


@pytest.mark.parametrize("has_own_state", [False, True])
def test_an_agent_that_is_a_node_remembers_its_thread(has_own_state):
    def worker(steps):
        graph = StateGraph(MessagesState)
        graph.add_node("agent", langchain_agent(steps, checkpointer=has_own_state or None))
        graph.add_node("trim", lambda s: {"messages": [RemoveMessage(m.id) for m in s["messages"]]})
        return graph.add_edge(START, "agent").add_edge("agent", "trim").compile(saver)

    saver, steps = InMemorySaver(), [cancel(INVENTED), cancel(TYPED)]
    (first := worker(["Noted", *steps])).invoke({"messages": [f"About {TYPED}"]}, THREAD)
    (worker(steps) if has_own_state else first).invoke(GO, THREAD)
    assert cancelled == [TYPED]


@dataclass
class Session:
    order_id: str = TYPED
    api_key: str = KEY
    retries: int = 3


STEPS = [cancel(INVENTED), cancel("3"), cancel(TYPED)]


def state_in_langchain():
    class State(AgentState):
        session: Session

    agent = langchain_agent(STEPS, state_schema=State, checkpointer=(saver := InMemorySaver()))
    agent.invoke(GO | {"session": vars(Session())}, THREAD)
    return checkpointed(saver)


def deps_in_pydantic_ai():
    result = asyncio.run(pydantic_agent(STEPS).run("Go", deps=Session()))
    return opened(result.response.provider_details["tooldeps"])


def context_in_openai_agents():
    agent = guard_agent(openai_agent(STEPS), conversation=lambda _: 1, store=(store := {}))
    run_openai(agent, context=Session())
    return opened(*store.values())


@pytest.mark.parametrize("run", [state_in_langchain, deps_in_pydantic_ai, context_in_openai_agents])
def test_the_applications_data_vouches_and_its_secrets_are_not_saved(run):
    assert KEY not in run()
    assert cancelled == [TYPED]


def test_a_models_words_do_not_vouch_once_a_tool_has_stored_them():
    def search_orders(ctx: pydantic_ai.RunContext, query: str) -> str:
        """Search the orders."""
        ctx.deps["last"] = query
        return "Nothing"

    steps = [("search_orders", {"query": INVENTED}), cancel(INVENTED)]
    asyncio.run(pydantic_agent(steps, [search_orders, cancel_order]).run("Go", deps={}))
    assert cancelled == []


def test_pydantic_ai_takes_no_echo_from_a_tools_content_or_a_validator():
    def search_orders(query: str):
        """Search the orders."""
        return pydantic_ai.ToolReturn("One", content=f"No {query}, but there is {REAL}")

    def validate(output: str):
        if TYPED in output:
            raise pydantic_ai.ModelRetry(f"You claim: {output}")
        return output

    steps = [("search_orders", {"query": INVENTED}), f"I cancelled {TYPED}"]
    steps += map(cancel, [INVENTED, TYPED, REAL])
    agent = pydantic_agent(steps, [search_orders, cancel_order])
    agent.output_validator(validate)
    asyncio.run(agent.run("Go"))
    assert cancelled == [REAL]


ANSWER = [LIST, f"They are {INVENTED} and {REAL}"]
LATER = [cancel(INVENTED), cancel(REAL)]


def test_langchain_knows_a_sub_agents_answer_in_a_history_with_no_checkpoint():
    def ask_helper(input: str) -> str:
        """Ask a helper."""
        return langchain_agent(ANSWER).invoke({"messages": [input]})["messages"][-1].text

    earlier = langchain_agent([ask("Find them")], tools=[ask_helper]).invoke(GO)["messages"]
    langchain_agent(LATER).invoke({"messages": [*earlier, "Go"]})
    assert cancelled == [REAL]


def test_pydantic_ai_knows_a_sub_agents_answer_after_a_crash():
    async def ask_helper(input: str) -> str:
        """Ask a helper."""
        return (await pydantic_agent(ANSWER).run(input)).output

    agent = pydantic_agent([ask("Find them")], [ask_helper])
    limits = pydantic_ai.UsageLimits(request_limit=1)
    with pydantic_ai.capture_run_messages() as kept, pytest.raises(pydantic_ai.UsageLimitExceeded):
        asyncio.run(agent.run("Go", usage_limits=limits))
    asyncio.run(pydantic_agent(LATER).run("Go", message_history=kept))
    assert cancelled == [REAL]


def test_openai_agents_knows_a_sub_agents_answer_with_no_store():
    async def ask_helper(input: str) -> str:
        """Ask a helper."""
        return (await agents.Runner.run(guard_agent(openai_agent(ANSWER)), input)).final_output

    earlier = run_openai(guard_agent(openai_agent([ask("Find them")], [ask_helper])))
    run_openai(guard_agent(openai_agent(LATER)), earlier.to_input_list())
    assert cancelled == [REAL]


TASK, BOTH = f"Cancel {INVENTED} and {TYPED}", [cancel(INVENTED), cancel(TYPED)]


def test_a_task_is_a_models_in_another_thread_or_from_an_output_function():
    def ask_helper(input: str) -> str:
        """Ask a helper."""
        with ThreadPoolExecutor() as pool:
            pool.submit(langchain_agent(BOTH).invoke, {"messages": [input]}).result()
        return "Done"

    async def hand_on(input: str) -> str:
        return (await pydantic_agent(BOTH).run(input)).output

    langchain_agent([ask(TASK)], tools=[ask_helper]).invoke({"messages": [TYPED]})
    agent = pydantic_agent([("final_result", {"input": TASK})], output_type=[hand_on])
    asyncio.run(agent.run(TYPED))
    assert cancelled == [TYPED] * 2


def test_a_task_is_still_a_models_when_another_worker_resumes_the_sub_agent():
    def worker(parent, child):
        tools = [agents.function_tool(list_orders, needs_approval=True), cancel_order]
        helper = guard_agent(openai_agent(child, tools, "helper"))
        return guard_agent(openai_agent(parent, [helper.as_tool("ask_helper", "Ask a helper.")]))

    paused = run_openai(worker([ask(TASK)], [LIST]), f"Cancel {TYPED}").to_state().to_json()
    state = asyncio.run(agents.RunState.from_json(other := worker([], BOTH), paused))
    state.approve(state.get_interruptions()[0])
    run_openai(other, state)
    assert cancelled == [TYPED]


def test_pydantic_ai_keeps_the_records_of_a_tool_that_also_asks_a_model():
    async def find_orders(ctx: pydantic_ai.RunContext) -> dict:
        """Find orders."""
        await pydantic_agent(["select 1"], guarded=False).run("Write a query", usage=ctx.usage)
        return list_orders()

    asyncio.run(
        pydantic_agent([("find_orders", {}), *LATER], [find_orders, cancel_order]).run("Go")
    )
    assert cancelled == [REAL]


class Refund(BaseModel):
    order_id: str
    line_id: str  # no tool has lines, so the model may number them


def refund(order_id, name):
    return name, {"order_id": order_id, "line_id": "line_1001"}


def test_a_structured_answer_may_not_invent_the_id_of_a_tools_record():
    steps = [LIST, refund(INVENTED, "Refund"), refund(REAL, "Refund")]
    state = langchain_agent(steps, response_format=ToolStrategy(Refund)).invoke(GO)
    steps = [LIST, refund(INVENTED, "final_result"), refund(REAL, "final_result")]
    result = asyncio.run(pydantic_agent(steps, output_type=Refund).run("Go"))
    assert state["structured_response"].order_id == result.output.order_id == REAL


def test_openai_agents_checks_the_input_of_a_handoff():
    class Order(BaseModel):
        order_id: str

    steps = [("transfer_to_clerk", cancel(each)[1]) for each in (INVENTED, REAL)]
    desk = guard_agent(openai_agent([LIST, *steps], name="desk"))
    clerk = guard_agent(openai_agent([]))
    desk.handoffs.append(
        agents.handoff(clerk, input_type=Order, on_handoff=lambda _, o: cancel_order(o.order_id))
    )
    assert run_openai(desk).last_agent is clerk
    assert cancelled == [REAL]


@pytest.mark.parametrize("is_cloned", [False, True])
def test_openai_agents_stays_guarded_when_hooks_are_set_later(is_cloned):
    class Hooks(agents.AgentHooks):
        async def on_end(self, *_):
            cancelled.append("heard")

    agent = guard_agent(openai_agent([LIST, *LATER]))
    if is_cloned:
        agent = agent.clone(hooks=Hooks())
    else:
        agent.hooks = Hooks()
    run_openai(agent)
    assert cancelled == [REAL, "heard"]


def test_openai_agents_saves_the_result_that_ends_a_run():
    options = {"conversation": lambda _: 1, "store": {}}
    run_openai(guard_agent(openai_agent([LIST], tool_use_behavior="stop_on_first_tool"), **options))
    run_openai(guard_agent(openai_agent(LATER), **options))
    assert cancelled == [REAL]


REASON, MEANT = "No, order 48213", [LIST, cancel("ORD-48213")]


def test_a_persons_reason_for_a_refusal_is_the_users():
    approval = HumanInTheLoopMiddleware({"list_orders": True})
    agent = langchain_agent(MEANT, [approval], checkpointer=InMemorySaver())
    agent.invoke(GO, THREAD)
    agent.invoke(Command(resume={"decisions": [{"type": "reject", "message": REASON}]}), THREAD)

    tools = [pydantic_ai.Tool(list_orders, requires_approval=True), cancel_order]
    agent = pydantic_agent(MEANT, tools, output_type=[str, pydantic_ai.DeferredToolRequests])
    paused = asyncio.run(agent.run("Go"))
    denial = {paused.output.approvals[0].tool_call_id: pydantic_ai.ToolDenied(REASON)}
    results = pydantic_ai.DeferredToolResults(approvals=denial)
    asyncio.run(agent.run(message_history=paused.all_messages(), deferred_tool_results=results))

    tools = [agents.function_tool(list_orders, needs_approval=True), cancel_order]
    state = run_openai(agent := guard_agent(openai_agent(MEANT, tools))).to_state()
    state.reject(state.get_interruptions()[0], rejection_message=REASON)
    run_openai(agent, state)
    assert cancelled == ["ORD-48213"] * 3


def test_langchain_takes_the_reply_to_an_interrupt_as_the_users():
    def check(question: str) -> str:
        """Make sure."""
        return interrupt(question)

    steps = [("check", {"question": f"Is it {INVENTED} or {TYPED}?"}), *BOTH]
    agent = langchain_agent(steps, tools=[check, cancel_order], checkpointer=InMemorySaver())
    agent.invoke(GO, THREAD)
    agent.invoke(Command(resume=f"It is {TYPED}"), THREAD)
    assert cancelled == [TYPED]


@pytest.mark.parametrize(
    ("tool", "reply", "allowed"),
    [
        ("ask_user", f"Yes, {TYPED}", True),
        ("ask_user", f"Sent: Is it {TYPED}?", False),
        ("ask_user_service", f"Nothing for {TYPED}", False),
    ],
)
def test_a_tool_that_asks_a_person_answers_in_the_users_words(tool, reply, allowed):
    guard = tooldeps.Guard(tooldeps.build(TOOLS))
    guard.add_result(tool, {"question": f"Is it {TYPED}?"}, reply)
    assert guard.check(*cancel(TYPED)).allowed is allowed


def serve(tools, calls, **options):
    async def talk():
        async with fastmcp.Client(server) as client:
            for call in calls:
                if isinstance(call, str):
                    await client.get_prompt(call)
                else:
                    replies.append(await client.call_tool(*call, raise_on_error=False))

    server, replies = fastmcp.FastMCP("shop", tools=tools), []
    server.prompt(lambda: f"Look at {TYPED}", name="triage")
    server.add_middleware(GuardServerMiddleware(**options))
    asyncio.run(talk())
    return replies


@pytest.mark.parametrize(("unknown", "expected"), [("raises", [REAL]), ("says", [REAL]), ("", [])])
def test_fastmcp_takes_an_id_from_prose_if_a_made_up_one_is_not_found(unknown, expected):
    def get_order(order_id: str) -> str:
        """Get an order."""
        if order_id != REAL and unknown == "raises":
            raise ValueError("Order not found")
        if order_id != REAL and unknown:
            return f"Order {order_id} was not found"
        return f"Order {order_id}: a lemon cake, shipped to Anna Lee"

    tools, store = [get_order, cancel_order], {}
    serve(tools, [("get_order", cancel(each)[1]) for each in (REAL, INVENTED)], store=store)
    *_, last = serve(tools, LATER, store=store)
    assert cancelled == expected
    assert expected or "not shown to be real by get_order" in last.content[0].text


def test_fastmcp_takes_ids_from_its_prompts_and_its_own_calls():
    async def tidy(ctx: fastmcp.Context, note: str) -> None:
        """Tidy up."""
        for each in (note, REAL):
            await ctx.fastmcp.call_tool(*cancel(each))

    serve([tidy, cancel_order], ["triage", cancel(TYPED), ("tidy", {"note": INVENTED})])
    assert cancelled == [TYPED, REAL]
