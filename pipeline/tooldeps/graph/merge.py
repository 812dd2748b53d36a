"""Turns the evidence for one input into at most three ranked links. Only this decides edges."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import zip_longest

from tooldeps.graph.model import HIGH_CONFIDENCE, Link, Node, Support
from tooldeps.matchers.weights import MARGIN, SURE
from tooldeps.model import Evidence

MAX_PRODUCERS = 3
# What was seen to work outranks a rule, a rule the catalog's text, and that a model's choice.
_AUTHORITY = {"trace": 0, "targeted": 1, "description": 2, "schema": 3, "llm": 4}


def merge_input(
    stated: Sequence[Evidence],
    inferred: Sequence[Evidence],
    nodes: Mapping[str, Node],
    *,
    exclusive: bool = False,
) -> list[Link]:
    """`stated` evidence makes a link by itself; `inferred` evidence competes on its score."""
    if exclusive:
        chosen = [each.producer for each in _by_authority(stated) if each.match_type == "targeted"]
    else:
        chosen = _choose(stated, inferred)
    # The sort is stable, so the order of choice holds among equals.
    ranked = sorted(
        dict.fromkeys(chosen), key=lambda slug: (not nodes[slug].read_only, nodes[slug].deprecated)
    )
    evidence = [*_by_authority(stated), *sorted(inferred, key=lambda each: -each.score)]
    return [
        _link([each for each in evidence if each.producer == slug], rank)
        for rank, slug in enumerate(ranked[:MAX_PRODUCERS], start=1)
    ]


def _by_authority(stated: Sequence[Evidence]) -> list[Evidence]:
    return sorted(stated, key=lambda e: (_AUTHORITY[e.match_type], -e.score, e.producer))


def _choose(stated: Sequence[Evidence], inferred: Sequence[Evidence]) -> list[str]:
    """Take each value of the input in turn, so that a nested input's values all get a producer."""
    firm = [e for e in stated if e.confidence >= HIGH_CONFIDENCE or e.match_type != "description"]
    doubtful = [each for each in stated if each not in firm]
    by_value: defaultdict[str, list[str]] = defaultdict(list)
    for each in _by_authority(firm):
        by_value[each.input_path or ""].append(each.producer)
    settled = set(by_value)
    best: dict[str, float] = {}
    for each in sorted(inferred, key=lambda each: (-each.score, each.producer)):
        value = each.input_path or ""
        leads = value not in best and value not in settled
        close = each.score >= best.setdefault(value, each.score) - MARGIN
        if leads or (close and each.score >= SURE):
            by_value[value].append(each.producer)
    for each in _by_authority(doubtful):
        by_value[each.input_path or ""].append(each.producer)
    turns = zip_longest(*(dict.fromkeys(producers) for producers in by_value.values()))
    return [slug for turn in turns for slug in turn if slug is not None]


def _link(evidence: list[Evidence], rank: int) -> Link:
    """The most confident matcher speaks for the link, and the others support it."""
    same_value = [each for each in evidence if each.input_path == evidence[0].input_path]
    lead = max(same_value, key=lambda each: each.confidence)
    located = next((each for each in same_value if each.output_path), None)
    named = next((each for each in (lead, *same_value) if each.entity), lead)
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
