"""`tooldeps schema`: Python functions as tool schemas."""

from typing import Annotated

import typer

from tooldeps.cli.common import JsonOption


def schema_command(
    targets: Annotated[
        list[str],
        typer.Argument(
            metavar="MODULE[:NAME]...",
            help="A module or a .py file, or a function, class or object in it.",
        ),
    ],
    format: Annotated[
        str, typer.Option(help="openai, openai-strict, anthropic or mcp.")
    ] = "openai",
    as_json: JsonOption = True,
) -> None:
    """Print Python functions as a JSON list of tool schemas."""
    from tooldeps.export.tools.functions import function_schemas
    from tooldeps.sources.python.find import import_target

    imported = [import_target(target.removeprefix("python:")) for target in targets]
    print(function_schemas(*imported, format=format, as_json=True))
