"""What speaks for and against one producer of one input. `weights.py` says how much."""

from dataclasses import dataclass

from tooldeps.analysis.inputs.need import Basis, Guess, Nature, Need
from tooldeps.analysis.outputs import Field
from tooldeps.analysis.profiles import Profile
from tooldeps.analysis.toolkit.vocabulary import Vocabulary
from tooldeps.language.lexicon import KEYS, VAGUE_NOUNS
from tooldeps.language.prose import first_sentence, keyed_nouns, prose_terms
from tooldeps.language.verbs import READERS, Role
from tooldeps.language.words import terms
from tooldeps.matchers.entity.offers import Claim, Offer

Signals = dict[str, float]

_ATTACHING = frozenset({"add", "assign", "set", "follow", "enable", "insert", "attach", "invite"})
_WRITTEN_KEYS = frozenset({"name", "title", "code", "url", "email", "number", "path"})
_BY_NAME = (Claim.NAMED, Claim.DESCRIBED, Claim.OPTION)
_CLAIM_SIGNALS = {claim: f"claim_{claim.value}" for claim in Claim}
_ROLE_SIGNALS: dict[Role, str] = {
    role: f"role_{role.value}" for role in Role if role is not Role.DELETE
}


@dataclass(slots=True)
class Setting:
    """One input, and the words of the tool around it."""

    consumer: Profile
    need: Need
    vocabulary: Vocabulary
    topics: frozenset[str]  # in its tool's name and its entities
    known: frozenset[str]  # those, and the nouns of its descriptions and sibling inputs
    modifiers: dict[str, set[str]]  # by head: `issue` for the comment in "issue comment"

    @classmethod
    def of(cls, consumer: Profile, need: Need, vocabulary: Vocabulary) -> "Setting":
        told = prose_terms(first_sentence(need.slot.description)) & vocabulary.nouns
        entities = {w for g in need.guesses if g.basis is not Basis.KINSHIP for w in g.entity}
        inputs = {word for name in consumer.requires for word in name.split()}
        known = consumer.text_terms.union(told, entities, inputs)
        modifiers: dict[str, set[str]] = {}
        for guess in need.guesses:
            *words, head = guess.entity
            # Prose is full of adjectives, so there a word must be one that names use.
            is_prose = guess.basis is Basis.DESCRIPTION
            usual = vocabulary.companions[head] if is_prose else vocabulary.nouns
            telling = (word for word in words if word in usual and word not in VAGUE_NOUNS)
            modifiers.setdefault(head, set()).update(telling)
        return cls(consumer, need, vocabulary, consumer.name_terms | entities, known, modifiers)


def signals_of(setting: Setting, guess: Guess, offer: Offer, field: Field | None) -> Signals:
    producer = offer.profile
    signals: Signals = {
        _CLAIM_SIGNALS[offer.claim]: 1,
        "entity_doubt": 1 - guess.weight,
    }
    if offer.claim is not Claim.PARENT:  # listing the holders is no better than reading one
        signals[_ROLE_SIGNALS[producer.action.role]] = 1
    if producer.deprecated:
        signals["deprecated"] = 1
    if setting.need.collection and producer.route == setting.need.collection:
        signals["same_collection"] = 1 if producer.action.role in READERS else 0.5
    if field:
        own = offer.claim is Claim.NAMED and not field.depth
        signals["field_main" if own else f"field_{field.place.name.lower()}"] = 1
        signals["field_depth"] = field.depth
        signals["field_many"] = field.many
        signals["field_same_name"] = len(field.label) > 1 and field.label == terms(
            setting.need.slot.name
        )
    elif producer.output.complete:
        signals["field_absent"] = 1
    if not setting.need.generic and setting.need.slot.name in producer.tool.inputs:
        signals["takes_it"] = 0.4 if producer.action.role is Role.LIST else 1
    elif producer.action.role is Role.GET and guess.entity[-1] in producer.takes.difference(
        producer.requires
    ):
        signals["takes_it"] = 1
    if field and not setting.need.by_id and is_handed_over(setting, offer, field):
        signals["handed_over"] = 1
    else:
        _add_certainty(signals, setting, offer)
    _add_claim(signals, setting, guess, offer)
    _add_wording(signals, setting, guess, offer)
    _add_inputs(signals, setting.consumer, producer)
    _add_kinship(signals, setting.consumer, producer)
    return signals


