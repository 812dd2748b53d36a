"""The examples in the docs run as they are written."""

import json
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]


def blocks(page, language):
    text = (ROOT / "docs" / page).read_text(encoding="utf-8")
    return re.findall(rf"^```{language}\n(.*?)^```", text, re.DOTALL | re.MULTILINE)


@pytest.fixture(autouse=True)
def examples_are_importable(monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(ROOT))


@pytest.mark.parametrize("page", ["python-functions.md", "plans.md", "runs.md"])
def test_the_python_runs(page, tmp_path):
    code = "\n".join(blocks(page, "python"))
    assert "tooldeps." in code
    subprocess.run([sys.executable, "-c", code], cwd=tmp_path, check=True)


def test_the_plan_is_printed_as_shown(cli):
    command, _, output = blocks("plans.md", "console")[0].partition("\n")
    assert cli(*shlex.split(command)[2:]).stdout == output


def test_the_written_plan_runs(cli):
    plan = blocks("plans.md", "json")[0]
    paused = cli("run", "-", "--source", "python:examples.shop", "--yes", "--json", stdin=plan)
    run = json.loads(cli("resume", json.loads(paused.stdout)["id"], "Ada", "--json").stdout)
    assert [order["status"] for order in run["steps"][-1]["result"]] == ["cancelled"] * 2
