"""A built graph, as every consumer sees it."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal

from tooldeps.catalog import Effect, MatchType, Resolution, Schema, Tool
from tooldeps.errors import TooldepsError, did_you_mean
from tooldeps.graph.names import ToolNames

Tier = Literal["high", "medium", "low"]
ReadingKind = Literal["opaque", "known", "scope", "new", "upsert", "unclear"]
HIGH_CONFIDENCE = 0.85
MEDIUM_CONFIDENCE = 0.7
EVEN_ODDS = 0.5
BLOCKING_CONFIDENCE = 0.8  # the most that names alone give, and enough to stop an invented id


# Shaped like a call's arguments, with the values that fit at each leaf: {"action": ["get", "edit"]}
Selector = Mapping[str, Any]


def selects(when: Selector, arguments: Any) -> bool:
    """Whether a call's arguments fit. An empty selector fits every call."""
    for name, wanted in when.items():
        if not isinstance(arguments, Mapping) or name not in arguments:
            return False
        given = arguments[name]
        if not (selects(wanted, given) if isinstance(wanted, Mapping) else given in wanted):
            return False
    return True


def either(selectors: Iterable[Selector]) -> dict[str, Any]:
    """One selector for the calls that any of several, on the same input, would pick."""
    joined: dict[str, Any] = {}
    for when in selectors:
        for name, wanted in when.items():
            if isinstance(wanted, Mapping):
                joined[name] = either((joined.get(name, {}), wanted))
            else:
                known = joined.get(name, [])
                joined[name] = [*known, *(each for each in wanted if each not in known)]
    return joined


def tier_of(confidence: float) -> Tier:
    if confidence >= HIGH_CONFIDENCE:
        return "high"
    return "medium" if confidence >= MEDIUM_CONFIDENCE else "low"


# No slots here: workers send these by the thousand, and pickle handles slots in Python.
@dataclass(frozen=True)
class Input:
    name: str
    type: str
    required: bool


@dataclass(frozen=True)
class Operation:
    """One of the jobs of a tool that has a selector, such as `action`."""

    when: Selector = field(hash=False)
    effect: Effect
    requires: tuple[str, ...] = ()  # optional inputs that this job cannot do without


@dataclass(frozen=True)
class Node:
    slug: str
    name: str
    toolkit: str
    service: str
    effect: Effect
    inputs: tuple[Input, ...]
    deprecated: bool = False
    tags: tuple[str, ...] = ()
    operation: str = ""  # the HTTP method and path
    operations: tuple[Operation, ...] = ()  # `effect` is the most dangerous of theirs
    paging: Mapping[str, str] = field(default_factory=dict, hash=False)  # as a rule gave it
    requires: tuple[str, ...] = ()  # optional inputs that it does not work without

    @property
    def read_only(self) -> bool:
        return self.effect is Effect.READ

    def operation_for(self, arguments: Mapping[str, Any]) -> Operation | None:
        return next((each for each in self.operations if selects(each.when, arguments)), None)

    def effect_of(self, arguments: Mapping[str, Any]) -> Effect:
        """The effect of one call. Arguments that pick no known operation get the tool's own."""
        return ((self.operations and self.operation_for(arguments)) or self).effect

    def reads(self, arguments: Mapping[str, Any]) -> bool:
        return self.effect_of(arguments) is Effect.READ

    @property
    def local_name(self) -> str:
        """The catalog's own name: the slug, less what a build adds to settle a clash."""
        return re.sub(r"(#\d+)+$", "", self.slug.removeprefix(f"{self.toolkit}:"))

    @property
    def required(self) -> list[str]:
        return [entry.name for entry in self.inputs if entry.required]


def required_of(node: Node, operation: Operation | None) -> list[str]:
    """The inputs that a call cannot do without: its tool's, and its operation's."""
    return [*node.required, *node.requires, *(operation.requires if operation else ())]


@dataclass(frozen=True)
class Support:
    """A further matcher's evidence for a link."""

    match_type: MatchType
    confidence: float
    reason: str


@dataclass(frozen=True)
class Link:
    """`producer` yields a value for the top-level `input` of `consumer`."""

    producer: str
    consumer: str
    input: str
    rank: int  # 1 is the best producer for this input
    confidence: float
    match_type: MatchType
    reason: str
    input_path: str | None = None  # JSONPath into the arguments, for a nested input
    output_path: str | None = None  # JSONPath into the producer's result
    many: bool | None = None
    entity: str | None = None  # what the value identifies, such as "pull request"
    key: str | None = None  # the form of the value, such as "id" or "number"
    support: tuple[Support, ...] = ()
    probability: float | None = None  # the fitted chance that it is right
    other_paths: tuple[str, ...] = ()  # fields nearly as plausible as `output_path`
    with_arguments: Mapping[str, Any] = field(default_factory=dict, hash=False)  # for the producer
    when: Selector = field(default_factory=dict, hash=False)  # the consumer's calls that need it
    observed: bool = False  # whether a real call confirmed it
    stated: bool = False  # whether a rule or the catalog itself gave `output_path`

    @property
    def is_likely(self) -> bool:
        """Whether it has even odds or better. No other link is offered as advice."""
        return self.probability is None or self.probability >= EVEN_ODDS

    def bears_on(self, kind: ReadingKind | None) -> bool:
        """Any link keeps the guard strict with an id. Other values take a likely one."""
        return kind == "opaque" or self.is_likely


