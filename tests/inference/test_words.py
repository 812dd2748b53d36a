import pytest

from tooldeps.language.prose import identified
from tooldeps.language.sentences import split_sentences
from tooldeps.language.words import singular, split_words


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


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Lists pets. Pages by date!", ["Lists pets", "Pages by date"]),
        ("A kind, e.g. cats; or none", ["A kind, e.g. cats", "or none"]),
        ("A wrapped\nline\nThe next", ["A wrapped\nline", "The next"]),
        ("Modes:\n  - fast\n  2. slow", ["Modes:", "- fast", "2", "slow"]),
        ("Reads v1.2 of pets.list", ["Reads v1.2 of pets.list"]),
        ("列出宠物。按日期", ["列出宠物", "按日期"]),
    ],
)
def test_where_a_sentence_ends(text, expected):
    assert split_sentences(text) == expected
