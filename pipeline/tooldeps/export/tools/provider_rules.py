"""What each provider accepts as a tool. Export follows these rules, and lint checks them.

They were read in December 2026, from these sources. A number is an issue or pull request on GitHub
that quotes the API's errors or docs.

OpenAI: names from `FunctionDefinition` in the `openai` package 3.76.1; the top level and arrays
    from nspady/google-calendar-mcp#39 and sigoden/aichat#1049; patterns from BerriAI/litellm#40485
    and anomalyco/opencode#32073.
OpenAI strict: "Supported schemas" in the Structured Outputs guide, read in copies such as
    https://jsonschemaprofiles.unitvectorylabs.com/schemas/openai
Anthropic: names from https://platform.claude.com/docs/agents-and-tools/tool-use/define-tools;
    schemas and inputs' names from anthropics/claude-code#5973 and diegosouzapw/OmniRoute#13552.
Gemini: `FunctionDeclaration` and `Schema` in the Vertex AI v1 discovery document, revision
    20261201; undeclared required properties from iBUHub/AIStudioToAPI#154.
MCP: names from the specification of 2025-11-25, as the `mcp` package 2.4.1 states them;
    `x-mcp-header` from that of 2026-07-28.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

from tooldeps.catalog import Schema
from tooldeps.export.tools.refusals import (
    PatternFault,
    looks_around,
    misplaced_headers,
    not_for_python,
    patterns_of,
)
from tooldeps.schemas.keywords import COMBINATORS, MCP_HEADER, VALID, types_of
from tooldeps.schemas.refs import Document, RefTarget, UnresolvedError, split_pointer
from tooldeps.schemas.safe_names import NameRule
from tooldeps.schemas.walk import subschemas, walk
from tooldeps.support.loose import as_list

STRICT_MAX_DEPTH = 10
STRICT_FORMATS = frozenset(
    {"date", "date-time", "duration", "email", "hostname", "ipv4", "ipv6", "time", "uuid"}
)
_STRICT_MAX_PROPERTIES = 5000
_STRICT_MAX_TEXT = 120_000
_STRICT_MAX_ENUM_VALUES = 1000
_STRICT_LARGE_ENUM, _STRICT_LARGE_ENUM_CHARACTERS = 250, 15_000
_STRICT_REFUSED = frozenset(
    {"allOf", "dependentRequired", "dependentSchemas", "else", "if", "not", "oneOf", "then"}
)
# The fields of Gemini's Schema message. Google's SDKs turn `$ref` and `$defs` into two of them.
_GEMINI_KEYWORDS = frozenset(
    {"$defs", "$ref", "additionalProperties", "anyOf", "default", "description", "enum", "example"}
    | {"format", "items", "maxItems", "maxLength", "maxProperties", "maximum", "minItems"}
    | {"minLength", "minProperties", "minimum", "nullable", "pattern", "properties"}
    | {"propertyOrdering", "required", "title", "type"}
)


@dataclass(frozen=True, slots=True)
class Violation:
    fault: str  # worded alike for every tool that has it
    path: tuple[str, ...] = ()  # the keys that lead to it in the input schema
    detail: str = ""


@dataclass(frozen=True, slots=True)
class Provider:
    title: str
    tool_name: NameRule
    input_name: NameRule | None = None
    refused_at_root: tuple[str, ...] = ()
    checks: tuple[Callable[[Schema], Iterator[Violation]], ...] = ()  # run on every schema inside
    pattern_faults: tuple[PatternFault, ...] = ()
    takes_headers: bool = False  # as `x-mcp-header` marks them
    strict: bool = False

    def pattern_fault(self, pattern: str) -> str:
        return next(filter(None, (find(pattern) for find in self.pattern_faults)), "")

    def name_violations(self, name: str, schema: Schema) -> Iterator[Violation]:
        if fault := self.tool_name.fault(name):
            yield Violation(f"the tool's name {fault}")
        for input in _keys(schema, "properties"):
            if self.input_name and (fault := self.input_name.fault(input)):
                yield Violation(f"an input's name {fault}", ("properties", input))

    def schema_violations(self, schema: Schema) -> Iterator[Violation]:
        """Check an input schema as it would be sent, however ill-formed."""
        if schema.get("type") != "object":
            yield Violation("the top level is not of type object")
        for keyword in self.refused_at_root:
            if keyword in schema:
                yield Violation(f"{keyword} stands at the top level")
        for path, inner in walk(schema):
            faults = [fault for check in self.checks for fault in check(inner)]
            faults += map(Violation, filter(None, map(self.pattern_fault, patterns_of(inner))))
            if isinstance(inner.get("$ref"), str) and not _resolves(inner["$ref"], schema):
                faults.append(Violation("a $ref points at nothing"))
            yield from (replace(fault, path=path) for fault in faults)
        for path, _ in misplaced_headers(schema) if self.takes_headers else ():
            yield Violation(f"{MCP_HEADER} is ill-formed, repeated or on no plain property", path)
        if self.strict:
            yield from map(Violation, strict_size_faults(schema))


def _keys(schema: Schema, keyword: str) -> list[str]:
    return list(value) if isinstance(value := schema.get(keyword), dict) else []


def _resolves(reference: str, root: Schema) -> bool:
    if not reference.startswith("#/"):
        return reference.startswith("#")  # the root, or an anchor
    try:
        Document(root).value_at(RefTarget("", split_pointer(reference[1:])))
    except UnresolvedError:
        return False
    return reference.strip("#/") != ""  # `#/` names a member whose key is empty, and not the root


def _invalid_values(schema: Schema) -> Iterator[Violation]:
    for keyword, value in schema.items():
        if keyword in VALID and not VALID[keyword](value):
            yield Violation("a keyword holds a value that JSON Schema 2020-12 forbids", (), keyword)


def _array_without_items(schema: Schema) -> Iterator[Violation]:
    if "array" in types_of(schema) and "items" not in schema:
        yield Violation("an array has no items")


def _undeclared_required(schema: Schema) -> Iterator[Violation]:
    for name in as_list(schema.get("required")):
        if name not in _keys(schema, "properties"):
            yield Violation("a required property is not declared beside it", (), str(name))


def _subset(
    fault: str, find: Callable[[Schema], Iterator[str]]
) -> Callable[[Schema], Iterator[Violation]]:
    """Whatever lies outside a provider's subset is one fault, as one converter mends it all."""
    return lambda schema: (Violation(fault, detail=detail) for detail in find(schema))


