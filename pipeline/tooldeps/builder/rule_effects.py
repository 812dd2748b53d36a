"""What each of a team's own rules did to the graph."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from tooldeps.builder.passes import Inference
from tooldeps.builder.recipe import Recipe
from tooldeps.evidence.rules.applying import apply_rules
from tooldeps.evidence.rules.rule_file import RuleSet
from tooldeps.graph.model import Graph, Link
from tooldeps.graph.selectors import spell_selector
from tooldeps.inference.corrections import choices_of
from tooldeps.inference.decide import choose
from tooldeps.inference.rulings import TOOL_SECTIONS, Rule, Ruling
from tooldeps.inference.survey import survey_toolkit

_MOST_NAMED = 3


class Change(NamedTuple):
    producer: str
    consumer: str
    input: str = ""  # an order has none
    when: str = ""  # the consumer's operation, if it has several

    def to_dict(self) -> dict[str, str]:
        ends = {"from": self.producer, "to": self.consumer, "input": self.input}
        return ends | {"when": self.when} if self.when else ends

    def __str__(self) -> str:
        place = f" [{self.input}]" * bool(self.input) + f" for {self.when}" * bool(self.when)
        return f"{self.producer} -> {self.consumer}{place}"


@dataclass(slots=True)
class RuleEffect:
    rule: str
    added: list[Change] = field(default_factory=list)
    removed: list[Change] = field(default_factory=list)
    resolved: int = 0  # inputs whose resolution it fixes

    def to_dict(self) -> dict[str, Any]:
        changes = {
            "added": [each.to_dict() for each in self.added],
            "removed": [each.to_dict() for each in self.removed],
        }
        return {"rule": self.rule, **changes, "resolved": self.resolved}

    def lines(self) -> Iterator[str]:
        counts = {"added": len(self.added), "removed": len(self.removed), "resolved": self.resolved}
        said = ", ".join(f"{verb} {count:,}" for verb, count in counts.items() if count)
        yield f"Rule {self.rule}: {said or 'added and removed no link'}"
        for sign, changes in (("+", self.added), ("-", self.removed)):
            yield from (f"  {sign} {each}" for each in changes[:_MOST_NAMED])
            if unnamed := len(changes[_MOST_NAMED:]):
                yield f"  {sign} and {unnamed:,} more"


def rule_effects(graph: Graph, rules: RuleSet) -> list[RuleEffect]:
    """Decide the inputs that a team's rules touch once more, without those rules."""
    own = (rule for rule in rules.rules if not rule.bundled and rule.section not in TOOL_SECTIONS)
    effects = {rule: RuleEffect(rule.where) for rule in own}
    if not effects:
        return []
    rulings = apply_rules(RuleSet(tuple(effects)), list(graph.tools.values()))
    for (before, after), rule in rulings.orders.items():
        effects[rule].added.append(Change(before, after))
    bundled = RuleSet(tuple(rule for rule in rules.rules if rule.bundled))
    plain = Inference(graph.tools.values(), Recipe.from_dict(graph.recipe)._replace(rules=bundled))
    keys = sorted({*rulings.inputs, *rulings.corrections})
    touched = {slug for slug, _ in keys}
    for tools in plain.toolkits(touched):
        plain.surveys |= survey_toolkit(plain.context.inquiry(tools, touched))
    for slug, name in keys:
        sifted, applied = plain.surveys[slug].sifted.get(name), rulings.on((slug, name))
        was = _changes(choose(sifted, graph.nodes).links if sifted else (), graph)
        now = _changes(graph.links_into(slug, name), graph)
        for change in sorted(now - was):
            effects[_cause(applied, change.producer, "add")].added.append(change)
        for change in sorted(was - now):
            effects[_cause(applied, change.producer, "forbid")].removed.append(change)
        for ruling in applied:
            effects[ruling.rule].resolved += ruling.rule.section == "resolutions"
    return list(effects.values())


def _changes(links: Sequence[Link], graph: Graph) -> set[Change]:
    """One for each operation that a link serves."""
    return {
        Change(link.producer, link.consumer, link.input, spell_selector(when))
        for link in links
        for when in choices_of(link, graph.nodes[link.consumer]) or [{}]
    }


def _cause(applied: list[Ruling], producer: str, section: str) -> Rule:
    """The rule that names the producer, or else one that made room for it or crowded it out."""
    naming = (r for r in applied if r.rule.section == section and r.covers(r.path, producer))
    others = (ruling for ruling in applied if ruling.rule.section != section)
    return (next(naming, None) or next(others, applied[0])).rule
