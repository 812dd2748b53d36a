"""How one toolkit names its tools."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from tooldeps.catalog import Tool
from tooldeps.language.lexicon import (
    PLAIN_VERBS,
)
from tooldeps.language.prefixes import common_prefix, keyed_entities
from tooldeps.language.words import Phrase, singular, split_words

# What web frameworks add to a handler's name to make an operation's id.
_FRAMEWORK_MARKS = re.compile(r"Using[A-Z]{3,6}(?:_\d+)?$|Controller(?=[_.])")
_SENTENCE = re.compile(r"\s*+[^.\n]{12,400}\.\s+(?=\S)")
_DEPRECATED = re.compile(r"\W{0,4}deprecated\b", re.IGNORECASE)
_BOILERPLATE = 5  # tools that open with the same sentence
_MAX_BOILERPLATE = 3  # sentences


class Habits(NamedTuple):
    prefix: Phrase
    brand: frozenset[str]  # words that name the vendor, and so no entity
    noun_first: bool

    @classmethod
    def of(cls, tools: Sequence[Tool]) -> "Habits":
        names = [split_words(_handler_name(tool)) for tool in tools]
        required = {name for tool in tools for name in tool.required}
        prefix = common_prefix(names, required)
        bare = [name[len(prefix) :] if name[: len(prefix)] == prefix else name for name in names]
        leading = Counter(name[0] in PLAIN_VERBS for name in bare if PLAIN_VERBS & set(name))
        nouns = keyed_entities(required).union(singular(word) for name in bare for word in name)
        vendor = (word for word in split_words(tools[0].toolkit) if singular(word) not in nouns)
        return cls(prefix, frozenset((*prefix, *vendor)), leading[False] > leading[True])

    def words_of(self, tool: Tool) -> Phrase:
        """A tool's name without the prefix, and without the method of `GET_ListTopics`."""
        name = _handler_name(tool)
        return self.strip(
            split_words(name.removeprefix(f"{tool.method}_") if tool.method else name)
        )

    def strip(self, words: Phrase) -> Phrase:
        return words[len(self.prefix) :] if words[: len(self.prefix)] == self.prefix else words


def _handler_name(tool: Tool) -> str:
    """`list_tasks` for `list_tasks_boards__board_id__tasks_get`, which repeats its route."""
    if not tool.method:
        return tool.local_name
    route = re.sub(r"\W", "_", tool.path) + f"_{tool.method.lower()}"
    return _FRAMEWORK_MARKS.sub("", tool.local_name.removesuffix(route)) or tool.local_name


def without_boilerplate(tools: Sequence[Tool]) -> list[Tool]:
    """Drop the sentences that many descriptions open with, which say nothing of any one tool."""
    plain = list(tools)
    for _ in range(_MAX_BOILERPLATE):
        openings = [m[0] if (m := _SENTENCE.match(tool.description)) else "" for tool in plain]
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


def is_deprecated(tool: Tool) -> bool:
    return tool.deprecated or bool(_DEPRECATED.match(tool.description))
