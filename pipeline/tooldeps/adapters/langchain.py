"""The guard as LangChain middleware: `create_agent(..., middleware=[GuardMiddleware()])`."""

import asyncio
import uuid
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import replace
from functools import partial
from typing import Annotated, Any, NotRequired, Unpack

from tooldeps.adapters._core import GraphSource, Guarding, GuardOptions, needing
from tooldeps.adapters._dialogue import Dialogue, RunningCall
from tooldeps.conversations.events import ModelCall

with needing("langchain"):
    from langchain.agents.middleware import (
        AgentMiddleware,
        AgentState,
        ModelRequest,
        ModelResponse,
        ToolCallRequest,
    )
    from langchain.agents.middleware.types import ExtendedModelResponse, PrivateStateAttr
    from langchain_core.callbacks import BaseCallbackHandler
    from langchain_core.messages import AIMessage, HumanMessage, SystemMessage, ToolMessage
    from langchain_core.outputs import LLMResult
    from langchain_core.tracers.context import register_configure_hook
    from langgraph.types import Command

__all__ = ["GuardMiddleware"]

_KEY, _SAVED = "tooldeps_conversation", "tooldeps_ledger"
# A blocked call bears this prefix until the model's next turn, so nobody is asked to approve it.
_BLOCKED = "tooldeps-blocked-"


def _later(one: str, other: str) -> str:
    return max(one, other)


class GuardedState(AgentState[Any]):
    tooldeps_conversation: NotRequired[Annotated[str, PrivateStateAttr]]
    tooldeps_ledger: NotRequired[Annotated[str, PrivateStateAttr, _later]]


class GuardMiddleware(AgentMiddleware[GuardedState, Any, Any]):
    """Stops invented and misplaced ids. `graph` is a graph or its folder; else one is built."""

    state_schema = GuardedState

    def __init__(
        self,
        graph: GraphSource = None,
        *,
        narrow: int | None = None,
        **options: Unpack[GuardOptions],
    ) -> None:
        self._guarding = Guarding(graph, narrow, options)

    def before_agent(self, state: GuardedState, runtime: Any) -> dict[str, Any] | None:
        """Read the new messages now, before other middleware can sum them up."""
        key = state.get(_KEY) or uuid.uuid4().hex
        dialogue = self._dialogue({**state, _KEY: key})
        dialogue.catch_up(state["messages"])
        return {_KEY: key, _SAVED: dialogue.save()}

    def wrap_model_call(
        self, request: ModelRequest[Any], handler: Callable[[ModelRequest[Any]], Any]
    ) -> Any:
        dialogue, offer = self._offer(request)
        with _listening(_PromptListener(dialogue)):
            return self._judged(dialogue, request, handler(offer))

    async def awrap_model_call(
        self, request: ModelRequest[Any], handler: Callable[[ModelRequest[Any]], Awaitable[Any]]
    ) -> Any:
        dialogue, offer = await asyncio.to_thread(self._offer, request)
        with _listening(_PromptListener(dialogue)):
            response = await handler(offer)
        return await asyncio.to_thread(self._judged, dialogue, request, response)

    def wrap_tool_call(
        self, request: ToolCallRequest, handler: Callable[[ToolCallRequest], Any]
    ) -> Any:
        with self._running(request) as (running, refusal):
            return refusal or _ended(running, handler(request))

    async def awrap_tool_call(
        self, request: ToolCallRequest, handler: Callable[[ToolCallRequest], Awaitable[Any]]
    ) -> Any:
        with self._running(request) as (running, refusal):
            return refusal or _ended(running, await handler(request))

    def _dialogue(self, state: Any) -> Dialogue:
        guarding, key = self._guarding, state.get(_KEY)
        dialogue = guarding.of_sub_agent(key) or guarding.dialogue(key or uuid.uuid4().hex)
        dialogue.resume(state.get(_SAVED))
        return dialogue

    def _offer(self, request: ModelRequest[Any]) -> tuple[Dialogue, ModelRequest[Any]]:
        dialogue = self._dialogue(request.state)
        dialogue.use(request.tools)
        messages = [_renamed(each, _unblocked) for each in request.messages]
        dialogue.catch_up([*filter(None, [request.system_message]), *messages])
        texts = [each.text for each in messages if isinstance(each, HumanMessage)]
        is_offered = dialogue.offered(texts)
        tools = [each for each in request.tools if isinstance(each, dict) or is_offered(each.name)]
        return dialogue, request.override(tools=tools, messages=messages)

    def _judged(
        self, dialogue: Dialogue, request: ModelRequest[Any], response: ModelResponse[Any]
    ) -> ExtendedModelResponse[Any]:
        """Answer each call that is blocked, so that it never reaches a person or a tool."""
        dialogue.read(response.result)
        answered = {m.tool_call_id for m in response.result if isinstance(m, ToolMessage)}
        calls = (c for m in response.result if isinstance(m, AIMessage) for c in m.tool_calls)
        refusals = [r for c in calls if c["id"] not in answered if (r := _refusal(dialogue, c))]
        blocked = {each.tool_call_id for each in refusals}
        result = [
            _renamed(each, lambda call: _BLOCKED * (call["id"] in blocked) + call["name"])
            for each in response.result
        ]
        restored = [
            new
            for old in request.state["messages"]
            if (new := _renamed(old, _unblocked)) is not old
        ]
        update = {_SAVED: dialogue.save()} | ({"messages": restored} if restored else {})
        response = replace(response, result=[*result, *refusals])
        return ExtendedModelResponse(response, Command(update=update))

    @contextmanager
    def _running(self, request: ToolCallRequest) -> Iterator[tuple[RunningCall, Any]]:
        dialogue, call = self._dialogue(request.state), _call_of(request.tool_call)
        dialogue.catch_up(request.state["messages"])
        refusal = None
        if not dialogue.was_cleared(call):  # other middleware put it in the history
            dialogue.use(request.runtime.tools)
            refusal = _refusal(dialogue, request.tool_call)
        with (
            dialogue.running(call) as running,
            _listening(_SubAgentListener(running, self._guarding)),
        ):
            yield running, refusal


