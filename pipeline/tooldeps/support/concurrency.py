"""Doing things side by side."""

import asyncio
import contextvars
import threading
from collections.abc import Awaitable, Callable, Coroutine, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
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


async def together(coroutines: Iterable[Coroutine[Any, Any, Any]]) -> list[Any]:
    """Like `gather`, but an error, such as a full disk, also stops the others."""
    try:
        async with asyncio.TaskGroup() as group:
            tasks = [group.create_task(coroutine) for coroutine in coroutines]
    except ExceptionGroup as errors:
        raise errors.exceptions[0] from None
    return [task.result() for task in tasks]


def in_thread(work: Callable[[], Any]) -> "asyncio.Future[Any]":
    """A daemon thread: a pool would cap concurrency, and hold the process after a timeout."""
    future: Future[Any] = Future()
    future.set_running_or_notify_cancel()

    def report() -> None:
        try:
            future.set_result(work())
        except BaseException as error:
            future.set_exception(error)

    threading.Thread(target=contextvars.copy_context().run, args=(report,), daemon=True).start()
    return asyncio.wrap_future(future)
