"""Turning a call into an HTTP request. What cannot be sent as it was meant raises ValueError."""

import base64
import json
import re
from collections import defaultdict
from typing import Any
from urllib.parse import quote, unquote

import httpx

from tooldeps.catalog import Tool
from tooldeps.invokers.http.endpoint import Endpoint, is_header
from tooldeps.invokers.http.sequences import is_sequence, write_sequence
from tooldeps.invokers.http.styles import Style, as_sent, escaped, joined, lightly_escaped, pairs_of
from tooldeps.invokers.seam import Call
from tooldeps.results.values import leaves
from tooldeps.schemas.walk import schemas_at

_PLACEHOLDER = re.compile(r"\{([^{}]+)\}")
_DEFAULT_HEADERS = {"accept": "application/json, */*;q=0.5", "user-agent": "tooldeps"}
# These would send a request elsewhere, or make it another one.
_NOT_FOR_INPUTS = re.compile(
    "host|content-length|transfer-encoding|connection|upgrade|x-(http-)?method(-override)?"
)
_KEPT_IN_A_URL = "/%:@!$&'()*+,;=?"
_ONE_TYPE = re.compile(r"[\w.+-]+/[\w.+-]+(?:; ?[\w-]+=[\w-]+)?", re.ASCII)
_DOTS = {".", ".."}


def request_for(call: Call, endpoint: Endpoint) -> httpx.Request:
    tool = call.tool
    if not is_header(tool.method, ""):
        raise ValueError(f"{tool.slug} is no HTTP operation")
    placed = _placed(tool, call.arguments)
    if call.page and not call.page.startswith("/"):
        raise ValueError("the next page is on another host")
    url = endpoint.url_of(call.page or endpoint.prefix_for(tool) + _target(tool, placed))
    kind, body = _body(tool, placed)
    declared = str(tool.call.get("accept", ""))
    is_usable = declared and "*" not in declared and is_header("accept", declared)
    accept = {"accept": f"{declared}, */*;q=0.5"} if is_usable else {}
    headers = _DEFAULT_HEADERS | accept | _headers(tool, placed) | kind | endpoint.headers
    if cookies := _pairs(tool, placed, "cookie"):
        headers["cookie"] = "; ".join(filter(None, [endpoint.headers.get("cookie"), *cookies]))
    return httpx.Request(tool.method, url, headers=headers, **body)


def _placed(tool: Tool, arguments: dict[str, Any]) -> dict[str, dict[str, Any]]:
    """The arguments by location. Only a body can say null."""
    placed: dict[str, dict[str, Any]] = defaultdict(dict)
    locations = tool.call.get("locations", {})
    for name, value in arguments.items():
        if name not in locations and "body" not in locations.values():
            raise ValueError(f"{tool.slug} has no input {name!r}")
        for location in [locations.get(name, "body"), *tool.call.get("alsoIn", {}).get(name, ())]:
            if value is not None or location == "body":
                placed[location][name] = value
    return placed


def _style(tool: Tool, location: str, name: str) -> Style:
    style: Style = tool.call.get("styles", {}).get(location, {}).get(name, {})
    return style


def _pairs(tool: Tool, placed: dict[str, dict[str, Any]], location: str) -> list[str]:
    pairs = []
    for name, value in placed[location].items():
        style = _style(tool, location, name)
        escape = lightly_escaped if style.get("allowReserved") else escaped
        escape = _as_cookie if style.get("style") == "cookie" else escape
        pairs += ["=".join(pair) for pair in pairs_of(name, value, style, escape)]
    return pairs


def _as_cookie(text: str) -> str:
    """The `cookie` style escapes nothing, so what would end the cookie is refused."""
    if ";" in text or not is_header("cookie", text):
        raise ValueError("a cookie holds characters that it cannot")
    return text


def _target(tool: Tool, placed: dict[str, dict[str, Any]]) -> str:
    # Specs tell operations on one path apart by a fragment, or by a fixed query.
    template = "/" + str(tool.call.get("path") or tool.path).partition("#")[0].removeprefix("/")
    parts = _PLACEHOLDER.split(template)
    parts[::2] = [quote(text, safe=_KEPT_IN_A_URL) for text in parts[::2]]
    parts[1::2] = [_segment(tool, name, placed["path"]) for name in parts[1::2]]
    path, _, fixed = "".join(parts).partition("?")
    if _DOTS & set(unquote(path).split("/")):
        raise ValueError("its path would hold '.' or '..', and so lead elsewhere")
    query = [fixed, *_pairs(tool, placed, "query")]
    for name, value in placed["querystring"].items():
        style = _style(tool, "querystring", name)
        if isinstance(value, dict) and not style:
            query += _pairs(tool, {"query": value}, "query")
        else:
            query.append(joined(name, value, style, escaped))
    return f"{path}?{'&'.join(filter(None, query))}".removesuffix("?")


