"""Did the call fail? Traces, `observe`, runs, the guard and the gateway all take this answer."""

import re
from collections.abc import Iterator, Mapping
from enum import IntEnum
from functools import lru_cache
from itertools import islice
from typing import Any

from tooldeps.language.lexicon import ID_KEYS, KEYS, word_set
from tooldeps.language.words import terms
from tooldeps.results import wording
from tooldeps.results.complaints import SUCCESS_FLAGS, complains
from tooldeps.results.unwrap import failure_in
from tooldeps.results.values import could_be_key, leaves, parsed, text_of
from tooldeps.support.loose import as_dict


class Grade(IntEnum):
    """What a reply shows, from the least to the most."""

    FAILED = 0  # a flag, a status or an error field says so
    REFUSED = 1  # a brief reply says so plainly: "Ticket 7 does not exist."
    SUSPECT = 2  # its words may mean that, or may be content: "I can't come."
    UNCLEAR = 3  # words that are not understood, and no record
    EMPTY = 4  # no records, or a bare acknowledgement
    RECORD = 5  # a record, with data that the call did not supply

    @property
    def seems_failed(self) -> bool:
        return self <= Grade.SUSPECT


_MESSAGES = word_set("message msg detail reason result output text status code error response")
_MOST_MESSAGE_FIELDS = 5
# The last words of fields that surround any reply, whether or not it found something.
_ABOUT_THE_REPLY = (_MESSAGES - {"result", "text"}) | word_set("""
    object kind type page limit offset size count total cursor token next previous self href link
    url uri path time timestamp at date duration took ms elapsed version etag query filter sort
    order hint warning success ok loc input ctx instance method context
""")
_OF_THE_REQUEST = word_set("request trace correlation span session error")
_SIDE_PARTS = word_set("meta metadata pagination paging link error warning detail header debug")
_CONTENT = word_set("""
    name title subject summary description body content text label note comment address snippet
""")
# What a server fills in for a record that it does not have. Job queues call an unknown job pending.
_DEFAULTS = word_set("unknown n/a none null undefined - pending")
_CALL_STATUSES = (*SUCCESS_FLAGS, "200")
# A time is a record's own only if it dates one of these. Any reply may say when it was made.
_RECORD_EVENTS = word_set("""
    created creation updated modified edited opened closed start started end ended finished
    completed published sent received archived deleted due expire expiry
""")
_FINDINGS = word_set("result hit match")  # the lists of a search, and of no record
# Looser than the guard's pattern for names: a missed line, as `error:gone`, may be the refusal.
_LABELLED_LINE = re.compile(r"^[-*\s#\d.]*([^\W\d][\w ]{0,30})\**:\** *(.*)$", re.MULTILINE)
# "Plans for March, id 7": a title in English, in which a refusal would have been understood.
_TITLED = re.compile(
    r"(?i)(?!.*\b(?:not?|none|nothing|missing|wrong|bad|\w+n't)\b)"
    r"[\w ]* (?:for|of|the|with|from|about) [\w ]+(?:, | \()id:? ([\w-]+)\)?"
)
_MOST_READ = 200  # members of one list or object, and lines of a text
_DEEPEST = 8


def grade(value: Any, arguments: Any = None) -> Grade:
    """`value` is a reply's payload. `arguments` are those of its call, where they are known."""
    if failure_in(value):
        return Grade.FAILED
    sent = sent_values(arguments)
    messages = [_without(sent, text) for text in _messages_in(parsed(value))]
    if any(wording.refuses(text) and not wording.finds_nothing(text) for text in messages):
        return Grade.REFUSED
    if any(wording.may_refuse(text) or wording.opens_as_failure(text) for text in messages):
        return Grade.SUSPECT
    if complains(value):
        return Grade.SUSPECT
    if any(map(wording.finds_nothing, messages)):
        return Grade.EMPTY
    if _holds_record(value, sent, 0):
        return Grade.RECORD
    said = islice(leaves(value), _MOST_READ)
    texts = [v for _, v in said if isinstance(v, str) and v.strip() and v.lower() not in sent]
    is_worded = any(" " in text or not text.isascii() for text in texts)
    return Grade.UNCLEAR if is_worded and not any(map(wording.acknowledges, texts)) else Grade.EMPTY


def may_have_declined(value: Any, arguments: Any) -> bool:
    """Whether a write's reply leaves it open that the write was not done."""
    shown, sent = grade(value, arguments), sent_values(arguments)
    fields = as_dict(parsed(value))
    state = str(fields.get("status")).lower()
    # A payment may come back "failed". What has a name was there before, and may have failed then.
    if fields.keys().isdisjoint(("name", "title")) and state == "failed" and state not in sent:
        return True
    if shown is Grade.RECORD or shown.seems_failed:
        return shown.seems_failed
    messages = (_without(sent, text) for text in _messages_in(parsed(value)))
    return value is False or any(map(wording.may_decline, messages))


def sent_values(arguments: Any) -> frozenset[str]:
    return frozenset(text_of(v).lower() for _, v in leaves(arguments) if could_be_key(v))


