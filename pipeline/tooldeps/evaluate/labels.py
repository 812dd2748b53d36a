"""Reading input labels and task labels."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from tooldeps.catalog import Resolution
from tooldeps.errors import TooldepsError
from tooldeps.results.values import parsed
from tooldeps.storage.files import read_json_lines, read_text
from tooldeps.storage.records import checked
from tooldeps.storage.versions import require_version

LABELS_VERSION = 1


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


def holds_labels(path: Path) -> bool:
    """Whether a file opens with a label, or is empty. A recorded call has a `tool` too."""
    if path.is_dir():
        return False
    line = read_text(path).lstrip().partition("\n")[0]
    first = parsed(line)
    keys = set(first) if isinstance(first, dict) else set(re.findall(r'"(\w+)"\s*:', line)[:2])
    is_call = bool(keys & {"arguments", "result", "error"})
    return not line or "target_tool" in keys or ("tool" in keys and not is_call)


def read_labels(path: Path) -> Labels:
    """Read a file of labels, whose first line tells which kind it holds."""
    lines = read_json_lines(path)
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
