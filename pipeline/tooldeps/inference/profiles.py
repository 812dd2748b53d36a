"""Everything that matchers know of a toolkit: per tool, what it does, needs and yields."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any, NamedTuple

from tooldeps.catalog import Effect, Tool
from tooldeps.graph.model import Selector, selects
from tooldeps.inference.actions.action import Action, read_action
from tooldeps.inference.actions.habits import Habits, is_deprecated, without_boilerplate
from tooldeps.inference.actions.operations import Variant, operations_of
from tooldeps.inference.inputs.classify import aliased, read_needs
from tooldeps.inference.inputs.parameters import Parameter, input_slots
from tooldeps.inference.inputs.profile import InputProfile, Nature
from tooldeps.inference.inputs.texts import usual_texts
from tooldeps.inference.outputs import Output, read_output
from tooldeps.inference.vocabulary import Vocabulary
from tooldeps.language.lexicon import ID_KEYS, KEYS, SEARCH_SEGMENTS, STOP_WORDS, VIEW_NOUNS
from tooldeps.language.prose import first_sentence, prose_terms
from tooldeps.language.routes import VARIABLE, Route, route_of
from tooldeps.language.verbs import READERS, ROLES, Role
from tooldeps.language.words import Phrase, terms, to_terms
from tooldeps.schemas.shapes import Shapes
from tooldeps.schemas.walk import referred_name

_NOT_TOPICAL = STOP_WORDS | KEYS | VIEW_NOUNS
_NOT_ABOUT = _NOT_TOPICAL.union(ROLES)


@dataclass(slots=True, eq=False)
class Profile:
    """One operation: a tool, or one job of a tool that has a selector."""

    slug: str
    tool: Tool  # as inference reads it; an operation has a name and inputs of its own
    whole: Tool  # as the catalog has it
    when: Mapping[str, Any]  # the selector's values that mean this operation
    arguments: Mapping[str, Any]  # those that a call of it must be given
    action: Action
    shapes: Shapes
    slots: list[Parameter]
    needs: tuple[InputProfile, ...]
    doubtful: tuple[InputProfile, ...]  # the inputs that look like content
    output: Output
    route: Route
    words: Phrase  # of its name, verbs included
    name_terms: frozenset[str]  # the nouns of its name and path
    text_terms: frozenset[str]  # those, and the words of its title and first sentence
    takes: frozenset[str]  # what it accepts, in the form of `value_name`
    requires: dict[str, InputProfile | None]  # what it cannot be called without, in the same form
    deprecated: bool

    @property
    def collection(self) -> Route:
        """Its route, less a last segment that only says that it searches."""
        searches = self.action.role is Role.LIST and SEARCH_SEGMENTS.intersection(
            self.route[1:][-1:]
        )
        return self.route[:-1] if searches else self.route

    @property
    def can_produce(self) -> bool:
        role = self.action.role
        harmless = role in READERS or self.action.verb == "create" or not self.tool.destructive
        return role is not Role.DELETE and harmless


class Alias(NamedTuple):
    """A rule's word on which entity a value identifies."""

    slot: Parameter
    entity: Phrase


class RuledEffect(NamedTuple):
    effect: Effect
    when: Selector  # the operations that it is about; empty for all


class Toolkit(NamedTuple):
    profiles: tuple[Profile, ...]  # sorted by slug
    operations: Mapping[str, list[Profile]]  # those of each tool
    habits: Habits
    vocabulary: Vocabulary


def value_name(need: InputProfile) -> str:
    """One name for a value, however each tool spells it: `comment` for `commentId` or `id`."""
    if need.nature is Nature.SCOPE or not need.entity:
        return " ".join(need.slot.words)
    return need.entity[-1]


