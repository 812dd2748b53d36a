"""Options and output that the commands share."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from tooldeps.cli.basics import graph_folder as graph_folder
from tooldeps.cli.basics import printable as printable
from tooldeps.cli.basics import say as say
from tooldeps.cli.basics import say_json as say_json
from tooldeps.cli.basics import say_lines as say_lines
from tooldeps.cli.basics import warn as warn

GraphOption = Annotated[
    Path | None,
    typer.Option(
        "--graph", metavar="DIR", help="The built folder. Default: the config's, or else output."
    ),
]
BaseUrlOption = Annotated[
    str | None,
    typer.Option(
        "--base-url",
        metavar="URL",
        help="Where an OpenAPI source is served, with its base path. No other host is called.",
    ),
]
HeaderOption = Annotated[
    list[str] | None,
    typer.Option(
        "--header",
        metavar="'NAME: VALUE'",
        help="Sent to --base-url, and never saved. ${VARIABLE} in it is read from the "
        "environment. Repeatable.",
    ),
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print JSON alone.")]


def own_command() -> list[str]:
    """How another program starts this very installation, whatever its PATH."""
    return [sys.executable, "-P", "-m", "tooldeps"]
