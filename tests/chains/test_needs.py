import pytest
from hypothesis import given
from hypothesis import strategies as st

from support.graphs import graph_of, source, user
from tooldeps import TooldepsError, needs
from tooldeps.graph.model import Ordering

BOARD = {
    "list_boards": {},
    "list_cards": {"id": source("list_boards", entity="board", key="id")},
    "create_card": {"board_id": source("list_boards", entity="board", key="id"), "title": user()},
    "move_card": {
        "id": source("create_card", "list_cards", entity="card", key="id"),
        "column": user(),
    },
}


def chain(graph, tool, *have, **options):
    return [step.tool for step in needs(graph, tool, have, **options).steps]


def test_lookups_come_in_call_order_and_content_is_asked_for():
    result = needs(graph_of(BOARD), "move_card")
    assert [step.tool for step in result.steps] == ["list_boards", "list_cards", "move_card"]
    assert [(link.producer, link.input) for link in result.steps[-1].links] == [
        ("list_cards", "id")
    ]
    assert result.ask == ("column",)
    assert result.warnings == ()


@pytest.mark.parametrize("spelling", ["id", "card_id", "cardId", "Card-ID", "card ids"])
def test_a_value_at_hand_is_known_in_any_naming_habit(spelling):
    assert chain(graph_of(BOARD), "move_card", spelling) == ["move_card"]


def test_a_value_at_hand_fills_a_bare_id_further_up_by_its_entity():
    assert chain(graph_of(BOARD), "move_card", "boardId") == ["list_cards", "move_card"]


def test_a_bare_id_at_hand_is_the_targets_own():
    graph = graph_of(
        {
            **BOARD,
            "list_tags": {},
            "tag_card": {"id": source("list_tags", entity="tag"), "card": source("list_cards")},
        }
    )
    assert chain(graph, "tag_card", "id") == ["list_boards", "list_cards", "tag_card"]


def test_a_tool_that_has_run_is_not_called_again():
    assert chain(graph_of(BOARD), "move_card", "list_boards") == ["list_cards", "move_card"]


def test_a_value_that_fits_nothing_is_reported():
    assert needs(graph_of(BOARD), "move_card", "crad_id").unused == ("crad_id",)


@pytest.mark.parametrize("producer", ["create_job", "do_job"])
def test_a_write_is_offered_only_with_a_warning(producer):
    result = needs(graph_of({producer: {}, "get_job": {"job_id": source(producer)}}), "get_job")
    assert result.steps[0].writes
    assert f"{producer} is not a lookup" in result.warnings[0]


def test_what_a_person_may_know_is_looked_up_but_never_written():
    tools = {
        "search_people": {"query": user()},
        "create_label": {},
        "send": {
            "to": source("search_people", resolution="tool_or_user"),
            "label": source("create_label", resolution="tool_or_user"),
        },
    }
    result = needs(graph_of(tools), "send")
    assert [(step.tool, step.optional) for step in result.steps] == [
        ("search_people", True),
        ("send", False),
    ]
    assert result.ask == ("query", "label")


def test_a_cycle_is_left_by_another_producer_or_else_by_asking():
    tools = {
        "get_a": {"b_id": source("get_b")},
        "get_b": {"a_id": source("get_a")},
        "list_a": {},
        "edit": {"a_id": source("get_a")},
        "delete": {"a_id": source("get_a", "list_a")},
    }
    assert chain(graph_of(tools), "delete") == ["list_a", "delete"]
    assert chain(graph_of(tools), "edit") == ["edit"]
    assert needs(graph_of(tools), "edit").ask == ("a_id",)


def test_an_id_that_nothing_yields_is_asked_for():
    (question,) = needs(graph_of({"get_job": {"job_id": source()}}), "get_job").questions
    assert (question.input, question.resolution) == ("job_id", "tool")


def test_one_lookup_serves_two_inputs():
    tools = {
        "list_threads": {},
        "list_messages": {},
        "quote": {
            "thread_id": source("list_threads", "list_messages"),
            "message_id": source("list_messages"),
        },
    }
    assert chain(graph_of(tools), "quote") == ["list_messages", "quote"]


def test_what_the_target_needs_anyway_costs_a_lookup_nothing():
    issue = source("list_issues", resolution="tool_or_user")
    tools = {
        "list_issues": {},
        "list_all_comments": {},
        "get_issue_comments": {"issue_number": issue},
        "edit": {
            "issue_number": issue,
            "comment_id": source("get_issue_comments", "list_all_comments"),
        },
    }
    assert chain(graph_of(tools), "edit") == ["list_issues", "get_issue_comments", "edit"]
    assert needs(graph_of(tools), "edit").ask == ()


def test_a_deprecated_lookup_is_the_last_resort():
    tools = {"list_old": {}, "list_new": {}, "edit": {"x_id": source("list_old", "list_new")}}
    assert chain(graph_of(tools, deprecated=["list_old"]), "edit") == ["list_new", "edit"]


