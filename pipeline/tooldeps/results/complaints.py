"""Reports of an error in JSON, whatever an API calls their fields."""

import re
from collections.abc import Mapping
from typing import Any

from tooldeps.language.lexicon import ID_KEYS, word_set
from tooldeps.language.words import terms
from tooldeps.results import wording
from tooldeps.results.values import could_be_key, leaves, parsed

SUCCESS_FLAGS = ("ok", "success", "successful")
_ERRORS = word_set("error err errcode errmsg errno fault exception")
_OUTCOMES = word_set("status stat state result outcome response reason code type")
_FLAGS = word_set("ok success successful succeeded response found exist deleted updated removed")
_MESSAGES = word_set("message msg detail description title reason")
# The last words of the fields that surround a report. Any other field is a payload.
_AROUND = word_set("""
    id kind version info url link time timestamp took jsonrpc syscall path instance extension
    metadata header data
""")
_BAD_OUTCOME = re.compile(
    r"(?i)(?:^|[\W_])(?:fail(?:ed|ure)?|denied|invalid|unknown|not?[\W_]?(?:found|match|such))"
    r"(?:$|[\W_])|(?:error|exception)$"
)
_ALL_WELL = ("", "0", "1", "200", "201", "202", "204", "none", "null", "false", "ok", "success")
_MOST_FIELDS = 10
_DEEPEST = 4


def complains(value: Any, depth: int = 0) -> bool:
    """Whether a reply holds a sign of an error and nothing else, in any wrappers.

    `{"errcode": 40001, "errmsg": "expired"}` does. The record of a failed job, which has a name
    or other data of its own, does not.
    """
    value = parsed(value)
    if isinstance(value, list):
        return 0 < len(value) <= _MOST_FIELDS and all(complains(v, depth + 1) for v in value)
    if not isinstance(value, Mapping) or len(value) > _MOST_FIELDS or depth > _DEEPEST:
        return False
    fields = [(terms(str(key)) or ("",), each) for key, each in value.items()]
    if any(words[-1] in SUCCESS_FLAGS and v is True for words, v in fields):
        return False
    payload = [v for words, v in fields if not _is_part_of_report(words) and _has_values(v)]
    data = [v for words, v in fields if words[-1] in ("data", "result", "response")]
    payload += [each for each in data if isinstance(each, Mapping | list) and _has_values(each)]
    if payload:
        return all(complains(each, depth + 1) for each in payload)
    if any(words[-1] in ID_KEYS and _is_real_id(v) for words, v in fields):
        # Beside an id, a status is a record's, and a `message` or a `title` is its content.
        if any(words in (("title",), ("description",), ("message",)) and v for words, v in fields):
            return False
        fields = [(words, v) for words, v in fields if words[-1] not in _OUTCOMES]
    has_message = any(words[-1] in _MESSAGES and v for words, v in fields)
    return any(_is_sign(words, each, has_message=has_message) for words, each in fields)


def is_all_well(error: Any) -> bool:
    """Some APIs always send an `error`, with a code of 0 or the word "none" for no error."""
    said = error.get("code", True) if isinstance(error, Mapping) else error
    return not error or str(said).lower() in ("0", "none", "null", "false", "ok", "success")


def _is_part_of_report(words: tuple[str, ...]) -> bool:
    return not _ERRORS.isdisjoint(words) or words[-1] in _OUTCOMES | _FLAGS | _MESSAGES | _AROUND


def _has_values(value: Any) -> bool:
    return any(could_be_key(each) and each != 0 for _, each in leaves(value))


def _is_real_id(value: Any) -> bool:
    return could_be_key(value) and not _BAD_OUTCOME.search(str(value))


def _is_sign(words: tuple[str, ...], value: Any, *, has_message: bool) -> bool:
    text, last = str(value).lower(), words[-1]
    if not _ERRORS.isdisjoint(words):
        return not is_all_well(value)
    if last in _FLAGS and (text == "false" or (text == "0" and has_message)):
        return True
    if not could_be_key(value):
        return False
    if last == "code" and has_message and text not in _ALL_WELL:
        return text.lstrip("-").isdigit() and not text.startswith("2")
    if last in _OUTCOMES and " " not in text:
        return bool(_BAD_OUTCOME.search(str(value)))
    return last in _MESSAGES and has_message and wording.refuses(str(value))
