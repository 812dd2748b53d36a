"""Where a value of a proposed call came from."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal
from urllib.parse import unquote

from tooldeps.catalog import Schema
from tooldeps.graph.names import name_words
from tooldeps.query.chains.demands import Words
from tooldeps.results.conversation import Conversation, Result, parsed
from tooldeps.schemas.paths import Location, name_at

Origin = Literal["user", "result", "schema", "nowhere"]

_MAX_VALUE_LENGTH = 2000
_AMOUNTS = frozenset({"count", "length", "limit", "offset", "page", "size", "total"})
_QUERIES = frozenset({"filter", "keyword", "pattern", "q", "query", "search", "term", "text"})
_HEX_ID = re.compile(r"[0-9a-f]{32,}", re.IGNORECASE)
_QUOTE = "['\"`\u2018\u2019\u201c\u201d]"
_ADDRESS = re.compile(r"<([^<>\s]+@[^<>\s]+)>")
_WORD = re.compile(r"[@~]?[a-z]+|[A-Z][A-Z_]+|[A-Z][a-z]+|[-~*.]")
_EXAMPLE = re.compile(
    r"(?:\be\.g\.|\bexamples?\b|\bsuch as\b|\blike\b).*?(?:\.\s|\n|$)", re.IGNORECASE
)


def leaves(value: Any, location: Location = ()) -> Iterator[tuple[Location, Any]]:
    """Yield each scalar within a JSON value, with the keys and indexes that lead to it."""
    pending = [(location, value)]
    seen = set()
    while pending:
        location, value = pending.pop()
        if not isinstance(value, Mapping | list | tuple):
            yield location, value
        elif id(value) not in seen:
            seen.add(id(value))
            members = value.items() if isinstance(value, Mapping) else enumerate(value)
            pending += reversed([((*location, key), member) for key, member in members])


def last_name(location: Location) -> Words:
    return name_words(name_at(location))


def text_of(value: Any) -> str:
    return str(int(value) if isinstance(value, float) and value.is_integer() else value).strip()


def is_plain_word(value: str) -> bool:
    """Whether a value reads as a name, such as "receipts" or "Team Calendar", and not as an id."""
    return value.replace(" ", "").isalpha() and (value.islower() or value.istitle())


class SearchableText:
    """The scalars of some content, searchable by whole token."""

    def __init__(self, content: Any) -> None:
        self.values: set[str] = set()
        for location, value in leaves(content):
            if (opened := parsed(value)) is not value:
                self.values |= SearchableText(opened).values
            elif not _is_amount(location, value) and value is not None:
                self.values.add(text_of(value))
            # Some results are maps from id to record.
            self.values.update(
                key for key in location if isinstance(key, str) and not key.isalpha()
            )

    @cached_property
    def _joined(self) -> str:
        text = "\n".join(self.values)
        # A Python repr or broken JSON leaves line breaks escaped, right up against an id.
        return f"{text}\n{unquote(text)}".replace("\\n", "\n")

    @cached_property
    def _lowered(self) -> str:
        return self._joined.lower()

    def holds(self, value: str, *, any_case: bool = False) -> bool:
        """12 is in "#12" and ".../12/files", but not in 123, 1.12, 12:30 or 2024-12-05."""
        if value in self.values or len(value) > _MAX_VALUE_LENGTH:
            return value in self.values
        if _HEX_ID.fullmatch(bare := value.replace("-", "")):  # links drop the dashes of a UUID
            pattern = rf"(?i)(?<![0-9a-z]){'-?'.join(bare)}(?![0-9a-z])"
            return bool(re.search(pattern, self._joined))
        if value.lower() not in self._lowered:
            return False
        before, after = r"(?<![0-9A-Za-z])(?<![0-9A-Za-z][-_.@+])", r"(?![-_.@+]?[0-9A-Za-z])"
        if value.isdigit():
            before, after = rf"{before}(?<!\d:)", rf"{after}(?!:\d)"
        flags = re.IGNORECASE if any_case or "@" in value else 0
        return bool(re.search(before + re.escape(value) + after, self._joined, flags))


def _is_amount(location: Location, value: Any) -> bool:
    return isinstance(value, int | float) and last_name(location)[-1] in _AMOUNTS


@dataclass(frozen=True, slots=True)
class Subject:
    """What is known of the input that a value is for."""

    schemas: Sequence[Schema]
    creators: Collection[Words]  # the names of the writing tools that yield it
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
    if name_words(result.tool) in subject.creators:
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
