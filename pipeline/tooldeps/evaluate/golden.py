"""The golden set: edges that a graph must have, and shapes that it must not."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from pydantic import Field

from tooldeps.catalog import Effect
from tooldeps.errors import did_you_mean
from tooldeps.graph.model import Graph
from tooldeps.storage.files import bundled_path, read_text
from tooldeps.storage.records import Strict, checked
from tooldeps.storage.versions import require_version
from tooldeps.storage.yaml12 import parse_yaml

GOLDEN_VERSION = 1
_MAX_BYTES = 2**20


class GoldenEdge(Strict):
    producer: str = Field(alias="from")
    consumer: str = Field(alias="to")
    input: str | None = None


class MustHave(Strict):
    toolkit: str | None = None
    prefix: str = ""
    edges: list[GoldenEdge]


class MustNotHave(Strict):
    self_edges: bool = False
    heuristic_edges_on: tuple[str, ...] = ()
    cross_toolkit_edges: bool = False
    destructive_fan_out_over: int | None = None


class Golden(Strict):
    version: Literal[1]
    must_have: tuple[MustHave, ...] = ()
    must_not_have: MustNotHave = MustNotHave()


@dataclass(frozen=True, slots=True)
class Check:
    name: str
    status: Literal["passed", "failed", "skipped"]
    details: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Validation:
    checks: tuple[Check, ...]

    @property
    def ok(self) -> bool:
        return not self.count("failed")

    def count(self, status: str) -> int:
        return sum(check.status == status for check in self.checks)

    def to_dict(self) -> dict[str, Any]:
        return {
            "ok": self.ok,
            **{status: self.count(status) for status in ("passed", "failed", "skipped")},
            "checks": [
                {"name": check.name, "status": check.status, "details": check.details}
                for check in self.checks
            ],
        }


def load_golden(path: Path | None = None) -> Golden:
    """Read a golden set, by default the bundled one."""
    path = path or bundled_path("eval/golden.yaml")
    document = next(iter(parse_yaml(read_text(path, _MAX_BYTES), str(path))), None)
    require_version(document, GOLDEN_VERSION, str(path), key="version")
    return checked(Golden, document, f"{path}: not a golden set")


def validate(graph: Graph, golden: Golden) -> Validation:
    wanted = [check for group in golden.must_have for check in _must_have(graph, group)]
    return Validation((*wanted, *_must_not_have(graph, golden.must_not_have)))


def _verdict(name: str, faults: list[str]) -> Check:
    return Check(name, "failed" if faults else "passed", tuple(faults))


def _must_have(graph: Graph, group: MustHave) -> Iterator[Check]:
    applies = group.toolkit is None or any(
        node.toolkit == group.toolkit and node.slug.startswith(group.prefix)
        for node in graph.nodes.values()
    )
    spelling = f" with tools named {group.prefix}*" if group.prefix else ""
    for edge in group.edges:
        name = f"{edge.producer} -> {edge.consumer}" + (f" [{edge.input}]" if edge.input else "")
        if applies:
            yield _verdict(name, _edge_faults(graph, edge))
        else:
            yield Check(name, "skipped", (f"the graph has no {group.toolkit} toolkit{spelling}",))


def _edge_faults(graph: Graph, edge: GoldenEdge) -> list[str]:
    if absent := [slug for slug in (edge.producer, edge.consumer) if slug not in graph.nodes]:
        return [f"no tool is named {slug}.{did_you_mean(slug, graph.nodes)}" for slug in absent]
    producers = [link.producer for link in graph.links_into(edge.consumer, edge.input)]
    if edge.input is None:
        producers += [order.before for order in graph.orderings if order.after == edge.consumer]
    if edge.producer in producers:
        return []
    return [f"the edge is missing; the graph offers {', '.join(producers) or 'no producer'}"]


def _must_not_have(graph: Graph, forbidden: MustNotHave) -> Iterator[Check]:
    nodes = graph.nodes
    edges = sorted(
        {(link.producer, link.consumer) for link in graph.links}
        | {(ordering.before, ordering.after) for ordering in graph.orderings}
    )
    if forbidden.self_edges:
        # Another operation may feed a tool, and so may a call that leaves the input out.
        circular = {
            link.consumer
            for link in graph.self_lookups
            if not (link.with_arguments or link.input_path)  # a nested value may be optional
            and link.input in nodes[link.consumer].required
        }
        circular.update(a for a, b in edges if a == b)
        yield _verdict("no self edge", [f"{slug} -> {slug}" for slug in sorted(circular)])
    if generic := forbidden.heuristic_edges_on:
        yield _verdict(
            f"no heuristic edge on {', '.join(generic)}",
            [
                f"{link.producer} -> {link.consumer} [{link.input}]"
                for link in graph.links
                if link.match_type == "heuristic" and link.input.lower() in generic
            ],
        )
    if forbidden.cross_toolkit_edges:
        yield _verdict(
            "no cross-toolkit edge",
            [f"{a} -> {b}" for a, b in edges if nodes[a].toolkit != nodes[b].toolkit],
        )
    if (most := forbidden.destructive_fan_out_over) is not None:
        fan_out = Counter(a for a, _ in edges if nodes[a].effect is Effect.DELETE)
        yield _verdict(
            f"no destructive tool with more than {most} outgoing edges",
            [f"{slug} has {count}" for slug, count in fan_out.items() if count > most],
        )
