import asyncio
import json
import threading

import pytest

from support.catalogs import tool
from support.model_server import MODEL, Failure, ModelServer
from tooldeps.clients.chat_model import ModelClient
from tooldeps.errors import TooldepsError
from tooldeps.matchers.llm.ask import ModelMatcher
from tooldeps.matchers.llm.prompt import ABSTAIN
from tooldeps.matchers.llm.question import ModelQuestion
from tooldeps.matchers.llm.shortlist import RelatedTools
from tooldeps.sources import parse_catalog

PICK = {"producer": "scan"}


def questions(count, changed=None):
    shortlist = parse_catalog([tool("browse"), tool("scan")]).tools
    users = [
        tool(f"use_{n:02}", "handle", description="Reworded." if n == changed else "Vendor text.")
        for n in range(count)
    ]
    return [ModelQuestion(user, "handle", shortlist) for user in parse_catalog(users).tools]


def run(server, asked, *, model=MODEL, answers=None, concurrency=2, max_calls=None):
    client = server and ModelClient(model, api_base=server.url, max_calls=max_calls)
    matcher = ModelMatcher(client, answers=answers, concurrency=concurrency)
    evidence = matcher.ask(asked)
    matcher.save_answers()
    return evidence, matcher.report


def test_a_pick_becomes_evidence_and_an_abstention_does_not():
    with ModelServer([PICK, {"producer": ABSTAIN}]) as server:
        (evidence,), report = run(server, questions(2), concurrency=1)
    assert (evidence.producer, evidence.consumer, evidence.input) == ("scan", "use_00", "handle")
    assert (evidence.match_type, evidence.confidence) == ("llm", 0.75)
    assert server.requests[0].schema["properties"]["producer"]["enum"] == [
        "browse",
        "scan",
        ABSTAIN,
    ]
    assert "2 calls, 200 tokens in, 20 out" in report.summary()


def test_a_tool_off_the_short_list_is_never_accepted():
    with ModelServer(lambda _: {"producer": "invented"}) as server:
        evidence, report = run(server, questions(1))
    assert evidence == []
    assert "skipped 1 of 1" in report.warnings[0]


def test_an_update_pays_only_for_what_changed():
    with ModelServer(lambda r: PICK if "use_00" in r.user else {"producer": ABSTAIN}) as server:
        first, _ = run(server, questions(5))
        second, report = run(server, questions(5, changed=3))
        assert (report.cached, report.asked, len(server.requests)) == (4, 1, 6)
        assert first == second
        assert run(server, questions(5), model="openai/other")[1].asked == 5


def test_calls_run_side_by_side_under_the_cap():
    together = threading.Barrier(3)

    def in_threes(_):
        together.wait(60)
        return PICK

    with ModelServer(in_threes) as server:
        evidence, _ = run(server, questions(9), concurrency=3)
    assert (len(evidence), server.most_at_once) == (9, 3)


def test_a_capped_build_is_continued_by_the_next():
    with ModelServer(lambda _: PICK) as server:
        _, report = run(server, questions(5), max_calls=3)
        assert (len(server.requests), len(report.skipped)) == (3, 2)
        assert "cap of 3" in report.warnings[0]
        evidence, _ = run(server, questions(5), max_calls=3)
    assert (len(evidence), len(server.requests)) == (5, 5)


@pytest.mark.parametrize(("status", "calls"), [(401, 1), (400, 4)])
def test_a_failing_model_is_soon_left_alone_and_no_failure_is_cached(status, calls):
    with ModelServer(lambda _: Failure(status)) as server:
        evidence, report = run(server, questions(20), concurrency=1)
    assert (evidence, len(report.skipped), len(server.requests)) == ([], 20, calls)
    with ModelServer(lambda _: PICK) as server:
        assert len(run(server, questions(20))[0]) == 20


def test_answers_replay_with_no_model_unless_the_question_changed(tmp_path):
    path = tmp_path / "answers.jsonl"
    with ModelServer(lambda _: PICK) as server:
        asked, _ = run(server, questions(3), answers=path)
    assert "Vendor text" not in path.read_text()
    assert run(None, questions(3), answers=path)[0] == asked
    evidence, report = run(None, questions(3, changed=0), answers=path)
    assert (evidence, len(report.skipped)) == (asked[1:], 1)


def test_a_failed_run_loses_no_saved_answer(tmp_path):
    path = tmp_path / "answers.jsonl"
    with ModelServer([PICK, PICK, PICK, Failure(404)]) as server:
        run(server, questions(3), answers=path)
        before = path.read_bytes()
        assert run(server, questions(1), answers=path, model="openai/typo")[0] == []
    assert path.read_bytes() == before


def test_an_edited_answer_is_held_to_the_short_list(tmp_path):
    path = tmp_path / "answers.jsonl"
    with ModelServer([PICK]) as server:
        run(server, questions(1), answers=path)
    path.write_text(path.read_text().replace('"scan"', '"invented"'))
    assert run(None, questions(1), answers=path)[0] == []


@pytest.mark.parametrize(
    ("record", "cause"), [({"version": 2}, "Upgrade tooldeps"), ([], "not a model's answer")]
)
def test_a_bad_answers_file_is_explained(tmp_path, record, cause):
    (tmp_path / "answers.jsonl").write_text(json.dumps(record))
    with pytest.raises(TooldepsError, match=f"answers.jsonl: line 1: .*{cause}"):
        run(None, [], answers=tmp_path / "answers.jsonl")


def test_it_works_inside_a_running_event_loop():
    async def notebook(server):
        return run(server, questions(1))[0]

    with ModelServer([PICK]) as server:
        assert len(asyncio.run(notebook(server))) == 1


def test_related_tools_share_words_and_do_not_need_the_value_themselves():
    catalog = [
        tool("redeem", "voucher_id", description="Spends a member's reward."),
        tool("list_offers", description="Vouchers that are still open."),
        tool("list_members"),
        tool("get_voucher", "voucher_id"),
        tool("list_stores"),
    ]
    tools = {each.slug: each for each in parse_catalog(catalog).tools}
    ranked = RelatedTools(tools.values()).ranked(tools["redeem"], "voucher_id")
    assert ranked == ["list_offers", "list_members"]
