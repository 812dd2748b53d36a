"""Applies what real calls confirmed or refuted to the other matchers' evidence."""

from collections.abc import Iterable, Sequence

from tooldeps.graph.model import selects
from tooldeps.graph.selectors import example_of
from tooldeps.inference.seam import Evidence
from tooldeps.results.result_fields import is_plain, layout_of


def reconciled(evidence: Iterable[Evidence]) -> Sequence[Evidence]:
    """A refutation becomes an objection to each claim that rests on the refuted field."""
    found = list(evidence)
    if not any(each.match_type == "trace" for each in found):
        return found
    claims = [each for each in found if each.match_type != "trace"]
    seen = [_placed(each, claims) for each in found if each.match_type == "trace"]
    return [*(_told(each, seen) for each in seen), *(_met(each, claims, seen) for each in claims)]


def _placed(seen: Evidence, claims: Sequence[Evidence]) -> Evidence:
    """Operations that read an input alike share what one showed, and inference breaks ties."""
    if seen.when:
        call = example_of(seen.when)
        alike = (each.when for each in claims if each.when and selects(each.when, call))
        seen = seen._replace(when=next(alike, seen.when))
    scores = [each.score for each in claims if each.signals and _is_about(seen, each)]
    favour = max(scores) / (1 + abs(max(scores))) if scores else -1
    return seen._replace(score=seen.score + seen.confidence + favour / 100)


def _told(one: Evidence, seen: Sequence[Evidence]) -> Evidence:
    """A link that was corrected names the field that failed."""
    failed = [e.output_path for e in seen if e.objection and e.output_path and _is_about(e, one)]
    if one.objection or not failed:
        return one
    return one._replace(reason=f"{one.reason} {' and '.join(failed)} did not work.")


def _met(claim: Evidence, claims: Sequence[Evidence], seen: Sequence[Evidence]) -> Evidence:
    about = [each for each in seen if _is_about(each, claim)]
    is_ruled = claim.match_type == "targeted" and claim.signals is None  # a team's last word
    if not about or is_ruled or not all(each.objection for each in about):
        return claim
    paths = {_field(each) for each in claims if _is_about(about[0], each)} - {None}
    if paths <= set(map(_field, about)):
        return claim._replace(objection=about[0].objection)
    return claim


def _is_about(seen: Evidence, claim: Evidence) -> bool:
    return (
        (seen.producer, seen.input_path) == (claim.producer, claim.input_path)
        and claim.with_arguments in ({}, seen.with_arguments)
        and (not seen.when or claim.when in ({}, seen.when))
    )


def _field(evidence: Evidence) -> object:
    path = evidence.output_path
    return layout_of(path) if path and is_plain(path) else path
