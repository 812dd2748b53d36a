"""Places in a JSON value: JSONPaths (RFC 9535), and the locations that they select."""

from functools import lru_cache
from typing import TYPE_CHECKING, Any

# Defined below this layer, since the messages of `support` spell locations too.
from tooldeps.errors import Location as Location
from tooldeps.errors import spell as spell

if TYPE_CHECKING:
    from jsonpath_rfc9535 import JSONPathQuery


def child_path(path: str, name: str) -> str:
    """Extend a JSONPath by one member name."""
    if name.isascii() and name.isidentifier():
        return f"{path}.{name}"
    escaped = "".join(
        f"\\u{ord(char):04x}" if char < " " else f"\\{char}" if char in "\\'" else char
        for char in name
    )
    return f"{path}['{escaped}']"


@lru_cache(maxsize=1024)
def compiled(path: str) -> "JSONPathQuery":
    """Parse a path. Like all that take one, it raises `ValueError` for what is no JSONPath."""
    import jsonpath_rfc9535 as jsonpath  # slow to load, and a build only writes paths

    try:
        return jsonpath.compile(path)
    except (jsonpath.JSONPathError, RecursionError) as error:
        raise ValueError(f"{path!r} is not a JSONPath ({error})") from None


def select(path: str, value: Any) -> list[tuple[Location, Any]]:
    """Each value that a path finds, with its location."""
    return [(tuple(node.location), node.value) for node in compiled(path).find(value)]


def steps(path: str) -> tuple[str | int | None, ...]:
    """The name or index that each step takes, or None for a wildcard, a slice or a filter."""
    selectors = (segment.selectors[0] for segment in compiled(path).segments)
    return tuple(getattr(each, "name", getattr(each, "index", None)) for each in selectors)


def is_selective(path: str | None) -> bool:
    """Whether a path singles records out, by a filter, a slice or an index."""
    from jsonpath_rfc9535.selectors import NameSelector, WildcardSelector

    selectors = (each for segment in compiled(path or "$").segments for each in segment.selectors)
    return not all(isinstance(each, NameSelector | WildcardSelector) for each in selectors)


def name_at(at: Location) -> str:
    """The last name on the way to a location, such as `sheet_id` for `ranges[0].sheet_id`."""
    return next((key for key in reversed(at) if isinstance(key, str)), "")
