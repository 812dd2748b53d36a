"""YAML 1.2 as JSON values, built from libyaml's events.

PyYAML's own loaders follow YAML 1.1, where `no` is false and `2024-01-01` a date. They also
recurse without a bound and let a few aliases stand for billions of values. So does ruamel.yaml,
at a twentieth of this speed; py-yaml12 is quick, but expands such aliases and has no merge keys.
"""

import math
import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import yaml

from tooldeps.errors import TooldepsError
from tooldeps.support.limits import MAX_ALIAS_VALUES, MAX_NESTING, TOO_DEEP

_CONSTANTS: dict[str, bool | None] = {
    **dict.fromkeys(("", "~", "null", "Null", "NULL")),
    **dict.fromkeys(("true", "True", "TRUE"), True),
    **dict.fromkeys(("false", "False", "FALSE"), False),
}
_NUMBER = re.compile(
    r"(?P<decimal>[-+]?[0-9]{1,100})|(?P<based>0o[0-7]{1,100}|0x[0-9a-fA-F]{1,100})"
    r"|[-+]?(?:\.[0-9]+|[0-9]+\.[0-9]*|[0-9]+(?=[eE]))(?:[eE][-+]?[0-9]+)?"
)
_TYPED_TAGS = {f"tag:yaml.org,2002:{name}" for name in ("null", "bool", "int", "float")}
# libyaml refuses these characters or takes them for line breaks, so private ones stand in.
_ORDINARY_SINCE_1_2 = re.compile("[\x7f-\x9f\u2028\u2029]")
_STAND_IN_BASE = 0x100000
_STAND_IN = re.compile("[\U0010007f-\U0010009f\U00102028\U00102029]")
# An escaped surrogate pair, and a tab that opens a block of text. The slow parser reads both.
_VALID_BUT_FOR_LIBYAML = re.compile("invalid Unicode character escape|tab character where an")
_CHARACTERS_PER_VALUE = 100  # so that repeating a long text counts against the alias limit


class _RefusedError(Exception):
    """Well-formed YAML that has no JSON value, or too large a one."""


class Written(dict[str, Any]):
    """A mapping that knows its line, and every value of a repeated key."""

    def __init__(self, line: int) -> None:
        self.line = line
        self.pairs: list[tuple[str, Any]] = []

    def __setitem__(self, key: str, value: Any) -> None:
        self.pairs.append((key, value))
        super().__setitem__(key, value)


@dataclass(slots=True)
class _Open:
    """A mapping or sequence whose end has not come yet."""

    value: Any
    anchor: str | None
    size_before: int
    key: str | None = None


def parse_yaml(text: str, name: str, *, as_written: bool = False) -> list[Any]:
    """Return the value of each document. With `as_written`, each mapping is a `Written`."""
    has_stand_ins = _ORDINARY_SINCE_1_2.search(text) is not None
    if has_stand_ins:
        text = _ORDINARY_SINCE_1_2.sub(lambda match: chr(_STAND_IN_BASE + ord(match[0])), text)
    builder = _Builder(as_written, has_stand_ins)
    try:
        try:
            return builder.build(yaml.parse(text, getattr(yaml, "CBaseLoader", yaml.BaseLoader)))
        except yaml.scanner.ScannerError as error:
            if not _VALID_BUT_FOR_LIBYAML.search(error.problem or ""):
                raise
            builder = _Builder(as_written, needs_repair=True)
            return builder.build(yaml.parse(text, yaml.BaseLoader))
    except (_RefusedError, ValueError, OverflowError) as error:
        raise TooldepsError(f"{name}: line {builder.line()}: {error}") from None
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else builder.line()
        cause = _cause(error.problem or "", text.splitlines()[max(line - 2, 0) : line])
        raise TooldepsError(f"{name}: line {line}: {cause}") from None
    except yaml.reader.ReaderError as error:
        line = text.encode().count(b"\n", 0, error.position) + 1
        raise TooldepsError(f"{name}: line {line}: not valid YAML: {error.reason}") from None


