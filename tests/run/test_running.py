import asyncio
import sqlite3
import threading

import pytest

from support.runs import Bench, found, plan_of, statuses, step
from tooldeps import Outcome, Runner, Runs, TooldepsError, ToolError, ask_person


def list_orders():
    return [{"id": 7, "item": "desk lamp"}, {"id": 1, "item": "oak desk"}]


def get_one():
    return {"id": 3}


def cancel(order_id: int):
    return f"cancelled {order_id}"


def get_echo(value):
    return value


def test_a_step_starts_when_its_own_inputs_are_ready_not_when_its_layer_is():
    second_layer_ran = threading.Event()

    def get_slow():
        return second_layer_ran.wait(30)

    def get_next(value):
        second_layer_ran.set()

    bench = Bench(get_slow, get_one, get_next)
    run = bench.run(
        step("get_slow"), step("get_one"), step("get_next", value=found("get_one", "$"))
    )
    assert run.results["get_slow"] is True


@pytest.mark.parametrize("cap", [1, 3, 40])
def test_the_concurrency_cap_is_reached_and_kept(cap):
    everyone = threading.Barrier(cap, timeout=30)
    active, most = set(), []

    def get_wait(n: int):
        active.add(n)
        most.append(len(active))
        everyone.wait()
        active.remove(n)

    steps = [step("get_wait", id=f"s{n}", n=n) for n in range(2 * cap)]
    assert Bench(get_wait).run(*steps, concurrency=cap).status == "success"
    assert max(most) == cap


def test_a_failure_stops_only_its_dependents():
    def get_broken():
        raise KeyError("oops")

    bench = Bench(get_broken, get_one, get_echo)
    run = bench.run(
        step("get_broken"),
        step("get_echo", id="child", value=found("get_broken", "$")),
        step("get_echo", id="grandchild", value=1, after=["child"]),
        step("get_one"),
    )
    assert statuses(run) == {
        "get_broken": "error",
        "child": "pending",
        "grandchild": "pending",
        "get_one": "success",
    }
    assert run.status == "partial"
    messages = {each["id"]: each["message"] for each in run.to_dict()["steps"]}
    assert messages["get_broken"] == "KeyError: 'oops'"
    assert messages["child"] == messages["grandchild"] == "stopped by get_broken"
    assert not bench.calls_of("get_echo")


@pytest.mark.parametrize(
    ("raised", "status"),
    [
        (ToolError("sold out"), "failed"),
        (ToolError("half sent", partial=[1]), "partial"),
        (ValueError("bug"), "error"),
        (SystemExit(3), "error"),
        (StopIteration(), "error"),
        (asyncio.CancelledError(), "human"),
    ],
    ids=repr,
)
def test_how_a_tool_ends_is_how_the_run_ends_whatever_its_lookups_did(raised, status):
    def send(value):
        raise raised

    bench = Bench(get_one, send, yes=True)
    assert bench.run(step("get_one"), step("send", value=found("get_one", "$.id"))).status == status


def test_remarks_are_kept_and_an_unmatched_task_is_not_success():
    remark = {"id": "hi", "kind": "remark", "words": "Hello"}
    unmatched = {"id": "tea", "kind": "unmatched", "words": "make tea"}
    bench = Bench(get_one)
    assert bench.run(remark, step("get_one")).status == "success"
    assert bench.run(remark, step("get_one"), unmatched).status == "partial"
    assert bench.run(remark, unmatched).status == "failed"


def test_several_matches_are_a_question_and_never_the_first():
    bench = Bench(list_orders, cancel, yes=True)
    run = bench.run(step("list_orders"), step("cancel", order_id=found("list_orders", "$[*].id")))
    assert (run.status, bench.calls_of("cancel")) == ("human", [])
    options = [(option.value, option.label) for option in run.questions[0].options]
    assert options == [(7, "item: desk lamp"), (1, "item: oak desk")]
    for reply, fault in [
        ("desk", "several options"),
        ("2", "no option"),
        ("not the lamp", "no op"),
    ]:
        with pytest.raises(TooldepsError, match=fault):
            bench.resume(run, reply)
    assert bench.resume(run, "1").results["cancel"] == "cancelled 1"
    assert len(bench.calls_of("list_orders")) == 1


