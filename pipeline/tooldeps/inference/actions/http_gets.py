"""Some services act on a GET: `/notes/{id}/trash`, `/door/unlock`, `/api.php?action=purge`.

So the method proves a read only if some text says that the call reads, or the path names a thing.
"""

import re

from tooldeps.catalog import Tool
from tooldeps.inference.actions.clauses import Clause
from tooldeps.inference.actions.side_effects import ACTS, CHANGING_VERBS, stems
from tooldeps.language.lexicon import (
    CONTENT_NOUNS,
    DELETE_VERBS,
    ENVELOPES,
    KEYS,
    PERSON_WORDS,
    PLAIN_VERBS,
    PREPOSITIONS,
    READ_VERBS,
    REPORT_NOUNS,
    SEARCH_SEGMENTS,
    STOP_WORDS,
    VIEW_NOUNS,
    word_set,
)
from tooldeps.language.prose import opening_words
from tooldeps.language.routes import VARIABLE, route_of
from tooldeps.language.verbs import HTTP_WORDS, READERS, ROLES
from tooldeps.language.words import Phrase, is_plural, split_words, to_terms

_SHOWING = READ_VERBS | word_set("""
    return check download display provide select query stream export poll ping verify validate
    compute calculate obtain discover autocomplete access
""")
_ACTING = (
    ACTS
    | CHANGING_VERBS
    | {verb for verb, role in ROLES.items() if role not in READERS}
    | word_set("like unlike vote upvote downvote bump checkout enroll rsvp mute scan receive")
) - _SHOWING
# Before an id or another noun, these name a kind of record: `/post/{id}`, `/release-notes`.
_KINDS = word_set("""
    post tag book schedule draft link release share block invite transfer store place record
    commit flag change charge trigger run refund claim lease upload import fork scan patch
""")
_NOUNS = CONTENT_NOUNS | ENVELOPES | KEYS | PERSON_WORDS | REPORT_NOUNS | VIEW_NOUNS
_NOUNS |= word_set("""
    me self health healthz info current latest feed log diff tree raw inbox cart account team
    about openapi swagger
""")
_NOUN_ENDING = re.compile(r".{2}(?:ion|ment|[ae]nce|ness|[^f]y|ing|ure|age|[^s]ed|ics|ship|ther)$")
_LEAD_IN = word_set("""
    this the use used to you can will it allows lets endpoint api method operation call action
""")
# What follows a verb, and seldom a noun: "Seed the database", "Power off".
_AFTER_A_VERB = word_set("a an the all this your every each to on off up down out")
_OPENS_A_CLAUSE = STOP_WORDS | {"whether"}
_EXTENSION = re.compile(r"\.(?:php|view|cgi|do|aspx?|html?)$")


def why_it_may_act(tool: Tool, named: Clause, told: Clause) -> str:
    """Empty if the operation is shown to read, and for a tool that has no path."""
    if not tool.path:
        return ""
    route = route_of(tool.path)
    segment = next((each for each in reversed(route) if each != VARIABLE), "")
    words = split_words(_EXTENSION.sub("", segment))
    takes_id = route[-1:] == (VARIABLE,)
    openings = [_opening(text) for text in (tool.title, tool.description)]
    is_explained = named.verb in READ_VERBS - HTTP_WORDS or any(
        stems(verb) & _SHOWING for verb in (told.verb, *(each[0] for each in openings if each))
    )
    if _is_plain_act(words, takes_id=takes_id, is_explained=is_explained):
        return f"its path ends in {segment}"
    is_in_a_collection = takes_id and is_plural("".join(words[-1:]))  # as `/deploy-keys/{id}`
    # Any other method has already needed more evidence.
    if is_explained or tool.method == "POST" or not _SHOWING.isdisjoint(words[:1]):
        return ""
    # A name that opens with `get` may be made from the method, so the path outweighs it.
    for opening in filter(_opens_with_a_verb, openings):
        if named.verb != "get" or stems(opening[0]) & set(words):
            return f"its description opens with {opening[0]}"
    if named.verb in _ACTING - _KINDS and split_words(tool.local_name)[0] == named.verb:
        return f"it is named {named.verb}"
    if earlier := ACTS & (DELETE_VERBS | PLAIN_VERBS) & {each.lower() for each in route}:
        return f"its path holds {min(earlier)}"
    is_kind = (
        takes_id or is_plural("".join(words[-1:])) or (named.verb == "get" and route[1:] == ())
    )
    verbs = {"".join(words), *words} & (_ACTING - _KINDS if is_kind else _ACTING)
    is_declared = named.verb == "get" and VARIABLE not in route and _has_a_result(tool)
    if verbs and not (is_declared or is_in_a_collection):
        return f"its path ends in {segment}"
    is_thing = (
        takes_id
        or named.verb == "get"
        or _has_a_result(tool)
        or _is_a_noun(words)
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


def _opening(text: str) -> list[str]:
    """Its first sentence, from the place where a verb would stand."""
    words = [*opening_words(text)]
    if words[:1] == ["the"] and _LEAD_IN.isdisjoint(words[1:2]):
        return words
    return next((words[n:] for n, word in enumerate(words) if word not in _LEAD_IN), [])


def _opens_with_a_verb(opening: list[str]) -> bool:
    if not opening or not _SHOWING.isdisjoint(opening[-1:]):  # as "Release list"
        return False
    is_followed = opening[0] not in _OPENS_A_CLAUSE and not _AFTER_A_VERB.isdisjoint(opening[1:2])
    is_a_plural = is_plural(opening[0]) and not PREPOSITIONS.isdisjoint(opening[1:2])
    is_known = bool(stems(opening[0]) & _ACTING - _KINDS) and not is_a_plural  # "Updates for you"
    return is_known or (is_followed and opening[0].isalpha())


def _is_a_noun(words: Phrase) -> bool:
    last = "".join(to_terms(words)[-1:])
    is_known = last in _NOUNS or last in SEARCH_SEGMENTS or last in _SHOWING
    return not last or is_known or is_plural(words[-1]) or bool(_NOUN_ENDING.search(last))


def _uses_as_a_noun(opening: list[str], word: str) -> bool:
    """As "Current forecast", "Forecast for a city" and "Tomorrow's temperatures" do."""
    if opening[:1] == [word]:
        return not (VIEW_NOUNS | {"of", "for"}).isdisjoint(to_terms(tuple(opening[1:2])))
    return word in opening or is_plural("".join(opening[-1:]))


def _has_a_result(tool: Tool) -> bool:
    """Whether it declares a result that is more than an acknowledgement."""
    schema = tool.output_schema or {}
    fields = set(schema.get("properties", ())) - word_set("ok success status message error code")
    return bool(fields) or "$ref" in schema or schema.get("type") == "array"
