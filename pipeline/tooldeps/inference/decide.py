"""Chooses up to three producers for an input from its evidence.

`sift` needs nothing but the input's own evidence, so it runs beside the matchers. `choose` must
know every tool's effect, since a rule or a trace may cross toolkits.
"""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import zip_longest
from typing import NamedTuple

from tooldeps.catalog import Resolution
from tooldeps.graph.model import Link, Node
from tooldeps.inference.inputs.profile import Reference
from tooldeps.inference.links import link_of, merged
from tooldeps.inference.reconcile import reconciled
from tooldeps.inference.rulings import Rule, Rulings
from tooldeps.inference.seam import ANY_PRODUCER, Evidence
from tooldeps.support.grouping import grouped

MAX_PRODUCERS = 3
# The least probability of a link:
FIRST = 0.55  # for a value's first producer
FIRST_IF_PLAIN = 0.38  # the same where a text, a declared field or its name points to it
FIRST_IF_OPTIONAL = 0.36
FURTHER = 0.85  # for another
WITH_MERIT = 0.5  # for another that offers what those before it do not
DECIDING_SIGNALS = (  # all that this module reads
    *("required", "by_id", "own_hint_in_tool", "foreign_qualifiers"),
    *("any_entity_in_subject", "likely_entity_in_subject", "further_needs"),
)
_MAX_REJECTED = 12  # pieces of evidence kept for one input
# What was seen to work outranks a rule, a rule the catalog's own links, and those a model's choice.
_AUTHORITY = {"trace": 0, "targeted": 1, "description": 2, "schema": 3, "llm": 4}
_UNLIKELY = "it is too unlikely to be right"


class Rejection(NamedTuple):
    evidence: Evidence
    cause: str
    rule: Rule | None = None  # where one is the cause


class Sifted(NamedTuple):
    """One input's evidence, best first."""

    stated: Sequence[Evidence] = ()  # makes a link by itself
    weighed: Sequence[Evidence] = ()  # competes on its probability
    rejected: Sequence[Rejection] = ()
    vetoes: Sequence[Evidence] = ()  # a model's word against inferred links

    @property
    def evidence(self) -> list[Evidence]:
        return [*self.stated, *self.weighed, *(each.evidence for each in self.rejected)]


class Decision(NamedTuple):
    links: Sequence[Link] = ()
    kept: Sequence[Evidence] = ()
    rejected: Sequence[Rejection] = ()
    resolution: Resolution | None = None  # as a model gave it, for the whole input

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
    stated, weighed, weak, rejected, vetoes = [], [], [], [], []
    for each in sorted(reconciled(evidence), key=lambda each: (-each.score, each.producer)):
        if each.against:
            vetoes.append(each)
        elif rejection := _barred(each, rulings):
            rejected.append(rejection)
        elif each.signals is not None and (each.probability or 0) < FIRST_IF_OPTIONAL:
            weak.append(Rejection(each, _UNLIKELY))
        elif each.signals is not None:
            weighed.append(each)
        elif value := values.get(each.input_path):
            # Rules and traces name a producer only; a run also needs the entity.
            stated.append(
                each._replace(entity=each.entity or value.entity, key=each.key or value.key)
            )
        else:
            stated.append(each)
    stated.sort(key=_authority)
    if not keep_all:
        weak, rejected = weak[:_MAX_REJECTED], rejected[:_MAX_REJECTED]
    return Sifted(stated, weighed, weak + rejected, vetoes)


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


def _barred(evidence: Evidence, rulings: Rulings) -> Rejection | None:
    key = (evidence.consumer, evidence.input)
    named = evidence.match_type in ("targeted", "trace") and evidence.signals is None
    is_checked = evidence.with_arguments or evidence.signals or evidence.match_type == "llm"
    if evidence.producer == evidence.consumer and not is_checked:
        evidence = evidence._replace(objection=evidence.objection or "a tool cannot feed itself")
    elif rule := rulings.ban(key, evidence.input_path, evidence.producer):
        return Rejection(evidence, f"a rule forbids it ({rule.where})", rule)
    elif not named and (rule := rulings.exclusive(key, evidence.input_path)):
        return Rejection(evidence, f"a rule names the only producers ({rule.where})", rule)
    return Rejection(evidence, evidence.objection) if evidence.objection else None


