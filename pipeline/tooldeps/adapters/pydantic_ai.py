"""`Agent(model, tools=..., capabilities=[GuardCapability()])`"""

import asyncio
from typing import Any, Unpack

from tooldeps.adapters._core import Dialogue, GraphSource, Guarding, GuardOptions, needing

with needing("pydantic-ai"):
    from pydantic_ai import RunContext, ToolCallPart, ToolDefinition, UserPromptPart
    from pydantic_ai.capabilities import AbstractCapability
    from pydantic_ai.exceptions import SkipToolExecution

__all__ = ["GuardCapability"]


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

    @classmethod
    def get_serialization_name(cls) -> str | None:
        return None

    async def prepare_tools(
        self, ctx: RunContext[Any], tool_defs: list[ToolDefinition]
    ) -> list[ToolDefinition]:
        return await asyncio.to_thread(self._offer, ctx, tool_defs)

    async def before_tool_execute(
        self,
        ctx: RunContext[Any],
        *,
        call: ToolCallPart,
        tool_def: ToolDefinition,
        args: dict[str, Any],
    ) -> dict[str, Any]:
        dialogue = self._dialogue(ctx)
        if not dialogue.has_tools:
            dialogue.use([tool_def])
        dialogue.catch_up(ctx.messages)
        # `args` also holds defaults, and objects in place of JSON.
        if verdict := dialogue.objection(call.tool_name, call.args_as_dict()):
            raise SkipToolExecution(verdict.message)
        return args

    def _dialogue(self, ctx: RunContext[Any]) -> Dialogue:
        return self._guarding.dialogue(ctx.conversation_id or ctx.run_id)

    def _offer(self, ctx: RunContext[Any], tools: list[ToolDefinition]) -> list[ToolDefinition]:
        dialogue = self._dialogue(ctx)
        dialogue.use(tools)
        dialogue.catch_up(ctx.messages)
        parts = (part for message in ctx.messages for part in message.parts)
        prompts = [part.content for part in parts if isinstance(part, UserPromptPart)]
        if ctx.prompt and ctx.prompt not in prompts[-1:]:
            prompts.append(ctx.prompt)
        texts = [
            each if isinstance(each, str) else " ".join(p for p in each if isinstance(p, str))
            for each in prompts
        ]
        is_offered = dialogue.offered(texts)
        return [tool for tool in tools if is_offered(tool.name)]
