"""A real value from the conversation that stands in the wrong place, beside its right use."""

import pytest

import tooldeps
from support.catalogs import text, tool

GROUP, MEMBER = "7b949e54-e9ad-4bc7-b9bd-0c51d2f7a611", "e77b0475-1617-443b-a34d-1952a2e8fec0"
BOARD, CARD, FILE = "6x6kwXoIIXGvOoNZ", "6UbbYrEqmSM9wCZ7", "15oFA6Qd8Mj7zd-dlzC5T4uUh"
FREE = {"type": "object"}
GRAPH = tooldeps.build(
    [
        *(tool(f"list_{each}s") for each in ("group", "member", "board", "file", "panel", "user")),
        tool("list_channels"),
        tool("list_cards"),
        tool("list_comments"),
        tool("delete_group", "group_id"),
        tool("delete_member", "member_id"),
        tool("delete_board", "board_id"),
        tool("delete_card", "card_id"),
        tool("delete_file", "file_id"),
        tool("delete_user", "user_id"),
        tool("delete_comment", "comment_id"),
        tool("get_panel", "panel_uid"),
        tool("find_files", "q"),
        tool("post_message", "channel_id", "text"),
        tool("create_advert", targeting=FREE, region_id=text()),
    ]
)


def status(name, arguments):
    guard = tooldeps.Guard(GRAPH)
    guard.add_user('Tidy up "support" and the board Home')
    guard.add_result("list_groups", {}, f"Groups:\n- support ({GROUP})")
    guard.add_result("list_members", {}, [{"id": MEMBER, "profile": {"login": "jo.park"}}])
    boards = [{"id": BOARD, "name": "Home", "url": f"https://x.test/b/{BOARD}"}]
    guard.add_result("list_boards", {}, {"boards": boards, "text": f"Home, id={BOARD}"})
    guard.add_result("list_files", {}, [{"id": FILE, "card_id": CARD}])
    guard.add_result("list_panels", {}, [{"id": 88, "uid": "c9f2k1x7"}])
    guard.add_result("list_users", {}, {"users": [{"id": "U07ENYJQWX4"}]})
    guard.add_result("list_comments", {}, [{"url": "https://x.test/p/4#note_c2409918273"}])
    return guard.check(name, arguments).status


@pytest.mark.parametrize(
    ("expected", "name", "arguments"),
    [
        ("ok", "delete_group", {"group_id": GROUP}),
        ("warn", "delete_group", {"group_id": "support"}),
        ("warn", "delete_member", {"member_id": "jo.park"}),
        ("warn", "delete_board", {"board_id": GROUP}),
        ("block", "delete_card", {"card_id": BOARD}),
        ("ok", "get_panel", {"panel_uid": "c9f2k1x7"}),
        ("warn", "get_panel", {"panel_uid": "88"}),
        ("ok", "delete_file", {"file_id": FILE}),
        ("warn", "delete_file", {"file_id": FILE.partition("-")[0]}),
        ("warn", "post_message", {"channel_id": "U07ENYJQWX4", "text": "Hi"}),
        ("ok", "delete_comment", {"comment_id": "2409918273"}),
        ("block", "delete_comment", {"comment_id": "2409918274"}),
    ],
)
def test_a_value_is_judged_by_what_it_was_given_as(expected, name, arguments):
    assert status(name, arguments) == expected


@pytest.mark.parametrize(
    ("expected", "name", "arguments"),
    [
        ("ok", "find_files", {"q": f"'{BOARD}' in parents"}),
        ("warn", "find_files", {"q": "'6x6kwXoIIXGv0oNZ' in parents"}),
        ("block", "create_advert", {"targeting": {"audiences": [{"id": "23851234567890"}]}}),
        ("ok", "create_advert", {"region_id": "cloud-eu-central-1"}),
    ],
)
def test_an_invented_id_is_found_in_a_query_or_a_body(expected, name, arguments):
    assert status(name, arguments) == expected


OTHERS = tooldeps.build(
    [
        *(tool(f"list_{each}s") for each in ("ticket", "user", "epic", "board", "list", "node")),
        tool("list_projects"),
        tool("get_sprint"),
        tool("close_ticket", "ticket_id"),
        tool("remove_user", "user_id"),
        tool("close_epic", "epic_id"),
        tool("close_sprint", "sprint_id"),
        tool("archive_list", "list_id"),
        tool("archive_board", "board_id"),
        tool("paint_node", "node_id"),
        tool("detach_instance", "instance_id"),
        tool("get_events", selector=text()),
        tool("get_project", "project_slug"),
    ]
)


@pytest.mark.parametrize(
    ("expected", "name", "arguments"),
    [
        ("ok", "close_ticket", {"ticket_id": "90417733"}),
        ("warn", "close_ticket", {"ticket_id": "1182"}),
        ("ok", "remove_user", {"user_id": MEMBER}),
        ("ok", "close_sprint", {"sprint_id": "4702"}),
        ("warn", "close_epic", {"epic_id": "4702"}),
        ("block", "archive_list", {"list_id": BOARD}),
        ("ok", "paint_node", {"node_id": "214:95"}),
        ("ok", "get_events", {"selector": "object.name=web-7d9f6c5b8d-q4wzn"}),
        ("block", "get_project", {"project_slug": "gh/your-org/ledger"}),
    ],
)
def test_a_record_is_known_by_what_holds_it(expected, name, arguments):
    guard = tooldeps.Guard(OTHERS)
    guard.add_user("Close ticket 1182 of ledger, about web-7d9f6c5b8d-q4wzn")
    ticket = {"id": "90417733", "ticket_number": "1182", "approved_by_id": MEMBER}
    guard.add_result("list_tickets", {}, [ticket])
    guard.add_result("get_sprint", {}, 'The sprint:\n<json>\n{"sprint": {"id": 4702}}\n</json>')
    guard.add_result("list_boards", {}, [{"id": BOARD}])
    guard.add_result("list_nodes", {}, {"children": [{"id": "214:95", "type": "INSTANCE"}]})
    assert guard.check(name, arguments).status == expected
