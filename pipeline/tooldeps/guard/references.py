"""Which values in a call's arguments refer to something that must already exist."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any, Literal

from tooldeps.catalog import Tool
from tooldeps.graph.model import BLOCKING_CONFIDENCE, Graph
from tooldeps.graph.names import name_words
from tooldeps.guard.nouns import entities_of
from tooldeps.guard.places import ArgumentProfile, ArgumentProfiles, schema_of
from tooldeps.language.lexicon import ID_KEYS, KEYS, PERSON_NOUNS, SCOPE_NOUNS, word_set
from tooldeps.results.values import (
    LONGEST_VALUE,
    UUID,
    addresses_in,
    could_be_key,
    is_distinctive,
    is_moment,
    leaves,
    looks_like_id,
    looks_random,
    parsed,
    text_of,
)
from tooldeps.schemas.paths import Location
from tooldeps.schemas.walk import schemas_at

# An `id` can only be copied. A `name` can be reworded, or be common knowledge.
# A `lookalike` counts only if it imitates an id that a tool has shown for such an input.
# A `literal` is a token in a script or the like, and counts only if it has the shape of such ids.
Form = Literal["id", "address", "name", "lookalike", "literal"]

_LONG_ID = 16
_MARKS = ("sha", "cursor")
_TOKEN = re.compile(r"[#@]?[\w.:=+-]+")
_TAG = re.compile(r"[A-Za-z]{1,2}\d{0,2}")
_COINED = re.compile(r"[A-Za-z][A-Za-z_-]*\d{0,3}")
_OPERAND = re.compile(r"-?[01]|\$.*")  # as in {"$sort": {"user_id": -1}} and {"_id": "$city"}
_HASH = re.compile(r"(?=.*\d)(?=.*[a-f])[0-9a-f]{7,}")
_WORDY = re.compile(r"[a-z]{3,}(?:[-_ ][a-z]+)*(?:[-_]?\d\d?[a-z]?)?", re.IGNORECASE)
_PLACEHOLDER = re.compile(
    r"(?i:placeholder|(?<![a-z])(?:your|unknown|example|dummy|xxx+|todo|tbd)(?![a-z]))"
    r"|(?:^|[ _-])(?i:id)$|^[<{\[$]+[^\"',]*[>}\]]$"
    r"|^(?i:current|authenticated|my|the|some)[-_](?:\w+[-_])?"
    r"(?i:org|organization|user|username|repo|repository|project|team|account|workspace|owner)$"
)
_STAND_IN_WORDS = word_set("your unknown example dummy todo tbd xxx placeholder here name id")
_SAMPLE_ID = re.compile(r"(?i)[a-z]+[_-](?:abc|xyz)?123(?:4|45|456|456789)?")
# Nobody works out a time to the microsecond, so such a timestamp was copied, and is a key.
_EXACT_TIME = re.compile(r"\d{10}\.(?!0+$)\d{6}")
_TEMPLATE = re.compile(r"\{\{ ?[\w.]+ ?\}\}|<[A-Za-z][\w -]+>|\$\{\w+\}|(?i:your)[-_][\w-]+")
_BLANK = re.compile(r"<[A-Za-z][\w -]*(?:[ _-](?i:id)|Id)>")  # means nothing else, even as data
_YOURS = re.compile(r"(?i)your[-_]?(?:org|organization|user|username|account|team|company)")
_SAMPLE_PATH = re.compile(r"(?i)(?:^|[/\\])path[/\\]to[/\\]")
_COMPUTED = word_set("encrypted cipher ciphertext signature checksum nonce salt base64 b64 encoded")
_BASE64 = re.compile(r"(?=.*[A-Z])(?=.*[a-z])[\w+/]{43,}={0,2}", re.ASCII)
_SCRIPTS = word_set("""
    sql query q jql filter where statement script code command cmd expression cypher graphql
""")
_PROSE = word_set("content text message description note summary title subject comment prompt body")
_LITERAL = re.compile(r"(?<![\w.-])#?[A-Za-z\d][\w-]{4,80}(?![\w-]|\.\w)", re.ASCII)
_AFTER_ID = re.compile(r"(?i)id\W{0,2}(?:=|:| in)[\s\d('\",]*$")
_MOST_LITERALS = 200


@dataclass(frozen=True, slots=True)
class IdArgument:
    location: Location
    value: Any
    text: str
    form: Form
    place: ArgumentProfile
    confidence: float  # that it is meant to refer to something
    is_part: bool = False  # of a longer text

    @property
    def identifies(self) -> bool:
        """Whether another entity's id would be out of place here."""
        place = self.place
        is_coded = place.key in _MARKS or (place.key in ("number", "code") and bool(place.entity))
        return self.form == "id" or (
            self.form not in ("address", "literal") and (place.takes == "id" or is_coded)
        )

    def as_id(self) -> "IdArgument":
        """For a value that is plainly an id, however doubtful the edge into its place."""
        return replace(self, form="id", confidence=max(self.confidence, BLOCKING_CONFIDENCE))


