"""What the guard keeps in a LangGraph's state, and what it asks of the running graph."""

from collections.abc import Sequence
from typing import Any, Self

from langgraph.channels import LastValue
from langgraph.config import get_config

from tooldeps.adapters._dialogue import Dialogue


class Sealed(str):
    """The ledger as streams and traces get it: a word that tells nothing of what it holds."""

    saved: str
    dialogue: Dialogue | None
    is_restored: bool  # from a checkpoint, so the run has been waiting

    def __new__(cls, saved: str = "", dialogue: Dialogue | None = None) -> Self:
        sealed = super().__new__(cls, "private")
        sealed.saved, sealed.dialogue, sealed.is_restored = saved, dialogue, dialogue is None
        return sealed

    def __reduce__(self) -> tuple[Any, ...]:
        return str, (str(self),)


class LedgerChannel(LastValue[Any]):
    """LangGraph streams even private state, so only a checkpoint gets the ledger's text."""

    def update(self, values: Sequence[Any]) -> bool:
        sealed = sorted((v for v in values if isinstance(v, Sealed)), key=lambda each: each.saved)
        return super().update(sealed[-1:])

    def checkpoint(self) -> Any:
        return self.value.saved if self.is_available() else self.value

    def from_checkpoint(self, checkpoint: Any) -> Self:
        is_saved = isinstance(checkpoint, str)
        return super().from_checkpoint(Sealed(checkpoint) if is_saved else checkpoint)


def configured() -> dict[str, Any]:
    """The application's own part of the run's config."""
    return {k: v for k, v in get_config()["configurable"].items() if not k.startswith("__")}


def replies_to_interrupts() -> list[Any]:
    """What a person has answered within the running task."""
    scratchpad = get_config()["configurable"].get("__pregel_scratchpad")
    return [*getattr(scratchpad, "resume", ())]


def has_state_key(key: str) -> bool:
    """Whether any middleware has declared it, even if none has set it yet."""
    try:
        get_config()["configurable"]["__pregel_read"](key)
    except KeyError:
        return False
    return True
