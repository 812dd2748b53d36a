"""Calling Python functions."""

import contextvars
import inspect
import logging
import sqlite3
from collections.abc import AsyncIterator, Iterator
from functools import partial
from typing import Any

from pydantic import TypeAdapter, ValidationError

from tooldeps.catalog import Tool
from tooldeps.errors import TooldepsError, describe, never_sent
from tooldeps.invokers.seam import Call, Outcome, Route, Wiring
from tooldeps.sources.python.find import find_functions, import_target, short_spec
from tooldeps.sources.python.signature import Signature
from tooldeps.storage.records import faults_of
from tooldeps.support.concurrency import in_thread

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
        self._functions = find_functions(*map(_instance, targets))
        self._signatures: dict[str, Signature] = {}
        self.names = frozenset(self._functions)

    async def __call__(self, call: Call) -> Outcome:
        name = call.tool.local_name
        if name not in self._functions:
            return Outcome(status="error", message=f"no function is named {name!r}")
        if name not in self._signatures:
            self._signatures[name] = Signature(name, self._functions[name])
        signature = self._signatures[name]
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


def route(wiring: Wiring) -> Route:
    specs = [each.removeprefix("python:") for each in wiring.sources if each.startswith("python:")]
    modules = {short_spec(spec): PythonInvoker(import_target(spec)) for spec in specs}

    def module_of(tool: Tool) -> PythonInvoker | None:
        owners = {spec: each for spec, each in modules.items() if tool.local_name in each.names}
        if len(owners) == 1 and "server" not in tool.call:
            return next(iter(owners.values()))
        return owners.get(tool.call.get("python", ""))

    return Route(
        module_of,
        lambda tool: f"Name its module: --source python:{tool.call.get('python', 'MODULE')}",
    )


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
    is_network = any(word in names for word in ("Timeout", "Connection", "TransportError"))
    return is_network and not never_sent(error)


async def _result_of(bound: partial[Any]) -> Any:
    def work() -> Any:
        try:
            result = bound()
        except StopIteration as error:  # no future can carry one
            raise RuntimeError("the function raised StopIteration") from error
        return list(result) if isinstance(result, Iterator) else result

    stays = inspect.iscoroutinefunction(bound) or await _is_tied_to_this_thread(bound)
    result = work() if stays else await in_thread(work)
    if inspect.isawaitable(result):
        result = await result
    return [item async for item in result] if isinstance(result, AsyncIterator) else result


async def _is_tied_to_this_thread(bound: partial[Any]) -> bool:
    """Whether the function's module or object holds a SQLite connection that no other may use."""
    function = inspect.unwrap(bound.func)
    owner = getattr(bound.func, "__self__", None)
    spaces = [getattr(function, "__globals__", {}), getattr(owner, "__dict__", {}), bound.keywords]
    for value in [*bound.args, *(each for space in spaces for each in list(space.values()))]:
        if isinstance(value, sqlite3.Connection):
            try:
                await in_thread(value.cursor)
            except sqlite3.ProgrammingError:
                return True
    return False
