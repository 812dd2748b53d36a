import pytest
from hypothesis import given
from hypothesis import strategies as st

from tooldeps.plans.arguments import from_text
from tooldeps.plans.bindings import FromStep
from tooldeps.runs.picking import find

JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(max_size=5),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(st.sampled_from(["id", "data", "thread", "threadId", "", "é"]), inner)
    ),
)


def thread_ids(result, producer="list_threads", **options):
    source = FromStep.model_validate({"$from": "s", "entity": "thread", "key": "id", **options})
    return find(source, "thread_id", result, producer)


@pytest.mark.parametrize(
    ("producer", "result", "values"),
    [
        ("list_threads", {"data": {"threads": [{"id": "a"}, {"id": "b"}]}}, ["a", "b"]),
        ("list_threads", {"items": [{"id": "a", "author": {"id": "u"}}]}, ["a"]),
        ("list_threads", [{"id": "a", "parent": {"thread_id": "p"}}], ["a"]),
        ("list_threads", {"id": "request", "threads": [{"id": "a"}]}, ["a"]),
        ("list_threads", {"edges": [{"node": {"ID": "a"}}]}, ["a"]),
        ("list_threads", {"_embedded": [{"id": "a"}]}, ["a"]),
        ("list_threads", {"collection": [{"id": "a"}]}, ["a"]),
        ("list_threads", {"searchResults": [{"id": "a"}]}, ["a"]),
        ("create_thread", {"id": "a", "document": {"id": "d"}}, ["a"]),
        ("list_threads", {"result": ["a", "b"]}, ["a", "b"]),
        ("list_messages", [{"id": "m", "threadId": "a"}], ["a"]),
        ("list_messages", [{"id": "m", "thread": {"id": "a"}}], ["a"]),
        ("list_thread_messages", [{"id": "m", "thread_id": "a"}], ["a"]),
        ("get_inbox", {"threadIds": ["a", "b"]}, ["a", "b"]),
        ("create_thread", 17, [17]),
        ("create_thread", {"id": 0, "labels": []}, [0]),
        ("list_threads", {"data": {"threads": [], "total": 0}, "successful": True}, []),
        ("list_threads", None, []),
    ],
)
def test_the_entitys_key_is_found_in_a_real_result(producer, result, values):
    matches = thread_ids(result, producer)
    assert [(match.value, match.doubtful) for match in matches] == [(v, False) for v in values]


@pytest.mark.parametrize("entity", ["document", "page", "item"])
def test_the_wanted_entity_is_no_envelope(entity):
    source = FromStep.model_validate({"$from": "s", "entity": entity, "key": "id"})
    matches = find(source, f"{entity}_id", {"id": "c", entity: {"id": "a"}}, "get_comment")
    assert [(match.value, match.doubtful) for match in matches] == [("a", False)]


def test_another_entitys_id_is_only_a_guess():
    assert [m.doubtful for m in thread_ids([{"id": "m"}], "list_messages")] == [True]


@pytest.mark.parametrize("result", ["Created thread 5", {"owner": {"id": 1}}, {"content": "hi"}])
def test_a_result_that_hides_the_value_is_told_from_an_empty_one(result):
    assert thread_ids(result) is None


def test_a_declared_path_gives_way_to_the_real_shape_but_a_filter_does_not():
    result = {"response": [{"id": "a", "subject": "Hi"}]}
    assert [match.value for match in thread_ids(result, path="$.threads[*].id")] == ["a"]
    assert thread_ids(result, path="$.response[?@.subject == 'Bye'].id") == []


@given(JSON)
def test_every_match_is_really_in_the_result(result):
    for match in thread_ids(result) or ():
        value = result
        for key in match.location:
            value = value[key]
        assert value == match.value


@pytest.mark.parametrize(
    ("text", "schema", "value"),
    [
        ("007", {"type": "string"}, "007"),
        ("7", {"type": ["string", "null"]}, "7"),
        ('{"a": 1}', {"type": "string"}, '{"a": 1}'),
        ("7", {"type": "integer"}, 7),
        ("Yes", {"type": "boolean"}, True),
        ("a", {"type": "array", "items": {"type": "string"}}, ["a"]),
        ("7", {"type": "array", "items": {"type": "integer"}}, [7]),
        ('["a", "b"]', {"type": "array"}, ["a", "b"]),
        ("7", {}, 7),
        ("NaN", {}, "NaN"),
    ],
)
def test_typed_text_is_read_by_its_schema(text, schema, value):
    assert from_text(text, schema) == value
