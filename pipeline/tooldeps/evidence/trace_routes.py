"""Following each value of a recorded conversation from a result to an argument."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence, Set
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from tooldeps.catalog import Tool
from tooldeps.conversations.events import UserText
from tooldeps.conversations.replay import Recorded, RecordedCall
from tooldeps.graph.model import selects
from tooldeps.graph.names import ToolNames
from tooldeps.inference.actions.action import read_action
from tooldeps.inference.actions.habits import Habits
from tooldeps.inference.actions.operations import Variant, operations_of
from tooldeps.language.lexicon import (
    ENVELOPES,
    GET_VERBS,
    KEYS,
    LIST_VERBS,
    PLAIN_VERBS,
    STOP_WORDS,
)
from tooldeps.language.verbs import READERS
from tooldeps.language.words import terms
from tooldeps.results.grading import Grade
from tooldeps.results.sightings import Position, as_text, could_be_name, is_telling, values_in
from tooldeps.results.values import walk
from tooldeps.schemas.shapes import Shapes

_NOT_ENTITIES = ENVELOPES | STOP_WORDS | LIST_VERBS | GET_VERBS | PLAIN_VERBS
_MOST_REMEMBERED = 200_000  # values of one conversation


@dataclass(eq=False, frozen=True, slots=True)
class TracedJob:
    """A tool, or one operation of it."""

    tool: Tool
    named: Tool  # with the operation's own name
    arguments: Mapping[str, Any]  # pick the operation
    when: Mapping[str, Any]
    vocabulary: Set[str]  # the catalog's own words, which a path can hold without telling data
    proof: Grade  # the least that shows a call to have worked


class ValueRoute(NamedTuple):
    """The way that a value went from a result to an argument."""

    producer: TracedJob
    output: Position | None
    consumer: TracedJob
    input: Position

    @property
    def input_path(self) -> str | None:
        return self.input.path if len(self.input.fields) > 1 else None


@dataclass(slots=True)
class Sightings:
    names_agree: bool
    times: int = 0
    values: set[str] = field(default_factory=set)
    is_telling: bool = False  # whether one of the values was too particular for chance
    was_taken: bool = False  # whether a reply showed that the call had worked


@dataclass(slots=True)
class Trail:
    """The values of one conversation: who yielded each and when, and those that needed nobody."""

    yielded: dict[str, dict[tuple[TracedJob, Position | None], int]] = field(default_factory=dict)
    known_beforehand: set[str] = field(default_factory=set)


class Observer:
    def __init__(self, tools: Sequence[Tool]) -> None:
        self._tools = {tool.slug: tool for tool in tools}
        self._names = ToolNames(tools)
        names = {name for tool in tools for name in (tool.local_name, *tool.inputs)}
        self._common = {w for name in names for w in terms(name)} | KEYS | ENVELOPES
        self._jobs: dict[str, list[TracedJob]] = {}
        self._habits: dict[str, Habits] = {}
        self.seen: dict[ValueRoute, Sightings] = {}
        self.uses: Counter[tuple[TracedJob, Position]] = Counter()  # of values that could be names
        self.unknown: set[str] = set()

    def observe(self, conversation: Recorded) -> None:
        """Follow one conversation. Values never carry over to the next."""
        trail = Trail()
        calls = {call.answered: call for call in conversation.calls}
        for place, event in enumerate(conversation.events):
            if isinstance(event, UserText):
                self.hear(event.content, trail)
            elif call := calls.get(place):
                self.follow(call, trail)

    def hear(self, content: Any, trail: Trail) -> None:
        self._note_given({value for value, _ in values_in([content], self._common)}, trail)

    def follow(self, call: RecordedCall, trail: Trail) -> None:
        if not (job := self.job(call.tool, call.arguments)) or call.result.seems_failed:
            return
        given = self._trace_back(call, job, trail)
        for value, at in values_in(call.result.value, job.vocabulary):
            if value not in given and value not in trail.known_beforehand:
                trail.yielded.setdefault(value, {}).setdefault((job, at), call.answered)
        self._note_given(given, trail)
        if len(trail.yielded) > _MOST_REMEMBERED:  # a session may last for weeks
            trail.yielded = dict(list(trail.yielded.items())[-_MOST_REMEMBERED // 2 :])

    def _note_given(self, given: Set[str], trail: Trail) -> None:
        # A small number that is typed in now may still be some other thing's id later.
        trail.known_beforehand.update(
            each for each in given if each not in trail.yielded and is_telling(each, self._common)
        )

    def _trace_back(self, call: RecordedCall, job: TracedJob, trail: Trail) -> set[str]:
        """Credit the results that held a call's values, and return those values."""
        given = set()
        for name, argument in call.arguments.items():
            for value, place in values_in([argument], job.vocabulary):
                given.add(value)
                if not place or not _may_be_looked_up(job.tool, name, value):
                    continue
                into = Position((name, *place.steps[1:]))
                self.uses[job, into] += could_be_name(value)
                for (producer, output), held in trail.yielded.get(value, {}).items():
                    is_other = producer is not job and producer.tool.toolkit == job.tool.toolkit
                    if is_other and held < call.asked:
                        self._credit(ValueRoute(producer, output, job, into), value, call)
        return given

    def _credit(self, route: ValueRoute, value: str, call: RecordedCall) -> None:
        producer, output, consumer, into = route
        if (seen := self.seen.get(route)) is None:
            agree = bool(output and _names_agree(producer.named, output, consumer.named, into))
            seen = self.seen[route] = Sightings(agree)
        telling = is_telling(value, consumer.vocabulary)
        if telling or seen.names_agree or could_be_name(value):
            seen.times += 1
            seen.values.add(value)
            seen.is_telling |= telling
            seen.was_taken |= call.result.grade >= consumer.proof

    def job(self, tool: str, arguments: Mapping[str, Any]) -> TracedJob | None:
        slug = tool if tool in self._tools else self._names.find(tool)
        if slug is None:
            self.unknown.add(tool)
            return None
        if slug not in self._jobs:
            self._jobs[slug] = list(self._jobs_of(self._tools[slug]))
        return next(job for job in self._jobs[slug] if selects(job.when, arguments))

    def _jobs_of(self, tool: Tool) -> Iterator[TracedJob]:
        """Each operation, and last the whole tool, which fits every call."""
        schemas = [tool.standalone(s) for s in (tool.input_schema, tool.output_schema) if s]
        names = [str(at[-1]) for at, _ in walk(schemas) if at[-2:-1] == ("properties",)]
        vocabulary = self._common.union(names, *map(terms, [tool.description, *names]))
        if tool.toolkit not in self._habits:
            kin = [each for each in self._tools.values() if each.toolkit == tool.toolkit]
            self._habits[tool.toolkit] = Habits.of(kin)
        variants = operations_of(tool, Shapes(tool.definitions), self._habits[tool.toolkit])
        for variant in (*variants, Variant({}, {}, tool)):
            # A write may only acknowledge. A read answers a wrong id with nothing.
            role = read_action(variant.tool, self._habits[tool.toolkit], variant.gloss).role
            proof = Grade.RECORD if role in READERS else Grade.EMPTY
            yield TracedJob(tool, variant.tool, variant.arguments, variant.when, vocabulary, proof)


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
