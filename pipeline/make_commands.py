"""What `make docs` runs: write docs/commands.md from the help of each command."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import typer

from tooldeps.cli import make_app

PAGE = Path(__file__).resolve().parents[1] / "docs" / "commands.md"
_WIDTH = 100
_HELP_OPTION = re.compile(r"\n +--help .*")
_OPENING = """\
# Commands

This is what `--help` prints. `make docs` writes the page, so change the help in
`pipeline/tooldeps/cli/` and not here.

A command exits with 0 when it succeeds, 1 when a check fails or a run does not finish, 2 on bad
input and 130 on an interrupt. Results go to stdout, and warnings and errors to stderr.
"""


def contexts(command: Any = None, name: str = "tooldeps", parent: Any = None) -> Iterator[Any]:
    """The context of a command, and then of each command beneath it."""
    command = command or typer.main.get_command(make_app())
    context = command.context_class(command, parent, name, terminal_width=_WIDTH)
    yield context
    for inner_name, inner in getattr(command, "commands", {}).items():
        yield from contexts(inner, inner_name, context)


def page() -> str:
    sections = [_OPENING]
    for context in contexts():
        if context.parent:
            sections.append(f"## {context.command_path.removeprefix('tooldeps ')}\n")
        text = _HELP_OPTION.sub("", context.get_help())
        sections.append(f"```text\n{text}\n```\n")
    return "\n".join(sections)


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
