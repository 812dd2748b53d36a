"""Driving a run from a terminal."""

import os
import shlex
import sys
from collections.abc import AsyncIterator, Iterable, Mapping
from contextlib import asynccontextmanager, redirect_stdout
from dataclasses import replace

from tooldeps.cli.common import printable, say, say_json, say_lines, warn
from tooldeps.cli.planning import open_graph, open_model
from tooldeps.config import load_config
from tooldeps.errors import TooldepsError
from tooldeps.graph.model import Graph
from tooldeps.invokers.http.supplied import graph_without_supplied
from tooldeps.invokers.router import open_router
from tooldeps.plans.arguments import tool_of
from tooldeps.plans.checks import check_plan
from tooldeps.plans.plan import Plan, Step
from tooldeps.runs.journal import events
from tooldeps.runs.journal.entries import Runs, new_run_id
from tooldeps.runs.journal.state import FINISHED, Run
from tooldeps.runs.options import RunOptions, remember
from tooldeps.runs.runner import Runner
from tooldeps.runs.show import plan_lines, question_lines, run_lines
from tooldeps.support.concurrency import in_thread


class Console:
    def __init__(self, options: RunOptions, store: str | None, as_json: bool) -> None:
        self._options = options
        self._store = store
        self._as_json = as_json
        self._runs = Runs(store)
        try:
            os.chdir(options.folder)
        except OSError as error:
            raise TooldepsError(
                f"{options.folder}, where the run began: {error.strerror}. Give --source again."
            ) from None
        self.graph = graph_without_supplied(
            open_graph(options.graph, options.sources), options.wiring()
        )
        self.model = open_model(options.model, options.api_base)

    async def start(self, plan: Plan) -> bool:
        check_plan(plan, self.graph)
        async with self._runner(plan.steps) as runner:
            run_id = new_run_id()
            remember(self._runs, run_id, self._options)
            run = await self._converse(runner, await runner.run(plan, run_id=run_id))
        return self._finish(run)

    async def resume(
        self, run: Run, reply: str | None, answers: Mapping[str, str], retry: bool
    ) -> bool:
        remaining = [s.step for s in run.steps.values() if retry or s.status not in FINISHED]
        async with self._runner(remaining) as runner:
            run = await runner.resume(run.id, reply, answers=answers, retry=retry)
            run = await self._converse(runner, run)
        return self._finish(run)

    @asynccontextmanager
    async def _runner(self, steps: Iterable[Step]) -> AsyncIterator[Runner]:
        options = self._options
        sources = options.sources or load_config().sources
        needed = [tool_of(self.graph, step.tool) for step in steps if step.tool]
        wiring = replace(options.wiring(), sources=sources, needed=needed)
        # What a tool prints must not end up inside our JSON.
        with redirect_stdout(sys.stderr):
            async with open_router(wiring) as invoker:
                yield Runner(
                    self.graph,
                    invoker,
                    runs=self._runs,
                    model=self.model,
                    yes=options.yes,
                    concurrency=options.concurrency,
                    timeout=options.timeout,
                    max_pages=options.max_pages,
                    observer=_report,
                )

    async def _converse(self, runner: Runner, run: Run) -> Run:
        """At a terminal, ask there and then. An empty reply leaves the run paused."""
        while run.status == "human" and not self._as_json and _at_terminal():
            say_lines(question_lines(run.questions[0]))
            print("(Enter pauses) > ", end="", flush=True)
            line = await in_thread(lambda: os.read(sys.stdin.fileno(), 2**16))
            if not (reply := line.decode(sys.stdin.encoding, "replace").strip()):
                break
            try:
                run = await runner.resume(run.id, reply)
            except TooldepsError as error:
                warn(str(error))
        return run

    def _finish(self, run: Run) -> bool:
        show_run(run, self._store, self._as_json)
        return run.status == "success"


def _at_terminal() -> bool:
    return bool(sys.stdin and sys.stdin.isatty() and sys.stderr.isatty())


def _report(run: Run, event: events.Event) -> None:
    """Progress goes to stderr. The id comes first, so that a killed run can be found again."""
    match event:
        case events.Started():
            line = f"started run {run.id}"
        case events.Calling():
            line = f"calling {event.step}"
        case events.Answered(by="model"):
            line = f"the model chose {event.value}"
        case events.Revised():
            line = "revised the plan"
        case _:
            return
    try:
        print(printable(line), file=sys.stderr, flush=True)
    except BrokenPipeError:  # that nobody watches is no reason to stop halfway
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stderr.fileno())


def show_run(run: Run, store: str | None, as_json: bool) -> None:
    if as_json:
        say_json(run.to_dict())
        return
    say_lines(run_lines(run))
    command = f"tooldeps resume {run.id}" + (f" --store {shlex.quote(store)}" if store else "")
    if run.questions:
        say(f"\nTo answer {run.questions[0].id}: {command} REPLY")
    elif run.status == "pending":
        say(f"\nUnless it is still running, go on with: {command}")
    elif any(s.step.tool and s.status != "success" for s in run.steps.values()):
        say(f"\nTo try again: {command} --retry")


def show_dry_run(plan: Plan, graph: Graph, as_json: bool) -> None:
    check_plan(plan, graph)
    if as_json:
        writes = [s.id for s in plan.steps if s.tool and not graph.node(s.tool).reads(s.arguments)]
        say_json({"dryRun": True, "plan": plan.to_dict(), "needsApproval": writes})
    else:
        say_lines([*plan_lines(plan, graph), "This was a dry run: nothing was called."])
