"""What rules say of one catalog, and the matcher that gives their `add` entries as evidence."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from tooldeps.analysis.inputs.slots import Slot
from tooldeps.analysis.profiles import Alias
from tooldeps.catalog import Tool
from tooldeps.language.words import terms
from tooldeps.matchers.rules.rule_file import ANY, Rule, RuleSet
from tooldeps.matchers.rules.targets import Finder
from tooldeps.matchers.seam import RULE_CONFIDENCE, Evidence, InputKey, Inquiry


class Ruling(NamedTuple):
    """One rule, as it applies to one input."""

    rule: Rule
    path: str | None  # of a nested value; None for the whole input
    producers: tuple[str, ...] | None  # None for all

    def covers(self, path: str | None, producer: str | None = None) -> bool:
        inside = self.path is None or f"{path}.".startswith((f"{self.path}.", f"{self.path}["))
        return inside and (producer is None or self.producers is None or producer in self.producers)


@dataclass(slots=True)
class Rulings:
    inputs: dict[InputKey, list[Ruling]] = field(default_factory=dict)  # in the rules' order
    orders: dict[tuple[str, str], Rule] = field(default_factory=dict)  # by (before, after)
    aliases: dict[str, list[Alias]] = field(default_factory=dict)
    services: dict[str, str] = field(default_factory=dict)
    stale: list[str] = field(default_factory=list)

    def ban(self, key: InputKey, path: str | None, producer: str) -> Rule | None:
        for ruling in self.inputs.get(key, ()):
            if ruling.rule.section == "forbid" and ruling.covers(path, producer):
                return ruling.rule
        rule = self.resolution(key, path)
        return rule if rule and rule.value == "user" else None

    def banned(self, key: InputKey, path: str | None) -> list[str]:
        """The producers that `forbid` rules name for a value."""
        rulings = (each for each in self.inputs.get(key, ()) if each.rule.section == "forbid")
        return [slug for each in rulings if each.covers(path) for slug in each.producers or ()]

    def settle(self, key: InputKey, path: str | None) -> bool:
        """Whether rules leave a value no inferred producer at all."""
        rule = self.resolution(key, path)
        return bool((rule and rule.value == "user") or self.exclusive(key, path))

    def resolution(self, key: InputKey, path: str | None = None) -> Rule | None:
        for ruling in self.inputs.get(key, ()):
            if ruling.rule.section == "resolutions" and ruling.covers(path):
                return ruling.rule
        return None

    def exclusive(self, key: InputKey, path: str | None = None) -> Rule | None:
        """The `add` with `only`, which shuts out inferred producers and later rules."""
        for ruling in self.inputs.get(key, ()):
            if ruling.rule.only and ruling.covers(path):
                return ruling.rule
        return None


def rule_evidence(inquiry: Inquiry) -> Iterator[Evidence]:
    for consumer in inquiry.tools:
        for name in consumer.inputs:
            for order, ruling in enumerate(inquiry.rulings.inputs.get((consumer.slug, name), ())):
                rule, producers = ruling.rule, ruling.producers or ()
                for position, producer in enumerate(producers if rule.section == "add" else ()):
                    yield Evidence(
                        producer=producer,
                        consumer=consumer.slug,
                        input=name,
                        match_type="targeted",
                        confidence=RULE_CONFIDENCE,
                        reason=rule.reason or "A rule names this tool.",
                        score=-order - position / len(producers),
                        input_path=ruling.path,
                        output_path=rule.output_path,
                        many="[*]" in rule.output_path if rule.output_path else None,
                    )


def apply_rules(rules: RuleSet, tools: Sequence[Tool]) -> Rulings:
    rulings = Rulings()
    by_reach = defaultdict(list)
    for tool in tools:
        for reach in ((t, s) for t in (None, tool.toolkit) for s in (None, tool.source)):
            by_reach[reach].append(tool)
    finders = {reach: Finder(by_reach[reach]) for reach in {_reach(rule) for rule in rules.rules}}
    for rule in rules.rules:
        finder = finders[_reach(rule)]
        if not finder.is_empty:
            fault = _apply(rule, finder, rulings)
        else:
            fault = not rule.bundled and f"no tool is of {' '.join(filter(None, _reach(rule)))}"
        if fault:
            rulings.stale.append(f"{rule.origin}: {fault}")
    return rulings


def _reach(rule: Rule) -> tuple[str | None, str | None]:
    return rule.toolkit, rule.source


def _apply(rule: Rule, finder: Finder, rulings: Rulings) -> str | bool:
    """Record what one rule says, and return what it failed to match."""
    if rule.section == "services":
        tools = finder.tools(rule.tools)
        for tool in tools:
            rulings.services.setdefault(tool.slug, rule.value)
        return not tools and _no_tool(rule.tools)
    producers = finder.tools(rule.producers) if rule.producers != ANY else None
    named = (name for name in (*rule.producers, *rule.tools) if name != "*")
    unknown = _no_tool([name for name in named if not finder.tools((name,))])
    if rule.section == "order":
        for after in finder.tools(rule.tools):
            for before in (each for each in producers or () if each is not after):
                rulings.orders.setdefault((before.slug, after.slug), rule)
        return unknown
    targets = list(finder.inputs(rule))
    for tool, slot in targets:
        _rule_on(rule, producers, tool, slot, rulings)
    lacking = f"no tool {', '.join(rule.tools)} has an input {', '.join(rule.inputs)}"
    return unknown or (not targets and lacking)


def _rule_on(
    rule: Rule, producers: list[Tool] | None, tool: Tool, slot: Slot, rulings: Rulings
) -> None:
    key = (tool.slug, slot.input)
    if rule.section == "aliases":
        alias = Alias(slot, terms(rule.value) or (rule.value,))
        rulings.aliases.setdefault(tool.slug, []).append(alias)
    elif rule.section == "add":
        # A rule for every tool must not make a tool that requires the value its producer.
        named = tool.slug in rule.tools
        others = (each for each in producers or () if each is not tool)
        producers = [each for each in others if named or slot.name not in each.required]
        overruled = rule.bundled and rulings.resolution(key, slot.path)
        if overruled or not producers or rulings.exclusive(key, slot.path):
            return
    slugs = None if producers is None else tuple(each.slug for each in producers)
    rulings.inputs.setdefault(key, []).append(Ruling(rule, slot.path, slugs))


def _no_tool(patterns: Sequence[str]) -> str:
    return f"no tool matches {', '.join(patterns)}" if patterns else ""
