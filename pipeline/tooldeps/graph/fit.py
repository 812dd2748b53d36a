"""Whether a folder's artifacts come from one build. After a pull or a merge they may not."""

import hashlib
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from tooldeps.catalog import Tool
from tooldeps.graph.model import Graph, Outlines, Precondition
from tooldeps.graph.outlines import outlines_of

DIGEST_KEY = "builtWith"
_STATED = re.compile(rf'"{DIGEST_KEY}": "([0-9a-f]+)"'.encode())
_HEAD = 200


def digest_of(texts: Iterable[str]) -> str:
    """Only `tools.json` holds that of the committed files, so it is in no git diff."""
    return digest_of_bytes(
        text.replace("\r\n", "\n").encode(errors="backslashreplace") for text in texts
    )


def digest_of_bytes(contents: Iterable[bytes]) -> str:
    digest = hashlib.sha256()
    for content in contents:
        digest.update(content)
    return digest.hexdigest()[:16]


def stated_digest(path: Path) -> str | None:
    """Read from the head of `tools.json`, which is too large to parse for this alone."""
    try:
        with path.open("rb") as file:
            found = _STATED.search(file.read(_HEAD))
    except OSError:
        return None
    return found[1].decode() if found else None


def misfit_of_preconditions(graph: Graph, stated: Sequence[Precondition]) -> str | None:
    if odd := graph.nodes.keys() ^ {each.tool for each in stated}:
        return f"only one of them has the tool {min(odd)!r}"
    schemas = graph.outlines.schemas if graph.outlines else {}
    for each in stated:
        node = graph.nodes[each.tool]
        fields = schemas[each.tool].get("properties", {}) if each.tool in schemas else None
        if {need.name for need in each.required} != {*node.required} or (
            fields is not None and {*fields} != {entry.name for entry in node.inputs}
        ):
            return f"the inputs of {each.tool!r} differ"
        for need in each.required:
            fed = {link.producer for link in graph.links_into(each.tool, need.name)}
            if fed - {each.tool} != {*need.candidates} - {each.tool}:
                return f"the producers of {need.name!r} in {each.tool!r} differ"
    return None


def misfit_of_tools(graph: Graph, catalog: Iterable[Tool]) -> str | None:
    tools = {tool.slug: tool for tool in catalog}
    if odd := graph.nodes.keys() ^ tools.keys():
        return f"only one of them has the tool {min(odd)!r}"
    stored = graph.outlines.schemas if graph.outlines else {}
    theirs = Graph(graph.nodes.values(), graph.links + graph.self_lookups, load_tools=tools.values)
    outlined = outlines_of(theirs) if stored else Outlines({}, {})
    for slug, node in graph.nodes.items():
        inputs = {(name, name in tools[slug].required) for name in tools[slug].inputs}
        if inputs != {(entry.name, entry.required) for entry in node.inputs} or (
            slug in stored and stored[slug] != outlined.schemas[slug]
        ):
            return f"the inputs of {slug!r} differ"
    if graph.outlines and graph.outlines.definitions != outlined.definitions:
        return "the definitions that their inputs share differ"
    return None
