"""Hints in descriptions that would mislead an agent."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from tooldeps.catalog import Tool
from tooldeps.inference.description.hints import Hint, Hints, is_about, passages
from tooldeps.inference.description.mentions import Directory, Fit, Mention, significant, style_of
from tooldeps.inference.entity.echo import echoes
from tooldeps.inference.entity.fields import choose_field
from tooldeps.inference.inputs.profile import InputProfile, Nature
from tooldeps.inference.profiles import Profile, Toolkit, profile_toolkit, value_name
from tooldeps.language.lexicon import LIST_VERBS, PLAIN_VERBS
from tooldeps.language.verbs import is_verb
from tooldeps.language.words import split_words
from tooldeps.results.values import leaves
from tooldeps.review.lint.findings import Fault, FaultSite
from tooldeps.support.grouping import grouped

_INVITATION = re.compile(r"\b(?:[Uu]s(?:e|ing)|[Cc]all(?:ing)?|via|from|[Rr]un) (?:the )?\W?$")
_LOOSELY_ALIKE = 70  # a rapidfuzz ratio


class _Names:
    """How one toolkit names its tools."""

    def __init__(self, toolkit: Toolkit) -> None:
        self.directory = Directory(toolkit)
        self._prefix = toolkit.habits.prefix
        names = (split_words(each.whole.local_name) for each in toolkit.profiles)
        self._openers = {words[0] for words in names if words}

    def may_hold(self, mention: Mention, sentence: str) -> bool:
        """Whether a name that no tool has is spelled and used like a tool's."""
        words, prefix = split_words(mention.text), self._prefix
        if len(words) < 2 or not any(map(is_verb, words[:4])):
            return False
        if prefix:
            return words[0][:5] == prefix[0][:5] and len(words) > len(prefix) + 1
        is_invited = _INVITATION.search(sentence, max(0, mention.start - 16), mention.start)
        acts = words[0] in self._openers or (is_invited and words[0] in PLAIN_VERBS | LIST_VERBS)
        return bool(acts) and style_of(mention.text) in self.directory.styles

    def nearest(self, text: str) -> str | None:
        """A loose guess at what an absent name became."""
        words = significant(split_words(text))
        start = next((i for i, word in enumerate(words) if is_verb(word)), 0)
        found = self.directory.near(words[start:], _LOOSELY_ALIKE)
        return found.slug if found else None


def hint_faults(tools: Sequence[Tool]) -> Iterator[Fault]:
    # A name that belongs to another toolkit, an input, a choice or an operation is not absent.
    taken = {tool.local_name for tool in tools} | {name for tool in tools for name in tool.inputs}
    for members in grouped((tool.toolkit, tool) for tool in tools).values():
        toolkit = profile_toolkit(members)
        names = _Names(toolkit)
        values = taken | {
            word
            for profile in toolkit.profiles
            for slot in profile.slots
            for word in (slot.name, *map(str, slot.shape.choices))
        }
        values.update(str(value) for each in toolkit.profiles for _, value in leaves(each.when))
        for profile in toolkit.profiles:
            yield from _wrong_names(profile, names, values)
            yield from _missing_fields(profile, names.directory)


def _missing_fields(profile: Profile, directory: Directory) -> Iterator[Fault]:
    hints = Hints(profile, directory)
    for need in profile.needs:
        named = hints.about(need)
        for hint in named:
            producer, guess = hint.producer, next(iter(need.guesses), None)
            is_sole = hint.own and sum(each.own for each in named) == 1
            is_told = hint.cued and not (
                hint.against or _serves_another(hint, need, profile, is_sole)
            )
            is_absent = not choose_field(producer, need, guess, is_about_it=True)
            if is_told and producer.output.complete and is_absent and not echoes(producer, need):
                yield _missing(FaultSite(profile.slug, need.slot.input), producer.slug)


def _serves_another(hint: Hint, need: InputProfile, consumer: Profile, is_sole: bool) -> bool:
    """In "list the boards, then their cards", the first tool is for the `board_id`."""
    subjects = hint.producer.action.subjects[:1]
    others = [
        other
        for other in consumer.needs
        if other is not need and other.nature is not Nature.NEW and other.entity
        if value_name(other) not in hint.producer.requires  # which it would only hand back
    ]
    is_about_another = any(is_about(hint, other) for other in others)
    if is_sole and not is_about_another:
        return False
    if any(s[-2:] == g.entity[-2:] for s in subjects for g in need.guesses if g.weight > 0.8):
        return False
    heads = {other.entity[-1] for other in others} - set(need.entity[-1:])
    return any(s[-1] in heads for s in subjects) or (is_about_another and not is_about(hint, need))


def _wrong_names(profile: Profile, names: _Names, values: set[str]) -> Iterator[Fault]:
    texts = [("", profile.whole.description)]
    texts += [(slot.input, slot.description) for slot in profile.slots if not slot.borrowed]
    for name, text in texts:
        place = FaultSite(profile.slug, name)
        for sentence in passages(text):
            for mention in names.directory.mentions(sentence):
                if mention.text in values or " " in mention.text:
                    continue
                if mention.fit is Fit.ABSENT and names.may_hold(mention, sentence):
                    yield _absent(place, mention.text, names.nearest(mention.text))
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
