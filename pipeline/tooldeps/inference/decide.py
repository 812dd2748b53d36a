"""From the evidence for one input to at most three producers. Only this module drops a producer.

`sift` needs nothing but the input's own evidence, so it runs beside the matchers. `choose` must
know every tool's effect, since a rule or a trace may cross toolkits.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import zip_longest
from typing import NamedTuple

from tooldeps.graph.model import Link, Node
from tooldeps.inference.entity.weights import (
    INDIRECT_READS,
    probability_of,
    stakes_of,
    standings_of,
)
from tooldeps.inference.inputs.profile import Nature, Reference
from tooldeps.inference.links import LIKELY, link_of, merged, stated_probability, tiered
from tooldeps.inference.reconcile import reconciled
from tooldeps.inference.rulings import Rule, Rulings
from tooldeps.inference.seam import Evidence

MAX_PRODUCERS = 3
MAX_CONTENDERS = 8  # for one value
WORTH = 0.97  # the least probability of a link that adds nothing but a choice
PLAUSIBLE = 0.2  # the least of any link, and enough for a read that spares a write
_TIED_CHANCE, _TIED_SCORE = 0.85, 0.4
_PLAUSIBLE_UNNAMED = 0.5  # for a read that is not named for the entity
_OF_ANOTHER_THING = INDIRECT_READS | {"oauth_disjoint"}
_RESCUED = 0.6  # links fail together, as where the input is no reference, so a second helps less
_MAX_REJECTED = 12  # pieces of evidence kept for one input
# Places, and the least probability, for the sound producers that the best one would crowd out.
_STANDBY = {
    "hinted": (3, 0.85),
    "twin": (3, 0.5),
    "lister": (2, 0.8),
    "creator": (1, 0.85),
    "holder": (2, 0.55),
}
# What was seen to work outranks a rule, a rule the catalog's own links, and those a model's choice.
_AUTHORITY = {"trace": 0, "targeted": 1, "description": 2, "schema": 3, "llm": 4}
_UNLIKELY = "it is too unlikely to be right"

Call = tuple[str, str]  # a producer, and the arguments that pick its operation


class Rejection(NamedTuple):
    evidence: Evidence
    cause: str
    rule: Rule | None = None  # where one is the cause


class Sifted(NamedTuple):
    """One input's evidence, best first."""

    stated: Sequence[Evidence] = ()  # makes a link by itself
    weighed: Sequence[Evidence] = ()  # competes on its probability
    rejected: Sequence[Rejection] = ()
    vetoes: Sequence[Evidence] = ()  # a model's word against a weak link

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
    stated, rejected, vetoes = [], [], []
    weighed: defaultdict[tuple[str | None, str], list[Evidence]] = defaultdict(list)
    for each in sorted(reconciled(evidence), key=lambda each: (-each.score, each.producer)):
        if each.against:
            vetoes.append(each)
        elif rejection := _barred(each, rulings):
            rejected.append(rejection)
        elif each.signals is not None:
            weighed[each.input_path, str(each.when)].append(each)
        elif (value := values.get(each.input_path)) and not each.entity:
            # Rules, traces and models name a producer only; a run also needs the entity.
            stated.append(each._replace(entity=value.entity, key=value.key))
        else:
            stated.append(each)
    stated.sort(key=_authority)
    demanding = any(each.required and each.nature is Nature.OPAQUE for each in references)
    contenders, weak = [], []
    for found in weighed.values():
        for each, place, standing in standings(found):
            each = each._replace(probability=probability_of(standing))
            if cause := _too_weak(each, place, demanding):
                weak.append(Rejection(each, cause))
            else:
                contenders.append(tiered(each))
    contenders.sort(key=lambda each: (-each.score, each.producer))
    weak.sort(key=lambda each: -each.evidence.score)
    if not keep_all:
        weak, rejected = weak[:_MAX_REJECTED], rejected[:_MAX_REJECTED]
    return Sifted(stated, contenders, weak + rejected, vetoes)


