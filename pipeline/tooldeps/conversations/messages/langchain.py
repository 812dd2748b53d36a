"""LangChain and LangGraph: messages, their chunks, their two saved forms, and streamed updates."""

import re

from tooldeps.conversations.messages import chat
from tooldeps.conversations.messages.objects import Record, listed, record, records, word
from tooldeps.conversations.messages.reading import MessageReading, Voice

_CLASS = re.compile(r"(AI|Human|System|Tool|Function|Chat)Message(Chunk)?")
_TYPES = (*chat.VOICES, "chat")


def read_item(item: Record, reading: MessageReading) -> bool:
    kind = word(item, "type")
    is_message = kind in _TYPES or bool(_CLASS.fullmatch(kind))
    if kind == "constructor" and "lc" in item:  # from `dumpd`
        name = "".join(map(str, listed(item.get("id"))[-1:]))
        reading.items({"type": name, **record(item.get("kwargs"))})
    elif is_message and "content" in record(item.get("data")):  # from `messages_to_dict`
        reading.items({**record(item["data"]), "type": kind})
    elif is_message and "content" in item and (voice := _voice(item, kind)):
        if kind == "AIMessageChunk":
            _read_chunk(item, reading)
        else:
            chat.read_message(item, voice, reading)
            if _source(item) == "hitl_interrupt_decision":  # a person's reason or reply
                reading.content(item["content"], "user")
            for call in records(item.get("invalid_tool_calls")):
                reading.call(call)
            if not item.get("tool_calls"):
                _read_provider_calls(record(item.get("additional_kwargs")), reading)
    elif item and "type" not in item and all(chat.is_body(record(v)) for v in item.values()):
        reading.items(list(item.values()))  # each node's update
    elif word(item, "event").startswith("on_") and "run_id" in item:
        _read_event(item, reading)
    elif "generations" in item and "llm_output" in item:
        for generations in listed(item["generations"]):
            reading.items([each.get("message") for each in records(generations)])
    else:
        return "langgraph_node" in item or (kind == "remove" and "additional_kwargs" in item)
    return True


def read_block(block: Record, voice: Voice, reading: MessageReading) -> bool:
    if word(block, "type") != "non_standard":
        return False
    reading.content([block.get("value")], voice)
    return True


def _read_event(event: Record, reading: MessageReading) -> None:
    """One of `astream_events`. Those of chains repeat what the models and tools gave."""
    name, data = word(event, "event"), record(event.get("data"))
    if name in ("on_chat_model_stream", "on_chat_model_end"):
        reading.items(data.get("chunk", data.get("output")))
    elif name == "on_tool_end" and chat.voice_of(record(data.get("output"))):
        reading.items(data["output"])
    elif name == "on_tool_end":
        call = {"name": event.get("name"), "id": word(event, "run_id")}
        reading.call(call, arguments=data.get("input"))
        reading.result(call, data.get("output"))
    elif name == "on_chain_start" and not event.get("parent_ids"):
        reading.items(record(data.get("input")).get("messages"))


def _source(message: Record) -> str:
    return word(record(message.get("additional_kwargs")), "lc_source")


def _voice(message: Record, kind: str) -> Voice | None:
    if _source(message) == "summarization":
        return "model"  # a summary is sent as the user's, but a model wrote it
    named = _CLASS.fullmatch(kind)
    return chat.VOICES.get((word(message, "role") or (named[1] if named else kind)).lower())


def _read_provider_calls(extras: Record, reading: MessageReading) -> None:
    for call in records(extras.get("tool_calls")) + records(extras.get("function_call")):
        chat.read_call(call, reading)


def _read_chunk(chunk: Record, reading: MessageReading) -> None:
    """A chunk's `tool_calls` are guesses from half of the JSON, and its blocks repeat them."""
    for block in listed(chunk["content"]):
        if word(record(block), "type").endswith("result"):
            reading.content([block], "model")
        else:
            reading.words(block, "model")
    for piece in records(chunk.get("tool_call_chunks")):
        name, call_id = word(piece, "name"), word(piece, "id")
        reading.piece_of_call(piece.get("index"), piece.get("args"), name, call_id)
    if chunk.get("chunk_position") == "last":
        reading.end_stream()
