"""The SQLite example through the real commands, as Python functions and as an MCP server."""

import json
import os
import shlex
import sqlite3
import subprocess
import sys
import time
from collections import Counter
from contextlib import closing
from pathlib import Path

import pytest

import tooldeps

ROOT = Path(__file__).resolve().parents[2]
WATCHED = ROOT / "tests" / "support" / "watched_shop.py"
SOURCES = {
    "python": f"python:{WATCHED}",
    "mcp": f"mcp:shop={shlex.join([sys.executable, str(WATCHED)])}",
}
STEPS = ["find_customers", "find_couriers", "list_orders", "ship_order"]


@pytest.fixture(scope="module", params=SOURCES)
def shop(request, tmp_path_factory):
    """The options that name the shop, with its graph built once."""
    source, graph = SOURCES[request.param], tmp_path_factory.mktemp("graph")
    tooldeps.build(source, out=graph)
    return ["--source", source, "--graph", str(graph)]


def ship(name):
    return ["run", "--tool", "ship_order", "--arg", f"name={name}", "--arg", "vehicle=van"]


def shipped(folder):
    with closing(sqlite3.connect(folder / "shop.db")) as database:
        return database.execute(
            "SELECT id, courier_id FROM orders WHERE status != 'open'"
        ).fetchall()


def calls(folder):
    log = folder / "calls.log"
    return Counter(log.read_text().split() if log.exists() else ())


def test_the_readme_command_changes_the_row(tmp_path):
    demo = [sys.executable, ROOT / "examples" / "shop_demo.py"]
    output = subprocess.check_output(demo, cwd=tmp_path, text=True)
    assert "Layer 1 (in parallel)" in output
    assert "Which order_id" in output
    assert output.splitlines()[0].endswith("status='open', courier_id=None)")
    assert output.splitlines()[-1].endswith("'oak bookcase', status='shipped', courier_id=32)")
    assert list(tmp_path.iterdir()) == []


def test_a_pause_and_a_resume_by_id_from_another_folder(cli, shop, tmp_path):
    result = cli(*ship("Ada"), *shop, "--json")
    paused = json.loads(result.stdout)
    assert (result.returncode, paused["status"], shipped(tmp_path)) == (1, "human", [])
    assert [option["value"] for option in paused["questions"][0]["options"]] == [501, 502]
    result = cli("resume", paused["id"], "bookcase", "--yes", "--json", cwd=tmp_path.parent)
    assert (result.returncode, json.loads(result.stdout)["status"]) == (0, "success")
    assert shipped(tmp_path) == [(502, 32)]
    assert calls(tmp_path) == Counter(STEPS)


@pytest.mark.parametrize("victim", STEPS)
def test_after_a_kill_nothing_finished_runs_again(cli, shop, tmp_path, victim):
    store = ["--store", f"lmdb:{tmp_path / 'db'}"] if STEPS.index(victim) % 2 else []
    hold = tmp_path / f"hold-{victim}"
    hold.touch()
    command = [sys.executable, "-m", "tooldeps", *ship("Grace"), *shop, *store, "--yes"]
    with subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.PIPE, text=True) as process:
        try:
            run_id = process.stderr.readline().split()[-1]
            while not calls(tmp_path)[victim]:
                assert process.poll() is None
                time.sleep(0.01)
        finally:
            process.kill()
    hold.unlink()
    killed = tooldeps.Runs(store[1] if store else None).load(run_id)
    assert (killed.status, killed.steps[victim].status) == ("pending", "pending")

    run = json.loads(cli("resume", run_id, *store, "--json").stdout)
    if victim == "ship_order":
        assert [question["kind"] for question in run["questions"]] == ["uncertain"]
        run = json.loads(cli("resume", run_id, "done", *store, "--json").stdout)
    assert (run["status"], shipped(tmp_path)) == ("success", [(503, 32)])
    assert all(calls(tmp_path)[name] == 1 for name in [*killed.results, "ship_order"])


def test_a_dry_run_calls_nothing_and_saves_nothing(cli, shop, tmp_path):
    result = cli(*ship("Grace"), *shop, "--yes", "--dry-run", "--json")
    assert (result.returncode, json.loads(result.stdout)["needsApproval"]) == (0, ["ship_order"])
    assert list(tmp_path.iterdir()) == []


def test_a_graph_alone_starts_nothing(cli, shop, tmp_path):
    result = cli(*ship("Grace"), *shop[2:], "--yes")
    assert result.returncode == 2
    assert "Nothing can call" in result.stderr
    assert "--source" in result.stderr
    assert list(tmp_path.iterdir()) == []


@pytest.mark.skipif(os.name != "posix", reason="needs a pseudo-terminal")
def test_at_a_terminal_the_questions_are_asked_on_the_spot(tmp_path):
    ours, theirs = os.openpty()
    os.write(ours, b"sofa\nlamp\nyes\n")
    command = [sys.executable, "-m", "tooldeps", *ship("Ada"), "--source", SOURCES["python"]]
    result = subprocess.run(command, cwd=tmp_path, stdin=theirs, stderr=theirs, timeout=120)
    screen = os.read(ours, 2**16).decode()
    os.close(ours)
    os.close(theirs)
    assert "'sofa' fits no option" in screen
    assert (result.returncode, shipped(tmp_path)) == (0, [(501, 32)])
