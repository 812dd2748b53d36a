"""Reading OpenAPI 3.x and Swagger 2.0: each operation is a tool."""

import dataclasses
import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

from tooldeps.catalog import ResponseLink, Schema, Tool
from tooldeps.errors import BrokenToolError, TooldepsError
from tooldeps.schemas.refs import Definitions, Document, UnresolvedError
from tooldeps.sources.http_inputs import OperationInputs
from tooldeps.sources.openapi.dynamic_values import read_lookups
from tooldeps.sources.openapi.media import Media, best_media, rank_of, style_of
from tooldeps.sources.openapi.response_links import read_links
from tooldeps.sources.openapi.servers import security_of, servers_of, with_servers
from tooldeps.sources.reading import FileFormat, Reading, SavedDocument
from tooldeps.support.loose import as_dict, as_flag, as_list, as_text, as_texts, first_of, kind_of

_METHODS = ("get", "put", "post", "delete", "options", "head", "patch", "trace", "query")
_LOCATIONS = ("path", "query", "querystring", "formData", "header", "cookie", "body")
# The specification has these described elsewhere, and a parameter of their name ignored.
_RESERVED_HEADERS = frozenset({"accept", "content-type", "authorization"})
_NOT_SCHEMA_KEYS = frozenset(
    {"name", "in", "required", "schema", "content", "style", "explode", "collectionFormat"}
    | {"allowEmptyValue", "allowReserved"}
)
_SCHEMA_KEYS = frozenset({"type", "properties", "items", "allOf", "anyOf", "oneOf"})
_PLACEHOLDER = re.compile(r"\{([^{}/]+)\}")


class _Operation(NamedTuple):
    method: str
    path: str
    fields: Any
    path_item: dict[str, Any]
    file: str  # the one that holds the path item

    @property
    def label(self) -> str:
        return f"{self.method} {self.path}"


def _version(value: Any) -> str:
    return as_text(first_of(as_dict(value), "openapi", "swagger"))


def _read(saved: SavedDocument) -> Reading:
    spec, version = saved.value, _version(saved.value)
    qualifiers = as_text(as_dict(spec.get("info")).get("version")), saved.name
    reading = Reading(saved.origin, qualifiers=qualifiers)
    if version.partition(".")[0] not in ("2", "3"):
        raise TooldepsError(
            f"{reading.origin}: OpenAPI version {version} is not supported; "
            "convert the spec to Swagger 2.0 or OpenAPI 3"
        )
    if not isinstance(spec.get("paths") or {}, dict):
        raise TooldepsError(f"{reading.origin}: 'paths' is {kind_of(spec['paths'])}, not an object")
    _SpecReader(Document(spec, saved.path), _toolkit_name(spec) or saved.name, reading).read()
    return reading


FORMAT = FileFormat("an OpenAPI spec", lambda v: _version(v)[:1].isdigit() and len(v) > 1, _read)


def _toolkit_name(spec: dict[str, Any]) -> str:
    """The title names a spec better than its file does, which is so often `openapi.yaml`."""
    words = re.findall(r"[^\W_]+", as_text(as_dict(spec.get("info")).get("title")).lower())
    return "-".join(word for word in words if word not in ("api", "apis", "openapi", "rest"))


