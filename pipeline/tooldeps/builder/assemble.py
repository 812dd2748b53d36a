"""Runs the matchers over a catalog and assembles their evidence into a graph."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence

from tooldeps.analysis.inputs.need import Nature
from tooldeps.builder.decide import Claims, merge_input
from tooldeps.builder.preconditions import resolve_input
from tooldeps.builder.workers import read_toolkits
from tooldeps.catalog import Effect, Evidence, Tool
from tooldeps.graph.model import (
    MEDIUM_CONFIDENCE,
    Graph,
    Input,
    InputGroup,
    Link,
    Node,
    Ordering,
    Precondition,
)
from tooldeps.matchers.entity.wording import RULE_CONFIDENCE
from tooldeps.matchers.llm.question import ModelQuestion
from tooldeps.matchers.llm.shortlist import RelatedTools
from tooldeps.matchers.rules.rule_file import RuleSet
from tooldeps.matchers.rules.rulings import InputKey, Rulings, apply_rules
from tooldeps.matchers.toolkit_pass import SHORTLIST, ToolFindings

_MAX_TITLE = 120


def build_graph(
    tools: Sequence[Tool],
    *,
    rules: RuleSet | None = None,
    observed: Iterable[Evidence] = (),
    ask: Callable[[Sequence[ModelQuestion]], Iterable[Evidence]] | None = None,
    progress: Callable[[int], None] | None = None,
) -> Graph:
    """`observed` comes from recorded calls, and `ask` puts the open inputs to a model."""
    by_slug = {tool.slug: tool for tool in sorted(tools, key=lambda tool: tool.slug)}
    toolkits = defaultdict(list)
    for tool in by_slug.values():
        toolkits[tool.toolkit].append(tool)
    rulings = apply_rules(rules or RuleSet(), list(by_slug.values()))
    readings: dict[str, ToolFindings] = {}
    nodes: dict[str, Node] = {}
    ledger = _Ledger(nodes, rulings)
    for finished in read_toolkits(list(toolkits.values()), rulings.aliases):
        readings |= finished
        for slug, reading in finished.items():
            nodes[slug] = _node(by_slug[slug], reading, rulings)
            ledger.enter(reading.stated, reading.inferred, reading.spare)
        if progress:
            progress(len(finished))
    ledger.enter(_with_entities([*rulings.evidence, *observed], readings))
    if ask:
        answers = ask(list(_open_questions(by_slug, readings, ledger, rulings)))
        ledger.enter(_with_entities(answers, readings))
    links = {key: ledger.links(key) for key in ledger.inputs()}
    return Graph(
        nodes.values(),
        (link for ranked in links.values() for link in ranked),
        (_precondition(node, readings[node.slug], links, rulings) for node in nodes.values()),
        (Ordering(*pair, RULE_CONFIDENCE, reason) for pair, reason in rulings.orders.items()),
        rulings.stale,
        by_slug.values,
    )


class _Ledger:
    """All evidence that the rules allow, by input."""

    def __init__(self, nodes: Mapping[str, Node], rulings: Rulings) -> None:
        self._nodes = nodes
        self._rulings = rulings
        self._claims: defaultdict[InputKey, Claims] = defaultdict(Claims)

    def enter(
        self,
        stated: Iterable[Evidence],
        inferred: Iterable[Evidence] = (),
        spare: Iterable[Evidence] = (),
    ) -> None:
        for each in filter(self._admits, stated):
            self._claims[each.consumer, each.input].stated.append(each)
        for each in filter(self._admits, inferred):
            self._claims[each.consumer, each.input].inferred.append(each)
        for each in filter(self._admits, spare):
            self._claims[each.consumer, each.input].spare.append(each)

    def _admits(self, evidence: Evidence) -> bool:
        return evidence.producer != evidence.consumer and self._rulings.allows(evidence)

    def inputs(self) -> list[InputKey]:
        return list(self._claims)

    def links(self, key: InputKey) -> list[Link]:
        rule = self._rulings.resolutions.get(key)
        if rule and rule.value == "user":
            return []
        if key not in self._claims:
            return []
        return merge_input(self._claims[key], self._nodes, exclusive=key in self._rulings.exclusive)


def _with_entities(
    evidence: Iterable[Evidence], readings: Mapping[str, ToolFindings]
) -> Iterator[Evidence]:
    """Rules, traces and models name a producer only; a run also needs the entity to look for."""
    for each in evidence:
        references = readings[each.consumer].references.get(each.input, ())
        found = next((ref for ref in references if ref.path == each.input_path), None)
        yield (
            each._replace(entity=found.entity, key=found.key) if found and not each.entity else each
        )


def _node(tool: Tool, reading: ToolFindings, rulings: Rulings) -> Node:
    required = set(tool.required)
    return Node(
        slug=tool.slug,
        name=tool.title if _is_a_name(tool) else tool.local_name,
        toolkit=tool.toolkit,
        service=rulings.services.get(tool.slug, reading.service),
        effect=reading.effect,
        inputs=tuple(Input(name, kind, name in required) for name, kind in reading.types.items()),
        deprecated=reading.deprecated,
        # Tags such as readOnlyHint restate `effect`, and vendors rework them wholesale.
        tags=tuple(sorted(tag for tag in tool.tags if not tag.endswith("Hint"))),
        operation=tool.operation,
    )


def _is_a_name(tool: Tool) -> bool:
    """An operation's summary or a long title is vendor prose, which the artifacts leave out."""
    return not tool.method and 0 < len(tool.title) <= _MAX_TITLE and tool.title != tool.description


def _open_questions(
    tools: Mapping[str, Tool],
    readings: Mapping[str, ToolFindings],
    ledger: _Ledger,
    rulings: Rulings,
) -> Iterator[ModelQuestion]:
    """Required inputs for which no rule and no matcher is sure of a producer."""
    related = RelatedTools(
        tool
        for slug, tool in tools.items()
        if readings[slug].effect in (Effect.READ, Effect.CREATE) and not readings[slug].deprecated
    )
    for slug, tool in tools.items():
        for name in tool.required:
            key = (slug, name)
            if key in rulings.resolutions or key in rulings.exclusive:
                continue
            if any(link.confidence >= MEDIUM_CONFIDENCE for link in ledger.links(key)):
                continue
            banned = rulings.forbidden.get(key, ())
            references = readings[slug].references.get(name, ()) if banned is not None else ()
            listed = dict.fromkeys(each for ref in references for each in ref.shortlist)
            if not listed and any(ref.nature is Nature.OPAQUE for ref in references):
                listed = dict.fromkeys(related.ranked(tool, name))
            shortlist = [each for each in listed if each not in (banned or ())][:SHORTLIST]
            if shortlist:
                yield ModelQuestion(tool, name, tuple(tools[each] for each in sorted(shortlist)))


def _precondition(
    node: Node, reading: ToolFindings, links: Mapping[InputKey, list[Link]], rulings: Rulings
) -> Precondition:
    required = tuple(
        resolve_input(
            entry,
            reading.references.get(entry.name, ()),
            links.get((node.slug, entry.name), ()),
            rulings.resolutions.get((node.slug, entry.name)),
        )
        for entry in node.inputs
        if entry.required
    )
    return Precondition(node.slug, required, tuple(map(InputGroup, reading.groups)))
