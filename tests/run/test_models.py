"""Every path through a model, by way of litellm and a scripted server on loopback."""

import asyncio
import json
from typing import Literal

import pytest

import tooldeps
from support import watched_shop
from support.graphs import graph_of, source, user
from support.model_server import MODEL, Failure, ModelServer
from tooldeps import ModelClient, TooldepsError

REQUEST = "Hello! Find Ada, ship her bookcase order by van, and make me some tea"


def call(tool, words="Find Ada", after=(), **inputs):
    """A step of the outline, with what the model will say when asked for its inputs."""
    step = {"words": words, "task": f"{tool}: {words}", "kind": "call", "tool": tool}
    return {**step, "after": list(after), "inputs": [inputs]}


def from_step(number, each=False):
    return {"source": f"step {number}", "each": each}


def scripted(*replies):
    """Give `replies` in turn. Inputs are asked for side by side, so those go by their task."""
    remaining, forms = iter(replies), {}

    def respond(request):
        if request.system.startswith("Fill in"):
            return forms[request.user.rpartition("Task: ")[2]].pop(0)
        reply = next(remaining, Failure(400, "no reply is left"))
        for step in reply.get("steps", ()) if isinstance(reply, dict) else ():
            forms[step["task"]] = list(step.get("inputs", ()))
        return reply

    return ModelServer(respond)


FIND = call("find_customers", "Find Ada", name="Ada")
VANS = call("find_couriers", "by van", vehicle="van")
SHIP = call("ship_order", "ship her bookcase order")
ABSTAIN = {"value": None}


@pytest.fixture(scope="module")
def graph():
    return tooldeps.function_graph(watched_shop.shop)


def plan_with(graph, *replies, request=REQUEST, **options):
    with scripted(*replies) as server:
        model = ModelClient(MODEL, api_base=server.url)
        return asyncio.run(tooldeps.plan_request(graph, request, model=model, **options)), server


def test_a_request_becomes_marked_steps_and_the_graph_adds_the_lookup(graph):
    remark = {"words": "Hello!", "task": "", "kind": "remark"}
    tea = {"words": "make me some tea", "task": "Make tea", "kind": "unmatched", "tool": None}
    plan, _ = plan_with(graph, {"steps": [remark, FIND, VANS, SHIP, tea]})
    assert [(step.id, step.kind, step.inserted, step.parents) for step in plan.steps] == [
        ("remark", "remark", False, ()),
        ("find_customers", "call", False, ()),
        ("find_couriers", "call", False, ()),
        ("list_orders", "call", True, ("find_customers",)),
        ("ship_order", "call", False, ("list_orders", "find_couriers")),
        ("unmatched", "unmatched", False, ()),
    ]
    find = plan.steps[1]
    assert (find.words, find.task, find.arguments) == (
        "Find Ada",
        "find_customers: Find Ada",
        {"name": "Ada"},
    )
    assert plan.to_dict()["usage"] == {"calls": 4, "promptTokens": 400, "completionTokens": 40}


def test_the_model_sees_and_may_name_only_what_search_found():
    tools = {"list_drafts": {}, "delete_draft": {"draft_id": source("list_drafts")}}
    graph = graph_of(tools | {f"get_weather_{n}": {"city": user()} for n in range(30)})
    replies = [
        {"steps": [call(tool, "delete my draft")]} for tool in ("get_weather_29", "delete_draft")
    ]
    plan, server = plan_with(graph, *replies, request="delete my draft", k=2)
    assert "delete_draft" in server.requests[0].user
    assert "weather" not in json.dumps(server.requests[0].body)
    assert [step.tool for step in plan.steps] == ["list_drafts", "delete_draft"]


@pytest.mark.parametrize(
    ("faulty", "fault"),
    [
        ([call(None)], "step 1 has no tool"),
        ([call("drop_tables")], "Input should be"),
        ([call("list_orders", after=[2]), FIND], "step 1 is after a later step"),
        ([FIND, FIND], "step 2 repeats"),
        ([], "at least 1 item"),
    ],
)
def test_a_faulty_outline_goes_back_with_its_fault(graph, faulty, fault):
    plan, server = plan_with(graph, {"steps": faulty}, {"steps": [FIND]})
    assert fault in server.requests[1].messages[-1]["content"]
    assert (len(plan.steps), plan.usage.calls) == (1, 3)


