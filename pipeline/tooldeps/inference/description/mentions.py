"""Finds the names of tools in catalog text, and the tools that they mean."""

import re
from collections import defaultdict
from collections.abc import Iterator
from enum import Enum
from functools import cached_property
from itertools import filterfalse
from typing import Any, NamedTuple

from tooldeps.inference.profiles import Profile, Toolkit
from tooldeps.language.lexicon import LIST_VERBS, PLAIN_VERBS, PREPOSITIONS, STOP_WORDS
from tooldeps.language.prose import MAX_TEXT
from tooldeps.language.routes import route_of
from tooldeps.language.verbs import is_verb
from tooldeps.language.words import Phrase, split_words, to_terms

_FILLERS = STOP_WORDS - PREPOSITIONS
_NEAR_MISS = 90  # least rapidfuzz ratio
_MAX_PREFIX = 2  # words of an old prefix
_MAX_NEAR = 200  # names compared for one near miss

_REQUEST = r"(?:GET|POST) +`?(?:https?://[^/\s]+)?(?P<path>/[\w/{}:.-]*[\w}])"
_QUOTED = r"""(?<!\w)['"`\[](?P<quoted>[A-Za-z][\w ./-]{2,80})['"`\]]"""
_IDENTIFIER = (
    r"(?<![\w/.{<-])(?P<identifier>[A-Za-z][A-Za-z0-9]*(?:[_./-][A-Za-z0-9]+)+"
    r"|[A-Za-z][a-z]+(?:[A-Z][A-Za-z0-9]*)+)"
)
_TITLED = r"(?P<titled>(?:[A-Z][a-z]+ ){1,5}|(?<=the )[a-z]+ )(?=(?:API|[Ee]ndpoint|tool|action)\b)"
_MENTION = re.compile("|".join((_REQUEST, _QUOTED, _TITLED, _IDENTIFIER)), re.ASCII)
_COMPOUND = re.compile(r"\b[A-Za-z][a-z0-9]*+[A-Z_.-][\w.-]*\w", re.ASCII)
_CALLED_A_TOOL = re.compile(r"\W{0,2}(?:API|endpoint|tool|action|method|operation|function)\b")


class Fit(Enum):
    EXACT = "exact"
    REWORDED = "reworded"  # the same words, in another habit or order, or the tool's title
    RENAMED = "renamed"  # under another prefix, or a near miss
    ABSENT = "absent"


class Mention(NamedTuple):
    text: str
    start: int
    end: int
    fit: Fit
    profile: Profile | None


