"""The description matcher: producers that the catalog's own text names."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from tooldeps.analysis.actions import READERS, Role
from tooldeps.analysis.needs import Nature, Need
from tooldeps.analysis.outputs import Field
from tooldeps.analysis.profiles import Profile
from tooldeps.analysis.slots import Slot
from tooldeps.analysis.words import split_words, terms
from tooldeps.matchers.candidates import best_field, echoes
from tooldeps.matchers.mentions import Directory, Fit, Mention
from tooldeps.model import Evidence

CONFIDENCE = 0.95
FIELD_ABSENT_CONFIDENCE = 0.65
_MAX_TEXT = 4000
_MAX_HINTS = 6

_CUE = re.compile(
    r"(?:[Uu]s(?:e|ing)|[Cc]all(?:ing)?|[Ff]rom|[Vv]ia|[Ss]ee|[Rr]un|by|like|with|through)\b"
)
_SENTENCE_END = re.compile(r"(?<!e\.g)(?<!i\.e)[.!?;]\s+|\n|\s—\s")
_HTML = re.compile(r"</?[a-z][^<>]{0,200}>")
_YIELDS = re.compile(
    r"\b(?:obtain\w*|retriev\w+|discover\w*|extracted|returned|look(?:ed)? up|get|find|found"
    r"|list(?:ed|ing)?|first|from|options)\b",
    re.IGNORECASE,
)
_OFFERS_VALUES = re.compile(
    r"\b(?:obtain(?:ed|able)?|extracted|returned (?:by|from|in)|comes? from|for options"
    r"|(?:get|retrieve|discover|find|list|see) (?:\w+ ){0,3}(?:valid|available|possible))\b",
    re.IGNORECASE,
)
_ELSEWHERE = re.compile(r"\b(?:instead|rather than|deprecated|alternative\w*|afterwards?)\b", re.I)
_AGAINST = re.compile(
    r"\b(?:not|never|don't|unlike|then|later|before (?:calling|using)|(?:pass|passed) (?:\w+ )?to"
    r"|(?:for )?use[d]? (?:in|with)|when calling)\b[^,:()]{0,25}$",
    re.IGNORECASE,
)


@dataclass(frozen=True, slots=True)
class Hint:
    slot: Slot
    need: Need | None
    mention: Mention
    producer: Profile
    field: Field | None

    @property
    def field_absent(self) -> bool:
        return self.producer.output.complete and self.field is None


def description_evidence(consumer: Profile, directory: Directory) -> Iterator[Evidence]:
    for order, hint in enumerate(hints_of(consumer, directory)):
        reason = "The description names this tool"
        if hint.mention.fit is Fit.RENAMED:
            reason += ", under an older or misspelled name"
        if hint.field_absent:
            reason += ", but its declared result has no such field"
        need = hint.need
        yield Evidence(
            producer=hint.producer.slug,
            consumer=consumer.slug,
            input=hint.slot.input,
            match_type="description",
            confidence=FIELD_ABSENT_CONFIDENCE if hint.field_absent else CONFIDENCE,
            reason=f"{reason}.",
            score=-order,
            input_path=hint.slot.path,
            output_path=hint.field.path if hint.field else None,
            many=hint.field.many if hint.field else hint.producer.action.role is Role.LIST,
            entity=" ".join(need.entity) if need and need.entity else None,
            key=need.keys[0] if need and need.keys else None,
        )


def hints_of(consumer: Profile, directory: Directory) -> Iterator[Hint]:
    needs = {id(need.slot): need for need in consumer.needs}
    general = list(_recommendations(consumer.tool.description, directory))
    for slot in consumer.slots:
        need = needs.get(id(slot))
        if slot.shape.type == "boolean" or (need and need.nature in (Nature.SCOPE, Nature.NEW)):
            continue
        found = [
            mention
            for sentence, mention in _recommendations(slot.description, directory)
            if need or (_OFFERS_VALUES.search(sentence) and not slot.shape.choices)
        ]
        if need:
            found += [
                mention for sentence, mention in general if _is_about(sentence, mention, need)
            ]
        seen = {consumer}
        for mention in found[:_MAX_HINTS]:
            producer = mention.profile
            if (
                producer
                and producer not in seen
                and _can_yield(producer, slot, need)
                and not _serves_another(producer, need, consumer)
            ):
                seen.add(producer)
                yield Hint(slot, need, mention, producer, _declared_field(producer, slot, need))


def passages(text: str) -> list[str]:
    """Sentences with their quotes and brackets intact, since those mark names."""
    return _SENTENCE_END.split(_HTML.sub("", text[:_MAX_TEXT]))


def _recommendations(text: str, directory: Directory) -> Iterator[tuple[str, Mention]]:
    """Mentions that point at a source, and not at a tool to use instead or afterwards."""
    if not _CUE.search(text, 0, _MAX_TEXT):
        return
    for sentence in passages(text):
        cue = _CUE.search(sentence)
        if not cue or not _YIELDS.search(sentence) or _ELSEWHERE.search(sentence):
            continue
        for mention in directory.mentions(sentence):
            before = sentence[max(0, mention.start - 50) : mention.start]
            if mention.profile and mention.start > cue.start() and not _AGAINST.search(before):
                yield sentence, mention


def _is_about(sentence: str, mention: Mention, need: Need) -> bool:
    """Whether a sentence on the whole tool speaks of this input, and names a tool that fits."""
    name = terms(need.slot.name)
    wanted = name if not need.generic else (*need.entity[-1:], *need.keys[:1])
    if len(wanted) < 2 and need.keys:
        return False
    said = f" {' '.join(terms(sentence[:400].replace(mention.text, ' ')))} "
    if f" {' '.join(wanted)} " not in said or mention.profile is None:
        return False
    return bool(need.keys) or not mention.profile.text_terms.isdisjoint(need.entity[-1:])


def _can_yield(producer: Profile, slot: Slot, need: Need | None) -> bool:
    role = producer.action.role
    if not producer.can_produce or role is Role.UPDATE:
        return False
    if need is None:
        name = split_words(slot.name)
        return role in READERS and all(split_words(n) != name for n in producer.tool.required)
    return not echoes(producer, need)


def _serves_another(producer: Profile, need: Need | None, consumer: Profile) -> bool:
    """In "list the boards, then their cards", the first tool is for the `board_id`."""
    heads = {subject[-1] for subject in producer.action.subjects[:1]}
    if need is None or any(guess.entity[-1] in heads for guess in need.guesses):
        return False
    others = (other for other in consumer.needs if other.slot.required and other.by_id)
    return (
        not producer.output.complete
        and any(o.entity and o.entity[-1] in heads for o in others)
        and producer.action.role is Role.LIST
    )


def _declared_field(producer: Profile, slot: Slot, need: Need | None) -> Field | None:
    name = terms(slot.name)
    heads = {guess.entity[-1] for guess in need.guesses} if need else set(name[-1:])
    of_entity = [f for f in producer.output.fields if any(e[-1] in heads for e in f.entities)]
    # The text vouches for the entity, so the key of whatever the tool returns will do.
    main = [field for field in producer.output.fields if field.inherits]
    if need is None:
        return min(of_entity, key=lambda field: field.depth, default=None)
    return best_field(of_entity, need) or best_field(main, need)
