"""The entity matcher: tools whose name, path, text or declared result fits an input's entity."""

from collections.abc import Iterator

from tooldeps.analysis.inputs.need import Basis, Nature, Need
from tooldeps.analysis.profiles import Profile
from tooldeps.catalog import MatchType
from tooldeps.language.verbs import Role
from tooldeps.matchers.entity.candidates import Candidate, Matchmaker
from tooldeps.matchers.entity.offers import Claim
from tooldeps.matchers.entity.weights import LIKELY, SURE
from tooldeps.matchers.seam import RULE_CONFIDENCE, Evidence, Inquiry

_DOES = {Role.LIST: "lists", Role.GET: "reads", Role.CREATE: "creates", Role.UPSERT: "saves"}
_CLAIMS = {
    Claim.NAMED: "which this tool {does}",
    Claim.DESCRIBED: "which this tool {does} by its description",
    Claim.OPTION: "one of the kinds that this tool searches",
    Claim.DERIVED: "which a call of this tool makes",
    Claim.MENTIONED: "which this tool's description speaks of",
    Claim.PARENT: "part of what this tool reads",
    Claim.SEARCH: "and this tool is the general search",
    Claim.TOLD: "which its text says that a call like this one returns",
    Claim.CHOSEN: "which the caller of this tool chooses",
}


def entity_evidence(inquiry: Inquiry) -> Iterator[Evidence]:
    matchmaker = Matchmaker(inquiry.toolkit, inquiry.rulings)
    for consumer in inquiry.consumers:
        for need in consumer.needs:
            if need.nature in (Nature.OPAQUE, Nature.KNOWN):
                for candidate in matchmaker.candidates(consumer, need):
                    yield from _evidence(consumer, need, candidate)


def _evidence(consumer: Profile, need: Need, candidate: Candidate) -> Iterator[Evidence]:
    """A declared field and a fitting name are two pieces of evidence with one score."""
    guess, field, role = candidate.guess, candidate.field, candidate.producer.action.role
    entity = " ".join(guess.entity)
    article = "an" if entity[0] in "aeio" else "a"
    premise = f"By {guess.basis.value}, {need.slot.name} identifies {article} {entity}"
    grade = (candidate.strength >= LIKELY) + (candidate.strength >= SURE)
    match_type: MatchType = "context" if need.generic else "heuristic"
    claim = _CLAIMS.get(candidate.claim, "").format(does=_DOES.get(role, "returns"))
    named = Evidence(
        producer=candidate.producer.slug,
        consumer=consumer.slug,
        input=need.slot.input,
        match_type="targeted" if guess.basis is Basis.RULE else match_type,
        confidence=RULE_CONFIDENCE if guess.basis is Basis.RULE else (0.6, 0.7, 0.8)[grade],
        reason=f"{premise}, {claim}." if claim else f"{premise}.",
        score=candidate.score,
        input_path=need.slot.path,
        many=role is Role.LIST,
        entity=entity,
        key=need.keys[0] if need.keys else None,
        signals=candidate.signals,
        objection=candidate.objection,
        standby=candidate.standby(need),
    )
    if field:
        # The field is a fact, but that its entity is the input's is still an inference.
        yield named._replace(
            match_type="schema",
            confidence=(0.65, 0.75, 0.9)[grade],
            reason=f"{premise}, and this tool declares one at {field.path}.",
            output_path=field.path,
            many=field.many,
            key=field.key or None,
        )
    if claim or not field:
        yield named
