"""The one lock between processes."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

_POLL_SECONDS = 0.02


@contextmanager
def locked(path: Path, wait: float) -> Iterator[None]:
    """Hold a lock that ends with its process. Raises `TimeoutError` after `wait` seconds.

    The lock's file is removed afterwards, since it may lie in a folder that a team commits.
    """
    from filelock import FileLock

    while True:
        opened: list[int] = []
        with FileLock(path, wait, poll_interval=_POLL_SECONDS, on_acquired=opened.append):
            if not os.fstat(opened[0]).st_nlink:
                continue  # the last holder removed the file that this process had opened
            try:
                yield
            finally:
                with suppress(OSError):  # Windows refuses, and filelock then removes it
                    path.unlink()
            return
