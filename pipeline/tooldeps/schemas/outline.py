"""An input schema with no prose, plus keywords for the values that the prose allowed."""

import re
from collections.abc import Collection
from functools import lru_cache
from typing import Any

from tooldeps.catalog import Schema
from tooldeps.language.lexicon import KEYS, word_set
from tooldeps.language.value_forms import forms_in
from tooldeps.language.words import terms
from tooldeps.schemas.keywords import OFFERS, ONE_SCHEMA, SCHEMA_LISTS, SCHEMA_MAPS, TAKES, VALID
from tooldeps.schemas.walk import map_subschemas
from tooldeps.support.loose import as_dict

_ANNOTATIONS = word_set("""
    title description examples default format deprecated readOnly writeOnly contentEncoding
    contentMediaType $defs definitions
""")
_KEPT = {keyword: test for keyword, test in VALID.items() if keyword not in _ANNOTATIONS}
_NESTING = ONE_SCHEMA | SCHEMA_LISTS | SCHEMA_MAPS
_LONGEST_TEXT = 2000
_LONGEST_OFFER = 64
_QUOTE = "'\"`\u2018\u2019\u201c\u201d"
_OFFERED = re.compile(
    rf"(?<!\w)[{_QUOTE}]([^\s{_QUOTE}]{{1,64}})[{_QUOTE}]"
    rf"|\b(?i:use|pass|defaults? (?:to|is)) ([^\s{_QUOTE}a-z(][^\s,;)]{{0,63}}|me|self|default)"
    r"(?<![.:])(?![\w-])"
)
_DIGIT = re.compile(r"\d")
# A legend, as in "1 for the main network" or "North: 103, South: 104".
_NUMBERED = re.compile(r"(?<![\w.-])(\d{1,6})(?: for | ?= ?)[A-Za-z]")
_NAMED = re.compile(r"\b(?!Example|Default|Max|Min)[A-Z][A-Za-z]{1,30}(?:: | ?= ?| \()(\d{1,6})\b")
_WORD = re.compile(r"[@~]?[a-z]+|[A-Z][A-Z_]+|[A-Z][a-z]+|[-~*.]")
_CONSTANT = re.compile(r"\b(?!JSON|HTML|HTTP|REST|NOTE|MUST)[A-Z][A-Z_]{3,}\b(?<!ID)")
_EXAMPLE = re.compile(
    r"(?:\be\.g\.|\bexamples?\b|\bsuch as\b|\blike\b).*?(?:\.\s|\n|$)", re.IGNORECASE
)


def outline(schema: Schema, linked: Collection[str] = (), name: str = "") -> Schema:
    """`linked` names the fields that tools feed. `name` is the schema's own field or definition."""
    kept = {key: value for key, value in schema.items() if key in _KEPT and _KEPT[key](value)}
    fields = kept.pop("properties", None)
    if not _NESTING.isdisjoint(kept):
        kept = map_subschemas(kept, lambda inner: outline(inner, linked, name))
    if fields is not None:
        kept["properties"] = {
            key: outline(field, linked, key) if isinstance(field, dict) else field
            for key, field in fields.items()
        }
        if "required" in kept:  # the server fills a read-only field, and no request sends it
            kept["required"] = [
                key for key in kept["required"] if not as_dict(fields.get(key)).get("readOnly")
            ]
    offers = {*_short(schema["default"])} if "default" in schema else set()
    forms: tuple[str, ...] = ()
    if name in linked or not KEYS.isdisjoint(terms(name)[-1:]):
        text = schema.get("description")
        text = text[:_LONGEST_TEXT] if isinstance(text, str) else ""
        shown = _short([schema.get("example"), *_listed(schema.get("examples"))])
        offers.update(_offered_in(text), filter(_WORD.fullmatch, shown))
        forms = forms_in(text)
    elif offers:
        offers = {each for each in offers if not each.replace(".", "").isdigit()}
    if offers:
        kept[OFFERS] = sorted(offers)
    if forms:
        kept[TAKES] = list(forms)
    return kept


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _short(values: Any) -> list[str]:
    texts = [str(value) for value in _listed(values) if type(value) in (str, int)]
    return [text for text in texts if len(text) <= _LONGEST_OFFER and len(text.split()) == 1]


@lru_cache(1 << 12)
def _offered_in(text: str) -> frozenset[str]:
    """A word counts wherever it is quoted. An id from an example is not on offer."""
    words = [quoted or bare for quoted, bare in _OFFERED.findall(text)]
    outside_examples = _EXAMPLE.sub(" ", text) if words else ""
    stated = (quoted or bare for quoted, bare in _OFFERED.findall(outside_examples))
    legend = _legend_in(text) if _DIGIT.search(text) else []  # most texts have no digit
    return frozenset({*filter(_WORD.fullmatch, words), *stated, *legend, *_CONSTANT.findall(text)})


def _legend_in(text: str) -> list[str]:
    named = _NAMED.findall(text)
    return [*_NUMBERED.findall(text), *(named if len(named) > 1 else ())]