def places_of(graph: Graph, tool: str, arguments: Mapping[str, Any]) -> ArgumentProfiles:
    definition = schema_of(graph, tool)
    opened = {name: _opened(definition, name, value) for name, value in arguments.items()}
    return ArgumentProfiles(graph, tool, opened)


def references_in(graph: Graph, places: ArgumentProfiles) -> Iterator[IdArgument]:
    values = [
        (at, value, text, places.at(at))
        for at, value in leaves(places.arguments)
        if could_be_key(value) and (text := text_of(value))
    ]
    # One call may make a thing under an id of its choice, and then refer to it.
    coined = defaultdict(set)
    for at, _, text, place in values:
        if place.is_chosen and len(at) > 1:
            coined[at[0] if text.isdigit() else ""].add(text)
    for at, value, text, place in values:
        is_coined = len(at) > 1 and text in coined[at[0] if text.isdigit() else ""]
        if is_coined and not (place.is_chosen and place.is_free_form):
            continue
        form = _form_of(value, text, place)
        if form and place.is_free_form and not _is_plainly_an_id(graph, text, place):
            form = _form_in_data(text, form, place)
        if place.is_filter and form in ("name", "address"):
            form = "lookalike" if form == "name" and _has_digit(text) else None
        if form:
            reference = IdArgument(at, value, text, form, place, place.confidence)
            yield reference.as_id() if form == "id" and _is_sure(text, place) else reference
        if _may_hold_ids(text, form, place):
            yield from _literals(at, text, place)


def _is_sure(text: str, place: ArgumentProfile) -> bool:
    """Whether the value itself shows that it is meant as an id, however weak the links are."""
    is_made = looks_random(text) or _is_time_key(text, place)
    return is_made or is_placeholder(text) or _stands_in(text, place)


def _may_hold_ids(text: str, form: Form | None, place: ArgumentProfile) -> bool:
    """Whatever is no prose and is not checked otherwise, such as a script, a path or a list."""
    last = name_words(place.name)[-1]
    if " " in text and last in _SCRIPTS:
        return True
    is_new = place.is_chosen and (place.makes or not place.is_free_form)
    is_prose = last in _PROSE or place.is_query
    return form in (None, "lookalike") and not (is_new or is_prose or _is_computed(text, place))


def _literals(at: Location, script: str, place: ArgumentProfile) -> Iterator[IdArgument]:
    found = (
        each[0]
        for each in _LITERAL.finditer(script)
        if is_distinctive(each[0])
        and (
            not each[0].isdigit()
            or _AFTER_ID.search(script, max(0, each.start() - 80), each.start())
        )
    )
    for text in islice(dict.fromkeys(found), _MOST_LITERALS):
        yield IdArgument(at, text, text, "literal", place, place.confidence, text != script)


def is_placeholder(text: str) -> bool:
    return bool(_PLACEHOLDER.search(text))


def _has_digit(text: str) -> bool:
    return bool(_TOKEN.fullmatch(text)) and looks_like_id(text)


def _is_plainly_an_id(graph: Graph, text: str, place: ArgumentProfile) -> bool:
    if not entities_of(graph).isdisjoint(place.entity[-1:]):
        return not _OPERAND.fullmatch(text)
    if place.makes and UUID.fullmatch(text):  # callers make these up for new records
        return False
    if place.is_opaque and not place.entity and text.isdigit():
        return is_distinctive(text)
    is_made = UUID.fullmatch(text) or _HASH.fullmatch(text) or place.key in ID_KEYS
    return bool(is_made and looks_random(text)) or _stands_in(text, place)


def _form_in_data(text: str, form: Form, place: ArgumentProfile) -> Form | None:
    """A field of the user's own data may be called `customer_id`, and hold what they like."""
    if _OPERAND.fullmatch(text) or (place.makes and form != "address" and not looks_random(text)):
        return None
    return "name" if form == "id" else form


def _opened(tool: Tool | None, name: str, value: Any) -> Any:
    """Models often send an object or a list as its JSON text."""
    items = parsed(value)
    if isinstance(items, dict | list) and name_words(name)[-1] not in _PROSE - {"body"}:
        return items
    if tool and items is not value:
        schemas = schemas_at(tool, (name,))
        if any("properties" in each or each.get("type") == "object" for each in schemas):
            return items
    is_flat = isinstance(items, list) and all(isinstance(item, str | int) for item in items)
    return items if is_flat else value


def _may_be_coined(text: str, place: ArgumentProfile) -> bool:
    """Where no tool yields an id, a short or wordy one may be the caller's own tag."""
    if place.is_nested:
        return not is_distinctive(text) and not (text.isdigit() and len(text) > 3)
    is_own = bool(_WORDY.fullmatch(text) or _TAG.fullmatch(text))
    return not place.is_required and is_own and not is_placeholder(text)


