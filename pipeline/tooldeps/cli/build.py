"""`tooldeps build`."""

import gc
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from tooldeps.cli.common import JsonOption, say_json, say_lines, warn
from tooldeps.cli.progress import fetch_bars, progress_bar
from tooldeps.errors import TooldepsError
from tooldeps.sources.table import SOURCES_HELP


def build_command(
    sources: Annotated[
        list[str] | None,
        Argument(metavar="SOURCE", help=f"One of: {SOURCES_HELP}. Default: the config's."),
    ] = None,
    out: Annotated[
        Path | None,
        Option(metavar="DIR", help="Where to write. Default: the config's, or else output."),
    ] = None,
    rules: Annotated[
        list[Path] | None,
        Option(metavar="PATH", help="A rules file or folder of your own. Repeatable."),
    ] = None,
    no_rules: Annotated[
        bool, Option("--no-rules", help="Leave out the bundled rules and the config's.")
    ] = False,
    traces: Annotated[
        list[Path] | None,
        Option(metavar="FILE", help="Recorded calls, as JSON lines. Repeatable."),
    ] = None,
    observed: Annotated[
        list[Path] | None,
        Option(metavar="FILE", help="What `tooldeps observe` learnt. Repeatable."),
    ] = None,
    llm: Annotated[
        str | None, Option(metavar="MODEL", help="Ask this litellm model about open inputs.")
    ] = None,
    api_base: Annotated[
        str | None, Option(metavar="URL", help="The model's address, for a server of your own.")
    ] = None,
    answers: Annotated[
        Path | None,
        Option(metavar="FILE", help="Replay model answers from this file; --llm adds new ones."),
    ] = None,
    questions: Annotated[
        Path | None,
        Option(metavar="FILE", help="Write the open inputs as questions for any chat or agent."),
    ] = None,
    replies: Annotated[
        list[Path] | None,
        Option(metavar="FILE", help="A model's reply to those, to keep in --answers. Repeatable."),
    ] = None,
    concurrency: Annotated[
        int, Option(min=1, max=256, metavar="N", help="Model calls at a time.")
    ] = 4,
    max_calls: Annotated[
        int, Option(min=0, metavar="N", help="Model calls in all. With 0, only say the cost.")
    ] = 500,
    timeout: Annotated[
        float, Option(min=1, metavar="SECONDS", help="The wait for one model call.")
    ] = 120,
    check: Annotated[
        bool, Option("--check", help="Write nothing; exit 1 if the artifacts are out of date.")
    ] = False,
    mcp_lists: Annotated[
        Path | None,
        Option(metavar="FILE", help="Save what live MCP servers list; --check reads it instead."),
    ] = None,
    strict: Annotated[
        bool, Option("--strict", help="Fail on a broken tool instead of setting it aside.")
    ] = False,
    refresh: Annotated[bool, Option("--refresh", help="Fetch again what is cached.")] = False,
    no_cache: Annotated[
        bool, Option("--no-cache", help="Infer every toolkit again, and keep nothing of it.")
    ] = False,
    descriptions: Annotated[
        bool, Option("--descriptions", help="Put the catalog's descriptions in graph.json.")
    ] = False,
    as_json: JsonOption = False,
) -> None:
    """Build graph.json, preconditions.json and tools.json from tool catalogs."""
    gc.disable()  # nearly all that this process allocates lives until it exits
    from tooldeps.builder import pipeline
    from tooldeps.cli.build_summary import summary_lines, summary_record
    from tooldeps.config import load_config
    from tooldeps.graph.write import render_artifacts
    from tooldeps.sources.mcp_lists import SavedLists
    from tooldeps.storage.files import write_atomically

    config = load_config()
    folder = config.out if out is None else out
    lists = None
    if path := mcp_lists or config.mcp_lists:
        lists = SavedLists.to_replay(path) if check and not refresh else SavedLists.to_collect(path)
    options = pipeline.BuildOptions(
        rules=[*(() if no_rules else config.rules), *(rules or ())],
        bundled_rules=not no_rules,
        versions=config.versions,
        refresh=refresh,
        strict=strict,
        traces=traces or config.traces,
        observed=observed or config.observed,
        model=llm or config.model,
        api_base=api_base,
        answers=answers or config.answers,
        replies=replies or (),
        questions=questions,
        save_answers=not check,
        concurrency=concurrency,
        max_calls=max_calls,
        timeout=timeout,
        mcp_lists=lists,
        fork=True,
        cache="off" if no_cache else "read" if check else "write",
    )
    chosen = sources or config.sources
    pipeline.protect_sources(chosen, folder)
    inputs = [*map(Path, chosen), *(replies or ()), *filter(None, [options.answers])]
    if questions and questions.resolve() in {each.resolve() for each in inputs}:
        raise TooldepsError(f"{questions}: --questions would overwrite this file. Name another.")
    result = pipeline.run_build(chosen, options, progress_bar, fetch_bars)
    # Freeing millions of objects, only to exit, takes time. A frozen cycle is never freed.
    kept: list[object] = [result]
    kept.append(kept)
    gc.freeze()

    outdated = None
    if check:
        outdated = pipeline.outdated_artifacts(result.graph, folder, descriptions=descriptions)
    else:
        artifacts = render_artifacts(result.graph, descriptions=descriptions)
        files = {folder / name: text for name, text in artifacts.items()}
        write_atomically({**files, **(lists.files() if lists else {})})
    if questions:
        write_atomically({questions: result.questions})
    if as_json:
        say_json(summary_record(result, folder, outdated))
    else:
        for note in result.notes:
            warn(note)
        say_lines(summary_lines(result, folder, outdated))
    if outdated:
        raise typer.Exit(1)
