"""Which values in a call's arguments refer to something that must already exist."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from tooldeps.graph.model import Graph, Link
from tooldeps.language.lexicon import ID_KEYS, OPAQUE_KEYS
from tooldeps.query.guard.grounding import last_name
from tooldeps.results.values import could_be_key, leaves, looks_like_id, parsed, text_of
from tooldeps.schemas.paths import Location, select


@dataclass(frozen=True, slots=True)
class IdArgument:
    location: Location
    value: Any
    links: tuple[Link, ...]
    is_opaque: bool  # nobody knows such a value by heart

    @property
    def is_exact(self) -> bool:
        """Unlike a name, it cannot be a paraphrase of the user's words."""
        return self.is_opaque or looks_like_id(text_of(self.value))


def references_in(graph: Graph, tool: str, arguments: Mapping[str, Any]) -> Iterator[IdArgument]:
    resolutions = {each.name: each.resolution for each in graph.preconditions[tool].required}
    arguments = {name: _opened(value) for name, value in arguments.items()}
    places = [(link, _places(link, arguments)) for link in graph.links_into(tool)]
    for location, value in leaves(arguments):
        if not could_be_key(value) or not text_of(value):
            continue
        links = tuple(link for link, found in places if _feeds(link, found, location))
        is_whole_input = all(isinstance(key, int) for key in location[1:])
        resolution = resolutions.get(str(location[0])) if is_whole_input else None
        # A number of `tokens` is an amount.
        named_as_id = last_name(location)[-1] in (
            OPAQUE_KEYS if isinstance(value, str) else ID_KEYS
        )
        if resolution == "user":
            continue
        if links or resolution or named_as_id:
            is_opaque = resolution == "tool" if resolution else named_as_id
            yield IdArgument(location, value, links, is_opaque)


def _opened(value: Any) -> Any:
    """Models often send a list of ids as its JSON text."""
    items = parsed(value)
    is_flat = isinstance(items, list) and all(isinstance(item, str | int) for item in items)
    return items if is_flat else value


def _places(link: Link, arguments: Mapping[str, Any]) -> set[Location]:
    if link.input_path is None:
        return {(link.input,)}
    try:
        return {at for at, _ in select(link.input_path, dict(arguments))}
    except ValueError:
        return set()


def _feeds(link: Link, places: set[Location], location: Location) -> bool:
    """A link feeds the value at its place, each item there, or the key field of a record there."""
    for length in range(1, len(location) + 1):
        if location[:length] in places:
            fields = [key for key in location[length:] if isinstance(key, str)]
            return not fields or last_name(location)[-1] == (link.key or "id")
    return False
