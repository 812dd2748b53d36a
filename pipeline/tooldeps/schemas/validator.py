"""Checking a value with jsonschema, against a schema that may be broken or hostile.

References resolve only to the tool's own definitions, patterns run on a linear-time engine, and
the work is bounded. Whatever part of a schema cannot be applied is skipped.
"""

import json
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextvars import ContextVar
from functools import cache, lru_cache
from itertools import islice
from typing import Any

from jsonschema import Draft202012Validator, ValidationError, validators
from jsonschema.exceptions import best_match
from pydantic_core import SchemaError, SchemaValidator, core_schema

from tooldeps.catalog import REF_PREFIX, Schema, Tool
from tooldeps.errors import did_you_mean
from tooldeps.schemas.paths import Location, spell
from tooldeps.support.quoting import brief

_MAX_STEPS = 50_000
_MAX_FAULTS = 20
_MAX_QUOTED = 300
# These would resolve references, or run patterns, by the library's own means.
_SKIPPED = ("$dynamicRef", "unevaluatedItems", "unevaluatedProperties")

Keyword = Callable[[Any, Any, Any, Schema], Iterable[ValidationError] | None]

# jsonschema gives its keywords no place for the state of one validation.
_definitions: ContextVar[Mapping[str, Schema]] = ContextVar("definitions")
_steps_left: ContextVar[Iterator[int]] = ContextVar("steps_left")


class _TooCostlyError(Exception):
    pass


def schema_faults(tool: Tool, arguments: Mapping[str, Any]) -> list[tuple[Location, str]] | None:
    return faults(tool.standalone(tool.input_schema), arguments)


def fault_in(value: Any, schema: Schema) -> str | None:
    """Why a value does not fit a standalone schema. A broken schema blocks nothing."""
    for at, fault in faults(schema, value) or ():
        return f"{spell(at) or brief(value, 60)} {fault}".removesuffix(".")
    return None


def faults(schema: Schema, value: Any) -> list[tuple[Location, str]] | None:
    """Return where each fault lies and what would mend it, or None if checking takes too long."""
    try:
        schema = _without_dialects(schema)
        _definitions.set(schema.get("$defs", {}))
        _steps_left.set(iter(range(_MAX_STEPS)))
        errors = _validator_class()(schema).iter_errors(value)
        return [
            _explained(best_match([error]) if error.context else error)
            for error in islice(errors, _MAX_FAULTS)
        ]
    except (_TooCostlyError, RecursionError):
        return None


@cache
def _validator_class() -> Any:
    keywords: dict[str, Keyword] = {
        **Draft202012Validator.VALIDATORS,
        **dict.fromkeys(_SKIPPED, lambda *_: None),
        "$ref": _reference,
        "additionalProperties": _additional_properties,
        "oneOf": Draft202012Validator.VALIDATORS["anyOf"],  # catalogs seldom mean "exactly one"
        "pattern": _pattern,
        "patternProperties": _pattern_properties,
        "required": _required,
    }
    extend: Callable[..., Any] = validators.extend
    return extend(Draft202012Validator, {name: _guarded(each) for name, each in keywords.items()})


def _guarded(keyword: Keyword) -> Keyword:
    def apply(validator: Any, value: Any, instance: Any, parent: Schema) -> Any:
        if next(_steps_left.get(), None) is None:
            raise _TooCostlyError
        try:
            return list(islice(keyword(validator, value, instance, parent) or (), _MAX_FAULTS))
        except (_TooCostlyError, RecursionError):
            raise
        except Exception:  # a malformed keyword can raise anything, and proves nothing
            return ()

    return apply


def _reference(validator: Any, target: str, instance: Any, _: Schema) -> Any:
    definition = _definitions.get().get(target.removeprefix(REF_PREFIX), True)
    return validator.descend(instance, definition)


def _without_dialects(value: Any) -> Any:
    """A nested `$schema` would hand its part over to a validator without our guards."""
    if isinstance(value, list):
        return [_without_dialects(member) for member in value]
    if isinstance(value, dict):
        return {k: _without_dialects(v) for k, v in value.items() if k not in ("$schema", "$id")}
    return value


@lru_cache(maxsize=1024)
def _compiled(pattern: str) -> SchemaValidator | None:
    try:
        return SchemaValidator(core_schema.str_schema(pattern=pattern, regex_engine="rust-regex"))
    except SchemaError:  # look-around and back-references need a backtracking engine
        return None


def _may_match(pattern: str, text: str) -> bool:
    compiled = _compiled(pattern)
    return compiled is None or compiled.isinstance_python(text)


def _pattern(_: Any, pattern: str, instance: Any, __: Schema) -> Iterator[ValidationError]:
    if isinstance(instance, str) and not _may_match(pattern, instance):
        yield ValidationError("pattern")


def _pattern_properties(validator: Any, patterns: Schema, instance: Any, _: Schema) -> Any:
    for pattern, schema in patterns.items():
        for name in instance if isinstance(instance, dict) else ():
            if _compiled(pattern) and _may_match(pattern, name):
                yield from validator.descend(instance[name], schema, path=name)


def _additional_properties(validator: Any, schema: Any, instance: Any, parent: Schema) -> Any:
    known = parent.get("properties", {})
    for name in instance if isinstance(instance, dict) else ():
        if name in known or any(_may_match(p, name) for p in parent.get("patternProperties", ())):
            continue
        if schema is False:
            yield ValidationError(f"is not allowed.{did_you_mean(name, known)}", path=[name])
        else:
            yield from validator.descend(instance[name], schema, path=name)


def _required(_: Any, names: Any, instance: Any, __: Schema) -> Iterator[ValidationError]:
    for name in names if isinstance(names, list) and isinstance(instance, dict) else ():
        if name not in instance:
            yield ValidationError("is required.", path=[name])


def _explained(error: ValidationError) -> tuple[Location, str]:
    """Never quote the value: once fed back to the model, the quote would pass for its source."""
    expected = json.dumps(error.validator_value, ensure_ascii=False, default=str)[:_MAX_QUOTED]
    wordings = {
        "additionalProperties": error.message,
        "required": error.message,
        "type": f"must be of type {expected}.",
        "enum": f"must be one of {expected}.",
        "const": f"must be {expected}.",
        "pattern": f"must match the pattern {expected}.",
        "None": "is not allowed.",
    }
    keyword = str(error.validator)
    return tuple(error.absolute_path), wordings.get(keyword, f"must satisfy {keyword}: {expected}.")
