"""What the map draws, on small graphs and large ones."""

import itertools
from pathlib import Path

import pytest
from playwright.sync_api import expect

from support.explorer import graph_from, link, node, shop
from tooldeps.chains.needs import needs
from tooldeps.graph.read import load_graph

COMMITTED = Path(__file__).resolve().parents[2] / "output"

# Switching the theme redraws the map; this returns the graph that Sigma is given for it.
DRAWN_GRAPH = """() => new Promise((done) => {
  const { setGraph } = Sigma.prototype;
  Sigma.prototype.setGraph = function (graph) {
    done(graph.export());
    return setGraph.call(this, graph);
  };
  document.getElementById("toggle-theme").click();
})"""


def test_colour_is_the_service_and_opacity_is_the_confidence(explore):
    slugs = list(shop().nodes)
    drawn = explore().page.evaluate(DRAWN_GRAPH)
    colours = {slugs[int(each["key"])]: each["attributes"]["color"] for each in drawn["nodes"]}
    assert colours["list_orders"] == colours["get_order"]
    assert len(set(colours.values())) == 4

    def opacity(edge):
        return float(edge["attributes"]["color"].rstrip(")").split(",")[-1])

    into_refund = [edge for edge in drawn["edges"] if slugs[int(edge["target"])] == "refund_order"]
    faintest_first = [slugs[int(edge["source"])] for edge in sorted(into_refund, key=opacity)]
    assert faintest_first == ["searchOldOrders", "list_coupons", "find_customer", "list_orders"]


def test_the_committed_graph_opens_on_labelled_services_and_no_hairball(explore):
    graph = load_graph(COMMITTED)
    explorer = explore(graph, viewport={"width": 1440, "height": 900})
    labels = explorer.labels()
    tools = list(graph.nodes.values())
    assert sum(tool.service in labels for tool in tools) > 0.9 * len(tools)
    for a, b in itertools.combinations(labels.values(), 2):
        assert abs(a["y"] - b["y"]) > 10 or abs(a["x"] - b["x"]) > (a["width"] + b["width"]) / 2
    for edge in explorer.page.evaluate(DRAWN_GRAPH)["edges"]:
        assert tools[int(edge["source"])].service == tools[int(edge["target"])].service

    longest = max((needs(graph, slug).steps for slug in graph.nodes), key=len)
    explorer.select(longest[-1].tool)
    explorer.page.keyboard.press("t")
    assert explorer.tools_in("Recommended chain") == [step.tool for step in longest]


@pytest.mark.parametrize("motion", ["reduce", "no-preference"])
def test_a_click_on_a_service_shows_it_alone_until_escape(explore, motion):
    explorer = explore(reduced_motion=motion)
    x, y = explorer.place_of("orders")
    explorer.page.mouse.move(x, y + 3)
    expect(explorer.page.locator("#tooltip")).to_contain_text("shop · 4 tools")
    explorer.page.mouse.click(x, y + 3)
    expect(explorer.heading).to_have_text("orders")
    assert len(explorer.tools_in("Tools")) == 4
    explorer.page.keyboard.press("Escape")
    expect(explorer.status).to_have_text("10 tools · 7 edges")


def test_a_very_long_list_comes_in_full_on_request(explore):
    consumers = [node(f"use_{number}", inputs=["id"]) for number in range(320)]
    links = [link("source", each.slug, "id") for each in consumers]
    explorer = explore(graph_from([node("source"), *consumers], links), "#tool=source")
    rows = explorer.panel.locator("li.link")
    assert rows.count() < 320
    explorer.panel.get_by_text("Show all 320").click()
    expect(rows).to_have_count(320)


def test_services_lose_the_start_that_all_share_and_none_is_cut(explore):
    names = ["Call", "CallRecording", "AuthRegistrationsCredentialListMapping"]
    explorer = explore(graph_from([node(name.lower(), f"Api20100401{name}") for name in names]))
    assert {"Call", "CallRecording"} <= explorer.labels().keys()
    listed = explorer.section("Services of kit").locator(".grow")
    expect(listed).to_have_text(sorted(names))
    assert listed.evaluate_all("(all) => all.every((each) => each.scrollWidth <= each.clientWidth)")


def test_a_toolkit_under_the_status_line_keeps_its_name(explore):
    homes = itertools.product(range(6), range(30))
    graph = graph_from([node(f"t{kit}_{n}", f"s{n}", f"kit{kit}") for kit, n in homes])
    labels = explore(graph, viewport={"width": 1000, "height": 560}).labels()
    assert {f"kit{kit}" for kit in range(6)} <= labels.keys()


def test_many_toolkits_are_listed_by_name_and_narrow_the_choice_of_service(explore):
    homes = itertools.product(range(12), "ab")
    explorer = explore(graph_from([node(f"t{n}{s}", f"{s}{n}", f"kit{n}") for n, s in homes]))
    explorer.section("Toolkits").get_by_text("kit7").click()
    expect(explorer.status).to_have_text("2 of 24 tools · 0 edges")
    services = explorer.page.get_by_label("Service", exact=True).get_by_role("option")
    expect(services).to_have_text(["All services", "a7", "b7"])
