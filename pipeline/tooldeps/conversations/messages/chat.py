"""What most families share: a message with a role, typed blocks, and a request body around them."""

import re
from base64 import b64decode
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from tooldeps.conversations.messages.objects import (
    LISTS,
    Record,
    listed,
    opened,
    record,
    records,
    word,
)
from tooldeps.conversations.messages.reading import MessageReading, Voice
from tooldeps.conversations.messages.suspects import holds_message, is_about_a_call
from tooldeps.language.lexicon import word_set
from tooldeps.support.loose import first_of

VOICES: Mapping[str, Voice] = {
    **dict.fromkeys(("user", "human", "system", "developer"), "user"),
    **dict.fromkeys(("assistant", "ai", "model"), "model"),
    **dict.fromkeys(("tool", "function"), "tool"),
}
_SYSTEM_KEYS = (
    "system",
    "system_prompt",
    "instructions",
    "system_instruction",
    "systemInstruction",
)
_CALLS = word_set("""
    tool_use server_tool_use mcp_tool_use tool_call server_tool_call invalid_tool_call tool-call
""")
_RESULTS = ("tool_result", "tool_call_response", "tool-result")
_MODELS_OWN = word_set("""
    reasoning reasoning_text summary_text thinking redacted_thinking output_text refusal compaction
    advisor_tool_result tool_call_chunk server_tool_call_chunk
""")
_TEXTS = ("text", "input_text")
_ATTACHMENTS = word_set("""
    document search_result file input_file container_upload text-plain resource resource_link uri
    document-url
""")
_MEDIA = word_set("""
    image image_url input_image audio input_audio video input_video blob binary image-url audio-url
    video-url
""")
_SETTINGS = word_set("tool_addition tool_removal tool_reference mcp_tool_listing fallback")
_TEXT_TYPE = re.compile(r"text/|application/(?:[\w.-]+\+|x-)?(?:json|xml|yaml|toml)\b")
_BYTES = ("base64", "file_data", "data", "blob")


def read_item(item: Record, reading: MessageReading) -> bool:
    if voice := voice_of(item):
        read_message(item, voice, reading)
    elif is_body(item):
        read_system(item, reading)
        reading.items(item["messages"], strict=_names_a_model(item))
    elif voice_of(record(item.get("message"))) and "id" not in item:  # a choice, or Ollama's reply
        reading.items(item["message"])
    else:
        return _read_bare_block(item, reading)
    return True


def voice_of(item: Record) -> Voice | None:
    """A result may have a `role` too, as in a list of members, but then no content."""
    role = word(item, "role", "type").lower()
    is_message = "content" in item or "parts" in item or item.get("role") == "assistant"
    return VOICES.get(role) if is_message else None


def is_body(item: Record) -> bool:
    """Mail and chat tools return `messages` too."""
    messages = item.get("messages")
    if not isinstance(messages, LISTS):
        return False
    return _names_a_model(item) or any(
        voice_of(record(each)) or is_pair(each) or holds_message(each) for each in messages
    )


def _names_a_model(body: Record) -> bool:
    return "id" not in body and bool(word(body, "model", "modelId"))


def is_pair(value: Any) -> bool:
    """LangChain's short form of a message: `("ai", "Done.")`."""
    is_two = isinstance(value, list | tuple) and len(value) == 2
    return is_two and isinstance(value[0], str) and value[0] in VOICES


def read_system(body: Record, reading: MessageReading) -> None:
    for source in (body, record(body.get("config"))):
        prompt = opened(first_of(source, *_SYSTEM_KEYS))
        for part in listed(prompt):
            if voice_of(record(part)):
                reading.items(part)
            else:
                reading.content(record(part).get("parts", part), "user")


def read_message(message: Record, voice: Voice, reading: MessageReading) -> None:
    content = first_of(message, "content", "parts")
    if voice == "tool" and "parts" not in message and not any(map(_is_wrapped, records(content))):
        reading.result(message, content)
        return
    reading.content(content, voice)
    for call in records(message.get("tool_calls")) + records(message.get("function_call")):
        read_call(call, reading)


def read_call(call: Record, reading: MessageReading) -> None:
    reading.call({**call, **record(first_of(call, "function", "custom"))})


def _is_wrapped(block: Record) -> bool:
    """Whether a tool's message holds whole results, and is not itself one."""
    return "id" not in block and is_about_a_call(block)


def regrouped(items: list[Any]) -> list[Any]:
    """Give back to the model a bare text block that leads up to its call."""
    grouped, leads_to_call = [], False
    for item in reversed(items):
        kind = item.get("type") if isinstance(item, dict) else None
        leads_to_call = kind == "tool_use" or (leads_to_call and kind == "text")
        grouped.append({"role": "assistant", "content": [item]} if leads_to_call else item)
    return grouped[::-1]


def _read_bare_block(item: Record, reading: MessageReading) -> bool:
    """A block out of its message. Only a model's text has citations or a snapshot."""
    kind = word(item, "type")
    if kind == "text" and not item.keys().isdisjoint(("citations", "snapshot")):
        reading.words(item.get("text"), "model")
    elif kind in ("function", "custom") and is_about_a_call(record(item.get(kind))):
        read_call(item, reading)
    elif kind in _CALLS or kind in _MODELS_OWN or kind.endswith(_RESULTS):
        return read_block(item, "model", reading)
    else:
        return False
    return True


def read_block(block: Record, voice: Voice, reading: MessageReading) -> bool:
    kind = word(block, "type")
    if kind in _CALLS:
        read_call(block, reading)
    elif kind in _MODELS_OWN:
        reading.words(block, "model")
    elif kind.endswith(_RESULTS):
        reading.result(block, first_of(block, "content", "output", "result", "response"))
    elif kind in _TEXTS:
        reading.words(first_of(block, "text", "content"), voice)
    elif kind in _ATTACHMENTS:
        reading.words(without_bytes(block), voice)
    else:
        return kind in _MEDIA or kind in _SETTINGS
    return True


def without_bytes(attachment: Record) -> dict[str, Any]:
    """A file's name, id and text. Its encoded bytes hold every short string by chance."""
    source = record(attachment.get("source"))
    is_encoded = source.get("type") == "base64" or "bytes" in source
    left_out = (*_BYTES, "type", *(("source",) if is_encoded else ()))
    kept = {key: value for key, value in attachment.items() if key not in left_out}
    text = text_of_file({**attachment, **record(attachment.get("file")), **source})
    return kept | {"text": text} if text else kept


def text_of_file(file: Record) -> str:
    """The content of an attached text file, given as bytes, as base64 or as a data URL."""
    data, media_type = first_of(file, *_BYTES), word(file, "media_type", "mime_type", "mimeType")
    if isinstance(data, str) and data.startswith("data:"):
        media_type, _, data = data.removeprefix("data:").partition(";base64,")
    if not _TEXT_TYPE.match(media_type) or not isinstance(data, str | bytes):
        return ""
    with suppress(ValueError):
        plain = data if isinstance(data, bytes) else b64decode(data, b"-_")
        return plain.decode(errors="replace")
    return ""
