"""Inputs of which a call needs at least one, by its schema or its text."""

import re
from collections.abc import Iterator
from typing import Any

from tooldeps.analysis.profiles import Profile
from tooldeps.analysis.prose import sentences

_HINT = re.compile("[Oo]ne of|ONE of|[Ee]ither|EITHER")
_AT_LEAST = re.compile(r"\b(?:at least|exactly) one of\b", re.IGNORECASE)
_CHOICE = re.compile(r"\b(?:either|one of)\b", re.IGNORECASE)
_DEMAND = re.compile(r"\b(?:must|required|requires)\b", re.IGNORECASE)
_CONDITION = re.compile(r"\s*(?:if|when)\b", re.IGNORECASE)
_LIST_END = re.compile(r"\b(?:must|is|are|should|has|needs|and at least|and either)\b")
_NAME = re.compile(r"[\w.-]*\w")


def input_groups(profile: Profile) -> tuple[tuple[str, ...], ...]:
    tool = profile.tool
    groups = set(_declared(tool.input_schema))
    texts = [
        ("", tool.description),
        *((s.name, s.description) for s in profile.slots if not s.path),
    ]
    for own, text in texts:
        if _HINT.search(text):
            groups.update(_told(sentence, own, tool.inputs.keys()) for sentence in sentences(text))
    useful = [
        g for g in groups if len(g) > 1 and g <= tool.inputs.keys() and g.isdisjoint(tool.required)
    ]
    # Several texts often state one group, each leaving a member out.
    widest = (group for group in useful if not any(group < other for other in useful))
    return tuple(sorted(tuple(sorted(group)) for group in widest))


def _declared(schema: dict[str, Any]) -> Iterator[frozenset[str]]:
    for part in (schema, *schema.get("allOf", ())):
        for keyword in ("anyOf", "oneOf"):
            branches = [branch.get("required") for branch in part.get(keyword, ())]
            if branches and all(branches):
                yield frozenset(name for branch in branches for name in branch)


def _told(sentence: str, own: str, inputs: Any) -> frozenset[str]:
    opening = _AT_LEAST.search(sentence) or (_DEMAND.search(sentence) and _CHOICE.search(sentence))
    if not opening or _CONDITION.match(sentence):
        return frozenset()
    listed = _LIST_END.split(sentence[opening.end() :], maxsplit=1)[0]
    names = {own if word == "this" else word for word in _NAME.findall(listed)}
    return frozenset(name for name in names if name in inputs)
