"""The entity matcher: tools whose name, path, text or declared result fits what an input needs."""

import math
from collections.abc import Hashable, Iterable, Iterator, Sequence
from functools import cache
from itertools import groupby
from operator import itemgetter

import numpy as np

from tooldeps.catalog import Effect
from tooldeps.inference.decide import DECIDING_SIGNALS, FIRST, FIRST_IF_OPTIONAL, WITH_MERIT
from tooldeps.inference.description.hints import Hints
from tooldeps.inference.description.mentions import Directory
from tooldeps.inference.entity.facets import Query
from tooldeps.inference.entity.model import SCALE, fitted_model
from tooldeps.inference.entity.reasons import WORDING_SIGNALS, evidence_for
from tooldeps.inference.entity.signals import Candidates
from tooldeps.inference.entity.traits import head_of, input_words, producer_words
from tooldeps.inference.entity.word_weights import WordWeights
from tooldeps.inference.inputs.profile import InputProfile, Nature
from tooldeps.inference.profiles import Profile, Toolkit
from tooldeps.inference.seam import Evidence, Inquiry

# A candidate below these scores gets no reason written. Under _LEAST it can only be a near miss.
_LEAST = round(SCALE * math.log(FIRST_IF_OPTIONAL / (1 - FIRST_IF_OPTIONAL))) - 5  # for rounding
_LEAST_IF_REQUIRED, _LEAST_IF_THOROUGH = -170, -400
_CONSULTED = frozenset((*DECIDING_SIGNALS, *WORDING_SIGNALS))


def entity_evidence(inquiry: Inquiry) -> Iterator[Evidence]:
    model = fitted_model()
    sought = (q for q in queries_of(inquiry) if not _is_never_fed(q, model.words))
    if not (candidates := candidates_of(inquiry.toolkit, [*sought])):
        return
    queries, producers = candidates.queries, candidates.producers
    names = producer_words(producers)
    of_inputs = candidates.input_signals | model.words.of(input_words(queries))
    of_producers = candidates.producer_signals | model.words.of(names)
    words_of_pairs = model.words.of_pairs([head_of(q.need.slot.words) for q in queries], names)
    by_input, by_producer = model.sums(of_inputs), model.sums(of_producers)
    least = np.where(of_inputs["required"], _LEAST_IF_REQUIRED, _LEAST)
    for owner, producer, signals in candidates.pairs():
        of_pairs = signals | words_of_pairs(owner, producer)
        scores = model.scores(model.sums(of_pairs) + by_input[owner] + by_producer[producer])
        is_kept = scores >= (_LEAST_IF_THOROUGH if inquiry.thorough else least[owner])
        rows = np.flatnonzero(is_kept | (of_pairs["hint_in_tool"] > 0))
        columns = {
            name: column[places]
            for group, places in (
                (of_pairs, rows),
                (of_inputs, owner[rows]),
                (of_producers, producer[rows]),
            )
            for name, column in group.items()
            if inquiry.explained or name in _CONSULTED
        }
        table = np.column_stack([owner[rows], producer[rows], scores[rows], *columns.values()])
        for place, own in groupby(table.tolist(), itemgetter(0)):
            scored = ((producers[tool], score, values) for _, tool, score, *values in own)
            yield from _worded(queries[place], scored, list(columns), inquiry)


def _worded(
    query: Query,
    scored: Iterable[tuple[Profile, int, list[int]]],
    names: Sequence[str],
    inquiry: Inquiry,
) -> Iterator[Evidence]:
    """Once a likely read is found, no unlikely candidate can become a link or a near miss."""
    may_be_overruled = inquiry.thorough or query.banned or query.consumer.slug in inquiry.given
    is_fed = False
    for producer, score, values in sorted(scored, key=itemgetter(1), reverse=True):
        probability = _probability(score)
        if is_fed and probability < WITH_MERIT:
            return
        signals = dict(zip(names, values, strict=True))
        is_read = producer.action.effect is Effect.READ and not producer.deprecated
        for each in evidence_for(query, producer, score / SCALE, probability, signals):
            is_likely = (each.probability or 0) >= FIRST and not each.objection
            is_fed |= is_likely and is_read and not may_be_overruled
            yield each


@cache
def _probability(score: int) -> float:
    return min(max(round(1 / (1 + math.exp(-score / SCALE)), 2), 0.01), 0.99)


def _is_never_fed(query: Query, words: WordWeights) -> bool:
    """The fit sees these inputs, which is how it learns their words. A build spares the search."""
    slot = query.need.slot
    is_unlikely = query.need.doubt is not None and not (slot.required or query.hints)
    return is_unlikely and words.is_never_fed(slot.words)


def candidates_of(toolkit: Toolkit, queries: Sequence[Query]) -> Candidates | None:
    has_producers = any(each.can_produce for each in toolkit.profiles)
    return Candidates(toolkit, queries) if queries and has_producers else None


def queries_of(inquiry: Inquiry) -> Iterator[Query]:
    directory, rulings = Directory(inquiry.toolkit), inquiry.rulings
    for slug, operations in groupby(inquiry.consumers, lambda each: each.slug):
        hinted = {each: Hints(each, directory) for each in operations}
        for need, users in _readings([*hinted]):
            key, path = (slug, need.slot.input), need.slot.path
            is_ruled = key in rulings.inputs
            if is_ruled and not inquiry.thorough and rulings.settle(key, path):
                continue
            hints = [each for each in hinted[users[0]].about(need) if not each.against]
            if hints or need.may_refer:
                banned = rulings.banned(key, path) if is_ruled else ()
                yield Query(need, users[0], users, hints, banned)


def _readings(operations: list[Profile]) -> Iterable[tuple[InputProfile, list[Profile]]]:
    """Each way that a tool's inputs were read, once, with the operations that read them so."""
    uses = [
        (need, [each])
        for each in operations
        for need in (*each.needs, *each.doubtful)
        if need.nature is not Nature.SCOPE
    ]
    if len(operations) == 1:
        return uses
    alike: dict[Hashable, tuple[InputProfile, list[Profile]]] = {}
    for need, users in uses:
        slot, entities = need.slot, (guess.entity for guess in need.guesses[:2])
        key = (slot.input, slot.path, slot.required, need.nature, *entities)
        alike.setdefault(key, (need, []))[1].extend(users)
    return alike.values()
