"""Finding the input that picks which job a tool does."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from typing import NamedTuple

from tooldeps.catalog import Schema, Tool
from tooldeps.inference.actions.choices import (
    FILTERS,
    LOOSE_NAMES,
    MAX_OPERATIONS,
    SELECTOR_NAMES,
    is_about_jobs,
    string_values,
)
from tooldeps.inference.actions.jobs import is_job, reads_by_name, specific_write
from tooldeps.inference.actions.value_texts import listed_values
from tooldeps.language.lexicon import word_set
from tooldeps.language.verbs import HTTP_WORDS
from tooldeps.language.words import Phrase, is_plural, split_words
from tooldeps.schemas.keywords import ALTERNATIVES
from tooldeps.schemas.merge import merged
from tooldeps.schemas.refs import Definitions, Document
from tooldeps.schemas.shapes import Shape, Shapes
from tooldeps.schemas.walk import branches

_NAME_FILLER = word_set("sub type name")
_HTTP_METHODS = HTTP_WORDS | {"head", "options"}
_OPERATORS = word_set("""
    sum average avg mean min max subtract multiply divide eq ne gt lt equals contains and or
""")
_PERMISSIONS = word_set("read write view edit admin")


class Choice(NamedTuple):
    """One value, with the object that holds the selector as that value has it."""

    value: str
    properties: Mapping[str, Schema]
    required: Sequence[str]
    description: str = ""


class Switch(NamedTuple):
    wrapper: str | None  # the input that holds the selector, if it is not at the top
    name: str
    description: str
    choices: list[Choice]
    complete: bool  # whether every call picks one of the choices


def find_switch(tool: Tool, shapes: Shapes, name_words: Phrase) -> Switch | None:
    for wrapper, holder in _holders(tool, shapes):
        named = [name for name in holder.properties if _rank(name)]
        for name in sorted(named, key=lambda name: (-_rank(name), name not in holder.required)):
            shape = shapes.of(holder.properties[name])
            required = name in holder.required
            values = _values(tool, name, shape)
            if values and _picks_a_job(tool, name_words, name, shape, values, required):
                schema = tool.inputs[wrapper] if wrapper else None
                choices = _choices(tool, schema, holder, name, values)
                complete = bool(shape.choices) and (required or shape.has_default)
                return Switch(wrapper, name, shape.description, choices, complete)
    return None


def _holders(tool: Tool, shapes: Shapes) -> Iterator[tuple[str | None, Shape]]:
    yield None, Shape(properties=tool.inputs, required=tool.required)
    # A wrapper is all that a call must give. Beside other inputs, an object is a payload.
    needed = tool.required or list(tool.inputs)
    if len(needed) == 1:
        yield needed[0], shapes.of(tool.inputs[needed[0]])


def _rank(name: str) -> int:
    words = split_words(name)
    if len(words) == 2:
        words = tuple(word for word in words if word not in _NAME_FILLER)
    if len(words) != 1:
        return 0
    return 2 if words[0] in SELECTOR_NAMES else int(words[0] in LOOSE_NAMES)


def _values(tool: Tool, name: str, shape: Shape) -> list[str]:
    if shape.type not in ("string", "any"):
        return []
    values = [value for value in shape.choices if isinstance(value, str) and split_words(value)]
    # A free `command` is a command line, and the words in its text are examples.
    if not shape.choices and _rank(name) == 2 and name.lower() not in ("command", "cmd"):
        readings = listed_values(shape.description, tool.description)
        values = next((each for each in readings if _lists_jobs(each, tool)), [])
        values = [value for value in values if value not in tool.inputs or is_job(value)]
    values = list(dict.fromkeys(values))
    return values if len(values) <= MAX_OPERATIONS else []


def _lists_jobs(values: list[str], tool: Tool) -> bool:
    if len(set(values)) < 2 or 2 * sum(value in tool.inputs for value in values) > len(values):
        return False
    if values[0].istitle() and values[1].islower():
        return False  # a sentence: "Create or update files"
    return reads_by_name(tool) or any(map(is_job, values))


def _picks_a_job(
    tool: Tool, name_words: Phrase, name: str, shape: Shape, values: list[str], required: bool
) -> bool:
    lowered = {value.lower() for value in values}
    jobs = sum(map(is_job, values))
    if lowered & {"post", "put", "patch"} and 2 * len(lowered & _HTTP_METHODS) >= len(lowered):
        return False
    if len(lowered & _OPERATORS) > 1:
        return False
    if len(values) == 1:
        restated = set(split_words(values[0])) <= set(name_words)
        return bool(jobs) and _rank(name) == 2 and not (restated or tool.method)
    if FILTERS.match(shape.description):
        return False
    verb = specific_write(name_words, tool.description)
    shares_verb = any(verb in split_words(value) for value in values)
    if verb and not shares_verb and lowered & (_PERMISSIONS - {"edit"} | {"get", "list"}):
        return False  # `grant_access(action: read | write)` says what is granted
    if reads_by_name(tool) and not any(value.startswith(("list", "get")) for value in lowered):
        is_optional = not required and (tool.method == "GET" or not jobs)
        if is_optional or (jobs and is_about_jobs(name_words)):
            return False  # which events to list
    if _rank(name) == 1:
        plain = {"list", "get", "create", "delete"} & {split_words(v)[0] for v in values}
        return bool(plain) and 3 * jobs >= 2 * len(values) and (not verb or shares_verb)
    # `method: card | cash` says how a job is done, and not which.
    how = split_words(name)[0] == "method" or len(split_words(name)) > 1 or not required
    if how and not (reads_by_name(tool) and required and _names_things(values)):
        return 2 * jobs >= len(values) and (not verb or shares_verb or jobs == len(values))
    return True


def _names_things(values: list[str]) -> bool:
    """`ui_get(method: labels | branches)`, where the values are the things to fetch."""
    return all(is_job(value) or is_plural(split_words(value)[-1]) for value in values)


def _choices(
    tool: Tool, schema: Schema | None, holder: Shape, name: str, values: list[str]
) -> list[Choice]:
    """Narrow the holder by the union's branches and the `if`s that name a value."""
    definitions = tool.definitions
    if schema is None:
        schema = tool.input_schema
        if tool.written_schema:  # normalising merges a union at the top
            cleaner = Definitions(Document(tool.written_schema))
            schema, definitions = cleaner.clean(tool.written_schema), cleaner.schemas
    common = merged(schema, definitions).get("properties", {})
    choices = {value: Choice(value, holder.properties, holder.required) for value in values}
    narrowed: set[str] = set()
    for part in islice(branches(schema, definitions), 4 * MAX_OPERATIONS):
        options = [o for k in ALTERNATIVES for o in part.get(k, ()) if isinstance(o, dict)]
        for option in (merged(each, definitions) for each in options[: 2 * MAX_OPERATIONS]):
            picked = [value for value in _picked(option, name, definitions) if value in choices]
            for value in picked if len(picked) < len(values) or len(values) == 1 else ():
                own = option["properties"]
                properties = (
                    {**holder.properties, **own} if len(own) == 1 and common else common | own
                )
                required = [*holder.required, *option.get("required", ())]
                text = own[name].get("description") or option.get("description", "")
                if value in narrowed:  # two forms of one job: it needs what both need
                    properties = {**choices[value].properties, **properties}
                    required = [each for each in required if each in choices[value].required]
                narrowed.add(value)
                choices[value] = Choice(value, properties, required, text)
        if isinstance(part.get("if"), dict) and isinstance(part.get("then"), dict):
            for value in choices.keys() & _picked(part["if"], name, definitions):
                required = [*choices[value].required, *part["then"].get("required", ())]
                choices[value] = choices[value]._replace(required=required)
    return list(choices.values())


def _picked(option: Schema, name: str, definitions: Mapping[str, Schema]) -> list[str]:
    return string_values(option.get("properties", {}).get(name), definitions)
