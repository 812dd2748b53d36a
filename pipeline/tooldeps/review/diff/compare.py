"""What changed between two builds, and which of it breaks a caller."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from tooldeps.chains.jobs import looks_up
from tooldeps.chains.needs import prerequisites
from tooldeps.graph.model import Graph, Link
from tooldeps.review.diff.changes import KINDS, Change
from tooldeps.review.diff.input_changes import input_changes
from tooldeps.review.diff.operation_changes import link_changes, operation_changes
from tooldeps.review.diff.renames import Rename, find_renames
from tooldeps.review.opaque_inputs import opaque_inputs
from tooldeps.support.grouping import grouped

DIFF_VERSION = 1


@dataclass(frozen=True, slots=True)
class Diff:
    changes: tuple[Change, ...]  # breaking ones first
    renames: tuple[Rename, ...]
    full_schemas: bool  # both builds had `tools.json`
    left_out: int = 0  # changes to tools that the team does not use

    @property
    def breaking(self) -> list[Change]:
        return [change for change in self.changes if change.breaking]

    def tools(self, kind: str) -> list[str | None]:
        return [change.tool for change in self.changes if change.kind == kind]

    def to_dict(self) -> dict[str, Any]:
        return {
            "formatVersion": DIFF_VERSION,
            "breaking": [change.to_dict() for change in self.breaking],
            "added": self.tools("tool-added"),
            "removed": self.tools("tool-removed"),
            "renamed": [
                {
                    "from": rename.old,
                    "to": rename.new,
                    "confidence": rename.confidence,
                    "existing": rename.existing,
                    "reason": rename.reason,
                }
                for rename in self.renames
            ],
            "deprecated": self.tools("tool-deprecated"),
            "other": [change.to_dict() for change in self.changes if not change.breaking],
            "fullSchemas": self.full_schemas,
            "leftOut": self.left_out,
        }


def diff_graphs(old: Graph, new: Graph, *, used: Collection[str] | None = None) -> Diff:
    """Compare two builds; with `used`, only those tools and their prerequisites."""
    renames = find_renames(old, new)
    successors = {rename.old: rename.new for rename in renames}
    pairs = [(slug, successors.get(slug, slug)) for slug in old.nodes]
    owned = [(change.tool, change) for change in _tool_changes(old, new, renames)]
    owned += [
        (was, change)
        for was, now in pairs
        if now in new.nodes
        for change in _changes_within(old, was, new, now, successors)
    ]
    scope = None if used is None else _scope(old, new, used, successors)
    kept = {c for tool, c in owned if scope is None or tool is None or tool in scope}
    return Diff(
        tuple(sorted(kept, key=_report_order)),
        tuple(rename for rename in renames if scope is None or rename.old in scope),
        full_schemas=bool(old.tools and new.tools),
        left_out=len({change for _, change in owned} - kept),
    )


_KIND_ORDER = {kind: position for position, kind in enumerate(KINDS)}


def _report_order(change: Change) -> tuple[Any, ...]:
    place = (change.tool or "", change.input or "")
    return (not change.breaking, _KIND_ORDER[change.kind], *place, change.sentence())


def _scope(old: Graph, new: Graph, used: Iterable[str], successors: Mapping[str, str]) -> set[str]:
    """The used tools, and the chains that `needs` recommends for them before and after."""
    return {
        tool
        for slug in used
        for graph, name in ((old, slug), (new, successors.get(slug, slug)))
        if name in graph.nodes
        for tool in prerequisites(graph, name)
        # A successor that existed before has changes of its own, which the team never saw.
        if tool != name or name == slug
    }


def _tool_changes(old: Graph, new: Graph, renames: list[Rename]) -> Iterator[Change]:
    for slug in old.nodes.keys() - new.nodes.keys() - {rename.old for rename in renames}:
        remark = "it was deprecated" if old.nodes[slug].deprecated else ""
        yield Change("tool-removed", slug, breaking=True, remark=remark)
    for rename in renames:
        remark = f"{rename.sureness}, {rename.confidence:.2f}"
        remark += "; it existed before" if rename.existing else ""
        yield Change("tool-renamed", rename.old, None, (), (rename.new,), True, remark)
    for slug in new.nodes.keys() - old.nodes.keys() - {rename.new for rename in renames}:
        yield Change("tool-added", slug)
    for rule in set(new.stale_rules) - set(old.stale_rules):
        yield Change("rule-stale", None, after=(rule,))


def _changes_within(
    old: Graph, was: str, new: Graph, now: str, successors: Mapping[str, str]
) -> Iterator[Change]:
    before, after = old.nodes[was], new.nodes[now]
    if after.deprecated and not before.deprecated:
        yield Change("tool-deprecated", now)
    if before.deprecated and not after.deprecated and was == now:
        yield Change("tool-undeprecated", now)
    if before.effect != after.effect:
        yield Change("effect-changed", now, None, (before.effect.value,), (after.effect.value,))
    if was == now and was in old.tools and now in new.tools:
        texts = {tuple(graph.tools[now].description.split()) for graph in (old, new)}
        if len(texts) > 1:
            yield Change("description-changed", now)
    of_inputs = list(input_changes(old, was, new, now))
    yield from of_inputs
    yield from operation_changes(before, after, of_inputs)
    yield from _resolution_changes(old, was, new, now)
    for input in {i.name for i in before.inputs} & {i.name for i in after.inputs}:
        had = grouped(
            (successors.get(k.producer, k.producer), k) for k in old.links_into(was, input)
        )
        has = grouped((link.producer, link) for link in new.links_into(now, input))
        yield from _producer_changes(old, new, now, input, had, has)


def _resolution_changes(old: Graph, was: str, new: Graph, now: str) -> Iterator[Change]:
    before = {required.name: required.resolution for required in old.preconditions[was].required}
    for required in new.preconditions[now].required:
        if (earlier := before.get(required.name, required.resolution)) != required.resolution:
            yield Change(
                "resolution-changed", now, required.name, (earlier,), (required.resolution,)
            )


def _readers(graph: Graph, producers: Mapping[str, list[Link]]) -> tuple[str, ...]:
    reading = (links for links in producers.values() if any(looks_up(graph, k) for k in links))
    return tuple(links[0].producer for links in reading)


def _producer_changes(
    old: Graph,
    new: Graph,
    tool: str,
    input: str,
    had: Mapping[str, list[Link]],
    has: Mapping[str, list[Link]],
) -> Iterator[Change]:
    """Producers are keyed by their names in the new build, so that a rename is no loss."""
    if not (had or has):
        return
    vital = any(each.name == input for each in opaque_inputs(new, tool))
    lost = tuple(links[0].producer for slug, links in had.items() if slug not in has)
    readers = _readers(old, had)
    if vital and readers and has and not _readers(new, has):
        remark = "only tools that write yield it"
        yield Change("lookup-lost", tool, input, readers, tuple(has), True, remark)
    elif lost:
        remark = "" if has else "nothing yields it now"
        yield Change("producer-lost", tool, input, lost, tuple(has), vital and not has, remark)
    if gained := tuple(slug for slug in has if slug not in had):
        yield Change("producer-gained", tool, input, after=gained)
    for slug in had.keys() & has.keys():
        yield from link_changes(slug, had[slug], has[slug])
