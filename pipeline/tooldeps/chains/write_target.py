"""Whether a write says what it is to act on. To many servers, "no id" means "everything"."""

from collections.abc import Iterator, Mapping
from typing import Any, Literal, NamedTuple

from tooldeps.catalog import Effect, Schema, Tool
from tooldeps.graph.model import Graph, required_of
from tooldeps.graph.names import name_words
from tooldeps.graph.readings import stored_reading
from tooldeps.language.lexicon import ID_KEYS, KEYS
from tooldeps.results.values import parsed, walk
from tooldeps.schemas.keywords import implied_types
from tooldeps.schemas.paths import Location
from tooldeps.schemas.walk import schemas_at

_ALIKE = 75  # of 100
_DEEPEST = 3
_SETTING = ("set", "replace")  # to these, an empty list is a value like any other


class LostTarget(NamedTuple):
    kind: Literal["missing", "unknown-input"]
    at: Location
    meant: str = ""  # the input that an unknown one may stand for


def lost_targets(
    graph: Graph, slug: str, definition: Tool | None, arguments: Mapping[str, Any]
) -> Iterator[LostTarget]:
    if not graph.nodes[slug].reads(arguments):
        yield from _Write(graph, slug, definition, arguments).lost_targets()


class _Write:
    def __init__(
        self, graph: Graph, slug: str, definition: Tool | None, arguments: Mapping[str, Any]
    ) -> None:
        self._node = node = graph.nodes[slug]
        self._definition, self._arguments = definition, arguments
        self._effect = effect = node.effect_of(arguments)
        self._words = name_words(node.local_name)
        self._required = required_of(node, node.operation_for(arguments))
        opaque = {r.name for r in graph.preconditions[slug].required if r.resolution == "tool"}
        linked = {link.input for link in graph.links_into(slug) if not link.input_path}
        # The `app` of `rename_app` names a record. The `body` of `update_issue_body` is content.
        subject = [
            entry.name
            for entry in node.inputs
            if name_words(entry.name) == self._words[-1:]
            and (reading := stored_reading(graph, slug, (entry.name,), arguments))
            and reading.kind not in ("new", "unclear")
        ]
        # What a create is given by name, it makes.
        keys = ID_KEYS if effect is Effect.CREATE else KEYS
        self._targets = [
            entry.name
            for entry in node.inputs
            if entry.name in opaque
            or name_words(entry.name)[-1] in keys
            or (effect is Effect.DELETE and (entry.name in linked or entry.required))
            or (effect is Effect.UPDATE and entry.name in subject)
        ]
        self._given = [name for name in self._targets if not self._is_lost((name,), arguments)]
        # The `project_id` of `delete_tasks` says where the tasks are, and not which of them.
        own = [name for name in self._targets if self._names_subject(name)]
        self._is_aimed = any(name in self._given for name in own or self._targets)

    def lost_targets(self) -> Iterator[LostTarget]:
        for name in self._targets:
            if name not in self._given and self._is_needed(name):
                yield LostTarget("missing", (name,))
        for at, given in walk(self._arguments):
            if isinstance(given, Mapping) and len(at) < _DEEPEST:
                schemas = [each for each in self._schemas(at) if "object" in implied_types(each)]
                yield from self._lost_within(at, given, schemas) if at else ()
                yield from self._misnamed(at, given, schemas)

    def _is_needed(self, name: str) -> bool:
        value = self._arguments.get(name)
        # An empty list of labels to set is a value like any other.
        is_cleared = self._is_aimed or (self._given and self._words[0] in _SETTING)
        if value == [] and is_cleared and self._effect is not Effect.DELETE:
            return False
        if isinstance(value, Mapping) and self._is_aimed and name_words(name)[-1] not in KEYS:
            return False  # an empty set of options
        if name in self._required or value is None:
            return name in self._required
        if self._effect is Effect.DELETE:
            # Of `emails` and `ids`, one list is enough.
            lists = (each for each in self._given if isinstance(self._arguments[each], list))
            is_emptied = value == [] and not any(map(self._names_subject, lists))
            is_subject = self._names_subject(name) and (not self._is_aimed or is_emptied)
            return is_subject or not self._given
        return self._effect is Effect.UPDATE and value == [] and self._names_subject(name)

    def _lost_within(
        self, at: Location, given: Mapping[str, Any], schemas: list[Schema]
    ) -> Iterator[LostTarget]:
        declared = {name: None for each in schemas for name in each.get("properties", ())}
        for name in (each for each in declared if name_words(each)[-1] in ID_KEYS):
            is_required = all(name in each.get("required", ()) for each in schemas)
            is_emptied = self._effect is Effect.DELETE and given.get(name) is not None
            is_alone = is_emptied and is_blank(given)
            if (is_required or is_alone) and self._is_lost((*at, name), given):
                yield LostTarget("missing", (*at, name))

    def _misnamed(
        self, at: Location, given: Mapping[str, Any], schemas: list[Schema]
    ) -> Iterator[LostTarget]:
        names = (name for each in schemas for name in each.get("properties", ()))
        declared = dict.fromkeys(names if at else (entry.name for entry in self._node.inputs))
        absent = [name for name in declared if is_blank(given.get(name))]
        suspects = self._suspects(at, absent, schemas)
        for name in (str(key) for key in given if key not in declared):
            meant = _resembling(name, absent) or next(iter(suspects), "")
            # A command that has its target loses no data by an option that is ignored.
            is_option = (
                self._effect is Effect.UNKNOWN and self._given and meant not in self._targets
            )
            if meant and given[name] is not None and not is_option:
                yield LostTarget("unknown-input", (*at, name), meant)

    def _suspects(self, at: Location, absent: list[str], schemas: list[Schema]) -> list[str]:
        """The inputs that any unknown one may stand for, since they would narrow the write."""
        is_open = any(each.get("additionalProperties") for each in schemas)
        is_adrift = not (self._is_aimed or at)
        if self._effect is Effect.DELETE:
            return absent if is_adrift or not is_open else []
        if is_open or not is_adrift or self._effect is Effect.CREATE:
            return []
        filters = [name for name in absent if name.lower() in ("where", "filter", "query")]
        return [name for name in absent if name in self._targets] + filters

    def _names_subject(self, name: str) -> bool:
        entity = [word for word in name_words(name) if word not in KEYS]
        return not entity or entity[-1] in self._words

    def _is_lost(self, at: Location, holder: Mapping[str, Any]) -> bool:
        """Blank, or no id at all: `false`, or an object where a string belongs."""
        value = holder.get(str(at[-1]))
        if isinstance(value, Mapping | bool) and name_words(str(at[-1]))[-1] in ID_KEYS:
            types = {name for each in self._schemas(at) for name in implied_types(each)}
            if types and types <= {"string", "integer", "number", "null"}:
                return True
        return is_blank(value)

    def _schemas(self, at: Location) -> list[Schema]:
        return schemas_at(self._definition, at) if self._definition else []


def is_blank(value: Any) -> bool:
    value = parsed(value)
    if isinstance(value, list):
        return all(map(is_blank, value))
    if isinstance(value, Mapping):
        return all(map(is_blank, value.values()))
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
