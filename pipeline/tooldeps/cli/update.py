"""`tooldeps update`."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Argument, Option

from tooldeps.cli.common import JsonOption, say_json, say_lines
from tooldeps.cli.review import ToolsOption, build_as_configured, is_built, used_tools
from tooldeps.errors import TooldepsError

if TYPE_CHECKING:
    from tooldeps.evaluate.labels import Labels
    from tooldeps.graph.model import Graph

_MOST_REPORTED_LINES = 20


def update_command(
    sources: Annotated[
        list[str] | None,
        Argument(metavar="SOURCE...", help="As for build. Default: the config's."),
    ] = None,
    out: Annotated[
        Path | None,
        Option(metavar="DIR", help="The folder to update. Default: the config's, or else output."),
    ] = None,
    golden: Annotated[
        Path | None,
        Option(metavar="FILE", help="A golden set. Default: the config's, or the bundled one."),
    ] = None,
    labels: Annotated[
        list[Path] | None,
        Option(metavar="FILE", help="Labels to score against. Repeatable. Default: the config's."),
    ] = None,
    tools: ToolsOption = None,
    report: Annotated[
        Path | None, Option(metavar="FILE", help="Also write the diff here, as Markdown.")
    ] = None,
    descriptions: Annotated[
        bool, Option("--descriptions", help="Put the catalog's descriptions in graph.json.")
    ] = False,
    as_json: JsonOption = False,
) -> None:
    """Refetch, rebuild, validate, score and diff. Exits 1, keeping the old files, if invalid."""
    from tooldeps.builder.pipeline import protect_sources
    from tooldeps.config import load_config
    from tooldeps.evaluate.golden import load_golden, validate
    from tooldeps.evaluate.labels import read_labels
    from tooldeps.evaluate.score_text import validation_lines
    from tooldeps.graph.model import Graph
    from tooldeps.graph.read import load_graph
    from tooldeps.graph.write import render_artifacts
    from tooldeps.review.diff.compare import diff_graphs
    from tooldeps.review.diff.diff_text import diff_lines, diff_markdown
    from tooldeps.sources.mcp_lists import SavedLists
    from tooldeps.storage.files import write_atomically

    config = load_config()
    folder = out or config.out
    chosen = sources or config.sources or _default_sources()
    protect_sources(chosen, folder)
    # Everything that can be wrong on disk is read before anything is fetched.
    golden_set = load_golden(golden or config.golden)
    labelled = {path: read_labels(path) for path in labels or config.labels}
    old = load_graph(folder) if is_built(folder) else Graph(())
    lists = SavedLists.to_collect(config.mcp_lists) if config.mcp_lists else None
    built = build_as_configured(chosen, config, update=True, mcp_lists=lists)

    diff = diff_graphs(old, built.graph, used=used_tools(tools or config.tools, old, built.graph))
    validation = validate(built.graph, golden_set)
    scores = _scores(labelled, old, built.graph)
    checks = [*validation_lines(validation, brief=True), *map(_score_line, scores)]
    verdict = "Updated" if validation.ok else "Validation failed, so nothing was written to"

    artifacts = render_artifacts(built.graph, descriptions=descriptions) if validation.ok else {}
    files: dict[Path, Any] = {folder / name: text for name, text in artifacts.items()}
    if lists and validation.ok:
        files |= lists.files()
    if report:
        footer = _footer({"Checks": checks, "Build warnings": built.notes})
        files[report] = diff_markdown(diff, footer)
    write_atomically(files)

    if as_json:
        records = {"validation": validation.to_dict(), "scores": scores, "diff": diff.to_dict()}
        say_json({"written": validation.ok, **records})
    else:
        say_lines([*diff_lines(diff), *checks, f"{verdict} {folder}."])
    if not validation.ok:
        raise typer.Exit(1)


def _default_sources() -> Sequence[str]:
    """Never the stand-in for a missing key: it would replace the graph with another catalog's."""
    from tooldeps.sources.defaults import default_sources

    sources = default_sources().sources
    if any(source.startswith("google:") for source in sources):
        raise TooldepsError(
            "Nothing to update from. Name a SOURCE (with make: CATALOG=path), set `sources` in "
            "tooldeps.toml, or set COMPOSIO_API_KEY."
        )
    return sources


def _scores(labelled: dict[Path, "Labels"], old: "Graph", new: "Graph") -> list[dict[str, Any]]:
    from tooldeps.evaluate.scoring import labels_apply, score

    def f1(graph: "Graph", labels: "Labels") -> float | None:
        return round(score(graph, labels).overall.f1, 1) if labels_apply(graph, labels) else None

    return [
        {"labels": path.name, "f1Before": f1(old, labels), "f1": f1(new, labels)}
        for path, labels in labelled.items()
    ]


def _score_line(score: dict[str, Any]) -> str:
    if score["f1"] is None:
        return f"{score['labels']}: not scored, as the catalog lacks most of its tools"
    before = "" if score["f1Before"] is None else f" (was {score['f1Before']})"
    return f"{score['labels']}: F1 {score['f1']}{before}"


def _footer(sections: dict[str, list[str]]) -> list[str]:
    from tooldeps.review.diff.diff_text import code_span

    lines = []
    for heading, items in sections.items():
        shown = [f"- {code_span(item.strip())}" for item in items[:_MOST_REPORTED_LINES]]
        if len(items) > len(shown):
            shown.append(f"- and {len(items) - len(shown)} more")
        lines += [f"### {heading}", "", *shown, ""] if items else []
    return lines
