"""A floor on MCP servers that install as packages, and that the model was not fitted on."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

import tooldeps

ROOT = Path(__file__).parents[2]
FOLDER = Path(sys.prefix) / "catalogs"
SERVERS = ("asana", "discord", "launchdarkly")
FLOOR = 86


def test_required_inputs_get_their_producers():
    fetch = [sys.executable, ROOT / "eval/fetch_catalogs.py", FOLDER, "--only", *SERVERS]
    if (done := subprocess.run(fetch, capture_output=True, text=True)).returncode:
        pytest.skip(f"the servers need npm and a network namespace: {done.stderr[-200:]}")
    graphs = {name: tooldeps.build(FOLDER / f"mcp-servers/{name}.json") for name in SERVERS}
    links = right = fed = found = 0
    for row in map(json.loads, (ROOT / "eval/labels/mcp-heldout.jsonl").read_text().splitlines()):
        graph = graphs.get(Path(row["catalog"]).stem)
        for name, label in row["inputs"].items() if graph else ():
            if not label.get("scope"):
                valid = {*label.get("best", ()), *label.get("also", ())}
                linked = {link.producer for link in graph.links_into(row["tool"], name)}
                links, right = links + len(linked), right + len(linked & valid)
                fed, found = fed + bool(valid), found + bool(linked & valid)
    precision, recall = right / links, found / fed
    assert 200 * precision * recall / (precision + recall) >= FLOOR
