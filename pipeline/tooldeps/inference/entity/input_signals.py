"""How surely an input is something to look up. These signals count alike for all its candidates."""

import re

from tooldeps.inference.inputs.profile import Doubt, InputProfile, Nature
from tooldeps.inference.profiles import Profile
from tooldeps.inference.vocabulary import Vocabulary
from tooldeps.language.lexicon import PERSON_ROLES, PERSON_WORDS, PROSE_NOUNS
from tooldeps.language.prose import first_sentence
from tooldeps.language.verbs import READERS, Role
from tooldeps.language.words import terms

_MADE_HERE = re.compile(
    r"\b(?:new|output|save[sd]?|writ(?:e|ten)|custom|desired|to (?:create|set))\b", re.I
)
_ORIGIN = re.compile(r"(?:the )?(?:source|base|parent|existing)\b", re.I)
_OF_EXISTING = re.compile(r"\b(?:existing|filter|restrict|scope|limit to|only)\b", re.I)
_SEARCH_TEXT = re.compile(
    r"\b(?:partial|substring|pattern|regex|contains|prefix|match\w*|search)\b", re.I
)
_ADDRESSEES = {(role,) for role in PERSON_ROLES - {"sender", "author", "creator", "actor"}}
_TELLING_KEYS = frozenset({"path", "url", "email", "title", "code", "timestamp", "reference"})


def _stands_for_id(consumer: Profile, need: InputProfile) -> bool:
    """Whether it is the other way to name a thing whose id may be left out."""
    return bool(need.keys and need.entity) and any(
        other.by_id and not other.slot.required and other.entity[-1:] == need.entity[-1:]
        for other in consumer.needs
        if other is not need
    )


def input_signals(
    consumer: Profile, need: InputProfile, vocabulary: Vocabulary
) -> dict[str, float]:
    slot = need.slot
    sure = need.nature in (Nature.OPAQUE, Nature.KNOWN)
    writes = consumer.action.role not in (*READERS, Role.DELETE)
    facts = {
        "bias": True,
        "input_new": need.nature is Nature.NEW,
        "input_optional": not slot.required,
        "input_nested": bool(slot.parent),
        "input_nested_optional": bool(slot.parent) and not slot.required,
        "needed_in_holder": bool(slot.parent) and slot.needed and not slot.required,
        "input_wrapped": bool(slot.path) and not slot.parent,
        "named_new": need.named[:1] == ("new",),
        "text_borrowed": slot.borrowed,
    }
    if need.doubt:
        facts[f"input_{need.doubt.value}_doubt"] = True
    if not (sure and need.by_id):
        sentence = first_sentence(slot.description)
        facts |= {
            "input_spoken": True,
            "spoken_value": sure and need.stated,
            "bare_noun": sure and not need.stated,
            "spoken_optional": not slot.required,
            "spoken_to_writer": writes,
            "content_to_writer": writes and need.doubt is Doubt.CONTENT,
            "prose_to_writer": writes
            and not (need.keys or PROSE_NOUNS.isdisjoint(need.named[-1:])),
            "optional_to_deleter": not slot.required
            and bool(need.keys)
            and consumer.action.role is Role.DELETE,
            "spoken_to_creator": consumer.action.role is Role.CREATE,
            "url_to_creator": consumer.action.role is Role.CREATE and need.keys == ("url",),
            "path_to_reader": not (writes or slot.required) and need.keys == ("path",),
            "spoken_number": slot.shape.type in ("integer", "number") and need.keys != ("number",),
            "spoken_many": slot.many,
            "spoken_default": slot.shape.has_default,
            "spoken_person": not PERSON_WORDS.isdisjoint(need.named[-1:]),
            "addressee": writes and "email" in need.keys and need.entity[-1:] in _ADDRESSEES,
            "writer_unknown": consumer.action.role is Role.OTHER,
            "names_what_is_written": writes
            and any(s[-1:] == need.named[-1:] for s in consumer.action.subjects[:2]),
            "selects_elsewhere": not (slot.required or need.generic)
            and terms(slot.name) in vocabulary.selectors,
            "spoken_generic": need.generic,
            "stands_for_id": not slot.required and _stands_for_id(consumer, need),
            "text_says_new": bool(_MADE_HERE.search(sentence)) and not _ORIGIN.match(sentence),
            "text_says_existing": bool(_OF_EXISTING.search(sentence)),
            "text_says_search": bool(_SEARCH_TEXT.search(sentence)),
        }
        facts |= {f"key_{key}": True for key in need.keys[:1] if key in _TELLING_KEYS}
    return {name: 1.0 for name, holds in facts.items() if holds}
