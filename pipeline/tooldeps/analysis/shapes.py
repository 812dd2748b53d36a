"""JSON Schemas with references and combinators flattened, one level at a time."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from tooldeps.model import REF_PREFIX, Schema

MAX_BRANCHES = 64  # schemas merged into one shape; bounds recursive and very wide unions
_SCALARS = ("string", "integer", "number", "boolean")


@dataclass(slots=True)
class Shape:
    """What a schema allows, over all of its branches."""

    types: list[str] = field(default_factory=list)
    names: list[str] = field(default_factory=list)  # of the definitions that it refers to
    properties: dict[str, Any] = field(default_factory=dict)
    required: list[str] = field(default_factory=list)
    items: Any = None
    choices: list[Any] = field(default_factory=list)
    description: str = ""
    pattern: str = ""
    format: str = ""
    has_default: bool = False

    @property
    def type(self) -> str:
        if self.types:
            return self.types[0]
        if self.properties:
            return "object"
        return "array" if self.items is not None else "any"

    @property
    def is_scalar(self) -> bool:
        """True also for a field that is either an id or the expanded object."""
        if self.types:
            return any(name in _SCALARS for name in self.types)
        return self.type == "any"


class Shapes:
    """Flattens the schemas that share one set of definitions, each of them once."""

    def __init__(self, definitions: Mapping[str, Schema]) -> None:
        self._definitions = definitions
        self._known: dict[int, Shape] = {}

    def of(self, schema: Any) -> Shape:
        if not isinstance(schema, dict):
            return Shape()
        shape = self._known.get(id(schema))
        if shape is None:
            shape = self._known[id(schema)] = self._flatten(schema)
        return shape

    def element(self, schema: Any) -> tuple[Shape, bool]:
        """Return the shape of one value, and whether the schema is an array of them."""
        shape = self.of(schema)
        if shape.type == "array":
            return self.of(shape.items), True
        return shape, False

    def _flatten(self, schema: Schema) -> Shape:
        shape = Shape()
        # A name that only one alternative requires is not required of the whole.
        branches = [(schema, True)]
        for branch, binding in branches:
            _absorb(shape, branch, binding)
            if len(branches) >= MAX_BRANCHES:
                continue
            reference = branch.get("$ref")
            if isinstance(reference, str):
                name = reference.removeprefix(REF_PREFIX)
                if name not in shape.names:
                    shape.names.append(name)
                    if isinstance(target := self._definitions.get(name), dict):
                        branches.append((target, binding))
            for keyword in ("allOf", "anyOf", "oneOf"):
                if isinstance(parts := branch.get(keyword), list):
                    real = [p for p in parts if isinstance(p, dict) and p.get("type") != "null"]
                    binds = binding and (keyword == "allOf" or len(real) == 1)
                    branches.extend((part, binds) for part in real[:MAX_BRANCHES])
        return shape


def _absorb(shape: Shape, schema: Schema, binding: bool) -> None:
    for keyword, value in schema.items():
        if isinstance(value, str):
            if keyword == "type":
                if value != "null" and value not in shape.types:
                    shape.types.append(value)
            elif keyword in ("description", "pattern", "format"):
                if not getattr(shape, keyword):
                    setattr(shape, keyword, value)
            elif keyword == "const":
                shape.choices.append(value)
            elif keyword == "default" and value:
                shape.has_default = True
        elif isinstance(value, list):
            if keyword == "type":
                shape.types += [t for t in value if isinstance(t, str) and t != "null"]
            elif keyword == "enum":
                shape.choices += value
            elif keyword == "required" and binding:
                shape.required += [name for name in value if isinstance(name, str)]
            elif keyword in ("items", "prefixItems") and value and shape.items is None:
                shape.items = value[0]
        elif isinstance(value, dict):
            if keyword == "properties":
                shape.properties = {**value, **shape.properties} if shape.properties else value
            elif keyword == "items" and shape.items is None:
                shape.items = value


def child_path(path: str, name: str) -> str:
    """Extend a JSONPath (RFC 9535) by one member name."""
    if name.isascii() and name.isidentifier():
        return f"{path}.{name}"
    escaped = "".join(
        f"\\u{ord(char):04x}" if char < " " else f"\\{char}" if char in "\\'" else char
        for char in name
    )
    return f"{path}['{escaped}']"