def _outside_strict_subset(schema: Schema) -> Iterator[str]:
    yield from sorted(_STRICT_REFUSED & set(schema))
    if not {"type", "anyOf", "$ref"} & set(schema):
        yield "a value with no type"
    if "$ref" in schema and len(schema) > 1:
        yield "keywords beside a $ref"
    if "format" in schema and str(schema["format"]) not in STRICT_FORMATS:
        yield f"the format {schema['format']}"
    if "object" in types_of(schema):
        if schema.get("additionalProperties") is not False:
            yield "an object without additionalProperties: false"
        properties, required = schema.get("properties"), schema.get("required", [])
        if isinstance(properties, dict) and not (
            isinstance(required, list) and all(name in required for name in properties)
        ):
            yield "a property that is not required"


def _outside_gemini_subset(schema: Schema) -> Iterator[str]:
    for keyword in schema:
        if keyword in VALID and keyword not in _GEMINI_KEYWORDS:
            yield keyword
    if isinstance(schema.get("type"), list):
        yield "a list of types"
    if "$ref" in schema and schema.keys() & VALID.keys() - {
        "$ref",
        "$defs",
        "description",
        "default",
    }:
        yield "a keyword other than description or default beside a $ref"
    enum = schema.get("enum")
    if isinstance(enum, list) and not all(isinstance(value, str) for value in enum):
        yield "an enum value that is not a string"


def strict_size_faults(schema: Schema) -> Iterator[str]:
    """The limits that OpenAI's strict mode puts on a whole schema."""
    schemas = [inner for _, inner in walk(schema)]
    properties = [name for inner in schemas for name in _keys(inner, "properties")]
    enums = [enum for inner in schemas if isinstance(enum := inner.get("enum"), list)]
    values = [value for enum in enums for value in enum]
    constants = [inner["const"] for inner in schemas if "const" in inner]
    if len(properties) > _STRICT_MAX_PROPERTIES:
        yield f"there are more than {_STRICT_MAX_PROPERTIES} properties"
    if len(values) > _STRICT_MAX_ENUM_VALUES:
        yield f"there are more than {_STRICT_MAX_ENUM_VALUES} enum values"
    if _length([*properties, *_keys(schema, "$defs"), *values, *constants]) > _STRICT_MAX_TEXT:
        yield f"names and values pass {_STRICT_MAX_TEXT} characters"
    if any(
        len(enum) > _STRICT_LARGE_ENUM and _length(enum) > _STRICT_LARGE_ENUM_CHARACTERS
        for enum in enums
    ):
        yield f"a large enum passes {_STRICT_LARGE_ENUM_CHARACTERS} characters"
    if _depth(schema) > STRICT_MAX_DEPTH:
        yield f"values nest more than {STRICT_MAX_DEPTH} levels deep"


def _length(values: list[object]) -> int:
    return sum(len(str(value)) for value in values)


def _depth(schema: Schema) -> int:
    """Levels of objects and arrays as written. Each definition counts from the top."""
    own = int("object" in types_of(schema) or "array" in types_of(schema))
    inner = (
        _depth(each) + own * (keys[0] not in ("$defs", "definitions"))
        for keys, each in subschemas(schema)
    )
    return max(inner, default=own)


_OPENAI_NAME = NameRule("_-", 64)
_OPENAI_ROOT = (*COMBINATORS, "enum", "not")

PROVIDERS = {
    "openai": Provider(
        "OpenAI",
        _OPENAI_NAME,
        refused_at_root=_OPENAI_ROOT,
        checks=(_invalid_values, _array_without_items),
        pattern_faults=(not_for_python,),
    ),
    "openai-strict": Provider(
        "OpenAI's strict mode",
        _OPENAI_NAME,
        refused_at_root=_OPENAI_ROOT,
        checks=(
            _invalid_values,
            _array_without_items,
            _subset("a schema leaves its subset of JSON Schema", _outside_strict_subset),
        ),
        pattern_faults=(not_for_python, looks_around),
        strict=True,
    ),
    "anthropic": Provider(
        "Anthropic",
        NameRule("_-", 128),
        input_name=NameRule("_.-", 64),
        refused_at_root=COMBINATORS,
        checks=(_invalid_values,),
    ),
    "gemini": Provider(
        "Gemini",
        NameRule("_.:-", 128, starts_with_letter=True),
        input_name=NameRule("_", 64, starts_with_letter=True),
        checks=(
            _array_without_items,
            _undeclared_required,
            _subset(
                "a schema sent as `parameters` leaves its subset of OpenAPI", _outside_gemini_subset
            ),
        ),
    ),
    "mcp": Provider("MCP", NameRule("_.-", 128), checks=(_invalid_values,), takes_headers=True),
}
