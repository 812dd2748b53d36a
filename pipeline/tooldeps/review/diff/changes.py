"""One difference between two builds, and how to say it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

Quote = Callable[[str], str]

# Kind -> (heading, sentence), in the order of a report. The kinds are stable.
KINDS = {
    "tool-removed": ("Tools removed", "was removed"),
    "tool-renamed": ("Tools renamed", "became {after}"),
    "operation-removed": ("Operations removed", "no longer has {before}"),
    "input-renamed": ("Inputs renamed", "is now spelt {after}"),
    "input-required": ("Inputs newly required", "is now required"),
    "operation-requires": ("Inputs newly required by an operation", "is now required for {after}"),
    "group-required": ("Choices newly required", "now needs at least one of {after}"),
    "input-retyped": ("Inputs retyped", "was {before} and is now {after}"),
    "input-removed": ("Inputs removed", "was removed"),
    "values-removed": ("Values removed", "no longer accepts {before}"),
    "values-restricted": ("Values restricted", "now accepts only {after}"),
    "producer-lost": ("Producers lost", "no longer comes from {before}"),
    "lookup-lost": ("Lookups lost", "can no longer be looked up with {before}"),
    "resolution-changed": ("Resolutions changed", "was {before} and is now {after}"),
    "output-moved": ("Output paths changed", "was at {before} and is now at {after}"),
    "with-changed": ("Lookup arguments changed", "came from {before} and now comes {after}"),
    "when-changed": ("Uses of lookups changed", "came from {before} and now does for {after}"),
    "tool-deprecated": ("Tools deprecated", "is now deprecated"),
    "effect-changed": ("Effects changed", "had the effect {before} and now has {after}"),
    "rule-stale": ("Rules gone stale", "{after}"),
    "tool-added": ("Tools added", "was added"),
    "operation-added": ("Operations added", "now has {after}"),
    "tool-undeprecated": ("Tools no longer deprecated", "is no longer deprecated"),
    "producer-gained": ("Producers gained", "now comes from {after}"),
    "input-added": ("Optional inputs added", "was added"),
    "input-optional": ("Inputs now optional", "is now optional"),
    "description-changed": ("Descriptions changed", "has a new description"),
}
_MOST_VALUES = 8


@dataclass(frozen=True, slots=True)
class Change:
    kind: str
    tool: str | None
    input: str | None = None  # dotted for a nested one, with `[]` for a list's items
    before: tuple[str, ...] = ()
    after: tuple[str, ...] = ()
    breaking: bool = False
    remark: str = ""  # our own words alone, never catalog text

    def sentence(self, quote: Quote = str) -> str:
        """Describe the change, passing every piece of catalog text through `quote`."""
        said = KINDS[self.kind][1].format(
            before=listed(self.before, quote), after=listed(self.after, quote)
        )
        subject = quote(self.tool) if self.tool is not None else ""
        if self.input is not None:
            subject += f": {quote(self.input)}"
        return f"{subject} {said}".lstrip() + (f" ({self.remark})" if self.remark else "")

    def to_dict(self) -> dict[str, Any]:
        return {
            "kind": self.kind,
            "tool": self.tool,
            "input": self.input,
            "before": self.before,
            "after": self.after,
            "breaking": self.breaking,
            "message": self.sentence(),
        }


def listed(values: tuple[str, ...], quote: Quote = str, most: int = _MOST_VALUES) -> str:
    shown = ", ".join(map(quote, values[:most]))
    return f"{shown} and {len(values) - most} more" if len(values) > most else shown
