"""Errors that a user can act on. The command line prints them without a traceback."""

import re
from collections.abc import Collection, Iterable

Location = tuple[str | int, ...]  # the keys and indexes that lead to a place in a JSON value

_BEFORE_SENDING = re.compile("ConnectError|ConnectTimeout|ConnectionRefused|BrokenPipe|gaierror")
_AFTER_SENDING = re.compile("Timeout|Reset|Aborted|Read|Protocol")


class TooldepsError(Exception):
    """Bad input or usage. The message names the file or value, and the cause."""


class BrokenToolError(TooldepsError):
    """One tool cannot be read. The message is the reason, and the rest of its catalog goes on."""


def spell(at: Location) -> str:
    """A location for a message, such as `ranges[0].sheet_id`."""
    parts = (f"[{key}]" if isinstance(key, int) else f".{key}" for key in at)
    return "".join(parts).removeprefix(".")


def did_you_mean(word: str, choices: Iterable[str]) -> str:
    """Return a suggestion to append to a message, or nothing when no choice is close."""
    from rapidfuzz import fuzz, process, utils

    match = process.extractOne(
        word, sorted(choices), scorer=fuzz.ratio, processor=utils.default_process, score_cutoff=60
    )
    return f" Did you mean {match[0]!r}?" if match else ""


def require_one_of(choices: Collection[str], given: str, what: str) -> None:
    if given not in choices:
        hint = did_you_mean(given, choices)
        raise TooldepsError(f"Unknown {what} {given!r}; use one of {', '.join(choices)}.{hint}")


def missing_extra(feature: str, extra: str) -> TooldepsError:
    """The error for a feature whose optional packages are not installed."""
    return TooldepsError(
        f"{feature} needs the '{extra}' extra. "
        f"In a tooldeps checkout, run: pip install '.[{extra}]'"
    )


def describe(error: BaseException) -> str:
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    return f"{type(error).__name__}: {error}".removesuffix(": ")


def never_sent(error: BaseException | None) -> bool:
    """Whether an error, or its cause, came before a request could leave.

    By name, since HTTP clients share no base class.
    """
    seen = set()
    while error is not None and id(error) not in seen:
        seen.add(id(error))
        names = " ".join(kind.__name__ for kind in type(error).__mro__)
        if _BEFORE_SENDING.search(names):
            return True
        if _AFTER_SENDING.search(names):
            return False
        error = error.__cause__ or error.__context__
    return False
