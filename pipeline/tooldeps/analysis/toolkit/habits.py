"""How one toolkit names its tools."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from tooldeps.catalog import Tool
from tooldeps.language.lexicon import (
    PLAIN_VERBS,
)
from tooldeps.language.prefixes import common_prefix, keyed_entities
from tooldeps.language.words import Phrase, singular, split_words


class Habits(NamedTuple):
    prefix: Phrase
    brand: frozenset[str]  # words that name the vendor, and so no entity
    noun_first: bool

    @classmethod
    def of(cls, tools: Sequence[Tool]) -> "Habits":
        names = [split_words(tool.local_name) for tool in tools]
        required = {name for tool in tools for name in tool.required}
        prefix = common_prefix(names, required)
        bare = [name[len(prefix) :] if name[: len(prefix)] == prefix else name for name in names]
        leading = Counter(name[0] in PLAIN_VERBS for name in bare if PLAIN_VERBS & set(name))
        nouns = keyed_entities(required).union(singular(word) for name in bare for word in name)
        vendor = (word for word in split_words(tools[0].toolkit) if singular(word) not in nouns)
        return cls(prefix, frozenset((*prefix, *vendor)), leading[False] > leading[True])

    def words_of(self, tool: Tool) -> Phrase:
        """A tool's name without the prefix, and without the method of `GET_ListTopics`."""
        name = tool.local_name
        return self.strip(
            split_words(name.removeprefix(f"{tool.method}_") if tool.method else name)
        )

    def strip(self, words: Phrase) -> Phrase:
        return words[len(self.prefix) :] if words[: len(self.prefix)] == self.prefix else words