def choose(sifted: Sifted, nodes: Mapping[str, Node]) -> Decision:
    """Decide for each of the consumer's operations, and give the three places to each in turn."""
    evidence = [*sifted.stated, *sifted.weighed]
    selectors = {str(each.when): each.when for each in evidence if each.when} or {"": {}}
    vetoes = {(each.producer, each.input_path): each.reason for each in sifted.vetoes}

    def veto(each: Evidence) -> str:
        """A model may overrule any guess, but nothing that a rule, a call or the catalog states."""
        if each.signals is None or each.match_type == "targeted":
            return ""
        return vetoes.get((each.producer, each.input_path)) or vetoes.get(
            (ANY_PRODUCER, each.input_path), ""
        )

    choices = []
    for when in selectors.values():
        own = [each for each in evidence if not each.when or each.when == when]
        by_value = grouped((each.input_path, each) for each in own).values()
        # Vetoes come last, or a weaker guess, which no model saw, would take the place.
        picked = [[e for e in _for_one_value(one, nodes) if not veto(e)] for one in by_value]
        choices.append([(each, own, when) for each in _in_turn(picked)])
    turns = [choice for turn in zip_longest(*choices) for choice in turn if choice]
    chosen = list(dict.fromkeys(lead.producer for lead, _, _ in turns))
    kept = chosen[:MAX_PRODUCERS]
    picks = (choice for choice in turns if choice[0].producer in kept)
    links = merged(link_of(*choice, rank=rank) for rank, choice in enumerate(picks, 1))

    def cause(each: Evidence) -> str:
        if each.producer in chosen:
            return f"an input keeps {MAX_PRODUCERS} producers, and those came first"
        return veto(each) or ("a likelier or plainer producer is kept" if kept else _UNLIKELY)

    return Decision(
        ranked(links, nodes),
        [each for each in evidence if each.producer in kept],
        [
            *(Rejection(each, cause(each)) for each in evidence if each.producer not in kept),
            *(each for each in sifted.rejected if each.evidence.producer not in kept),
        ],
        next(
            (each.resolution for each in sifted.vetoes if each.resolution and not each.input_path),
            None,
        ),
    )


def _for_one_value(evidence: Sequence[Evidence], nodes: Mapping[str, Node]) -> list[Evidence]:
    """Stated evidence leads. A doubtful link is kept only where there is no other."""

    def reads(each: Evidence) -> bool:
        node = nodes[each.producer]
        return node.reads(each.with_arguments) and not node.operation.startswith("POST")

    def is_current_read(each: Evidence) -> bool:
        return reads(each) and not nodes[each.producer].deprecated

    chosen: dict[str, Evidence] = {}
    for each in (each for each in evidence if each.producer not in chosen):
        if each.signals is None:
            least = 0.0
        elif not chosen:
            if any(_gives_way(each, other) and is_current_read(other) for other in evidence):
                continue
            declares = any(e.output_path for e in evidence if e.producer == each.producer)
            least = _least_alone(each.signals, is_told=declares or each.match_type == "description")
        elif nodes[each.producer].deprecated and any(map(is_current_read, chosen.values())):
            continue
        else:
            is_read = reads(each)
            rivals = [other for other in chosen.values() if not is_read or reads(other)]
            least = _least_beside(rivals, each, is_read=is_read)
        if (each.probability or 0) >= least:
            chosen[each.producer] = each
    return list(chosen.values())


def _least_alone(signals: Mapping[str, float], *, is_told: bool) -> float:
    """The probability that a first producer must have."""
    if not signals.get("required"):
        return FIRST_IF_OPTIONAL
    is_named = signals.get("by_id") and signals.get("likely_entity_in_subject")
    return FIRST_IF_PLAIN if is_told or is_named else FIRST


def _least_beside(rivals: Sequence[Evidence], evidence: Evidence, *, is_read: bool) -> float:
    """The probability that a further producer must have."""
    if not rivals or (evidence.signals or {}).get("own_hint_in_tool"):
        return WITH_MERIT  # it spares a write, or the text names it
    if _is_narrower(evidence, rivals[0]):
        return math.inf
    return WITH_MERIT if is_read and _is_plainer(evidence, rivals) else FURTHER


def _gives_way(evidence: Evidence, other: Evidence) -> bool:
    """A narrower list may score best by needing less, yet it lacks records that a sure one has."""
    own, others = evidence.signals or {}, other.signals or {}
    is_sure = (other.probability or 0) >= FURTHER and bool(others.get("any_entity_in_subject"))
    return is_sure and not own.get("own_hint_in_tool") and _is_narrower(evidence, other)


def _is_narrower(evidence: Evidence, best: Evidence) -> bool:
    """As `list_archived_tickets` is beside `list_tickets`."""
    own, other = evidence.signals or {}, best.signals
    if other is None or not own.get("any_entity_in_subject"):
        return False
    return own.get("foreign_qualifiers", 0) > other.get("foreign_qualifiers", 0)


def _is_plainer(evidence: Evidence, rivals: Sequence[Evidence]) -> bool:
    """Whether it alone is named for the entity and needs nothing that the consumer lacks."""

    def is_plain(each: Evidence) -> bool:
        signals = each.signals or {}
        return bool(signals.get("any_entity_in_subject")) and not signals.get("further_needs")

    return is_plain(evidence) and not any(each.signals is None or is_plain(each) for each in rivals)


def _in_turn(by_value: Sequence[Sequence[Evidence]]) -> list[Evidence]:
    """Take each value of the input in turn, so that a nested input's values all get a producer."""
    first: dict[str, Evidence] = {}
    for each in (each for turn in zip_longest(*by_value) for each in turn if each):
        first.setdefault(each.producer, each)
    return list(first.values())


def ranked(links: Sequence[Link], nodes: Mapping[str, Node]) -> list[Link]:
    """Likely links come first, and among them reads. Otherwise the order of choice holds."""

    def order(link: Link) -> tuple[bool, ...]:
        node = nodes[link.producer]
        reads = node.reads(link.with_arguments)
        is_post = reads and node.operation.startswith("POST")  # the less sure kind of read
        return not link.is_likely, not reads, node.deprecated, is_post

    places = enumerate(sorted(links, key=order), 1)
    return [link if link.rank == rank else replace(link, rank=rank) for rank, link in places]
