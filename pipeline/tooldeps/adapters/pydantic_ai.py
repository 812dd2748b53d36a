"""The guard as a pydantic-ai capability: `Agent(..., capabilities=[GuardCapability()])`."""

import asyncio
import copy
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import replace
from typing import Any, Self, Unpack

from pydantic_core import to_jsonable_python

from tooldeps.adapters._core import GraphSource, Guarding, GuardOptions, needing
from tooldeps.conversations.events import ModelCall

with needing("pydantic-ai"):
    from pydantic_ai import (
        AgentRunResult,
        ModelRequest,
        ModelResponse,
        ModelRetry,
        RunContext,
        ToolCallPart,
        ToolDefinition,
        ToolReturn,
        UserPromptPart,
        capture_run_messages,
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
        self._dialogue.supplied = ctx.deps
        if ctx.prompt:  # beside a tool's result, it could not be told from the tool's words
            self._dialogue.read([ModelRequest([UserPromptPart(ctx.prompt)])])

    async def after_run(
        self, ctx: RunContext[Any], *, result: AgentRunResult[Any]
    ) -> AgentRunResult[Any]:
        self._dialogue.catch_up(messages := result.all_messages())
        self._save(messages)
        self._dialogue.supplied = None
        return result

    async def on_run_error(
        self, ctx: RunContext[Any], *, error: BaseException
    ) -> AgentRunResult[Any]:
        self._save(ctx.messages)
        raise error

    def _save(self, messages: Sequence[Any]) -> None:
        responses = [each for each in messages if isinstance(each, ModelResponse)]
        if responses and not self._dialogue.started_by:
            for each in responses:
                _details(each).pop(_SAVED, None)
            last = responses[-1]
            last.provider_details = _details(last) | {_SAVED: self._dialogue.save()}

    async def prepare_tools(
        self, ctx: RunContext[Any], tool_defs: list[ToolDefinition]
    ) -> list[ToolDefinition]:
        return await asyncio.to_thread(self._offer, ctx, tool_defs)

    async def after_model_request(
        self, ctx: RunContext[Any], *, request_context: ModelRequestContext, response: ModelResponse
    ) -> ModelResponse:
        """The request is as the model saw it, whatever other capabilities added."""
        parts = request_context.model_request_parameters.instruction_parts or ()
        sent = _without_feedback(request_context.messages, ctx.messages)
        self._dialogue.catch_up([*parts, *sent, response])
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
        if ctx.tool_call_approved and self._dialogue.was_cleared(proposed, has_waited=True):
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
        before = ctx.usage.requests
        with self._dialogue.running(made) as running:
            try:
                with capture_run_messages() as inner:
                    result = await handler(args)
            finally:
                heard = [each for each in inner if each.run_id == inner[-1].run_id]
                if heard and not running.written:  # the first run of an unguarded sub-agent
                    running.child(self._guarding, self._guarding.new_dialogue).read(heard)
            # A later run shows only in the usage, which parallel calls share.
            requests = ctx.usage.requests - before
            is_alone = len(getattr(ctx.messages[-1], "tool_calls", ())) == 1
            is_own = is_alone or (bool(heard) and isinstance(result, str))
            is_unheard = is_own and requests > sum(each.kind == "response" for each in heard)
            if running.written or is_unheard:
                answer = _as_json(_shown(result))
                running.written += [answer] * is_unheard
                running.end(answer)
                self._save(ctx.messages)  # the history alone would not tell who wrote it
        return result

    async def wrap_output_process(
        self,
        ctx: RunContext[Any],
        *,
        output_context: OutputContext,
        output: Any,
        handler: Callable[[Any], Awaitable[Any]],
    ) -> Any:
        """An output function acts as a tool does, and may hand a task on."""
        shape, call = output_context.object_def, output_context.tool_call
        name = output_context.function_name or (shape and shape.name) or "final_result"
        arguments = call.args_as_dict() if call else _as_json(output)
        if shape and not ctx.partial_output:
            if output_context.has_function:
                schema = shape.json_schema
                record = {"name": name, "description": shape.description, "inputSchema": schema}
                await asyncio.to_thread(self._dialogue.use, [record])
                if not isinstance(arguments, dict):
                    arguments = dict.fromkeys(schema.get("properties", ()), arguments)
                verdict = self._dialogue.objection(ModelCall(name, arguments))
            else:
                verdict = await asyncio.to_thread(self._dialogue.output_objection, name, arguments)
            if verdict:
                raise ModelRetry(verdict.message)
        with self._dialogue.running(ModelCall(name, arguments, call.tool_call_id if call else "")):
            return await handler(output)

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


def _shown(result: Any) -> Any:
    if not isinstance(result, ToolReturn):
        return result
    return [result.return_value, result.content] if result.content else result.return_value


def _as_json(value: Any) -> Any:
    return to_jsonable_python(value, bytes_mode="base64", serialize_unknown=True)


def _without_feedback(sent: Sequence[Any], history: Sequence[Any]) -> list[Any]:
    """Feedback quotes the model. It is sent as a user's prompt, which keeps its timestamp."""
    parts = (part for message in history for part in message.parts)
    times = {part.timestamp for part in parts if part.part_kind == "retry-feedback"}
    return [
        replace(each, parts=[p for p in each.parts if getattr(p, "timestamp", None) not in times])
        if times and isinstance(each, ModelRequest)
        else each
        for each in sent
    ]


def _details(message: Any) -> dict[str, Any]:
    return getattr(message, "provider_details", None) or {}
