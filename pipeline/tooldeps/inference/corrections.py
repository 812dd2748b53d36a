"""Exact rules. They apply after an input's producers are chosen, so they change no other link."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from tooldeps.graph.model import Link, Node, Selector, either, selects
from tooldeps.graph.selectors import each_choice, example_of
from tooldeps.inference.decide import MAX_PRODUCERS, Decision, Rejection, ranked
from tooldeps.inference.links import link_of
from tooldeps.inference.rulings import InputKey, Rule, Ruling, Rulings
from tooldeps.inference.stated import evidence_of


def corrected(
    made: Decision, key: InputKey, rulings: Rulings, nodes: Mapping[str, Node]
) -> Decision:
    corrections = rulings.corrections.get(key, ())
    if not corrections:
        return made
    dropped = [each.evidence for each in made.rejected if not each.evidence.objection]
    added = [
        each
        for ruling in corrections
        for each in evidence_of(ruling, key)
        if not rulings.ban(key, each.input_path, each.producer)
    ]
    new = [link_of(each, [each, *dropped], each.when) for each in added]
    links = [*new, *made.links]
    evidence = [*added, *made.kept]
    causes: dict[str, Rule] = {}
    for ruling in (each for each in corrections if each.rule.removes or each.rule.only):
        causes |= {link.producer: ruling.rule for link in links if _bars(ruling, link)}
        links = [left for link in links for left in _without(link, ruling, nodes[key[0]])]
    kept = [*dict.fromkeys(link.producer for link in links)][:MAX_PRODUCERS]
    gone = [
        Rejection(each, f"a rule forbids it ({rule.where})", rule)
        if (rule := causes.get(each.producer))
        else Rejection(each, f"an input keeps {MAX_PRODUCERS} producers, and those came first")
        for each in evidence
        if each.producer not in kept
    ]
    return made._replace(
        links=ranked(_distinct([link for link in links if link.producer in kept]), nodes),
        kept=[each for each in evidence if each.producer in kept],
        rejected=[*gone, *(each for each in made.rejected if each.evidence.producer not in kept)],
    )


def _bars(ruling: Ruling, link: Link) -> bool:
    is_named = ruling.covers(link.input_path, link.producer)
    return ruling.covers(link.input_path) and not is_named if ruling.rule.only else is_named


def _without(link: Link, ruling: Ruling, consumer: Node) -> list[Link]:
    """What is left of a link: all of it, nothing, or the link for its other operations."""
    if not _bars(ruling, link):
        return [link]
    if not ruling.rule.when:
        return []
    served = choices_of(link, consumer)
    left = [each for each in served if not selects(ruling.rule.selector, example_of(each))]
    return [link] if left == served else [replace(link, when=either(left))] * bool(left)


def choices_of(link: Link, consumer: Node) -> list[Selector]:
    """Each single operation that a link serves."""
    every = (each for operation in consumer.operations for each in each_choice(operation.when))
    return [each for each in every if selects(link.when, example_of(each))]


def _distinct(links: Sequence[Link]) -> list[Link]:
    """A rule may add a link that inference has since found."""
    keys = [(k.producer, k.input_path, k.with_arguments, k.when) for k in links]
    return [link for place, link in enumerate(links) if keys[place] not in keys[:place]]
