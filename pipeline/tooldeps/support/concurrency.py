"""Running asynchronous work side by side, from code that is not asynchronous."""

import asyncio
from collections.abc import Awaitable, Callable, Coroutine, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

from tooldeps.errors import TooldepsError

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")

_AT_ONCE = 8


def run_to_completion(work: Coroutine[Any, Any, _Result]) -> _Result:
    """Like `asyncio.run`, but also inside a running loop, as in a notebook or an agent."""
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        pass
    else:
        with ThreadPoolExecutor(1) as thread:
            return thread.submit(asyncio.run, work).result()
    return asyncio.run(work)


async def side_by_side(
    work: Callable[[_Item], Awaitable[_Result]], items: Iterable[_Item]
) -> list[_Result]:
    """Let every item finish, and then raise one error that names each failure."""
    slots = asyncio.Semaphore(_AT_ONCE)

    async def attempt(item: _Item) -> _Result | TooldepsError:
        async with slots:
            try:
                return await work(item)
            except TooldepsError as error:
                return error

    outcomes = await asyncio.gather(*map(attempt, items))
    if failures := [str(each) for each in outcomes if isinstance(each, TooldepsError)]:
        raise TooldepsError("\n".join(failures))
    return [each for each in outcomes if not isinstance(each, TooldepsError)]
