"""A tool's name, or a sentence about it, read as a verb and its objects."""

import re
from itertools import pairwise
from typing import NamedTuple

from tooldeps.catalog import Tool
from tooldeps.inference.actions.habits import Habits
from tooldeps.inference.actions.parts_of_speech import READS_OR_NOUNS, true_verb
from tooldeps.language.lexicon import (
    ADVERBS,
    ASPECT_NOUNS,
    CONJUNCTIONS,
    DETERMINERS,
    LIST_VERBS,
    PLAIN_VERBS,
    PREPOSITIONS,
    STOP_WORDS,
    UPDATE_VERBS,
    VIEW_NOUNS,
)
from tooldeps.language.openings import from_the_verb, known_verb
from tooldeps.language.verbs import HTTP_WORDS, READERS, ROLES, Role
from tooldeps.language.words import Phrase, is_plural, singular, split_words, to_terms, variants

# In a name with no verb, as `orders.index` or `order_details`, the last word stands for one.
_IMPLIED_ROLES = {
    **dict.fromkeys(("index", "all"), Role.LIST),
    **dict.fromkeys(("details", "detail", "info", "one"), Role.GET),
}
_OPENERS = frozenset({"start", "stop", "cancel", "send", "pause", "resume"})
_ENDS = PREPOSITIONS | {"(", ":"}
_PARTICLES = frozenset({"in", "into", "out", "off"})
_QUANTIFIERS = frozenset({"all", "many", "multiple"})
_SEGMENT_BREAK = re.compile(r"[./:]|__")
_LONGEST = 36  # words of a sentence that are read
_ASPECTS = ASPECT_NOUNS - {"summary"}
_LEAD_INS = frozenset(
    {"list", "array", "page", "collection", "information", "detail", "metadata", "id"}
)


class Clause(NamedTuple):
    """A name or sentence as a verb, the things it acts on, and the words around them."""

    role: Role = Role.OTHER
    verb: str = ""
    objects: tuple[Phrase, ...] = ()
    context: Phrase = ()
    plural: bool = False


_UNNAMED = Clause()


def read_name(tool: Tool, habits: Habits) -> Clause:
    if tool.local_name == tool.operation:
        return Clause()
    words = habits.words_of(tool)
    position = _find_verb(tool, words, habits)
    implied = _IMPLIED_ROLES.get(words[-1]) if position is None and len(words) > 1 else None
    if implied or (position is not None and words[position] in READS_OR_NOUNS):
        truer = true_verb(tool, words, len(words) - 1 if position is None else position)
        position = position if truer is None else truer
    if position is None:
        objects, context, plural = _read_objects(words[:-1] if implied else words, habits)
        return Clause(implied or Role.OTHER, "", objects, context, plural)
    verb, role = words[position], ROLES.get(words[position], Role.OTHER)
    filler = ADVERBS | HTTP_WORDS if tool.method or verb == "search" else ADVERBS
    before = tuple(word for word in words[:position] if word not in filler)
    after = words[position + 1 :]
    if after[:1] in (("or",), ("and",)) and after[1:2] and after[1] in ROLES:
        role = Role.UPSERT if role is Role.CREATE else _stronger(role, ROLES[after[1]])
        after = after[2:]
    if role in READERS and tool.method != "GET":
        role = _hidden_write(verb, after) or role
    if role in READERS and after[:3] == ("a", "list", "of"):
        role, after = Role.LIST, after[3:]
    objects, context, plural = _read_objects(after, habits)
    # In `orders_list_recent`, the word after the verb only says which of the orders.
    is_filter = role is Role.LIST and not plural and len(after) == 1 and bool(before)
    if objects and objects[-1][-1] not in VIEW_NOUNS and not is_filter:
        return Clause(role, verb, objects, context + to_terms(before), plural)
    owners, _, owners_plural = _read_objects(before, habits)
    # In `files.get` the plural names the collection, not what comes back.
    many = plural or (owners_plural and verb in ("query", "fetch"))
    return Clause(role, verb, owners + objects, context, many)


def _hidden_write(verb: str, after: Phrase) -> Role | None:
    """`return_book`, `check_in` and `find_and_replace` only look like reads."""
    if verb == "return" or (verb == "check" and not _PARTICLES.isdisjoint(after[:1])):
        return Role.UPDATE
    if after[:1] in (("replace",), ("modify",)):
        return Role.UPDATE
    joined = (
        word for link, word in pairwise(after) if link in CONJUNCTIONS and word in PLAIN_VERBS
    )
    return next((ROLES[word] for word in joined if ROLES[word] not in READERS), None)


def _stronger(first: Role, second: Role) -> Role:
    return second if first in READERS else first


def _find_verb(tool: Tool, words: Phrase, habits: Habits) -> int | None:
    """The last segment of `reports.export.list` is looked at first."""
    last_segment = split_words(_SEGMENT_BREAK.split(tool.local_name)[-1])
    start = max(0, len(words) - len(last_segment))
    position = _verb_position(words[start:], tool.method, habits.noun_first and not start)
    if position is not None:
        return start + position
    return _verb_position(words, tool.method, habits.noun_first) if start else None


