"""Where a description's verb stands: after "Use this tool to", or an adverb."""

from functools import lru_cache
from itertools import dropwhile

from tooldeps.language.lexicon import ADVERBS, DETERMINERS, STOP_WORDS, word_set
from tooldeps.language.prose import opening_words
from tooldeps.language.verbs import ROLES
from tooldeps.language.words import Phrase, singular

_LEAD_IN = word_set("""
    this the use used to you can will it allows lets endpoint api method operation call action
    tool function
""")
_CALLERS = word_set("authenticated user users caller agent request want")
# "Use this before you close a ticket" and "It will not return rows" do not say what it does.
_HEDGES = word_set("before after when if not")
_ADVERBS = ADVERBS - {"re"}  # to re-generate a key is to make no new record
_BEFORE_A_VERB = (STOP_WORDS | _ADVERBS | _LEAD_IN | _CALLERS) - _HEDGES
_BEFORE_A_NOUN = (DETERMINERS - {"this"}) | _CALLERS


@lru_cache(1 << 14)
def from_the_verb(text: str) -> Phrase:
    """Its first sentence, from the place where a verb would stand."""
    words = opening_words(text)
    for place, word in enumerate(words):
        if known_verb(rest := words[place:]):
            is_a_noun = place and words[place - 1] in _BEFORE_A_NOUN
            if not is_a_noun or rest[:2] == ("list", "of"):
                return rest
        if word not in _BEFORE_A_VERB and not word.endswith("ly"):
            break
    # An unknown word is a verb only after a plain lead-in.
    if words[:1] == ("the",) and _LEAD_IN.isdisjoint(words[1:2]):
        return words
    return tuple(dropwhile(_LEAD_IN.__contains__, words))


def known_verb(opening: Phrase) -> str:
    """The plain form of its first word, if that is a verb with a role."""
    word = "".join(opening[:1])
    verb = word if word in ROLES else singular(word)
    return verb if verb in ROLES and verb not in STOP_WORDS else ""
