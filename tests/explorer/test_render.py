import hashlib
import json
from html.parser import HTMLParser
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import tooldeps.explorer
from support.explorer import graph_from, node, shop
from tooldeps.explorer.markup import words_of
from tooldeps.explorer.render import render_page

VENDOR = Path(tooldeps.explorer.__file__).with_name("vendor")
CHECKSUMS = {
    "graphology-0.26.0.min.js": "dc337efa23903f61e064c8e7e7f93a429e6855dccfc2458802b4ed30c621c087",
    "sigma-3.0.3.min.js": "58e30383ab428f832068d9d16a5215c65ba12430d438ed091c5703f398de9e16",
}


class Parsed(HTMLParser):
    def __init__(self, page):
        super().__init__()
        self.attributes = []
        self.texts = []
        self.feed(page)

    def handle_starttag(self, tag, attrs):
        self.attributes += attrs

    def handle_data(self, data):
        self.texts.append(data)


def test_the_libraries_are_the_published_builds():
    found = {
        path.name: hashlib.sha256(path.read_text("utf-8").encode()).hexdigest()
        for path in VENDOR.glob("*.js")
    }
    assert found == CHECKSUMS


def test_the_page_refers_to_no_other_file():
    page = render_page(shop())
    addresses = [value for name, value in Parsed(page).attributes if name in ("src", "href")]
    assert [address[:5] for address in addresses] == ["data:"]
    assert "sourceMappingURL" not in page


@pytest.mark.parametrize("licence", sorted(VENDOR.glob("*.LICENSE.txt")), ids=lambda p: p.name)
def test_the_page_carries_each_licence_in_full(licence):
    assert licence.read_text("utf-8") in Parsed(render_page(shop())).texts


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("<p>One</p>\n\n<ul><li>a &amp; b</li></ul>", "One\na & b"),
        ("<table><tr><th>Field</th> <th>Scope</th></tr></table>Then", "Field — Scope\nThen"),
        ('See <a href="https://x.test">this</a>,<br/>or [that](/docs/a).', "See this,\nor that."),
        ("**Note:** it is slow", "Note: it is slow"),
        ("Use heads/<branch>, <Say>hi</Say> or <a>", None),
        ("Send `<b>bold</b>` for src/**/a/**/b, or x[0](1)", None),
    ],
)
def test_markup_goes_and_what_only_looks_like_it_stays(text, words):
    assert words_of(text) == (words or text)


PIECES = st.sampled_from(["</script>", "<!--", "<script>", "@@policy@@", "\\", "\ud800", "\0"])


@given(st.lists(PIECES | st.text(max_size=4), min_size=1).map("".join))
def test_any_text_reaches_the_page_unchanged(text):
    page = render_page(graph_from([node(text, text, text)], descriptions={text: text}))
    (data,) = (each for each in Parsed(page).texts if each.startswith('{"services"'))
    (tool,) = json.loads(data)["tools"]
    assert (tool["slug"], tool.get("description", "")) == (text, words_of(text))
    assert "<" not in data
