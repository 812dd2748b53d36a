"""The matchers of a build."""

from tooldeps.inference.entity.match import entity_evidence
from tooldeps.inference.seam import Matcher
from tooldeps.inference.stated import given_evidence, link_evidence, rule_evidence

MATCHERS: tuple[Matcher, ...] = (
    given_evidence,
    rule_evidence,
    link_evidence,
    entity_evidence,
)
IN_ORDER = (entity_evidence,)  # those that finish with each consumer before the next
