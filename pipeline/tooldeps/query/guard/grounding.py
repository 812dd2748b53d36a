"""Where a value of a proposed call came from."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Literal

from tooldeps.catalog import Schema
from tooldeps.graph.names import name_words
from tooldeps.language.words import Phrase
from tooldeps.results.conversation import Conversation, Result
from tooldeps.results.values import SearchableText, is_plain_word, leaves, text_of
from tooldeps.schemas.paths import Location, name_at

Origin = Literal["user", "result", "schema", "nowhere"]

_QUERIES = frozenset({"filter", "keyword", "pattern", "q", "query", "search", "term", "text"})
_QUOTE = "['\"`\u2018\u2019\u201c\u201d]"
_ADDRESS = re.compile(r"<([^<>\s]+@[^<>\s]+)>")
_WORD = re.compile(r"[@~]?[a-z]+|[A-Z][A-Z_]+|[A-Z][a-z]+|[-~*.]")
_EXAMPLE = re.compile(
    r"(?:\be\.g\.|\bexamples?\b|\bsuch as\b|\blike\b).*?(?:\.\s|\n|$)", re.IGNORECASE
)


def last_name(location: Location) -> Phrase:
    return name_words(name_at(location))


@dataclass(frozen=True, slots=True)
class Subject:
    """What is known of the input that a value is for."""

    schemas: Sequence[Schema]
    creators: Collection[str]  # the writing tools that yield it
    is_opaque: bool


class Grounds:
    """Everything that a value may rightly come from."""

    def __init__(self, conversation: Conversation) -> None:
        self._said = SearchableText(conversation.said)
        self._results = [
            (result, SearchableText(result.content), SearchableText(result.arguments))
            for result in conversation.results
        ]

    def origin(self, value: str, subject: Subject) -> tuple[Origin, str]:
        """Return where a value came from, and the tool if a known one returned it."""
        found = self._origin_of_whole(value, subject)
        parts = _ADDRESS.findall(value) or [p.strip() for p in re.split("[,/]", value) if p.strip()]
        if found[0] != "nowhere" or parts in ([], [value]):
            return found
        # "a,b" lists two ids, and "users/42" wraps one in words that the schema spells out.
        wording = SearchableText(
            [schema.get(key) for schema in subject.schemas for key in ("description", "pattern")]
        )
        origins = [
            self._origin_of_whole(part, subject)
            for part in parts
            if not (part.isalpha() and part != parts[-1] and wording.holds(part))
        ]
        return found if found in origins else origins[-1]

    def _origin_of_whole(self, value: str, subject: Subject) -> tuple[Origin, str]:
        any_case = not subject.is_opaque
        was_said = self._said.holds(value, any_case=any_case)
        if was_said and not (subject.is_opaque and is_plain_word(value)):
            return "user", ""
        for result, returned, sent in self._results:
            if sent.holds(value, any_case=True):
                if _confirms(result, returned, value, subject):
                    return "result", result.tool
            elif returned.holds(value, any_case=any_case) and (
                not result.failed or result.arguments is not None
            ):
                return "result", result.tool
        if any(_documents(schema, value) for schema in subject.schemas):
            return "schema", ""
        return "user" if was_said else "nowhere", ""


def _confirms(result: Result, returned: SearchableText, value: str, subject: Subject) -> bool:
    """A value that the model sent is real if the call made it, or came back with its record."""
    if result.failed:
        return False
    sent_as = [last_name(at) for at, sent in leaves(result.arguments) if text_of(sent) == value]
    if not sent_as:
        return value in returned.values
    if result.tool in subject.creators:
        return True
    return any(
        text_of(field) == value and _QUERIES.isdisjoint(last_name(at))
        for at, field in leaves(result.content)
    )


def _documents(schema: Schema, value: str) -> bool:
    """Whether the schema offers this value. An id from one of its examples is not on offer."""
    offered = [schema.get(keyword) for keyword in ("default", "const", "enum")]
    if any(text_of(choice) == value for _, choice in leaves(offered) if choice is not None):
        return True
    description = str(schema.get("description", ""))
    escaped = re.escape(value)
    quoted = rf"{_QUOTE}{escaped}{_QUOTE}|\b(?i:use|pass|defaults to) {escaped}(?![\w-])"
    if not _WORD.fullmatch(value):
        return bool(re.search(quoted, _EXAMPLE.sub(" ", description)))
    return (
        bool(re.search(quoted, description))
        or (value.isupper() and value != "ID" and SearchableText(description).holds(value))
        or value in SearchableText([schema.get("examples"), schema.get("example")]).values
    )