def is_record(fields: Mapping[Any, Any], sent: frozenset[str]) -> bool:
    """Whether an object describes one thing, and does more than repeat the call."""
    members = [(_last_word(str(k)), str(k), v) for k, v in islice(fields.items(), _MOST_READ)]
    scalars = [(word, key, v) for word, key, v in members if could_be_key(v)]
    if failure_in(fields) or complains(fields):
        return False
    if any(v is False for w, _, v in members if w in ("found", "exist")):
        return False
    ids = {key for _, key, _ in scalars if key.lower().strip("_") in ID_KEYS}
    new = [(word, key, v) for word, key, v in scalars if not _is_echo(v, sent)]
    if any(isinstance(v, str) and _is_refusal(word, v) for word, _, v in new):
        new = [each for each in new if each[0] in _CONTENT - _MESSAGES]
    data = [word for word, key, v in new if _is_data(word, key, v, has_id=bool(ids))]
    lists = {word for word, _, v in members if _is_page_of_records(v)}
    has_own_id = any(key in ids for _, key, _ in new)
    # A page may repeat its filter, as `{"customer_id": ..., "region": "eu", "tickets": [...]}`.
    if (lists and not ids) or (lists & _FINDINGS and not has_own_id):
        return not (_CONTENT | {"email", "login"}).isdisjoint(data) or len(data) > 3
    return bool(data)


def _is_page_of_records(value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(each, Mapping) for each in value[:1])


def _is_refusal(word: str, text: str) -> bool:
    if word in _MESSAGES:
        return wording.refuses(text) or complains({word: text})
    return word not in _CONTENT and wording.is_brief(text) and wording.says_not_found(text)


def _is_data(word: str, key: str, value: Any, *, has_id: bool) -> bool:
    if word in KEYS and not _OF_THE_REQUEST.isdisjoint(terms(key)):
        return False
    if isinstance(value, str) and value.strip().lower() in _DEFAULTS:
        return False
    if word in _ABOUT_THE_REPLY:
        return has_id and _describes_the_record(word, key, value)
    if not isinstance(value, str):
        return value != 0 and (has_id or not 400 <= value < 600 or word in ID_KEYS)
    # A sentence under a name that is not understood may be an error in another language.
    is_sentence = " " in value.strip() or not value.isascii()
    return has_id or word in _CONTENT or word in KEYS or not is_sentence


def _describes_the_record(word: str, key: str, value: Any) -> bool:
    """For a field that a reply and a record may both have."""
    if word in ("at", "date"):
        return not _RECORD_EVENTS.isdisjoint(terms(key))
    if word == "status":
        return text_of(value).lower() not in _CALL_STATUSES
    return word in ("total", "message", "version") and value != 0 and "api" not in terms(key)


def _is_echo(value: Any, sent: frozenset[str]) -> bool:
    text = text_of(value).lower()
    return text in sent or ("/" in text and not sent.isdisjoint(re.split("[/?&=]", text)))


def _holds_record(value: Any, sent: frozenset[str], depth: int) -> bool:
    value = parsed(value)
    if depth > _DEEPEST:
        return False
    if isinstance(value, str):
        lines = _LABELLED_LINE.findall(value[: 100 * _MOST_READ])
        fields = {name: text.strip("'\" ") for name, text in lines if text.strip() not in _NOTHING}
        titled = _TITLED.fullmatch(value.strip()[: 10 * _MOST_READ])
        return bool(titled and titled[1].lower() in sent) or (
            len(lines) > 1 and is_record(fields, sent)
        )
    if isinstance(value, list | tuple):
        items = value[:_MOST_READ]
        is_listing = any(_is_item(each, sent, is_alone=len(items) == 1) for each in items)
        return is_listing or any(_holds_record(each, sent, depth + 1) for each in items)
    if not isinstance(value, Mapping) or failure_in(value):
        return False
    inner = (v for k, v in islice(value.items(), _MOST_READ) if not _is_side_part(str(k), v))
    return is_record(value, sent) or any(_holds_record(each, sent, depth + 1) for each in inner)


_NOTHING = ("", "0", "[]", "{}", "none", "None", "null", "-")


def _is_item(value: Any, sent: frozenset[str], *, is_alone: bool) -> bool:
    """One sentence in a list is how a tool's text block arrives."""
    is_sentence = isinstance(value, str) and (" " in value or not value.isascii())
    return could_be_key(value) and not _is_echo(value, sent) and not (is_alone and is_sentence)


def _is_side_part(key: str, value: Any) -> bool:
    word = _last_word(key)
    if word == "detail" and isinstance(value, Mapping):  # a list of them is a validation error
        return False
    return word in _SIDE_PARTS or word in ("loc", "column", "field", "query", "filter", "parameter")


@lru_cache(1 << 12)
def _last_word(key: str) -> str:
    return "".join(terms(key)[-1:])


def _messages_in(value: Any) -> Iterator[str]:
    if isinstance(value, list) and value and isinstance(value[0], str):
        yield from value[:1] if len(value) == 1 or wording.opens_as_failure(value[0]) else ()
    elif isinstance(value, str):
        yield value
    elif isinstance(value, Mapping) and len(value) <= _MOST_MESSAGE_FIELDS and "id" not in value:
        is_flagged_good = any(value.get(flag) is True for flag in SUCCESS_FLAGS)
        # Beside a name, a status such as "failed" is that thing's, and not the call's.
        keys = _MESSAGES - {"status"} if "name" in value or "title" in value else _MESSAGES
        named = (text for key, text in value.items() if key in keys and not is_flagged_good)
        yield from (text for text in named if isinstance(text, str))


def _without(sent: frozenset[str], text: str) -> str:
    """A reply may quote what it was sent: `Created "Page not found"` is no refusal."""
    for each in sent if wording.is_brief(text) else ():
        if not each.isdigit() and len(each) > 4 and each in text.lower():
            text = re.sub(re.escape(each), "x", text, flags=re.IGNORECASE)
    return text
