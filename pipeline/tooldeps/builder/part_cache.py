"""Keeps each toolkit's part of a build, under a key made of all that the part depends on."""

import dataclasses
from collections.abc import Sequence
from operator import attrgetter

from pydantic_core import to_json

from tooldeps.builder.parts import ToolkitPart
from tooldeps.catalog import Tool
from tooldeps.inference.matchers import MATCHERS
from tooldeps.inference.survey import SurveyContext
from tooldeps.storage.derived import DerivedCache

_own_fields = attrgetter(*(f.name for f in dataclasses.fields(Tool) if f.name != "definitions"))
_store = DerivedCache("builds", ToolkitPart)


class PartCache:
    def __init__(self, *, writes: bool = True) -> None:
        self._writes = writes

    def key(self, tools: Sequence[Tool], context: SurveyContext) -> str | None:
        matchers = [(each.__module__, each.__qualname__) for each in MATCHERS]
        try:
            told = to_json([matchers, _content(tools), context.about(tools)])
            return _store.key(told)
        except (OSError, TypeError, ValueError):
            return None

    def get(self, key: str) -> ToolkitPart | None:
        return _store.get(key)

    def set(self, key: str, part: ToolkitPart) -> None:
        if self._writes and part.self_contained:
            _store.set(key, part)


def _content(tools: Sequence[Tool]) -> list[object]:
    """The tools of one document share their definitions, which can be large."""
    tables = {id(tool.definitions): tool.definitions for tool in tools}
    places = {table: place for place, table in enumerate(tables)}
    own = [(places[id(tool.definitions)], _own_fields(tool)) for tool in tools]
    return [list(map(dict, tables.values())), own]
