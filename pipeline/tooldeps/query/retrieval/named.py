"""Tools that a request calls by name."""

import re
from collections import defaultdict

from tooldeps.graph.model import Graph
from tooldeps.language.words import split_words
from tooldeps.query.chains.demands import Words
from tooldeps.query.memo import per_graph

_NAME_LIKE = re.compile(r"(?:[A-Z]+ /)?[^\s`'\",;()]+")


def named_tools(graph: Graph, request: str) -> list[str]:
    """The tools named by the whole request, or else by identifiers within it."""
    text = request.strip()
    if text in graph.nodes:
        return [text]
    if whole := _by_name(graph).get(split_words(text)):
        return list(whole)
    found: dict[str, None] = {}
    for token in _NAME_LIKE.findall(text):
        token = token.rstrip(".:?!")
        words = split_words(token)
        # A lone word such as "search" is ordinary language, even where a tool has that name.
        if len(words) > 1:
            exact = [token] if token in graph.nodes else _by_name(graph).get(words, ())
            found |= dict.fromkeys(exact)
    return list(found)


@per_graph
def _by_name(graph: Graph) -> dict[Words, list[str]]:
    """Each tool under its slug, its route, and its name without the toolkit in front."""
    full = defaultdict(list)
    short = defaultdict(list)
    for slug, node in sorted(graph.nodes.items(), key=lambda item: item[1].deprecated):
        words = split_words(slug)
        toolkit = split_words(node.toolkit)
        for name in {words, split_words(node.operation)} - {()}:
            full[name].append(slug)
        if words[: len(toolkit)] == toolkit and len(words) > len(toolkit) + 1:
            short[words[len(toolkit) :]].append(slug)
    return {**short, **full}
