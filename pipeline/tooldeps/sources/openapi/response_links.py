"""Reading the `links` of an OpenAPI response: which field feeds which operation's input."""

import json
import re
from collections.abc import Iterator
from typing import Any

from tooldeps.catalog import ResponseLink
from tooldeps.schemas.refs import Document, UnresolvedError, split_pointer
from tooldeps.support.loose import as_dict, as_text

_FROM_BODY = re.compile(r"\{?\$response\.body(?:#(?P<pointer>[^{}]*))?\}?")
_LOCATION_PREFIX = re.compile(r"^(path|query|header|cookie)\.")
_PLAIN_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_]*")


def read_links(response: dict[str, Any], file: str, document: Document) -> Iterator[ResponseLink]:
    """Yield the links that read the response's body. One that reads the request adds nothing."""
    for entry in as_dict(response.get("links")).values():
        try:
            link, _ = document.follow(entry, file)
        except UnresolvedError:
            continue
        target = _target(link)
        values = as_dict(link.get("requestBody")) | as_dict(link.get("parameters"))
        for name, expression in values.items():
            if target and (match := _FROM_BODY.fullmatch(as_text(expression).strip())):
                path = "$" + "".join(map(_selector, split_pointer(match["pointer"] or "")))
                yield ResponseLink(target, _LOCATION_PREFIX.sub("", name), path)


def _target(link: dict[str, Any]) -> str:
    pointer = split_pointer(as_text(link.get("operationRef")).partition("#")[2])
    if len(pointer) == 3 and pointer[0] == "paths":
        return f"{pointer[2].upper()} {pointer[1]}"
    return as_text(link.get("operationId")).strip()


def _selector(step: str) -> str:
    if step == "*" or re.fullmatch("0|[1-9][0-9]*", step):
        return f"[{step}]"
    return f".{step}" if _PLAIN_NAME.fullmatch(step) else f"[{json.dumps(step)}]"
