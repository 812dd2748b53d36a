"""What the guard stopped or doubted, a JSON object a line. It holds no argument's value."""

import json
import logging
import sys
from datetime import UTC, datetime
from pathlib import Path

from tooldeps.errors import TooldepsError
from tooldeps.guard.verdict import Finding
from tooldeps.storage.cache import content_key
from tooldeps.support.secrets import hide

LOG_VERSION = 1

# A finding's own message may quote a value.
_REASONS = {
    "unconfirmed": "the value is in no result, and the user was not heard to give it",
    "ungrounded": "the value is in no result, and the user was not heard to give it",
    "wrong-entity": "the value was seen only as another kind of thing's id",
    "out-of-order": "a tool that must run first has not",
    "not-an-id": "a plain word stands where an id belongs",
    "doubtful": "little or nothing vouches for the value",
}

logger = logging.getLogger(__name__)


class VerdictLog:
    def __init__(self, path: Path | None) -> None:
        self._path = path
        try:
            self._append("")
        except OSError as error:
            raise TooldepsError(f"{path}: cannot write: {error.strerror}") from None

    def write(self, action: str, client: str, tool: str, findings: list[Finding]) -> None:
        entry = {
            "formatVersion": LOG_VERSION,
            "time": datetime.now(UTC).isoformat(timespec="seconds"),
            "action": action,
            "client": content_key(client)[:8],
            "tool": tool,
            "findings": [
                {
                    "input": hide(each.input),
                    "code": each.code,
                    "reason": _REASONS.get(each.code, each.code),
                    "callFirst": list(each.call_first),
                }
                for each in findings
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
