"""Pairing each tool that disappeared with its likely successor."""

import heapq
import math
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import lru_cache

from tooldeps.catalog import Effect
from tooldeps.graph.model import Graph, Node, tier_of
from tooldeps.language.words import singular, split_words, word_terms
from tooldeps.support.grouping import grouped

_FILLER = frozenset(
    {"a", "an", "and", "at", "by", "deprecated", "for", "from", "if", "in", "is", "of"}
    | {"on", "or", "s", "the", "to", "with"}
)
_SAME_WORD = {
    **dict.fromkeys(("fetch", "read", "retrieve"), ("get",)),
    **dict.fromkeys(("edit", "modify", "patch"), ("update",)),
    **dict.fromkeys(("add", "insert"), ("create",)),
    "all": ("list",),
    "auth": ("authenticated",),
    "find": ("search",),
    "list": ("get", "list"),
    "remove": ("delete",),
}
_OPPOSITES = (
    *(("create", "delete"), ("enable", "disable"), ("start", "stop"), ("open", "close")),
    *(("upload", "download"), ("import", "export"), ("accept", "decline"), ("grant", "revoke")),
)

_DESCRIPTION_CHARACTERS = 600
_FEWEST_DESCRIPTION_WORDS = 3
_WEIGHTS = {"name": 0.45, "description": 0.3, "inputs": 0.25}
_SWAP_PENALTY = 0.7
_UNCHANGED = 0.9  # likeness
_ONE_WITNESS = 0.9
_SAME_WORDS = 0.7  # the least score of a new tool whose name has the same words
_LEAST_SCORE = 0.6
# A tool that stood beside the removed one is more often its sibling than its successor.
_LEAST_SCORE_IF_EXISTING = 0.8
_LEAST_LEAD = 0.03  # over the runner-up
_MOST_POSTINGS = 600  # index entries read for one removed tool
_SHORT_LIST = 25


@dataclass(frozen=True, slots=True)
class Rename:
    old: str
    new: str
    confidence: float
    existing: bool  # the successor was in the old catalog too
    reason: str

    @property
    def sureness(self) -> str:
        return {"high": "almost surely", "medium": "probably"}.get(
            tier_of(self.confidence), "possibly"
        )


@dataclass(frozen=True, slots=True)
class _Profile:
    node: Node
    names: tuple[frozenset[str], ...]  # the words of its slug, and of its title
    description: frozenset[str]
    inputs: frozenset[str]
    required: frozenset[str]

    @property
    def keys(self) -> frozenset[str]:
        """What it is indexed by. Whole names come into it, as each word alone may be common."""
        wholes = {" ".join(sorted(name)) for name in self.names} | {self.node.operation}
        return frozenset().union(*self.names, self.description, self.inputs, wholes - {""})


def find_renames(old: Graph, new: Graph) -> list[Rename]:
    """Several old tools may have one successor, as when a catalog drops its aliases."""
    removed = [slug for slug in old.nodes if slug not in new.nodes]
    if not removed or not new.nodes:
        return []
    described = bool(old.tools and new.tools)
    before, after = _profiles(old, described), _profiles(new, described)
    matcher = _Matcher(before, after)
    best = [rename for slug in removed if (rename := matcher.successor(before[slug]))]
    return sorted(_without_weaker_claims(best, matcher), key=lambda rename: rename.old)


def _without_weaker_claims(renames: list[Rename], matcher: "_Matcher") -> Iterator[Rename]:
    """Once a tool has a predecessor, any other claim on it faces the test for an existing tool."""
    claimed: set[str] = set()
    for rename in sorted(renames, key=lambda rename: (-rename.confidence, rename.old)):
        if rename.new not in claimed or matcher.is_alias(rename):
            claimed.add(rename.new)
            yield rename


@lru_cache(maxsize=65536)
def _meaning(word: str) -> tuple[str, ...]:
    if word in _FILLER:
        return ()
    # A version or a number is no part of an entity, but it does tell two tools apart.
    return _SAME_WORD.get(word) or _SAME_WORD.get(singular(word)) or word_terms(word) or (word,)


def _words(text: str) -> frozenset[str]:
    return frozenset(term for word in split_words(text) for term in _meaning(word))


def _input_key(name: str) -> str:
    return "$" + "".join(split_words(name))


def _profiles(graph: Graph, described: bool) -> dict[str, _Profile]:
    # An update may add, change or drop a toolkit's name and its prefix.
    prefixes = {kit: _words(" ".join((kit, *words))) for kit, words in graph.names.prefixes.items()}
    profiles = {}
    for slug, node in graph.nodes.items():
        text = graph.tools[slug].description if described and slug in graph.tools else ""
        names = (_words(name) - prefixes[node.toolkit] for name in (slug, node.name))
        profiles[slug] = _Profile(
            node,
            tuple(dict.fromkeys(name for name in names if name)) or (_words(slug),),
            _words(text[:_DESCRIPTION_CHARACTERS]),
            frozenset(_input_key(input.name) for input in node.inputs),
            frozenset(_input_key(input.name) for input in node.inputs if input.required),
        )
    return profiles


