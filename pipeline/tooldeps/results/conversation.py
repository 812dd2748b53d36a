"""A conversation in any common shape, reduced to what the user said and what tools returned."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from tooldeps.results.events import Event, ModelCall, ModelText, ToolResult, UserText
from tooldeps.results.pairing import RecentCalls
from tooldeps.results.unwrap import Reply, flags_failure, plain, read_blocks, unwrap
from tooldeps.results.values import parsed

_USER_ROLES = ("user", "human", "system", "developer")
_ASSISTANT_ROLES = ("assistant", "ai", "model")
_TOOL_ROLES = ("tool", "function")
_ROLES = _USER_ROLES + _ASSISTANT_ROLES + _TOOL_ROLES
_CALLS = ("tool_use", "server_tool_use", "mcp_tool_use", "function_call", "custom_tool_call")
_NOT_EVIDENCE = ("reasoning", "thinking", "output_text", "image", "image_url", "input_image")
_SPEAKER = re.compile(rf"^({'|'.join(_ROLES)}):", re.IGNORECASE | re.MULTILINE)


@dataclass(frozen=True, slots=True)
class Result:
    """What a call returned. The call itself may be unknown."""

    content: Any
    tool: str = ""
    arguments: Any = None
    failed: bool = False


@dataclass(slots=True)
class Conversation:
    said: list[Any] = field(default_factory=list)  # by the user, or in a system prompt
    results: list[Result] = field(default_factory=list)


def read_conversation(value: Any) -> Conversation:
    """Read plain text, or messages of OpenAI, Anthropic, Gemini or LangChain, or plain results."""
    conversation = Conversation()
    for event in read_events(value):
        if isinstance(event, UserText):
            conversation.said.append(event.content)
        elif isinstance(event, ToolResult):
            result = Result(event.content, event.tool, event.arguments, event.failed)
            conversation.results.append(result)
    return conversation


def read_events(value: Any) -> list[Event]:
    """Read a whole conversation: text, messages, a request body or plain results."""
    return EventReader().read(value)


class EventReader:
    """Reads a conversation piece by piece, and pairs each result with its call.

    Its memory is bounded, and `EventReader(reader.state())` carries on where it stopped.
    """

    def __init__(self, state: Mapping[str, Any] | None = None) -> None:
        self._calls = RecentCalls((state or {}).get("calls", ()))

    def state(self) -> dict[str, Any]:
        return {"calls": self._calls.state()}

    def read(self, value: Any) -> list[Event]:
        """Take a message, a streamed chunk, a list of them or a request body."""
        reader = _MessageReader(self._calls)
        for item in items_of(plain(value)):
            reader.read(plain(item))
        return reader.events


def items_of(value: Any) -> Iterator[Any]:
    if isinstance(value, str):
        yield from _turns(value)
    elif isinstance(value, Mapping):
        messages = value.get("messages")
        is_request = isinstance(messages, list) and any(_role(plain(m)) for m in messages)
        system = {"role": "system", "content": value.get("system")}
        yield from [system, *value["messages"]] if is_request else [value]
    elif value is not None:
        yield from value if hasattr(value, "__iter__") else [value]


def _turns(text: str) -> Iterator[Any]:
    """Split a transcript at `user:` and `assistant:`; other text is all the user's."""
    opening, *rest = _SPEAKER.split(text)
    yield opening
    for role, content in zip(rest[::2], rest[1::2], strict=True):
        yield {"role": role.lower(), "content": content}


def _role(item: Any) -> str | None:
    """A result may have a `role` too, as in a list of members, but then no content."""
    if not isinstance(item, Mapping):
        return None
    role = item.get("role", item.get("type"))
    is_message = role in _ROLES and ("content" in item or "parts" in item)
    return str(role) if is_message or item.get("role") == "assistant" else None


def _listed(value: Any) -> list[Any]:
    return [plain(each) for each in (value if isinstance(value, list | tuple) else [value])]


class _MessageReader:
    def __init__(self, calls: RecentCalls) -> None:
        self.events: list[Event] = []
        self._calls = calls

    def read(self, item: Any) -> None:
        role = _role(item)
        if isinstance(item, str):
            self.events.append(UserText(item))
        elif role in _TOOL_ROLES:
            self._add_result(item, item.get("content"))
        elif role:
            self._read_message(item, by_user=role in _USER_ROLES)
        elif not self._read_block(item):
            self._read_plain_result(item)

    def _read_message(self, message: Mapping[str, Any], *, by_user: bool) -> None:
        for call in _listed(message.get("tool_calls")) + _listed(message.get("function_call")):
            self._add_call(call)
        for block in _listed(message.get("content", message.get("parts"))):
            if not self._read_block(block) and block is not None:
                self.events.append(UserText(block) if by_user else ModelText(block))

    def _read_block(self, block: Any) -> bool:
        """Take in a call or a result, and say whether the block is dealt with."""
        if not isinstance(block, Mapping):
            return False
        kind = str(block.get("type"))
        reply = block.get("functionResponse") or block.get("function_response")
        if call := block.get("functionCall") or block.get("function_call"):
            self._add_call(call)
        elif isinstance(reply, Mapping):
            self._add_result(reply, reply.get("response"))
        elif kind in _CALLS:
            self._add_call(block)
        elif kind == "mcp_call":
            self._add_call(block)
            self._add_result(block, block.get("output"))
        elif kind.endswith(("tool_result", "_call_output")):
            self._add_result(block, block.get("content", block.get("output")))
        else:
            return kind in _NOT_EVIDENCE
        return True

    def _read_plain_result(self, item: Any) -> None:
        if (
            isinstance(item, Mapping)
            and "tool" in item
            and not item.keys().isdisjoint({"result", "error"})
        ):
            reply = unwrap(item.get("result"))
            self._keep(reply, item, str(item["tool"]), parsed(item.get("arguments")))
        else:
            self._keep(unwrap(item), {}, "", None)

    def _keep(self, reply: Reply, message: Mapping[str, Any], tool: str, arguments: Any) -> None:
        failed = reply.seems_failed or flags_failure(message)
        keys = ("tool_call_id", "tool_use_id", "call_id", "id")
        call_id = next((str(message[key]) for key in keys if message.get(key)), "")
        result = ToolResult(reply.value, tool, arguments, failed, reply.rest, call_id)
        self.events.append(self._calls.paired(result) if message else result)

    def _add_call(self, call: Any) -> None:
        if isinstance(call, Mapping):
            body = call["function"] if isinstance(call.get("function"), Mapping) else call
            name = str(body.get("name", ""))
            arguments = parsed(body.get("arguments", body.get("input", body.get("args"))))
            event = ModelCall(name, arguments, str(call.get("call_id") or call.get("id") or ""))
            self._calls.add(event)
            self.events.append(event)

    def _add_result(self, reply: Mapping[str, Any], content: Any) -> None:
        tool, arguments = str(reply.get("name") or ""), None
        is_blocks = isinstance(content, list | tuple)
        self._keep(
            read_blocks(_listed(content)) if is_blocks else unwrap(content), reply, tool, arguments
        )
