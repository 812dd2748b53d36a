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
    PLACING_NOUNS,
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
_SETTLED = (Doubt.MEASURE, Doubt.FORMAT, Doubt.OBJECT, Doubt.CONTENT)
_WRAPPERS = ENVELOPES | {"request", "input", "parameter", "update", "argument"}


def guess_entities(
    need: InputProfile, action: Action, vocabulary: Vocabulary, taken: set[str]
) -> tuple[Guess, ...]:
    """`taken` holds the entities that the tool's other inputs name."""
    told = list(_from_description(need, vocabulary)) or _from_opening(need, vocabulary)
    guesses = [*_from_name(need, vocabulary), *_from_path(need, vocabulary), *told]
    if work := _started_work(need, action, vocabulary):
        return (Guess((work,), 1.0, Basis.NAME), Guess(need.named, 0.6, Basis.NAME))
    if need.generic and need.keys and not _names_collection(need):
        owners = _from_holder(need, vocabulary) or _from_tool(need, action, vocabulary, told)
        claimed = taken if need.by_id and not need.slot.parent else ()
        guesses += [guess for guess in owners if guess.entity[-1] not in claimed]
    if need.doubt not in _SETTLED and not names_listed_entity(guesses, vocabulary):
        guesses += _from_loose_text(need, action, vocabulary, taken)
    guesses += _from_kinship(need, guesses, vocabulary)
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


def _from_name(need: InputProfile, vocabulary: Vocabulary) -> Iterator[Guess]:
    named, keys = need.named, need.keys
    if not named:
        if keys[0] in vocabulary.entities and keys[0] not in (*ID_KEYS, "name", "path"):
            yield Guess(keys[:1], 0.7, Basis.NAME)
        elif keys[0] in vocabulary.yielded and keys[0] in OPAQUE_KEYS - ID_KEYS:
            yield Guess(keys[:1], 1.0, Basis.NAME)
        elif keys[0] == "pid":
            yield Guess(("process",), 0.9, Basis.NAME)
        return
    core = tuple(word for word in named if word not in VAGUE_NOUNS)
    if named[-1] in VAGUE_NOUNS:
        # In `project_item_id` the last word is the entity; in `task_parent` it is a role.
        whole = (*core, named[-1])
        yield Guess(whole, 1.0 if core or named[-1] in vocabulary.things_named else 0.7, Basis.NAME)
        if core and not vocabulary.is_thing(whole):
            yield Guess(core, 0.85, Basis.NAME)
    else:
        for position, entity in enumerate(vocabulary.readings(core)):
            yield Guess(entity, 1.0 - 0.15 * position, Basis.NAME)
    is_part = need.doubt is Doubt.CONTENT or (need.doubt and named[-1] in PLACING_NOUNS)
    if is_part and named[:-1]:  # a `migration_version` shows in a migration
        yield Guess(named[:-1], 0.6, Basis.NAME)
    if keys and (named[-1], keys[0]) in vocabulary.pairs:
        yield Guess((*named, keys[0]), 0.9, Basis.NAME)


def _from_path(need: InputProfile, vocabulary: Vocabulary) -> Iterator[Guess]:
    if _names_collection(need):
        entity = vocabulary.spell(terms(need.collection[-1]))
        if entity:
            sure = need.generic or entity[-1] == need.named[-1]
            yield Guess(entity, 1.0 if sure else 0.8, Basis.PATH)


def _from_description(need: InputProfile, vocabulary: Vocabulary) -> Iterator[Guess]:
    for order, (_, phrase, sentence) in enumerate(identified(need.slot.description)):
        entity = vocabulary.spell(vocabulary.unbranded(phrase))
        is_named = bool(need.named and need.collection) and entity[-1:] == need.named[-1:]
        for position, reading in enumerate([entity] if is_named else vocabulary.readings(entity)):
            weight = _told_weight(need, reading, sentence, order, vocabulary)
            if not weight or VAGUE_NOUNS.issuperset(reading):
                continue
            yield Guess(reading, weight - 0.05 * position, Basis.DESCRIPTION)
            # A notification thread may be listed as a notification. A user migration is no user.
            is_part = len(reading) > 1 and reading[-2] not in PERSON_NOUNS
            if need.by_id and is_part and reading[-1] not in vocabulary.entities:
                yield Guess(reading[:-1], weight - 0.25, Basis.DESCRIPTION)


