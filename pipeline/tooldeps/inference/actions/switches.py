"""Inputs that turn a read into a write: `mark_as_read`, or the `fix` of `check_style`."""

import re
from urllib.parse import parse_qsl

from tooldeps.catalog import Schema, Tool
from tooldeps.inference.actions.choices import MENDS, acting_value, picks_an_act
from tooldeps.inference.actions.misleading_names import may_act
from tooldeps.inference.actions.parts_of_speech import ACTING, is_declared_safe, opens_with_a_verb
from tooldeps.inference.actions.side_effects import ON_RESULTS, stated_change, stems
from tooldeps.language.lexicon import ARTICLES, word_set
from tooldeps.language.openings import from_the_verb
from tooldeps.language.prose import first_sentence
from tooldeps.language.words import Phrase, split_words
from tooldeps.schemas.walk import stated_types

_SWITCH_VERBS = word_set("mark set delete remove ack acknowledge consume clear purge reset pop")
_READ_STATES = word_set("read unread seen viewed after on fetch as queue")
_ON_READING = re.compile(
    r"\bas (?:read|seen)\b|\b(?:after|once) (?:\w+ ){0,2}(?:read|fetch|retriev|return)"
)
_OUTPUT_PATH = re.compile(
    r"(?:save|output|out|export|write|download|dest|destination) (?:to )?"
    r"(?:file|path|dir|directory|folder)|(?:save|write|download) (?:to|as)$"
)
_SHAPES_THE_RESULT = re.compile(
    r"(?i)\b(?:results?|responses?|output|return\w*|answer|shown?|display\w*|filter\w*|only"
    r"|matching|includ\w+|exclud\w+|sort\w*|search\w*|quer\w+|retriev\w+|lists?|fetch\w*|get)\b"
    r"|^match\b"
)
_CONDITION = re.compile(r"(?i)^\W*(?:(?:if|when)\b[^,]{0,40},|whether to|(?:set to )?true to) ")
_PASSIVE = re.compile(r"\b(?:is|are|will be) (?:also )?(\w+ed|sent)\b")
# In an input, these are about how the call reads: `enable_cache`, `remove_duplicates`.
_OPTIONS = word_set("""
    enable disable set start new open convert follow resolve receive remove acknowledge add
    specify enter pick choose
""")
_SHAPING = ON_RESULTS | _OPTIONS
_ASKED_FOR = (ACTING - _OPTIONS) | MENDS


def why_an_input_may_act(tool: Tool) -> str:
    """One such input makes the tool a write, since a caller may set it."""
    # A spec may fix an input in the path itself: `/api.php?action=purge`.
    fixed = {name: {"const": value} for name, value in parse_qsl(tool.path.partition("?")[2])}
    for name, schema in (*fixed.items(), *tool.inputs.items()):
        if _is_a_switch(name, schema) or picks_an_act(name, schema):
            return f"its input {name} changes something"
        if is_declared_safe(tool):  # the signs below are too weak to overrule the catalog
            continue
        if _asks_for_an_act(name, schema):
            return f"its input {name} may change something"
        if value := acting_value(tool, name, schema):
            return f"its input {name} changes something when it is {value}"
    return ""


def _asks_for_an_act(name: str, schema: Schema) -> bool:
    """As `fix=true` does, a path to save to, or an input whose text says what is then done."""
    if _OUTPUT_PATH.match(" ".join(split_words(name))):
        return True
    text = first_sentence(str(schema.get("description", "")))
    if _SHAPES_THE_RESULT.search(text):
        return False
    outcome = _CONDITION.sub("", text)
    done = _PASSIVE.findall(outcome) if outcome != text else ()
    if stated_change(text) or any(stems(word) & _ASKED_FOR for word in done):
        return True
    opening = from_the_verb(outcome)
    verbs = stems("".join(opening[:1]))
    if "boolean" not in stated_types(schema):  # "Email address" says what the value is
        return bool(verbs & _ASKED_FOR) and not ARTICLES.isdisjoint(opening[1:2])
    is_told = verbs.isdisjoint(_SHAPING) and opens_with_a_verb(opening)
    return _switch_words(name)[0] in _ASKED_FOR or (is_told and may_act(opening))


def _switch_words(name: str) -> Phrase:
    words = split_words(name)
    return words[words[:1] == ("auto",) :] or ("",)


def _is_a_switch(name: str, schema: Schema) -> bool:
    verb, *rest = _switch_words(name)
    if "boolean" not in stated_types(schema):
        return verb in _SWITCH_VERBS and not _READ_STATES.isdisjoint(rest[-1:])
    if verb in _SWITCH_VERBS:  # `remove_duplicates` only trims the result
        return verb in ("mark", "delete", "ack", "consume") or set(rest) <= _READ_STATES
    text = str(schema.get("description", ""))
    return bool(_ON_READING.search(text) and stated_change(text))
