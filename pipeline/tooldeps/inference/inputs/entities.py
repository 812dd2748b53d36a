"""Which entities an input may identify, by its name, its path, its text and its tool."""

import re
from collections.abc import Iterable, Iterator
from itertools import pairwise

from tooldeps.inference.actions.action import Action
from tooldeps.inference.inputs.profile import Basis, Doubt, Guess, InputProfile
from tooldeps.inference.vocabulary import Vocabulary
from tooldeps.language.lexicon import (
    ASPECT_NOUNS,
    CONTENT_NOUNS,
    ENVELOPES,
    FILE_HOLDERS,
    HANDLE_NOUNS,
    ID_KEYS,
    KEYS,
    OPAQUE_KEYS,
    PERSON_NOUNS,
    PERSON_WORDS,
    REPORT_NOUNS,
    VAGUE_NOUNS,
    VIEW_NOUNS,
)
from tooldeps.language.prose import first_sentence, identified, opening_phrase, plain
from tooldeps.language.routes import VARIABLE
from tooldeps.language.verbs import Role
from tooldeps.language.words import Phrase, terms

MAX_GUESSES = 7
_NO_ENTITIES = VAGUE_NOUNS | CONTENT_NOUNS | VIEW_NOUNS | KEYS
# A tool's name, the verb of "the item to update", and the "list" of "a list of ids".
_NO_NOUNS = re.compile(r"\w+_\w+|(?<=\w to )(?:update|run|tag|link|post)\b|\b[Ll]ist(?= of )")
_SETTLED = (Doubt.MEASURE, Doubt.FORMAT, Doubt.OBJECT, Doubt.CONTENT, Doubt.PROTOCOL)
_NO_HEADS = ASPECT_NOUNS | ID_KEYS
_REVISIONS = {"branch": 1.0, "tag": 0.9, "commit": 0.9}
_PEOPLE = ("user", "member", "collaborator", "person")
# Where a key shows, whatever it identifies.
_HOLDERS = {"email": ("contact", *_PEOPLE), "username": _PEOPLE, "path": FILE_HOLDERS}
_WRAPPERS = ENVELOPES | {"request", "input", "parameter", "update", "argument"}


def guess_entities(
    need: InputProfile, action: Action, vocabulary: Vocabulary, taken: set[str]
) -> tuple[Guess, ...]:
    """`taken` holds the entities that the tool's other inputs name."""
    if need.doubt in _SETTLED:
        return tuple(_from_name(need, vocabulary))
    told = list(_from_description(need, vocabulary)) or _from_opening(need, vocabulary)
    guesses = [*_from_name(need, vocabulary), *_from_path(need, vocabulary), *told]
    if work := _started_work(need, action, vocabulary):
        return (Guess((work,), 1.0, Basis.NAME), Guess(need.named, 0.6, Basis.NAME))
    if need.generic and need.keys and not _names_collection(need):
        owners = _from_holder(need, vocabulary) or _from_tool(need, action, vocabulary, told)
        claimed = taken if need.by_id and not need.slot.parent else ()
        guesses += [guess for guess in owners if guess.entity[-1] not in claimed]
    if not names_listed_entity(guesses, vocabulary):
        guesses += _from_loose_text(need, action, vocabulary, taken)
    guesses += _from_kinship(need, vocabulary)
    best: dict[Phrase, Guess] = {}
    for guess in sorted(guesses, key=lambda guess: -guess.weight):
        best.setdefault(guess.entity, guess)
    return tuple(best.values())[:MAX_GUESSES]


def names_listed_entity(guesses: Iterable[Guess], vocabulary: Vocabulary) -> bool:
    return any(guess.weight > 0.7 and guess.entity[-1] in vocabulary.entities for guess in guesses)


def _started_work(need: InputProfile, action: Action, vocabulary: Vocabulary) -> str:
    """The session of `stop_scan` is the scan that `start_scan` began, and no other session."""
    if need.collection or not (need.by_id and need.named and HANDLE_NOUNS.issuperset(need.named)):
        return ""
    words = [word for subject in action.subjects[:1] for word in subject]
    started = vocabulary.started
    found = (word for word in words if word in started and need.slot.name not in started[word])
    return "" if need.named[-1] in words else next(found, "")


def _names_collection(need: InputProfile) -> bool:
    """Whether a word stands right before the input in its path, as in `/books/{id}`."""
    return bool(need.collection) and need.collection[-1] != VARIABLE


def _from_name(need: InputProfile, vocabulary: Vocabulary) -> list[Guess]:
    named, keys = need.named, need.keys
    if not named:
        is_listed = keys[0] in vocabulary.entities and keys[0] not in (*ID_KEYS, "name", "path")
        entity = ("process",) if keys[0] == "pid" else keys[:1] if is_listed else ()
        return [Guess(entity, 0.7, Basis.NAME)] if entity else []
    core = tuple(word for word in named if word not in VAGUE_NOUNS)
    if named[-1] in VAGUE_NOUNS:
        # In `project_item_id` the last word is the entity; alone, `parent` is a role.
        is_sure = core or named[-1] in vocabulary.things_named
        return [Guess((*core, named[-1]), 1.0 if is_sure else 0.7, Basis.NAME)]
    readings = enumerate(vocabulary.readings(core))
    return [Guess(entity, 1.0 - 0.15 * position, Basis.NAME) for position, entity in readings]


def _from_path(need: InputProfile, vocabulary: Vocabulary) -> Iterator[Guess]:
    if _names_collection(need):
        entity = vocabulary.spell(terms(need.collection[-1]))
        if entity:
            sure = need.generic or entity[-1] == need.named[-1]
            yield Guess(entity, 1.0 if sure else 0.8, Basis.PATH)


