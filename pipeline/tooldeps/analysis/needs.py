"""Which inputs point at an existing entity, which entity, and by what key."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import Enum

from tooldeps.analysis.actions import READERS, Action, Role, variants
from tooldeps.analysis.lexicon import (
    CONTENT_NOUNS,
    ID_KEYS,
    KEYS,
    OPAQUE_KEYS,
    PERSON_NOUNS,
    PERSON_ROLES,
    PREPOSITIONS,
    PROTOCOL_NOUNS,
    SCOPE_INPUTS,
    VAGUE_NOUNS,
    VIEW_NOUNS,
)
from tooldeps.analysis.prose import first_sentence, identified, plain
from tooldeps.analysis.routes import (
    VARIABLE,
    Route,
    collections_of,
    route_of,
    template_collections,
)
from tooldeps.analysis.slots import Slot
from tooldeps.analysis.vocabulary import Vocabulary
from tooldeps.analysis.words import Phrase, terms
from tooldeps.model import Tool

_NEW = re.compile(
    r"\b(?:(?<!for the )(?<!to the )(?<!of the )(?<!where the )new (?:name|title|id|key|slug)"
    r"|must be unique|client[- ](?:generated|specified|assigned|provided)|you (?:choose|assign))\b",
    re.IGNORECASE,
)
_EXISTING = re.compile(r"\bexisting\b|\balready exist|\bmust exist", re.IGNORECASE)
_SPOKEN_FORM = re.compile(
    r"""['"`](?:primary|me|@me|@default|default|self|current)['"`]"""
    r"|\bor (?:the |an? |its )?(?:\w+ )?(?:name|slug|email|username|handle|alias|key)\b",
    re.IGNORECASE,
)
_VALUE_FORMATS = frozenset({"date", "date-time", "time", "binary", "byte", "path", "password"})


class Basis(Enum):
    """Where the entity of an input was read."""

    NAME = "its name"
    PATH = "the path"
    TEMPLATE = "its format"
    DESCRIPTION = "its description"
    TOOL = "the tool's name"
    RULE = "a rule"


class Nature(Enum):
    OPAQUE = "opaque"  # nobody knows it by heart
    KNOWN = "known"  # a person may know it, and a tool may look it up
    SCOPE = "scope"  # says who or where the call is about
    NEW = "new"  # the caller chooses it for something that does not exist yet


@dataclass(frozen=True, slots=True)
class Guess:
    entity: Phrase
    weight: float
    basis: Basis


@dataclass(frozen=True, slots=True)
class Need:
    slot: Slot
    nature: Nature
    guesses: tuple[Guess, ...] = ()  # likeliest first
    keys: tuple[str, ...] = ()  # acceptable forms, best first; empty where any will do
    collection: Route = ()
    stated: bool = True  # False where only the input's name suggests that it is a reference
    generic: bool = False  # the name alone says nothing of the entity

    @property
    def entity(self) -> Phrase:
        return self.guesses[0].entity if self.guesses else ()


def read_needs(
    tool: Tool, action: Action, slots: list[Slot], vocabulary: Vocabulary
) -> tuple[Need, ...]:
    needs = [need for slot in slots if (need := _read_need(tool, action, slot, vocabulary))]
    return tuple(
        replace(need, nature=Nature.NEW) if _is_new(need, needs, action) else need for need in needs
    )


def aliased(slot: Slot, entity: Phrase) -> Need:
    """The need of an input whose entity a rule gives."""
    keys = _split_name(terms(slot.name))[1]
    nature = Nature.OPAQUE if OPAQUE_KEYS.intersection(keys) else Nature.KNOWN
    return Need(slot, nature, (Guess(entity, 1.0, Basis.RULE),), keys)


