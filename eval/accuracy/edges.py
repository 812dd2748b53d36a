"""Edge recall on ground truth from outside this project: NESTFUL and Apideck's CRM API.

Neither lists every true edge, so an unlisted link is unjudged and there is no precision.
"""

import argparse
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from tooldeps.builder.assemble import build_graph
from tooldeps.graph.model import Graph
from tooldeps.sources import parse_catalog
from tooldeps.storage.files import read_json, read_text
from tooldeps.storage.yaml12 import parse_yaml

BENCHMARKS = Path(__file__).resolve().parents[3] / "shared" / "benchmarks"
VARIABLE = re.compile(r"\$(var\d+)\.([^$]+)\$")
NAMES_ITS_PRODUCER = re.compile(r"(extracted|retrieved|obtained) from .* API")


@dataclass(frozen=True, order=True)
class Gold:
    producer: str
    field: tuple[str, ...]
    consumer: str
    input: str


def field_names(path: str) -> tuple[str, ...]:
    """The names along a JSONPath, a JSON pointer or a dotted path, without the indexes."""
    return tuple(name for name in re.findall(r"[^$#./\[\]'\"*]+", path) if not name.isdigit())


def nestful_tool(spec: dict) -> dict:
    inputs = spec["query_parameters"]
    return {
        "name": spec["name"],
        "description": spec["description"],
        "inputSchema": {
            "type": "object",
            "properties": {
                name: {key: value for key, value in schema.items() if key != "required"}
                for name, schema in inputs.items()
            },
            "required": [name for name, schema in inputs.items() if schema.get("required")],
        },
        "outputSchema": {"type": "object", "properties": spec["output_parameters"]},
        "annotations": {"readOnlyHint": spec["method"] == "GET"},
    }


def nestful_gold(requests: list[dict]) -> Iterator[Gold]:
    for request in requests:
        calls = [call for call in request["output"] if call["name"] != "var_result"]
        tools = {call["label"]: call["name"] for call in calls}
        for call in calls:
            for name, value in call["arguments"].items():
                for label, field in VARIABLE.findall(json.dumps(value)):
                    yield Gold(tools[label], field_names(field), call["name"], name)


def nestful() -> Iterator[tuple[str, Graph, set[Gold]]]:
    """All 39 tools form one toolkit, since the requests chain tools of different hosts."""
    specs = {spec["name"]: spec for spec in read_json(BENCHMARKS / "nestful/executable-spec.json")}
    graph = build_graph(parse_catalog(list(map(nestful_tool, specs.values())), "rapid").tools)
    gold = set(nestful_gold(read_json(BENCHMARKS / "nestful/executable-data.json")))

    def is_hinted(edge: Gold) -> bool:
        text = specs[edge.consumer]["query_parameters"][edge.input].get("description", "")
        return NAMES_ITS_PRODUCER.search(text) is not None

    hinted = set(filter(is_hinted, gold))
    yield "NESTFUL, executable part", graph, gold
    yield "  the input's text names the producer", graph, hinted
    yield "  it does not", graph, gold - hinted


def apideck_gold(spec: dict) -> Iterator[Gold]:
    operations = [each for item in spec["paths"].values() for each in item.values()]
    for operation in filter(lambda each: "responses" in each, operations):
        for response in operation["responses"].values():
            if "$ref" in response:
                response = spec["components"]["responses"][response["$ref"].rpartition("/")[2]]
            for link in response.get("links", {}).values():
                for name, expression in link["parameters"].items():
                    field = field_names(expression.partition("#")[2])
                    yield Gold(operation["operationId"], field, link["operationId"], name)


def without_links(value):
    """Drop every map of links. A schema property that is called `links` stays."""
    if isinstance(value, list):
        return list(map(without_links, value))
    if not isinstance(value, dict):
        return value
    return {
        key: without_links(item)
        for key, item in value.items()
        if not (key == "links" and "operationId" in json.dumps(item))
    }


def apideck() -> Iterator[tuple[str, Graph, set[Gold]]]:
    path = BENCHMARKS / "apideck-crm/crm.yml"
    (spec,) = parse_yaml(read_text(path), str(path))
    tools = parse_catalog(without_links(spec), "crm").tools
    if any(tool.links for tool in tools):
        raise SystemExit("error: a link survived stripping, so the answers would leak")
    yield "Apideck CRM, links stripped", build_graph(tools), set(apideck_gold(spec))


def judge(graph: Graph, edge: Gold) -> tuple[bool, bool]:
    """Whether the graph has the link, and whether it also reads the same field."""
    links = graph.links_into(edge.consumer, edge.input)
    paths = [link.output_path or "" for link in links if link.producer == edge.producer]
    return bool(paths), edge.field in map(field_names, paths)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--misses", action="store_true", help="list the edges not found")
    options = parser.parse_args()
    if not BENCHMARKS.is_dir():
        print("Skipped: ../shared/benchmarks is absent.")
        return
    print(f"{'':<40}{'Gold':>5}{'Found':>7}{'Recall':>8}{'Same field':>12}{'Links proposed':>16}")
    for name, graph, gold in (*nestful(), *apideck()):
        verdicts = {edge: judge(graph, edge) for edge in sorted(gold)}
        found, same_field = map(sum, zip(*verdicts.values(), strict=True))
        is_part = name.startswith(" ")
        print(
            f"{name:<40}{len(gold):>5}{found:>7}{100 * found / len(gold):>8.1f}{same_field:>12}"
            + ("" if is_part else f"{len(graph.links):>16}")
        )
        for edge, (is_found, _) in verdicts.items():
            if options.misses and not is_found and not is_part:
                print(
                    f"    {edge.producer}.{'.'.join(edge.field)} -> {edge.consumer} [{edge.input}]"
                )


if __name__ == "__main__":
    main()
