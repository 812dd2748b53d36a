"""Applying rules to one catalog."""

import json
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import product
from typing import Any

from tooldeps.catalog import Effect, Tool
from tooldeps.evidence.rules.rule_file import RuleSet
from tooldeps.evidence.rules.targets import Finder
from tooldeps.inference.inputs.parameters import Parameter
from tooldeps.inference.profiles import Alias, RuledEffect
from tooldeps.inference.rulings import ANY, TOOL_SECTIONS, Rule, Ruling, Rulings
from tooldeps.language.words import terms
from tooldeps.schemas.keywords import allowed_values
from tooldeps.schemas.paths import compiled


def apply_rules(rules: RuleSet, tools: Sequence[Tool]) -> Rulings:
    rulings = Rulings()
    by_reach = defaultdict(list)
    for tool in tools:
        for reach in product((None, tool.toolkit), (None, tool.source)):
            by_reach[reach].append(tool)
    finders = {reach: Finder(by_reach[reach]) for reach in {_reach(rule) for rule in rules.rules}}
    for rule in rules.rules:
        finder = finders[_reach(rule)]
        if not finder.is_empty:
            fault = _broken_path(rule) or _apply(rule, finder, rulings)
        else:
            fault = not rule.bundled and f"no tool is of {' '.join(filter(None, _reach(rule)))}"
        if fault:
            rulings.stale.append(f"{rule.origin}: {fault}")
    return rulings


def _reach(rule: Rule) -> tuple[str | None, str | None]:
    return rule.toolkit, rule.source


def _apply(rule: Rule, finder: Finder, rulings: Rulings) -> str | bool:
    """Record what one rule says, and return what it failed to match."""
    if rule.section in TOOL_SECTIONS:
        tools = finder.tools(rule.tools)
        faults = [_rule_on_tool(rule, tool, rulings) for tool in tools]
        return _no_tool(rule.tools) if not tools else all(faults) and faults[0]
    producers = finder.tools(rule.producers) if rule.producers != ANY else None
    named = (name for name in (*rule.producers, *rule.tools) if name != "*")
    unknown = _no_tool([name for name in named if not finder.tools((name,))])
    if rule.section == "order":
        for after in finder.tools(rule.tools):
            for before in (each for each in producers or () if each is not after):
                rulings.orders.setdefault((before.slug, after.slug), rule)
        return unknown
    for producer in producers or ():
        given = [*json.loads(rule.arguments).items(), *((name, None) for name in rule.requires)]
        if fault := _misfit(producer, given):
            return fault
        if rule.requires:
            rulings.requires.setdefault(producer.slug, []).extend(rule.requires)
    targets = list(finder.inputs(rule))
    for tool in (tool for tool, _ in targets if tool.slug in rule.tools):
        if fault := _misfit(tool, rule.when):
            return fault
    for tool, slot in targets:
        _rule_on(rule, producers, tool, slot, rulings)
    lacking = f"no tool {', '.join(rule.tools)} has an input {', '.join(rule.inputs)}"
    return unknown or (not targets and lacking)


def _misfit(tool: Tool, arguments: Iterable[tuple[str, Any]]) -> str:
    """An input or a choice that a rule names, and the tool lacks."""
    for name, value in arguments:
        if name not in tool.inputs and name.partition(".")[0] not in tool.inputs:
            return f"{tool.slug} has no input {name}"
        choices = allowed_values(tool.inputs.get(name, {}))
        if choices and value is not None and value not in choices:
            return f"{tool.slug} has no {name} {value!r}"
    return ""


def _broken_path(rule: Rule) -> str:
    for path in (rule.output_path or "", *(value for _, value in rule.paging)):
        try:
            if path.startswith("$") and not rule.bundled:  # the parser is slow to import
                compiled(path)
        except ValueError as error:
            return str(error)
    return ""


def _rule_on_tool(rule: Rule, tool: Tool, rulings: Rulings) -> str:
    paging = dict(rule.paging)
    named = [(paging[key], None) for key in ("cursor", "offset", "page") if key in paging]
    if fault := _misfit(tool, [*named, *rule.when]):
        return fault
    if rule.section == "services":
        rulings.services.setdefault(tool.slug, rule.value)
    elif rule.section == "paging":
        rulings.paging.setdefault(tool.slug, paging)
    else:
        effect = Effect.UNKNOWN if rule.value == "write" else Effect(rule.value)
        rulings.effects.setdefault(tool.slug, []).append(RuledEffect(effect, rule.selector))
    return ""


def _rule_on(
    rule: Rule, producers: list[Tool] | None, tool: Tool, slot: Parameter, rulings: Rulings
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
    by_input = rulings.corrections if rule.is_correction else rulings.inputs
    by_input.setdefault(key, []).append(Ruling(rule, slot.path, slugs))


def _no_tool(patterns: Sequence[str]) -> str:
    return f"no tool matches {', '.join(patterns)}" if patterns else ""
