"""Labelled inputs, each with the candidates and signals that the matcher finds for it."""

import hashlib
import json
import sys
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from unittest.mock import patch

import numpy as np

from tooldeps import build
from tooldeps.builder.passes import Inference
from tooldeps.builder.recipe import Recipe
from tooldeps.catalog import Tool
from tooldeps.conversations.recorded import read_recordings
from tooldeps.evaluate.conversations import score_conversations
from tooldeps.evaluate.labels import InputLabel, read_labels
from tooldeps.inference.entity.match import candidates_of, queries_of
from tooldeps.inference.entity.reasons import is_itself
from tooldeps.inference.entity.traits import Words, head_of, input_words, producer_words
from tooldeps.sources import load_catalog
from tooldeps.sources.google.bundled import documents_folder

ROOT = Path(__file__).resolve().parents[2]
SHARED = ROOT.parent / "shared"
CORPUS = SHARED / "corpus"
DEFAULT_CATALOG = "catalogs/composio-20260403"  # for labels that name none
LABELS = [
    *sorted(SHARED.glob("labels/*-inputs.jsonl")),
    *sorted(ROOT.glob("eval/labels/*-dev.jsonl")),
    CORPUS / "mcp-inputs.jsonl",
]
EXCERPTS = Path(__file__).with_name("labels.jsonl")

Truth = dict[str, dict[str, dict[str, InputLabel]]]  # by catalog, tool and input


@dataclass
class Sample:
    """One toolkit under one set of labels. Each array has a row for each candidate."""

    source: str  # the set of labels
    catalog: str
    tools: list[Tool]
    truth: dict[tuple[str, str], InputLabel]  # by tool and input
    keys: list[tuple[str, str]]  # the tool and input of each query
    heads: list[str]
    input_words: Words
    slugs: list[str]  # of each producer
    producer_words: Words
    owner: np.ndarray  # a place among the queries
    producer: np.ndarray
    signals: dict[str, np.ndarray]

    def pairs(self) -> Iterator[tuple[tuple[str, str], str]]:
        """Each candidate's input and producer."""
        places = zip(self.owner.tolist(), self.producer.tolist(), strict=True)
        return ((self.keys[query], self.slugs[tool]) for query, tool in places)


def family(catalog: str) -> str:
    """One vendor's connectors are nearly copies of each other, so they stay together."""
    name = Path(catalog).stem
    return name.partition("-")[0] if "connectors/" in catalog else name


def is_locked(catalog: str) -> bool:
    """A fifth of the corpus is never fitted on, and nobody reads its misses."""
    in_corpus = catalog.startswith(("corpus/", "connectors/"))
    return in_corpus and hashlib.sha256(family(catalog).encode()).digest()[0] % 5 == 0


def labelled(path: Path) -> Truth:
    truth: Truth = defaultdict(dict)
    for label in read_labels(path).tools:
        truth[label.catalog or DEFAULT_CATALOG][label.tool] = label.inputs
    return truth


def lookups() -> Truth:
    truth: Truth = defaultdict(lambda: defaultdict(dict))
    for row in map(json.loads, (CORPUS / "connector-lookups.jsonl").read_text().splitlines()):
        label = InputLabel(resolution="tool", best=(row["producer"],))
        truth[f"corpus/{row['catalog']}"][row["tool"]][row["input"]] = label
    return truth


def flows() -> Truth:
    """The inputs that real agents filled from earlier results, and the tools that gave them."""
    truth: Truth = defaultdict(lambda: defaultdict(dict))
    for catalog in sorted(SHARED.glob("conversations/*/tools.json")):
        # With no candidates, so that a fit owes nothing to the last one.
        with patch("tooldeps.inference.entity.match.candidates_of", return_value=None):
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
    if not place:
        print(f"Left out, for want of the catalog: {catalog}", file=sys.stderr)
    return list(load_catalog([place]).tools) if place else []


