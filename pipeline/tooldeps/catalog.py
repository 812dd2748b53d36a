"""The values that every stage shares: tools, and the catalog that holds them."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any, Literal

Schema = dict[str, Any]
MatchType = Literal["trace", "description", "schema", "targeted", "llm", "context", "heuristic"]
Resolution = Literal["tool", "tool_or_user", "user"]

REF_PREFIX = "#/$defs/"


class Effect(StrEnum):
    """What a call does to the world. Everything but READ counts as a write."""

    READ = "read"
    CREATE = "create"
    UPDATE = "update"
    DELETE = "delete"
    UNKNOWN = "unknown"

    @property
    def sets_values(self) -> bool:
        """Whether such a call may store what it is given."""
        return self not in (Effect.READ, Effect.DELETE)


@dataclass(frozen=True, slots=True)
class ResponseLink:
    """A catalog's own statement that a field of this tool's result feeds another tool."""

    target: str  # the other tool's `local_name`
    input: str
    output_path: str  # JSONPath
    input_path: str | None = None  # JSONPath into the arguments, for a nested input
    arguments: tuple[tuple[str, Any], ...] = ()  # that this tool must be given


@dataclass(frozen=True, slots=True)
class Tool:
    """One tool, normalised.

    `input_schema` is an object schema whose top-level `properties` (a dict of dicts) and
    `required` (a list) are always present and inline. Every other `$ref` reads
    `#/$defs/NAME`, with NAME a literal key of `definitions`, which the tools of one document
    share. A reference may dangle or recurse.
    """

    slug: str  # unique in a build; equals `local_name` unless that clashes
    local_name: str  # as the catalog writes it, and as a call must spell it
    toolkit: str
    source: str  # composio, mcp, openai, anthropic, openapi, discovery, graphql or python
    input_schema: Schema
    title: str = ""
    description: str = ""
    output_schema: Schema | None = None
    definitions: Mapping[str, Schema] = field(default_factory=dict)
    service: str = ""  # the part of the toolkit, where the catalog says so
    tags: tuple[str, ...] = ()
    scopes: tuple[str, ...] = ()
    deprecated: bool = False
    read_only: bool | None = None  # the catalog's own hints; None where it is silent
    destructive: bool | None = None
    method: str = ""  # upper-case HTTP method, for tools that are operations
    path: str = ""
    links: tuple[ResponseLink, ...] = ()
    version: str = ""
    call: Mapping[str, Any] = field(default_factory=dict)  # how to call it; never a secret
    written_schema: Schema | None = None  # the catalog's own, where normalising changed it

    @property
    def inputs(self) -> Mapping[str, Schema]:
        properties: Mapping[str, Schema] = self.input_schema["properties"]
        return properties

    @property
    def required(self) -> list[str]:
        names: list[str] = self.input_schema["required"]
        return names

    @property
    def operation(self) -> str:
        return f"{self.method} {self.path}" if self.method else ""

    def standalone(self, schema: Schema) -> Schema:
        """Return one of this tool's schemas with the definitions that it reaches attached."""
        return with_definitions(schema, self.definitions)


def with_definitions(schema: Schema, definitions: Mapping[str, Schema]) -> Schema:
    """Attach just the definitions that a schema reaches."""
    bare = {keyword: value for keyword, value in schema.items() if keyword != "$defs"}
    reached: dict[str, Schema] = {}
    pending = [bare]
    while pending:
        for name in referenced_names(pending.pop()):
            if name not in reached and name in definitions:
                reached[name] = definitions[name]
                pending.append(reached[name])
    return {**bare, "$defs": dict(sorted(reached.items()))} if reached else bare


def referenced_names(schema: Schema) -> Iterator[str]:
    """Yield the definition names that a schema refers to directly."""
    pending: list[Any] = [schema]
    while pending:
        value = pending.pop()
        if isinstance(value, dict):
            reference = value.get("$ref")
            if isinstance(reference, str):
                yield reference.removeprefix(REF_PREFIX)
            pending.extend(value.values())
        elif isinstance(value, list):
            pending.extend(value)


@dataclass(frozen=True, slots=True)
class SetAside:
    """A tool that could not be read."""

    source: str
    name: str
    reason: str


@dataclass(frozen=True, slots=True)
class Attachment:
    """A document among the sources that holds no tools, and that a matcher has claimed."""

    origin: str
    value: Any


@dataclass(frozen=True, slots=True)
class Catalog:
    """What the sources of one build yielded."""

    tools: tuple[Tool, ...]  # sorted by slug
    set_aside: tuple[SetAside, ...] = ()
    warnings: tuple[str, ...] = ()
    attachments: tuple[Attachment, ...] = ()
    origins: Mapping[str, str] = field(default_factory=dict, compare=False)  # by toolkit
