"""Reading a GraphQL schema, as SDL or as introspection JSON: each query and mutation is a tool."""

import re
from collections.abc import Mapping
from typing import Any

from tooldeps.catalog import REF_PREFIX, Schema, SetAside, Tool
from tooldeps.errors import TooldepsError, missing_extra
from tooldeps.sources.reading import FileFormat, NotACatalogError, Reading, SavedDocument, Texts
from tooldeps.support.loose import as_dict

_OPENING = re.compile(
    r'(?:[\s,\ufeff]|#[^\r\n]*|"""(?:\\"""|[\s\S])*?"""|"(?:\\.|[^"\\\n])*+")*+(?:extend\s+)?'
    r"(?:(?:type|interface|input|enum|union)\s+\w+\s*(?:[{@=#]|implements\b|\s(?:type|extend)\b)"
    r"|scalar\s+\w|directive\s*@|schema\s*[{@]|fragment\s+\w+\s+on\b"
    r"|(?:query|mutation|subscription)\b\s*+\w*\s*[({])"
)
_SCALARS = {"Int": "integer", "Float": "number", "Boolean": "boolean", "String": "string"}


def _introspection(value: Any) -> dict[str, Any]:
    """The `__schema` of a reply, with or without its envelope."""
    fields = as_dict(value)
    return as_dict(as_dict(fields.get("data", fields)).get("__schema"))


def _recognises(value: Any) -> bool:
    if isinstance(value, Texts):
        return any(map(_OPENING.match, value.by_origin.values()))
    return bool(_introspection(value))


def _read(saved: SavedDocument) -> Reading:
    try:
        import graphql
    except ImportError:
        # Not raised, so that the other catalogs of a folder still build.
        reason = str(missing_extra("reading it", "graphql"))
        return Reading(saved.origin, set_aside=[SetAside(saved.origin, "the schema", reason)])
    try:
        if isinstance(saved.value, Texts):
            schema = _from_sdl(graphql, saved.value, saved.origin)
        else:
            reply: Any = {"__schema": _introspection(saved.value)}
            schema = graphql.build_client_schema(reply, assume_valid=True)
        tools = _GraphqlTypes(graphql, schema).tools(saved.name)
    except graphql.GraphQLError as error:
        place = saved.origin
        if error.source and error.locations:
            place = f"{error.source.name}: line {error.locations[0].line}"
        raise TooldepsError(f"{place}: not valid GraphQL: {error.message}") from None
    except RecursionError:
        raise TooldepsError(f"{saved.origin}: this GraphQL schema is nested too deeply") from None
    except (TypeError, LookupError, AttributeError, ValueError) as error:
        # graphql-core does not check an introspection result before it reads it.
        cause = f"{error} is missing" if isinstance(error, KeyError) else str(error)[:300]
        remedy = "Save the reply to the full introspection query."
        if isinstance(saved.value, Texts):
            remedy = "If it is split over several files, name their folder."
        raise TooldepsError(
            f"{saved.origin}: not a whole GraphQL schema: {cause.rstrip('.')}. {remedy}"
        ) from None
    return Reading(saved.origin, tools, qualifiers=(saved.name,))


FORMAT = FileFormat("a GraphQL schema", _recognises, _read, (".graphql", ".graphqls", ".gql"))


def _from_sdl(graphql: Any, texts: Texts, origin: str) -> Any:
    """Join the files as servers do: a type's first mention defines it, and the rest extend it."""
    nodes, seen = [], set()
    for name, text in texts.by_origin.items():
        for node in graphql.parse(graphql.Source(text, name), no_location=True).definitions:
            if isinstance(node, graphql.TypeDefinitionNode | graphql.TypeExtensionNode):
                role = "Extension" if node.name.value in seen else "Definition"
                kind = getattr(graphql, re.sub("Definition|Extension", role, type(node).__name__))
                node = kind(**{key: getattr(node, key, None) for key in kind.keys})
                seen.add(node.name.value)
            nodes.append(node)
    if not seen:
        raise NotACatalogError(
            f"{origin}: not a tool catalog: it holds GraphQL operations. Name the server's schema"
        )
    # Unchecked, since schemas use directives that their server declares, such as federation's.
    return graphql.build_ast_schema(graphql.DocumentNode(definitions=nodes), assume_valid=True)


