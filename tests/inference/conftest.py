import pytest

from support.catalogs import tool
from tooldeps.builder.assemble import build_graph
from tooldeps.evidence.rules.rule_file import load_rules
from tooldeps.sources import parse_catalog


@pytest.fixture
def infer(tmp_path):
    """Build a graph from tools, each a record or a line such as "close_ticket ticket_id"."""

    def build(*tools, rules=None):
        records = [tool(*each.split()) if isinstance(each, str) else each for each in tools]
        paths = []
        if rules is not None:
            paths.append(tmp_path / "rules.yaml")
            paths[0].write_text(rules, encoding="utf-8")
        catalog = parse_catalog({"tools": records})
        return build_graph(catalog.tools, rules=load_rules(paths, bundled=False))

    return build
