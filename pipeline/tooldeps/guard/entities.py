"""Whether a value was seen as the id of the entity that an input takes, or of another."""

import re
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, takewhile
from typing import Literal

from tooldeps.graph.memo import per_tool
from tooldeps.graph.model import Graph
from tooldeps.graph.names import name_words
from tooldeps.guard.ledger import Ledger
from tooldeps.guard.nouns import QUALIFIERS, entities_of, nouns_of, split_key
from tooldeps.guard.places import ArgumentProfile
from tooldeps.guard.seen import Seen
from tooldeps.language.lexicon import (
    ENVELOPES,
    GET_VERBS,
    ID_KEYS,
    LIST_VERBS,
    PERSON_NOUNS,
    PERSON_ROLES,
    PREPOSITIONS,
    RELATIVE_NOUNS,
    VAGUE_NOUNS,
    word_set,
)
from tooldeps.language.words import Phrase, is_plural, split_words, terms
from tooldeps.results.field_match import Wanted, field_cost
from tooldeps.results.values import is_distinctive

_VERBS = LIST_VERBS | GET_VERBS | {"create", "add", "insert"}
_OPEN = VAGUE_NOUNS | word_set("node record content element asset entry document doc thing")
_CHANNELS = word_set("channel conversation chat room dm")
# Groups of related entities. Many APIs accept a folder's id as a `file_id`, and so on.
_KIN = (
    PERSON_NOUNS
    | PERSON_ROLES
    | word_set("""
        account customer client employee agent profile receiver people player student teacher
        patient doctor driver staff bot principal buyer seller me
    """),
    word_set("""
        file folder directory document spreadsheet sheet presentation form page block database
        datasource drive attachment note image video photo media upload workbook script
    """),
    word_set("issue pull merge request ticket task subtask story epic bug card todo work"),
    _CHANNELS | {"group", "space"},
    word_set("message thread email reply post tweet comment draft note"),
    word_set("invoice bill receipt"),
    word_set("organization workspace team tenant company account namespace group"),
    word_set("run job build execution operation task process session"),
    word_set("payment method card source instrument"),
    word_set("booking reservation appointment event meeting"),
)
_BROAD = PERSON_ROLES | word_set("file block issue user channel")  # each takes in its kin
_POINTERS = word_set("relation mention link")
_HASHES = word_set("sha hash digest")
_HASHED = word_set("commit revision tree blob version image layer transaction block change")
_LABEL = re.compile(r"""([A-Za-z][\w-]*)( [Ii][Dd]s?)?["'*`\\]{0,3} ?[:=][ \["'*`\\]{0,5}$""")
_REACH = 120  # characters
_SIGN = re.compile(r"#|\b(?:no|nr|numbers?|ids?)\b", re.IGNORECASE)
_AHEAD_OF_A_NUMBER = re.compile(rf"(?:[-_\d\s,.:'\"(]|{_SIGN.pattern}|\b(?:and|or|is)\b)+$", re.I)
_BARE_ID = re.compile(r"(?i)\bid\W{0,2}[:=]")
_TITLED_ID = re.compile(r"(?i)\W*+\w[^{]*[^\w\s] ?id ?[:=]")
_JSON_HOLDER = re.compile(r'"(\w+)": ?\[?\{ ?"id": ?"?$')  # JSON in the middle of a text
_NAME_AND_ID = re.compile(r"(?:[-*\u2022]|\d+\.) [^():]+ \(([\w-]+)\)")  # a line of a list

# `other` is sure enough to stop a write.
Fit = Literal["fits", "unknown", "seems other", "other"]


@dataclass(frozen=True, slots=True)
class Likeness:
    fit: Fit
    seen_as: str = ""
    is_same_record: bool = False  # the value is the wanted record's, by another key


_FITS, _UNKNOWN = Likeness("fits"), Likeness("unknown")


