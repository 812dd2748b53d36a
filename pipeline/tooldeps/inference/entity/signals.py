"""The candidate producers of each input, with the signals that the model weighs."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from tooldeps.inference.description.mentions import Directory
from tooldeps.inference.entity.facets import Query, producer_facets, query_facets
from tooldeps.inference.entity.overlap import Columns, Ints, Lexicon, ProducerIndex, Terms
from tooldeps.inference.entity.traits import InputTraits, Traits, producer_traits
from tooldeps.inference.inputs.profile import Nature
from tooldeps.inference.profiles import Profile, Toolkit
from tooldeps.language.verbs import Role

# These weights only choose the candidates. The model decides among them.
_INPUT_WEIGHTS = {
    **{"hint": 12, "route": 8, "entity": 6, "name": 5, "likely_entity": 4, "source": 4, "input": 3},
    **{"any_entity": 3, "qualifier": 3, "tool": 4, "mention": 2, "tool_name": 2, "key": 2},
    **{"text": 1, "stem": 1, "warning": 1},
}
_PRODUCER_WEIGHTS = {
    **{"subject": 6, "route": 6, "tool": 6, "described": 4, "kinds": 4, "records": 4, "fields": 3},
    **{"name": 3, "result": 2, "returns": 2, "keyed": 2, "summary": 2, "mention": 2, "stem": 1},
    **{"text": 1, "verb": 2, "required": -12},
}
_ROLE_PRIORS = {Role.LIST: 50, Role.GET: 20, Role.CREATE: 15}
_PER_NOUN, _PER_NEED = 4, 4  # a plain tool comes before one about more things
_FOR_A_REFERENCE, _FOR_CONTENT = 12, 6  # candidates

# For each facet of an input, the facets of a producer that it is looked for in.
_OVERLAPS = {
    "entity": "subject main_subject described kinds name text returns keyed records result",
    "first_entity": "subject described summary",
    "likely_entity": "subject described text returns records result",
    "any_entity": "subject text",
    "qualifier": "name summary",
    "name": "name text returns",
    "stem": "stem",
    "key": "name text keys",
    "text": "subject name text",
    "source": "name verb",
    "tool_name": "subject name",
    "tool_text": "name summary",
    "input": "fields required optional",
    "value": "needs takes",
    "sibling": "main_subject",
    "given": "needs",
    "tool": "tool mention",
    "mention": "tool",
    "hint": "tool",
    "own_hint": "tool",
    "warning": "tool",
    "route": "route",
    "area": "area",
}
POINTERS = ("own_hint_in_tool", "source_in_name", "source_in_verb")  # the text says where to look
_BY_RARITY = ("name", "text", "tool_name", "tool_text")
_KNOWN_WORDS = ("any_entity", "qualifier", "name", "text", "tool_name", "tool_text")
# Each is also compared with the best of the input's other candidates.
_COMPARED = (
    "nearness",
    "shares_scope",
    "lists_it",
    "route_in_route",
    "tool_name_in_name",
    "likely_entity_in_subject",
)


class Pairs(NamedTuple):
    """Candidates, grouped by input. `owner` and `producer` are places in the two lists."""

    owner: Ints
    producer: Ints
    signals: Columns


class Candidates:
    def __init__(self, toolkit: Toolkit, directory: Directory, queries: Sequence[Query]) -> None:
        self.queries = queries
        self.producers = [each for each in toolkit.profiles if each.can_produce]
        lexicon = Lexicon()
        facets = (producer_facets(each, toolkit.vocabulary, directory) for each in self.producers)
        priors = np.array(list(map(_prior, self.producers)))
        self._index = ProducerIndex(lexicon.table(facets, _PRODUCER_WEIGHTS), priors)
        self._inputs = lexicon.table((query_facets(q, directory) for q in queries), _INPUT_WEIGHTS)
        self.input_signals = _columns(list(map(InputTraits(toolkit).of, queries)))
        self.producer_signals = _columns(list(map(producer_traits, self.producers)))

    def pairs(self) -> Iterator[Pairs]:
        most = np.array(list(map(_how_many, self.queries)))
        for owner, producer, nearness in self._index.nearest(self._inputs, most):
            yield Pairs(owner, producer, self._signals(self._inputs, owner, producer, nearness))

    def _signals(self, inputs: Terms, owner: Ints, producer: Ints, nearness: Ints) -> Columns:
        shared = self._index.shared(inputs, owner, producer)
        bits = self._index.terms.bits

        def counts(own: Sequence[str], others: Sequence[str], weighed: bool) -> Iterator[Ints]:
            rows = np.flatnonzero(shared.input_mask & sum(inputs.bits[each] for each in own))
            pair, masks = shared.pair[rows], shared.producer_mask[rows]
            weights = shared.rarity[rows] if weighed else 1
            for other in others:
                found = np.bincount(pair, (masks & bits[other] > 0) * weights, len(owner))
                yield found.astype(np.int64)

        signals = {
            f"{own}_in_{other}": column
            for own, others in _OVERLAPS.items()
            for other, column in zip(
                others.split(), counts([own], others.split(), own in _BY_RARITY), strict=True
            )
        }
        own = {name: column[producer] for name, column in self.producer_signals.items()}
        nouns, qualifiers = counts(_KNOWN_WORDS, ("nouns", "qualifier"), False)
        needs, lookups, scopes = counts(["given"], ("needs", "lookups", "scopes"), False)
        signals |= {
            "foreign_nouns": own["nouns"] - nouns,
            "foreign_qualifiers": own["subject_qualifiers"] - qualifiers,
            "further_needs": own["needs"] - needs,
            "further_lookups": own["lookups"] - lookups,
            "further_scopes": own["scopes"] - scopes,
            "qualifiers_missing": (
                self.input_signals["qualifiers"][owner] - signals["qualifier_in_summary"]
            ),
            "other_area": own["areas"] * (signals["area_in_area"] == 0),
            "lists_it": own["lists"] * signals["entity_in_subject"].clip(max=1),
            "reads_its_holder": own["gets"] * signals["sibling_in_main_subject"].clip(max=1),
            "itself_without_it": (
                signals["tool_in_tool"] * self.input_signals["may_be_left_out"][owner]
            ),
            "pointed_to": np.sign(sum(signals[name] for name in POINTERS)),
            "shares_scope": signals["likely_entity_in_subject"].clip(max=1) * needs,
            "nearness": nearness.clip(0) // 16,
        }
        # A forbidden tool is no rival, so the next best can take its place.
        (banned,) = counts(["ban"], ["tool"], False)
        is_rival = (banned == 0) & (signals["input_in_required"] * signals["value_in_needs"] == 0)
        return signals | _standing(signals, owner, is_rival)


def _standing(signals: Mapping[str, Ints], owner: Ints, is_rival: Ints) -> Columns:
    starts = np.flatnonzero(np.diff(owner, prepend=-1))
    sizes = np.diff(starts, append=len(owner))
    ahead = np.cumsum(is_rival) - is_rival
    standing = {"rank": ahead - ahead[starts].repeat(sizes)}
    for name in _COMPARED:
        best = np.maximum.reduceat(signals[name] * is_rival, starts).repeat(sizes)
        standing[f"behind_in_{name}"] = best - signals[name]
    return standing


def _prior(producer: Profile) -> int:
    plainness = _PER_NOUN * len(producer.name_terms) + _PER_NEED * len(producer.requires)
    return _ROLE_PRIORS.get(producer.action.role, 0) - min(plainness, 40)


def _how_many(query: Query) -> int:
    is_reference = query.need.nature in (Nature.OPAQUE, Nature.KNOWN)
    return (_FOR_A_REFERENCE if is_reference else _FOR_CONTENT) + len(query.banned)


def _columns(rows: Sequence[Traits]) -> Columns:
    table = np.array([list(row.values()) for row in rows], np.int64)
    return dict(zip(rows[0], table.T, strict=True))
