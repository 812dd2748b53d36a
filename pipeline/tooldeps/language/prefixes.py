"""The words that open a toolkit's names, and so tell none of its tools apart."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Protocol

from tooldeps.language.lexicon import KEYS
from tooldeps.language.verbs import ROLES
from tooldeps.language.words import Phrase, singular, split_words, terms

_NEARLY_ALL = 0.9
# What web frameworks add to a handler's name to make an operation's id.
_FRAMEWORK_MARKS = re.compile(r"Using[A-Z]{3,6}(?:_\d+)?$|Controller(?=[_.])")


class NamedTool(Protocol):
    """A catalog's tool, or a graph's."""

    @property
    def slug(self) -> str: ...
    @property
    def toolkit(self) -> str: ...
    @property
    def deprecated(self) -> bool: ...
    @property
    def local_name(self) -> str: ...
    @property
    def operation(self) -> str: ...
    @property
    def required(self) -> list[str]: ...


def handler_name(tool: NamedTool) -> str:
    """`list_tasks` for `list_tasks_boards__board_id__tasks_get`, which repeats its route."""
    method, _, path = tool.operation.partition(" ")
    if not method:
        return tool.local_name
    route = re.sub(r"\W", "_", path) + f"_{method.lower()}"
    return _FRAMEWORK_MARKS.sub("", tool.local_name.removesuffix(route)) or tool.local_name


def keyed_entities(tools: Iterable[NamedTool]) -> set[str]:
    """`invoice` for `invoice_id`: a word that has a key is no prefix."""
    inputs = {name for tool in tools for name in tool.required}
    return {words[0] for words in map(terms, inputs) if len(words) == 2 and words[1] in KEYS}


def common_prefix(tools: Sequence[NamedTool]) -> Phrase:
    """The words that open nearly every name, such as a server's or a vendor's."""
    names = [split_words(handler_name(tool)) for tool in tools]
    entities = keyed_entities(tools)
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
