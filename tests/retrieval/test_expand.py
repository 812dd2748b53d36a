import pytest
from hypothesis import given
from hypothesis import strategies as st

from support.graphs import graph_of, source
from tooldeps import TooldepsError, expand

TOOLS = {
    "list_boards": {},
    "list_cards": {"board_id": source("list_boards")},
    "search_cards": {},
    "create_card": {},
    "list_tags": {},
    "create_job": {},
    "get_job": {"job_id": source("create_job")},
    "move_card": {"card_id": source("list_cards")},
    "delete_card": {"card_id": source("list_tags", "search_cards", "create_card")},
    "delete_tag": {"tag_id": source("list_tags")},
}
GRAPH = graph_of(TOOLS)


def test_lookups_follow_the_given_tools_and_say_what_they_are_for():
    result = expand(GRAPH, ["move_card", "delete_tag"])
    assert [(tool.slug, tool.role, tool.needed_by) for tool in result.tools] == [
        ("move_card", "match", ()),
        ("delete_tag", "match", ()),
        ("list_boards", "prerequisite", ("list_cards",)),
        ("list_cards", "prerequisite", ("move_card",)),
        ("list_tags", "prerequisite", ("delete_tag",)),
    ]
    assert result.left_out == ()


def test_a_given_lookup_will_do_but_a_given_write_will_not():
    assert expand(GRAPH, ["delete_card", "search_cards"]).slugs == ["delete_card", "search_cards"]
    assert "list_tags" in expand(GRAPH, ["delete_card", "create_card"]).slugs


def test_lookups_that_only_feed_each_other_are_not_enough():
    tools = {
        "list_a": {},
        "get_a": {"b_id": source("get_b")},
        "get_b": {"a_id": source("get_a", "list_a")},
    }
    assert "list_a" in expand(graph_of(tools), ["get_a", "get_b"]).slugs


def test_a_value_at_hand_needs_no_lookup():
    assert expand(GRAPH, "move_card", have=["boardId"]).slugs == ["move_card", "list_cards"]


def test_a_whole_chain_that_fits_goes_before_part_of_a_longer_one():
    result = expand(GRAPH, ["move_card", "delete_tag"], k=3)
    assert result.slugs == ["move_card", "delete_tag", "list_tags"]
    assert {tool.slug: tool.needed_by for tool in result.left_out} == {
        "list_cards": ("move_card",),
        "list_boards": ("list_cards",),
    }


def test_spare_room_takes_the_nearest_part_of_a_chain():
    assert expand(GRAPH, ["move_card"], k=2).slugs == ["move_card", "list_cards"]


def test_a_write_is_added_only_with_a_warning():
    assert "create_job is not a lookup" in expand(GRAPH, ["get_job"]).warnings[0]


def test_a_name_that_the_graph_lacks_is_skipped_with_a_suggestion():
    result = expand(GRAPH, ["list_tgas", "list_boards"])
    assert result.slugs == ["list_boards"]
    assert "Did you mean 'list_tags'" in result.warnings[0]


@pytest.mark.parametrize("budget", [{"k": 0}, {"max_tokens": -1}])
def test_a_budget_must_be_positive(budget):
    with pytest.raises(TooldepsError, match="at least 1"):
        expand(GRAPH, ["move_card"], **budget)


@given(st.lists(st.sampled_from(sorted(TOOLS))), st.integers(1, 10), st.integers(1, 200))
def test_both_budgets_hold_and_no_given_tool_vanishes(tools, k, max_tokens):
    result = expand(GRAPH, tools, k, max_tokens=max_tokens)
    assert len(set(result.slugs)) == len(result.slugs) <= k
    assert result.tokens <= max_tokens
    assert set(tools) <= {*result.slugs, *(tool.slug for tool in result.left_out)}
    if not result.left_out:
        assert set(expand(GRAPH, result.slugs).slugs) == set(result.slugs)
