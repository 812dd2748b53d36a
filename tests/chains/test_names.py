"""Every query finds a tool by the same names."""

from dataclasses import replace

import pytest

from support.graphs import graph_of, office, user
from tooldeps import TooldepsError, expand, needs, search
from tooldeps.graph.model import Graph
from tooldeps.graph.names import name_words

(NODE,) = graph_of({"list_any": {}}).nodes.values()


def named(**toolkits):
    pairs = [(toolkit, slug) for toolkit, slugs in toolkits.items() for slug in slugs.split()]
    return Graph(replace(NODE, slug=slug, name=slug, toolkit=toolkit) for toolkit, slug in pairs)


@pytest.mark.parametrize("name", ["list_threads", "listThreads", "LIST-THREADS", "list.threads"])
def test_any_naming_habit_names_the_tool(name):
    graph = office()
    assert needs(graph, name).steps[-1].tool == "list_threads"
    assert expand(graph, [name]).slugs == ["list_threads"]
    assert search(graph, f"use {name} please", model=False).slugs[0] == "list_threads"
    assert len(needs(graph, "delete_thread", have=[name]).steps) == 1


def test_the_exact_name_wins_and_a_name_that_fits_two_is_refused():
    graph = named(kit="get_user getUser get_users")
    assert graph.names.find("getUser") == "getUser"
    assert graph.names.find("GetUsers") == "get_users"
    with pytest.raises(TooldepsError, match="could be getUser or get_user"):
        needs(graph, "GetUser")
    assert "could be" in expand(graph, ["GetUser"]).warnings[0]


def test_the_catalogs_own_name_is_found_unless_two_toolkits_have_it():
    assert named(a="a:list_items").names.find("list_items") == "a:list_items"
    both = named(a="a:list_items", b="b:list_items#1").names
    assert both.candidates("list_items") == ["a:list_items", "b:list_items#1"]
    assert both.find("list_items") is None


def test_a_person_may_leave_out_the_prefix_but_a_call_may_not():
    graph = named(sales="acme_crm_list_deals acme_crm_get_deal acme_crm_create_note")
    assert graph.names.prefixes == {"sales": ("acme", "crm")}
    assert needs(graph, "list_deals").steps[-1].tool == "acme_crm_list_deals"
    assert graph.names.find("list_deals") is None


def test_a_digit_tells_two_inputs_apart():
    assert name_words("threadIds") == name_words("Thread-ID")
    graph = graph_of({"create_order": {"address1": user(), "address2": user()}})
    assert needs(graph, "create_order", have=["Address1"]).ask == ("address2",)
