"""Spreads toolkits over the cores. Edges stay inside a toolkit, so each is a job of its own."""

import os
import signal
import sys
import threading
from collections.abc import Iterator, Mapping, Sequence

from tooldeps.catalog import Tool
from tooldeps.errors import TooldepsError
from tooldeps.language.words import Phrase
from tooldeps.matchers.toolkit_pass import ToolFindings, read_toolkit

MAX_WORKERS = 8
_WORTH_A_PROCESS = 300  # tools outside the largest toolkit

Aliases = Mapping[tuple[str, str], Phrase]
_inherited: tuple[Sequence[Sequence[Tool]], Aliases] = ((), {})


def read_toolkits(
    toolkits: Sequence[Sequence[Tool]], aliases: Aliases
) -> Iterator[dict[str, ToolFindings]]:
    """Yield each toolkit's readings as it is done."""
    jobs = sorted(toolkits, key=len, reverse=True)
    cores = _forkable_cores()
    if cores < 2 or sum(map(len, jobs[1:])) < _WORTH_A_PROCESS:
        yield from (read_toolkit(tools, aliases) for tools in jobs)
        return

    import multiprocessing
    from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor

    # This process takes the largest toolkit itself, which spares copying its readings.
    workers = min(cores, len(jobs) - 1, MAX_WORKERS)
    context = multiprocessing.get_context("fork")
    pool = ProcessPoolExecutor(workers, context, initializer=_start, initargs=(jobs, aliases))
    try:
        futures = [pool.submit(_read_job, position) for position in range(1, len(jobs))]
        yield read_toolkit(jobs[0], aliases)
        yield from (future.result() for future in futures)
    except BrokenProcessPool:
        raise TooldepsError("A worker process was killed, probably for lack of memory.") from None
    finally:
        pool.shutdown(cancel_futures=True)


def _forkable_cores() -> int:
    """Workers inherit the catalog by fork: copying it would cost as much as reading it.

    A fork is safe only on Linux and with no other thread, and a pool's own worker may not fork.
    """
    multiprocessing = sys.modules.get("multiprocessing")
    is_worker = multiprocessing is not None and multiprocessing.current_process().daemon
    if sys.platform != "linux" or is_worker or threading.active_count() > 1:
        return 1
    return len(os.sched_getaffinity(0))


def _start(jobs: Sequence[Sequence[Tool]], aliases: Aliases) -> None:
    global _inherited
    _inherited = (jobs, aliases)
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent reports an interrupt, once


def _read_job(position: int) -> dict[str, ToolFindings]:
    jobs, aliases = _inherited
    return read_toolkit(jobs[position], aliases)
