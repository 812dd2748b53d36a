"""Is a word a verb or a noun? `list`, `view` and `release` are either, by where they stand."""

import re
from collections.abc import Iterator
from itertools import dropwhile

from tooldeps.catalog import Tool
from tooldeps.inference.actions.side_effects import CHANGES, stems
from tooldeps.language.lexicon import (
    CONJUNCTIONS,
    CONTENT_NOUNS,
    ENVELOPES,
    KEYS,
    PERSON_WORDS,
    PREPOSITIONS,
    READ_VERBS,
    REPORT_NOUNS,
    SEARCH_SEGMENTS,
    STOP_WORDS,
    VIEW_NOUNS,
    word_set,
)
from tooldeps.language.openings import from_the_verb
from tooldeps.language.verbs import READERS, ROLES
from tooldeps.language.words import Phrase, is_plural, singular, to_terms

SHOWING = READ_VERBS | word_set("""
    return check download display provide select query stream export poll ping verify validate
    compute calculate obtain discover autocomplete access
""")
# These read if the name and the description agree.
USUALLY_READ = word_set("""
    check query scan discover autocomplete typeahead is has
    analyze analyse calculate compute estimate extract ping detect explain summarize
""")
READING = SHOWING | USUALLY_READ
ACTING = (
    CHANGES
    | {verb for verb, role in ROLES.items() if role not in READERS}
    | word_set("like unlike vote upvote downvote bump checkout enroll rsvp mute scan receive")
) - SHOWING
# Before an id or another noun, these name a kind of record: `/post/{id}`, `/release-notes`.
_KINDS = word_set("""
    post tag book schedule draft link release share block invite transfer store place record
    commit flag change charge trigger run refund claim lease upload import fork scan patch
""")
SURE_ACTS = ACTING - _KINDS
READS_OR_NOUNS = word_set("list search query view scan check download preview count lookup read")
_NOUNS = CONTENT_NOUNS | ENVELOPES | KEYS | PERSON_WORDS | REPORT_NOUNS | VIEW_NOUNS
_NOUNS |= word_set("""
    me self health healthz info current latest feed log diff tree raw inbox cart account team
    about openapi swagger
""")
_NOUN_ENDING = re.compile(r".{2}(?:ion|ment|[ae]nce|ness|[^f]y|ing|ure|age|[^s]ed|ics|ship|ther)$")
_VERB_ENDING = re.compile(r".{3}(?:ize|ify)$")
_PARTICIPLE = re.compile(r"[aeiouy].*(?:[^e]ed|ing)$")
# What follows a verb, and seldom a noun: "Seed the database", "Power off".
_AFTER_A_VERB = word_set("a an the all this your any every each to on off up down out")
_OPENS_A_CLAUSE = STOP_WORDS | {"whether", "once", "whenever"}
_JOINS = CONJUNCTIONS | {",", "/"}


def _is_a_heading(opening: Phrase) -> bool:
    """As "Release list" is."""
    return STOP_WORDS.isdisjoint(opening) and not SHOWING.isdisjoint(opening[-1:])


def may_open_with_a_verb(opening: Phrase) -> bool:
    if not opening or _is_a_heading(opening):
        return False
    is_followed = opening[0] not in _OPENS_A_CLAUSE and not _AFTER_A_VERB.isdisjoint(opening[1:2])
    # "Updates for you"
    is_a_plural = is_plural(opening[0]) and not PREPOSITIONS.isdisjoint(opening[1:2])
    is_known = bool(stems(opening[0]) & SURE_ACTS) or is_an_act(singular(opening[0]))
    return (is_known and not is_a_plural) or (is_followed and opening[0].isalpha())


def opens_with_a_verb(opening: Phrase) -> bool:
    """Not so "Closing prices", "Notes on a ticket" or "Similar to a search"."""
    if not may_open_with_a_verb(opening) or _PARTICIPLE.search(opening[0]):
        return False
    return opening[1:2] not in (("on",), ("to",)) or is_an_act(singular(opening[0]))


def opens_with_a_third_person(opening: Phrase) -> bool:
    """A plural seldom stands before a noun, so "Rewrites broken links" opens with a verb."""
    first, second, third = (*opening, "", "")[:3]
    is_a_clause = bool(_PARTICIPLE.search(second)) and (not third or third in STOP_WORDS)
    is_an_object = second.isalpha() and second not in STOP_WORDS and not is_a_clause
    return is_plural(first) and is_an_object and not _is_a_heading(opening)


def joined_verbs(opening: Phrase) -> Iterator[str]:
    """The verbs that follow the first in "Gets, adds or removes tags"."""
    while opening[1:2] and opening[1] in _JOINS:
        opening = tuple(dropwhile(_JOINS.__contains__, opening[1:]))
        yield from opening[:1]


def openings_of(tool: Tool) -> list[Phrase]:
    return [each for text in (tool.title, tool.description) if (each := from_the_verb(text))]


def says_it_reads(openings: list[Phrase]) -> bool:
    return any(stems(each[0]) & READING for each in openings)


def true_verb(tool: Tool, words: Phrase, place: int) -> int | None:
    """Where the verb of `kill_query` or `mailing_list_join` is, if the word at `place` is none."""
    if is_declared_safe(tool) or says_it_reads(openings := openings_of(tool)):
        return None
    verbs = {form for each in filter(opens_with_a_verb, openings) for form in stems(each[0])}
    if found := [n for n, word in enumerate(words) if word in verbs and n != place]:
        return found[0]
    ends_in_an_act = place == len(words) - 2 and words[-1] in ACTING
    is_told = any(words[-1] in stems(each[0]) for each in openings)
    return place + 1 if ends_in_an_act and (place or is_told) else None


def is_declared_safe(tool: Tool) -> bool:
    return bool(tool.read_only) or tool.method in ("GET", "HEAD", "QUERY", "OPTIONS")


def is_an_act(word: str) -> bool:
    """Whether it is the plain form of a verb that changes something, and seldom a noun."""
    return word in SURE_ACTS or (bool(_VERB_ENDING.search(word)) and word not in READING)


def is_a_noun(words: Phrase) -> bool:
    last = "".join(to_terms(words)[-1:])
    is_known = last in _NOUNS or last in SEARCH_SEGMENTS or last in SHOWING
    return not last or is_known or is_plural(words[-1]) or bool(_NOUN_ENDING.search(last))
