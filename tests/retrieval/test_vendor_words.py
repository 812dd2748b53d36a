from dataclasses import replace

import pytest

from support.graphs import graph_of
from tooldeps import search
from tooldeps.graph.model import Graph


@pytest.mark.parametrize(("toolkit", "found"), [("GitHub-MCP", ["list_gists"]), ("shop", [])])
def test_a_vendors_words_count_only_where_its_toolkit_is(toolkit, found):
    nodes = graph_of({"list_gists": {}, "create_order": {}}).nodes.values()
    graph = Graph(replace(node, toolkit=toolkit) for node in nodes)
    assert search(graph, "snippets", 1, model=False).slugs == found


@pytest.mark.parametrize(
    ("source", "first"),
    [("composio", "get_report_b"), (None, "get_report_b"), ("mcp", "get_report_x")],
)
def test_a_sources_tags_count_unless_the_tool_is_known_to_have_another(source, first):
    plain = graph_of({"get_report_x": {}, "get_report_b": {}})
    tags = {"get_report_x": ("featured", "mcpIgnore"), "get_report_b": ("important",)}
    nodes = [replace(node, tags=tags[slug]) for slug, node in plain.nodes.items()]
    tools = [replace(tool, source=source) for tool in plain.tools.values() if source]
    graph = Graph(nodes, load_tools=lambda: tools)
    assert search(graph, "a report", 1, model=False).slugs == [first]
