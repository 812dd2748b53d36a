"""Doing things side by side."""

import asyncio
import contextvars
import threading
from collections.abc import Callable, Coroutine, Iterable
from concurrent.futures import Future
from typing import Any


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
