"""Timing a whole process, with its workers."""

import os
import statistics
import subprocess
import sys
import threading
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Measure:
    seconds: float
    cpu_seconds: float
    megabytes: float


def tree_megabytes(pid: int) -> float:
    """A process with its workers, shared pages counted once. Zero if it has none, or off Linux."""
    try:
        pids = [pid]
        for parent in pids:
            for listing in Path(f"/proc/{parent}/task").glob("*/children"):
                pids += map(int, listing.read_text().split())
        rollups = [Path(f"/proc/{each}/smaps_rollup") for each in pids if len(pids) > 1]
        return sum(int(path.read_text().split("Pss:")[1].split()[0]) for path in rollups) / 1024
    except (OSError, IndexError):
        return 0  # a worker ended while it was being read


def measure_once(
    command: list[str], folder: Path, *, exit_status: int | None = 0, **variables: str
) -> Measure:
    """Run in `folder`, with its `cache` as the cache folder and these environment variables."""
    environment = {**os.environ, "TOOLDEPS_CACHE": str(folder / "cache"), **variables}
    environment.pop("PYTHONDONTWRITEBYTECODE", None)
    samples, done = [0.0], threading.Event()

    def watch() -> None:
        while not done.wait(0.25):
            samples.append(tree_megabytes(process.pid))

    with (folder / "log").open("w") as log:
        start = time.perf_counter()
        process = subprocess.Popen(command, cwd=folder, env=environment, stdout=log, stderr=log)
        threading.Thread(target=watch, daemon=True).start()
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
    done.set()
    process.returncode = os.waitstatus_to_exitcode(status)
    # None allows a command to report findings, but not to fail.
    if process.returncode not in ((0, 1) if exit_status is None else (exit_status,)):
        sys.exit(f"error: a command failed:\n{(folder / 'log').read_text()[-2000:]}")
    largest = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    return Measure(seconds, usage.ru_utime + usage.ru_stime, max(largest, *samples))


def typical(runs: Sequence[Measure]) -> Measure:
    return Measure(
        statistics.median(run.seconds for run in runs),
        statistics.median(run.cpu_seconds for run in runs),
        max(run.megabytes for run in runs),
    )


def verdict(what: str, value: float, most: float) -> str:
    return f"{'met   ' if value <= most else 'MISSED'} {what}: {value:,.2f} (at most {most:g})"