class Directory:
    """The tools of one toolkit, by every name that a description may use."""

    def __init__(self, toolkit: Toolkit) -> None:
        self._toolkit = toolkit
        self._exact = {p.whole.local_name: p for p in toolkit.profiles}
        self.hints: dict[str, Any] = {}  # by text, for `hints.py`: many inputs share one
        self._resolved: dict[str, tuple[Fit, Profile | None]] = {}

    def is_named_in(self, text: str) -> bool:
        """Whether a text holds a tool's exact name, unless that is a plain word."""
        return not self._exact.keys().isdisjoint(_COMPOUND.findall(text, 0, MAX_TEXT))

    def mentions(self, sentence: str) -> Iterator[Mention]:
        for match in _MENTION.finditer(sentence):
            text = match[match.lastgroup or 0].strip()
            if match["path"]:
                profile = self._by_route(match.group().split()[0], text)
                fit = Fit.EXACT if profile else None
            elif text in self._exact:
                fit, profile = Fit.EXACT, self._exact[text]
                if text.isalpha() and text.islower():  # a plain word, unless it is called a tool
                    fit = fit if _CALLED_A_TOOL.match(sentence, match.end()) else None
            else:
                fit, profile = self._resolve(text)
            if fit:
                yield Mention(text, match.start(), match.end(), fit, profile)

    def _resolve(self, text: str) -> tuple[Fit, Profile | None]:
        if text not in self._resolved:
            self._resolved[text] = self._look_up(text)
        return self._resolved[text]

    def _look_up(self, text: str) -> tuple[Fit, Profile | None]:
        written = split_words(text)
        if len(written) < 2 or not any(map(is_verb, written)):
            return Fit.ABSENT, None
        bare = self._toolkit.habits.strip(written)
        if profile := self._by_literal.get(bare):
            return Fit.REWORDED, profile
        # It is spelled like a tool's name, but no tool has it: the tool was renamed or removed.
        fit = Fit.RENAMED if style_of(text) in self.styles else Fit.REWORDED
        prefixed = text.isupper() or "." in text
        endings = [bare]
        while (
            prefixed
            and len(endings) <= _MAX_PREFIX
            and len(endings[-1]) > 2
            and (not is_verb(endings[-1][0]) or endings[-1][1] in PLAIN_VERBS | LIST_VERBS)
        ):
            endings.append(endings[-1][1:])
        for index, form in (
            (self._by_literal, tuple),
            (self._by_words, significant),
            (self._by_bag, _bag),
        ):
            for ending in endings:
                if profile := index.get(form(ending)):
                    return fit, profile
        profile = self.near(significant(endings[-1]), _NEAR_MISS)
        return (Fit.RENAMED, profile) if profile else (Fit.ABSENT, None)

    def near(self, words: Phrase, cutoff: int) -> Profile | None:
        """Compare only the names that share the mention's rarest word."""
        holders = [self._holders[word] for word in words if word in self._holders]
        if len(words) < 2 or not holders:
            return None
        from rapidfuzz import fuzz, process

        names = [name for name in min(holders, key=len)[:_MAX_NEAR] if name[0] == words[0]]
        spelled = [" ".join(name) for name in names]
        match = process.extractOne(" ".join(words), spelled, scorer=fuzz.ratio, score_cutoff=cutoff)
        return self._by_words[names[match[2]]] if match else None

    def _by_route(self, method: str, path: str) -> Profile | None:
        route = route_of(path)
        return self._routes.get((method, route[-3:])) or self._routes.get((method, route[1:][-3:]))

    @cached_property
    def _preferred(self) -> list[Profile]:
        return sorted(self._toolkit.profiles, key=lambda profile: profile.deprecated)

    @cached_property
    def _by_literal(self) -> dict[Phrase, Profile]:
        """By name without the toolkit's prefix, or by a path that ends in a name of its own."""
        names = {split_words(p.route[-1]): p for p in reversed(self._preferred) if p.route}
        return names | {
            self._toolkit.habits.words_of(p.whole): p for p in reversed(self._preferred)
        }

    @cached_property
    def _by_words(self) -> dict[Phrase, Profile]:
        names: dict[Phrase, Profile] = {}
        for profile in self._preferred:
            names.setdefault(significant(self._toolkit.habits.words_of(profile.whole)), profile)
        for profile in self._preferred:
            names.setdefault(significant(split_words(profile.whole.title[:80])), profile)
        names.pop((), None)
        return names

    @cached_property
    def _by_bag(self) -> dict[Phrase, Profile]:
        return {_bag(words): profile for words, profile in reversed(self._by_words.items())}

    @cached_property
    def _holders(self) -> dict[str, list[Phrase]]:
        holders = defaultdict(list)
        for words in self._by_words:
            for word in set(words):
                holders[word].append(words)
        return dict(holders)

    @cached_property
    def _routes(self) -> dict[tuple[str, Phrase], Profile]:
        longest_first = sorted(self._toolkit.profiles, key=lambda profile: -len(profile.route))
        return {(p.tool.method, p.route[-3:]): p for p in longest_first if p.route}

    @cached_property
    def styles(self) -> set[str]:
        return {style_of(name) for name in self._exact}


def significant(words: Phrase) -> Phrase:
    return to_terms(tuple(filterfalse(_FILLERS.__contains__, words)))


def _bag(words: Phrase) -> Phrase:
    alike = ("get" if word in ("fetch", "retrieve") else word for word in significant(words))
    return tuple(sorted(set(alike) - PREPOSITIONS))


def style_of(name: str) -> str:
    separator = next((char for char in name if not char.isalnum()), "")
    return f"{separator}{name.isupper()}{name[0].isupper()}"
