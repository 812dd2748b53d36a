"""Where journals are kept: JSON files, or LMDB."""

import os
import re
import subprocess
import sys
import threading
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from itertools import takewhile
from pathlib import Path
from typing import Any

from tooldeps.errors import TooldepsError, did_you_mean, missing_extra
from tooldeps.storage.lock import locked

_RUN_ID = re.compile(r"[0-9a-z][0-9a-z-]{0,63}")
_LMDB_PREFIX = "lmdb:"
_LMDB_HEADROOM = 16 * 2**20


def open_store(location: str | os.PathLike[str] | None = None) -> "Store":
    """A folder of JSON files, or `lmdb:FOLDER`. The default is `$TOOLDEPS_RUNS`, or the user's."""
    state = Path(os.environ.get("XDG_STATE_HOME") or Path.home() / ".local" / "state")
    text = os.fspath(location or os.environ.get("TOOLDEPS_RUNS") or state / "tooldeps" / "runs")
    kind = LmdbStore if text.startswith(_LMDB_PREFIX) else JsonStore
    return kind(Path(text.removeprefix(_LMDB_PREFIX)).expanduser().absolute())


class Store(ABC):
    """Lists of entries by run id.

    An entry outlives its process once `append` returns, and a power cut once `sync` does.
    """

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    @abstractmethod
    def ids(self) -> list[str]: ...

    @abstractmethod
    def read(self, run_id: str) -> list[bytes]: ...

    @abstractmethod
    def append(self, run_id: str, entry: bytes) -> None: ...

    @abstractmethod
    def exists(self, run_id: str) -> bool: ...

    @abstractmethod
    def _erase(self, run_id: str) -> None: ...

    @abstractmethod
    def _path(self, run_id: str) -> Path: ...

    def sync(self, run_id: str) -> None:
        # Only POSIX can, and must, flush the folder that names a new file.
        flushed = {self._path(run_id): os.O_RDWR}
        flushed |= {self.folder: os.O_RDONLY} if os.name == "posix" else {}
        with self._explained():
            for path, flags in flushed.items():
                descriptor = os.open(path, flags)
                try:
                    os.fsync(descriptor)
                finally:
                    os.close(descriptor)

    def require(self, run_id: str) -> None:
        if not (_RUN_ID.fullmatch(run_id) and self.exists(run_id)):
            raise TooldepsError(
                f"{self.folder} has no run {run_id!r}.{did_you_mean(run_id, self.ids())}"
            )

    def delete(self, run_id: str) -> None:
        self.require(run_id)
        with self.lock(run_id), self._explained():
            self._erase(run_id)

    @contextmanager
    def lock(self, run_id: str) -> Iterator[None]:
        """Hold a run, until the block or the process ends."""
        if not _RUN_ID.fullmatch(run_id):
            raise TooldepsError(f"{run_id!r}: a run id is lower-case letters, digits and hyphens.")
        with ExitStack() as stack:
            with self._explained():
                self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
                try:
                    stack.enter_context(locked(self.folder / "locks" / run_id, wait=0))
                except TimeoutError:
                    raise TooldepsError(f"Run {run_id} is in use by another process.") from None
            yield

    @contextmanager
    def _explained(self, *also: type[Exception]) -> Iterator[None]:
        expected: tuple[type[Exception], ...] = (OSError, *also)
        try:
            yield
        except expected as error:
            cause = getattr(error, "strerror", None) or error
            raise TooldepsError(f"{self.folder}: cannot use this run store: {cause}") from None


class JsonStore(Store):
    """One file of JSON lines for each run."""

    def ids(self) -> list[str]:
        names = (path.stem for path in self.folder.glob("*.jsonl"))
        return sorted(name for name in names if _RUN_ID.fullmatch(name))

    def read(self, run_id: str) -> list[bytes]:
        with self._explained():
            # What follows the last line break is an entry that a kill cut short.
            return self._path(run_id).read_bytes().split(b"\n")[:-1]

    def append(self, run_id: str, entry: bytes) -> None:
        path = self._path(run_id)
        with self._explained(), open(path, "a+b", opener=_private) as stream:
            stream.seek(max(stream.tell() - 1, 0))
            if stream.read(1) not in (b"", b"\n"):
                stream.truncate(path.read_bytes().rfind(b"\n") + 1)
            stream.write(entry + b"\n")

    def exists(self, run_id: str) -> bool:
        return self._path(run_id).is_file()

    def _erase(self, run_id: str) -> None:
        self._path(run_id).unlink(missing_ok=True)

    def _path(self, run_id: str) -> Path:
        return self.folder / f"{run_id}.jsonl"


