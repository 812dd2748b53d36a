import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tooldeps.errors import TooldepsError
from tooldeps.review.allowlist import read_allowlist
from tooldeps.support.wildcards import wildcard_match

SLUGS = {"list_notes", "GET /notes/{id}", "other"}


@pytest.mark.parametrize(
    "text",
    [
        "list_notes\r\nGET /notes/{id}\r\n",
        "# ours\n\n  list_notes  # to browse\nGET /notes/{id}",
        'tools:\n  - list_notes\n  - "GET /notes/{id}"',
        "Tool\nlist_notes,GET /notes/{id},",
        "*notes*",
        '["list_notes", "GET /notes/{id}"]',
        '{"tools": [{"name": "list_notes"}, {"slug": "GET /notes/{id}", "name": "Get"}]}',
        '[{"type": "function", "function": {"name": "list_notes"}}, "GET *"]',
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_the_usual_ways_to_write_a_list_read_alike(tmp_path, text, encoding):
    (path := tmp_path / "used").write_bytes(text.encode(encoding))
    allowlist = read_allowlist(path, SLUGS)
    assert (allowlist.tools, allowlist.unknown) == (SLUGS - {"other"}, ())


@pytest.mark.parametrize(
    ("text", "cause"),
    [("# none\n", "names no tools"), ("[1]", "entry 1"), ("{}", "a JSON list"), ("[", "line 1")],
)
def test_a_file_that_is_no_list_is_refused(tmp_path, text, cause):
    (path := tmp_path / "used").write_text(text)
    with pytest.raises(TooldepsError, match=f"used: .*{cause}"):
        read_allowlist(path, SLUGS)


@given(st.text("ab*[", max_size=6), st.text("ab[", max_size=6))
def test_wildcards_agree_with_a_regular_expression(pattern, text):
    expression = ".*".join(map(re.escape, pattern.split("*")))
    assert wildcard_match(pattern, text) == bool(re.fullmatch(expression, text))
