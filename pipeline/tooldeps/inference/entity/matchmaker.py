"""Joins what an input needs to what tools yield, and gathers the signals of each candidate."""

from collections.abc import Collection, Iterable, Iterator

from tooldeps.inference.description.hints import Hints
from tooldeps.inference.description.mentions import Directory
from tooldeps.inference.entity.candidate import Candidate
from tooldeps.inference.entity.echo import ECHO, echoes
from tooldeps.inference.entity.fields import choose_field
from tooldeps.inference.entity.leads import LeadIndex
from tooldeps.inference.entity.offers import BY_NAME, Claim, Offer, OfferIndex
from tooldeps.inference.entity.shortlist import plainness, promising
from tooldeps.inference.entity.signals import Setting, add_rivalry, signals_of
from tooldeps.inference.inputs.profile import Basis, Doubt, Guess, InputProfile, Nature
from tooldeps.inference.profiles import Profile, Toolkit
from tooldeps.inference.rulings import Rulings
from tooldeps.language.lexicon import (
    CHOICE_NOUNS,
    VAGUE_NOUNS,
)
from tooldeps.language.prose import prose_terms
from tooldeps.language.verbs import READERS, Role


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
        self, consumer: Profile, need: InputProfile, hints: Hints, twins: Collection[Profile] = ()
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

    def _lists(self, candidate: Candidate, consumer: Profile, need: InputProfile) -> bool:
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

    def _direct_offers(
        self, consumer: Profile, need: InputProfile
    ) -> Iterator[tuple[Guess, Offer]]:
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

    def _indirect_offers(
        self, consumer: Profile, need: InputProfile
    ) -> Iterator[tuple[Guess, Offer]]:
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


def _is_hopeless(need: InputProfile) -> bool:
    """Whether no tool's name alone could outweigh what speaks against looking the value up."""
    return need.nature is Nature.NEW or need.doubt is Doubt.MEASURE


def _is_sought(need: InputProfile) -> bool:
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


def _is_twin(
    candidate: Candidate, consumer: Profile, need: InputProfile, twins: Collection[Profile]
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


def _holders(consumer: Profile, need: InputProfile) -> dict[str, bool]:
    """Entities that may hold the needed one, and whether the call is given each of them."""
    head = need.entity[-1]
    named = (s[: s.index(head)] for s in consumer.action.subjects[:1] if head in s)
    holders = {word: False for words in named for word in words[-1:]}
    given = (n for n in consumer.needs if n is not need and n.slot.required and n.entity)
    return holders | {other.entity[-1]: True for other in given}
