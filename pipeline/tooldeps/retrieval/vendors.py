"""What `rules/search` knows of one vendor's words and tags."""

from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Literal

from pydantic import Field

from tooldeps.graph.model import Graph
from tooldeps.storage.files import bundled_path, read_text
from tooldeps.storage.records import OneOrMore, Strict, checked
from tooldeps.support.wildcards import matching


class Vendor(Strict):
    version: Literal[1]
    toolkit: OneOrMore[str] = ("*",)
    source: str | None = None
    promoted: tuple[str, ...] = ()
    demoted: tuple[str, ...] = ()
    things: dict[str, str] = Field(default_factory=dict)  # as in synonyms.yaml


def vendors_in(graph: Graph) -> Iterator[tuple[Vendor, set[str]]]:
    """Each vendor that has tools in the graph, with their slugs."""
    toolkits = {node.toolkit.lower() for node in graph.nodes.values()}
    for vendor in _vendors():
        own = set(matching(vendor.toolkit, toolkits))
        slugs = {slug for slug, node in graph.nodes.items() if node.toolkit.lower() in own}
        if vendor.source:  # only tools.json tells sources apart, and it may be absent
            slugs -= {slug for slug, tool in graph.tools.items() if tool.source != vendor.source}
        if slugs:
            yield vendor, slugs


def vendor_files() -> list[Path]:
    return sorted(bundled_path("rules/search").glob("*.yaml"))


@cache
def _vendors() -> list[Vendor]:
    from tooldeps.storage.yaml12 import parse_yaml

    return [
        checked(Vendor, document, str(path))
        for path in vendor_files()
        for document in parse_yaml(read_text(path), str(path))
    ]
