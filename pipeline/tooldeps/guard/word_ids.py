"""Word-like ids, such as `UNREAD`. A model may know them, so an unknown one only warns."""

import re
from collections.abc import Collection

from tooldeps.catalog import Effect
from tooldeps.graph.names import name_words
from tooldeps.guard.grounding import STAND_INS
from tooldeps.guard.references import IdArgument, is_placeholder
from tooldeps.language.words import is_plural
from tooldeps.results.values import looks_random

_SLUG = re.compile(r"[a-z]{3,}(?:[-_][a-z]+){0,5}")
_NUMBERED = re.compile(r"(.*?)(?:[-_]v?\d{1,4}){0,2}")
_OWNED = re.compile(r"/?([a-z-]{3,})/([A-Za-z][\w.-]*)")
_LONGEST = 80


def may_need_no_source(reference: IdArgument, effect: Effect, called: Collection[str]) -> bool:
    text = reference.text
    if len(text) > _LONGEST or is_placeholder(text):
        return False
    # A lesser producer, such as a search that shows some labels, is no listing of them all.
    links = reference.place.links
    best = max((link.confidence for link in links), default=0)
    is_listed = any(link.producer in called and link.confidence == best for link in links)
    is_target = reference.place.is_required and not isinstance(reference.location[-1], int)
    return (
        (_is_constant(text) and not (is_target or is_listed))
        or (effect is Effect.READ and _is_public(reference, is_listed=is_listed))
        or _is_own_tag(reference, effect)
    )


def _is_public(reference: IdArgument, *, is_listed: bool) -> bool:
    """As `bitcoin` or `acme/site` is, where the schema or the lack of a lookup suggests so."""
    place, text = reference.place, reference.text
    if owned := _OWNED.fullmatch(text):
        owner, name = owned.groups()
        return _is_slug(owner) and not (is_listed or is_plural(owner) or looks_random(name))
    takes_words = not place.links or any(map(_is_slug, place.offers - STAND_INS))
    return takes_words and _is_slug(text) and name_words(text)[-1:] != place.entity[-1:]


def _is_own_tag(reference: IdArgument, effect: Effect) -> bool:
    """A tool that keeps notes between calls files them under whatever it is given."""
    place, stem = reference.place, _NUMBERED.fullmatch(reference.text)
    keeps_notes = effect is Effect.UNKNOWN or place.entity[-1:] == ("session",)
    is_free = keeps_notes and not place.links and effect is not Effect.DELETE
    return is_free and stem is not None and _is_slug(stem[1])


def _is_constant(text: str) -> bool:
    """Capitals that can be read aloud, such as `UNREAD`."""
    return bool(re.fullmatch(r"[A-Z_]{4,}", text)) and not re.search(r"[^AEIOUY_]{4}", text)


def _is_slug(text: str) -> bool:
    """Words in lower case that can be read aloud."""
    is_spoken = re.search("[aeiou]", text) and not re.search(r"[^aeiouy_-]{4}|q(?!u)", text)
    return bool(_SLUG.fullmatch(text) and is_spoken)