def label_at(seen: Seen, start: int) -> str:
    """The name of a value's field, or the word before its colon in a line of text."""
    if found := _LABEL.search(seen.text, max(0, start - 60), start):
        return found[1] + (found[2] or "")
    return seen.label if start == 0 else ""


class EntityCheck:
    """The entity that one place of a call takes."""

    def __init__(self, graph: Graph, ledger: Ledger, tool: str, place: ArgumentProfile) -> None:
        self._graph = graph
        self._ledger = ledger
        self._place = place
        self._producers = {link.producer for link in place.links}
        # A guessed field that is named for another known entity is no evidence.
        fields = [
            (_field_of(path), path == link.output_path and (link.observed or link.stated))
            for link in place.links
            for path in (link.output_path or "", *link.other_paths)
        ]
        self._fields = {
            field
            for field, is_sure in fields
            if is_sure or entities_of(graph).isdisjoint(field[:-1])
        } - {("id",)}
        named = nouns_of(place.entity)
        if not named and not _tool_nouns(graph, tool):  # as in `delete_object(type, id)`
            named = nouns_of(place.typed) & entities_of(graph)
        linked = {word for link in place.links for word in nouns_of(name_words(link.entity or ""))}
        # A nested bare `id` is not of the thing that the tool is named for.
        own = set() if place.is_free_form else _tool_nouns(graph, tool)
        self.words = (named | linked) - {""} or own
        is_vague = not named and bool(place.entity)
        # A `resource_id` is of one entity where the chosen operation has links of its own.
        is_picked = bool(linked - {""}) and all(link.when for link in place.links)
        self._is_stated = (
            bool(named or linked - {""})
            and (not _OPEN.issuperset(self.words) or self._is_particular)
            and not is_vague
        )
        self._is_open = (
            place.takes_others
            or place.takes == "id or word"
            or not self.words
            or (is_vague and not is_picked)
            or (not RELATIVE_NOUNS.isdisjoint(place.entity) and _OPEN.issuperset(place.entity))
            or (bool(named) and _OPEN.issuperset(named) and not self._is_particular)
        )

    @cached_property
    def _has_own(self) -> bool:
        """Whether it has ids of its own: results have held one under its name."""
        names = (self._place.name, " ".join([*nouns_of(self._place.entity), "id"]))
        for name in names:
            held = chain(self._ledger.labelled(name), self._ledger.in_lines_labelled(name))
            if any(seen.voice == "result" for seen in held):
                return True
        ids = [seen for seen in self._ledger.labelled("id") if seen.voice == "result"]
        kinds = {seen.kind.partition(":")[2] for seen in ids}
        return any(name_words(seen.parent)[-1] in self.words for seen in ids) or any(
            nouns_of(name_words(kind)) == self.words for kind in kinds if kind
        )

    @cached_property
    def _is_particular(self) -> bool:
        """An `asset` or a `document` may mean anything, unless the catalog lists just those."""
        return self._has_own or any(_subject(self._graph, p) & self.words for p in self._producers)

    def may_be_in(self, label: str, seen: Seen) -> bool:
        """Whether a field of this name could hold the value, were it only a word."""
        words = name_words(label)
        wanted = Wanted(name_words(self._place.name), frozenset(self.words))
        is_own = field_cost(wanted, words, is_own=True) is not None
        is_fed = seen.tool in self._producers and words in self._fields
        is_list = seen.listed and (words[-1] in ENVELOPES or seen.tool in self._producers)
        return is_own or is_fed or is_list

    def is_named_at(self, seen: Seen, start: int, letters: str) -> bool:
        """Whether the user wrote a number as this entity's, whose ids start with `letters`."""
        prefix = letters.strip("#-_").lower()
        word, is_joined, has_sign = _word_before(seen.text, start)
        if not prefix or word == prefix or word in self.words or seen.text.strip("#. ").isdigit():
            return not self._is_another(word)
        if is_joined or self._is_another(word):
            return False
        return self._is_akin(word) or has_sign

    def _is_akin(self, word: str) -> bool:
        return any(word in kin and kin & self.words for kin in _KIN)

    def _is_another(self, word: str) -> bool:
        is_a_thing = word in entities_of(self._graph) or any(word in kin for kin in _KIN)
        return is_a_thing and not (self._is_open or word in self.words or self._is_akin(word))

    def _abbreviated(self, prefix: str) -> str:
        """The other entity that a prefix is short for, as `ORD-` is for an order."""
        meant = sorted(word for word in entities_of(self._graph) if word.startswith(prefix))
        return meant[0] if len(prefix) > 2 and meant and all(map(self._is_another, meant)) else ""

    def likeness(self, seen: Seen, start: int) -> Likeness:
        label = label_at(seen, start)
        entity, key = split_key(label) if label else ((), "")
        if name_words(label)[-2:] == ("by", "id"):  # `approved_by_id`
            entity = ("user",)
        elif entity[-1:] == ("object",) and entities_of(self._graph).isdisjoint(entity[:-1]):
            entity = entity[-1:]  # a vendor's prefix names no entity
        if holder := _JSON_HOLDER.search(seen.text, max(0, start - _REACH), start):
            seen = seen._replace(label=label, parent=holder[1])
        named = nouns_of(entity)
        is_fed = seen.tool in self._producers
        if self._is_id_for_other_key(seen):
            wanted = self._place.key
            return Likeness("seems other", f"a record's `id`, where its `{wanted}` belongs", True)
        if key == "number" and self._is_number_for_id(seen, named or self._around(seen)):
            return Likeness("seems other", "a record's number, where its `id` belongs", True)
        if self._is_id_for_hash(key, named or self._around(seen)) and seen.voice == "result":
            return Likeness("seems other", "an id, where a hash belongs")
        if self._takes_cursor and named and key in ID_KEYS and seen.voice == "result":
            return Likeness("seems other", " ".join(entity))
        if not named and not self._is_open and (stated := self._by_own_word(seen, start)):
            return stated
        if self._is_open or named & self.words or (is_fed and name_words(label) in self._fields):
            return _FITS
        # `"customer": "cus_81KQ"` holds an id as surely as `customer_id` does.
        is_pointer = bool(named) and named <= entities_of(self._graph) and is_distinctive(seen.text)
        is_id = key in ID_KEYS or key == "number" or (not key and (seen.listed or is_pointer))
        is_id = is_id or (not label and _is_beside_its_name(seen, start))
        if key in _HASHES and seen.voice == "result" and self._takes_no_hash:
            return Likeness("seems other", "a hash, where an id belongs")
        if seen.voice == "user" and seen.text[start : start + 1].isdigit():
            word, is_joined, _ = _word_before(seen.text, start)
            if self._is_another(word):
                return Likeness("other" if is_joined else "seems other", word)
            if is_joined and (other := self._abbreviated(word)):
                return Likeness("seems other", other)
        if seen.voice == "user" or not is_id or (entity and not named):  # such as `parent_id`
            return _UNKNOWN
        nouns = named or self._around(seen)
        is_known = bool(nouns & entities_of(self._graph))
        if nouns & self.words or (is_fed and not (named or is_known or self._is_aside(seen))):
            return _FITS
        is_named_id = bool(named) and key in ID_KEYS
        is_explicit = is_named_id and (start == 0 or " " not in label)
        if not nouns or not (is_explicit or is_known or (self._producers and not named)):
            return _UNKNOWN
        name = " ".join(word for word in (entity or sorted(nouns)) if word in nouns)
        if any(kin & nouns and kin & self.words for kin in _KIN):
            is_apart = (is_named_id and self._has_own) or (is_fed and self._is_aside(seen))
            is_apart = is_apart and PERSON_ROLES.isdisjoint(nouns | self.words)
            return Likeness("seems other", name) if is_apart else _UNKNOWN
        if _OPEN.issuperset(nouns) and not self._has_own:
            return _UNKNOWN
        # A record of the wanted entity may hold another's id beside its own.
        is_apart = is_known or self._has_own or (is_fed and bool(self._around(seen) & self.words))
        # Where nothing is known to yield the wanted entity, it may be this one by another name.
        is_listed = start == 0 and bool(self._producers)
        # A message to a person often takes that person's id for its channel.
        is_direct = bool(nouns & PERSON_NOUNS and self.words & _CHANNELS)
        is_sure = self._is_stated and is_apart and (is_explicit or is_listed) and not is_direct
        return Likeness("other" if is_sure else "seems other", name)

    def _is_aside(self, seen: Seen) -> bool:
        """As `author.id` is, where the lookup's own records have other ids."""
        ids = (each for each in self._ledger.labelled(seen.label) if each.tool == seen.tool)
        own = {each.text for each in ids if self._around(each) & self.words}
        is_one = bool(seen.parent) and not any(map(is_plural, split_words(seen.parent)))
        return is_one and bool(own) and seen.text not in own

    def _by_own_word(self, seen: Seen, start: int) -> Likeness | None:
        """What a record says that it is comes first, unless that only tells sorts of one thing."""
        field, _, kind = seen.kind.partition(":")
        nouns = nouns_of(name_words(kind)[-2:]) if kind and not start else set()
        if not nouns or _OPEN.issuperset(nouns):
            return None
        if nouns & self.words:
            return _FITS if name_words(kind)[-1] in self.words else None
        siblings = (each.kind for each in self._ledger.labelled(seen.label))
        tells_apart = any(
            each.startswith(f"{field}:") and name_words(each)[-1] in self.words for each in siblings
        )
        is_known = name_words(kind)[-1] in entities_of(self._graph)
        if field in ("type", "kind") and (
            self._around(seen) & self.words
            or not (tells_apart or (is_known and not _OPEN.issuperset(self.words)))
        ):
            return None
        is_akin = any(map(self._is_akin, nouns))
        if is_akin and not _BROAD.isdisjoint(self.words):
            return None
        is_sure = self._is_stated and not is_akin and (tells_apart or is_known)
        return Likeness("other" if is_sure else "seems other", " ".join(name_words(kind)))

    def _is_id_for_hash(self, key: str, nouns: set[str]) -> bool:
        """Some APIs call a commit's hash its `id`."""
        is_hashed = not _HASHED.isdisjoint(nouns) or not self.words.isdisjoint(nouns)
        return self._place.key in _HASHES and key in ID_KEYS and bool(nouns) and not is_hashed

    @cached_property
    def _takes_cursor(self) -> bool:
        return self._place.key == "cursor" or name_words(self._place.name)[-2:] == ("page", "token")

    @cached_property
    def _takes_no_hash(self) -> bool:
        is_fed = any(link.key in _HASHES for link in self._place.links)
        return self._place.key in ID_KEYS and _HASHED.isdisjoint(self.words) and not is_fed

    def _is_id_for_other_key(self, seen: Seen) -> bool:
        """Records that have both go by the one that the input names."""
        key = self._place.key
        return (
            key in (ID_KEYS - {"id"}) | {"number"}
            and seen.label == "id"
            and self._differs(seen, key)
        )

    def _is_number_for_id(self, seen: Seen, nouns: set[str]) -> bool:
        if self._is_open or nouns.isdisjoint(self.words):
            return False
        keys = {link.key for link in self._place.links}
        is_fed = any(field[-1] == "number" for field in self._fields)
        return keys == {"id"} and not is_fed and self._differs(seen, "id")

    def _differs(self, seen: Seen, field: str) -> bool:
        """Whether records like this value's have that field too, with other values in it."""
        fields = self._ledger.labelled(field)
        values = {s.text for s in fields if (s.tool, s.parent) == (seen.tool, seen.parent)}
        return bool(values) and seen.text not in values

    def _around(self, seen: Seen) -> set[str]:
        """What a bare `id` is of: the field that holds its record, or else its tool's nouns."""
        if name_words(seen.parent)[-1] == "by":  # `created_by`
            return {"user"}
        if seen.parent:
            words = name_words(seen.parent)
            nouns = nouns_of(words)
            if words[-1] in nouns & entities_of(self._graph) - _OPEN:  # `team_members` are no teams
                return {words[-1]}
            # Such a field may point at anything, and one with a capital may be named by a user.
            is_unclear = nouns <= _POINTERS or seen.parent.istitle()
            return nouns & entities_of(self._graph) if is_unclear else nouns
        if seen.tool not in self._graph.nodes or not _is_outermost(seen):
            return set()
        return self.words & _yielded(self._graph, seen.tool) or _subject(self._graph, seen.tool)


