"""A diff for a terminal, or for the body of a pull request."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby

from tooldeps.review.diff.changes import KINDS, Change
from tooldeps.review.diff.compare import Diff
from tooldeps.support.counting import counted
from tooldeps.support.quoting import visible

# GitHub refuses a body of more than 65,536 characters.
MAX_MARKDOWN_BYTES = 60_000
_MAX_QUOTED = 300
_ROOM_FOR_A_GROUP = 200  # its heading, and the line that counts what was left out


def summary(diff: Diff) -> list[str]:
    breaking = len(diff.breaking)
    tools = {
        "added": diff.tools("tool-added"),
        "removed": diff.tools("tool-removed"),
        "renamed": diff.renames,
        "deprecated": diff.tools("tool-deprecated"),
    }
    lines = ["No changes."]
    if diff.changes:
        lines = [
            f"{counted(breaking, 'breaking change')} and {len(diff.changes) - breaking} other.",
            f"Tools: {', '.join(f'{len(slugs)} {what}' for what, slugs in tools.items())}.",
        ]
    if diff.left_out:
        lines.append(f"Left out: {counted(diff.left_out, 'change')} to tools that are not in use.")
    if not diff.full_schemas:
        lines.append("Descriptions were not compared: that takes tools.json in both folders.")
    return lines


def _groups(diff: Diff) -> Iterator[tuple[bool, str, list[Change]]]:
    for (breaking, kind), group in groupby(diff.changes, lambda c: (c.breaking, c.kind)):
        changes = list(group)
        yield breaking, f"{KINDS[kind][0]} ({len(changes)})", changes


def diff_lines(diff: Diff) -> list[str]:
    lines = []
    for breaking, heading, changes in _groups(diff):
        lines.append(f"BREAKING: {heading}" if breaking else heading)
        lines += [*(f"  {change.sentence(visible)}" for change in changes), ""]
    return lines + summary(diff)


def code_span(text: str) -> str:
    """Quote text so that it cannot become markup, a link, a mention or "fixes #1"."""
    shown = visible(text)
    if len(shown) > _MAX_QUOTED:
        shown = shown[:_MAX_QUOTED] + "..."
    fence = "`" * (max(map(len, re.findall("`+", shown)), default=0) + 1)
    padding = " " if not shown or {shown[0], shown[-1]} & {"`", " "} else ""
    return f"{fence}{padding}{shown}{padding}{fence}"


def diff_markdown(diff: Diff, footer: Sequence[str] = ()) -> str:
    """Breaking changes in the open, the others folded, and all cut to fit a pull request."""
    head = ["## Catalog changes", "", " ".join(summary(diff)), ""]
    groups = list(_groups(diff))
    items = [[f"- {c.sentence(code_span)}" for c in changes] for _, _, changes in groups]
    room = MAX_MARKDOWN_BYTES - _size([*head, *footer]) - _ROOM_FOR_A_GROUP * len(groups)
    for wanted in (True, False):
        # Short lists go first, so that one long list cannot crowd out the others.
        peers = [n for n, group in enumerate(groups) if group[0] is wanted]
        for done, number in enumerate(sorted(peers, key=lambda n: _size(items[n]))):
            items[number] = _within(items[number], room // (len(peers) - done))
            room -= _size(items[number])
    body = []
    for (breaking, heading, changes), shown in zip(groups, items, strict=True):
        if len(shown) < len(changes):
            shown.append(f"- and {len(changes) - len(shown)} more; `tooldeps diff` lists them all")
        if breaking:
            body += [f"### Breaking: {heading}", "", *shown, ""]
        else:
            body += [f"<details><summary>{heading}</summary>", "", *shown, "", "</details>", ""]
    return "\n".join([*head, *body, *footer]).rstrip() + "\n"


def _size(lines: Sequence[str]) -> int:
    return sum(len(line.encode()) + 1 for line in lines)


def _within(lines: list[str], room: int) -> list[str]:
    for count, line in enumerate(lines):
        if (room := room - _size([line])) < 0:
            return lines[:count]
    return lines
