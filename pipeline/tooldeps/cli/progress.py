"""Progress bars, drawn only on a terminal."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import typer

from tooldeps.sources.reading import FetchProgress

_FEWEST_TOOLS_FOR_A_BAR = 2000


@contextmanager
def progress_bar(total: int) -> Iterator[Callable[[int], None] | None]:
    """Draw a bar on a terminal, for a build long enough to need one."""
    if total < _FEWEST_TOOLS_FOR_A_BAR or not sys.stderr.isatty():
        yield None
        return
    # Typer's bar starts no thread, so the build's workers can be forked safely beneath it.
    with typer.progressbar(length=total, label="Matching", show_pos=True, file=sys.stderr) as bar:
        yield bar.update


@contextmanager
def working(what: str) -> Iterator[None]:
    """A spinner with the time so far, for work that cannot count its steps."""
    if not sys.stderr.isatty():
        yield
        return
    from rich.console import Console
    from rich.progress import Progress, SpinnerColumn, TimeElapsedColumn

    columns = SpinnerColumn(), what, TimeElapsedColumn()
    with Progress(*columns, console=Console(stderr=True), transient=True) as spinner:
        spinner.add_task(what)
        yield


@contextmanager
def fetch_bars() -> Iterator[FetchProgress]:
    """One bar for each toolkit."""
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TaskID

    console = Console(stderr=True)
    columns = "Fetching {task.description}", BarColumn(), MofNCompleteColumn()
    tasks: dict[str, TaskID] = {}
    with Progress(
        *columns, console=console, transient=True, disable=not console.is_terminal
    ) as bars:

        def update(toolkit: str, received: int, total: int | None) -> None:
            if toolkit not in tasks:
                tasks[toolkit] = bars.add_task(toolkit, total=None)
            bars.update(tasks[toolkit], completed=received, total=total)

        yield update


@contextmanager
def exploring_bar() -> Iterator[Callable[[str, int, int, int], None]]:
    """Takes the stage, how many of its reads are done, their number, and the calls so far."""
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeElapsedColumn

    console = Console(stderr=True)
    count = "reads, {task.fields[calls]:,} calls"
    columns = "{task.description}", BarColumn(), MofNCompleteColumn(), count, TimeElapsedColumn()
    with Progress(
        *columns, console=console, transient=True, disable=not console.is_terminal
    ) as bar:
        task = bar.add_task("Connecting", total=None, calls=0)
        yield lambda stage, done, total, calls: bar.update(
            task, description=stage, completed=done, total=total, calls=calls
        )
