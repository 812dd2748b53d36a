"""The tools that a catalog's text names for an input, and how it names them."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from tooldeps.inference.description.mentions import Directory, Fit, Mention
from tooldeps.inference.inputs.profile import InputProfile
from tooldeps.inference.profiles import Profile
from tooldeps.language.lexicon import word_set
from tooldeps.language.prose import MAX_TEXT, is_foreign
from tooldeps.language.sentences import split_sentences, without_tags
from tooldeps.language.words import terms

_MAX_HINTS = 6

_CUES = word_set("use using call calling from via see run by like with through")
_CUE = re.compile(rf"\b(?:{'|'.join(sorted(_CUES))})\b", re.IGNORECASE)
_CLAUSE_END = re.compile(r",\s*(?:and )?then\b|, and\b|\bthen\b")
_YIELDS = word_set("""
    obtain obtained obtainable retrieve retrieved discover discovered extracted returned look get
    find found list listed listing first from options shown
""")
_ELSEWHERE = re.compile(r"\b(?:instead|rather than|deprecated|alternative\w*|afterwards?)\b", re.I)
_AGAINST = re.compile(
    r"\b(?:not|never|don't|unlike|later|before (?:calling|using)|(?:pass|passed) (?:\w+ )?to"
    r"|(?:for )?use[d]? (?:in|with)|when calling)\b[^,:()]{0,25}$",
    re.IGNORECASE,
)
_REFUSED_AFTER = re.compile(
    r"\W*(?:\w+ ){0,2}(?:(?:is|are|will|do|does|must|can) ?not|\w+n't) (?:be )?"
    r"(?:accepted|valid|work|supported|used|allowed)\b",
    re.IGNORECASE,
)


class Hint(NamedTuple):
    """One naming of a tool."""

    producer: Profile  # one of its operations
    renamed: bool
    clause: str  # the words around it
    cued: bool  # as a source, as in "get it from"
    against: bool  # as the tool to use instead, or afterwards
    own: bool = True  # in the input's own text, and not the tool's


class Hints:
    """The hints in one tool's texts."""

    def __init__(self, consumer: Profile, directory: Directory) -> None:
        self._directory = directory
        self._general = [h for h in _hints(consumer.tool.description, directory) if h.cued]

    def about(self, need: InputProfile) -> list[Hint]:
        own = _hints(need.slot.description, self._directory)
        general = (h._replace(own=False) for h in self._general if is_about(h, need))
        return [*own, *general][:_MAX_HINTS]


def passages(text: str) -> list[str]:
    """Sentences, cut at dashes and lines. Quotes and brackets stay, since they mark names."""
    found = split_sentences(without_tags(text[:MAX_TEXT]))
    return [passage for sentence in found for passage in re.split("[—\n]", sentence)]


def _hints(text: str, directory: Directory) -> list[Hint]:
    if text not in directory.hints:
        plain = without_tags(text[:MAX_TEXT])
        worthwhile = _points_at_a_source(plain) or directory.is_named_in(plain)
        sentences = passages(text) if worthwhile else ()
        directory.hints[text] = [hint for each in sentences for hint in _read(each, directory)]
    found: list[Hint] = directory.hints[text]
    return found


def _read(sentence: str, directory: Directory) -> Iterator[Hint]:
    cue = _CUE.search(sentence) if _points_at_a_source(sentence) else None
    if not (cue or directory.is_named_in(sentence)):
        return
    for mention in directory.mentions(sentence):
        cued = is_foreign(sentence) or bool(cue and mention.start > cue.start())
        if mention.profile and (cued or mention.fit is Fit.EXACT):
            before = sentence[max(0, mention.start - 50) : mention.start]
            is_refused = _AGAINST.search(before) or _REFUSED_AFTER.match(sentence, mention.end)
            yield Hint(
                producer=mention.profile,
                renamed=mention.fit is Fit.RENAMED,
                clause=_clause(sentence, mention),
                cued=cued,
                against=bool(_ELSEWHERE.search(sentence) or is_refused),
            )


def _clause(sentence: str, mention: Mention) -> str:
    before = _CLAUSE_END.split(sentence[: mention.start])[-1]
    return f"{before[-200:]} {_CLAUSE_END.split(sentence[mention.end :])[0][:200]}"


@lru_cache(1 << 14)
def _points_at_a_source(text: str) -> bool:
    """Far cheaper than the search for names, which it spares for most text."""
    words = text.lower().replace("(", " ").replace(".", " ").replace(",", " ").split()
    return not (_YIELDS.isdisjoint(words) or _CUES.isdisjoint(words))


def is_about(hint: Hint, need: InputProfile) -> bool:
    """Whether the words around a name speak of this input, and the tool fits."""
    name = need.slot.words
    wanted = (*need.entity[-1:], *need.keys[:1]) if need.generic and need.keys else name
    wanted = wanted[-2:] if need.by_id else wanted  # a `generated_voice_id` is a voice id
    if f" {' '.join(wanted)} " not in f" {' '.join(terms(hint.clause))} ":
        return False
    return len(wanted) > 1 or not hint.producer.text_terms.isdisjoint(wanted)
