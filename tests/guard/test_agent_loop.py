import subprocess
import sys
from pathlib import Path

EXAMPLE = Path(__file__).resolve().parents[2] / "examples/agent_loop.py"


def test_the_example_stops_an_invented_id_and_then_succeeds(tmp_path, monkeypatch):
    monkeypatch.setenv("TOOLDEPS_SEARCH_MODEL", "off")
    result = subprocess.run(
        [sys.executable, EXAMPLE], cwd=tmp_path, capture_output=True, text=True, check=True
    )
    lines = result.stdout.splitlines()
    assert lines[0] == "tools: reply_to_thread, list_threads"
    assert "thread_123" in lines[1]
    assert lines[2] == "  Blocked: reply_to_thread was not called."
    assert "Call list_threads first" in lines[3]
    assert lines[-1] == "  \"Sent 'Thursday works.' in t-58\""
