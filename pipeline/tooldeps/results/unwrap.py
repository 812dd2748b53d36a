"""What a call returned, and whether a flag or a status in it says that it failed."""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from tooldeps.language.lexicon import ID_KEYS, word_set
from tooldeps.language.words import terms
from tooldeps.results.complaints import SUCCESS_FLAGS, is_all_well
from tooldeps.results.values import leaves, parsed
from tooldeps.schemas.paths import name_at

_MCP_KEYS = {"content", "isError", "is_error", "_meta", "meta", "resultType", "result_type"}
_STRUCTURED = ("structuredContent", "structured_content")
_BLOCK_TYPES = ("text", "resource", "resource_link", "image", "audio")
_ERROR_FLAGS = ("isError", "is_error")
_STATUSES = ("status", "status_code", "statusCode")
_REASONS = ("error", "errors", "message", "detail", "reason")
_NO_REASON = "it gave no reason"
_EXPLAINING = ("title", *_REASONS, "error_description", "details")
# The last words of the fields that a report of an error has. Any other field is a payload.
_REPORT_WORDS = ID_KEYS | word_set("""
    error message detail reason status code type title description hint body header path url
    timestamp instance extension
""")
_SCALAR = re.compile(
    r"-?(0|[1-9][0-9]{0,18})|-?(0|[1-9][0-9]{0,5})\.(0|[0-9]{0,8}[1-9])"
    r'|true|false|null|"[^"\\\x00-\x1f]*"'
)


@dataclass(frozen=True, slots=True)
class Reply:
    value: Any  # the payload, which is what an output schema describes
    failure: str = ""  # the reason, if the reply says that the call failed
    rest: tuple[Any, ...] = ()  # content blocks that hold more than `value` does


def plain(value: Any) -> Any:
    """The SDKs hand out pydantic models."""
    return value.model_dump() if hasattr(value, "model_dump") else value


def unwrap(result: Any) -> Reply:
    """Read a value, its JSON text, or an MCP reply that holds either."""
    result = parsed(plain(result))
    if isinstance(result, Mapping):
        structured = next((result[key] for key in _STRUCTURED if result.get(key) is not None), None)
        blocks = result.get("content")
        if structured is not None or (
            result.keys() <= {*_MCP_KEYS, *_STRUCTURED} and _are_blocks(blocks)
        ):
            blocks = blocks if isinstance(blocks, list) else []
            return read_blocks(blocks, structured, is_error=any(map(result.get, _ERROR_FLAGS)))
    return Reply(result, failure_in(result))


def read_blocks(blocks: Sequence[Any], structured: Any = None, *, is_error: bool = False) -> Reply:
    """Structured content comes first. One block gives its value, and several give a list."""
    values = [_opened(block) for block in blocks]
    value = structured if structured is not None else values[0] if len(values) == 1 else values
    failure = failure_in(value)
    if is_error:
        failure = _reason_given(blocks, structured)
    rest = [
        b for b in blocks if structured is not None or (isinstance(b, Mapping) and "resource" in b)
    ]
    return Reply(value, failure, tuple(rest))


def _reason_given(blocks: Sequence[Any], structured: Any) -> str:
    """MCP lets a failed call explain itself in text, a resource, a link or structured content."""
    texts = []
    for block in blocks:
        fields = block if isinstance(block, Mapping) else {}
        resource = fields.get("resource")
        if isinstance(resource, Mapping):
            texts.append(resource.get("text") or resource.get("uri"))
        else:
            link = filter(None, map(fields.get, ("description", "uri")))
            texts.append(_text_in(block) or ": ".join(map(str, link)))
    said = " ".join(map(str, filter(None, texts))).strip()
    is_repeated = parsed(said) == structured or all(str(v) in said for _, v in leaves(structured))
    more = "" if structured is None or is_repeated else reason_in(structured, in_full=True)
    return ": ".join(filter(None, [said, more])) or _NO_REASON


def flags_failure(message: Mapping[str, Any]) -> bool:
    """Whether the message or log line around a result says that the call failed."""
    keys = ("error", *_ERROR_FLAGS, *SUCCESS_FLAGS, *_STATUSES)
    return bool(failure_in({key: message[key] for key in keys if key in message}))


def failure_in(body: Any) -> str:
    """The reason for a refusal, or "". The record of a failed job is a result like any other."""
    body = parsed(body)
    if isinstance(body, Mapping) and body.keys() == {"result"}:  # how MCP servers wrap a non-object
        body = parsed(body["result"])
    if not isinstance(body, Mapping):
        return ""
    if any(map(body.get, _ERROR_FLAGS)) or any(body.get(key) is False for key in SUCCESS_FLAGS):
        return reason_in(body)
    if any(body.get(key) is True for key in SUCCESS_FLAGS):
        return ""
    status = next((str(body[key]) for key in _STATUSES if key in body), "")
    is_refusal_code = bool(re.fullmatch(r"[45]\d\d", status))
    has_error = not is_all_well(body.get("error")) or status == "error"
    if not (has_error or body.get("errors") or is_refusal_code):
        return ""
    heads = {key: "".join(terms(str(key))[-1:]) for key in body}
    has_id = any(body[key] is not None for key in body if str(key).lower() in ID_KEYS)
    has_payload = any(
        value not in (None, "")
        for _, value in leaves([body[key] for key in body if heads[key] not in _REPORT_WORDS])
    )
    if has_error:
        is_state = status.isalpha() and (status != "error" or not any(map(body.get, _REASONS)))
        is_result = has_id and (has_payload or is_state)
    else:
        is_result = has_payload  # such as a batch, with the `errors` of some of its items
    return "" if is_result else reason_in(body)


def reason_in(body: Any, *, in_full: bool = False) -> str:
    """`in_full` gives every field that explains, as an HTTP error spreads over several."""
    fields = body if isinstance(body, Mapping) else {}
    said = next(
        (fields[key] for key in _REASONS if fields.get(key) and fields[key] is not True), body
    )
    if in_full and said is not body:
        said = [fields[key] for key in _EXPLAINING if fields.get(key) not in (None, True, False)]
    parts = (f"{name_at(at)}: {value}".removeprefix(": ") for at, value in leaves(said))
    return ", ".join(parts) or _NO_REASON


def _are_blocks(blocks: Any) -> bool:
    return isinstance(blocks, list) and all(
        isinstance(block, Mapping) and block.get("type") in _BLOCK_TYPES for block in blocks
    )


def _text_in(block: Any) -> str | None:
    is_text = isinstance(block, Mapping) and block.get("type") in ("text", "input_text")
    text = block.get("text") if is_text else block
    return text if isinstance(text, str) else None


def _opened(block: Any) -> Any:
    if (text := _text_in(block)) is not None:
        # Not 1.10 or 12e45678: as numbers, a version and a short hash would lose their spelling.
        return json.loads(text) if _SCALAR.fullmatch(text.strip(" \n")) else parsed(text)
    resource = block.get("resource") if isinstance(block, Mapping) else None
    value = parsed(resource.get("text")) if isinstance(resource, Mapping) else None
    return value if isinstance(value, dict | list) else block