@pytest.mark.parametrize(
    ("reply", "calls"),
    [(7, [7]), ("The Lamp, please", [7]), ("other: 99", [99]), ("none of them", [])],
)
def test_a_choice_by_value_by_words_or_not_at_all(reply, calls):
    bench = Bench(list_orders, cancel, yes=True)
    run = bench.run(step("list_orders"), step("cancel", order_id=found("list_orders", "$[*].id")))
    assert bench.resume(run, reply).status == ("success" if calls else "failed")
    assert [each["order_id"] for each in bench.calls_of("cancel")] == calls


def test_no_match_fails_the_step():
    bench = Bench(get_echo, cancel, yes=True)
    run = bench.run(step("get_echo", value=[]), step("cancel", order_id=found("get_echo")))
    assert (run.status, run.steps["cancel"].message) == ("failed", "get_echo found no order_id")


def test_a_value_that_cannot_be_found_in_prose_is_asked_for():
    bench = Bench(get_echo, cancel, yes=True)
    source = found("get_echo", entity="order", key="id")
    run = bench.run(step("get_echo", value="Made order 12"), step("cancel", order_id=source))
    assert "Made order 12" in run.questions[0].text
    assert bench.resume(run, "12").results["cancel"] == "cancelled 12"


def test_fan_out_and_all():
    bench = Bench(list_orders, cancel, get_echo, yes=True)
    run = bench.run(
        step("list_orders"),
        step("cancel", order_id=found("list_orders", "$[*].id", many="each")),
        step("get_echo", value={"done": found("cancel", "$", many="all")}),
    )
    assert run.results["cancel"] == ["cancelled 7", "cancelled 1"]
    assert run.results["get_echo"] == {"done": ["cancelled 7", "cancelled 1"]}


def test_fan_out_has_a_limit():
    bench = Bench(get_echo, cancel, yes=True)
    each = found("get_echo", "$[*]", many="each")
    run = bench.run(step("get_echo", value=list(range(1001))), step("cancel", order_id=each))
    assert "more than 1000 calls" in run.steps["cancel"].message
    assert not bench.calls_of("cancel")


def list_repos():
    return [{"name": "a", "owner": "x"}, {"name": "b", "owner": "x"}, {"name": "c", "owner": "y"}]


def list_issues(repo: str):
    return [{"number": number} for number in {"a": [1, 2], "b": [], "c": [1]}[repo]]


def close(owner: str, repo: str, number: int): ...


def issue_steps(many):
    repo = found("list_repos", "$[*].name", many=many)
    number = found("list_issues", "$[*].number", many=many)
    owner = found("list_repos", "$[*].owner")
    return (
        step("list_repos"),
        step("list_issues", repo=repo),
        step("close", owner=owner, repo=repo, number=number),
    )


def test_values_of_one_record_stay_together_through_a_fan_out():
    bench = Bench(list_repos, list_issues, close, yes=True)
    assert bench.run(*issue_steps("each")).status == "success"
    calls = sorted(tuple(each.values()) for each in bench.calls_of("close"))
    assert calls == [("x", "a", 1), ("x", "a", 2), ("y", "c", 1)]


def test_one_choice_settles_the_rest_of_its_record():
    bench = Bench(list_repos, list_issues, close, yes=True)
    assert bench.resume(bench.run(*issue_steps("choose")), "c").status == "success"
    assert bench.calls_of("close") == [{"owner": "y", "repo": "c", "number": 1}]


def test_two_roles_for_one_kind_of_value_are_chosen_apart():
    def merge(source: int, target: int):
        return source, target

    bench = Bench(list_orders, merge, yes=True)
    lamp = found("list_orders", "$[?@.item == 'desk lamp'].id")
    run = bench.run(
        step("list_orders"), step("merge", source=lamp, target=found("list_orders", "$[*].id"))
    )
    assert bench.resume(run, "oak").results["merge"] == [7, 1]


