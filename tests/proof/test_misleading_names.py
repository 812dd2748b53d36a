"""A reading word in a name is evidence only where it is the verb, and no text says otherwise."""

import pytest

import tooldeps
from support.catalogs import tool


def reads(name, text, **more):
    return tooldeps.build([tool(name, "id", description=text) | more]).node(name).read_only


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("mailing_list_join", "Join a mailing list."),
        ("mailingListSubscribe", ""),
        ("saved_search_pin", "Keeps it at the top."),
        ("list_share", "Shares lists with a colleague."),
        ("wish_list_frob", "Frob a wish list."),
        ("task_list_reorder_items", "Reorder the items of a task list."),
        ("list_item_toggle", ""),
        ("search_index_rebuild", "Rebuild the search index."),
        ("kill_query", ""),
        ("refresh_view", "Generate fresh rows."),
        ("materialize_view", ""),
        ("optimize_query", "Optimizes slow queries."),
        ("frob_check", "Frob a check."),
        ("flag_as_read", ""),
        ("build_index", ""),
        ("frob_all", ""),
        ("session_refresh", "Get a new one."),
        ("snmp_set_read_community", ""),
        ("check_into_hotel", ""),
        ("page_check", "Check a checkbox."),
        ("check_task", "Check a task off."),
        ("extract_method", "Extract the selection into a new method."),
        ("ping_webhook", "Ping a webhook."),
        ("list_clear", ""),
        ("list_add_item", ""),
        ("search_and_play", ""),
    ],
)
def test_a_reading_word_that_is_not_the_verb_is_no_evidence(name, text):
    assert not reads(name, text)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("todo_list", "Manage the todo list."),
        ("get_address", "Frobs a fresh address and returns it."),
        ("query", "Run any SQL query."),
        ("get_links", "Rewrites broken links."),
        ("find_song", "Searches for a song and plays the first result."),
        ("volume", "Get or set volume."),
        ("volume", "Get/set the volume."),
        ("products", "Retrieves, inserts, and deletes multiple products."),
    ],
)
def test_the_verbs_that_open_a_description_outweigh_the_name(name, text):
    assert not reads(name, text)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("shop_list_refund", "List the refunds of an order."),
        ("shop_list_release_assets", "Release assets, newest first."),
        ("shop_get_tag", "Tag details by name."),
        ("search_transfer", ""),
        ("list_trash", ""),
        ("view_messages_sent", ""),
        ("list_jobs_to_retry", ""),
        ("site_deploy_list", "Lists deploys."),
        ("email_search", ""),
        ("note_list", "Notes on a ticket."),
        ("get_prices", "Closing prices by day."),
        ("orders_index", ""),
        ("widget.all", ""),
        ("last_login", "Get the last login of a user."),
        ("search_issues", "Run a search over the issues."),
        ("get_summary", "Produces a summary."),
        ("find_users", "Search, filter and rank users."),
        ("check_state", "Check if the checkbox is ticked."),
    ],
)
def test_a_write_word_that_is_not_the_verb_leaves_a_read(name, text):
    assert reads(name, text)


@pytest.mark.parametrize(
    "lead_in",
    [
        "This API will",
        "This operation is used to",
        "A tool to",
        "It should",
        "Allows the authenticated user to",
        "Tool to quickly and quietly",
        "Bulk",
    ],
)
def test_the_verb_is_found_after_any_lead_in(lead_in):
    assert reads("kilns", f"{lead_in} list the kilns.")
    assert not reads("get_kilns", f"{lead_in} delete old kilns.")


@pytest.mark.parametrize("text", ["Use this before you close a kiln.", "The release notes."])
def test_a_verb_in_advice_or_after_an_article_is_not_the_tools_own(text):
    assert reads("get_notes", text)


def test_a_leading_write_verb_counts_where_other_names_lead_with_nouns():
    others = [tool("agent_get"), tool("trap_get"), tool("agent_add")]

    def reads_among_them(name):
        own = tool(name, description="read community string")
        return tooldeps.build([own, *others]).node(name).read_only

    assert reads_among_them("snmp_read_community")
    assert not reads_among_them("set_read_community")


def test_a_hint_settles_an_unknown_verb_but_not_a_stated_write():
    hint = {"annotations": {"readOnlyHint": True}}
    assert reads("get_address", "Frobs an address.", **hint)
    assert not reads("volume", "Get or set volume.", **hint)


@pytest.mark.parametrize("name", ["ticket_list_share", "frob_ticket_list"])
def test_such_a_tool_is_not_linked_as_a_list(name):
    verb = "Share" if "share" in name else "Frob"

    def reasons(text):
        tools = [tool(name, description=text), tool("delete_ticket", "ticket_id"), tool("ping")]
        return " ".join(each.reason for each in tooldeps.build(tools).links)

    assert "lists" in reasons("Lists tickets.")
    assert "lists" not in reasons(f"{verb} a ticket list.")
