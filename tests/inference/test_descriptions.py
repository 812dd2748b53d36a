import pytest

from support.catalogs import tool
from support.inference import array, described, producers, record, returning
from tooldeps import why
from tooldeps.review.lint.hint_faults import hint_faults
from tooldeps.sources import parse_catalog

OTHERS = ["SHOP_BROWSE_OPEN_CARTS", "SHOP_LIST_COUPONS", "SHOP_DELETE_COUPON code"]


def hinted(infer, text):
    graph = infer(*OTHERS, described("SHOP_CHECK_OUT", basket_id=text))
    return [(k.producer, k.confidence) for k in graph.links if k.match_type == "description"]


@pytest.mark.parametrize(
    "text",
    [
        "Use SHOP_BROWSE_OPEN_CARTS to get it.",
        "Obtain it from OLDSHOP_BROWSE_OPEN_CARTS.",
        "Obtain it from SHOP_BROWSE_OPEN_CARTZ.",
        "Call `browseOpenCarts` first.",
        "It is returned by the 'Browse open carts' action.",
        "It can be extracted from the Browse Open Carts API.",
    ],
)
def test_a_named_producer_is_found_however_it_is_spelled(infer, text):
    assert hinted(infer, text) == [("SHOP_BROWSE_OPEN_CARTS", 0.95)]


@pytest.mark.parametrize(
    "text",
    [
        "To find old baskets, use SHOP_BROWSE_OPEN_CARTS instead.",
        "Do not use SHOP_BROWSE_OPEN_CARTS to get it.",
        "Use SHOP_LIST_WISHES to get it.",
        "Use SHOP_DELETE_COUPON first.",
    ],
)
def test_misleading_hints_give_no_edge(infer, text):
    assert hinted(infer, text) == []


def test_the_tools_own_description_may_name_the_producer_of_one_input(infer):
    consumer = described(
        "pay", "Call browse_carts first to get the basket_id.", basket_id="", tip=""
    )
    graph = infer("browse_carts", consumer)
    assert [k.input for k in graph.links if k.match_type == "description"] == ["basket_id"]


def test_every_matchers_evidence_is_kept(infer):
    lister = returning(tool("list_orders"), record(orders=array(record("id"))))
    (link,) = infer(lister, described("pay", order_id="Get it from list_orders.")).links
    assert (link.match_type, link.output_path) == ("description", "$.orders[*].id")
    assert [each.match_type for each in link.support] == ["heuristic", "schema"]


def test_a_hint_is_lowered_only_where_the_declared_result_lacks_the_field(infer):
    consumer = described("pay", order_id="Get it from get_totals.")
    closed = returning(tool("get_totals"), record("currency_code"))
    opened = returning(tool("get_totals"), record("currency_code", rows=array({"type": "object"})))
    assert [link.confidence for link in infer(closed, consumer).links] == [0.65]
    assert [link.confidence for link in infer(opened, consumer).links] == [0.95]
    assert producers(infer(closed, "list_orders", consumer), "pay", "order_id")[0] == "list_orders"


def test_the_audit_tells_a_renamed_tool_from_an_absent_one():
    consumer = described(
        "SHOP_PAY_ORDER", order_id="Get it from STORE_LIST_ORDERS, or from SHOP_FIND_RECEIPTS."
    )
    tools = parse_catalog({"tools": [tool("SHOP_LIST_ORDERS"), consumer]}).tools
    misnamed, absent = hint_faults(tools)
    assert (misnamed.code, absent.code) == ("misnamed-tool", "absent-tool")
    assert "STORE_LIST_ORDERS" in misnamed.message
    assert "SHOP_FIND_RECEIPTS" in absent.message


def test_the_audit_takes_no_operation_for_an_absent_tool():
    said = "Use list_boards first, or list_lanes. Call delete_board to remove one."
    boards = described("manage_boards", said, board_id="")
    boards["inputSchema"]["properties"]["method"] = {"enum": ["list_boards", "delete_board"]}
    boards["inputSchema"]["required"] = ["method"]
    tools = parse_catalog({"tools": [tool("list_people"), boards]}).tools
    assert {fault.message for fault in hint_faults(tools)} == {
        "The description names list_lanes, which the catalog lacks."
    }


def test_a_text_that_names_two_lookups_gives_each_to_its_own_input(infer):
    said = "Deletes a chore. Use list_rosters for roster ids, then list_chores for the chore_id."
    deleter = described("delete_chore", said, roster_id="", chore_id="")
    graph = infer("list_rosters", "list_chores roster_id", deleter)
    assert producers(graph, "delete_chore", "roster_id") == ["list_rosters"]
    assert producers(graph, "delete_chore", "chore_id") == ["list_chores"]


def test_a_hint_is_found_in_text_with_no_spaces(infer):
    graph = infer("get_app", "list_pets", described("ship", target="请先调用get_app()获取"))
    assert producers(graph, "ship", "target") == ["get_app"]


def test_the_only_tool_that_an_inputs_own_text_names_is_for_that_input(infer):
    merger = described("land_patch", patch_id="", sha="SHA of the branch head from get_patch.")
    graph = infer("list_patches", "get_patch patch_id", "list_branches", merger)
    best = why(graph, "land_patch", "sha").candidates[0]
    assert best.tool == "get_patch"
    assert "hint_serves_another" not in best.signals


def test_every_tool_that_a_text_gives_as_the_source_is_kept(infer):
    said = "The thread. Obtain it from list_threads or fetch_letters."
    graph = infer("list_threads", "fetch_letters", described("reply_to_thread", thread_id=said))
    assert producers(graph, "reply_to_thread", "thread_id") == ["list_threads", "fetch_letters"]


def test_a_named_reader_serves_the_input_that_it_does_not_require(infer):
    said = "Obtain it from fetch_letters or get_letter."
    reader = described("get_enclosure", letter_id="", enclosure_id=said)
    graph = infer("fetch_letters", "get_letter letter_id", reader)
    assert "get_letter" in producers(graph, "get_enclosure", "enclosure_id")
