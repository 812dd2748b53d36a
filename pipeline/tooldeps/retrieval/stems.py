"""Text as search terms."""

import re
from functools import lru_cache

import Stemmer

from tooldeps.language.words import split_words, word_terms

Terms = tuple[str, ...]

_URL = re.compile(r"https?://\S+")
_UNSPACED = (
    "\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\u0e00-\u0e7f"  # scripts that run words together
)
_CHUNK = re.compile(rf"[{_UNSPACED}]+|[^\W_{_UNSPACED}]+")
_IS_UNSPACED = re.compile(rf"[{_UNSPACED}]")


def terms_of(text: str) -> list[str]:
    """Stems in the order of the text, with names such as `threadId` taken apart."""
    return [term for chunk in _CHUNK.findall(_URL.sub(" ", text)) for term in _chunk_terms(chunk)]


@lru_cache(maxsize=2**17)
def _chunk_terms(chunk: str) -> Terms:
    if _IS_UNSPACED.match(chunk):
        return tuple(chunk[start : start + 2] for start in range(max(len(chunk) - 1, 1)))
    words = split_words(chunk) if chunk.isascii() else (chunk.casefold(),)
    # In prose, "no" is not short for "number".
    spelled = [term for word in words for term in ((word,) if word == "no" else word_terms(word))]
    # A stemmer must not be shared between threads, and a new one costs a microsecond.
    return tuple(Stemmer.Stemmer("english", 0).stemWords(spelled))
