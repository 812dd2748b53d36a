"""From the evidence for one input to at most three ranked links. Only this module drops a producer.

`sift` needs nothing but the input's own evidence, so it runs beside the matchers. `choose` must
know every tool's effect, since a rule or a trace may cross toolkits.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import zip_longest
from operator import attrgetter
from typing import NamedTuple

from tooldeps.analysis.inputs.need import Nature, Reference
from tooldeps.graph.model import HIGH_CONFIDENCE, Link, Node, Support
from tooldeps.matchers.entity.weights import ACCEPTED, LIKELY, MARGIN, SURE
from tooldeps.matchers.rules.rule_file import Rule
from tooldeps.matchers.rules.rulings import Rulings
from tooldeps.matchers.seam import Evidence

MAX_PRODUCERS = 3
MAX_CONTENDERS = 6  # for one value
_MAX_REJECTED = 12  # pieces of evidence kept for one input
_STANDBY_PLACES = {"creator": 1, "holder": 2}
# What was seen to work outranks a rule, a rule the catalog's text, and that a model's choice.
_AUTHORITY = {"trace": 0, "targeted": 1, "description": 2, "schema": 3, "llm": 4}
_CONFIDENCE, _OUTPUT_PATH, _ENTITY = map(attrgetter, ("confidence", "output_path", "entity"))


class Rejection(NamedTuple):
    evidence: Evidence
    cause: str
    rule: Rule | None = None  # where one is the cause


class Sifted(NamedTuple):
    """One input's evidence, best first."""

    stated: Sequence[Evidence] = ()  # makes a link by itself
    weighed: Sequence[Evidence] = ()  # competes on its score
    standby: Sequence[Evidence] = ()  # takes a place that is left over
    rejected: Sequence[Rejection] = ()

    @property
    def evidence(self) -> list[Evidence]:
        return [*self.stated, *self.weighed, *(each.evidence for each in self.rejected)]


class Decision(NamedTuple):
    links: Sequence[Link] = ()
    kept: Sequence[Evidence] = ()
    rejected: Sequence[Rejection] = ()

    @property
    def runners_up(self) -> dict[str, str]:
        """The dropped producers that no rule and no fact rules out, best first, with the cause."""
        causes: dict[str, str] = {}
        for evidence, cause, rule in self.rejected:
            if not (rule or evidence.objection):
                causes.setdefault(evidence.producer, cause)
        return causes


def sift(
    evidence: Iterable[Evidence],
    references: Sequence[Reference],
    rulings: Rulings,
    *,
    keep_all: bool = False,
) -> Sifted:
    """Apply the rules' bans, then the matchers' objections, and only then any score."""
    values = {reference.path: reference for reference in references}
    stated, rejected = [], []
    weighed: defaultdict[str | None, list[Evidence]] = defaultdict(list)
    for each in sorted(evidence, key=lambda each: (-each.score, each.producer)):
        if rejection := _barred(each, rulings):
            rejected.append(rejection)
        elif each.signals is not None:
            weighed[each.input_path].append(each)
        elif (value := values.get(each.input_path)) and not each.entity:
            # Rules, traces and models name a producer only; a run also needs the entity.
            stated.append(each._replace(entity=value.entity, key=value.key))
        else:
            stated.append(each)
    stated.sort(key=lambda each: _AUTHORITY.get(each.match_type, len(_AUTHORITY)))
    demanding = any(each.required and each.nature is Nature.OPAQUE for each in references)
    contenders, weak = [], []
    standby: list[Evidence] = []
    for path, found in weighed.items():
        places = list(dict.fromkeys(each.producer for each in found))[:MAX_CONTENDERS]
        for each in found:
            if cause := _too_weak(each, values.get(path), demanding, places):
                weak.append(Rejection(each, cause))
            else:
                contenders.append(each)
        standby += _standby(found)
    contenders.sort(key=lambda each: (-each.score, each.producer))
    weak.sort(key=lambda each: -each.evidence.score)
    if not keep_all:
        weak, rejected = weak[:_MAX_REJECTED], rejected[:_MAX_REJECTED]
    return Sifted(stated, contenders, standby, weak + rejected)


def _barred(evidence: Evidence, rulings: Rulings) -> Rejection | None:
    key = (evidence.consumer, evidence.input)
    named = evidence.match_type in ("targeted", "trace") and evidence.signals is None
    if evidence.producer == evidence.consumer:
        evidence = evidence._replace(objection="a tool cannot feed itself")
    elif rule := rulings.ban(key, evidence.input_path, evidence.producer):
        return Rejection(evidence, f"a rule forbids it ({rule.where})", rule)
    elif not named and (rule := rulings.exclusive(key, evidence.input_path)):
        return Rejection(evidence, f"a rule names the only producers ({rule.where})", rule)
    return Rejection(evidence, evidence.objection) if evidence.objection else None


def _too_weak(
    evidence: Evidence, value: Reference | None, demanding: bool, places: Sequence[str]
) -> str:
    # A doubtful producer helps more than none only where the call cannot do without the value.
    least = ACCEPTED if not value or value.required else LIKELY if value.sure else SURE - MARGIN
    if evidence.score < least:
        return f"its score is under {least:.1f}, the least for this input"
    if evidence.producer not in places:
        return f"{MAX_CONTENDERS} others score higher"
    if value and value.path and not value.required:
        if demanding:
            return "three producers cannot cover a whole object, so its required values come first"
        if "role_list" not in (evidence.signals or ()):
            return "an optional value inside an object takes only a lister"
    return ""


def _standby(found: Sequence[Evidence]) -> Iterable[Evidence]:
    for kind, places in _STANDBY_PLACES.items():
        chosen = list(dict.fromkeys(each.producer for each in found if each.standby == kind))
        yield from (each for each in found if each.producer in chosen[:places])


def choose(sifted: Sifted, nodes: Mapping[str, Node]) -> Decision:
    """Fill the three places: stated evidence, the best scores, and then those on standby."""
    chosen = list(dict.fromkeys([*_in_turn(sifted, nodes), *(e.producer for e in sifted.standby)]))
    # The sort is stable, so the order of choice holds among equals.
    kept = sorted(
        chosen[:MAX_PRODUCERS], key=lambda s: (not nodes[s].read_only, nodes[s].deprecated)
    )
    evidence = [*sifted.stated, *sifted.weighed, *sifted.standby]
    crowded = f"an input keeps {MAX_PRODUCERS} producers, and those came first"
    behind = "a better producer is well ahead of it"
    passed_over = [
        Rejection(each, crowded if each.producer in chosen else behind)
        for each in evidence
        if each.producer not in kept
    ]
    return Decision(
        [
            _link([each for each in evidence if each.producer == slug], rank)
            for rank, slug in enumerate(kept, start=1)
        ],
        [each for each in evidence if each.producer in kept],
        [*passed_over, *(each for each in sifted.rejected if each.evidence.producer not in kept)],
    )


def _in_turn(sifted: Sifted, nodes: Mapping[str, Node]) -> list[str]:
    """Take each value of the input in turn, so that a nested input's values all get a producer."""
    by_value: defaultdict[str | None, list[str]] = defaultdict(list)
    doubtful = []
    for each in sifted.stated:
        if each.match_type == "description" and each.confidence < HIGH_CONFIDENCE:
            doubtful.append(each)
        else:
            by_value[each.input_path].append(each.producer)
    best: dict[str | None, float] = {}
    for each in sifted.weighed:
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
