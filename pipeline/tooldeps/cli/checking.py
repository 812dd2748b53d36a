"""The work of `tooldeps check`. An agent waits for it at every call, so it needs no typer."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from tooldeps.cli.basics import graph_folder, read_named, say, say_json, say_lines, warn
from tooldeps.conversations.reader import items_of
from tooldeps.graph.model import BLOCKING_CONFIDENCE
from tooldeps.graph.read import load_graph
from tooldeps.guard.check import check
from tooldeps.guard.verdict import Severity
from tooldeps.storage.files import parse_json
from tooldeps.storage.parse import json_values

_OPENS_AS_JSON = re.compile(r"""\s*(\{|\[\s*[]["{])""")
_ORIGINS = {
    "user": "from the user",
    "result": "from an earlier result",
    "schema": "offered by the schema",
    "nowhere": "from nowhere",
}


def plain_options(words: Sequence[str]) -> dict[str, Any] | None:
    """The arguments of `run_check`. None leaves to typer all that is unusual or wrong."""
    values: dict[str, list[str]] = {"--conversation": [], "--said": [], "--graph": []}
    bare, as_json, rest = [], False, iter(words)
    for word in rest:
        if word in values and (value := next(rest, None)):
            values[word].append(value)
        elif word == "--json":
            as_json = True
        elif word.startswith("-"):
            return None
        else:
            bare.append(word)
    if len(bare) not in (1, 2):
        return None
    return dict(
        zip(("tool", "arguments"), bare, strict=False),
        conversation=values["--conversation"],
        said=values["--said"],
        graph=Path(values["--graph"][-1]) if values["--graph"] else None,
        as_json=as_json,
    )


def run_check(
    tool: str,
    arguments: str = "{}",
    *,
    conversation: Sequence[str] = (),
    said: Sequence[str] = (),
    block_at: float = BLOCKING_CONFIDENCE,
    schema_faults: Severity = "block",
    graph: Path | None = None,
    as_json: bool = False,
) -> int:
    """Print the verdict, and return the exit status."""
    loaded = load_graph(graph_folder(graph))
    text, name = (
        read_named(arguments[1:]) if arguments.startswith("@") else (arguments, "ARGUMENTS")
    )
    history = [*said, *(item for file in conversation for item in _history(file))]
    verdict = check(
        loaded,
        tool,
        parse_json(text, name),
        history,
        block_at=block_at,
        schema_faults=schema_faults,
    )
    if as_json:
        say_json(verdict.to_dict())
    else:
        say(verdict.message)
        for value in verdict.values:
            source = f" ({value.tool})" if value.tool else ""
            say_lines([f"  {value.input} = {value.value!r}: {_ORIGINS[value.origin]}{source}"])
    for warning in verdict.warnings:
        warn(warning)
    return 0 if verdict.allowed else 1


def _history(file: str) -> list[Any]:
    """Read JSON, JSON lines or text. Broken JSON is an error: as text it would ground any id."""
    text, name = read_named(file)
    if not _OPENS_AS_JSON.match(text):
        return list(items_of(text))
    values = json_values(text, name)
    return values if len(values) > 1 else list(items_of(values[0]))
