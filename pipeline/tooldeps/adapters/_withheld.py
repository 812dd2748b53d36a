"""Sources that may hold secrets. Of these, a ledger takes only what a model has itself written."""

import re
from collections import deque
from collections.abc import Collection, Iterator
from dataclasses import is_dataclass, replace
from typing import Any
from uuid import UUID

from pydantic import BaseModel

from tooldeps.conversations.events import ToolResult, UserText
from tooldeps.graph.names import name_words
from tooldeps.language.lexicon import KEYS
from tooldeps.results.mentions import atoms, lowered
from tooldeps.results.values import is_distinctive, leaves, text_of
from tooldeps.schemas.paths import name_at

_MOST_FIELDS = 10_000


def supplied_in(data: Any, arguments: Any) -> Iterator[tuple[str, str]]:
    """The fields of an application's data that a call uses, as names and values."""
    used = {(name_at(at), text_of(value)) for at, value in leaves(arguments)}
    texts = {text for _, text in used}
    for name, text in _fields(data):
        # The 3 of `max_retries` is no order's id.
        if text in texts and (
            (name, text) in used or name_words(name)[-1] in KEYS or is_distinctive(text)
        ):
            yield name, text


def _fields(data: Any) -> Iterator[tuple[str, str]]:
    """Only data is entered, and not a client or a database that it holds."""
    pending = deque([("", getattr(data, "__dict__", None) or data)])
    for _ in range(_MOST_FIELDS):
        if not pending:
            return
        name, value = pending.popleft()
        if isinstance(value, dict):
            pending += ((str(key), each) for key, each in [*value.items()][:_MOST_FIELDS])
        elif isinstance(value, list | tuple | set | frozenset):
            pending += ((name, each) for each in [*value][:_MOST_FIELDS])
        elif is_dataclass(value) or isinstance(value, BaseModel):
            keys = getattr(value, "__dataclass_fields__", None) or vars(value)
            pending += ((key, getattr(value, key, None)) for key in keys)
        elif isinstance(value, str | int | UUID) and not isinstance(value, bool):
            yield name, str(value)


def as_repeated(event: UserText | ToolResult, written: Any) -> UserText | ToolResult:
    """The event with only those of its words that a model wrote."""
    words = {word for _, each in leaves(written) for word in atoms(lowered(text_of(each)))}
    if isinstance(event, UserText):
        return replace(event, content=_only(words, event.content))
    return replace(event, value=_only(words, event.content), rest=(), failed=event.seems_failed)


def _only(words: Collection[str], content: Any) -> list[Any]:
    def kept(token: re.Match[str]) -> str:
        return token[0] if all(word in words for word in atoms(lowered(token[0]))) else ""

    found = ((name_at(at), re.sub(r"\S+", kept, text_of(each))) for at, each in leaves(content))
    return [{name: text} if name else text for name, text in found if atoms(lowered(text))]
