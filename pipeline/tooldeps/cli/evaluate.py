"""`tooldeps validate` and `tooldeps eval`."""

from pathlib import Path
from typing import Annotated

import typer

from tooldeps.cli.common import GraphOption, JsonOption, graph_folder, say_json, say_lines, warn
from tooldeps.cli.progress import working
from tooldeps.errors import TooldepsError


def validate_command(
    graph: GraphOption = None,
    golden: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Default: the config's, or else the bundled one."),
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Check a built graph against a golden set. Exits 1 if a check fails."""
    from tooldeps.config import load_config
    from tooldeps.evaluate.golden import load_golden, validate
    from tooldeps.evaluate.score_text import validation_lines
    from tooldeps.graph.read import load_graph

    expected = load_golden(golden or load_config().golden)
    validation = validate(load_graph(graph_folder(graph)), expected)
    if as_json:
        say_json(validation.to_dict())
    else:
        say_lines(validation_lines(validation))
    if not validation.ok:
        raise typer.Exit(1)


def _configured_labels() -> Path:
    from tooldeps.config import load_config

    paths = load_config().labels
    if len(paths) != 1:
        choices = f", such as {' or '.join(map(str, paths))}" if paths else ""
        raise TooldepsError(f"Name the LABELS file to score against{choices}.")
    return paths[0]


def _eval_conversations(path: Path, folder: Path, min_f1: float, as_json: bool) -> None:
    from tooldeps.conversations.recorded import read_recordings
    from tooldeps.evaluate.conversation_text import conversation_lines
    from tooldeps.evaluate.conversations import score_conversations
    from tooldeps.graph.read import load_graph

    graph = load_graph(folder)
    try:
        recordings = read_recordings([path])
    except TooldepsError as error:
        raise TooldepsError(
            f"{error}. It is neither an input label (with `tool` and `inputs`), a task label "
            "(with `target_tool` and `required_prior_tools`) nor a recorded conversation."
        ) from None
    if min_f1:
        raise TooldepsError(f"--min-f1 needs labels, and {path} holds recorded conversations.")
    with working("Replaying the conversations"):
        report = score_conversations(graph, recordings)
    if as_json:
        say_json(report.to_dict())
    else:
        say_lines(conversation_lines(report))
    for warning in report.warnings:
        warn(warning)


def eval_command(
    labels: Annotated[
        Path | None,
        typer.Argument(
            metavar="FILE",
            help="Labels, or a file or folder of recorded conversations. Default: the config's.",
        ),
    ] = None,
    graph: GraphOption = None,
    min_f1: Annotated[
        float,
        typer.Option(min=0, metavar="PERCENT", help="Exit 1 below this F1. 0.9 is read as 90."),
    ] = 0,
    as_json: JsonOption = False,
) -> None:
    """Score a built graph against labels or recorded conversations, and list the misses."""
    from tooldeps.evaluate.labels import holds_labels, read_labels
    from tooldeps.evaluate.score_text import score_lines
    from tooldeps.evaluate.scoring import score
    from tooldeps.graph.read import load_graph

    path = labels or _configured_labels()
    if not holds_labels(path):
        _eval_conversations(path, graph_folder(graph), min_f1, as_json)
        return
    report = score(load_graph(graph_folder(graph)), read_labels(path))
    if as_json:
        say_json(report.to_dict())
    else:
        say_lines(score_lines(report))
    # Read as a percentage, a fraction would make a gate that never fails.
    least = round(100 * min_f1, 6) if min_f1 < 1 else min_f1
    if round(f1 := (report.by_need or report.overall).f1, 1) < least:
        warn(f"F1 {f1:.1f} is below the minimum of {least:g}")
        raise typer.Exit(1)
