"""Says of each required input whether it comes from a tool, the user, or either."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from typing import cast

from tooldeps.builder.passes import Inference
from tooldeps.catalog import Resolution
from tooldeps.graph.model import (
    Input,
    InputGroup,
    Link,
    NearMiss,
    Precondition,
    Reading,
    Requirement,
)
from tooldeps.inference.decide import Decision
from tooldeps.inference.inputs.profile import Nature, Reference
from tooldeps.inference.readings import Draft, settled

MAX_NEAR_MISSES = 3


def precondition(inference: Inference, slug: str, made: Mapping[str, Decision]) -> Precondition:
    required = tuple(
        _requirement(inference, slug, entry, made.get(entry.name, Decision()))
        for entry in inference.nodes[slug].inputs
        if entry.required
    )
    survey = inference.surveys[slug]
    groups = tuple(map(InputGroup, survey.groups))
    return Precondition(slug, required, groups, tuple(_readings(survey.drafts, required, made)))


def _readings(
    drafts: Sequence[Draft], required: Sequence[Requirement], made: Mapping[str, Decision]
) -> Iterator[Reading]:
    resolutions = {each.name: each.resolution for each in required}
    for draft in drafts:
        name, path = draft.reading.input, draft.reading.input_path
        links = made[name].links if name in made else ()
        is_fed = any(k.input_path == path and k.bears_on(draft.reading.kind) for k in links)
        if reading := settled(draft, None if path else resolutions.get(name), is_fed=is_fed):
            yield reading


def _requirement(inference: Inference, slug: str, entry: Input, made: Decision) -> Requirement:
    key, rulings = (slug, entry.name), inference.rulings
    every = inference.surveys[slug].references.get(entry.name, ())
    references = [each for each in every if not rulings.gives_to_user(key, each.path)]
    resolution, reason = None, ""
    # A rule that gives one nested value to the user leaves the rest of the object as it was.
    for rule, path, _ in reversed(rulings.on(key)):
        if rule.section == "resolutions" and not ((path or rule.when) and rule.value == "user"):
            resolution, reason = cast(Resolution, rule.value), rule.reason or "A rule says so."
    if resolution is None and made.resolution and bool(made.links) == (made.resolution != "user"):
        resolution, reason = made.resolution, "A model says so."
    elif resolution is None and made.links:
        resolution, reason = _with_producers(references, made.links)
    elif resolution is None:
        resolution, reason = _without_producers(references)
    candidates = tuple(dict.fromkeys(link.producer for link in made.links))
    near = _near_misses(inference, made) if resolution == "tool" else ()
    return Requirement(entry.name, entry.type, resolution, reason, candidates, near)


def _near_misses(inference: Inference, made: Decision) -> tuple[NearMiss, ...]:
    """Where no current lookup feeds an opaque input, the candidates that came closest."""
    producers = ((inference.nodes[link.producer], link.with_arguments) for link in made.links)
    if any(node.reads(arguments) and not node.deprecated for node, arguments in producers):
        return ()
    return tuple(NearMiss(*each) for each in islice(made.runners_up.items(), MAX_NEAR_MISSES))


def _with_producers(
    references: Sequence[Reference], links: Sequence[Link]
) -> tuple[Resolution, str]:
    best = links[0]
    if _opaque(references):
        return "tool", f"An opaque value; {best.producer} yields it."
    if best.input_path:
        return "tool_or_user", f"The user gives it, and {best.producer} yields {best.input_path}."
    return "tool_or_user", f"The user may know it, and {best.producer} can look it up."


def _without_producers(references: Sequence[Reference]) -> tuple[Resolution, str]:
    if _opaque(references):
        return "tool", "An opaque value that no tool in this catalog is known to yield."
    natures = {reference.nature for reference in references if reference.path is None}
    if Nature.SCOPE in natures:
        return "user", "It says who or where the call is about, which the user states."
    if Nature.NEW in natures:
        return "user", "The caller chooses it; there is nothing to look up yet."
    return "user", "Content or a choice; no tool is known to yield it."


def _opaque(references: Sequence[Reference]) -> bool:
    return any(each.required and each.nature is Nature.OPAQUE for each in references)
