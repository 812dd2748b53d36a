"""What a build read or wrote in a release opens whole, and has the effect that it had."""

import asyncio
import json
from pathlib import Path

import pytest

import tooldeps
from released.releases import command, losses, read_json, report, since
from support.gateway import config, over_stdio, shop
from support.model_answers import asked
from support.model_server import MODEL, ModelServer

ARTIFACTS = "../written/artifacts"
ANSWERS = "../written/answers.jsonl"


def producers(graph, tool, name, matcher=None):
    return [
        link.producer
        for link in graph.links_into(tool, name)
        if matcher in (None, *(each.match_type for each in (link, *link.support)))
    ]


@pytest.mark.parametrize("folder", ["artifacts", "described"])
def test_artifacts_open_whole(release, folder):
    graph = tooldeps.load_graph(release / "written" / folder)
    seen = read_json(release / "seen/graph.json")
    if folder == "described":
        seen["tools"] = []  # it has only the two files that one commits
    parts = {name: getattr(graph, name) for name in seen}
    for name in ("nodes", "preconditions", "tools"):
        parts[name] = list(parts[name].values())
    assert losses(seen, parts) == []


def test_artifacts_answer_questions(release):
    graph = tooldeps.load_graph(ARTIFACTS)
    steps = tooldeps.needs(graph, "merge_ticket").to_dict()["steps"]
    assert [step["tool"] for step in steps] == ["read_inbox", "merge_ticket"]
    mail = {"tool": "read_inbox", "arguments": {}, "result": {"mail": [{"ticket": "tk_90417"}]}}
    assert tooldeps.check(graph, "merge_ticket", {"ticket_id": "tk_90417"}, [mail]).allowed
    assert not tooldeps.check(graph, "merge_ticket", {"ticket_id": "tk_11111"}, [mail]).allowed
    assert "void_invoice" in tooldeps.search(graph, "void an invoice", 3, model=False).slugs


def test_artifacts_compare_with_a_new_build(release):
    assert command("build")[0] == 0
    assert command("diff", ARTIFACTS, "built")[0] == 0


def test_every_kind_of_rule_applies(release):
    graph = tooldeps.build("desk.json", rules="rules.yaml")
    (added,) = graph.links_into("merge_ticket", "ticket_id")
    assert (added.producer, added.output_path) == ("read_inbox", "$.mail[*].ticket")
    assert "Each mail names its ticket" in added.reason
    assert "list_tickets" in producers(tooldeps.build("desk.json"), "close_ticket", "ticket_id")
    assert "list_tickets" not in producers(graph, "close_ticket", "ticket_id")
    assert [(each.before, each.after) for each in graph.orderings] == [("sign_in", "close_ticket")]
    assert "list_tickets" in producers(graph, "escalate", "matter")
    assert graph.preconditions["reopen_ticket"].required[0].resolution == "user"
    assert graph.node("close_ticket").service == "helpline"
    (stale,) = graph.stale_rules
    assert "retired_tool" in stale


def test_traces_give_their_edges(release):
    graph = tooldeps.build("desk.json", traces="traces.jsonl")
    assert producers(graph, "reply", "ticket", "trace") == ["read_inbox"]
    assert producers(graph, "snooze", "ref", "trace") == ["show_agenda"]
    assert graph.links_into("snooze", "ref")[0].output_path == "$.entries[*].ref"


def test_answers_replay_with_no_model_and_no_cache(release, monkeypatch, tmp_path):
    monkeypatch.setenv("TOOLDEPS_CACHE", str(tmp_path / "empty"))
    saved = [json.loads(line) for line in Path(ANSWERS).read_bytes().splitlines()]
    summary = report("build", "desk.json", "--answers", ANSWERS)
    graph = tooldeps.load_graph("built")
    assert producers(graph, "redeem", "voucher_id", "llm") == ["list_rewards"]
    skipped = {(each["tool"], each["input"]) for each in summary["llm"]["skipped"]}
    assert skipped & {(each["tool"], each["input"]) for each in saved} == set()


