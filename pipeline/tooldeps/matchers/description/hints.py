"""The description matcher: producers that the catalog's own text names."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from tooldeps.analysis.inputs.need import Nature, Need
from tooldeps.analysis.inputs.slots import Slot
from tooldeps.analysis.outputs import Field
from tooldeps.analysis.profiles import Profile
from tooldeps.language.lexicon import word_set
from tooldeps.language.verbs import READERS, Role
from tooldeps.language.words import split_words, terms
from tooldeps.matchers.description.mentions import Directory, Fit, Mention
from tooldeps.matchers.entity.candidates import ECHO, best_field, echoes
from tooldeps.matchers.seam import Evidence, Inquiry

CONFIDENCE = 0.95
FIELD_ABSENT_CONFIDENCE = 0.65
_MAX_TEXT = 4000
_MAX_HINTS = 6

_CUES = word_set("use using call calling from via see run by like with through")
_CUE = re.compile(rf"\b(?:{'|'.join(sorted(_CUES))})\b", re.IGNORECASE)
_SENTENCE_END = re.compile(r"[.!?;\n—](?:(?<=[\n—])|(?<!e\.g\.)(?<!i\.e\.)\s+)")
_HTML = re.compile(r"</?[a-z][^<>]{0,200}>")
_YIELDS = word_set("""
    obtain obtained obtainable retrieve retrieved discover discovered extracted returned look get
    find found list listed listing first from options
""")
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


class Hint(NamedTuple):
    slot: Slot
    need: Need | None
    mention: Mention
    producer: Profile
    field: Field | None
    objection: str

    @property
    def field_absent(self) -> bool:
        return self.producer.output.complete and self.field is None


def description_evidence(inquiry: Inquiry) -> Iterator[Evidence]:
    directory = Directory(inquiry.toolkit)
    for consumer in inquiry.consumers:
        yield from _evidence(consumer, directory)


def _evidence(consumer: Profile, directory: Directory) -> Iterator[Evidence]:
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
            objection=hint.objection,
        )


def hints_of(consumer: Profile, directory: Directory) -> Iterator[Hint]:
    needs = {id(need.slot): need for need in consumer.needs}
    sought = any(need.nature is not Nature.SCOPE for need in consumer.needs) or len(needs) < len(
        consumer.tool.required
    )
    general = list(_recommendations(consumer.tool.description, directory)) if sought else []
    for slot in consumer.slots:
        need = needs.get(id(slot))
        if need and need.nature in (Nature.SCOPE, Nature.NEW):
            continue
        if need is None and (slot.parent or slot.shape.choices):
            continue
        found = [
            mention for _, mention in _recommendations(slot.description, directory, need is None)
        ]
        found += [mention for text, mention in general if _is_about(text, mention, slot, need)]
        seen = {consumer}
        for mention in found[:_MAX_HINTS]:
            producer = mention.profile
            if producer and producer not in seen:
                seen.add(producer)
                field = _declared_field(producer, slot, need)
                objection = _objection(producer, slot, need, consumer)
                yield Hint(slot, need, mention, producer, field, objection)


def passages(text: str) -> list[str]:
    """Sentences with their quotes and brackets intact, since those mark names."""
    return _SENTENCE_END.split(_HTML.sub("", text[:_MAX_TEXT]))


def _recommendations(
    text: str, directory: Directory, strictly: bool = False
) -> Iterator[tuple[str, Mention]]:
    """Mentions that point at a source, and not at a tool to use instead or afterwards.

    For an input that looks like content, `strictly` asks that the text offer its values outright.
    """
    if not _points_at_a_source(
        _HTML.sub(" ", text[:_MAX_TEXT]) if "<" in text else text[:_MAX_TEXT]
    ):
        return
    for sentence in filter(_points_at_a_source, passages(text)):
        if strictly and not _OFFERS_VALUES.search(sentence):
            continue
        cue = _CUE.search(sentence)
        if not cue or _ELSEWHERE.search(sentence):
            continue
        for mention in directory.mentions(sentence):
            before = sentence[max(0, mention.start - 50) : mention.start]
            if mention.profile and mention.start > cue.start() and not _AGAINST.search(before):
                yield sentence, mention


@lru_cache(1 << 14)
def _points_at_a_source(text: str) -> bool:
    """Far cheaper than the search for names, which it spares for most text."""
    words = text.lower().replace("(", " ").replace(".", " ").replace(",", " ").split()
    return not (_YIELDS.isdisjoint(words) or _CUES.isdisjoint(words))


def _is_about(sentence: str, mention: Mention, slot: Slot, need: Need | None) -> bool:
    """Whether a sentence on the whole tool speaks of this input, and names a tool that fits."""
    wanted = (*need.entity[-1:], *need.keys[:1]) if need and need.generic else terms(slot.name)
    said = f" {' '.join(terms(sentence[:400].replace(mention.text, ' ')))} "
    if f" {' '.join(wanted)} " not in said:
        return False
    if len(wanted) > 1:
        return need is not None or slot.required
    fits = mention.profile is not None and not mention.profile.text_terms.isdisjoint(wanted)
    return need is not None and not need.keys and fits


def _objection(producer: Profile, slot: Slot, need: Need | None, consumer: Profile) -> str:
    reads = producer.action.role in READERS
    if not producer.can_produce:
        return "it deletes or destroys"
    if need is None:
        if split_words(slot.name) in map(split_words, producer.tool.required):
            return ECHO
        return "" if reads else "it writes, and the input looks like content"
    if echoes(producer, need):
        return ECHO
    if _serves_another(producer, need, consumer):
        return "the text names it for another input"
    # A write is often named as the next step, so it must show that it makes this entity.
    makes = producer.action.role is not Role.UPDATE and not producer.text_terms.isdisjoint(
        word for guess in need.guesses for word in guess.entity
    )
    yields = reads or makes or _declared_field(producer, slot, need) is not None
    return "" if yields else "it writes, and shows no sign of making this entity"


def _serves_another(producer: Profile, need: Need | None, consumer: Profile) -> bool:
    """In "list the boards, then their cards", the first tool is for the `board_id`."""
    heads = {subject[-1] for subject in producer.action.subjects[:1]}
    if need is None or any(guess.entity[-1] in heads for guess in need.guesses):
        return False
    others = (other for other in consumer.needs if other.slot.required)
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
