"""Spelling one parameter's value in each of OpenAPI's styles."""

import json
import re
from collections.abc import Callable, Mapping
from typing import Any
from urllib.parse import quote

from tooldeps.catalog import Tool
from tooldeps.invokers.http.endpoint import is_header
from tooldeps.results.values import leaves

Style = Mapping[str, Any]  # `style` and `explode`, where they are not the location's defaults

_DELIMITERS = {"spaceDelimited": " ", "pipeDelimited": "|", "tabDelimited": "\t"}


def as_sent(value: Any) -> str:
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    if isinstance(value, str):
        return value
    return json.dumps(value, separators=(",", ":"), ensure_ascii=False)


def escaped(text: str) -> str:
    """A percent sign is escaped too: a value is never taken as already encoded."""
    return quote(text, safe="")


def _lightly_escaped(text: str) -> str:
    """For `allowReserved`. A `#` or an `&` would end the value, so those are still escaped."""
    return quote(re.sub("%(?![0-9A-Fa-f]{2})", "%25", text), safe="%:/?@!$'()*+,;=[]")


def _as_cookie(text: str) -> str:
    """The `cookie` style escapes nothing, so what would end the cookie is refused."""
    if ";" in text or not is_header("cookie", text):
        raise ValueError("a cookie holds characters that it cannot")
    return text


def style_at(tool: Tool, location: str, name: str) -> Style:
    style: Style = tool.call.get("styles", {}).get(location, {}).get(name, {})
    return style


def written_pairs(tool: Tool, location: str, values: Mapping[str, Any]) -> list[str]:
    pairs = []
    for name, value in values.items():
        style = style_at(tool, location, name)
        escape = _lightly_escaped if style.get("allowReserved") else escaped
        escape = _as_cookie if style.get("style") == "cookie" else escape
        pairs += ["=".join(pair) for pair in pairs_of(name, value, style, escape)]
    return pairs


def pairs_of(name: str, value: Any, style: Style, escape: Callable[[str], str]) -> list[list[str]]:
    """The names and values for a query, a form or a cookie."""
    kind = style.get("style", "form")
    if kind == "json" or not isinstance(value, list | dict):
        return [[escape(name), escape(_json(value) if kind == "json" else as_sent(value))]]
    if kind == "deepObject":
        return [
            [escape(name + "".join(f"[{key}]" for key in at)), escape(as_sent(leaf))]
            for at, leaf in leaves(value)
        ]
    if style.get("explode", kind in ("form", "cookie")):
        items = value.items() if isinstance(value, dict) else ((name, item) for item in value)
        return [[escape(key), escape(as_sent(item))] for key, item in items if item is not None]
    delimiter = escape(_DELIMITERS[kind]) if kind in _DELIMITERS else ","
    return [[escape(name), delimiter.join(_items(value, False, escape))]] if value else []


def joined(name: str, value: Any, style: Style, escape: Callable[[str], str]) -> str:
    """The text for a path or a header."""
    kind, explode = style.get("style", "simple"), bool(style.get("explode"))
    items = _items(_json(value) if kind == "json" else value, explode, escape)
    if kind == "label":
        return "." + ("." if explode else ",").join(items)
    if kind == "matrix":
        pairs = pairs_of(name, value, {"explode": explode}, escape)
        return "".join(f";{key}={text}" for key, text in pairs)
    return (escape(_DELIMITERS[kind]) if kind in _DELIMITERS else ",").join(items)


def _json(value: Any) -> str:
    return json.dumps(value, separators=(",", ":"))


def _items(value: Any, explode: bool, escape: Callable[[str], str]) -> list[str]:
    if isinstance(value, dict):
        between = "=" if explode else ","
        return [f"{escape(key)}{between}{escape(as_sent(item))}" for key, item in value.items()]
    return [escape(as_sent(item)) for item in (value if isinstance(value, list) else [value])]
