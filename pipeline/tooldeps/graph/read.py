"""Loading a built folder."""

import logging
import os
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, TypeVar

from pydantic import ConfigDict, TypeAdapter, ValidationError
from pydantic.alias_generators import to_camel

from tooldeps.catalog import ResponseLink, Tool
from tooldeps.errors import TooldepsError
from tooldeps.graph.fit import (
    digest_of,
    digest_of_bytes,
    misfit_of_preconditions,
    misfit_of_tools,
    stated_digest,
)
from tooldeps.graph.model import (
    Graph,
    Link,
    Node,
    Ordering,
    Outlines,
    Precondition,
)
from tooldeps.graph.write import (
    FORMAT_VERSION,
    GRAPH_FILE,
    PRECONDITIONS_FILE,
    TOOLS_FILE,
    Record,
)
from tooldeps.storage.files import decode_text, parse_json, read_bytes, read_text
from tooldeps.storage.records import faults_of
from tooldeps.storage.versions import require_version

T = TypeVar("T")
_log = logging.getLogger("tooldeps")

# A field's key is its name in camel case, but for these.
_KEYS: dict[type, dict[str, str]] = {
    Node: {"deprecated": "isDeprecated"},
    Tool: {"deprecated": "isDeprecated"},
    Link: {"input": "inputParam", "with_arguments": "with"},
    Precondition: {
        "required": "requiredInputs",
        "groups": "conditionalInputs",
        "candidates": "candidateTools",
    },
}


@dataclass
class _ObjectSchema:
    properties: dict[str, Any]
    required: list[str]


@dataclass
class _SharedSchema:
    toolkit: str
    name: str
    schema: dict[str, Any]


def load_graph(folder: str | os.PathLike[str] = "output") -> Graph:
    """Load the artifacts that `tooldeps build` wrote. `tools.json` is optional."""
    path = Path(folder)
    if path.name == GRAPH_FILE and path.is_file():
        path = path.parent
    for name in (GRAPH_FILE, PRECONDITIONS_FILE):
        if not (path / name).is_file():
            raise TooldepsError(f"{path / name}: no such file. {_rebuild_advice(path)}")
    texts, digest = _committed_texts(path)
    document = _read_versioned(path / GRAPH_FILE, texts[0])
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
        shared: defaultdict[str, dict[str, Any]] = defaultdict(dict)
        for each in _records(_SharedSchema, "definitions", document.get("definitions", [])):
            shared[each.toolkit][each.name] = each.schema
    records = parse_json(texts[1], str(path / PRECONDITIONS_FILE))
    with _well_formed(path / PRECONDITIONS_FILE):
        preconditions = _records(Precondition, "tools", records)
        schemas = {record["tool"]: record["schema"] for record in records if "schema" in record}
        _records(_ObjectSchema, "schema", list(schemas.values()))
    outlines = Outlines(schemas, dict(shared)) if schemas else None
    committed = Graph(nodes, links, preconditions, outlines=outlines)
    beside = _ToolsFile(path.absolute() / TOOLS_FILE, committed, digest)
    if not beside.has_digest() and (cause := misfit_of_preconditions(committed, preconditions)):
        raise TooldepsError(
            f"{path / PRECONDITIONS_FILE}: it does not fit the {GRAPH_FILE} beside it ({cause}). "
            f"{_rebuild_advice(path)}"
        )
    if stated_digest(beside.path) not in (None, beside.digest):
        beside.tools()  # to say so now, though this program may never need the file
    return Graph(
        *(nodes, links, preconditions, orderings, stale_rules),
        *(beside.tools, beside.recipe, outlines, beside.digest_of_files),
    )


def _committed_texts(folder: Path) -> tuple[list[str], str]:
    """With their digest. Files that are just as a build wrote them are known to be UTF-8."""
    paths = [folder / GRAPH_FILE, folder / PRECONDITIONS_FILE]
    contents = list(map(read_bytes, paths))
    if (digest := digest_of_bytes(contents)) == stated_digest(folder / TOOLS_FILE):
        return [content.decode() for content in contents], digest
    texts = list(map(decode_text, contents, map(str, paths)))
    return texts, digest_of(texts)


class _ToolsFile:
    """`tools.json`, read on first use. One from another build counts as absent."""

    def __init__(self, path: Path, committed: Graph, digest: str) -> None:
        self.path = path
        self.digest = digest
        self._committed = committed
        self._read: list[Tool] | None = None
        self._digest_read = ""

    def digest_of_files(self) -> str:
        """Of the committed files, and of this one as it was read or else as it is now."""
        return self.digest + (self._digest_read or digest_of_bytes([self._content() or b""]))

    def _content(self) -> bytes | None:
        return read_bytes(self.path) if self.path.is_file() else None

    def has_digest(self) -> bool:
        return stated_digest(self.path) == self.digest

    def tools(self) -> list[Tool]:
        if self._read is None:
            content = self._content()
            self._digest_read = digest_of_bytes([content or b""])
            tools = [] if content is None else _tools(self.path, content)
            # The digest also differs where a formatter has been over the committed files.
            if (
                tools
                and not self.has_digest()
                and (cause := misfit_of_tools(self._committed, tools))
            ):
                _log.warning(
                    "%s is from another build than the %s beside it (%s), so it is not used. %s",
                    *(self.path, GRAPH_FILE, cause, _rebuild_advice(self.path.parent)),
                )
                tools = []
            self._read = tools
        return self._read

    def recipe(self) -> Record:
        return _read_versioned(self.path).get("recipe", {}) if self.tools() else {}


def _rebuild_advice(folder: Path) -> str:
    return f"Run `tooldeps build SOURCE --out {folder}` to make it."


@contextmanager
def _well_formed(path: Path) -> Iterator[None]:
    try:
        yield
    except (AttributeError, KeyError, TypeError, ValueError) as error:
        cause = f"{error} is missing" if isinstance(error, KeyError) else error
        raise TooldepsError(
            f"{path}: not a tooldeps artifact ({cause}). {_rebuild_advice(path.parent)}"
        ) from None


def _read_versioned(path: Path, text: str | None = None) -> Record:
    document: Record = parse_json(read_text(path) if text is None else text, str(path))
    with _well_formed(path):
        if "formatVersion" not in document:
            raise KeyError("formatVersion")
    remedy = f"run `tooldeps build SOURCE --out {path.parent}` to rebuild it"
    require_version(document, FORMAT_VERSION, str(path), remedy=remedy)
    return document


def records_adapter(shape: type[T]) -> TypeAdapter[list[T]]:
    """Unknown keys are passed over, since a format may gain fields within a version."""
    keys = _KEYS.get(shape, {})
    config = ConfigDict(alias_generator=lambda name: keys.get(name) or to_camel(name))
    return TypeAdapter(list[shape], config=config)  # type: ignore[valid-type]


def _records(shape: type[T], key: str, records: Any) -> list[T]:
    try:
        return records_adapter(shape).validate_python(records)
    except ValidationError as error:
        raise ValueError(f"{key}{faults_of(error)}") from None


def _require_known(slugs: set[str], named: set[str]) -> None:
    if unknown := named - slugs:
        raise ValueError(f"it names the unknown tool {min(unknown)!r}")


def _tools(path: Path, content: bytes) -> list[Tool]:
    document = _read_versioned(path, decode_text(content, str(path)))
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
                links=tuple(
                    ResponseLink(*link[:4], *(tuple(map(tuple, a)) for a in link[4:]))
                    for link in r["links"]
                ),
            )
            for tool, r in zip(tools, records, strict=True)
        ]
