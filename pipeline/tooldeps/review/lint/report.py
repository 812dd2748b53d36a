"""Everything that is wrong with a catalog, less what a team has chosen to ignore."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from tooldeps.errors import TooldepsError, did_you_mean, require_one_of
from tooldeps.export.tools.provider_rules import PROVIDERS
from tooldeps.graph.model import Graph
from tooldeps.review.allowlist import Allowlist
from tooldeps.review.diff.changes import listed
from tooldeps.review.lint.findings import CODES, Fault, LintFinding, findings_of
from tooldeps.review.lint.graph_faults import allowlist_faults, cycle_faults, producer_faults
from tooldeps.review.lint.hint_faults import hint_faults
from tooldeps.review.lint.tool_faults import provider_faults
from tooldeps.support.counting import counted
from tooldeps.support.quoting import visible
from tooldeps.support.wildcards import wildcard_match

LINT_VERSION = 1
DEFAULT_PROVIDERS = ("openai", "anthropic", "gemini")
_MOST_PLACES, _MOST_DETAILS = 3, 6


@dataclass(frozen=True, slots=True)
class LintReport:
    findings: tuple[LintFinding, ...]
    silenced: int  # places
    unused_ignores: tuple[str, ...]
    full_schemas: bool  # without `tools.json`, descriptions and schemas are not checked

    def to_dict(self) -> dict[str, Any]:
        return {
            "formatVersion": LINT_VERSION,
            "findings": [finding.to_dict() for finding in self.findings],
            "silenced": self.silenced,
            "unusedIgnores": self.unused_ignores,
            "fullSchemas": self.full_schemas,
        }

    def lines(self) -> Iterator[str]:
        for finding in self.findings:
            yield visible(f"{finding.code}: {finding.message}")
            places = tuple(dict.fromkeys(map(str, finding.places)))
            yield f"  at:   {listed(places, visible, _MOST_PLACES)}"
            if finding.details:
                yield f"  with: {listed(finding.details, visible, _MOST_DETAILS)}"
            yield visible(f"  fix:  {finding.fix}")
            yield ""
        count = sum(len(finding.places) for finding in self.findings)
        total = f"{counted(len(self.findings), 'finding')} in {counted(count, 'place')}"
        silenced = f"; {counted(self.silenced, 'place')} silenced" if self.silenced else ""
        yield f"{total if count else 'No findings'}{silenced}."


def lint_graph(
    graph: Graph,
    *,
    allowlist: Allowlist | None = None,
    ignore: Sequence[str] = (),
    providers: Sequence[str] = DEFAULT_PROVIDERS,
) -> LintReport:
    """Check a catalog, or with an allowlist just the tools on it.

    An entry of `ignore` is `CODE`, `CODE:TOOL` or `CODE:TOOL:INPUT`, where `*` matches anything.
    """
    check_options(ignore, providers)
    faults = set(_faults(graph, allowlist, providers))
    silenced = {pattern: {f for f in faults if _silences(pattern, f)} for pattern in ignore}
    kept = faults.difference(*silenced.values())
    unused = tuple(pattern for pattern, matched in silenced.items() if not matched)
    return LintReport(tuple(findings_of(kept)), len(faults - kept), unused, bool(graph.tools))


def check_options(ignore: Sequence[str], providers: Sequence[str]) -> None:
    for pattern in ignore:
        code = pattern.partition(":")[0]
        if not any(wildcard_match(code, known) for known in CODES):
            hint = did_you_mean(code, CODES) or f" The codes are {', '.join(CODES)}."
            raise TooldepsError(f"Cannot ignore {pattern!r}: no lint code is {code!r}.{hint}")
    for provider in providers:
        require_one_of(PROVIDERS, provider, "provider")


def _faults(graph: Graph, allowlist: Allowlist | None, providers: Sequence[str]) -> Iterator[Fault]:
    tools = list(graph.tools.values())
    wanted = graph.nodes if allowlist is None else allowlist.tools
    for faults in (producer_faults(graph), cycle_faults(graph), hint_faults(tools)):
        yield from (fault for fault in faults if fault.place.tool in wanted)
    yield from provider_faults((tool for tool in tools if tool.slug in wanted), providers)
    if allowlist is not None:
        yield from allowlist_faults(graph, allowlist)


def _silences(pattern: str, fault: Fault) -> bool:
    parts = (fault.code, fault.place.tool, fault.place.input)
    return any(wildcard_match(pattern, ":".join(parts[:length])) for length in (1, 2, 3))
