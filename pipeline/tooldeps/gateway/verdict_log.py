"""Calls and what the guard made of them, a JSON object a line. It holds no argument's value."""

import asyncio
import json
import logging
import re
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from tooldeps.catalog import Tool
from tooldeps.errors import TooldepsError
from tooldeps.guard.verdict import Finding
from tooldeps.schemas.walk import input_fields
from tooldeps.storage.cache import content_key
from tooldeps.support.secrets import hide

LOG_VERSION = 1

_LONGEST_NAME = 128
# A finding's own message may quote a value.
_REASONS = {
    "unconfirmed": "the value is in no result, and the user was not heard to give it",
    "ungrounded": "the value is in no result, and the user was not heard to give it",
    "wrong-entity": "the value was seen only as another kind of thing's id",
    "out-of-order": "a tool that must run first has not",
    "not-an-id": "a plain word stands where an id belongs",
    "unlisted": "the name is not among those that were listed",
    "doubtful": "little or nothing vouches for the value",
}

logger = logging.getLogger(__name__)


class Ruling(NamedTuple):
    action: str = "passed"
    objection: str = ""  # what to tell the model in place of making the call
    findings: Sequence[Finding] = ()


class VerdictLog:
    def __init__(self, path: Path | None, *, every_call: bool = False) -> None:
        self._path, self._every_call = path, every_call
        try:
            self._append("")
        except OSError as error:
            raise TooldepsError(f"{path}: cannot write: {error.strerror}") from None

    @contextmanager
    def recording(self, ruling: Ruling, client: str, tool: Tool) -> Iterator[dict[str, str]]:
        """Write the call's line when it has ended, however it ends."""
        ending = {"outcome": "error"}
        try:
            yield ending
        except asyncio.CancelledError:
            ending["outcome"] = "cancelled"
            raise
        finally:
            if ruling.findings or self._every_call:
                findings = [replace(f, input=_as_declared(f.input, tool)) for f in ruling.findings]
                self._write(
                    ruling._replace(findings=findings), client, tool.slug, ending["outcome"]
                )

    def note_refusal(self, client: str, name: str, outcome: str) -> None:
        """For a call that never reaches the guard."""
        if self._every_call:
            self._write(Ruling("blocked"), client, hide(name)[:_LONGEST_NAME], outcome)

    def _write(self, ruling: Ruling, client: str, tool: str, outcome: str) -> None:
        entry = {
            "formatVersion": LOG_VERSION,
            "time": datetime.now(UTC).isoformat(timespec="seconds"),
            "action": ruling.action,
            "outcome": outcome,
            "client": content_key(client)[:8],
            "tool": tool,
            "findings": [
                {
                    "input": each.input,
                    "code": each.code,
                    "reason": _REASONS.get(each.code, each.code),
                    "callFirst": list(each.call_first),
                }
                for each in ruling.findings
            ],
        }
        try:
            self._append(json.dumps(entry) + "\n")
        except OSError as error:
            logger.warning("%s: cannot write: %s", self._path, error.strerror)

    def _append(self, text: str) -> None:
        if self._path is None:
            print(text, end="", file=sys.stderr, flush=True)
            return
        self._path.parent.mkdir(parents=True, exist_ok=True)
        with self._path.open("a", encoding="utf-8") as stream:
            stream.write(text)


def _as_declared(place: str, tool: Tool) -> str:
    """A key that the schema does not name may be data, so it is written as `*`."""
    known = {"", *(part for name, _ in input_fields(tool) for part in name.split("."))}
    keys = (key if re.sub(r"\[\d+\]", "", key) in known else "*" for key in place.split("."))
    return re.sub(r"\*(\.\*)+", "*", ".".join(keys))
