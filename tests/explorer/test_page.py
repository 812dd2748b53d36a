"""Searching, inspecting, tracing and filtering, in a real browser."""

import math
import re
import time

import pytest
from playwright.sync_api import expect

from support.explorer import graph_from, link, node, shop
from tooldeps.chains.needs import needs

HOLD_TIMERS = """() => {
  const held = new Map();
  let last = 1e6;
  window.setTimeout = (run) => held.set(++last, run) && last;
  window.clearTimeout = (id) => held.delete(id);
  window.runTimers = () => [...held.values()].forEach((run) => run());
}"""


def channels(locator):
    colour = locator.evaluate("(element) => getComputedStyle(element).color")
    return [int(value) for value in re.findall(r"\d+", colour)]


@pytest.mark.firefox_too
def test_it_opens_on_labelled_services_with_a_legend(explore):
    explorer = explore()
    assert {"shop", "orders", "stores", "customers", "chat"} <= explorer.labels().keys()
    expect(explorer.status).to_have_text("10 tools · 7 edges")
    for meaning in ("Size: dependents", "Colour: service", "Opacity: confidence"):
        expect(explorer.page.locator("#legend").get_by_text(meaning)).to_be_visible()
    assert explorer.tools_in("Most needed")[0] == "list_orders"


def test_search_forgives_the_way_people_type(explore):
    explorer = explore()
    for query, best in {
        "refund_order": "refund_order",
        "REFUND": "refund_order",
        "order refund": "refund_order",
        "refnud ordr": "refund_order",
        "listcoupons": "list_coupons",
        "fndcust": "find_customer",
        "old orders": "searchOldOrders",
        "purchases": "get_order",
        "chat post": "post_message",
        "please refund my order": "refund_order",
    }.items():
        assert explorer.search(query)[:1] == [best], query
    for query in ("zzzz", "(*["):
        assert explorer.search(query) == []
        expect(explorer.page.get_by_text("No tool matches.")).to_be_visible()


def test_search_prefers_the_exact_name_and_then_the_plainest(explore):
    slugs = ["CREATE_ISSUE_TYPE", "CREATE_AN_ISSUE", "createIssue_type"]
    explorer = explore(graph_from([node(slug) for slug in slugs]))
    assert explorer.search("create issue")[0] == "CREATE_AN_ISSUE"
    for slug in slugs:
        assert explorer.search(slug)[0] == slug


def test_search_puts_an_operation_first_for_its_own_path(explore):
    routes = {
        "getTasks": "GET /tasks",
        "getTaskTags": "GET /tasks/{task_gid}/tags",
        "getTagTasks": "GET /tags/{tag_gid}/tasks",
        "readTheWholeRecord": "GET /tasks/{task_gid}",
        "deleteTask": "DELETE /tasks/{task_gid}",
    }
    explorer = explore(graph_from([node(slug, operation=route) for slug, route in routes.items()]))
    loosely = {"getTasks": "/tasks", "readTheWholeRecord": "get  /tasks/:id/"}
    for slug, query in [*routes.items(), *loosely.items()]:
        assert explorer.search(query)[0] == slug, query


def test_search_says_when_it_shows_only_some_and_takes_the_place_of_help(explore):
    explorer = explore(graph_from([node(f"list_{number}") for number in range(43)]))
    explorer.page.keyboard.press("?")
    expect(explorer.page.locator("#help")).to_be_visible()
    assert len(explorer.search("list")) == 40
    expect(explorer.page.locator("#search-summary")).to_contain_text("The first 40 of 43 tools")
    explorer.page.keyboard.press("Enter")
    expect(explorer.page.locator("dialog[open]")).to_have_count(0)


@pytest.mark.firefox_too
def test_search_flies_to_a_tool_and_a_click_selects_it(explore):
    explorer = explore()
    page = explorer.page
    page.keyboard.press("Meta+k")
    page.keyboard.type("get time")
    page.keyboard.press("Enter")
    expect(explorer.heading).to_have_text("get_time")
    middle = explorer.map_middle()
    page.mouse.click(5, 300)
    expect(explorer.heading).to_have_text("What must run first?")
    page.mouse.move(*middle)
    expect(page.locator("#tooltip")).to_contain_text("get_time")
    page.mouse.click(*middle)
    expect(explorer.heading).to_have_text("get_time")


def test_inputs_say_where_they_come_from_in_words_and_colour(explore):
    explorer = explore(fragment="#tool=refund_order")
    red, green, _ = channels(explorer.input("order_id").get_by_text("From a tool"))
    assert green > 2 * red
    red, green, _ = channels(explorer.input("note").get_by_text("From the user"))
    assert red > 2 * green
    expect(explorer.input("email")).to_contain_text("Tool or user")
    expect(explorer.input("note")).to_contain_text("why note")
    assert explorer.tools_in("Optional inputs") == ["list_coupons"]
    expect(explorer.panel.get_by_text("Gives the money back.", exact=True)).to_be_visible()
    expect(explorer.input("note")).to_contain_text("Gives the money back. (input)")


