"""What the script that records a release and the tests that read its files have in common."""

import io
import json
import runpy
import sys
from collections.abc import Mapping
from contextlib import redirect_stdout
from pathlib import Path
from unittest import mock

import pytest

import tooldeps

HERE = Path(__file__).resolve().parent
RELEASES = sorted(path.name for path in HERE.glob("[0-9]*"))
STORES = {"files": "{}/runs", "lmdb": "lmdb:{}/runs-lmdb"}
REPLIES = {
    "value": "fragile",
    "choice": "502",
    "approval": "yes",
    "tool": "Ada",
    "uncertain": "retry",
}


def since(first):
    """Mark a test of a format that the earlier releases did not have."""
    return pytest.mark.parametrize("release", RELEASES[RELEASES.index(first) :], indirect=True)


def read_json(path):
    return json.loads(path.read_bytes())


def depot_tools(folder):
    names = runpy.run_path(str(folder / "given/depot.py"), run_name="depot")
    return [names[name] for name in ("list_parcels", "get_weight", "ship_parcel", "get_receipt")]


def depot_runner(folder, runs, *, wrap=lambda invoker: invoker, **options):
    tools = depot_tools(folder)
    invoker = wrap(tooldeps.PythonInvoker(*tools))
    return tooldeps.Runner(tooldeps.function_graph(*tools), invoker, runs=runs, **options)


async def carry_on(runner, run, *, replies=10):
    """Answer a run's questions, up to a number of them."""
    for _ in range(replies):
        if run.questions:
            run = await runner.resume(run.id, REPLIES[run.questions[0].kind])
    return run


def command(*arguments):
    """Run the `tooldeps` command in this process, and return its exit status and its output."""
    status, printed = 0, io.TextIOWrapper(io.BytesIO(), encoding="utf-8", write_through=True)
    with mock.patch.object(sys, "argv", ["tooldeps", *arguments]), redirect_stdout(printed):
        try:
            runpy.run_module("tooldeps", run_name="__main__")
        except SystemExit as stop:
            status = stop.code or 0
    return status, printed.buffer.getvalue().decode()


def report(*arguments):
    status, printed = command(*arguments, "--json")
    assert status in (0, 1), arguments
    return json.loads(printed)


def losses(old, new, place="$"):
    """Where `new`, an object or JSON, lacks or alters a part of the JSON `old`. It may add keys."""
    if isinstance(old, dict):
        found = []
        for key, value in old.items():
            part = new.get(key, ...) if isinstance(new, Mapping) else getattr(new, key, ...)
            found += losses(value, part, f"{place}.{key}")
        return found
    if isinstance(old, list) and isinstance(new, list | tuple) and len(old) == len(new):
        return [
            loss for n, each in enumerate(old) for loss in losses(each, new[n], f"{place}[{n}]")
        ]
    return [] if old == new else [f"{place}: was {old!r}, is {'gone' if new is ... else repr(new)}"]
