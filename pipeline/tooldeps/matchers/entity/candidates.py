"""Joins what an input needs to what tools yield, and weighs each candidate."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from typing import Literal

from tooldeps.analysis.inputs.need import Basis, Guess, Nature, Need
from tooldeps.analysis.outputs import Field, Standing
from tooldeps.analysis.profiles import Profile, Toolkit, same_key
from tooldeps.language.lexicon import CHOICE_NOUNS, ID_KEYS, OPAQUE_KEYS, VAGUE_NOUNS, word_set
from tooldeps.language.prose import prose_terms
from tooldeps.language.verbs import READERS, Role
from tooldeps.language.words import Phrase, terms
from tooldeps.matchers.entity.offers import Claim, Offer, OfferIndex
from tooldeps.matchers.entity.signals import (
    Setting,
    Signals,
    is_handed_over,
    signals_of,
)
from tooldeps.matchers.entity.weights import ACCEPTED, LIKELY, prose_share, score_of
from tooldeps.matchers.rules.rulings import Rulings

ECHO = "it requires the value itself, so it can only hand back what it was given"
_MISFITS = (
    "modifier_missing",
    "modifier_foreign",
    "other_thing",
    "field_absent",
    "scope_ignored",
    "extra_scope",
    "already_attached",
)
_CREATING = word_set("create add insert new post upload start")
_USUAL_KEYS = ("id", "gid", "sid", "uuid", "name", "slug", "key", "", "login", "code", "arn")


@dataclass(slots=True)
class Candidate:
    producer: Profile
    claim: Claim
    guess: Guess
    field: Field | None  # where its declared result holds the value
    signals: Signals
    score: float  # ranks it
    objection: str = ""

    @property
    def strength(self) -> float:
        """Sets its confidence. Unlike the score, unrelated updates leave it alone."""
        return round(self.score - prose_share(self.signals), 3)

    def standby(self, need: Need) -> Literal["creator", "holder"] | None:
        if self.objection or not need.slot.required:
            return None
        if self._creates_it():
            return "creator"
        holds = need.by_id and need.keys[:1] != ("name",) and self._follows_foreign_key()
        return "holder" if holds else None

    def _creates_it(self) -> bool:
        """Whether it plainly makes the entity, so that "create, then use" has an edge."""
        return (
            _is_creator(self.producer, self.claim)
            and self.score >= (ACCEPTED if self.claim is Claim.DERIVED else LIKELY)
            and self.guess.weight >= 0.9
            and not self.producer.deprecated
            and not any(map(self.signals.get, _MISFITS))
        )

    def _follows_foreign_key(self) -> bool:
        """Whether it reads one record that points straight at the entity, as `order.buyer_id`."""
        field = self.field
        return (
            field is not None
            and field.place is Standing.FOREIGN
            and field.key in OPAQUE_KEYS
            and not field.many
            and not field.depth
            and self.producer.action.role is Role.GET
            and not self.producer.deprecated
            and self.guess.weight >= 0.9
            and field.entities[0] == self.guess.entity
            and not self.signals.get("modifier_missing")
            and self.guess.entity[-1] not in VAGUE_NOUNS
        )


class Matchmaker:
    def __init__(self, toolkit: Toolkit, rulings: Rulings) -> None:
        self._rulings = rulings
        self._vocabulary = toolkit.vocabulary
        self._index = OfferIndex(toolkit)

    def candidates(self, consumer: Profile, need: Need) -> list[Candidate]:
        """The tools that may yield the value, best first; weak ones only if none is good."""
        setting = Setting.of(consumer, need, self._vocabulary)
        best: dict[Profile, Candidate] = {}
        self._weigh(best, setting, self._direct_offers(consumer, need))
        key = (consumer.slug, need.slot.input)
        found = any(
            each.score >= ACCEPTED + 1
            and each.producer.action.role in READERS
            and not self._rulings.ban(key, need.slot.path, each.producer.slug)
            for each in best.values()
        )
        if not found and (need.by_id or (need.stated and need.slot.required)):
            self._weigh(best, setting, self._indirect_offers(consumer, need))
        return sorted(best.values(), key=lambda each: (-each.score, each.producer.slug))

    def _direct_offers(self, consumer: Profile, need: Need) -> Iterator[tuple[Guess, Offer]]:
        heads: set[str] = set()
        for guess in need.guesses:
            if guess.entity[-1] not in heads:
                heads.add(guess.entity[-1])
                for offer in self._index.offers(guess.entity[-1], consumer):
                    yield guess, offer
        for profile in self._index.at(need.collection) if need.guesses else ():
            guess = next((g for g in need.guesses if g.basis is Basis.PATH), need.guesses[0])
            fields = [field for field in profile.output.fields if field.inherits]
            yield guess, Offer(profile, Claim.NAMED, guess.entity, fields)

    def _indirect_offers(self, consumer: Profile, need: Need) -> Iterator[tuple[Guess, Offer]]:
        """Where nothing lists the entity: whoever speaks of it, or reads what holds it."""
        for guess in need.guesses[:3]:
            if guess.weight >= 0.7 and guess.entity[-1] not in VAGUE_NOUNS:
                for offer in self._index.mentions(guess.entity[-1], consumer):
                    yield guess, offer
        if not need.guesses or need.entity[-1] in CHOICE_NOUNS:
            return
        guess = need.guesses[0]
        for holder, given in _holders(consumer, need).items():
            for offer in self._index.offers(holder, consumer):
                reader = offer.profile
                if offer.claim is not Claim.NAMED or reader.action.role not in READERS:
                    continue
                reads_it = given and reader.action.role is Role.GET and holder in reader.takes
                if reads_it or guess.entity[-1] in prose_terms(reader.tool.description):
                    yield guess, Offer(reader, Claim.PARENT, offer.entity)
        if need.nature is Nature.OPAQUE:
            for profile in self._index.general_searches:
                yield guess, Offer(profile, Claim.SEARCH, guess.entity)
            for claim, profile in self._index.origins(need):
                yield guess, Offer(profile, claim, guess.entity)

    @staticmethod
    def _weigh(
        best: dict[Profile, Candidate], setting: Setting, offers: Iterator[tuple[Guess, Offer]]
    ) -> None:
        need = setting.need
        for guess, offer in offers:
            producer = offer.profile
            if _is_twin(producer, setting.consumer):
                continue
            field = best_field(offer.fields, need) if offer.fields else None
            if objection := _objection(setting, guess, offer, field):
                found = Candidate(producer, offer.claim, guess, field, {}, -math.inf, objection)
            else:
                signals = signals_of(setting, guess, offer, field)
                found = Candidate(producer, offer.claim, guess, field, signals, score_of(signals))
            if producer not in best or found.score > best[producer].score:
                best[producer] = found


def _objection(setting: Setting, guess: Guess, offer: Offer, field: Field | None) -> str:
    if offer.claim is not Claim.CHOSEN and echoes(offer.profile, setting.need, guess):
        return ECHO
    if offer.claim is not Claim.DECLARED:
        return ""
    if field is None:
        return "its result has the entity, but not in the form that the input takes"
    written = not _may_be_looked_up(setting, guess, offer, field)
    return "it only reads back what the user gives this input" if written else ""


def _is_creator(producer: Profile, claim: Claim) -> bool:
    action = producer.action
    plainly = claim is Claim.NAMED and action.role is Role.CREATE and action.verb in _CREATING
    return plainly or claim is Claim.DERIVED


def _is_twin(producer: Profile, consumer: Profile) -> bool:
    """The consumer itself, or the same operation under another HTTP method."""
    if producer is consumer:
        return True
    return (
        bool(producer.tool.path)
        and producer.tool.path == consumer.tool.path
        and producer.action.verb == consumer.action.verb
    )


def _holders(consumer: Profile, need: Need) -> dict[str, bool]:
    """Entities that may hold the needed one, and whether the call is given each of them."""
    head = need.entity[-1]
    named = (s[: s.index(head)] for s in consumer.action.subjects[:1] if head in s)
    holders = {word: False for words in named for word in words[-1:]}
    given = (n for n in consumer.needs if n is not need and n.slot.required and n.entity)
    return holders | {other.entity[-1]: True for other in given}


def _may_be_looked_up(setting: Setting, guess: Guess, offer: Offer, field: Field) -> bool:
    """A record's `city` comes back from a read too, but a write takes it from the user."""
    need = setting.need
    if need.by_id or setting.consumer.action.role in (*READERS, Role.DELETE):
        return True
    if is_handed_over(setting, offer, field):
        return True
    return (need.stated or bool(field.key)) and (
        field.place is not Standing.FOREIGN or guess.entity[-1] in setting.vocabulary.entities
    )


