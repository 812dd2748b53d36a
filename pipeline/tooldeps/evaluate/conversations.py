"""Scoring a graph and its guard on recorded conversations, which need no labels."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from tooldeps.conversations.recorded import Recordings
from tooldeps.errors import TooldepsError
from tooldeps.evaluate.flows import Argument, arguments_of
from tooldeps.evaluate.guard_replay import GuardReplay
from tooldeps.graph.model import Graph
from tooldeps.language.lexicon import KEYS
from tooldeps.language.words import terms
from tooldeps.results.values import leaves, text_of

_BASELINE_PRODUCERS = 3


@dataclass(frozen=True, slots=True)
class Flow:
    """An input whose values mostly came from earlier results."""

    tool: str
    input: str
    is_id: bool
    count: int
    producers: tuple[str, ...]  # the most frequent first
    linked: tuple[str, ...]
    guessed: tuple[str, ...]  # by the baseline

    @property
    def found(self) -> bool:
        return not set(self.linked).isdisjoint(self.producers)

    @property
    def found_by_baseline(self) -> bool:
        return not set(self.guessed).isdisjoint(self.producers)

    def to_dict(self) -> dict[str, Any]:
        return {
            "tool": self.tool,
            "input": self.input,
            "id": self.is_id,
            "count": self.count,
            "found": self.found,
            "producers": list(self.producers),
            "linked": list(self.linked),
        }


@dataclass(slots=True)
class ConversationReport:
    conversations: int
    calls: int
    guard: GuardReplay
    flows: list[Flow] = field(default_factory=list)
    unknown_tools: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    def to_dict(self) -> dict[str, Any]:
        return {
            "kind": "conversations",
            "conversations": self.conversations,
            "calls": self.calls,
            "recall": recall(self.flows),
            "flows": [flow.to_dict() for flow in self.flows],
            "guard": self.guard.to_dict(),
            "absentTools": self.unknown_tools,
            "warnings": self.warnings,
        }


def recall(flows: Sequence[Flow]) -> dict[str, dict[str, int]]:
    return {
        name: {
            "inputs": len(group),
            "found": sum(flow.found for flow in group),
            "baseline": sum(flow.found_by_baseline for flow in group),
        }
        for name, group in (("ids", [flow for flow in flows if flow.is_id]), ("all", flows))
    }


def score_conversations(graph: Graph, recordings: Recordings) -> ConversationReport:
    names = {call.tool for each in recordings.conversations for call in each.calls}
    slugs = {name: slug for name in names if (slug := graph.names.find(name))}
    if not slugs:
        called = f": {', '.join(sorted(names)[:5])}" if names else ""
        raise TooldepsError(f"The conversations call no tool of this graph{called}.")
    replay = GuardReplay(graph)
    uses: defaultdict[tuple[str, str], list[Argument]] = defaultdict(list)
    for conversation in recordings.conversations:
        known = [pair for pair in arguments_of(conversation) if pair[0].tool in slugs]
        replay.add(conversation, known)
        for call, arguments in known:
            for argument in () if call.result.seems_failed else arguments:
                uses[slugs[call.tool], argument.input].append(argument)
    report = ConversationReport(len(recordings.conversations), recordings.calls, replay)
    report.flows = list(_flows(graph, uses, slugs))
    report.unknown_tools = sorted(names - slugs.keys())
    report.warnings = recordings.warnings + replay.warnings
    return report


def _flows(
    graph: Graph, uses: dict[tuple[str, str], list[Argument]], slugs: dict[str, str]
) -> Iterator[Flow]:
    for (tool, name), arguments in sorted(uses.items()):
        if name not in {each.name for each in graph.node(tool).inputs}:
            continue
        offered = _offered(graph, tool, name)
        arguments = [
            each
            for each in arguments
            if text_of(each.value) not in offered
            and (each.origin != "result" or not each.producers.isdisjoint(slugs))
        ]
        flows = [each for each in arguments if each.origin == "result"]
        if 2 * len(flows) > len(arguments):
            counts = Counter(
                slugs[p] for each in flows for p in sorted(each.producers) if p in slugs
            )
            yield Flow(
                tool,
                name,
                is_id=2 * sum(each.is_id for each in flows) > len(flows),
                count=len(flows),
                producers=tuple(slug for slug, _ in counts.most_common()),
                linked=tuple(link.producer for link in graph.links_into(tool, name)),
                guessed=named_alike(graph, tool, name),
            )


def _offered(graph: Graph, tool: str, name: str) -> set[str]:
    """A choice or a default may be in a result too, but nobody looks it up."""
    schema = graph.tools[tool].inputs.get(name) if tool in graph.tools else None
    keywords = {"enum", "const", "default"}
    return {text_of(value) for at, value in leaves(schema) if keywords.intersection(at[-2:])}


def named_alike(graph: Graph, tool: str, name: str) -> tuple[str, ...]:
    """The baseline: tools whose names share a word with the input, reads and short needs first."""
    words = set(terms(name)) - KEYS
    alike = [
        node
        for node in graph.nodes.values()
        if node.slug != tool and name not in node.required and words.intersection(terms(node.slug))
    ]
    alike.sort(key=lambda node: (not node.read_only, len(node.required)))
    return tuple(node.slug for node in alike[:_BASELINE_PRODUCERS])
