"""Inputs with fixed values, one of which may act: the `mode=fix` of `check_links`."""

import re

from tooldeps.catalog import Schema, Tool
from tooldeps.inference.actions.misleading_names import later_act, may_act
from tooldeps.inference.actions.parts_of_speech import (
    is_an_act,
)
from tooldeps.inference.actions.side_effects import (
    ACTS,
    CHANGING_VERBS,
    stated_change,
)
from tooldeps.inference.actions.value_texts import ValueTexts, may_gloss
from tooldeps.language.lexicon import READ_VERBS, word_set
from tooldeps.language.openings import from_the_verb
from tooldeps.language.words import Phrase, singular, split_words
from tooldeps.schemas.keywords import allowed_values
from tooldeps.schemas.walk import branches

SELECTOR_NAMES = word_set("action operation op method command cmd subcommand subaction verb")
# These pick a job only when the values leave no doubt.
LOOSE_NAMES = word_set("mode type kind task function intent tool request")
_PICKERS = SELECTOR_NAMES | LOOSE_NAMES | {"do"}
_ABOUT_JOBS = word_set("log event audit activity history permission policy rule webhook")
FILTERS = re.compile(r"\W*(?:\w+\W+){0,2}(?:filter|only (?:return|show|include))", re.I)
MAX_OPERATIONS = 64  # a tool with more is read as one operation
MENDS = word_set("fix repair prune")
_CHANGES = ACTS | CHANGING_VERBS


def is_about_jobs(name_words: Phrase) -> bool:
    """In `list_audit_events`, `action=delete` says which events to list."""
    return not _ABOUT_JOBS.isdisjoint(map(singular, name_words))


def picks_an_act(name: str, schema: Schema) -> bool:
    """A selector with one value is no choice of operations, and still says what the call does."""
    values = allowed_values(schema)
    if len(values) != 1 or name.lower() not in _PICKERS - LOOSE_NAMES:
        return False
    words = split_words(str(values[0]))
    return READ_VERBS.isdisjoint(words) and not _CHANGES.isdisjoint(words)


def acting_value(tool: Tool, name: str, schema: Schema) -> str:
    """One of several values whose name, or the words on it, say that it acts."""
    allowed = [v for part in branches(schema, tool.definitions) for v in allowed_values(part)]
    values = [v for v in allowed[:MAX_OPERATIONS] if isinstance(v, str) and split_words(v)]
    text = str(schema.get("description", ""))
    if len(values) < 2 or FILTERS.match(text):
        return ""
    picks = name.lower() in _PICKERS and not is_about_jobs(split_words(tool.local_name))
    glosses: dict[str, str] = {}
    for each in (tool.description, text):
        glosses |= ValueTexts(values).glosses(each)[0] if may_gloss(each, values) else {}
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
