"""Every link within the repository leads somewhere."""

import re
import subprocess
from urllib.parse import unquote, urlsplit

from support.manual import PAGES, ROOT, anchors, links


def resolves(folder, link, itself=None):
    path, _, anchor = unquote(link).partition("#")
    target = folder / path if path else itself
    return target.exists() and (not anchor or anchor in anchors(target))


def test_every_relative_link_and_anchor_resolves():
    relative = [(page, link) for page in PAGES for link in links(page) if not urlsplit(link).scheme]
    assert len(relative) > 50
    broken = [f"{p.name}: {link}" for p, link in relative if not resolves(p.parent, link, p)]
    assert not broken, "\n".join(broken)


def test_a_missing_page_or_anchor_does_not():
    assert resolves(ROOT, "docs/commands.md#runs-list")
    assert not resolves(ROOT, "docs/commands.md#runs-lost")
    assert not resolves(ROOT, "docs/lost.md")


def test_the_pages_that_code_and_workflows_name_exist():
    pattern = r"docs/[a-z-]+\.md"
    search = ["git", "grep", "-IE", pattern, "--", ":!tests", ":!*.md", ":!eval/labels"]
    named = re.findall(pattern, subprocess.check_output(search, cwd=ROOT, text=True))
    assert named
    assert [page for page in named if not resolves(ROOT, page)] == []
