"""Turning a call into an HTTP request. What cannot be sent as it was meant raises ValueError."""

import re
from collections import defaultdict
from typing import Any
from urllib.parse import quote, unquote

import httpx

from tooldeps.catalog import Tool
from tooldeps.invokers.http.base_paths import base_path
from tooldeps.invokers.http.bodies import body_of
from tooldeps.invokers.http.endpoint import Endpoint, is_header
from tooldeps.invokers.http.styles import as_sent, escaped, joined, style_at, written_pairs
from tooldeps.invokers.seam import Call
from tooldeps.results.values import leaves

_PLACEHOLDER = re.compile(r"\{([^{}]+)\}")
_DEFAULT_HEADERS = {"accept": "application/json, */*;q=0.5", "user-agent": "tooldeps"}
# These would send a request elsewhere, or make it another one.
_NOT_FOR_INPUTS = re.compile(
    "host|content-length|transfer-encoding|connection|upgrade|x-(http-)?method(-override)?"
)
_KEPT_IN_A_URL = "/%:@!$&'()*+,;=?"
_DOTS = {".", ".."}


def request_for(call: Call, endpoint: Endpoint) -> httpx.Request:
    tool = call.tool
    if not is_header(tool.method, ""):
        raise ValueError(f"{tool.slug} is no HTTP operation")
    placed = _placed(tool, call.arguments)
    if call.page and not call.page.startswith("/"):
        raise ValueError("the next page is on another host")
    url = endpoint.url_of(call.page or base_path(tool, endpoint) + _target(tool, placed))
    kind, body = body_of(tool, placed["body"], placed["wholeBody"])
    declared = str(tool.call.get("accept", ""))
    is_usable = declared and "*" not in declared and is_header("accept", declared)
    accept = {"accept": f"{declared}, */*;q=0.5"} if is_usable else {}
    headers = _DEFAULT_HEADERS | accept | _headers(tool, placed) | kind | endpoint.headers
    if cookies := written_pairs(tool, "cookie", placed["cookie"]):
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


def _target(tool: Tool, placed: dict[str, dict[str, Any]]) -> str:
    # Specs tell operations on one path apart by a fragment, or by a fixed query.
    template = "/" + str(tool.call.get("path") or tool.path).partition("#")[0].removeprefix("/")
    parts = _PLACEHOLDER.split(template)
    parts[::2] = [quote(text, safe=_KEPT_IN_A_URL) for text in parts[::2]]
    parts[1::2] = [_segment(tool, name, placed["path"]) for name in parts[1::2]]
    path, _, fixed = "".join(parts).partition("?")
    if _DOTS & set(unquote(path).split("/")):
        raise ValueError("its path would hold '.' or '..', and so lead elsewhere")
    query = [fixed, *written_pairs(tool, "query", placed["query"])]
    for name, value in placed["querystring"].items():
        style = style_at(tool, "querystring", name)
        if isinstance(value, dict) and not style:
            query += written_pairs(tool, "query", value)
        else:
            query.append(joined(name, value, style, escaped))
    return f"{path}?{'&'.join(filter(None, query))}".removesuffix("?")


def _segment(tool: Tool, placeholder: str, values: dict[str, Any]) -> str:
    """Only `{+name}` and `{name+}`, which the catalog says span segments, keep their slashes."""
    name = placeholder if placeholder in values else placeholder.strip("+")
    text = joined(name, values.get(name, ""), style_at(tool, "path", name), escaped)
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
        text = joined(name, value, style_at(tool, "header", name), str).strip(" ")
        if _NOT_FOR_INPUTS.fullmatch(name.lower()):
            continue
        if not is_header(name, text):
            raise ValueError(f"{name} holds characters that a header cannot")
        headers[name.lower()] = text
    return headers
