"""The candidate producers of each input, with the signals that the model weighs."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from tooldeps.inference.entity.facets import Query, input_facets, producer_facets
from tooldeps.inference.entity.overlap import Columns, Ints, Lexicon, ProducerIndex
from tooldeps.inference.entity.traits import traits
from tooldeps.inference.inputs.profile import Nature
from tooldeps.inference.profiles import Profile, Toolkit
from tooldeps.language.verbs import Role

_ROLE_PRIORS = {Role.LIST: 50, Role.GET: 20, Role.CREATE: 15}
_PER_NOUN, _PER_NEED = 4, 4  # a plain tool comes before one about more things
_FOR_A_REFERENCE, _FOR_CONTENT = 12, 6  # candidates

# For each facet of an input, the facets of a producer that it is looked for in.
_OVERLAPS = {
    "entity": "described kinds text records result",
    "first_entity": "subject described",
    "likely_entity": "subject described returns records result",
    "any_entity": "subject text",
    "name": "name text",
    "text": "subject",
    "tool_name": "subject",
    "tool_text": "name summary",
    "input": "compounds fields required optional",
    "value": "needs takes",
    "tool": "tool",
    "hint": "tool",
    "own_hint": "tool",
    "route": "route",
}
_BY_RARITY = ("name", "text", "tool_name", "tool_text")
_KNOWN_WORDS = "any_entity qualifier name text tool_name tool_text tool_input"
_SIZED = ("nouns", "qualifier", "needs", "lookups", "scopes")


class Pairs(NamedTuple):
    """Candidates, grouped by input. `owner` and `producer` are places in the two lists."""

    owner: Ints
    producer: Ints
    signals: Columns


class Candidates:
    def __init__(self, toolkit: Toolkit, queries: Sequence[Query]) -> None:
        self.queries = queries
        self.producers = [each for each in toolkit.profiles if each.can_produce]
        self.input_signals, self.producer_signals = traits(queries, self.producers, toolkit)
        lexicon, facets = Lexicon(), producer_facets(self.producers, toolkit.vocabulary)
        priors = np.array(list(map(_prior, self.producers)))
        self._index = ProducerIndex(lexicon.table(facets), priors)
        self._inputs = lexicon.table(input_facets(queries))
        self._sizes = {name: np.array([*map(len, facets[name].terms)]) for name in _SIZED}
        self._qualifiers = np.array([len(each.need.entity[1:]) for each in queries])
        self.producer_signals["lookups"] = self._sizes["lookups"]
        self.producer_signals["subject_qualifiers"] = self._sizes["qualifier"]

    def pairs(self) -> Iterator[Pairs]:
        most = np.array(list(map(_how_many, self.queries)))
        for owner, producer, nearness in self._index.nearest(self._inputs, most):
            yield Pairs(owner, producer, self._signals(owner, producer, nearness))

    def _signals(self, owner: Ints, producer: Ints, nearness: Ints) -> Columns:
        shared = self._index.shared(self._inputs, owner, producer)
        input_bits, producer_bits = self._inputs.bits, self._index.terms.bits

        def counts(own: str, others: str) -> Columns:
            rows = np.flatnonzero(shared.input_mask & sum(map(input_bits.__getitem__, own.split())))
            pair, masks = shared.pair[rows], shared.producer_mask[rows]
            weights = shared.rarity[rows] if own in _BY_RARITY else 1
            hits = {each: (masks & producer_bits[each] > 0) * weights for each in others.split()}
            return {k: np.bincount(pair, v, len(owner)).astype(np.int64) for k, v in hits.items()}

        def unmet(own: str, others: str) -> Columns:
            """How many of the producer's terms the input's side lacks."""
            return {k: self._sizes[k][producer] - v for k, v in counts(own, others).items()}

        signals = {
            f"{own}_in_{other}": column
            for own, others in _OVERLAPS.items()
            for other, column in counts(own, others).items()
        }
        foreign = unmet(_KNOWN_WORDS, "nouns qualifier")
        further = unmet("given", "needs lookups scopes")
        (qualifiers,) = counts("qualifier", "summary").values()
        is_its_subject = np.sign(signals["likely_entity_in_subject"])
        signals |= {f"further_{name}": column for name, column in further.items()} | {
            "foreign_nouns": foreign["nouns"],
            "foreign_qualifiers": foreign["qualifier"],
            "qualifiers_missing": self._qualifiers[owner] - qualifiers,
            "lists_it": self.producer_signals["lists"][producer] * is_its_subject,
            "nearness": nearness.clip(0) // 16,
        }
        # A tool that requires the value, or that a rule bans, is no rival to the next best.
        is_echo = signals["input_in_required"] * signals["value_in_needs"] > 0
        is_rival = (counts("ban", "tool")["tool"] == 0) & ~is_echo
        compared = {name: signals[name] for name in ("nearness", "lists_it")}
        # How much of what the consumer is given the producer needs too, such as its repository.
        shared_needs = self._sizes["needs"][producer] - further["needs"]
        compared["shares_scope"] = is_its_subject * shared_needs
        compared["tool_name"] = counts("tool_name", "name")["name"]
        return signals | _standing(compared, owner, is_rival)


def _standing(signals: Mapping[str, Ints], owner: Ints, is_rival: Ints) -> Columns:
    """Each candidate beside the best of its input's others."""
    starts = np.flatnonzero(np.diff(owner, prepend=-1))
    sizes = np.diff(starts, append=len(owner))
    ahead = np.cumsum(is_rival) - is_rival
    standing = {"rank": ahead - ahead[starts].repeat(sizes)}
    for name, column in signals.items():
        best = np.maximum.reduceat(column * is_rival, starts).repeat(sizes)
        standing[f"behind_in_{name}"] = best - column
    return standing


def _prior(producer: Profile) -> int:
    plainness = _PER_NOUN * len(producer.name_terms) + _PER_NEED * len(producer.requires)
    return _ROLE_PRIORS.get(producer.action.role, 0) - min(plainness, 40)


def _how_many(query: Query) -> int:
    is_reference = query.need.nature in (Nature.OPAQUE, Nature.KNOWN)
    return (_FOR_A_REFERENCE if is_reference else _FOR_CONTENT) + len(query.banned)
