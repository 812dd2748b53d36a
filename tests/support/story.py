"""One short conversation, which each family of message shapes tells in its own way.

The user asks, `list_loans` returns a real id, and the model makes up another for `renew_loan`.
"""

import json
from typing import Annotated, Literal, get_args, get_origin, get_type_hints

from tooldeps.conversations.events import ModelCall, NotUnderstood, ToolResult, UserText
from tooldeps.conversations.reader import EventReader, read_events

RULES, ASK = "You serve card C-5521", "Renew my atlas"
REAL, MADE_UP = "ln_73XW", "ln_99QQ"
QUERY, LOANS = {"card": "C-5521"}, {"loans": [{"id": REAL}]}
GUESS, MUSING, REFUSAL = {"loan_id": MADE_UP}, f"It must be {MADE_UP}", f"{MADE_UP} is unknown"


def of_kind(kind, events):
    return [event for event in events if isinstance(event, kind)]


def halves(value):
    text = json.dumps(value)
    return text[:15], text[15:]


def assert_told(history, *, system=False, refused=False):
    events = read_events(history)
    assert of_kind(NotUnderstood, events) == []
    said = repr(of_kind(UserText, events))
    assert (ASK in said, RULES in said or not system, MADE_UP in said) == (True, True, False)
    calls = [(call.tool, call.arguments) for call in of_kind(ModelCall, events)]
    assert calls == [("list_loans", QUERY), ("renew_loan", GUESS)]
    found, *failures = of_kind(ToolResult, events)
    assert (found.tool, found.arguments, found.value) == ("list_loans", QUERY, LOANS)
    assert not found.failed
    assert [(r.tool, r.arguments, r.failed) for r in failures] == [
        ("renew_loan", GUESS, True)
    ] * refused


def assert_streamed(pieces, **options):
    """As `assert_told`, and the same again for a reader that is saved after every piece."""
    assert_told(pieces, **options)
    events, reader = [], EventReader()
    for piece in pieces:
        events += reader.read(piece)
        reader = EventReader(json.loads(json.dumps(reader.state())))
    assert events + reader.finish() == read_events(pieces)


def assert_vouches_for_nothing(history):
    events = read_events(history)
    assert MADE_UP not in repr(of_kind(UserText | ToolResult | NotUnderstood, events))
    return events


def as_server_events(chunks, name=None):
    lines = [f"event: {chunk[name]}\n" if name else "" for chunk in chunks]
    return "".join(f"{a}data: {json.dumps(b)}\n\n" for a, b in zip(lines, chunks, strict=True))


def literal_types(union):
    """The `type` of each member of a package's union of models or typed dicts."""
    union = getattr(union, "__value__", union)
    if get_origin(union) is Literal:
        return set(get_args(union))
    if get_origin(union) is Annotated:
        return literal_types(get_args(union)[0])
    if members := get_args(union):
        return set().union(*map(literal_types, members))
    if "type" in getattr(union, "model_fields", ()):
        return literal_types(union.model_fields["type"].annotation)
    return (
        literal_types(get_type_hints(union)["type"])
        if isinstance(union, type) and issubclass(union, dict)
        else set()
    )