def _word_before(text: str, start: int) -> tuple[str, bool, bool]:
    """The noun ahead of a number, whether a hyphen joins the two, and whether a sign marks it.

    It is `order` in "order no. 12" and, for each number, in "orders 12, 13 and 14".
    """
    before = text[max(0, start - _REACH) : start]
    gap = _AHEAD_OF_A_NUMBER.search(before)
    head, between = (before[: gap.start()], gap[0]) if gap else (before, "")
    word = "".join(terms("".join(re.findall(r"[A-Za-z]+$", head)))[-1:])
    return word, bool(word) and between in ("-", "_"), bool(_SIGN.search(between))


def _field_of(path: str) -> Phrase:
    return name_words(re.sub(r"\[.*?\]", "", path).rpartition(".")[2])


def _is_beside_its_name(seen: Seen, start: int) -> bool:
    line = _NAME_AND_ID.fullmatch(seen.text)
    return line is not None and line.start(1) == start and is_distinctive(line[1])


def _is_outermost(seen: Seen) -> bool:
    """In text, an indented `id:` may be of anything inside the record. One that follows a title,
    and is the only one on its line, is the record's own."""
    if seen.label or re.match(r"[-* ]{0,2}(?i:id)\W", seen.text):
        return True
    if _NAME_AND_ID.fullmatch(seen.text):
        return True
    return len(_BARE_ID.findall(seen.text)) == 1 and bool(_TITLED_ID.match(seen.text))


