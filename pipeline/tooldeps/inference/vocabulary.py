"""The nouns of one toolkit, learned from its tools' names."""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

from tooldeps.catalog import Tool
from tooldeps.inference.actions.action import Action
from tooldeps.inference.actions.habits import Habits
from tooldeps.language.lexicon import (
    ASPECT_NOUNS,
    ID_KEYS,
    KEYS,
    SCOPE_NOUNS,
    STOP_WORDS,
    VIEW_NOUNS,
)
from tooldeps.language.verbs import READERS, Role
from tooldeps.language.words import Phrase, terms, variants

_THING_NOUNS = (KEYS - ID_KEYS - {"name", "title"}) | (VIEW_NOUNS - ASPECT_NOUNS)


_SCOPE_SHARE = 0.05  # of a toolkit's tools


def _scope_inputs(tools: Sequence[Tool]) -> frozenset[str]:
    takers = Counter(name for tool in tools for name in tool.inputs)
    common = (name for name, count in takers.items() if count >= _SCOPE_SHARE * len(tools))
    return frozenset(name for name in common if " ".join(terms(name)) in SCOPE_NOUNS)


class Vocabulary:
    def __init__(self, tools: Sequence[Tool], actions: Sequence[Action], habits: Habits) -> None:
        phrases = {phrase for action in actions for phrase in action.subjects}
        self.brand = habits.brand
        self.scope = _scope_inputs(tools)
        self.nouns = (
            frozenset(
                {word for phrase in phrases for word in phrase}
                | {word for action in actions for word in action.context}
            )
            - STOP_WORDS
        )
        self._spelt: dict[Phrase, Phrase] = {}
        self._compounds: dict[str, Phrase] = {}
        for phrase in sorted(phrases):
            for size in (2, 3):
                for start in range(len(phrase) - size + 1):
                    part = phrase[start : start + size]
                    self._compounds.setdefault("".join(part), part)
        for noun in self.nouns:
            if len(noun) > 3 and f"{noun}id" not in self.nouns:
                self._compounds[f"{noun}id"] = (noun, "id")
        self._things = {
            self.spell(action.subjects[0])[-2:]
            for action in actions
            if action.subjects and action.role not in READERS
        }
        # Inputs that pick what is read or deleted, so they cannot be content.
        self.selectors = {
            terms(name)
            for tool, action in zip(tools, actions, strict=True)
            if action.role in (Role.GET, Role.DELETE)
            for name in tool.required
        }
        # The work that some tool starts, with the inputs that it takes to do so.
        self.started = {
            action.subjects[0][-1]: tool.inputs.keys()
            for tool, action in zip(tools, actions, strict=True)
            if action.verb in ("start", "launch", "initiate") and action.subjects
        }
        self.things_named = {thing[0] for thing in self._things if len(thing) == 1}
        self.entities = frozenset(
            self.spell(phrase)[-1]
            for action in actions
            if action.role in (Role.LIST, Role.CREATE)
            for phrase in action.subjects + action.described
        )
        # What some tool lists, makes or reads.
        read = (each for action in actions if action.role is Role.GET for each in action.subjects)
        self.known = self.entities | {self.spell(phrase)[-1] for phrase in read}

    def is_scope(self, tool: Tool, name: str) -> bool:
        """A repository says where a call is about only together with its owner."""
        if name not in self.scope:
            return False
        return terms(name) != ("repository",) or len(self.scope.intersection(tool.inputs)) > 1

    def spell(self, phrase: Phrase) -> Phrase:
        """Write `tasklist` and `task list` alike: apart, if the toolkit's names ever do."""
        if phrase not in self._spelt:
            self._spelt[phrase] = self._spell(phrase)
        return self._spelt[phrase]

    def _spell(self, phrase: Phrase) -> Phrase:
        for position in range(len(phrase) - 1, 0, -1):
            if (joined := "".join(phrase[position - 1 : position + 1])) in self.nouns:
                phrase = (*phrase[: position - 1], joined, *phrase[position + 1 :])
                break
        return tuple(part for word in phrase for part in self._compounds.get(word, (word,)))

    def is_thing(self, phrase: Phrase) -> bool:
        """Whether a trailing `list` or `key` is part of an entity that some tool writes."""
        return phrase[-1] in _THING_NOUNS and phrase[-2:] in self._things

    def readings(self, phrase: Phrase) -> list[Phrase]:
        """A phrase, and the shorter ones that mean the same entity."""
        found = variants(phrase)
        end = next((i + 1 for i, each in enumerate(found) if self.is_thing(each)), len(found))
        return found[:end]

    def unbranded(self, phrase: Phrase) -> Phrase:
        """Drop the vendor's name, also where a capital splits it in two."""
        for position, pair in enumerate(pairwise(phrase)):
            if "".join(pair) in self.brand:
                phrase = phrase[:position] + phrase[position + 2 :]
                break
        return tuple(word for word in phrase if word not in self.brand)
