"""Values that the caller makes up by right, each beside a like value that must not pass."""

import json

import pytest

import tooldeps
from support.catalogs import text, tool

TEXT, LIST, FREE = {"type": "string"}, {"type": "array"}, {"type": "object"}
FRESH = "d42a9e07-31c8-4f6b-a0d4-5b7c81e3f962"
MAIL, THREAD = "18c2f4a9b7d31e05", "18c2f11100aa3e99"


def described(name, description, **inputs):
    properties = {key: text(about) for key, about in inputs.items()}
    schema = {"type": "object", "properties": properties, "required": [*inputs]}
    return {"name": name, "description": description, "inputSchema": schema}


GRAPH = tooldeps.build(
    [
        tool("list_indexes"),
        described("create_index", "Create an index.", index_uid="Unique identifier for the index"),
        tool("delete_index", "index_uid"),
        described("move_index", "Move it.", index_uid="", new_index_uid="The id to rename it to"),
        tool("list_scenes"),
        described("set_scene", "Create or update a scene.", scene_id="Scene identifier"),
        described("set_scene_icon", "Update the icon of a scene.", scene_id="Scene identifier"),
        tool("create_invoice_note", "invoice_id", "text"),
        described("set_scene_cue", "Create or update a cue.", scene_id="Scene identifier"),
        tool("list_apps"),
        tool("rename_app", "app", "new_name"),
        tool("update_scene_notes", "scene_id", "notes"),
        tool("remove_contacts", ids=LIST, emails=LIST),
        tool("delete_notes", note_ids=LIST, label_ids=LIST),
        tool("insert_rows", rows=LIST),
        tool("delete_rows", filter=FREE),
        tool("read_cell_values"),
        tool("write_cell_values", values=TEXT),
        tool("run_batch", steps=TEXT),
        tool("emulate", viewport=TEXT, timeout=TEXT),
        tool("write_file", "path", "content"),
        tool("search_messages", "query"),
        tool("list_labels"),
        tool("get_thread", "thread_id"),
        tool("label_message", "message_id", label_ids=LIST),
        *(tool(f"{verb}_wiki", "owner", "repo") for verb in ("get", "delete", "update", "create")),
    ]
)


def status(name, arguments):
    guard = tooldeps.Guard(GRAPH)
    guard.add_user("Tidy up acme/site, and drop jo@x.test and label 12")
    guard.add_result("list_indexes", {}, [{"uid": "books"}])
    guard.add_result("list_scenes", {}, [{"id": "a81f3c9d77"}])
    guard.add_result("search_messages", {}, f"1. Message ID: {MAIL}\n   Thread ID: {THREAD}")
    return guard.check(name, arguments).status


@pytest.mark.parametrize(
    ("expected", "name", "arguments"),
    [
        ("ok", "create_index", {"index_uid": "movies_2027"}),
        ("block", "delete_index", {"index_uid": "movies_2027"}),
        ("ok", "move_index", {"index_uid": "books", "new_index_uid": "novels_2"}),
        ("block", "create_invoice_note", {"invoice_id": "in_48213", "text": "Paid"}),
        ("warn", "set_scene", {"scene_id": "movie_night"}),
        ("block", "set_scene", {"scene_id": "a81f3c9d78"}),
        ("block", "set_scene_cue", {"scene_id": "movie_night"}),
        ("block", "set_scene_icon", {"scene_id": "movie_night"}),
        ("ok", "insert_rows", {"rows": [{"row_uuid": FRESH}]}),
        ("warn", "insert_rows", {"rows": [{"shipment_uuid": FRESH}]}),
        ("block", "insert_rows", {"rows": [{"scene_id": FRESH}]}),
    ],
)
def test_an_id_for_a_new_record_is_the_callers_to_choose(expected, name, arguments):
    assert status(name, arguments) == expected


@pytest.mark.parametrize(
    ("expected", "name", "arguments"),
    [
        ("ok", "update_scene_notes", {"scene_id": "a81f3c9d77", "notes": ""}),
        ("block", "rename_app", {"app": "", "new_name": "shop"}),
        ("ok", "remove_contacts", {"emails": ["jo@x.test"], "ids": []}),
        ("block", "remove_contacts", {"emails": [], "ids": []}),
        ("block", "delete_notes", {"label_ids": ["12"], "note_ids": []}),
    ],
)
def test_a_blank_is_a_lost_target_only_where_nothing_else_names_one(expected, name, arguments):
    assert status(name, arguments) == expected


@pytest.mark.parametrize(
    ("expected", "name", "arguments"),
    [
        ("ok", "write_cell_values", {"values": json.dumps([["Total", "Q3"], ["a8f3k2x9q1", 4]])}),
        ("ok", "run_batch", {"steps": json.dumps([{"scene_id": "a81f3c9d77"}])}),
        ("block", "run_batch", {"steps": json.dumps([{"scene_id": "b27e5d0c41"}])}),
        ("ok", "emulate", {"viewport": "390x844x3", "timeout": "1h30m15s"}),
        ("block", "delete_rows", {"filter": {"ref": "<order_id>"}}),
        ("ok", "delete_rows", {"filter": {"tag": "<br>"}}),
        ("block", "write_file", {"path": "/path/to/config.json", "content": "{}"}),
        ("ok", "write_file", {"path": "/srv/app/config.json", "content": "See /path/to/it"}),
    ],
)
def test_data_is_told_from_ids_and_placeholders(expected, name, arguments):
    assert status(name, arguments) == expected


@pytest.mark.parametrize(
    ("expected", "name", "arguments"),
    [
        ("ok", "delete_wiki", {"owner": "acme", "repo": "site"}),
        ("warn", "delete_wiki", {"owner": "acme-inc", "repo": "site"}),
        ("warn", "update_wiki", {"owner": "acme", "repo": "website"}),
        ("ok", "get_wiki", {"owner": "python", "repo": "cpython"}),
    ],
)
def test_a_write_into_a_scope_that_nobody_named_is_flagged(expected, name, arguments):
    assert status(name, arguments) == expected


def test_labelled_lines_tell_the_ids_of_related_records_apart():
    assert status("label_message", {"message_id": MAIL}) == "ok"
    assert status("label_message", {"message_id": THREAD}) == "warn"
