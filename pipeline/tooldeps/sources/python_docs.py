"""What a docstring says, in Google, NumPy, Sphinx or Epydoc style."""

import inspect
import logging
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import docstring_parser

_log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class Docs:
    description: str = ""
    parameters: Mapping[str, str] = field(default_factory=dict)
    types: Mapping[str, str] = field(default_factory=dict)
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
    try:
        # The parser dedents, and would flatten a text that opens with "Args:".
        parsed = docstring_parser.parse(f"\n{text}")
    except (docstring_parser.ParseError, IndexError):
        _log.debug("a docstring follows no known style", exc_info=True)
        return Docs(description=_unwrap(text))
    parameters, types = {}, {}
    for parameter in parsed.params:
        # NumPy style documents several parameters at once, as "x, y : int".
        for name in re.findall(r"\w+", parameter.arg_name):
            parameters[name] = _unwrap(parameter.description or "")
            if parameter.type_name:
                types[name] = parameter.type_name
    return Docs(
        description=_unwrap(parsed.description or ""),
        parameters=parameters,
        types=types,
        returns=_unwrap(parsed.returns.description or "") if parsed.returns else "",
        deprecated=parsed.deprecation is not None,
    )


def _unwrap(text: str) -> str:
    """Join lines that were broken only to fit the file; keep paragraphs and lists."""
    return re.sub(r"(?<=\S) *\n(?!\s|[-*>] |\d+\. )", " ", text.strip())
