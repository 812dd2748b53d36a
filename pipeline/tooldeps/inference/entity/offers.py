"""An index from each entity to the tools that may yield it, so that no two tools are compared
unless they share an entity."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property
from itertools import chain

from tooldeps.inference.inputs.parameters import Parameter
from tooldeps.inference.inputs.profile import InputProfile, Nature
from tooldeps.inference.outputs import Field
from tooldeps.inference.profiles import Profile, Toolkit
from tooldeps.language.lexicon import LIST_VERBS, PLAIN_VERBS, VAGUE_NOUNS, VIEW_NOUNS, word_set
from tooldeps.language.prose import prose_terms
from tooldeps.language.routes import VARIABLE, Route
from tooldeps.language.verbs import READERS, Role, is_verb
from tooldeps.language.words import Phrase, terms

MAX_OFFERS = 60  # offers weighed for one entity of one input; this keeps a build linear
_NAMELESS_VERBS = PLAIN_VERBS | word_set("set put post run link tag block open close draft mark")
_MAX_CHOICES = 30
_EXAMPLES = re.compile(r"\b(?:e\.g\.|such as|for example)[,:]? ([^().]+)")
_RETURNED_BY = re.compile(r"\b(?:returned|obtained) (?:by|from) (?:the |an? )?([a-z]+) ")
# Inputs whose choices are the kinds of thing that a tool searches.
_KIND_INPUTS = frozenset({"type", "kind", "object", "entity", "resource", "value"})


class Claim(StrEnum):
    """Why a tool may yield an entity, most telling first."""

    NAMED = "named"
    DESCRIBED = "described"
    OPTION = "option"  # one of the kinds that a general search takes
    DERIVED = "derived"  # its verb makes one, as booking a flight makes a booking
    DECLARED = "declared"  # only its declared result says so
    MENTIONED = "mentioned"
    PARENT = "parent"  # it reads the entity that holds this one
    SEARCH = "search"  # a search for anything
    TOLD = "told"  # the input's text gives its verb, as in "returned by the create call"
    CHOSEN = "chosen"  # its caller makes the value up


BY_NAME = (Claim.NAMED, Claim.DESCRIBED, Claim.OPTION)


@dataclass(slots=True)
class Offer:
    profile: Profile
    claim: Claim
    entity: Phrase
    fields: list[Field] = field(default_factory=list)
    tail: str = ""  # the word that follows the entity in the tool's name, as in `sheet names`


class Shelf:
    """The offers of one entity. A crowded shelf is searched by topic, never read whole."""

    def __init__(self) -> None:
        self.offers: dict[Profile, Offer] = {}

    def near(self, consumer: Profile) -> list[Offer]:
        if len(self.offers) <= MAX_OFFERS:
            return list(self.offers.values())
        topics = sorted(
            consumer.name_terms & self._by_topic.keys(),
            key=lambda topic: (len(self._by_topic[topic]), topic),
        )
        chosen = {offer.profile: offer for offer in self._plainest[: MAX_OFFERS // 3]}
        for topic in topics:
            for offer in self._by_topic[topic][: MAX_OFFERS // 3]:
                chosen[offer.profile] = offer
            if len(chosen) >= MAX_OFFERS:
                break
        return list(chosen.values())

    @cached_property
    def _plainest(self) -> list[Offer]:
        claims = list(Claim)
        return sorted(
            self.offers.values(),
            key=lambda offer: (
                claims.index(offer.claim),
                offer.profile.action.role is not Role.LIST,
                len(offer.profile.requires),
                len(offer.profile.name_terms),
            ),
        )

    @cached_property
    def _by_topic(self) -> dict[str, list[Offer]]:
        topics = defaultdict(list)
        for offer in self._plainest:
            for topic in offer.profile.name_terms:
                topics[topic].append(offer)
        return topics


class OfferIndex:
    def __init__(self, toolkit: Toolkit) -> None:
        self._toolkit = toolkit
        self._producers = [profile for profile in toolkit.profiles if profile.can_produce]
        self._shelves: defaultdict[str, Shelf] = defaultdict(Shelf)
        self._routes: defaultdict[Route, list[Profile]] = defaultdict(list)
        self._by_verb: defaultdict[str, list[Profile]] = defaultdict(list)
        self._choosers: defaultdict[tuple[Phrase, Phrase], list[Profile]] = defaultdict(list)
        self._mentions: dict[str, Shelf] = {}
        wanted = {
            guess.entity[-1]
            for profile in toolkit.profiles
            for need in (*profile.needs, *profile.doubtful)
            for guess in need.guesses
        }
        for profile in self._producers:
            self._routes[profile.collection].append(profile)
            self._by_verb[profile.action.verb].append(profile)
            for need in profile.needs:
                if need.nature is Nature.NEW and need.named:
                    self._choosers[need.named, need.keys].append(profile)
            self._shelve(profile, wanted)

    def offers(self, head: str, consumer: Profile) -> list[Offer]:
        return self._shelves[head].near(consumer) if head in self._shelves else []

    def at(self, collection: Route) -> list[Profile]:
        """The tools that list or create at a collection's own route."""
        found = self._routes.get(collection, ())[:MAX_OFFERS] if collection else ()
        roles = (Role.LIST,) if collection[-1:] == (VARIABLE,) else (*READERS, Role.CREATE)
        return [profile for profile in found if profile.action.role in roles]

    def mentions(self, head: str, consumer: Profile) -> list[Offer]:
        """Readers whose description speaks of an entity."""
        if head not in self._mentions:
            shelf = self._mentions[head] = Shelf()
            for profile in self._speakers.get(head, ()):
                shelf.offers[profile] = Offer(profile, Claim.MENTIONED, (head,))
        return self._mentions[head].near(consumer)

    def origins(self, need: InputProfile) -> Iterator[tuple[Claim, Profile]]:
        """The writes in which a value may first arise."""
        if said := _RETURNED_BY.search(need.slot.description):
            yield from ((Claim.TOLD, each) for each in self._by_verb[said[1]][:MAX_OFFERS])
        yield from (
            (Claim.CHOSEN, each) for each in self._choosers[need.named, need.keys][:MAX_OFFERS]
        )

    @cached_property
    def general_searches(self) -> list[Profile]:
        """Searches whose name gives no entity."""
        return [
            profile
            for profile in self._producers
            if profile.action.verb == "search"
            and all(s[-1] in VIEW_NOUNS or s[-1] in LIST_VERBS for s in profile.action.subjects)
        ][:3]

    @cached_property
    def _speakers(self) -> dict[str, list[Profile]]:
        speakers = defaultdict(list)
        for profile in self._producers:
            if profile.action.role in READERS:
                for term in prose_terms(profile.tool.description):
                    speakers[term].append(profile)
        return speakers

    def _shelve(self, profile: Profile, wanted: set[str]) -> None:
        spell = self._toolkit.vocabulary.spell
        own: list[Offer] = []
        longer: Phrase = ()
        for claim, phrase in chain(_claims(profile), _derived(profile, wanted)):
            entity = spell(phrase)
            if entity[-1] in wanted:
                offers = self._shelves[entity[-1]].offers
                if profile not in offers:
                    tail = longer[-1] if longer[:-1] == entity else ""
                    offers[profile] = Offer(profile, claim, entity, [], tail)
                    own.append(offers[profile])
            longer = entity
        for found in profile.output.fields:
            heads = set()
            for entity in map(spell, found.entities):
                if entity[-1] in wanted and entity[-1] not in heads:
                    heads.add(entity[-1])
                    offers = self._shelves[entity[-1]].offers
                    if profile not in offers:
                        offers[profile] = Offer(profile, Claim.DECLARED, entity)
                    offers[profile].fields.append(found)
            if found.inherits:
                for offer in own:
                    vouched = offer.claim is not Claim.DESCRIBED or not found.entities
                    if vouched and offer.entity[-1] not in heads:
                        offer.fields.append(found)