def with_more(known: Sifted, added: Sifted) -> Sifted:
    """Join stated evidence to what was sifted earlier, whose standings it does not alter."""
    earlier = known.evidence
    claims = reconciled([*earlier, *added.stated])[len(earlier) :]
    refuted = (Rejection(each, each.objection) for each in claims if each.objection)
    return Sifted(
        sorted((*known.stated, *(each for each in claims if not each.objection)), key=_authority),
        known.weighed,
        (*known.rejected, *added.rejected, *refuted),
        (*known.vetoes, *added.vetoes),
    )


def _authority(evidence: Evidence) -> int:
    return _AUTHORITY.get(evidence.match_type, len(_AUTHORITY))


def is_rejectable(evidence: Evidence) -> bool:
    """A model may reject a weak guess, but nothing that a rule, a call or the catalog states."""
    guessed = evidence.signals is not None and evidence.match_type != "targeted"
    return guessed and (evidence.probability or 0) < LIKELY


def _barred(evidence: Evidence, rulings: Rulings) -> Rejection | None:
    key = (evidence.consumer, evidence.input)
    named = evidence.match_type in ("targeted", "trace") and evidence.signals is None
    if evidence.producer == evidence.consumer and not (evidence.with_arguments or evidence.signals):
        evidence = evidence._replace(objection=evidence.objection or "a tool cannot feed itself")
    elif rule := rulings.ban(key, evidence.input_path, evidence.producer):
        return Rejection(evidence, f"a rule forbids it ({rule.where})", rule)
    elif not named and (rule := rulings.exclusive(key, evidence.input_path)):
        return Rejection(evidence, f"a rule names the only producers ({rule.where})", rule)
    return Rejection(evidence, evidence.objection) if evidence.objection else None


def _call(evidence: Evidence) -> Call:
    return evidence.producer, str(evidence.with_arguments or "")


def standings(found: Sequence[Evidence]) -> Iterator[tuple[Evidence, int, dict[str, float]]]:
    """One value's evidence, best first, with the place and the standing of its candidate."""
    calls = {_call(each): (each.score, each.signals or {}) for each in found}
    placed = dict(zip(calls, enumerate(standings_of(list(calls.values()))), strict=True))
    return ((each, *placed[_call(each)]) for each in found)


def _too_weak(evidence: Evidence, place: int, demanding: bool) -> str:
    if (evidence.probability or 0) < PLAUSIBLE:
        return _UNLIKELY
    if place >= MAX_CONTENDERS and not evidence.standby:
        return f"{MAX_CONTENDERS} others score higher"
    if demanding and evidence.input_path and "input_optional" in (evidence.signals or ()):
        return "three producers cannot cover a whole object, so its required values come first"
    return ""


def choose(sifted: Sifted, nodes: Mapping[str, Node]) -> Decision:
    """Decide for each of the consumer's operations, and give the three places to each in turn."""
    evidence = [*sifted.stated, *sifted.weighed]
    selectors = {str(each.when): each.when for each in evidence if each.when} or {"": {}}
    vetoes = {(each.producer, each.input_path): each.reason for each in sifted.vetoes}

    def veto(each: Evidence) -> str:
        return vetoes.get((each.producer, each.input_path), "") if is_rejectable(each) else ""

    choices = []
    for when in selectors.values():
        stated, weighed = (
            [each for each in part if not each.when or each.when == when]
            for part in (sifted.stated, sifted.weighed)
        )
        # Vetoes come last, or a weaker guess, which no model saw, would take the place.
        by_value = _by_value(stated, weighed, nodes)
        picked = _in_turn([[each for each in one if not veto(each)] for one in by_value])
        choices.append([(each, [*stated, *weighed], when) for each in picked])
    turns = [choice for turn in zip_longest(*choices) for choice in turn if choice]
    chosen = list(dict.fromkeys(lead.producer for lead, _, _ in turns))
    kept = chosen[:MAX_PRODUCERS]
    links = merged(link_of(*choice) for choice in turns if choice[0].producer in kept)

    def cause(each: Evidence) -> str:
        if each.producer in chosen:
            return f"an input keeps {MAX_PRODUCERS} producers, and those came first"
        return veto(each) or ("a better producer is well ahead of it" if kept else _UNLIKELY)

    return Decision(
        _ranked(links, nodes),
        [each for each in evidence if each.producer in kept],
        [
            *(Rejection(each, cause(each)) for each in evidence if each.producer not in kept),
            *(each for each in sifted.rejected if each.evidence.producer not in kept),
        ],
    )


