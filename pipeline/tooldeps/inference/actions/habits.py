"""Learns a toolkit's naming conventions, such as its prefix and its word order."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from tooldeps.catalog import Tool
from tooldeps.language.lexicon import PLAIN_VERBS
from tooldeps.language.prefixes import common_prefix, handler_name, keyed_entities
from tooldeps.language.sentences import split_sentences
from tooldeps.language.words import Phrase, singular, split_words

_DEPRECATED = re.compile(r"\W{0,4}deprecated\b", re.IGNORECASE)
_BOILERPLATE = 5  # tools that open with the same sentence
_MAX_BOILERPLATE = 3  # sentences
_MIN_OPENING, _MAX_OPENING = 12, 420  # characters


class Habits(NamedTuple):
    prefix: Phrase
    brand: frozenset[str]  # words that name the vendor, and so no entity
    noun_first: bool

    @classmethod
    def of(cls, tools: Sequence[Tool]) -> "Habits":
        prefix = common_prefix(tools)
        names = (split_words(handler_name(tool)) for tool in tools)
        bare = [name[len(prefix) :] if name[: len(prefix)] == prefix else name for name in names]
        leading = Counter(name[0] in PLAIN_VERBS for name in bare if PLAIN_VERBS & set(name))
        nouns = keyed_entities(tools).union(singular(word) for name in bare for word in name)
        vendor = (word for word in split_words(tools[0].toolkit) if singular(word) not in nouns)
        return cls(prefix, frozenset((*prefix, *vendor)), leading[False] > leading[True])

    def words_of(self, tool: Tool) -> Phrase:
        """A tool's name without the prefix, and without the method of `GET_ListTopics`."""
        name = handler_name(tool)
        return self.strip(
            split_words(name.removeprefix(f"{tool.method}_") if tool.method else name)
        )

    def strip(self, words: Phrase) -> Phrase:
        return words[len(self.prefix) :] if words[: len(self.prefix)] == self.prefix else words


def without_boilerplate(tools: Sequence[Tool]) -> list[Tool]:
    """Drop the sentences that many descriptions open with, which say nothing of any one tool."""
    plain = list(tools)
    for _ in range(_MAX_BOILERPLATE):
        openings = [_opening(tool.description) for tool in plain]
        counts = Counter(filter(None, openings))
        if max(counts.values(), default=0) < _BOILERPLATE:
            break
        plain = [
            replace(tool, description=tool.description[len(opening) :])
            if counts[opening] >= _BOILERPLATE and not _DEPRECATED.match(opening)
            else tool
            for tool, opening in zip(plain, openings, strict=True)
        ]
    return plain


def _opening(description: str) -> str:
    """Its first sentence, up to where the second begins. A heading or an only sentence is none."""
    head = description[:_MAX_OPENING]
    first, *rest = split_sentences(head, 2) or [""]
    is_whole = rest and len(first) >= _MIN_OPENING and head.startswith(f"{first}.")
    return head[: head.index(rest[0], len(first))] if is_whole else ""


def is_deprecated(tool: Tool) -> bool:
    return tool.deprecated or bool(_DEPRECATED.match(tool.description))
