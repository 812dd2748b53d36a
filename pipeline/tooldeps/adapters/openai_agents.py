"""The guard for the OpenAI Agents SDK: `agent = guard_agent(Agent(...))`."""

import asyncio
import copy
import inspect
import weakref
from collections import Counter
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import Any, TypeVar, Unpack

from tooldeps.adapters._core import (
    GraphSource,
    Guarding,
    GuardOptions,
    Store,
    needing,
    recent,
    store_key,
)
from tooldeps.adapters._dialogue import Dialogue, RunningCall, running_call
from tooldeps.conversations.events import ModelCall, UserText
from tooldeps.conversations.reader import read_events
from tooldeps.errors import TooldepsError
from tooldeps.results.values import leaves, parsed
from tooldeps.sources.frameworks import framework_records

with needing("openai-agents"):
    from agents import (
        Agent,
        AgentHooks,
        FunctionTool,
        FunctionToolResult,
        Handoff,
        ModelResponse,
        RunContextWrapper,
        ToolApprovalItem,
        ToolGuardrailFunctionOutput,
        ToolInputGuardrail,
        ToolInputGuardrailData,
        ToolsToFinalOutputResult,
    )

__all__ = ["guard_agent"]

A = TypeVar("A", bound=Agent[Any])
Context = RunContextWrapper[Any]
KeyOf = Callable[[Context], Hashable]

_MOST_ANSWERS = 1000
# A history has no room to say that a sub-agent wrote a result. By its call's id and its text's
# hash, these are the ids that each of the latest such answers invented.
_invented: dict[tuple[str, int], list[str]] = {}


def guard_agent(
    agent: A,
    graph: GraphSource = None,
    *,
    narrow: int | None = None,
    conversation: KeyOf | None = None,
    store: Store | None = None,
    **options: Unpack[GuardOptions],
) -> A:
    """Guard an agent's function tools and MCP servers, in place, and return it.

    `graph` is a graph or its folder; else one is built. `conversation` gives the key that joins
    runs whose history is trimmed or kept by the provider, and a `store` shares that among workers.
    """
    if store is not None and conversation is None:
        raise TooldepsError("A store needs `conversation`, which gives the key to store under.")
    guarding = Guarding(graph, narrow, options)
    _keep_hooks(agent, lambda theirs: _GuardHooks(guarding, theirs, conversation, store))
    agent.hooks = hooks = _GuardHooks(guarding, agent.hooks, conversation, store)
    # Another agent may hold the same tool.
    agent.tools = [copy.copy(t) if isinstance(t, FunctionTool) else t for t in agent.tools]
    for tool in agent.tools if narrow else ():
        if isinstance(tool, FunctionTool):
            tool.is_enabled = hooks.switch_for(tool.name, tool.is_enabled)
    _add_guardrail(agent)
    if agent.tool_use_behavior != "run_llm_again":
        agent.tool_use_behavior = _unless_blocked(agent.tool_use_behavior)
    return agent


def _keep_hooks(agent: Agent[Any], wrapped: Callable[[Any], "_GuardHooks"]) -> None:
    """Hooks that are set later, also on a clone, run beside the guard's and not in their place."""
    base = type(agent)

    def assign(self: Agent[Any], name: str, value: Any) -> None:
        is_theirs = name == "hooks" and not isinstance(value, _GuardHooks)
        base.__setattr__(self, name, wrapped(value) if is_theirs else value)

    # A saved run knows an agent by the name of its class.
    names = {"__module__": base.__module__, "__qualname__": base.__qualname__}
    agent.__class__ = type(base.__name__, (base,), {"__setattr__": assign, **names})


@dataclass
class _Run:
    """What the agents of one run share."""

    dialogues: dict[Hashable, Dialogue] = field(default_factory=dict)
    blocked: dict[str, str] = field(default_factory=dict)  # the message, by the call's id
    blocked_handoffs: dict[tuple[str, str], str] = field(default_factory=dict)  # by name and input
    running: dict[str, RunningCall] = field(default_factory=dict)


_runs: dict[int, _Run] = {}