def _read_need(tool: Tool, action: Action, slot: Slot, vocabulary: Vocabulary) -> Need | None:
    shape = slot.shape
    if shape.choices or shape.type == "boolean" or shape.format in _VALUE_FORMATS:
        return None
    if slot.name.lower() in SCOPE_INPUTS and not slot.parent:
        return Need(slot, Nature.SCOPE)
    named, keys = _split_name(vocabulary.spell(terms(slot.name)))
    if not (named or keys) or _is_protocol(named, keys):
        return None
    collection = () if slot.parent else collections_of(tool.path).get(slot.name, ())
    template = _template(slot, named, keys)
    in_path = bool(collection)
    if not (keys or template or in_path or _may_be_entity(named, slot, vocabulary)):
        return None
    told = identified(slot.description)
    stated = bool(keys or template or in_path)
    if not keys:
        keys = _told_keys(named, told)
        stated = stated or bool(keys)
        if not stated and (named[-1] in CONTENT_NOUNS or shape.type == "number"):
            return None
    generic = not named or all(word in VAGUE_NOUNS for word in named)
    if template:
        collection = _template_route(tool.path, template)
        guesses = [Guess(vocabulary.spell(terms(template[-1])), 1.0, Basis.TEMPLATE)]
        guesses += [
            g
            for g in _told_guesses(told, (), vocabulary)
            if g.weight > 0.8 and not tool.path and _same_head(g, guesses[0])
        ]
        keys = ("name", "id")
    else:
        guesses = list(_guesses(action, slot, named, keys, collection, generic, vocabulary))
    guesses = _ranked(guesses)
    opaque = bool(template) or (bool(keys) and all(key in OPAQUE_KEYS for key in keys))
    opaque = opaque or (in_path and not keys)
    if not guesses and not opaque:
        return None
    if not slot.required and not opaque and (generic or not stated and slot.parent):
        return None
    if shape.has_default and guesses and guesses[0].entity[-1] in PERSON_NOUNS:
        return Need(slot, Nature.SCOPE)
    if opaque and _SPOKEN_FORM.search(slot.description[:400]):
        opaque = False
    nature = Nature.OPAQUE if opaque else Nature.KNOWN
    return Need(slot, nature, tuple(guesses), keys, collection, stated, generic)


def _same_head(first: Guess, second: Guess) -> bool:
    return first.entity[-1] == second.entity[-1]


def _split_name(words: Phrase) -> tuple[Phrase, tuple[str, ...]]:
    """`issueIdOrKey` gives the entity `issue` and the keys `id` and `key`."""
    cut = next((i for i, word in enumerate(words) if i and word in ("to", "for")), len(words))
    if words[-1:] and words[-1] not in KEYS:
        words = words[:cut]
    if len(words) > 2 and words[-1] in ("list", "array") and words[-2] in KEYS:
        words = words[:-1]
    if len(words) > 1 and words[0] in ID_KEYS and words[-1] not in KEYS and words[1] != "type":
        return words[1:], (words[0],)
    keys: list[str] = []
    while words and words[-1] in KEYS:
        keys.insert(0, words[-1])
        words = words[:-1]
        if words[-1:] != ("or",):
            break
        words = words[:-1]
    if words[-2:] == ("email",) and keys == []:
        return words[:-1], ("email",)
    if words[-2:] == ("email", "address"):
        return words[:-2], ("email",)
    return tuple(word for word in words if word not in PREPOSITIONS), tuple(keys)


def _is_protocol(named: Phrase, keys: tuple[str, ...]) -> bool:
    if keys == ("token",):
        return not named or bool(PROTOCOL_NOUNS.intersection(named))
    if not keys or not named:
        return False
    if keys == ("id",):
        return named == ("request",) or named[-1] in _CALLERS_IDS
    return (
        keys == ("key",)
        and named[-1] in PROTOCOL_NOUNS
        or named == ("page",)
        and keys == ("number",)
    )


_CALLERS_IDS = frozenset({"mutation", "external", "correlation", "idempotency", "trace"})


def _template(slot: Slot, named: Phrase, keys: tuple[str, ...]) -> tuple[str, ...]:
    """The collections of a composite name, unless the input is just one part of it."""
    if found := template_collections(slot.shape.pattern):
        return found
    if keys and keys[0] != "name":
        return ()
    if named and named[-1] in CONTENT_NOUNS - {"property", "location", "version"}:
        return ()
    return template_collections(plain(slot.description))


