"""Spreads toolkits over the cores. Edges stay inside a toolkit, so each is a job of its own."""

import os
import signal
import sys
import threading
from collections.abc import Iterator, Sequence

from tooldeps.builder.survey import Brief, ToolSurvey, survey_toolkit
from tooldeps.catalog import Tool
from tooldeps.errors import TooldepsError

MAX_WORKERS = 8
_WORTH_A_PROCESS = 300  # tools outside the largest toolkit

_inherited: tuple[Sequence[Sequence[Tool]], Brief]


def survey_toolkits(
    toolkits: Sequence[Sequence[Tool]], brief: Brief, *, fork: bool
) -> Iterator[dict[str, ToolSurvey]]:
    """Yield each toolkit's survey as it is done."""
    jobs = sorted(toolkits, key=len, reverse=True)
    cores = _forkable_cores() if fork else 1
    if cores < 2 or sum(map(len, jobs[1:])) < _WORTH_A_PROCESS:
        yield from (survey_toolkit(brief.inquiry(tools)) for tools in jobs)
        return

    import multiprocessing
    from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor

    # This process takes the largest toolkit itself, which spares copying its survey.
    workers = min(cores, len(jobs) - 1, MAX_WORKERS)
    context = multiprocessing.get_context("fork")
    pool = ProcessPoolExecutor(workers, context, initializer=_start, initargs=(jobs, brief))
    try:
        futures = [pool.submit(_survey_job, position) for position in range(1, len(jobs))]
        yield survey_toolkit(brief.inquiry(jobs[0]))
        yield from (future.result() for future in futures)
    except BrokenProcessPool:
        raise TooldepsError("A worker process was killed, probably for lack of memory.") from None
    finally:
        pool.shutdown(cancel_futures=True)


def _forkable_cores() -> int:
    """Workers inherit the catalog by fork: copying it would cost as much as reading it.

    A fork is safe only on Linux and with no other thread.
    """
    if sys.platform != "linux" or threading.active_count() > 1:
        return 1
    return len(os.sched_getaffinity(0))


def _start(jobs: Sequence[Sequence[Tool]], brief: Brief) -> None:
    global _inherited
    _inherited = (jobs, brief)
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent reports an interrupt, once
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    """A killed parent cannot stop its workers, and they would wait for a job for ever."""
    import multiprocessing

    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _survey_job(position: int) -> dict[str, ToolSurvey]:
    jobs, brief = _inherited
    return survey_toolkit(brief.inquiry(jobs[position]))
