"""Spending, caching, failing and replaying."""

import asyncio
import json
import re
import shutil
import threading
from pathlib import Path

import pytest

from support.catalogs import save, tool
from support.model_answers import answering, asked
from support.model_server import MODEL, Failure, ModelServer
from tooldeps.clients.chat_model import ModelClient
from tooldeps.errors import TooldepsError
from tooldeps.support.tokens import estimated_tokens

PICK = answering(handle="scan")
RELEASE = Path(__file__).parents[1] / "released/0.1.0"


def catalog(count, changed=None, scan="Looks around."):
    users = (
        tool(f"use_{n:02}", "handle", description="Reworded." if n == changed else "Vendor text.")
        for n in range(count)
    )
    return [tool("browse"), tool("scan", description=scan), *users]


def toolkits(folder, count):
    """Each takes a call of its own."""
    kits = ([tool(f"look_{n}"), tool(f"use_{n}", "thing_id")] for n in range(count))
    return [save(folder / f"kit{n}.json", tools) for n, tools in enumerate(kits)]


def first_tool(request):
    return answering(thing_id=re.search(r"look_\d+", request.user)[0])(request)


def picks(result):
    links = result.graph.links
    said = (e for e in links if "llm" in (each.match_type for each in (e, *e.support)))
    return [(link.producer, link.consumer) for link in said]


def test_one_answer_covers_every_input_of_its_kind(build):
    with ModelServer(PICK) as server:
        result = build(catalog(2), server)
    assert picks(result) == [("scan", "use_00"), ("scan", "use_01")]
    assert "1 calls, 100 tokens in, 10 out" in result.model.summary()


def test_an_invented_tool_costs_only_its_own_input(build):
    tools = [*catalog(0), tool("use", "handle", "voucher")]
    with ModelServer(answering(handle="scan", voucher="invented")) as server:
        result = build(tools, server)
    assert picks(result) == [("scan", "use")]
    assert "no tool is named 'invented'" in server.requests[1].messages[-1]["content"]
    assert "skipped 1 of 2" in result.warnings[-1]


def test_the_cost_is_said_before_the_first_call(build, caplog):
    said = []

    def noting(request):
        said.append(caplog.text)
        return PICK(request)

    with ModelServer(noting) as server:
        estimate = build(catalog(3), server).model.estimate
        assert f"Asking {MODEL} about 3 inputs takes 1 call" in said[0]
        assert estimate.tokens_in > estimated_tokens(server.requests[0].user)
        caplog.clear()
        assert build(catalog(3), server).model.estimate is None
        assert "Asking" not in caplog.text


def test_a_cap_of_nothing_gives_the_price_with_no_key(cli, tmp_path):
    path = save(tmp_path / "tools.json", catalog(3))
    result = cli("build", path, "--llm", "openai/gpt-4o", "--max-calls", 0, "--json")
    report = json.loads(result.stdout)["llm"]
    assert (report["calls"], report["estimate"]["calls"]) == (0, 1)
    assert 0 < report["estimate"]["dollars"] < 0.05
    assert "at list price" in result.stderr


def test_an_unknown_model_or_a_server_of_ones_own_has_no_price():
    assert ModelClient(MODEL).list_price(1000, 1000) is None
    assert ModelClient("openai/gpt-4o", api_base="http://127.0.0.1").list_price(1, 1) is None


def test_an_update_pays_only_for_what_changed(build):
    with ModelServer(PICK) as server:
        first = build(catalog(5), server)
        second = build(catalog(5, changed=3), server)
        assert (second.model.cached, second.model.asked, len(server.requests)) == (4, 1, 2)
        assert picks(first) == picks(second)
        assert build(catalog(5), server, model="openai/other").model.asked == 5
        assert build(catalog(5), server, model=MODEL).model.asked == 0
        assert build(catalog(5, scan="Reworded."), server).model.asked == 5


def test_a_new_tool_reopens_an_abstention_but_not_a_pick(build):
    tools = [*catalog(0), tool("use", "handle", "voucher")]
    with ModelServer(PICK) as server:
        build(tools, server)
        build([*tools, tool("survey")], server)
    assert [*asked(server.requests[1].user)] == ["voucher"]


