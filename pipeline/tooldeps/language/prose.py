"""The openings, words and noun phrases of descriptions."""

import re
from functools import lru_cache
from itertools import chain, pairwise

from tooldeps.language.lexicon import (
    CONJUNCTIONS,
    DETERMINERS,
    KEYS,
    STOP_WORDS,
    word_set,
)
from tooldeps.language.sentences import split_sentences, without_tags
from tooldeps.language.words import Phrase, split_words, terms

MAX_PROSE = 1200  # characters of a description that inference reads
MAX_TEXT = 4000  # the same, for the names of tools and inputs in it
_MAX_OPENING = 500
_CACHED = 1 << 14
_MAX_TOKENS = 40
_MAX_PHRASE = 4
_MAX_ALTERNATIVES = 5

_MARKDOWN = re.compile(r"\]\([^()\s]{0,300}\)|[*\[\]`]")
_PREAMBLE = re.compile(
    r"\W*+(?:(?:required|optional|deprecated|identifier|immutable|critical|important|beta|purpose"
    r"|(?:tool )?description|summary|1)\s*+[.:\n]\W*+)*+",
    re.IGNORECASE,
)
_SERIES = re.compile(r"^[^.]{0,40}?\b(?:list|array|set) of ", re.IGNORECASE)
_TOKEN = re.compile(r"\w+|[,/():]")
_KEY_IN_BRACKETS = re.compile(r"\s\((?:[A-Za-z]{2,4}|UUID v4)\)")
_NEGATION = re.compile(r"\b(?:not|never|cannot|instead)\b", re.IGNORECASE)
_RETURNING = re.compile(
    r"\b(?:return|show|list|includ|provid|contain|yield|give|output|along with)"
    r"\w{0,3}\b([^.]{0,300})",
    re.IGNORECASE,
)
_UNSPACED = re.compile(r"[\u0e00-\u0eff\u3040-\u9fff]{2,}")
_SPACED = re.compile(r"[^\W\d\u0e00-\u0eff\u3040-\u9fff]{3,}")
_IDENTIFIES = frozenset({"identify", "identifying"})
_KEY_WORDS = KEYS | _IDENTIFIES
_SEPARATORS = CONJUNCTIONS | {",", "/"}
_BREAKS = STOP_WORDS | KEYS | _IDENTIFIES | {",", "/", "(", ")", ":"}
# Words about the form of a key, which stand where the entity's name could.
_FORM_WORDS = word_set("""
    numeric numerical integer string opaque immutable global globally full exact uniquely
    alphanumeric hexadecimal character encoded internal optional required separated comma array
    friendly readable human short stable canonical qualified fully provided assigned generated
    defined correct use provide pass specify accept return
""")


def plain(text: str) -> str:
    return _MARKDOWN.sub("", without_tags(text[:MAX_PROSE]))


def sentences(text: str, most: int = 0) -> list[str]:
    cleaned = plain(text)
    start = match.end() if (match := _PREAMBLE.match(cleaned)) else 0
    return split_sentences(cleaned[start:], most)


@lru_cache(_CACHED)
def _opening(text: str) -> list[str]:
    """The first two sentences, which say what a tool or an input is."""
    return sentences(text[:_MAX_OPENING], 2)


@lru_cache(_CACHED)
def first_sentence(text: str) -> str:
    return next(iter(_opening(text)), "")


@lru_cache(_CACHED)
def _token_words(token: str) -> Phrase:
    return split_words(token) or (token,)


@lru_cache(_CACHED)
def opening_words(text: str) -> Phrase:
    """Those of its first sentence, as written, with the punctuation that ends a phrase."""
    return tuple(chain.from_iterable(map(_token_words, _TOKEN.findall(first_sentence(text)))))


@lru_cache(_CACHED)
def prose_terms(text: str) -> frozenset[str]:
    return frozenset(chain.from_iterable(map(terms, text[:MAX_PROSE].split()))) - STOP_WORDS


