"""Selectors (`when`) and the arguments that fit them (`with`), flattened and in words."""

import json
from collections.abc import Iterator, Mapping
from itertools import product
from typing import Any

from tooldeps.graph.model import Selector

Place = tuple[str, ...]


def leaves(nested: Mapping[str, Any], at: Place = ()) -> Iterator[tuple[Place, Any]]:
    for name, value in nested.items():
        if isinstance(value, Mapping):
            yield from leaves(value, (*at, name))
        else:
            yield (*at, name), value


def each_choice(when: Selector) -> list[Selector]:
    """`action=get|delete` is two choices."""
    options = [
        each_choice(wanted) if isinstance(wanted, Mapping) else [[each] for each in wanted]
        for wanted in when.values()
    ]
    return [dict(zip(when, picked, strict=True)) for picked in product(*map(list, options))]


def example_of(when: Selector, like: Any = None) -> dict[str, Any]:
    """Arguments that fit a selector, with the values of `like` where it has them."""
    example: dict[str, Any] = {}
    for name, wanted in when.items():
        given = like.get(name) if isinstance(like, Mapping) else None
        if isinstance(wanted, Mapping):
            example[name] = example_of(wanted, given)
        elif wanted:
            example[name] = given if given in wanted else wanted[0]
    return example


def spell_arguments(arguments: Mapping[str, Any]) -> str:
    """`action=list`, or `request.operation=list` inside a wrapper."""
    return ", ".join(f"{'.'.join(at)}={_text(value)}" for at, value in leaves(arguments))


def spell_selector(when: Selector) -> str:
    """`action=get|delete`."""
    return ", ".join(f"{'.'.join(at)}={'|'.join(map(_text, each))}" for at, each in leaves(when))


def spell_call(tool: str, arguments: Mapping[str, Any]) -> str:
    return f"{tool} with {spell_arguments(arguments)}" if arguments else tool


def _text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value)
