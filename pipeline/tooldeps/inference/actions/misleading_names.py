"""Names that only look like a read's: `kill_query`, `build_index`, a `volume` that also sets it."""

import re

from tooldeps.catalog import Tool
from tooldeps.inference.actions.clauses import Clause
from tooldeps.inference.actions.parts_of_speech import (
    ACTING,
    READING,
    READS_OR_NOUNS,
    is_a_noun,
    is_an_act,
    is_declared_safe,
    joined_verbs,
    openings_of,
    opens_with_a_verb,
    says_it_reads,
)
from tooldeps.inference.actions.side_effects import ACTS, stems
from tooldeps.language.lexicon import KEYS, PREPOSITIONS, READ_VERBS, word_set
from tooldeps.language.words import Phrase, singular

# These prove nothing, but a text that opens with one does not speak against a read.
_NEUTRAL = word_set("""
    give output report tell answer identify determine evaluate predict suggest recommend produce
    generate locate resolve convert parse render filter pull grab request test load contain
    include represent decode translate recognize
""")
_HARMLESS = READING | _NEUTRAL
_ALSO_ACTS = ACTING - _HARMLESS
# These do what their object says. A query in a language of its own may write.
_RUNS = word_set("run execute perform do make send issue")
_A_READ = re.compile(
    r"\b(?:search|select|read only|lookup|check|get|list|report|request)"
    r"|(?<!ql )(?<!cypher )\bquer[yi]"
)
_RARELY_NOUNS = ACTS | {"set"}
_BEFORE_A_NOUN = PREPOSITIONS | {"a", "the"}


def why_it_may_mislead(tool: Tool, words: Phrase, named: Clause) -> str:
    """Empty if its title and description bear out the reading word of its name."""
    openings = openings_of(tool)
    if verb := next(filter(None, map(_joined_act, openings)), ""):
        return f"its description says {verb!r}"
    if is_declared_safe(tool):
        return ""
    is_told = says_it_reads(openings)
    is_outvoted = is_told and named.verb in READ_VERBS  # by the name and the other text
    if not is_outvoted and (opening := next(filter(_may_act, openings), None)):
        return f"its description opens with {opening[0]}"
    if not words or (named.verb and named.verb not in READS_OR_NOUNS):
        return ""
    nouns = {singular(word) for each in openings for word in each[1:]}
    if is_told:  # a text may only seem to read: `session_refresh` "gets a new session"
        rival = words[0] if named.verb else words[-1]
        verb = rival if rival in _RARELY_NOUNS and rival not in nouns else ""
    else:
        verb = _rival_verb(tool, words, named, nouns)
    return f"its verb may be {verb}" if verb else ""


def _joined_act(opening: Phrase) -> str:
    """The `sets` of "Gets or sets the volume"."""
    joined = joined_verbs(opening) if stems(opening[0]) & _HARMLESS else ()
    return next((verb for verb in joined if stems(verb) & _ALSO_ACTS), "")


def _may_act(opening: Phrase) -> bool:
    """Whether it opens with a verb that is not known to be harmless."""
    forms = stems(opening[0])
    runs_a_read = forms & _RUNS and _A_READ.search(" ".join(opening[1:6]))
    return not (forms & _HARMLESS or runs_a_read) and opens_with_a_verb(opening)


def _rival_verb(tool: Tool, words: Phrase, named: Clause, nouns: set[str]) -> str:
    """A word of the name that is as likely to be its verb as the reading one."""
    place = words.index(named.verb) if named.verb else 0
    if place and words[place - 1] in _BEFORE_A_NOUN:  # `flag_as_read`
        return words[0]
    may_trail = len(words) > 2 and PREPOSITIONS.isdisjoint(words)  # not so in `list_trash`
    for word in (words[0], words[-1]) if may_trail else words[:1]:
        if is_an_act(word) and word not in KEYS and word not in nouns:
            return word
    # `orders_index` and `order.all` list things, and `build_index` makes one.
    is_implied = not named.verb and words[-1] in ("index", "all")
    is_a_method = tool.local_name.endswith((".index", ".all"))
    return words[0] if is_implied and not (is_a_method or is_a_noun(words[:-1])) else ""