def profile_toolkit(
    tools: Sequence[Tool],
    aliases: Mapping[str, Sequence[Alias]] | None = None,
    effects: Mapping[str, Sequence[RuledEffect]] | None = None,
) -> Toolkit:
    """`aliases` and `effects` are what rules say, by tool slug."""
    tools = sorted(tools, key=lambda tool: tool.slug)
    habits = Habits.of(tools)
    shapes = {id(tool.definitions): Shapes(tool.definitions) for tool in tools}
    operations = [
        (whole, variant)
        for whole, tool in zip(tools, without_boilerplate(tools), strict=True)
        for variant in operations_of(tool, shapes[id(tool.definitions)], habits)
        or [Variant({}, {}, tool)]
    ]
    derived = [variant.tool for _, variant in operations]
    actions = [
        _action(whole, variant, habits, (effects or {}).get(whole.slug, ()))
        for whole, variant in operations
    ]
    reader = _Reader(habits, Vocabulary(derived, actions, habits), usual_texts(tools), {})
    profiles = tuple(
        _profile(
            whole,
            variant,
            action,
            shapes[id(whole.definitions)],
            reader,
            aliases.get(whole.slug, ()) if aliases else (),
        )
        for (whole, variant), action in zip(operations, actions, strict=True)
    )
    by_slug = {slug: list(group) for slug, group in groupby(profiles, lambda each: each.slug)}
    return Toolkit(profiles, by_slug, habits, reader.vocabulary)


def _action(whole: Tool, variant: Variant, habits: Habits, ruled: Sequence[RuledEffect]) -> Action:
    # A sentence that many tools open with says nothing of their entities, but may of their effect.
    action = read_action(variant.tool, habits, variant.gloss if variant.when else whole.description)
    for effect, when in ruled:
        # A write for some values of an input that picks no operation makes every call a write.
        picking = {k: v for k, v in when.items() if k in variant.arguments or effect is Effect.READ}
        if selects(picking, variant.arguments):
            is_news = effect is Effect.READ and action.role not in READERS
            return action._replace(
                effect=effect, doubt="", role=Role.GET if is_news else action.role
            )
    return action


class _Reader(NamedTuple):
    """What the tools of a toolkit are read with."""

    habits: Habits
    vocabulary: Vocabulary
    usual_texts: Mapping[str, str]
    outputs: dict[tuple[int, str], Output]

    def output(self, tool: Tool, shapes: Shapes) -> Output:
        """Many operations return one shared definition, which is walked once."""
        schema = tool.output_schema
        if not schema:
            return Output()
        shared = referred_name(schema) if len(schema) == 1 else None
        key = (id(shapes), str(shared or id(schema)))
        if key not in self.outputs:
            self.outputs[key] = read_output(schema, shapes)
        return self.outputs[key]


def _profile(
    whole: Tool,
    variant: Variant,
    action: Action,
    shapes: Shapes,
    reader: _Reader,
    aliases: Sequence[Alias],
) -> Profile:
    tool, vocabulary = variant.tool, reader.vocabulary
    slots = input_slots(tool, shapes, reader.usual_texts)
    aliases = [alias for alias in aliases if alias.slot.input in tool.inputs]
    ruled = {(alias.slot.input, alias.slot.path): alias for alias in reversed(aliases)}
    unruled = [slot for slot in slots if (slot.input, slot.path) not in ruled]
    slots = unruled + [alias.slot for alias in ruled.values()]
    needs, doubtful = read_needs(tool, action, unruled, vocabulary)
    needs += tuple(aliased(slot, vocabulary.spell(entity)) for slot, entity in ruled.values())
    route = route_of(tool.path)
    named = [word for phrase in action.subjects for word in phrase] + list(action.context)
    named += [word for segment in route if segment != VARIABLE for word in terms(segment)]
    name_terms = frozenset(vocabulary.spell(tuple(named))) - _NOT_TOPICAL
    worded = prose_terms(f"{tool.title} {first_sentence(tool.description)}")
    references = [need for need in needs if need.nature is not Nature.NEW]
    requires: dict[str, InputProfile | None] = {
        value_name(need): need for need in references if need.slot.required
    }
    covered = {need.slot.input for need in references if need.slot.required}
    for slot in slots:
        if slot.required and not slot.parent and slot.shape.is_scalar and slot.input not in covered:
            requires.setdefault(" ".join(slot.words), None)
    return Profile(
        slug=tool.slug,
        tool=tool,
        whole=whole,
        when=variant.when,
        arguments=variant.arguments,
        action=action,
        shapes=shapes,
        slots=slots,
        needs=needs,
        doubtful=doubtful,
        output=Output() if action.role is Role.DELETE else reader.output(tool, shapes),
        route=route,
        words=to_terms(reader.habits.words_of(tool)),
        name_terms=name_terms,
        text_terms=name_terms | (worded - _NOT_ABOUT),
        takes=frozenset(map(value_name, references)).union(requires),
        requires=requires,
        deprecated=is_deprecated(whole),
    )


def same_key(first: str, second: str) -> bool:
    return first == second or (first in ID_KEYS and second in ID_KEYS)
