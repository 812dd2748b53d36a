"""The links that a catalog states itself, as an OpenAPI response does."""

from collections.abc import Iterator

from tooldeps.matchers.seam import Evidence, Inquiry

CONFIDENCE = 0.9


def link_evidence(inquiry: Inquiry) -> Iterator[Evidence]:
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
                    many="[*]" in link.output_path,
                    objection="" if producer.can_produce else "it deletes or destroys",
                )
