"""Inputs that may be left out, and still come from a tool."""

import pytest

from support.catalogs import text, tool
from support.inference import array, producers, record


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


def test_an_id_that_a_part_of_an_optional_object_requires_is_looked_up(infer):
    rule = record("lane_id", "value") | {"required": ["lane_id"]}
    graph = infer("list_lanes", tool("update_chart", filter=record(rules=array(rule))))
    (link,) = graph.links_into("update_chart", "filter")
    assert (link.producer, link.input_path) == ("list_lanes", "$.filter.rules[*].lane_id")


def test_a_title_is_written_even_where_its_entity_is_listed(infer):
    graph = infer("list_parcels", tool("merge_orders", "order_id", parcel_title=text()))
    assert producers(graph, "merge_orders", "parcel_title") == []


def test_paging_gets_no_link_even_where_a_tool_lists_pages(infer):
    lister = tool("list_notes", page=text(), per_page=text(), page_token=text())
    graph = infer("list_pages", "list_tokens", lister)
    assert graph.links_into("list_notes") == []


@pytest.mark.parametrize("kind", ["integer", "number"])
def test_a_numeric_page_of_one_long_record_is_no_page_of_the_catalog(infer, kind):
    reader = tool("get_report", "report_id", page={"type": kind, "description": "The page."})
    assert producers(infer("list_pages", "create_page", reader), "get_report", "page") == []


def test_a_page_that_is_text_is_still_looked_up(infer):
    reader = tool("get_content", page=text("The ID of the page"))
    assert producers(infer("list_pages", reader), "get_content", "page") == ["list_pages"]
