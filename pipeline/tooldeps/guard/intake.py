"""From the user's words and a call's result to entries of the ledger."""

import re
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from tooldeps.catalog import Effect
from tooldeps.conversations.events import ToolResult
from tooldeps.graph.model import Graph, required_of
from tooldeps.graph.names import name_words
from tooldeps.guard.ledger import Seen, Voice, fragments
from tooldeps.guard.tables import has_table, headed
from tooldeps.language.lexicon import ENVELOPES, KEYS, word_set
from tooldeps.language.words import is_plural, split_words
from tooldeps.results.grading import Grade, is_record, sent_values
from tooldeps.results.mentions import readings
from tooldeps.results.values import parsed, text_of

QUERIES = word_set("filter keyword pattern q query search term text")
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
_LABELLED_NUMBER = re.compile(r"(?i:id|number)_?\W{0,2}[:=]\W{0,3}(\d{1,6})\b")
_LETTERED_NUMBER = re.compile(
    r"(?<![A-Za-z])([A-Za-z]{2,20}|[a-z]|[A-Za-z]{1,20}(?=_))_?(\d{5,})\b"
)
_NUMBER_WORDS = "one two three four five six seven eight nine ten eleven twelve".split()  # noqa: SIM905
_NUMBER_WORD = re.compile(rf"\b(?:{'|'.join(_NUMBER_WORDS)})\b")


class Scalar(NamedTuple):
    text: str
    label: str = ""
    parent: str = ""
    listed: bool = False
    is_key: bool = False
    record: Any = None  # the object that it is a field of, or the key to


def said(content: Any) -> Iterator[Seen]:
    for field in _fields(content):
        for seen in _entries(field, "user", "", whole=bool(field.label)):
            yield seen
            yield from (Seen(text, "user") for text in _numbers_meant(seen.text))


def _numbers_meant(text: str) -> Iterator[str]:
    """People write 1,234 for 1234, 12-14 for 13 too, and PR40213 for 40213."""
    for found in _THOUSANDS.finditer(text):
        yield text[max(0, found.start() - 30) : found.start()] + re.sub(r"\D", "", found[0])
    for found in _RANGE.finditer(text):
        first, last = map(int, found.groups())
        if 0 < last - first <= _LONGEST_RANGE:
            numbers = " ".join(f"#{number}" for number in range(first, last + 1))
            yield text[max(0, found.start() - 30) : found.start()] + numbers
    yield from map("-".join, _LETTERED_NUMBER.findall(text))
    if _NUMBER_WORD.search(text):
        yield _NUMBER_WORD.sub(lambda found: str(_NUMBER_WORDS.index(found[0]) + 1), text)


def returned(graph: Graph, result: ToolResult) -> Iterator[Seen]:
    """A value that the call sent is real only if the call made it, or found its record."""
    if result.seems_failed and result.arguments is None:
        return  # any value in it may be an echo
    sent = [field for field in _fields(result.arguments) if not field.is_key]
    words = {each for field in sent for each in _echoable(field, result.grade)}
    given = sent_values(result.arguments)
    has_records = result.grade is Grade.RECORD
    for field in _fields(result.content):
        for seen in _entries(field, "key" if field.is_key else "result", result.tool, whole=True):
            echoes = words and words & fragments(seen.text)
            if not echoes or (has_records and _identifies(seen, field, given)):
                yield seen
            else:
                echoes -= _labelled_numbers(seen.text) if has_records else set()
                yield seen._replace(echoes=tuple(sorted(echoes)))
    if not result.seems_failed:
        yield from _accepted(graph, result, sent)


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
            yield Seen(text, voice, tool, field.label, field.parent, whole, field.listed)
            continue
        for piece in _PIECE.findall(text):
            if len(piece) <= LONGEST_TOKEN and not piece.isspace():
                yield Seen(piece.rstrip(), voice, tool)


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