def _derived(profile: Profile, wanted: set[str]) -> Iterator[tuple[Claim, Phrase]]:
    verb = profile.action.verb or next((subject[0] for subject in profile.action.subjects), "")
    if profile.action.role in READERS or len(verb) < 3 or verb in _NAMELESS_VERBS:
        return
    stem = verb.removesuffix("e")
    endings = (stem + "ing", stem + verb[-1] + "ing", stem + "ation", stem + "ion", verb + "ment")
    nouns = (*endings, verb.replace("scribe", "scription")) if profile.action.verb else endings
    yield from ((Claim.DERIVED, (noun,)) for noun in nouns if noun in wanted)


def _claims(profile: Profile) -> Iterator[tuple[Claim, Phrase]]:
    action = profile.action
    if action.role not in (*READERS, Role.CREATE, Role.UPSERT):
        return
    yield from ((Claim.NAMED, subject) for subject in action.subjects)
    yield from ((Claim.DESCRIBED, subject) for subject in action.described)
    if action.role not in READERS:
        return
    searches = action.role is Role.LIST and (action.verb != "get" or not action.subjects)
    for slot in profile.slots:
        if (searches and _KIND_INPUTS.intersection(terms(slot.name)[-1:])) or picks_kind(slot):
            for kind in _kinds(slot)[:_MAX_CHOICES]:
                words = terms(kind) if isinstance(kind, str) else ()
                if entity := words[1:] if words and is_verb(words[0]) and words[1:] else words:
                    yield Claim.OPTION, entity


def picks_kind(slot: Parameter) -> bool:
    """Whether its tool reads whatever kind of thing it is told to, as by a `resourceType`."""
    name = terms(slot.name) if slot.required else ()
    return len(name) > 1 and name[0] in VAGUE_NOUNS and name[-1] in _KIND_INPUTS


def _kinds(slot: Parameter) -> Sequence[object]:
    """Its choices. Where a kind must be given as free text, the examples are all that is known."""
    if slot.shape.choices or not slot.required:
        return slot.shape.choices
    examples = _EXAMPLES.search(slot.description, 0, 400)
    return [each for each in examples[1].split(",") if len(terms(each)) < 3] if examples else ()
