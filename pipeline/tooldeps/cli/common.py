"""Options and output that the commands share."""

import json
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Any

import typer

from tooldeps.support.quoting import visible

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
CredentialOption = Annotated[
    list[str] | None,
    typer.Option(
        "--credential",
        metavar="[SCHEME=]VARIABLE",
        help="The environment variable with the secret for a spec's security scheme. Repeatable.",
    ),
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print JSON alone.")]


def graph_folder(option: Path | None) -> Path:
    if option is not None:
        return option
    from tooldeps.config import load_config

    return load_config().out


def printable(text: str) -> str:
    """Escape control characters, so that catalog text cannot drive a terminal."""
    return visible(text, keep="\n\t")


def say(text: str = "") -> None:
    print(printable(text))


def say_lines(lines: Iterable[str]) -> None:
    """A line break inside a line, as in a tool's name, is spelt out."""
    print("\n".join(map(visible, lines)))


def warn(text: str) -> None:
    print(f"warning: {visible(text)}", file=sys.stderr)


def say_json(value: Any) -> None:
    print(json.dumps(value, indent=2))


def read_named(file: str) -> tuple[str, str]:
    """The text of a file, or of stdin for `-`, and what a message calls it."""
    from tooldeps.storage.files import decode_text, read_text

    if file == "-":
        return decode_text(sys.stdin.buffer.read(), "stdin"), "stdin"
    return read_text(Path(file)), file
