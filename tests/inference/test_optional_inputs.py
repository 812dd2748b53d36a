"""Inputs that may be left out, and still come from a tool."""

import pytest

import tooldeps
from support.catalogs import text, tool
from support.inference import producers


@pytest.mark.parametrize(
    ("said", "expected"),
    [
        ("The dialogue to continue.", ["ask_tutor"]),
        ("Omit it to start a new dialogue.", ["ask_tutor"]),
        ("If not provided, a new ID is assigned.", []),
        ("The dialogue that is billed.", []),
    ],
)
def test_a_first_call_gives_the_id_that_later_ones_go_on_with(infer, said, expected):
    graph = infer(tool("ask_tutor", question=text(), dialogue_id=text(said)), "list_courses")
    assert producers(graph, "ask_tutor", "dialogue_id") == expected
    assert tooldeps.check(graph, "ask_tutor", {"question": "Why?"}, []).allowed
    invented = tooldeps.check(graph, "ask_tutor", {"dialogue_id": "dl_83aa91"}, ["Why?"])
    assert ("or leave it out" in invented.message) == bool(expected)


def test_a_reader_that_lists_without_a_name_is_its_lookup(infer):
    reader = tool("get_plugin", slug=text("Plugin slug. Omit to list all plugins."))
    assert producers(infer(reader), "get_plugin", "slug") == ["get_plugin"]


def test_a_tools_own_list_goes_before_another_tools_write(infer):
    action = {"type": "string", "enum": ["generate", "list_brushes"]}
    painter = tool("generate_mural", action=action, brush=text())
    painter["inputSchema"]["required"] = ["action"]
    link, *_ = infer(painter, "import_brush url").links_into("generate_mural", "brush")
    assert (link.producer, link.with_arguments) == ("generate_mural", {"action": "list_brushes"})


def test_an_owner_who_must_be_given_by_id_is_looked_up(infer):
    by_id = infer("list_users", tool("create_goal", owner=text("Owner user ID")))
    by_name = infer("list_users", tool("create_goal", owner=text("The owner's unique identifier")))
    assert producers(by_id, "create_goal", "owner") == ["list_users"]
    assert producers(by_name, "create_goal", "owner") == []
