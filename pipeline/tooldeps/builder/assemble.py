"""From a catalog's tools to its graph."""

from collections.abc import Callable, Iterable, Sequence

from tooldeps.builder.inference import Inference
from tooldeps.builder.open_inputs import open_questions
from tooldeps.builder.preconditions import precondition
from tooldeps.builder.recipe import Recipe
from tooldeps.catalog import Tool
from tooldeps.graph.model import Graph, Ordering
from tooldeps.matchers.llm.question import ModelQuestion
from tooldeps.matchers.rules.rule_file import RuleSet
from tooldeps.matchers.seam import RULE_CONFIDENCE, Evidence


def build_graph(
    tools: Sequence[Tool],
    *,
    rules: RuleSet | None = None,
    observed: Iterable[Evidence] = (),
    ask: Callable[[Sequence[ModelQuestion]], Sequence[Evidence]] | None = None,
    progress: Callable[[int], None] | None = None,
    fork: bool = False,
) -> Graph:
    """`observed` comes from recorded calls, and `ask` puts the open inputs to a model."""
    inference = Inference(tools, Recipe(rules or RuleSet(), tuple(observed)))
    inference.survey(fork=fork, progress=progress)
    if ask:
        inference.admit(ask(list(open_questions(inference))))
    decisions = {
        slug: {name: inference.decision((slug, name)) for name in survey.sifted}
        for slug, survey in inference.surveys.items()
    }
    rulings = inference.rulings
    return Graph(
        inference.nodes.values(),
        (link for made in decisions.values() for each in made.values() for link in each.links),
        (precondition(inference, slug, made) for slug, made in decisions.items()),
        (
            Ordering(
                *pair, RULE_CONFIDENCE, rule.reason or "A rule says that this tool runs first."
            )
            for pair, rule in rulings.orders.items()
        ),
        rulings.stale,
        inference.tools.values,
        inference.recipe.to_dict,
    )
