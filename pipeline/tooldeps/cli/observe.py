"""`tooldeps observe`."""

import sys
from collections.abc import Mapping, Sequence
from contextlib import redirect_stdout
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from tooldeps.catalog import Tool
from tooldeps.cli.common import (
    BaseUrlOption,
    CredentialOption,
    HeaderOption,
    JsonOption,
    say_json,
    say_lines,
    warn,
)
from tooldeps.cli.logged import show_logged_warnings
from tooldeps.cli.planning import pairs
from tooldeps.cli.progress import exploring_bar, fetch_bars
from tooldeps.cli.run import AccountOption, UserOption
from tooldeps.errors import TooldepsError
from tooldeps.sources.table import SOURCES_HELP

if TYPE_CHECKING:
    from tooldeps.evidence.recorder import Recorder
    from tooldeps.invokers.seam import Wiring
    from tooldeps.observe.calling import Caps
    from tooldeps.observe.exploration import Exploration


def observe_command(
    sources: Annotated[
        list[str] | None,
        Argument(metavar="SOURCE", help=f"One of: {SOURCES_HELP}. Default: the config's."),
    ] = None,
    traces: Annotated[
        list[Path] | None,
        Option(metavar="FILE", help="Learn from recorded conversations. Repeatable."),
    ] = None,
    live: Annotated[
        bool, Option("--live", help="Learn from the running service, by calling its reads.")
    ] = False,
    merge: Annotated[
        list[Path] | None, Option(metavar="FILE", help="Add another observed.json. Repeatable.")
    ] = None,
    out: Annotated[
        Path | None,
        Option(metavar="FILE", help="The file to add to. Default: the config's, or observed.json."),
    ] = None,
    arg: Annotated[
        list[str] | None,
        Option(
            metavar="[TOOL.]INPUT=VALUE",
            help="A value that no lookup gives, such as owner=acme. Repeatable.",
        ),
    ] = None,
    skip: Annotated[
        list[str] | None,
        Option(metavar="PATTERN", help="Never call this tool or path; * fits any. Repeatable."),
    ] = None,
    dry_run: Annotated[
        bool, Option("--dry-run", help="List what --live would call, and call nothing.")
    ] = False,
    max_calls: Annotated[int, Option(min=1, metavar="N", help="Calls in all.")] = 3000,
    rate: Annotated[float, Option(min=0.001, metavar="N", help="Calls a second.")] = 10,
    max_time: Annotated[float, Option(min=0.1, metavar="SECONDS", help="Time in all.")] = 600,
    timeout: Annotated[
        float, Option(min=0.1, metavar="SECONDS", help="The wait for one call.")
    ] = 15,
    base_url: BaseUrlOption = None,
    header: HeaderOption = None,
    credential: CredentialOption = None,
    user_id: UserOption = None,
    account: AccountOption = None,
    as_json: JsonOption = False,
) -> None:
    """Learn result shapes and links from logs or read-only calls, and save them without values."""
    import asyncio

    from tooldeps.config import load_config
    from tooldeps.evidence.observed.document import OBSERVED_FILE, read_observed, union
    from tooldeps.evidence.observed.saving import add_to_file, kept_in
    from tooldeps.evidence.recorder import Recorder
    from tooldeps.evidence.rules.rule_file import load_rules
    from tooldeps.invokers.http.supplied import without_supplied
    from tooldeps.invokers.seam import Wiring
    from tooldeps.observe.calling import Caps
    from tooldeps.observe.exploration import Exploration
    from tooldeps.observe.report import dry_run_lines, dry_run_record, report_of

    if not (live or traces or merge or dry_run):
        raise TooldepsError("Say what to learn from: --live, --traces FILE or --merge FILE.")
    if not (live or dry_run) and (arg or skip or base_url or header or credential):
        raise TooldepsError("--arg, --skip, --base-url, --header and --credential go with --live.")
    show_logged_warnings()
    config = load_config()
    chosen = sources or config.sources
    path = out or next(iter(config.observed), Path(OBSERVED_FILE))
    others = [kept_in(path), *map(read_observed, merge or ())][1:]  # a bad file costs no call
    tools = _tools(chosen, config.versions)
    wiring = Wiring(
        chosen, (), user_id or "default", account, base_url, header or (), credential or ()
    )
    exploration = None
    if live or dry_run:
        wired = [without_supplied(tool, wiring) for tool in tools]
        exploration = Exploration(wired, load_rules(config.rules), pairs("--arg", arg), skip or ())
        if dry_run:
            planned = dry_run_record(exploration)
            return say_json(planned) if as_json else say_lines(dry_run_lines(planned))

    recorder = Recorder(tools)
    record: dict[str, Any] = {"out": str(path)}
    lines = []
    if traces:
        record["traces"] = _distil(traces, recorder)
        lines.append("Traces: {calls:,} calls, {links:,} links observed".format(**record["traces"]))
    try:
        if exploration:
            needed = [each.profile.whole for each in exploration.reads]
            wiring = replace(wiring, needed=needed)
            asyncio.run(_explore(exploration, wiring, Caps(max_calls, rate, max_time, timeout)))
    finally:  # also on Ctrl+C
        learnt = union([recorder.observed(), *([exploration.observed()] if exploration else [])])
        if is_written := bool(learnt.results or learnt.links or others):
            add_to_file(path, learnt, recorder.register, others)
    if exploration:
        report = report_of(exploration)
        record |= report.to_dict()
        lines += report.lines()
    ending = f"Wrote {path}. Use it with: tooldeps build --observed {path}"
    lines.append(ending if is_written else "Nothing was learnt, so nothing was written.")
    say_json(record | {"written": is_written}) if as_json else say_lines(lines)
    if exploration and (stop := exploration.stopped):
        said = f"stopped early: {stop}." + f" What was learnt so far is in {path}." * is_written
        if not stop.is_cap:
            raise TooldepsError(said)
        warn(said)
    return None


def _tools(sources: Sequence[str], versions: Mapping[str, str]) -> Sequence[Tool]:
    from tooldeps.evidence.documents import is_claimed
    from tooldeps.sources.load import load_catalog

    if not sources:
        raise TooldepsError("Name a SOURCE, or set `sources` in tooldeps.toml.")
    catalog = load_catalog(sources, versions=versions, display=fetch_bars, claims=is_claimed)
    for each in catalog.set_aside:
        warn(f"set aside {each.name} ({each.source}): {each.reason}")
    if not catalog.tools:
        raise TooldepsError(f"{', '.join(sources)}: no usable tool was found.")
    return catalog.tools


def _distil(paths: Sequence[Path], recorder: "Recorder") -> dict[str, int]:
    from tooldeps.conversations.recorded import read_recordings
    from tooldeps.evidence.traces import TraceReport

    recordings = read_recordings(paths)
    for conversation in recordings.conversations:
        recorder.add_conversation(conversation)
    unknown = tuple(sorted(recorder.observer.unknown))
    for text in TraceReport((), recordings.calls, unknown, tuple(recordings.warnings)).warnings:
        warn(text)
    return {"calls": recordings.calls, "links": len(recorder.observed().links)}


async def _explore(exploration: "Exploration", wiring: "Wiring", caps: "Caps") -> None:
    from tooldeps.invokers.router import open_router

    # What a tool prints must not end up inside our JSON.
    with redirect_stdout(sys.stderr), exploring_bar() as progress:
        async with open_router(wiring) as invoker:
            await exploration.run(invoker, caps, progress)