def test_every_producer_and_consumer_shows_its_evidence(explore):
    explorer = explore(fragment="#tool=refund_order")
    best, second = explorer.input("order_id").get_by_role("listitem").all_text_contents()
    for fact in ("0.95", "description", "list_orders yields it", "Also schema, 0.90"):
        assert fact in best
    for fact in ("searchOldOrders", "0.60", "heuristic", "Deprecated"):
        assert fact in second

    explorer.panel.get_by_role("link", name="list_orders").click()
    expect(explorer.heading).to_have_text("list_orders")
    expect(explorer.input("store_id")).to_contain_text("$.stores[*].id")
    assert explorer.tools_in("Consumers") == ["refund_order", "get_order"]
    last = explorer.section("Consumers").get_by_role("listitem").last.text_content()
    for fact in ("order_id", "0.70", "heuristic", "list_orders yields it"):
        assert fact in last


def test_orderings_and_groups_of_inputs_are_explained(explore):
    explorer = explore(fragment="#tool=post_message")
    expect(explorer.section("Runs after")).to_contain_text("a session must exist")
    explorer.select("find_customer")
    expect(explorer.panel).to_contain_text("Needs at least one of name, phone")


@pytest.mark.firefox_too
def test_trace_lights_all_ancestors_and_numbers_the_chain_of_needs(explore):
    explorer = explore(fragment="#tool=refund_order")
    assert "list_stores" not in explorer.labels()
    explorer.page.get_by_role("button", name="Trace").click()

    steps = [step.tool for step in needs(shop(), "refund_order").steps]
    assert steps.index("list_stores") < steps.index("list_orders")
    assert explorer.tools_in("Recommended chain") == steps
    expect(explorer.section("Recommended chain")).to_contain_text("note from the user")
    ancestors = {"list_stores", "list_orders", "searchOldOrders", "find_customer", "list_coupons"}
    assert set(explorer.tools_in("Ancestors")) == ancestors
    labels = explorer.labels().keys()
    assert labels & shop().nodes.keys() == ancestors | {"refund_order"}
    assert {str(number + 1) for number in range(len(steps))} <= labels


def test_trace_ends_on_a_cycle(explore):
    nodes = [node("get_hen", inputs=["egg"]), node("get_egg", inputs=["hen"])]
    links = [link("get_egg", "get_hen", "egg"), link("get_hen", "get_egg", "hen")]
    explorer = explore(graph_from(nodes, links), "#tool=get_hen&trace=1")
    assert explorer.tools_in("Ancestors") == ["get_egg"]


@pytest.mark.firefox_too
def test_each_filter_narrows_the_map_and_reset_undoes_it(explore):
    explorer = explore()
    page = explorer.page
    filters = page.get_by_role("form", name="Filters")

    def without_matchers(*names):
        filters.get_by_text("All matchers").click()
        for name in names:
            filters.get_by_label(name).uncheck()

    for use, status in [
        (lambda: filters.get_by_label("Toolkit").select_option("chat"), "2 of 10 tools · 1 edge"),
        (
            lambda: filters.get_by_label("Service").select_option("orders"),
            "4 of 10 tools · 3 edges",
        ),
        (lambda: filters.get_by_role("slider").fill("0.85"), "10 tools · 3 edges"),
        (lambda: without_matchers("heuristic", "description"), "10 tools · 4 edges"),
        (filters.get_by_label("Deprecated").uncheck, "9 of 10 tools · 6 edges"),
        (filters.get_by_label("Unconnected").uncheck, "9 of 10 tools · 7 edges"),
    ]:
        use()
        expect(explorer.status).to_have_text(status)
        filters.get_by_role("button", name="Reset").click()
        expect(explorer.status).to_have_text("10 tools · 7 edges")


def test_a_filter_takes_tools_off_the_map_but_a_selection_reaches_past_it(explore):
    explorer = explore(fragment="#toolkit=shop&service=orders")
    labels = explorer.labels()
    assert "orders" in labels
    assert not {"stores", "list_stores", "chat"} & labels.keys()
    explorer.select("list_orders")
    assert "list_stores" in explorer.labels()


def test_one_piece_of_evidence_must_pass_both_confidence_and_matcher(explore):
    explorer = explore(fragment="#tool=refund_order&confidence=0.9&without=description")
    best = explorer.input("order_id").get_by_role("listitem").first
    expect(explorer.status).to_have_text("1 producer · 0 consumers")
    expect(best).not_to_contain_text("Filtered out")
    explorer.page.get_by_role("slider").fill("0.95")
    expect(explorer.status).to_have_text("0 producers · 0 consumers")
    expect(best).to_contain_text("Filtered out")


