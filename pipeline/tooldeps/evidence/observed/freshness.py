"""Which tool an observation is about, and whether that tool is still the same."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from tooldeps.catalog import Schema, Tool, referenced_names
from tooldeps.evidence.observed.document import Observed, SeenTool, union
from tooldeps.schemas.walk import map_subschemas
from tooldeps.storage.cache import content_key
from tooldeps.support.grouping import grouped

_DIGEST_LENGTH = 12
_STRUCTURE = frozenset(
    {"$ref", "type", "properties", "required", "items", "prefixItems", "additionalProperties"}
    | {"allOf", "anyOf", "oneOf", "enum", "const", "format", "pattern"}
)


class Sorting(NamedTuple):
    current: Observed
    foreign: Observed  # about tools that the catalog lacks
    stale: list[str]  # the slugs of the tools that have changed
    unknown: list[str]


class Register:
    """A catalog's tools, as observed.json names them."""

    def __init__(self, tools: Sequence[Tool]) -> None:
        self._by_name = grouped((tool.local_name, tool) for tool in tools)
        self._toolkits = {tool.toolkit for tool in tools}
        self._digests: dict[str, str] = {}
        self._definitions: dict[tuple[int, str], tuple[str, set[str]]] = {}

    def seen(self, tool: Tool, arguments: Mapping[str, Any]) -> SeenTool:
        names = {"toolkit": tool.toolkit, "tool": tool.local_name}
        return SeenTool.model_validate({**names, "schema": self._digest(tool), "with": arguments})

    def tool(self, seen: SeenTool) -> Tool | None:
        """None for a tool that has changed, or is gone."""
        return next((t for t in self._namesakes(seen) if self._digest(t) == seen.digest), None)

    def sort(self, observed: Observed) -> Sorting:
        named = [each.of for each in observed.results]
        named += [end for link in observed.links for end in (link.producer, link.consumer)]
        now: dict[tuple[str, ...], SeenTool] = {}
        stale, unknown = {}, {}
        for seen in {each.key: each for each in named}.values():
            if tool := self.tool(seen):
                now[seen.key] = self.seen(tool, seen.arguments)
            elif namesakes := self._namesakes(seen):
                stale[seen.key] = namesakes[0].slug
            else:
                unknown[seen.key] = seen.tool
        current = Observed(
            results=tuple(
                each.model_copy(update={"of": now[each.of.key]})
                for each in observed.results
                if each.of.key in now
            ),
            links=tuple(
                each.model_copy(
                    update={"producer": now[each.producer.key], "consumer": now[each.consumer.key]}
                )
                for each in observed.links
                if each.producer.key in now and each.consumer.key in now
            ),
        )
        foreign = Observed(
            results=tuple(each for each in observed.results if each.of.key in unknown),
            links=tuple(
                each
                for each in observed.links
                if unknown.keys() & {each.producer.key, each.consumer.key}
            ),
        )
        return Sorting(
            union([current]), foreign, sorted({*stale.values()}), sorted({*unknown.values()})
        )

    def _namesakes(self, seen: SeenTool) -> list[Tool]:
        """A toolkit is often named after its file, which may have been renamed since."""
        tools = self._by_name.get(seen.tool, [])
        if seen.toolkit in self._toolkits:
            return [tool for tool in tools if tool.toolkit == seen.toolkit]
        return [tool for tool in tools if self._digest(tool) == seen.digest]

    def _digest(self, tool: Tool) -> str:
        """Of the schemas and the route. Rewording a description changes nothing."""
        if tool.slug not in self._digests:
            schemas = [_structure(each or {}) for each in (tool.input_schema, tool.output_schema)]
            reached: dict[str, str] = {}
            pending = {name for schema in schemas for name in referenced_names(schema)}
            while pending:
                name = pending.pop()
                reached[name], onward = self._definition(tool, name)
                pending |= onward - reached.keys()
            whole = [tool.operation, schemas, reached]
            self._digests[tool.slug] = content_key(whole)[:_DIGEST_LENGTH]
        return self._digests[tool.slug]

    def _definition(self, tool: Tool, name: str) -> tuple[str, set[str]]:
        key = (id(tool.definitions), name)
        if key not in self._definitions:
            schema = _structure(tool.definitions.get(name, {}))
            self._definitions[key] = content_key(schema), set(referenced_names(schema))
        return self._definitions[key]


def _structure(schema: Schema) -> Schema:
    kept = {keyword: value for keyword, value in schema.items() if keyword in _STRUCTURE}
    for unordered in kept.keys() & {"required", "enum"}:
        if isinstance(kept[unordered], list):
            kept[unordered] = sorted(kept[unordered], key=repr)
    return map_subschemas(kept, _structure)
