"""Writing a request's body in its media type. What that type cannot hold raises ValueError."""

import base64
import json
import re
from typing import Any

from tooldeps.catalog import Tool
from tooldeps.invokers.http.endpoint import is_header
from tooldeps.invokers.http.sequences import is_sequence, write_sequence
from tooldeps.invokers.http.styles import Style, as_sent, pairs_of, style_at, written_pairs
from tooldeps.schemas.walk import schemas_at
from tooldeps.sources.http_files import FILE_FIELDS, takes_file

_ONE_TYPE = re.compile(r"[\w.+-]+/[\w.+-]+(?:; ?[\w-]+=[\w-]+)?", re.ASCII)
_ANY_BYTES = "application/octet-stream"


def body_of(
    tool: Tool, fields: dict[str, Any], whole: dict[str, Any]
) -> tuple[dict[str, str], dict[str, Any]]:
    """The Content-Type header, and the request's arguments."""
    has_fields = "body" in tool.call.get("locations", {}).values()
    is_expected = has_fields and tool.method in ("POST", "PUT", "PATCH", "QUERY")
    if not (fields or whole or is_expected or tool.call.get("bodyRequired")):
        return {}, {}
    if fields and whole:
        raise ValueError(f"{next(iter(whole))} is the whole body, so put {min(fields)} in it")
    name, value = next(iter(whole.items()), ("", fields))
    is_file = bool(name) and takes_file(tool, name)
    kind = _media_type(tool, value, is_file)
    lowered = kind.lower()
    content: str | bytes
    if (is_file or "json" not in lowered) and whole and (data := _bytes_of(value)) is not None:
        content = data
    elif isinstance(value, str) and (is_file or is_sequence(lowered) or "json" not in lowered):
        content = value
    elif isinstance(value, list) and is_sequence(lowered):
        content = write_sequence(value, lowered)
    elif "json" in lowered or "yaml" in lowered:  # JSON is YAML too
        content = json.dumps(value, allow_nan=False)
    elif isinstance(value, dict) and lowered.startswith("multipart/form-data"):
        if parts := _parts(tool, value):
            return {}, {"files": parts}
        kind, content = "multipart/form-data; boundary=empty", "--empty--\r\n"
    elif isinstance(value, dict) and "x-www-form-urlencoded" in lowered:
        given = {k: v for k, v in value.items() if v is not None}
        form = {k: _as_field(v, style_at(tool, "body", k)) for k, v in given.items()}
        content = "&".join(written_pairs(tool, "body", form))
    elif value and isinstance(value, dict | list):
        raise ValueError(f"give the whole body, as {kind} text or as an object with `base64`")
    else:
        content = "" if value == {} else as_sent(value)
    return {"content-type": kind}, {
        "content": content.encode() if isinstance(content, str) else content
    }


def _media_type(tool: Tool, value: Any, is_file: bool) -> str:
    """Where the spec gives a range, such as `image/*`, the value settles it."""
    for_lists = isinstance(value, list) and tool.call.get("contentTypeOfLists")
    kind = str(for_lists or tool.call.get("contentType") or "application/json")
    if "*" not in kind:
        return kind if is_header("content-type", kind) else "application/json"
    family, is_bytes = kind.partition("/")[0].lower(), _bytes_of(value) is not None
    if is_bytes and (own := _one_type(value.get("contentType"))):
        return own
    if family == "multipart":
        return "multipart/form-data"
    if family == "text" or (family == "*" and isinstance(value, str) and not is_file):
        return "text/plain; charset=utf-8"
    if family not in ("*", "application"):
        raise ValueError(f"say which {kind} it is, in an object with `contentType` and `base64`")
    return _ANY_BYTES if is_file or is_bytes else "application/json"


def _one_type(*stated: Any) -> str | None:
    return next((each for each in stated if _ONE_TYPE.fullmatch(str(each))), None)


def _as_field(value: Any, style: Style) -> Any:
    """With no style, an object is one field of JSON, and so is a value that is declared as JSON."""
    if "style" in style:
        return value
    if "json" in style.get("contentType", "") and not isinstance(value, str):
        return as_sent(value)
    return as_sent(value) if isinstance(value, dict) else value


def _bytes_of(value: Any) -> bytes | None:
    """Binary data is given in the form in which results have it."""
    if isinstance(value, dict) and "base64" in value and value.keys() <= {*FILE_FIELDS}:
        return base64.b64decode(str(value["base64"]), validate=True)
    return None


def _parts(tool: Tool, fields: dict[str, Any]) -> list[tuple[str, tuple[Any, ...]]]:
    """A file's value is its content. It is never the name of a file to read."""
    parts: list[tuple[str, tuple[Any, ...]]] = []
    for name, value in fields.items():
        schemas, style = schemas_at(tool, (name, 0)), style_at(tool, "body", name)
        stated = (each.get("contentMediaType") for each in schemas)
        kind, is_file = _one_type(style.get("contentType"), *stated), takes_file(tool, name)
        if "style" in style and not is_file and value is not None:
            parts += [(k, (None, text.encode())) for k, text in pairs_of(name, value, style, str)]
            continue
        is_json = "json" in (kind or "")
        is_record = not is_file and any("properties" in each for each in schemas)
        is_whole = is_json and not is_file and not _holds_records(value)
        for item in value if isinstance(value, list) and not is_whole else [value]:
            if not is_record and (data := _bytes_of(item)) is not None:
                own = _one_type(item.get("contentType"), kind)
                parts.append((name, (str(item.get("filename") or name), data, own)))
            elif is_file and isinstance(item, dict) and not is_json:
                raise ValueError(f"{name} takes text, or an object with {', '.join(FILE_FIELDS)}")
            elif item is not None:
                usual = "application/json" if isinstance(item, dict | list) else None
                parts.append(
                    (name, (name if is_file else None, as_sent(item).encode(), kind or usual))
                )
    return parts


def _holds_records(value: Any) -> bool:
    return isinstance(value, list) and any(isinstance(item, dict) for item in value)
