"""What a tool does, and to which entity, read from its name, path and first sentence."""

import re
from collections import Counter
from collections.abc import Sequence
from enum import StrEnum
from itertools import pairwise
from typing import NamedTuple

from tooldeps.analysis.lexicon import (
    ADVERBS,
    ASPECT_NOUNS,
    CONJUNCTIONS,
    CREATE_VERBS,
    DELETE_VERBS,
    DETERMINERS,
    GET_VERBS,
    KEYS,
    LIST_VERBS,
    PLAIN_VERBS,
    PREPOSITIONS,
    STOP_WORDS,
    UPDATE_VERBS,
    UPSERT_VERBS,
    VIEW_NOUNS,
)
from tooldeps.analysis.prose import first_sentence, prose_words
from tooldeps.analysis.routes import VARIABLE, Route, route_of
from tooldeps.analysis.words import Phrase, is_plural, singular, split_words, to_terms
from tooldeps.model import Effect, Tool


class Role(StrEnum):
    LIST = "list"
    GET = "get"
    CREATE = "create"
    UPSERT = "upsert"
    UPDATE = "update"
    DELETE = "delete"
    OTHER = "other"


READERS = (Role.LIST, Role.GET)

_ROLES = {
    verb: role
    for verbs, role in (
        (UPDATE_VERBS, Role.UPDATE),
        (UPSERT_VERBS, Role.UPSERT),
        (CREATE_VERBS, Role.CREATE),
        (DELETE_VERBS, Role.DELETE),
        (GET_VERBS, Role.GET),
        (LIST_VERBS, Role.LIST),
    )
    for verb in verbs
}
_EFFECTS = {
    Role.CREATE: Effect.CREATE,
    Role.UPSERT: Effect.UPDATE,
    Role.UPDATE: Effect.UPDATE,
    Role.DELETE: Effect.DELETE,
}
_METHOD_ROLES = {"GET": Role.GET, "PUT": Role.UPDATE, "PATCH": Role.UPDATE, "DELETE": Role.DELETE}
_HTTP_WORDS = frozenset({"get", "post", "put", "patch", "delete"})
# In a name with no verb, as `orders.index` or `order_details`, the last word stands for one.
_IMPLIED_ROLES = {
    **dict.fromkeys(("index", "all"), Role.LIST),
    **dict.fromkeys(("details", "detail", "info", "one"), Role.GET),
}
# These read in most names, but a tool that has only such a verb to show is not trusted to.
_DOUBTFUL_READS = frozenset({"load", "receive", "scan", "obtain", "verify", "validate"})
_CALLER_NOUNS = frozenset({"me", "self", "myself", "viewer", "whoami"})
_OPENERS = frozenset({"start", "stop", "cancel", "send", "pause", "resume"})
_QUANTIFIERS = frozenset({"all", "many", "list", "multiple"})
_SEGMENT_BREAK = re.compile(r"[./:]|__")
_OPENING_WORDS = 5  # room for "This tool allows you to" ahead of the verb


class Clause(NamedTuple):
    """A name or sentence as a verb, the things it acts on, and the words around them."""

    role: Role = Role.OTHER
    verb: str = ""
    objects: tuple[Phrase, ...] = ()
    context: Phrase = ()
    plural: bool = False


class Action(NamedTuple):
    role: Role
    verb: str
    effect: Effect
    subjects: tuple[Phrase, ...]  # by the tool's name and path
    described: tuple[Phrase, ...]  # by its title and first sentence
    context: Phrase