def _told_weight(
    need: InputProfile, entity: Phrase, sentence: int, order: int, vocabulary: Vocabulary
) -> float:
    """Text counts most where the name and the path are silent or agree with it."""
    if need.generic and _names_collection(need):
        return 0.95 if entity[-1:] == terms(need.collection[-1])[-1:] else 0.8
    if need.generic:
        return 0.95 - 0.15 * sentence - 0.03 * min(order, 3)
    head = need.named[-1]
    if entity[-1:] == (head,):
        return 0.95
    if head in entity and not sentence:
        return 0.9
    return 0.7 - 0.2 * sentence if need.by_id or head not in vocabulary.entities else 0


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
    known = (w for w in spoken if vocabulary.knows(w))
    if need.named and not need.generic and need.named[-1] not in PERSON_WORDS:
        taken = taken | PERSON_NOUNS  # whose it is, or who is asking
    found = [word for word in known if word not in _NO_ENTITIES and word not in taken]
    opening = opening_phrase(text) if text else words
    return [Guess((w,), 0.75 if w in "".join(opening) else 0.6, Basis.MENTION) for w in found[:3]]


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
    if need.slot.parent and not need.by_id:
        return []
    heads = {guess.entity[-1] for guess in told if guess.weight > 0.85}
    is_told = any(head not in VIEW_NOUNS or head in vocabulary.entities for head in heads)
    # A `resource_id` is as bare as an `id`; a `parent_id` is another thing's.
    relative = not {"object", "resource", "entity"}.issuperset(need.named)
    weight = 0.55 if relative else 0.6 if is_told else 0.95
    subjects = [vocabulary.spell(subject) for subject in (action.subjects or action.described)[:3]]
    subjects = [s for s in subjects if len(s) == 1 or s[-1] not in ASPECT_NOUNS | ID_KEYS]
    subjects += [s[:-1] for s in subjects if s[1:] and s[-1] == "value"]  # `set_config_value`
    if not OPAQUE_KEYS.intersection(need.keys):
        is_query = action.role is Role.LIST and need.keys[0] in ("name", "title")
        if need.keys[0] == "path" and action.role in (Role.CREATE, Role.OTHER):
            weight = 0.6  # where the work is done, and no key to it
        return [] if is_query else [Guess(subject, weight, Basis.TOOL) for subject in subjects]
    if work := reported_work(action, vocabulary):
        return [Guess(work, weight, Basis.TOOL)]
    owners = [s[:-1] for s in subjects if len(s) > 1 and s[-2] in vocabulary.entities]
    owners += [(word,) for word in action.context if word not in KEYS][-1:]
    # What a tool lists or creates has no id yet, so there the id is the owner's.
    of_owner = bool(owners) and action.role in (Role.LIST, Role.CREATE)
    return [
        *(Guess(subject, weight - 0.2 * of_owner, Basis.TOOL) for subject in subjects),
        *(Guess(owner, weight - 0.15 * (not of_owner), Basis.TOOL) for owner in owners),
    ]


def reported_work(action: Action, vocabulary: Vocabulary) -> Phrase:
    """The crawl of `get_crawl_status`, unless statuses are things that the catalog lists."""
    *work, last = action.subjects[0] if action.subjects else ("",)
    reports = last in REPORT_NOUNS and last not in vocabulary.entities
    return vocabulary.spell(tuple(work)) if reports and action.role is not Role.CREATE else ()


def is_revision(need: InputProfile, vocabulary: Vocabulary) -> bool:
    """Where a catalog has branches, a bare `ref` is one of them, or a tag or a commit."""
    is_bare = need.generic and "reference" in terms(need.slot.name)[-2:]
    return is_bare and "branch" in vocabulary.entities


def _from_kinship(need: InputProfile, guesses: list[Guess], vocabulary: Vocabulary) -> list[Guess]:
    """An assignee is a user, and a file's path shows in its folder."""
    heads = {guess.entity[-1] for guess in guesses if guess.weight >= 0.9}
    people = heads & PERSON_WORDS
    nouns: tuple[str, ...] = ()
    if "email" in need.keys and (need.generic or people):
        nouns = ("contact", "person", "user")
    elif people or need.keys[:1] in (("username",), ("login",)):
        nouns = ("user", "member", "collaborator", "person")
    elif need.keys[:1] == ("path",):
        nouns = tuple(n for n in FILE_HOLDERS if n == "file" or vocabulary.knows(n))
    elif "reference" in terms(need.slot.name)[-2:]:
        nouns = ("branch", "tag", "commit")
        if is_revision(need, vocabulary):
            return [Guess((noun,), 0.9 + 0.1 * (noun == "branch"), Basis.KINSHIP) for noun in nouns]
    # Where the catalog lists authors themselves, its users are a second choice.
    weight = 0.6 if need.by_id and people & vocabulary.entities else 0.8
    return [Guess((noun,), weight + 0.05 * (noun == "contact"), Basis.KINSHIP) for noun in nouns]
