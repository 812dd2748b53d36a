"""Turns the evidence for one input into at most three ranked links. Only this decides edges."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import zip_longest
from operator import attrgetter

from tooldeps.catalog import Evidence
from tooldeps.graph.model import HIGH_CONFIDENCE, Link, Node, Support
from tooldeps.matchers.entity.weights import LIKELY, MARGIN, SURE

MAX_PRODUCERS = 3
# What was seen to work outranks a rule, a rule the catalog's text, and that a model's choice.
_AUTHORITY = {"trace": 0, "targeted": 1, "description": 2, "schema": 3, "llm": 4}
_CONFIDENCE, _OUTPUT_PATH, _ENTITY = map(attrgetter, ("confidence", "output_path", "entity"))


@dataclass(slots=True)
class Claims:
    """All evidence for one input."""

    stated: list[Evidence] = field(default_factory=list)  # makes a link by itself
    inferred: list[Evidence] = field(default_factory=list)  # competes on its score
    spare: list[Evidence] = field(default_factory=list)  # takes a place that is left over


def merge_input(claims: Claims, nodes: Mapping[str, Node], *, exclusive: bool) -> list[Link]:
    """With `exclusive`, only the producers that rules name are kept."""
    stated = sorted(claims.stated, key=lambda e: (_AUTHORITY[e.match_type], -e.score, e.producer))
    inferred = sorted(claims.inferred, key=lambda each: (-each.score, each.producer))
    if exclusive:
        chosen = [each.producer for each in stated if each.match_type in ("targeted", "trace")]
    else:
        chosen = _choose(stated, inferred, nodes)
        chosen += [each.producer for each in claims.spare]
    kept = list(dict.fromkeys(chosen))[:MAX_PRODUCERS]
    # The sort is stable, so the order of choice holds among equals.
    kept.sort(key=lambda slug: (not nodes[slug].read_only, nodes[slug].deprecated))
    evidence = [*stated, *inferred, *claims.spare]
    return [
        _link([each for each in evidence if each.producer == slug], rank)
        for rank, slug in enumerate(kept, start=1)
    ]


def _choose(
    stated: Sequence[Evidence], inferred: Sequence[Evidence], nodes: Mapping[str, Node]
) -> list[str]:
    """Take each value of the input in turn, so that a nested input's values all get a producer."""
    by_value: defaultdict[str | None, list[str]] = defaultdict(list)
    doubtful = []
    for each in stated:
        if each.match_type == "description" and each.confidence < HIGH_CONFIDENCE:
            doubtful.append(each)
        else:
            by_value[each.input_path].append(each.producer)
    best: dict[str | None, float] = {}
    for each in inferred:
        chosen = by_value[each.input_path]
        close = each.score >= max(SURE, best.setdefault(each.input_path, each.score) - MARGIN)
        # Nobody should have to write in order to look something up.
        first_lookup = (
            each.score >= LIKELY
            and nodes[each.producer].read_only
            and not any(nodes[slug].read_only and not nodes[slug].deprecated for slug in chosen)
        )
        if not chosen or close or first_lookup:
            chosen.append(each.producer)
    for each in doubtful:
        by_value[each.input_path].append(each.producer)
    turns = zip_longest(*(dict.fromkeys(producers) for producers in by_value.values()))
    return [slug for turn in turns for slug in turn if slug is not None]


def _link(evidence: list[Evidence], rank: int) -> Link:
    """The most confident matcher speaks for the link, and the others support it."""
    same_value = [each for each in evidence if each.input_path == evidence[0].input_path]
    lead = max(same_value, key=_CONFIDENCE)
    located = next(filter(_OUTPUT_PATH, same_value), None)
    named = lead if lead.entity else next(filter(_ENTITY, same_value), lead)
    others = {each.match_type: each for each in reversed(evidence)}
    others.pop(lead.match_type)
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
    )
