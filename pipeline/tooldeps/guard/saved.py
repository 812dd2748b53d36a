"""A guard's memory as it is stored. Imported on first use, since pydantic is slow to import."""

from collections.abc import Mapping
from typing import Any

from tooldeps.guard.ledger import Seen
from tooldeps.guard.verdict import Severity
from tooldeps.storage.files import parse_json
from tooldeps.storage.records import Record, checked
from tooldeps.storage.versions import require_version

FORMAT_VERSION = 1
SAVED_NAME = "The saved guard"


class SavedGuard(Record):
    format_version: int
    block_at: float
    schema_faults: Severity
    sees_user: bool
    max_bytes: int | None
    has_forgotten: bool
    called: list[str]
    not_understood: list[str]
    reader: dict[str, Any]
    ledger: list[Seen]


def read_saved(saved: str | Mapping[str, Any]) -> SavedGuard:
    document = parse_json(saved, SAVED_NAME) if isinstance(saved, str) else saved
    require_version(document, FORMAT_VERSION, SAVED_NAME)
    return checked(SavedGuard, document, SAVED_NAME)
