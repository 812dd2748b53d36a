"""The text by which a tool is found."""

import re
from dataclasses import dataclass
from itertools import islice

from tooldeps.catalog import Schema, Tool
from tooldeps.graph.model import Graph, Node
from tooldeps.language.prose import first_sentence, plain
from tooldeps.language.words import Phrase, split_words
from tooldeps.schemas.walk import input_fields

_INPUT_TEXT_LIMIT = 200  # characters
_CHOICE_LIMIT = 20
_FIELD_LIMIT = 80
_PLACEHOLDER = re.compile(r"\{[^{}]*\}")


@dataclass(frozen=True, slots=True)
class ToolText:
    name: str  # the words of the name, less the toolkit's prefix
    title: str  # with the path, for an operation
    place: str  # toolkit and service
    summary: str
    description: str
    inputs: str


def documents_of(graph: Graph) -> list[ToolText]:
    prefixes = graph.names.prefixes
    return [
        _document(node, graph.tools.get(slug), prefixes[node.toolkit])
        for slug, node in graph.nodes.items()
    ]


def _document(node: Node, tool: Tool | None, prefix: Phrase) -> ToolText:
    path = _PLACEHOLDER.sub(" ", node.operation.partition(" ")[2])
    # A name made from a route, such as `GET_movie-movie_id`, repeats its placeholders.
    skipped = {*prefix, "id"} if path else {*prefix}
    inputs = [entry.name for entry in node.inputs]
    if tool:
        inputs = [_input_text(*field) for field in islice(input_fields(tool), _FIELD_LIMIT)]
    name, title = (
        " ".join(dict.fromkeys(word for word in split_words(text) if word not in skipped))
        for text in (node.local_name, f"{node.name} {path}")
    )
    return ToolText(
        name=name,
        title=title,
        place=f"{node.toolkit} {node.service}",
        summary=first_sentence(tool.description) if tool else "",
        description=plain(tool.description) if tool else "",
        inputs=" ".join(inputs),
    )


def _input_text(name: str, schema: Schema) -> str:
    choices = schema.get("enum")
    named = map(str, choices[:_CHOICE_LIMIT]) if isinstance(choices, list) else ()
    return " ".join([name, str(schema.get("description", ""))[:_INPUT_TEXT_LIMIT], *named])
