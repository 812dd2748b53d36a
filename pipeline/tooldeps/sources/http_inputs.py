"""Gathering an HTTP operation's parameters and body into one set of inputs."""

from collections.abc import Iterable, Mapping
from typing import Any
from urllib.parse import urlsplit

from tooldeps.catalog import Schema
from tooldeps.schemas.normalise import flatten_object, is_read_only
from tooldeps.support.loose import as_dict, as_flag, as_text

_STYLE_KEYS = ("style", "explode", "allowReserved")
_GROUPS = ("anyOf", "oneOf", "allOf")
_KEPT_FROM_BODY = ("title", "description", "dependentRequired")


class OperationInputs:
    """The inputs of one operation, and where each goes in the request."""

    def __init__(self, definitions: Mapping[str, Schema]) -> None:
        self._definitions = definitions
        self.schema: Schema = {"type": "object", "properties": {}, "required": []}
        self.call: dict[str, Any] = {"locations": {}}

    def add(self, name: str, location: str, schema: Schema, *, required: bool) -> None:
        """A name that is used in several places is one input, sent to each."""
        if name in self.schema["properties"]:
            self.call.setdefault("alsoIn", {}).setdefault(name, []).append(location)
        else:
            self.schema["properties"][name] = schema
            self.call["locations"][name] = location
        if required and name not in self.schema["required"]:
            self.schema["required"].append(name)

    def set_style(self, name: str, location: str, style: Mapping[str, Any]) -> None:
        """Record how a value is spelled, where that is not OpenAPI 3's default for its place."""
        usual = "simple" if location in ("path", "header") else "form"
        kind = as_text(style.get("style")) or usual
        explode = as_flag(style.get("explode"))
        explode = kind in ("form", "cookie") if explode is None else explode
        # A form's field is styled only if its encoding says so. Otherwise its media type decides.
        is_stated = location == "body" and not style.keys().isdisjoint(_STYLE_KEYS)
        facts: dict[str, Any] = {}
        if is_stated or (kind, explode) != (usual, usual == "form"):
            facts = {"style": kind, "explode": explode}
        if as_flag(style.get("allowReserved")):
            facts["allowReserved"] = True
        if location == "body" and (media_type := as_text(style.get("contentType"))):
            facts["contentType"] = media_type
        if facts:
            self.call.setdefault("styles", {}).setdefault(location, {})[name] = facts

    def add_query(self, form: Schema, encoding: Mapping[str, Any], *, required: bool) -> bool:
        """Add each field of a form that is the whole query string. Tell whether it names any."""
        flat = flatten_object(form, self._definitions)
        for name, schema in flat["properties"].items():
            self.add(name, "query", schema, required=required and name in flat["required"])
            style = as_dict(encoding.get(name))
            is_object = "properties" in schema or schema.get("type") == "object"
            is_json = is_object or "json" in as_text(style.get("contentType"))
            is_styled = "style" in style or "explode" in style
            self.set_style(name, "query", {"style": "json"} if is_json and not is_styled else style)
        return bool(flat["properties"])

    def add_body(self, body: Schema, *, required: bool, optional: bool = False) -> None:
        """Add each property that a caller may set, or else the whole body as one input.

        Most specs leave out whether a body is required. Its required properties then count,
        unless the spec calls the body `optional` outright.
        """
        flat = flatten_object(body, self._definitions)
        if required:
            self.call["bodyRequired"] = True
        if not flat["properties"]:
            is_empty = body.get("properties") == {} and "additionalProperties" not in body
            if flat.get("additionalProperties") is not False and (required or not is_empty):
                self._add_whole(body, required)
            return
        needed = set() if optional else set(flat["required"])
        for name, schema in flat["properties"].items():
            if not is_read_only(schema, self._definitions):
                self.add(name, "body", schema, required=name in needed)
        self.schema |= {key: flat[key] for key in _KEPT_FROM_BODY if key in flat}
        if not optional:
            self.schema |= {key: flat[key] for key in _GROUPS if key in flat}

    def set_media_type(self, kind: str, offered: Iterable[str]) -> None:
        """Call it once the body is added."""
        self.call["contentType"] = kind
        if "merge-patch" in kind and (edits := [each for each in offered if "json-patch" in each]):
            self.call["contentTypeOfLists"] = edits[0]
        fields = [name for name, place in self.call["locations"].items() if place == "body"]
        if fields and kind.partition(";")[0].endswith("xml"):
            # Fields do not say how they are written as XML, so they only describe the text.
            self.schema = {key: each for key, each in self.schema.items() if key not in _GROUPS}
            self.schema["required"] = [n for n in self.schema["required"] if n not in fields]
            said = f"The whole body, as {kind} text. Put these in it, not beside it: "
            self._add_whole({"type": "string", "description": said + ", ".join(fields)}, False)

    def _add_whole(self, body: Schema, required: bool) -> None:
        name = "requestBody" if "body" in self.schema["properties"] else "body"
        self.add(name, "wholeBody", body, required=required)


def public_url(url: str) -> str:
    """A base URL without the parts that may hold a credential."""
    try:
        parts = urlsplit(url)
    except ValueError:
        return ""
    return parts._replace(netloc=parts.netloc.rpartition("@")[2], query="", fragment="").geturl()
