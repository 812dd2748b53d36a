"""The stored format of a guard's ledger."""

from collections.abc import Iterable, Mapping
from itertools import groupby
from typing import Any

from tooldeps.guard.intake import Chunk, Giver, as_chunks
from tooldeps.guard.ledger import Ledger
from tooldeps.guard.seen import Seen
from tooldeps.guard.verdict import Severity
from tooldeps.storage.files import parse_json
from tooldeps.storage.records import Record, checked
from tooldeps.storage.versions import require_version

FORMAT_VERSION = 2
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
    content: tuple[tuple[Giver, list[str]], ...] = ()
    ledger: tuple[Seen, ...] = ()  # version 1 stored entries in place of content

    def pour_into(self, ledger: Ledger) -> None:
        ledger.has_forgotten |= self.has_forgotten
        ledger.called.update(self.called)
        ledger.add(as_chunks(self.ledger))
        ledger.add(Chunk(giver, text) for giver, texts in self.content for text in texts)


def content_of(chunks: Iterable[Chunk]) -> list[tuple[list[Any], list[str]]]:
    return [
        ([sorted(v) if isinstance(v, frozenset) else v for v in giver], [c.text for c in own])
        for giver, own in groupby(chunks, lambda chunk: chunk.giver)
    ]


def read_saved(saved: str | Mapping[str, Any]) -> SavedGuard:
    document = parse_json(saved, SAVED_NAME) if isinstance(saved, str) else saved
    require_version(document, FORMAT_VERSION, SAVED_NAME)
    return checked(SavedGuard, document, SAVED_NAME)