@pytest.mark.parametrize(("control", "name"), [("Service", "customers"), ("Toolkit", "chat")])
def test_a_chosen_part_shows_though_a_tool_was_selected(explore, control, name):
    explorer = explore(fragment="#tool=get_order")
    explorer.page.get_by_label(control, exact=True).select_option(name)
    expect(explorer.heading).to_have_text(name)
    assert name in explorer.labels()


def test_filters_that_leave_nothing_say_so(explore):
    explorer = explore(fragment="#confidence=1&unconnected=0")
    expect(explorer.page.get_by_text("No tool passes these filters.")).to_be_visible()


@pytest.mark.firefox_too
def test_the_address_restores_selection_and_filters(explore):
    first = explore()
    first.page.get_by_label("Service", exact=True).select_option("orders")
    first.select("refund_order")
    first.page.get_by_role("button", name="Trace").click()
    first.page.get_by_role("slider").fill("0.7")
    first.page.get_by_label("Deprecated").uncheck()

    second = explore(address=first.page.url)
    assert second.panel.text_content() == first.panel.text_content()
    assert set(second.tools_in("Ancestors")) == {"list_stores", "list_orders", "find_customer"}
    expect(second.input("coupon")).to_contain_text("Filtered out")
    expect(second.page.get_by_role("slider")).to_have_value("0.7")
    expect(second.page.get_by_label("Deprecated")).not_to_be_checked()


def test_back_returns_to_the_previous_tool(explore):
    explorer = explore()
    explorer.select("get_order")
    explorer.select("list_stores")
    explorer.back()
    expect(explorer.heading).to_have_text("get_order")


@pytest.mark.firefox_too
def test_back_undoes_a_filter_and_a_whole_move_of_the_slider(explore):
    explorer = explore()
    page = explorer.page
    page.get_by_label("Deprecated").uncheck()
    for value in ("0.7", "0.8", "0.9"):
        page.get_by_role("slider").fill(value)
    for status in ("9 of 10 tools · 6 edges", "10 tools · 7 edges"):
        explorer.back()
        expect(explorer.status).to_have_text(status)


@pytest.mark.firefox_too
def test_back_returns_to_the_same_place_in_the_panel(explore):
    consumers = [node(f"use_{number}", inputs=["id"]) for number in range(40)]
    links = [link("source", each.slug, "id") for each in consumers]
    explorer = explore(graph_from([node("source"), *consumers], links), "#tool=source")
    # An open box moves all that is below it.
    explorer.panel.get_by_role("button", name="Wrong?").first.click()
    far = explorer.section("Consumers").get_by_role("link").nth(30)
    far.scroll_into_view_if_needed()
    place, name = far.bounding_box(), far.text_content()
    far.click()
    expect(explorer.heading).to_have_text(name)
    explorer.back()
    expect(explorer.heading).to_have_text("source")
    assert far.bounding_box() == place


@pytest.mark.firefox_too
def test_a_double_click_only_zooms(explore):
    explorer = explore(fragment="#tool=get_order")
    page = explorer.page

    def spread():
        labels = explorer.labels()
        ends = [(labels[name]["x"], labels[name]["y"]) for name in ("get_order", "list_orders")]
        return math.dist(*ends)

    before = spread()
    # The page's clock stands still, so that a busy machine cannot part the two clicks.
    page.evaluate(HOLD_TIMERS)
    x, y = explorer.map_middle()
    page.mouse.dblclick(x + 5, y + 30)
    page.evaluate("runTimers()")
    deadline = time.monotonic() + 30
    while spread() < 1.2 * before:
        assert time.monotonic() < deadline
    expect(explorer.heading).to_have_text("get_order")


@pytest.mark.parametrize("width", [721, 1280, 1366])
def test_the_bar_fits_the_window(explore, width):
    page = explore(fragment="#confidence=0.8", viewport={"width": width, "height": 720}).page
    for name in ("Search tools", "Help and licences"):
        expect(page.get_by_role("button", name=name)).to_be_in_viewport(ratio=1)


@pytest.mark.parametrize("rest", ["", "&toolkit=x&service=%&confidence=much&without=y&trace=1"])
def test_a_stale_link_says_so_and_shows_the_whole_map(explore, rest):
    explorer = explore(fragment=f"#tool=gone{rest}")
    expect(explorer.page.get_by_role("alert")).to_contain_text("no tool named “gone”")
    expect(explorer.status).to_have_text("10 tools · 7 edges")
