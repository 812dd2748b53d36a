import itertools

import pytest
from playwright.sync_api import expect, sync_playwright

from support.browser import ADVICE, in_ci, launch
from support.explorer import Explorer, shop
from tooldeps.explorer.render import render_page
from tooldeps.support.files import write_atomically

# Software WebGL on a busy machine is slow; a passing test never waits this long.
PATIENCE_MS = 60_000
expect.set_options(timeout=PATIENCE_MS / 2)


# Not for the whole session: Playwright keeps an event loop running, which breaks asyncio.run.
@pytest.fixture(scope="module")
def start_browser():
    with sync_playwright() as playwright:

        def start(*flags):
            started = launch(playwright, *flags)
            if started is None:
                (pytest.fail if in_ci() else pytest.skip)(ADVICE)
            return started

        yield start


@pytest.fixture(scope="module")
def browser(start_browser):
    with start_browser() as started:
        yield started


@pytest.fixture
def explore(browser, tmp_path):
    """Open a graph's page, or an address. Any console error or request fails the test."""
    opened = []
    numbers = itertools.count()

    def open_page(graph=None, fragment="", *, address=None, browser=browser, script="", **options):
        if address is None:
            path = tmp_path / f"page-{next(numbers)}.html"
            write_atomically({path: render_page(graph or shop())})
            address = path.as_uri() + fragment
        defaults = {"viewport": {"width": 1280, "height": 720}, "reduced_motion": "reduce"}
        context = browser.new_context(**defaults | options)
        context.set_default_timeout(PATIENCE_MS)
        context.add_init_script(script)
        opened.append(Explorer(context.new_page(), address))
        return opened[-1]

    yield open_page
    for explorer in opened:
        explorer.page.context.close()
    assert [problem for explorer in opened for problem in explorer.problems] == []