def test_calls_run_side_by_side_under_the_cap(build, tmp_path):
    together = threading.Barrier(3)

    def in_threes(request):
        together.wait(60)
        return first_tool(request)

    with ModelServer(in_threes) as server:
        result = build(toolkits(tmp_path, 9), server, concurrency=3)
    assert (len(picks(result)), server.most_at_once) == (9, 3)


def test_a_capped_build_is_continued_by_the_next(build, tmp_path):
    with ModelServer(first_tool) as server:
        report = build(toolkits(tmp_path, 5), server, max_calls=3).model
        assert (len(server.requests), len(report.skipped)) == (3, 2)
        assert "cap of 3" in report.warnings[0]
        result = build(toolkits(tmp_path, 5), server, max_calls=3)
    assert (len(picks(result)), len(server.requests)) == (5, 5)


@pytest.mark.parametrize(("status", "calls"), [(401, 1), (400, 4)])
def test_a_failing_model_is_soon_left_alone_and_no_failure_is_cached(
    build, tmp_path, status, calls
):
    with ModelServer(lambda _: Failure(status)) as server:
        result = build(toolkits(tmp_path, 8), server, concurrency=1)
    assert (picks(result), len(result.model.skipped), len(server.requests)) == ([], 8, calls)
    with ModelServer(first_tool) as server:
        assert len(picks(build(toolkits(tmp_path, 8), server))) == 8


def test_answers_replay_with_no_model_unless_the_question_changed(build, tmp_path):
    path = tmp_path / "answers.jsonl"
    with ModelServer(PICK) as server:
        first = build(catalog(3), server, answers=path)
    assert "Vendor text" not in path.read_text()
    assert build(catalog(3), answers=path).graph.links == first.graph.links
    result = build(catalog(3, changed=0), answers=path)
    assert (picks(result), result.model.open) == (picks(first)[1:], 1)


def test_a_failed_run_loses_no_saved_answer(build, tmp_path):
    path = tmp_path / "answers.jsonl"
    with ModelServer(PICK) as server:
        build(catalog(3), server, answers=path)
    before = path.read_bytes()
    with ModelServer(lambda _: Failure(404)) as server:
        assert picks(build(catalog(1), server, answers=path, model="openai/typo")) == []
    assert path.read_bytes() == before


def test_an_edited_answer_is_held_to_the_catalog(build, tmp_path):
    path = tmp_path / "answers.jsonl"
    with ModelServer(PICK) as server:
        build(catalog(1), server, answers=path)
    path.write_text(path.read_text().replace('"scan"', '"invented"'))
    assert picks(build(catalog(1), answers=path)) == []


@pytest.mark.parametrize(
    ("record", "cause"), [({"version": 4}, "Upgrade tooldeps"), ([], "not a model's answer")]
)
def test_a_bad_answers_file_is_explained(build, tmp_path, record, cause):
    (tmp_path / "answers.jsonl").write_text(json.dumps(record))
    with pytest.raises(TooldepsError, match=f"answers.jsonl: line 1: .*{cause}"):
        build(catalog(1), answers=tmp_path / "answers.jsonl")


def test_it_works_inside_a_running_event_loop(build):
    async def notebook(server):
        return build(catalog(1), server)

    with ModelServer(PICK) as server:
        assert len(picks(asyncio.run(notebook(server)))) == 1


@pytest.fixture
def desk():
    return json.loads((RELEASE / "given/desk.json").read_bytes())["tools"]


@pytest.fixture
def first_answers(tmp_path):
    return Path(shutil.copy(RELEASE / "written/answers.jsonl", tmp_path))


def test_answers_of_version_1_hold_by_name_and_are_converted(build, desk, first_answers):
    assert picks(build(desk, answers=first_answers)) == [("list_rewards", "redeem")]
    without = [each for each in desk if each["name"] != "list_rewards"]
    assert picks(build(without, answers=first_answers)) == []
    with ModelServer(answering()) as server:
        build(desk, server, answers=first_answers)
    assert not [each for each in server.requests if "voucher_id" in asked(each.user)]
    saved = [json.loads(line) for line in first_answers.read_text().splitlines()]
    assert 1 not in {each["version"] for each in saved}
    assert "void_invoice" in {each["tool"] for each in saved}  # of a catalog that was not built
    assert picks(build(desk, answers=first_answers)) == [("list_rewards", "redeem")]
