"""The guard as LangChain middleware: `create_agent(..., middleware=[GuardMiddleware()])`."""

import asyncio
import threading
import uuid
from collections.abc import Awaitable, Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import replace
from functools import partial
from itertools import takewhile
from typing import Annotated, Any, NotRequired, Unpack

from tooldeps.adapters._core import GraphSource, Guarding, GuardOptions, needing
from tooldeps.adapters._dialogue import Dialogue, RunningCall
from tooldeps.conversations.events import ModelCall
from tooldeps.guard.verdict import Verdict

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
    from langchain_core.messages import (
        AIMessage,
        HumanMessage,
        RemoveMessage,
        SystemMessage,
        ToolMessage,
    )
    from langchain_core.outputs import LLMResult
    from langchain_core.tracers.context import register_configure_hook
    from langgraph.types import Command

    from tooldeps.adapters._langgraph import (
        LedgerChannel,
        Sealed,
        configured,
        has_state_key,
        replies_to_interrupts,
    )

__all__ = ["GuardMiddleware"]

_SAVED = "tooldeps_ledger"
_INVENTED = "tooldeps_invented"  # on a sub-agent's answer, for a history that has no checkpoint
# A blocked call bears this prefix until the model's next turn, so nobody is asked to approve it.
_BLOCKED = "tooldeps-blocked-"
_MOST_HIDDEN = 2  # failures in a row, where a limit on calls must come to see them
_NOT_SUPPLIED = ("messages", "structured_response", _SAVED)


class GuardedState(AgentState[Any]):
    tooldeps_ledger: NotRequired[Annotated[str, PrivateStateAttr, LedgerChannel]]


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
        self._opening = threading.Lock()

    def before_agent(self, state: GuardedState, runtime: Any) -> dict[str, Any] | None:
        """Each run starts from its own checkpoint's ledger, so a fork knows no other branch."""
        sealed = Sealed(_sealed(state).saved)
        dialogue = self._dialogue({**state, _SAVED: sealed}, runtime)
        dialogue.unread = [*state["messages"]]
        return {_SAVED: Sealed(sealed.saved, dialogue)}

    def after_agent(self, state: GuardedState, runtime: Any) -> dict[str, Any] | None:
        """The run may have ended on a blocked call."""
        named = [new for old in state["messages"] if (new := _renamed(old, _unblocked)) is not old]
        changes = [*named, *map(RemoveMessage, _superseded(state["messages"]))]
        return {_SAVED: _sealed(state)} | ({"messages": changes} if changes else {})

    def wrap_model_call(
        self, request: ModelRequest[Any], handler: Callable[[ModelRequest[Any]], Any]
    ) -> Any:
        dialogue, offer = self._offer(request)
        with _listening(_PromptListener(dialogue)):
            return _judged(dialogue, request, handler(offer))

    async def awrap_model_call(
        self, request: ModelRequest[Any], handler: Callable[[ModelRequest[Any]], Awaitable[Any]]
    ) -> Any:
        dialogue, offer = await asyncio.to_thread(self._offer, request)
        with _listening(_PromptListener(dialogue)):
            response = await handler(offer)
        return await asyncio.to_thread(_judged, dialogue, request, response)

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

    def _dialogue(self, state: Any, runtime: Any) -> Dialogue:
        guarding, sealed, run = self._guarding, _sealed(state), runtime.execution_info
        with self._opening:  # parallel tools share it
            if not sealed.dialogue:
                dialogue = guarding.of_sub_agent(uuid.uuid4()) or guarding.new_dialogue()
                dialogue.resume(sealed.saved)
                # As a node of another graph, an agent gets a new state on each turn.
                if run and run.thread_id and "|" in run.checkpoint_ns and not dialogue.started_by:
                    dialogue.join(guarding.dialogue(run.thread_id))
                sealed.dialogue = dialogue
        dialogue = sealed.dialogue
        dialogue.supplied = {k: v for k, v in state.items() if k not in _NOT_SUPPLIED}
        dialogue.supplied |= {"context": runtime.context, "configurable": configured()}
        for each in state["messages"]:
            if isinstance(each, ToolMessage) and _INVENTED in each.response_metadata:
                dialogue.invented[each.tool_call_id] = each.response_metadata[_INVENTED]
        return dialogue

    def _offer(self, request: ModelRequest[Any]) -> tuple[Dialogue, ModelRequest[Any]]:
        dialogue = self._dialogue(request.state, request.runtime)
        dialogue.use(request.tools)
        # In place, since a second write of messages would turn the node's update into a list.
        for each in (*request.state["messages"], *request.messages):
            if isinstance(each, AIMessage):
                each.tool_calls = _renamed(each, _unblocked).tool_calls
        superseded, kept = _superseded(request.messages), {*map(_identity, request.messages)}
        messages = [each for each in request.messages if each.id not in superseded]
        if lost := [each for each in dialogue.unread if _identity(each) not in kept]:
            dialogue.withhold(lost, [each.content for each in messages])
        dialogue.unread = []
        dialogue.catch_up([*filter(None, [request.system_message]), *messages])
        texts = [each.text for each in messages if isinstance(each, HumanMessage)]
        is_offered = dialogue.offered(texts)
        tools = [each for each in request.tools if isinstance(each, dict) or is_offered(each.name)]
        return dialogue, request.override(tools=tools, messages=messages)

    @contextmanager
    def _running(self, request: ToolCallRequest) -> Iterator[tuple[RunningCall, Any]]:
        dialogue, call = self._dialogue(request.state, request.runtime), _call_of(request.tool_call)
        has_waited, refusal = _sealed(request.state).is_restored, None
        if has_waited or not dialogue.guard.graph.nodes:
            dialogue.use(request.runtime.tools)
        dialogue.catch_up(request.state["messages"])
        # Other middleware may have changed the call, or put it in the history.
        judged = call if has_waited else _without_injected(call, request.state["messages"])
        if not dialogue.was_cleared(judged, has_waited=has_waited):
            verdict = _objection(dialogue, judged)
            refusal = verdict and _refusal(request.tool_call, verdict)
        with (
            dialogue.running(call) as running,
            _listening(_SubAgentListener(running, self._guarding)),
        ):
            yield running, refusal


