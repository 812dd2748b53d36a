"""The entity matcher: tools whose name, path, text or declared result fits what an input needs."""

import math
from collections import defaultdict
from collections.abc import Hashable, Iterator
from itertools import groupby

import numpy as np

from tooldeps.inference.description.hints import Hints
from tooldeps.inference.description.mentions import Directory
from tooldeps.inference.entity.facets import Query
from tooldeps.inference.entity.model import SCALE, fitted_model, word_signals
from tooldeps.inference.entity.reasons import evidence_for
from tooldeps.inference.entity.signals import Candidates
from tooldeps.inference.entity.traits import input_words, pair_words, producer_words
from tooldeps.inference.inputs.profile import Doubt, InputProfile, Nature
from tooldeps.inference.profiles import Profile
from tooldeps.inference.seam import Evidence, Inquiry

# A candidate below these scores gets no reason written: in a build, and for `why`.
_LEAST, _LEAST_IF_THOROUGH = -170, -400


def entity_evidence(inquiry: Inquiry) -> Iterator[Evidence]:
    if not (candidates := candidates_of(inquiry)):
        return
    model, queries, producers = fitted_model(), candidates.queries, candidates.producers
    of_inputs = candidates.input_signals | word_signals([*map(input_words, queries)], model.words)
    of_producers = candidates.producer_signals
    of_producers = of_producers | word_signals([*map(producer_words, producers)], model.words)
    by_input, by_producer = model.possible(of_inputs), model.possible(of_producers)
    for owner, producer, signals in candidates.pairs():
        pairs = zip(owner.tolist(), producer.tolist(), strict=True)
        words = [pair_words(queries[query], producers[tool]) for query, tool in pairs]
        of_pairs = signals | word_signals(words, model.words)
        scores = model.scores(model.possible(of_pairs) & by_input[owner] & by_producer[producer])
        is_kept = scores >= (_LEAST_IF_THOROUGH if inquiry.thorough else _LEAST)
        rows = np.flatnonzero(is_kept | (of_pairs["hint_in_tool"] > 0))
        columns = {name: column[rows] for name, column in of_pairs.items()}
        columns["required"] = of_inputs["required"][owner[rows]]
        if inquiry.explained:
            columns |= {name: column[owner[rows]] for name, column in of_inputs.items()}
            columns |= {name: column[producer[rows]] for name, column in of_producers.items()}
        table = np.column_stack([owner[rows], producer[rows], scores[rows], *columns.values()])
        for query, tool, score, *values in table.tolist():
            named = dict(zip(columns, values, strict=True))
            yield from evidence_for(
                queries[query], producers[tool], score / SCALE, _probability(score), named
            )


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
