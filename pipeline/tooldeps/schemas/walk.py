"""Walking through a schema: into the schemas inside it, and along its references."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any

from tooldeps.catalog import REF_PREFIX, Schema, Tool
from tooldeps.schemas.keywords import COMBINATORS, ONE_SCHEMA, SCHEMA_LISTS, SCHEMA_MAPS, types_of
from tooldeps.schemas.paths import Location


def referred_name(schema: Schema) -> str:
    """The name of the definition that a schema refers to, if it does."""
    reference = schema.get("$ref")
    return reference.removeprefix(REF_PREFIX) if isinstance(reference, str) else ""


def branches(
    schema: Any,
    definitions: Mapping[str, Schema] | None = None,
    through: tuple[str, ...] = COMBINATORS,
) -> Iterator[Schema]:
    """Yield a schema and those that it refers to or combines, each once, in the order written.

    Without `definitions` it uses its own. Whatever is malformed or dangles is passed over.
    """
    known = schema.get("$defs", {}) if definitions is None else definitions
    pending, seen = [schema], set()
    while pending:
        current = pending.pop()
        if isinstance(current, dict) and id(current) not in seen:
            seen.add(id(current))
            yield current
            for keyword in reversed(through):
                if isinstance(parts := current.get(keyword), list):
                    pending += reversed(parts)
            if "$ref" in current:
                pending.append(known.get(referred_name(current)))


def stated_types(schema: Schema) -> set[str]:
    """The types that any branch of a standalone schema names, besides null."""
    return {str(name) for branch in branches(schema) for name in types_of(branch)} - {"null"}


def schema_at(tool: Tool, at: Location) -> Schema:
    """The standalone schema of one place in a tool's arguments; `{}` where it does not say."""
    return tool.standalone(_schema_at(tool, at))


def schemas_at(tool: Tool, at: Location) -> list[Schema]:
    """All that describes a place: its branches, and those of the arrays directly around it."""
    around = schemas_at(tool, at[:-1]) if at and isinstance(at[-1], int) else []
    return [*around, *branches(_schema_at(tool, at), tool.definitions)]


def _schema_at(tool: Tool, at: Location) -> Schema:
    schema = tool.input_schema
    for key in at:
        children = (
            branch.get("items") if isinstance(key, int) else _properties(branch).get(key)
            for branch in branches(schema, tool.definitions)
        )
        found = [child for child in children if isinstance(child, dict)]
        schema = found[0] if len(found) == 1 else {"anyOf": found} if found else {}
    return schema


def input_fields(tool: Tool) -> Iterator[tuple[str, Schema]]:
    """Yield a tool's inputs and the fields inside them, the shallowest first."""
    queue: list[Any] = [tool.input_schema]
    seen = set()
    for schema in queue:
        for branch in branches(schema, tool.definitions):
            if id(branch) not in seen:
                seen.add(id(branch))
                fields = {n: f for n, f in _properties(branch).items() if isinstance(f, dict)}
                yield from fields.items()
                queue += [*fields.values(), branch.get("items")]


def _properties(schema: Schema) -> Schema:
    properties = schema.get("properties")
    return properties if isinstance(properties, dict) else {}


def subschemas(schema: Schema) -> Iterator[tuple[tuple[str, ...], Schema]]:
    """Yield each schema directly inside this one, with the keys that lead to it."""
    for keyword, value in schema.items():
        if keyword in ONE_SCHEMA and isinstance(value, dict):
            yield (keyword,), value
        elif keyword in SCHEMA_LISTS and isinstance(value, list):
            yield from (((keyword, str(n)), v) for n, v in enumerate(value) if isinstance(v, dict))
        elif keyword in SCHEMA_MAPS and isinstance(value, dict):
            yield from (((keyword, name), v) for name, v in value.items() if isinstance(v, dict))


def walk(schema: Schema) -> Iterator[tuple[tuple[str, ...], Schema]]:
    """Yield this schema and all those inside it. References are not followed."""
    pending: list[tuple[tuple[str, ...], Schema]] = [((), schema)]
    while pending:
        path, current = pending.pop()
        yield path, current
        pending.extend(reversed([(path + keys, inner) for keys, inner in subschemas(current)]))


def map_subschemas(schema: Schema, change: Callable[[Schema], Schema]) -> Schema:
    """Return a copy of a valid schema with each schema directly inside it changed."""

    def changed(value: Any) -> Any:
        return change(value) if isinstance(value, dict) else value

    result = dict(schema)
    for keyword, value in schema.items():
        if keyword in ONE_SCHEMA:
            result[keyword] = changed(value)
        elif keyword in SCHEMA_LISTS:
            result[keyword] = [changed(inner) for inner in value]
        elif keyword in SCHEMA_MAPS:
            result[keyword] = {name: changed(inner) for name, inner in value.items()}
    return result
