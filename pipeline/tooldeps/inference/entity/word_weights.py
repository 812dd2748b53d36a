"""Learnt weights for words, as signals: the mean, the least and the greatest of an owner's."""

from collections.abc import Callable, Mapping, Sequence
from itertools import chain, repeat

import numpy as np

from tooldeps.inference.entity.overlap import Columns, Ints
from tooldeps.inference.entity.traits import Words

PAIRS = "word_pair"  # the table of an input's head with a word of a tool's name, as "column table"
_NONE = -1
_RARELY = 2  # in twelfths


class WordWeights:
    def __init__(self, tables: Mapping[str, Mapping[str, int]]) -> None:
        """In each table, "" stands for any other word."""
        self._tables = tables
        pairs = {key: weight for key, weight in tables[PAIRS].items() if key}
        heads, words = zip(*map(str.split, pairs), strict=True)
        self._numbers = {word: n for n, word in enumerate(dict.fromkeys(heads + words))}
        # One more row and column, which _NONE reads.
        self._grid = np.full((len(self._numbers) + 1,) * 2, _NONE, np.int8)
        rows, columns = ([*map(self._numbers.__getitem__, each)] for each in (heads, words))
        self._grid[rows, columns] = [*pairs.values()]

    def of(self, words: Words) -> Columns:
        signals: Columns = {}
        for name, phrases in words.items():
            signals |= self._summary(name, _looked_up(phrases, self._tables[name]))
        return signals

    def of_pairs(self, heads: Sequence[str], producers: Words) -> Callable[[Ints, Ints], Columns]:
        """Some knowledge of the world is learnt so: a `column` comes from describing a `table`."""
        rows = _looked_up([(head,) for head in heads], self._numbers)
        columns = _looked_up(producers["tool_word"], self._numbers)
        return lambda head, tool: self._summary(PAIRS, self._grid[rows[head], columns[tool]])

    def is_never_fed(self, name: Sequence[str]) -> bool:
        """As `page` and `description` hardly ever are."""
        return self._tables["name_word"].get("".join(name[-1:]), _RARELY) < _RARELY

    def _summary(self, name: str, found: Ints) -> Columns:
        is_known, usual = found != _NONE, self._tables[name][""]
        count = is_known.sum(axis=1)
        total = found.sum(axis=1, where=is_known)
        least = found.min(axis=1, where=is_known, initial=np.iinfo(np.int8).max)
        return {
            f"mean_{name}": np.where(count, 2 * total // count.clip(1), 2 * usual),
            f"least_{name}": np.where(count, least, usual),
            f"greatest_{name}": np.where(count, found.max(axis=1), usual),
        }


def _looked_up(phrases: Sequence[Sequence[str]], table: Mapping[str, int]) -> Ints:
    """A row for each phrase, with _NONE for an unknown word and past its end."""
    lengths = np.array([*map(len, phrases)])
    is_word = np.arange(lengths.max(initial=1)) < lengths[:, None]
    found = np.full(is_word.shape, _NONE)
    found[is_word] = [*map(table.get, chain.from_iterable(phrases), repeat(_NONE))]
    return found
