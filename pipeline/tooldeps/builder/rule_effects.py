"""What each of a team's own rules did to the graph."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from tooldeps.builder.passes import Inference
from tooldeps.builder.recipe import Recipe
from tooldeps.evidence.rules.applying import apply_rules
from tooldeps.evidence.rules.rule_file import RuleSet
from tooldeps.graph.model import Graph
from tooldeps.inference.decide import choose
from tooldeps.inference.rulings import TOOL_SECTIONS, Rule, Ruling
from tooldeps.inference.survey import survey_toolkit

_MOST_NAMED = 3
Change = tuple[str, str, str]  # a producer, a consumer, and the input, which an order lacks


@dataclass(slots=True)
class RuleEffect:
    rule: str
    added: list[Change] = field(default_factory=list)
    removed: list[Change] = field(default_factory=list)
    resolved: int = 0  # inputs whose resolution it fixes

    def to_dict(self) -> dict[str, Any]:
        def records(changes: list[Change]) -> list[dict[str, str]]:
            return [dict(zip(("from", "to", "input"), each, strict=True)) for each in changes]

        changes = {"added": records(self.added), "removed": records(self.removed)}
        return {"rule": self.rule, **changes, "resolved": self.resolved}

    def lines(self) -> Iterator[str]:
        counts = {"added": len(self.added), "removed": len(self.removed), "resolved": self.resolved}
        said = ", ".join(f"{verb} {count:,}" for verb, count in counts.items() if count)
        yield f"Rule {self.rule}: {said or 'changed no link'}"
        for sign, changes in (("+", self.added), ("-", self.removed)):
            for producer, consumer, name in changes[:_MOST_NAMED]:
                yield f"  {sign} {producer} -> {consumer}" + (f" [{name}]" if name else "")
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
        effects[rule].added.append((before, after, ""))
    bundled = RuleSet(tuple(rule for rule in rules.rules if rule.bundled))
    plain = Inference(graph.tools.values(), Recipe.from_dict(graph.recipe)._replace(rules=bundled))
    touched = {slug for slug, _ in rulings.inputs}
    for tools in plain.toolkits(touched):
        plain.surveys |= survey_toolkit(plain.context.inquiry(tools, touched))
    for (slug, name), applied in sorted(rulings.inputs.items()):
        sifted = plain.surveys[slug].sifted.get(name)
        was = {link.producer for link in choose(sifted, graph.nodes).links} if sifted else set()
        now = {link.producer for link in graph.links_into(slug, name)}
        for producer in sorted(now - was):
            effects[_cause(applied, producer, "add")].added.append((producer, slug, name))
        for producer in sorted(was - now):
            effects[_cause(applied, producer, "forbid")].removed.append((producer, slug, name))
        for ruling in applied:
            effects[ruling.rule].resolved += ruling.rule.section == "resolutions"
    return list(effects.values())


def _cause(applied: list[Ruling], producer: str, section: str) -> Rule:
    """The rule that names the producer, or else one that made room for it or crowded it out."""
    naming = (r for r in applied if r.rule.section == section and r.covers(r.path, producer))
    others = (ruling for ruling in applied if ruling.rule.section != section)
    return (next(naming, None) or next(others, applied[0])).rule
