"""Validations and scores as lines for a terminal."""

from collections.abc import Mapping, Sequence
from typing import Any

from tooldeps.evaluate.figures import Report, Score
from tooldeps.evaluate.golden import Validation

_MARKS = {"passed": "ok  ", "failed": "FAIL", "skipped": "skip"}


def validation_lines(validation: Validation, *, brief: bool = False) -> list[str]:
    """Every check, or if `brief` only the failures, and then the totals."""
    lines = []
    for check in validation.checks:
        if check.status == "failed" or (check.status == "passed" and not brief):
            lines.append(f"{_MARKS[check.status]} {check.name}")
            lines.extend(f"       {detail}" for detail in shortened(check.details, 10))
    skipped = [check.details[0] for check in validation.checks if check.status == "skipped"]
    if not brief:
        lines += [
            f"{_MARKS['skipped']} {skipped.count(reason)} of the must-have edges: {reason}"
            for reason in dict.fromkeys(skipped)
        ]
    totals = f"Golden set: {validation.count('passed')} passed, {validation.count('failed')} failed"
    return [*lines, totals + (f", {len(skipped)} for other toolkits skipped" if skipped else "")]


def headline(report: Report) -> str:
    overall = report.overall
    line = (
        f"{len(report.cases)} {report.kind}: precision {overall.precision:.1f}, "
        f"recall {overall.recall:.1f}, F1 {overall.f1:.1f}"
    )
    if report.kind == "inputs":
        line += (
            f", first right {report.first_right:.1f}, lookup or user {report.lookup_or_user:.1f}, "
            f"resolution {report.resolution:.1f}"
        )
        if (error := report.calibration_error) is not None:
            line += f", calibration error {error:.3f}"
    return line


def absent_line(report: Report) -> str:
    fate = "left out of the scores" if report.kind == "inputs" else "counted as misses"
    names = ", ".join(shortened(report.absent, 5))
    return f"Labelled tools that the graph lacks, {fate} ({len(report.absent)}): {names}"


def miss_lines(report: Report) -> list[str]:
    return [_miss_line(miss) for miss in report.misses()]


def score_lines(report: Report) -> list[str]:
    """The misses, the tables, and last the headline."""
    misses = miss_lines(report)
    catalogs = {name: part.overall for name, part in report.by_catalog().items()}
    apart = {name: part.overall for name, part in report.by_requirement().items()}
    return [
        *([f"Misses ({len(misses)})", *misses, ""] if misses else []),
        *_table("Matcher", report.by_matcher()),
        *_table("Confidence", report.by_tier()),
        *_table("Catalog", catalogs),
        *_table("Inputs", apart if "optional" in apart else {}),
        *([absent_line(report)] if report.absent else []),
        *_table("Tasks", {"by need": report.by_need} if report.by_need else {}),
        headline(report),
    ]


def shortened(items: Sequence[str], most: int) -> list[str]:
    return [*items[:most], f"and {len(items) - most} more"] if len(items) > most else list(items)


def _table(title: str, scores: Mapping[str, Score]) -> list[str]:
    if not scores:
        return []
    width = max(map(len, [title, *scores]))
    rows = [
        f"{name:<{width}}  {s.links:>5}  {s.precision:>9.1f}  {s.recall:>6.1f}  {s.f1:>5.1f}"
        for name, s in scores.items()
    ]
    return [f"{title:<{width}}  Links  Precision  Recall     F1", *rows, ""]


def _miss_line(miss: Mapping[str, Any]) -> str:
    place = miss["tool"] + (f" [{miss['input']}]" if miss["input"] else "")
    if miss["kind"] == "wrong":
        detail = f"{miss['producer']} ({miss['matchType']}, {miss['confidence']:.2f})"
    elif miss["kind"] == "missing":
        detail = ", ".join(shortened(miss["expected"], 3))
    else:
        detail = f"{miss['resolved'] or 'not a required input'}, labelled {miss['labelled']}"
    return f"  {miss['kind']:<10} {place}: {detail}"
