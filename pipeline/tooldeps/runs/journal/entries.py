"""Writing a run down as it goes, and reading it back."""

import asyncio
import json
import logging
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime

from pydantic import ValidationError

from tooldeps.errors import TooldepsError
from tooldeps.plans.plan import Plan
from tooldeps.runs.journal.events import EVENTS, JOURNAL_VERSION, Event, Started
from tooldeps.runs.journal.state import Run
from tooldeps.runs.journal.stores import Store, open_store
from tooldeps.storage.files import decode_text, parse_json
from tooldeps.storage.records import faults_of
from tooldeps.storage.versions import require_version

Observer = Callable[[Run, Event], None]

_log = logging.getLogger(__name__)


def new_run_id() -> str:
    return f"{datetime.now(UTC):%Y%m%d-%H%M%S}-{os.urandom(3).hex()}"


class Journal:
    """A run that this process holds. It changes only through `record`, disk first."""

    def __init__(self, store: Store, run: Run, observer: Observer | None) -> None:
        self.run = run
        self._store = store
        self._observer = observer

    def record(self, event: Event) -> None:
        entry = json.dumps(event.model_dump())
        self._store.append(self.run.id, entry.encode())
        # Applied as read back, so that this process sees just what a later one will.
        self.run.apply(EVENTS.validate_python(json.loads(entry)))
        _log.debug("run %s: %s %s", self.run.id, event.event, getattr(event, "step", ""))
        if self._observer:
            self._observer(self.run, event)

    async def sync(self) -> None:
        """Wait for the disk, without holding up other steps."""
        await asyncio.to_thread(self._store.sync, self.run.id)


class Runs:
    """The saved runs in a folder of JSON files, or in `lmdb:FOLDER`."""

    def __init__(self, location: str | os.PathLike[str] | None = None) -> None:
        self._store = open_store(location)
        self.folder = self._store.folder

    def ids(self) -> list[str]:
        return self._store.ids()

    def load(self, run_id: str) -> Run:
        self._store.require(run_id)
        name = f"{self.folder}: run {run_id}"
        run = None
        for number, entry in enumerate(self._store.read(run_id), start=1):
            document = parse_json(decode_text(entry, name), name, number)
            require_version(document, JOURNAL_VERSION, name)
            try:
                event = EVENTS.validate_python(document)
                if run is not None:
                    run.apply(event)
                elif isinstance(event, Started):
                    run = Run(run_id, event)
                else:
                    raise LookupError
            except (ValidationError, LookupError) as error:
                cause = faults_of(error) if isinstance(error, ValidationError) else "out of place"
                raise TooldepsError(f"{name}: entry {number} is damaged ({cause})") from None
        if run is None:
            raise TooldepsError(f"{name}: it was stopped before it began. Delete it.")
        return run

    def delete(self, run_id: str) -> None:
        self._store.delete(run_id)

    @contextmanager
    def create(self, run_id: str, plan: Plan, observer: Observer | None) -> Iterator[Journal]:
        start = Started(at=datetime.now(UTC).isoformat(timespec="seconds"), plan=plan)
        with self._store.lock(run_id):
            if self._store.exists(run_id):
                raise TooldepsError(f"{self.folder} already has a run {run_id!r}.")
            journal = Journal(self._store, Run(run_id, start), observer)
            journal.record(start)
            yield journal

    @contextmanager
    def reopen(self, run_id: str, observer: Observer | None) -> Iterator[Journal]:
        self._store.require(run_id)
        with self._store.lock(run_id):
            yield Journal(self._store, self.load(run_id), observer)
