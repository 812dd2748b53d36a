"""Hints in descriptions that would mislead an agent."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from tooldeps.catalog import Tool
from tooldeps.inference.description.hints import Hints, passages
from tooldeps.inference.description.mentions import Directory, Fit
from tooldeps.inference.entity.echo import echoes
from tooldeps.inference.entity.fields import choose_field
from tooldeps.inference.profiles import Profile, profile_toolkit
from tooldeps.language.verbs import is_verb
from tooldeps.language.words import split_words
from tooldeps.results.values import leaves
from tooldeps.review.lint.findings import Fault, FaultSite
from tooldeps.support.grouping import grouped


def hint_faults(tools: Sequence[Tool]) -> Iterator[Fault]:
    # A name that belongs to another toolkit, an input, a choice or an operation is not absent.
    taken = {tool.local_name for tool in tools} | {name for tool in tools for name in tool.inputs}
    for members in grouped((tool.toolkit, tool) for tool in tools).values():
        toolkit = profile_toolkit(members)
        directory = Directory(toolkit)
        values = taken | {
            word
            for profile in toolkit.profiles
            for slot in profile.slots
            for word in (slot.name, *map(str, slot.shape.choices))
        }
        values.update(str(value) for each in toolkit.profiles for _, value in leaves(each.when))
        for profile in toolkit.profiles:
            yield from _wrong_names(profile, directory, values)
            yield from _missing_fields(profile, directory)


def _missing_fields(profile: Profile, directory: Directory) -> Iterator[Fault]:
    hints = Hints(profile, directory)
    for need in profile.needs:
        for hint in hints.about(need):
            producer, guess = hint.producer, next(iter(need.guesses), None)
            is_told = hint.cued and not (hint.against or hints.serves_another(hint, producer, need))
            is_absent = not choose_field(producer, need, guess, is_about_it=True)
            if is_told and producer.output.complete and is_absent and not echoes(producer, need):
                yield _missing(FaultSite(profile.slug, need.slot.input), producer.slug)


def _wrong_names(profile: Profile, directory: Directory, values: set[str]) -> Iterator[Fault]:
    texts = [("", profile.whole.description)]
    texts += [(slot.input, slot.description) for slot in profile.slots if not slot.borrowed]
    for name, text in texts:
        place = FaultSite(profile.slug, name)
        for sentence in passages(text):
            for mention in directory.mentions(sentence):
                if mention.text in values or " " in mention.text:
                    continue
                if mention.fit is Fit.ABSENT:
                    yield _absent(place, mention.text, directory.nearest(mention.text))
                elif mention.fit is Fit.RENAMED and mention.profile:
                    yield _misnamed(place, mention.text, mention.profile.slug)


def _missing(place: FaultSite, producer: str) -> Fault:
    return Fault(
        "missing-field",
        place,
        f"The description says that {producer} yields {place.input}, but its "
        "declared output has no such field.",
        f"Declare the field in the output schema of {producer}, or name another tool.",
    )


def _absent(place: FaultSite, mention: str, nearest: str | None) -> Fault:
    guess = f" The nearest name is {nearest}." if nearest else ""
    return Fault(
        "absent-tool",
        place,
        f"The description names {mention}, which the catalog lacks.",
        f"Name a tool that exists, or remove the mention.{guess}",
    )


def _misnamed(place: FaultSite, mention: str, meant: str) -> Fault:
    if prefixes := _prefixes(mention, meant):
        return Fault(
            "misnamed-tool",
            replace(place, detail=mention),
            f"Descriptions name tools as {prefixes[0]}*, which this catalog calls {prefixes[1]}*.",
            f"Write {prefixes[1]} for {prefixes[0]} in these names.",
        )
    return Fault(
        "misnamed-tool",
        place,
        f"The description names {mention}, which is no tool's name.",
        f"Correct it; it probably means {meant}.",
    )


def _prefixes(mention: str, meant: str) -> tuple[str, str] | None:
    """The old and the new prefix, where nothing else differs. One edit mends all such names."""
    old, new = (re.split(r"(?<=[_.-])", name) for name in (mention, meant))
    shared = 0
    while min(len(old), len(new)) > 1 and old[-1] == new[-1]:
        del old[-1], new[-1]
        shared += 1
    prefixes = "".join(old), "".join(new)
    has_verb = any(is_verb(word) for prefix in prefixes for word in split_words(prefix))
    return prefixes if shared > 1 and not has_verb else None
