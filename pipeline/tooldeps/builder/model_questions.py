"""Chooses the inputs to ask a model about: possible references that nothing has settled."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

from tooldeps.builder.passes import Inference
from tooldeps.catalog import Tool
from tooldeps.evidence.model.question import ModelQuestion
from tooldeps.graph.model import EVEN_ODDS, either
from tooldeps.inference.decide import Decision
from tooldeps.inference.inputs.profile import Doubt, InputProfile, Nature
from tooldeps.inference.profiles import Profile, Toolkit
from tooldeps.language.lexicon import PAGING_NOUNS
from tooldeps.language.words import terms
from tooldeps.support.grouping import grouped

_PAGING = PAGING_NOUNS | {"timeout"}
_WORTH_ASKING = 0.07  # the probability of the best candidate, for an input that looks like content
_MOST_CANDIDATES = 8


class _Use(NamedTuple):
    need: InputProfile
    operation: Profile


def model_questions(inference: Inference) -> Iterator[ModelQuestion]:
    for tools in inference.toolkits():
        toolkit = inference.context.inquiry(tools).toolkit
        for operations in toolkit.operations.values():
            tool = operations[0].whole
            values = grouped(
                ((need.slot.input, need.slot.path), _Use(need, each))
                for each in operations
                for need in (*each.needs, *each.doubtful)
            )
            # A committed answer about a required input stands, however that input is read now.
            for name, path in dict.fromkeys((*values, *((name, None) for name in tool.required))):
                key, rulings = (tool.slug, name), inference.rulings
                decision = inference.decision(key)
                stated = (each.input_path for each in decision.kept if each.signals is None)
                is_ruled = rulings.resolution(key, path) or rulings.exclusive(key, path)
                if name in tool.inputs and not is_ruled and {None, path}.isdisjoint(stated):
                    yield _question(toolkit, tool, name, path, values[name, path], decision)


def _question(
    toolkit: Toolkit, tool: Tool, name: str, path: str | None, uses: Sequence[_Use], made: Decision
) -> ModelQuestion:
    evidence = [*made.kept, *(each.evidence for each in made.rejected)]
    evidence = [each for each in evidence if each.input_path == path and not each.objection]
    best = max((each.probability or 0 for each in evidence), default=0)
    slots = [use.need.slot for use in uses]
    own_name = slots[0].name if slots else name
    description = " ".join(dict.fromkeys(slot.description for slot in slots if not slot.borrowed))
    need = uses[0].need if uses else None
    # A bare `id` or `name` means something else in each tool, and a `board_id` does not.
    is_specific = bool(need and need.named and not need.generic and need.by_id)
    sense = " ".join(need.entity) if need else ""
    is_new = bool(need and need.nature is Nature.NEW)
    return ModelQuestion(
        toolkit=toolkit,
        tool=tool,
        input=name,
        path=path,
        type=slots[0].shape.type + "[]" * slots[0].many if slots else "",
        description=description,
        required=any(slot.required for slot in slots),
        kind=(path or name, sense, str(is_new), "" if is_specific else _gist(description, need)),
        whens=_whens(uses),
        is_open=any(_is_worth_asking(use.need, best) for use in uses),
        has_likely_producer=best >= EVEN_ODDS,
        candidates=[*dict.fromkeys(each.producer for each in evidence)][:_MOST_CANDIDATES],
        objection=partial(_objection, toolkit, uses, own_name),
    )


def _gist(description: str, need: InputProfile | None) -> str:
    return " ".join(terms(description[:120])) if not need or need.generic or need.doubt else ""


def _is_worth_asking(need: InputProfile, best: float) -> bool:
    if not need.may_refer or need.nature is Nature.SCOPE:
        return False
    if not _PAGING.isdisjoint(need.named[-1:]) and not need.by_id and best < EVEN_ODDS:
        return False
    is_sent_back = need.doubt is Doubt.OBJECT and need.slot.required
    return not need.doubt or is_sent_back or best >= _WORTH_ASKING


def _objection(
    toolkit: Toolkit, uses: Sequence[_Use], name: str, slug: str, arguments: Mapping[str, Any]
) -> str:
    operations = toolkit.operations.get(slug, ())
    meant = [each for each in operations if each.arguments.items() <= arguments.items()]
    meant = [each for each in meant or operations if each.can_produce]
    if not meant:
        return "it deletes or destroys, so it yields nothing"
    requiring = {use.operation for use in uses if use.need.slot.required}
    is_specific = any(use.need.named and not use.need.generic for use in uses)
    if all(each in requiring or (is_specific and name in each.tool.required) for each in meant):
        return "it requires this value itself"
    return ""


def _whens(uses: Sequence[_Use]) -> list[Mapping[str, Any]]:
    """Operations that read a value alike go together, as in the entity matcher's evidence."""
    alike = grouped(
        ((need.slot.required, need.nature, need.entity), operation.when) for need, operation in uses
    )
    return [either(whens) for whens in alike.values()] or [{}]
