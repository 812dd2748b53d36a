"""Bans, nested rules, and what a build says of a team's rules."""

import gc
import json
import os

import pytest

from support.catalogs import save, tool
from support.inference import array, described, producers, record, resolution
from tooldeps import build, load_graph

SOURCES = [
    tool("list_tickets"),
    tool("search_tickets", "query"),
    tool("list_archived_project_tickets", "project_id"),
    tool("create_ticket", "title"),
    tool("get_inbox", description="Shows new mail with its ticket ids."),
    tool("search", "query"),
]
REST = [tool("list_projects"), tool("close_ticket", "ticket_id")]


MOVE = described(
    "move_cards",
    moves=array({**record("board_id", "lane"), "required": ["board_id", "lane"]}),
    **{"odd.name": "A word."},
)
BOARDS = ["list_boards", "list_columns", "read_inbox", MOVE]


def fed(graph):
    return {(link.producer, link.input_path) for link in graph.links_into("move_cards", "moves")}


@pytest.mark.parametrize("name", ["moves.lane", "moves[].lane", "$.moves[*].lane", "moves.l*"])
def test_a_rule_adds_a_producer_to_a_nested_input_and_leaves_its_siblings(infer, name):
    rule = f"version: 1\nadd: [{{from: read_inbox, input: '{name}', only: true}}]"
    graph = infer(*BOARDS, rules=rule)
    assert fed(graph) == {("read_inbox", "$.moves[*].lane"), ("list_boards", "$.moves[*].board_id")}
    assert graph.stale_rules == ()


def test_an_alias_and_a_ban_each_reach_one_nested_value(infer):
    alias = "version: 1\naliases: [{input: moves.lane, entity: column}]\n"
    assert len(fed(infer(*BOARDS, rules=alias))) == 2
    graph = infer(*BOARDS, rules=alias + "forbid: [{input: moves.board_id}]")
    assert fed(graph) == {("list_columns", "$.moves[*].lane")}


def test_giving_the_only_id_in_an_object_to_the_user_frees_the_object(infer):
    assert resolution(infer(*BOARDS), "move_cards", "moves") == "tool"
    rule = "version: 1\nresolutions: [{input: moves.board_id, resolution: user}]"
    graph = infer(*BOARDS, rules=rule)
    assert (resolution(graph, "move_cards", "moves"), fed(graph)) == ("user", set())


def test_a_dot_in_a_top_level_name_is_no_nesting_and_a_wrong_path_is_stale(infer):
    graph = infer(*BOARDS, rules="version: 1\nadd: [{from: read_inbox, input: [odd.name]}]")
    assert producers(graph, "move_cards", "odd.name") == ["read_inbox"]
    (stale,) = infer(*BOARDS, rules="version: 1\nforbid: [{input: moves.row}]").stale_rules
    assert "has an input moves.row" in stale


def test_the_build_says_what_each_rule_added_and_removed(cli, tmp_path):
    save(tmp_path / "desk.json", [SOURCES[0], SOURCES[2], *REST, tool("sign_in")])
    (tmp_path / "rules.yaml").write_text(
        "version: 1\n"
        "forbid:\n"
        "  - {from: list_tickets, to: close_ticket, input: ticket_id}\n"
        "  - {from: sign_in, to: close_ticket}\n"
        "order: [{before: sign_in, after: close_ticket}]\n"
    )
    said = cli("build", "desk.json", "--rules", "rules.yaml").stdout
    assert (
        "added 1, removed 1\n  + list_archived_project_tickets -> close_ticket [ticket_id]" in said
    )
    effects = json.loads(cli("build", "desk.json", "--rules", "rules.yaml", "--json").stdout)[
        "rules"
    ]
    assert [
        [[each["from"] for each in e[side]] for side in ("added", "removed")] for e in effects
    ] == [
        [["list_archived_project_tickets"], ["list_tickets"]],
        [[], []],
        [["sign_in"], []],
    ]


def test_an_input_with_no_lookup_keeps_its_near_misses_in_the_artifacts(tmp_path):
    said = "Shows settings. Some are about a ticket."
    inbox = tool("get_spam_settings", "folder", description=said)
    build([inbox, tool("close_ticket", "ticket_id")], out=tmp_path)
    (tmp_path / "tools.json").unlink()
    (required,) = load_graph(tmp_path).preconditions["close_ticket"].required
    assert [each.tool for each in required.near_misses] == ["get_spam_settings"]


def test_a_library_call_neither_forks_nor_stops_the_collector(monkeypatch, tmp_path):
    monkeypatch.setattr(os, "fork", lambda: pytest.fail("it forked"))
    monkeypatch.setattr(gc, "disable", lambda: pytest.fail("it stopped the collector"))
    sources = [
        save(tmp_path / f"{kit}.json", [tool(f"{kit}_get_thing{n}") for n in range(400)])
        for kit in ("one", "two")
    ]
    assert len(build(sources).nodes) == 800
