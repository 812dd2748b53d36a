import json
import xml.etree.ElementTree as ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st

from support.graphs import graph_of, source, user
from support.runs import found, plan_of, step
from tooldeps import Plan, TooldepsError, complete_plan, plan_tool
from tooldeps.graph.model import Ordering
from tooldeps.plans.checks import check_plan
from tooldeps.runs.draw import plan_dot, plan_mermaid, plan_page
from tooldeps.runs.show import plan_lines

RANGE = {
    "type": "object",
    "properties": {"sheet_id": {"type": "string"}, "row": {"type": "integer"}},
    "required": ["sheet_id", "row"],
}
LIST = {"type": "array", "items": {"type": "string"}}
TOOLS = {
    "find_people": {"org": user(), "name": user()},
    "list_orders": {"org": user(), "person_id": source("find_people", output_path="$[*].id")},
    "find_vans": {"name": user()},
    "create_order": {},
    "ship_order": {
        "org": user(),
        "order_id": source("list_orders", "create_order", entity="order", key="id"),
        "van_id": source("find_vans"),
        "tag_ids": source("list_tags", required=False, schema=LIST),
    },
    "rename_person": {"org": user(), "person_id": source("find_people"), "name": user()},
    "find_contacts": {"email": user()},
    "change_email": {"contact_id": source("find_contacts"), "email": user()},
    "create_contact": {"email": user()},
    "list_tags": {},
    "list_sheets": {},
    "clear_range": {"range": source("list_sheets", schema=RANGE, input_path="$.range.sheet_id")},
}
GRAPH = graph_of(TOOLS)


def arguments_of(plan):
    return {each.id: each.arguments for each in plan.steps}


def test_the_graph_inserts_lookups_and_binds_each_input():
    plan = plan_tool(GRAPH, "ship_order", arguments={"org": "acme", "find_people.name": "Ada"})
    assert [[each.id for each in layer] for layer in plan.layers()] in (
        [["find_people", "find_vans"], ["list_orders"], ["ship_order"]],
        [["find_vans", "find_people"], ["list_orders"], ["ship_order"]],
    )
    assert [each.inserted for each in plan.steps] == [True, True, True, False]
    assert arguments_of(plan) == {
        "find_people": {"org": "acme", "name": "Ada"},
        "find_vans": {"name": {"$ask": "What is name for find_vans, on the way to ship_order?"}},
        "list_orders": {"org": "acme", "person_id": {"$from": "find_people", "path": "$[*].id"}},
        "ship_order": {
            "org": "acme",
            "order_id": {"$from": "list_orders", "entity": "order", "key": "id"},
            "van_id": {"$from": "find_vans"},
        },
    }


def test_a_value_at_hand_needs_no_lookup():
    given = {"org": "acme", "person_id": "p1", "van_id": "v1"}
    plan = plan_tool(GRAPH, "ship_order", arguments=given)
    assert list(arguments_of(plan)) == ["list_orders", "ship_order"]
    assert plan.steps[0].arguments == {"org": "acme", "person_id": "p1"}


def test_scope_is_asked_for_once():
    plan = plan_tool(GRAPH, "ship_order")
    assert (
        len({each.arguments["org"]["$ask"] for each in plan.steps if "org" in each.arguments}) == 1
    )


@pytest.mark.parametrize(("tool", "name"), [("rename_person", "name"), ("change_email", "email")])
def test_a_new_value_is_not_used_to_look_up_the_old_record(tool, name):
    lookup, target = plan_tool(GRAPH, tool, arguments={name: "New"}).steps
    assert target.arguments[name] == "New"
    assert "$ask" in lookup.arguments[name]


def test_a_value_to_be_written_does_not_filter_the_lookup():
    label = {"label_id": source("list_labels")}
    optional = {"label_id": source("list_labels", required=False)}
    tools = {
        "list_labels": {},
        "list_notes": optional,
        "tag_note": {"id": source("list_notes"), **label},
    }
    plan = plan_tool(graph_of(tools), "tag_note", arguments={"label_id": "L1"})
    assert arguments_of(plan)["list_notes"] == {}