def _segment(tool: Tool, placeholder: str, values: dict[str, Any]) -> str:
    """Only `{+name}` and `{name+}`, which the catalog says span segments, keep their slashes."""
    name = placeholder if placeholder in values else placeholder.strip("+")
    text = joined(name, values.get(name, ""), _style(tool, "path", name), escaped)
    if name not in values or not text:
        raise ValueError(f"{name} is empty, so the path would be another operation's")
    # Many servers decode a path before they route it, so escaping does not tame these.
    for _, leaf in leaves(values[name]):
        if _DOTS & set(re.split(r"[/\\]", as_sent(leaf))) or not as_sent(leaf).strip("/"):
            raise ValueError(f"{name} is {leaf!r}, which would lead to another path")
    return text.replace("%2F", "/") if "+" in placeholder else text


def _headers(tool: Tool, placed: dict[str, dict[str, Any]]) -> dict[str, str]:
    headers = {}
    for name, value in placed["header"].items():
        text = joined(name, value, _style(tool, "header", name), str).strip(" ")
        if _NOT_FOR_INPUTS.fullmatch(name.lower()):
            continue
        if not is_header(name, text):
            raise ValueError(f"{name} holds characters that a header cannot")
        headers[name.lower()] = text
    return headers


def _body(tool: Tool, placed: dict[str, dict[str, Any]]) -> tuple[dict[str, str], dict[str, Any]]:
    """The Content-Type header, and the request's arguments."""
    has_fields = "body" in tool.call.get("locations", {}).values()
    is_expected = has_fields and tool.method in ("POST", "PUT", "PATCH", "QUERY")
    if not (placed["body"] or placed["wholeBody"] or is_expected or tool.call.get("bodyRequired")):
        return {}, {}
    value = next(iter(placed["wholeBody"].values()), placed["body"])
    kind = str(tool.call.get("contentType") or "*/*")
    kind = "application/json" if "*" in kind or not is_header("content-type", kind) else kind
    content: str | bytes
    if isinstance(value, list) and is_sequence(kind.lower()):
        content = write_sequence(value, kind.lower())
    elif "json" in kind.lower():
        content = json.dumps(value, allow_nan=False)
    elif isinstance(value, dict) and kind.lower().startswith("multipart/form-data"):
        if parts := _parts(tool, value):
            return {}, {"files": parts}
        kind, content = "multipart/form-data; boundary=empty", "--empty--\r\n"
    elif isinstance(value, dict) and "x-www-form-urlencoded" in kind.lower():
        fields = {
            k: _as_field(v, _style(tool, "body", k)) for k, v in value.items() if v is not None
        }
        content = "&".join(_pairs(tool, {"body": fields}, "body"))
    elif (data := _bytes_of(value)) is not None:
        content = data
    elif value and isinstance(value, dict | list):
        raise ValueError(f"only text, or an object with `base64`, can be sent as {kind}")
    else:
        content = "" if value == {} else as_sent(value)
    return {"content-type": kind}, {
        "content": content.encode() if isinstance(content, str) else content
    }


def _as_field(value: Any, style: Style) -> Any:
    """With no style, an object is one field of JSON, and so is a value that is declared as JSON."""
    if "style" in style:
        return value
    if "json" in style.get("contentType", "") and not isinstance(value, str):
        return as_sent(value)
    return as_sent(value) if isinstance(value, dict) else value


def _bytes_of(value: Any) -> bytes | None:
    """Binary data is given in the form in which results have it."""
    if isinstance(value, dict) and value.keys() - {"contentType"} == {"base64"}:
        return base64.b64decode(str(value["base64"]), validate=True)
    return None


def _parts(tool: Tool, fields: dict[str, Any]) -> list[tuple[str, tuple[Any, ...]]]:
    """A file's value is its content. It is never the name of a file to read."""
    parts: list[tuple[str, tuple[Any, ...]]] = []
    for name, value in fields.items():
        schemas, style = schemas_at(tool, (name, 0)), _style(tool, "body", name)
        stated = [style.get("contentType"), *(each.get("contentMediaType") for each in schemas)]
        kind = next((k for k in stated if k and _ONE_TYPE.fullmatch(k)), None)
        is_file = style.get("style") == "file" or any(
            each.get("format") == "binary" or "contentMediaType" in each for each in schemas
        )
        if style.get("style", "file") != "file" and not is_file and value is not None:
            parts += [(k, (None, text.encode())) for k, text in pairs_of(name, value, style, str)]
            continue
        is_whole = kind and "json" in kind and not is_file and not _holds_records(value)
        for item in value if isinstance(value, list) and not is_whole else [value]:
            if is_file and (data := _bytes_of(item)) is not None:
                own = str(item.get("contentType", ""))
                parts.append((name, (name, data, own if _ONE_TYPE.fullmatch(own) else kind)))
            elif item is not None:
                usual = "application/json" if isinstance(item, dict | list) else None
                parts.append(
                    (name, (name if is_file else None, as_sent(item).encode(), kind or usual))
                )
    return parts


def _holds_records(value: Any) -> bool:
    return isinstance(value, list) and any(isinstance(item, dict) for item in value)
