"""The entity matcher: tools whose name, path, text or declared result fits what an input needs."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from itertools import groupby

from tooldeps.graph.model import either
from tooldeps.inference.entity.candidate import Candidate
from tooldeps.inference.entity.matchmaker import Matchmaker
from tooldeps.inference.entity.offers import Claim
from tooldeps.inference.entity.weights import score_of
from tooldeps.inference.inputs.profile import Basis, InputProfile, Nature
from tooldeps.inference.profiles import Profile
from tooldeps.inference.seam import Evidence, Inquiry
from tooldeps.language.verbs import Role

_DOES = {Role.LIST: "lists", Role.GET: "reads", Role.CREATE: "creates", Role.UPSERT: "saves"}
_CLAIMS = {
    Claim.NAMED: "which this tool {does}",
    Claim.DESCRIBED: "and this tool's description says that it {does} those",
    Claim.OPTION: "one of the kinds that this tool searches",
    Claim.DERIVED: "which a call of this tool makes",
    Claim.MENTIONED: "which this tool's description speaks of",
    Claim.PARENT: "part of what this tool reads",
    Claim.SEARCH: "and this tool is the general search",
    Claim.TOLD: "which its text says that a call like this one returns",
    Claim.CHOSEN: "which the caller of this tool chooses",
}
# For a candidate that nothing else speaks for, the first of these that it has.
_LEADS = {
    "pointed_at": "The text of {input} says where it comes from, and this tool is named so.",
    "starts_family": "{input} is a handle, and this tool starts the work that it stands for.",
    "continues": "A first call without {input} gives the one that later calls go on with.",
    "announces": "This tool's description says that it gives such a value as {input}.",
    "same_tool": "Another operation of the same tool yields {input}.",
    "itself": "Called without {input}, this tool lists what it can be.",
    "shares_words": "This tool's description has the words that describe {input}.",
    "reads_given": "This tool reads a record that the call is about, which may hold {input}.",
    "reads_spoken": "This tool reads a record that the text speaks of, which may hold {input}.",
    "reads_person": "This tool reads a person's record, which may hold {input}.",
    "names_consumer": "This tool's description names the tool that needs {input}.",
    "named_by_consumer": "The description names this tool, and nothing lists {input}.",
    "family": "This tool is of the same family, and nothing lists {input}.",
}


def entity_evidence(inquiry: Inquiry) -> Iterator[Evidence]:
    matchmaker = Matchmaker(inquiry.toolkit, inquiry.rulings)
    for _, operations in groupby(inquiry.consumers, lambda each: each.slug):
        for need, users in _readings(operations):
            consumer = users[0]
            key = (consumer.slug, need.slot.input)
            is_settled = not inquiry.thorough and inquiry.rulings.settle(key, need.slot.path)
            if is_settled or (inquiry.inputs and key not in inquiry.inputs):
                continue
            found = matchmaker.candidates(consumer, need, matchmaker.hints(consumer), users)
            when = either(each.when for each in users)
            for candidate in found:
                base = _located(consumer, need, candidate, when)
                yield from _evidence(base, need, candidate)


def _readings(operations: Iterator[Profile]) -> Iterator[tuple[InputProfile, Sequence[Profile]]]:
    """Each way that a tool's inputs were read, once, with the operations that read them so."""
    needs: dict[Hashable, InputProfile] = {}
    users: defaultdict[Hashable, list[Profile]] = defaultdict(list)
    for operation in operations:
        for need in (*operation.needs, *operation.doubtful):
            if need.nature is not Nature.SCOPE:
                slot = need.slot
                key = (
                    slot.input,
                    slot.path,
                    slot.required,
                    need.nature,
                    *(g.entity for g in need.guesses[:2]),
                )
                needs.setdefault(key, need)
                users[key].append(operation)
    return ((need, users[key]) for key, need in needs.items())


def _located(
    consumer: Profile, need: InputProfile, candidate: Candidate, when: dict[str, object]
) -> Evidence:
    """What all the evidence for one candidate shares. Its confidence follows from its score."""
    producer = candidate.producer
    entity = candidate.offers[0][0].entity if candidate.offers else need.entity
    return Evidence(
        producer=producer.slug,
        consumer=consumer.slug,
        input=need.slot.input,
        match_type="context" if need.generic else "heuristic",
        confidence=0.0,
        reason="",
        score=score_of(candidate.signals),
        input_path=need.slot.path,
        many=producer.action.role is Role.LIST,
        entity=" ".join(entity) or None,
        key=need.keys[0] if need.keys else None,
        signals=candidate.signals,
        objection=candidate.objection,
        standby=candidate.standby(need),
        with_arguments=producer.arguments,
        when=when,
    )


def _evidence(base: Evidence, need: InputProfile, candidate: Candidate) -> Iterator[Evidence]:
    """A hint, a declared field and a fitting name are three pieces of evidence with one score."""
    hint = next((each for each in candidate.hints if not each.against), None)
    if hint:
        reason = "The description names this tool"
        reason += ", under an older or misspelled name" if hint.renamed else ""
        absent = "field_absent" in candidate.signals
        reason += ", but its declared result has no such field" if absent else ""
        yield base._replace(match_type="description", reason=f"{reason}.")
    premise, claim = "", ""
    if candidate.offers:
        guess, offer = candidate.offers[0]
        article = "an" if guess.entity[0][0] in "aeio" else "a"
        premise = f"By {guess.basis.value}, {need.slot.name} identifies {article} {base.entity}"
        does = _DOES.get(candidate.producer.action.role, "returns")
        claim = _CLAIMS.get(offer.claim, "").format(does=does)
        base = base._replace(match_type="targeted") if guess.basis is Basis.RULE else base
    if chosen := candidate.chosen:
        field = chosen.field
        declares = "is taken to have one" if field.assumed else "declares one"
        reason = f"{premise}, and this tool {declares}" if premise else f"This tool {declares}"
        yield base._replace(
            match_type="schema",
            reason=f"{reason} at {field.path}.",
            output_path=field.path,
            other_paths=chosen.rivals,
            many=field.many,
            key=field.key or base.key,
        )
    if claim:
        yield base._replace(reason=f"{premise}, {claim}.")
    elif not (hint or chosen):
        lead = next(
            (
                text
                for name, text in _LEADS.items()
                if name in candidate.leads or name in candidate.signals
            ),
            "",
        )
        said = f"{premise}." if premise else "The description names this tool, but not as a source."
        yield base._replace(reason=lead.format(input=need.slot.name) or said)
