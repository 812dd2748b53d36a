"""A scored candidate as evidence: which matchers speak for it, and in what words."""

from collections.abc import Iterator, Mapping

from tooldeps.graph.model import either
from tooldeps.inference.entity.echo import ECHO, echoes
from tooldeps.inference.entity.facets import Query
from tooldeps.inference.entity.fields import choose_field
from tooldeps.inference.inputs.profile import Basis, Guess, InputProfile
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
    "source_in_name": "The text of {input} says where it comes from, and this tool is named so.",
    "source_in_verb": "The text of {input} says that a call like this one returns it.",
    "tool_in_tool": "Another call of the same tool yields {input}.",
    "likely_entity_in_returns": "{premise}, which this tool's description says that it returns.",
    "any_entity_in_text": "{premise}, which this tool's description speaks of.",
    "name_in_text": "This tool's description speaks of {input}.",
    "tool_in_mention": "This tool's description names the tool that needs {input}.",
    "mention_in_tool": "The description names this tool.",
    "text_in_text": "This tool's description has words that describe {input}.",
    "tool_name_in_name": "This tool is about the same things, and may yield {input}.",
}
_FALLBACK = "No tool is named for {input}, and this one is the likeliest to yield it."
_WORTH_A_GUESS = 0.25
_NAMED_FOR_IT = ("any_entity_in_subject", "likely_entity_in_described", "route_in_route")
WORDING_SIGNALS = (*_CLAIMS, "hint_in_tool")  # all that this module reads


def evidence_for(
    query: Query, producer: Profile, score: float, probability: float, signals: Mapping[str, float]
) -> Iterator[Evidence]:
    """A hint, a declared field and a fitting name are three pieces of evidence with one score."""
    need = query.need
    if is_itself(query, producer):
        return
    guess = _guess_served(need, producer)
    is_ruled = guess and guess.basis is Basis.RULE
    base = Evidence(
        producer=producer.slug,
        consumer=query.consumer.slug,
        input=need.slot.input,
        match_type="targeted" if is_ruled else "context" if need.generic else "heuristic",
        confidence=0.0,  # it follows from the probability
        reason="",
        score=score,
        probability=probability,
        input_path=need.slot.path,
        many=producer.action.role is Role.LIST,
        entity=" ".join(guess.entity) if guess else None,
        key=need.keys[0] if need.keys else None,
        signals=signals,
        objection=ECHO if echoes(producer, need, guess) else "",
        with_arguments=producer.arguments,
        when=either(each.when for each in query.users),
    )
    premise = f"{need.slot.name} points at something"
    if guess:
        article = "an" if guess.entity[0][0] in "aeio" else "a"
        premise = f"By {guess.basis.value}, {need.slot.name} identifies {article} {base.entity}"
    is_about_it = any(map(signals.get, (*_NAMED_FOR_IT, "hint_in_tool", "source_in_name")))
    chosen = choose_field(producer, need, guess, is_about_it=is_about_it)
    hint = next(
        (h for h in query.hints if h.producer.slug == producer.slug and not h.against), None
    )
    if producer.output.complete and not (chosen or is_about_it or base.objection):
        base = base._replace(objection="its declared result has no such field")
    if hint:
        reason = "The description names this tool"
        reason += ", under an older or misspelled name" if hint.renamed else ""
        is_absent = producer.output.complete and not chosen
        reason += ", but its declared result has no such field" if is_absent else ""
        # The catalog then contradicts itself, so the hint has even odds at best.
        odds = min(probability, 0.5) if is_absent else probability
        base = base._replace(probability=odds, score=min(score, 0) if is_absent else score)
        yield base._replace(match_type="description", reason=f"{reason}.")
    if chosen:
        field = chosen.field
        declares = "is taken to have one" if field.assumed else "declares one"
        yield base._replace(
            match_type="schema",
            reason=f"{premise}, and this tool {declares} at {field.path}.",
            output_path=field.path,
            other_paths=chosen.rivals,
            many=field.many,
            key=field.key or base.key,
        )
    claim = next((text for name, text in _CLAIMS.items() if signals[name]), _FALLBACK)
    is_idle = claim is _FALLBACK and probability < _WORTH_A_GUESS
    if is_about_it or not (hint or chosen or is_idle):
        does = _DOES.get(producer.action.role, "returns")
        yield base._replace(reason=claim.format(premise=premise, does=does, input=need.slot.name))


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
    named = {subject[-1] for subject in (*producer.action.subjects, *producer.action.described)}
    declared = {entity[-1] for field in producer.output.fields for entity in field.entities}
    served = (g for heads in (named, declared) for g in need.guesses if g.entity[-1] in heads)
    return next(served, need.guesses[0])
