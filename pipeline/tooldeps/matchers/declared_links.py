"""The schema matcher: declared output fields, and the links that a catalog states itself."""

from collections.abc import Iterator

from tooldeps.analysis.inputs.need import Need
from tooldeps.analysis.profiles import Profile, Toolkit
from tooldeps.catalog import Evidence
from tooldeps.matchers.entity.candidates import Candidate
from tooldeps.matchers.entity.weights import LIKELY, SURE
from tooldeps.matchers.entity.wording import names_entity

CONFIDENCE = 0.9


def field_evidence(consumer: Profile, need: Need, candidate: Candidate) -> Evidence | None:
    field = candidate.field
    if field is None:
        return None
    # The field is a fact, but that its entity is the input's is still an inference.
    strength = candidate.strength
    return Evidence(
        producer=candidate.producer.slug,
        consumer=consumer.slug,
        input=need.slot.input,
        match_type="schema",
        confidence=CONFIDENCE if strength >= SURE else 0.75 if strength >= LIKELY else 0.65,
        reason=f"{names_entity(need, candidate)}, and this tool declares one at {field.path}.",
        score=candidate.score,
        input_path=need.slot.path,
        output_path=field.path,
        many=field.many,
        entity=" ".join(candidate.guess.entity),
        key=field.key or None,
    )


def link_evidence(toolkit: Toolkit) -> Iterator[Evidence]:
    tools = {profile.tool.local_name: profile.tool for profile in toolkit.profiles}
    for producer in toolkit.profiles:
        for link in producer.tool.links if producer.can_produce else ():
            consumer = tools.get(link.target)
            if consumer and link.input in consumer.inputs:
                yield Evidence(
                    producer=producer.slug,
                    consumer=consumer.slug,
                    input=link.input,
                    match_type="schema",
                    confidence=CONFIDENCE,
                    reason=f"The catalog links {link.output_path} of this tool to {link.input}.",
                    output_path=link.output_path,
                    many="[*]" in link.output_path,
                )
