"""What each argument of a call takes, nested ones too, by its stored reading and its links."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, Literal

from tooldeps.catalog import Effect, Tool
from tooldeps.graph.memo import per_tool
from tooldeps.graph.model import (
    BLOCKING_CONFIDENCE,
    Graph,
    Link,
    Reading,
    ReadingKind,
    required_of,
    selects,
)
from tooldeps.graph.names import name_words
from tooldeps.graph.outlines import outlined_tool
from tooldeps.graph.readings import stored_reading
from tooldeps.guard.intake import is_query
from tooldeps.guard.nested import MAKING, Holder, as_the_call_says, holder_at, unread
from tooldeps.guard.nouns import entities_of
from tooldeps.language.lexicon import (
    CHOICE_NOUNS,
    ID_KEYS,
    LIST_VERBS,
    OPAQUE_KEYS,
    PREPOSITIONS,
    word_set,
)
from tooldeps.language.words import Phrase
from tooldeps.results.values import text_of
from tooldeps.schemas.keywords import OFFERS, TAKES, allowed_values
from tooldeps.schemas.paths import Location, name_at, select
from tooldeps.schemas.walk import schemas_at

# `id or word`: a branch will do for a sha, and a well-known name for a model's id.
Takes = Literal["id", "id or name", "id or word", "name", "expression", "path", "content", "any"]

_PUBLIC = CHOICE_NOUNS | word_set("model zone voice license runtime format style font template")
_TYPE_WORDS = word_set("type kind")
_LONGEST_TYPE = 40

schema_of = per_tool(outlined_tool)


@dataclass(frozen=True, slots=True)
class ArgumentProfile:
    name: str
    takes: Takes
    entity: Phrase  # what it identifies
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
    is_opaque: bool  # nothing says that a name will do
    takes_others: bool  # its text allows the ids of several entities
    counts: bool  # a number here is an amount
    may_coin: bool  # the call adds a record, and this may be the id that it is to have
    writes: bool
    makes: bool  # the call makes a record, whose fields may hold anything
    must_exist: bool  # inference read it as naming something that exists
    is_scope: bool  # it says where the call takes place, as an owner or a base branch does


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
        self._lists = self._effect is Effect.READ and not LIST_VERBS.isdisjoint(self._tool_words)
        self._required = set(required_of(node, operation))
        self._stored = partial(stored_reading, graph, tool, arguments=arguments)
        self._inputs = {entry.name for entry in node.inputs}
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
        self._known: dict[tuple[Location, tuple[int, ...], Holder], ArgumentProfile] = {}

    def at(self, location: Location) -> ArgumentProfile:
        fed = tuple(n for n, (link, at) in enumerate(self._links) if _feeds(link, at, location))
        at = tuple(0 if isinstance(step, int) else step for step in location)
        key = at, fed, holder_at(self.arguments, location)
        if key not in self._known:
            self._known[key] = self._read(at, tuple(self._links[n][0] for n in fed), key[2])
        return self._known[key]

    def _reading(self, at: Location, holder: Holder) -> Reading | None:
        reading = self._stored(at)
        is_input = at[0] in self._inputs and not any(isinstance(step, str) for step in at[1:])
        if not (reading or is_input):
            reading = unread(at, self._tool_name, sets=self._effect.sets_values)
        return reading and as_the_call_says(reading, at, holder, self._tool_words, self._entities)

    def _read(self, at: Location, links: tuple[Link, ...], holder: Holder) -> ArgumentProfile:
        name, reading = name_at(at), self._reading(at, holder)
        kind, key = (reading.kind, reading.key or "") if reading else (None, "")
        links = tuple(link for link in links if link.bears_on(kind))
        entity = name_words(reading.entity) if reading and reading.entity else ()
        is_nested = not all(isinstance(step, int) for step in at[1:])
        schemas = schemas_at(self._definition, at) if self._definition else []
        forms = {form for schema in schemas for form in schema.get(TAKES, ())}
        offers = [v for each in schemas for v in (*each.get(OFFERS, ()), *allowed_values(each))]
        confidences = [link.confidence for link in links]
        if key in OPAQUE_KEYS or not links:
            confidences.append(BLOCKING_CONFIDENCE)
        makes = not MAKING.isdisjoint(self._tool_words)
        is_offered = "new" in forms and self._effect is not Effect.READ
        is_bare = name_words(name) == (key,) and PREPOSITIONS.isdisjoint(self._tool_words)
        return ArgumentProfile(
            name,
            _takes(kind, entity, key, links, forms),
            entity,
            key,
            () if is_nested else self._typed,
            links,
            frozenset(map(text_of, offers)),
            max(confidences),
            is_chosen=kind == "new" or (is_offered and not links),
            is_nested=is_nested,
            is_free_form=is_nested and not links and not self._is_declared(at),
            is_required=at[0] in self._required,
            is_query=is_query(name),
            is_filter=self._lists and at[0] not in self._required,
            is_numbered=key == "number" or any(link.key in ("number", *ID_KEYS) for link in links),
            is_opaque=kind == "opaque" and forms.isdisjoint(("name", "expression")),
            takes_others="another" in forms,
            counts=key in OPAQUE_KEYS - ID_KEYS,
            may_coin=kind == "upsert" or (key in ID_KEYS and makes and is_bare and not is_nested),
            writes=self._effect is not Effect.READ,
            makes=makes,
            must_exist=bool(links) or kind in ("opaque", "known", "scope"),
            is_scope=kind == "scope" and not is_nested,
        )

    def _is_declared(self, at: Location) -> bool:
        field = max(n for n, step in enumerate(at) if isinstance(step, str))
        around = schemas_at(self._definition, at[:field]) if self._definition else []
        return not self._definition or any(at[field] in s.get("properties", ()) for s in around)


def _takes(
    kind: ReadingKind | None,
    entity: Phrase,
    key: str,
    links: Sequence[Link],
    forms: set[str],
) -> Takes:
    if "expression" in forms and key not in ID_KEYS:
        return "expression"
    if key == "path":
        return "path"
    if key in ID_KEYS or key in ("arn", "urn"):
        if not _PUBLIC.isdisjoint(entity[-1:]) and not links:
            return "id or word"
        return "id or name" if "name" in forms or kind == "known" else "id"
    if key == "token" and links:
        return "id"
    if key in OPAQUE_KEYS or key == "cursor":
        return "id or word"
    if kind == "opaque" or any(link.key in OPAQUE_KEYS for link in links[:1]):
        return "id or name"
    return "content" if not kind else "name" if links else "any"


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
