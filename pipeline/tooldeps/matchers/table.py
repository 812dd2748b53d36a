"""The matchers of a build."""

from collections.abc import Iterator
from dataclasses import replace
from pkgutil import resolve_name

from tooldeps.catalog import Catalog
from tooldeps.matchers.declared_links import link_evidence
from tooldeps.matchers.entity.match import entity_evidence
from tooldeps.matchers.rules.rulings import rule_evidence
from tooldeps.matchers.seam import DocumentMatcher, Evidence, Inquiry, Matcher


def given_evidence(inquiry: Inquiry) -> Iterator[Evidence]:
    """What was gathered outside the catalog: from recorded calls, documents or a model."""
    for consumer in inquiry.tools:
        yield from inquiry.given.get(consumer.slug, ())


MATCHERS: tuple[Matcher, ...] = (
    given_evidence,
    rule_evidence,
    link_evidence,
    entity_evidence,
)
IN_ORDER = (entity_evidence,)  # those that finish with each consumer before the next
# Modules with a `MATCHER`, which is a `DocumentMatcher`.
DOCUMENT_MATCHERS = ("arazzo",)


def _document_matchers() -> list[DocumentMatcher]:
    return [resolve_name(f"{__package__}.{module}:MATCHER") for module in DOCUMENT_MATCHERS]


def is_claimed(document: object) -> bool:
    return any(matcher.claims(document) for matcher in _document_matchers())


def match_attachments(catalog: Catalog) -> tuple[list[Evidence], Catalog]:
    """What the claimed documents state, and the catalog with the warnings about them."""
    evidence: list[Evidence] = []
    warnings: set[str] = set()
    for matcher in _document_matchers():
        if claimed := [each for each in catalog.attachments if matcher.claims(each.value)]:
            evidence += matcher.match(claimed, catalog, warnings.add)
    return evidence, replace(catalog, warnings=(*catalog.warnings, *sorted(warnings)))
