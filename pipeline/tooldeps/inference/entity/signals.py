"""What speaks for and against one producer of one input. `weights.toml` says how much."""

from collections.abc import Sequence
from dataclasses import dataclass

from tooldeps.inference.description.hints import Hints
from tooldeps.inference.entity.candidate import Candidate, Signals
from tooldeps.inference.entity.echo import lists_a_tree
from tooldeps.inference.entity.fields import Chosen
from tooldeps.inference.entity.input_signals import input_signals
from tooldeps.inference.entity.leads import given_back, is_handle
from tooldeps.inference.entity.offers import BY_NAME, Claim, Offer, picks_kind
from tooldeps.inference.inputs.profile import Basis, Guess, InputProfile, Nature
from tooldeps.inference.outputs import Standing
from tooldeps.inference.profiles import Profile
from tooldeps.inference.vocabulary import Vocabulary
from tooldeps.language.lexicon import KEYS, OPAQUE_KEYS, PLACING_NOUNS, STARTING_VERBS, VAGUE_NOUNS
from tooldeps.language.prose import first_sentence, grams, keyed_nouns, prose_terms, returned_terms
from tooldeps.language.verbs import READERS, Role
from tooldeps.language.words import terms

_ATTACHING = frozenset({"add", "assign", "set", "follow", "enable", "insert", "attach", "invite"})
_WRITTEN_KEYS = frozenset({"name", "title", "code", "url", "email", "number", "path"})
_QUERIES = frozenset({"query", "q", "keyword", "term", "search"})
_INDIRECT = (Claim.MENTIONED, Claim.PARENT, Claim.SEARCH, Claim.TOLD, Claim.CHOSEN)
_WEAK_LEADS = frozenset(
    {"announces", "family", "reads_given", "reads_spoken", "reads_person", "names_consumer"}
)
_CLAIM_SIGNALS = {claim: f"claim_{claim.value}" for claim in Claim}


@dataclass(slots=True)
class Setting:
    """One input, and the words of the tool around it."""

    consumer: Profile
    need: InputProfile
    vocabulary: Vocabulary
    topics: frozenset[str]  # in its tool's name and its entities
    known: frozenset[str]  # those, and the nouns of its descriptions and sibling inputs
    modifiers: dict[str, set[str]]  # by head: `issue` for the comment in "issue comment"
    hints: Hints
    signals: Signals  # of the input alone
    sure: bool  # that the input is an id

    @classmethod
    def of(
        cls,
        consumer: Profile,
        need: InputProfile,
        vocabulary: Vocabulary,
        hints: Hints,
        unlisted: bool,
    ) -> "Setting":
        told = prose_terms(first_sentence(need.slot.description))
        entities = {w for g in need.guesses if g.basis is not Basis.KINSHIP for w in g.entity}
        inputs = {word for name in consumer.requires for word in name.split()}
        known = consumer.text_terms.union(told, entities, inputs, consumer.words)
        modifiers: dict[str, set[str]] = {}
        for guess in need.guesses:
            *words, head = guess.entity
            # Prose is full of adjectives, so there a word must be one that names use.
            is_prose = guess.basis is Basis.DESCRIPTION
            usual = vocabulary.companions[head] if is_prose else vocabulary.nouns
            telling = (word for word in words if word in usual and word not in VAGUE_NOUNS)
            modifiers.setdefault(head, set()).update(telling)
        signals = input_signals(consumer, need, vocabulary)
        signals |= {"nothing_lists_it": 1.0} if unlisted else {}
        sure = need.by_id and need.nature in (Nature.OPAQUE, Nature.KNOWN)
        topics = consumer.name_terms | entities
        return cls(consumer, need, vocabulary, topics, known, modifiers, hints, signals, sure)


