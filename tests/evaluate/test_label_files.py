"""A file of labels is scored as labels however it was saved, or refused with the cause."""

import json

import pytest

from support.catalogs import DESK, save

SOURCE = {"resolution": "tool", "best": ["list_tickets"]}
LABEL = json.dumps({"tool": "close_ticket", "inputs": {"ticket_id": SOURCE}})


@pytest.fixture
def scored(cli, tmp_path):
    cli("build", save(tmp_path / "desk.json", DESK))

    def run(text):
        (tmp_path / "labels.jsonl").write_text(text)
        return cli("eval", "labels.jsonl", "--json")

    return run


@pytest.mark.parametrize("text", [f"[{LABEL}]", f"# ours\n{LABEL}", f"```json\n{LABEL}\n```"])
def test_labels_are_read(scored, text):
    assert json.loads(scored(text).stdout)["kind"] == "inputs"


@pytest.mark.parametrize("opening", ['{"formatVersion": 1}', "/* ours */"])
def test_labels_after_a_stray_line_are_not_taken_for_conversations(scored, opening):
    done = scored(f"{opening}\n{LABEL}")
    assert done.returncode == 2
    assert "labels.jsonl: line 1" in done.stderr
