"""`needs`, `search` and `expand`: the graph in an agent's loop."""

import logging
import sys
from typing import TYPE_CHECKING, Annotated

import typer

from tooldeps.cli.common import (
    GraphOption,
    JsonOption,
    graph_folder,
    printable,
    read_named,
    say,
    say_json,
    say_lines,
    warn,
)
from tooldeps.cli.planning import pairs
from tooldeps.errors import TooldepsError
from tooldeps.graph.read import load_graph
from tooldeps.graph.selectors import spell_arguments
from tooldeps.storage.files import parse_json

if TYPE_CHECKING:
    from tooldeps.retrieval.selection import Selection

HaveOption = Annotated[
    list[str] | None,
    typer.Option(metavar="INPUT", help="A value at hand, or a tool that has run. Repeatable."),
]
MaxTokensOption = Annotated[
    int | None, typer.Option(min=1, metavar="N", help="A budget for the tools' schemas.")
]
ModelOption = Annotated[
    bool | None,
    typer.Option(
        "--model/--no-model",
        show_default=False,
        help="Insist on the embedding model, or do without. Default: use it if it is installed.",
    ),
]


def needs_command(
    tool: Annotated[str, typer.Argument(metavar="TOOL")],
    have: HaveOption = None,
    include: Annotated[
        list[str] | None,
        typer.Option(metavar="INPUT", help="An optional input to look up too. Repeatable."),
    ] = None,
    with_arguments: Annotated[
        list[str] | None,
        typer.Option("--with", metavar="INPUT=VALUE", help="Which operation, as in action=cancel."),
    ] = None,
    graph: GraphOption = None,
    as_json: JsonOption = False,
) -> None:
    """Say what to call before a tool, and what to ask the user."""
    from tooldeps.chains.needs import needs
    from tooldeps.chains.tree import needs_lines

    loaded, given = load_graph(graph_folder(graph)), pairs("--with", with_arguments)
    result = needs(loaded, tool, _names(have), include=_names(include), with_arguments=given)
    if as_json:
        say_json(result.to_dict())
    else:
        say_lines(needs_lines(result))
    for warning in result.warnings:
        warn(warning)


def search_command(
    request: Annotated[list[str], typer.Argument(metavar="REQUEST")],
    k: Annotated[
        int, typer.Option("-k", min=1, metavar="N", help="The most tools, prerequisites included.")
    ] = 10,
    max_tokens: MaxTokensOption = None,
    have: HaveOption = None,
    model: ModelOption = None,
    graph: GraphOption = None,
    as_json: JsonOption = False,
) -> None:
    """Find the tools for a request in everyday words, with their prerequisites."""
    loaded = load_graph(graph_folder(graph))
    from tooldeps.retrieval.search import search

    show_model_notices()
    text = " ".join(request)
    _print(search(loaded, text, k, max_tokens=max_tokens, have=_names(have), model=model), as_json)


def expand_command(
    tools: Annotated[
        list[str], typer.Argument(metavar="TOOL...", help="Best first; - reads names from stdin.")
    ],
    k: Annotated[
        int | None, typer.Option("-k", min=1, metavar="N", help="The most tools in all.")
    ] = None,
    max_tokens: MaxTokensOption = None,
    have: HaveOption = None,
    graph: GraphOption = None,
    as_json: JsonOption = False,
) -> None:
    """Add the missing lookup tools to a retriever's results."""
    from tooldeps.retrieval.expand import expand

    loaded = load_graph(graph_folder(graph))
    names = [name for tool in tools for name in (_piped_names() if tool == "-" else [tool])]
    if names and not any(loaded.names.find(name, typed=True) for name in names):
        loaded.names.require(names[0], typed=True)
    _print(expand(loaded, names, k, max_tokens=max_tokens, have=_names(have)), as_json)


class _Notices(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        label = "warning" if record.levelno >= logging.WARNING else "note"
        print(f"{label}: {printable(record.getMessage())}", file=sys.stderr)


def show_model_notices() -> None:
    """Say on stderr when a download or a first indexing is what takes the time."""
    logger = logging.getLogger("tooldeps.retrieval")
    logger.handlers = [_Notices()]
    logger.propagate = False
    logger.setLevel(logging.INFO)


def _names(options: list[str] | None) -> list[str]:
    """Take `a,b` for two names, and `a=1` for the name `a`."""
    lists = (option.partition("=")[0].split(",") for option in options or ())
    return [name.strip() for names in lists for name in names if name.strip()]


def _piped_names() -> list[str]:
    text, name = read_named("-")
    if not text.lstrip().startswith("["):
        return [line.strip() for line in text.splitlines() if line.strip()]
    names = parse_json(text, name)
    if not all(isinstance(each, str) for each in names):
        raise TooldepsError(f"{name}: expected a JSON list of tool names, or one name a line")
    return list(names)


def _print(selection: "Selection", as_json: bool) -> None:
    if as_json:
        say_json(selection.to_dict())
    else:
        width = max(map(len, selection.slugs), default=0)
        for number, tool in enumerate(selection.tools, start=1):
            notes = ["writes"] * tool.writes + _needed_by(tool.needed_by)
            if tool.with_arguments:
                notes.append(
                    f"look up with {' or '.join(map(spell_arguments, tool.with_arguments))}"
                )
            say_lines([f"{number:>2}. {tool.slug:<{width}}  {'; '.join(notes)}".rstrip()])
        for absent in selection.left_out:
            say_lines([", ".join([f"Did not fit: {absent.slug}", *_needed_by(absent.needed_by)])])
        say(f"Tools: {len(selection.tools)}, in about {selection.tokens:,} tokens")
    for warning in selection.warnings:
        warn(warning)


def _needed_by(consumers: tuple[str, ...]) -> list[str]:
    more = f" and {len(consumers) - 1} more" if len(consumers) > 1 else ""
    return [f"needed by {first}{more}" for first in consumers[:1]]
