"""What happens in a conversation, whichever framework recorded it."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from tooldeps.results.grading import Grade, grade


@dataclass(frozen=True, slots=True)
class UserText:
    """Words or data from the user, or from a system prompt."""

    content: Any
    follows: tuple["ToolResult", ...] = ()  # results whose tools may have added these words


@dataclass(frozen=True, slots=True)
class ModelText:
    """The model's own words or reasoning. They vouch for nothing."""

    content: Any


@dataclass(frozen=True, slots=True)
class ModelCall:
    """A call that the model asked for. It vouches for nothing."""

    tool: str
    arguments: Any = None
    call_id: str = ""


@dataclass(frozen=True)
class ToolResult:
    """What a call returned. `tool` is "" and `arguments` is None where the call is unknown."""

    value: Any  # unwrapped: what an output schema describes
    tool: str = ""
    arguments: Any = None
    failed: bool = False  # a flag says so; `seems_failed` reads its words too
    rest: tuple[Any, ...] = ()  # content blocks that hold more than `value` does
    call_id: str = ""

    @property
    def content(self) -> list[Any]:
        """All that the model saw."""
        return [self.value, *self.rest]

    @cached_property
    def grade(self) -> Grade:
        return Grade.FAILED if self.failed else grade(self.value, self.arguments)

    @property
    def seems_failed(self) -> bool:
        return self.grade.seems_failed


@dataclass(frozen=True, slots=True)
class NotUnderstood:
    """Something that looks like a message, in no known shape. It vouches for nothing."""

    shape: str  # such as "a message with the role 'critic'"; never its content


Event = UserText | ModelText | ModelCall | ToolResult | NotUnderstood
