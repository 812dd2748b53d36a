"""Loading a built folder."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar, get_args

from tooldeps.catalog import Effect, Resolution, ResponseLink, Tool
from tooldeps.errors import TooldepsError
from tooldeps.graph.model import (
    Graph,
    Input,
    InputGroup,
    Link,
    Node,
    Ordering,
    Precondition,
    Requirement,
    Support,
)
from tooldeps.graph.write import (
    FORMAT_VERSION,
    GRAPH_FILE,
    PRECONDITIONS_FILE,
    TOOLS_FILE,
    Record,
)
from tooldeps.support.files import read_json
from tooldeps.support.versions import require_version

T = TypeVar("T")


def load_graph(folder: str | os.PathLike[str] = "output") -> Graph:
    """Load the artifacts that `tooldeps build` wrote. `tools.json` is optional."""
    path = Path(folder)
    if path.name == GRAPH_FILE and path.is_file():
        path = path.parent
    for name in (GRAPH_FILE, PRECONDITIONS_FILE):
        if not (path / name).is_file():
            raise TooldepsError(f"{path / name}: no such file. {_rebuild_advice(path)}")
    document = _read_versioned(path / GRAPH_FILE)
    with _well_formed(path / GRAPH_FILE):
        nodes = [_node(record) for record in document["nodes"]]
        slugs = {node.slug for node in nodes}
        edges = document["edges"]
        _require_known(slugs, {edge[end] for edge in edges for end in ("from", "to")})
        links = [_link(edge, param) for edge in edges for param in edge["params"]]
        orderings = [_ordering(edge) for edge in edges if "order" in edge]
        stale_rules = _strings(document["metadata"].get("staleRules", []))
    with _well_formed(path / PRECONDITIONS_FILE):
        records = _typed(read_json(path / PRECONDITIONS_FILE), list)
        preconditions = [_precondition(record) for record in records]
        _require_known(slugs, {c for p in preconditions for r in p.required for c in r.candidates})
    tools_path = path.absolute() / TOOLS_FILE
    return Graph(nodes, links, preconditions, orderings, stale_rules, lambda: _tools(tools_path))


def _rebuild_advice(folder: Path) -> str:
    return f"Run `tooldeps build SOURCE --out {folder}` to make it."


@contextmanager
def _well_formed(path: Path) -> Iterator[None]:
    try:
        yield
    except (AttributeError, KeyError, TypeError, ValueError) as error:
        cause = f"{error} is missing" if isinstance(error, KeyError) else str(error)
        raise TooldepsError(
            f"{path}: not a tooldeps artifact ({cause}). {_rebuild_advice(path.parent)}"
        ) from None


def _read_versioned(path: Path) -> Record:
    with _well_formed(path):
        document: Record = _typed(read_json(path), dict)
        _typed(document["formatVersion"], int)
    remedy = f"run `tooldeps build SOURCE --out {path.parent}` to rebuild it"
    require_version(document, FORMAT_VERSION, str(path), remedy=remedy)
    return document


def _typed(value: Any, expected: type[T]) -> T:
    if not isinstance(value, expected):
        raise TypeError(f"found {type(value).__name__} where {expected.__name__} belongs")
    return value


def _strings(values: Any) -> tuple[str, ...]:
    return tuple(_typed(value, str) for value in _typed(values, list))


def _require_known(slugs: set[str], named: set[str]) -> None:
    if unknown := named - slugs:
        raise ValueError(f"it names the unknown tool {min(unknown)!r}")


def _node(record: Record) -> Node:
    return Node(
        slug=_typed(record["slug"], str),
        name=_typed(record["name"], str),
        toolkit=_typed(record["toolkit"], str),
        service=_typed(record["service"], str),
        effect=Effect(record.get("effect", Effect.UNKNOWN)),
        inputs=tuple(
            Input(_typed(entry["name"], str), _typed(entry["type"], str), bool(entry["required"]))
            for entry in record["inputs"]
        ),
        deprecated=bool(record["isDeprecated"]),
        tags=_strings(record["tags"]),
        operation=_typed(record.get("operation", ""), str),
    )


def _link(edge: Record, param: Record) -> Link:
    return Link(
        producer=edge["from"],
        consumer=edge["to"],
        input=_typed(param["inputParam"], str),
        rank=int(param.get("rank", 1)),
        confidence=float(param["confidence"]),
        match_type=param["matchType"],
        reason=_typed(param["reason"], str),
        input_path=param.get("inputPath"),
        output_path=param.get("outputPath"),
        many=param.get("many"),
        entity=param.get("entity"),
        key=param.get("key"),
        support=tuple(
            Support(each["matchType"], float(each["confidence"]), each["reason"])
            for each in param.get("support", ())
        ),
    )


def _ordering(edge: Record) -> Ordering:
    order = edge["order"]
    return Ordering(edge["from"], edge["to"], float(order["confidence"]), order["reason"])


def _precondition(record: Record) -> Precondition:
    return Precondition(
        tool=_typed(record["tool"], str),
        required=tuple(map(_requirement, record["requiredInputs"])),
        groups=tuple(
            InputGroup(_strings(group["params"]), group["condition"])
            for group in record.get("conditionalInputs", ())
        ),
    )


def _requirement(record: Record) -> Requirement:
    if record["resolution"] not in get_args(Resolution):
        raise ValueError(f"{record['resolution']!r} is not a resolution")
    return Requirement(
        name=_typed(record["name"], str),
        type=record["type"],
        resolution=record["resolution"],
        reason=record["reason"],
        candidates=_strings(record["candidateTools"]),
    )


def _tools(path: Path) -> list[Tool]:
    if not path.is_file():
        return []
    document = _read_versioned(path)
    with _well_formed(path):
        return [_tool(record, document["definitions"]) for record in document["tools"]]


def _tool(record: Record, definitions: Record) -> Tool:
    _typed(record["inputSchema"]["properties"], dict)
    _strings(record["inputSchema"]["required"])
    return Tool(
        slug=_typed(record["slug"], str),
        local_name=record["localName"],
        toolkit=record["toolkit"],
        source=record["source"],
        input_schema=record["inputSchema"],
        title=record["title"],
        description=_typed(record["description"], str),
        output_schema=record["outputSchema"],
        definitions=definitions[record["definitions"]] if record["definitions"] else {},
        service=record["service"],
        tags=_strings(record["tags"]),
        scopes=_strings(record["scopes"]),
        deprecated=record["isDeprecated"],
        read_only=record["readOnly"],
        destructive=record["destructive"],
        method=record["method"],
        path=record["path"],
        links=tuple(ResponseLink(*link) for link in record["links"]),
        version=record["version"],
        call=record["call"],
        written_schema=record.get("writtenSchema"),
    )
