import dataclasses

import pytest

from support.graphs import graph_of, user
from tooldeps.graph.model import Graph
from tooldeps.review.diff.renames import find_renames

OTHERS = {f"get_{noun}": {f"{noun}_id": user()} for noun in ("invoice", "ticket", "photo", "song")}


def catalog(*names, inputs=("key",), descriptions=None):
    tools = {name: {input: user() for input in inputs} for name in names}
    return graph_of(OTHERS | tools, descriptions=descriptions)


def pairs(old, new):
    return {rename.old: rename.new for rename in find_renames(old, new)}


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("DELETE_A_DEPLOY_KEY", "DELETE_DEPLOY_KEY"),
        ("list_organization_secrets", "list_org_secrets"),
        ("sendMessage", "message_send"),
        ("list_boards", "kit_list_boards"),
    ],
)
def test_a_respelt_name_is_paired_with_high_confidence(old, new):
    (rename,) = find_renames(catalog(old), catalog(new))
    assert (rename.old, rename.new, rename.sureness) == (old, new, "almost surely")


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("lock_team_discussion_thread", "unlock_team_discussion_thread"),
        ("enable_team_discussion_alerts", "disable_team_discussion_alerts"),
        ("get_team_discussion_thread", "delete_team_discussion_thread"),
        ("delete_webhook", "delete_milestone"),
    ],
)
def test_an_opposite_or_a_stranger_is_no_successor(old, new):
    assert pairs(catalog(old), catalog(new)) == {}


def test_descriptions_pair_tools_whose_names_share_little():
    said = "Sends a chat message to a channel, as the signed-in person."
    old = catalog("post_message", descriptions={"post_message": said})
    new = catalog("send_chat", descriptions={"send_chat": said})
    assert pairs(old, new) == {"post_message": "send_chat"}
    assert pairs(Graph(old.nodes.values()), new) == {}


def test_a_successor_may_have_existed_but_a_sibling_is_none():
    (rename,) = find_renames(catalog("get_a_gist", "get_gist"), catalog("get_gist"))
    assert (rename.new, rename.existing) == ("get_gist", True)
    siblings = ("delete_team_secret_value", "delete_user_secret_value")
    assert pairs(catalog(*siblings), catalog(siblings[0])) == {}


def test_a_new_prefix_on_every_name():
    names = ("get_page", "list_pages", "get_block", "delete_page")
    old, new = (graph_of({f"{prefix}_{n}": {} for n in names}) for prefix in ("api", "wiki"))
    assert pairs(old, new) == {f"api_{name}": f"wiki_{name}" for name in names}


def test_one_swapped_word_is_at_most_a_possible_rename():
    (rename,) = find_renames(catalog("list_team_check_runs"), catalog("list_team_check_suites"))
    assert rename.sureness == "possibly"


def test_two_equal_candidates_lower_the_confidence():
    (rename,) = find_renames(catalog("get_a_gist"), catalog("get_gist", "fetch_gist"))
    assert rename.sureness == "possibly"


def test_the_same_http_operation_settles_it():
    def at_one_path(name):
        node = catalog(name).nodes[name]
        return Graph([dataclasses.replace(node, operation="GET /me")])

    (rename,) = find_renames(at_one_path("get_self"), at_one_path("get_profile"))
    assert rename.confidence == 1


def test_a_mass_rename_pairs_every_tool_with_its_own_successor():
    nouns = [a + b + c for a in "bcdfg" for b in "aeiou" for c in "kmnpt"][:30]
    names = [f"{first}_{second}" for first in nouns for second in nouns if first < second]
    found = pairs(catalog(*(f"get_a_{n}" for n in names)), catalog(*(f"get_{n}" for n in names)))
    assert found == {f"get_a_{name}": f"get_{name}" for name in names}
