"""From the user's words and a call's result to entries of the ledger."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from itertools import islice, starmap
from typing import Any, Literal, NamedTuple

from tooldeps.catalog import Effect
from tooldeps.conversations.events import ToolResult
from tooldeps.graph.model import Graph, required_of
from tooldeps.graph.names import name_words
from tooldeps.guard.chunks import chunks_of
from tooldeps.guard.seen import Seen, Voice, fragments
from tooldeps.guard.tables import has_table, headed
from tooldeps.language.lexicon import ENVELOPES, KEYS, SEARCH_TEXT
from tooldeps.language.words import is_plural, split_words
from tooldeps.results.grading import Grade, is_record, sent_values
from tooldeps.results.mentions import readings
from tooldeps.results.values import parsed, text_of

QUERIES = SEARCH_TEXT | {"filter", "pattern", "text"}
LONGEST_TOKEN = 8192

_LONGEST_FIELD = 300
_LONGEST_LABEL = 100
_PIECE = re.compile(rf"[^\n]{{1,{_LONGEST_FIELD}}}[^\s,;|]*")
_FIELD_NAME = re.compile(r"[@$_]*[^\W\d]+(?:[-.][^\W\d]+)*[0-9]?")
_THOUSANDS = re.compile(r"(?<![\d,.])\d{1,3}(?:[, .]\d{3})+(?![,.]?\d)")
_RANGE = re.compile(
    r"(?<![\w.:-])#?(\d{1,9}) ?(?:[-\u2013]|\.\.|to|through) ?#?(\d{1,9})(?![-:]?\w)"
)
_LONGEST_RANGE = 100
_UNIT = re.compile(r" ?(?:%|(?:ms|(?:sec|second|min|minute|hour|day|week|month|year|time)s?)\b)")
_PADDED = re.compile(r"(?i)(?<![\w.,:/-])(?:n[or]|00+)([1-9]\d*)\b(?![-:/]\w)")
_LABELLED_NUMBER = re.compile(r"(?i:id|number)_?\W{0,2}[:=]\W{0,3}(\d{1,6})\b")
_LETTERED_NUMBER = re.compile(
    r"(?<![A-Za-z])([A-Za-z]{2,20}|[a-z]|[A-Za-z]{1,20}(?=_))_?(\d{5,})\b"
)
_LABELLED_LINE = re.compile(
    r"[-*\s]{0,12}(?:\d{1,4}[.)] \**)?([^\W\d][\w ]{0,30}?)\**:\** +(\S.{0,200})"
)
_KIND_FIELDS = ("object", "__typename", "resourceType", "resource_type", "@type", "type", "kind")
_ENTRIES_A_CHUNK = 50
_NUMBER_WORDS = "one two three four five six seven eight nine ten eleven twelve".split()  # noqa: SIM905
_NUMBER_WORD = re.compile(rf"\b(?:{'|'.join(_NUMBER_WORDS)})\b")


class Scalar(NamedTuple):
    text: str
    label: str = ""
    parent: str = ""
    listed: bool = False
    is_key: bool = False
    record: Any = None  # the object that it is a field of, or the key to


class Giver(NamedTuple):
    """Who gave some content, and which of its words a model had written before."""

    voice: Literal["user", "result", "entries"]  # `entries` are ready-made rows of `Seen`
    tool: str = ""
    sent: frozenset[str] = frozenset()  # the fragments of the call's arguments
    given: frozenset[str] = frozenset()  # the call's whole values
    has_records: bool = False
    authored: frozenset[str] = frozenset()  # the fragments of a sub-agent's task or answer
    size: int = 0  # a chunk's share of the bytes that all this takes


class Chunk(NamedTuple):
    giver: Giver
    text: str  # JSON


def said(content: Any, authored: Any = None) -> Iterator[Chunk]:
    return _chunked(Giver("user", authored=_repeated(authored, content)), content)


def returned(graph: Graph, result: ToolResult, authored: Any = None) -> Iterator[Chunk]:
    """A value that the call sent is real only if the call made it, or found its record."""
    if result.seems_failed and result.arguments is None:
        return  # any value in it may be an echo
    sent = [field for field in _fields(result.arguments) if not field.is_key]
    words = frozenset(each for field in sent for each in _echoable(field, result.grade))
    given, has_records = sent_values(result.arguments), result.grade is Grade.RECORD
    giver = Giver(
        "result", result.tool, words, given, has_records, _repeated(authored, result.content)
    )
    yield from _chunked(giver, result.content)
    if not result.seems_failed and not authored:
        yield from as_chunks(_accepted(graph, result, sent), result.tool)


def as_chunks(entries: Iterable[Seen], tool: str = "") -> Iterator[Chunk]:
    rest = iter(entries)
    while rows := list(islice(rest, _ENTRIES_A_CHUNK)):
        yield Chunk(Giver("entries", tool), json.dumps(rows, ensure_ascii=False))


def entries_in(giver: Giver, content: Any) -> Iterator[Seen]:
    if giver.voice == "entries":
        yield from (each._replace(echoes=tuple(each.echoes)) for each in starmap(Seen, content))
        return
    for seen in _spoken(content) if giver.voice == "user" else _shown(giver, content):
        authored = giver.authored and giver.authored & fragments(seen.text)
        yield seen._replace(echoes=tuple(sorted({*seen.echoes, *authored}))) if authored else seen


def labelled_line(text: str) -> tuple[str, str] | None:
    """The two halves of a line such as `- name: Front Door`."""
    found = _LABELLED_LINE.fullmatch(text) if ": " in text or ":*" in text else None
    return (found[1], found[2]) if found else None


def _chunked(giver: Giver, content: Any) -> Iterator[Chunk]:
    texts = list(chunks_of(content))
    if giver.voice == "user":  # "#12-14" holds 13, which a scan for words would not find
        texts += _as_meant(texts)
    size = sum(100 + len(each) for each in (*giver.sent, *giver.given, *giver.authored))
    giver = giver._replace(size=size // max(1, len(texts)))
    return (Chunk(giver, text) for text in texts)


def _as_meant(texts: list[str]) -> list[str]:
    lines = (seen.text for text in texts for seen in _spoken(json.loads(text)))
    meant = [each for line in lines for each in _numbers_meant(line)]
    return list(chunks_of(meant)) if meant else []


def _repeated(authored: Any, content: Any) -> frozenset[str]:
    return _fragments_of(authored) & _fragments_of(content) if authored else frozenset()


def _fragments_of(content: Any) -> frozenset[str]:
    texts = (form for field in _fields(content) for form in readings(field.text))
    return frozenset(each for text in texts for each in fragments(text))


def _spoken(content: Any) -> Iterator[Seen]:
    for field in _fields(content):
        yield from _entries(field, "user", "", whole=bool(field.label))


def _shown(giver: Giver, content: Any) -> Iterator[Seen]:
    for field in _fields(content):
        for seen in _entries(field, "key" if field.is_key else "result", giver.tool, whole=True):
            echoes = giver.sent and giver.sent & fragments(seen.text)
            if echoes and " " in seen.text and seen.text.lower() in giver.given:
                echoes = frozenset(fragments(seen.text))  # a whole query, with its small numbers
            if not echoes or (giver.has_records and _identifies(seen, field, giver.given)):
                yield seen
            else:
                echoes -= _labelled_numbers(seen.text) if giver.has_records else set()
                yield seen._replace(echoes=tuple(sorted(echoes)))


def _numbers_meant(text: str) -> Iterator[str]:
    """People write 1,234 for 1234, 12-14 for 13 too, and PR40213 or 0040213 for 40213."""
    for found in _THOUSANDS.finditer(text):
        yield text[max(0, found.start() - 30) : found.start()] + re.sub(r"\D", "", found[0])
    for found in _RANGE.finditer(text):
        first, last = map(int, found.groups())
        if 0 < last - first <= _LONGEST_RANGE and not _UNIT.match(text, found.end()):
            numbers = " ".join(f"#{number}" for number in range(first, last + 1))
            yield text[max(0, found.start() - 30) : found.start()] + numbers
    if _PADDED.search(text):
        yield _PADDED.sub(r"#\1", text)
    yield from map("-".join, _LETTERED_NUMBER.findall(text))
    if _NUMBER_WORD.search(text):
        yield _NUMBER_WORD.sub(lambda found: str(_NUMBER_WORDS.index(found[0]) + 1), text)


def _echoable(sent: Scalar, grade: Grade) -> set[str]:
    """The 5 of `limit: 5`, or of a title, may well be an id in the reply too."""
    found = {each for form in readings(sent.text) for each in fragments(form)}
    refers = name_words(sent.label)[-1] in KEYS or is_query(sent.label)
    if grade.seems_failed or (refers and " " not in sent.text):
        return found
    return {each for each in found if not (each.isdigit() and len(each) < 5)}


def _identifies(seen: Seen, field: Scalar, given: frozenset[str]) -> bool:
    """Whether it is a key of a record, which is no mere echo though the call sent it too."""
    is_token = seen.whole and len(seen.text.split(maxsplit=1)) == 1 and "/" not in seen.text[:8]
    if not is_token or not seen.label or is_query(seen.label):
        return False
    if field.record is None or seen.text != field.text:  # an item of a list, or a cell of a table
        return seen.text.lower() not in given or seen.text != field.text
    is_key = field.listed or name_words(seen.label)[-1] in KEYS or seen.text.lower() not in given
    return is_key and is_record(field.record, given)


def _labelled_numbers(text: str) -> set[str]:
    """Beside a small number that was sent, a listing in prose may hold the same one as an id."""
    return set(_LABELLED_NUMBER.findall(text))


def _accepted(graph: Graph, result: ToolResult, sent: list[Scalar]) -> Iterator[Seen]:
    node = graph.nodes.get(result.tool)
    arguments = result.arguments if isinstance(result.arguments, Mapping) else {}
    effect = node.effect_of(arguments) if node else Effect.UNKNOWN
    is_sure = result.grade >= (Grade.EMPTY if effect is Effect.CREATE else Grade.RECORD)
    linked = {link.input for link in graph.links_into(result.tool)}
    references = {
        id(field)
        for field in sent
        if (field.label in linked or name_words(field.label)[-1] in KEYS)
        and not is_query(field.label)
    }
    required = required_of(node, node.operation_for(arguments)) if node else []
    for field in sent:
        # A server may pass over a filter, or one id of several, and still return records.
        is_needed = field.label in required or (field.parent in required and len(references) == 1)
        is_sole = is_needed and not (field.listed and len(references) > 1)
        if id(field) in references and is_sure and (is_sole or effect is Effect.CREATE):
            yield from _entries(field, "result", result.tool, whole=True)
        elif effect is not Effect.READ:
            yield from _entries(field, "written", result.tool, whole=True)


def is_query(name: str) -> bool:
    words = name_words(name)
    return words[-1] not in KEYS and not QUERIES.isdisjoint(words)


def _entries(field: Scalar, voice: Voice, tool: str, *, whole: bool) -> Iterator[Seen]:
    if voice == "result" and "\n" in field.text and has_table(field.text):
        for text, heading in headed(field.text):
            label = heading if len(heading) <= _LONGEST_LABEL and heading[:1].isalpha() else ""
            if text.strip():
                yield from _entries(Scalar(text, label), voice, tool, whole=bool(heading))
        return
    for text in readings(field.text):
        if "\n" not in text and len(text) <= _LONGEST_FIELD:
            kind = kind_of(field.record) if name_words(field.label)[-1] in KEYS else ""
            yield Seen(text, voice, tool, field.label, field.parent, whole, field.listed, (), kind)
            continue
        for piece in _PIECE.findall(text):
            if len(piece) <= LONGEST_TOKEN and not piece.isspace():
                yield Seen(piece.rstrip(), voice, tool)


def kind_of(record: Any) -> str:
    """What a record says that it is, with the field that says so: "object:page"."""
    for name in _KIND_FIELDS if record else ():
        if isinstance(kind := record.get(name), str) and 0 < len(kind) <= _LONGEST_LABEL:
            return f"{name}:{kind}"
    return ""


def _fields(content: Any) -> Iterator[Scalar]:
    """Each scalar with the names around it. JSON inside a string is opened."""
    pending: list[tuple[Any, str, str, bool, Any]] = [(content, "", "", False, None)]
    entered: dict[int, Any] = {}  # holds each container, so that no other takes its address
    names = set()
    while pending:
        value, label, parent, listed, record = pending.pop()
        if isinstance(value, str):
            value = parsed(value)
        if value is None or isinstance(value, bool | bytes) or id(value) in entered:
            continue
        if isinstance(value, list | tuple | set | frozenset):
            entered[id(value)] = value
            pending += [(item, label, parent, bool(label), None) for item in reversed([*value])]
        elif isinstance(value, Mapping):
            entered[id(value)] = value
            around = parent if not label or ENVELOPES.issuperset(name_words(label)) else label
            is_table = _is_table(value, label)
            for key, member in reversed([*value.items()]):
                name = str(key)
                if len(name) <= _LONGEST_LABEL and _FIELD_NAME.fullmatch(name):
                    pending.append((member, name, around, False, value))
                    if name not in names:
                        names.add(name)
                        yield Scalar(name, "", around, is_table, is_key=True)
                else:  # a map from id to record, or a heading such as "Order ID"
                    is_entry = isinstance(member, Mapping)
                    yield Scalar(name, label, parent, True, record=member if is_entry else None)
                    is_heading = " " in name and len(name) <= _LONGEST_LABEL
                    inner = label if is_entry else name * is_heading
                    pending.append((member, inner, parent, False, value))
        elif text := text_of(value):
            yield Scalar(text, label, parent, listed, record=record)


def _is_table(entries: Mapping[Any, Any], label: str) -> bool:
    """Whether its keys are ids: each holds a record, and the records are of one kind."""
    if not all(isinstance(each, Mapping) for each in entries.values()):
        return False
    first, *others = [*entries.values()][:2] or [{}]
    return first.keys() == others[0].keys() if others else any(map(is_plural, split_words(label)))
