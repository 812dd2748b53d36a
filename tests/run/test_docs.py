"""The plan file that the manual shows does what it says."""

import json

from support.manual import ROOT, blocks


def test_the_written_plan_runs(cli, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    (plan,) = (each.content for each in blocks(ROOT / "docs" / "runs.md") if each.info == "json")
    paused = cli("run", "-", "--source", "python:examples.shop", "--yes", "--json", stdin=plan)
    run = json.loads(cli("resume", json.loads(paused.stdout)["id"], "Ada", "--json").stdout)
    assert [order["status"] for order in run["steps"][-1]["result"]] == ["cancelled"] * 2
