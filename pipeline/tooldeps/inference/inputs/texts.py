"""Borrows a description for inputs that have none of their own."""

from collections import Counter
from collections.abc import Iterable

from tooldeps.catalog import Tool
from tooldeps.language.lexicon import KEYS
from tooldeps.language.words import terms


def usual_texts(tools: Iterable[Tool]) -> dict[str, str]:
    """The commonest description of each input name. A bare `id` is another thing in each tool."""
    inputs = (each for tool in tools for each in tool.inputs.items())
    counts = Counter((name, text) for name, schema in inputs if (text := schema.get("description")))
    usual = dict(pair for pair, _ in reversed(counts.most_common()))
    return {name: text for name, text in usual.items() if not KEYS.issuperset(terms(name))}
