"""Inputs that may be left out, and still come from a tool."""

import pytest

import tooldeps
from support.catalogs import text, tool
from support.inference import array, producers, record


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


@pytest.mark.parametrize("consumer", ["create_branch", "list_commits", "create_deployment"])
def test_a_bare_ref_is_a_branch_where_the_catalog_has_branches(infer, consumer):
    graph = infer("list_branches", tool(consumer, ref=text("The source to start from.")))
    assert producers(graph, consumer, "ref")[:1] == ["list_branches"]


def test_a_lister_yields_the_ids_that_narrow_it(infer):
    lister = tool("list_parcels", parcel_ids=array(text()), depot_ids=array(text()))
    graph = infer(lister, "ship_parcel parcel_id")
    assert producers(graph, "list_parcels", "parcel_ids") == ["list_parcels"]
    assert producers(graph, "list_parcels", "depot_ids") == []


def test_where_an_entity_lives_is_read_from_its_list(infer):
    reader = tool("get_widget", "widget_name", widget_namespace=text(), widget_colour=text())
    graph = infer("list_widgets", reader)
    assert producers(graph, "get_widget", "widget_namespace") == ["list_widgets"]
    assert producers(graph, "get_widget", "widget_colour") == []


def test_an_id_that_a_part_of_an_optional_object_requires_is_looked_up(infer):
    rule = record("lane_id", "value") | {"required": ["lane_id"]}
    graph = infer("list_lanes", tool("update_chart", filter=record(rules=array(rule))))
    (link,) = graph.links_into("update_chart", "filter")
    assert (link.producer, link.input_path) == ("list_lanes", "$.filter.rules[*].lane_id")


def test_a_handle_to_resume_with_comes_from_the_first_call(infer):
    job = text("A handle from an earlier call, to resume waiting for it.")
    graph = infer(tool("render_scene", prompt=text(), job=job), "list_scenes")
    assert producers(graph, "render_scene", "job") == ["render_scene"]


def test_a_title_is_written_even_where_its_entity_is_listed(infer):
    graph = infer("list_parcels", tool("merge_orders", "order_id", parcel_title=text()))
    assert producers(graph, "merge_orders", "parcel_title") == []
