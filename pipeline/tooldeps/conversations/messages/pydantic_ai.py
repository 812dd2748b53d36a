"""pydantic-ai: requests, responses, their parts, and the events of a streamed run."""

import json
from dataclasses import replace
from typing import Any

from tooldeps.conversations.events import ToolResult, UserText
from tooldeps.conversations.messages import chat
from tooldeps.conversations.messages.objects import Record, listed, record, word
from tooldeps.conversations.messages.reading import MessageReading, Voice
from tooldeps.language.lexicon import word_set
from tooldeps.support.loose import first_of

_PROMPTS = word_set("system-prompt instruction instruction-delta")
# Feedback on an answer quotes the answer.
_MODELS_OWN = word_set("text thinking compaction retry-prompt retry-feedback")
_NO_EVIDENCE = word_set("""
    file tool-availability-delta capability-load-delta model-settings-delta instruction-baseline
    instruction-digest
""")
_MEDIA = word_set("image-url audio-url video-url binary cache-point")


def read_item(item: Record, reading: MessageReading) -> bool:
    kind = word(item, "kind")
    if kind in ("request", "response") and "parts" in item and "id" not in item:
        reading.words(item.get("instructions"), "user")
        _read_parts(item["parts"], "user" if kind == "request" else "model", reading)
    elif "event_kind" in item and "id" not in item:
        _read_event(item, reading)
    else:
        return read_block(item, "model", reading)
    return True


def _read_parts(parts: Any, voice: Voice, reading: MessageReading) -> None:
    """A tool's extra content comes as a user's prompt, after the results of its request."""
    start, results = len(reading.events), []
    reading.content(parts, voice)
    for place, event in enumerate(reading.events[start:], start):
        if isinstance(event, ToolResult):
            results.append(event)
        elif isinstance(event, UserText) and results:
            reading.events[place] = replace(event, follows=tuple(results))


def read_block(part: Record, voice: Voice, reading: MessageReading) -> bool:
    kind, content = word(part, "part_kind"), part.get("content")
    if kind.endswith("tool-call"):
        reading.call(part)
    elif kind.endswith("tool-return"):
        if word(part, "outcome") == "denied":  # a person's reason
            reading.words(content, "user")
        reading.result(part, _as_data(content), failed=word(part, "outcome") not in ("", "success"))
    elif kind == "retry-prompt" and part.get("tool_name"):
        reading.result(part, _as_data(content), failed=True)
    elif kind == "user-prompt":
        for piece in listed(content):
            _read_prompt(piece, reading)
    elif kind in _PROMPTS:
        reading.words(content, "user")
    elif kind == "capability":
        _read_supplied(part, reading)
    elif kind == "speech":
        reading.words(part.get("transcript"), "user" if part.get("speaker") == "user" else "model")
    elif kind in _MODELS_OWN:
        reading.words(content, "model")
    else:
        return kind in _NO_EVIDENCE
    return True


def _read_supplied(part: Record, reading: MessageReading) -> None:
    """State or data that the application adds, which says who wrote it."""
    source = word(record(part.get("source")), "source_kind")
    for piece in listed(part.get("content")):
        fields = record(piece)
        text = _as_data(first_of(fields, "value", "content")) if fields else piece
        is_trusted = source in ("operator", "user", "capability", "workspace", "tool_result")
        reading.words(text or chat.text_of_file(fields), "user" if is_trusted else "model")


def _read_prompt(piece: Any, reading: MessageReading) -> None:
    fields = record(piece)
    if word(fields, "kind") == "binary":
        reading.words(chat.text_of_file(fields), "user")
    elif word(fields, "kind") not in _MEDIA:
        reading.words(_as_data(chat.without_bytes(fields)) if fields else piece, "user")


def _read_event(event: Record, reading: MessageReading) -> None:
    kind, slot = word(event, "event_kind"), event.get("index")
    part, delta = record(first_of(event, "part", "result")), record(event.get("delta"))
    if kind == "agent_run_result":
        return  # its messages have been streamed
    if kind == "part_start" and word(part, "part_kind").endswith("tool-call"):
        name, call_id = word(part, "tool_name"), word(part, "tool_call_id")
        reading.piece_of_call(slot, _as_text(part.get("args")), name, call_id)
    elif kind == "part_delta":
        reading.piece_of_call(slot, _as_text(delta.get("args_delta")))
        reading.words(delta.get("content_delta"), "model")
    elif kind == "part_end":
        reading.end_stream()
    elif "part_kind" in part:
        reading.content([part], "model")
    elif kind == "enqueued_messages":
        reading.items(event.get("messages"))


def _as_text(arguments: Any) -> str:
    return (
        arguments
        if isinstance(arguments, str)
        else json.dumps(arguments, default=str)
        if arguments
        else ""
    )


def _as_data(content: Any) -> Any:
    """A part keeps the very objects that the tool returned."""
    from pydantic_core import to_jsonable_python  # slow to import

    try:
        return to_jsonable_python(content, bytes_mode="base64", serialize_unknown=True)
    except ValueError:
        return content