@since("0.2.0")
def test_cached_answers_are_not_asked_for_again(release, monkeypatch):
    monkeypatch.chdir("with-model")  # its pyproject.toml names the model
    with ModelServer([]) as server:
        summary = report("build", "--api-base", server.url)
    assert summary["llm"]["model"] == MODEL
    assert producers(tooldeps.load_graph("built"), "redeem", "voucher_id", "llm") == [
        "list_rewards"
    ]
    names = {name for request in server.requests for name in asked(request.user)}
    assert names.isdisjoint({"voucher_id", "fob_id"})


@pytest.mark.parametrize("version", ["latest", "20260101_00"])
def test_a_cached_snapshot_builds_with_no_key(release, version):
    graph = tooldeps.build(f"composio:forum@{version}")
    assert producers(graph, "FORUM_PIN_TOPIC", "topic_id") == ["FORUM_LIST_TOPICS"]


def test_the_config_directs_a_build(release):
    assert command("build")[0] == 0
    graph = tooldeps.load_graph("built")
    assert list(graph.nodes) == list(tooldeps.load_graph(ARTIFACTS).nodes)
    assert graph.tools["FORUM_PIN_TOPIC"].version == "20260101_00"
    assert producers(graph, "merge_ticket", "ticket_id") == ["read_inbox"]
    assert producers(graph, "snooze", "ref", "trace") == ["show_agenda"]
    assert producers(graph, "redeem", "voucher_id", "llm") == ["list_rewards"]


def test_the_config_directs_lint(release):
    linted = report("lint", ARTIFACTS)
    assert (linted["silenced"], linted["unusedIgnores"]) == (1, [])
    lacking = [each for each in linted["findings"] if each["code"] == "missing-lookup"]
    assert "merge_ticket" in {place["tool"] for each in lacking for place in each["places"]}


def test_the_golden_set_and_labels_give_the_same_reports(release):
    for line, seen in read_json(release / "seen/reports.json").items():
        assert losses(seen, report(*line.split(), "--graph", ARTIFACTS)) == [], line


@since("0.2.0")
def test_observations_give_their_edges(release):
    graph = tooldeps.build("desk.json", observed="../written/observed.json")
    link, *_ = graph.links_into("snooze", "ref")
    assert (link.producer, link.output_path) == ("show_agenda", "$.entries[*].ref")
    assert link.observed


@since("0.2.0")
def test_observations_lose_nothing_in_a_merge(release):
    report("observe", "desk.json", "--merge", "../written/observed.json", "--out", "merged.json")
    assert (
        losses(read_json(release / "written/observed.json"), read_json(Path("merged.json"))) == []
    )


@since("0.2.0")
def test_saved_mcp_lists_stand_in_for_their_server(release):
    lists = ("--mcp-lists", "../written/mcp-lists.json")
    summary = report("build", "mcp:shop=no-such-program", *lists, "--check")
    assert summary["toolsKept"] == len(tooldeps.load_graph("../written/shop").nodes)


@since("0.2.0")
def test_a_saved_guard_goes_on(release):
    saved = (release / "written/guard.json").read_text(encoding="utf-8")
    guard = tooldeps.Guard.restore(tooldeps.load_graph(ARTIFACTS), saved)
    guard.add(
        {"role": "tool", "tool_call_id": "c1", "content": '{"tickets": [{"id": "tk_72209"}]}'}
    )
    verdicts = {
        ticket: guard.check("merge_ticket", {"ticket_id": ticket}).values[0]
        for ticket in ("tk_30155", "tk_90417", "tk_51820", "tk_72209", "tk_66666")
    }
    assert {ticket: (each.origin, each.tool) for ticket, each in verdicts.items()} == {
        "tk_30155": ("user", ""),
        "tk_90417": ("result", "read_inbox"),
        "tk_51820": ("result", "create_ticket"),
        "tk_72209": ("result", "list_tickets"),
        "tk_66666": ("nowhere", ""),
    }
    assert guard.block_at == 0.75


@since("0.2.0")
def test_the_gateway_adds_to_its_log_with_the_same_keys(release):
    log = release / "written/gateway-log.jsonl"

    async def guess():
        async with over_stdio(release, config(release, shop=shop()), "--log", log) as client:
            await client.call_tool("cancel_order", {"order_id": "ord_00AA0a0"})

    asyncio.run(guess())
    old, new = map(json.loads, log.read_bytes().splitlines())
    assert losses({**old, "time": new["time"]}, new) == []