@dataclass(frozen=True)
class Ordering:
    """`before` must run ahead of `after`, though no value passes between them."""

    before: str
    after: str
    confidence: float
    reason: str


@dataclass(frozen=True)
class NearMiss:
    """A candidate that the build dropped, for an input that no lookup feeds."""

    tool: str
    reason: str


@dataclass(frozen=True)
class Requirement:
    """Where the value of one required input comes from."""

    name: str
    type: str
    resolution: Resolution
    reason: str
    candidates: tuple[str, ...] = ()
    near_misses: tuple[NearMiss, ...] = ()


@dataclass(frozen=True)
class InputGroup:
    """Inputs of which a call needs at least one."""

    params: tuple[str, ...]
    condition: str = "at least one of"


@dataclass(frozen=True)
class Reading:
    """What inference took one value of a call to be. Content and choices have none."""

    input: str
    kind: ReadingKind
    entity: str | None = None  # what it identifies, such as "pull request"
    key: str | None = None  # its form, such as "id" or "number"
    input_path: str | None = None  # JSONPath into the arguments, for a nested value
    when: Selector = field(default_factory=dict, hash=False)  # the calls in which it is read so


@dataclass(frozen=True)
class Precondition:
    tool: str
    required: tuple[Requirement, ...] = ()
    groups: tuple[InputGroup, ...] = ()
    readings: tuple[Reading, ...] = ()


@dataclass(frozen=True)
class Outlines:
    """A toolkit's tools share definitions. One that differs from the shared is in `$defs`."""

    schemas: Mapping[str, Schema]  # by slug
    definitions: Mapping[str, dict[str, Schema]]  # by toolkit, then by name


class Graph:
    """Tools, the links between them, and what each required input needs.

    Where one operation of a tool feeds another, the link is in `self_lookups` and not in `links`.
    `stale_rules` describes the rules that matched nothing in the build.
    """

    def __init__(
        self,
        nodes: Iterable[Node],
        links: Iterable[Link] = (),
        preconditions: Iterable[Precondition] = (),
        orderings: Iterable[Ordering] = (),
        stale_rules: Iterable[str] = (),
        load_tools: Callable[[], Iterable[Tool]] = tuple,
        load_recipe: Callable[[], Mapping[str, Any]] = dict,
        outlines: Outlines | None = None,
        digest_of_files: Callable[[], str] = str,
    ) -> None:
        self.nodes: Mapping[str, Node] = {
            node.slug: node for node in sorted(nodes, key=lambda node: node.slug)
        }
        self._ranked = sorted(links, key=lambda link: (link.consumer, link.input, link.rank))
        self.links = tuple(link for link in self._ranked if link.producer != link.consumer)
        self.self_lookups = tuple(link for link in self._ranked if link.producer == link.consumer)
        stated = {precondition.tool: precondition for precondition in preconditions}
        self.preconditions: Mapping[str, Precondition] = {
            slug: stated.get(slug) or Precondition(slug) for slug in self.nodes
        }
        self.orderings = tuple(sorted(orderings, key=lambda order: (order.after, order.before)))
        self.stale_rules = tuple(sorted(set(stale_rules)))
        self.outlines = outlines  # as a build made them, or the artifacts held them
        self.digest_of_files = digest_of_files  # that it was loaded from; empty if there are none
        self._load_tools = load_tools
        self._load_recipe = load_recipe

    @cached_property
    def recipe(self) -> Mapping[str, Any]:
        """What the build was told besides the catalog, for `why`; empty without `tools.json`."""
        return self._load_recipe()

    @cached_property
    def tools(self) -> Mapping[str, Tool]:
        """Descriptions and schemas, read on first use; empty without `tools.json`."""
        return {tool.slug: tool for tool in self._load_tools() if tool.slug in self.nodes}

    @cached_property
    def names(self) -> ToolNames:
        return ToolNames(self.nodes.values())

    def node(self, slug: str) -> Node:
        """Return a tool's node, or raise an error that suggests the nearest name."""
        if slug not in self.nodes:
            raise TooldepsError(f"No tool is named {slug!r}.{did_you_mean(slug, self.nodes)}")
        return self.nodes[slug]

    def links_into(self, slug: str, input: str | None = None) -> list[Link]:
        """The links that feed a tool, or one input of it, best first, self-lookups included."""
        return [link for link in self._into.get(slug, ()) if input in (None, link.input)]

    def links_from(self, slug: str) -> list[Link]:
        return list(self._from.get(slug, ()))

    @cached_property
    def _into(self) -> Mapping[str, list[Link]]:
        return self._grouped(lambda link: link.consumer)

    @cached_property
    def _from(self) -> Mapping[str, list[Link]]:
        return self._grouped(lambda link: link.producer)

    def _grouped(self, key: Callable[[Link], str]) -> Mapping[str, list[Link]]:
        groups = defaultdict(list)
        for link in self._ranked:
            groups[key(link)].append(link)
        return groups
