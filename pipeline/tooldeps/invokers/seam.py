"""The interface of an invoker: it takes a `Call` and returns an `Outcome`."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass, field
from typing import Any, Literal

from pydantic import Field

from tooldeps.catalog import Tool
from tooldeps.storage.records import Record

CallStatus = Literal["success", "failed", "partial", "human", "error"]
# Failures that say nothing about the call's arguments.
Obstacle = Literal["unreachable", "timeout", "credentials", "rate_limit"]
HTTP_OBSTACLES: dict[int, Obstacle] = {
    401: "credentials",
    407: "credentials",
    408: "timeout",
    429: "rate_limit",
    504: "timeout",
}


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
    page_headers: dict[str, str] = Field(default_factory=dict)  # such as a cursor or a total
    headers: dict[str, str] = Field(default_factory=dict)  # such as a new record's Location
    cut_short: bool = False  # there may be more records than `result` holds; `message` says why


@dataclass(frozen=True, slots=True)
class Call:
    tool: Tool
    arguments: dict[str, Any]
    replies: tuple[Any, ...] = ()  # a person's replies to what this call asked, in order
    page: str = ""  # an earlier outcome's `next_page`, to fetch in place of the first
    writes: bool = False  # it may change something, so it matters whether it arrived
    paging: Mapping[str, str] = field(default_factory=dict)  # what a rule says of its pages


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
    credentials: Sequence[str] = field(default=(), repr=False)  # as typed: `SCHEME=VARIABLE`


@dataclass(frozen=True, slots=True)
class Route:
    """How the tools of one kind of source are reached."""

    invoker_of: Callable[[Tool], Invoker | None]
    advice: Callable[[Tool], str]  # what to do about a tool that it cannot reach
    connection: AbstractAsyncContextManager[object] | None = None  # open while calls are made
