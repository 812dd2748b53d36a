"""The score on recorded conversations, as lines for a terminal."""

from collections import Counter
from collections.abc import Mapping, Sequence

from tooldeps.evaluate.conversations import ConversationReport, Flow, recall
from tooldeps.evaluate.guard_replay import Flagged
from tooldeps.evaluate.score_text import shortened

_MOST_LISTED = 20
_FLOW_ROWS = {"ids": "Ids", "all": "All values"}
_GUARD_ROWS = {"accepted": "Accepted calls", "failed": "Failed calls", "mistyped": "Mistyped ids"}


def conversation_lines(report: ConversationReport) -> list[str]:
    """What to mend first, then the tables, and last the totals."""
    absent = ", ".join(shortened(report.unknown_tools, 5))
    return [
        *_missed(report.flows),
        *_objections([each for each in report.guard.flagged if not each.failed]),
        *flow_table(report.flows),
        *guard_table(report.guard.counts),
        *[f"Called tools that the graph lacks ({len(report.unknown_tools)}): {absent}"]
        * bool(absent),
        f"Conversations: {report.conversations:,}, with {report.calls:,} calls",
    ]


def flow_table(flows: Sequence[Flow]) -> list[str]:
    rows = [
        _row(_FLOW_ROWS[name], counts["inputs"], counts["found"], counts["baseline"])
        for name, counts in recall(flows).items()
    ]
    return [_head("Flows", "Inputs", "Found", "By names alone"), *rows, ""]


def guard_table(counts: Mapping[str, Counter[str]]) -> list[str]:
    rows = [
        _row(_GUARD_ROWS[name], each["calls"], each["blocked"], each["warned"], each["baseline"])
        for name, each in counts.items()
    ]
    return [_head("Guard", "Calls", "Blocked", "Warned of", "With no graph"), *rows, ""]


def _head(title: str, whole: str, *parts: str) -> str:
    return f"{title:<16}{whole:>7}" + "".join(f"{part:>17}" for part in parts)


def _row(title: str, whole: int, *parts: int) -> str:
    shares = (f"{part:,} ({part / whole:.1%})" if whole else "-" for part in parts)
    return _head(title, f"{whole:,}", *shares)


def _missed(flows: Sequence[Flow]) -> list[str]:
    lines = [
        f"  {flow.count:>5}  {flow.tool} [{flow.input}] came from "
        f"{', '.join(shortened(flow.producers, 3))}; "
        f"linked to {', '.join(flow.linked) or 'nothing'}"
        for flow in sorted(flows, key=lambda flow: -flow.count)
        if not flow.found
    ]
    return _section("Flows that the graph misses", lines)


def _objections(flagged: Sequence[Flagged]) -> list[str]:
    groups: dict[tuple[str, str, str], list[str]] = {}
    for each in flagged:
        causes = ", ".join(shortened([f"{code} {name}".strip() for code, name in each.findings], 2))
        groups.setdefault((each.status, each.tool, causes), []).append(each.conversation)
    ranked = sorted(groups.items(), key=lambda pair: (pair[0][0] != "block", -len(pair[1])))
    lines = [
        f"  {len(names):>5}  {status:<5} {tool}: {causes} (first in {names[0]})"
        for (status, tool, causes), names in ranked
    ]
    return _section("Accepted calls that the guard objects to", lines)


def _section(title: str, lines: list[str]) -> list[str]:
    more = [f"  and {len(lines) - _MOST_LISTED} more; --json has them all"]
    shown = lines[:_MOST_LISTED] + more * (len(lines) > _MOST_LISTED)
    return [f"{title}, with how often", *shown, ""] if lines else []
