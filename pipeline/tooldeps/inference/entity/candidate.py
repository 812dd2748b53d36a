"""One tool that may yield the value of one input, with all that speaks for it."""

from dataclasses import dataclass, field

from tooldeps.inference.description.hints import Hint
from tooldeps.inference.entity.fields import Chosen
from tooldeps.inference.entity.offers import Claim, Offer
from tooldeps.inference.inputs.profile import Guess, InputProfile, Nature
from tooldeps.inference.outputs import Standing
from tooldeps.inference.profiles import Profile
from tooldeps.inference.seam import Standby
from tooldeps.language.lexicon import (
    OPAQUE_KEYS,
    PERSON_ROLES,
    RELATIVE_NOUNS,
    VAGUE_NOUNS,
    word_set,
)
from tooldeps.language.verbs import Role

Signals = dict[str, float]

_MISFITS = (
    "modifier_missing",
    "modifier_foreign",
    "other_thing",
    "field_absent",
    "scope_ignored",
    "extra_scope",
    "already_attached",
)
_RELATIONS = PERSON_ROLES | (RELATIVE_NOUNS & VAGUE_NOUNS)
_CREATING = word_set("create add insert new post upload start")


@dataclass(slots=True)
class Candidate:
    producer: Profile
    offers: list[tuple[Guess, Offer]] = field(default_factory=list)  # the most telling first
    leads: set[str] = field(default_factory=set)
    hints: list[Hint] = field(default_factory=list)
    chosen: Chosen | None = None  # where its declared result holds the value
    signals: Signals = field(default_factory=dict)
    objection: str = ""

    def standby(self, need: InputProfile) -> Standby | None:
        if self.objection or not need.slot.required or self.producer.deprecated:
            return None
        if "hint_offers_values" in self.signals and "hint_serves_another" not in self.signals:
            return "hinted"
        unlisted = "nothing_lists_it" in self.signals
        if unlisted and need.nature is Nature.OPAQUE and "pointed_at" in self.leads:
            return "holder"
        if not self.offers:
            return None
        guess, offer = self.offers[0]
        if guess.weight < 0.9:
            return None
        fits = not any(map(self.signals.get, _MISFITS))
        if fits and _is_creator(self.producer, offer):
            return "creator"
        if fits and unlisted and offer.claim is Claim.NAMED and self.producer.finds_by:
            return "twin"  # the user may know a phone number, or only a name
        plain = self.signals.keys() >= {"plain_name", "role_list"} and not need.collection
        if fits and plain and "extra_lookup" not in self.signals:
            return "lister"  # a text names one lister, and the caller may prefer the search
        holds = need.by_id and need.keys[:1] != ("name",) and self._follows_foreign_key(guess)
        return "holder" if holds else None

    def _follows_foreign_key(self, guess: Guess) -> bool:
        """Whether it reads one record that points straight at the entity, as `order.buyer_id`."""
        found = self.chosen.field if self.chosen else None
        return (
            found is not None
            and found.place is Standing.FOREIGN
            and found.key in OPAQUE_KEYS
            and not found.many
            and not found.depth
            and self.producer.action.role is Role.GET
            and found.entities[0] == guess.entity
            and not self.signals.get("modifier_missing")
            and guess.entity[-1] not in VAGUE_NOUNS
        )


def _is_creator(producer: Profile, offer: Offer) -> bool:
    action, claim = producer.action, offer.claim
    if offer.entity[-1] in _RELATIONS and action.verb != "create":
        return False  # to add an assignee or a child is to attach what exists
    plainly = claim is Claim.NAMED and action.role is Role.CREATE and action.verb in _CREATING
    return plainly or claim is Claim.DERIVED
