"""The collector that each message format's reader reports its events to."""

import ast
import re
from collections.abc import Callable, Mapping
from typing import Any, Literal

from tooldeps.conversations.events import (
    Event,
    ModelCall,
    ModelText,
    NotUnderstood,
    ToolResult,
    UserText,
)
from tooldeps.conversations.messages.objects import Record, listed, opened, word
from tooldeps.conversations.messages.streams import PartialCalls
from tooldeps.conversations.pairing import RecentCalls
from tooldeps.results.unwrap import Reply, flags_failure, read_blocks, unwrap
from tooldeps.results.values import parsed
from tooldeps.support.loose import first_of

Voice = Literal["user", "model", "tool"]
ItemReader = Callable[[Record, "MessageReading"], bool]  # says whether the item was of its family
BlockReader = Callable[[Record, Voice, "MessageReading"], bool]

NAME_KEYS = ("name", "tool_name", "toolName")
ARGUMENT_KEYS = ("arguments", "args", "input", "parameters", "tool_input")
CALL_ID_KEYS = (
    *("tool_call_id", "tool_use_id", "call_id", "toolUseId", "toolCallId", "tool_id", "id"),
)
_REPLY_BLOCKS = ("text", "input_text", "image", "input_image", "resource", "resource_link")
_PYTHON_LITERAL = re.compile(r"[\[{]+'")
_LONGEST_LITERAL = 200_000
# How frameworks word an exception for the model, with no flag beside it.
_RAISED = ("An error occurred while ", "<tool_use_error>")


class MessageReading:
    """Collects events. How to read an item or a block within another is left to a subclass."""

    def __init__(self, state: Record) -> None:
        self.events: list[Event] = []
        self._calls = RecentCalls(state.get("calls", ()))
        self._partial = PartialCalls(state.get("partial", ()))
        self._was_answered = bool(state.get("answered"))
        # A client's transcript holds no bare results, only lines of kinds that are new to us.
        self.in_transcript = bool(state.get("transcript"))

    def state(self) -> dict[str, Any]:
        return {
            "calls": self._calls.state(),
            "partial": self._partial.state(),
            "answered": self._was_answered,
            "transcript": self.in_transcript,
        }

    def items(self, value: Any, *, strict: bool = True) -> None:
        """Read messages. Where `strict`, nothing among them is taken for a bare result."""
        raise NotImplementedError

    def content(self, value: Any, voice: Voice) -> None:
        """Read a message's text or blocks."""
        raise NotImplementedError

    def words(self, content: Any, voice: Voice) -> None:
        if content is None or content == "":
            return
        if voice == "model":
            self.events.append(ModelText(content))
        elif voice == "tool":
            self.result({}, content)
        else:
            self.end_stream()
            self._was_answered = True
            self.events.append(UserText(content))

    def not_understood(self, shape: str) -> None:
        self.events.append(NotUnderstood(shape))

    def call(self, call: Record, tool: str = "", arguments: Any = None) -> None:
        """Take a call. Its name and arguments are looked for under their usual keys."""
        self.end_stream()
        arguments = first_of(call, *ARGUMENT_KEYS) if arguments is None else arguments
        arguments = {} if arguments in (None, "") else parsed(opened(arguments))
        self._add(ModelCall(tool or word(call, *NAME_KEYS), arguments, word(call, *CALL_ID_KEYS)))

    def piece_of_call(self, slot: object, piece: Any, tool: str = "", call_id: str = "") -> None:
        if self._partial.is_full:
            self.end_stream()
        self._partial.add(slot, piece if isinstance(piece, str) else "", tool, call_id)

    def end_stream(self) -> None:
        for call in self._partial.finish():
            self._add(call)

    def _add(self, call: ModelCall) -> None:
        if self._was_answered:
            self._calls.end_round()
            self._was_answered = False
        if not self._calls.awaits(call):
            self._calls.add(call)
            self.events.append(call)

    def result(self, message: Record, content: Any, *, failed: bool = False) -> None:
        """Take a result. `message` may name its call, and may flag a failure."""
        self.end_stream()
        self._was_answered = True
        reply = _reply(content)
        raised = isinstance(reply.value, str) and reply.value.startswith(_RAISED)
        failed = failed or raised or bool(reply.failure) or flags_failure(message)
        tool, call_id = word(message, *NAME_KEYS), word(message, *CALL_ID_KEYS)
        result = ToolResult(reply.value, tool, None, failed, reply.rest, call_id)
        self.events.append(self._calls.paired(result))


def _reply(content: Any) -> Reply:
    content = _from_literal(parsed(content))
    if isinstance(content, list | tuple):
        blocks = [opened(each) for each in listed(content)]
        if any(map(_is_block, blocks)):
            return read_blocks(blocks)
    return unwrap(content)


def _is_block(block: Any) -> bool:
    """A record in a list may have the `type` "text" or "image" too, but not such a payload."""
    if not isinstance(block, Mapping) or block.get("type") not in _REPLY_BLOCKS:
        return False
    return not block.keys().isdisjoint(("text", "source", "data", "image_url", "resource", "uri"))


def _from_literal(content: Any) -> Any:
    """Some frameworks send the model `str(result)`."""
    is_short = isinstance(content, str) and len(content) <= _LONGEST_LITERAL
    if is_short and _PYTHON_LITERAL.match(content):
        try:
            value = ast.literal_eval(content)
        except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            return content
        return value if isinstance(value, dict | list) else content
    return content