def test_part_of_a_result_feeds_a_fan_out_alone_and_a_retry_adds_the_rest():
    down = {1}

    def copy(order_id: int):
        if order_id in down:
            raise ToolError("try later")
        return order_id

    def wipe(): ...

    bench = Bench(list_orders, copy, cancel, wipe, yes=True)
    run = bench.run(
        step("list_orders"),
        step("copy", order_id=found("list_orders", "$[*].id", many="each")),
        step("cancel", order_id=found("copy", "$", many="each")),
        step("wipe", after=["copy"]),
    )
    assert [statuses(run)[name] for name in ("copy", "cancel", "wipe")] == [
        "partial",
        "success",
        "pending",
    ]
    assert bench.resume(run).status == "partial"
    down.clear()
    assert bench.resume(run, retry=True).status == "success"
    assert sorted(each["order_id"] for each in bench.calls_of("copy")) == [1, 1, 7]
    assert bench.calls_of("cancel") == [{"order_id": 7}, {"order_id": 1}]


def test_a_found_value_is_fitted_to_its_input_or_else_not_sent():
    def tag(names: list[str], count: int):
        return names, count

    bench = Bench(get_echo, tag, yes=True)
    arguments = {"names": found("get_echo", "$.a"), "count": found("get_echo", "$.b")}
    run = bench.run(step("get_echo", value={"a": 5, "b": "6"}), step("tag", **arguments))
    assert bench.calls_of("tag") == [{"names": ["5"], "count": 6}]
    run = bench.run(step("get_echo", value={"a": 5, "b": "six"}), step("tag", **arguments))
    assert run.steps["tag"].message == 'not called: count must be of type "integer"'
    assert len(bench.calls_of("tag")) == 1


def test_a_write_waits_for_approval_while_reads_go_on():
    bench = Bench(cancel, get_one)
    run = bench.run(step("cancel", order_id=4), step("get_one"))
    assert statuses(run) == {"cancel": "human", "get_one": "success"}
    assert "cancel(order_id=4)" in run.questions[0].text
    assert bench.resume(run).questions == run.questions
    for unclear in ["yes, but tomorrow", "ok?", "yes no", "please"]:
        with pytest.raises(TooldepsError, match="yes or no"):
            bench.resume(run, unclear)
    assert not bench.calls_of("cancel")
    assert bench.resume(run, "Yes, go ahead!").status == "success"
    assert bench.resume(run).status == "success"
    assert len(bench.calls_of("cancel")) == 1


@pytest.mark.parametrize("refusal", ["no", False, "No, don't do it", "do not"])
def test_a_refused_write_is_not_made_even_with_yes(refusal):
    bench = Bench(cancel)
    run = bench.resume(bench.run(step("cancel", order_id=4)), refusal, yes=True)
    assert (run.status, bench.calls) == ("failed", [])
    assert bench.resume(run, retry=True).questions[0].kind == "approval"


def test_questions_are_asked_together_shared_and_checked():
    bench = Bench(cancel, get_echo, yes=True)
    which = {"$ask": "Which order?"}
    run = bench.run(
        step("cancel", order_id=which), step("get_echo", value=[which, {"$ask": "Why?"}])
    )
    assert [(each.id, each.text) for each in run.questions] == [
        ("q1", "Which order?"),
        ("q2", "Why?"),
    ]
    with pytest.raises(TooldepsError, match="must be of type"):
        bench.resume(run, answers={"q2": "late", "q1": "soon"})
    with pytest.raises(TooldepsError, match=r"no open question 'q3'. Open: q1, q2"):
        bench.resume(run, answers={"q3": 1})
    run = bench.resume(run, "late", answers={"q1": "4"})
    assert run.results == {"cancel": "cancelled 4", "get_echo": [4, "late"]}


def test_a_tool_can_ask_a_person_more_than_once():
    async def order():
        try:
            return ask_person("Which colour?"), ask_person("How many?", reply_type=int)
        except Exception:
            return "swallowed"

    bench = Bench(order, yes=True)
    run = bench.run(step("order"))
    assert (run.status, run.questions[0].text) == ("human", "Which colour?")
    assert bench.resume(run).status == "human"
    assert len(bench.calls) == 1
    assert bench.resume(run, "dark red").questions[0].text == "How many?"
    assert bench.resume(run, "3").results == {"order": ["dark red", 3]}


def test_asking_outside_a_run_is_an_error():
    with pytest.raises(TooldepsError, match="only in a tool"):
        ask_person("Anyone?")


def test_a_read_that_times_out_is_an_error():
    release = threading.Event()

    def get_stuck():
        release.wait(30)

    run = Bench(get_stuck).run(step("get_stuck"), timeout=0.05)
    release.set()
    assert (run.status, run.steps["get_stuck"].message) == ("error", "no reply within 0.05 s")


