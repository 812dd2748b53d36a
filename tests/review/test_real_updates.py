"""Two real updates of the Composio catalog."""

import json
from collections import defaultdict

from tooldeps import build, load_graph
from tooldeps.review.diff.compare import diff_graphs
from tooldeps.review.diff.diff_text import diff_markdown

COMMITTED = ("graph.json", "preconditions.json")


def built(shared, tmp_path, version):
    folder = tmp_path / version
    return build(shared / "catalogs" / f"composio-{version}", out=folder), folder


def lines_by_tool(folder):
    """Each tool's node, the edges into it, and its preconditions, as the files spell them."""
    lines = defaultdict(list)
    for name in COMMITTED:
        for line in (folder / name).read_text(encoding="utf-8").splitlines():
            if line.startswith(('{"slug"', '{"from"', '{"tool"')):
                record = json.loads(line.rstrip(","))
                lines[record.get("slug") or record.get("to") or record["tool"]].append(line)
    return lines


def test_a_small_update_changes_only_the_lines_of_the_tools_that_it_touches(shared, tmp_path):
    (old, old_folder), (new, new_folder) = (
        built(shared, tmp_path, version) for version in ("20260403", "20260518")
    )
    record = diff_graphs(old, new).to_dict()
    assert (len(record["added"]), record["removed"], record["renamed"]) == (13, [], [])
    assert diff_graphs(old, load_graph(old_folder)).changes == ()

    def own_facts(graph, slug):
        tool = graph.tools[slug]
        return slug, tool.description, tool.input_schema, graph.nodes[slug].effect

    def facts(graph, slug):
        links = graph.links_into(slug)
        return own_facts(graph, slug), [(k.input, own_facts(graph, k.producer)) for k in links]

    untouched = [slug for slug in old.nodes if facts(old, slug) == facts(new, slug)]
    before, after = lines_by_tool(old_folder), lines_by_tool(new_folder)
    assert len(untouched) > len(old.nodes) / 2
    # A rival that changed may move a link's probability, but not the link.
    moved = [slug for slug in untouched if before[slug] != after[slug]]
    assert len(moved) <= 0.03 * len(untouched)
    for slug in moved:
        was, now = ([(k.input, k.rank, k.reason) for k in g.links_into(slug)] for g in (old, new))
        assert was == now


def test_a_mass_rename_is_mostly_paired_with_or_without_tools_json(shared, tmp_path):
    folders = [built(shared, tmp_path, version)[1] for version in ("raw-base", "20260403")]
    full = diff_graphs(*map(load_graph, folders))
    (folders[0] / "tools.json").unlink()
    for diff in (full, diff_graphs(*map(load_graph, folders))):
        assert len(diff.renames) + len(diff.tools("tool-removed")) == 228
        assert len(diff.renames) > 200
        assert len(diff_markdown(diff).encode()) < 65_536
