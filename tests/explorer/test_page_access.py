"""The page from a keyboard, in the dark, on a phone, without WebGL and from a web server."""

import functools
import re
import threading
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from playwright.sync_api import expect

from support.explorer import graph_from, node, shop
from tooldeps.explorer.render import render_page
from tooldeps.storage.files import write_atomically

PHONE = {"viewport": {"width": 360, "height": 700}, "has_touch": True, "is_mobile": True}


def brightness(page):
    colour = page.evaluate("getComputedStyle(document.body).backgroundColor")
    return sum(map(int, re.findall(r"\d+", colour))) / 3


def tab_to(page, target):
    for _ in range(40):
        page.keyboard.press("Tab")
        if target.evaluate("(element) => element === document.activeElement"):
            return
    raise AssertionError(f"Tab never reaches {target}")


@pytest.mark.firefox_too
def test_the_keyboard_alone_searches_traces_and_follows_edges(explore):
    explorer = explore()
    page, keyboard = explorer.page, explorer.page.keyboard
    keyboard.press("/")
    keyboard.type("list")
    second = explorer.results.nth(1).locator("code").text_content()
    keyboard.press("ArrowDown")
    keyboard.press("Enter")
    expect(explorer.heading).to_have_text(second)

    explorer.select("get_order")
    expect(explorer.heading).to_be_focused()
    keyboard.press("t")
    tab_to(page, explorer.section("Recommended chain").get_by_role("link", name="list_orders"))
    keyboard.press("Enter")
    expect(explorer.heading).to_have_text("list_orders")
    expect(explorer.heading).to_be_focused()

    keyboard.press("Control+k")
    keyboard.press("Escape")
    expect(explorer.heading).to_have_text("list_orders")
    keyboard.press("Escape")
    expect(explorer.heading).to_have_text("What must run first?")


def test_the_keyboard_moves_the_map(explore):
    explorer = explore(graph_from([node("ping")]))
    page = explorer.page
    start = explorer.labels()["main"]
    tab_to(page, page.locator("#map"))
    page.keyboard.press("ArrowRight")
    assert explorer.labels()["main"]["x"] < start["x"] - 50
    page.keyboard.press("0")
    assert explorer.labels()["main"] == start
    page.keyboard.press("-")
    assert explorer.labels()["main"]["y"] > start["y"] + 10


def test_the_theme_follows_the_system_until_it_is_chosen(explore):
    page = explore(color_scheme="dark").page
    assert brightness(page) < 50
    page.emulate_media(color_scheme="light")
    expect(page.locator("html")).to_have_attribute("data-theme", "light")
    assert brightness(page) > 200
    page.get_by_role("button", name="Switch between light and dark").click()
    page.reload()
    page.wait_for_selector("body[data-ready]")
    assert brightness(page) < 50


def test_a_phone_gets_the_map_the_filters_and_the_panel_with_no_sideways_scroll(explore):
    long_name = "get_" + "Unbroken" * 20
    explorer = explore(graph_from([node(long_name, inputs=[long_name]), node("ping")]), **PHONE)
    page = explorer.page
    page.get_by_role("button", name="Search tools").tap()
    page.keyboard.type("unbroken")
    explorer.results.first.tap()
    expect(explorer.heading).to_be_in_viewport()
    page.get_by_role("button", name="Filters").tap()
    for control in ("Toolkit", "Lowest confidence", "Unconnected"):
        expect(page.get_by_label(control)).to_be_in_viewport(ratio=1)
    for part in ("html", "#panel"):
        assert page.locator(part).evaluate("(element) => element.scrollWidth") == 360
    assert page.locator("#map").bounding_box()["height"] > 200


def test_a_tap_selects_a_tool(explore):
    explorer = explore(graph_from([node("ping")]), **PHONE)
    explorer.page.touchscreen.tap(*explorer.map_middle())
    expect(explorer.heading).to_have_text("ping")


def test_a_tap_on_a_steps_badge_or_name_opens_that_tool_and_keeps_the_trace(explore):
    explorer = explore(fragment="#tool=refund_order&trace=1", **PHONE)
    steps = explorer.tools_in("Recommended chain")
    x, y = explorer.place_of(str(steps.index("list_orders") + 1))
    explorer.page.touchscreen.tap(x + 9, y + 9)
    expect(explorer.heading).to_have_text("list_orders")
    explorer.page.touchscreen.tap(*explorer.place_of("list_stores"))
    expect(explorer.heading).to_have_text("list_stores")
    expect(explorer.status).to_contain_text("chain of 1 step")


def test_without_webgl_search_and_the_panel_still_work(explore, start_browser):
    explorer = explore(browser=start_browser("--disable-3d-apis"))
    expect(explorer.page.get_by_text("The map needs WebGL.")).to_be_visible()
    explorer.select("get_order")
    for key in "t+0":
        explorer.page.keyboard.press(key)
    assert explorer.tools_in("Recommended chain") == ["list_stores", "list_orders", "get_order"]


def test_a_faulty_graphics_driver_costs_only_the_map(explore):
    explorer = explore(script="WebGL2RenderingContext.prototype.getShaderParameter = () => false")
    expect(explorer.page.get_by_text("The browser failed to draw the map.")).to_be_visible()
    explorer.select("get_order")
    assert "shader" in explorer.problems.pop()


def test_an_empty_graph_says_that_it_is_empty(explore):
    explorer = explore(graph_from([]))
    expect(explorer.page.get_by_text("This graph is empty.")).to_be_visible()
    assert explorer.search("anything") == []


def test_the_licences_can_be_read_in_the_page(explore):
    page = explore().page
    page.keyboard.press("?")
    page.get_by_text("sigma-3.0.3").click()
    expect(page.get_by_text("Alexis Jacomy")).to_be_visible()


def test_it_works_as_a_published_page_with_one_request(explore, tmp_path):
    write_atomically({tmp_path / "index.html": render_page(shop())})
    served = []

    class Handler(SimpleHTTPRequestHandler):
        def log_message(self, *_):
            served.append(self.path)

    handler = functools.partial(Handler, directory=tmp_path)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            explore(address=f"http://127.0.0.1:{server.server_port}/").select("get_order")
        finally:
            server.shutdown()
    assert served == ["/"]
