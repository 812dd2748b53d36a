"""`tooldeps export`."""

import json
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from tooldeps.cli.common import GraphOption, graph_folder, warn
from tooldeps.errors import TooldepsError, require_one_of

if TYPE_CHECKING:
    from tooldeps.export.tools.annotated import ToolExport

# Mermaid's default maxEdges in older versions, and its maxTextSize.
_MERMAID_EDGES, _MERMAID_CHARACTERS = 500, 50_000


def export_command(
    format: Annotated[
        str,
        typer.Option(
            "--format",
            metavar="FORMAT",
            help="Tool schemas: openai, openai-strict, anthropic, mcp. "
            "The graph: graphml, dot, mermaid.",
        ),
    ],
    graph: GraphOption = None,
    tool: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME",
            help="Only this tool, with its prerequisites (schemas) or neighbours (graphs). "
            "Repeatable.",
        ),
    ] = None,
    toolkit: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Only this toolkit. Repeatable.")
    ] = None,
    depth: Annotated[
        int, typer.Option(metavar="N", help="How many edges from --tool a graph reaches.")
    ] = 1,
    out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write here instead of to stdout.")
    ] = None,
    map_file: Annotated[
        Path | None,
        typer.Option("--map", metavar="FILE", help="Write the map back to the catalog's names."),
    ] = None,
    _json: Annotated[bool, typer.Option("--json", hidden=True)] = False,
) -> None:
    """Write the tools as a provider's schemas, or the graph for other programs."""
    from tooldeps.export.graphs import GRAPH_FORMATS, export_graph
    from tooldeps.export.tools.annotated import export_tools
    from tooldeps.export.tools.providers import TOOL_FORMATS
    from tooldeps.graph.read import load_graph
    from tooldeps.storage.files import write_atomically

    require_one_of(TOOL_FORMATS + GRAPH_FORMATS, format, "format")
    if format in GRAPH_FORMATS and (map_file or _json):
        raise TooldepsError(f"--map and --json go with tool schemas, not with {format}.")
    if out and map_file and out.resolve() == map_file.resolve():
        raise TooldepsError(f"{out}: --out and --map name the same file.")
    folder = graph_folder(graph)
    loaded = load_graph(folder)
    files = {}
    if format in GRAPH_FORMATS:
        text = export_graph(loaded, format, tools=tool or (), toolkits=toolkit or (), depth=depth)
        if format == "mermaid":
            _warn_if_too_large(text)
    else:
        export = export_tools(loaded, format, tools=tool or (), toolkits=toolkit or ())
        text = _json_text(export.schemas)
        if loaded.nodes and not loaded.tools:
            warn(
                f"{folder} has no tools.json, so the schemas hold only names and types. "
                f"Run `tooldeps build SOURCE --out {folder}` for full ones."
            )
        if map_file:
            files[map_file] = _json_text(export.map_back())
        else:
            _warn_of_changes(export)
    write_atomically(files | ({out: text} if out else {}))
    if not out:
        # These are files in UTF-8, whatever the terminal's encoding.
        sys.stdout.buffer.write(text.encode())


def _json_text(value: Any) -> str:
    return json.dumps(value, indent=2) + "\n"


def _warn_if_too_large(mermaid: str) -> None:
    if mermaid.count("->|") > _MERMAID_EDGES or len(mermaid) > _MERMAID_CHARACTERS:
        warn(
            f"Mermaid viewers may refuse more than {_MERMAID_EDGES} edges or "
            f"{_MERMAID_CHARACTERS:,} characters. Narrow the graph with --tool or --toolkit."
        )


def _warn_of_changes(export: "ToolExport") -> None:
    changes = export.map_back()
    counts = {
        "a new name": sum(name != slug for name, slug in export.names.items()),
        "a renamed input": len(changes["inputs"]),
        "a free-form value passed as JSON text": len(changes["jsonText"]),
    }
    if said := [f"{count} with {what}" for what, count in counts.items() if count]:
        warn(f"some tools changed form: {', '.join(said)}. --map FILE writes the way back.")
