from pathlib import Path

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

import tooldeps
from support.graphs import graph_of, office, source, user
from tooldeps import Graph, TooldepsError, needs
from tooldeps.catalog import Effect
from tooldeps.graph.model import Input, Node
from tooldeps.retrieval import request as lexicon

OFFICE = office()


def search(request, k=10, graph=OFFICE, **options):
    return tooldeps.search(graph, request, k, model=False, **options)


@pytest.mark.parametrize(
    ("request_text", "best"),
    [
        ("delete a thread", "delete_thread"),
        ("Get rid of that conversation with the bank", "delete_thread"),
        ("Write back to the plumber's mail", "reply_to_thread"),
        ("Call my dentist appointment off", "delete_event"),
        ("Could you book a meeting?", "create_event"),
        ("Which meetings do I have?", "list_events"),
        ("Will it rain in Oslo?", "get_forecast"),
        ("show the vehicels", "list_vehicles"),
    ],
)
def test_everyday_words_find_the_tool(request_text, best):
    assert search(request_text).slugs[0] == best


def test_prerequisites_follow_their_match_and_count_towards_k():
    result = search("cancel the appointment", 3)
    assert [(tool.slug, tool.role) for tool in result.tools] == [
        ("delete_event", "match"),
        ("list_events", "prerequisite"),
        ("list_calendars", "prerequisite"),
    ]


def test_the_best_match_comes_even_if_its_chain_does_not_fit():
    result = search("cancel the appointment", 1)
    assert result.slugs == ["delete_event"]
    assert {tool.slug for tool in result.left_out} == {"list_events", "list_calendars"}


def test_a_value_at_hand_frees_the_room_of_its_lookup():
    result = search("cancel the appointment", 2, have=["event_id"])
    assert [tool.role for tool in result.tools] == ["match", "match"]


def test_each_clause_gets_its_tool():
    found = search("Delete the email thread and then tell me the weather", 3).slugs
    assert set(found) == {"delete_thread", "list_threads", "get_forecast"}


def test_a_lookup_for_an_optional_input_takes_spare_room():
    tools = {
        "find_zq": {},
        "get_other": {},
        "send_invoice": {"body": user(), "payer": source("find_zq", required=False)},
    }
    result = search("send an invoice", 2, graph_of(tools))
    assert [(tool.slug, tool.needed_by) for tool in result.tools] == [
        ("send_invoice", ()),
        ("find_zq", ("send_invoice",)),
    ]


def test_a_deprecated_tool_ranks_below_its_twin_unless_it_is_named():
    graph = graph_of({"list_files_x": {}, "list_files_z": {}}, deprecated=["list_files_x"])
    assert search("list my files please", 1, graph).slugs == ["list_files_z"]
    assert search("list_files_x", 1, graph).slugs == ["list_files_x"]


@pytest.mark.parametrize(
    "request_text",
    [
        "list_vehicles",
        " LIST_VEHICLES\n",
        "listVehicles",
        "delete the email thread about `list_vehicles`.",
    ],
)
def test_an_exact_name_always_wins(request_text):
    assert search(request_text, 1).slugs == ["list_vehicles"]


def test_a_one_word_name_wins_alone_but_not_inside_a_sentence():
    assert search("search", 1).slugs == ["search"]
    assert search("search my email threads", 1).slugs == ["list_threads"]


def test_a_route_or_a_name_without_its_toolkit_is_an_exact_name():
    inputs = (Input("id", "string", True),)
    graph = Graph(
        [
            Node("a1", "a1", "shop", "", Effect.READ, inputs, operation="GET /pets/{id}"),
            Node("SHOP_GET_PET", "x", "shop", "", Effect.READ, (), deprecated=True),
            Node("SHOP_GET_PET_DETAILS", "get pet", "shop", "", Effect.READ, inputs),
        ]
    )
    assert search("what does GET /pets/{id} return?", 1, graph).slugs == ["a1"]
    assert search("GET_PET", 1, graph).slugs == ["SHOP_GET_PET"]


def test_scripts_without_spaces_and_accents_are_searched():
    texts = {"get_a": "查询城市的天气预报", "get_b": "Supprime un événement", "get_c": "other"}
    graph = graph_of({slug: {} for slug in texts}, descriptions=texts)
    assert search("明天的天气", 1, graph).slugs == ["get_a"]
    assert search("Événement", 1, graph).slugs == ["get_b"]


def test_a_request_that_fits_nothing_returns_nothing_and_says_so():
    result = search("xyzzy")
    assert result.tools == ()
    assert "No tool shares a word" in result.warnings[0]


def test_without_descriptions_names_are_searched_and_the_gap_is_told():
    result = search("bin the thread", graph=office(with_schemas=False))
    assert result.slugs[0] == "delete_thread"
    assert "tooldeps build" in result.warnings[0]


def test_an_empty_request_is_an_error_and_an_empty_graph_is_not():
    with pytest.raises(TooldepsError, match="empty"):
        search("  ")
    assert search("mail", graph=Graph([])).tools == ()


def test_a_very_long_request_is_cut_and_said_to_be():
    result = search("delete the thread. " * 10_000)
    assert result.slugs[0] == "delete_thread"
    assert "first 2,000 characters" in result.warnings[0]


def test_the_lexicon_loses_no_line_and_each_phrase_has_words_around_at_most_one_gap():
    text = Path(lexicon.__file__).with_name("synonyms.yaml").read_text(encoding="utf-8")
    sections = {key.value: node for key, node in yaml.compose(text).value}
    for section in [sections["things"], *(node for _, node in sections["actions"].value)]:
        keys = [key.value for key, _ in section.value]
        assert len(set(keys)) == len(keys)
    for phrases in lexicon.lexicon().phrases.values():
        for phrase in phrases:
            assert phrase.count("*") <= 1, phrase
            assert "*" not in (phrase[0], phrase[-1]), phrase


WORDS = st.sampled_from(["delete", "email", "and", "event", "the", "what", ",", "reply"])
REQUESTS = st.lists(WORDS | st.text(max_size=6), min_size=1).map(" ".join).filter(str.strip)


@given(REQUESTS, st.integers(1, 12), st.none() | st.integers(1, 300))
def test_budgets_hold_and_every_needed_lookup_is_there_or_reported(text, k, max_tokens):
    result = search(text, k, max_tokens=max_tokens)
    assert len(set(result.slugs)) == len(result.slugs) <= k
    assert max_tokens is None or result.tokens <= max_tokens
    accounted = {*result.slugs, *(tool.slug for tool in result.left_out)}
    assert all(
        step.tool in accounted for slug in result.slugs for step in needs(OFFICE, slug).steps
    )


@pytest.mark.parametrize(
    ("request_text", "lookup"),
    [
        ("delete the recipe for Toad in the Hole", "search_recipes"),
        ("delete the recipe 'flapjack'", "search_recipes"),
        ("Delete my neighbour's oldest recipe", "list_recipes"),
        ("delete the recipe from my Calendar", "list_recipes"),
    ],
)
def test_a_record_that_the_request_names_is_searched_for(request_text, lookup):
    graph = graph_of(
        {
            "delete_recipe": {"recipe_id": source("list_recipes", "search_recipes")},
            "list_recipes": {},
            "search_recipes": {"q": user()},
        }
    )
    assert search(request_text, 2, graph).slugs == ["delete_recipe", lookup]
