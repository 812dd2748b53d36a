import gc
import json
import os
import signal
import subprocess
import sys
import threading

import pytest

import tooldeps
from support.catalogs import DESK, save, tool
from support.model_answers import answering
from support.model_server import MODEL, Failure, ModelServer
from tooldeps.evaluate.golden import load_golden, validate

BROKEN = {"name": "broken_tool", "inputSchema": 7}
# No name or description says where a voucher comes from, so this is left for a model.
PUZZLE = [
    tool("list_rewards", description="Lists the rewards that a member can redeem."),
    tool("redeem", "voucher_id", description="Redeems one for a member."),
]
SOLVE = answering(voucher_id="list_rewards")


@pytest.fixture
def desk(tmp_path):
    return save(tmp_path / "desk.json", DESK)


def snapshot(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def imported(result):
    """The modules of a run under PYTHONPROFILEIMPORTTIME."""
    return {line.rpartition("|")[2].strip() for line in result.stderr.splitlines()}


def test_a_build_writes_three_files_and_shows_a_chain(cli, desk, tmp_path):
    result = cli("build", desk, "--out", "built")
    assert (result.returncode, result.stderr) == (0, "")
    assert snapshot(tmp_path / "built").keys() == {"graph.json", "preconditions.json", "tools.json"}
    assert "5 read, 5 kept, 0 set aside" in result.stdout
    assert (
        "Example: list_tickets\n"
        "  gives ticket_id to list_ticket_notes\n"
        "  gives note_id to delete_ticket_note\n"
    ) in result.stdout


def test_a_build_loads_no_heavy_library(cli, desk):
    modules = imported(cli("build", desk, env={"PYTHONPROFILEIMPORTTIME": "1"}))
    assert "tooldeps.builder.assemble" in modules
    assert not modules & {"networkx", "httpx", "litellm", "mcp", "rich"}


def test_a_broken_tool_is_set_aside_unless_the_build_is_strict(cli, tmp_path):
    path = save(tmp_path / "desk.json", [*DESK, BROKEN])
    strict = cli("build", path, "--strict")
    assert (strict.returncode, (tmp_path / "output").exists()) == (2, False)
    assert "broken_tool" in strict.stderr
    summary = json.loads(cli("build", path, "--json").stdout)
    assert (summary["toolsRead"], summary["toolsKept"]) == (6, 5)
    assert summary["setAside"][0]["name"] == "broken_tool"
    assert summary["setAside"][0]["reason"] in cli("build", path).stderr


def test_check_writes_nothing_and_ignores_line_ends_and_tools_json(cli, desk, tmp_path):
    folder = tmp_path / "output"
    assert (cli("build", desk, "--check").returncode, folder.exists()) == (1, False)
    cli("build", desk)
    (folder / "tools.json").unlink()
    for name, data in snapshot(folder).items():
        (folder / name).write_bytes(data.replace(b"\n", b"\r\n"))
    before = snapshot(folder)
    assert cli("build", desk, "--check").returncode == 0
    described = cli("build", desk, "--check", "--descriptions", "--json")
    assert (described.returncode, json.loads(described.stdout)["outdated"]) == (1, ["graph.json"])
    assert cli("build", save(desk, DESK[1:]), "--check").returncode == 1
    assert snapshot(folder) == before


@pytest.mark.parametrize(
    ("text", "arguments"),
    [
        ("{oops", ["bad.json"]),
        ('{"tools": []}', ["bad.json"]),
        (json.dumps({"tools": [BROKEN]}), ["bad.json"]),
        ("{oops", ["desk.json", "--traces", "bad.json"]),
        ("{oops", ["desk.json", "--rules", "bad.json"]),
        ("{oops", ["desk.json", "--answers", "bad.json"]),
        ("", ["desk.json", "--out", "bad.json"]),
    ],
)
def test_bad_input_leaves_earlier_artifacts_whole(cli, desk, tmp_path, text, arguments):
    tooldeps.build(desk, out=tmp_path / "output")
    before = snapshot(tmp_path / "output")
    (tmp_path / "bad.json").write_text(text)
    result = cli("build", *arguments)
    assert result.returncode == 2
    assert result.stderr.startswith("error: bad.json")
    assert snapshot(tmp_path / "output") == before


@pytest.mark.parametrize("source", ["tools.json", "."])
def test_a_source_is_never_overwritten(cli, tmp_path, source):
    before = save(tmp_path / "tools.json", DESK).read_bytes()
    assert "would overwrite this source" in cli("build", source, "--out", ".").stderr
    assert (tmp_path / "tools.json").read_bytes() == before
    assert [cli("build", source).returncode for _ in range(2)] == [0, 0]


def test_the_config_gives_the_defaults(cli, desk, tmp_path):
    assert "Name a SOURCE" in cli("build").stderr
    (tmp_path / "tooldeps.toml").write_text('sources = ["desk.json"]\nout = "deps"\n')
    assert cli("build").returncode == 0
    assert "list_tickets" in tooldeps.load_graph(tmp_path / "deps").nodes


def test_the_function_logs_what_it_set_aside_and_restores_the_collector(tmp_path, caplog):
    gc.enable()
    graph = tooldeps.build(save(tmp_path / "desk.json", [*DESK, BROKEN]))
    assert graph.links_into("close_ticket")[0].producer == "list_tickets"
    assert "broken_tool" in caplog.text
    assert gc.isenabled()


@pytest.mark.skipif(os.name != "posix", reason="needs a pseudo-terminal")
def test_a_large_build_draws_a_bar_on_a_terminal_only(cli, tmp_path):
    path = save(tmp_path / "large.json", [tool(f"ping_{n}") for n in range(2000)])
    assert cli("build", path).stderr == ""
    screen, terminal = os.openpty()
    command = [sys.executable, "-m", "tooldeps", "build", path]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.DEVNULL, stderr=terminal):
        os.close(terminal)
        drawn = b""
        while b"2000/2000" not in drawn and (chunk := os.read(screen, 4096)):
            drawn += chunk
    os.close(screen)
    assert b"2000/2000" in drawn


