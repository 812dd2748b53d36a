"""Labelled inputs, each with the candidates and signals that the matchers find for it."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from tooldeps import build
from tooldeps.builder.passes import Inference
from tooldeps.builder.recipe import Recipe
from tooldeps.catalog import Tool
from tooldeps.conversations.recorded import read_recordings
from tooldeps.evaluate.conversations import score_conversations
from tooldeps.evaluate.labels import InputLabel, read_labels
from tooldeps.graph.model import Node
from tooldeps.inference.seam import Evidence
from tooldeps.inference.survey import gather_evidence, survey_toolkit
from tooldeps.sources import load_catalog
from tooldeps.sources.google.bundled import documents_folder

ROOT = Path(__file__).resolve().parents[2]
SHARED = ROOT.parent / "shared"
DEFAULT_CATALOG = "catalogs/composio-20260403"  # for labels that name none

Truth = dict[str, dict[str, dict[str, InputLabel]]]  # by catalog, tool and input


@dataclass
class Example:
    source: str  # the set of labels
    catalog: str
    tool: str
    input: str
    label: InputLabel
    evidence: list[Evidence]
    references: list
    nodes: dict[str, Node]


def labelled(path: Path) -> Truth:
    truth: Truth = defaultdict(dict)
    for label in read_labels(path).tools:
        truth[label.catalog or DEFAULT_CATALOG][label.tool] = label.inputs
    return truth


def flows() -> Truth:
    """The inputs that real agents filled from earlier results, and the tools that gave them."""
    truth: Truth = defaultdict(lambda: defaultdict(dict))
    for catalog in sorted(SHARED.glob("conversations/*/tools.json")):
        graph = build(catalog)
        recordings = read_recordings([catalog.with_name("conversations.jsonl")])
        for flow in score_conversations(graph, recordings).flows:
            optional = flow.input not in graph.nodes[flow.tool].required
            label = InputLabel(resolution="tool", best=flow.producers, optional=optional)
            truth[str(catalog.relative_to(SHARED))][flow.tool][flow.input] = label
    return truth


def tools_of(catalog: str, folder: Path) -> list[Tool]:
    places = (SHARED / catalog, folder / catalog, documents_folder() / Path(catalog).name)
    place = next((each for each in places if each.exists()), None)
    return list(load_catalog([place]).tools) if place else []


def bare(tools: list[Tool]) -> list[Tool]:
    """An API as an MCP server would list it. Its labels still hold, and its routes are hidden."""
    hidden = {"method": "", "path": "", "output_schema": None, "scopes": (), "links": ()}
    named = [
        replace(each, service="", **hidden) for each in tools if each.local_name != each.operation
    ]
    return named if len(named) == len(tools) else []


def examples_of(source: str, catalog: str, tools: list[Tool], truth: dict) -> Iterator[Example]:
    inference = Inference(tools, Recipe())
    for toolkit in inference.toolkits():
        everything = inference.context.inquiry(toolkit)
        inference.record(survey_toolkit(everything, matchers=()))
        asked = [each for each in everything.consumers if each.slug in truth]
        evidence = dict(gather_evidence(everything._replace(consumers=asked)))
        for slug in dict.fromkeys(each.slug for each in asked):
            references = inference.surveys[slug].references
            for name, label in truth[slug].items():
                if not label.scope:
                    found = evidence.get((slug, name), [])
                    known = references.get(name, [])
                    yield Example(source, catalog, slug, name, label, found, known, inference.nodes)
