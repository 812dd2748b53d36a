"""Rendering a graph as its three artifacts.

Each record takes one line, so a catalog update changes only the lines of the tools that it
touches.
"""

import dataclasses
import json
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from pydantic_core import to_json

from tooldeps.catalog import Tool
from tooldeps.graph.fit import DIGEST_KEY, digest_of
from tooldeps.graph.model import Graph, Link, Node, Outlines, Precondition, Reading
from tooldeps.graph.outlines import outlines_of
from tooldeps.storage.files import write_atomically

FORMAT_VERSION = 1
GRAPH_FILE = "graph.json"
PRECONDITIONS_FILE = "preconditions.json"
TOOLS_FILE = "tools.json"

_EXPLICIT = frozenset({"trace", "description", "schema", "targeted"})

_encode = json.JSONEncoder(ensure_ascii=False, allow_nan=False, check_circular=False).encode

Record = dict[str, Any]


def render_artifacts(graph: Graph, *, descriptions: bool = False) -> dict[str, Iterator[str]]:
    """Return each artifact's file name and text, the text in pieces."""
    outlines = outlines_of(graph)
    committed = [
        "".join(_render_graph(graph, outlines, descriptions)),
        "".join(_render_preconditions(graph, outlines)),
    ]
    return {
        TOOLS_FILE: _render_tools(graph.tools.values(), graph.recipe, digest_of(committed)),
        PRECONDITIONS_FILE: iter(committed[1:]),
        GRAPH_FILE: iter(committed[:1]),
    }


def write_graph(graph: Graph, folder: Path, *, descriptions: bool = False) -> None:
    artifacts = render_artifacts(graph, descriptions=descriptions)
    write_atomically({folder / name: text for name, text in artifacts.items()})


def _dump(value: Any) -> str:
    """One line of JSON."""
    try:
        return _encode(value)
    except ValueError:  # JSON has no NaN or infinity, so they become null
        return _encode(json.loads(json.dumps(value), parse_constant=lambda _: None))


def _dump_compactly(value: Any) -> str:
    """Several times quicker, for the large file that nobody commits."""
    try:
        return to_json(value, inf_nan_mode="null").decode()
    except ValueError:  # a lone surrogate
        return _dump(value)


def _lines(records: Iterable[Any], dump: Callable[[Any], str] = _dump) -> Iterator[str]:
    yield "["
    separator = "\n"
    for record in records:
        yield separator + dump(record)
        separator = ",\n"
    yield "\n]"


def _render_graph(graph: Graph, outlines: Outlines, descriptions: bool) -> Iterator[str]:
    edges = _edge_records(graph)
    metadata = {
        "totalTools": len(graph.nodes),
        "totalEdges": len(edges),
        "edgesByType": dict(sorted(Counter(map(_edge_type, edges)).items())),
        "toolkits": sorted({node.toolkit for node in graph.nodes.values()}),
        "staleRules": graph.stale_rules,
    }
    tools = graph.tools if descriptions else {}
    yield f'{{"formatVersion": {FORMAT_VERSION},\n"nodes": '
    yield from _lines(
        _node_record(graph, node, tools.get(slug)) for slug, node in graph.nodes.items()
    )
    yield ',\n"edges": '
    yield from _lines(edges)
    if outlines.definitions:
        yield ',\n"definitions": '
        yield from _lines(
            {"toolkit": toolkit, "name": name, "schema": table[name]}
            for toolkit, table in sorted(outlines.definitions.items())
            for name in sorted(table)
        )
    yield f',\n"metadata": {json.dumps(metadata, indent=1, ensure_ascii=False)}}}\n'


def _node_record(graph: Graph, node: Node, described: Tool | None) -> Record:
    inputs = [{"name": i.name, "type": i.type, "required": i.required} for i in node.inputs]
    record: Record = {
        "slug": node.slug,
        "name": node.name,
        "toolkit": node.toolkit,
        "service": node.service,
        "effect": node.effect,
        "isDeprecated": node.deprecated,
        "tags": node.tags,
        "inputs": inputs,
    }
    if node.operation:
        record["operation"] = node.operation
    if node.requires:
        record["requires"] = node.requires
    if node.paging:
        record["paging"] = dict(node.paging)
    if node.operations:
        record["operations"] = list(map(dataclasses.asdict, node.operations))
    if own := [link for link in graph.links_from(node.slug) if link.consumer == node.slug]:
        record["selfLookups"] = list(map(_param_record, own))
    if described:
        record["description"] = described.description
        for entry, schema in zip(
            inputs, (described.inputs[i.name] for i in node.inputs), strict=True
        ):
            entry["description"] = schema.get("description", "")
    return record