@lru_cache(_CACHED)
def returned_terms(text: str) -> frozenset[str]:
    """The words of whatever a tool's description says comes back."""
    spans = _RETURNING.findall(text, 0, MAX_TEXT)
    return frozenset(chain.from_iterable(map(terms, " ".join(spans).split())))


@lru_cache(_CACHED)
def is_foreign(text: str) -> bool:
    """Whether a text is in another language, as far as its letters show."""
    opening = text[:_MAX_OPENING]
    return not opening.isascii() and 12 * sum(c.isalpha() and c > "z" for c in opening) > len(
        opening
    )


@lru_cache(_CACHED)
def grams(text: str) -> frozenset[str]:
    """Words in any language. In a script with no spaces, pairs of characters stand for them."""
    opening = text[:_MAX_OPENING].lower()
    pairs = (a + b for run in _UNSPACED.findall(opening) for a, b in pairwise(run))
    return frozenset((*pairs, *_SPACED.findall(opening)))


@lru_cache(_CACHED)
def identified(description: str) -> tuple[tuple[str, Phrase, int], ...]:
    """What an input's description says it identifies, as (key, entity, sentence number).

    Reads "the ID of the file or folder", "a commit SHA" and "identifies the pull request".
    The entity is empty where only a key is named.
    """
    found: list[tuple[str, Phrase, int]] = []
    for number, sentence in enumerate(_opening(description)):
        if number and _NEGATION.search(sentence):
            continue
        written = _TOKEN.findall(_KEY_IN_BRACKETS.sub("", sentence))[:_MAX_TOKENS]
        tokens = list(chain.from_iterable(map(_token_terms, written)))
        for position, token in enumerate(tokens):
            if token == "not":
                break
            if token in _KEY_WORDS:
                key = "id" if token in _IDENTIFIES else token
                entities = _entities_around(tokens, position)
                found += [(key, entity, number) for entity in entities or [()]]
    return tuple(found)


@lru_cache(_CACHED)
def _token_terms(token: str) -> Phrase:
    return terms(token) if token[0].isalnum() else (token,)


def opening_phrase(description: str) -> Phrase:
    """The noun phrase that a description opens with, as in "The index to search"."""
    phrases = _alternatives(list(terms(_SERIES.sub("", first_sentence(description))[:80])))
    return phrases[0] if phrases else ()


def _entities_around(tokens: list[str], position: int) -> list[Phrase]:
    following = tokens[position + 1 :]
    if tokens[position] in _IDENTIFIES:
        return _alternatives(following[2:] if following[:1] == ["and"] else following)
    links = (["of"], ["for"], ["to"] if tokens[position] == "path" else ["of"])
    before = [phrase[::-1] for phrase in _alternatives(tokens[:position][::-1], adjacent=True)]
    after = _alternatives(following[1:]) if following[:1] in links else []
    return after + before


def _alternatives(tokens: list[str], *, adjacent: bool = False) -> list[Phrase]:
    """Read noun phrases joined by commas and "or", up to the first word that ends them."""
    if not tokens or (adjacent and tokens[0] in _BREAKS and tokens[0] != "s"):
        return []
    phrases: list[list[str]] = [[]]
    for token in tokens:
        current = phrases[-1]
        if token == "s" or token in _FORM_WORDS:
            continue
        if token in _SEPARATORS and (current or len(phrases) > 1):
            phrases.append([])
        elif token in DETERMINERS and not current and not adjacent:
            continue
        elif (token in _BREAKS and (adjacent or not current or token not in KEYS)) or (
            current and not adjacent and token.endswith(("ing", "ed")) and _is_verbal(token)
        ):
            break
        else:
            current.append(token)
    trimmed = (words[:_MAX_PHRASE] if adjacent else words[-_MAX_PHRASE:] for words in phrases)
    return [tuple(words) for words in trimmed if words][:_MAX_ALTERNATIVES]


def _is_verbal(word: str) -> bool:
    """Participles that follow a noun, as in "the spreadsheet containing the sheet"."""
    return word.startswith(
        ("contain", "own", "associat", "use", "requir", "represent", "return", "obtain", "found")
    )
