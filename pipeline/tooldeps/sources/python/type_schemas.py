"""JSON Schema for Python types, through pydantic, with no type passed over in silence."""

import sys
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, Literal, is_typeddict

from pydantic import TypeAdapter
from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue, JsonSchemaWarningKind
from pydantic_core import core_schema

from tooldeps.catalog import REF_PREFIX, Schema
from tooldeps.sources.python.docstrings import read_docs

Mode = Literal["validation", "serialization"]

_patching = threading.RLock()


@contextmanager
def standard_typed_dicts() -> Iterator[None]:
    """Let pydantic read `typing.TypedDict` on Python 3.11, where it refuses to.

    Its reason is that such a class forgets its bases, and so their pydantic config. The fields
    are all there. There is no public switch, and a TypedDict can sit at any depth of a type.
    """
    with _patching, warnings.catch_warnings():
        # Warnings about a caller's types are noise here: what cannot be expressed raises.
        warnings.simplefilter("ignore")
        if sys.version_info >= (3, 12):
            yield
            return
        from unittest.mock import patch

        from pydantic._internal import _decorators, _generate_schema

        get_bases = _decorators.get_bases

        def known_bases(cls: type) -> tuple[type, ...]:
            return getattr(cls, "__orig_bases__", ()) if is_typeddict(cls) else get_bases(cls)

        with (
            patch.object(_generate_schema, "_SUPPORTS_TYPEDDICT", True, create=True),
            patch.object(_decorators, "get_bases", known_bases),
        ):
            yield


def json_schema(
    adapter: TypeAdapter[Any], mode: Mode, suffix: str = ""
) -> tuple[Schema, dict[str, Schema]]:
    """Return a type's schema and its definitions, with `suffix` added to their names."""
    schema = adapter.json_schema(
        mode=mode, ref_template=f"{REF_PREFIX}{{model}}{suffix}", schema_generator=_Generator
    )
    definitions = {name + suffix: each for name, each in schema.pop("$defs", {}).items()}
    others = {name: each for name, each in definitions.items() if "enum" not in each}
    return _inline_enums(schema, definitions), _inline_enums(others, definitions)


class _Generator(GenerateJsonSchema):
    def field_title_should_be_set(self, schema: Any) -> bool:
        return False

    def sort(self, value: JsonSchemaValue, parent_key: str | None = None) -> JsonSchemaValue:
        return value

    def emit_warning(self, kind: JsonSchemaWarningKind, detail: str) -> None:
        # By default `str | Callable` would come out as a plain string.
        if kind == "skipped-choice":
            raise TypeError(detail)

    def is_subclass_schema(self, schema: core_schema.IsSubclassSchema) -> JsonSchemaValue:
        raise TypeError("a class is not a JSON value")

    def model_schema(self, schema: core_schema.ModelSchema) -> JsonSchemaValue:
        return _documented(super().model_schema(schema), schema["cls"])

    def dataclass_schema(self, schema: core_schema.DataclassSchema) -> JsonSchemaValue:
        return _documented(super().dataclass_schema(schema), schema["cls"])

    def typed_dict_schema(self, schema: core_schema.TypedDictSchema) -> JsonSchemaValue:
        return _documented(super().typed_dict_schema(schema), schema.get("cls"))


def _documented(schema: Schema, cls: type | None) -> Schema:
    """Move the "Attributes:" of a class's docstring onto its fields."""
    if cls is None or not (docs := read_docs(cls)).parameters:
        return schema
    for name, field in schema.get("properties", {}).items():
        if docs.parameters.get(name):
            field.setdefault("description", docs.parameters[name])
    schema.pop("description", None)
    return {**schema, "description": docs.description} if docs.description else schema


def _inline_enums(value: Any, definitions: dict[str, Schema]) -> Any:
    """Put each enum's values where it is used, which is where a model looks for them."""
    if isinstance(value, list):
        return [_inline_enums(item, definitions) for item in value]
    if not isinstance(value, dict):
        return value
    reference = value.get("$ref")
    target = definitions.get(reference.rpartition("/")[2], {}) if isinstance(reference, str) else {}
    if "enum" in target:
        return {key: item for key, item in (target | value).items() if key not in ("$ref", "title")}
    return {key: _inline_enums(item, definitions) for key, item in value.items()}
