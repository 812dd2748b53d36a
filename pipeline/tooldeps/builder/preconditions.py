"""Says of each required input whether it comes from a tool, the user, or either."""

from collections.abc import Sequence
from typing import cast

from tooldeps.analysis.inputs.need import Nature
from tooldeps.catalog import Resolution
from tooldeps.graph.model import Input, Link, Requirement
from tooldeps.matchers.rules.rule_file import Rule
from tooldeps.matchers.toolkit_pass import Reference


def resolve_input(
    entry: Input, references: Sequence[Reference], links: Sequence[Link], rule: Rule | None
) -> Requirement:
    if rule:
        resolution = cast(Resolution, rule.value)
        reason = rule.reason or "A rule says so."
    elif links:
        resolution, reason = _with_producers(references, links)
    else:
        resolution, reason = _without_producers(references)
    candidates = tuple(link.producer for link in links)
    return Requirement(entry.name, entry.type, resolution, reason, candidates)


def _with_producers(
    references: Sequence[Reference], links: Sequence[Link]
) -> tuple[Resolution, str]:
    best = links[0]
    if _opaque(references):
        return "tool", f"An opaque value; {best.producer} yields it."
    if best.input_path:
        return "tool_or_user", f"The user gives it, and {best.producer} yields {best.input_path}."
    return "tool_or_user", f"The user may know it, and {best.producer} can look it up."


def _without_producers(references: Sequence[Reference]) -> tuple[Resolution, str]:
    if _opaque(references):
        return "tool", "An opaque value that no tool in this catalog is known to yield."
    natures = {reference.nature for reference in references if reference.path is None}
    if Nature.SCOPE in natures:
        return "user", "It says who or where the call is about, which the user states."
    if Nature.NEW in natures:
        return "user", "The caller chooses it; there is nothing to look up yet."
    return "user", "Content or a choice; no tool is known to yield it."


def _opaque(references: Sequence[Reference]) -> bool:
    return any(each.required and each.nature is Nature.OPAQUE for each in references)
