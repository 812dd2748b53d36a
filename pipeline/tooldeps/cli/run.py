"""`tooldeps run`, `resume` and `runs`."""

import os
from pathlib import Path
from typing import Annotated

import typer

from tooldeps.cli import planning
from tooldeps.cli.common import (
    BaseUrlOption,
    CredentialOption,
    GraphOption,
    HeaderOption,
    JsonOption,
    say,
    say_json,
    warn,
)
from tooldeps.errors import TooldepsError

StoreOption = Annotated[
    str | None,
    typer.Option(
        metavar="[lmdb:]DIR",
        help="Where runs are kept. Default: $TOOLDEPS_RUNS, or ~/.local/state/tooldeps/runs.",
    ),
]
YesOption = Annotated[bool, typer.Option("--yes", "-y", help="Approve every write.")]
ConcurrencyOption = Annotated[
    int | None, typer.Option(metavar="N", min=1, help="The most calls at once. Default: 8.")
]
TimeoutOption = Annotated[
    float | None, typer.Option(metavar="SECONDS", help="The limit for each call. Default: 60.")
]
MaxPagesOption = Annotated[
    int | None,
    typer.Option(metavar="N", min=1, help="The most pages that one lookup reads. Default: 50."),
]
UserOption = Annotated[
    str | None, typer.Option(metavar="ID", help="The Composio user. Default: default.")
]
AccountOption = Annotated[
    str | None, typer.Option(metavar="ID", help="The Composio connected account.")
]
RunArgument = Annotated[str, typer.Argument(metavar="ID", help="As `tooldeps runs` lists it.")]


def run_command(
    what: Annotated[
        str | None,
        typer.Argument(metavar="[PLAN.json | REQUEST]", help="A plan (- for stdin), or a request."),
    ] = None,
    tool: planning.ToolOption = None,
    arg: planning.ArgOption = None,
    look_up: planning.LookUpOption = None,
    each: planning.EachOption = None,
    where: planning.WhereOption = None,
    graph: GraphOption = None,
    source: planning.SourceOption = None,
    base_url: BaseUrlOption = None,
    header: HeaderOption = None,
    credential: CredentialOption = None,
    model: planning.ModelOption = None,
    api_base: planning.ApiBaseOption = None,
    yes: YesOption = False,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Check and show the plan, and call nothing.")
    ] = False,
    concurrency: ConcurrencyOption = None,
    timeout: TimeoutOption = None,
    max_pages: MaxPagesOption = None,
    user_id: UserOption = None,
    account: AccountOption = None,
    store: StoreOption = None,
    as_json: JsonOption = False,
) -> None:
    """Run a plan, a request, or a tool with its lookups. Exits 1 unless it all succeeded."""
    import asyncio

    from tooldeps.cli.running import Console, show_dry_run
    from tooldeps.runs.options import RunOptions

    planning.require_tool(tool, arg, look_up, each)
    is_file = what is not None and tool is None and _names_file(what)
    plan = planning.read_plan(what) if what is not None and is_file else None
    options = RunOptions(folder=str(Path.cwd())).with_options(
        sources=source,
        base_url=base_url,
        headers=header,
        credentials=credential,
        graph=graph and str(graph.absolute()),
        model=model,
        api_base=api_base,
        yes=yes,
        concurrency=concurrency,
        timeout=timeout,
        max_pages=max_pages,
        user_id=user_id,
        account=account,
    )
    console = Console(options, store, as_json)

    async def go() -> bool:
        chosen = plan or await planning.make_plan(
            console.graph, what, console.model, tool, arg, look_up, each
        )
        chosen = planning.narrowed(chosen, where)
        if dry_run:
            show_dry_run(chosen, console.graph, as_json)
            return True
        return await console.start(chosen)

    raise typer.Exit(0 if asyncio.run(go()) else 1)


def _names_file(what: str) -> bool:
    is_like_path = what.lower().endswith(".json") and len(what.split()) == 1
    return what == "-" or is_like_path or os.path.isfile(what)  # noqa: PTH113 (never raises)


