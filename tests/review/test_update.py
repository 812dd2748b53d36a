import json

import pytest

from support.composio_server import KEY, ComposioServer, composio_tool

GOLDEN = """
version: 1
must_have:
  - edges:
      - {from: list_notes, to: delete_note, input: note_id}
"""
NOTE_ID = {"properties": {"note_id": {"type": "string"}}, "required": ["note_id"]}


@pytest.fixture
def project(tmp_path, cli):
    """A configured project with a first build, and a way to change its catalog."""

    def publish(*names):
        tools = [{"name": n, "inputSchema": NOTE_ID if n.endswith("note") else {}} for n in names]
        (tmp_path / "notes.json").write_text(json.dumps(tools))

    (tmp_path / "golden.yaml").write_text(GOLDEN)
    (tmp_path / "tooldeps.toml").write_text('sources = "notes.json"\ngolden = "golden.yaml"')
    publish("list_notes", "delete_note", "get_weather")
    assert cli("update").returncode == 0
    return publish


def artifacts(tmp_path):
    return {path.name: path.read_bytes() for path in (tmp_path / "output").iterdir()}


def test_an_update_writes_what_build_would_and_reports_diff_and_scores(cli, project, tmp_path):
    task = {
        "id": "1",
        "task": "",
        "target_tool": "delete_note",
        "required_prior_tools": ["list_notes"],
    }
    (tmp_path / "tasks.jsonl").write_text(json.dumps(task))
    project("list_notes", "delete_note", "pin_note")
    result = cli("update", "--report", "update.md", "--labels", "tasks.jsonl", "--json")
    assert result.returncode == 0, result.stderr
    record = json.loads(result.stdout)
    assert (record["written"], record["diff"]["added"]) == (True, ["pin_note"])
    report = (tmp_path / "update.md").read_text()
    assert "`get_weather` was removed" in report
    assert "tasks.jsonl: F1 100.0 (was 100.0)" in report
    assert cli("build", "--check").returncode == 0


def test_a_failed_validation_keeps_the_artifacts_and_still_reports(cli, project, tmp_path):
    before = artifacts(tmp_path)
    project("delete_note")
    result = cli("update", "--report", "update.md")
    assert result.returncode == 1
    assert "nothing was written" in result.stdout
    assert artifacts(tmp_path) == before
    assert "FAIL list_notes -> delete_note" in (tmp_path / "update.md").read_text()


def test_an_unreadable_source_keeps_the_artifacts(cli, project, tmp_path):
    before = artifacts(tmp_path)
    (tmp_path / "notes.json").write_text('[{"name": ')
    assert cli("update").returncode == 2
    assert artifacts(tmp_path) == before


def test_an_update_refetches_and_a_failed_fetch_is_not_taken_for_no_change(cli, tmp_path):
    tools = [composio_tool("notes", "list_notes")]
    with ComposioServer({"notes": tools}) as server:
        env = {"COMPOSIO_API_KEY": KEY, "COMPOSIO_BASE_URL": server.url}
        assert cli("build", "composio:notes", env=env).returncode == 0
        tools.append(composio_tool("notes", "pin_note", ["note_id"]))
        result = cli("update", "composio:notes", "--json", env=env)
        assert json.loads(result.stdout)["diff"]["added"] == ["NOTES_PIN_NOTE"]
        before = artifacts(tmp_path)
        result = cli("update", "composio:notes", env=env | {"COMPOSIO_API_KEY": "wrong"})
    assert result.returncode == 2
    assert artifacts(tmp_path) == before


def test_a_catalog_named_like_an_artifact_is_not_overwritten(cli, tmp_path):
    (catalog := tmp_path / "tools.json").write_text(text := '[{"name": "a", "inputSchema": {}}]')
    assert cli("update", "tools.json", "--out", ".").returncode == 2
    assert catalog.read_text() == text


def test_a_missing_key_never_swaps_in_another_catalog(cli, tmp_path):
    result = cli("update")
    assert result.returncode == 2
    assert "COMPOSIO_API_KEY" in result.stderr
    assert not (tmp_path / "output").exists()