def _template_route(path: str, template: tuple[str, ...]) -> Route:
    route = route_of(path)
    ends = [i + 1 for i, segment in enumerate(route[:-1]) if segment == template[-1]]
    return route[: ends[-1]] if ends else ()


def _may_be_entity(named: Phrase, slot: Slot, vocabulary: Vocabulary) -> bool:
    head = named[-1]
    if head in vocabulary.entities or head in PERSON_ROLES or head in PERSON_NOUNS:
        return True
    return slot.required or head in VAGUE_NOUNS


def _told_keys(named: Phrase, told: tuple[tuple[str, Phrase, int], ...]) -> tuple[str, ...]:
    """The keys that the first sentence gives for an input named after its entity alone."""
    head = named[-1]
    lenient = head not in CONTENT_NOUNS
    keys = (
        key
        for key, entity, sentence in told
        if (sentence == 0 or head in VAGUE_NOUNS)
        and key not in ("title", "code", "number", "timestamp", "url", "path")
        and (
            (lenient and (key in OPAQUE_KEYS or head in PERSON_ROLES or not entity))
            or entity[-1:] == (head,)
        )
    )
    return tuple(dict.fromkeys(keys))


def _guesses(
    action: Action,
    slot: Slot,
    named: Phrase,
    keys: tuple[str, ...],
    collection: Route,
    generic: bool,
    vocabulary: Vocabulary,
) -> Iterator[Guess]:
    if named:
        core = tuple(word for word in named[:-1] if word not in VAGUE_NOUNS) + named[-1:]
        for position, entity in enumerate(variants(core)):
            yield Guess(entity, (0.7 if generic else 1.0) - 0.2 * position, Basis.NAME)
        if keys and (*core, keys[0])[-2:] in vocabulary.pairs:
            yield Guess((*core, keys[0]), 0.9, Basis.NAME)
    if collection and collection[-1] != VARIABLE:
        if entity := vocabulary.spell(terms(collection[-1])):
            sure = generic or entity[-1] == named[-1]
            yield Guess(entity, 1.0 if sure else 0.8, Basis.PATH)
    told = list(_told_guesses(identified(slot.description), () if generic else named, vocabulary))
    yield from told
    if generic and slot.parent:
        for entity in variants(vocabulary.spell(terms(slot.parent))):
            if not named and entity[-1] not in VIEW_NOUNS:
                yield Guess(entity, 1.0, Basis.NAME)
    if not named and not collection and (not slot.parent or terms(slot.parent)[-1:] in _CONTAINERS):
        yield from _own_guesses(action, keys, bool(told), vocabulary)
    if (
        keys
        and keys[0] not in ID_KEYS
        and keys[0] != "name"
        and not named
        and keys[0] in vocabulary.entities
    ):
        yield Guess(keys[:1], 0.75, Basis.NAME)
    person = named[-1:] and (named[-1] in PERSON_ROLES or named[-1] in PERSON_NOUNS)
    if person or (keys[:1] == ("email",) and generic):
        for noun in _people(keys):
            yield Guess((noun,), 0.8, Basis.NAME)


_CONTAINERS = {
    ("data",),
    ("item",),
    ("body",),
    ("request",),
    ("input",),
    ("parameter",),
    ("update",),
}


def _people(keys: tuple[str, ...]) -> tuple[str, ...]:
    return (
        ("contact", "person", "user")
        if "email" in keys
        else ("user", "member", "collaborator", "person")
    )


