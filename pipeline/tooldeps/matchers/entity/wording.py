"""The heuristic matcher: producers whose name, path or first sentence fits an input's entity."""

from tooldeps.analysis.inputs.need import Basis, Need
from tooldeps.analysis.profiles import Profile
from tooldeps.catalog import Evidence, MatchType
from tooldeps.language.verbs import Role
from tooldeps.matchers.entity.candidates import Candidate
from tooldeps.matchers.entity.offers import Claim
from tooldeps.matchers.entity.weights import LIKELY, SURE

RULE_CONFIDENCE = 0.85

_DOES = {Role.LIST: "lists", Role.GET: "reads", Role.CREATE: "creates", Role.UPSERT: "saves"}
_CLAIMS = {
    Claim.NAMED: "which this tool {does}",
    Claim.DESCRIBED: "which this tool {does} by its description",
    Claim.OPTION: "one of the kinds that this tool searches",
    Claim.DERIVED: "which a call of this tool makes",
    Claim.MENTIONED: "which this tool's description speaks of",
    Claim.PARENT: "part of what this tool reads",
    Claim.SEARCH: "and this tool is the general search",
}


def heuristic_evidence(consumer: Profile, need: Need, candidate: Candidate) -> Evidence | None:
    if candidate.claim is Claim.DECLARED:
        return None
    role = candidate.producer.action.role
    match_type: MatchType = "context" if need.generic else "heuristic"
    confidence = 0.8 if candidate.strength >= SURE else 0.7 if candidate.strength >= LIKELY else 0.6
    if candidate.guess.basis is Basis.RULE:
        match_type, confidence = "targeted", RULE_CONFIDENCE
    claim = _CLAIMS[candidate.claim].format(does=_DOES.get(role, "returns"))
    return Evidence(
        producer=candidate.producer.slug,
        consumer=consumer.slug,
        input=need.slot.input,
        match_type=match_type,
        confidence=confidence,
        reason=f"{names_entity(need, candidate)}, {claim}.",
        score=candidate.score,
        input_path=need.slot.path,
        many=role is Role.LIST,
        entity=" ".join(candidate.guess.entity),
        key=need.keys[0] if need.keys else None,
    )


def names_entity(need: Need, candidate: Candidate) -> str:
    guess = candidate.guess
    entity = " ".join(guess.entity)
    article = "an" if entity[0] in "aeio" else "a"
    return f"By {guess.basis.value}, {need.slot.name} identifies {article} {entity}"
