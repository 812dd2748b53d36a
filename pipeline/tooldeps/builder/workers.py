"""Spreads the work of a build over the cores, a toolkit or a share of a large one at a time."""

import os
import signal
import sys
import threading
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing

from tooldeps.builder.parts import Share, ToolkitPart
from tooldeps.catalog import Tool
from tooldeps.errors import TooldepsError

MAX_WORKERS = 8
_WORTH_A_PROCESS = 200  # tools
_WORTH_A_SHARE = 1000

Work = Callable[[Share], ToolkitPart]
_inherited: tuple[Work, Sequence[Share]]


def worked_parts(
    work: Work, toolkits: Sequence[Sequence[Tool]], fork: bool
) -> Iterator[tuple[str, ToolkitPart]]:
    """Yield each toolkit's name and part as it is done."""
    cores = min(_forkable_cores(), MAX_WORKERS) if fork else 1
    shares = _shares(toolkits, cores)
    done = []
    with closing(_worked(work, shares, cores)) as parts:
        for share, part in zip(shares, parts, strict=True):
            done.append(part)
            if len(done) == share.step:
                yield share.toolkit[0].toolkit, ToolkitPart.joined(done)
                done = []


def _worked(work: Work, shares: Sequence[Share], cores: int) -> Generator[ToolkitPart, None, None]:
    if cores < 2 or sum(len(share.slugs) for share in shares[1:]) < _WORTH_A_PROCESS:
        yield from map(work, shares)
        return

    import multiprocessing
    from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor

    from threadpoolctl import threadpool_limits

    # This process takes the first share itself, which spares copying its part.
    workers = min(cores, len(shares) - 1)
    context = multiprocessing.get_context("fork")
    pool = ProcessPoolExecutor(workers, context, initializer=_start, initargs=(work, shares))
    try:
        with threadpool_limits(1, "blas"):  # every core is busy, so numpy's threads would only spin
            futures = [pool.submit(_work_on, position) for position in range(1, len(shares))]
            yield work(shares[0])
            yield from (future.result() for future in futures)
    except BrokenProcessPool:
        raise TooldepsError("A worker process was killed, probably for lack of memory.") from None
    finally:
        pool.shutdown(cancel_futures=True)


def _shares(toolkits: Sequence[Sequence[Tool]], cores: int) -> list[Share]:
    """Every share reads its whole toolkit, so one is split only where cores would stand idle."""
    total = sum(map(len, toolkits))
    shares = []
    for tools in sorted(toolkits, key=len, reverse=True):
        count = max(1, min(len(tools) * cores // total, len(tools) // _WORTH_A_SHARE))
        shares += [Share(tools, start, count) for start in range(count)]
    return shares


def _forkable_cores() -> int:
    """Workers inherit the catalog by fork: copying it would cost as much as reading it.

    A fork is safe only on Linux and with no other thread.
    """
    if sys.platform != "linux" or threading.active_count() > 1:
        return 1
    return len(os.sched_getaffinity(0))


def _start(work: Work, shares: Sequence[Share]) -> None:
    global _inherited
    _inherited = (work, shares)
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent reports an interrupt, once
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    """A killed parent cannot stop its workers, and they would wait for a job for ever."""
    import multiprocessing

    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _work_on(position: int) -> ToolkitPart:
    work, shares = _inherited
    return work(shares[position])
