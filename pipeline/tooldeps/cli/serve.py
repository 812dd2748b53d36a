"""`serve`: the graph as an MCP server."""

from importlib.util import find_spec

from tooldeps.cli.common import GraphOption, graph_folder
from tooldeps.cli.query import ModelOption, show_model_notices
from tooldeps.errors import missing_extra
from tooldeps.graph.read import load_graph


def serve_command(graph: GraphOption = None, model: ModelOption = None) -> None:
    """Serve search, needs, schemas and check to an MCP client, on stdio."""
    loaded = load_graph(graph_folder(graph))
    if find_spec("mcp") is None:
        raise missing_extra("tooldeps serve", "mcp")
    from tooldeps.serve.server import make_server

    show_model_notices()
    make_server(loaded, model=model).run()