def test_each_fans_out_a_single_input_and_fills_a_list():
    target = plan_tool(GRAPH, "ship_order", each=["order_id", "tag_ids"]).steps[-1]
    many = {name: value.get("many") for name, value in target.arguments.items()}
    assert many == {"org": None, "order_id": "each", "van_id": None, "tag_ids": "all"}


def test_a_nested_input_is_bound_inside_its_object():
    sheet = {"$from": "list_sheets"}
    given = plan_tool(GRAPH, "clear_range", arguments={"range": {"row": 2}})
    assert given.steps[-1].arguments == {"range": {"row": 2, "sheet_id": sheet}}
    asked = plan_tool(GRAPH, "clear_range").steps[-1].arguments
    assert asked == {
        "range": {"sheet_id": sheet, "row": {"$ask": "What is range.row for clear_range?"}}
    }


def test_an_ordering_becomes_a_step_to_wait_for():
    ordering = Ordering("do_login", "list_tags", 0.85, "a session comes first")
    graph = graph_of({"do_login": {}, "list_tags": {}}, orderings=[ordering])
    assert [each.after for each in plan_tool(graph, "list_tags").steps] == [(), ("do_login",)]


def test_planning_needs_no_tools_json():
    assert len(plan_tool(graph_of(TOOLS, with_schemas=False), "ship_order").steps) == 4


@pytest.mark.parametrize(
    ("tool", "arguments", "message"),
    [
        ("ship_ordr", {}, "Did you mean 'ship_order'"),
        (
            "ship_order",
            {"ordr_id": "1"},
            "No step of this plan takes 'ordr_id'. Did you mean 'order_id'",
        ),
        ("ship_order", {"name": "Ada"}, "Several lookups take 'name'"),
        ("ship_order", {"org": 5}, 'org: 5 must be of type "string"'),
        ("ship_order", {"org": object()}, "arguments of ship_order are not valid"),
        ("ship_order", {"org": {"$from": "nowhere"}}, "'nowhere', which is no step"),
    ],
)
def test_a_bad_target_or_argument_is_refused(tool, arguments, message):
    with pytest.raises(TooldepsError, match=message):
        plan_tool(GRAPH, tool, arguments=arguments)


def test_a_written_plan_is_completed_from_its_own_reads():
    plan = plan_of(
        step("find_people", id="ada", org="o", name="Ada"), step("ship_order", org="o", van_id="v")
    )
    with pytest.raises(TooldepsError, match="ship_order lacks order_id"):
        check_plan(plan, GRAPH)
    whole = complete_plan(plan, GRAPH)
    assert [each.parents for each in whole.steps] == [(), ("ada",), ("list_orders",)]
    assert complete_plan(whole, GRAPH) == whole


@pytest.mark.parametrize(
    ("after", "parent"), [([], "list_orders"), (["create_order"], "create_order")]
)
def test_what_a_write_made_is_used_only_where_the_plan_says_so(after, parent):
    plan = plan_of(step("create_order"), step("ship_order", after=after))
    assert complete_plan(plan, GRAPH).steps[-1].arguments["order_id"]["$from"] == parent


def test_of_two_like_reads_the_one_not_yet_used_is_taken_and_else_neither():
    ada, bob = (step("find_people", id=name, org="o", name=name) for name in ("ada", "bob"))
    first, second = (step("list_orders", id=name, org="o") for name in ("first", "second"))
    in_turn = complete_plan(plan_of(ada, first, bob, second), GRAPH)
    assert [each.parents for each in in_turn.steps] == [(), ("ada",), (), ("bob",)]
    assert complete_plan(plan_of(ada, bob, first), GRAPH).steps[-1].parents == ("find_people",)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_plan_survives_saving_and_an_editor(tmp_path, encoding):
    plan = plan_tool(GRAPH, "ship_order", arguments={"org": "Zoë"})
    path = tmp_path / "plan.json"
    plan.save(path)
    assert json.loads(path.read_text("utf-8"))["formatVersion"] == 1
    path.write_text(path.read_text("utf-8"), encoding, newline="\r\n")
    assert Plan.load(path) == plan


