"""Joins what an input needs to what tools yield, and gathers the signals of each candidate."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field

from tooldeps.analysis.inputs.need import Basis, Doubt, Guess, Nature, Need
from tooldeps.analysis.outputs import Standing
from tooldeps.analysis.profiles import Profile, Toolkit
from tooldeps.language.lexicon import (
    CHOICE_NOUNS,
    OPAQUE_KEYS,
    PERSON_ROLES,
    RELATIVE_NOUNS,
    VAGUE_NOUNS,
    word_set,
)
from tooldeps.language.prose import prose_terms
from tooldeps.language.verbs import READERS, Role
from tooldeps.matchers.description.hints import Hint, Hints
from tooldeps.matchers.description.mentions import Directory
from tooldeps.matchers.entity.echo import ECHO, echoes
from tooldeps.matchers.entity.fields import Chosen, choose_field
from tooldeps.matchers.entity.leads import LeadIndex
from tooldeps.matchers.entity.offers import BY_NAME, Claim, Offer, OfferIndex
from tooldeps.matchers.entity.shortlist import plainness, promising
from tooldeps.matchers.entity.signals import Setting, Signals, add_rivalry, signals_of
from tooldeps.matchers.rules.rulings import Rulings
from tooldeps.matchers.seam import Standby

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

    def standby(self, need: Need) -> Standby | None:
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


class _Pool(dict[Profile, Candidate]):
    def __missing__(self, producer: Profile) -> Candidate:
        self[producer] = Candidate(producer)
        return self[producer]

    def offer(self, offers: Iterable[tuple[Guess, Offer]]) -> None:
        for guess, offer in offers:
            self[offer.profile].offers.append((guess, offer))

    def lead(self, leads: Iterable[tuple[Profile, str]]) -> None:
        for producer, lead in leads:
            self[producer].leads.add(lead)


class Matchmaker:
    def __init__(self, toolkit: Toolkit, rulings: Rulings) -> None:
        self._toolkit = toolkit
        self._rulings = rulings
        self.directory = Directory(toolkit)
        self._index = OfferIndex(toolkit)
        self._leads = LeadIndex(toolkit, self.directory)

    def hints(self, consumer: Profile) -> Hints:
        return Hints(consumer, self.directory)

    def candidates(
        self, consumer: Profile, need: Need, hints: Hints, twins: Collection[Profile] = ()
    ) -> list[Candidate]:
        """The tools that may yield the value. `twins` are operations that need it alike."""
        pool = _Pool()
        pool.lead(self._leads.near(consumer, need))
        for hint in hints.about(need):
            for producer in self._toolkit.operations[hint.producer.slug]:
                pool[producer].hints.append(hint)
        banned = self._rulings.banned((consumer.slug, need.slot.input), need.slot.path)
        exempt = {*banned, *(each.slug for each in pool)}
        if pool or not _is_hopeless(need):
            pool.offer(promising(self._direct_offers(consumer, need), consumer, need, exempt))
        listed = any(self._lists(each, consumer, need) for each in pool.values())
        unlisted = _is_sought(need) and not listed
        if unlisted:
            pool.offer(promising(self._indirect_offers(consumer, need), consumer, need, exempt))
            pool.lead(self._leads.far(consumer, need))
        found = [each for each in pool.values() if not _is_twin(each, consumer, need, twins)]
        if found:
            setting = Setting.of(consumer, need, self._toolkit.vocabulary, hints, unlisted)
            for candidate in found:
                _examine(candidate, setting)
            add_rivalry([each for each in found if each.producer.slug not in banned], listed)
        return found

    def _lists(self, candidate: Candidate, consumer: Profile, need: Need) -> bool:
        """Whether it plainly lists the entity, and needs nothing that the consumer lacks."""
        producer = candidate.producer
        if producer.action.role is not Role.LIST or producer is consumer:
            return False
        plain = any(
            offer.claim in BY_NAME
            and guess.weight >= 0.9
            and consumer.text_terms.union(guess.entity, consumer.takes).issuperset(offer.entity)
            and producer.text_terms.union(offer.entity).issuperset(guess.entity[-2:])
            and not echoes(producer, need, guess)
            for guess, offer in candidate.offers
        )
        key = (consumer.slug, need.slot.input)
        return plain and not self._rulings.ban(key, need.slot.path, producer.slug)

    def _direct_offers(self, consumer: Profile, need: Need) -> Iterator[tuple[Guess, Offer]]:
        if need.slot.shape.properties and not need.slot.shape.is_scalar:
            return  # its members are inputs of their own
        heads: set[str] = set()
        surely = need.nature in (Nature.OPAQUE, Nature.KNOWN)
        for guess in need.guesses:
            if guess.entity[-1] not in heads:
                heads.add(guess.entity[-1])
                for offer in self._index.offers(guess.entity[-1], consumer):
                    if surely or (offer.claim in BY_NAME and offer.profile.action.role in READERS):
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


def _is_hopeless(need: Need) -> bool:
    """Whether no tool's name alone could outweigh what speaks against looking the value up."""
    return need.nature is Nature.NEW or need.doubt is Doubt.MEASURE


