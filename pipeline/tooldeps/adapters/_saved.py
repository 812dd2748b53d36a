"""A dialogue as a framework stores it: its revision, a colon, and compressed JSON."""

import base64
import json
import zlib
from typing import Any

from tooldeps.errors import TooldepsError
from tooldeps.storage.records import Record, checked
from tooldeps.storage.versions import require_version

FORMAT_VERSION = 1
_NAME = "The conversation's saved ledger"


class SavedDialogue(Record):
    format_version: int = FORMAT_VERSION
    revision: int
    guard: str
    delegated: list[str]
    cleared: dict[str, list[str]]
    in_use: list[str]
    reads: tuple[tuple[str, dict[str, Any], dict[str, Any]], ...] = ()

    def packed(self) -> str:
        """Of two such texts, the later sorts last."""
        data = json.dumps(self.model_dump(), default=str).encode()
        return f"{self.revision:09}:{base64.b64encode(zlib.compress(data, 1)).decode()}"


def unpacked(text: str) -> SavedDialogue:
    try:
        document = json.loads(zlib.decompress(base64.b64decode(text.partition(":")[2])))
    except (ValueError, zlib.error):
        raise TooldepsError(f"{_NAME} is damaged. Delete it to start afresh.") from None
    require_version(document, FORMAT_VERSION, _NAME)
    return checked(SavedDialogue, document, _NAME)