def nested(depth):
    return [nested(depth - 1)] if depth else 1


@pytest.mark.parametrize(
    ("document", "message"),
    [
        ([], "not a plan"),
        ({"formatVersion": 2, "other": 1}, "version 2 is newer.*Upgrade"),
        ({"steps": []}, "steps: .*at least 1"),
        ({"steps": [step("a")], "sources": ["python:os"]}, "unknown key 'sources'"),
        ({"steps": [{"id": "a"}]}, r"steps\[0\]: a call has a tool"),
        ({"steps": [step("a"), step("a")]}, "two steps have the id 'a'"),
        ({"steps": [step("first"), step("b", after=["frist"])]}, "no step. Did you mean 'first'"),
        ({"steps": [step("a", after=["a"])]}, "cycle: a -> a"),
        ({"steps": [step("a", after=["b"]), step("b", x=[found("a")])]}, "cycle: a -> b -> a"),
        ({"steps": [step("a"), step("b", x=found("a", "id"))]}, "'id' is not a JSONPath"),
        ({"steps": [step("a"), step("b", x=found("a", mnay="each"))]}, "'mnay'. Did you mean"),
        ({"steps": [step("a", x=nested(70))]}, "nested more than 64"),
    ],
)
def test_a_bad_plan_is_refused_with_its_place(document, message):
    with pytest.raises(TooldepsError, match=f"^mine.json: .*{message}"):
        Plan.from_dict(document, name="mine.json")


KEYS = st.sampled_from(["$from", "$ask", "path", "many", "org", "range", "sheet_id", "van_id"])
VALUES = st.recursive(
    st.none() | st.integers() | st.sampled_from(["a", "b", "$", "each", ""]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(KEYS, inner, max_size=3),
)


@given(st.sampled_from(sorted(TOOLS)), st.dictionaries(KEYS, VALUES, max_size=2))
def test_any_written_plan_is_refused_or_comes_out_whole(tool, arguments):
    try:
        plan = complete_plan(
            plan_of(step("list_tags", id="a"), step(tool, id="b", **arguments)), GRAPH
        )
    except TooldepsError:
        return
    assert set(GRAPH.tools[tool].required) <= set(plan.steps[-1].arguments)
    assert Plan.from_dict(json.loads(plan.to_json())) == plan


def test_a_plan_shows_as_layers_and_as_diagrams():
    plan = plan_tool(GRAPH, "list_orders", arguments={"org": "acme", "name": "Ada"})
    assert plan_lines(plan, GRAPH) == [
        "Layer 1",
        "  find_people (added lookup)",
        "      Look up person_id for list_orders",
        '      org = "acme"',
        '      name = "Ada"',
        "Layer 2",
        "  list_orders",
        '      org = "acme"',
        "      person_id = <$[*].id from find_people>",
    ]
    assert '  s0 -->|"person_id"| s1' in plan_mermaid(plan, GRAPH).splitlines()
    assert '  s0 -> s1 [label="person_id"];' in plan_dot(plan, GRAPH).splitlines()


def test_markup_in_a_plan_stays_text():
    nasty = "\"]</title><script>'\x1b\n$title"
    hostile = {**step("find_vans", id=nasty, name=nasty), "task": nasty}
    plan = plan_of(hostile, step("list_tags", after=[nasty]), request=nasty)
    page = plan_page(plan, GRAPH)
    assert "<script" not in page
    drawing = ElementTree.fromstring(page[page.index("<svg") : page.index("</svg>") + 6])
    assert [each.tag for each in drawing] == ["path", "polygon", "text", "a", "a"]
    assert len(plan_mermaid(plan, GRAPH).splitlines()) == 4
    assert len(plan_dot(plan, GRAPH).splitlines()) == 6
    assert all(line.isprintable() for line in plan_lines(plan, GRAPH))
