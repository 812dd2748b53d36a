import asyncio
from dataclasses import dataclass

import pytest

from support.runs import Bench, statuses, step
from tooldeps import Call, Outcome, TooldepsError
from tooldeps.invokers.router import ROUTES, open_router
from tooldeps.invokers.seam import Route, Wiring
from tooldeps.invokers.wrappers import guarded
from tooldeps.sources import parse_catalog

READ, WRITE = parse_catalog(
    [{"name": name, "inputSchema": {"type": "object"}} for name in ("read", "write")], "kit"
).tools


@dataclass
class Answer:
    ok: bool
    error: str


@pytest.mark.parametrize(
    ("result", "status"),
    [
        ({"ok": False, "error": "denied"}, "failed"),
        ('{"error": "denied"}', "failed"),
        (Answer(False, "denied"), "failed"),
        ({"id": "job_1", "status": "error"}, "success"),
        ("Error closing the till", "human"),
    ],
)
def test_a_refusal_in_the_body_fails_the_step_and_stops_what_follows(result, status):
    def close():
        return result

    def notify():
        return "sent"

    bench = Bench(close, notify, yes=True)
    run = bench.run(step("close"), step("notify", after=["close"]))
    assert statuses(run)["close"] == status
    assert ("denied" in run.steps["close"].message) == (status == "failed")
    assert bool(bench.calls_of("notify")) == (status == "success")


def through_guarded(outcome):
    async def invoke(call):
        return outcome

    return asyncio.run(guarded(invoke, 5)(Call(READ, {})))


def test_a_stated_status_stands():
    assert through_guarded(Outcome(status="success", result={"ok": False})).status == "success"


def test_only_a_question_keeps_the_token_in_its_link():
    link = "https://example.org/consent?token=abc"
    assert through_guarded(Outcome(status="human", message=link)).message == link
    assert "abc" not in through_guarded(Outcome(status="error", message=link)).message


def test_one_line_of_the_table_adds_an_invoker(monkeypatch):
    async def echo(call):
        return Outcome(result=call.arguments)

    route = Route(lambda tool: echo if tool is READ else None, lambda tool: "Give a base URL.")
    monkeypatch.setitem(ROUTES, READ.source, lambda wiring: route)

    async def call(tool):
        async with open_router(Wiring([], [tool])) as invoker:
            return await invoker(Call(tool, {"a": 1}))

    assert asyncio.run(call(READ)).result == {"a": 1}
    with pytest.raises(TooldepsError, match=r"Nothing can call write\. Give a base URL"):
        asyncio.run(call(WRITE))
