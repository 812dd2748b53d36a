"""A tool that is named like a read is none where an input, or a value of one, makes it act."""

import pytest

import tooldeps
from support.catalogs import text, tool

HINT = {"annotations": {"readOnlyHint": True}}


def flag(description=""):
    return {"type": "boolean", "description": description}


def node(record):
    return tooldeps.build([record]).node(record["name"])


@pytest.mark.parametrize(
    "inputs",
    [
        {"fix": flag()},
        {"autoCreate": flag()},
        {"purge_cracked": flag()},
        {"first": flag("Frob the kiln before measuring")},
        {"keep": flag("If false, the reading is erased once returned")},
        {"room": text("When given, the report is also posted to this room")},
        {"stage": text("Moves the kiln to this stage")},
        {"savePath": text()},
        {"output_file": text("Where the results go")},
        {"mode": text(enum=["report", "fix"])},
        {"type": {"anyOf": [text(enum=["stats", "reindex"]), {"type": "null"}]}},
        {"view": text("hot: Those in use; cold: Vents every idle kiln", enum=["hot", "cold"])},
        {"view": text("hot = those in use. cold = vent the kiln", enum=["hot", "cold"])},
        {"view": text('"hot" lists them and "cold" vents the kiln', enum=["hot", "cold"])},
    ],
    ids=str,
)
def test_an_input_that_asks_for_an_act_makes_a_write(inputs):
    assert not node(tool("check_kilns", **inputs)).read_only


@pytest.mark.parametrize(
    "inputs",
    [
        {"enable_cache": flag()},
        {"remove_duplicates": flag()},
        {"deleted": flag()},
        {"merge": flag("Join overlapping periods in the result")},
        {"renew": flag("Filter on the renewal setting")},
        {"email": text("Email address")},
        {"site": text("The site where the kiln is installed")},
        {"kiln": text("Specify the kiln")},
        {"output_format": text()},
        {"type": text(enum=["new", "top"])},
        {"state": text(enum=["start", "stop"])},
        {"type": text("Filter by the kind of change", enum=["create", "delete"])},
        {"view": text("hot: Kilns in use; cold: Kilns cooled by now", enum=["hot", "cold"])},
    ],
    ids=str,
)
def test_an_input_that_filters_or_shapes_the_result_leaves_a_read(inputs):
    assert node(tool("check_kilns", **inputs)).read_only


def test_the_kinds_of_event_to_list_are_no_acts():
    assert node(tool("list_audit_events", action=text(enum=["create", "delete"]))).read_only


def test_a_hint_settles_a_weak_sign_but_not_a_sure_one():
    assert node(tool("check_kilns", fix=flag()) | HINT).read_only
    assert not node(tool("check_kilns", mark_as_read=flag()) | HINT).read_only


def operation_reads(value, gloss, **more):
    told = f"Works on the studio.\n\n- {value}: {gloss}" if gloss else ""
    record = tool("studio", "action", description=told) | more
    record["inputSchema"]["properties"]["action"] = text(enum=["get", value])
    studio = node(record)
    assert studio.reads({"action": "get"})
    return studio.reads({"action": value})


@pytest.mark.parametrize(
    ("value", "gloss"),
    [
        ("refresh_view", ""),
        ("increment_count", ""),
        ("flag_as_read", ""),
        ("search_index_rebuild", ""),
        ("view_share", ""),
        ("fetch-and-frob", ""),
        ("todo_list", "Maintain a todo list"),
        ("read", "Return the bytes and empty the buffer"),
        ("status", "Rewrites stale entries"),
    ],
)
def test_an_operation_is_doubted_as_a_tool_of_its_name_would_be(value, gloss):
    assert not operation_reads(value, gloss)


@pytest.mark.parametrize("hint", [{}, HINT], ids=["bare", "hinted"])
@pytest.mark.parametrize("form", ["{0}_{1}", "{1}_{0}", "{0}_{1}_item", "{0}_item_{1}"])
def test_a_second_verb_in_a_value_is_a_write_whatever_the_hint(form, hint):
    pairs = [("list", "delete"), ("get", "purge"), ("find", "replace"), ("view", "add")]
    assert not any(operation_reads(form.format(*pair), "", **hint) for pair in pairs)


@pytest.mark.parametrize(
    ("value", "gloss"),
    [("status", ""), ("list_trash", ""), ("get_link", ""), ("mine", "This tool lists my kilns")],
)
def test_an_operation_that_reads_is_known_to(value, gloss):
    assert operation_reads(value, gloss)
