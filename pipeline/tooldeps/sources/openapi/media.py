"""Choosing among the media types of a body, a response or a parameter."""

from typing import Any, NamedTuple

from tooldeps.schemas.refs import Document, UnresolvedError
from tooldeps.support.loose import as_dict, as_text

_COLLECTION_STYLES = {"ssv": "spaceDelimited", "tsv": "tabDelimited", "pipes": "pipeDelimited"}


class Media(NamedTuple):
    kind: str
    schema: Any
    encoding: dict[str, Any]
    file: str  # the one that holds the schema


def best_media(owner: dict[str, Any], file: str, document: Document) -> Media:
    """One that has a schema, and then by its rank."""
    offered = [
        _media(kind, value, file, document)
        for kind, value in sorted(as_dict(owner.get("content")).items())
    ]
    return min(
        offered,
        key=lambda media: (not media.schema, rank_of(media.kind)),
        default=Media("", None, {}, file),
    )


def rank_of(kind: str) -> tuple[bool, ...]:
    """JSON before forms. A JSON Patch is a list of edits, so any type for a record comes first."""
    is_plain_json = kind.partition(";")[0] == "application/json"
    return not is_plain_json, "json" not in kind, "json-patch" in kind, "form" not in kind


def _media(kind: str, value: Any, file: str, document: Document) -> Media:
    try:
        fields, file = document.follow(value, file)
    except UnresolvedError:
        fields = {"schema": value}  # keeps the name, dangling
    schema, item = fields.get("schema"), fields.get("itemSchema")
    if item and not as_dict(schema).get("items") and "$ref" not in as_dict(schema):
        if "event-stream" in kind:
            item, file = _event(item, file, document)
        schema = {"type": "array", "items": item}
    return Media(kind, schema, as_dict(fields.get("encoding")), file)


def _event(item: Any, file: str, document: Document) -> tuple[Any, str]:
    """An event's `data` is text that holds JSON, and the invoker opens it."""
    try:
        event, home = document.follow(item, file)
    except UnresolvedError:
        return item, file
    properties = as_dict(event.get("properties"))
    if content := as_dict(properties.get("data")).get("contentSchema"):
        return event | {"properties": properties | {"data": content}}, home
    return item, file


def style_of(parameter: dict[str, Any], media: Media) -> dict[str, Any]:
    """In OpenAPI 3's terms. Only Swagger 2.0 has a `type` here, and its lists default to commas."""
    if media.kind.partition(";")[0].endswith("json"):
        return {"style": "json"}
    if parameter.get("type") == "file":
        return {"style": "file"}
    if parameter.get("type") != "array" or "schema" in parameter:
        return parameter
    written = as_text(parameter.get("collectionFormat"))
    return {"style": _COLLECTION_STYLES.get(written), "explode": written == "multi"}