def _run_of(context: Context) -> _Run:
    # Each hook gets a context of its own, but those of a run share its usage.
    if (key := id(context.usage)) not in _runs:
        _runs[key] = _Run()
        weakref.finalize(context.usage, _runs.pop, key, None)
    # A paused run's state has a new usage, but a copy of the context with its attributes.
    _runs[key] = vars(context).setdefault("_tooldeps_run", _runs[key])
    return _runs[key]


class _GuardHooks(AgentHooks[Any]):
    """With no `guarding` they only listen, to an unguarded agent that serves as a tool."""

    def __init__(
        self,
        guarding: Guarding | None,
        theirs: Any,
        key_of: KeyOf | None = None,
        store: Store | None = None,
    ) -> None:
        self._judges = guarding is not None
        self._guarding = guarding or Guarding(None, None, {})
        if isinstance(theirs, _GuardHooks) and not theirs._judges:
            theirs = theirs._theirs
        self._theirs: Any
        self._theirs, self._key_of, self._store = theirs, key_of, store
        for name in dir(AgentHooks) if theirs else ():
            if name.startswith("on_") and name not in vars(_GuardHooks):
                setattr(self, name, getattr(theirs, name))

    async def on_llm_start(
        self, context: Context, agent: Agent[Any], system_prompt: str | None, input_items: list[Any]
    ) -> None:
        if self._judges or running_call.get():
            dialogue = await self._with_tools(context, agent)
            _recall(dialogue, context, input_items)
            history = [_as_known(dialogue, each) for each in input_items]
            dialogue.catch_up([{"role": "system", "content": system_prompt or ""}, *history])
        if self._theirs:
            await self._theirs.on_llm_start(context, agent, system_prompt, input_items)

    async def on_llm_end(
        self, context: Context, agent: Agent[Any], response: ModelResponse
    ) -> None:
        """Calls are judged here, before anybody is asked to approve them."""
        if self._judges or running_call.get():
            dialogue, items = self.dialogue(context), response.to_input_items()
            dialogue.read([_as_known(dialogue, each) for each in items])
            for item in response.output if self._judges else ():
                if item.type == "function_call":
                    _judge(dialogue, context, agent, item)
            self.save(context, dialogue)
        if self._theirs:
            await self._theirs.on_llm_end(context, agent, response)

    async def on_tool_end(
        self, context: Context, agent: Agent[Any], tool: Any, result: Any
    ) -> None:
        running = _run_of(context).running.pop(getattr(context, "tool_call_id", ""), None)
        if running and running.end(result):
            answer = running.call.call_id, hash(str(result))
            recent(_invented, answer, lambda: running.invented, _MOST_ANSWERS)
            self.save(context, running.caller)
        if self._theirs:
            await self._theirs.on_tool_end(context, agent, tool, result)

    def switch_for(self, name: str, theirs: Any) -> Callable[..., Any]:
        async def is_enabled(context: Context, agent: Agent[Any]) -> bool:
            enabled = theirs(context, agent) if callable(theirs) else theirs
            if not (await enabled if inspect.isawaitable(enabled) else enabled):
                return False
            dialogue = self.dialogue(context)
            if not dialogue.knows(name):
                await self._with_tools(context, agent)
            said = [each for each in context.turn_input if each.get("role") == "user"]
            texts = [_text_of(each) for each in said]
            return (await asyncio.to_thread(dialogue.offered, texts))(name)

        return is_enabled

    def dialogue(self, context: Context) -> Dialogue:
        dialogues, guarding = _run_of(context).dialogues, self._guarding
        dialogue = guarding.of_sub_agent(id(context.usage)) or dialogues.get(guarding)
        if not dialogue:
            key = self._key_of(context) if self._key_of else None
            dialogue = guarding.dialogue(key) if self._key_of else guarding.new_dialogue()
            if self._store is not None:
                dialogue.resume(self._store.get(store_key(key)))
            dialogues[guarding] = dialogue
            dialogue.join(next(iter(dialogues.values())))
        dialogue.supplied = context.context
        return dialogue

    def save(self, context: Context, dialogue: Dialogue) -> None:
        if self._store is not None and self._key_of and not dialogue.started_by:
            self._store[store_key(self._key_of(context))] = dialogue.save()

    async def _with_tools(self, context: Context, agent: Agent[Any]) -> Dialogue:
        dialogue = self.dialogue(context)
        tools = [each for each in agent.tools if isinstance(each, FunctionTool)]
        _add_guardrail(agent)
        dialogue.agent_tools.update(each.name for each in tools if _agent_in(each))
        if self._judges:
            handoffs = [
                {"name": h.tool_name, "inputSchema": h.input_json_schema} for h in _handoffs(agent)
            ]
            has_servers = agent.mcp_servers and not dialogue.guard.graph.nodes
            served = await agent.get_mcp_tools(context) if has_servers else []
            await asyncio.to_thread(dialogue.use, [*_records(tools), *handoffs, *served])
        return dialogue