def bare(tools: list[Tool]) -> list[Tool]:
    """An API as an MCP server would list it. Its labels still hold, and its routes are hidden."""
    hidden = {"method": "", "path": "", "output_schema": None, "scopes": (), "links": ()}
    named = [
        replace(each, service="", **hidden) for each in tools if each.local_name != each.operation
    ]
    return named if len(named) == len(tools) else []


def excerpt_truth(row: dict, tools: list[Tool]) -> dict:
    """A line of `labels.jsonl` names tools by their places, and leaves out the user's inputs."""
    slugs = row["tools"]
    fed = {(slugs[place], each["name"]): each for each in row["inputs"] for place in each["of"]}

    def label(tool: Tool, name: str) -> InputLabel:
        optional, found = name not in tool.required, fed.get((tool.slug, name), {})
        best, also = (
            tuple(slugs[n] for n in found.get(kind, ()) if optional or slugs[n] != tool.slug)
            for kind in ("best", "also")
        )
        resolution = found["resolution"] if best or also else "user"
        return InputLabel(resolution=resolution, best=best, also=also, optional=optional)

    return {tool.slug: {name: label(tool, name) for name in tool.inputs} for tool in tools}


def collect(folder: Path) -> Iterator[Sample]:
    sets = {path.stem: labelled(path) for path in LABELS}
    for source, truths in (sets | {"connectors": lookups(), "conversations": flows()}).items():
        for catalog, truth in truths.items():
            tools = [] if is_locked(catalog) else tools_of(catalog, folder)
            yield from samples_of(source, catalog, tools, truth)
            if source in ("apis-dev", "other-inputs") and any(each.method for each in tools):
                yield from samples_of("routes hidden", catalog, bare(tools), truth)
    for row in map(json.loads, EXCERPTS.read_text(encoding="utf-8").splitlines()):
        catalog = row["catalog"]
        tools = [each for each in tools_of(catalog, folder) if each.slug in row["tools"]]
        truth = excerpt_truth(row, tools)
        if any(each.method for each in tools):
            yield from samples_of("excerpts", catalog, tools, truth)
            yield from samples_of("excerpts, routes hidden", catalog, bare(tools), truth)
        else:
            yield from samples_of("whole servers", catalog, tools, truth)


def samples_of(source: str, catalog: str, tools: list[Tool], truth: dict) -> Iterator[Sample]:
    inference = Inference(tools, Recipe())
    for toolkit in inference.toolkits():
        asked = {
            (tool.slug, name): label
            for tool in toolkit
            for name, label in truth.get(tool.slug, {}).items()
            if not label.scope
        }
        inquiry = inference.context.inquiry(toolkit, set(truth))
        queries = [q for q in queries_of(inquiry) if (q.consumer.slug, q.need.slot.input) in asked]
        if not (found := candidates_of(inquiry.toolkit, queries)):
            continue
        owners, places, blocks = zip(*found.pairs(), strict=True)
        owner, producer = np.concatenate(owners), np.concatenate(places)
        signals = {name: np.concatenate([each[name] for each in blocks]) for name in blocks[0]}
        signals |= {name: column[owner] for name, column in found.input_signals.items()}
        signals |= {name: column[producer] for name, column in found.producer_signals.items()}
        producers = found.producers
        pairs = ((queries[q], producers[p]) for q, p in zip(owner, producer, strict=True))
        rows = np.flatnonzero([_competes(*pair) for pair in pairs])
        yield Sample(
            source,
            catalog,
            toolkit,
            asked,
            [(each.consumer.slug, each.need.slot.input) for each in queries],
            [head_of(each.need.slot.words) for each in queries],
            input_words(queries),
            [each.slug for each in producers],
            producer_words(producers),
            owner[rows],
            producer[rows],
            {name: column[rows].clip(0, 255).astype(np.uint8) for name, column in signals.items()},
        )


def _competes(query, producer) -> bool:
    is_outdated = producer.deprecated and not query.consumer.deprecated
    return not (is_outdated or is_itself(query, producer))
