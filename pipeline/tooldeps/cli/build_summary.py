"""What `tooldeps build` says about a finished build."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

from tooldeps.builder.pipeline import BuildResult
from tooldeps.graph.model import Graph, Link
from tooldeps.inference.links import SURE
from tooldeps.support.counting import counted
from tooldeps.support.grouping import grouped

_MOST_TOOLKITS_NAMED = 6


def summary_record(
    result: BuildResult, folder: Path, outdated: Sequence[Path] | None = None
) -> dict[str, Any]:
    """`outdated` is None after a build that wrote, and a list after a check."""
    graph, catalog = result.graph, result.catalog
    resolutions = Counter(
        requirement.resolution
        for precondition in graph.preconditions.values()
        for requirement in precondition.required
    )
    edges = {(link.producer, link.consumer) for link in graph.links}
    edges.update((ordering.before, ordering.after) for ordering in graph.orderings)
    return {
        "out": str(folder),
        "outdated": None if outdated is None else [path.name for path in outdated],
        "toolsRead": len(catalog.tools) + len(catalog.set_aside),
        "toolsKept": len(catalog.tools),
        "setAside": [asdict(tool) for tool in catalog.set_aside],
        "toolkits": sorted({node.toolkit for node in graph.nodes.values()}),
        "edges": len(edges),
        "openInputs": result.model.open if result.model else _unsure_inputs(result.graph),
        "toolkitsWithNoOutputs": _without_paths(result.graph),
        "requiredInputs": {name: resolutions[name] for name in ("tool", "tool_or_user", "user")},
        "warnings": result.warnings,
        "staleRules": graph.stale_rules,
        "rules": [effect.to_dict() for effect in result.rule_effects],
        "traces": result.traces and result.traces.to_dict(),
        "observed": result.observed and result.observed.to_dict(),
        "llm": result.model and result.model.to_dict(),
        "example": [
            {"from": link.producer, "to": link.consumer, "input": link.input}
            for link in _example_chain(graph)
        ],
    }


def summary_lines(
    result: BuildResult, folder: Path, outdated: Sequence[Path] | None = None
) -> list[str]:
    record = summary_record(result, folder, outdated)
    inputs = record["requiredInputs"]
    lines = [
        f"Tools: {record['toolsRead']:,} read, {record['toolsKept']:,} kept, "
        f"{len(record['setAside']):,} set aside ({_toolkit_names(record['toolkits'])})",
        f"Edges: {record['edges']:,}",
        f"Required inputs: {inputs['tool']:,} from a tool, {inputs['user']:,} from the user, "
        f"{inputs['tool_or_user']:,} from either",
        *(report.summary() for report in (result.traces, result.observed, result.model) if report),
        *(line for effect in result.rule_effects for line in effect.lines()),
    ]
    if open_inputs := record["openInputs"]:
        # Without the questions at hand, only the inputs that have no sure link are counted.
        count = "at least " * (not result.model) + counted(open_inputs, "input")
        advice = (
            "Give the file of questions to a model, and its reply to --replies FILE"
            if result.questions
            else "Write the questions with --questions FILE, or ask with --llm MODEL"
        )
        lines.append(f"Open: {count} that a model could settle. {advice}")
    if unread := record["toolkitsWithNoOutputs"]:
        lines.append(
            f"No declared result can be read in {_toolkit_names(unread)}, so links have no "
            "outputPath. `tooldeps observe` or --traces gives them"
        )
    if chain := record["example"]:
        lines.append(f"Example: {chain[0]['from']}")
        lines.extend(f"  gives {step['input']} to {step['to']}" for step in chain)
    return [*lines, _outcome(folder, outdated)]


def _unsure_inputs(graph: Graph) -> int:
    """Those that look like references, and have no link that is nearly sure."""
    sure = {
        (k.consumer, k.input)
        for k in (*graph.links, *graph.self_lookups)
        if (k.probability or 1) >= SURE
    }
    readings = (
        (slug, each) for slug, tool in graph.preconditions.items() for each in tool.readings
    )
    return len({(slug, r.input) for slug, r in readings if r.kind in ("opaque", "known")} - sure)


def _without_paths(graph: Graph) -> list[str]:
    """Toolkits whose inferred links have no path, or hardly any. A rule may give a few."""
    found = grouped((graph.nodes[k.producer].toolkit, bool(k.output_path)) for k in graph.links)
    return [toolkit for toolkit, paths in sorted(found.items()) if 10 * sum(paths) < len(paths)]


def _toolkit_names(toolkits: Sequence[str]) -> str:
    if len(toolkits) > _MOST_TOOLKITS_NAMED:
        return f"{len(toolkits):,} toolkits"
    return ", ".join(toolkits)


def _outcome(folder: Path, outdated: Sequence[Path] | None) -> str:
    if outdated is None:
        return f"Wrote graph.json, preconditions.json and tools.json to {folder}"
    if outdated:
        names = ", ".join(map(str, outdated))
        return f"Missing or out of date: {names}. Run the same command without --check."
    return f"The artifacts in {folder} are current."


def _example_chain(graph: Graph) -> tuple[Link, ...]:
    """A short, confident chain of lookups that is complete: its first tool needs no other."""
    needed = {
        slug: [need.name for need in precondition.required if need.resolution == "tool"]
        for slug, precondition in graph.preconditions.items()
    }
    best = [link for link in graph.links if link.rank == 1 and link.input_path is None]
    lookups = {
        link.consumer: link
        for link in best
        if needed[link.consumer] == [link.input] and graph.nodes[link.producer].read_only
    }
    first = {slug: link for slug, link in lookups.items() if not needed[link.producer]}
    chains: list[tuple[Link, ...]] = [
        (first[link.producer], link)
        for link in best
        if link.producer in first
        and graph.nodes[link.producer].read_only
        and link.input != first[link.producer].input
        and set(needed[link.consumer]) == {link.input, first[link.producer].input}
    ]
    chains = chains or [(link,) for link in first.values() or best]
    return max(chains, key=lambda chain: sum(link.confidence for link in chain), default=())
