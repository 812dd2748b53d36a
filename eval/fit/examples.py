"""Labelled inputs, each with the candidates and signals that the matcher finds for it."""

import hashlib
import json
import sys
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
from tooldeps.inference.entity.match import candidates_of
from tooldeps.inference.entity.reasons import is_itself
from tooldeps.inference.entity.traits import Words, input_words, pair_words, producer_words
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

Truth = dict[str, dict[str, dict[str, InputLabel]]]  # by catalog, tool and input


@dataclass
class Candidate:
    producer: str
    signals: dict[str, int]
    words: Words


@dataclass
class Example:
    source: str  # the set of labels
    catalog: str
    input: str
    label: InputLabel
    candidates: list[Candidate]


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


def collect(folder: Path) -> list[Example]:
    sets = {path.stem: labelled(path) for path in LABELS}
    examples = []
    for source, truths in (sets | {"connectors": lookups(), "conversations": flows()}).items():
        for catalog, truth in truths.items():
            if is_locked(catalog):
                continue
            if not (tools := tools_of(catalog, folder)):
                print(f"Left out, for want of the catalog: {catalog}", file=sys.stderr)
            examples += examples_of(source, catalog, tools, truth)
            if source in ("apis-dev", "other-inputs") and any(each.method for each in tools):
                examples += examples_of("routes hidden", catalog, bare(tools), truth)
    return examples


def examples_of(source: str, catalog: str, tools: list[Tool], truth: dict) -> Iterator[Example]:
    inference = Inference(tools, Recipe())
    for toolkit in inference.toolkits():
        asked = {
            (t.slug, name): label for t in toolkit for name, label in truth.get(t.slug, {}).items()
        }
        found = defaultdict(list)
        inquiry = inference.context.inquiry(toolkit, set(truth))._replace(inputs=set(asked))
        for key, candidate in _candidates(inquiry):
            found[key].append(candidate)
        for key, label in asked.items():
            if not label.scope:
                yield Example(source, catalog, key[1], label, found[key])


def _candidates(inquiry):
    candidates = candidates_of(inquiry)
    for owners, producers, of_pairs in candidates.pairs() if candidates else ():
        columns = of_pairs | {k: v[owners] for k, v in candidates.input_signals.items()}
        columns |= {k: v[producers] for k, v in candidates.producer_signals.items()}
        rows = zip(*(column.tolist() for column in columns.values()), strict=True)
        for owner, place, row in zip(owners, producers, rows, strict=True):
            query, producer = candidates.queries[owner], candidates.producers[place]
            if not (
                is_itself(query, producer)
                or (producer.deprecated and not query.consumer.deprecated)
            ):
                words = input_words(query) | producer_words(producer) | pair_words(query, producer)
                signals = dict(zip(columns, row, strict=True))
                key = query.consumer.slug, query.need.slot.input
                yield key, Candidate(producer.slug, signals, words)
