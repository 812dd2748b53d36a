"""Catalog text stays text: in the page, in the address and in a copied rule."""

import pytest
import yaml
from playwright.sync_api import expect

from support.explorer import graph_from, link, node

MARKUP = '</script><img src=x onerror="alert(1)"><!--<script>'
ODD_NAMES = [
    "__proto__",
    "a&trace=1#b %41+c",
    "@@assets@@ \\1 $&",
    "税率確認",
    "null",
    "no: [yes], {'*'} \"x\"\u0085\u2028\x7f",
    "🧾",
]
CLIPBOARD = {"permissions": ["clipboard-read", "clipboard-write"]}


def copy_rule(explorer):
    explorer.panel.get_by_role("button", name="Wrong?").first.click()
    explorer.panel.get_by_role("button", name="Copy rule").click()
    expect(explorer.panel.get_by_role("button", name="Copied")).to_be_visible()
    return explorer.page.evaluate("navigator.clipboard.readText()")


@pytest.mark.firefox_too
def test_markup_in_every_field_shows_as_text(explore):
    producer, consumer = f"list{MARKUP}", f"use{MARKUP}"
    nodes = [
        node(producer, f"one{MARKUP}", f"kit{MARKUP}"),
        node(consumer, f"two{MARKUP}", f"kit{MARKUP}", inputs=[MARKUP], operation=f"GET {MARKUP}"),
    ]
    links = [link(producer, consumer, MARKUP, reason=f"why{MARKUP}", output_path=f"${MARKUP}")]
    explorer = explore(graph_from(nodes, links, descriptions={consumer: f"about{MARKUP}"}))
    page = explorer.page
    expect(explorer.panel).to_contain_text(f"one{MARKUP}")
    explorer.select(consumer)
    page.keyboard.press("t")
    page.get_by_role("button", name="Wrong?").click()
    for start in ("list", "kit", "two", "GET ", "why", "$", "about"):
        expect(explorer.panel).to_contain_text(start + MARKUP)
    assert page.title().startswith(consumer)
    assert page.locator("img").count() == 0


def test_odd_names_can_be_found_shared_and_forbidden(explore):
    nodes = [node("source"), *(node(name, name, inputs=[name]) for name in ODD_NAMES)]
    links = [link("source", name, name) for name in ODD_NAMES]
    explorer = explore(graph_from(nodes, links), **CLIPBOARD)
    for name in ODD_NAMES:
        assert explorer.search(name)[0] == name
        explorer.page.keyboard.press("Enter")
        # The panel is drawn from the address, so this shows that the name survives in it.
        assert explorer.heading.text_content() == name
        assert yaml.safe_load(copy_rule(explorer)) == {
            "version": 1,
            "forbid": [{"from": "source", "to": name, "input": name, "exact": True}],
        }


def test_a_description_shows_its_words_and_not_its_tags(explore):
    text = "<b>Scope: </b><code>read</code>\n<table><tr><td>a</td></tr></table>\nGets `one` task."
    explorer = explore(graph_from([node("get")], descriptions={"get": text}), "#tool=get")
    assert explorer.panel.locator(".description").inner_text() == "Scope: read\na\nGets one task."


def test_the_rule_is_selected_where_the_browser_has_no_clipboard(explore):
    explorer = explore(fragment="#tool=get_order", script="delete Navigator.prototype.clipboard")
    explorer.panel.get_by_role("button", name="Wrong?").click()
    explorer.panel.get_by_role("button", name="Copy rule").click()
    assert 'from: "list_orders"' in explorer.page.evaluate("String(getSelection())")


def test_the_policy_blocks_code_that_is_not_the_pages_own(explore, tmp_path):
    explorer = explore()
    (page,) = tmp_path.glob("*.html")
    tampered = page.read_text("utf-8").replace("</body>", "<script>window.ran = 1</script></body>")
    page.write_text(tampered, "utf-8")
    explorer.page.reload()
    assert explorer.page.evaluate("window.ran") is None
    assert "Content Security Policy" in explorer.problems.pop()
