"""The pages of the manual, as their fenced blocks, links and anchors."""

import re
from collections import Counter
from pathlib import Path

from markdown_it import MarkdownIt

ROOT = Path(__file__).resolve().parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def tokens(page):
    """Every token in order, those within a paragraph included."""
    for token in MarkdownIt("commonmark").enable("table").parse(page.read_text(encoding="utf-8")):
        yield token
        yield from token.children or ()


def blocks(page):
    return [token for token in tokens(page) if token.type == "fence"]


def code_spans(page):
    return [token.content for token in tokens(page) if token.type == "code_inline"]


def links(page):
    found = (token.attrGet("href") or token.attrGet("src") for token in tokens(page))
    return [target for target in found if target]


def anchors(page):
    """The anchors that GitHub gives to the page's headings."""
    found, seen = set(), Counter()
    stream = tokens(page)
    for token in stream:
        if token.type == "heading_open":
            title = "".join(child.content for child in next(stream).children)
            anchor = re.sub(r"[^\w\- ]", "", title.lower()).replace(" ", "-")
            found.add(f"{anchor}-{seen[anchor]}" if seen[anchor] else anchor)
            seen[anchor] += 1
    return found
