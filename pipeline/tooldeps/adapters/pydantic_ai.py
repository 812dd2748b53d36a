"""The guard as a pydantic-ai capability: `Agent(..., capabilities=[GuardCapability()])`."""

import asyncio
import copy
from collections.abc import Awaitable, Callable
from typing import Any, Self, Unpack

from pydantic_core import to_jsonable_python

from tooldeps.adapters._core import GraphSource, Guarding, GuardOptions, needing
from tooldeps.conversations.events import ModelCall

with needing("pydantic-ai"):
    from pydantic_ai import (
        AgentRunResult,
        ModelResponse,
        ModelRetry,
        RunContext,
        ToolCallPart,
        ToolDefinition,
        ToolReturn,
        UserPromptPart,
    )
    from pydantic_ai.capabilities import AbstractCapability
    from pydantic_ai.exceptions import ToolFailed
    from pydantic_ai.models import ModelRequestContext
    from pydantic_ai.output import OutputContext

__all__ = ["GuardCapability"]

# In the last response's `provider_details`. Its `metadata` would be sent to a chat's browser.
_SAVED = "tooldeps"


class GuardCapability(AbstractCapability[Any]):
    """Stops invented and misplaced ids. `graph` is a graph or its folder; else one is built."""

    def __init__(
        self,
        graph: GraphSource = None,
        *,
        narrow: int | None = None,
        **options: Unpack[GuardOptions],
    ) -> None:
        self._guarding = Guarding(graph, narrow, options)
        self._dialogue = self._guarding.new_dialogue()
        self._blocked: list[tuple[str, Any]] = []

    @classmethod
    def get_serialization_name(cls) -> str | None:
        return None

    async def for_run(self, ctx: RunContext[Any]) -> Self:
        own, key = copy.copy(self), ctx.conversation_id or ctx.run_id
        own._dialogue = self._guarding.of_sub_agent(ctx.run_id) or self._guarding.dialogue(key)
        own._blocked = []
        return own

    async def before_run(self, ctx: RunContext[Any]) -> None:
        saved = (_details(each).get(_SAVED) for each in ctx.messages)
        self._dialogue.resume(max(filter(None, saved), default=None))

    async def after_run(
        self, ctx: RunContext[Any], *, result: AgentRunResult[Any]
    ) -> AgentRunResult[Any]:
        messages = result.all_messages()
        self._dialogue.catch_up(messages)
        responses = [each for each in messages if isinstance(each, ModelResponse)]
        if responses and not self._dialogue.started_by:
            for each in responses:
                _details(each).pop(_SAVED, None)
            last = responses[-1]
            last.provider_details = _details(last) | {_SAVED: self._dialogue.save()}
        return result

    async def prepare_tools(
        self, ctx: RunContext[Any], tool_defs: list[ToolDefinition]
    ) -> list[ToolDefinition]:
        return await asyncio.to_thread(self._offer, ctx, tool_defs)

    async def after_model_request(
        self, ctx: RunContext[Any], *, request_context: ModelRequestContext, response: ModelResponse
    ) -> ModelResponse:
        """The request is as the model saw it, whatever other capabilities added."""
        parts = request_context.model_request_parameters.instruction_parts or ()
        self._dialogue.catch_up([*parts, *request_context.messages, response])
        return response

    async def after_tool_validate(
        self,
        ctx: RunContext[Any],
        *,
        call: ToolCallPart,
        tool_def: ToolDefinition,
        args: dict[str, Any],
    ) -> dict[str, Any]:
        """Every tool passes here, before it is run, handed on or put to a person."""
        # `args` also holds defaults, and objects in place of JSON.
        proposed = ModelCall(call.tool_name, call.args_as_dict(), call.tool_call_id)
        if ctx.tool_call_approved and self._dialogue.was_cleared(proposed):
            return args
        if not self._dialogue.knows(call.tool_name):
            await asyncio.to_thread(self._dialogue.use, [tool_def])
        if verdict := self._dialogue.objection(proposed):
            # Only a repeat spends a retry: by default a tool has just one.
            is_repeat = (proposed.tool, proposed.arguments) in self._blocked
            self._blocked.append((proposed.tool, proposed.arguments))
            raise ModelRetry(verdict.message) if is_repeat else ToolFailed(verdict.message)
        return args

    async def wrap_tool_execute(
        self,
        ctx: RunContext[Any],
        *,
        call: ToolCallPart,
        tool_def: ToolDefinition,
        args: dict[str, Any],
        handler: Callable[[dict[str, Any]], Awaitable[Any]],
    ) -> Any:
        made = ModelCall(call.tool_name, call.args_as_dict(), call.tool_call_id)
        requests = ctx.usage.requests
        with self._dialogue.running(made) as running:
            result = await handler(args)
            value = result.return_value if isinstance(result, ToolReturn) else result
            # An unguarded sub-agent shows only in the usage, which parallel calls share.
            is_alone = len(getattr(ctx.messages[-1], "tool_calls", ())) == 1
            is_answer = ctx.usage.requests > requests and (is_alone or isinstance(value, str))
            if running.written or is_answer:
                answer = to_jsonable_python(value, serialize_unknown=True)
                running.written = running.written or [answer]
                running.end(answer)
        return result

    async def before_output_process(
        self, ctx: RunContext[Any], *, output_context: OutputContext, output: Any
    ) -> Any:
        """An output function acts as a tool does."""
        shape, call = output_context.object_def, output_context.tool_call
        if not (output_context.has_function and shape) or ctx.partial_output:
            return output
        name = output_context.function_name or shape.name or "final_result"
        record = {"name": name, "description": shape.description, "inputSchema": shape.json_schema}
        await asyncio.to_thread(self._dialogue.use, [record])
        arguments = call.args_as_dict() if call else to_jsonable_python(output)
        if not isinstance(arguments, dict):
            arguments = dict.fromkeys(shape.json_schema.get("properties", ()), arguments)
        if verdict := self._dialogue.objection(ModelCall(name, arguments)):
            raise ModelRetry(verdict.message)
        return output

    def _offer(self, ctx: RunContext[Any], tools: list[ToolDefinition]) -> list[ToolDefinition]:
        self._dialogue.use(tools)
        self._dialogue.catch_up(ctx.messages)
        parts = (part for message in ctx.messages for part in message.parts)
        prompts = [part.content for part in parts if isinstance(part, UserPromptPart)]
        if ctx.prompt and ctx.prompt not in prompts[-1:]:
            prompts.append(ctx.prompt)
        texts = [
            each if isinstance(each, str) else " ".join(p for p in each if isinstance(p, str))
            for each in prompts
        ]
        is_offered = self._dialogue.offered(texts)
        return [tool for tool in tools if is_offered(tool.name)]


def _details(message: Any) -> dict[str, Any]:
    return getattr(message, "provider_details", None) or {}
