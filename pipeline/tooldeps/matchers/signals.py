"""What speaks for and against one producer of one input. `weights.py` says how much."""

from dataclasses import dataclass

from tooldeps.analysis.actions import Role
from tooldeps.analysis.lexicon import VAGUE_NOUNS
from tooldeps.analysis.needs import Guess, Nature, Need
from tooldeps.analysis.outputs import Field
from tooldeps.analysis.profiles import Profile
from tooldeps.matchers.offers import Claim, Offer

Signals = dict[str, float]


@dataclass(frozen=True, slots=True)
class Setting:
    """One input, and the words of the tool around it."""

    consumer: Profile
    need: Need
    topics: frozenset[str]  # in its tool's name and its entities
    known: frozenset[str]  # those, and the nouns of its descriptions and sibling inputs
    nouns: frozenset[str]  # all that the toolkit's names use


def signals_of(setting: Setting, guess: Guess, offer: Offer, field: Field | None) -> Signals:
    producer, need = offer.profile, setting.need
    signals: Signals = {
        f"claim_{offer.claim.value}": 1,
        f"role_{producer.action.role.value}": 1,
        "entity_doubt": 1 - guess.weight,
    }
    if producer.deprecated:
        signals["deprecated"] = 1
    if not need.stated:
        signals["not_stated"] = 1
    if need.nature is not Nature.OPAQUE and offer.claim not in (Claim.NAMED, Claim.DESCRIBED):
        signals["known_value_indirect"] = 1
    if need.collection and producer.route == need.collection:
        signals["same_collection"] = 1
    if field:
        signals[f"field_{field.place.name.lower()}"] = 1
        signals["field_depth"] = field.depth
    elif producer.fields:
        signals["field_absent"] = 1
    _add_wording(signals, setting, guess, offer)
    _add_inputs(signals, setting.consumer, producer)
    _add_kinship(signals, setting.consumer, producer)
    return signals


def _add_wording(signals: Signals, setting: Setting, guess: Guess, offer: Offer) -> None:
    """Homonyms differ in the words around them: an issue comment is no commit comment."""
    producer, head = offer.profile, guess.entity[-1]
    modifiers = set(offer.entity[:-1])
    spoken = producer.text_terms | modifiers
    wanted = {
        word
        for each in setting.need.guesses
        if each.entity[-1] == head
        for word in each.entity[:-1]
        if word in setting.nouns and word not in VAGUE_NOUNS
    }
    if wanted:
        signals["modifier_missing"] = len(wanted - spoken) / len(wanted)
        signals["modifier_shared"] = len(wanted & (modifiers | producer.name_terms)) / len(wanted)
    signals["modifier_foreign"] = min(2, len(modifiers - setting.known))
    signals["name_foreign"] = min(3, len(producer.name_terms - setting.known - modifiers))
    signals["text_foreign"] = min(4, len(producer.text_terms - producer.name_terms - setting.known))
    shared = (producer.name_terms & setting.topics) - {head}
    signals["name_shared"] = min(3, len(shared))
    signals["text_shared"] = min(3, len((producer.text_terms & setting.known) - shared - {head}))


def _add_inputs(signals: Signals, consumer: Profile, producer: Profile) -> None:
    """The best producer takes what the consumer has, and nothing more."""
    for name, need in producer.requires.items():
        if name in consumer.takes:
            signal = "input_shared" if need else None
        elif need is None:
            signal = "extra_content" if producer.action.role is not Role.CREATE else None
        else:
            signal = "extra_scope" if need.nature is Nature.SCOPE else "extra_lookup"
        if signal:
            signals[signal] = min(2, signals.get(signal, 0) + 1)
    ignored = sum(
        need is not None and need.nature is Nature.SCOPE and name not in producer.takes
        for name, need in consumer.requires.items()
    )
    if ignored:
        signals["scope_ignored"] = 1


def _add_kinship(signals: Signals, consumer: Profile, producer: Profile) -> None:
    if consumer.scopes and producer.scopes:
        common = len(consumer.scopes & producer.scopes)
        if common:
            signals["oauth_shared"] = common / min(len(consumer.scopes), len(producer.scopes))
        else:
            signals["oauth_disjoint"] = 1
    if consumer.tool.service and consumer.tool.service == producer.tool.service:
        signals["same_service"] = 1
