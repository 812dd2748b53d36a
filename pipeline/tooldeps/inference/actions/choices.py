"""Inputs with fixed values, one of which may act: the `mode=fix` of `check_links`."""

import re
from collections.abc import Mapping

from tooldeps.catalog import Schema, Tool
from tooldeps.inference.actions.misleading_names import later_act, may_act
from tooldeps.inference.actions.parts_of_speech import is_an_act
from tooldeps.inference.actions.side_effects import CHANGES, stated_change
from tooldeps.inference.actions.value_texts import ValueTexts, may_gloss
from tooldeps.language.lexicon import READ_VERBS, word_set
from tooldeps.language.openings import from_the_verb
from tooldeps.language.words import Phrase, singular, split_words
from tooldeps.schemas.keywords import allowed_values
from tooldeps.schemas.walk import branches

SELECTOR_NAMES = word_set("action operation op method command cmd subcommand subaction verb")
# These pick a job only when the values leave no doubt.
LOOSE_NAMES = word_set("mode type kind task function intent tool request")
_SURE_PICKERS = SELECTOR_NAMES | {"do"}
_PICKERS = _SURE_PICKERS | LOOSE_NAMES
_ABOUT_JOBS = word_set("log event audit activity history permission policy rule webhook")
FILTERS = re.compile(r"\W*(?:\w+\W+){0,2}(?:filter|only (?:return|show|include))", re.I)
MAX_OPERATIONS = 64  # a tool with more is read as one operation
MENDS = word_set("fix repair prune")


def is_about_jobs(name_words: Phrase) -> bool:
    """In `list_audit_events`, `action=delete` says which events to list."""
    return not _ABOUT_JOBS.isdisjoint(map(singular, name_words))


def string_values(schema: Schema | None, definitions: Mapping[str, Schema]) -> list[str]:
    """The strings that any branch of a schema names as its values."""
    parts = branches(schema, definitions)
    return [value for part in parts for value in allowed_values(part) if isinstance(value, str)]


def picks_an_act(name: str, schema: Schema) -> bool:
    """A selector with one value is no choice of operations, and still says what the call does."""
    values = allowed_values(schema)
    if len(values) != 1 or name.lower() not in _SURE_PICKERS:
        return False
    words = split_words(str(values[0]))
    return READ_VERBS.isdisjoint(words) and not CHANGES.isdisjoint(words)


def acting_value(tool: Tool, name: str, schema: Schema) -> str:
    """One of several values whose name, or the words on it, say that it acts."""
    values = [*filter(split_words, string_values(schema, tool.definitions)[:MAX_OPERATIONS])]
    text = str(schema.get("description", ""))
    if len(values) < 2 or FILTERS.match(text):
        return ""
    picks = name.lower() in _PICKERS and not is_about_jobs(split_words(tool.local_name))
    glosses: dict[str, str] = {}
    for each in (tool.description, text):
        if may_gloss(each, values):
            glosses |= ValueTexts(values).glosses(each)[0]
    for value in values:
        if (picks and _is_an_order(value)) or _tells_of_an_act(glosses.get(value, "")):
            return value
    return ""


def _is_an_order(value: str) -> bool:
    verb = split_words(value)[0]
    return verb in MENDS or (is_an_act(verb) and verb not in ("new", "open"))  # these are states


def _tells_of_an_act(gloss: str) -> bool:
    opening = from_the_verb(gloss)
    return bool(opening and (may_act(opening) or later_act(opening) or stated_change(gloss)))
