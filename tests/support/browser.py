"""Finding the browsers for the page's tests. Run as a script, it installs any that is missing."""

import os
import shutil
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

from playwright.sync_api import Error, sync_playwright


class Browser(NamedTuple):
    name: str
    variable: str  # names a program of one's own
    programs: tuple[str, ...]
    packages: tuple[str, ...]  # Debian's

    @property
    def advice(self):
        return (
            f"no {self.name.title()} that works was found. Install one with your package manager "
            f"or with `python -m playwright install --with-deps {self.name}`, "
            f"or set {self.variable} to its program"
        )


CHROMIUM = Browser(
    "chromium",
    "CHROME_PATH",
    (
        "chromium-headless-shell",  # opens no window for a page, and so is several times quicker
        "google-chrome",
        "chromium",
        "chromium-browser",
        "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
        "/Applications/Chromium.app/Contents/MacOS/Chromium",
    ),
    ("chromium-headless-shell",),
)
FIREFOX = Browser(
    "firefox",
    "FIREFOX_PATH",
    ("firefox-esr", "firefox", "/Applications/Firefox.app/Contents/MacOS/firefox"),
    # Unlike Chromium, Firefox brings no WebGL for the CPU, and takes Mesa's.
    ("firefox-esr", "libegl1", "libgl1", "libgles2", "libgl1-mesa-dri"),
)
ADVICE = CHROMIUM.advice

_OFFLINE_FLAGS = (
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-quic",
    "--disable-sync",
    "--no-first-run",
)
# WebGL on the CPU, so that the map draws the same with or without a graphics card.
_SOFTWARE_WEBGL = ("--disable-gpu", "--enable-unsafe-swiftshader")
_FIREFOX_PREFERENCES = {
    "datareporting.policy.dataSubmissionEnabled": False,
    "toolkit.telemetry.enabled": False,
    "ui.prefersReducedMotion": 1,
    "webgl.force-enabled": True,
}
_WEBGL_WITHOUT_A_DISPLAY = {"MOZ_WEBGL_FORCE_EGL": "1"}
_HAS_WEBGL = "document.createElement('canvas').getContext('webgl2') !== null"
_INSTALL_SECONDS = 900


def in_ci():
    return os.environ.get("CI", "").lower() not in ("", "0", "false")


def launch(playwright, *flags, browser=CHROMIUM):
    """Start the first of the browser's programs that works, or return None."""
    engine = playwright[browser.name]
    for program in _programs(engine, browser):
        if browser is CHROMIUM:
            options = {"args": [*_OFFLINE_FLAGS, *_SOFTWARE_WEBGL, *flags]}
        else:
            options = {
                # A Firefox that is not Playwright's own build is driven over WebDriver BiDi.
                "channel": None if program == engine.executable_path else "moz-firefox",
                "firefox_user_prefs": _FIREFOX_PREFERENCES,
                "env": {**os.environ, **_WEBGL_WITHOUT_A_DISPLAY},
            }
        try:
            return engine.launch(executable_path=program, **options)
        except Error as error:
            print(f"{program} did not start: {error.message.splitlines()[0]}", file=sys.stderr)
    return None


def _programs(engine, browser):
    if chosen := os.environ.get(browser.variable):
        return [chosen]
    found = [engine.executable_path, *map(shutil.which, browser.programs)]
    return [program for program in found if program and Path(program).is_file()]


def _works(browser):
    with sync_playwright() as playwright:
        started = launch(playwright, browser=browser)
        if started is None:
            return False
        with started:
            draws = started.new_page().evaluate(_HAS_WEBGL)
            name = f"{browser.name.title()} {started.version}"
        print(f"Browser tests use {name}." if draws else f"{name} has no WebGL.")
        return draws


def _installers(browser):
    """Yield ways to install a browser, each a list of commands. None asks for a password."""
    if os.environ.get(browser.variable):
        return
    if shutil.which("apt-get") and os.geteuid() == 0:
        yield [
            ["apt-get", "update", "-qq"],
            ["apt-get", "install", "-qq", "-y", "--no-install-recommends", *browser.packages],
        ]
    yield [[sys.executable, "-m", "playwright", "install", "--no-shell", browser.name]]


def _install(commands):
    environment = {**os.environ, "DEBIAN_FRONTEND": "noninteractive"}
    for command in commands:
        print(f"Installing a browser: {' '.join(command)}", flush=True)
        try:
            subprocess.run(command, env=environment, timeout=_INSTALL_SECONDS, check=False)
        except subprocess.TimeoutExpired:
            return


def _provide(browser):
    if _works(browser):
        return True
    for commands in _installers(browser):
        _install(commands)
        if _works(browser):
            return True
    outcome = "error" if in_ci() else "warning: its tests will skip or fail"
    print(f"{outcome}: {browser.advice}.", file=sys.stderr)
    return False


def main():
    provided = [_provide(browser) for browser in (CHROMIUM, FIREFOX)]
    return int(in_ci() and not all(provided))


if __name__ == "__main__":
    sys.exit(main())