def _told_guesses(
    told: tuple[tuple[str, Phrase, int], ...], named: Phrase, vocabulary: Vocabulary
) -> Iterator[Guess]:
    for order, (_, phrase, sentence) in enumerate(told):
        entity = vocabulary.spell(tuple(w for w in phrase if w not in vocabulary.brand))
        for position, variant in enumerate(variants(entity)):
            if all(word in VAGUE_NOUNS for word in variant):
                continue
            if not named:
                weight = 0.95 - 0.15 * sentence - 0.03 * min(order, 3)
            elif named[-1] in variant:
                weight = 0.95 if variant[-1] == named[-1] or not sentence else 0.6
            else:
                weight = 0.7 - 0.2 * sentence
            yield Guess(variant, weight - 0.05 * position, Basis.DESCRIPTION)


def _own_guesses(
    action: Action, keys: tuple[str, ...], told: bool, vocabulary: Vocabulary
) -> Iterator[Guess]:
    """A bare key belongs to what the tool acts on, or else to what that is part of."""
    weight = 0.8 if told else 0.95
    for subject in (action.subjects or action.described)[:3]:
        subject = vocabulary.spell(subject)
        if (
            action.role is not Role.LIST
            or keys[0] not in ID_KEYS
            or len(subject) == 1
            and not action.context
        ):
            yield Guess(subject, weight, Basis.TOOL)
        if len(subject) > 1 and keys[0] in OPAQUE_KEYS:
            yield Guess(subject[:-1], weight - 0.15, Basis.TOOL)
    if keys[0] in OPAQUE_KEYS and (context := [w for w in action.context if w not in KEYS]):
        yield Guess((context[-1],), weight - 0.15, Basis.TOOL)


def _ranked(guesses: list[Guess]) -> list[Guess]:
    best: dict[Phrase, Guess] = {}
    for guess in sorted(guesses, key=lambda guess: -guess.weight):
        if guess.entity:
            best.setdefault(guess.entity, guess)
    return list(best.values())[:6]


def _is_new(need: Need, siblings: list[Need], action: Action) -> bool:
    """Whether the caller chooses the value, as with the name of something being created."""
    if need.nature is Nature.SCOPE or action.role in READERS or action.role is Role.DELETE:
        return False
    slot = need.slot
    words = terms(slot.name)
    opaque = bool(need.keys) and need.keys[0] in OPAQUE_KEYS
    if words[0] == "new" and not opaque and need.keys:
        return True
    sentence = first_sentence(slot.description)
    if _EXISTING.search(sentence):
        return False
    if need.collection and action.role is not Role.CREATE:
        return False
    if (not opaque or need.generic) and _NEW.search(slot.description[:300]):
        return True
    heads = {guess.entity[-1] for guess in need.guesses if guess.weight >= 0.8}
    if not opaque and not need.collection:
        if need.keys[:1] in (("title",), ("url",), ("code",)) and need.generic:
            return True
        # With the entity's id at hand, its name is the thing being changed.
        if (
            any(
                other is not need and other.entity[-1:] == need.entity[-1:] and _is_by_id(other)
                for other in siblings
            )
            and action.subjects[:1]
            and any(s[-1] in heads for s in action.subjects)
        ):
            return True
    if action.role is not Role.CREATE:
        return False
    made = {subject[-1] for subject in action.subjects}
    if need.generic and not words[:-1] and need.keys and not opaque and words[0] in KEYS:
        return need.guesses[0].basis is not Basis.TEMPLATE or need.entity[-1] in made
    if not need.entity or need.entity[-1] not in made or VAGUE_NOUNS.intersection(words):
        return False
    if action.verb in _COPYING or (action.verb in _ATTACHING and (opaque or action.context)):
        return False
    return (
        not opaque
        or not need.collection
        or need.collection == ()
        or action.verb == "create"
        and False
    )


_COPYING = frozenset(
    {
        "copy",
        "duplicate",
        "clone",
        "fork",
        "send",
        "submit",
        "start",
        "open",
        "launch",
        "schedule",
        "book",
        "reserve",
        "place",
        "invite",
    }
)
_ATTACHING = frozenset({"add", "insert", "upload", "post"})


def _is_by_id(need: Need) -> bool:
    return need.slot.required and (
        bool(need.collection) or bool(OPAQUE_KEYS.intersection(need.keys))
    )