def _private(path: str, flags: int) -> int:
    return os.open(path, flags, 0o600)


class LmdbStore(Store):
    """One LMDB environment for all runs, with keys `RUN/NUMBER`."""

    # LMDB refuses a second open of one path in a process, so it is open only for one operation.
    _opening = threading.Lock()

    def ids(self) -> list[str]:
        return sorted({key.decode(errors="replace").partition("/")[0] for key in self._keys("")})

    def read(self, run_id: str) -> list[bytes]:
        with self._transaction() as transaction:
            return [transaction.get(key) for key in _keys_in(transaction, f"{run_id}/")]

    def append(self, run_id: str, entry: bytes) -> None:
        with self._transaction(write=True, room=len(entry)) as transaction:
            cursor = transaction.cursor()
            # "0" sorts just after "/", so the entry before it is this run's last.
            found = cursor.prev() if cursor.set_range(f"{run_id}0".encode()) else cursor.last()
            owner, _, last = cursor.key().partition(b"/") if found else (b"", b"", b"")
            number = int(last) + 1 if owner == run_id.encode() else 0
            transaction.put(f"{run_id}/{number:09}".encode(), entry)

    def exists(self, run_id: str) -> bool:
        return bool(self._keys(f"{run_id}/"))

    def _erase(self, run_id: str) -> None:
        with self._transaction(write=True) as transaction:
            for key in _keys_in(transaction, f"{run_id}/"):
                transaction.delete(key)

    def _path(self, run_id: str = "") -> Path:
        return self.folder / "data.mdb"

    def _keys(self, prefix: str) -> list[bytes]:
        if not self._path().exists():
            return []
        with self._transaction() as transaction:
            return _keys_in(transaction, prefix)

    @contextmanager
    def _transaction(self, *, write: bool = False, room: int = 0) -> Iterator[Any]:
        try:
            import lmdb
        except ImportError:
            raise missing_extra("An LMDB run store", "lmdb") from None
        data = self._path()
        with self._opening, self._explained(lmdb.Error):
            size = 2 * ((data.stat().st_size if data.exists() else 0) + room) + _LMDB_HEADROOM
            with (
                lmdb.open(str(self.folder), map_size=size, mode=0o700, sync=False) as environment,
                environment.begin(write=write) as transaction,
            ):
                self._require_whole(environment, write)
                yield transaction

    def _require_whole(self, environment: Any, is_writer: bool) -> None:
        """Reading a page past the file's end kills the process, so another one tries first.

        A sound store can be short too, by pages that it freed before it wrote them.
        """
        page = environment.stat()["psize"]
        stated = (environment.info()["last_pgno"] + 1) * page
        if (size := self._path().stat().st_size) >= stated:
            return
        probe: list[str | Path] = [
            sys.executable,
            "-P",
            Path(__file__).with_name("lmdb_probe.py"),
            self.folder,
        ]
        if size % page or subprocess.run(probe, capture_output=True, check=False).returncode:
            raise TooldepsError(
                f"{self._path()}: this run store is cut short, at {size:,} of {stated:,} bytes. "
                "Restore it from a copy, or move it away to start a new one."
            )
        if is_writer:
            os.truncate(self._path(), stated)  # spares later operations the probe


def _keys_in(transaction: Any, prefix: str) -> list[bytes]:
    cursor, start = transaction.cursor(), prefix.encode()
    keys = cursor.iternext(values=False) if cursor.set_range(start) else ()
    return list(takewhile(lambda key: key.startswith(start), keys))
