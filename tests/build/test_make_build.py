"""The script behind `make build`, in a folder that stands for a checkout."""

import subprocess
import sys
from pathlib import Path

import pytest

from support.catalogs import DESK, save

ROOT = Path(__file__).parents[2]
COMMITTED = "the committed graph"


@pytest.fixture
def make_build(tmp_path):
    (tmp_path / "output").mkdir()
    (tmp_path / "output/graph.json").write_text(COMMITTED)

    def run(*arguments):
        script = [ROOT / "pipeline/make_build.py", "--labels", ROOT / "eval/tasks.jsonl"]
        command = [sys.executable, *script, *arguments]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=600)

    return run


def test_with_no_key_it_builds_the_workspace_apis_beside_the_committed_graph(make_build, tmp_path):
    result = make_build()
    assert result.returncode == 0, result.stdout + result.stderr
    for part in ("Using the Google Workspace APIs", "Example: ", "0 failed", "No labels apply"):
        assert part in result.stdout
    assert (tmp_path / "output/workspace/graph.json").exists()
    assert (tmp_path / "output/graph.json").read_text() == COMMITTED


def test_another_catalog_never_replaces_the_committed_graph(make_build, tmp_path):
    catalog = save(tmp_path / "my tools.json", DESK)
    assert make_build("--catalog", catalog).returncode == 0
    assert make_build("--catalog", catalog, "--out", "elsewhere").returncode == 0
    assert make_build("--catalog", catalog, "--out", "output").returncode == 2
    assert (tmp_path / "output/custom/graph.json").exists()
    assert (tmp_path / "elsewhere/graph.json").exists()
    assert (tmp_path / "output/graph.json").read_text() == COMMITTED


def test_the_composio_catalog_is_built_in_place_validated_and_scored(make_build, shared, tmp_path):
    result = make_build("--catalog", shared / "catalogs/composio-20260403")
    for part in ("1,296 kept", "14 passed, 0 failed", "48 tasks: precision"):
        assert part in result.stdout
    assert (tmp_path / "output/graph.json").read_text() != COMMITTED
