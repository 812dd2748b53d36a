"""A scored candidate as evidence: which matchers speak for it, and in what words."""

from collections.abc import Iterator, Mapping

from tooldeps.catalog import MatchType
from tooldeps.graph.model import EVEN_ODDS, either
from tooldeps.inference.entity.echo import ALTERS, ECHO, echoes, only_alters
from tooldeps.inference.entity.facets import Query
from tooldeps.inference.entity.fields import Chosen, choose_field
from tooldeps.inference.inputs.profile import Basis, Guess, InputProfile
from tooldeps.inference.links import confidence_of
from tooldeps.inference.profiles import Profile
from tooldeps.inference.seam import Evidence
from tooldeps.language.verbs import READERS, Role

_DOES = {Role.LIST: "lists", Role.GET: "reads", Role.CREATE: "creates", Role.UPSERT: "saves"}
# The first of these signals that a candidate has gives its reason.
_CLAIMS = {
    "any_entity_in_subject": "{premise}, which this tool {does}.",
    "likely_entity_in_described": "{premise}, and this tool's text says that it {does} those.",
    "route_in_route": "This tool is at the path of the collection that {input} picks from.",
    "entity_in_kinds": "{premise}, one of the kinds of thing that this tool {does}.",
    "tool_in_tool": "Another call of the same tool yields {input}.",
    "likely_entity_in_returns": "{premise}, which this tool's description says that it returns.",
    "any_entity_in_text": "{premise}, which this tool's description speaks of.",
    "name_in_text": "This tool's description speaks of {input}.",
    "tool_name_in_subject": "This tool is about the same things, and may yield {input}.",
}
_FALLBACK = "No tool is named for {input}, and this one is the likeliest to yield it."
_WORTH_A_GUESS = 0.25
_ABSENT = "its declared result has no such field"
_ABOUT_IT = (
    *("any_entity_in_subject", "likely_entity_in_described"),
    *("route_in_route", "hint_in_tool"),
)
WORDING_SIGNALS = (*_CLAIMS, *_ABOUT_IT)  # all that this module reads


def evidence_for(
    query: Query, producer: Profile, score: float, probability: float, signals: Mapping[str, float]
) -> Iterator[Evidence]:
    """A hint, a declared field and a fitting name are three pieces of evidence with one score."""
    need = query.need
    if is_itself(query, producer):
        return
    guess = _guess_served(need, producer)
    is_about_it = any(map(signals.get, _ABOUT_IT))
    chosen = choose_field(producer, need, guess, is_about_it=is_about_it)
    is_absent = producer.output.complete and not chosen
    objection = ECHO if echoes(producer, need, guess) else ""
    hints = [each for each in query.hints if each.producer.slug == producer.slug]
    is_promised = bool(chosen or signals["likely_entity_in_returns"])
    if not hints and only_alters(producer, guess, is_promised=is_promised):
        objection = objection or ALTERS
    if hints and is_absent:  # the catalog contradicts itself, so the hint has even odds at best
        score, probability = min(score, 0), min(probability, EVEN_ODDS)
    entity = " ".join(guess.entity) if guess else None
    premise = f"{need.slot.name} points at something"
    if guess:
        article = "an" if guess.entity[0][0] in "aeio" else "a"
        premise = f"By {guess.basis.value}, {need.slot.name} identifies {article} {entity}"

    def claim(match_type: MatchType, reason: str, found: Chosen | None = None) -> Evidence:
        return Evidence(
            producer.slug,
            query.consumer.slug,
            need.slot.input,
            match_type,
            confidence_of(match_type, probability),
            reason,
            score,
            input_path=need.slot.path,
            output_path=found.field.path if found else None,
            other_paths=found.rivals if found else (),
            many=found.field.many if found else producer.action.role is Role.LIST,
            entity=entity,
            key=(found and found.field.key) or (need.keys[0] if need.keys else None),
            signals=signals,
            objection=objection or (_ABSENT if is_absent and not is_about_it else ""),
            with_arguments=producer.arguments,
            when=either(each.when for each in query.users) if query.consumer.when else {},
            probability=probability,
        )

    if hints:
        renamed = ", under an older or misspelled name" * hints[0].renamed
        absent = f", but {_ABSENT}" * is_absent
        yield claim("description", f"The description names this tool{renamed}{absent}.")
    if chosen:
        declares = "is taken to have one" if chosen.field.assumed else "declares one"
        reason = f"{premise}, and this tool {declares} at {chosen.field.path}."
        yield claim("schema", reason, chosen)
    wording = next((text for name, text in _CLAIMS.items() if signals[name]), _FALLBACK)
    is_idle = wording is _FALLBACK and probability < _WORTH_A_GUESS
    if is_about_it or not (hints or chosen or is_idle):
        does = _DOES.get(producer.action.role, "returns")
        reason = wording.format(premise=premise, does=does, input=need.slot.name)
        is_ruled = guess and guess.basis is Basis.RULE
        yield claim("targeted" if is_ruled else "context" if need.generic else "heuristic", reason)


def is_itself(query: Query, producer: Profile) -> bool:
    """Called without an optional id, a tool may yield it. It never yields one that it requires."""
    if producer in query.users:
        return query.need.slot.required
    own, other = query.consumer, producer
    is_same_route = bool(own.tool.path) and own.tool.path == other.tool.path
    return is_same_route and own.action.verb == other.action.verb and other.action.role in READERS


def _guess_served(need: InputProfile, producer: Profile) -> Guess | None:
    """Of the entities that an input may identify, the one that this producer is about."""
    if len(need.guesses) < 2:
        return next(iter(need.guesses), None)
    subjects = (*producer.action.subjects, *producer.action.described)
    declared = (entity for field in producer.output.fields for entity in field.entities)
    heads = {each[-1] for each in (*subjects, *declared)}
    return next((each for each in need.guesses if each.entity[-1] in heads), need.guesses[0])
