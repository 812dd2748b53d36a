"""Matchers that pass on what somebody stated: a rule, a real call, or the catalog's own links."""

import json
from collections.abc import Iterator

from tooldeps.inference.rulings import InputKey, Ruling
from tooldeps.inference.seam import RULE_CONFIDENCE, Evidence, Inquiry

CONFIDENCE = 0.9


def given_evidence(inquiry: Inquiry) -> Iterator[Evidence]:
    """What was gathered outside the catalog: from recorded calls, documents or a model."""
    for consumer in inquiry.tools:
        yield from inquiry.given.get(consumer.slug, ())


def rule_evidence(inquiry: Inquiry) -> Iterator[Evidence]:
    for consumer in inquiry.tools:
        for name in consumer.inputs:
            for order, ruling in enumerate(inquiry.rulings.inputs.get((consumer.slug, name), ())):
                yield from evidence_of(ruling, (consumer.slug, name), order)


def evidence_of(ruling: Ruling, key: InputKey, order: int = 0) -> Iterator[Evidence]:
    rule, producers = ruling.rule, ruling.producers or ()
    for position, producer in enumerate(producers if rule.section == "add" else ()):
        yield Evidence(
            producer,
            *key,
            match_type="targeted",
            confidence=RULE_CONFIDENCE,
            reason=rule.reason or "A rule names this tool.",
            score=-order - position / len(producers),
            input_path=ruling.path,
            output_path=rule.output_path,
            many="[*]" in rule.output_path if rule.output_path else None,
            with_arguments=json.loads(rule.arguments),
            when=rule.selector,
        )


def link_evidence(inquiry: Inquiry) -> Iterator[Evidence]:
    """The links that a catalog states itself, as an OpenAPI response does."""
    consumers = {tool.local_name: tool for tool in inquiry.tools}
    for producer in inquiry.toolkit.profiles:
        for link in producer.tool.links:
            consumer = consumers.get(link.target)
            if consumer and link.input in consumer.inputs:
                yield Evidence(
                    producer=producer.slug,
                    consumer=consumer.slug,
                    input=link.input,
                    match_type="schema",
                    confidence=CONFIDENCE,
                    reason=f"The catalog links {link.output_path} of this tool to {link.input}.",
                    output_path=link.output_path,
                    input_path=link.input_path,
                    with_arguments={k: v for k, v in link.arguments if k in producer.tool.inputs},
                    many="[*]" in link.output_path,
                    objection="" if producer.can_produce else "it deletes or destroys",
                )
