"""Parts of a schema that a provider refuses: lint names them, and export takes them out."""

import json
import re
import warnings
from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import Any

from tooldeps.catalog import Schema
from tooldeps.schemas.keywords import MCP_HEADER, with_note
from tooldeps.schemas.walk import map_subschemas, walk
from tooldeps.support.loose import as_dict

PatternFault = Callable[[str], str]  # says what is wrong with a pattern, or nothing

_ESCAPE_OR_CLASS = re.compile(r"\\.|\[(?:\\.|[^\]\\])*\]", re.DOTALL)
_LOOKAROUND = re.compile(r"\(\?<?[=!]")
_HEADER_NAME = re.compile(r"[\w!#$%&'*+.^`|~-]+", re.ASCII)


@lru_cache(1024)
def not_for_python(pattern: str) -> str:
    r"""OpenAI compiles patterns with `re`, which lacks `\p{L}`, `\u{1F600}` and `(?<name>)`."""
    try:
        with warnings.catch_warnings(action="ignore"):
            re.compile(pattern)
    except (re.error, OverflowError, RecursionError):
        return "a pattern does not compile with Python's re"
    return ""


def looks_around(pattern: str) -> str:
    syntax = _ESCAPE_OR_CLASS.sub("x", pattern)
    return "a pattern looks ahead or behind" if _LOOKAROUND.search(syntax) else ""


def patterns_of(schema: Schema) -> list[str]:
    found = [schema.get("pattern"), *as_dict(schema.get("patternProperties"))]
    return [each for each in found if isinstance(each, str)]


def without_patterns(schema: Schema, is_refused: PatternFault) -> Schema:
    """Return a valid schema with each refused pattern put into words."""
    result = map_subschemas(schema, lambda inner: without_patterns(inner, is_refused))
    if "pattern" in result and is_refused(result["pattern"]):
        quoted = json.dumps(result.pop("pattern"), ensure_ascii=False)
        result = with_note(result, f"(pattern: {quoted})")
    for pattern in list(filter(is_refused, result.get("patternProperties", ()))):
        values = result["patternProperties"].pop(pattern)
        others = result.get("additionalProperties")
        options = [others, values] if isinstance(others, dict) else [values]
        result["additionalProperties"] = {"anyOf": options}
        result = with_note(result, f"(keys: {json.dumps(pattern, ensure_ascii=False)})")
    return result


def misplaced_headers(schema: Schema) -> Iterator[tuple[tuple[str, ...], Schema]]:
    """The schemas for whose `x-mcp-header` an MCP client must drop the whole tool."""
    taken = set()
    for path, inner in walk(schema):
        if MCP_HEADER in inner:
            name: Any = inner[MCP_HEADER]
            is_named = isinstance(name, str) and _HEADER_NAME.fullmatch(name)
            is_plain = inner.get("type") in ("boolean", "integer", "string")
            if (
                is_named
                and is_plain
                and set(path[::2]) == {"properties"}
                and name.lower() not in taken
            ):
                taken.add(name.lower())
            else:
                yield path, inner
