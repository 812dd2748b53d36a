"""`agent = guard_agent(Agent(name=..., tools=...))`"""

import asyncio
import copy
import inspect
import weakref
from collections.abc import Callable, Hashable
from typing import Any, TypeVar, Unpack

from tooldeps.adapters._core import Dialogue, GraphSource, Guarding, GuardOptions, needing
from tooldeps.conversations.events import UserText
from tooldeps.conversations.reader import read_events
from tooldeps.results.values import leaves

with needing("openai-agents"):
    from agents import (
        Agent,
        AgentHooks,
        FunctionTool,
        RunContextWrapper,
        ToolGuardrailFunctionOutput,
        ToolInputGuardrail,
        ToolInputGuardrailData,
    )

__all__ = ["guard_agent"]

A = TypeVar("A", bound=Agent[Any])
KeyOf = Callable[[RunContextWrapper[Any]], Hashable]


def guard_agent(
    agent: A,
    graph: GraphSource = None,
    *,
    narrow: int | None = None,
    conversation: KeyOf | None = None,
    **options: Unpack[GuardOptions],
) -> A:
    """Guard an agent's function tools and MCP servers, in place, and return it.

    `graph` is a graph or its folder; else one is built. Where the provider keeps the history, a
    run holds none of it: `conversation` then gives the key that joins runs.
    """
    hooks = _GuardHooks(Guarding(graph, narrow, options), agent.hooks, conversation)
    guardrail: ToolInputGuardrail[Any] = ToolInputGuardrail(hooks.judge, name="tooldeps")
    agent.hooks = hooks
    # Another agent may hold the same tool.
    agent.tools = [copy.copy(t) if isinstance(t, FunctionTool) else t for t in agent.tools]
    for tool in agent.tools:
        if isinstance(tool, FunctionTool):
            tool.tool_input_guardrails = [guardrail, *(tool.tool_input_guardrails or ())]
            if narrow:
                tool.is_enabled = hooks.switch_for(tool.name, tool.is_enabled)
    for server in agent.mcp_servers:
        server.tool_input_guardrails = [guardrail, *(server.tool_input_guardrails or ())]
    return agent


class _GuardHooks(AgentHooks[Any]):
    """`on_llm_start` is the one hook of an agent that sees this run's results."""

    def __init__(self, guarding: Guarding, theirs: Any, key_of: KeyOf | None) -> None:
        self._guarding = guarding
        self._theirs = theirs
        self._key_of = key_of
        self._runs: dict[int, Dialogue] = {}
        self._started: weakref.WeakSet[Dialogue] = weakref.WeakSet()
        for name in dir(AgentHooks) if theirs else ():
            if name.startswith("on_") and name != "on_llm_start":
                setattr(self, name, getattr(theirs, name))

    async def on_llm_start(
        self,
        context: RunContextWrapper[Any],
        agent: Agent[Any],
        system_prompt: str | None,
        input_items: list[Any],
    ) -> None:
        dialogue = await self._with_tools(context, agent)
        dialogue.catch_up([{"role": "system", "content": system_prompt or ""}, *input_items])
        self._started.add(dialogue)
        if self._theirs:
            await self._theirs.on_llm_start(context, agent, system_prompt, input_items)

    def judge(self, data: ToolInputGuardrailData) -> ToolGuardrailFunctionOutput:
        call, dialogue = data.context, self._dialogue(data.context)
        # A run that resumes with a call has had it approved, and a shared server has other agents.
        is_ours = dialogue in self._started and self._is_in(data.agent.hooks)
        if is_ours and (verdict := dialogue.objection(call.tool_name, call.tool_arguments)):
            return ToolGuardrailFunctionOutput.reject_content(verdict.message)
        return ToolGuardrailFunctionOutput.allow()

    def switch_for(self, name: str, theirs: Any) -> Callable[..., Any]:
        async def is_enabled(context: RunContextWrapper[Any], agent: Agent[Any]) -> bool:
            enabled = theirs(context, agent) if callable(theirs) else theirs
            if not (await enabled if inspect.isawaitable(enabled) else enabled):
                return False
            dialogue = await self._with_tools(context, agent)
            said = [each for each in context.turn_input if each.get("role") == "user"]
            texts = [_text_of(each) for each in said]
            return (await asyncio.to_thread(dialogue.offered, texts))(name)

        return is_enabled

    def _is_in(self, hooks: Any) -> bool:
        return hooks is self or (isinstance(hooks, _GuardHooks) and self._is_in(hooks._theirs))

    def _dialogue(self, context: RunContextWrapper[Any]) -> Dialogue:
        if self._key_of:
            return self._guarding.dialogue(self._key_of(context))
        # Each hook gets a context of its own, but those of a run share its usage.
        if (key := id(context.usage)) not in self._runs:
            self._runs[key] = self._guarding.new_dialogue()
            weakref.finalize(context.usage, self._runs.pop, key, None)
        return self._runs[key]

    async def _with_tools(self, context: RunContextWrapper[Any], agent: Agent[Any]) -> Dialogue:
        dialogue = self._dialogue(context)
        if not dialogue.has_tools:
            tools = [*agent.tools, *await agent.get_mcp_tools(context)]
            await asyncio.to_thread(dialogue.use, tools)
        return dialogue


def _text_of(message: Any) -> str:
    said = [event.content for event in read_events([message]) if isinstance(event, UserText)]
    return " ".join(str(text) for at, text in leaves(said) if at[-1] != "type")
