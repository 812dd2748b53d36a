"""A record's name where its id belongs, as in `group_id="Engineering"`."""

import re

from tooldeps.graph.names import name_words
from tooldeps.guard.entities import label_at
from tooldeps.guard.grounding import STAND_INS
from tooldeps.guard.ledger import Ledger
from tooldeps.guard.references import IdArgument
from tooldeps.guard.seen import Seen
from tooldeps.language.lexicon import ID_KEYS
from tooldeps.results.values import looks_like_id, looks_random

_YEAR = re.compile(r"\b20\d\d\b")
_PART = re.compile(r"[^\W_]+")
_AFTER_ID = re.compile(r"(?i)\bid ?[:=] ?([\w-]+)")
_TOKEN = re.compile(r"[\w-]+")


def is_name_for_id(ledger: Ledger, reference: IdArgument) -> bool:
    """Whether a readable value was never given as an id, where a lookup has shown opaque ones."""
    place, text = reference.place, reference.text
    takes_id = place.is_opaque and place.takes in ("id", "id or name")
    if not takes_id or text in place.offers or text.lower() in STAND_INS:
        return False
    if text.isdigit() or looks_random(text):
        return False
    found = ledger.find(text)
    labelled = [(name_words(label_at(seen, start))[-1], seen.tool) for seen, start in found]
    naming = [tool for label, tool in labelled if tool and label in ("name", "title")]
    if any(label in ID_KEYS for label, _ in labelled) or not (naming or _is_readable(text)):
        return False
    tools = dict.fromkeys([*naming, *(link.producer for link in place.links)])
    return any(_holds_opaque_id(seen) for tool in tools for seen in ledger.returned_by(tool))


def _is_readable(text: str) -> bool:
    """Words or an address, with perhaps a year among them. A constant or a link is neither."""
    parts = _PART.findall(_YEAR.sub("", text))
    are_words = bool(parts) and all(each.isalpha() and not looks_like_id(each) for each in parts)
    return are_words and not text.isupper() and "://" not in text


def _holds_opaque_id(seen: Seen) -> bool:
    if seen.label and seen.whole and " " not in seen.text:
        return seen.label.lower() in ID_KEYS and looks_like_id(seen.text)
    is_labelled = any(map(looks_like_id, _AFTER_ID.findall(seen.text)))
    return is_labelled or any(map(looks_random, _TOKEN.findall(seen.text)))
