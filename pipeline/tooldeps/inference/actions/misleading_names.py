"""Names that only look like a read's: `kill_query`, `build_index`, a `volume` that also sets it."""

import re
from itertools import chain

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
)
from tooldeps.inference.actions.side_effects import ACTS, stems
from tooldeps.language.lexicon import KEYS, PREPOSITIONS, READ_VERBS, word_set
from tooldeps.language.words import Phrase, singular

# These prove nothing, but a text that opens with one does not speak against a read.
_NEUTRAL = word_set("""
    give output report tell answer identify determine evaluate predict suggest recommend produce
    generate locate resolve convert parse render filter pull grab request test load contain
    represent decode translate recognize
""")
_HARMLESS = READING | _NEUTRAL
_ALSO_ACTS = ACTING - _HARMLESS
# These do what their object says. A query in a language of its own may write.
_RUNS = word_set("run execute perform do make send issue")
_A_READ = re.compile(
    r"\b(?:search|select|read only|lookup|check|get|list|report|request)"
    r"|(?<!ql )(?<!cypher )\bquer[yi]"
)
_BEFORE_A_NOUN = PREPOSITIONS | {"a", "the"}


def why_it_may_mislead(tool: Tool, words: Phrase, named: Clause) -> str:
    """Empty if its title and description bear out the reading word of its name."""
    openings = openings_of(tool)
    harmless = [each for each in openings if stems(each[0]) & _HARMLESS]
    for verb in chain.from_iterable(map(joined_verbs, harmless)):
        if stems(verb) & _ALSO_ACTS:
            return f"its description says {verb!r}"
    is_told = any(stems(each[0]) & READING for each in harmless)
    if is_declared_safe(tool) or (is_told and named.verb in READ_VERBS):
        return ""
    for opening in filter(opens_with_a_verb, openings):
        runs_a_read = stems(opening[0]) & _RUNS and _A_READ.search(" ".join(opening[1:6]))
        if opening not in harmless and not runs_a_read:  # an unknown verb may write
            return f"its description opens with {opening[0]}"
    if not words or (named.verb and named.verb not in READS_OR_NOUNS):
        return ""
    nouns = {singular(word) for each in openings for word in each[1:]}
    if is_told:  # the `session_refresh` that "gets a new session"
        verb = words[-1] if not named.verb and words[-1] in ACTS - nouns else ""
    else:
        verb = _rival_verb(tool, words, named, nouns)
    return f"its verb may be {verb}" if verb else ""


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
