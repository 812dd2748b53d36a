"""Reading a person's reply to one question, with no model."""

import re
from typing import Any

from tooldeps.plans.arguments import fit, from_text
from tooldeps.runs.journal.events import Question
from tooldeps.schemas.validator import fault_in
from tooldeps.support.quoting import brief

NONE_OF_THESE = None

_OTHER = re.compile(r"other:\s*(.+)", re.IGNORECASE | re.DOTALL)
_YES = re.compile("y|yes|yeah|yep|ok|okay|sure|approved?|confirm(ed)?|proceed|go|do|true")
_NO = re.compile("n|no|nope|cancel|stop|decline|deny|reject|false|don'?t|not|none|neither")
_POLITE = re.compile("ahead|it|of|one|please|thanks?|that|the|them|these|this|you")


def read_reply(question: Question, reply: Any) -> Any:
    """Return the value that a reply gives. Raises ValueError, saying what would do."""
    match question.kind:
        case "approval":
            return _verdict(reply)
        case "choice":
            return _choice(question, reply)
        case "uncertain":
            verdicts = [option.value for option in question.options]
            if len(words := _words(str(reply))) == 1 and words[0] in verdicts:
                return words[0]
            raise ValueError(f"reply with one of {', '.join(verdicts)}")
    return _value(question, reply)


def _value(question: Question, reply: Any) -> Any:
    schema = question.reply_schema
    value = from_text(reply, schema) if isinstance(reply, str) else fit(reply, schema)
    if fault := fault_in(value, schema):
        raise ValueError(fault)
    return value


def _words(text: str) -> list[str]:
    words = re.findall(r"[\w']+", text.casefold().replace("\u2019", "'"))
    return [word for word in words if not _POLITE.fullmatch(word)]


def _verdict(reply: Any) -> str:
    """Only a plain yes approves: "yes, but tomorrow" does not."""
    words = set(_words(str(reply)))
    if words and all(map(_YES.fullmatch, words)) and "?" not in str(reply):
        return "yes"
    if _refuses(words):
        return "no"
    raise ValueError("reply with yes or no")


def _refuses(words: set[str]) -> bool:
    return bool(words - {"do"}) and all(map(_NO.fullmatch, words - {"do"}))


def _choice(question: Question, reply: Any) -> Any:
    """An option's value, or words that only one has. A number in the list could pass for an id."""
    text = reply.strip() if isinstance(reply, str) else brief(reply, 10**6)
    for option in question.options:
        if text in (str(option.value), brief(option.value, 10**6)):
            return option.value
    if other := _OTHER.fullmatch(text):
        return _value(question, other[1])
    words = set(_words(text))
    fitting = [
        option
        for option in question.options
        # A bare number that is no option's value is more likely a slip than a year or a price.
        if words and not text.isdigit() and words <= set(_words(f"{option.value} {option.label}"))
    ]
    if len(fitting) == 1:
        return fitting[0].value
    if not fitting and _refuses(words):
        return NONE_OF_THESE
    problem = "fits several options" if fitting else "fits no option"
    raise ValueError(f"{text!r} {problem}; reply with one option's value, other:VALUE, or none")