class _GraphqlTypes:
    """A schema's types as JSON Schemas. Each named type is a definition, so cycles cost nothing."""

    def __init__(self, graphql: Any, schema: Any) -> None:
        self._graphql = graphql
        self._schema = schema
        self._roots = {schema.query_type, schema.mutation_type, schema.subscription_type}

    def tools(self, toolkit: str) -> list[Tool]:
        definitions = {
            name: self._definition(kind)
            for name, kind in sorted(self._schema.type_map.items())
            if not (name.startswith("__") or name in _SCALARS or kind in self._roots)
        }
        roots = {"query": self._schema.query_type, "mutation": self._schema.mutation_type}
        return [
            Tool(
                slug=name,
                local_name=name,
                toolkit=toolkit,
                source="graphql",
                description=_described(field).get("description", ""),
                input_schema=self._inputs(field.args),
                output_schema=_holding("data", _holding(name, self._reference(field.type))),
                definitions=definitions,
                deprecated=field.deprecation_reason is not None,
                read_only=operation == "query",
                call={"operation": operation},
            )
            for operation, root in roots.items()
            for name, field in (root.fields if root else {}).items()
            # Not placeholders, federation's own entry points, or the root offered again.
            if not name.startswith("_") and self._is_data(field)
        ]

    def _definition(self, kind: Any) -> Schema:
        graphql = self._graphql
        if kind.name == "ID":
            return {"type": "string"}
        schema = _described(kind)
        if graphql.is_enum_type(kind):
            return schema | {"type": "string", "enum": list(kind.values)}
        if graphql.is_input_object_type(kind):
            schema |= self._inputs(kind.fields)
            if getattr(kind, "is_one_of", False):
                schema["oneOf"] = [{"required": [name]} for name in kind.fields]
        elif graphql.is_composite_type(kind):
            schema |= {"type": "object", "properties": self._outputs(getattr(kind, "fields", {}))}
            # An interface promises only its own fields; a union is one of its members.
            if names := sorted(each.name for each in getattr(kind, "types", ())):
                schema["anyOf"] = [{"$ref": REF_PREFIX + name} for name in names]
        return schema  # a custom scalar may be any JSON value

    def _inputs(self, fields: Mapping[str, Any]) -> Schema:
        properties = {
            name: self._reference(field.type) | _described(field) | self._default(field)
            for name, field in fields.items()
        }
        required = [name for name in fields if self._graphql.is_required_argument(fields[name])]
        return {"type": "object", "properties": properties, "required": required}

    def _default(self, field: Any) -> Schema:
        literal = self._graphql.utilities.get_default_value_ast(field)
        return {"default": self._graphql.value_from_ast_untyped(literal)} if literal else {}

    def _outputs(self, fields: Mapping[str, Any]) -> dict[str, Schema]:
        """A field that needs arguments of its own does not come with the call."""
        return {
            name: self._reference(field.type) | _described(field)
            for name, field in fields.items()
            if self._is_data(field)
            and not any(map(self._graphql.is_required_argument, field.args.values()))
        }

    def _is_data(self, field: Any) -> bool:
        return self._graphql.get_named_type(field.type) not in self._roots

    def _reference(self, kind: Any) -> Schema:
        kind = self._graphql.get_nullable_type(kind)
        if self._graphql.is_list_type(kind):
            return {"type": "array", "items": self._reference(kind.of_type)}
        if kind.name in _SCALARS:
            return {"type": _SCALARS[kind.name]}
        return {"$ref": REF_PREFIX + kind.name}


def _described(element: Any) -> Schema:
    schema: Schema = {"description": element.description} if element.description else {}
    if (reason := getattr(element, "deprecation_reason", None)) is not None:
        text = f"{element.description or ''}\n\nDeprecated: {reason}".strip()
        schema |= {"description": text, "deprecated": True}
    return schema


def _holding(name: str, schema: Schema) -> Schema:
    return {"type": "object", "properties": {name: schema}}