def _agent_in(tool: Any) -> Any:
    return getattr(tool, "_agent_instance", None)


def _handoffs(agent: Agent[Any]) -> list[Handoff[Any, Any]]:
    """Those that take an input."""
    given = (each for each in agent.handoffs if isinstance(each, Handoff))
    return [each for each in given if each.input_json_schema.get("properties")]


def _recall(dialogue: Dialogue, context: Context, items: list[Any]) -> None:
    """What a history does not say: that a sub-agent wrote an output, or a person."""
    for item in (each for each in items if isinstance(each, dict)):
        kind, call_id = item.get("type"), item.get("call_id", "")
        if kind == "function_call_output":
            if (invented := _invented.get((call_id, hash(str(item["output"]))))) is not None:
                dialogue.invented[call_id] = invented
        elif kind == "function_call":
            namespace = item.get("namespace")
            reason = context.get_rejection_message(item["name"], call_id, tool_namespace=namespace)
            if reason and not reason.startswith("Blocked"):  # the guard rejects calls too
                dialogue.guard.add_user(reason)


def _records(tools: list[FunctionTool]) -> list[Any]:
    """Tools of one name go by their namespaces."""
    uses = Counter(tool.name for tool in tools)
    return [
        record | {"name": tool.qualified_name if uses[tool.name] > 1 else tool.name}
        for tool in tools
        for record in framework_records(tool) or ()
    ]


def _name_in(dialogue: Dialogue, name: str, namespace: str | None) -> str:
    qualified = f"{namespace}.{name}"
    return qualified if namespace and qualified in dialogue.guard.graph.nodes else name


def _as_known(dialogue: Dialogue, item: Any) -> Any:
    if not isinstance(item, dict) or item.get("type") != "function_call":
        return item
    return item | {"name": _name_in(dialogue, item["name"], item.get("namespace"))}


def _judge(dialogue: Dialogue, context: Context, agent: Agent[Any], call: Any) -> None:
    namespace, blocked = getattr(call, "namespace", None), _run_of(context).blocked
    name, arguments = _name_in(dialogue, call.name, namespace), parsed(call.arguments)
    blocked.pop(call.call_id, None)
    _run_of(context).blocked_handoffs.pop((call.name, call.arguments), None)
    if verdict := dialogue.objection(ModelCall(name, arguments, call.call_id)):
        blocked[call.call_id] = verdict.message
        if any(each.tool_name == call.name for each in _handoffs(agent)):
            _run_of(context).blocked_handoffs[call.name, call.arguments] = verdict.message
            return
        item = ToolApprovalItem(agent, call, tool_name=call.name, tool_namespace=namespace)
        context.reject_tool(item, rejection_message=verdict.message)


def _before_tool(data: ToolInputGuardrailData) -> ToolGuardrailFunctionOutput:
    """It runs in the task that then runs the tool, and stops a tool that is always approved."""
    if message := _run_of(data.context).blocked.get(data.context.tool_call_id):
        return ToolGuardrailFunctionOutput.reject_content(message)
    _enter(data.context, data.agent)
    return ToolGuardrailFunctionOutput.allow()


