"""Amazon Bedrock's Converse API, whose blocks and events are each an object of one key."""

from typing import Any

from tooldeps.conversations.messages import chat
from tooldeps.conversations.messages.objects import Record, record, records, word
from tooldeps.conversations.messages.reading import MessageReading, Voice

_ATTACHMENTS = ("document", "guardContent", "searchResult")
_MODELS_OWN = ("reasoningContent", "citationsContent")
_NO_EVIDENCE = ("image", "video", "audio", "cachePoint", "toolAddition", "toolRemoval")


def read_item(item: Record, reading: MessageReading) -> bool:
    if chat.voice_of(message := record(record(item.get("output")).get("message"))):
        reading.items(message)
    elif "stream" in item and "ResponseMetadata" in item:
        reading.not_understood("a Converse stream that was not read; pass its events")
    elif len(item) != 1:
        return False
    elif start := record(item.get("contentBlockStart")):
        call = record(record(start.get("start")).get("toolUse"))
        slot = start.get("contentBlockIndex")
        reading.piece_of_call(slot, "", word(call, "name"), word(call, "toolUseId"))
    elif event := record(item.get("contentBlockDelta")):
        delta = record(event.get("delta"))
        piece = record(delta.get("toolUse")).get("input")
        reading.piece_of_call(event.get("contentBlockIndex"), piece)
        reading.words(delta.get("text"), "model")
        if "toolResult" in delta:
            reading.result({}, _payload(delta["toolResult"]))
    elif "contentBlockStop" in item or "messageStop" in item:
        reading.end_stream()
    elif item.keys() & {"toolUse", "toolResult", *_MODELS_OWN}:
        return read_block(item, "model", reading)
    else:
        return "messageStart" in item or {"usage", "metrics"} <= record(item.get("metadata")).keys()
    return True


def read_block(block: Record, voice: Voice, reading: MessageReading) -> bool:
    if len(block) != 1:
        return False
    ((kind, body),) = block.items()
    if kind == "toolUse":
        reading.call(record(body))
    elif kind == "toolResult":
        reading.result(record(body), _payload(record(body).get("content")))
    elif kind in _MODELS_OWN:
        reading.words(body, "model")
    elif kind in _ATTACHMENTS:
        reading.words(chat.without_bytes(record(body)) or body, voice)
    else:
        return kind in _NO_EVIDENCE
    return True


def _payload(content: Any) -> Any:
    values = [
        block.get("json", block.get("text", block))
        for block in records(content)
        if block.keys().isdisjoint(_NO_EVIDENCE)
    ]
    return values[0] if len(values) == 1 else values
