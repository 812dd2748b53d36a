"""Candidates for a model to choose from, where no tool's name fits an input's entity."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable

from tooldeps.catalog import Tool
from tooldeps.language.lexicon import KEYS, STOP_WORDS
from tooldeps.language.words import terms

_LONGEST_TEXT = 400


class RelatedTools:
    """An index of possible producers by the words of their names and descriptions."""

    def __init__(self, producers: Iterable[Tool]) -> None:
        self._tools = {tool.slug: tool for tool in producers}
        self._sizes = Counter(tool.toolkit for tool in self._tools.values())
        self._holders: defaultdict[tuple[str, str], list[str]] = defaultdict(list)
        for slug, tool in self._tools.items():
            for term in _topic(tool.local_name, tool.description):
                self._holders[tool.toolkit, term].append(slug)

    def ranked(self, tool: Tool, name: str) -> list[str]:
        """The producers in the tool's toolkit that share words with one input, closest first."""
        weights = dict.fromkeys(_topic(tool.local_name, tool.description), 1)
        weights |= dict.fromkeys(_topic(name, tool.inputs[name].get("description")), 3)
        scores: defaultdict[str, float] = defaultdict(float)
        for term, weight in weights.items():
            holders = self._holders.get((tool.toolkit, term), ())
            for slug in holders:
                scores[slug] += weight * math.log(1 + self._sizes[tool.toolkit] / len(holders))
        usable = (s for s in scores if s != tool.slug and name not in self._tools[s].required)
        return sorted(usable, key=lambda slug: (-scores[slug], slug))


def _topic(name: str, description: object) -> list[str]:
    text = description[:_LONGEST_TEXT] if isinstance(description, str) else ""
    return sorted({*terms(name), *terms(text)} - STOP_WORDS - KEYS)