def _enter(context: Any, agent: Any, *, is_resumed: bool = False) -> None:
    """From here on, an agent that starts in this task is a sub-agent."""
    if isinstance(hooks := getattr(agent, "hooks", None), _GuardHooks):  # a tool may be shared
        running = _run_of(context).running
        call = ModelCall(context.tool_name, parsed(context.tool_arguments), context.tool_call_id)
        if call.call_id not in running:
            running[call.call_id] = RunningCall(dialogue := hooks.dialogue(context), call)
            if is_resumed:  # with no store, this is all that is left of the caller's history
                dialogue.read([each for each in context.turn_input if each.get("role") == "user"])
        running_call.set(running[call.call_id])


@dataclass
class _Delegating:
    """Invokes an agent as a tool. When it carries on after an approval, no guardrail runs."""

    theirs: Any

    async def __call__(self, context: Any, arguments: str) -> Any:
        _enter(context, getattr(context, "agent", None), is_resumed=True)
        return await self.theirs(context, arguments)


class _BlockedHandoffError(TooldepsError):
    pass


class _GuardedHandoff:
    """Fails a handoff whose input was blocked, in a way that lets the model try again."""

    def __init__(self, handoff: Handoff[Any, Any]) -> None:
        self._theirs = copy.copy(handoff)

    async def __call__(self, context: Context, arguments: str) -> Any:
        if message := _run_of(context).blocked_handoffs.get((self._theirs.tool_name, arguments)):
            raise _BlockedHandoffError(message)
        return await self._theirs.on_invoke_handoff(context, arguments)

    def failure(self, context: Context, error: Exception) -> Any:
        if isinstance(error, _BlockedHandoffError):
            return str(error)
        if not self._theirs.failure_error_function:
            raise error
        return self._theirs.failure_error_function(context, error)


_GUARDRAIL: ToolInputGuardrail[Any] = ToolInputGuardrail(_before_tool, name="tooldeps")


def _add_guardrail(agent: Agent[Any]) -> None:
    holders: list[Any] = [each for each in agent.tools if isinstance(each, FunctionTool)]
    for each in (*holders, *agent.mcp_servers):
        if _GUARDRAIL not in (each.tool_input_guardrails or ()):
            each.tool_input_guardrails = [_GUARDRAIL, *(each.tool_input_guardrails or ())]
    for each in holders:
        if inner := _agent_in(each):
            if not isinstance(inner.hooks, _GuardHooks):
                inner.hooks = _GuardHooks(None, inner.hooks)
            if not isinstance(each.on_invoke_tool, _Delegating):
                each.on_invoke_tool = _Delegating(each.on_invoke_tool)
    for each in _handoffs(agent):
        if not isinstance(each.on_invoke_handoff, _GuardedHandoff):
            each.on_invoke_handoff = guarded = _GuardedHandoff(each)
            each.failure_error_function = guarded.failure


def _unless_blocked(theirs: Any) -> Callable[..., Any]:
    """An agent that stops at a tool must not stop at a block, and give that as its answer."""

    def behave(context: Context, results: list[FunctionToolResult]) -> Any:
        messages = [*_run_of(context).blocked.values()]
        made = [each for each in results if each.output not in messages]
        for item in filter(None, (each.run_item for each in made)):  # no model may get to read it
            if isinstance(hooks := item.agent.hooks, _GuardHooks):
                (dialogue := hooks.dialogue(context)).read([item.raw_item])
                hooks.save(context, dialogue)
        if made and callable(theirs):
            return theirs(context, made)
        for each in made:
            names = {each.tool.name, each.tool.qualified_name}
            if theirs == "stop_on_first_tool" or names & {*theirs.get("stop_at_tool_names", ())}:
                return ToolsToFinalOutputResult(True, each.output)
        return ToolsToFinalOutputResult(False)

    return behave


def _text_of(message: Any) -> str:
    said = [event.content for event in read_events([message]) if isinstance(event, UserText)]
    return " ".join(str(text) for at, text in leaves(said) if at[-1] != "type")
