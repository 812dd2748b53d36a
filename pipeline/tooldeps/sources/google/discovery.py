"""Reading a Google discovery document: each method is a tool."""

import re
from collections.abc import Iterator
from typing import Any

from tooldeps.catalog import REF_PREFIX, Schema, Tool
from tooldeps.errors import BrokenToolError
from tooldeps.schemas.dialects import clean_schema
from tooldeps.schemas.walk import referred_name
from tooldeps.sources.http_inputs import OperationInputs, public_url
from tooldeps.sources.reading import FileFormat, Reading, SavedDocument
from tooldeps.support.loose import as_dict, as_flag, as_list, as_text, as_texts, kind_of

_REQUIRED = "Required."
_OUTPUT_ONLY = ("output only", "[output only]", "[output-only]")
_NOT_SCHEMA_KEYS = frozenset({"location", "repeated", "required"})


def _is_discovery(value: Any) -> bool:
    document = as_dict(value)
    return document.get("kind") == "discovery#restDescription" or (
        "discoveryVersion" in document and "name" in document and "items" not in document
    )


def _read(saved: SavedDocument) -> Reading:
    reading = Reading(saved.origin)
    read_discovery(saved.value, as_text(saved.value.get("name")).lower() or saved.name, reading)
    return reading


FORMAT = FileFormat("a Google discovery document", _is_discovery, _read)


def read_discovery(document: dict[str, Any], toolkit: str, reading: Reading) -> None:
    reading.qualifiers = (as_text(document.get("version")),)
    definitions = {name: _definition(raw) for name, raw in as_dict(document.get("schemas")).items()}
    for name, method in _methods(document):
        with reading.setting_aside(name):
            if not isinstance(method, dict):
                raise BrokenToolError(f"it is {kind_of(method)}, not an object")
            reading.tools.append(_tool(name, method, document, toolkit, definitions))


def _clean(raw: Any) -> Schema:
    return clean_schema(raw, REF_PREFIX.__add__)


def _definition(raw: Any) -> Schema:
    """Older APIs say only in prose that a field is set by the server."""
    schema = _clean(raw)
    for field in schema.get("properties", {}).values():
        _type_default(field)
        if field.get("description", "")[:13].lower().startswith(_OUTPUT_ONLY):
            field["readOnly"] = True
    return schema


def _methods(document: dict[str, Any]) -> Iterator[tuple[str, Any]]:
    pending = [(as_text(document.get("name")), document)]
    while pending:
        prefix, resource = pending.pop()
        for name, method in as_dict(resource.get("methods")).items():
            yield as_text(as_dict(method).get("id")) or f"{prefix}.{name}", method
        children = as_dict(resource.get("resources")).items()
        pending += ((f"{prefix}.{name}", as_dict(child)) for name, child in children)


def _tool(
    name: str,
    method: dict[str, Any],
    document: dict[str, Any],
    toolkit: str,
    definitions: dict[str, Schema],
) -> Tool:
    inputs = OperationInputs(definitions)
    _add_parameters(inputs, method)
    if method.get("request"):
        _add_body(inputs, method, definitions)
    base_url = as_text(document.get("rootUrl")) + as_text(document.get("servicePath"))
    return Tool(
        slug=name,
        local_name=name,
        toolkit=toolkit,
        source="discovery",
        description=as_text(method.get("description")),
        input_schema=inputs.schema,
        output_schema=_clean(as_dict(method.get("response"))) or None,
        definitions=definitions,
        service=as_text(document.get("name")),
        scopes=as_texts(method.get("scopes")),
        deprecated=bool(as_flag(method.get("deprecated"))),
        method=as_text(method.get("httpMethod")).upper(),
        path=_rooted(method.get("flatPath") or method.get("path")),
        version=as_text(document.get("version")),
        # The flat path shows the resource's structure, but a call fills in this template.
        call=inputs.call | {"baseUrl": public_url(base_url), "path": as_text(method.get("path"))},
    )


def _rooted(path: Any) -> str:
    return "/" + as_text(path).removeprefix("/")


def _add_parameters(inputs: OperationInputs, method: dict[str, Any]) -> None:
    parameters = as_dict(method.get("parameters"))
    ordered = [name for name in as_texts(method.get("parameterOrder")) if name in parameters]
    for name in dict.fromkeys([*ordered, *sorted(parameters)]):
        raw = as_dict(parameters[name])
        schema = _clean({key: value for key, value in raw.items() if key not in _NOT_SCHEMA_KEYS})
        _type_default(schema)
        required = bool(as_flag(raw.get("required"))) or _says_required(schema)
        if as_flag(raw.get("repeated")):
            described = {key: schema.pop(key) for key in ("description",) if key in schema}
            schema = {**described, "type": "array", "items": schema}
        inputs.add(name, as_text(raw.get("location")) or "query", schema, required=required)


def _add_body(
    inputs: OperationInputs, method: dict[str, Any], definitions: dict[str, Schema]
) -> None:
    request = _clean(method["request"])
    name = referred_name(request)
    body = definitions.get(name, request)
    if not body.get("properties") and "additionalProperties" not in body:
        return  # an empty request message
    # A resource's "Required." holds when it is created, not when a part of it is patched.
    is_partial = method.get("httpMethod") == "PATCH" and not name.endswith("Request")
    required = [
        key
        for key, field in body.get("properties", {}).items()
        if (_says_required(field) and not is_partial)
        or method.get("id") in as_list(as_dict(field.get("annotations")).get("required"))
    ]
    inputs.add_body({**request, "required": required}, required=False)
    inputs.call["contentType"] = "application/json"


def _type_default(schema: Schema) -> None:
    """Discovery writes every default as text."""
    default = schema.get("default")
    if schema.get("type") == "boolean" and default in ("true", "false"):
        schema["default"] = default == "true"
    elif schema.get("type") == "integer" and re.fullmatch("-?[0-9]{1,20}", as_text(default)):
        schema["default"] = int(as_text(default))


def _says_required(schema: Schema) -> bool:
    return bool(schema.get("description", "").startswith(_REQUIRED))
