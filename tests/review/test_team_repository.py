"""A team's repository: revisions, and a CI that cannot start its servers."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from support import paged_mcp_server
from support.catalogs import DESK, save


@pytest.fixture
def git(tmp_path):
    def run(*arguments):
        author = ["-c", "user.name=t", "-c", "user.email=t@example.com"]
        subprocess.run(["git", *author, *arguments], cwd=tmp_path, check=True, capture_output=True)

    run("init")
    return run


def test_diff_takes_revisions(cli, git, tmp_path):
    project = tmp_path / "agent"
    project.mkdir()
    (project / "tooldeps.toml").write_text('sources = "desk.json"\nout = "deps"')
    (project / ".gitignore").write_text("tools.json")
    git("commit", "--allow-empty", "-m", "nothing")
    for tools in (DESK, DESK[:-1]):
        save(project / "desk.json", tools)
        cli("build", cwd=project)
        git("add", ".")
        git("commit", "-m", "build")

    def removed(*sides, cwd=project):
        return json.loads(cli("diff", *sides, "--json", cwd=cwd).stdout)["removed"]

    gone = [DESK[-1]["name"]]
    assert (removed("HEAD"), removed("HEAD~1"), removed("HEAD~1", "HEAD")) == ([], gone, gone)
    assert removed("HEAD~1", str(project / "deps"), cwd=tmp_path.parent) == gone
    assert removed("HEAD~1:agent/deps", "HEAD:agent/deps", cwd=tmp_path) == gone
    assert "HEAD~2:deps/graph.json: it was not" in cli("diff", "HEAD~2", cwd=project).stderr
    assert "neither a built folder nor" in cli("diff", "HEAD~9", cwd=project).stderr


def test_a_check_reads_saved_lists_where_the_servers_cannot_start(cli, tmp_path):
    def configure(**servers):
        (tmp_path / ".mcp.json").write_text(json.dumps({"mcpServers": servers}))

    def check(*more):
        result = cli("build", "--check", *more)
        return result.returncode, result.stderr

    shop = {"command": "${SHOP_PYTHON}", "args": [paged_mcp_server.__file__]}
    configure(shop=shop)
    (tmp_path / "tooldeps.toml").write_text('sources = ".mcp.json"\nmcp-lists = "lists.json"')
    assert "lists.json: no such file" in check()[1]
    assert cli("build", env={"SHOP_PYTHON": sys.executable}).returncode == 0
    assert paged_mcp_server.__file__ not in (tmp_path / "lists.json").read_text()

    assert check() == (0, "")
    assert "SHOP_PYTHON" in check("--refresh")[1]
    configure(shop={**shop, "excludeTools": ["close_shop"]})
    assert check() == (1, "")
    configure(shop=shop, wiki=shop)
    assert "no list for the server 'wiki'" in check()[1]
    assert "something other" in cli("build", "--mcp-lists", ".mcp.json").stderr


def test_a_plan_for_one_source_is_silent_on_the_rules_of_the_others(cli, tmp_path):
    (tmp_path / "tooldeps.toml").write_text('rules = "rules.yaml"')
    (tmp_path / "rules.yaml").write_text("version: 1\ntoolkit: crm\nforbid: [{from: list_leads}]")
    (tmp_path / "shop.py").write_text("def ping(): 'Ping.'")
    assert "stale rule" in cli("build", "python:shop").stderr
    result = cli("plan", "--source", "python:shop", "--tool", "ping")
    assert (result.returncode, result.stderr) == (0, "")


def test_the_action_in_a_shallow_clone(cli, git, tmp_path, tmp_path_factory):
    action = yaml.safe_load((Path(__file__).parents[2] / "action.yml").read_text())
    scripts = {step["id"]: step.get("run") for step in action["runs"]["steps"]}
    (tmp_path / "tooldeps.toml").write_text('sources = "desk.json"')
    (tmp_path / ".gitignore").write_text("tools.json")
    git("commit", "--allow-empty", "-m", "nothing")
    for tag, tools in (("empty", DESK), ("whole", DESK[:-1])):
        git("tag", tag)
        save(tmp_path / "desk.json", tools)
        cli("build")
        git("add", ".")
        git("commit", "-m", "build")
    runner = tmp_path_factory.mktemp("runner")
    git("clone", "--depth=1", tmp_path.as_uri(), runner / "clone")
    (runner / "tooldeps").write_text(f'#!/bin/sh\nexec "{sys.executable}" -m tooldeps "$@"')
    (runner / "tooldeps").chmod(0o755)
    files = {"TOOLDEPS": "tooldeps", "GITHUB_OUTPUT": "out", "GITHUB_STEP_SUMMARY": "summary"}
    env = os.environ | {name: str(runner / file) for name, file in files.items()}

    def status(step, **more):
        shell = ["bash", "-eo", "pipefail", "-c", scripts[step]]
        more = {"RUNNER_TEMP": str(runner), "FAIL_ON_BREAKING": "true", **more}
        return subprocess.run(shell, cwd=runner / "clone", env=env | more).returncode

    assert (status("check"), status("diff", BASE="empty")) == (0, 0)
    assert not (runner / "summary").exists()
    assert status("diff", BASE="whole") == 1
    assert status("diff", BASE="whole", FAIL_ON_BREAKING="false") == 0
    assert DESK[-1]["name"] in (runner / "summary").read_text()
    assert "breaking=true" in (runner / "out").read_text()
    save(runner / "clone/desk.json", DESK)
    assert status("check") == 1
