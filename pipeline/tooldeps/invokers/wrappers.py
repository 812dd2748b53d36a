"""Wraps every invoker with a timeout, and with the check of whether its call failed."""

import asyncio
import json
import logging
from typing import Any

from pydantic_core import to_json

from tooldeps.errors import describe
from tooldeps.invokers.seam import Call, Invoker, Outcome
from tooldeps.results.unwrap import failure_in
from tooldeps.support.secrets import hide

MAX_RESULT_BYTES = 32 * 2**20

_LONGEST_MESSAGE = 2000
_log = logging.getLogger(__name__)


def guarded(invoker: Invoker, timeout: float) -> Invoker:
    """Make any invoker end in time, fail on a refusal, and give what a journal can hold."""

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
            is_late = deadline.expired()
            outcome = Outcome(
                status="error",
                message=f"no reply within {timeout:g} s" if is_late else describe(error),
                uncertain=True,
                obstacle="timeout" if is_late else None,
            )
        outcome = _storable(outcome)
        # An invoker that states a status knows best.
        if "status" not in outcome.model_fields_set and (reason := failure_in(outcome.result)):
            outcome = outcome.model_copy(
                update={"status": "failed", "message": reason, "result": None}
            )
        # A question may hold a link that the person has to open.
        message = hide(outcome.message, keep_links=outcome.status == "human")
        return outcome.model_copy(update={"message": message[:_LONGEST_MESSAGE]})

    return invoke


def _storable(outcome: Outcome) -> Outcome:
    try:
        return outcome.model_copy(update={"result": _as_json(outcome.result)})
    except Exception as error:
        # The call itself stands: to report it as failed would invite a repeat.
        lost = f"its result could not be kept: {describe(error)}"
        return outcome.model_copy(update={"message": lost, "result": None})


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