def test_saved_answers_replay_with_no_key_cache_or_litellm(cli, tmp_path):
    build = ["build", save(tmp_path / "club.json", PUZZLE), "--answers", "answers.jsonl"]
    with ModelServer(SOLVE) as server:
        model = ["--llm", MODEL, "--api-base", server.url]
        assert json.loads(cli(*build, *model, "--json").stdout)["llm"]["promptTokens"] == 100
        (link,) = tooldeps.load_graph(tmp_path / "output").links
        assert (link.producer, link.match_type, link.confidence) == ("list_rewards", "llm", 0.75)
        fresh = {"TOOLDEPS_CACHE": str(tmp_path / "empty"), "PYTHONPROFILEIMPORTTIME": "1"}
        for named in (model, []):
            replay = cli(*build, *named, "--check", env=fresh)
            assert replay.returncode == 0
            assert "litellm" not in imported(replay)
    assert len(server.requests) == 1


def test_a_failing_model_still_gives_a_build(cli, tmp_path):
    path = save(tmp_path / "club.json", PUZZLE)
    with ModelServer(lambda _: Failure(401, "No key was sent")) as server:
        result = cli("build", path, "--llm", MODEL, "--api-base", server.url)
    cost, warning = result.stderr.splitlines()
    assert f"Asking {MODEL} about 1 input takes 1 call" in cost
    assert "skipped 1 of 1 questions" in warning
    assert "No key was sent" in warning
    assert (result.returncode, cli("build", path, "--check").returncode) == (0, 0)


@pytest.mark.skipif(os.name != "posix", reason="needs SIGINT")
def test_an_interrupt_leaves_earlier_artifacts_whole(desk, tmp_path):
    tooldeps.build(desk, out=tmp_path / "output")
    before = snapshot(tmp_path / "output")
    asked, release = threading.Event(), threading.Event()

    def hold(request):
        asked.set()
        release.wait(120)
        return SOLVE(request)

    with ModelServer(hold) as server:
        command = [sys.executable, "-m", "tooldeps", "build", save(tmp_path / "club.json", PUZZLE)]
        process = subprocess.Popen(
            [*command, "--llm", MODEL, "--api-base", server.url],
            cwd=tmp_path,
            stderr=subprocess.PIPE,
            text=True,
            # A test run in the background inherits an ignored SIGINT.
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )
        while not asked.wait(0.1):
            assert process.poll() is None, "the build ended without asking the model"
        process.send_signal(signal.SIGINT)
        errors = process.communicate(timeout=120)[1]
        release.set()
    _cost, *lines = errors.splitlines()
    assert (process.returncode, len(lines)) == (130, 1), errors
    assert lines[0].startswith("error: interrupted")
    assert snapshot(tmp_path / "output") == before


def test_most_of_the_golden_set_holds_without_rules(shared):
    graph = tooldeps.build(shared / "catalogs/composio-20260403", bundled_rules=False)
    checks = validate(graph, load_golden()).checks
    assert sum(check.status == "passed" for check in checks[:10]) >= 8
    assert all(check.status == "passed" for check in checks[10:])