class _SpecReader:
    def __init__(self, document: Document, toolkit: str, reading: Reading) -> None:
        self._lookups: defaultdict[str, list[ResponseLink]] = defaultdict(list)  # by producer
        self._spec: dict[str, Any] = document.root
        self._document = document
        self._definitions = Definitions(document)
        self._toolkit = toolkit
        self._reading = reading
        # Such a tag, as "beta" or "partners" is, names no part of the API.
        self._labels = {
            as_text(tag.get("name"))
            for tag in map(as_dict, as_list(self._spec.get("tags")))
            if tag.get("kind") in ("badge", "audience")
        }

    def read(self) -> None:
        # Searching every body of a large spec would be slow, so its text is looked at first.
        self._is_connector = "x-ms-dynamic-" in str(self._spec)
        served = []
        for operation in self._operations():
            name = as_text(as_dict(operation.fields).get("operationId")).strip()
            with self._reading.setting_aside(name or operation.label):
                served.append(self._tool(operation))
        tools = with_servers(served, self._spec)
        names = {tool.operation: tool.local_name for tool in tools}
        self._reading.tools += (
            _with_links(tool, names, self._lookups[tool.local_name]) for tool in tools
        )
        self._reading.referred_files = self._document.referred_files
        if dangling := self._definitions.dangling:
            reference, why = min(dangling.items())
            others = f" (and {len(dangling) - 1} more)" if len(dangling) > 1 else ""
            self._reading.warn(f"cannot follow $ref {reference!r}: {why}{others}")

    def _operations(self) -> Iterator[_Operation]:
        """In sorted order, so that the names of definitions do not depend on the spec's."""
        paths, paths_file = self._document.follow(self._spec.get("paths"), "")
        for path in sorted(path for path in paths if not path.startswith("x-")):
            item, file = self._path_item(path, paths[path], paths_file)
            methods = {key: each for key, each in item.items() if key.lower() in _METHODS}
            methods |= as_dict(item.get("additionalOperations"))
            for method in sorted(methods):
                yield _Operation(method.upper(), path, methods[method], item, file)

    def _path_item(self, path: str, value: Any, file: str) -> tuple[dict[str, Any], str]:
        with self._reading.setting_aside(path):
            if not isinstance(value or {}, dict):
                raise BrokenToolError(f"it is {kind_of(value)}, not an object")
            return self._document.follow(value, file)
        return {}, file

    def _tool(self, operation: _Operation) -> tuple[Tool, tuple[str, ...]]:
        """With the servers that serve it."""
        if not isinstance(operation.fields, dict):
            raise BrokenToolError(f"it is {kind_of(operation.fields)}, not an object")
        fields, file = self._document.follow(operation.fields, operation.file)
        name = as_text(fields.get("operationId")).strip() or operation.label
        inputs = self._inputs(operation, fields, file)
        output_schema, links, accept = self._result(fields, file)
        summary = as_text(fields.get("summary") or operation.path_item.get("summary"))
        tags = as_texts(fields.get("tags"))
        facts = {
            "security": security_of(fields, self._document),
            "accept": accept if accept not in ("", "application/json") else None,
        }
        tool = Tool(
            slug=name,
            local_name=name,
            toolkit=self._toolkit,
            source="openapi",
            title=summary,
            description=as_text(fields.get("description")) or summary,
            input_schema=inputs.schema,
            output_schema=output_schema,
            definitions=self._definitions.schemas,
            service=next((tag for tag in tags if tag not in self._labels), ""),
            tags=tags,
            scopes=_scopes(fields.get("security", self._spec.get("security"))),
            deprecated=bool(as_flag(fields.get("deprecated"))),
            read_only=True if operation.method == "QUERY" else None,  # the method promises it
            method=operation.method,
            path=operation.path,
            links=links,
            version=as_text(as_dict(self._spec.get("info")).get("version")),
            call=inputs.call | {name: fact for name, fact in facts.items() if fact is not None},
        )
        return tool, servers_of(self._spec, fields, operation.path_item)

    def _inputs(self, operation: _Operation, fields: dict[str, Any], file: str) -> OperationInputs:
        inputs = OperationInputs(self._definitions.schemas)
        parameters = self._parameters(operation.path_item, operation.file)
        parameters |= self._parameters(fields, file)
        for name in _PLACEHOLDER.findall(operation.path.partition("#")[0]):
            # No call can be made without it, whatever the spec forgot.
            parameters.setdefault(("path", name), ({"type": "string"}, file))
        for location, name in sorted(parameters, key=lambda key: _LOCATIONS.index(key[0])):
            parameter, home = parameters[location, name]
            self._note_lookups(operation, fields, parameter, home)
            if location == "body":
                self._add_body(inputs, parameter, parameter.get("schema"), home)
            elif location != "header" or name.lower() not in _RESERVED_HEADERS:
                required = location == "path" or bool(as_flag(parameter.get("required")))
                media = best_media(parameter, home, self._document)
                schema = self._parameter_schema(parameter, home, media)
                is_form = location == "querystring" and "form-urlencoded" in media.kind
                if is_form and inputs.add_query(schema, media.encoding, required=required):
                    continue
                place = location.replace("formData", "body")
                inputs.add(name, place, schema, required=required)
                inputs.set_style(name, place, style_of(parameter, media))
        body, home = self._document.follow(fields.get("requestBody"), file)
        media = best_media(body, home, self._document)
        if media.kind:
            self._add_body(inputs, body, media.schema, media.file)
            self._note_lookups(
                operation, fields, {"in": "body", "schema": media.schema}, media.file
            )
            for name in sorted(media.encoding):
                inputs.set_style(name, "body", as_dict(media.encoding[name]))
        locations = {location for location, _ in parameters}
        consumed = as_texts(fields.get("consumes", self._spec.get("consumes")))
        if media_type := media.kind or _swagger_media_type(consumed, locations):
            inputs.set_media_type(media_type, [*as_dict(body.get("content")), *consumed])
        return inputs

    def _note_lookups(
        self, operation: _Operation, fields: dict[str, Any], parameter: dict[str, Any], file: str
    ) -> None:
        name = as_text(fields.get("operationId")).strip() or operation.label
        for producer, link in (
            read_lookups(name, parameter, file, self._document) if self._is_connector else ()
        ):
            self._lookups[producer].append(link)

    def _parameters(
        self, owner: dict[str, Any], file: str
    ) -> dict[tuple[str, str], tuple[dict[str, Any], str]]:
        """Each parameter and the file that holds it, by location and name."""
        declared = owner.get("parameters") or []
        if not isinstance(declared, list):
            raise BrokenToolError(f"its 'parameters' is {kind_of(declared)}, not a list")
        found = {}
        for entry in declared:
            parameter, home = self._document.follow(entry, file)
            location = parameter.get("in") if parameter.get("in") in _LOCATIONS else "query"
            name = "body" if location == "body" else as_text(parameter.get("name"))
            if name:
                found[str(location), name] = parameter, home
            elif parameter.get("name") != "":  # a blank row, left by a conversion from Postman
                raise BrokenToolError("one of its parameters has no name")
        return found

    def _parameter_schema(self, parameter: dict[str, Any], file: str, media: Media) -> Schema:
        """Swagger 2.0 writes the schema on the parameter itself, and OpenAPI 3 inside it."""
        outer = {key: value for key, value in parameter.items() if key not in _NOT_SCHEMA_KEYS}
        inner = parameter.get("schema")
        if not inner:
            inner, file = media.schema, media.file
        if not outer.get("description"):
            outer.pop("description", None)
        return self._definitions.clean(as_dict(inner) | outer, file)

    def _add_body(self, inputs: OperationInputs, body: dict[str, Any], raw: Any, file: str) -> None:
        schema = self._definitions.clean(raw, file)
        if description := as_text(body.get("description")):
            schema.setdefault("description", description)
        required = as_flag(body.get("required"))
        inputs.add_body(schema, required=required is True, optional=required is False)

    def _result(
        self, fields: dict[str, Any], file: str
    ) -> tuple[Schema | None, tuple[ResponseLink, ...], str]:
        """The first success response's schema, the links of them all, and the media type."""
        responses = as_dict(fields.get("responses"))
        # `default` describes the errors, unless nothing else describes success.
        statuses = sorted(s for s in responses if s.startswith("2")) or responses.keys() & {
            "default"
        }
        schema, accept = None, ""
        links: list[ResponseLink] = []
        for status in statuses:
            try:
                response, home = self._document.follow(responses[status], file)
            except UnresolvedError:
                response, home = {"schema": responses[status]}, file  # keeps the name, dangling
            kind, raw, _, holder = best_media(response, home, self._document)
            accept = accept or kind
            if response.get("schema"):
                raw, holder = response["schema"], home
            elif not raw and not _SCHEMA_KEYS.isdisjoint(response):
                raw, holder = responses[status], file  # a schema, where a response belongs
            if schema is None and raw:
                schema = self._definitions.clean(raw, holder) or None
            links += read_links(response, home, self._document)
        produced = as_texts(fields.get("produces", self._spec.get("produces")))
        accept = accept or min(produced, key=lambda kind: "json" not in kind, default="")
        return schema, tuple(dict.fromkeys(links)), accept


def _swagger_media_type(offered: tuple[str, ...], locations: set[str]) -> str:
    if "body" in locations:
        return min(offered, key=rank_of, default="application/json")
    usual = "application/x-www-form-urlencoded" if "formData" in locations else ""
    return offered[0] if usual and offered and usual not in offered else usual


def _scopes(security: Any) -> tuple[str, ...]:
    lists = (scopes for option in as_list(security) for scopes in as_dict(option).values())
    return as_texts([scope for scopes in lists for scope in as_list(scopes)])


def _with_links(tool: Tool, names: dict[str, str], lookups: list[ResponseLink]) -> Tool:
    """A link by `operationRef` points at `METHOD /path` until all names are known."""
    if not (tool.links or lookups):
        return tool
    links = (dataclasses.replace(k, target=names.get(k.target, k.target)) for k in tool.links)
    return dataclasses.replace(tool, links=tuple(dict.fromkeys([*links, *lookups])))
