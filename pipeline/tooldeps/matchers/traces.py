"""The trace matcher: a value from one call's result that reappears as another's argument."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from tooldeps.catalog import Tool
from tooldeps.graph.names import ToolNames
from tooldeps.language.lexicon import (
    ENVELOPES,
    GET_VERBS,
    KEYS,
    LIST_VERBS,
    PLAIN_VERBS,
    STOP_WORDS,
)
from tooldeps.language.words import terms
from tooldeps.matchers.seam import Evidence
from tooldeps.results.conversation import Result
from tooldeps.results.recorded import read_conversations
from tooldeps.results.sightings import Position, as_text, values_in
from tooldeps.results.values import is_distinctive, walk

CONFIDENCE = 0.98
CONFIDENCE_OF_A_COMMON_VALUE = 0.8
_NOT_ENTITIES = ENVELOPES | STOP_WORDS | LIST_VERBS | GET_VERBS | PLAIN_VERBS


@dataclass(frozen=True, slots=True)
class TraceReport:
    evidence: tuple[Evidence, ...]
    calls: int
    unknown_tools: tuple[str, ...]

    @property
    def warnings(self) -> list[str]:
        if not self.unknown_tools:
            return []
        return [
            f"the traces call tools that are not in the catalog, or not under one name "
            f"({len(self.unknown_tools)}): {', '.join(self.unknown_tools[:5])}"
        ]

    def summary(self) -> str:
        return f"Traces: {self.calls:,} calls, {len(self.evidence):,} links observed"

    def to_dict(self) -> dict[str, Any]:
        return {"calls": self.calls, "links": len(self.evidence), "unknown": self.unknown_tools}


@dataclass(frozen=True, slots=True)
class _Route:
    """The way that a value went from a result to an argument."""

    output: Position | None
    input: Position
    names_agree: bool


@dataclass(slots=True)
class _Sightings:
    routes: Counter[_Route] = field(default_factory=Counter)
    values: set[str] = field(default_factory=set)


def match_traces(paths: Sequence[Path], tools: Sequence[Tool]) -> TraceReport:
    observer = _Observer(tools)
    conversations = [calls for path in paths for calls in read_conversations(path)]
    for calls in conversations:
        observer.observe(calls)
    evidence = [_evidence(*link, seen) for link, seen in sorted(observer.seen.items())]
    count = sum(map(len, conversations))
    return TraceReport(tuple(evidence), count, tuple(sorted(observer.unknown)))


class _Observer:
    def __init__(self, tools: Sequence[Tool]) -> None:
        self._tools = {tool.slug: tool for tool in tools}
        self._names = ToolNames(tools)
        names = {name for tool in tools for name in (tool.local_name, *tool.inputs)}
        self._common = {w for name in names for w in terms(name)} | KEYS | ENVELOPES
        self._vocabularies: dict[str, set[str]] = {}
        self.seen: dict[tuple[str, str, str], _Sightings] = defaultdict(_Sightings)
        self.unknown: set[str] = set()

    def observe(self, calls: Sequence[Result]) -> None:
        """Follow one conversation. Values never carry over to the next."""
        yielded: dict[str, set[tuple[str, Position | None]]] = defaultdict(set)
        known_beforehand: set[str] = set()
        for call in calls:
            tool = self._tools.get(self._names.find(call.tool) or "")
            if tool is None:
                self.unknown.add(call.tool)
            if tool is None or call.failed:
                continue
            vocabulary = self._vocabulary(tool)
            given = set()
            for name, argument in call.arguments.items():
                for value, place in values_in([argument], vocabulary):
                    given.add(value)
                    if value in yielded and place and _may_be_looked_up(tool, name, value):
                        self._credit(
                            tool, Position((name, *place.steps[1:])), value, yielded[value]
                        )
            # A small number that is typed in now may still be some other thing's id later.
            known_beforehand.update(filter(is_distinctive, given - yielded.keys()))
            for value, place in values_in(call.content, vocabulary):
                if value not in given and value not in known_beforehand:
                    yielded[value].add((tool.slug, place))

    def _credit(
        self, consumer: Tool, into: Position, value: str, origins: set[tuple[str, Position | None]]
    ) -> None:
        for slug, place in origins:
            producer = self._tools[slug]
            if producer is consumer or producer.toolkit != consumer.toolkit:
                continue
            agree = place is not None and _names_agree(producer, place, consumer, into)
            if agree or is_distinctive(value):
                sightings = self.seen[slug, consumer.slug, into.steps[0]]
                sightings.routes[_Route(place, into, agree)] += 1
                sightings.values.add(value)

    def _vocabulary(self, tool: Tool) -> set[str]:
        """The words that the catalog itself uses, which a path can hold without telling data."""
        if tool.slug not in self._vocabularies:
            schemas = [tool.standalone(s) for s in (tool.input_schema, tool.output_schema) if s]
            names = [str(at[-1]) for at, _ in walk(schemas) if at[-2:-1] == ("properties",)]
            words = map(terms, [tool.description, *names])
            self._vocabularies[tool.slug] = self._common.union(names, *words)
        return self._vocabularies[tool.slug]


def _may_be_looked_up(tool: Tool, name: str, value: str) -> bool:
    """Not if the schema itself offers the value, as a choice or as the default."""
    schema = tool.inputs.get(name)
    if schema is None or "enum" in schema or "const" in schema:
        return False
    return as_text(schema.get("default")) != value


def _names_agree(producer: Tool, output: Position, consumer: Tool, into: Position) -> bool:
    """Whether both places name one key of one entity, as `issues[*].id` and `issue_id`."""
    yielded_entity, yielded_key = _meaning(producer, output)
    needed_entity, needed_key = _meaning(consumer, into)
    if yielded_key is None or needed_key not in (None, yielded_key):
        return False
    # A shared server prefix, such as `github`, is not a shared entity.
    prefix = terms(producer.toolkit)
    return bool((yielded_entity & needed_entity).difference(prefix))


def _meaning(tool: Tool, place: Position) -> tuple[set[str], str | None]:
    """The entity's words, from the nearest name that has any, and the word for its key."""
    names = [terms(name) for name in (tool.local_name, *place.fields)]
    key = None
    if place.fields and names[-1] and names[-1][-1] in KEYS:
        *entity, key = names.pop()
        names.append(tuple(entity))
    entities = (set(words) - _NOT_ENTITIES for words in reversed(names))
    return next(filter(None, entities), set()), key


def _evidence(producer: str, consumer: str, name: str, seen: _Sightings) -> Evidence:
    def preference(route: _Route) -> tuple[Any, ...]:
        steps = route.output.steps if route.output else ()
        located = route.output is not None
        return (
            located,
            route.names_agree,
            seen.routes[route],
            -len(steps),
            steps,
            route.input.path,
        )

    route = max(seen.routes, key=preference)
    sure = any(map(is_distinctive, seen.values))
    return Evidence(
        producer=producer,
        consumer=consumer,
        input=name,
        match_type="trace",
        confidence=CONFIDENCE if sure else CONFIDENCE_OF_A_COMMON_VALUE,
        reason=f"in recorded calls, a value from {producer}'s result was passed as {name}",
        score=len(seen.values),
        input_path=route.input.path if len(route.input.fields) > 1 else None,
        output_path=route.output.path if route.output else None,
        many=route.output.many if route.output else None,
    )
