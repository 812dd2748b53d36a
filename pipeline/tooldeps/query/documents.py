"""The text by which a tool is found."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any

from tooldeps.analysis.words import split_words
from tooldeps.graph.model import Graph, Node
from tooldeps.model import REF_PREFIX, Schema, Tool

_TEXT_LIMIT = 1000  # characters of a description
_INPUT_TEXT_LIMIT = 200
_FIELD_LIMIT = 80
_SCHEMA_LIMIT = 400
_PLACEHOLDER = re.compile(r"\{[^{}]*\}")
_SENTENCE_END = re.compile(r"(?<=[.!?])\s|\n\n")


@dataclass(frozen=True, slots=True)
class Document:
    name: str  # the words of the name, less a prefix that the whole toolkit shares
    title: str
    place: str  # toolkit and service
    summary: str  # the first sentence of the description
    description: str
    inputs: str
    outputs: str

    @property
    def passage(self) -> str:
        """What a sentence model reads."""
        return f"{self.name}. {self.title}. {self.description}"


def documents_of(graph: Graph) -> list[Document]:
    prefixes = _shared_prefixes(graph)
    return [
        _document(node, graph.tools.get(slug), prefixes.get(node.toolkit))
        for slug, node in graph.nodes.items()
    ]


def first_sentence(description: str) -> str:
    return _SENTENCE_END.split(description[:_TEXT_LIMIT].strip(), maxsplit=1)[0]


def _shared_prefixes(graph: Graph) -> dict[str, str]:
    """The first word of the names in each toolkit where it only repeats the toolkit."""
    firsts: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for node in graph.nodes.values():
        if not node.operation:
            firsts[node.toolkit].update(split_words(node.slug)[:1])
    return {
        toolkit: word
        for toolkit, counts in firsts.items()
        for word in counts
        if len(counts) == 1 and word in toolkit.lower()
    }


def _document(node: Node, tool: Tool | None, prefix: str | None) -> Document:
    words = list(split_words(node.slug))
    if words[:1] == [prefix]:
        del words[0]
    path = _PLACEHOLDER.sub(" ", node.operation.partition(" ")[2])
    title = [word for word in split_words(f"{node.name} {path}") if word != prefix]
    description = tool.description[:_TEXT_LIMIT] if tool else ""
    inputs = [entry.name for entry in node.inputs]
    outputs: list[str] = []
    if tool:
        inputs = [_input_text(*field) for field in _fields(tool, tool.input_schema)]
        outputs = [name for name, _ in _fields(tool, tool.output_schema or {})]
    return Document(
        name=" ".join(dict.fromkeys(word for word in words if word != "id" or not path)),
        title=" ".join(dict.fromkeys(title)),
        place=f"{node.toolkit} {node.service}",
        summary=first_sentence(description),
        description=description,
        inputs=" ".join(inputs),
        outputs=" ".join(dict.fromkeys(outputs)),
    )


def _input_text(name: str, schema: Schema) -> str:
    choices = schema.get("enum")
    named = [str(choice) for choice in choices[:20]] if isinstance(choices, list) else []
    return " ".join([name, str(schema.get("description", ""))[:_INPUT_TEXT_LIMIT], *named])


def _fields(tool: Tool, schema: Schema) -> list[tuple[str, Schema]]:
    return list(islice(_shallowest_fields(tool, schema), _FIELD_LIMIT))


def _shallowest_fields(tool: Tool, root: Schema) -> Iterator[tuple[str, Schema]]:
    queue: list[Any] = [root]
    followed = set()
    for schema in islice(queue, _SCHEMA_LIMIT):  # the queue grows as it is read
        if not isinstance(schema, dict):
            continue
        reference = schema.get("$ref")
        if isinstance(reference, str) and reference not in followed:
            followed.add(reference)
            queue.append(tool.definitions.get(reference.removeprefix(REF_PREFIX)))
        if isinstance(properties := schema.get("properties"), dict):
            yield from ((name, sub) for name, sub in properties.items() if isinstance(sub, dict))
            queue += properties.values()
        for keyword in ("items", "allOf", "anyOf", "oneOf"):
            if nested := schema.get(keyword):
                queue += nested if isinstance(nested, list) else [nested]
