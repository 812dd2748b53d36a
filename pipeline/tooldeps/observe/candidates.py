"""Which fields are worth trying for an input, likeliest first."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice, takewhile

from tooldeps.language.lexicon import ENVELOPES, ID_KEYS
from tooldeps.language.routes import VARIABLE
from tooldeps.language.words import terms
from tooldeps.observe.samples import Samples, SeenValue, Source
from tooldeps.observe.wants import KEY_WORDS, OpenArgument, Target
from tooldeps.plans.arguments import fit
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
    wanted, entity = terms(want.slot.name), set(want.entity[-1:])
    subjects = {word for each in source.producer.profile.action.subjects for word in each[-1:]}
    is_key = bool(own) and own[-1] in KEY_WORDS
    owner = {*own[:-1]} if is_key else {*own}
    owner = owner or ({*holders[-1]} if holders else subjects)
    is_about = bool(owner & (entity | {*wanted} - KEY_WORDS))
    is_bare = not position.steps[-1:] or position.steps[-1] not in position.fields
    if own == wanted and (len(own) > 1 or not is_key):
        score = NAMED + 2
    elif is_key:
        keys = (*wanted[-1:], *(want.need.keys if want.need else ()))
        score = 2 * _KEYLIKE + 2 * is_about + (own[-1] in keys) + 0.3 * (own[-1] in ID_KEYS)
        score -= len(own) > 1 and not is_about
        score += 2 * (holders[-1:] == [wanted])  # `base` is at `base.ref`
    else:
        score = 2 * _KEYLIKE * is_bare + 2 * is_about * (is_bare or len(own) <= 2)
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
    # A producer that wants what the consumer does not makes the chain longer.
    detour = len({w.kin for w in producer.required} - {w.kin for w in target.required})
    nearness = (producer in runners_up) + is_topical + is_beside
    return nearness + min(0.1 * shared, 0.5) - 1.5 * detour
