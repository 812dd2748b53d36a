"""How soon the explorer is usable in Chromium, for the graph in output/ and ten copies of it.

Each time runs until the frame after the change has been drawn. WebGL runs on the CPU.
"""

import statistics
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

from playwright.sync_api import Browser, Page, sync_playwright

from tooldeps.errors import TooldepsError
from tooldeps.explorer.render import render_page
from tooldeps.graph.model import Graph, Precondition
from tooldeps.graph.read import load_graph
from tooldeps.storage.files import write_atomically

ROOT = Path(__file__).resolve().parents[2]
sys.path.insert(0, str(ROOT / "tests"))

from support.browser import ADVICE, launch  # noqa: E402

RUNS = 5
USABLE_WITHIN_MS = 2000
WINDOW_OPENING_MS = 1500  # a new window keeps Chromium busy with work that is not the page's
NEXT_FRAME = "new Promise((done) => requestAnimationFrame(() => setTimeout(done)))"


def multiplied(graph: Graph, copies: int) -> Graph:
    """The graph several times over, each copy under toolkit names of its own."""
    ends = ["", *(f"_{number}" for number in range(2, copies + 1))]

    def renamed(values, *fields):
        return [
            replace(value, **{field: getattr(value, field) + end for field in fields})
            for end in ends
            for value in values
        ]

    def precondition(original: Precondition, end: str) -> Precondition:
        required = tuple(
            replace(each, candidates=tuple(slug + end for slug in each.candidates))
            for each in original.required
        )
        return replace(original, tool=original.tool + end, required=required)

    return Graph(
        renamed(graph.nodes.values(), "slug", "toolkit"),
        renamed(graph.links, "producer", "consumer"),
        [precondition(each, end) for end in ends for each in graph.preconditions.values()],
        renamed(graph.orderings, "before", "after"),
        load_tools=lambda: renamed(graph.tools.values(), "slug", "toolkit"),
    )


def milliseconds(page: Page, action) -> float:
    start = time.perf_counter()
    action()
    page.evaluate(NEXT_FRAME)
    return (time.perf_counter() - start) * 1000


def visit(browser: Browser, path: Path, slug: str) -> dict[str, float]:
    """Load the page in a fresh profile, and use it as a person would."""
    with browser.new_context(
        viewport={"width": 1440, "height": 900}, reduced_motion="reduce"
    ) as context:
        page = context.new_page()
        keys = page.keyboard
        page.wait_for_timeout(WINDOW_OPENING_MS)

        def load() -> None:
            page.goto(path.as_uri())
            page.wait_for_function("() => 'ready' in document.body.dataset")

        actions = {
            "load": load,
            "open search": lambda: keys.press("Control+k"),
            "search": lambda: keys.insert_text(slug),
            "select": lambda: keys.press("Enter"),
            "trace": lambda: keys.press("t"),
            "whole map": lambda: keys.press("Escape"),
            "zoom": lambda: keys.press("+"),
        }
        times = {name: milliseconds(page, action) for name, action in actions.items()}
        page.go_back()
        if page.locator("#panel h2").text_content() != slug or page.is_visible("#notice"):
            sys.exit(f"The page did not show {slug} on a map.")
        return times


def measure(browser: Browser, graph: Graph, path: Path) -> dict[str, float]:
    start = time.perf_counter()
    write_atomically({path: render_page(graph)})
    written = time.perf_counter() - start
    busiest = max(graph.nodes, key=lambda slug: len(graph.links_from(slug)))
    visits = [visit(browser, path, busiest) for _ in range(RUNS)]
    return {
        "tools": len(graph.nodes),
        "page, kB": path.stat().st_size / 1000,
        "write the page, ms": written * 1000,
        **{f"{name}, ms": statistics.median(each[name] for each in visits) for name in visits[0]},
    }


def main() -> int:
    try:
        graph = load_graph(ROOT / "output")
    except TooldepsError as error:
        print(f"skipped: {error}")
        return 0
    with sync_playwright() as playwright, tempfile.TemporaryDirectory() as folder:
        browser = launch(playwright)
        if browser is None:
            print(f"skipped: {ADVICE}")
            return 0
        text = "with" if graph.tools else "without"
        print(f"Explorer in Chromium {browser.version}, {text} descriptions, median of {RUNS}")
        path = Path(folder, "explorer.html")
        one, ten = (measure(browser, multiplied(graph, copies), path) for copies in (1, 10))
    for name in one:
        print(f"{name:<20}{one[name]:>10,.0f}{ten[name]:>10,.0f}")
    met = one["load, ms"] <= USABLE_WITHIN_MS
    print(f"Usable within {USABLE_WITHIN_MS:,} ms of loading: {'met' if met else 'MISSED'}")
    return 0


if __name__ == "__main__":
    sys.exit(main())
