"""The lookups that Power Platform connectors state for an input, in `x-ms-dynamic-*`."""

from collections.abc import Iterator
from contextlib import suppress
from functools import reduce
from typing import Any

from tooldeps.catalog import ResponseLink
from tooldeps.schemas.paths import child_path
from tooldeps.schemas.refs import Document, UnresolvedError
from tooldeps.support.loose import as_dict, as_text

# For each extension, its keys for the list in the result and for the value in each item.
_EXTENSIONS = {
    "x-ms-dynamic-list": ("itemsPath", "itemValuePath"),
    "x-ms-dynamic-values": ("value-collection", "value-path"),
}
_DEEPEST = 4  # levels of a body that are searched
_MOST_FIELDS = 2000  # of one body

Lookup = tuple[str, ResponseLink]  # the producer's operationId, and its link


def read_lookups(
    consumer: str, parameter: dict[str, Any], file: str, document: Document
) -> Iterator[Lookup]:
    """Those of one parameter, or of the fields of a body."""
    is_body = parameter.get("in") == "body"
    top: tuple[str, ...] = () if is_body else (as_text(parameter.get("name")),)
    pending = [(top, parameter, file), (top, as_dict(parameter.get("schema")), file)]
    for at, raw, home in pending:
        with suppress(UnresolvedError):
            schema, origin = document.follow(raw, home)
            if lookup := _lookup(consumer, at, as_dict(raw) | schema):
                yield lookup
            if len(at) < _DEEPEST and len(pending) < _MOST_FIELDS:
                inner = [*as_dict(schema.get("properties")).items(), ("*", schema.get("items"))]
                pending += [((*at, name), each, origin) for name, each in inner if each]


def _lookup(consumer: str, at: tuple[str, ...], schema: dict[str, Any]) -> Lookup | None:
    for extension, (items, value) in _EXTENSIONS.items():
        stated = as_dict(schema.get(extension))
        if at and (producer := as_text(stated.get("operationId")).strip()):
            path = _below(_below("$", stated.get(items)) + "[*]", stated.get(value))
            is_nested = any(name != "*" for name in at[1:])
            input_path = reduce(_step, at, "$") if is_nested else None
            return producer, ResponseLink(consumer, at[0], path, input_path, _constants(stated))
    return None


def _below(path: str, names: Any) -> str:
    return reduce(child_path, filter(None, as_text(names).split("/")), path)


def _step(path: str, name: str) -> str:
    return f"{path}[*]" if name == "*" else child_path(path, name)


def _constants(stated: dict[str, Any]) -> tuple[tuple[str, Any], ...]:
    """The lookup's fixed arguments. One that refers to another input is left to the plan."""
    given = as_dict(stated.get("parameters")).items()
    values = ((name, each.get("value") if isinstance(each, dict) else each) for name, each in given)
    return tuple((name, value) for name, value in values if isinstance(value, str | int | float))
