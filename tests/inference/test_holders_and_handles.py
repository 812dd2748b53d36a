"""Values that no lister is named for: those in records, handles, tokens and wrapped inputs."""

import pytest

from support.catalogs import tool
from support.inference import array, described, producers, record, resolution, returning
from tooldeps import why

TEXT = {"type": "string"}


def test_a_record_holds_what_nothing_lists(infer):
    graph = infer(
        described("get_member_details", "Gets a member and their loans.", member_id=""),
        described("get_loan_details", "Gets the status and details of a loan.", loan_id=""),
        described("renew_loan", "Renews some items of a loan.", loan_id="", item_ids=array(TEXT)),
    )
    assert producers(graph, "renew_loan", "loan_id")[0] == "get_member_details"
    assert producers(graph, "renew_loan", "item_ids")[0] == "get_loan_details"


def test_ids_in_a_bare_list_have_a_path(infer):
    member = returning(tool("get_member", "member_id"), record("member_id", loans=array(TEXT)))
    (link,) = infer(member, "renew_loan loan_id").links_into("renew_loan")
    assert (link.producer, link.output_path, link.many) == ("get_member", "$.loans[*]", True)


def test_a_handle_comes_from_the_tool_that_starts_the_work(infer):
    graph = infer("start_scan folder", "stop_scan sessionId", "list_printers")
    assert producers(graph, "stop_scan", "sessionId") == ["start_scan"]


def test_an_issued_token_comes_from_its_issuer(infer):
    issuer = described("GetPatronToken", "Gives a token for a password.", password="")
    graph = infer(issuer, described("AddReminder", token="The patron's token.", content=""))
    assert producers(graph, "AddReminder", "token") == ["GetPatronToken"]


def test_an_element_comes_from_what_its_text_points_at(infer):
    said = "Exact reference from the window outline, or a unique selector"
    graph = infer("ui_outline", "ui_resize width", described("ui_press", target=said))
    assert producers(graph, "ui_press", "target") == ["ui_outline"]
    assert resolution(graph, "ui_press", "target") == "tool_or_user"


def test_a_parent_of_another_form_does_not_hide_a_list(infer):
    def lister(things, parent):
        return described(f"list_{things}", parent=f"The parent. Format: {parent}")

    shop, shelf = "shops/{shop}", "shops/{shop}/shelves/{shelf}"
    others = [tool(f"get_book_{letter * 3}") for letter in "abcdefghijklm"]
    graph = infer(lister("shelves", shop), lister("books", shelf), *others)
    assert producers(graph, "list_books", "parent") == ["list_shelves"]


def test_what_a_tool_says_of_its_own_inputs_does_not_make_it_a_producer(infer):
    def reasons(text):
        graph = infer(described("read_log", text, topic=""), "open_valve gauge_id")
        (found,) = why(graph, "open_valve", "gauge_id", producer="read_log").candidates
        return str(found.evidence)

    assert "description speaks of" in reasons("Reads a log. It names each gauge.")
    assert "description speaks of" not in reasons("Reads a log.\nArgs:\n  topic: Such as a gauge.")


def test_an_input_inside_a_wrapper_is_found(infer):
    wrapped = described("rerun_pipeline", params={**record("kilnId"), "required": ["kilnId"]})
    (link,) = infer("list_kilns", wrapped).links
    assert (link.producer, link.input, link.input_path) == (
        "list_kilns",
        "params",
        "$.params.kilnId",
    )


def test_a_path_comes_from_a_listing_and_never_from_another_files_content(infer):
    graph = infer(
        described("list_directory", "Lists the files in a directory.", path=""),
        described("read_many_files", "Reads several files, each with its path.", paths=array(TEXT)),
        described("read_file", "Reads a file.", path=""),
    )
    assert producers(graph, "read_file", "path") == ["list_directory"]


@pytest.mark.parametrize("name", ["pageToken", "next_page_token"])
def test_a_page_token_is_no_token_of_a_page(infer, name):
    graph = infer("list_pages", tool("list_comments", **{name: TEXT}))
    assert graph.links == ()


def test_the_session_of_some_work_is_not_any_session(infer):
    graph = infer("start_scan folder", "stop_scan sessionId", "list_sessions", "list_scans")
    assert producers(graph, "stop_scan", "sessionId")[0] == "list_scans"


def test_a_status_is_read_with_the_id_of_the_work(infer):
    graph = infer("start_crawl url", "get_crawl_status id", "start_export", "get_export_status id")
    assert producers(graph, "get_crawl_status", "id") == ["start_crawl"]


def test_a_creator_that_is_marked_destructive_still_yields_what_it_makes(infer):
    creator = {**tool("create_notice", "title"), "annotations": {"destructiveHint": True}}
    graph = infer(creator, "get_notice notice_id")
    assert producers(graph, "get_notice", "notice_id") == ["create_notice"]


def test_to_add_an_assignee_makes_none(infer):
    graph = infer("list_assignees", "add_assignees", "check_assignee assignee_id")
    assert producers(graph, "check_assignee", "assignee_id") == ["list_assignees"]
