"""Finding Chromium for the browser tests. Run as a script, it installs one if there is none."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from playwright.sync_api import Error, sync_playwright

ADVICE = (
    "no Chromium that starts was found. Install one with your package manager or with "
    "`python -m playwright install --with-deps chromium`, or set CHROME_PATH to its program"
)

_NAMES = (
    "google-chrome",
    "chromium",
    "chromium-browser",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    "/Applications/Chromium.app/Contents/MacOS/Chromium",
)
_OFFLINE_FLAGS = (
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-quic",
    "--disable-sync",
    "--no-first-run",
)
# WebGL on the CPU, so that the map draws the same with or without a graphics card.
_SOFTWARE_WEBGL = ("--disable-gpu", "--enable-unsafe-swiftshader")
_INSTALL_SECONDS = 900


def in_ci():
    return os.environ.get("CI", "").lower() not in ("", "0", "false")


def launch(playwright, *flags):
    """Start the first Chromium that works, or return None."""
    for program in _programs(playwright):
        try:
            return playwright.chromium.launch(
                executable_path=program, args=[*_OFFLINE_FLAGS, *_SOFTWARE_WEBGL, *flags]
            )
        except Error as error:
            print(f"{program} did not start: {error.message.splitlines()[0]}", file=sys.stderr)
    return None


def _programs(playwright):
    if chosen := os.environ.get("CHROME_PATH"):
        return [chosen]
    found = [playwright.chromium.executable_path, *map(shutil.which, _NAMES)]
    return [program for program in found if program and Path(program).is_file()]


def _browser_starts():
    with sync_playwright() as playwright:
        browser = launch(playwright)
        if browser:
            print(f"Browser tests use Chromium {browser.version}.")
            browser.close()
        return browser is not None


def _installers():
    """Yield ways to install Chromium, each a list of commands. None asks for a password."""
    if os.environ.get("CHROME_PATH"):
        return
    if shutil.which("apt-get") and os.geteuid() == 0:
        yield [
            ["apt-get", "update", "-qq"],
            ["apt-get", "install", "-qq", "-y", "--no-install-recommends", "chromium"],
        ]
    yield [[sys.executable, "-m", "playwright", "install", "--no-shell", "chromium"]]


def _install(commands):
    environment = {**os.environ, "DEBIAN_FRONTEND": "noninteractive"}
    for command in commands:
        print(f"Installing Chromium: {' '.join(command)}", flush=True)
        try:
            subprocess.run(command, env=environment, timeout=_INSTALL_SECONDS, check=False)
        except subprocess.TimeoutExpired:
            return


def main():
    if _browser_starts():
        return 0
    for commands in _installers():
        _install(commands)
        if _browser_starts():
            return 0
    if in_ci():
        print(f"error: {ADVICE}.", file=sys.stderr)
        return 1
    print(f"warning: the browser tests will be skipped: {ADVICE}.", file=sys.stderr)
    return 0


if __name__ == "__main__":
    sys.exit(main())
