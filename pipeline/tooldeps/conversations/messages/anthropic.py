"""Anthropic's stream. Its messages and blocks are the common ones of `chat`."""

import json

from tooldeps.conversations.messages.objects import Record, record, word
from tooldeps.conversations.messages.reading import MessageReading
from tooldeps.support.loose import first_of


def read_item(item: Record, reading: MessageReading) -> bool:
    kind, slot = word(item, "type"), item.get("index")
    if kind == "content_block_start":
        block = record(item.get("content_block"))
        if word(block, "type").endswith("tool_use"):
            given = json.dumps(block["input"], default=str) if block.get("input") else ""
            reading.piece_of_call(slot, given, word(block, "name"), word(block, "id"))
        else:
            reading.content([block], "model")
    elif kind == "content_block_delta":
        delta = record(item.get("delta"))
        reading.piece_of_call(slot, delta.get("partial_json"))
        reading.words(first_of(delta, "text", "thinking"), "model")
    elif kind in ("content_block_stop", "message_stop"):
        reading.end_stream()
    elif kind == "message_start":
        reading.items(item.get("message"))
    else:  # the SDK's `stream` helper repeats each delta, with a snapshot
        is_repeat = kind in ("input_json", "citation") and "snapshot" in item
        is_signal = kind in ("ping", "signature") and item.keys() <= {"type", "signature"}
        return is_repeat or is_signal or kind == "message_delta"
    return True