def echoes(producer: Profile, need: Need, guess: Guess | None = None) -> bool:
    """A tool that requires the value can only hand back what it was given."""
    name = terms(need.slot.name)
    entity = guess.entity if guess else need.entity
    for other in producer.needs:
        if not other.slot.required or other.nature is Nature.SCOPE:
            continue
        if other.nature is Nature.NEW:
            made = any(subject[-1:] == entity[-1:] for subject in producer.action.subjects)
            if (
                made
                and _keys_meet(need, other)
                and (other.generic or other.entity[-1:] == entity[-1:])
            ):
                return True
            continue
        if terms(other.slot.name) == name and (not need.generic or other.entity == need.entity):
            return True
        if entity and any(
            _same_kind(each.entity, entity)
            for each in other.guesses
            if each.weight >= other.guesses[0].weight
        ):
            by_other_key = need.keys and other.keys and not _keys_meet(need, other)
            if not by_other_key or other.nature is Nature.OPAQUE:
                return True
    return False


def _same_kind(first: Phrase, second: Phrase) -> bool:
    """A `task list` is a `list`, but no `access list`."""
    return first[-1] == second[-1] and (
        min(len(first), len(second)) == 1 or first[-2] == second[-2]
    )


def _keys_meet(first: Need, second: Need) -> bool:
    return any(same_key(one, other) for one in first.keys for other in second.keys)


def best_field(fields: list[Field], need: Need) -> Field | None:
    """The declared field in the form that the input takes, nearest the top of the result."""
    if not need.keys and (same := [field for field in fields if field.label == need.named]):
        return min(same, key=lambda field: field.depth)
    wanted = _key_order(need.keys)
    fitting = [field for field in fields if field.key in wanted]
    return min(fitting, key=lambda f: (f.place, f.depth, wanted[f.key]), default=None)


@cache
def _key_order(keys: tuple[str, ...]) -> dict[str, int]:
    """The forms of field that can fill an input with these keys, each with its rank."""
    alike = sorted(ID_KEYS) if ID_KEYS.intersection(keys[:1]) else ()
    order = dict.fromkeys((*keys, *alike, "") if keys else _USUAL_KEYS)
    return {key: rank for rank, key in enumerate(order)}
