import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tooldeps import TooldepsError
from tooldeps.storage.files import decode_text, parse_json

UNICODE = ["utf-8", "utf-8-sig", *(f"utf-{n}{end}" for n in (16, 32) for end in ("", "-le", "-be"))]
WESTERN = st.lists(st.sampled_from(["café", "größe", "“x”", "€5", "año", "id", "_", " "]))
ANY_SCRIPT = st.lists(st.sampled_from(["é", "日本語", "Привет", "😀", "€", "Ã©", "id", "_", " "]))


@given(ANY_SCRIPT.map("".join), st.sampled_from(UNICODE))
def test_unicode_is_read_with_or_without_a_mark(words, encoding):
    text = f"version: 1\nforbid:\n  - from: list_tickets\n    input: cal{words}endar_id\n"
    assert decode_text(text.encode(encoding), "file") == text


@given(WESTERN.map("".join))
def test_windows_1252_is_read(words):
    assert decode_text(f"a: {words}\n".encode("cp1252"), "file") == f"a: {words}\n"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252"])
@pytest.mark.parametrize("text", ["", "a", "{}", "café", "a: é", "# coding: latin-1\né = 1"])
def test_the_shortest_files_are_read(text, encoding):
    assert decode_text(text.encode(encoding), "file") == text


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "cp1252"])
def test_one_accent_at_the_end_of_a_large_file_is_read(encoding):
    text = json.dumps(["list the orders"] * 100_000) + " // café au lait"
    assert decode_text(text.encode(encoding), "file") == text


@pytest.mark.parametrize("data", [b"\x89PNG\r\n\x1a\n\0\0", b"a\x81\x8d b", b"\xff\xfe{\0}"])
def test_what_is_no_text_is_named(data):
    with pytest.raises(TooldepsError, match=r"^file: its encoding is not UTF-8.* Save it as UTF-8"):
        decode_text(data, "file")


def test_json_is_as_forgiving_in_every_file_as_in_a_catalog():
    assert parse_json('// ours\n["a",]', "file") == ["a"]


@pytest.mark.parametrize(
    ("text", "fault"),
    [("[1,\n2 3]", "line 8: not valid"), ("{} {}", "more follows"), (" ", "empty")],
)
def test_broken_json_is_placed_in_its_file(text, fault):
    with pytest.raises(TooldepsError, match=fault):
        parse_json(text, "file", 7)