def is_handed_over(setting: Setting, offer: Offer, field: Field) -> bool:
    """Whether a result has a field of the input's very name that no caller supplied.

    A `postal_code` is read back from the record that it was written to; a `receipt_handle` is not.
    """
    slot = setting.need.slot
    if len(field.label) < 2 or field.label != terms(slot.name) or not slot.required:
        return False
    if slot.name in offer.profile.tool.inputs or field.key in _WRITTEN_KEYS:
        return False
    own = {subject[-1] for subject in setting.consumer.action.subjects}
    return bool(field.key) or own.isdisjoint(s[-1] for s in offer.profile.action.subjects)


def _add_certainty(signals: Signals, setting: Setting, offer: Offer) -> None:
    """A name or a bare noun may be plain content, above all in a call that writes."""
    need = setting.need
    if need.by_id:
        return
    signals["spoken_value" if need.stated else "bare_noun"] = 1
    if offer.claim not in _BY_NAME:
        signals["spoken_indirect"] = 1
    if offer.profile.action.role not in READERS:
        signals["spoken_from_writer"] = 1
    if setting.consumer.action.role not in (*READERS, Role.DELETE):
        signals["spoken_to_writer"] = 1


def _add_claim(signals: Signals, setting: Setting, guess: Guess, offer: Offer) -> None:
    producer, head = offer.profile, guess.entity[-1]
    if offer.tail and offer.tail not in setting.need.keys:
        if setting.vocabulary.is_thing((*offer.entity, offer.tail)):
            signals["other_thing"] = 1
        elif offer.tail in KEYS and setting.need.keys:
            signals["other_key"] = 1
    if offer.claim in (Claim.MENTIONED, Claim.PARENT, Claim.SEARCH):
        description = producer.tool.description
        signals["speaks_of_key"] = head in keyed_nouns(description)
        signals["speaks_first"] = head in prose_terms(first_sentence(description))
        if offer.claim is not Claim.MENTIONED:
            signals["speaks_too"] = head in prose_terms(description)
    elif offer.claim is Claim.NAMED and producer.name_terms <= setting.topics:
        signals["plain_name"] = 1


def _add_wording(signals: Signals, setting: Setting, guess: Guess, offer: Offer) -> None:
    """Homonyms differ in the words around them: an issue comment is no commit comment."""
    producer, head = offer.profile, guess.entity[-1]
    modifiers = set(offer.entity[:-1])
    if offer.claim is Claim.DESCRIBED:
        modifiers &= setting.vocabulary.nouns  # prose is full of adjectives
    if wanted := setting.modifiers.get(head):
        signals["modifier_missing"] = len(wanted - producer.text_terms - modifiers) / len(wanted)
        signals["modifier_shared"] = len(wanted & (modifiers | producer.name_terms)) / len(wanted)
    known = setting.known
    shared = (producer.name_terms & setting.topics) - {head}
    signals["modifier_foreign"] = min(2, len(modifiers - known))
    signals["name_foreign"] = min(3, len(producer.name_terms - known - modifiers - {head}))
    signals["text_foreign"] = min(4, len(producer.text_terms - producer.name_terms - known))
    signals["name_shared"] = min(3, len(shared))
    signals["text_shared"] = min(3, len((producer.text_terms & known) - shared - {head}))


def _add_inputs(signals: Signals, consumer: Profile, producer: Profile) -> None:
    """The best producer takes what the consumer has, and nothing more."""
    for name, need in producer.requires.items():
        if need is None:
            continue
        if need.nature is Nature.SCOPE:
            signal = "scope_shared" if name in consumer.takes else "extra_scope"
        elif name not in consumer.takes:
            signal = "extra_lookup"
        elif consumer.action.verb in _ATTACHING:
            signal = "already_attached"  # it lists what the consumer is about to add to
        else:
            signal = "lookup_shared"
        signals[signal] = min(2, signals.get(signal, 0) + 1)
    for name, need in consumer.requires.items():
        if need and need.nature is Nature.SCOPE and name not in producer.takes:
            signals["scope_ignored"] = 1


def _add_kinship(signals: Signals, consumer: Profile, producer: Profile) -> None:
    if consumer.areas and producer.areas and consumer.areas.isdisjoint(producer.areas):
        signals["oauth_disjoint"] = 1
    if consumer.tool.service and consumer.tool.service == producer.tool.service:
        signals["same_service"] = 1
