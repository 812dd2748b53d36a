"""The entity matcher: tools whose name, path, text or declared result fits what an input needs."""

import math
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from functools import cache
from itertools import groupby
from operator import itemgetter

import numpy as np

from tooldeps.catalog import Effect
from tooldeps.inference.decide import DECIDING_SIGNALS, FIRST
from tooldeps.inference.description.hints import Hints
from tooldeps.inference.description.mentions import Directory
from tooldeps.inference.entity.facets import Query
from tooldeps.inference.entity.model import SCALE, fitted_model
from tooldeps.inference.entity.reasons import WORDING_SIGNALS, evidence_for
from tooldeps.inference.entity.signals import Candidates
from tooldeps.inference.entity.traits import head_of, input_words, producer_words
from tooldeps.inference.inputs.profile import Doubt, InputProfile, Nature
from tooldeps.inference.profiles import Profile
from tooldeps.inference.seam import Evidence, Inquiry

# A candidate below these scores gets no reason written. Under _LEAST it can only be a near miss.
_LEAST, _LEAST_IF_REQUIRED, _LEAST_IF_THOROUGH = -60, -170, -400
_CONSULTED = frozenset((*DECIDING_SIGNALS, *WORDING_SIGNALS))


def entity_evidence(inquiry: Inquiry) -> Iterator[Evidence]:
    if not (candidates := candidates_of(inquiry)):
        return
    model, queries, producers = fitted_model(), candidates.queries, candidates.producers
    names = [*map(producer_words, producers)]
    of_inputs = candidates.input_signals | model.words.of([*map(input_words, queries)])
    of_producers = candidates.producer_signals | model.words.of(names)
    words_of_pairs = model.words.of_pairs([*map(head_of, queries)], names)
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
        if is_fed and probability < FIRST:
            return
        signals = dict(zip(names, values, strict=True))
        for each in evidence_for(query, producer, score / SCALE, probability, signals):
            is_likely = (each.probability or 0) >= FIRST and not each.objection
            is_read = producer.action.effect is Effect.READ and not producer.deprecated
            is_fed |= is_likely and is_read and not may_be_overruled
            yield each


@cache
def _probability(score: int) -> float:
    return min(max(round(1 / (1 + math.exp(-score / SCALE)), 2), 0.01), 0.99)


def candidates_of(inquiry: Inquiry) -> Candidates | None:
    directory = Directory(inquiry.toolkit)
    queries = list(_queries(inquiry, directory))
    has_producers = any(each.can_produce for each in inquiry.toolkit.profiles)
    return Candidates(inquiry.toolkit, directory, queries) if queries and has_producers else None


def _queries(inquiry: Inquiry, directory: Directory) -> Iterator[Query]:
    for slug, operations in groupby(inquiry.consumers, lambda each: each.slug):
        for need, users in _readings(operations):
            key, path = (slug, need.slot.input), need.slot.path
            is_settled = not inquiry.thorough and inquiry.rulings.settle(key, path)
            if not is_settled and (not inquiry.inputs or key in inquiry.inputs):
                hints = Hints(users[0], directory).about(need)
                if hints or need.doubt not in (Doubt.MEASURE, Doubt.FORMAT):
                    yield Query(need, users, hints, inquiry.rulings.banned(key, path))


def _readings(operations: Iterator[Profile]) -> Iterator[tuple[InputProfile, list[Profile]]]:
    """Each way that a tool's inputs were read, once, with the operations that read them so."""
    needs: dict[Hashable, InputProfile] = {}
    users: defaultdict[Hashable, list[Profile]] = defaultdict(list)
    for operation in operations:
        for need in (*operation.needs, *operation.doubtful):
            if need.nature is not Nature.SCOPE:
                slot, entities = need.slot, (guess.entity for guess in need.guesses[:2])
                key = (slot.input, slot.path, slot.required, need.nature, *entities)
                needs.setdefault(key, need)
                users[key].append(operation)
    return ((need, users[key]) for key, need in needs.items())
