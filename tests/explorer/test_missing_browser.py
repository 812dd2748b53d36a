"""With no browser, CI must fail, while a developer's run only skips."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from support import browser

ONE_TEST = (
    f"{Path(__file__).with_name('test_page.py')}::test_it_opens_on_labelled_services_with_a_legend"
)


@pytest.mark.parametrize(("ci", "status"), [("true", 1), ("", 0)])
@pytest.mark.parametrize("command", [[browser.__file__], ["-m", "pytest", "-rs", ONE_TEST]])
def test_a_missing_browser_fails_only_in_ci(tmp_path, command, ci, status):
    absent = str(tmp_path / "absent")
    result = subprocess.run(
        [sys.executable, *command],
        env={**os.environ, "CI": ci, "CHROME_PATH": absent, "FIREFOX_PATH": absent},
        capture_output=True,
        text=True,
    )
    assert result.returncode == status
    for name in ("Chromium", "Firefox"):
        assert f"no {name} that works was found" in result.stdout + result.stderr
