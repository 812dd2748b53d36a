"""Options and output that the commands share."""

import json
import re
import sys
from pathlib import Path
from typing import Annotated, Any

import typer

GraphOption = Annotated[
    Path | None,
    typer.Option(
        "--graph", metavar="DIR", help="The built folder. Default: the config's, or else output."
    ),
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print JSON alone.")]

_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def graph_folder(option: Path | None) -> Path:
    if option is not None:
        return option
    from tooldeps.config import load_config

    return load_config().out


def printable(text: str) -> str:
    """Escape control characters, so that catalog text cannot drive a terminal."""
    return _CONTROL.sub(lambda match: ascii(match.group())[1:-1], text)


def say(text: str = "") -> None:
    print(printable(text))


def warn(text: str) -> None:
    print(f"warning: {printable(text)}", file=sys.stderr)


def say_json(value: Any) -> None:
    print(json.dumps(value, indent=2))