def signals_of(setting: Setting, candidate: Candidate) -> Signals:
    producer, need = candidate.producer, setting.need
    guess, offer = candidate.offers[0] if candidate.offers else (None, None)
    direct = offer is not None and offer.claim not in _INDIRECT
    # A tool that is named for the entity has these leads as a matter of course.
    leads = candidate.leads - _WEAK_LEADS if direct else candidate.leads
    signals = setting.signals | dict.fromkeys(sorted(leads), 1.0)
    if guess and offer:
        _add_claim(signals, setting, guess, offer)
    if guess and offer and direct:
        _add_wording(signals, setting, guess, offer)
        _add_role(signals, offer, lists="itself" in leads)
    else:
        _add_speech(signals, setting, producer)
    if candidate.leads:
        _add_family(signals, setting, candidate, direct)
    if candidate.hints:
        _add_hints(signals, setting, candidate, direct)
    if candidate.chosen:
        _add_field(signals, setting, producer, offer, candidate.chosen)
    elif producer.output.complete:
        signals["field_absent"] = 1
    if need.collection:
        signals["same_collection"] = producer.collection == need.collection and (
            1 if producer.action.role in READERS else 0.5
        )
        signals["route_above"] = producer.route == need.collection[: len(producer.route)]
    head = guess.entity[-1] if guess else ""
    same_name = not need.generic and need.slot.name in producer.tool.inputs
    if producer.action.role is Role.GET and head in producer.takes and direct:
        signals["getter_takes_it"] = same_name or head not in producer.requires
    elif same_name and producer is not setting.consumer:
        signals["lister_takes_it" if producer.action.role is Role.LIST else "takes_it"] = 1
    if not setting.sure:
        signals["spoken_indirect"] = not (offer and offer.claim in BY_NAME)
        signals["spoken_from_writer"] = producer.action.role not in READERS
        signals["spoken_from_reader"] = producer.action.role is Role.GET
    _add_inputs(signals, setting, producer)
    _add_kinship(signals, setting.consumer, producer)
    return {name: float(value) for name, value in signals.items() if value}


def add_rivalry(candidates: Sequence[Candidate], listed: bool) -> None:
    """What counts for or against a candidate only because of the others."""
    sharing = [each.signals for each in candidates if "shares_many_words" in each.signals]
    if len(sharing) == 1:
        sharing[0]["alone_shares_words"] = 1
    listers = [each.signals for each in candidates if _is_lister(each.signals)]
    if all(each.get("modifier_foreign") or each.get("modifier_missing") for each in listers):
        for signals in listers:
            signals["only_lister" if len(listers) == 1 else "no_plainer_lister"] = 1
    for each in candidates if listed else ():
        if each.signals and not (each.hints or each.offers):
            each.signals["outshone"] = 1


def _is_lister(signals: Signals) -> bool:
    return signals.keys() >= {"claim_named", "role_list"} and "entity_second" not in signals


def _add_role(signals: Signals, offer: Offer, lists: bool) -> None:
    role = Role.LIST if lists else offer.profile.action.role
    if offer.claim is Claim.DECLARED:
        signals["declared_by_reader" if role in READERS else "declared_by_writer"] = 1
    elif offer.claim is not Claim.DERIVED:
        signals[f"role_{role.value if role in (*READERS, Role.CREATE) else 'other'}"] = 1


def _add_claim(signals: Signals, setting: Setting, guess: Guess, offer: Offer) -> None:
    signals[_CLAIM_SIGNALS[offer.claim]] = 1
    if offer.claim is Claim.OPTION and not any(map(picks_kind, offer.profile.slots)):
        # The events that can be filtered by milestone are no milestones.
        signals["option_as_filter"] = bool(offer.profile.name_terms - VAGUE_NOUNS - setting.topics)
    signals["entity_doubt"] = round(1 - guess.weight, 2)
    signals["entity_second"] = guess.weight < setting.need.guesses[0].weight - 0.1
    signals["entity_by_kinship"] = guess.basis is Basis.KINSHIP
    signals["entity_by_mention"] = guess.basis is Basis.MENTION
    named = setting.need.named
    if signals["entity_second"] and named and not setting.need.generic:
        placed = guess.entity == named[:-1] and named[-1] in PLACING_NOUNS
        signals["entity_placed"] = placed
        signals["entity_overruled"] = guess.basis is Basis.MENTION and bool(setting.need.keys)
    signals["entity_by_tool"] = guess.basis is Basis.TOOL
    if offer.tail and offer.tail not in setting.need.keys:
        if setting.vocabulary.is_thing((*offer.entity, offer.tail)):
            signals["other_thing"] = 1
        elif offer.tail in KEYS and setting.need.keys:
            signals["other_key"] = 1
    if offer.claim is Claim.DECLARED:  # a `scrape` tool declares the id of its own scrape
        signals["name_is_entity"] = offer.profile.words == guess.entity
    if offer.claim is Claim.NAMED:
        signals["plain_name"] = offer.profile.name_terms <= setting.topics
        signals["named_for_key"] = bool(offer.tail) and offer.tail in setting.need.keys
        keyed = named and setting.need.doubt and setting.need.keys not in ((), ("title",))
        signals["key_of_named"] = bool(keyed) and guess.basis is Basis.NAME
        signals["named_for_input"] = not setting.sure and offer.entity == terms(
            setting.need.slot.name
        )