@pytest.mark.parametrize(
    ("faulty", "fault"),
    [
        ({"town": "Leeds"}, "town: Extra inputs"),
        ({"vehicle": "boat"}, "'bicycle' or 'van'"),
        ({"seats": "two"}, 'must be of type "integer"'),
        ({"seats": from_step(1)}, "seats"),
        ({"extra": '{"$ask": "Your password?"}'}, "give a plain value"),
    ],
)
def test_faulty_inputs_go_back_with_their_fault(faulty, fault):
    def hire(vehicle: Literal["bicycle", "van"], seats: int, note: str = "", extra=None): ...

    step = {**call("hire", "hire"), "inputs": [faulty, {"vehicle": "van", "seats": 2, "note": ""}]}
    plan, server = plan_with(tooldeps.function_graph(hire), {"steps": [step]}, request="hire")
    assert fault in server.requests[2].messages[-1]["content"]
    assert plan.steps[0].arguments == {"vehicle": "van", "seats": 2}


def test_a_step_that_nobody_asked_for_is_sent_back_and_then_left_out(graph, caplog):
    outline = {"steps": [FIND, call("cancel_order", "Cancel an open ticket"), VANS]}
    plan, server = plan_with(graph, outline, outline)
    assert "does not say 'Cancel an open ticket'" in server.requests[1].messages[-1]["content"]
    assert [step.id for step in plan.steps] == ["find_customers", "find_couriers"]
    assert "left out a step" in caplog.text


def test_a_model_that_never_gets_it_right_is_an_error(graph):
    with pytest.raises(TooldepsError, match="no valid reply in 3 tries"):
        plan_with(graph, "Sure!", "Sure!", "Sure!")


@pytest.mark.parametrize(
    ("given", "kept"), [(501, True), ("501", True), (50, False), ("lamp", False), (None, False)]
)
def test_an_id_that_the_request_does_not_give_is_looked_up(graph, given, kept):
    reply = {"steps": [call("cancel_order", "cancel order", order_id=given)]}
    plan, _ = plan_with(graph, reply, request="cancel order 501, the lamp")
    looked_up = {"$from": "list_orders", "path": "$[*].id", "entity": "order", "key": "id"}
    assert plan.steps[-1].arguments["order_id"] == (501 if kept else looked_up)


@pytest.mark.parametrize(
    ("said", "kept"), [("#12", True), ("2024-12-05", False), ("12:30", False), ("v1.12", False)]
)
def test_a_part_of_a_date_a_time_or_a_version_is_no_id_that_was_given(said, kept):
    graph = graph_of({"list_drafts": {}, "delete_draft": {"draft_id": source("list_drafts")}})
    step = call("delete_draft", "delete the draft", draft_id="12")
    plan, _ = plan_with(graph, {"steps": [step]}, request=f"delete the draft {said}")
    assert (len(plan.steps) == 1) == kept


def test_a_step_is_bound_to_the_one_it_names_even_through_a_lookup(graph):
    grace = call("find_customers", "Grace", name="Grace")
    cancel = call("cancel_order", "cancel her orders", order_id=from_step(1, each=True))
    plan, _ = plan_with(
        graph, {"steps": [FIND, grace, cancel]}, request="Find Ada, Grace; cancel her orders"
    )
    assert plan.steps[-2].arguments["customer_id"]["$from"] == "find_customers"
    assert plan.steps[-1].fans_out_over == {"list_orders"}


def test_a_step_can_use_a_result_that_the_graph_has_no_link_from():
    note = source("list_notes", entity="note", key="id", output_path="$[*].id")
    graph = graph_of({"list_notes": {}, "create_note": {}, "pin_note": {"id": note}})
    steps = [call("create_note", "create a note"), call("pin_note", "pin it", id=from_step(1))]
    plan, _ = plan_with(graph, {"steps": steps}, request="create a note and pin it")
    made = {"$from": "create_note", "entity": "note", "key": "id"}
    assert [step.arguments for step in plan.steps] == [{}, {"id": made}]


class Session:
    def __init__(self, graph, server, **options):
        self.server = server
        self.model = ModelClient(MODEL, api_base=server.url)
        invoker = tooldeps.PythonInvoker(watched_shop.shop)
        self.runner = tooldeps.Runner(graph, invoker, model=self.model, **options)
        plan = asyncio.run(tooldeps.plan_request(graph, REQUEST, model=self.model))
        self.run = asyncio.run(self.runner.run(plan))

    def reply(self, text):
        self.run = asyncio.run(self.runner.resume(self.run.id, text))
        return self.run


