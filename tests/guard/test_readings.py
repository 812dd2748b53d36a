"""The guard goes by the readings that the build stored."""

import json

import pytest

import tooldeps
from support.catalogs import text, tool

INVENTED = "k7Qx91mZp2Lw"
ACTIONS = {"type": "string", "enum": ["create", "delete"]}
CATALOG = [
    tool("list_rooms"),
    tool("delete_room", "room_id"),
    tool("book_room", "room_id", "note", idempotency_key=text("")),
    tool("update_room", "room_id", display_name=text("")),
    tool("list_indexes"),
    tool("manage_index", "index_name", action=ACTIONS),
    tool("list_places"),
    tool("get_route", origin=text("A place ID, an address or coordinates")),
]
GRAPH = tooldeps.build(CATALOG)


def status(graph, name, arguments):
    guard = tooldeps.Guard(graph)
    guard.add_user("Room 12, please")
    return guard.check(name, arguments).status


def kinds(name):
    return {each.input: each.kind for each in GRAPH.preconditions[name].readings}


def test_ids_and_chosen_values_have_a_reading_and_content_has_none():
    assert kinds("book_room") == {"room_id": "opaque", "idempotency_key": "new"}


def test_each_operation_has_its_own_reading(tmp_path):
    tooldeps.build(CATALOG, out=tmp_path)
    graph = tooldeps.load_graph(tmp_path)
    readings = graph.preconditions["manage_index"].readings
    assert {(each.when["action"][0], each.kind) for each in readings} == {
        ("create", "new"),
        ("delete", "known"),
    }
    calls = [{"action": action, "index_name": INVENTED} for action in ("create", "delete")]
    assert [status(graph, "manage_index", each) for each in calls] == ["ok", "block"]


@pytest.mark.parametrize(("kind", "expected"), [("opaque", "block"), ("new", "ok")])
def test_the_stored_kind_decides_the_verdict(tmp_path, kind, expected):
    tooldeps.build(CATALOG, out=tmp_path)
    (tmp_path / "tools.json").unlink()
    path = tmp_path / "preconditions.json"
    assert '"opaque"' in path.read_text()
    path.write_text(json.dumps(json.loads(path.read_text().replace('"opaque"', f'"{kind}"'))))
    assert status(tooldeps.load_graph(tmp_path), "delete_room", {"room_id": INVENTED}) == expected


@pytest.mark.parametrize(
    ("expected", "name", "arguments"),
    [
        ("ok", "update_room", {"room_id": "12", "display_name": INVENTED}),
        ("block", "get_route", {"origin": INVENTED}),
        ("block", "delete_room", {"room_id": "lobby"}),
    ],
)
def test_a_value_is_checked_as_what_it_was_read_to_be(expected, name, arguments):
    assert status(GRAPH, name, arguments) == expected


def test_a_plain_word_is_not_blocked_where_only_a_text_speaks_of_an_id():
    assert status(GRAPH, "get_route", {"origin": "Lisbon"}) != "block"


def test_a_rule_can_say_that_a_text_input_takes_a_looked_up_value(tmp_path):
    rules = tmp_path / "rules.yaml"
    rules.write_text("version: 1\nresolutions: [{tool: book_room, input: note, resolution: tool}]")
    arguments = {"room_id": "12", "note": INVENTED}
    assert status(GRAPH, "book_room", arguments) == "ok"
    assert status(tooldeps.build(CATALOG, rules=rules), "book_room", arguments) == "block"
