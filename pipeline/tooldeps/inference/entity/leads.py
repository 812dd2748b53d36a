"""Ways to a producer that do not go through the entity's own name.

Each lead is a signal. One tool may have several, and the weights say what they are worth.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property, lru_cache

from tooldeps.inference.description.mentions import Directory
from tooldeps.inference.inputs.profile import Doubt, InputProfile
from tooldeps.inference.profiles import Profile, Toolkit
from tooldeps.language.lexicon import (
    HANDLE_NOUNS,
    KEYS,
    OPAQUE_KEYS,
    PLAIN_VERBS,
    STOP_WORDS,
    VAGUE_NOUNS,
    VIEW_NOUNS,
)
from tooldeps.language.prose import (
    MAX_PROSE,
    first_sentence,
    grams,
    is_foreign,
    keyed_nouns,
    prose_terms,
    returned_terms,
)
from tooldeps.language.verbs import READERS, Role
from tooldeps.language.words import Phrase, terms

Lead = tuple[Profile, str]
MAX_LEADS = 12  # of one kind; a word that more tools share tells none of them apart

_POINTER = re.compile(
    r"\b(?:from|(?:returned|obtained|shown|listed|given|issued) (?:by|in|when)) (?:the|an?|your) "
    r"([\w -]{3,50})"
)
_LEFT_OUT = r"\b(?:omit\w*|without|empty|no \w+|not (?:provided|given|specified))\b"
_LISTS_WITHOUT = re.compile(
    _LEFT_OUT + r"[^.]{0,60}\b(?:lists?|all)\b|\blists? [^.]{0,40}\b(?:or get|by default)\b",
    re.IGNORECASE,
)
_CONTINUES = re.compile(
    _LEFT_OUT + r"[^.]{0,40}\b(?:start|begin)s?\b"
    r"|\b(?:to (?:continue|resume)|^(?:continue|resume)s?)\b",
    re.IGNORECASE,
)
# Where there are only a few tools, a customer's own record holds most of what is theirs.
_FEW_TOOLS = 24
_CUSTOMERS = ("user", "customer", "account", "member", "client")


class LeadIndex:
    def __init__(self, toolkit: Toolkit, directory: Directory) -> None:
        self._toolkit = toolkit
        self._directory = directory
        self._producers = [profile for profile in toolkit.profiles if profile.can_produce]

    def near(self, consumer: Profile, need: InputProfile) -> Iterator[Lead]:
        """The leads that are cheap and sharp enough to follow for every input."""
        slot, name = need.slot, terms(need.slot.name)
        for words in _pointed_at(slot.description):
            named = (_few(self._by_word.get(word, ())) for word in reversed(words))
            yield from ((each, "pointed_at") for each in next(filter(None, named), ()))
        selects = consumer.action.role in (*READERS, Role.DELETE) or need.collection
        if slot.required and (
            len(name) > 1 or (selects and not need.generic) or name == ("token",)
        ):
            yield from (
                (each, "declares_name") for each in self._by_field.get(name, ())[:MAX_LEADS]
            )
        if is_foreign(slot.description):
            for gram in sorted(grams(slot.description)):
                yield from ((each, "shares_words") for each in _few(self._by_gram.get(gram, ())))
        if consumer.when:
            siblings = self._toolkit.operations[consumer.slug]
            found = [
                p for p in siblings if p.can_produce and (need.by_id or p.action.role in READERS)
            ]
            found.sort(key=lambda each: each.action.role is not Role.LIST)
            yield from ((each, "same_tool") for each in found[:MAX_LEADS])
        elif not slot.required and _lists_without(consumer, need):
            yield consumer, "itself"
        if _continues(consumer, need):
            yield consumer, "continues"
        if is_handle(need):
            yield from self._family(consumer, need)

    def far(self, consumer: Profile, need: InputProfile) -> Iterator[Lead]:
        """The leads to follow where nothing plainly lists the entity."""
        for word in _literal_words(need):
            yield from ((each, "announces") for each in _few(self._by_announced.get(word, ())))
        yield from ((p, "names_consumer") for p in _few(self._by_named.get(consumer.slug, ())))
        for name in self._directory.named_in(consumer.whole.description):
            operations = _few(self._toolkit.operations[name])
            yield from ((each, "named_by_consumer") for each in operations if each.can_produce)
        yield from self._family(consumer, need)
        yield from self._holders(consumer, need)

    def _family(self, consumer: Profile, need: InputProfile) -> Iterator[Lead]:
        for word in (*consumer.words, *need.named[-1:]):
            if word not in KEYS and word not in PLAIN_VERBS and word != "list":
                yield from ((each, "family") for each in _few(self._by_word.get(word, ())))

    def _holders(self, consumer: Profile, need: InputProfile) -> Iterator[Lead]:
        """Readers of one record, which may hold the needed entity as an order holds its items."""
        given = [n.entity[-1] for n in consumer.needs if n is not need and n.by_id and n.entity]
        spoken = prose_terms(need.slot.description) | prose_terms(
            first_sentence(consumer.tool.description)
        )
        for heads, lead in (
            (given, "reads_given"),
            (sorted(spoken.difference(given)), "reads_spoken"),
            (_CUSTOMERS if len(self._producers) <= _FEW_TOOLS else (), "reads_person"),
        ):
            for head in heads:
                yield from ((each, lead) for each in _few(self._by_record.get(head, ())))

    def _index(self, keys: Callable[[Profile], Iterable[object]]) -> dict[object, list[Profile]]:
        index = defaultdict(list)
        for profile in self._producers:
            for key in set(keys(profile)):
                index[key].append(profile)
        return dict(index)

    @cached_property
    def _by_word(self) -> dict[object, list[Profile]]:
        return self._index(lambda p: (w for w in p.words if w not in STOP_WORDS))

    @cached_property
    def _by_field(self) -> dict[object, list[Profile]]:
        index = self._index(lambda p: (f.label for f in p.output.fields if f.depth < 2))
        for profiles in index.values():
            profiles.sort(key=lambda each: (len(each.requires), each.action.role is not Role.LIST))
        return index

    @cached_property
    def _by_gram(self) -> dict[object, list[Profile]]:
        return self._index(given_back)

    @cached_property
    def _by_announced(self) -> dict[object, list[Profile]]:
        def announced(profile: Profile) -> Iterable[str]:
            text = profile.tool.description
            return keyed_nouns(text) | (OPAQUE_KEYS & prose_terms(text)) | returned_terms(text)

        return self._index(announced)

    @cached_property
    def _by_named(self) -> dict[object, list[Profile]]:
        return self._index(lambda p: self._directory.named_in(p.tool.description))

    @cached_property
    def _by_record(self) -> dict[object, list[Profile]]:
        def record(profile: Profile) -> Iterable[str]:
            subjects = profile.action.subjects if profile.action.role is Role.GET else ()
            return [s[0] for s in subjects[:3] if len(s) == 1 and s[0] not in VIEW_NOUNS]

        return self._index(record)


def is_handle(need: InputProfile) -> bool:
    named = not HANDLE_NOUNS.isdisjoint((*need.entity[-1:], *need.keys))
    return need.by_id and (named or need.reports)


def _lists_without(consumer: Profile, need: InputProfile) -> bool:
    """Whether a reader says that it lists its things when it is not told which one."""
    if consumer.action.role not in READERS or need.doubt in (Doubt.MEASURE, Doubt.FORMAT):
        return False
    own = {subject[-1] for subject in consumer.action.subjects + consumer.action.described}
    if consumer.action.role is Role.LIST and need.slot.many and need.stated and need.entity:
        return need.entity[-1] in own and not need.doubt  # its own ids only narrow its list
    is_own = any(guess.entity[-1] in own for guess in need.guesses[:2]) and bool(need.keys)
    text = f"{need.slot.description} {consumer.tool.description[:MAX_PROSE] if is_own else ''}"
    return bool(need.keys and _LISTS_WITHOUT.search(text))


def _continues(consumer: Profile, need: InputProfile) -> bool:
    """Whether a first call without the id begins what later calls go on with, as a chat does."""
    slot = need.slot
    if slot.required or slot.parent or consumer.action.role is Role.LIST:
        return False
    is_id = (need.by_id and not need.doubt) or not HANDLE_NOUNS.isdisjoint(need.named[-1:])
    return is_id and consumer.can_produce and bool(_CONTINUES.search(slot.description, 0, 400))


def given_back(profile: Profile) -> frozenset[str]:
    """The words of a description that none of its tool's inputs has."""
    return grams(profile.tool.description).difference(
        *(grams(s.description) for s in profile.slots)
    )


def _few(profiles: Iterable[Profile]) -> list[Profile]:
    found = list(profiles)
    return found if len(found) <= MAX_LEADS else []


@lru_cache(1 << 14)
def _pointed_at(description: str) -> list[Phrase]:
    """The sources that an input's text points at, as in "from the page snapshot"."""
    phrases = []
    for text in _POINTER.findall(description, 0, 400):
        words = terms(text)
        end = next((i for i, word in enumerate(words) if word in STOP_WORDS), len(words))
        phrases.append(tuple(w for w in words[:end] if w not in VIEW_NOUNS and w not in KEYS))
    return phrases


def _literal_words(need: InputProfile) -> list[str]:
    """What a producer's text would call the value: its entity, or a key as rare as `pid`."""
    rare = [key for key in need.keys[:1] if key in OPAQUE_KEYS and key != "id"]
    heads = [g.entity[-1] for g in need.guesses[:2] if g.weight >= 0.7]
    return [word for word in (*rare, *heads) if word not in VAGUE_NOUNS]
