"""Borrows a description for inputs that have none of their own."""

from collections import Counter, defaultdict
from collections.abc import Iterable

from tooldeps.catalog import Tool
from tooldeps.language.lexicon import KEYS
from tooldeps.language.words import terms


def usual_texts(tools: Iterable[Tool]) -> dict[str, str]:
    """The commonest description of each input name. A bare `id` is another thing in each tool."""
    texts: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for tool in tools:
        for name, schema in tool.inputs.items():
            if text := schema.get("description"):
                texts[name][text] += 1
    return {
        name: counts.most_common(1)[0][0]
        for name, counts in texts.items()
        if not KEYS.issuperset(terms(name))
    }
