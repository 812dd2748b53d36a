"""What a call itself says of a nested field: its name, and the object around it.

That is all that is known of a field that no schema declares, or that lies too deep for the build.
"""

from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import Any, NamedTuple

from tooldeps.graph.model import Reading
from tooldeps.graph.names import name_words
from tooldeps.graph.readings import reading_by_name
from tooldeps.guard.intake import kind_of
from tooldeps.language.lexicon import ENVELOPES, ID_KEYS, PREPOSITIONS, word_set
from tooldeps.language.words import Phrase
from tooldeps.schemas.paths import Location, name_at

MAKING = word_set("create add new insert generate register make")


class Holder(NamedTuple):
    """The object around a nested bare `id`."""

    entity: Phrase = ()  # by the type beside the id, or else by the object's own name
    is_pointer: bool = False  # it has no other field, so it describes nothing new
    is_typed: bool = False  # and it does say its type


def holder_at(arguments: Mapping[str, Any], at: Location) -> Holder:
    if len(at) < 2 or not isinstance(at[-1], str) or at[-1].lower() not in ID_KEYS:
        return Holder()
    fields: Any = arguments
    for step in at[:-1]:
        fields = fields[step]
    kind = kind_of(fields).partition(":")[2]
    holders = (name_words(step) for step in reversed(at[:-1]) if isinstance(step, str))
    named = (each for each in holders if not ENVELOPES.issuperset(each))
    is_pointer = len(fields) == 1 + bool(kind)
    entity = name_words(kind) if kind else next(named, ())
    return Holder(entity, is_pointer, is_pointer and bool(kind) and isinstance(at[-2], str))


def as_the_call_says(
    reading: Reading, at: Location, holder: Holder, tool_words: set[str], entities: Collection[str]
) -> Reading:
    """The object around an id may show that it is an existing record's, and of which entity."""
    is_other = not tool_words.issuperset(holder.entity[-1:])
    # `add_user_to_role` names both, and makes neither.
    is_joining = not PREPOSITIONS.isdisjoint(tool_words)
    is_known = bool(holder.entity) and (holder.entity[-1] in entities or holder.is_typed)
    if is_known and (is_other or is_joining or holder.is_pointer):
        return replace(reading, kind="opaque", entity=" ".join(holder.entity))
    names = [name_words(step) for step in at if isinstance(step, str)]
    # `parent.page_id` is another page than the one that the call makes.
    refers = reading.key in ID_KEYS and any(each[0] == "parent" for each in names[:-1])
    # `fields.assignee.id`, with nothing beside it, points at a record that exists.
    refers |= holder.is_pointer and len(names) > 2 and is_other
    return replace(reading, kind="opaque") if refers else reading


def unread(at: Location, tool_name: Phrase, *, sets: bool) -> Reading | None:
    """`sets` is for a call that stores what it is given. None is content."""
    reading = reading_by_name(str(at[0]), name_at(at), sets=sets)
    if not (reading and reading.kind == "opaque" and sets and len(at) > 1):
        return reading
    # A field that is named for what the call makes is that record's own id.
    makes = not MAKING.isdisjoint(tool_name) and PREPOSITIONS.isdisjoint(tool_name)
    is_own = not reading.entity or (makes and reading.entity == tool_name[-1])
    return replace(reading, kind="new") if is_own else reading
