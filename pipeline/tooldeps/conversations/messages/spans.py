"""OpenTelemetry's GenAI spans: OTLP JSON, the Python SDK's spans, and what `to_json` dumps."""

import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from tooldeps.conversations.messages import chat
from tooldeps.conversations.messages.objects import Record, listed, record, records, word
from tooldeps.conversations.messages.reading import MessageReading
from tooldeps.results.values import parsed
from tooldeps.support.loose import first_of

_MESSAGES = ("gen_ai.input.messages", "gen_ai.output.messages")
# The convention's name first, then those that instrumentations used before it had one.
_ARGUMENTS = ("gen_ai.tool.call.arguments", "tool_arguments", "input.value")
_RESULTS = ("gen_ai.tool.call.result", "tool_response", "output.value")
_FLATTENED = ("gen_ai.prompt.0.", "gen_ai.completion.0.", "llm.input_messages.0.")
_DEEPEST = 32


@dataclass(frozen=True, slots=True)
class Span:
    trace: str
    id: str
    parent: str
    end: float
    attributes: Record
    failed: bool

    @property
    def tool(self) -> str:
        return word(self.attributes, "gen_ai.tool.name", "tool.name")


def spans_in(value: Any) -> list[Span] | None:
    """The spans that an item is or holds, or None if it is something else."""
    if isinstance(value, Span):
        return [value]
    if type(value).__module__.startswith("opentelemetry.") and hasattr(value, "to_json"):
        value = json.loads(value.to_json())
    if not isinstance(value, dict):
        return None
    if (resources := first_of(value, "resourceSpans", "resource_spans")) is not None:
        scopes = [
            s for r in records(resources) for s in records(first_of(r, "scopeSpans", "scope_spans"))
        ]
        return [_span(span) for scope in scopes for span in records(scope.get("spans"))]
    ids = record(value.get("context")) or value
    is_span = "attributes" in value and word(ids, "span_id", "spanId")
    return [_span(value)] if is_span else None


def by_conversation(spans: Sequence[Span]) -> dict[str, list[Span]]:
    """A conversation may cover several traces, and only some of their spans may name it."""
    names = {
        span.trace: name
        for span in spans
        if (name := word(span.attributes, "gen_ai.conversation.id", "session.id"))
    }
    groups: dict[str, list[Span]] = {}
    for span in spans:
        groups.setdefault(names.get(span.trace, span.trace), []).append(span)
    return groups


def read_spans(spans: Sequence[Span], reading: MessageReading) -> None:
    """Each request to a model repeats the history, and what it repeats is read once."""
    by_id = {span.id: span for span in spans}
    told: set[str] = set()
    answered: set[str] = set()  # the calls whose own spans hold their results
    for span in sorted(spans, key=lambda span: span.end):
        attributes = span.attributes
        if span.tool:
            _read_tool_span(span, reading, answered)
            continue
        if any(key.startswith(_FLATTENED) for key in attributes):
            reading.not_understood("a span with its messages in numbered attributes")
        # A tool that runs an agent prompts it with the calling model's words.
        is_nested = any(each.tool for each in _ancestors(span, by_id))
        system = parsed(attributes.get("gen_ai.system_instructions"))
        messages = [{"role": "system", "parts": system}] if system else []
        for key in _MESSAGES:
            if isinstance(found := parsed(attributes.get(key)), str):
                reading.not_understood(f"a span whose {key} is cut short")
            messages += map(dict, records(found))
        for message in messages:
            voice = chat.voice_of(message)
            if voice is None:
                reading.items(message)
                continue
            voice = "model" if is_nested and voice == "user" else voice
            parts = listed(first_of(message, "parts", "content"))
            reading.content(list(_untold(parts, voice, told, answered)), voice)


def _untold(parts: Iterable[Any], voice: str, told: set[str], answered: set[str]) -> Iterator[Any]:
    for part in parts:
        key, fields = f"{voice} {part!r}", record(part)
        if key not in told and not ("type" in fields and word(fields, "id") in answered):
            told.add(key)
            yield part


def _read_tool_span(span: Span, reading: MessageReading, answered: set[str]) -> None:
    call = {"name": span.tool, "id": word(span.attributes, "gen_ai.tool.call.id")}
    arguments, result = (first_of(span.attributes, *keys) for keys in (_ARGUMENTS, _RESULTS))
    if arguments is not None:
        reading.call(call, arguments=arguments)
    if result is not None or span.failed:
        reading.result(call, result, failed=span.failed)
        answered.update(filter(None, [call["id"]]))


def _ancestors(span: Span, by_id: dict[str, Span]) -> Iterator[Span]:
    for _ in range(_DEEPEST):
        if not span.parent or span.parent not in by_id:
            return
        span = by_id[span.parent]
        yield span


def _span(span: Record) -> Span:
    ids, status = record(span.get("context")) or span, record(span.get("status"))
    attributes = _attributes(span.get("attributes"))
    for event in records(span.get("events")):  # content may be recorded on an event of the span
        attributes = {**_attributes(event.get("attributes")), **attributes}
    return Span(
        trace=word(ids, "trace_id", "traceId"),
        id=word(ids, "span_id", "spanId"),
        parent=word(span, "parent_id", "parentSpanId", "parent_span_id"),
        end=_seconds(word(span, "end_time", "endTimeUnixNano", "end_time_unix_nano")),
        attributes=attributes,
        failed=word(status, "status_code", "code").endswith(("ERROR", "2"))
        or "error.type" in attributes,
    )


def _seconds(time: str) -> float:
    try:
        return int(time) / 1e9 if time.isdigit() else datetime.fromisoformat(time).timestamp()
    except (ValueError, OverflowError):
        return 0


def _attributes(value: Any, depth: int = 0) -> Record:
    if not isinstance(value, list):
        return record(value)
    return {word(pair, "key"): _any_value(pair.get("value"), depth) for pair in records(value)}


def _any_value(value: Any, depth: int) -> Any:
    """OTLP wraps each value in an object that names its type."""
    kind, inner = next(iter(record(value).items()), ("", None))
    if depth > _DEEPEST:
        return None
    if kind in ("kvlistValue", "kvlist_value"):
        return _attributes(record(inner).get("values", []), depth + 1)
    if kind in ("arrayValue", "array_value"):
        return [_any_value(each, depth + 1) for each in listed(record(inner).get("values"))]
    return inner