def _sealed(state: Any) -> Sealed:
    return sealed if isinstance(sealed := state.get(_SAVED), Sealed) else Sealed()


def _identity(message: Any) -> Any:
    return getattr(message, "tool_call_id", message.id)


def _judged(
    dialogue: Dialogue, request: ModelRequest[Any], response: ModelResponse[Any]
) -> ExtendedModelResponse[Any]:
    """Answer each call that is blocked, so that it never reaches a person or a tool."""
    dialogue.read(response.result)
    answered = {m.tool_call_id for m in response.result if isinstance(m, ToolMessage)}
    refusals, hidden = {}, set()
    for call in (c for m in response.result if isinstance(m, AIMessage) for c in m.tool_calls):
        if call["id"] not in answered:
            verdict = _objection(dialogue, _call_of(call))
            if verdict and _must_hide(request, call["name"]):
                hidden.add(call["id"])
        elif response.structured_response is None:
            continue
        elif verdict := dialogue.output_objection(call["name"], call["args"]):
            response = replace(response, structured_response=None)
        if verdict:
            refusals[call["id"]] = _refusal(call, verdict)
    result = [
        _renamed(each, lambda call: _BLOCKED * (call["id"] in hidden) + call["name"])
        for each in response.result
        if not (isinstance(each, ToolMessage) and each.tool_call_id in refusals)
    ]
    response = replace(response, result=[*result, *refusals.values()])
    update = {_SAVED: Sealed(dialogue.save(), dialogue)}
    return ExtendedModelResponse(response, Command(update=update))


def _must_hide(request: ModelRequest[Any], tool: str) -> bool:
    """Approval goes by a call's name, and needs a thread. But a limit on calls goes by it too."""
    run = request.runtime.execution_info
    if not (run and run.thread_id):
        return False
    if not has_state_key("run_tool_call_count"):
        return True
    turn = takewhile(lambda each: not isinstance(each, HumanMessage), reversed(request.messages))
    results = (each for each in turn if isinstance(each, ToolMessage) and each.name == tool)
    failures = [*takewhile(lambda each: each.status == "error", results)]
    return has_state_key("hitl_edited_tool_calls") and len(failures) < _MOST_HIDDEN


def _call_of(call: Any) -> ModelCall:
    return ModelCall(call["name"], call["args"], call["id"] or "")


def _without_injected(call: ModelCall, messages: Sequence[Any]) -> ModelCall:
    """An input that middleware adds on the way to the tool is the application's."""
    calls = (each for message in reversed(messages) for each in getattr(message, "tool_calls", ()))
    made = next((c for c in calls if (c["id"], c["name"]) == (call.call_id, call.tool)), None)
    if not made:
        return call
    return replace(call, arguments={k: v for k, v in call.arguments.items() if k in made["args"]})


def _objection(dialogue: Dialogue, call: ModelCall) -> Verdict | None:
    dialogue.sketch(call.tool, call.arguments)
    return dialogue.objection(call)


def _refusal(call: Any, verdict: Verdict) -> ToolMessage:
    return ToolMessage(verdict.message, status="error", tool_call_id=call["id"], name=call["name"])


def _superseded(messages: Sequence[Any]) -> set[str]:
    """The ids of refusals whose calls a limit has answered too. A provider takes one answer."""
    found: set[str] = set()
    later: set[str] = set()
    for each in reversed(messages):
        if not isinstance(each, ToolMessage):
            later = set()
        elif each.tool_call_id in later and each.id and each.status == "error":
            found.add(each.id)
        else:
            later.add(each.tool_call_id)
    return found


def _unblocked(call: Any) -> str:
    return str(call["name"]).removeprefix(_BLOCKED)


def _renamed(message: Any, name_of: Callable[[Any], str]) -> Any:
    calls = getattr(message, "tool_calls", [])
    renamed = [call | {"name": name_of(call)} for call in calls]
    return message if renamed == calls else message.model_copy(update={"tool_calls": renamed})


def _ended(running: RunningCall, result: Any) -> Any:
    """Note a tool's result at once: a summary may replace it before the model's next turn."""
    dialogue = running.caller
    if replies := replies_to_interrupts():
        dialogue.guard.add_user(replies)
    update = result.update if isinstance(result, Command) else {"messages": [result]}
    if not isinstance(update, dict):
        return result
    own = [each for each in update.get("messages", ()) if isinstance(each, ToolMessage)][-1:]
    for message in own:
        if running.end(message.content):
            message.response_metadata[_INVENTED] = running.invented
        else:
            dialogue.unread.append(message)
    if not running.written or (isinstance(result, Command) and result.graph):
        return result
    update = update | {_SAVED: Sealed(dialogue.save(), dialogue)}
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
