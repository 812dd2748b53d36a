"""Everything that matchers know of a toolkit: per tool, what it does, needs and yields."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from tooldeps.analysis.actions.action import Action, read_action
from tooldeps.analysis.inputs.classify import aliased, read_needs
from tooldeps.analysis.inputs.need import Nature, Need
from tooldeps.analysis.inputs.slots import Slot, input_slots
from tooldeps.analysis.outputs import Output, read_output
from tooldeps.analysis.toolkit.habits import Habits
from tooldeps.analysis.toolkit.vocabulary import Vocabulary
from tooldeps.catalog import Tool
from tooldeps.language.lexicon import ID_KEYS, KEYS, STOP_WORDS, VIEW_NOUNS, word_set
from tooldeps.language.prose import first_sentence, prose_terms
from tooldeps.language.routes import VARIABLE, Route, route_of
from tooldeps.language.verbs import READERS, Role
from tooldeps.language.words import Phrase, split_words, terms
from tooldeps.schemas.shapes import Shapes
from tooldeps.schemas.walk import referred_name

_DEPRECATED = re.compile(r"\W{0,4}deprecated\b", re.IGNORECASE)
# Scopes change with every release, but not the product in a dotted one, as `files.readonly`.
_ACCESS_WORDS = word_set("read write readonly admin manage view edit all full")
_NOT_TOPICAL = STOP_WORDS | KEYS | VIEW_NOUNS


@dataclass(slots=True, eq=False)
class Profile:
    tool: Tool
    action: Action
    shapes: Shapes
    slots: list[Slot]
    needs: tuple[Need, ...]
    output: Output
    route: Route
    name_terms: frozenset[str]  # of its name and path
    text_terms: frozenset[str]  # those, and the toolkit's nouns in its title and first sentence
    takes: frozenset[str]  # what it accepts, in the form of `value_name`
    requires: dict[str, Need | None]  # what it cannot be called without, in the same form
    areas: frozenset[str]  # the products that its OAuth scopes belong to
    deprecated: bool

    @property
    def slug(self) -> str:
        return self.tool.slug

    @property
    def can_produce(self) -> bool:
        role = self.action.role
        return role is not Role.DELETE and (role in READERS or not self.tool.destructive)


class Alias(NamedTuple):
    """A rule's word on which entity a value identifies."""

    slot: Slot
    entity: Phrase


class Toolkit(NamedTuple):
    profiles: tuple[Profile, ...]  # sorted by slug
    habits: Habits
    vocabulary: Vocabulary


def value_name(need: Need) -> str:
    """One name for a value, however each tool spells it: `comment` for `commentId` or `id`."""
    if need.nature is Nature.SCOPE or not need.entity:
        return " ".join(terms(need.slot.name))
    return need.entity[-1]


def profile_toolkit(
    tools: Sequence[Tool], aliases: Mapping[str, Sequence[Alias]] | None = None
) -> Toolkit:
    """`aliases` gives the entity of some inputs, by tool slug."""
    tools = sorted(tools, key=lambda tool: tool.slug)
    habits = Habits.of(tools)
    actions = [read_action(tool, habits) for tool in tools]
    vocabulary = Vocabulary(tools, actions, habits)
    shapes: dict[int, Shapes] = {}
    results: dict[tuple[int, str], Output] = {}
    profiles = []
    for tool, action in zip(tools, actions, strict=True):
        home = id(tool.definitions)
        if home not in shapes:
            shapes[home] = Shapes(tool.definitions)
        output = Output()
        if tool.output_schema and action.role is not Role.DELETE:
            # Many operations return one shared definition; walk it once.
            shared = referred_name(tool.output_schema) if len(tool.output_schema) == 1 else None
            key = (home, str(shared or id(tool.output_schema)))
            if key not in results:
                results[key] = read_output(tool.output_schema, shapes[home])
            output = results[key]
        ruled = aliases.get(tool.slug, ()) if aliases else ()
        profiles.append(_profile(tool, action, shapes[home], output, vocabulary, ruled))
    return Toolkit(tuple(profiles), habits, vocabulary)


def _profile(
    tool: Tool,
    action: Action,
    shapes: Shapes,
    output: Output,
    vocabulary: Vocabulary,
    aliases: Sequence[Alias],
) -> Profile:
    slots = input_slots(tool, shapes)
    ruled = {(alias.slot.input, alias.slot.path): alias for alias in reversed(aliases)}
    unruled = [slot for slot in slots if (slot.input, slot.path) not in ruled]
    slots = unruled + [alias.slot for alias in ruled.values()]
    needs = read_needs(tool, action, unruled, vocabulary)
    needs += tuple(aliased(slot, vocabulary.spell(entity)) for slot, entity in ruled.values())
    route = route_of(tool.path)
    named = [word for phrase in action.subjects for word in phrase] + list(action.context)
    named += [word for segment in route if segment != VARIABLE for word in terms(segment)]
    name_terms = frozenset(vocabulary.spell(tuple(named))) - _NOT_TOPICAL
    worded = prose_terms(f"{tool.title} {first_sentence(tool.description)}")
    references = [need for need in needs if need.nature is not Nature.NEW]
    requires: dict[str, Need | None] = {
        value_name(need): need for need in references if need.slot.required
    }
    covered = {need.slot.input for need in references if need.slot.required}
    for slot in slots:
        if slot.required and not slot.parent and slot.input not in covered:
            requires.setdefault(" ".join(terms(slot.name)), None)
    return Profile(
        tool=tool,
        action=action,
        shapes=shapes,
        slots=slots,
        needs=needs,
        output=output,
        route=route,
        name_terms=name_terms,
        text_terms=name_terms | ((worded & vocabulary.nouns) - _NOT_TOPICAL),
        takes=frozenset(map(value_name, references)).union(requires),
        requires=requires,
        areas=frozenset(filter(None, map(_area, tool.scopes))),
        deprecated=tool.deprecated or bool(_DEPRECATED.match(tool.description)),
    )


@lru_cache(1 << 12)
def _area(scope: str) -> str:
    words = split_words(scope.rpartition("/")[2]) if "." in scope else ()
    return next((word for word in words if word not in _ACCESS_WORDS), "")


def same_key(first: str, second: str) -> bool:
    return first == second or (first in ID_KEYS and second in ID_KEYS)