def _cause(problem: str, lines: list[str]) -> str:
    """Name the invisible characters behind the parser's vaguest complaints."""
    if "nesting depth" in problem:  # libyaml reads ahead, and may meet a limit of its own first
        return TOO_DEEP
    if lines and lines[-1].lstrip(" ").startswith("\t"):
        problem = "it is indented with a tab, and YAML allows only spaces"
    elif any(re.search(r"^ *\xa0|:\xa0", line) for line in lines):
        problem += "; a no-break space (U+00A0) here or a line above should be a plain space"
    return f"not valid YAML: {problem}"


def _repair(text: str) -> str:
    """Put back what was stood in for, and join the halves of escaped surrogate pairs."""
    text = _STAND_IN.sub(lambda match: chr(ord(match[0]) - _STAND_IN_BASE), text)
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "surrogatepass")


def _resolve_plain(text: str) -> Any:
    if text in _CONSTANTS:
        return _CONSTANTS[text]
    number = _NUMBER.fullmatch(text)
    if number is None:
        return text
    if number.lastgroup:
        return int(text, 10 if number.lastgroup == "decimal" else 0)
    return float(text) if math.isfinite(float(text)) else text


class _Builder:
    def __init__(self, as_written: bool, needs_repair: bool) -> None:
        self._as_written = as_written
        self._needs_repair = needs_repair
        self._open = [_Open([], None, 0)]
        self._anchors: dict[str, tuple[Any, int]] = {}
        self._size = 0
        self._size_from_aliases = 0
        self._event: Any = None

    def line(self) -> int:
        return int(self._event.start_mark.line) + 1 if self._event else 1

    def build(self, events: Iterable[Any]) -> list[Any]:
        for event in events:
            self._event = event
            kind = type(event)
            if kind is yaml.ScalarEvent:
                self._scalar(event)
            elif kind is yaml.MappingStartEvent:
                self._start(Written(self.line()) if self._as_written else {}, event.anchor)
            elif kind is yaml.SequenceStartEvent:
                self._start([], event.anchor)
            elif kind is yaml.MappingEndEvent or kind is yaml.SequenceEndEvent:
                closed = self._open.pop()
                self._add(closed.value, closed.anchor, closed.size_before)
            elif kind is yaml.AliasEvent:
                self._alias(event.anchor)
        documents: list[Any] = self._open[0].value
        return documents

    def _scalar(self, event: Any) -> None:
        parent, value, size_before = self._open[-1], event.value, self._size
        self._size += 1 + len(value) // _CHARACTERS_PER_VALUE
        if self._needs_repair:
            value = _repair(value)
        is_key = parent.key is None and type(parent.value) is not list
        if not is_key and ((event.tag is None and not event.style) or event.tag in _TYPED_TAGS):
            value = _resolve_plain(value)
        self._add(value, event.anchor, size_before)

    def _start(self, value: Any, anchor: str | None) -> None:
        if len(self._open) > MAX_NESTING:
            raise _RefusedError(TOO_DEEP)
        self._open.append(_Open(value, anchor, self._size))
        self._size += 1

    def _alias(self, anchor: str) -> None:
        if anchor not in self._anchors:
            raise _RefusedError(f"the alias *{anchor} is undefined, or stands inside its own value")
        value, size = self._anchors[anchor]
        self._size += size
        self._size_from_aliases += size
        if self._size_from_aliases > MAX_ALIAS_VALUES:
            raise _RefusedError(f"aliases expand past the limit of {MAX_ALIAS_VALUES:,} values")
        self._add(value, None, self._size)

    def _add(self, value: Any, anchor: str | None, size_before: int) -> None:
        if anchor:
            self._anchors[anchor] = value, self._size - size_before
        parent = self._open[-1]
        if type(parent.value) is list:
            parent.value.append(value)
        elif parent.key is None:
            if isinstance(value, dict | list):
                raise _RefusedError("a key is a mapping or a list; quote any {{placeholder}}")
            parent.key = str(value)
        else:
            if parent.key == "<<" and isinstance(value, dict | list):
                _merge(parent.value, value)
            else:
                parent.value[parent.key] = value
            parent.key = None


def _merge(target: dict[str, Any], sources: Any) -> None:
    """Merge keys left YAML with version 1.2, but specs still use them."""
    for source in sources if isinstance(sources, list) else [sources]:
        if not isinstance(source, dict):
            raise _RefusedError("'<<' merges something that is not a mapping")
        for key, value in source.items():
            if key not in target:
                target[key] = value
