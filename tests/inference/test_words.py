import pytest
from hypothesis import given
from hypothesis import strategies as st
from jsonpath_rfc9535 import find

from tooldeps.language.prose import identified
from tooldeps.language.words import singular, split_words
from tooldeps.schemas.shapes import child_path


@pytest.mark.parametrize(
    "name",
    ["listThreadIDs", "LIST_THREAD_IDS", "list.thread-ids", "ListThreadIds", "list thread IDs"],
)
def test_every_naming_habit_gives_the_same_words(name):
    assert split_words(name) == ("list", "thread", "ids")


@pytest.mark.parametrize(
    ("plural", "one"),
    [
        ("caches", "cache"),
        ("branches", "branch"),
        ("databases", "database"),
        ("aliases", "alias"),
        ("alias", "alias"),
        ("statuses", "status"),
        ("addresses", "address"),
        ("policies", "policy"),
        ("people", "person"),
        ("data", "data"),
    ],
)
def test_singular(plural, one):
    assert singular(plural) == one


@pytest.mark.parametrize(
    ("description", "entities"),
    [
        ("The ID of the file or folder to move.", [("file",), ("folder",)]),
        ("Required. The number that identifies the merge request.", [("merge", "request")]),
        ("<p>A commit SHA.</p>", [("commit",)]),
        ("The ID of the order. This is not the invoice ID.", [("order",)]),
    ],
)
def test_a_description_says_what_it_identifies(description, entities):
    assert [entity for _, entity, _ in identified(description) if entity] == entities


@given(st.text(st.characters(exclude_categories=["Cs"], max_codepoint=0xFFFF), max_size=12))
def test_any_field_name_gives_a_path_that_finds_it(name):
    assert find(child_path("$", name), {name: 7}).values() == [7]
