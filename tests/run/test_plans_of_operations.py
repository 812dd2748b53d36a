"""Plans and approval on tools that do several jobs."""

import asyncio

import pytest

from support.kilns import WRAPPED, pottery
from support.runs import plan_of, step
from tooldeps import Outcome, Runner, Tool, complete_plan, plan_tool
from tooldeps.plans.places import missing_in
from tooldeps.runs.show import step_title

GRAPH = pottery()


def run(plan, graph=GRAPH, **options):
    made = []

    async def invoke(call):
        made.append(call.arguments)
        return Outcome(result=[{"id": "f7"}])

    return asyncio.run(Runner(graph, invoke, **options).run(plan)), made


def firing(action):
    return plan_tool(GRAPH, "manage_firing", arguments={"action": action, "studio": "east"})


def test_a_tool_looks_up_its_own_id_and_only_the_write_waits_for_approval():
    plan = firing("cancel")
    assert ["needs approval" in step_title(each, GRAPH) for each in plan.steps] == [False, True]
    waiting, made = run(plan)
    assert made == [{"action": "list", "studio": "east"}]
    [question] = waiting.questions
    assert (question.kind, "It deletes" in question.text) == ("approval", True)
    assert run(plan, yes=True)[1][1] == {"action": "cancel", "studio": "east", "firing_id": "f7"}


def test_an_operation_that_reads_needs_no_approval():
    done, made = run(firing("status"))
    assert (done.status, [each["action"] for each in made]) == ("success", ["list", "status"])


def test_an_operation_that_the_graph_does_not_know_needs_approval():
    waiting, made = run(firing("purge"))
    assert ([each.kind for each in waiting.questions], made) == (["approval"], [])


def test_the_action_picks_the_lookups():
    assert [each.tool for each in firing("start").steps] == ["list_kilns", "manage_firing"]
    assert len(firing("list").steps) == 1


def test_a_lookup_keeps_its_own_action():
    plan = plan_tool(GRAPH, "inspect", arguments={"action": "firing", "studio": "east"})
    assert plan.steps[0].arguments == {"action": "list", "studio": "east"}


def test_an_id_whose_kind_depends_on_an_open_action_is_asked_for():
    [only] = plan_tool(GRAPH, "inspect").steps
    assert [list(value) for value in only.arguments.values()] == [["$ask"], ["$ask"]]


@pytest.mark.parametrize(("earlier", "steps"), [("list", 2), ("status", 3)])
def test_an_earlier_step_stands_in_only_for_its_own_operation(earlier, steps):
    written = plan_of(
        step("manage_firing", id="first", action=earlier, studio="east", firing_id="f1"),
        step("manage_firing", id="second", action="cancel", studio="east"),
    )
    plan = complete_plan(written, GRAPH)
    assert len(plan.steps) == steps
    assert plan.steps[-1].arguments["firing_id"]["$from"] == plan.steps[-2].id
    assert complete_plan(plan, GRAPH) == plan


def test_the_selector_says_which_form_of_a_union_must_be_filled():
    def form(value, *needed):
        fields = {"op": {"const": value}} | {name: {} for name in needed}
        return {"type": "object", "properties": fields, "required": list(fields)}

    union = {"anyOf": [form("list"), form("rename", "label")]}
    tool = Tool(
        "shelves", "shelves", "kit", "mcp", {"properties": {"request": union}, "required": []}
    )
    assert missing_in(tool, {"request": {"op": "rename"}}) == [("request", "label")]
    assert missing_in(tool, {"request": {"op": "list"}}) == []


def test_an_id_goes_inside_the_wrapper_beside_the_selector():
    plan = plan_tool(WRAPPED, "shelves", arguments={"request": {"op": "clear"}})
    assert run(plan, WRAPPED, yes=True)[1] == [
        {"request": {"op": "list"}},
        {"request": {"op": "clear", "shelfId": "f7"}},
    ]
    given = {"request": {"op": "clear", "shelfId": "s1"}}
    assert len(plan_tool(WRAPPED, "shelves", arguments=given).steps) == 1
