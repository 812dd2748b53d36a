"""`tooldeps diff` and `tooldeps lint`."""

from collections.abc import Sequence
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from tooldeps.cli.common import GraphOption, JsonOption, say, say_json, say_lines, warn
from tooldeps.cli.progress import working
from tooldeps.errors import TooldepsError, did_you_mean

if TYPE_CHECKING:
    from tooldeps.builder.pipeline import BuildResult
    from tooldeps.config import Config
    from tooldeps.graph.model import Graph
    from tooldeps.sources.mcp_lists import SavedLists

ToolsOption = Annotated[
    Path | None,
    typer.Option(
        "--tools",
        metavar="FILE",
        help="The tools that you use: one name a line, or a JSON list. Default: the config's.",
    ),
]


class DiffFormat(StrEnum):
    TEXT = "text"
    JSON = "json"
    MARKDOWN = "markdown"


def diff_command(
    old: Annotated[
        str,
        typer.Argument(
            metavar="OLD", help="The earlier built folder, a git revision, or REVISION:FOLDER."
        ),
    ],
    new: Annotated[
        str | None,
        typer.Argument(metavar="NEW", help="The later one. Default: the config's, or else output."),
    ] = None,
    tools: ToolsOption = None,
    format: Annotated[
        DiffFormat, typer.Option("--format", help="Markdown fits a pull request's body.")
    ] = DiffFormat.TEXT,
    as_json: JsonOption = False,
) -> None:
    """Say what changed between two builds. Exits 1 on a breaking change."""
    from tooldeps.config import load_config
    from tooldeps.graph.read import load_graph
    from tooldeps.review.diff.compare import diff_graphs
    from tooldeps.review.diff.diff_text import diff_lines, diff_markdown
    from tooldeps.review.diff.revisions import built_folder

    if as_json and format is DiffFormat.MARKDOWN:
        raise TooldepsError("--json and --format markdown do not go together.")
    config = load_config()
    new = new or str(config.out)
    usual = Path(new) if is_built(Path(new)) else config.out
    with (
        built_folder(old, usual) as earlier,
        built_folder(new, usual) as later,
        working("Comparing"),
    ):
        before, after = load_graph(earlier), load_graph(later)
        diff = diff_graphs(before, after, used=used_tools(tools or config.tools, before, after))
    if as_json or format is DiffFormat.JSON:
        say_json(diff.to_dict())
    elif format is DiffFormat.MARKDOWN:
        say(diff_markdown(diff).rstrip())
    else:
        say_lines(diff_lines(diff))
    if diff.breaking:
        raise typer.Exit(1)


def used_tools(path: Path | None, old: "Graph", new: "Graph") -> frozenset[str] | None:
    """A typo in this file would hide a breaking change, so none passes in silence."""
    from tooldeps.review.allowlist import read_allowlist

    if path is None:
        return None
    slugs = old.nodes.keys() | new.nodes.keys()
    allowlist = read_allowlist(path, slugs)
    for entry in allowlist.unknown:
        message = f"{path}: neither build has {entry!r}.{did_you_mean(entry, slugs)}"
        if not allowlist.tools:
            raise TooldepsError(message)
        warn(message)
    return allowlist.tools


def lint_command(
    sources: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="SOURCE...",
            help="Catalogs, as for build, or one built folder. Default: the config's sources, "
            "or else the built folder.",
        ),
    ] = None,
    graph: GraphOption = None,
    tools: ToolsOption = None,
    ignore: Annotated[
        list[str] | None,
        typer.Option(metavar="CODE[:TOOL[:INPUT]]", help="Silence findings. Repeatable."),
    ] = None,
    provider: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME",
            help="Whose schema rules to check: openai, openai-strict, anthropic, gemini or mcp. "
            "Repeatable. Default: openai, anthropic and gemini.",
        ),
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Say what is wrong with a catalog or an allowlist. Exits 1 on a finding."""
    from tooldeps.config import load_config
    from tooldeps.review.allowlist import read_allowlist
    from tooldeps.review.lint.report import DEFAULT_PROVIDERS, check_options, lint_graph

    config = load_config()
    ignored = [*config.lint_ignore, *(ignore or ())]
    configured = DEFAULT_PROVIDERS if config.lint_providers is None else config.lint_providers
    check_options(ignored, provider or configured)
    loaded = _graph_to_lint(sources or (), graph, config)
    path = tools or config.tools
    allowlist = read_allowlist(path, loaded.nodes) if path else None
    with working("Checking the catalog"):
        report = lint_graph(
            loaded, allowlist=allowlist, ignore=ignored, providers=provider or configured
        )
    for pattern in report.unused_ignores if report.full_schemas else ():
        warn(f"ignoring {pattern!r} silences nothing")
    if as_json:
        say_json(report.to_dict())
    else:
        say_lines(report.lines())
    if report.findings:
        raise typer.Exit(1)


def _graph_to_lint(sources: Sequence[str], folder: Path | None, config: "Config") -> "Graph":
    from tooldeps.graph.read import load_graph

    if sources and folder:
        raise TooldepsError("Give sources or --graph, not both.")
    if len(sources) == 1 and is_built(Path(sources[0])):
        folder = Path(sources[0])
    if folder is None and (sources := sources or config.sources):
        return build_as_configured(sources, config).graph
    graph = load_graph(folder := folder or config.out)
    if not graph.tools:
        warn(
            f"{folder} has no tools.json, so descriptions and schemas were not checked. "
            "Run `tooldeps lint SOURCE` to check them too."
        )
    return graph


def is_built(folder: Path) -> bool:
    import os

    from tooldeps.graph.write import GRAPH_FILE

    # Unlike Path's, this test answers for a source too long to be a file name.
    return os.path.isfile(folder / GRAPH_FILE)  # noqa: PTH113


def build_as_configured(
    sources: Sequence[str],
    config: "Config",
    *,
    update: bool = False,
    mcp_lists: "SavedLists | None" = None,
) -> "BuildResult":
    """Build in memory. Only an update refetches and asks the model; lint replays its answers."""
    from tooldeps.builder.pipeline import BuildOptions, run_build
    from tooldeps.cli.progress import fetch_bars, progress_bar

    options = BuildOptions(
        rules=config.rules,
        versions=config.versions,
        traces=config.traces,
        observed=config.observed,
        answers=config.answers,
        model=config.model if update else None,
        refresh=update,
        save_answers=update,
        mcp_lists=mcp_lists,
        fork=True,
        cache="write" if update else "read",
    )
    result = run_build(sources, options, progress_bar, fetch_bars)
    for note in result.notes:
        warn(note)
    return result