def _edge_records(graph: Graph) -> list[Record]:
    edges: defaultdict[tuple[str, str], Record] = defaultdict(
        lambda: {"confidence": 0, "params": []}
    )
    for link in graph.links:
        edge = edges[link.consumer, link.producer]
        edge["params"].append(_param_record(link))
        edge["confidence"] = max(edge["confidence"], link.confidence)
    for ordering in graph.orderings:
        edge = edges[ordering.after, ordering.before]
        edge["order"] = {"confidence": ordering.confidence, "reason": ordering.reason}
        edge["confidence"] = edge["confidence"] or ordering.confidence
    return [
        {"from": producer, "to": consumer, **edges[consumer, producer]}
        for consumer, producer in sorted(edges)
    ]


def _edge_type(edge: Record) -> str:
    if not edge["params"]:
        return "targeted"
    return str(max(edge["params"], key=lambda param: param["confidence"])["matchType"])


def _param_record(link: Link) -> Record:
    record = {
        "inputParam": link.input,
        "producerSlug": link.producer,
        "rank": link.rank,
        "confidence": link.confidence,
        "probability": link.probability,
        "matchType": link.match_type,
        "evidence": "explicit" if link.match_type in _EXPLICIT else "inferred",
        "reason": link.reason,
        "entity": link.entity,
        "key": link.key,
        "inputPath": link.input_path,
        "outputPath": link.output_path,
        "stated": link.stated or None,
        "otherPaths": link.other_paths or None,
        "many": link.many,
        "with": link.with_arguments or None,
        "when": link.when or None,
        "observed": link.observed or None,
        "support": [
            {"matchType": each.match_type, "confidence": each.confidence, "reason": each.reason}
            for each in link.support
        ]
        or None,
    }
    return {key: value for key, value in record.items() if value is not None}


def _render_preconditions(graph: Graph, outlines: Outlines) -> Iterator[str]:
    yield from _lines(
        _precondition_record(graph.nodes[slug], precondition)
        | ({"schema": outlines.schemas[slug]} if slug in outlines.schemas else {})
        for slug, precondition in graph.preconditions.items()
    )
    yield "\n"


def _precondition_record(node: Node, precondition: Precondition) -> Record:
    record: Record = {
        "tool": node.slug,
        "name": node.name,
        "toolkit": node.toolkit,
        "requiredInputs": [
            {
                "name": requirement.name,
                "type": requirement.type,
                "required": True,
                "resolution": requirement.resolution,
                "reason": requirement.reason,
                "candidateTools": requirement.candidates,
                **(
                    {"nearMisses": near}
                    if (near := [*map(dataclasses.asdict, requirement.near_misses)])
                    else {}
                ),
            }
            for requirement in precondition.required
        ],
    }
    if precondition.readings:
        record["readings"] = list(map(_reading_record, precondition.readings))
    if precondition.groups:
        record["conditionalInputs"] = [
            {"condition": group.condition, "params": group.params} for group in precondition.groups
        ]
    return record


def _reading_record(reading: Reading) -> Record:
    record: Record = {"input": reading.input, "inputPath": reading.input_path, "kind": reading.kind}
    record |= {"entity": reading.entity, "key": reading.key, "when": reading.when or None}
    return {key: value for key, value in record.items() if value is not None}


def _render_tools(
    tools: Iterable[Tool], recipe: Mapping[str, Any], built_with: str
) -> Iterator[str]:
    """Write each set of definitions once: a document's tools share one, and it can be large."""
    ordered = sorted(tools, key=lambda tool: tool.slug)
    digests: dict[int, str] = {}
    written: set[str] = set()
    yield f'{{"formatVersion": {FORMAT_VERSION},\n"{DIGEST_KEY}": "{built_with}",\n'
    yield '"definitions": {'
    for tool in ordered:
        if tool.definitions and id(tool.definitions) not in digests:
            text = _dump(dict(sorted(tool.definitions.items())))
            digest = digest_of([text])
            digests[id(tool.definitions)] = digest
            if digest not in written:
                yield f'{"," if written else ""}\n"{digest}": {text}'
                written.add(digest)
    yield '\n},\n"tools": '
    yield from _lines((_tool_record(tool, digests) for tool in ordered), _dump_compactly)
    if recipe:
        yield f',\n"recipe": {_dump(recipe)}'
    yield "}\n"


def _tool_record(tool: Tool, digests: Mapping[int, str]) -> Record:
    return {
        "slug": tool.slug,
        "localName": tool.local_name,
        "toolkit": tool.toolkit,
        "source": tool.source,
        "title": tool.title,
        "description": tool.description,
        "inputSchema": tool.input_schema,
        "outputSchema": tool.output_schema,
        "definitions": digests.get(id(tool.definitions)),
        "service": tool.service,
        "tags": tool.tags,
        "scopes": tool.scopes,
        "isDeprecated": tool.deprecated,
        "readOnly": tool.read_only,
        "destructive": tool.destructive,
        "method": tool.method,
        "path": tool.path,
        "links": [dataclasses.astuple(link) for link in tool.links],
        "version": tool.version,
        "call": dict(tool.call),
        "writtenSchema": tool.written_schema,
    }
