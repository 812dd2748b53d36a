"""A result's observed fields, read as if the tool had declared them."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from tooldeps.graph.model import selects
from tooldeps.inference.outputs import Output, read_output
from tooldeps.inference.profiles import Profile
from tooldeps.language.verbs import Role
from tooldeps.results.result_fields import is_plain, layout_of, schema_of
from tooldeps.results.sightings import EACH_ITEM
from tooldeps.schemas.shapes import Shapes


class SeenShape(NamedTuple):
    tool: str  # a slug
    arguments: Mapping[str, Any]  # pick the operation
    fields: Mapping[str, Sequence[str]]  # the types seen at each path
    requires: Sequence[str] = ()  # optional inputs without which it gave nothing


def apply_shapes(profiles: Iterable[Profile], shapes: Mapping[str, Sequence[SeenShape]]) -> None:
    for profile in profiles:
        fields = {
            path: kinds
            for shape in shapes.get(profile.slug, ())
            if selects(profile.when, shape.arguments)
            for path, kinds in shape.fields.items()
        }
        if fields and profile.action.role is not Role.DELETE:
            profile.output = _overlaid(profile.output, fields)


def _overlaid(declared: Output, fields: Mapping[str, Sequence[str]]) -> Output:
    """A declared field stays unless the result is laid out otherwise: a sample may lack some."""
    seen = read_output(schema_of(fields), Shapes({})).fields
    places = [
        (*layout_of(path), *[EACH_ITEM] * ("array" in kinds)) for path, kinds in fields.items()
    ]
    starts = {place[:n] for place in places for n in range(1, len(place) + 1)}
    forks = {(start[:-1], start[-1] == EACH_ITEM) for start in starts}

    def stands(path: str) -> bool:
        place = layout_of(path)
        return not any(
            (place[:n], step != EACH_ITEM) in forks and (place[:n], step == EACH_ITEM) not in forks
            for n, step in enumerate(place)
        )

    plain = [each for each in declared.fields if is_plain(each.path)]
    if not any(layout_of(each.path)[:1] in starts for each in plain):
        return Output(seen)
    sure = {layout_of(each.path)[:-1] for each in seen if not each.assumed}
    kept = [
        each
        for each in plain
        if stands(each.path) and not (each.assumed and layout_of(each.path)[:-1] in sure)
    ]
    known = {layout_of(each.path) for each in kept}
    added = (each for each in seen if not each.assumed and layout_of(each.path) not in known)
    is_whole = declared.complete and len(kept) == len(declared.fields)
    # A complete output schema omits a field such as a status on purpose.
    return Output((*kept, *(each for each in added if each.key or not is_whole)), is_whole)
