"""Loading a built folder."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

from pydantic import AliasChoices, AliasGenerator, ConfigDict, TypeAdapter
from pydantic.alias_generators import to_camel

from tooldeps.catalog import ResponseLink, Tool
from tooldeps.errors import TooldepsError
from tooldeps.graph.model import (
    Graph,
    Link,
    Node,
    Ordering,
    Precondition,
)
from tooldeps.graph.write import (
    FORMAT_VERSION,
    GRAPH_FILE,
    PRECONDITIONS_FILE,
    TOOLS_FILE,
    Record,
)
from tooldeps.support.files import read_json
from tooldeps.support.records import faults_of
from tooldeps.support.versions import require_version

T = TypeVar("T")

# A field's key is its name in camelCase, but for these.
_KEYS: dict[str, str | AliasChoices] = {
    "candidates": "candidateTools",
    "deprecated": "isDeprecated",
    "groups": "conditionalInputs",
    "input": "inputParam",
    "required": AliasChoices("required", "requiredInputs"),
    "with_arguments": "with",
}
_ALIASES = AliasGenerator(validation_alias=lambda name: _KEYS.get(name) or to_camel(name))


@dataclass
class _ObjectSchema:
    properties: dict[str, Any]
    required: list[str]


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
        nodes = _records(Node, "nodes", [{"effect": "unknown", **n} for n in document["nodes"]])
        slugs = {node.slug for node in nodes}
        edges = [(edge["from"], edge["to"], edge) for edge in document["edges"]]
        _require_known(slugs, {end for edge in edges for end in edge[:2]})
        params = [
            {"rank": 1, **param, "producer": producer, "consumer": consumer}
            for producer, consumer, edge in edges
            for param in edge["params"]
        ]
        params += [
            {**param, "producer": node["slug"], "consumer": node["slug"]}
            for node in document["nodes"]
            for param in node.get("selfLookups", ())
        ]
        orders = [{**e["order"], "before": a, "after": b} for a, b, e in edges if "order" in e]
        links, orderings = _records(Link, "params", params), _records(Ordering, "order", orders)
        stale_rules = _records(str, "staleRules", document["metadata"].get("staleRules", []))
    with _well_formed(path / PRECONDITIONS_FILE):
        preconditions = _records(Precondition, "tools", read_json(path / PRECONDITIONS_FILE))
        _require_known(slugs, {c for p in preconditions for r in p.required for c in r.candidates})
    tools_path = path.absolute() / TOOLS_FILE
    return Graph(
        nodes,
        links,
        preconditions,
        orderings,
        stale_rules,
        lambda: _tools(tools_path),
        lambda: _read_versioned(tools_path).get("recipe", {}) if tools_path.is_file() else {},
    )


def _rebuild_advice(folder: Path) -> str:
    return f"Run `tooldeps build SOURCE --out {folder}` to make it."


@contextmanager
def _well_formed(path: Path) -> Iterator[None]:
    try:
        yield
    except (AttributeError, KeyError, TypeError, ValueError) as error:
        cause = f"{error} is missing" if isinstance(error, KeyError) else faults_of(error)
        raise TooldepsError(
            f"{path}: not a tooldeps artifact ({cause}). {_rebuild_advice(path.parent)}"
        ) from None


def _read_versioned(path: Path) -> Record:
    document: Record = read_json(path)
    with _well_formed(path):
        if "formatVersion" not in document:
            raise KeyError("formatVersion")
    remedy = f"run `tooldeps build SOURCE --out {path.parent}` to rebuild it"
    require_version(document, FORMAT_VERSION, str(path), remedy=remedy)
    return document


def _records(shape: type[T], key: str, records: Any) -> list[T]:
    """Unknown keys are passed over, since a format may gain fields within a version."""
    found: list[T] = _adapter(shape).validate_python({key: records})[key]  # type: ignore[arg-type]
    return found


@cache
def _adapter(shape: Any) -> TypeAdapter[Any]:
    return TypeAdapter(dict[str, list[shape]], config=ConfigDict(alias_generator=_ALIASES))


def _require_known(slugs: set[str], named: set[str]) -> None:
    if unknown := named - slugs:
        raise ValueError(f"it names the unknown tool {min(unknown)!r}")


def _tools(path: Path) -> list[Tool]:
    if not path.is_file():
        return []
    document = _read_versioned(path)
    with _well_formed(path):
        records = document["tools"]
        # Tools share their definitions, which validation would copy for each.
        bare = [{**record, "definitions": {}, "links": ()} for record in records]
        tools = _records(Tool, "tools", bare)
        _records(_ObjectSchema, "tools", [tool.input_schema for tool in tools])
        return [
            replace(
                tool,
                definitions=document["definitions"][digest] if (digest := r["definitions"]) else {},
                links=tuple(ResponseLink(*link) for link in r["links"]),
            )
            for tool, r in zip(tools, records, strict=True)
        ]
