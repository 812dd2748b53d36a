"""How one toolkit names its tools."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from tooldeps.catalog import Tool
from tooldeps.language.lexicon import (
    KEYS,
    PLAIN_VERBS,
)
from tooldeps.language.verbs import ROLES
from tooldeps.language.words import Phrase, singular, split_words, terms

_NEARLY_ALL = 0.9


class Habits(NamedTuple):
    prefix: Phrase
    brand: frozenset[str]  # words that name the vendor, and so no entity
    noun_first: bool

    @classmethod
    def of(cls, tools: Sequence[Tool]) -> "Habits":
        names = [split_words(tool.local_name) for tool in tools]
        inputs = map(terms, {name for tool in tools for name in tool.required})
        entities = {words[0] for words in inputs if len(words) == 2 and words[1] in KEYS}
        prefix = _common_prefix(names, entities)
        bare = [name[len(prefix) :] if name[: len(prefix)] == prefix else name for name in names]
        leading = Counter(name[0] in PLAIN_VERBS for name in bare if PLAIN_VERBS & set(name))
        nouns = entities.union(singular(word) for name in bare for word in name)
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


def _common_prefix(names: Sequence[Phrase], entities: set[str]) -> Phrase:
    """The words that open nearly every name, such as a server's or a vendor's."""
    prefix: Phrase = ()
    while len(names) > 1:
        depth = len(prefix)
        rests = [name[depth:] for name in names if name[depth + 1 :] and name[:depth] == prefix]
        counts = Counter(rest[0] for rest in rests)
        word, count = max(counts.items(), key=lambda item: item[::-1], default=("", 0))
        if count < _NEARLY_ALL * len(names) or singular(word) in entities:
            break
        # A verb is a prefix only where another follows it, as in `store_list_orders`.
        if word in ROLES and not all(rest[1] in ROLES and rest[2:] for rest in rests):
            break
        prefix += (word,)
    # In `invoices_list` and `invoices_send`, the shared word is the entity and no prefix.
    bare_verbs = sum(len(n) == len(prefix) + 1 and n[-1] in ROLES for n in names)
    return prefix[:-1] if prefix and bare_verbs * 3 > len(names) else prefix
