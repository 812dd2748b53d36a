"""Tests whether a prose reply found an id, by repeating the read with a made-up one.

If the two replies are alike, the first proved nothing.
"""

import re
from collections.abc import Awaitable, Callable, Sequence
from typing import Any, NamedTuple

from tooldeps.gateway.wire import Json, compact
from tooldeps.guard.guard import Guard
from tooldeps.guard.intake import is_query
from tooldeps.guard.verdict import Verdict
from tooldeps.results import wording
from tooldeps.results.grading import Grade, grade
from tooldeps.results.made_up import made_up
from tooldeps.results.unwrap import unwrap
from tooldeps.results.values import text_of

Send = Callable[[str, Json], Awaitable[Json]]

_VARYING = re.compile(r"\S*\d\S*")  # times and request ids differ from one reply to the next
_LONGER = 1.25
_MOST_TESTED = 10  # values of one write


class UnjudgedRead(NamedTuple):
    slug: str
    arguments: Json
    reply: Json


async def settle(guard: Guard, verdict: Verdict, reads: Sequence[UnjudgedRead], send: Send) -> None:
    """Tell the guard which blocked values a read did find. Each test costs a call."""
    doubted = {each.input for each in verdict.findings if each.severity == "block"}
    for value in [each.value for each in verdict.values if each.input in doubted][:_MOST_TESTED]:
        for read in reversed(reads):
            taker = next((k for k, v in read.arguments.items() if v == value), None)
            if taker and not is_query(taker) and await _knew(read, value, send):
                guard.add_result(read.slug, {}, {taker: value})
                break


async def _knew(read: UnjudgedRead, value: Any, send: Send) -> bool:
    text = text_of(value)
    names = [name for name, given in read.arguments.items() if text_of(given) == text]
    real = unwrap(read.reply)
    if len(names) != 1 or grade(real.value, read.arguments).seems_failed:
        return False
    other = made_up(read.arguments[names[0]])
    control = unwrap(await send(read.slug, read.arguments | {names[0]: other}))
    own, theirs = _masked(real.value, text), _masked(control.value, text_of(other))
    if own == theirs or grade(control.value) is Grade.RECORD:
        return False
    # Any other error, such as a rate limit, is not about the id.
    said = control.failure or theirs
    if control.failure or grade(control.value).seems_failed:
        return wording.says_not_found(said) or text_of(other) in said
    return len(own) > _LONGER * len(theirs)


def _masked(value: Any, sent: str) -> str:
    text = value if isinstance(value, str) else compact(value)
    return _VARYING.sub("#", text.replace(sent, "0"))
