"""Reading a tool with a selector as several tools."""

import pytest

from support.catalogs import text, tool
from tooldeps.inference.actions.habits import Habits
from tooldeps.inference.actions.operations import operations_of
from tooldeps.schemas.shapes import Shapes
from tooldeps.sources.load import parse_catalog


def switched(name, selector, schema, description="", **inputs):
    made = tool(name, selector, description=description, **inputs)
    made["inputSchema"]["properties"][selector] = schema
    return made


def variants(definition):
    [read] = parse_catalog({"tools": [definition]}).tools
    return operations_of(read, Shapes(read.definitions), Habits.of([read]))


def jobs(definition):
    return {next(iter(each.arguments.values())): each.tool for each in variants(definition)}


def test_each_value_is_a_tool_with_its_own_name_effect_and_needs():
    found = variants(
        switched("manage_kiln", "action", text(enum=["list", "get", "delete"]), kiln_id=text())
    )
    assert [(each.tool.local_name, each.tool.read_only) for each in found] == [
        ("list_kiln", True),
        ("get_kiln", True),
        ("delete_kiln", False),
    ]
    assert [list(each.tool.required) for each in found] == [[], ["kiln_id"], ["kiln_id"]]
    assert (found[2].when, found[2].arguments) == ({"action": ["delete"]}, {"action": "delete"})
    assert {each.tool.slug for each in found} == {"manage_kiln"}


@pytest.mark.parametrize(
    ("own", "told"),
    [
        ("One of 'list', 'start' or 'cancel'.", ""),
        ("Action: list, start, cancel", ""),
        (
            "",
            "Runs firings.\n\nActions:\n- list: All firings\n- start: Light it\n- cancel: Stop it",
        ),
    ],
)
def test_a_free_string_takes_its_values_from_the_descriptions(own, told):
    found = jobs(switched("manage_firing", "action", text(own), told))
    assert list(found) == ["list", "start", "cancel"]


def test_an_inputs_text_says_which_values_need_it():
    found = jobs(
        switched(
            "glaze_write",
            "method",
            text(enum=["create", "update", "list_batches"]),
            recipe=text("Required for 'update'. Provide it for 'list_batches', or omit for all."),
        )
    )
    assert list(found["update"].required) == ["recipe"]
    assert "recipe" in found["list_batches"].inputs
    assert not found["list_batches"].required
    assert "recipe" not in found["create"].inputs


@pytest.mark.parametrize(
    ("said", "needing"),
    [
        ("Batch ID for status/cancel", ["status", "cancel"]),
        ("Batch ID from the 'list' action. Required for 'cancel'.", ["cancel"]),
        ("Filter by batch. Requires version 2 (for 'list' action)", []),
    ],
)
def test_which_values_cannot_do_without_an_id(said, needing):
    selector = text(enum=["list", "status", "cancel"])
    found = jobs(switched("manage_firing", "action", selector, batch_id=text(said)))
    assert [value for value, each in found.items() if each.required] == needing


def test_a_value_that_is_named_as_the_source_takes_the_input_from_no_other():
    said = text("The handle, as returned by 'list'.")
    found = jobs(switched("manage_firing", "action", text(enum=["list", "cancel"]), handle=said))
    assert found["cancel"].inputs["handle"] == said


def test_an_input_keeps_only_the_words_on_its_own_operation():
    said = "The id.\n- Give a kiln ID for 'get_kiln' method.\n- Give a log ID for 'get_kiln_log'."
    selector = text(enum=["get_kiln", "get_kiln_log"])
    found = jobs(switched("studio_get", "method", selector, resource_id=text(said)))
    assert found["get_kiln_log"].inputs["resource_id"]["description"] == "Give a log ID. The id."


def test_a_union_inside_a_wrapper_keeps_the_paths_of_its_inputs():
    def branch(value, *needed):
        properties = {"operation": {"const": value}, **{name: text() for name in needed}}
        return {"type": "object", "properties": properties, "required": list(properties)}

    union = {"anyOf": [branch("list-kilns"), branch("delete-kiln", "kilnId")]}
    lister, deleter = variants(switched("studio", "request", union))
    assert deleter.when == {"request": {"operation": ["delete-kiln"]}}
    assert deleter.tool.inputs["request"]["required"] == ["kilnId"]
    assert (lister.tool.read_only, deleter.tool.read_only) == (True, False)


@pytest.mark.parametrize(
    ("name", "selector", "values"),
    [
        ("list_kilns", "sort", ["created", "updated"]),
        ("get_report", "format", ["list", "table"]),
        ("create_webhook", "method", ["GET", "POST"]),
        ("create_payment", "method", ["card", "cash"]),
        ("grant_access", "action", ["read", "write"]),
        ("list_audit_events", "action", ["create", "delete"]),
        ("aggregate_column", "operation", ["sum", "count", "max"]),
    ],
)
def test_a_value_that_is_data_selects_nothing(name, selector, values):
    assert variants(switched(name, selector, text(enum=values))) == []


def test_a_command_line_selects_nothing():
    assert variants(switched("shell", "command", text("Such as 'list' or 'delete'."))) == []


@pytest.mark.parametrize("value", ["delete", "frobnicate", "get_or_create", "list_clear", "unhide"])
def test_what_is_not_surely_a_read_is_a_write_though_the_tools_name_reads(value):
    selector = text("'unhide' (show it again)", enum=["list", value])
    found = jobs(switched("browse_kilns", "action", selector))
    assert (found["list"].read_only, found[value].read_only) == (True, False)


def test_a_noun_that_looks_like_a_verb_hides_no_selector():
    told = "Retrieve the runs of a kiln."
    found = jobs(switched("kilns_run", "action", text(enum=["get", "list"]), told))
    assert [each.read_only for each in found.values()] == [True, True]


def test_parallel_sentences_each_keep_to_their_own_operation():
    said = text(description="A run ID for 'get_run'. A job ID for 'get_job'.")
    found = jobs(switched("inspect", "method", text(enum=["get_run", "get_job"]), item_id=said))
    told = {value: each.inputs["item_id"]["description"] for value, each in found.items()}
    assert told == {"get_run": "A run ID.", "get_job": "A job ID."}
