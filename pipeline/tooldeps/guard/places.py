"""Classifies each argument, nested ones too, by its name, its schema and the links into it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, Literal, NamedTuple

from tooldeps.catalog import Effect, Resolution, Schema, Tool
from tooldeps.graph.memo import per_tool
from tooldeps.graph.model import BLOCKING_CONFIDENCE, Graph, Link, Reading, required_of, selects
from tooldeps.graph.names import name_words
from tooldeps.graph.outlines import outlined_tool
from tooldeps.guard.intake import is_query, kind_of
from tooldeps.guard.nouns import entities_of, nouns_of, split_key
from tooldeps.language.lexicon import (
    CALLERS_IDS,
    CHOICE_NOUNS,
    CONTENT_NOUNS,
    ENVELOPES,
    ID_KEYS,
    LIST_VERBS,
    OPAQUE_KEYS,
    PREPOSITIONS,
    SCOPE_NOUNS,
    word_set,
)
from tooldeps.language.words import Phrase
from tooldeps.results.values import text_of
from tooldeps.schemas.keywords import OFFERS, TAKES, allowed_values, is_number
from tooldeps.schemas.paths import Location, name_at, select, steps
from tooldeps.schemas.walk import schemas_at

# `id or word`: a branch will do for a sha, and a well-known name for a model's id.
Takes = Literal["id", "id or name", "id or word", "name", "expression", "path", "content", "any"]

_PATHS = word_set("path url uri href link file directory endpoint cwd")
_PROSE = word_set("content body text message description note summary reason query sql value")
_POSITIONS = word_set("line row column cell range page step index offset position x y")
_PUBLIC = CHOICE_NOUNS | word_set("model zone voice license runtime format style font template")
_MAKING = word_set("create add new insert generate register make")
_NAMING = _MAKING | word_set("rename update edit save copy clone upload put patch start fork")
_NEW_KEYS = word_set("name title slug key code label tag alias")
_TYPE_WORDS = word_set("type kind")
_LONGEST_TYPE = 40

schema_of = per_tool(outlined_tool)


@dataclass(frozen=True, slots=True)
class ArgumentProfile:
    name: str
    takes: Takes
    entity: Phrase  # the words of its name before `id`
    key: str  # such as `id`, `sha` or `number`
    typed: Phrase  # the words of an argument such as `type`, which may say whose id it takes
    links: tuple[Link, ...]
    offers: frozenset[str]
    confidence: float  # that an id belongs here
    is_chosen: bool  # the caller picks the value
    is_nested: bool
    is_free_form: bool  # a field that no schema declares, as in a document or a query
    is_required: bool
    is_query: bool
    is_filter: bool  # it only narrows a listing, so a wrong name does no harm
    is_numbered: bool
    takes_others: bool  # its text allows the ids of several entities
    counts: bool  # a number here is an amount
    may_coin: bool  # the call adds a record, and this may be the id that it is to have
    writes: bool
    makes: bool  # the call makes a record, whose fields may hold anything
    takes_name: bool  # a bare `name` on a tool that neither makes nor renames anything
    must_exist: bool  # inference read it as naming something that exists
    is_scope: bool  # it says where the call takes place, as an owner or a base branch does


class _Holder(NamedTuple):
    """The object around a nested bare `id`."""

    entity: Phrase = ()  # by the type beside the id, or else by the object's own name
    is_pointer: bool = False  # it has no other field, so it describes nothing new
    is_typed: bool = False  # and it does say its type


class ArgumentProfiles:
    """The places of one call. The items of an array share theirs."""

    def __init__(self, graph: Graph, tool: str, arguments: Mapping[str, Any]) -> None:
        node = graph.nodes[tool]
        self._definition: Tool | None = schema_of(graph, tool)
        self._entities = entities_of(graph)
        self._effect = node.effect_of(arguments)
        operation = node.operation_for(arguments)
        self._tool_name = name_words(node.local_name)
        self._tool_words = {*self._tool_name}
        self._tool_words.update(name_words(str(operation.when)) if operation else ())
        self._picks_making = bool(operation and _MAKING & {*name_words(str(operation.when))})
        self._lists = self._effect is Effect.READ and not LIST_VERBS.isdisjoint(self._tool_words)
        self._required = set(required_of(node, operation))
        self._resolutions = {r.name: r.resolution for r in graph.preconditions[tool].required}
        self._readings = _readings(graph, tool)
        self._links = [
            (link, _fed_by(link, arguments))
            for link in graph.links_into(tool)
            if link.input in arguments and (selects(link.when, arguments) or not operation)
        ]
        self._typed = tuple(
            word
            for name, value in arguments.items()
            if isinstance(value, str) and name_words(name)[-1] in _TYPE_WORDS
            for word in name_words(value[:_LONGEST_TYPE])
        )
        self.arguments = arguments
        self._known: dict[tuple[Location, tuple[int, ...], _Holder], ArgumentProfile] = {}

    def at(self, location: Location) -> ArgumentProfile:
        fed = tuple(n for n, (link, at) in enumerate(self._links) if _feeds(link, at, location))
        at = tuple(0 if isinstance(step, int) else step for step in location)
        key = at, fed, self._holder(location)
        if key not in self._known:
            self._known[key] = self._read(at, tuple(self._links[n][0] for n in fed), key[2])
        return self._known[key]

    def _holder(self, at: Location) -> _Holder:
        if len(at) < 2 or not isinstance(at[-1], str) or at[-1].lower() not in ID_KEYS:
            return _Holder()
        fields: Any = self.arguments
        for step in at[:-1]:
            fields = fields[step]
        kind = kind_of(fields).partition(":")[2]
        holders = (name_words(step) for step in reversed(at[:-1]) if isinstance(step, str))
        named = (each for each in holders if not ENVELOPES.issuperset(each))
        is_pointer = len(fields) == 1 + bool(kind)
        entity = name_words(kind) if kind else next(named, ())
        return _Holder(entity, is_pointer, is_pointer and bool(kind) and isinstance(at[-2], str))

    def _read(self, at: Location, links: tuple[Link, ...], around: _Holder) -> ArgumentProfile:
        name = name_at(at)
        entity, key = split_key(name)
        holder, is_pointer, is_typed = around
        # `add_user_to_role` names both, and makes neither.
        is_joining = not PREPOSITIONS.isdisjoint(self._tool_words)
        is_other = not self._tool_words.issuperset(holder[-1:]) or is_joining or is_pointer
        refers = bool(holder) and is_other and (holder[-1] in self._entities or is_typed)
        entity = holder if refers else entity
        # `parent.page_id` is another page than the one that the call makes.
        refers |= any(name_words(step)[0] == "parent" for step in at[:-1] if isinstance(step, str))
        # `fields.assignee.id`, with nothing beside it, points at a record that exists.
        is_deep = sum(isinstance(step, str) for step in at) > 2
        refers |= is_pointer and is_deep and not self._tool_words.issuperset(holder[-1:])
        refers |= key in ID_KEYS and self._is_parent(entity)
        is_nested = not all(isinstance(step, int) for step in at[1:])
        resolution = None if is_nested else self._resolutions.get(name)
        schemas = schemas_at(self._definition, at) if self._definition else []
        forms = {form for schema in schemas for form in schema.get(TAKES, ())}
        offers = [v for each in schemas for v in (*each.get(OFFERS, ()), *allowed_values(each))]
        reading = self._readings.get(tuple(step for step in at if isinstance(step, str)))
        is_new = reading is not None and reading.kind == "new"
        is_read = not entity and key in ID_KEYS and not is_new and bool(links)
        read_as = name_words(reading.entity) if is_read and reading and reading.entity else ()
        takes = _takes(entity, key, resolution, links, forms)
        if key not in OPAQUE_KEYS and not reading and _is_bounded(schemas):
            takes = "content"
        # Without a reading to back it, a link into a bare `name` may be into the new name.
        is_linked = bool(links) and (reading is not None or name != "name")
        is_fed = is_linked or resolution in ("tool", "tool_or_user")
        confidences = [link.confidence for link in links]
        if key in OPAQUE_KEYS or not links:
            confidences.append(BLOCKING_CONFIDENCE)
        makes = not _MAKING.isdisjoint(self._tool_words)
        is_made = makes and not links and self._tool_words.issuperset(entity)
        return ArgumentProfile(
            name,
            takes,
            entity or read_as,
            key,
            () if is_nested else self._typed,
            links,
            frozenset(map(text_of, offers)),
            max(confidences),
            is_chosen=not refers
            and (
                # A link into a new value is weak, or is for another of the tool's operations.
                (is_new and (not links or self._effect is Effect.CREATE or entity[:1] == ("new",)))
                or ("new" in forms and self._effect is not Effect.READ and not links)
                or (key in ID_KEYS and self._upserts(entity))
                or (
                    is_made
                    and key == "name"
                    and self._picks_making
                    and self._effect is Effect.CREATE
                )
                or (not is_fed and self._is_chosen(entity, key, resolution, is_nested))
            ),
            is_nested=is_nested,
            is_free_form=is_nested and not links and not self._is_declared(at),
            is_required=at[0] in self._required,
            is_query=is_query(name),
            is_filter=self._lists and at[0] not in self._required,
            is_numbered=key == "number" or any(link.key in ("number", *ID_KEYS) for link in links),
            takes_others="another" in forms,
            counts=key in OPAQUE_KEYS - ID_KEYS,
            may_coin=key in ID_KEYS
            and (
                (makes and not entity and not is_joining)
                or ("unused" in forms and self._is_own(entity) and not refers)
            ),
            writes=self._effect is not Effect.READ,
            makes=makes,
            takes_name=name == "name" and _NAMING.isdisjoint(self._tool_words),
            must_exist=bool(links) or (reading is not None and not is_new),
            is_scope=not (is_nested or is_made) and self._is_scope(entity),
        )

    def _is_declared(self, at: Location) -> bool:
        field = max(n for n, step in enumerate(at) if isinstance(step, str))
        around = schemas_at(self._definition, at[:field]) if self._definition else []
        return not self._definition or any(at[field] in s.get("properties", ()) for s in around)

    def _is_scope(self, entity: Phrase) -> bool:
        is_origin = entity[:1] in (("from",), ("base",)) and entity[-1] in self._tool_words
        return is_origin or not SCOPE_NOUNS.isdisjoint(entity[-1:])

    def _is_parent(self, entity: Phrase) -> bool:
        """`create_issue_comment` makes a comment, on an issue that exists."""
        pairs = pairwise(self._tool_name)
        after = tuple(word for before, word in pairs if (before,) == entity[-1:])
        return bool(nouns_of(after) - _NAMING - PREPOSITIONS - {"upsert"})

    def _is_own(self, entity: Phrase) -> bool:
        return self._tool_words.issuperset(entity) or entity == ("object",)

    def _upserts(self, entity: Phrase) -> bool:
        """`upsert_point` takes an old `point_id` or a new one."""
        return "upsert" in self._tool_words and self._tool_words.issuperset(entity)

    def _is_chosen(
        self, entity: Phrase, key: str, resolution: Resolution | None, is_nested: bool
    ) -> bool:
        """For a place that no tool feeds."""
        if not CALLERS_IDS.isdisjoint(entity) or (*entity[:1], key) == ("client", "token"):
            return True
        if self._effect in (Effect.READ, Effect.DELETE):
            return False
        if key not in ID_KEYS:
            return key in _NEW_KEYS or entity[:1] == ("new",)
        is_own = self._is_own(entity)
        if entity[:1] == ("new",) or (entity[:1] in (("request",), ("trace",)) and not is_own):
            return True
        is_making = self._effect is Effect.CREATE and not _MAKING.isdisjoint(self._tool_words)
        return is_own and (is_making or resolution == "user" or (is_nested and not entity))


def _takes(
    entity: Phrase, key: str, resolution: Resolution | None, links: Sequence[Link], forms: set[str]
) -> Takes:
    head = key or entity[-1]
    if "expression" in forms and key not in ID_KEYS:
        return "expression"
    if head in _PATHS or (key == "name" and entity[-1:] in (("file",), ("directory",))):
        return "path"
    if key in ID_KEYS or key in ("arn", "urn"):
        if not _PUBLIC.isdisjoint(entity[-1:]) and not links:
            return "id or word"
        return "id or name" if "name" in forms or resolution == "tool_or_user" else "id"
    if key == "token" and links:
        return "id"
    if key in OPAQUE_KEYS or key == "cursor":
        return "id or word"
    if not _POSITIONS.isdisjoint(entity[-1:]) and key in ("", "number") and resolution != "tool":
        return "content"
    if head in _PROSE and resolution != "tool" and not any(each.key for each in links):
        return "content"
    if resolution == "user" or not (links or resolution):
        return "content" if head in CONTENT_NOUNS or head == "title" else "any"
    is_opaque = resolution == "tool" or any(link.key in OPAQUE_KEYS for link in links[:1])
    return "id or name" if is_opaque else "name"


def _is_bounded(schemas: Sequence[Schema]) -> bool:
    return any(
        is_number(each.get("minimum")) and is_number(each.get("maximum")) for each in schemas
    )


@per_tool
def _readings(graph: Graph, tool: str) -> dict[tuple[str, ...], Reading]:
    """By the names that lead to each value."""
    return {
        tuple(s for s in steps(each.input_path) if isinstance(s, str))
        if each.input_path
        else (each.input,): each
        for each in reversed(graph.preconditions[tool].readings)
    }


def _fed_by(link: Link, arguments: Mapping[str, Any]) -> set[Location]:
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
            is_key = len(fields) == 1 and name_words(fields[0])[-1] == (link.key or "id")
            return not fields or is_key
    return False
