"""`tooldeps why`."""

from typing import Annotated

from typer import Argument, Option

from tooldeps.cli.common import (
    GraphOption,
    JsonOption,
    graph_folder,
    say_json,
    say_lines,
    warn,
)
from tooldeps.errors import TooldepsError


def why_command(
    tool: Annotated[str, Argument(metavar="TOOL")],
    input: Annotated[
        str, Argument(metavar="INPUT", help="Its name, or a nested one such as params.id.")
    ],
    producer: Annotated[
        str | None, Option(metavar="TOOL", help="Say why this tool does or does not feed it.")
    ] = None,
    source: Annotated[
        list[str] | None,
        Option(
            "--source",
            metavar="SOURCE",
            help="Build this catalog, with the config's rules, in place of --graph. Repeatable.",
        ),
    ] = None,
    graph: GraphOption = None,
    everything: Annotated[bool, Option("--all", help="List every dropped candidate.")] = False,
    as_json: JsonOption = False,
) -> None:
    """Say how an input was read, and why each producer was kept or dropped."""
    from tooldeps.builder.explain import why
    from tooldeps.cli.review import build_as_configured
    from tooldeps.config import load_config

    if source and graph:
        raise TooldepsError("Give --source or --graph, not both.")
    built = build_as_configured(source, load_config()).graph if source else graph_folder(graph)
    explanation = why(built, tool, input, producer)
    if not explanation.current:
        warn(
            "the graph's links differ from these, so it was built by another version. Build again."
        )
    if as_json:
        say_json(explanation.to_dict())
    else:
        say_lines(explanation.lines(everything=everything))
