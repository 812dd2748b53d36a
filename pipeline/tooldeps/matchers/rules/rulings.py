"""The targeted matcher: applies rules to a catalog, and reports those that match nothing."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from tooldeps.catalog import Evidence, Tool
from tooldeps.language.words import Phrase, terms
from tooldeps.matchers.entity.wording import RULE_CONFIDENCE
from tooldeps.matchers.rules.rule_file import ANY, Rule, RuleSet, matching

InputKey = tuple[str, str]  # a tool's slug and one of its top-level inputs


@dataclass(slots=True)
class Rulings:
    """What the rules say of one catalog."""

    evidence: list[Evidence] = field(default_factory=list)
    exclusive: set[InputKey] = field(default_factory=set)  # take no producer but the rules' own
    forbidden: dict[InputKey, set[str] | None] = field(default_factory=dict)  # None forbids all
    orders: dict[tuple[str, str], str] = field(default_factory=dict)  # (before, after) -> reason
    aliases: dict[InputKey, Phrase] = field(default_factory=dict)
    resolutions: dict[InputKey, Rule] = field(default_factory=dict)
    services: dict[str, str] = field(default_factory=dict)
    stale: list[str] = field(default_factory=list)

    def allows(self, evidence: Evidence) -> bool:
        banned = self.forbidden.get((evidence.consumer, evidence.input), ())
        return banned is not None and evidence.producer not in banned


def apply_rules(rules: RuleSet, tools: Sequence[Tool]) -> Rulings:
    rulings = Rulings()
    finders: dict[tuple[str | None, str | None], _Finder] = {}
    for order, rule in enumerate(rules.rules):
        reach = (rule.toolkit, rule.source)
        if reach not in finders:
            finders[reach] = _Finder(
                [
                    t
                    for t in tools
                    if rule.toolkit in (None, t.toolkit) and rule.source in (None, t.source)
                ]
            )
        if finders[reach].is_empty:
            if not rule.bundled:
                rulings.stale.append(
                    f"{rule.origin}: no tool is of {' '.join(filter(None, reach))}"
                )
        elif fault := _apply(rule, order, finders[reach], rulings):
            rulings.stale.append(f"{rule.origin}: {fault}")
    return rulings


class _Finder:
    def __init__(self, tools: Sequence[Tool]) -> None:
        self._tools = {tool.slug: tool for tool in tools}
        self.is_empty = not tools
        self._takers: defaultdict[str, list[str]] = defaultdict(list)
        for tool in tools:
            for name in tool.inputs:
                self._takers[name].append(tool.slug)

    def tools(self, patterns: tuple[str, ...]) -> list[Tool]:
        """In the order of the patterns, which is the order of preference."""
        found: dict[str, Tool] = {}
        for pattern in patterns:
            if pattern in self._tools:
                found[pattern] = self._tools[pattern]
            elif "*" in pattern:
                # Looking for the longest literal part first spares most of the matching.
                part = max(pattern.split("*"), key=len)
                likely = [slug for slug in self._tools if part in slug]
                found |= {slug: self._tools[slug] for slug in matching((pattern,), likely)}
        return list(found.values())

    def inputs(self, rule: Rule) -> Iterator[tuple[Tool, str]]:
        wild = any("*" in pattern for pattern in rule.inputs)
        for name in matching(rule.inputs, self._takers) if wild else rule.inputs:
            for slug in matching(rule.tools, self._takers.get(name, ())):
                yield self._tools[slug], name


def _apply(rule: Rule, order: int, finder: _Finder, rulings: Rulings) -> str | None:
    """Record what one rule says, and return what it failed to match."""
    if rule.section == "services":
        tools = finder.tools(rule.tools)
        for tool in tools:
            rulings.services.setdefault(tool.slug, rule.value)
        return None if tools else _no_tool(rule.tools)
    producers = finder.tools(rule.producers) if rule.producers != ANY else []
    named = (name for name in (*rule.producers, *rule.tools) if name != "*")
    unknown = tuple(name for name in named if not finder.tools((name,)))
    if rule.section == "order":
        followers = finder.tools(rule.tools)
        for before, after in ((b, a) for b in producers for a in followers if a is not b):
            reason = rule.reason or "A rule says that this tool runs first."
            rulings.orders.setdefault((before.slug, after.slug), reason)
        return _no_tool(unknown) if unknown else None
    targets = list(finder.inputs(rule))
    for tool, name in targets:
        key = (tool.slug, name)
        if rule.section == "add":
            _add(rule, order, producers, tool, name, rulings)
        elif rule.section == "forbid":
            banned = rulings.forbidden.setdefault(key, set())
            if banned is not None and rule.producers != ANY:
                banned.update(producer.slug for producer in producers)
            else:
                rulings.forbidden[key] = None
        elif rule.section == "aliases":
            rulings.aliases.setdefault(key, terms(rule.value) or (rule.value,))
        else:
            rulings.resolutions.setdefault(key, rule)
    if unknown:
        return _no_tool(unknown)
    if not targets:
        return f"no tool {', '.join(rule.tools)} has an input {', '.join(rule.inputs)}"
    return None


def _add(
    rule: Rule, order: int, producers: list[Tool], consumer: Tool, name: str, rulings: Rulings
) -> None:
    key = (consumer.slug, name)
    if key in rulings.exclusive or (rule.bundled and key in rulings.resolutions):
        return
    # A rule for every tool must not make a tool that requires the value its producer.
    named = consumer.slug in rule.tools
    usable = [p for p in producers if p is not consumer and (named or name not in p.required)]
    if usable and rule.only:
        rulings.exclusive.add(key)
    for position, producer in enumerate(usable):
        rulings.evidence.append(
            Evidence(
                producer=producer.slug,
                consumer=consumer.slug,
                input=name,
                match_type="targeted",
                confidence=RULE_CONFIDENCE,
                reason=rule.reason or "A rule names this tool.",
                score=-order - position / len(usable),
                output_path=rule.output_path,
                many="[*]" in rule.output_path if rule.output_path else None,
            )
        )


def _no_tool(patterns: tuple[str, ...]) -> str:
    return f"no tool matches {', '.join(patterns)}"
