"""The nouns of one toolkit, learned from its tools' names."""

from collections.abc import Sequence
from itertools import pairwise

from tooldeps.analysis.actions import Action, Habits, Role
from tooldeps.analysis.lexicon import ID_KEYS, STOP_WORDS
from tooldeps.analysis.words import Phrase


class Vocabulary:
    def __init__(self, actions: Sequence[Action], habits: Habits) -> None:
        phrases = {phrase for action in actions for phrase in action.subjects}
        self.brand = habits.brand
        self.pairs = {pair for phrase in phrases for pair in pairwise(phrase)}
        self.nouns = (
            frozenset(
                {word for phrase in phrases for word in phrase}
                | {word for action in actions for word in action.context}
            )
            - STOP_WORDS
        )
        self._compounds: dict[str, Phrase] = {}
        for phrase in sorted(phrases):
            for size in (2, 3):
                for start in range(len(phrase) - size + 1):
                    part = phrase[start : start + size]
                    self._compounds.setdefault("".join(part), part)
        for noun in self.nouns:
            for key in ID_KEYS if len(noun) > 3 else ():
                if key == "id" and noun + key not in self.nouns:
                    self._compounds[noun + key] = (noun, key)
        self.entities = frozenset(
            self.spell(phrase)[-1]
            for action in actions
            if action.role in (Role.LIST, Role.CREATE)
            for phrase in action.subjects + action.described
        )

    def spell(self, phrase: Phrase) -> Phrase:
        """Split words that this toolkit also writes apart, as `tasklist` and `task list`."""
        if self._compounds.keys().isdisjoint(phrase):
            return phrase
        return tuple(part for word in phrase for part in self._compounds.get(word, (word,)))