def _from_description(need: InputProfile, vocabulary: Vocabulary) -> Iterator[Guess]:
    """Text counts most where the name is silent or agrees with it."""
    for order, (_, phrase, sentence) in enumerate(identified(need.slot.description)):
        readings = vocabulary.readings(vocabulary.spell(vocabulary.unbranded(phrase)))
        for position, entity in enumerate(readings):
            if need.generic:
                weight = 0.95 - 0.15 * sentence - 0.03 * min(order, 3)
            else:
                weight = 0.95 if entity[-1] == need.named[-1] else 0.7 - 0.2 * sentence
            if not VAGUE_NOUNS.issuperset(entity):
                yield Guess(entity, weight - 0.05 * position, Basis.DESCRIPTION)


def _from_opening(need: InputProfile, vocabulary: Vocabulary) -> list[Guess]:
    """A `name` that is described as "The index to search" is an index's."""
    if not need.generic:
        return []
    entity = vocabulary.spell(vocabulary.unbranded(opening_phrase(need.slot.description)))
    listed = entity and entity[-1] in vocabulary.entities and entity[-1] not in VAGUE_NOUNS
    return [Guess(entity, 0.9, Basis.DESCRIPTION)] if listed else []


def _from_loose_text(
    need: InputProfile, action: Action, vocabulary: Vocabulary, taken: set[str]
) -> list[Guess]:
    """Any entities that the text speaks of, as in "This can be a project or a goal"."""
    text = _NO_NOUNS.sub("", need.slot.description[:400])
    bare_id = need.generic and need.by_id
    words = terms(plain(text) if bare_id else first_sentence(text)[:120])
    if bare_id and need.named and not text:  # "Move a task to another project"
        words = action.reached
    spoken = dict.fromkeys((*words, *map("".join, pairwise(words))))
    known = filter(vocabulary.known.__contains__, spoken)
    if need.named and not need.generic and need.named[-1] not in PERSON_WORDS:
        taken = taken | PERSON_NOUNS  # whose it is, or who is asking
    found = [word for word in known if word not in _NO_ENTITIES and word not in taken]
    opening = "".join(opening_phrase(text) if text and found else words)
    return [Guess((w,), 0.75 if w in opening else 0.6, Basis.MENTION) for w in found[:3]]


def _from_holder(need: InputProfile, vocabulary: Vocabulary) -> list[Guess]:
    """`tasks[].id` identifies a task."""
    holder = vocabulary.spell(terms(need.slot.parent))
    if not holder or _WRAPPERS.issuperset(holder):
        return []
    weight = 0.8 if need.named else 1.0
    return [Guess(entity, weight, Basis.NAME) for entity in vocabulary.readings(holder)]


def _from_tool(
    need: InputProfile, action: Action, vocabulary: Vocabulary, told: list[Guess]
) -> list[Guess]:
    """A bare key belongs to what the tool acts on, or else to what that is part of."""
    heads = {guess.entity[-1] for guess in told if guess.weight > 0.85}
    is_told = any(head not in VIEW_NOUNS or head in vocabulary.entities for head in heads)
    # A `resource_id` is as bare as an `id`; a `parent_id` is another thing's.
    relative = not {"object", "resource", "entity"}.issuperset(need.named)
    weight = 0.55 if relative else 0.6 if is_told else 0.95
    subjects = [vocabulary.spell(subject) for subject in (action.subjects or action.described)[:3]]
    subjects = [s for s in subjects if len(s) == 1 or s[-1] not in _NO_HEADS]
    if not OPAQUE_KEYS.intersection(need.keys):
        is_query = action.role is Role.LIST and need.keys[0] in ("name", "title")
        return [] if is_query else [Guess(subject, weight, Basis.TOOL) for subject in subjects]
    # The id in `get_crawl_status` is the crawl's, unless the catalog lists statuses.
    *work, last = subjects[0] if subjects else ("",)
    if work and last in REPORT_NOUNS and last not in vocabulary.entities:
        return [Guess(tuple(work), weight, Basis.TOOL)]
    owners = [s[:-1] for s in subjects if len(s) > 1 and s[-2] in vocabulary.entities]
    # What a tool lists or creates has no id yet, so there the id is the owner's.
    of_owner = bool(owners) and action.role in (Role.LIST, Role.CREATE)
    return [
        *(Guess(subject, weight - 0.2 * of_owner, Basis.TOOL) for subject in subjects),
        *(Guess(owner, weight - 0.15 * (not of_owner), Basis.TOOL) for owner in owners),
    ]


def is_revision(need: InputProfile, vocabulary: Vocabulary) -> bool:
    """Where a catalog has branches, a bare `ref` is one of them, or a tag or a commit."""
    is_bare = need.generic and "reference" in need.slot.words[-2:]
    return is_bare and "branch" in vocabulary.entities


def _from_kinship(need: InputProfile, vocabulary: Vocabulary) -> list[Guess]:
    """An assignee is a user, and a file's path shows in its folder."""
    if is_revision(need, vocabulary):
        return [Guess((noun,), weight, Basis.KINSHIP) for noun, weight in _REVISIONS.items()]
    is_person = "email" not in need.keys and not PERSON_WORDS.isdisjoint(need.named[-1:])
    nouns = _PEOPLE if is_person else _HOLDERS.get("".join(need.keys[:1]), ())
    # Where the catalog lists authors themselves, its users are a second choice.
    is_only_source = is_person and need.by_id and need.named[-1] not in vocabulary.entities
    weight = 0.7 if is_only_source or nouns is FILE_HOLDERS else 0.6
    return [Guess((noun,), weight, Basis.KINSHIP) for noun in nouns if noun in vocabulary.known]