def _call_of(call: Any) -> ModelCall:
    return ModelCall(call["name"], call["args"], call["id"] or "")


def _refusal(dialogue: Dialogue, call: Any) -> ToolMessage | None:
    dialogue.sketch(call["name"], call["args"])
    if verdict := dialogue.objection(_call_of(call)):
        ends = {"tool_call_id": call["id"], "name": call["name"]}
        return ToolMessage(verdict.message, status="error", **ends)
    return None


def _unblocked(call: Any) -> str:
    return str(call["name"]).removeprefix(_BLOCKED)


def _renamed(message: Any, name_of: Callable[[Any], str]) -> Any:
    calls = getattr(message, "tool_calls", [])
    renamed = [call | {"name": name_of(call)} for call in calls]
    return message if renamed == calls else message.model_copy(update={"tool_calls": renamed})


def _ended(running: RunningCall, result: Any) -> Any:
    """Take a tool's result in at once: a summary may replace it before the model's next turn."""
    update = result.update if isinstance(result, Command) else {"messages": [result]}
    if not isinstance(update, dict):
        return result
    own = [each for each in update.get("messages", ()) if isinstance(each, ToolMessage)][-1:]
    for message in own:
        if not running.end(message.content):
            running.caller.read([message])
    if not running.written or (isinstance(result, Command) and result.graph):
        return result
    update = update | {_SAVED: running.caller.save()}
    return replace(result, update=update) if isinstance(result, Command) else Command(update=update)


class _PromptListener(BaseCallbackHandler):
    """Hears the system prompt as it is sent, after inner middleware has added to it."""

    run_inline = True

    def __init__(self, dialogue: Dialogue) -> None:
        self._dialogue = dialogue

    def on_chat_model_start(self, serialized: Any, messages: list[list[Any]], **_: Any) -> None:
        self._dialogue.read([each for each in messages[0] if isinstance(each, SystemMessage)])


class _SubAgentListener(BaseCallbackHandler):
    """Hears any model that a tool calls, guarded or not."""

    run_inline = True

    def __init__(self, running: RunningCall, guarding: Guarding) -> None:
        self._dialogue = partial(running.child, self, guarding.new_dialogue)

    def on_chat_model_start(self, serialized: Any, messages: list[list[Any]], **_: Any) -> None:
        self._dialogue().catch_up(messages[0])

    def on_llm_end(self, response: LLMResult, **_: Any) -> None:
        replies = (each for batch in response.generations for each in batch)
        self._dialogue().read([getattr(each, "message", AIMessage(each.text)) for each in replies])


_listener: ContextVar[BaseCallbackHandler | None] = ContextVar("tooldeps_listener", default=None)
register_configure_hook(_listener, inheritable=False)


@contextmanager
def _listening(listener: BaseCallbackHandler) -> Iterator[None]:
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)