def _is_computed(text: str, place: ArgumentProfile) -> bool:
    if place.key in ID_KEYS or any(link.key for link in place.links):
        return False
    is_blob = place.key not in KEYS and place.key != "cursor" and _BASE64.fullmatch(text)
    return bool(is_blob) or not _COMPUTED.isdisjoint(name_words(place.name))


def _stands_in(text: str, place: ArgumentProfile) -> bool:
    """Whether a placeholder stands where something that exists must be named."""
    if place.takes == "path":
        return bool(_SAMPLE_PATH.search(text))
    if place.is_free_form:
        return place.takes != "content" and bool(_BLANK.fullmatch(text))
    if place.takes in ("content", "expression") or place.is_query:
        return False
    must_exist = place.is_scope or (place.must_exist and not place.is_filter)
    if _TEMPLATE.fullmatch(text):
        return must_exist or bool(place.key)
    is_nobodys = any(map(_YOURS.fullmatch, text.split("/")))  # as in `gh/your-org/site`
    return must_exist and " " not in text and (is_nobodys or _is_placeholder_name(text, place))


def _is_placeholder_name(text: str, place: ArgumentProfile) -> bool:
    """Such as `example-org` or `OWNER`. With a word of its own, as `todo-app`, it may be real."""
    words = set(name_words(text))
    own = {*name_words(place.name), "name"}
    # As `LAST_MESSAGE_TS`. A `key` or a `name` in capitals may well be a variable's.
    is_described = place.key in ("timestamp", "sha", "number") and place.key in words
    if _SAMPLE_ID.fullmatch(text) or (text.isupper() and (words <= own or is_described)):
        return True
    if _STAND_IN_WORDS.isdisjoint(words) or "placeholder" in words:
        return is_placeholder(text)
    return is_placeholder(text) and words <= _STAND_IN_WORDS | SCOPE_NOUNS | PERSON_NOUNS | own


def _is_time_key(text: str, place: ArgumentProfile) -> bool:
    is_key = place.key == "timestamp" and place.must_exist and not place.is_filter
    return is_key and bool(_EXACT_TIME.fullmatch(text))


def _form_of(value: Any, text: str, place: ArgumentProfile) -> Form | None:
    if addresses := addresses_in(text):
        if place.takes == "id" and looks_random(addresses[0].partition("@")[0]):
            return "id"
        is_typed = place.takes == "content" and place.name == "value"  # as into a form
        return None if place.is_query or is_typed else "address"
    is_amount = not isinstance(value, str) and (place.counts or "." in text)
    if place.is_chosen or is_amount:
        return None
    if _is_computed(text, place):
        return None
    if _stands_in(text, place) or _is_time_key(text, place):
        return "id"
    if place.takes == "id":
        if place.may_coin and _COINED.fullmatch(text) and not is_placeholder(text):
            return "name"
        return "name" if not place.links and _may_be_coined(text, place) else "id"
    if len(text) > LONGEST_VALUE or "\n" in text or is_moment(text):
        return None
    if place.takes == "content":
        return "lookalike" if len(text) >= _LONG_ID and looks_random(text) else None
    if place.takes == "path":
        return "name" if place.links else None
    is_condition = place.takes == "any" and "=" in text.rstrip("=")  # as in `pod=web-7d9f6c`
    is_random = (looks_random(text) or _HASH.fullmatch(text)) and not is_condition
    if is_random and (place.links or place.takes != "any" or not place.makes):
        return "id"
    has_digit = _has_digit(text)
    if place.takes == "any" and place.is_scope and place.must_exist and place.writes:
        return "name"  # a read may try a public one that the model knows
    if place.takes in ("any", "expression"):
        is_code = place.key == "number" and text.isalpha() and text.isupper()
        return "lookalike" if has_digit or is_code else None
    if is_placeholder(text) and place.takes != "name":
        return "id"
    if place.takes == "id or name":
        # With no key in its name and no link, a number may as well be an amount.
        may_count = not (isinstance(value, str) or place.key or place.links)
        return "id" if has_digit and not may_count else "name"
    if place.takes == "id or word":
        if place.key in ("sha", "hash") and re.search(r"\w\.[A-Za-z]{2,5}$", text):
            return "id"
        is_hex = len(text) > 3 and re.fullmatch(r"[0-9a-f]+", text) and not text.isalpha()
        is_long = has_digit and len(text) > 15 and not _WORDY.fullmatch(text)
        if is_hex or is_long or _HASH.fullmatch(re.split("[~^]", text)[0]):
            return "id"
        return "name" if place.links else "lookalike" if has_digit and place.key in _MARKS else None
    return "id" if text.isdigit() and place.is_numbered else "name"
