import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from tooldeps.schemas.paths import child_path, is_selective, select, spell, steps


@given(st.text(st.characters(exclude_categories=["Cs"], max_codepoint=0xFFFF), max_size=12))
@example("a\\b")
@example("a\tb")
@example("filter[0]")
def test_any_field_name_is_written_found_and_read_back(name):
    path = child_path("$.rows[*]", name)
    assert select(path, {"rows": [{name: 7}]}) == [(("rows", 0, name), 7)]
    assert steps(path) == ("rows", None, name)
    assert not is_selective(path)


@pytest.mark.parametrize("path", ["$.a[0].id", "$.a[-1]", "$.a[:1]", "$.a[?@.name == 'x'].id"])
def test_an_index_a_slice_or_a_filter_singles_records_out(path):
    assert is_selective(path)


def test_what_is_no_path_is_refused_by_name():
    with pytest.raises(ValueError, match=r"'a\.b' is not a JSONPath"):
        steps("a.b")


def test_a_location_is_spelled_as_code_would_reach_it():
    assert spell(("ranges", 0, "sheet_id")) == "ranges[0].sheet_id"
    assert spell((".hidden",)) == ".hidden"
