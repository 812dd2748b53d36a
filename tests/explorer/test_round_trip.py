"""Copy a rule from the page, build again, and compare with what the page foretold."""

import json

import pytest
from playwright.sync_api import expect

import tooldeps
from support.catalogs import save, tool
from tooldeps.builder.forecast import forecast_of
from tooldeps.evidence.observed.freshness import Register
from tooldeps.explorer.layout import lay_out

CLIPBOARD = ["clipboard-read", "clipboard-write"]
DESK = [
    tool("list_tickets"),
    tool("list_archived_project_tickets", "project_id"),
    tool("list_projects"),
    tool("create_ticket", "title"),
    tool("get_ticket", "ticket_id"),
    tool("close_ticket", "ticket_id"),
    tool("delete_ticket_comment", "ticket_id", "comment_id"),
    tool("empty", "bin_id"),
]


def producers(graph, slug, name):
    return list(dict.fromkeys(link.producer for link in graph.links_into(slug, name)))


@pytest.fixture
def build(tmp_path):
    desk = save(tmp_path / "desk.json", DESK)

    def with_rule(rule="version: 1", **options):
        (tmp_path / "rules.yaml").write_text(rule)
        tooldeps.build(desk, rules=tmp_path / "rules.yaml", out=tmp_path / "out", **options)
        return tooldeps.load_graph(tmp_path / "out")

    return with_rule


def copied(explorer, title):
    choice = explorer.panel.get_by_role("group", name=title)
    choice.get_by_role("button").click()
    expect(choice.get_by_role("button")).to_have_text("Copied")
    return explorer.page.evaluate("navigator.clipboard.readText()")


@pytest.fixture
def open_box(explore):
    def on(graph, slug, name):
        explorer = explore(graph, f"#tool={slug}", permissions=CLIPBOARD)
        explorer.input(name).get_by_role("button", name="Wrong?").first.click()
        return explorer

    return on


def test_the_box_names_the_producer_that_takes_the_place_and_the_map_stays(build, open_box):
    before = build()
    explorer = open_box(before, "close_ticket", "ticket_id")
    rows = explorer.panel.get_by_role("group", name="does not yield").get_by_role("listitem")
    foretold = rows.get_by_role("link").all_text_contents()
    new = rows.filter(has_text="Takes its place").get_by_role("link").all_text_contents()

    after = build(copied(explorer, "does not yield"))
    assert producers(after, "close_ticket", "ticket_id") == foretold
    assert "list_tickets" not in foretold
    assert new
    assert {*new} == {*foretold} - {*producers(before, "close_ticket", "ticket_id")}
    old_map, new_map = lay_out(before), lay_out(after)
    assert old_map.services == new_map.services
    assert all(disc.centre == new_map.tools[slug].centre for slug, disc in old_map.tools.items())


def test_the_other_rule_gives_the_input_to_the_user(build, open_box, explore):
    after = build(copied(open_box(build(), "close_ticket", "ticket_id"), "comes from the user"))
    assert producers(after, "close_ticket", "ticket_id") == []
    assert producers(after, "get_ticket", "ticket_id") != []
    expect(explore(after, "#tool=close_ticket").input("ticket_id")).to_contain_text("From the user")


def test_a_dropped_candidate_can_be_made_a_producer(build, explore):
    before = build()
    assert producers(before, "empty", "bin_id") == []
    explorer = explore(before, "#tool=empty", permissions=CLIPBOARD)
    card = explorer.input("bin_id")
    nearest = card.get_by_role("link").first.text_content()
    card.get_by_role("button", name="Right?").first.click()
    assert producers(build(copied(explorer, "does yield")), "empty", "bin_id") == [nearest]


def test_what_calls_confirmed_and_refuted_shows_and_is_foretold(build, open_box, tmp_path):
    tools = build().tools
    register = Register(list(tools.values()))
    seen = {slug: register.seen(each, {}).model_dump() for slug, each in tools.items()}
    ends = {"to": seen["close_ticket"], "input": "ticket_id"}
    links = [
        {**ends, "from": seen["list_tickets"], "outputPath": "$[*].id", "outcome": "confirmed"},
        {**ends, "from": seen["create_ticket"], "outcome": "refuted"},
    ]
    observed = tmp_path / "observed.json"
    observed.write_text(json.dumps({"formatVersion": 1, "links": links}))

    explorer = open_box(build(observed=observed), "close_ticket", "ticket_id")
    card = explorer.input("ticket_id")
    for fact in ("Observed", "Read from $[*].id"):
        expect(card.get_by_role("listitem").first).to_contain_text(fact)
    expect(card.locator("details li")).to_have_text(
        ["create_ticketRight?Dropped: a real call refuted it."]
    )
    foretold = card.get_by_role("group", name="does not yield").get_by_role("link")
    after = build(copied(explorer, "does not yield"), observed=observed)
    assert producers(after, "close_ticket", "ticket_id") == foretold.all_text_contents()
    after = build(copied(explorer, "comes from the user"), observed=observed)
    assert producers(after, "close_ticket", "ticket_id") == []


def test_without_the_catalog_the_box_does_not_guess(build, open_box, tmp_path):
    build()
    (tmp_path / "out/tools.json").unlink()
    explorer = open_box(tooldeps.load_graph(tmp_path / "out"), "close_ticket", "ticket_id")
    expect(explorer.panel).to_contain_text("Another tool may take its place")


def test_every_forecast_is_what_a_build_gives_on_top_of_earlier_rules(build):
    earlier = "version: 1\nadd: [{from: list_projects, to: get_ticket, input: ticket_id}]\n"
    graph = build(earlier)
    without = forecast_of(graph).without
    assert without.keys() == {((x.consumer, x.input), x.producer) for x in graph.links}
    for ((slug, name), producer), foretold in without.items():
        after = build(f"{earlier}forbid: [{{from: {producer}, to: {slug}, input: {name}}}]")
        assert producers(after, slug, name) == foretold