def _verb_position(words: Phrase, method: str, noun_first: bool) -> int | None:
    verbs = [position for position, word in enumerate(words) if word in ROLES]
    if not verbs:
        return None
    readers = [position for position in verbs if ROLES[words[position]] in READERS]
    if method == "GET" and readers:  # whatever else looks like a verb is a noun
        verbs = readers
    first, last = verbs[0], verbs[-1]
    # `postCreateUser` opens with an HTTP method; `get_list` does not.
    opens = words[0] == method.lower() and words[2:]
    if verbs[:2] == [0, 1] and (
        opens or (words[0] == "post" and words[1] in LIST_VERBS - VIEW_NOUNS)
    ):
        return int(words[1] in PLAIN_VERBS or words[1] in ("list", "search", "put", "set"))
    leads = all(word in ADVERBS for word in words[:first])
    noun_first = noun_first and (
        first == last or words[last] not in UPDATE_VERBS or words[first] not in _OPENERS
    )
    if leads and (words[first] in PLAIN_VERBS or not noun_first):
        ends_plainly = last == len(words) - 1 and words[last] in PLAIN_VERBS
        if words[first] in PLAIN_VERBS or words[first] in LIST_VERBS or not ends_plainly:
            return first
    for wanted in (PLAIN_VERBS, LIST_VERBS):
        if found := [position for position in verbs if words[position] in wanted]:
            return found[0]
    return last if noun_first or last == len(words) - 1 else first


def read_sentence(text: str, habits: Habits, name: Clause = _UNNAMED) -> Clause:
    """Reads the first sentence of a text."""
    opening = from_the_verb(text)[:_LONGEST]
    if not (verb := known_verb(opening)):
        return Clause()
    rest, listing = _skip_lead_in([*opening[1:]], name)
    objects, context, plural = _read_objects(_before_aside(rest), habits)
    either = opening[1:2] == ("or",) and known_verb(opening[2:]) in LIST_VERBS
    role = Role.LIST if either and ROLES[verb] is Role.GET else ROLES[verb]
    return Clause(role, verb, objects, context, plural or listing)


def _before_aside(words: list[str]) -> Phrase:
    """In "lists followers, returning an empty list", only followers are listed."""
    commas = (place for place, word in enumerate(words[:-2]) if word == ",")
    asides = (n for n in commas if words[n + 1].endswith("ing") and words[n + 2] in DETERMINERS)
    return tuple(words[: next(asides, None)])


def _skip_lead_in(words: list[str], name: Clause) -> tuple[list[str], bool]:
    """Drop "for", "or filters" and "a paginated list of", and say whether it was a list."""
    listing = False
    if words[:1] in (["or"], ["and"]):
        words = words[2:]
    if words[:1] in (["for"], ["up"], ["through"], ["across"]):
        words = words[1:]
    for position, word in enumerate(words[:6]):
        if word in PREPOSITIONS:
            # The "payment details for a file" of `get_payments` are payments, and not files.
            named = to_terms(tuple(words[: position - 1][-1:])) in name.objects
            if position and not named and _LEAD_INS.intersection(to_terms((words[position - 1],))):
                listing = words[position - 1] in ("list", "array", "page", "collection")
                words = words[position + 1 :]
            break
    return words, listing


def _read_objects(words: Phrase, habits: Habits) -> tuple[tuple[Phrase, ...], Phrase, bool]:
    """Split words at their first preposition into noun phrases and context."""
    end = next((i for i, word in enumerate(words) if word in _ENDS), len(words))
    groups: list[list[str]] = [[]]
    for word in words[:end]:
        if word in CONJUNCTIONS or word in (",", "/"):
            groups.append([])
        elif word not in DETERMINERS and word not in habits.brand and word not in (")", "new"):
            groups[-1].append(word)
    context = [word for word in words[end:] if word not in STOP_WORDS]
    objects: list[Phrase] = []
    plural = not _QUANTIFIERS.isdisjoint(words[:end])
    for group in groups:
        # A plural is the head even when words trail it: `list_repositories_starred`.
        head = max((i for i, word in enumerate(group) if is_plural(word)), default=None)
        trailing = group[head + 1 :] if head is not None else []
        if head is not None and all(_is_trailer(word) for word in trailing):
            context += trailing
            group = group[: head + 1]
            plural = plural or singular(group[-1]) not in _ASPECTS
        phrase = to_terms(tuple(group))
        # Names made from paths hold their variables: `getAccountsIdCards`.
        objects += variants(tuple(w for w in phrase if w != "id") or phrase)
    return tuple(objects), to_terms(tuple(context)), plural


def _is_trailer(word: str) -> bool:
    is_adjective = word.endswith(("ed", "ing", "ible", "ly")) or word == "available"
    return is_adjective or word in VIEW_NOUNS or not to_terms((word,))
