"""The inputs that are put to a model, each with a short list of producers."""

from collections.abc import Iterator

from tooldeps.analysis.inputs.need import Nature
from tooldeps.builder.inference import Inference
from tooldeps.catalog import Effect
from tooldeps.graph.model import MEDIUM_CONFIDENCE
from tooldeps.matchers.llm.question import ModelQuestion
from tooldeps.matchers.llm.shortlist import RelatedTools

SHORTLIST = 6


def open_questions(inference: Inference) -> Iterator[ModelQuestion]:
    """Required inputs for which no rule and no matcher is sure of a producer."""
    tools, nodes, rulings = inference.tools, inference.nodes, inference.rulings
    related = RelatedTools(
        tools[slug]
        for slug, node in nodes.items()
        if node.effect in (Effect.READ, Effect.CREATE) and not node.deprecated
    )
    for slug, tool in tools.items():
        for name in tool.required:
            key = (slug, name)
            decision = inference.decision(key)
            sure = any(link.confidence >= MEDIUM_CONFIDENCE for link in decision.links)
            if sure or rulings.resolution(key) or rulings.exclusive(key):
                continue
            listed = [*(link.producer for link in decision.links), *decision.runners_up]
            references = inference.surveys[slug].references.get(name, ())
            if not listed and any(each.nature is Nature.OPAQUE for each in references):
                listed = [p for p in related.ranked(tool, name) if not rulings.ban(key, None, p)]
            if listed:
                shortlist = tuple(tools[each] for each in sorted(listed[:SHORTLIST]))
                yield ModelQuestion(tool, name, shortlist)
