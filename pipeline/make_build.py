"""What `make build` runs: choose a catalog, build it, validate it and score it."""

import argparse
import gc
import os
import sys
from dataclasses import replace
from pathlib import Path

from tooldeps.builder.pipeline import BuildOptions, protect_sources, run_build
from tooldeps.cli.build_summary import summary_lines
from tooldeps.cli.common import printable, say, say_lines, warn
from tooldeps.cli.progress import fetch_bars, progress_bar
from tooldeps.config import load_config
from tooldeps.errors import TooldepsError
from tooldeps.evaluate.golden import load_golden, validate
from tooldeps.evaluate.labels import read_labels
from tooldeps.evaluate.score_text import absent_line, headline, validation_lines
from tooldeps.evaluate.scoring import labels_apply, score
from tooldeps.graph.model import Graph
from tooldeps.graph.write import write_graph
from tooldeps.sources.defaults import default_sources
from tooldeps.sources.vendors import bundled_defaults

COMMITTED = Path("output")
ANSWERS = COMMITTED / "answers.jsonl"
KEYLESS_SOURCE = "google:workspace"


def choose_sources(catalog: str) -> list[str]:
    if not catalog:
        sources, reason = default_sources()
        say(reason)
        return list(sources)
    say(f"Using {catalog}, because CATALOG names it.")
    is_one = os.path.lexists(catalog) or catalog.startswith("mcp:")  # either may hold spaces
    names = [catalog] if is_one else catalog.split()
    return [str(Path(name).expanduser()) if name.startswith("~/") else name for name in names]


def is_committed_catalog(graph: Graph) -> bool:
    toolkits = {(tool.source, tool.toolkit) for tool in graph.tools.values()}
    return toolkits == {("composio", name) for name in bundled_defaults()["composio"]["toolkits"]}


def _is_composio(sources: list[str]) -> bool:
    return any("composio" in each.lower() for each in sources)


def choose_folder(graph: Graph, sources: list[str], out: str) -> Path:
    """Only the catalog that the committed artifacts describe may replace them."""
    if is_committed_catalog(graph):
        return Path(out).expanduser() if out else COMMITTED
    folder = COMMITTED / ("workspace" if sources == [KEYLESS_SOURCE] else "custom")
    if out and Path(out).resolve() == COMMITTED.resolve():
        raise TooldepsError(
            f"{COMMITTED} holds the committed artifacts of another catalog. "
            f"Leave OUT unset to write to {folder}."
        )
    return Path(out).expanduser() if out else folder


def make_build(catalog: str, out: str, label_files: list[Path]) -> int:
    gc.disable()  # nearly all that this process allocates lives until it exits
    config = load_config()
    sources = choose_sources(catalog)
    options = BuildOptions.from_config(config)
    # The answers name Composio's tools, so on any other catalog they would only cost time.
    if not options.answers and ANSWERS.is_file() and _is_composio(sources):
        options = replace(options, answers=ANSWERS, save_answers=False)
    result = run_build(sources, options, progress_bar, fetch_bars)
    folder = choose_folder(result.graph, sources, out)
    protect_sources(sources, folder)
    write_graph(result.graph, folder)
    for note in result.notes:
        warn(note)
    say_lines(summary_lines(result, folder))
    validation = validate(result.graph, load_golden(config.golden))
    say_lines(validation_lines(validation, brief=True))
    every_set = map(read_labels, [*label_files, *config.labels])
    fitting = [labels for labels in every_set if labels_apply(result.graph, labels)]
    for labels in fitting:
        report = score(result.graph, labels)
        say(f"{labels.name}: {headline(report)}")
        if report.absent:
            say(f"  {absent_line(report)}")
    if not fitting:
        say("No labels apply to this catalog, so it was not scored.")
    return 0 if validation.ok else 1


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--catalog", default="")
    parser.add_argument("--out", default="")
    parser.add_argument("--labels", type=Path, action="append", default=[])
    options = parser.parse_args()
    try:
        return make_build(options.catalog.strip(), options.out, options.labels)
    except TooldepsError as error:
        print(f"error: {printable(str(error))}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        print("error: interrupted; no file was left half-written", file=sys.stderr)
        return 130


if __name__ == "__main__":
    sys.exit(main())
