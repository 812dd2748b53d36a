"""Redraw the screenshots in docs/ from the graph in output/, with no vendor descriptions.

Usage: python docs/explorer_screenshot.py [TOOL_TO_TRACE]
"""

import sys
import tempfile
from pathlib import Path
from urllib.parse import urlencode

from playwright.sync_api import sync_playwright

from tooldeps.explorer.render import render_page
from tooldeps.graph.read import load_graph
from tooldeps.storage.files import write_atomically

ROOT = Path(__file__).resolve().parents[1]
sys.path.insert(0, str(ROOT / "tests"))

from support.browser import ADVICE, launch  # noqa: E402

SIZE = {"width": 1440, "height": 860}
TOOL = "GITHUB_DELETE_A_RELEASE_ASSET"


def main(tool: str = TOOL) -> None:
    graph = load_graph(ROOT / "output")
    trace = urlencode({"tool": graph.node(tool).slug, "trace": 1})
    pictures = [("explorer.png", "", "dark"), ("explorer-trace.png", trace, "light")]
    with sync_playwright() as playwright, tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "explorer.html")
        write_atomically({path: render_page(graph, descriptions=False)})
        browser = launch(playwright) or sys.exit(f"error: {ADVICE}.")
        for name, view, theme in pictures:
            page = browser.new_page(viewport=SIZE, device_scale_factor=1.5, color_scheme=theme)
            page.goto(f"{path.as_uri()}#{view}")
            page.wait_for_selector("body[data-ready]")
            page.screenshot(path=ROOT / "docs" / name)
            print(f"Wrote docs/{name}")


if __name__ == "__main__":
    main(*sys.argv[1:])