@pytest.fixture
def start(graph):
    """Plan and start the request; `replies` are the model's after the plan."""
    servers = []

    def begin(*replies, **options):
        servers.append(scripted({"steps": [FIND, VANS, SHIP]}, *replies).__enter__())
        return Session(graph, servers[-1], **options)

    yield begin
    for server in servers:
        server.__exit__()


def orders():
    return {order.id: order.status for order in watched_shop.shop.list_orders(11)}


def test_the_model_chooses_among_real_matches_and_writes_the_answer(start):
    session = start({"value": 999}, {"value": 502}, {"answer": "It is on its way."}, yes=True)
    assert (session.run.status, session.run.answer) == ("success", "It is on its way.")
    assert orders() == {501: "open", 502: "shipped"}
    assert "oak bookcase" in session.server.requests[4].user
    assert '"shipped"' in session.server.requests[-1].user
    assert tooldeps.Runs().load(session.run.id).usage.prompt_tokens == 700


@pytest.mark.parametrize("reply", [ABSTAIN, Failure(401)])
def test_a_model_that_abstains_or_fails_leaves_the_choice_to_the_person(start, reply):
    session = start(reply, Failure(401), yes=True)
    assert session.run.questions[0].kind == "choice"
    assert session.reply(None).status == "human"
    run = session.reply("lamp")
    assert (run.status, run.answer, orders()[501]) == ("success", None, "shipped")


def answer(question, value):
    return {"intent": "answer", "answers": [{"question": question, "value": value}]}


def test_free_text_is_read_by_the_model_but_cannot_be_misread_as_approval(start):
    session = start(
        ABSTAIN, answer("q1", "502"), answer("q2", "yes"), answer("q2", "no"), {"answer": "x"}
    )
    assert session.reply("whichever is heavier").questions[0].kind == "approval"
    with pytest.raises(TooldepsError, match="yes or no"):
        session.reply("hmm, I am not so sure")
    assert session.reply("leave it be for now").status == "failed"
    assert orders() == {501: "open", 502: "open"}


def test_a_new_discussion_leaves_the_run_as_it_was(start):
    session = start(ABSTAIN, {"intent": "new_discussion"}, {"answer": "Done."}, yes=True)
    before = session.run.questions
    run = session.reply("What is the weather like?")
    assert (run.status, run.questions) == ("new_discussion", before)
    assert run.to_dict()["newDiscussion"] == "What is the weather like?"
    assert session.reply(None).status == "human"
    assert session.reply("502").status == "success"


def test_a_reply_revises_what_is_left_and_repeats_nothing(start):
    cancel = call("cancel_order", "cancel the lamp", order_id=from_step(3))
    again = {**FIND, "words": "find ada"}
    revisions = [{"steps": [again, cancel]}, {"steps": [cancel]}]
    session = start(ABSTAIN, {"intent": "revise"}, *revisions, {"value": 501}, {"answer": "Done."})
    run = session.reply("Actually, cancel the lamp instead")
    assert list(run.steps) == ["find_customers", "find_couriers", "list_orders", "cancel_order"]
    assert [question.step for question in run.questions] == ["cancel_order"]
    assert session.reply("yes").status == "success"
    assert orders() == {501: "cancelled", 502: "open"}
    assert all(state.calls[0].attempts == 1 for state in session.run.steps.values())


def test_a_reply_can_call_the_rest_off(start):
    session = start(
        ABSTAIN, {"intent": "revise"}, {"steps": []}, {"answer": "Called off."}, yes=True
    )
    run = session.reply("Forget about shipping it")
    assert (run.status, run.questions, run.answer) == ("success", [], "Called off.")
    assert orders() == {501: "open", 502: "open"}


def test_the_command_runs_a_request_from_start_to_answer(cli):
    script = [{"steps": [FIND, VANS, SHIP]}, {"value": "502"}, {"answer": "It is on its way."}]
    with scripted(*script) as server:
        model = ["--model", MODEL, "--api-base", server.url]
        result = cli("run", REQUEST, "--source", f"python:{watched_shop.__file__}", *model, "--yes")
    assert result.returncode == 0
    assert result.stdout.endswith(
        "It is on its way.\nModel calls: 6, with 600 prompt and 60 completion tokens.\n"
    )
    assert orders()[502] == "shipped"
