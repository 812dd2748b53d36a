"""Hints in descriptions that would mislead an agent."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from tooldeps.analysis.profiles import Profile, profile_toolkit
from tooldeps.catalog import Tool
from tooldeps.matchers.description.hints import hints_of, passages
from tooldeps.matchers.description.mentions import Directory, Fit


@dataclass(frozen=True, slots=True)
class HintProblem:
    tool: str
    input: str | None
    mention: str
    kind: Literal["absent", "renamed", "field_missing"]
    suggestion: str | None = None
    producer: str | None = None


def audit_hints(tools: Sequence[Tool]) -> list[HintProblem]:
    toolkits = defaultdict(list)
    for tool in tools:
        toolkits[tool.toolkit].append(tool)
    # A name that belongs to another toolkit, or to an input or a choice, is not absent.
    taken = {tool.local_name for tool in tools} | {name for tool in tools for name in tool.inputs}
    problems: list[HintProblem] = []
    for _, members in sorted(toolkits.items()):
        toolkit = profile_toolkit(members)
        directory = Directory(toolkit)
        values = taken | {
            word
            for profile in toolkit.profiles
            for slot in profile.slots
            for word in (slot.name, *map(str, slot.shape.choices))
        }
        for profile in toolkit.profiles:
            problems += _wrong_names(profile, directory, values)
            problems += [
                HintProblem(
                    profile.slug,
                    hint.slot.input,
                    hint.mention.text,
                    "field_missing",
                    producer=hint.producer.slug,
                )
                for hint in hints_of(profile, directory)
                if hint.field_absent and hint.need and not hint.objection
            ]
    return list(dict.fromkeys(problems))


def _wrong_names(profile: Profile, directory: Directory, values: set[str]) -> Iterator[HintProblem]:
    texts = [(None, profile.tool.description), *((s.input, s.description) for s in profile.slots)]
    for name, text in texts:
        for sentence in passages(text):
            for mention in directory.mentions(sentence):
                if mention.text in values or " " in mention.text:
                    continue
                if mention.fit is Fit.ABSENT:
                    suggestion = directory.nearest(mention.text)
                    yield HintProblem(profile.slug, name, mention.text, "absent", suggestion)
                elif mention.fit is Fit.RENAMED and mention.profile:
                    slug = mention.profile.slug
                    yield HintProblem(profile.slug, name, mention.text, "renamed", slug, slug)
