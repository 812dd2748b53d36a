"""The transcripts and JSON output of coding clients: Claude Code, Codex and Gemini CLI."""

import re

from tooldeps.conversations.messages import chat
from tooldeps.conversations.messages.objects import Record, record, records, word
from tooldeps.conversations.messages.reading import MessageReading, Voice
from tooldeps.language.lexicon import word_set
from tooldeps.support.loose import first_of

_CLAUDE_NOTES = word_set("""
    summary system result progress attachment file-history-snapshot queue-operation custom-title
    ai-title last-prompt permission-mode agent-name tag pr-link rate_limit_event tool_progress
""")
_CLAUDE_KEYS = ("sessionId", "session_id", "leafUuid", "parentUuid", "isSnapshotUpdate")
_CODEX_NOTES = word_set("session_meta turn_context event_msg compacted")
_CODEX_HEADER = re.compile(r"\AWall time: [^\n]*\nOutput:\n?")
_GEMINI_EDITS = ("$set", "$patch", "$rewindTo")
_GEMINI_NOTES = ("info", "warning", "error")


def read_item(item: Record, reading: MessageReading) -> bool:
    is_line = any(read(item, reading) for read in (_read_claude, _read_codex, _read_gemini))
    reading.in_transcript |= is_line
    return is_line


def _read_claude(line: Record, reading: MessageReading) -> bool:
    kind, message = word(line, "type"), record(line.get("message"))
    if kind in ("user", "assistant") and "content" in message:
        # A model wrote the summary of a compacted history, and the prompt of a subagent.
        by_model = any(map(line.get, ("isCompactSummary", "isSidechain", "parent_tool_use_id")))
        voice: Voice = "model" if kind == "assistant" or by_model else "user"
        chat.read_message(message, voice, reading)
    elif not any(key in line for key in _CLAUDE_KEYS):
        return False
    elif kind == "stream_event":
        reading.items(line.get("event"))
    elif (note := record(line.get("attachment"))).get("type") == "queued_command":
        if note.get("commandMode", "prompt") == "prompt":  # typed while the model was at work
            reading.content(note.get("prompt"), "user")
    else:
        return (kind in _CLAUDE_NOTES and "id" not in line) or kind == "init"
    return True


def _read_codex(line: Record, reading: MessageReading) -> bool:
    kind, payload = word(line, "type"), record(line.get("payload"))
    if kind == "response_item" and payload:
        if isinstance(output := payload.get("output"), str):
            payload = {**payload, "output": _CODEX_HEADER.sub("", output)}
        reading.items(payload)
    elif kind == "item.completed" and (item := record(line.get("item"))):
        _read_codex_item(item, reading)
    else:  # each event that matters is also a response item
        is_progress = kind.startswith(("thread.", "turn.", "item.")) and "id" not in line
        return is_progress or (kind in _CODEX_NOTES and bool(payload))
    return True


def _read_codex_item(item: Record, reading: MessageReading) -> None:
    """An item of `codex exec --json`."""
    kind, failed = word(item, "type"), item.get("status") == "failed"
    if kind == "mcp_tool_call":
        reading.call(item, f"mcp__{word(item, 'server')}__{word(item, 'tool')}")
        reading.result(item, first_of(item, "result", "error"), failed=failed)
    elif kind == "command_execution":
        reading.call(item, "shell", {"command": item.get("command")})
        reading.result(item, item.get("aggregated_output"), failed=failed)
    else:
        reading.words(item, "model")


def _read_gemini(line: Record, reading: MessageReading) -> bool:
    kind = word(line, "type")
    if kind == "gemini" and ("content" in line or "toolCalls" in line):
        reading.words(line.get("content"), "model")
        for call in records(line.get("toolCalls")):
            reading.call(call)
            _read_gemini_result(call, reading)
    elif "sessionId" in line and "projectHash" in line:
        reading.items(line.get("messages"))
    elif len(line) == 1 and any(key in line for key in _GEMINI_EDITS):
        reading.items(record(line.get("$set")).get("messages"))
        patch = record(line.get("$patch"))
        for update in (patch, *records(patch.get("updates"))):
            for call in records(update.get("toolCalls")):
                _read_gemini_result(call, reading)
    else:
        return kind in _GEMINI_NOTES and line.keys() == {"id", "timestamp", "type", "content"}
    return True


def _read_gemini_result(call: Record, reading: MessageReading) -> None:
    failed = word(call, "status") in ("error", "cancelled")
    for part in records(call.get("result")):
        if reply := record(part.get("functionResponse")):
            response = record(reply.get("response"))
            reading.result({**call, **reply}, response.get("output", response), failed=failed)
        elif isinstance(part.get("text"), str):
            reading.result(call, part["text"], failed=failed)
