"""`tooldeps explore`."""

from pathlib import Path
from typing import Annotated

import typer

from tooldeps.cli.common import GraphOption, graph_folder, say
from tooldeps.errors import TooldepsError

_DEFAULT_NAME = "explorer.html"


def explore_command(
    graph: GraphOption = None,
    out: Annotated[
        Path | None,
        typer.Option(metavar="FILE.html", help="Write the page here, and do not open it."),
    ] = None,
    descriptions: Annotated[
        bool, typer.Option(help="Include the catalog's descriptions, if tools.json is there.")
    ] = True,
) -> None:
    """Write the graph as one offline HTML page, and open it in a browser."""
    import webbrowser

    from tooldeps.explorer.render import render_page
    from tooldeps.graph.read import load_graph
    from tooldeps.storage.files import write_atomically

    # This also keeps a slip such as `--out output/graph.json` from destroying a file.
    if out is not None and out.suffix.lower() not in (".html", ".htm"):
        raise TooldepsError(f"{out}: --out takes a file name that ends in .html")
    source = graph_folder(graph)
    loaded = load_graph(source)
    page = out or (source if source.is_dir() else source.parent) / _DEFAULT_NAME
    count = len(loaded.nodes)
    say(f"Drawing {count:,} {'tool' if count == 1 else 'tools'}...")
    write_atomically({page: render_page(loaded, descriptions=descriptions)})
    say(f"Wrote {page}")
    if descriptions and loaded.nodes and not loaded.tools:
        say("It has no descriptions: they come from tools.json, which `tooldeps build` writes.")
    if out is None and not webbrowser.open(address := page.resolve().as_uri()):
        say(f"No browser could be started. Open {address} in one.")