def _add_speech(signals: Signals, setting: Setting, producer: Profile) -> None:
    """For a tool that is not named for the entity: what it is, and what its text says it gives."""
    need, description, role = setting.need, producer.tool.description, producer.action.role
    heads = {guess.entity[-1] for guess in need.guesses[:3] if guess.weight >= 0.7}
    rare_key = OPAQUE_KEYS.intersection(need.keys[:1]) - {"id"}
    signals["indirect_lister"] = role is Role.LIST
    signals["indirect_reader"] = role is Role.GET
    signals["indirect_updater"] = role in (Role.UPDATE, Role.UPSERT)
    signals["speaks_of_key"] = not heads.isdisjoint(keyed_nouns(description))
    signals["speaks_of_rare_key"] = not rare_key.isdisjoint(prose_terms(description))
    signals["speaks_first"] = not heads.isdisjoint(prose_terms(first_sentence(description)))
    signals["speaks_too"] = not heads.isdisjoint(prose_terms(description))
    signals["says_it_returns"] = not heads.isdisjoint(returned_terms(description))
    signals["name_has_entity"] = not heads.isdisjoint(producer.words)
    signals["name_is_entity"] = len(producer.words) == 1 and producer.words[0] in heads
    known = setting.known.union(heads)
    if "shares_words" not in signals:  # where the text is not English, no name's words are in it
        signals["indirect_foreign"] = min(3, len(producer.name_terms - known))
    signals["indirect_shared"] = min(2, len(producer.name_terms & setting.topics))
    if "shares_words" in signals:
        wanted = grams(need.slot.description)
        shared = len(wanted & given_back(producer))
        signals["shares_many_words"] = shared > 1
        signals["shares_most_words"] = round(shared / len(wanted), 1)


def _add_family(signals: Signals, setting: Setting, candidate: Candidate, direct: bool) -> None:
    """A handle comes from the tool of its family that starts the work."""
    producer = candidate.producer
    mine, theirs = setting.consumer.words, producer.words
    related = not candidate.leads.isdisjoint(("family", "same_tool"))
    if signals.get("same_tool"):
        signals["same_tool_lists"] = producer.action.role is Role.LIST
        signals["same_tool_lists_it"] = (
            signals["same_tool_lists"] and direct and not setting.need.generic
        )
    if related and not direct:
        signals["family_likeness"] = round(len({*mine} & {*theirs}) / len({*mine, *theirs}), 1)
        signals["family_head"] = mine[: len(theirs)] == theirs
        signals["family_lister"] = producer.action.role is Role.LIST and not (
            producer.name_terms - setting.consumer.name_terms
        )
    if is_handle(setting.need):
        signals["handle_family"] = related
        starts = not STARTING_VERBS.isdisjoint(theirs)
        signals["handle_of_same_tool"] = "same_tool" in candidate.leads
        signals["starts_handle"] = starts
        signals["starts_family"] = starts and related


def _add_hints(signals: Signals, setting: Setting, candidate: Candidate, direct: bool) -> None:
    hint = max(candidate.hints, key=lambda each: (not each.against, each.own, each.cued))
    producer = candidate.producer
    if hint.against:
        signals["hint_against"] = 1
        return
    kind = "hint_general" if not hint.own else "hint_cued" if hint.cued else "hint_bare"
    signals[kind] = 1
    signals["hint_offers_values"] = hint.offered
    signals["hint_alone"] = not direct
    signals["hint_for_content"] = bool(setting.need.doubt)
    signals["hint_for_object"] = not setting.need.slot.shape.is_scalar
    signals["hint_names_writer"] = producer.action.role not in READERS and not direct
    signals["hint_serves_another"] = setting.hints.serves_another(hint, producer, setting.need)
    if producer.when:
        said = any(str(value) in hint.clause for value in producer.arguments.values())
        signals["hint_names_operation" if said else "hint_omits_operation"] = 1


