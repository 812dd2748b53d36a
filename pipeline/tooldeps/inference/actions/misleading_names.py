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
    opens_with_a_third_person,
    opens_with_a_verb,
    says_it_reads,
)
from tooldeps.inference.actions.side_effects import ACTS, NEUTRAL_VERBS, ON_RESULTS, stems
from tooldeps.language.lexicon import (
    ARTICLES,
    KEYS,
    PLAIN_VERBS,
    PREPOSITIONS,
    READ_VERBS,
    STOP_WORDS,
    word_set,
)
from tooldeps.language.words import Phrase, singular

_HARMLESS = READING | NEUTRAL_VERBS
_ALSO_ACTS = ACTING - _HARMLESS
# These do what their object says. A query in a language of its own may write.
_RUNS = word_set("run execute perform do make send issue")
_A_READ = re.compile(
    r"\b(?:search|select|read only|lookup|check|get|list|report|request)"
    r"|(?<!ql )(?<!cypher )\bquer[yi]"
)
_RARELY_NOUNS = ACTS | {"set"}
_PLAIN_WRITES = PLAIN_VERBS - READ_VERBS
_THEN = word_set("and then")
_BEFORE_A_NOUN = PREPOSITIONS | ARTICLES


def why_it_may_mislead(tool: Tool, words: Phrase, named: Clause) -> str:
    """Empty if its title and description bear out the reading word of its name."""
    openings = openings_of(tool)
    if verb := next(filter(None, map(_joined_act, openings)), ""):
        return f"its description says {verb!r}"
    if is_declared_safe(tool):
        return ""
    if verb := next(filter(None, map(later_act, openings)), ""):
        return f"its description says {verb!r}"
    is_told = says_it_reads(openings)
    is_outvoted = is_told and named.verb in READ_VERBS  # by the name and the other text
    if not is_outvoted and (opening := next(filter(may_act, openings), None)):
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


def later_act(opening: Phrase) -> str:
    """The `plays` of "Searches for a song and plays the first result"."""
    triples = zip(opening, opening[1:], opening[2:], strict=False)
    verbs = (word for link, word, after in triples if link in _THEN and after in ARTICLES)
    sure = (word for word in verbs if word.isalpha() and not word.endswith("ly"))
    return next((w for w in sure if w not in STOP_WORDS and stems(w).isdisjoint(ON_RESULTS)), "")


def may_act(opening: Phrase) -> bool:
    """Whether it opens with a verb that is not known to be harmless."""
    forms = stems(opening[0])
    runs_a_read = forms & _RUNS and _A_READ.search(" ".join(opening[1:6]))
    is_a_verb = opens_with_a_verb(opening) or opens_with_a_third_person(opening)
    return is_a_verb and not (forms & _HARMLESS or runs_a_read)


def _rival_verb(tool: Tool, words: Phrase, named: Clause, nouns: set[str]) -> str:
    """A word of the name that is as likely to be its verb as the reading one."""
    place = words.index(named.verb) if named.verb else 0
    if place and words[place - 1] in _BEFORE_A_NOUN:  # `flag_as_read`
        return words[0]
    if not _PLAIN_WRITES.isdisjoint(words[place + 1 : place + 2]):  # `list_add_item`
        return words[place + 1]
    # The last word is the verb in `list_clear`, and not in `list_trash`.
    may_trail = (len(words) > 2 or words[-1] in ACTS) and PREPOSITIONS.isdisjoint(words)
    for word in (words[0], words[-1]) if may_trail else words[:1]:
        if is_an_act(word) and word not in KEYS and word not in nouns:
            return word
    # `orders_index` and `order.all` list things, and `build_index` makes one.
    is_implied = not named.verb and words[-1] in ("index", "all")
    is_a_method = tool.local_name.endswith((".index", ".all"))
    return words[0] if is_implied and not (is_a_method or is_a_noun(words[:-1])) else ""
