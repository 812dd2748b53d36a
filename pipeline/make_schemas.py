"""Rewrite docs/schemas/ from the models that read and write each file."""

import json
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter

from tooldeps.evidence.observed.document import OBSERVED_VERSION, Observed
from tooldeps.evidence.rules.rule_file import SECTIONS, RuleFilePart
from tooldeps.graph.model import Link, Node, Ordering, Precondition
from tooldeps.graph.read import records_adapter
from tooldeps.graph.write import FORMAT_VERSION
from tooldeps.review.diff.changes import KINDS, Change
from tooldeps.review.diff.compare import DIFF_VERSION

FOLDER = Path(__file__).resolve().parents[1] / "docs/schemas"
Schema = dict[str, Any]
TEXT: Schema = {"type": "string"}
NUMBER: Schema = {"type": "number"}
COUNT: Schema = {"type": "integer"}
FLAG: Schema = {"type": "boolean"}
OBJECT: Schema = {"type": "object"}


def array(items: Schema) -> Schema:
    return {"type": "array", "items": items}


def record(optional: Schema | None = None, /, **required: Schema) -> Schema:
    return {"type": "object", "properties": required | (optional or {}), "required": [*required]}


def ref(name: str) -> Schema:
    return {"$ref": f"#/$defs/{name}"}


def definitions(*shapes: type) -> Schema:
    return {
        k: v for each in shapes for k, v in records_adapter(each).json_schema()["$defs"].items()
    }


def amend(schema: Schema, without: tuple[str, ...] = (), /, **more: Schema) -> None:
    """A file leaves out what its place in the file says, and adds a few keys for other readers."""
    schema["properties"] = {
        k: v for k, v in schema["properties"].items() if k not in without
    } | more
    schema["required"] = [name for name in schema["required"] if name not in without]


def graph() -> Schema:
    parts = definitions(Node, Link, Ordering)
    amend(parts["Node"], selfLookups=array(ref("Link")), description=TEXT)
    amend(parts["Input"], description=TEXT)
    evidence = {"enum": ["explicit", "inferred"]}
    amend(parts["Link"], ("producer", "consumer"), producerSlug=TEXT, evidence=evidence)
    amend(parts["Ordering"], ("before", "after"))
    ends = {"from": TEXT, "to": TEXT, "confidence": NUMBER, "params": array(ref("Link"))}
    parts["Edge"] = record({"order": ref("Ordering")}, **ends)
    metadata = record(
        {"staleRules": array(TEXT)},
        totalTools=COUNT,
        totalEdges=COUNT,
        edgesByType=OBJECT | {"additionalProperties": COUNT},
        toolkits=array(TEXT),
    )
    return {"$defs": parts} | record(
        {"definitions": array(record(toolkit=TEXT, name=TEXT, schema=OBJECT))},
        formatVersion={"const": FORMAT_VERSION},
        nodes=array(ref("Node")),
        edges=array(ref("Edge")),
        metadata=metadata,
    )


def preconditions() -> Schema:
    parts = definitions(Precondition)
    version = {"const": FORMAT_VERSION}
    amend(parts["Precondition"], formatVersion=version, name=TEXT, toolkit=TEXT, schema=OBJECT)
    amend(parts["Requirement"], required=FLAG)
    parts["Precondition"]["required"].append("requiredInputs")
    return {"$defs": parts} | array(ref("Precondition"))


def observed() -> Schema:
    schema = Observed.model_json_schema()
    schema["properties"]["formatVersion"] = {"const": OBSERVED_VERSION}
    return schema | {"required": ["formatVersion", "links"]}


def rules() -> Schema:
    schema = RuleFilePart.model_json_schema()
    for section, shape in SECTIONS.items():
        entry: Schema = shape.model_json_schema() | {"title": section}
        for field in entry["properties"].values():
            if field.get("type") == "array":  # one name will do for a list of them
                field["anyOf"] = [TEXT, {"type": field.pop("type"), "items": field.pop("items")}]
        schema["properties"][section] = array(entry) | {"type": ["array", "null"]}
    return schema


def diff() -> Schema:
    change = TypeAdapter(Change).json_schema()
    amend(change, ("remark",), kind={"enum": [*KINDS]}, message=TEXT)
    names = {"from": TEXT, "to": TEXT, "confidence": NUMBER, "existing": FLAG, "reason": TEXT}
    return {"$defs": {"Change": change}} | record(
        formatVersion={"const": DIFF_VERSION},
        breaking=array(ref("Change")),
        added=array(TEXT),
        removed=array(TEXT),
        renamed=array(record(**names)),
        deprecated=array(TEXT),
        other=array(ref("Change")),
        fullSchemas=FLAG,
        leftOut=COUNT,
    )


def files() -> dict[Path, str]:
    header = {"$schema": "https://json-schema.org/draft/2020-12/schema"}
    return {
        FOLDER / f"{make.__name__}.schema.json": json.dumps(
            header | make() | {"title": f"tooldeps {make.__name__}"}, indent=1, sort_keys=True
        )
        + "\n"
        for make in (graph, preconditions, observed, rules, diff)
    }


if __name__ == "__main__":
    FOLDER.mkdir(exist_ok=True)
    for path, text in files().items():
        path.write_text(text, encoding="utf-8")
