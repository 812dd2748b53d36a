import json
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st

from support.catalogs import DESK, tool
from tooldeps.errors import TooldepsError
from tooldeps.evidence.observed.document import STRENGTH, Observed, read_observed, union
from tooldeps.evidence.observed.freshness import Register
from tooldeps.evidence.recorder import Recorder
from tooldeps.results.result_fields import fields_of, schema_of
from tooldeps.sources import parse_catalog

TOOLS = parse_catalog(DESK, "desk").tools
TICKET = "tk_90417"


def recorded(tools=TOOLS, said=""):
    recorder = Recorder(tools)
    recorder.add_user(said)
    recorder.add_call("list_tickets", {}, {"tickets": [{"id": TICKET, "title": "Lamp flickers"}]})
    recorder.add_call("close_ticket", {"ticket_id": TICKET}, "Closed")
    return recorder


def test_calls_taken_one_at_a_time_give_a_shape_and_a_link(tmp_path):
    recorded().save(path := tmp_path / "observed.json")
    (result,), (link,) = read_observed(path).results, read_observed(path).links
    assert result.fields == {"$.tickets[*].id": ("string",), "$.tickets[*].title": ("string",)}
    assert (link.producer.tool, link.consumer.tool) == ("list_tickets", "close_ticket")
    assert (link.input, link.output_path, link.outcome) == (
        "ticket_id",
        "$.tickets[*].id",
        "confirmed",
    )
    assert TICKET not in path.read_text()
    assert "Lamp" not in path.read_text()


def test_an_id_that_the_user_knew_makes_no_link():
    assert not recorded(said=f"Close {TICKET} please").observed().links


def test_saving_again_changes_no_byte(tmp_path):
    recorded().save(path := tmp_path / "observed.json")
    before = path.read_bytes()
    recorded().save(path)
    assert path.read_bytes() == before


def test_writers_at_the_same_time_lose_nothing(tmp_path):
    def save(each):
        recorder = Recorder(TOOLS)
        recorder.add_call(each.slug, {}, {"id": 1})
        recorder.save(tmp_path / "observed.json")

    with ThreadPoolExecutor(len(TOOLS)) as pool:
        list(pool.map(save, TOOLS))
    assert len(read_observed(tmp_path / "observed.json").results) == len(TOOLS)


@pytest.mark.parametrize(
    "result",
    [
        {"alice": {"id": 1}, "bob": {"id": 2}},
        {"alice": {"id": 1}, "title": "x"},
        {"alice": "admin", "id": 4},
        {"alice": [{"id": 4}], "id": 4},
        {"notes": {"alice@example.test": 3, "ticket-alice": 2}},
        ["alice"],
        [{"id": n, "alice": n, "bob": 2} for n in (1, 2)],
        [{"id": n, "alice": "admin"} for n in (1, 2)],
        [{"id": n, "alice.roberts": {"id": 5}} for n in (1, 2)],
        [{"id": n, "alice": {"id": 5}, "bob": {"id": 6}} for n in (1, 2)],
    ],
)
def test_a_key_that_may_be_data_is_not_kept(result):
    recorder = Recorder(TOOLS)
    recorder.add_call("list_tickets", {}, result)
    assert "alice" not in recorder.observed().text()


def test_a_word_of_the_catalog_among_names_is_a_name_and_a_nested_record_is_a_field():
    table = {name: {"id": 1} for name in ("bill", "zed", "ann")}
    assert [*fields_of(table, {"id", "bill"})] == ["$.*.id"]
    rows = [{"id": n, "squad": {"id": 7}, "closed_at": "x", "Bill": 3} for n in (1, 2)]
    assert {*fields_of(rows, {"id", "bill"})} == {"$[*].id", "$[*].squad.id", "$[*].closed_at"}


def test_fields_become_the_schema_that_a_tool_could_have_declared():
    fields = fields_of(
        {"hits": [{"id": 1, "name": None}], "notes": []}, {"id", "name", "note", "hit"}
    )
    record = {"type": "object", "properties": {"id": {"type": "integer"}, "name": {}}}
    assert schema_of(fields)["properties"] == {
        "hits": {"type": "array", "items": record},
        "notes": {"type": "array"},
    }


SEEN = st.sampled_from("ab").map(lambda name: {"toolkit": "k", "tool": name, "schema": "0"})
PATHS = st.sampled_from(["$.id", "$[*].id", "$['a-b']"])
FIELDS = st.dictionaries(PATHS, st.lists(st.sampled_from(["string", "null"]), min_size=1))
LINKS = st.fixed_dictionaries(
    {
        **{"to": SEEN, "from": SEEN, "input": st.just("id"), "outputPath": PATHS},
        **{"outcome": st.sampled_from(list(STRENGTH)), "count": st.integers(1, 3)},
    }
)
FILES = st.fixed_dictionaries(
    {
        "results": st.lists(st.fixed_dictionaries({"of": SEEN, "fields": FIELDS}), max_size=3),
        "links": st.lists(LINKS, max_size=4),
    }
).map(Observed.model_validate)


@given(FILES, FILES, FILES)
def test_a_merge_depends_on_neither_order_nor_repetition(a, b, c):
    assert union([union([a, b]), c]).text() == union([c, a, union([b, c]), a]).text()


def changed(close_ticket, toolkit="desk"):
    tools = parse_catalog([DESK[0], close_ticket], toolkit).tools
    return Register(tools).sort(recorded().observed())


def test_a_new_schema_makes_an_observation_stale():
    sorting = changed(tool("close_ticket", "ticket_id", "reason"))
    assert (sorting.stale, sorting.current.links) == (["close_ticket"], ())
    assert sorting.current.results


def test_new_words_or_a_renamed_file_do_not():
    sorting = changed(tool("close_ticket", "ticket_id", description="Ends it."), "helpdesk")
    assert (sorting.stale, len(sorting.current.links)) == ([], 1)


def test_saving_keeps_what_is_about_another_catalog(tmp_path):
    recorded().save(path := tmp_path / "observed.json")
    Recorder(parse_catalog([tool("other")], "shop").tools).save(path)
    assert read_observed(path) == recorded().observed()


@pytest.mark.parametrize(
    ("document", "said"),
    [
        ({"tools": []}, "not a file that `tooldeps observe` wrote"),
        ({"formatVersion": 2}, "newer than this tooldeps"),
        ({"formatVersion": 1, "links": [{"input": "id"}]}, "links.*'to' is missing"),
    ],
)
def test_another_file_is_refused_and_left_alone(tmp_path, document, said):
    (path := tmp_path / "observed.json").write_text(json.dumps(document))
    with pytest.raises(TooldepsError, match=f"observed.json.*{said}"):
        recorded().save(path)
    assert json.loads(path.read_text()) == document
    assert list(tmp_path.iterdir()) == [path]
