"""Gemini: contents and parts, in either spelling, and the steps of the Interactions API."""

import json
from typing import Any

from tooldeps.conversations.messages import chat
from tooldeps.conversations.messages.objects import Record, listed, record, records, word
from tooldeps.conversations.messages.reading import MessageReading, Voice
from tooldeps.conversations.messages.suspects import holds_message
from tooldeps.support.loose import first_of

_CALLS = ("function_call", "functionCall", "tool_call", "toolCall")
_RESPONSES = ("function_response", "functionResponse", "tool_response", "toolResponse")
_CODE = ("executable_code", "executableCode")
_CODE_RESULTS = ("code_execution_result", "codeExecutionResult")
_FILES = ("file_data", "fileData")
_SILENT = ("inline_data", "inlineData", "thought_signature", "thoughtSignature")
_PART_KEYS = (*_CALLS[:2], *_RESPONSES[:2], *_CODE, *_CODE_RESULTS, "thought", *_SILENT[2:])
_RESPONSE_KEYS = ("usage_metadata", "usageMetadata", "prompt_feedback", "promptFeedback")
_STEP_VOICES: dict[str, Voice] = {
    "user_input": "user",
    "system_input": "user",
    "model_output": "model",
    "thought": "model",
}
_STEP_TOOLS = (
    *("function", "mcp_server_tool", "code_execution", "file_search", "google_maps"),
    *("google_search", "processing", "retrieval", "tool_search", "url_context"),
)


def read_item(item: Record, reading: MessageReading) -> bool:
    if _is_response(item):
        history = ("automatic_function_calling_history", "automaticFunctionCallingHistory")
        reading.items(first_of(item, *history))
        for candidate in records(item.get("candidates")):
            reading.content(record(candidate.get("content")).get("parts"), "model")
    elif _is_request(item):
        chat.read_system(item, reading)
        for turn in listed(item["contents"]):
            if "parts" in record(turn):
                reading.items(turn)
            else:
                reading.content(turn, "user")
    elif "parts" in item.keys() <= {"role", "parts"} and item.get("role") is None:
        parts = records(item["parts"])
        if not any(first_of(part, "text", *_PART_KEYS) for part in parts):
            return False
        is_models = any(first_of(part, *_CALLS, *_CODE, "thought") for part in parts)
        reading.content(parts, "model" if is_models else "user")  # the API's default role
    elif "parts" in record(item.get("content")) and item.keys() & {"finish_reason", "finishReason"}:
        reading.content(record(item["content"])["parts"], "model")
    elif any(key in item for key in _PART_KEYS) and not ("role" in item or "type" in item):
        return read_block(item, "model", reading)
    else:
        return _read_interaction(item, reading)
    return True


def read_block(part: Record, voice: Voice, reading: MessageReading) -> bool:
    if "type" in part:
        return False
    if call := record(first_of(part, *_CALLS)):
        _read_call(call, reading)
    elif reply := record(first_of(part, *_RESPONSES)):
        reading.result(reply, _payload(reply.get("response")))
    elif code := record(first_of(part, *_CODE)):
        reading.call(code, "code_execution", {"code": code.get("code")})
    elif ran := record(first_of(part, *_CODE_RESULTS)):
        failed = word(ran, "outcome") not in ("", "OUTCOME_OK")
        reading.result({"name": "code_execution", **ran}, ran.get("output"), failed=failed)
    elif isinstance(part.get("text"), str) and (
        len(part) == 1 or not part.keys().isdisjoint(_PART_KEYS)
    ):
        reading.words(part["text"], "model" if part.get("thought") else voice)
    elif file := record(first_of(part, *_FILES)):
        reading.words(file, voice)
    else:
        return first_of(part, *_SILENT) is not None or all(v is None for v in part.values())
    return True


def _read_call(call: Record, reading: MessageReading) -> None:
    pieces = records(first_of(call, "partial_args", "partialArgs"))
    continues = first_of(call, "will_continue", "willContinue")
    if word(call, "name", "tool_name", "tool_type", "toolType") and not (pieces or continues):
        reading.call(call, word(call, "name", "tool_name", "tool_type", "toolType"))
        return
    # Streamed arguments come as values at paths. They are kept as text, which shows an echo.
    reading.piece_of_call("gemini", "", word(call, "name"), word(call, "id"))
    for piece in pieces:
        value = first_of(piece, "string_value", "stringValue", "number_value", "numberValue")
        end = "" if first_of(piece, "will_continue", "willContinue") else "\n"
        reading.piece_of_call("gemini", f"{'' if value is None else value}{end}")
    if not continues:
        reading.end_stream()


def _payload(response: Any) -> Any:
    """A response has to be an object, so the SDK and the CLI put the tool's own under one key."""
    body = record(response)
    return (
        first_of(body, "result", "output") if body.keys() in ({"result"}, {"output"}) else response
    )


def _is_response(item: Record) -> bool:
    if "candidates" not in item:
        return "content" not in item and first_of(item, *_RESPONSE_KEYS[1:]) is not None
    return any(key in item for key in _RESPONSE_KEYS) or any(
        "parts" in record(each.get("content")) or first_of(each, "finish_reason", "finishReason")
        for each in records(item["candidates"])
    )


def _is_request(item: Record) -> bool:
    if "contents" not in item:
        return False
    has_turns = any("parts" in turn for turn in records(item["contents"]))
    return has_turns or ("model" in item and "id" not in item)


def _read_interaction(item: Record, reading: MessageReading) -> bool:
    kind, event = word(item, "type"), word(item, "event_type")
    tool, _, part = kind.rpartition("_")
    if kind in _STEP_VOICES and not item.keys().isdisjoint(("content", "summary", "signature")):
        reading.content(first_of(item, "content", "summary"), _STEP_VOICES[kind])
    elif tool in _STEP_TOOLS and part == "call" and kind != "function_call":
        reading.call(item, word(item, "name") or tool)
    elif tool in _STEP_TOOLS and part == "result" and "call_id" in item:
        reading.result(item, item.get("result"))
    elif "steps" in item and "status" in item and holds_message(item["steps"]):
        chat.read_system(item, reading)
        reading.items(item.get("input"))
        reading.items(item["steps"])
    elif event.startswith(("step.", "interaction.")) and "id" not in item:
        _read_step_event(item, event, reading)
    else:
        return False
    return True


def _read_step_event(item: Record, event: str, reading: MessageReading) -> None:
    step, slot = record(first_of(item, "step", "delta")), item.get("index")
    if word(step, "type") == "function_call":
        given = json.dumps(step["arguments"], default=str) if step.get("arguments") else ""
        reading.piece_of_call(slot, given, word(step, "name"), word(step, "id"))
    elif event == "step.start":
        reading.items(step)
    elif event == "step.delta":
        reading.piece_of_call(slot, step.get("arguments"))
        reading.words(step.get("text"), "model")
    else:
        reading.end_stream()
