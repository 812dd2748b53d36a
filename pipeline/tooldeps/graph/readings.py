"""Looks up what the build read each value of a call to be."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from tooldeps.graph.memo import per_graph, per_tool
from tooldeps.graph.model import Graph, Reading, selects
from tooldeps.graph.names import name_words
from tooldeps.language.input_names import entity_and_key, is_content, is_prose
from tooldeps.language.lexicon import CALLERS_IDS, ID_KEYS, SCOPE_NOUNS
from tooldeps.schemas.paths import Location, steps
from tooldeps.support.grouping import grouped


def stored_reading(
    graph: Graph, tool: str, at: Location, arguments: Mapping[str, Any]
) -> Reading | None:
    """None for content, and for a field that the build never saw."""
    found = _by_names(graph, tool).get(tuple(step for step in at if isinstance(step, str)), ())
    fitting = [each for each in found if selects(each.when, arguments)]
    # In a call that picks none of the tool's operations, a value is not taken for new.
    return next(iter(fitting or sorted(found, key=lambda each: each.kind == "new")), None)


def reading_by_name(input: str, name: str, *, sets: bool) -> Reading | None:
    """For a field of which nothing else is known. `sets` is as for `is_content`."""
    entity, key = entity_and_key(name_words(name))
    reading = Reading(input, "unclear", " ".join(entity) or None, key or None)
    if not CALLERS_IDS.isdisjoint(entity):
        return replace(reading, kind="new")
    if key in ID_KEYS:
        return replace(reading, kind="opaque")
    if not SCOPE_NOUNS.isdisjoint(entity[-1:]):
        return replace(reading, kind="scope")
    return None if is_content(entity, key, sets=sets) else reading


@per_tool
def _by_names(graph: Graph, tool: str) -> Mapping[tuple[str, ...], Sequence[Reading]]:
    """By the names that lead to each value."""
    stored = graph.preconditions[tool].readings
    return grouped(
        (tuple(s for s in steps(each.input_path) if isinstance(s, str)), each)
        if each.input_path
        else ((each.input,), each)
        for each in (stored if _has_readings(graph) else _migrated(graph, tool))
    )


@per_graph
def _has_readings(graph: Graph) -> bool:
    return any(each.readings for each in graph.preconditions.values())


def _migrated(graph: Graph, tool: str) -> Iterator[Reading]:
    """Artifacts of release 0.2 have no readings, so names, links and resolutions stand in."""
    node = graph.nodes[tool]
    words = {*name_words(node.local_name)}
    resolutions = {each.name: each.resolution for each in graph.preconditions[tool].required}
    for name in (entry.name for entry in node.inputs):
        resolution = resolutions.get(name)
        is_fed = resolution in ("tool", "tool_or_user") or bool(graph.links_into(tool, name))
        sets = node.effect.sets_values
        reading = reading_by_name(name, name, sets=sets and not is_fed)
        if reading and reading.kind == "opaque":
            is_own = not reading.entity or words.issuperset(name_words(reading.entity))
            if sets and is_own and (resolution == "user" or "upsert" in words):
                reading = replace(reading, kind="new")
            elif resolution == "tool_or_user":
                reading = replace(reading, kind="known")
        elif resolution == "tool" or (is_fed and not is_prose(*entity_and_key(name_words(name)))):
            reading = reading or Reading(name, "known")
            reading = replace(reading, kind="opaque" if resolution == "tool" else "known")
        if reading:
            yield reading
