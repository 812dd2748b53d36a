"""Some services act on a GET: `/notes/{id}/trash`, `/door/unlock`, `/api.php?action=purge`.

So the method proves a read only if some text says that the call reads, or the path names a thing.
"""

import re

from tooldeps.catalog import Tool
from tooldeps.inference.actions.clauses import Clause
from tooldeps.inference.actions.parts_of_speech import (
    ACTING,
    SHOWING,
    SURE_ACTS,
    is_a_noun,
    may_open_with_a_verb,
    openings_of,
)
from tooldeps.inference.actions.side_effects import ACTS, stems
from tooldeps.language.lexicon import (
    DELETE_VERBS,
    PLAIN_VERBS,
    READ_VERBS,
    VIEW_NOUNS,
    word_set,
)
from tooldeps.language.routes import VARIABLE, route_of
from tooldeps.language.verbs import HTTP_WORDS
from tooldeps.language.words import Phrase, is_plural, split_words, to_terms

_EXTENSION = re.compile(r"\.(?:php|view|cgi|do|aspx?|html?)$")


def why_it_may_act(tool: Tool, named: Clause, told: Clause) -> str:
    """Empty if the operation is shown to read, and for a tool that has no path."""
    if not tool.path:
        return ""
    route = route_of(tool.path)
    segment = next((each for each in reversed(route) if each != VARIABLE), "")
    words = split_words(_EXTENSION.sub("", segment))
    takes_id = route[-1:] == (VARIABLE,)
    openings = openings_of(tool)
    is_explained = named.verb in READ_VERBS - HTTP_WORDS or any(
        stems(verb) & SHOWING for verb in (told.verb, *(each[0] for each in openings))
    )
    if _is_plain_act(words, takes_id=takes_id, is_explained=is_explained):
        return f"its path ends in {segment}"
    is_in_a_collection = takes_id and is_plural("".join(words[-1:]))  # as `/deploy-keys/{id}`
    # Any other method has already needed more evidence.
    if is_explained or tool.method == "POST" or not SHOWING.isdisjoint(words[:1]):
        return ""
    # A name that opens with `get` may be made from the method, so the path outweighs it.
    for opening in filter(may_open_with_a_verb, openings):
        if named.verb != "get" or stems(opening[0]) & set(words):
            return f"its description opens with {opening[0]}"
    if named.verb in SURE_ACTS and split_words(tool.local_name)[0] == named.verb:
        return f"it is named {named.verb}"
    if earlier := ACTS & (DELETE_VERBS | PLAIN_VERBS) & {each.lower() for each in route}:
        return f"its path holds {min(earlier)}"
    is_kind = (
        takes_id or is_plural("".join(words[-1:])) or (named.verb == "get" and route[1:] == ())
    )
    verbs = {"".join(words), *words} & (SURE_ACTS if is_kind else ACTING)
    is_declared = named.verb == "get" and VARIABLE not in route and _has_a_result(tool)
    if verbs and not (is_declared or is_in_a_collection):
        return f"its path ends in {segment}"
    is_thing = (
        takes_id
        or named.verb == "get"
        or _has_a_result(tool)
        or is_a_noun(words)
        or any(_uses_as_a_noun(opening, words[-1]) for opening in openings)
    )
    return "" if is_thing else f"nothing says that {segment} is a thing to read"


def _is_plain_act(words: Phrase, *, takes_id: bool, is_explained: bool) -> bool:
    """A verb that is rarely a noun counts, whatever the description says."""
    if not words or is_plural(words[-1]) or words[0] in READ_VERBS:
        return False  # as `/retry-policies`
    leading = {"".join(words), words[0]} - {words[-1]}
    return bool(leading & (PLAIN_VERBS - READ_VERBS if takes_id else ACTS)) or (
        words[-1] in (ACTS & DELETE_VERBS if takes_id else ACTS)
        and (len(words) == 1 or not is_explained)
    )


def _uses_as_a_noun(opening: Phrase, word: str) -> bool:
    """As "Current forecast", "Forecast for a city" and "Tomorrow's temperatures" do."""
    if opening[:1] == (word,):
        return not (VIEW_NOUNS | {"of", "for"}).isdisjoint(to_terms(opening[1:2]))
    return word in opening or is_plural("".join(opening[-1:]))


def _has_a_result(tool: Tool) -> bool:
    """Whether it declares a result that is more than an acknowledgement."""
    schema = tool.output_schema or {}
    fields = set(schema.get("properties", ())) - word_set("ok success status message error code")
    return bool(fields) or "$ref" in schema or schema.get("type") == "array"
