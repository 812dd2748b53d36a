"""Tests whether a prose reply found an id, by repeating the read with a made-up one.

The read is repeated with a made-up id. If the two replies are alike, the first proved nothing.
"""

import re
from collections.abc import Awaitable, Callable
from typing import Any, NamedTuple

from tooldeps.gateway.wire import Json, compact
from tooldeps.results import wording
from tooldeps.results.grading import Grade, grade
from tooldeps.results.made_up import made_up
from tooldeps.results.unwrap import unwrap
from tooldeps.results.values import text_of

Send = Callable[[str, Json], Awaitable[Json]]

_VARYING = re.compile(r"\S*\d\S*")  # times and request ids differ from one reply to the next
_LONGER = 1.25


class UnjudgedRead(NamedTuple):
    slug: str
    arguments: Json
    reply: Json


async def knew(read: UnjudgedRead, value: Any, send: Send) -> bool:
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
