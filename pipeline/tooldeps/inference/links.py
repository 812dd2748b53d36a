"""Puts the evidence for a chosen producer together as one link."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from operator import attrgetter

from tooldeps.catalog import MatchType
from tooldeps.graph.model import HIGH_CONFIDENCE, Link, Selector, Support, either
from tooldeps.inference.seam import RULE_CONFIDENCE, Evidence

LIKELY, SURE = 0.7, 0.9  # the probabilities at which confidence steps up
_TIERS = {
    "description": (0.65, 0.95, 0.95),
    "schema": (0.65, 0.75, 0.9),
    "targeted": (RULE_CONFIDENCE,) * 3,
    "heuristic": (0.6, 0.7, 0.8),
    "context": (0.6, 0.7, 0.8),
}
# Stated evidence is not fitted: what was seen or ruled is taken as nearly sure.
_STATED, _STATED_WITH_DOUBT = 0.98, 0.85
_STATING = ("targeted", "schema")
_STEPS = 20
_CONFIDENCE, _ARGUMENTS = attrgetter("confidence"), attrgetter("with_arguments")
_OUTPUT_PATH, _ENTITY = attrgetter("output_path"), attrgetter("entity")


def confidence_of(match_type: MatchType, probability: float) -> float:
    return _TIERS[match_type][(probability >= LIKELY) + (probability >= SURE)]


def _probability_of(evidence: Evidence) -> float:
    if evidence.probability is not None:
        return evidence.probability
    return _STATED if evidence.confidence >= HIGH_CONFIDENCE else _STATED_WITH_DOUBT


def stepped(probability: float) -> float:
    """Finer steps would claim more than the fit knows, and move whenever a rival's text does."""
    return min(max(round(probability * _STEPS) / _STEPS, 0.01), 0.99)


def link_of(
    chosen: Evidence, evidence: Sequence[Evidence], when: Selector, *, rank: int = 0
) -> Link:
    """The most confident matcher speaks for the link, and the others support it."""
    own = [each for each in evidence if each.producer == chosen.producer]
    own = [each for each in own if each.input_path == chosen.input_path]
    # A rule names a tool; which of its operations is meant is for the other evidence to say.
    arguments: Selector = next(filter(None, map(_ARGUMENTS, (chosen, *own))), {})
    own = [each for each in own if each.with_arguments in ({}, arguments)]
    lead = max(own, key=_CONFIDENCE)
    located = next(filter(_OUTPUT_PATH, own), None)
    named = lead if lead.entity else next(filter(_ENTITY, own), lead)
    others = {each.match_type: each for each in reversed(own) if each.match_type != lead.match_type}
    return Link(
        producer=lead.producer,
        consumer=lead.consumer,
        input=lead.input,
        rank=rank,
        confidence=lead.confidence,
        match_type=lead.match_type,
        reason=lead.reason,
        input_path=lead.input_path,
        output_path=located.output_path if located else None,
        many=(located or named).many,
        entity=named.entity,
        key=named.key,
        support=tuple(
            Support(each.match_type, each.confidence, each.reason)
            for _, each in sorted(others.items())
        ),
        probability=stepped(max(map(_probability_of, own))),
        other_paths=_rivals(located, own) if located else (),
        with_arguments=arguments,
        when=when,
        observed=bool(located.observed if located else lead.observed),
        stated=bool(located and not located.signals and located.match_type in _STATING),
    )


def _rivals(located: Evidence, evidence: Sequence[Evidence]) -> tuple[str, ...]:
    """A model's field is a guess too, so an inferred one that differs stays beside it."""
    others = evidence if located.match_type == "llm" else [located]
    paths = (path for each in others for path in (each.output_path, *each.other_paths) if path)
    return tuple(path for path in dict.fromkeys(paths) if path != located.output_path)


def merged(links: Iterable[Link]) -> list[Link]:
    """Operations that take the same value from the same call share one link."""
    found: dict[tuple[object, ...], Link] = {}
    for link in links:
        key = (link.producer, str(link.with_arguments), link.input_path, link.output_path)
        known = found.get(key)
        found[key] = replace(known, when=either((known.when, link.when))) if known else link
    return list(found.values())
