"""Parsing text as JSON, JSON lines or YAML, by its content and never by its file name."""

import json
import re
from typing import Any

from tooldeps.errors import TooldepsError
from tooldeps.storage.event_stream import reply_body
from tooldeps.support.limits import MAX_NESTING, TOO_DEEP

_SPACE = re.compile(r"[\s\ufeff]*")  # joined files may carry a byte order mark each
_HTML = re.compile(r"<(!doctype\s+html|html|head|body)\b", re.IGNORECASE)
_OPENING_FENCE = re.compile(r"(\s*)```+\w*")
_LFS_POINTER = "version https://git-lfs."
_STRING = r'"[^"\\]*(?:\\.[^"\\]*)*"?'
_BRACKET_OR_STRING = r"[\[\]{}]|" + _STRING
_STRING_OR_EXTRA = _STRING + r"|(?P<extra>//[^\r\n]*|/\*(?s:.*?)(?:\*/|\Z)|,(?=\s*[\]}]))"
_RECORD_ON_ONE_LINE = re.compile(r"\{[^\n]*+(?<![\[{,])(?<![\[{,]\r)[\r\n]++\{")
_JSON_START = re.compile(r'[\[\s]*\{\s*"|\[\s*["\[]|/[/*]')
_DECODER = json.JSONDecoder(strict=False)


def parse_documents(text: str, name: str) -> list[Any]:
    """Return each top-level value: one for JSON, one a line for JSON lines, one a YAML document."""
    text = reply_body(without_fence(text))
    start = _skip_space(text, 0)
    if start == len(text):
        raise TooldepsError(f"{name}: line 1: the file is empty")
    _refuse_stand_ins(text, start, name)
    if text[start] in '[{"' or text.startswith(("//", "/*"), start):
        try:
            return json_values(text, name)
        except TooldepsError:
            if looks_like_json(text):
                raise
    from tooldeps.storage.yaml12 import parse_yaml

    return parse_yaml(text.lstrip("\ufeff"), name)


def parse_toml(text: str, name: str) -> dict[str, Any]:
    import tomllib

    try:
        return tomllib.loads(re.sub(r"\r\n?", "\n", without_fence(text)))
    except ValueError as error:
        raise TooldepsError(f"{name}: not valid TOML: {error}") from None
    except RecursionError:
        raise TooldepsError(f"{name}: TOML is nested too deeply") from None


def looks_like_json(text: str) -> bool:
    """Tell JSON, even broken, from YAML's flow style and from prose."""
    return _JSON_START.match(text, _skip_space(text, 0)) is not None


def first_line(text: str) -> int:
    """The number of the first line that is not blank."""
    return _line_at(text, _skip_space(text, 0))


def _line_at(text: str, position: int) -> int:
    return text.count("\n", 0, position) + 1


def _skip_space(text: str, position: int) -> int:
    space = _SPACE.match(text, position)
    return space.end() if space else position


def without_fence(text: str) -> str:
    """Take off the Markdown fence around text copied from a chat or a page, keeping its lines."""
    opening = _OPENING_FENCE.match(text)
    if not opening or not text.rstrip().endswith("```"):
        return text
    return opening[1] + text[opening.end() :].rstrip().rstrip("`")


def _refuse_stand_ins(text: str, start: int, name: str) -> None:
    """Name what a failed download leaves in place of a catalog."""
    if text[start] == "<" and _HTML.search(text, start, start + 4096):
        cause = "an HTML page, not a catalog; the download may have led to a sign-in or docs page"
    elif text[start] == "<":
        cause = "XML or HTML, not JSON or YAML"
    elif text.startswith(_LFS_POINTER, start):
        cause = "a Git LFS pointer, not the file itself; run `git lfs pull`"
    else:
        return
    raise TooldepsError(f"{name}: line {_line_at(text, start)}: this is {cause}")


def json_values(text: str, name: str, start_line: int = 1) -> list[Any]:
    """Each top-level value. Comments and trailing commas are let through."""
    try:
        try:
            return _decoded(text)
        except json.JSONDecodeError as error:
            if not text.startswith(("/", ",", "]", "}"), error.pos):
                raise
            return _decoded(_without_comments(text))
    except json.JSONDecodeError as error:
        cut_short = error.pos >= len(text.rstrip()) or error.msg.startswith("Unterminated")
        cause = "the file is cut short" if cut_short else error.msg.removesuffix(" at")
        line, cause = error.lineno, f"not valid JSON: {cause}"
    except RecursionError:
        line, cause = _first_line_too_deep(text), TOO_DEEP
    raise TooldepsError(f"{name}: line {start_line + line - 1}: {cause}")


def _decoded(text: str) -> list[Any]:
    values = []
    position = _skip_space(text, 0)
    while position < len(text):
        try:
            value, position = _DECODER.raw_decode(text, position)
        except json.JSONDecodeError as error:
            # In JSON lines, a record that is cut short would be blamed on the next one.
            record = _RECORD_ON_ONE_LINE.match(text, position)
            if record and error.pos >= record.end() - 1:
                raise json.JSONDecodeError("this record is cut short", text, position) from None
            raise
        except ValueError:
            raise json.JSONDecodeError("a number has too many digits", text, position) from None
        values.append(value)
        position = _skip_space(text, position)
    return values


def _without_comments(text: str) -> str:
    """Blank out the comments and trailing commas that editors allow, keeping every position."""

    def blank(match: re.Match[str]) -> str:
        return re.sub(r"[^\n]", " ", match[0]) if match["extra"] else match[0]

    # The second pass finds a comma that only a comment kept from its bracket.
    return re.sub(_STRING_OR_EXTRA, blank, re.sub(_STRING_OR_EXTRA, blank, text))


def _first_line_too_deep(text: str) -> int:
    depth = 0
    for token in re.finditer(_BRACKET_OR_STRING, text):
        depth += (token[0] in "[{") - (token[0] in "]}")
        if depth > MAX_NESTING:
            return _line_at(text, token.start())
    return 1
