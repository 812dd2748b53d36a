"""Documents among the sources that hold evidence and no tools, such as Arazzo workflows."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from pkgutil import resolve_name
from typing import Any, NamedTuple

from tooldeps.catalog import Attachment, Catalog
from tooldeps.inference.seam import Evidence

# Modules with a `MATCHER`, which is a `DocumentMatcher`.
DOCUMENT_MATCHERS = ("arazzo",)


class DocumentMatcher(NamedTuple):
    """A matcher that claims documents among the sources, and reads them once for all toolkits.

    Its evidence arrives as `Inquiry.given`. A build keeps that for `why`, and never the document,
    which may hold credentials.
    """

    claims: Callable[[Any], bool]
    # Takes the documents that it claimed, and a function to warn with.
    match: Callable[[Sequence[Attachment], Catalog, Callable[[str], None]], Iterable[Evidence]]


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
