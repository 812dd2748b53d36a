"""The seam between a run and the world: an invoker runs one call."""

import asyncio
import json
import logging
import os
import re
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any

from pydantic_core import to_json

from tooldeps.catalog import Tool
from tooldeps.runs.journal.events import Outcome

MAX_RESULT_BYTES = 32 * 2**20

_SECRET_NAME = re.compile("KEY|TOKEN|SECRET|PASSWORD|CREDENTIAL", re.IGNORECASE)
_SHORTEST_SECRET = 8
_LONGEST_MESSAGE = 2000
_log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class Call:
    tool: Tool
    arguments: dict[str, Any]
    replies: tuple[Any, ...] = ()  # a person's replies to what this call asked, in order


Invoker = Callable[[Call], Awaitable[Outcome]]


def guarded(invoker: Invoker, timeout: float) -> Invoker:
    """Make any invoker end in time, with an outcome that a journal can hold."""

    async def invoke(call: Call) -> Outcome:
        try:
            async with asyncio.timeout(timeout) as deadline:
                outcome = await invoker(call)
            if not isinstance(outcome, Outcome):
                raise TypeError(f"an invoker returns an Outcome, not {type(outcome).__name__}")
        except (Exception, asyncio.CancelledError) as error:
            if (task := asyncio.current_task()) and task.cancelling():
                raise  # the run itself is being stopped
            _log.debug("the invoker of %s raised", call.tool.slug, exc_info=True)
            message = f"no reply within {timeout:g} s" if deadline.expired() else describe(error)
            outcome = Outcome(status="error", message=message, uncertain=True)
        update = {"message": _without_secrets(outcome.message)[:_LONGEST_MESSAGE]}
        try:
            return outcome.model_copy(update={**update, "result": _as_json(outcome.result)})
        except Exception as error:
            # The call itself stands: to report it as failed would invite a repeat.
            lost = f"its result could not be kept: {describe(error)}"[:_LONGEST_MESSAGE]
            return outcome.model_copy(update={"message": lost, "result": None})

    return invoke


def describe(error: BaseException) -> str:
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    return f"{type(error).__name__}: {error}".removesuffix(": ")


def _without_secrets(message: str) -> str:
    """Error messages like to quote the URL or header that held a key."""
    for name, value in os.environ.items() if message else ():
        if len(value) >= _SHORTEST_SECRET and _SECRET_NAME.search(name):
            message = message.replace(value, f"${name}")
    return message


def _as_json(result: Any) -> Any:
    data = to_json(result, by_alias=True, bytes_mode="base64", inf_nan_mode="null", fallback=_plain)
    if len(data) > MAX_RESULT_BYTES:
        raise ValueError(f"it is larger than {MAX_RESULT_BYTES // 2**20} MiB")
    return json.loads(data)


def _plain(value: Any) -> Any:
    """Database rows and plain objects become JSON objects, and anything else its text."""
    if callable(getattr(value, "keys", None)):
        return dict(value)
    fields = getattr(value, "__dict__", {})
    return {name: each for name, each in fields.items() if not name.startswith("_")} or str(value)
