"""Calling Python functions."""

import asyncio
import contextvars
import inspect
import logging
import threading
from collections.abc import AsyncIterator, Callable, Iterator
from concurrent.futures import Future
from functools import cache
from typing import Any

from pydantic import TypeAdapter, ValidationError

from tooldeps.errors import TooldepsError
from tooldeps.run.events import Outcome
from tooldeps.run.invokers import Call, describe
from tooldeps.run.records import faults_of
from tooldeps.sources.python import find_functions
from tooldeps.sources.python_signature import Signature

_replies: contextvars.ContextVar[Iterator[Any]] = contextvars.ContextVar("replies")
_log = logging.getLogger(__name__)


class ToolError(Exception):
    """Raise it in a tool that cannot do what was asked. With `partial`, it did part of it."""

    def __init__(self, message: str, *, partial: Any = None) -> None:
        super().__init__(message)
        self.partial = partial


class _Asking(BaseException):
    """Not an Exception, so that a tool's own `except Exception` lets it through."""

    def __init__(self, outcome: Outcome) -> None:
        self.outcome = outcome


def ask_person(question: str, *, reply_type: Any = str) -> Any:
    """Inside a tool: pause the run, and return the person's reply once it resumes.

    The tool is then called again from its start, so ask before changing anything.
    """
    replies = _replies.get(None)
    if replies is None:
        raise TooldepsError("ask_person() works only in a tool that a run has called.")
    adapter = TypeAdapter(reply_type)
    for reply in replies:
        return adapter.validate_python(reply)
    raise _Asking(Outcome(status="human", message=question, reply_schema=adapter.json_schema()))


class PythonInvoker:
    """Calls functions, or those of modules and objects. A plain function gets its own thread."""

    def __init__(self, *targets: Any) -> None:
        functions = find_functions(*map(_instance, targets))
        self.names = frozenset(functions)
        self._signatures = {name: _lazy(name, function) for name, function in functions.items()}

    async def __call__(self, call: Call) -> Outcome:
        name = call.tool.local_name
        if name not in self._signatures:
            return Outcome(status="error", message=f"no function is named {name!r}")
        signature = self._signatures[name]()
        if signature.is_unbound:
            return Outcome(status="error", message=f"{name} is a method, and needs an instance")
        try:
            bound = signature.bind(call.arguments)
        except ValidationError as error:
            return Outcome(status="failed", message=f"not called: {faults_of(error)}")
        token = _replies.set(iter(call.replies))
        try:
            return Outcome(result=await _result_of(bound))
        except _Asking as asking:
            return asking.outcome
        except ToolError as error:
            if error.partial is None:
                return Outcome(status="failed", message=str(error))
            return Outcome(status="partial", message=str(error), result=error.partial)
        except (Exception, SystemExit) as error:
            _log.debug("%s raised", name, exc_info=True)
            return Outcome(status="error", message=describe(error), uncertain=_lost_touch(error))
        finally:
            _replies.reset(token)


def _lazy(name: str, function: Callable[..., Any]) -> Callable[[], Signature]:
    return cache(lambda: Signature(name, function))


def _instance(target: Any) -> Any:
    if not inspect.isclass(target) or list(find_functions(target).values()) == [target]:
        return target
    try:
        return target()
    except Exception as error:
        raise TooldepsError(
            f"Cannot make a {target.__name__} to call its methods ({describe(error)}). "
            "Name an instance instead."
        ) from None


def _lost_touch(error: BaseException) -> bool:
    """Whether a request may have arrived though no reply did. Clients share no base class."""
    names = " ".join(kind.__name__ for kind in type(error).__mro__)
    return any(word in names for word in ("Timeout", "Connection", "TransportError"))


async def _result_of(bound: Callable[[], Any]) -> Any:
    result = bound() if inspect.iscoroutinefunction(bound) else await in_thread(bound)
    if inspect.isawaitable(result):
        result = await result
    return [item async for item in result] if isinstance(result, AsyncIterator) else result


def in_thread(bound: Callable[[], Any]) -> "asyncio.Future[Any]":
    """A daemon thread: a pool would cap concurrency, and hold the process after a timeout."""
    future: Future[Any] = Future()
    future.set_running_or_notify_cancel()

    def work() -> None:
        try:
            result = bound()
            future.set_result(list(result) if isinstance(result, Iterator) else result)
        except StopIteration:
            future.set_exception(RuntimeError("the function raised StopIteration"))
        except BaseException as error:
            future.set_exception(error)

    threading.Thread(target=contextvars.copy_context().run, args=(work,), daemon=True).start()
    return asyncio.wrap_future(future)
