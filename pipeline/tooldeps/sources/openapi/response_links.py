"""Reading the `links` of an OpenAPI response: which field feeds which operation's input."""

import re
from collections.abc import Iterator
from functools import reduce
from typing import Any

from tooldeps.catalog import ResponseLink
from tooldeps.schemas.paths import child_path
from tooldeps.schemas.refs import Document, UnresolvedError, split_pointer
from tooldeps.support.loose import as_dict, as_text

_FROM_BODY = re.compile(r"\{?\$response\.body(?:#(?P<pointer>[^{}]*))?\}?")
_LOCATION_PREFIX = re.compile(r"^(path|query|header|cookie)\.")


def read_links(response: dict[str, Any], file: str, document: Document) -> Iterator[ResponseLink]:
    """Yield the links that read the response's body. One that reads the request adds nothing."""
    for entry in as_dict(response.get("links")).values():
        try:
            link, _ = document.follow(entry, file)
        except UnresolvedError:
            continue
        target = operation_at(as_text(link.get("operationRef")))
        target = target or as_text(link.get("operationId")).strip()
        values = as_dict(link.get("requestBody")) | as_dict(link.get("parameters"))
        for name, expression in values.items():
            if target and (match := _FROM_BODY.fullmatch(as_text(expression).strip())):
                path = reduce(_extended, split_pointer(match["pointer"] or ""), "$")
                yield ResponseLink(target, _LOCATION_PREFIX.sub("", name), path)


def operation_at(reference: str) -> str:
    """`GET /pets` for a reference that ends in `#/paths/~1pets/get`."""
    pointer = split_pointer(reference.partition("#")[2])
    is_method = len(pointer) == 3 or pointer[2:-1] == ("additionalOperations",)
    is_operation = is_method and pointer[0] == "paths"
    return f"{pointer[-1].upper()} {pointer[1]}" if is_operation else ""


def _extended(path: str, step: str) -> str:
    return f"{path}[{step}]" if re.fullmatch(r"\*|0|[1-9][0-9]*", step) else child_path(path, step)
