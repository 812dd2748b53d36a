"""The published JSON Schemas are current, and name every key that the files have."""

import json
import runpy
from pathlib import Path

import pytest
from jsonschema import Draft202012Validator

import tooldeps
from support.catalogs import DESK, tool
from tooldeps.review.diff.compare import diff_graphs
from tooldeps.storage.yaml12 import parse_yaml

ROOT = Path(__file__).parents[2]


def closed(schema):
    if isinstance(schema, list):
        return list(map(closed, schema))
    if not isinstance(schema, dict):
        return schema
    is_record = schema.get("type") == "object" and "properties" in schema
    inner = {key: closed(value) for key, value in schema.items()}
    return {"additionalProperties": False} | inner if is_record else inner


def faults(name, document):
    schema = json.loads((ROOT / f"docs/schemas/{name}.schema.json").read_text())
    Draft202012Validator.check_schema(schema)
    return [
        each.message[:200] for each in Draft202012Validator(closed(schema)).iter_errors(document)
    ]


def test_make_docs_would_change_nothing():
    files = runpy.run_path(ROOT / "pipeline/make_schemas.py")["files"]()
    assert [path.name for path, text in files.items() if path.read_text() != text] == []


@pytest.mark.parametrize("name", ["graph", "preconditions"])
def test_the_committed_and_the_released_artifacts_fit(name):
    for path in (
        ROOT / f"output/{name}.json",
        *ROOT.glob(f"tests/released/*/written/*/{name}.json"),
    ):
        assert faults(name, json.loads(path.read_text())) == []
    assert faults(name, {"formatVersion": 1, "nodes": [{}]})


def test_observations_rules_and_a_diff_fit():
    (observed,) = ROOT.glob("tests/released/0.2.0/written/observed.json")
    assert faults("observed", json.loads(observed.read_text())) == []
    for path in ROOT.glob("rules/*.yaml"):
        assert faults("rules", parse_yaml(path.read_text(), path.name)[0]) == []
    assert faults("rules", {"version": 1, "add": [{"form": "list_tickets"}]})
    later = [*DESK[:2], tool("list_tickets_notes", "ticket_id"), tool("create_ticket", "name")]
    diff = diff_graphs(tooldeps.build(DESK), tooldeps.build(later))
    assert faults("diff", json.loads(json.dumps(diff.to_dict()))) == []