def _by_value(
    stated: Sequence[Evidence], weighed: Sequence[Evidence], nodes: Mapping[str, Node]
) -> list[list[Evidence]]:
    paths = dict.fromkeys(each.input_path for each in (*stated, *weighed))
    return [
        _for_one_value(
            [each for each in stated if each.input_path == path],
            [each for each in weighed if each.input_path == path],
            nodes,
        )
        for path in paths
    ]


def _for_one_value(
    stated: Sequence[Evidence], weighed: Sequence[Evidence], nodes: Mapping[str, Node]
) -> list[Evidence]:
    """Keep a link while it is worth its risk: a doubtful one helps only where no other does."""

    def reads(each: Evidence) -> bool:
        return nodes[each.producer].reads(each.with_arguments)

    def looks_up(each: Evidence) -> bool:
        return reads(each) and not nodes[each.producer].deprecated

    chosen: dict[str, Evidence] = {}
    unserved = 1.0  # the chance that every link so far is wrong
    for each in stated:
        chosen.setdefault(each.producer, each)
        unserved = min(unserved, 1 - stated_probability(each))
    for each in weighed:
        chance = each.probability or 0
        worthwhile = chance * (1 + stakes_of(each.signals or {}) * unserved) >= WORTH
        # Between near equals, the caller knows better than we do which one it can use.
        tied = chosen and chance >= _TIED_CHANCE and each.score >= weighed[0].score - _TIED_SCORE
        if (worthwhile or tied) and each.producer not in chosen:
            chosen[each.producer] = each
            unserved *= (1 - chance) * _RESCUED
    # Nobody should have to write in order to look something up.
    started = any("starts_family" in (each.signals or ()) for each in chosen.values())
    lookup = next((e for e in weighed if looks_up(e) and _is_plausible(e, started)), None)
    if chosen and lookup and not any(map(looks_up, chosen.values())):
        chosen = {lookup.producer: lookup} | {
            k: v for k, v in chosen.items() if k != lookup.producer or v in stated
        }
    for kind, (places, least) in _STANDBY.items():
        sound = (e for e in weighed if e.standby == kind and (e.probability or 0) >= least)
        for producer, each in list({e.producer: e for e in sound}.items())[:places]:
            chosen.setdefault(producer, each)
    return list(chosen.values())


def _is_plausible(read: Evidence, started: bool) -> bool:
    """A read that is named for the entity, or declares it, has the benefit of the doubt.

    Not so beside the call that starts the work: a handle is not there to be looked up before it.
    """
    unnamed = started or not _OF_ANOTHER_THING.isdisjoint(read.signals or ())
    return (read.probability or 0) >= (_PLAUSIBLE_UNNAMED if unnamed else PLAUSIBLE)


def _in_turn(by_value: Sequence[Sequence[Evidence]]) -> list[Evidence]:
    """Take each value of the input in turn, so that a nested input's values all get a producer."""
    first: dict[str, Evidence] = {}
    for each in (each for turn in zip_longest(*by_value) for each in turn if each):
        first.setdefault(each.producer, each)
    return list(first.values())


def _ranked(links: Sequence[Link], nodes: Mapping[str, Node]) -> list[Link]:
    """Reads come first. The sort is stable, so the order of choice holds among equals."""

    def order(link: Link) -> tuple[bool, bool]:
        node = nodes[link.producer]
        return not node.reads(link.with_arguments), node.deprecated

    return [replace(link, rank=rank) for rank, link in enumerate(sorted(links, key=order), 1)]
