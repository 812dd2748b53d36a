"""The entries of a run's journal. This is a stored format."""

from typing import Annotated, Any, Literal

from pydantic import Field, TypeAdapter

from tooldeps.invokers.seam import Outcome
from tooldeps.plans.plan import Plan
from tooldeps.storage.records import Record, Tokens

JOURNAL_VERSION = 1


class Option(Record):
    value: Any
    label: str = ""


class Question(Record):
    """Something that only a person can settle."""

    key: str  # the same whenever the same thing is asked
    kind: Literal["value", "choice", "approval", "tool", "uncertain"]
    step: str
    text: str
    options: tuple[Option, ...] = ()
    reply_schema: dict[str, Any] = Field(default_factory=dict)
    id: str = ""  # short, for a person to type: q1


class Pick(Record):
    """Which record of an earlier step a value came from, so that related values stay together."""

    step: str
    input: str
    locations: tuple[tuple[str | int, ...], ...]  # each starts with the index of a call
    each: bool = False
    label: str = ""


class BoundCall(Record):
    arguments: dict[str, Any]
    picks: tuple[Pick, ...] = ()
    planned: dict[str, Any] | None = None  # the arguments before reading back put them right


class Started(Record):
    event: Literal["started"] = "started"
    format_version: Literal[1] = 1
    at: str
    plan: Plan


class Bound(Record):
    """A step's arguments are all known. Fan-out gives it several calls."""

    event: Literal["bound"] = "bound"
    step: str
    calls: tuple[BoundCall, ...]
    note: str = ""
    incomplete: bool = False  # it fans out over a list whose end was not read


class Stopped(Record):
    """A step failed before any call."""

    event: Literal["stopped"] = "stopped"
    step: str
    message: str


class Calling(Record):
    event: Literal["calling"] = "calling"
    step: str
    index: int = Field(ge=0)
    writes: bool
    replies: int = 0  # how many of the person's replies go with it


class Unsent(Record):
    """The run stopped between `Calling` and the call."""

    event: Literal["unsent"] = "unsent"
    step: str
    index: int = Field(ge=0)


class Called(Record):
    event: Literal["called"] = "called"
    step: str
    index: int = Field(ge=0)
    outcome: Outcome


class Waiting(Record):
    event: Literal["waiting"] = "waiting"
    step: str
    questions: tuple[Question, ...]


class Answered(Record):
    event: Literal["answered"] = "answered"
    key: str
    value: Any
    by: Literal["person", "model"] = "person"


class Retried(Record):
    """Failed calls are to be made again."""

    event: Literal["retried"] = "retried"


class Revised(Record):
    event: Literal["revised"] = "revised"
    reply: str
    plan: Plan


class Digressed(Record):
    """A reply was about something else. With no reply: the person is back."""

    event: Literal["digressed"] = "digressed"
    reply: str | None = None


class Concluded(Record):
    event: Literal["concluded"] = "concluded"
    answer: str


class Spent(Record):
    event: Literal["spent"] = "spent"
    usage: Tokens


Event = (
    Started
    | Bound
    | Stopped
    | Calling
    | Unsent
    | Called
    | Waiting
    | Answered
    | Retried
    | Revised
    | Digressed
    | Concluded
    | Spent
)
EVENTS: TypeAdapter[Event] = TypeAdapter(Annotated[Event, Field(discriminator="event")])
