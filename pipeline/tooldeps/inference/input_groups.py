"""Inputs of which a call needs at least one, by its schema or its text."""

import re
from collections.abc import Iterator

from tooldeps.catalog import Schema
from tooldeps.inference.profiles import Profile
from tooldeps.language.prose import sentences

_AT_LEAST = re.compile(r"\b(?:at least|exactly) one of\b", re.IGNORECASE)
_CHOICE = re.compile(r"\b(?:either|one of)\b", re.IGNORECASE)
_DEMAND = re.compile(r"\b(?:must|required|requires)\b", re.IGNORECASE)
_CONDITION = re.compile(r"\s*(?:if|when)\b", re.IGNORECASE)
_LIST_END = re.compile(r"\b(?:must|is|are|should|has|needs|and at least|and either)\b")
_NAME = re.compile(r"[\w.-]*\w")


def input_groups(profile: Profile) -> tuple[tuple[str, ...], ...]:
    """Each group keeps the order of its first statement, which tends to lead with the usual one."""
    tool = profile.tool
    found = list(_declared(tool.input_schema))
    texts = [
        ("", tool.description),
        *((s.name, s.description) for s in profile.slots if not s.path),
    ]
    for own, text in texts:
        if "ne of" in text or "ither" in text or "NE of" in text:
            found += [_told(sentence, own) for sentence in sentences(text)]
    groups: dict[frozenset[str], tuple[str, ...]] = {}
    for names in found:
        members = tuple(dict.fromkeys(name for name in names if name in tool.inputs))
        if len(members) > 1 and set(members).isdisjoint(tool.required):
            groups.setdefault(frozenset(members), members)
    # Several texts often state one group, each leaving a member out.
    return tuple(sorted(groups[g] for g in groups if not any(g < other for other in groups)))


def _declared(schema: Schema) -> Iterator[list[str]]:
    for part in (schema, *schema.get("allOf", ())):
        for keyword in ("anyOf", "oneOf"):
            branches = [branch.get("required") for branch in part.get(keyword, ())]
            if all(branches):
                yield [name for branch in branches for name in branch]


def _told(sentence: str, own: str) -> list[str]:
    opening = _AT_LEAST.search(sentence) or (_DEMAND.search(sentence) and _CHOICE.search(sentence))
    if not opening or _CONDITION.match(sentence):
        return []
    listed = _LIST_END.split(sentence[opening.end() :], maxsplit=1)[0]
    if opening.re is _CHOICE and " or " not in listed:
        return []
    return [own if word == "this" else word for word in _NAME.findall(listed)]
