import itertools

import pytest
from playwright.sync_api import expect, sync_playwright

from support.browser import CHROMIUM, FIREFOX, in_ci, launch
from support.explorer import Explorer, shop
from tooldeps.explorer.render import render_page
from tooldeps.storage.files import write_atomically

# Software WebGL on a busy machine is slow; a passing test never waits this long.
PATIENCE_MS = 60_000
expect.set_options(timeout=PATIENCE_MS / 2)


def pytest_generate_tests(metafunc):
    if metafunc.definition.get_closest_marker("firefox_too"):
        both = [pytest.param(each, id=each.name) for each in (CHROMIUM, FIREFOX)]
        metafunc.parametrize("browser", both, indirect=True, scope="module")


# Not for the whole session: Playwright keeps an event loop running, which breaks asyncio.run.
@pytest.fixture(scope="module")
def start_browser():
    with sync_playwright() as playwright:

        def start(*flags, browser=CHROMIUM):
            started = launch(playwright, *flags, browser=browser)
            if started is None:
                (pytest.fail if in_ci() else pytest.skip)(browser.advice)
            return started

        yield start


@pytest.fixture(scope="module")
def browser(start_browser, request):
    with start_browser(browser=getattr(request, "param", CHROMIUM)) as started:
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