class Habits(NamedTuple):
    """How one toolkit names its tools."""

    prefix: Phrase
    brand: frozenset[str]
    noun_first: bool

    @classmethod
    def of(cls, tools: Sequence[Tool]) -> "Habits":
        names = [split_words(tool.local_name) for tool in tools]
        prefix = _common_prefix(names)
        bare = [name[len(prefix) :] if name[: len(prefix)] == prefix else name for name in names]
        leading = Counter(name[0] in PLAIN_VERBS for name in bare if PLAIN_VERBS & set(name))
        nouns = {singular(word) for name in bare for word in name}
        vendor = (word for word in split_words(tools[0].toolkit) if singular(word) not in nouns)
        return cls(prefix, frozenset((*prefix, *vendor)), leading[False] > leading[True])

    def words_of(self, tool: Tool) -> Phrase:
        """A tool's name without the prefix, and without the method of `GET_ListTopics`."""
        name = tool.local_name
        return self.strip(
            split_words(name.removeprefix(f"{tool.method}_") if tool.method else name)
        )

    def strip(self, words: Phrase) -> Phrase:
        return words[len(self.prefix) :] if words[: len(self.prefix)] == self.prefix else words


def _common_prefix(names: Sequence[Phrase]) -> Phrase:
    """The words that open nearly every name, such as a server's or a vendor's."""
    prefix: Phrase = ()
    while len(names) > 1:
        depth = len(prefix)
        counts = Counter(n[depth] for n in names if len(n) > depth + 1 and n[:depth] == prefix)
        word, count = max(counts.items(), key=lambda item: item[::-1], default=("", 0))
        if count < 0.9 * len(names) or word in _ROLES:
            break
        prefix += (word,)
    # In `invoices_list` and `invoices_send`, the shared word is the entity and no prefix.
    bare_verbs = sum(len(n) == len(prefix) + 1 and n[-1] in _ROLES for n in names)
    return prefix[:-1] if prefix and bare_verbs * 3 > len(names) else prefix


def is_verb(word: str) -> bool:
    return word in _ROLES


def read_action(tool: Tool, habits: Habits) -> Action:
    route = route_of(tool.path)
    named = _read_name(tool, habits)
    retold = " " not in tool.title or split_words(tool.title) == habits.words_of(tool)
    titled = Clause() if retold else _read_sentence(tool.title, habits)
    told = _read_sentence(first_sentence(tool.description), habits)
    role = _role(tool, route, named, titled if titled.verb else told, told)
    subjects = named.objects
    if tool.path:
        from_path = _route_objects(route)
        generated = named.verb in _HTTP_WORDS and route[-1:] == (VARIABLE,)
        subjects = from_path + subjects if generated else subjects + from_path
    about_caller = named.verb == "whoami" or any(s[-1] in _CALLER_NOUNS for s in subjects)
    return Action(
        role=role,
        verb=named.verb or titled.verb or told.verb,
        effect=_effect(tool, role, named.verb, told),
        subjects=tuple(dict.fromkeys(subjects)),
        described=tuple(dict.fromkeys(titled.objects + told.objects + (("user",),) * about_caller)),
        context=named.context,
    )


def _read_name(tool: Tool, habits: Habits) -> Clause:
    if tool.local_name == tool.operation:
        return Clause()
    words = habits.words_of(tool)
    last_segment = split_words(_SEGMENT_BREAK.split(tool.local_name)[-1])
    start = max(0, len(words) - len(last_segment))
    position = _verb_position(words[start:], tool.method, habits.noun_first and not start)
    if position is None and start:
        position, start = _verb_position(words, tool.method, habits.noun_first), 0
    if position is None:
        implied = _IMPLIED_ROLES.get(words[-1]) if len(words) > 1 else None
        objects, context, plural = _read_objects(words[:-1] if implied else words, habits)
        return Clause(implied or Role.OTHER, "", objects, context, plural)
    position += start
    verb, role = words[position], _ROLES[words[position]]
    filler = ADVERBS | _HTTP_WORDS if tool.method or verb == "search" else ADVERBS
    before = tuple(word for word in words[:position] if word not in filler)
    after = words[position + 1 :]
    if after[:1] in (("or",), ("and",)) and after[1:2] and after[1] in _ROLES:
        role = Role.UPSERT if role is Role.CREATE else _stronger(role, _ROLES[after[1]])
        after = after[2:]
    if role in READERS:
        role = _hidden_write(verb, after) or role
    objects, context, plural = _read_objects(after, habits)
    if objects and objects[-1][-1] not in VIEW_NOUNS:
        return Clause(role, verb, objects, context + to_terms(before), plural)
    owners, _, owners_plural = _read_objects(before, habits)
    # In `files.get` the plural names the collection, not what comes back.
    many = plural or (owners_plural and verb in ("query", "fetch"))
    return Clause(role, verb, owners + objects, context, many)


