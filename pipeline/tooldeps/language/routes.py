"""What URL paths and resource-name templates say about entities."""

import re
from functools import lru_cache

Route = tuple[str, ...]  # a path's segments, with every variable as VARIABLE
VARIABLE = "{}"

_EXTENSION = re.compile(r"\.(?:json|xml|\{\w+\})$")
_NAME_SEGMENT = r"[a-z][\w-]{1,60}"
_VALUE_SEGMENT = r"(?:\{[^{}/]{1,40}\}|\[\^/\]\+|\*|<\w{1,40}>)"
_TEMPLATE = re.compile(
    rf"(?<![\w/.}}-])(?:{_NAME_SEGMENT}/{_VALUE_SEGMENT}/){{0,12}}{_NAME_SEGMENT}/{_VALUE_SEGMENT}"
)
_TEMPLATE_NAMES = re.compile(rf"({_NAME_SEGMENT})/{_VALUE_SEGMENT}")


def _segments(path: str) -> list[str]:
    bare = _EXTENSION.sub("", re.split("[?#]", path, maxsplit=1)[0])
    # A custom method, as in `files/{id}:copy`, is a segment of its own.
    return [part for part in re.split(r"/|(?<=[\w}]):", bare) if part]


def _variable(segment: str) -> str | None:
    if "{" in segment:
        return segment.partition("{")[2].partition("}")[0].lstrip("+")
    return segment[1:] if segment.startswith(":") else None


@lru_cache(1 << 12)
def route_of(path: str) -> Route:
    return tuple(part if _variable(part) is None else VARIABLE for part in _segments(path))


@lru_cache(1 << 12)
def collections_of(path: str) -> dict[str, Route]:
    """Map each variable of a path to the route of the collection that it picks from."""
    route = route_of(path)
    return {
        name: route[:position]
        for position, name in enumerate(map(_variable, _segments(path)))
        if name is not None
    }


def template_collections(text: str) -> tuple[str, ...]:
    """The collections of the first template such as `shelves/{shelf}/books/{book}`."""
    match = _TEMPLATE.search(text) if "/" in text else None
    return tuple(_TEMPLATE_NAMES.findall(match.group())) if match else ()
