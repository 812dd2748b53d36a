"""The nouns of one toolkit, learned from its tools' names."""

from collections import Counter, defaultdict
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
        self.pairs = {pair for phrase in phrases for pair in pairwise(phrase)}
        self.nouns = (
            frozenset(
                {word for phrase in phrases for word in phrase}
                | {word for action in actions for word in action.context}
            )
            - STOP_WORDS
        )
        # For each head, the words that stand with it in names, and so can tell its kinds apart.
        self.companions: defaultdict[str, set[str]] = defaultdict(set)
        for action in actions:
            for subject in action.subjects:
                self.companions[subject[-1]].update(subject[:-1], action.context)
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
        # Inputs that pick what is read or deleted, so they cannot be content; and, where one
        # does so alone, the entity that it is the key of.
        self.selectors: dict[Phrase, Phrase] = {}
        for tool, action in zip(tools, actions, strict=True):
            for name in tool.required if action.role in (Role.GET, Role.DELETE) else ():
                alone = action.subjects and len(set(tool.required) - self.scope) == 1
                words = self.spell(terms(name))
                if not self.selectors.get(words):
                    self.selectors[words] = self.spell(action.subjects[0]) if alone else ()
        # What some tool is named for listing, reading or making.
        self.yielded = frozenset(
            self.spell(phrase)[-1]
            for action in actions
            if action.role in (*READERS, Role.CREATE)
            for phrase in action.subjects
        )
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

    def knows(self, noun: str) -> bool:
        return noun in self.entities or noun in self.yielded

    def is_scope(self, tool: Tool, name: str) -> bool:
        """A repository says where a call is about only together with its owner."""
        if name not in self.scope:
            return False
        return terms(name) != ("repository",) or len(self.scope.intersection(tool.inputs)) > 1

    def spell(self, phrase: Phrase) -> Phrase:
        """Write `tasklist` and `task list` alike: apart, if the toolkit's names ever do."""
        for position in range(len(phrase) - 1, 0, -1):
            if (joined := "".join(phrase[position - 1 : position + 1])) in self.nouns:
                phrase = (*phrase[: position - 1], joined, *phrase[position + 1 :])
                break
        if self._compounds.keys().isdisjoint(phrase):
            return phrase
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
