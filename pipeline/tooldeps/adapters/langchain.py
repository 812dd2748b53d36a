"""`create_agent(model, tools, middleware=[GuardMiddleware()])`"""

import asyncio
import uuid
from collections.abc import Awaitable, Callable
from typing import Annotated, Any, NotRequired, Unpack

from tooldeps.adapters._core import Dialogue, GraphSource, Guarding, GuardOptions, needing

with needing("langchain"):
    from langchain.agents.middleware import (
        AgentMiddleware,
        AgentState,
        ModelRequest,
        ToolCallRequest,
    )
    from langchain.agents.middleware.types import PrivateStateAttr
    from langchain_core.messages import HumanMessage, ToolMessage

__all__ = ["GuardMiddleware"]

_KEY = "tooldeps_conversation"


class GuardedState(AgentState[Any]):
    tooldeps_conversation: NotRequired[Annotated[str, PrivateStateAttr]]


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
        """The key is in the state, so it lasts as long as a checkpointer's thread does."""
        return None if state.get(_KEY) else {_KEY: uuid.uuid4().hex}

    def wrap_model_call(
        self, request: ModelRequest[Any], handler: Callable[[ModelRequest[Any]], Any]
    ) -> Any:
        return handler(self._offer(request))

    async def awrap_model_call(
        self, request: ModelRequest[Any], handler: Callable[[ModelRequest[Any]], Awaitable[Any]]
    ) -> Any:
        return await handler(await asyncio.to_thread(self._offer, request))

    def wrap_tool_call(
        self, request: ToolCallRequest, handler: Callable[[ToolCallRequest], Any]
    ) -> Any:
        return self._refusal(request) or handler(request)

    async def awrap_tool_call(
        self, request: ToolCallRequest, handler: Callable[[ToolCallRequest], Awaitable[Any]]
    ) -> Any:
        return self._refusal(request) or await handler(request)

    def _dialogue(self, state: Any) -> Dialogue:
        key = state.get(_KEY)
        return self._guarding.dialogue(key) if key else self._guarding.new_dialogue()

    def _offer(self, request: ModelRequest[Any]) -> ModelRequest[Any]:
        dialogue = self._dialogue(request.state)
        dialogue.use(request.tools)
        # The system prompt is in no state.
        dialogue.catch_up([*filter(None, [request.system_message]), *request.messages])
        texts = [each.text for each in request.messages if isinstance(each, HumanMessage)]
        is_offered = dialogue.offered(texts)
        tools = [each for each in request.tools if isinstance(each, dict) or is_offered(each.name)]
        return request.override(tools=tools)

    def _refusal(self, request: ToolCallRequest) -> ToolMessage | None:
        dialogue, call = self._dialogue(request.state), request.tool_call
        if not dialogue.has_tools:  # resumed in another process
            dialogue.use(request.runtime.tools)
        dialogue.catch_up(request.state["messages"])
        if verdict := dialogue.objection(call["name"], call["args"]):
            return ToolMessage(
                verdict.message, tool_call_id=call["id"], name=call["name"], status="error"
            )
        return None
