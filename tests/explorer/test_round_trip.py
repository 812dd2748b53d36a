"""Copy a rule from the page, build again, and compare with what the page foretold."""

import json
import re

import pytest
from playwright.sync_api import expect

import tooldeps
from support.catalogs import save, tool
from support.explorer import shop
from tooldeps.evidence.observed.freshness import Register
from tooldeps.explorer.layout import lay_out
from tooldeps.graph.model import selects

CLIPBOARD = ["clipboard-read", "clipboard-write"]
DESK = [
    tool("list_tickets"),
    tool("list_archived_project_tickets", "project_id"),
    tool("list_projects"),
    tool("create_ticket", "title"),
    tool("get_ticket", "ticket_id"),
    tool("close_ticket", "ticket_id"),
    tool("delete_ticket_comment", "ticket_id", "comment_id"),
    tool("empty", "queue_id"),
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


def foretold_by(explorer, title):
    return explorer.panel.get_by_role("group", name=title).get_by_role("link").all_text_contents()


@pytest.fixture
def open_box(explore):
    def on(graph, slug, name):
        explorer = explore(graph, f"#tool={slug}", permissions=CLIPBOARD)
        explorer.input(name).get_by_role("button", name="Wrong?").first.click()
        return explorer

    return on


def test_a_forbidden_link_goes_alone_and_the_map_stays(build, open_box):
    before = build()
    explorer = open_box(before, "close_ticket", "ticket_id")
    foretold = foretold_by(explorer, "does not yield")

    after = build(copied(explorer, "does not yield"))
    assert producers(after, "close_ticket", "ticket_id") == foretold
    assert foretold == producers(before, "close_ticket", "ticket_id")[1:]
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
    assert producers(before, "empty", "queue_id") == []
    explorer = explore(before, "#tool=empty", permissions=CLIPBOARD)
    card = explorer.input("queue_id")
    nearest = card.get_by_role("link").first.text_content()
    card.get_by_role("button", name="Right?").first.click()
    assert producers(build(copied(explorer, "does yield")), "empty", "queue_id") == [nearest]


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


def test_escape_closes_the_box_and_leaves_the_tool_open(build, open_box):
    explorer = open_box(build(), "close_ticket", "ticket_id")
    explorer.page.keyboard.press("Escape")
    expect(explorer.panel.get_by_role("group", name="does not yield")).to_have_count(0)
    expect(explorer.heading).to_have_text("close_ticket")


def test_a_path_with_its_values_finds_the_route(explore):
    assert explore(shop()).search("GET /purchases/12345")[0] == "get_order"


def with_inputs(made, **properties):
    made["inputSchema"]["properties"] |= properties
    return made


IDS = {"type": "array", "items": {"type": "string"}}
METHODS = ["get_run", "get_job", "get_job_logs"]
WORKS = [
    *map(tool, ["list_runs", "list_jobs", "list_labels", "list_boards"]),
    tool("create_bin", "name"),
    tool("create_crate", "name"),
    tool("empty_bin", "bin_id"),
    with_inputs(
        tool("actions_get", "method", "resource_id"),
        method={"type": "string", "enum": METHODS},
        resource_id={
            "type": "string",
            "description": "A run ID for 'get_run'. A job ID for 'get_job' and 'get_job_logs'.",
        },
        board_id={"type": "string", "description": "Required for 'get_run'."},
    ),
    with_inputs(
        tool("create_filter", "action"),
        action={
            "type": "object",
            "properties": {
                "addLabelIds": IDS,
                "removeLabelIds": IDS,
                "boardId": {"type": "string"},
            },
        },
    ),
]


def served(graph):
    """Every link, once for each operation that it serves."""
    return {
        (link.consumer, method, link.input, link.producer)
        for link in graph.links
        for method in (METHODS if link.consumer == "actions_get" else [""])
        if selects(link.when, {"method": method})
    }


@pytest.mark.parametrize(
    ("slug", "method"),
    [("create_filter", ""), ("empty_bin", ""), *(("actions_get", each) for each in METHODS)],
)
def test_every_rule_on_offer_does_what_its_box_says_and_no_more(explore, tmp_path, slug, method):
    def build(rule):
        (tmp_path / "rules.yaml").write_text(rule)
        return tooldeps.build(WORKS, rules=tmp_path / "rules.yaml")

    before = build("version: 1")
    explorer = explore(before, f"#tool={slug}" + f"&operation=method%3D{method}" * bool(method))
    for each in explorer.panel.locator("details:not([open]) summary").all():
        each.click()
    for button in explorer.panel.get_by_role("button", name=re.compile("Wrong|Right")).all():
        button.click()
    boxes = [
        (card.get_attribute("aria-label"), box)
        for card in explorer.panel.get_by_role("article").all()
        for box in card.locator(".rule").get_by_role("group").all()
    ]
    assert len(boxes) > 1
    for name, box in boxes:
        after = served(build(box.locator("pre").text_content()))
        foretold = {(slug, method, name, p) for p in box.get_by_role("link").all_text_contents()}
        untouched = {each for each in served(before) if each[:3] != (slug, method, name)}
        assert after == untouched | foretold != served(before)


def test_operations_show_their_own_ids_inputs_and_chains(explore):
    graph = tooldeps.build(WORKS)
    explorer = explore(graph, "#tool=actions_get&trace=1")
    expect(explorer.section("Recommended chain")).to_contain_text("depends on the operation")
    expect(explorer.section("Operations")).to_contain_text("needs resource_id")
    explorer.section("Operations").get_by_role("link", name="get_job_logs").click()
    expect(explorer.section("Recommended chain")).to_contain_text("list_jobs")
    expect(explorer.panel.get_by_role("region", name="inputs").last).not_to_contain_text("board_id")
    explorer = explore(graph, "#tool=list_runs")
    explorer.section("Consumers").get_by_role("link", name="actions_get").click()
    expect(explorer.panel).to_contain_text("With method=get_run")


def test_the_build_counts_a_rule_by_operation(cli, tmp_path):
    rule = "forbid: [{from: list_jobs, to: actions_get, when: {method: get_job}}]"
    (tmp_path / "rules.yaml").write_text(f"version: 1\n{rule}")
    said = cli("build", save(tmp_path / "works.json", WORKS), "--rules", "rules.yaml").stdout
    assert "removed 1\n  - list_jobs -> actions_get [resource_id] for method=get_job\n" in said