def resume_command(
    run_id: RunArgument,
    reply: Annotated[
        str | None,
        typer.Argument(help="Answers the first open question. With a model, any words will do."),
    ] = None,
    answer: Annotated[
        list[str] | None,
        typer.Option(metavar="QUESTION=VALUE", help="Answer one question, as q1=yes. Repeatable."),
    ] = None,
    retry: Annotated[bool, typer.Option("--retry", help="Make failed calls again.")] = False,
    graph: GraphOption = None,
    source: planning.SourceOption = None,
    base_url: BaseUrlOption = None,
    header: HeaderOption = None,
    credential: CredentialOption = None,
    model: planning.ModelOption = None,
    api_base: planning.ApiBaseOption = None,
    yes: YesOption = False,
    concurrency: ConcurrencyOption = None,
    timeout: TimeoutOption = None,
    max_pages: MaxPagesOption = None,
    user_id: UserOption = None,
    account: AccountOption = None,
    store: StoreOption = None,
    as_json: JsonOption = False,
) -> None:
    """Go on with a paused or interrupted run, with the options that started it."""
    import asyncio

    from tooldeps.cli.running import Console
    from tooldeps.runs.journal.entries import Runs
    from tooldeps.runs.options import RunOptions, recall

    answers = planning.pairs("--answer", answer)
    runs = Runs(store)
    run = runs.load(run_id)
    saved = recall(runs, run_id)
    if saved is None and not (source or graph):
        warn("the options that started this run are not known here; it may need --source")
    options = (saved or RunOptions()).with_options(
        folder="." if source else None,
        sources=source,
        base_url=base_url,
        headers=header,
        credentials=credential,
        graph=graph and str(graph.absolute()),
        model=model,
        api_base=api_base,
        yes=yes or None,
        concurrency=concurrency,
        timeout=timeout,
        max_pages=max_pages,
        user_id=user_id,
        account=account,
    )
    options.require_whole()
    console = Console(options, store, as_json)
    raise typer.Exit(0 if asyncio.run(console.resume(run, reply, answers, retry)) else 1)


runs_command = typer.Typer(help="List, show and delete saved runs.", rich_markup_mode=None)


@runs_command.callback(invoke_without_command=True)
def _list_by_default(
    context: typer.Context, store: StoreOption = None, as_json: JsonOption = False
) -> None:
    if context.invoked_subcommand is None:
        _list(store, as_json)
    elif store or as_json:
        raise TooldepsError(f"Put the options after `{context.invoked_subcommand}`.")


@runs_command.command("list")
def _list(store: StoreOption = None, as_json: JsonOption = False) -> None:
    """List the saved runs, oldest first."""
    from tooldeps.runs.journal.entries import Runs

    runs, rows = Runs(store), []
    for run_id in runs.ids():
        try:
            run = runs.load(run_id)
        except TooldepsError as error:
            warn(str(error))
            continue
        about = run.plan.request or run.plan.steps[-1].id
        rows.append({"id": run.id, "status": run.status, "startedAt": run.start.at, "about": about})
    if as_json:
        say_json({"runs": rows})
        return
    for row in rows:
        say(f"{row['id']}  {row['status']:<14}  {' '.join(row['about'].split())[:60]}")
    if not rows:
        say(f"No run is saved in {runs.folder}.")


@runs_command.command("show")
def _show(run_id: RunArgument, store: StoreOption = None, as_json: JsonOption = False) -> None:
    """Show a run's steps, results and open questions."""
    from tooldeps.cli.running import show_run
    from tooldeps.runs.journal.entries import Runs

    show_run(Runs(store).load(run_id), store, as_json)


@runs_command.command("delete")
def _delete(
    run_ids: Annotated[list[str], typer.Argument(metavar="ID...")], store: StoreOption = None
) -> None:
    """Delete runs, with the results that they hold."""
    from tooldeps.runs.journal.entries import Runs
    from tooldeps.runs.options import remember

    runs = Runs(store)
    for run_id in run_ids:
        runs.delete(run_id)
        remember(runs, run_id, None)
        say(f"Deleted {run_id}")
