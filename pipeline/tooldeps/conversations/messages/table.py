"""Passes each item to the reader for its format, and reports those that none can read."""

import re
from collections.abc import Iterator, Mapping
from itertools import groupby
from typing import Any

from tooldeps.conversations.events import ToolResult
from tooldeps.conversations.messages import (
    anthropic,
    bedrock,
    chat,
    clients,
    gemini,
    langchain,
    openai,
    pydantic_ai,
)
from tooldeps.conversations.messages.objects import LISTS, Record, listed, opened, word
from tooldeps.conversations.messages.reading import BlockReader, ItemReader, MessageReading, Voice
from tooldeps.conversations.messages.spans import read_spans, spans_in
from tooldeps.conversations.messages.suspects import holds_message, shape_of
from tooldeps.errors import TooldepsError
from tooldeps.results.unwrap import flags_failure, unwrap
from tooldeps.results.values import parsed
from tooldeps.storage.event_stream import opens_as_stream, reply_body
from tooldeps.storage.parse import json_values, looks_like_json

# Wrappers come before the messages within them, and the common shapes last.
ITEM_READERS: tuple[ItemReader, ...] = (
    *(clients.read_item, pydantic_ai.read_item, langchain.read_item, anthropic.read_item),
    *(bedrock.read_item, openai.read_item, gemini.read_item, chat.read_item),
)
BLOCK_READERS: tuple[BlockReader, ...] = (
    *(pydantic_ai.read_block, chat.read_block, openai.read_block, langchain.read_block),
    *(gemini.read_block, bedrock.read_block),
)
# How the result of a whole run, or a chat, gives up its messages.
_HISTORIES = ("all_messages", "to_input_list", "get_history", "to_messages")
_SPEAKS_IN_JSON = re.compile(r'"(role|part_kind|tool_calls)"\s*:')
_PRINTED = re.compile(r"\[?(\w+Message|ModelRe(quest|sponse))\(\w+=|(\{'messages': )?\[?\{'role': ")
_DEEPEST = 16


def history_of(value: Any) -> Any:
    if not isinstance(value, dict | list | str | type):
        for name in _HISTORIES:
            if callable(method := getattr(value, name, None)):
                return method()
    return value


def dumped_in(text: str) -> list[Any] | None:
    """The messages of a text that is a dump or a stream. As words, it would all be the user's."""
    if _PRINTED.match(text):
        return [_BrokenDump()]
    is_stream = opens_as_stream(text)
    if not is_stream and not looks_like_json(text):
        return None
    try:
        values = json_values(reply_body(text), "")
    except TooldepsError:
        is_broken_dump = is_stream or _SPEAKS_IN_JSON.search(text)
        return [_BrokenDump()] if is_broken_dump else None
    return values if is_stream or holds_message(values) or any(map(spans_in, values)) else None


class _BrokenDump:
    """Stands in for messages that were printed, or whose JSON does not parse."""


class AnyReading(MessageReading):
    """A reading of every family's shapes."""

    _depth = 0

    def items(self, value: Any, *, strict: bool = True) -> None:
        if self._depth >= _DEEPEST:
            self.not_understood(f"messages nested deeper than {_DEEPEST} levels")
            return
        self._depth += 1
        try:
            members = [value] if chat.is_pair(value) else chat.regrouped(listed(value))
            found = ((item, spans_in(item)) for item in members)
            for are_spans, run in groupby(found, key=lambda pair: pair[1] is not None):
                if are_spans:
                    read_spans([span for _, spans in run for span in spans or ()], self)
                else:
                    for item, _ in run:
                        self._item(history_of(item), strict)
        finally:
            self._depth -= 1

    def _item(self, value: Any, strict: bool) -> None:
        item = value.decode(errors="replace") if isinstance(value, bytes) else opened(value)
        if isinstance(item, str):
            if (dumped := dumped_in(item)) is None:
                self.words(item, "user")
            else:
                self.items(dumped)
        elif isinstance(item, _BrokenDump):
            self.not_understood("messages as text that is not whole JSON")
        elif chat.is_pair(item):
            self.items({"role": item[0], "content": item[1]})
        elif isinstance(item, Mapping) and self._read_known(item):
            return
        elif isinstance(item, (*LISTS, Iterator)) and (strict or _are_items(item)):
            self.items(list(item), strict=strict)
        elif item is not None and (strict or self.in_transcript or holds_message(value)):
            self.not_understood(shape_of(value))
        elif item is not None:
            self._keep(value, {})

    def _read_known(self, item: Record) -> bool:
        is_logged_call = "tool" in item and ("result" in item or "error" in item)
        if is_logged_call and not chat.voice_of(item):
            self._keep(item.get("result"), item)
            return True
        return any(read(item, self) for read in ITEM_READERS)

    def _keep(self, value: Any, call: Record) -> None:
        """Take a bare result, or a line of a log that has the call beside it."""
        reply = unwrap(value)
        failed = bool(reply.failure) or flags_failure(call)
        arguments = parsed(call.get("arguments"))
        self.events.append(
            ToolResult(reply.value, word(call, "tool"), arguments, failed, reply.rest)
        )

    def content(self, value: Any, voice: Voice) -> None:
        if self._depth >= _DEEPEST:
            self.not_understood(f"blocks nested deeper than {_DEEPEST} levels")
            return
        self._depth += 1
        try:
            for block in listed(value):
                self._block(block, voice, is_listed=block is not value)
        finally:
            self._depth -= 1

    def _block(self, value: Any, voice: Voice, *, is_listed: bool) -> None:
        block = opened(value)
        if isinstance(block, Mapping) and any(read(block, voice, self) for read in BLOCK_READERS):
            return
        is_typed = is_listed and isinstance(block, Mapping) and "type" in block
        if is_typed or holds_message(value):
            self.not_understood(shape_of(value, "block"))
        else:
            self.words(block, voice)


def _are_items(values: Any) -> bool:
    if isinstance(values, Iterator):
        return True
    return holds_message(values) or any(chat.is_pair(v) or spans_in(v) for v in values)
