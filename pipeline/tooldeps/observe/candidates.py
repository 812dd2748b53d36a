"""Which fields are worth trying for an input, likeliest first."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice, takewhile

from tooldeps.language.lexicon import ENVELOPES
from tooldeps.language.routes import VARIABLE
from tooldeps.language.words import terms
from tooldeps.observe.samples import Samples, SeenValue, Source
from tooldeps.observe.wants import KEY_WORDS, OpenArgument, Target
from tooldeps.plans.arguments import fit
from tooldeps.results.field_match import FITS, LAST_RESORT, Wanted, field_cost
from tooldeps.results.result_fields import steps_of
from tooldeps.results.sightings import Position
from tooldeps.schemas.validator import fault_in

NAMED = 4.0  # the likeness of a field whose name says that it is the value
_KEYLIKE = 1.0
_MOST_FIELDS = 5  # tried of one producer
_MOST_AFAR = 15  # tried of all the producers that nothing links to the input


@dataclass(slots=True)
class Claims:
    """What the graph says of one input."""

    links: dict[Source, None] = field(default_factory=dict)
    runners_up: dict[Target, None] = field(default_factory=dict)


def fits(pick: SeenValue, want: OpenArgument) -> bool:
    return not pick.is_echo(want) and not fault_in(fit(pick.value, want.schema), want.schema)


def likeness(source: Source, want: OpenArgument) -> float:
    """By names alone."""
    if source.path is None:
        return _KEYLIKE
    position = Position(steps_of(source.path))
    names = [terms(name) for name in position.fields]
    own, holders = (names[-1] if names else ()), [n for n in names[:-1] if {*n} - ENVELOPES]
    name = terms(want.slot.name)
    nouns = frozenset({*want.entity[-1:], *name} - KEY_WORDS)
    wanted = Wanted(name, nouns, want.need.keys if want.need else ())
    subjects = {word for each in source.producer.profile.action.subjects for word in each[-1:]}
    is_bare = not position.steps[-1:] or position.steps[-1] not in position.fields
    cost = field_cost(
        wanted, own, is_own=not nouns.isdisjoint(holders[-1] if holders else subjects)
    )
    # The key of some other record is worth a try too: the graph may have the wrong entity.
    other = field_cost(wanted, () if is_bare else own, is_own=True)
    score = max(
        NAMED + 1.5 - min(cost, FITS + 0.5) if cost is not None else 0,
        max(3.3 - other, 2 * _KEYLIKE if other <= LAST_RESORT else _KEYLIKE)
        if other is not None
        else 0,
    )
    score += holders[-1:] == [name]  # `base` is at `base.ref`
    return score - 0.7 * len(holders) + 0.5 * position.many


def is_keylike(source: Source, want: OpenArgument) -> bool:
    return likeness(source, want) >= 2 * _KEYLIKE


def fields_of(producer: Target, want: OpenArgument, samples: Samples) -> list[Source]:
    ranked = sorted(samples.sources(producer), key=lambda each: -likeness(each, want))
    fitting = (each for each in ranked if any(fits(p, want) for p in samples.picks(each)[:3]))
    return list(islice(fitting, _MOST_FIELDS))


def lists_it(producer: Target, want: OpenArgument) -> bool:
    """Whether the paths say so, as `/things` does of `/things/{id}` and `/things/{a}/{b}`."""
    routes = (producer.profile.route, producer.profile.collection)
    if want.collection is None:
        return False
    is_second = want.collection[-1:] == (VARIABLE,)
    return want.collection in routes or (is_second and want.collection[:-1] in routes)


def sources_afar(
    target: Target, want: OpenArgument, claims: Claims, samples: Samples, tried: Iterable[Target]
) -> list[Source]:
    """The likeliest fields of the other results at hand."""
    scores: dict[Source, float] = {}
    left_out = {target, *tried}
    for producer in samples.producers:
        if producer in left_out or producer.profile.tool.toolkit != target.profile.tool.toolkit:
            continue
        closeness = _closeness(producer, target, want, claims.runners_up)
        for source in samples.sources(producer):
            like = likeness(source, want)
            if like >= (_KEYLIKE if closeness >= 1 else 2 * _KEYLIKE):
                scores[source] = like + closeness
    ranked: Sequence[Source] = sorted(scores, key=lambda each: -scores[each])
    fitting = (each for each in ranked if any(fits(p, want) for p in samples.picks(each)[:3]))
    return list(islice(fitting, _MOST_AFAR))


def _closeness(
    producer: Target, target: Target, want: OpenArgument, runners_up: Mapping[Target, None]
) -> float:
    own, other = target.profile, producer.profile
    shared = len(
        list(takewhile(lambda pair: pair[0] == pair[1], zip(own.route, other.route, strict=False)))
    )
    is_topical = not other.name_terms.isdisjoint({*want.entity, *terms(want.slot.name)})
    is_beside = want.collection is not None and shared >= len(want.collection) > 0
    # A producer that requires more inputs than the consumer makes the chain longer.
    detour = len({w.kin for w in producer.required} - {w.kin for w in target.required})
    nearness = (producer in runners_up) + is_topical + is_beside
    return nearness + min(0.1 * shared, 0.5) - 1.5 * detour
