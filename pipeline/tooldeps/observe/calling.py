"""Makes the exploration's calls: each once, within the caps, until the service refuses."""

import asyncio
import time
from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from itertools import islice
from typing import Any

from tooldeps.invokers.seam import Call, Invoker, Outcome
from tooldeps.invokers.wrappers import guarded
from tooldeps.observe.wants import Target
from tooldeps.results.grading import grade
from tooldeps.results.unwrap import reason_in
from tooldeps.results.values import LONGEST_VALUE
from tooldeps.storage.cache import content_key

_MOST_IN_A_ROW = 3  # obstacles, before the service as a whole is in doubt
_MOST_REFUSED = 10  # tools that refuse the key, beyond the number that took it
_MOST_WAITS, _LONGEST_WAIT = 3, 30.0  # for one call that is rate limited
_RECOVERY = 0.95  # of a gap that a rate limit widened, with each call
_MOST_ITEMS, _DEEPEST = 50, 12  # kept of a result
_STOPS = {
    "unreachable": "the service cannot be reached",
    "timeout": "the service does not answer",
    "credentials": "the service refuses the credentials",
    "rate_limit": "the service limits the rate of calls",
}


@dataclass(frozen=True, slots=True)
class Caps:
    calls: int
    rate: float  # calls a second
    seconds: float  # in all
    timeout: float  # for one call


class StoppedError(Exception):
    def __init__(self, why: str, *, is_cap: bool = False) -> None:
        super().__init__(why)
        self.is_cap = is_cap


class CappedCaller:
    def __init__(self, invoker: Invoker, caps: Caps, on_call: Callable[[], None]) -> None:
        self.calls = 0
        self.worked: set[Target] = set()
        self.failures: dict[Target, Outcome] = {}  # the latest of each
        self._invoker, self._caps, self._on_call = invoker, caps, on_call
        self._known: dict[str, Outcome] = {}
        self._gap, self._next = 1 / caps.rate, 0.0
        self._deadline = time.monotonic() + caps.seconds
        self._last_good: Call | None = None
        self._last_obstacle: Outcome | None = None
        self._in_a_row = 0
        self._closed: Counter[Target] = Counter()  # replies that were not about the arguments

    async def call(self, target: Target, arguments: Mapping[str, Any]) -> Outcome:
        if target.doubt:
            raise ValueError(f"{target.job} is not surely a read")
        key = content_key([target.job.tool, arguments])
        if key in self._known:
            return self._known[key]
        if self.is_closed(target):
            return self.failures[target]
        call = Call(target.profile.whole, dict(arguments))
        outcome = self._known[key] = _judged(call, await self._patiently(call))
        if outcome.status == "success":
            self.worked.add(target)
            self._last_good = call
        else:
            self.failures[target] = outcome
            self._closed[target] += 2 * bool(outcome.obstacle) + says_nothing(outcome)
        await self._meet(outcome)
        return outcome

    def is_closed(self, target: Target) -> bool:
        """An operation that hangs or is forbidden is not pressed."""
        return self._closed[target] >= (6 if target in self.worked else 2)

    def check_service(self) -> None:
        """At the end: a small catalog runs out of calls before an obstacle has recurred enough."""
        self._check_credentials()
        if self._last_obstacle and not self.worked:
            raise _stop(self._last_obstacle)

    def _check_credentials(self, spare: int = 0) -> None:
        """Public operations work with any key, so a few successes do not vouch for it."""
        refusals = [each for each in self.failures.values() if each.obstacle == "credentials"]
        if len(refusals) > len(self.worked) + spare:
            raise _stop(refusals[-1])

    async def _meet(self, outcome: Outcome) -> None:
        """After several obstacles, a call that once worked tells whether all are now barred."""
        self._last_obstacle = outcome if outcome.obstacle else self._last_obstacle
        self._in_a_row = self._in_a_row + 1 if outcome.obstacle else 0
        if outcome.obstacle == "credentials":
            self._check_credentials(_MOST_REFUSED)
            if not self._last_good:
                return  # the first few may be for administrators alone
        if self._in_a_row >= _MOST_IN_A_ROW or outcome.obstacle in ("unreachable", "rate_limit"):
            if not self._last_good or (await self._send(self._last_good)).obstacle:
                raise _stop(outcome)
            self._in_a_row = 0

    async def _patiently(self, call: Call) -> Outcome:
        waits = 0
        while (outcome := await self._send(call)).obstacle == "rate_limit":
            wait = 2.0**waits if outcome.retry_after is None else outcome.retry_after
            if waits == _MOST_WAITS or wait > _LONGEST_WAIT:
                return outcome
            waits += 1
            self._gap = min(self._gap * 2, max(self._gap, 1))
            self._next = time.monotonic() + max(wait, self._gap)
        self._gap = max(_RECOVERY * self._gap, 1 / self._caps.rate)
        return outcome

    async def _send(self, call: Call) -> Outcome:
        caps, now = self._caps, time.monotonic()
        if self.calls >= caps.calls:
            raise StoppedError(f"--max-calls allows no more than {caps.calls:,}", is_cap=True)
        late = StoppedError(f"--max-time allows no more than {caps.seconds:g} s", is_cap=True)
        if max(now, self._next) >= self._deadline:
            raise late
        await asyncio.sleep(max(self._next - now, 0))
        self._next = time.monotonic() + self._gap
        self.calls += 1
        self._on_call()
        try:
            async with asyncio.timeout(self._deadline - time.monotonic()):
                return await guarded(self._invoker, caps.timeout)(call)
        except TimeoutError:
            raise late from None


def says_nothing(outcome: Outcome) -> bool:
    """Whether a failure has some other cause than the values that were sent."""
    is_barred = outcome.http_status in (403, 405, 406, 410, 415, 501, 502, 503)
    is_broken = outcome.uncertain and not outcome.http_status
    return bool(outcome.obstacle) or is_barred or is_broken or outcome.status == "human"


def _stop(outcome: Outcome) -> StoppedError:
    return StoppedError(f"{_STOPS[outcome.obstacle or 'unreachable']}: {outcome.message}")


def _judged(call: Call, outcome: Outcome) -> Outcome:
    """A tool often reports a miss as an ordinary text."""
    result = outcome.result
    if outcome.status == "success" and grade(result, call.arguments).seems_failed:
        return Outcome(status="failed", message=reason_in(result)[:200])
    return outcome.model_copy(update={"result": _trimmed(result, _DEEPEST)})


def _trimmed(value: Any, depth: int) -> Any:
    if isinstance(value, str):
        return value[: 10 * LONGEST_VALUE]
    if isinstance(value, list):
        return [_trimmed(each, depth - 1) for each in value[: _MOST_ITEMS * bool(depth)]]
    if isinstance(value, dict):
        members = islice(value.items(), 10 * _MOST_ITEMS * bool(depth))
        return {name: _trimmed(each, depth - 1) for name, each in members}
    return value
