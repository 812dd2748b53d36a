"""Reading input labels and task labels."""

import json
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from tooldeps.catalog import Resolution
from tooldeps.errors import TooldepsError
from tooldeps.storage.files import parse_json, read_text
from tooldeps.storage.parse import json_values, without_fence
from tooldeps.storage.records import checked
from tooldeps.storage.versions import require_version
from tooldeps.support.loose import as_dict

LABELS_VERSION = 1
_COMMENT = re.compile(r"^[ \t]*(?:#|//).*", re.MULTILINE)
_LABEL_KEY = re.compile(r'"required_prior_tools"\s*:|"resolution"\s*:\s*"(?:tool|user)')


class InputLabel(BaseModel):
    resolution: Resolution
    best: tuple[str, ...] = ()
    also: tuple[str, ...] = ()
    scope: bool = False
    optional: bool = False

    @property
    def valid_producers(self) -> tuple[str, ...]:
        return () if self.resolution == "user" else (*self.best, *self.also)


class ToolLabel(BaseModel):
    tool: str
    inputs: dict[str, InputLabel]
    catalog: str | None = None


class TaskLabel(BaseModel):
    target_tool: str
    required_prior_tools: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Labels:
    """One file's labels. Exactly one of `tools` and `tasks` has entries."""

    name: str
    tools: tuple[ToolLabel, ...] = ()
    tasks: tuple[TaskLabel, ...] = ()


def _text_of(path: Path) -> str:
    return _COMMENT.sub("", without_fence(read_text(path)))


def holds_labels(path: Path) -> bool:
    """Whether a file opens with a label, or is empty. A recorded call has a `tool` too."""
    if path.is_dir():
        return False
    text = _text_of(path).lstrip("[ \t\r\n")
    try:
        keys = set(as_dict(json.JSONDecoder().raw_decode(text)[0]))
    except (ValueError, RecursionError):  # a broken label is to be reported as one
        keys = set(re.findall(r'"(\w+)"\s*:', text[:1000].partition("\n")[0])[:2])
    is_call = bool(keys & {"arguments", "result", "error"})
    is_label = "target_tool" in keys or "tool" in keys or _LABEL_KEY.search(text, 0, 4000)
    return not text or bool(is_label and not is_call)


def _records(path: Path) -> list[tuple[int, Any]]:
    """JSON lines with their numbers, or the items of one array, numbered likewise."""
    text = _text_of(path)
    first, *_ = text.lstrip().split("\n", 1)
    if first.startswith("[") or first.strip() == "{":
        values = json_values(text, str(path), 1)
        return list(
            enumerate((each for v in values for each in (v if isinstance(v, list) else [v])), 1)
        )
    lines = enumerate(text.split("\n"), start=1)
    return [(number, parse_json(line, str(path), number)) for number, line in lines if line.strip()]


def read_labels(path: Path) -> Labels:
    """Read a file of labels, whose first line tells which kind it holds."""
    lines = _records(path)
    if not lines:
        raise TooldepsError(f"{path}: holds no labels")
    number, first = lines[0]
    keys = first.keys() if isinstance(first, dict) else ()
    if "target_tool" in keys:
        return Labels(str(path), tasks=_parsed(TaskLabel, lines, path))
    if "tool" in keys:
        return Labels(str(path), tools=_parsed(ToolLabel, lines, path))
    raise TooldepsError(
        f"{path}: line {number}: neither an input label (with `tool` and `inputs`) "
        "nor a task label (with `target_tool` and `required_prior_tools`)"
    )


def _parsed(kind: type[Any], lines: list[tuple[int, Any]], path: Path) -> tuple[Any, ...]:
    labels = []
    for number, value in lines:
        require_version(value, LABELS_VERSION, f"{path}: line {number}")
        labels.append(checked(kind, value, f"{path}: line {number}"))
    return tuple(labels)
