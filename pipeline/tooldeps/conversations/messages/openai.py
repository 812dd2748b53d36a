"""OpenAI: chat completions and their chunks, the Responses API, and the Agents SDK's items."""

from tooldeps.conversations.messages import chat
from tooldeps.conversations.messages.objects import Record, listed, record, records, word
from tooldeps.conversations.messages.reading import ARGUMENT_KEYS, MessageReading, Voice
from tooldeps.conversations.messages.suspects import holds_message
from tooldeps.language.lexicon import word_set
from tooldeps.support.loose import first_of

_CALLS = word_set("""
    function_call custom_tool_call mcp_call file_search_call web_search_call computer_call
    code_interpreter_call image_generation_call local_shell_call shell_call apply_patch_call
    tool_search_call clock_call video_metadata_call video_read_call
""")
_NO_EVIDENCE = word_set("""
    mcp_list_tools mcp_approval_request mcp_approval_response tool_search_output additional_tools
    item_reference configuration_update compaction_trigger reasoning_deadline current_time_reminder
    agent_updated_stream_event
""")
# Events that the SDK's `stream` helper adds. Each repeats what a chunk beside it holds.
_HELPER_EVENTS = ("content.", "refusal.", "logprobs.", "tool_calls.function.")


def read_item(item: Record, reading: MessageReading) -> bool:
    kind = word(item, "type")
    if _has_choices(item):
        for choice in records(item["choices"]):
            _read_choice(choice, reading)
    elif "raw_item" in item:
        reading.items(item["raw_item"])
    elif kind in ("run_item_stream_event", "raw_response_event", "chunk"):
        inner = first_of(item, "item", "data", "chunk")
        if not holds_message(inner) and not word(record(inner), "type", "object"):
            return False
        reading.items(inner)
    elif kind == "response.output_item.done":
        reading.items(item.get("item"))
    elif kind.startswith(("response.", *_HELPER_EVENTS)) and "id" not in item:
        reading.words(first_of(item, "delta", "text"), "model")
        reading.items(record(item.get("response")).get("output"))
    elif _is_exchange(item):
        chat.read_system(item, reading)
        reading.items(item.get("input"))
        reading.items(item.get("output"))
    else:
        return read_block(item, "model", reading)
    return True


def read_block(item: Record, voice: Voice, reading: MessageReading) -> bool:
    """An item of the Responses API. LangChain keeps these as the blocks of a message."""
    kind = word(item, "type")
    if kind in _CALLS or (kind == "program" and "code" in item):
        arguments = first_of(item, *ARGUMENT_KEYS, "action", "operation", "code", "queries")
        reading.call(item, _name(item), arguments)
        output = first_of(item, "output", "outputs", "results")
        if output is not None or (kind == "mcp_call" and item.get("error")):
            reading.result(item, item.get("error") if output is None else output)
    elif kind.endswith("_call_output") or kind == "program_output":
        failed = item.get("status") == "failed"
        reading.result(item, first_of(item, "output", "content", "result"), failed=failed)
    else:
        return kind in _NO_EVIDENCE
    return True


def _name(call: Record) -> str:
    name, namespace = word(call, "name", "type"), word(call, "namespace")
    return f"{namespace.rstrip('_')}__{name}" if namespace.startswith("mcp__") else name


def _has_choices(item: Record) -> bool:
    if "choices" not in item:
        return False
    is_named = word(item, "object").startswith(("chat.completion", "text_completion"))
    return is_named or any(
        record(first_of(choice, "message", "delta")) for choice in records(item["choices"])
    )


def _read_choice(choice: Record, reading: MessageReading) -> None:
    if message := record(choice.get("message")):
        chat.read_message(message, "model", reading)
        return
    delta = record(choice.get("delta"))
    reading.words(delta.get("content", choice.get("text")), "model")
    for call in records(delta.get("tool_calls")) + records(delta.get("function_call")):
        body = record(first_of(call, "function", "custom")) or call
        slot = f"{choice.get('index')}.{call.get('index')}"
        piece = first_of(body, *ARGUMENT_KEYS)
        reading.piece_of_call(slot, piece, word(body, "name"), word(call, "id"))
    if choice.get("finish_reason"):
        reading.end_stream()


def _is_exchange(item: Record) -> bool:
    """A request to the Responses API, or its response."""
    if item.get("object") == "response" or ("output" in item and "response_id" in item):
        return isinstance(item.get("output"), list)
    if "tool" in item or "name" in item or "steps" in item:
        return False
    if isinstance(item.get("input"), str):
        return "model" in item and "id" not in item and "output" not in item
    turns = [item[key] for key in ("input", "output") if isinstance(item.get(key), list)]
    return any(holds_message(turn) for each in turns for turn in listed(each))