def _is_sought(need: Need) -> bool:
    """Whether an input is so surely a reference that a long search is worth while."""
    surely = need.nature in (Nature.OPAQUE, Nature.KNOWN)
    return surely and (need.by_id or (need.stated and need.slot.required))


def _examine(candidate: Candidate, setting: Setting) -> None:
    need, producer, offers = setting.need, candidate.producer, candidate.offers
    offers.sort(key=plainness, reverse=True)
    sound = [(g, o) for g, o in offers if o.claim is Claim.CHOSEN or not echoes(producer, need, g)]
    # Where it only echoes a lesser reading of the input, it may still yield the likeliest one.
    echo = echoes(producer, need) if not sound else sound[0][0].weight < offers[0][0].weight
    if not producer.can_produce:
        candidate.objection = "it deletes or destroys"
    elif echo or (offers and not (sound or candidate.leads or candidate.hints)):
        candidate.objection = ECHO
    if candidate.objection:
        return
    offers = candidate.offers = sound
    offer = offers[0][1] if offers else None
    if fields := producer.output.fields:
        own = [
            f for each, o in offers if each.weight >= offers[0][0].weight - 0.3 for f in o.fields
        ]
        # A text that names the tool vouches for the entity, so its main record's key will do.
        vouched = candidate.hints or "pointed_at" in candidate.leads or not need.guesses
        own += [found for found in fields if found.inherits] if vouched else ()
        about_it = (
            vouched or "declares_name" in candidate.leads or (offer and offer.claim in BY_NAME)
        )
        candidate.chosen = choose_field(own, fields if about_it else (), need)
    alone = not (candidate.hints or candidate.leads)
    if alone and offer and offer.claim is Claim.DECLARED and not candidate.chosen:
        candidate.objection = "its result has the entity, but not in the form that the input takes"
    else:
        candidate.signals = signals_of(setting, candidate)


def _is_creator(producer: Profile, offer: Offer) -> bool:
    action, claim = producer.action, offer.claim
    if offer.entity[-1] in _RELATIONS and action.verb != "create":
        return False  # to add an assignee or a child is to attach what exists
    plainly = claim is Claim.NAMED and action.role is Role.CREATE and action.verb in _CREATING
    return plainly or claim is Claim.DERIVED


def _is_twin(
    candidate: Candidate, consumer: Profile, need: Need, twins: Collection[Profile]
) -> bool:
    """The consumer itself, or the same operation under another HTTP method."""
    producer = candidate.producer
    if producer is consumer or producer in twins:
        # Called without an optional id, a reader may list what it would otherwise get.
        lists = producer.action.role is Role.LIST if producer.when else "itself" in candidate.leads
        told = "continues" in candidate.leads or (candidate.hints and not producer.when)
        return need.slot.required or not (lists or told)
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
