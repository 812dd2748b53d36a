"""From a catalog's tools to its graph."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING

from tooldeps.builder.part_cache import PartCache
from tooldeps.builder.parts import ToolkitPart, decided_tool, part_of
from tooldeps.builder.passes import Inference
from tooldeps.builder.recipe import Recipe
from tooldeps.builder.workers import worked_parts
from tooldeps.catalog import Tool
from tooldeps.evidence.rules.rule_file import RuleSet
from tooldeps.graph.model import Graph, Ordering
from tooldeps.graph.outlines import with_shared
from tooldeps.inference.observed_shapes import SeenShape
from tooldeps.inference.seam import RULE_CONFIDENCE, Evidence

if TYPE_CHECKING:
    from tooldeps.evidence.model.question import ModelQuestion

# Given the questions and the catalog, it returns evidence and the tools that were said to write.
Ask = Callable[
    [Sequence["ModelQuestion"], Mapping[str, Tool]], tuple[Sequence[Evidence], Sequence[str]]
]


def build_graph(
    tools: Sequence[Tool],
    *,
    rules: RuleSet | None = None,
    observed: Iterable[Evidence] = (),
    shapes: Sequence[SeenShape] = (),
    ask: Ask | None = None,
    progress: Callable[[int], None] | None = None,
    fork: bool = False,
    cache: PartCache | None = None,
) -> Graph:
    """`observed` comes from recorded calls, and `ask` puts the open inputs to a model."""
    inference = Inference(tools, Recipe(rules or RuleSet(), tuple(observed), shapes))
    decided = []
    # With a model every candidate is kept, and storing those costs more than it saves.
    for part in _parts(inference, None if ask else cache, deciding=not ask, fork=fork):
        decided += part.decided
        inference.nodes |= {node.slug: node for node in part.nodes}
        inference.surveys |= part.undecided
        if progress:
            progress(len(part.nodes))
    # Parts come in an order that depends on the cores and the cache, and a model's menu must not.
    inference.surveys = dict(sorted(inference.surveys.items()))
    inference.nodes = dict(sorted(inference.nodes.items()))
    if ask:
        from tooldeps.builder.model_questions import model_questions

        inference.admit(*ask(list(model_questions(inference)), inference.tools))
    decided += [decided_tool(inference, slug) for slug in inference.surveys]
    rulings = inference.rulings
    outlines = {each.precondition.tool: each.outline for each in decided}
    return Graph(
        inference.nodes.values(),
        (link for each in decided for link in each.links),
        (each.precondition for each in decided),
        (
            Ordering(
                *pair, RULE_CONFIDENCE, rule.reason or "A rule says that this tool runs first."
            )
            for pair, rule in rulings.orders.items()
        ),
        rulings.stale,
        inference.tools.values,
        inference.recipe.to_dict,
        with_shared(inference.tools.values(), outlines),
    )


def _parts(
    inference: Inference, cache: PartCache | None, *, deciding: bool, fork: bool
) -> Iterator[ToolkitPart]:
    """Each toolkit's part: first those that the cache has, and then the rest."""
    keys, missing = {}, []
    for tools in inference.toolkits():
        key = cache.key(tools, inference.context) if cache else None
        if cache and key and (part := cache.get(key)):
            yield part
        else:
            keys[tools[0].toolkit] = key
            missing.append(tools)
    for name, part in worked_parts(partial(part_of, inference, deciding=deciding), missing, fork):
        if cache and (key := keys[name]):
            cache.set(key, part)
        yield part
