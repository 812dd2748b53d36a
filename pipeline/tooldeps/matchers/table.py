"""The matchers of a build."""

from collections.abc import Iterator

from tooldeps.matchers.declared_links import link_evidence
from tooldeps.matchers.description.hints import description_evidence
from tooldeps.matchers.entity.match import entity_evidence
from tooldeps.matchers.rules.rulings import rule_evidence
from tooldeps.matchers.seam import Evidence, Inquiry, Matcher


def given_evidence(inquiry: Inquiry) -> Iterator[Evidence]:
    """What was gathered outside the catalog: from recorded calls, or from a model."""
    for consumer in inquiry.consumers:
        yield from inquiry.given.get(consumer.slug, ())


MATCHERS: tuple[Matcher, ...] = (
    given_evidence,
    rule_evidence,
    description_evidence,
    link_evidence,
    entity_evidence,
)
