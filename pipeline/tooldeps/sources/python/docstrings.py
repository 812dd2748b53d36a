"""What a docstring says, in Google, NumPy, Sphinx or Epydoc style."""

import inspect
import logging
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from types import GenericAlias
from typing import Any

import docstring_parser

# Dedenting a docstring that opens with its only section takes that section's indent away.
_FLATTENED = re.compile(r"(Args|Arguments|Parameters|Attributes):\n\S")
_PLAIN_TYPES = {kind.__name__: kind for kind in (str, int, float, bool, list, dict)}
_log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class Docs:
    description: str = ""
    parameters: Mapping[str, str] = field(default_factory=dict)
    types: Mapping[str, Any] = field(default_factory=dict)
    returns: str = ""
    deprecated: bool = False


def read_docs(subject: Any) -> Docs:
    """Read a function's docstring, or those of a class and its constructor."""
    if not inspect.isclass(subject):
        return _parse(inspect.getdoc(subject) or "")
    text = inspect.cleandoc(vars(subject).get("__doc__") or "")
    # A dataclass with no docstring is given its signature as one.
    own = _parse("" if text.startswith(f"{subject.__name__}(") else text)
    constructor = _parse(inspect.cleandoc(_constructor_docstring(subject)))
    return Docs(
        description=own.description or constructor.description,
        parameters={**own.parameters, **constructor.parameters},
        types={**own.types, **constructor.types},
        deprecated=own.deprecated,
    )


def _constructor_docstring(subject: type) -> str:
    constructor = vars(subject).get("__init__")
    return (constructor.__doc__ or "") if inspect.isfunction(constructor) else ""


def _parse(text: str) -> Docs:
    if _FLATTENED.match(text):
        text = text.replace("\n", "\n    ")
    try:
        # The line break keeps the parser from flattening such a text again.
        parsed = docstring_parser.parse(f"\n{text}")
    except (docstring_parser.ParseError, IndexError):
        _log.debug("a docstring follows no known style", exc_info=True)
        return Docs(description=_unwrap(text))
    parameters, types = {}, {}
    for parameter in parsed.params:
        # NumPy style documents several parameters at once, as "x, y : int".
        for name in re.findall(r"\w+", parameter.arg_name):
            parameters[name] = _unwrap(parameter.description or "")
            types[name] = _plain_type(parameter.type_name or "")
    return Docs(
        description=_unwrap(parsed.description or ""),
        parameters=parameters,
        types=types,
        returns=_unwrap(parsed.returns.description or "") if parsed.returns else "",
        deprecated=parsed.deprecation is not None,
    )


def _plain_type(text: str) -> Any:
    """The built-in type, or list of one, that a docstring names. Nothing in it is evaluated."""
    text = text.removesuffix(", optional").strip()
    if listed := re.fullmatch(r"[Ll]ist(?:\[(\w+)\]| of (\w+))", text):
        return GenericAlias(list, _plain_type(listed[1] or listed[2]))
    return _PLAIN_TYPES.get(text, Any)


def _unwrap(text: str) -> str:
    """Join lines that were broken only to fit the file; keep paragraphs and lists."""
    return re.sub(r"(?<=\S) *\n(?!\s|[-*>] |\d+\. )", " ", text.strip())
