"""From the user's words and a call's result to entries of the ledger."""

import re
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from tooldeps.catalog import Effect
from tooldeps.conversations.events import ToolResult
from tooldeps.graph.model import Graph
from tooldeps.graph.names import name_words
from tooldeps.guard.ledger import Seen, Voice, fragments
from tooldeps.guard.refusals import reads_as_refusal
from tooldeps.guard.tables import has_table, headed
from tooldeps.language.lexicon import ENVELOPES, KEYS, word_set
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
_LETTERED_NUMBER = re.compile(r"(?:(?<=[A-Za-z]{2})|(?<=[a-z_]))\d{5,}\b")
_NUMBER_WORDS = "one two three four five six seven eight nine ten eleven twelve".split()  # noqa: SIM905
_NUMBER_WORD = re.compile(rf"\b(?:{'|'.join(_NUMBER_WORDS)})\b")


class Scalar(NamedTuple):
    text: str
    label: str = ""
    parent: str = ""
    listed: bool = False
    is_key: bool = False


def said(content: Any) -> Iterator[Seen]:
    for field in _fields(content):
        for seen in _entries(field, "user", "", whole=bool(field.label)):
            yield seen
            yield from (Seen(text, "user") for text in _numbers_meant(seen.text))


def _numbers_meant(text: str) -> Iterator[str]:
    """People write 1,234 for 1234, 12-14 for 13 too, and PR40213 for 40213."""
    for found in _THOUSANDS.finditer(text):
        yield text[max(0, found.start() - 30) : found.start()] + re.sub(r"\D", "", found[0])
    for first, last in _RANGE.findall(text):
        if 0 < int(last) - int(first) <= _LONGEST_RANGE:
            yield " ".join(f"#{number}" for number in range(int(first), int(last) + 1))
    yield from _LETTERED_NUMBER.findall(text)
    if _NUMBER_WORD.search(text):
        yield _NUMBER_WORD.sub(lambda found: str(_NUMBER_WORDS.index(found[0]) + 1), text)


def returned(graph: Graph, result: ToolResult, *, trusts_reads: bool) -> Iterator[Seen]:
    """A value that the call sent is real only if the call made it, or found its record."""
    refused = result.failed or reads_as_refusal(result.value)
    voice: Voice = "result"
    if refused and result.arguments is None:
        if result.failed:
            return
        voice = "disputed"
    sent = [field for field in _fields(result.arguments) if not field.is_key]
    words = {each for field in sent for each in _echoable(field, refused=refused)}
    fields = list(_fields(result.content))
    for field in fields:
        is_record = not refused and bool(field.label) and not is_query(field.label)
        for seen in _entries(field, "key" if field.is_key else voice, result.tool, whole=True):
            yield seen if is_record and seen.whole and _is_bare(seen) else _echoing(seen, words)
    if not refused:
        yield from _accepted(graph, result, sent, fields, trusts_reads)


def _echoable(sent: Scalar, *, refused: bool) -> set[str]:
    """The 5 of `limit: 5`, or of a title, may well be an id in the reply too."""
    found = {each for form in readings(sent.text) for each in fragments(form)}
    refers = name_words(sent.label)[-1] in KEYS or is_query(sent.label)
    if refused or (refers and " " not in sent.text):
        return found
    return {each for each in found if not (each.isdigit() and len(each) < 5)}


def _is_bare(seen: Seen) -> bool:
    return seen.voice == "result" and len(seen.text.split(maxsplit=1)) == 1


def _echoing(seen: Seen, sent: set[str]) -> Seen:
    echoes = sent and sent & fragments(seen.text)
    return seen._replace(echoes=tuple(sorted(echoes))) if echoes else seen


def _accepted(
    graph: Graph, result: ToolResult, sent: list[Scalar], reply: list[Scalar], trusts_reads: bool
) -> Iterator[Seen]:
    node = graph.nodes.get(result.tool)
    arguments = result.arguments if isinstance(result.arguments, Mapping) else {}
    effect = node.effect_of(arguments) if node else Effect.UNKNOWN
    is_found = effect is not Effect.READ or _has_record(reply, sent, trusts_reads)
    # A brief reply in words that are not understood may be a refusal after all.
    is_sure = effect in (Effect.READ, Effect.CREATE) or _has_record(reply, sent, trusts_reads)
    linked = {link.input for link in graph.links_into(result.tool)}
    for field in sent if is_found else ():
        refers = field.label in linked or name_words(field.label)[-1] in KEYS
        if refers and is_sure and not is_query(field.label):
            yield from _entries(field, "result", result.tool, whole=True)
        elif effect is not Effect.READ:
            yield from _entries(field, "written", result.tool, whole=True)


def _has_record(reply: list[Scalar], sent: list[Scalar], any_will_do: bool) -> bool:
    """An empty list proves nothing, nor does the echo of a query."""
    given = {field.text for field in sent}
    values = [f for f in reply if not f.is_key and f.text not in given and f.text != "0"]
    if any_will_do or len(values) != 1:
        return bool(values)
    text = values[0].text
    is_named = any(re.search(rf"(?i)\bid\W{{1,3}}{re.escape(each)}", text) for each in [*given][:5])
    return is_named or len(text) > _LONGEST_FIELD or "\n" in text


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
    pending: list[tuple[Any, str, str, bool]] = [(content, "", "", False)]
    entered: dict[int, Any] = {}  # holds each container, so that no other takes its address
    names = set()
    while pending:
        value, label, parent, listed = pending.pop()
        if isinstance(value, str):
            value = parsed(value)
        if value is None or isinstance(value, bool | bytes) or id(value) in entered:
            continue
        if isinstance(value, list | tuple | set | frozenset):
            entered[id(value)] = value
            pending += [(item, label, parent, bool(label)) for item in reversed([*value])]
        elif isinstance(value, Mapping):
            entered[id(value)] = value
            around = parent if not label or ENVELOPES.issuperset(name_words(label)) else label
            for key, member in reversed([*value.items()]):
                name = str(key)
                if len(name) <= _LONGEST_LABEL and _FIELD_NAME.fullmatch(name):
                    pending.append((member, name, around, False))
                    if name not in names:
                        names.add(name)
                        yield Scalar(name, "", around, isinstance(member, Mapping), is_key=True)
                else:  # a map from id to record, or a heading such as "Order ID"
                    yield Scalar(name, label, parent, True)
                    is_heading = " " in name and len(name) <= _LONGEST_LABEL
                    inner = label if isinstance(member, Mapping) else name * is_heading
                    pending.append((member, inner, parent, False))
        elif text := text_of(value):
            yield Scalar(text, label, parent, listed)
