"""`tooldeps check`. An agent waits for it at every call, so it imports only what it needs."""

import re
from typing import Annotated, Any, Literal

import typer

from tooldeps.cli.common import (
    GraphOption,
    JsonOption,
    graph_folder,
    read_named,
    say,
    say_json,
    say_lines,
    warn,
)
from tooldeps.conversations.reader import items_of
from tooldeps.graph.model import BLOCKING_CONFIDENCE
from tooldeps.graph.read import load_graph
from tooldeps.guard.check import check
from tooldeps.storage.files import parse_json
from tooldeps.storage.parse import json_values

_OPENS_AS_JSON = re.compile(r"""\s*(\{|\[\s*[]["{])""")
_ORIGINS = {
    "user": "from the user",
    "result": "from an earlier result",
    "schema": "offered by the schema",
    "nowhere": "from nowhere",
}


def check_command(
    tool: Annotated[str, typer.Argument(metavar="TOOL")],
    arguments: Annotated[
        str, typer.Argument(metavar="[ARGUMENTS]", help="A JSON object, or @FILE that holds one.")
    ] = "{}",
    conversation: Annotated[
        list[str] | None,
        typer.Option(metavar="FILE", help="Messages, results or text; - is stdin. Repeatable."),
    ] = None,
    said: Annotated[
        list[str] | None, typer.Option(metavar="TEXT", help="What the user said. Repeatable.")
    ] = None,
    block_at: Annotated[
        float, typer.Option(min=0, max=1, help="The confidence from which a finding blocks.")
    ] = BLOCKING_CONFIDENCE,
    schema_faults: Annotated[
        Literal["block", "warn"], typer.Option(help="What a call that breaks its schema gets.")
    ] = "warn",
    graph: GraphOption = None,
    as_json: JsonOption = False,
) -> None:
    """Check a proposed call for invented ids and schema faults. Exits 1 if it is blocked."""
    loaded = load_graph(graph_folder(graph))
    text, name = (
        read_named(arguments[1:]) if arguments.startswith("@") else (arguments, "ARGUMENTS")
    )
    history = [*(said or ()), *(item for file in conversation or () for item in _history(file))]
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
    raise typer.Exit(0 if verdict.allowed else 1)


def _history(file: str) -> list[Any]:
    """Read JSON, JSON lines or text. Broken JSON is an error: as text it would ground any id."""
    text, name = read_named(file)
    if not _OPENS_AS_JSON.match(text):
        return list(items_of(text))
    values = json_values(text, name)
    return values if len(values) > 1 else list(items_of(values[0]))