@pytest.mark.parametrize(
    ("verdict", "status", "calls"),
    [("done", "success", 1), ("skip", "failed", 1), ("retry", "human", 2)],
)
def test_a_write_that_times_out_is_put_to_the_person(verdict, status, calls):
    async def pay():
        await asyncio.sleep(30)

    bench = Bench(pay, yes=True, timeout=0.05)
    run = bench.resume(bench.run(step("pay")), retry=True)
    assert (run.questions[0].kind, len(bench.calls)) == ("uncertain", 1)
    with pytest.raises(TooldepsError, match="done, retry, skip"):
        bench.resume(run, "yes")
    assert (bench.resume(run, verdict).status, len(bench.calls)) == (status, calls)


def test_the_result_of_a_confirmed_write_is_asked_for():
    def create():
        raise ConnectionResetError

    bench = Bench(create, cancel, yes=True)
    run = bench.run(step("create"), step("cancel", order_id=found("create", "$.id")))
    assert bench.resume(run, "done").questions[0].kind == "value"
    assert bench.resume(run, 9).results["cancel"] == "cancelled 9"


def test_a_stopped_run_leaves_its_write_uncertain():
    started = asyncio.Event()

    async def pay():
        started.set()
        await asyncio.sleep(30)

    async def interrupt():
        task = asyncio.create_task(bench.runner().run(plan_of(step("pay")), run_id="stopped"))
        await started.wait()
        task.cancel()
        with pytest.raises(asyncio.CancelledError):
            await task

    bench = Bench(pay, yes=True)
    asyncio.run(interrupt())
    assert bench.resume(Runs().load("stopped")).questions[0].kind == "uncertain"


def test_an_object_with_its_own_sqlite_connection_is_called_on_its_thread():
    class Notes:
        def __init__(self):
            self.database = sqlite3.connect(":memory:")

        def get_answer(self):
            return self.database.execute("SELECT 42").fetchone()

    notes = Notes()
    assert Bench(notes).run(step("get_answer")).results == {"get_answer": [42]}
    notes.database.close()


def test_rows_objects_and_generators_become_json():
    class Plain:
        def __init__(self):
            self.id, self._secret = 2, "x"

    def list_things():
        database = sqlite3.connect(":memory:")
        database.row_factory = sqlite3.Row
        yield database.execute("SELECT 1 AS id").fetchone()
        yield from [Plain(), {float("nan")}]
        database.close()

    run = Bench(list_things).run(step("list_things"))
    assert run.results["list_things"] == [{"id": 1}, {"id": 2}, [None]]


def test_a_write_whose_result_cannot_be_kept_still_counts_as_done():
    def make():
        loop = []
        loop.append(loop)
        return loop

    run = Bench(make, yes=True).run(step("make"))
    assert run.status == "success"
    assert "could not be kept" in run.steps["make"].message


def test_a_key_in_an_error_stays_out_of_the_journal(monkeypatch):
    monkeypatch.setenv("SHOP_API_KEY", "hunter2-hunter2")

    def get_page():
        raise ValueError("401 for /page?key=hunter2-hunter2")

    run = Bench(get_page).run(step("get_page"))
    assert run.steps["get_page"].message == "ValueError: 401 for /page?key=$SHOP_API_KEY"
    assert "hunter2" not in (Runs().folder / f"{run.id}.jsonl").read_text()


def test_any_async_function_is_an_invoker_and_is_journalled_first():
    async def invoker(call):
        (run_id,) = Runs().ids()
        return Outcome(result=[call.arguments, Runs().load(run_id).status])

    runner = Runner(Bench(get_echo).graph, invoker)
    run = asyncio.run(runner.run(plan_of(step("get_echo", value=1))))
    assert run.results == {"get_echo": [{"value": 1}, "pending"]}
    assert Runs().load(run.id).to_dict() == run.to_dict()


def test_nothing_runs_if_one_step_cannot():
    bench = Bench(get_one, cancel, yes=True)
    with pytest.raises(TooldepsError, match=r"no tool is named 'cancle'. Did you mean 'cancel'"):
        bench.run(step("get_one"), step("cancle"))
    assert (bench.calls, Runs().ids()) == ([], [])
