"""The seam between a run and the world: an invoker runs one call."""

import re
from collections.abc import Awaitable, Callable, Sequence
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass, field
from typing import Any, Literal

from pydantic import Field

from tooldeps.catalog import Tool
from tooldeps.storage.records import Record

CallStatus = Literal["success", "failed", "partial", "human", "error"]
# Failures that say nothing about the call's arguments.
Obstacle = Literal["unreachable", "timeout", "credentials", "rate_limit"]

_BEFORE_SENDING = re.compile("ConnectError|ConnectTimeout|ConnectionRefused|BrokenPipe|gaierror")
_AFTER_SENDING = re.compile("Timeout|Reset|Aborted|Read|Protocol")


class Outcome(Record):
    """How one call ended. Journals store it."""

    status: CallStatus = "success"
    result: Any = None
    message: str = ""  # the reason, or for `human` the question
    reply_schema: dict[str, Any] = Field(default_factory=dict)  # what the person's reply must fit
    uncertain: bool = False  # the call may have taken effect all the same
    obstacle: Obstacle | None = None
    http_status: int | None = None
    retry_after: float | None = None  # the seconds that the server asks a client to wait
    next_page: str = ""  # where the server links to more, for `Call.page`
    cut_short: bool = False  # there may be more records than `result` holds; `message` says why


@dataclass(frozen=True, slots=True)
class Call:
    tool: Tool
    arguments: dict[str, Any]
    replies: tuple[Any, ...] = ()  # a person's replies to what this call asked, in order
    page: str = ""  # an earlier outcome's `next_page`, to fetch in place of the first
    writes: bool = False  # it may change something, so it matters whether it arrived


Invoker = Callable[[Call], Awaitable[Outcome]]


@dataclass(frozen=True, slots=True)
class Wiring:
    """What the command line says of where tools are served."""

    sources: Sequence[str]
    needed: Sequence[Tool] = ()
    user_id: str = "default"
    account: str | None = None
    base_url: str | None = None
    headers: Sequence[str] = field(default=(), repr=False)  # as typed: `Name: value`


@dataclass(frozen=True, slots=True)
class Route:
    """How the tools of one kind of source are reached."""

    invoker_of: Callable[[Tool], Invoker | None]
    advice: Callable[[Tool], str]  # what to do about a tool that it cannot reach
    connection: AbstractAsyncContextManager[object] | None = None  # open while calls are made


def describe(error: BaseException) -> str:
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    return f"{type(error).__name__}: {error}".removesuffix(": ")


def never_sent(error: BaseException | None) -> bool:
    """Whether an error, or its cause, came before a request could leave.

    By name, since HTTP clients share no base class.
    """
    seen = set()
    while error is not None and id(error) not in seen:
        seen.add(id(error))
        names = " ".join(kind.__name__ for kind in type(error).__mro__)
        if _BEFORE_SENDING.search(names):
            return True
        if _AFTER_SENDING.search(names):
            return False
        error = error.__cause__ or error.__context__
    return False
