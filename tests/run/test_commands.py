import json
from pathlib import Path

import pytest

import tooldeps
from tooldeps.runs.options import RunOptions, recall, remember

APP = '''
from pathlib import Path
print("importing")
Path("imported").touch()

def list_notes() -> list[int]:
    """List notes."""
    return [1]

def delete_note(note_id: int, reason: str = "old") -> None:
    """Delete a note."""
'''
SOURCE = ("--source", "python:app")


@pytest.fixture(autouse=True)
def app(tmp_path):
    (tmp_path / "app.py").write_text(APP)
    steps = [{"id": "it", "tool": "delete_note", "arguments": {"note_id": 1}}]
    (tmp_path / "plan.json").write_text(json.dumps({"formatVersion": 1, "steps": steps}))


def test_schema_prints_json_alone(cli):
    schemas = json.loads(cli("schema", "app", "--format", "anthropic").stdout)
    assert [each["name"] for each in schemas] == ["list_notes", "delete_note"]
    assert schemas[1]["input_schema"]["required"] == ["note_id"]


def note(text: str, pinned: bool = False) -> list[int]:
    """Add a note."""


def test_each_format_as_dicts_or_json():
    def convert(format):
        (schema,) = tooldeps.function_schemas(note, format=format)
        assert json.loads(tooldeps.function_schemas(note, format=format, as_json=True)) == [schema]
        return schema

    assert convert("openai")["function"]["parameters"]["required"] == ["text"]
    strict = convert("openai-strict")["function"]
    assert (strict["strict"], strict["parameters"]["required"]) == (True, ["text", "pinned"])
    assert convert("anthropic")["description"] == "Add a note."
    assert convert("mcp")["outputSchema"]["properties"]["result"]["type"] == "array"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["schema", "app", "--format", "gemini"], "Unknown format 'gemini'"),
        (["schema", "bad"], "send: parameter 'link' of type socket.socket cannot be expressed"),
        (["plan", "do it", *SOURCE], "--model MODEL, or --tool NAME"),
        (["plan", "--tool", "x"], "Run `tooldeps build"),
        (["plan", "--tool", "delete_note", "--arg", "old", *SOURCE], "NAME=VALUE"),
        (["run", "missing.json", *SOURCE], "missing.json: cannot read"),
        (["run", "app.py", *SOURCE], "app.py: line 2: not valid JSON"),
        (["run", "plan.json", "--arg", "a=b"], "go with --tool"),
        (["run", "plan.json", "--timeout", "0", *SOURCE], "timeout above 0"),
        (["resume", "nothing"], "has no run 'nothing'"),
    ],
)
def test_bad_input_exits_2_with_the_cause(cli, tmp_path, arguments, message):
    (tmp_path / "bad.py").write_text("import socket\ndef send(link: socket.socket): ...")
    result = cli(*arguments)
    assert (result.returncode, result.stdout) == (2, "")
    assert message in result.stderr


def test_a_plan_is_saved_then_shown_in_another_form(cli, tmp_path):
    made = cli("plan", "--tool", "delete_note", "--arg", "reason=7", *SOURCE, "--out", "p.json")
    assert 'reason = "7"' in made.stdout
    cli("plan", "--load", "p.json", *SOURCE, "--out", "p.html")
    assert "<svg" in (tmp_path / "p.html").read_text()
    saved = (tmp_path / "p.json").read_text()
    shown = cli("plan", "--load", "-", "--format", "mermaid", *SOURCE, stdin=saved)
    assert shown.stdout.startswith("flowchart TD\n")


def test_the_configs_sources_and_graph_are_the_default(cli, tmp_path):
    (tmp_path / "tooldeps.toml").write_text('sources = ["python:app"]\n')
    assert cli("build").returncode == 0
    assert cli("run", "plan.json", "--yes").returncode == 0


def test_runs_are_listed_shown_and_deleted(cli):
    run_id = json.loads(cli("run", "plan.json", *SOURCE, "--json").stdout)["id"]
    assert cli("runs").stdout.split() == [run_id, "human", "it"]
    assert f"To answer q1: tooldeps resume {run_id} REPLY" in cli("runs", "show", run_id).stdout
    assert cli("runs", "delete", run_id).returncode == 0
    assert json.loads(cli("runs", "list", "--json").stdout) == {"runs": []}


def test_someone_elses_run_imports_nothing_and_approves_nothing(cli, tmp_path):
    run_id = json.loads(cli("run", "plan.json", *SOURCE, "--json").stdout)["id"]
    (tmp_path / "imported").unlink()
    elsewhere = {"TOOLDEPS_CACHE": str(tmp_path / "another-users-cache")}
    result = cli("resume", run_id, "yes", env=elsewhere)
    assert (result.returncode, (tmp_path / "imported").exists()) == (2, False)
    assert "--source" in result.stderr
    assert cli("resume", run_id, "--answer", "q1=yes", *SOURCE, env=elsewhere).returncode == 0


@pytest.mark.parametrize(
    ("source", "kept"),
    [
        ("mcp:files=npx -y @scope/server-filesystem .", True),
        ("mcp:http://127.0.0.1:8000/mcp", True),
        ("mcp:servers.json", True),
        ("mcp:TOKEN=hunter2 server", False),
        ("mcp:server --api-key hunter2", False),
        ("mcp:server postgres://ada:hunter2@db/shop", False),
        ("mcp:https://example.test/mcp?k=hunter2", False),
        ("mcp:https://example.test/s/hunter2hunter2/mcp", False),
    ],
)
def test_a_source_that_may_hold_a_key_is_not_remembered(source, kept):
    runs = tooldeps.Runs()
    remember(runs, "one", RunOptions(sources=(source,), folder=str(Path.cwd())))
    options = recall(runs, "one")
    assert options.sources == (source,) * kept
    if not kept:
        with pytest.raises(tooldeps.TooldepsError, match="Give --source again"):
            options.require_whole()
        options.with_options(sources=[source]).require_whole()