def test_a_group_needs_one_member():
    tools = {
        "list_files": {},
        "edit": {"file_id": source("list_files", required=False), "url": user(required=False)},
        "send": {"to": user(required=False), "cc": user(required=False)},
    }
    graph = graph_of(tools, groups={"edit": [["file_id", "url"]], "send": [["to", "cc"]]})
    assert chain(graph, "edit") == ["list_files", "edit"]
    assert chain(graph, "edit", "url") == ["edit"]
    (question,) = needs(graph, "send").questions
    assert (question.input, question.alternatives) == ("to", ("cc",))


def test_optional_inputs_are_looked_up_on_request():
    graph = graph_of({"list_tags": {}, "edit": {"tags": source("list_tags", required=False)}})
    assert chain(graph, "edit") == ["edit"]
    assert chain(graph, "edit", include=["tags"]) == ["list_tags", "edit"]
    with pytest.raises(TooldepsError, match="Did you mean 'tags'"):
        needs(graph, "edit", include=["tag"])


def test_an_ordering_adds_a_step_that_passes_no_value():
    graph = graph_of(
        {"do_login": {}, "list_x": {}, "edit": {"x_id": source("list_x")}},
        orderings=[Ordering("do_login", "list_x", 0.85, "needs a session")],
    )
    assert chain(graph, "edit") == ["do_login", "list_x", "edit"]
    assert chain(graph, "edit", "do_login") == ["list_x", "edit"]


def test_a_typo_gets_the_nearest_name():
    with pytest.raises(TooldepsError, match="Did you mean 'move_card'"):
        needs(graph_of(BOARD), "mvoe_card")


def test_a_chain_may_be_longer_than_the_recursion_limit():
    tools = {f"get_{n}": {f"k{n}_id": source(f"get_{n + 1}")} for n in range(1500)}
    assert len(chain(graph_of({**tools, "get_1500": {}}), "get_0")) == 1501


def test_a_long_chain_in_which_each_tool_needs_the_four_before_it_is_no_cycle():
    tools = {
        f"get_{n}": {f"k{m}_id": source(f"get_{m}") for m in range(max(0, n - 4), n)}
        for n in range(60)
    }
    assert chain(graph_of(tools), "get_59") == list(tools)


NAMES = ["list_a", "list_b", "get_c", "get_d", "create_e", "do_f"]
INPUTS = st.dictionaries(
    st.sampled_from(["a_id", "b_id", "c_id"]),
    st.lists(st.sampled_from(NAMES), max_size=3, unique=True).map(lambda names: source(*names)),
)


def reachable_by_reading(tools, target):
    """The slow, obvious answer: can lookups alone fill every input that has a producer?"""
    ready = set()
    for _ in tools:
        ready |= {
            slug
            for slug, inputs in tools.items()
            if (slug == target or slug.startswith(("list", "get")))
            and all(
                not spec["producers"] or (ready - {target}).intersection(spec["producers"])
                for spec in inputs.values()
            )
        }
    return target in ready


@given(st.fixed_dictionaries(dict.fromkeys(NAMES, INPUTS)), st.sampled_from(NAMES))
def test_any_chain_can_be_run_and_reads_whenever_reading_is_enough(tools, target):
    result = needs(graph_of(tools), target)
    order = [step.tool for step in result.steps]
    assert order[-1] == target
    assert len(set(order)) == len(order)
    for index, step in enumerate(result.steps):
        assert all(link.producer in order[:index] for link in step.links)
        asked = {question.input for question in result.questions if question.tool == step.tool}
        assert asked | {link.input for link in step.links} == set(tools[step.tool])
    if reachable_by_reading(tools, target):
        assert not any(step.writes for step in result.steps[:-1])


def test_a_group_is_met_through_its_first_member():
    inputs = {
        "to_id": source("search_people", required=False, confidence=0.8),
        "bcc_id": source("get_people", required=False),
    }
    tools = {"search_people": {"query": user()}, "get_people": {}, "send": inputs}
    graph = graph_of(tools, groups={"send": [list(inputs)]})
    assert chain(graph, "send") == ["search_people", "send"]


def test_a_group_of_values_that_people_know_is_asked_for_with_its_lookup_named():
    address = source("list_people", required=False, key="email")
    tools = {"list_people": {}, "send": {"to": address, "cc": address}}
    result = needs(graph_of(tools, groups={"send": [["to", "cc"]]}), "send")
    assert (len(result.steps), result.ask) == (1, ("to",))
    assert result.questions[0].producers == ("list_people",)


def test_a_value_at_hand_does_not_fill_its_sibling_of_the_same_entity():
    branch = source("list_branches", entity="branch", key="name")
    graph = graph_of({"list_branches": {}, "compare": {"base": branch, "head": branch}})
    assert chain(graph, "compare", "base") == ["list_branches", "compare"]
    assert chain(graph, "compare", "base", "head") == ["compare"]