def _add_field(
    signals: Signals, setting: Setting, producer: Profile, offer: Offer | None, chosen: Chosen
) -> None:
    field, need = chosen.field, setting.need
    own = offer is not None and offer.claim is Claim.NAMED and not field.depth
    signals["field_main" if own else f"field_{field.place.name.lower()}"] = 1
    signals["field_depth"] = field.depth
    signals["field_many"] = field.many
    signals["field_inexact"] = not chosen.exact
    signals["field_same_name"] = len(field.label) > 1 and field.label == terms(need.slot.name)
    if setting.sure:
        return
    if _is_handed_over(setting, producer, chosen):
        signals["handed_over"] = 1
    elif not own and setting.consumer.action.role not in (*READERS, Role.DELETE):
        # A record's `city` comes back from a read too, but a write takes it from the user.
        listed = not setting.vocabulary.entities.isdisjoint(need.entity[-1:])
        looked_up = (need.stated or field.key) and (field.place is not Standing.FOREIGN or listed)
        signals["read_back"] = not looked_up


def _is_handed_over(setting: Setting, producer: Profile, chosen: Chosen) -> bool:
    """Whether a result has a field of the input's very name that no caller supplied.

    A `postal_code` is read back from the record that it was written to; a `receipt_handle` is not.
    """
    slot, field = setting.need.slot, chosen.field
    if len(field.label) < 2 or field.label != terms(slot.name) or not slot.required:
        return False
    if slot.name in producer.tool.inputs or field.key in _WRITTEN_KEYS:
        return False
    own = {subject[-1] for subject in setting.consumer.action.subjects}
    return bool(field.key) or own.isdisjoint(s[-1] for s in producer.action.subjects)


def _add_wording(signals: Signals, setting: Setting, guess: Guess, offer: Offer) -> None:
    """Homonyms differ in the words around them: an issue comment is no commit comment."""
    producer, head = offer.profile, guess.entity[-1]
    modifiers = set(offer.entity[:-1])
    if offer.claim is Claim.DESCRIBED:
        modifiers &= setting.vocabulary.nouns  # prose is full of adjectives
    if wanted := setting.modifiers.get(head):
        signals["modifier_missing"] = len(wanted - producer.text_terms - modifiers) / len(wanted)
        signals["modifier_shared"] = len(wanted & (modifiers | producer.name_terms)) / len(wanted)
    known = setting.known.union(producer.finds_by) if producer.finds_by else setting.known
    shared = (producer.name_terms & setting.topics) - {head}
    signals["modifier_is_parent"] = not (modifiers - known).isdisjoint(producer.requires)
    signals["modifier_foreign"] = min(2, len(modifiers - known))
    signals["name_foreign"] = min(3, len(producer.name_terms - known - modifiers - {head}))
    signals["text_foreign"] = min(4, len(producer.text_terms - producer.name_terms - known))
    signals["name_shared"] = min(3, len(shared))
    signals["text_shared"] = min(3, len((producer.text_terms & known) - shared - {head}))


def _add_inputs(signals: Signals, setting: Setting, producer: Profile) -> None:
    """The best producer takes what the consumer has, and nothing more."""
    consumer = setting.consumer
    for name, need in producer.requires.items():
        searches = need is None and name in _QUERIES and producer.action.role is Role.LIST
        searches = searches or bool(need and need.keys == ("path",) and lists_a_tree(producer))
        if searches or (producer.finds_by and (need is None or need.nature is not Nature.SCOPE)):
            signal = "extra_query"  # the user's own words will do
        elif need is None:
            signal = "extra_content" if producer.action.role in READERS else "extra_to_write"
        elif need.nature is Nature.SCOPE:
            if name in consumer.takes:
                continue
            signal = "extra_scope"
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
    signals["deprecated_too" if consumer.deprecated else "deprecated"] = producer.deprecated
    if consumer.areas and producer.areas and consumer.areas.isdisjoint(producer.areas):
        signals["oauth_disjoint"] = 1
    if consumer.tool.service and consumer.tool.service == producer.tool.service:
        signals["same_service"] = 1
