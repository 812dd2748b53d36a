"""Whether a write says what it is to act on. To many servers, "no id" means "everything"."""

from collections.abc import Iterator, Mapping
from typing import Any, Literal, NamedTuple

from tooldeps.catalog import Effect, Tool
from tooldeps.graph.model import Graph, required_of
from tooldeps.graph.names import name_words
from tooldeps.language.lexicon import ID_KEYS, KEYS
from tooldeps.results.values import walk
from tooldeps.schemas.paths import Location
from tooldeps.schemas.walk import schemas_at

_ALIKE = 75  # of 100
_DEEPEST = 3


class LostTarget(NamedTuple):
    kind: Literal["missing", "unknown-input"]
    at: Location
    meant: str = ""  # the input that an unknown one may stand for


def lost_targets(
    graph: Graph, slug: str, definition: Tool | None, arguments: Mapping[str, Any]
) -> Iterator[LostTarget]:
    node = graph.nodes[slug]
    effect = node.effect_of(arguments)
    if effect is Effect.READ:
        return
    opaque = {each.name for each in graph.preconditions[slug].required if each.resolution == "tool"}
    linked = {link.input for link in graph.links_into(slug) if not link.input_path}
    # What a create is given by name, it makes.
    keys = ID_KEYS if effect is Effect.CREATE else KEYS
    targets = [
        entry.name
        for entry in node.inputs
        if entry.name in opaque
        or name_words(entry.name)[-1] in keys
        or (effect is Effect.DELETE and (entry.name in linked or entry.required))
    ]
    required = required_of(node, node.operation_for(arguments))
    is_aimed = any(not is_blank(arguments.get(name)) for name in targets)
    for name in targets:
        value = arguments.get(name)
        is_emptied = effect is Effect.DELETE and value is not None and not is_aimed
        # An empty list of labels to set is a value like any other.
        is_cleared = value == [] and is_aimed and effect is not Effect.DELETE
        if is_blank(value) and not is_cleared and (name in required or is_emptied):
            yield LostTarget("missing", (name,))
    for at, given in walk(arguments):
        if isinstance(given, Mapping) and len(at) < _DEEPEST:
            schemas = schemas_at(definition, at) if definition else []
            declared = {name: None for each in schemas for name in each.get("properties", ())}
            declared = declared if at else dict.fromkeys(entry.name for entry in node.inputs)
            is_open = any(each.get("additionalProperties") for each in schemas)
            absent = [name for name in declared if is_blank(given.get(name))]
            needed = [name for each in schemas for name in each.get("required", ())] if at else []
            for name in absent:
                if name in needed and len(schemas) == 1 and name_words(name)[-1] in ID_KEYS:
                    yield LostTarget("missing", (*at, name))
            # Any unknown input may be the filter that was to narrow a delete.
            is_wary = not is_open and (effect is Effect.DELETE or not (is_aimed or at))
            suspects = absent if effect is Effect.DELETE else [n for n in absent if n in targets]
            for name in (str(key) for key in given if key not in declared):
                meant = _resembling(name, absent) or (suspects[0] if is_wary and suspects else "")
                # A command that has its target loses no data by an option that is ignored.
                is_option = effect is Effect.UNKNOWN and is_aimed and meant not in targets
                if meant and given[name] is not None and not is_option:
                    yield LostTarget("unknown-input", (*at, name), meant)


def is_blank(value: Any) -> bool:
    if isinstance(value, list):
        return all(map(is_blank, value))
    return value is None or (isinstance(value, str) and not value.strip())


def _resembling(name: str, absent: list[str]) -> str:
    from rapidfuzz import fuzz

    own = name_words(name)
    for other in absent:
        words = name_words(other)
        is_key = own[-1] in KEYS and words[-1] in KEYS and 1 in (len(own), len(words))
        if is_key or own == words[:-1] or fuzz.ratio("".join(own), "".join(words)) >= _ALIKE:
            return other
    return ""