def _tool_nouns(graph: Graph, tool: str) -> set[str]:
    """The known entities that a tool is named for, as `id` in its input may be of any."""
    return {*name_words(graph.nodes[tool].local_name)} & entities_of(graph) - _VERBS


@per_tool
def _subject(graph: Graph, tool: str) -> set[str]:
    """What a tool's own records are: issues, for `list_issues_for_user`."""
    node = graph.nodes[tool]
    words = [*takewhile(lambda word: word not in PREPOSITIONS, name_words(node.local_name))]
    nouns = [word for word in words if word not in _VERBS and word not in QUALIFIERS]
    verbs = [word for word in words if word in _VERBS]
    # In `get_contact_list` the last word is a noun, and in `contacts_list` it is the verb.
    is_plain = not node.operations and bool(verbs) and (len(verbs) == 1 or words[-1] not in _VERBS)
    if not nouns or not is_plain:
        return set()
    is_listed = "list" in words and nouns[-1] not in _OPEN
    return {nouns[-1]} if nouns[-1] in entities_of(graph) or is_listed else set()


@per_tool
def _yielded(graph: Graph, tool: str) -> set[str]:
    """Each thing that a tool's bare `id` may be of, by its name and its edges."""
    words = {*name_words(graph.nodes[tool].local_name)}
    if subject := _subject(graph, tool) & entities_of(graph):
        words -= _VERBS  # `list_boards` yields no list
        # `list_release_assets(release_id)` is given a release, and yields none.
        words -= {w for name in graph.nodes[tool].required for w in split_key(name)[0]} - subject
    for link in graph.links_from(tool):
        if not link.output_path or link.output_path.endswith(".id"):
            fed = "_".join(_field_of(link.input_path or link.input))
            words.update(nouns_of(name_words(link.entity or "")), nouns_of(split_key(fed)[0]))
    return words
