"""Tells a value that the caller chooses from one that must be looked up.

`name` is chosen when a label is created, and looked up when it is deleted.
"""

import re

from tooldeps.catalog import Tool
from tooldeps.inference.actions.action import Action
from tooldeps.inference.inputs.entities import is_revision, names_listed_entity
from tooldeps.inference.inputs.profile import Basis, InputProfile, Nature
from tooldeps.inference.vocabulary import Vocabulary
from tooldeps.language.lexicon import CALLERS_IDS, ID_KEYS, RELATIVE_NOUNS, word_set
from tooldeps.language.prose import first_sentence
from tooldeps.language.value_forms import forms_in
from tooldeps.language.verbs import READERS, Role
from tooldeps.language.words import terms

_ANY_ID = re.compile(r"An? (?:\w+ ){0,2}(?:UUID|ID|identifier|string that identifies)\b")
_ANY_STRING = re.compile(r"\b(?:unique string|arbitrary|of your cho)")
_EXISTING = re.compile(r"\bexisting\b|\balready exist|\bmust exist|\bparent\b", re.IGNORECASE)
_UPSERT = re.compile(
    r"(?i)\s*(?:upserts?\b|(?:create|add|insert)s?(?: [\w-]+){0,4},? ?(?:or|/) ?"
    r"(?:update|replace|overwrite)s?\b|updates? or (?:create|insert)s?\b)"
)
# These make one thing out of another, which must exist.
_DERIVING = word_set("""
    copy duplicate clone fork send submit start open launch invite schedule book reserve initiate
    generate
""")
_SENT = word_set("request message order")  # as in `client_message_id`
_ADDING = frozenset({"add", "insert", "upload", "post", "import"})
_MAKING = frozenset({"create", "new", "make", "register"})


def is_new(
    need: InputProfile, siblings: list[InputProfile], action: Action, vocabulary: Vocabulary
) -> bool:
    text, creates = need.slot.description, action.role is Role.CREATE
    if need.by_id and is_own_id(need, action) and "new" in forms_in(text):
        # Elsewhere, "a unique ID" is that of a record that exists.
        is_offered = not need.named and _ANY_ID.match(text) and _ANY_STRING.search(text)
        if creates or (is_offered and action.role is not Role.DELETE):
            return True
    if action.role in (*READERS, Role.DELETE) or need.slot.words[:1] == ("from",):
        return False
    if need.named[:1] == ("new",) and "rename" in text.lower():
        return True
    if need.collection and not (creates and need.keys[:1] == ("name",) and not need.named):
        return False
    sentence = first_sentence(text)
    starts_from = is_revision(need, vocabulary) and ("reference",) not in action.subjects
    if starts_from or _EXISTING.search(sentence) or terms(need.slot.parent)[:1] == ("parent",):
        return False
    if need.by_id and need.keys[:1] != ("name",):
        return creates and _is_new_id(need, sentence, action, vocabulary)
    if need.keys == ("title",) or (need.keys and need.named[:1] == ("new",)):
        return True
    if creates:
        return _names_what_is_made(need, action, vocabulary)
    # With the entity's id at hand, its name is the thing being changed.
    ids = (each for each in siblings if each is not need and each.slot.required and each.by_id)
    is_name = need.nature is Nature.KNOWN and need.keys != ("number",) and bool(need.entity)
    return is_name and any(each.entity[-1:] == need.entity[-1:] for each in ids)


def is_callers_id(need: InputProfile, action: Action) -> bool:
    """As an idempotency key is, or the id by which a caller traces its own request."""
    selects = action.role in (*READERS, Role.DELETE)
    if not CALLERS_IDS.isdisjoint(need.named):
        return not (selects and need.slot.required)
    if need.named[:1] == ("client",):
        return need.keys == ("token",) or (not selects and need.named[-1] in _SENT)
    is_traced = need.keys == ("id",) and need.named[:1] in (("request",), ("trace",))
    return is_traced and not selects and not is_own_id(need, action)


def is_own_id(need: InputProfile, action: Action) -> bool:
    """In `set_scene_cue`, a `cue_id` or a bare `id` is the record's own, and `scene_id` is not."""
    named = need.named or terms(need.slot.parent)
    heads = {subject[-1] for subject in action.subjects[:1]}
    return named in ((), ("object",)) or named[-1] in heads


def is_upsert(tool: Tool, action: Action) -> bool:
    return action.verb == "upsert" or bool(_UPSERT.match(tool.description))


def _is_new_id(need: InputProfile, sentence: str, action: Action, vocabulary: Vocabulary) -> bool:
    if not ID_KEYS.issuperset(need.keys):
        return False
    if not need.named and need.slot.parent and not need.slot.required:
        return True
    if _ANY_ID.match(sentence) and (not need.named or need.named[-1] not in vocabulary.nouns):
        return True
    # Callers seldom choose ids, so this takes a plain verb and the plain name of what it makes.
    is_plain = set(need.named) <= set().union(*action.subjects) and is_own_id(need, action)
    return action.verb in _MAKING and is_plain and _is_made(need, action, vocabulary)


def _names_what_is_made(need: InputProfile, action: Action, vocabulary: Vocabulary) -> bool:
    if need.generic and need.keys and not RELATIVE_NOUNS.intersection(need.named):
        told = [guess for guess in need.guesses if guess.basis is Basis.DESCRIPTION]
        made = {word for subject in action.subjects or action.described for word in subject}
        others = [guess for guess in told[:1] if made.isdisjoint(guess.entity)]
        of_listed = need.keys[0] == "name" and names_listed_entity(others, vocabulary)
        if not of_listed and (need.keys[0] in ("name", "url", "code", "slug") or not told):
            return need.keys[0] not in ("reference", "email") or _is_made(need, action, vocabulary)
    if action.verb in _ADDING and (action.context or need.keys[:1] in (("uri",), ("reference",))):
        return False
    return _is_made(need, action, vocabulary)


def _is_made(need: InputProfile, action: Action, vocabulary: Vocabulary) -> bool:
    if action.verb in _DERIVING or RELATIVE_NOUNS.intersection(need.named) or not need.entity:
        return False
    made = (vocabulary.readings(vocabulary.spell(subject)) for subject in action.subjects[:1])
    return any(reading[-1] == need.entity[-1] for readings in made for reading in readings)