class _Matcher:
    def __init__(self, before: Mapping[str, _Profile], after: Mapping[str, _Profile]) -> None:
        self._before, self._after = before, after
        self._toolkits = {profile.node.toolkit for profile in after.values()}
        self._index = grouped((key, slug) for slug, each in after.items() for key in each.keys)
        uses = Counter(key for profile in before.values() for key in profile.keys)
        uses.update({key: len(slugs) for key, slugs in self._index.items()})
        total = len(before) + len(after)
        self._rarity = {key: math.log(1 + total / count) for key, count in uses.items()}

    def successor(self, gone: _Profile) -> Rename | None:
        scored = [self._compared(gone, self._after[slug]) for slug in self._short_list(gone)]
        ranked = sorted(filter(None, scored), key=lambda r: (-r.confidence, r.existing, r.new))
        plausible = [r for r in ranked if not r.existing or self.is_alias(r)]
        if not plausible or plausible[0].confidence < _LEAST_SCORE:
            return None
        best, *others = plausible
        close = (r for r in others if best.confidence - r.confidence < _LEAST_LEAD)
        if not any(rival.existing == best.existing for rival in close):
            return best
        if best.confidence < _LEAST_SCORE_IF_EXISTING:
            return None
        return replace(best, confidence=_LEAST_SCORE, reason=f"{best.reason}; so is another tool")

    def is_alias(self, rename: Rename) -> bool:
        gone, kept = self._before[rename.old], self._after[rename.new]
        return rename.confidence >= _LEAST_SCORE_IF_EXISTING and gone.required == kept.required

    def _short_list(self, gone: _Profile) -> list[str]:
        """Look up the rarest keys first, within a budget, so that no step compares all pairs."""
        votes: defaultdict[str, float] = defaultdict(float)
        budget = _MOST_POSTINGS
        for key in sorted(gone.keys, key=lambda key: (len(self._index.get(key, ())), key)):
            postings = self._index.get(key, [])
            if (budget := budget - len(postings)) < 0:
                break
            for slug in postings:
                votes[slug] += self._rarity[key]
        return heapq.nlargest(_SHORT_LIST, votes, key=lambda slug: (votes[slug], slug))

    def _compared(self, gone: _Profile, other: _Profile) -> Rename | None:
        was, now = gone.node, other.node
        if was.toolkit != now.toolkit and was.toolkit in self._toolkits:
            return None
        existing = now.slug in self._before
        if was.operation and was.operation == now.operation and not existing:
            return Rename(was.slug, now.slug, 1.0, existing, "the same HTTP operation")
        if _contradict(gone, other):
            return None
        parts = {"name": max(self._name_likeness(a, b) for a in gone.names for b in other.names)}
        if min(len(gone.description), len(other.description)) >= _FEWEST_DESCRIPTION_WORDS:
            parts["description"] = self._likeness(gone.description, other.description)
        if gone.inputs or other.inputs:
            inputs = self._likeness(gone.inputs, other.inputs)
            parts["inputs"] = (inputs + self._likeness(gone.required, other.required)) / 2
        reason = ", ".join(f"{part} {value:.0%}" for part, value in parts.items())
        return Rename(was.slug, now.slug, _score(parts, existing), existing, f"alike in {reason}")

    def _name_likeness(self, first: frozenset[str], second: frozenset[str]) -> float:
        """A rename mostly adds or drops words, while siblings swap one for another."""
        swapped = first - second and second - first
        return self._likeness(first, second) * (_SWAP_PENALTY if swapped else 1)

    def _likeness(self, first: Collection[str], second: Collection[str]) -> float:
        """The cosine of two sets, with rare members weighing more."""
        if first == second:
            return 1.0
        shared = math.fsum(self._rarity[key] for key in first if key in second)
        sizes = [math.fsum(self._rarity[key] for key in keys) for keys in (first, second)]
        return shared / math.sqrt(sizes[0] * sizes[1]) if shared else 0.0


def _score(parts: Mapping[str, float], existing: bool) -> float:
    """The mean of the parts; or, where name or description is as it was, of that and the inputs."""

    def mean(*names: str) -> float:
        known = [name for name in names if name in parts]
        return sum(_WEIGHTS[n] * parts[n] for n in known) / sum(_WEIGHTS[n] for n in known)

    score = mean("name", "description", "inputs")
    if existing and "description" not in parts:
        score *= _ONE_WITNESS
    if parts["name"] >= _UNCHANGED:
        score = max(score, _ONE_WITNESS * mean("name", "inputs"))
    if parts["name"] == 1 and not existing:
        score = max(score, _SAME_WORDS)
    # Siblings often share a description, so that alone makes no tool an alias of an old one.
    if parts.get("description", 0) >= _UNCHANGED and not existing:
        score = max(score, _ONE_WITNESS**2 * mean("description", "inputs"))
    return round(score, 2)


def _contradict(gone: _Profile, other: _Profile) -> bool:
    """A reader is no successor to a writer, nor `unlock` to `lock`."""
    effects = {gone.node.effect, other.node.effect} - {Effect.UNKNOWN}
    if len(effects) > 1 and effects != {Effect.CREATE, Effect.UPDATE}:
        return gone.names[0] != other.names[0]
    lost, gained = gone.names[0] - other.names[0], other.names[0] - gone.names[0]
    return any(
        (a, b) in _OPPOSITES or (b, a) in _OPPOSITES or a == f"un{b}" or b == f"un{a}"
        for a in lost
        for b in gained
    )