def _hidden_write(verb: str, after: Phrase) -> Role | None:
    """`return_book`, `check_in` and `find_and_replace` only look like reads."""
    if verb == "return" or (verb == "check" and after[:1] in (("in",), ("out",), ("off",))):
        return Role.UPDATE
    if after[:1] in (("replace",), ("modify",)):
        return Role.UPDATE
    joined = (
        word for link, word in pairwise(after) if link in CONJUNCTIONS and word in PLAIN_VERBS
    )
    return next((_ROLES[word] for word in joined if _ROLES[word] not in READERS), None)


def _stronger(first: Role, second: Role) -> Role:
    return second if first in READERS else first


def _verb_position(words: Phrase, method: str, noun_first: bool) -> int | None:
    verbs = [position for position, word in enumerate(words) if word in _ROLES]
    if not verbs:
        return None
    first, last = verbs[0], verbs[-1]
    # `postCreateUser` and `post-search` open with an HTTP method; `get_list` does not.
    if verbs[:2] == [0, 1] and (
        words[:2] == ("post", "search") or (words[0] == method.lower() and words[2:])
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


def _read_sentence(sentence: str, habits: Habits) -> Clause:
    words = prose_words(sentence[:200])
    for position, word in enumerate(words[:_OPENING_WORDS]):
        verb = word if word in _ROLES else singular(word)
        if verb in _ROLES and verb not in STOP_WORDS:
            rest, listing = _skip_lead_in(words[position + 1 :])
            objects, context, plural = _read_objects(tuple(rest), habits)
            also = singular("".join(words[position + 2 : position + 3]))
            either = words[position + 1 : position + 2] == ["or"] and also in LIST_VERBS
            role = Role.LIST if either and _ROLES[verb] is Role.GET else _ROLES[verb]
            return Clause(role, verb, objects, context, plural or listing)
        if word not in STOP_WORDS and word not in ("tool", "endpoint", "use", "allows", "method"):
            break
    return Clause()


def _skip_lead_in(words: list[str]) -> tuple[list[str], bool]:
    """Drop "for", "or filters" and "a paginated list of", and say whether it was a list."""
    listing = False
    if words[:1] in (["or"], ["and"]):
        words = words[2:]
    if words[:1] in (["for"], ["up"], ["through"], ["across"]):
        words = words[1:]
    for position, word in enumerate(words[:6]):
        if word in PREPOSITIONS:
            if position and to_terms((words[position - 1],))[-1:] in _LEAD_INS:
                listing = words[position - 1] in ("list", "array", "page", "collection")
                words = words[position + 1 :]
            break
    return words, listing


_LEAD_INS = {
    (word,)
    for word in ("list", "array", "page", "collection", "information", "detail", "metadata", "id")
}


def _read_objects(words: Phrase, habits: Habits) -> tuple[tuple[Phrase, ...], Phrase, bool]:
    """Split words at their first preposition into noun phrases and context."""
    end = next(
        (i for i, word in enumerate(words) if word in PREPOSITIONS or word in ("(", ":")),
        len(words),
    )
    groups: list[list[str]] = [[]]
    for word in words[:end]:
        if word in CONJUNCTIONS or word in (",", "/"):
            groups.append([])
        elif word not in DETERMINERS and word not in habits.brand and word not in (")", "new"):
            groups[-1].append(word)
    context = [word for word in words[end:] if word not in STOP_WORDS]
    objects: list[Phrase] = []
    plural = bool(_QUANTIFIERS.intersection(words[:end]) - {"list"})
    for group in groups:
        # A plural is the head even when words trail it: `list_repositories_starred`.
        head = max((i for i, word in enumerate(group) if is_plural(word)), default=None)
        trailing = group[head + 1 :] if head is not None else []
        if head is not None and all(_is_trailer(word) for word in trailing):
            context += trailing
            group = group[: head + 1]
            plural = plural or singular(group[-1]) not in ASPECT_NOUNS - {"summary"}
        phrase = to_terms(tuple(group))
        # Names made from paths hold their variables: `getAccountsIdCards`.
        objects += variants(tuple(w for w in phrase if w != "id") or phrase)
    return tuple(objects), to_terms(tuple(context)), plural


def _is_trailer(word: str) -> bool:
    return word.endswith(("ed", "ing", "ble", "ly")) or word in VIEW_NOUNS or not to_terms((word,))


def variants(phrase: Phrase) -> list[Phrase]:
    """A phrase, and what is left without its trailing `details`, `list` or `names`."""
    found = [phrase] if phrase else []
    while len(phrase) > 1 and (phrase[-1] in VIEW_NOUNS or phrase[-1] in KEYS):
        phrase = phrase[:-1]
        found.append(phrase)
    return found


def _route_objects(route: Route) -> tuple[Phrase, ...]:
    names = [split_words(segment) for segment in route if segment != VARIABLE]
    if len(names) > 1 and len(names[-1]) == 1 and names[-1][0] in _ROLES and route[-1] != VARIABLE:
        names.pop()
    if not names or any(word in PLAIN_VERBS or word == "list" for word in names[-1][:1]):
        return ()
    return tuple(variants(to_terms(names[-1]))[:1])


def _role(tool: Tool, route: Route, named: Clause, worded: Clause, told: Clause) -> Role:
    role = named.role
    if role is Role.OTHER or (named.verb == "post" and worded.verb):
        role = worded.role
    if tool.method and (role is Role.OTHER or (named.verb in _HTTP_WORDS and not worded.verb)):
        collection = tool.method == "POST" and is_plural("".join(route[-1:]).lower())
        by_method = Role.CREATE if collection else _METHOD_ROLES.get(tool.method, Role.OTHER)
        role = role if named.role is Role.LIST else by_method
    if tool.method == "DELETE":
        return Role.DELETE
    reads = tool.read_only or (tool.method == "GET" and named.verb not in PLAIN_VERBS)
    if tool.read_only and named.role is Role.CREATE and named.verb != "post":
        return Role.OTHER  # it makes something up, and stores nothing
    if reads and role not in READERS and (tool.read_only or named.role is Role.OTHER):
        role = Role.GET
    if role is Role.GET and route[-1:] != (VARIABLE,):
        plural_path = bool(route) and is_plural("".join(split_words(route[-1])[-1:]))
        if (
            named.plural
            or plural_path
            or told.role is Role.LIST
            or (told.plural and not named.objects)
        ):
            return Role.LIST
    return role


def _effect(tool: Tool, role: Role, verb: str, told: Clause) -> Effect:
    if tool.read_only:
        return Effect.READ
    if role not in READERS:
        return _EFFECTS.get(role, Effect.UNKNOWN)
    if tool.read_only is False or tool.destructive or tool.method in ("PUT", "PATCH"):
        return Effect.UNKNOWN
    if tool.method == "GET":
        return Effect.READ
    confirmed = told.role in READERS and told.verb not in _DOUBTFUL_READS
    runs_code = not {"sql", "statement"}.isdisjoint(tool.inputs)
    contradicted = told.role in (Role.DELETE, Role.UPDATE) and told.verb in PLAIN_VERBS
    doubtful = runs_code or contradicted or (verb in _DOUBTFUL_READS and not confirmed)
    return Effect.UNKNOWN if doubtful else Effect.READ
