import os
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=60,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")

SHARED = Path(__file__).resolve().parents[2] / "shared"


@pytest.fixture(autouse=True)
def isolated_environment(tmp_path_factory, monkeypatch):
    """No test sees a real key or the user's cache."""
    for name in list(os.environ):
        if name.endswith("_API_KEY") or name.startswith(("COMPOSIO_", "TOOLDEPS_")):
            monkeypatch.delenv(name)
    monkeypatch.setenv("TOOLDEPS_CACHE", str(tmp_path_factory.mktemp("cache")))


@pytest.fixture(scope="session")
def shared():
    if not SHARED.is_dir():
        pytest.skip("the reference material in ../shared is absent")
    return SHARED


@pytest.fixture
def cli(tmp_path):
    """Run the real command in another process, by default in an empty folder."""

    def run(*arguments, stdin=None, cwd=tmp_path, env=None):
        result = subprocess.run(
            [sys.executable, "-m", "tooldeps", *map(str, arguments)],
            input=stdin,
            cwd=cwd,
            env={**os.environ, **(env or {})},
            capture_output=True,
            encoding="utf-8",
            timeout=600,
        )
        assert "Traceback" not in result.stderr, result.stderr
        return result

    return run
