import json

import pytest

import tooldeps
from support.catalogs import DESK, save, tool
from tooldeps.evidence.observed.freshness import Register
from tooldeps.sources import parse_catalog

TEXT = {"type": "string"}
RECORD = {"type": "object", "properties": {"id": TEXT, "number": TEXT, "title": TEXT}}


def declaring(schema):
    return [{**DESK[0], "outputSchema": schema}, *DESK[1:]]


DECLARED = declaring(
    {"type": "object", "properties": {"tickets": {"type": "array", "items": RECORD}}}
)


@pytest.fixture
def observed(tmp_path):
    """Write an observed.json: the lister's fields, and (path, outcome) for links to a write."""

    def write(catalog, fields=(), links=(), **more):
        tools = {each.slug: each for each in parse_catalog(catalog, "desk").tools}
        register = Register(list(tools.values()))
        lister, closer = (
            register.seen(tools[name], {}).model_dump() for name in ("list_tickets", "close_ticket")
        )
        ends = {"from": lister, "to": closer, "input": "ticket_id", **more}
        document = {
            "formatVersion": 1,
            "results": [{"of": lister, "fields": {path: ["string"] for path in fields}}],
            "links": [{**ends, "outputPath": path, "outcome": outcome} for path, outcome in links],
        }
        (path := tmp_path / "observed.json").write_text(json.dumps(document))
        return path

    return write


def lookup(catalog, path, **options):
    links = tooldeps.build(catalog, observed=path, **options).links_into("close_ticket")
    return next((link for link in links if link.producer == "list_tickets"), None)


def test_an_observed_shape_gives_an_opaque_output_its_path(observed):
    assert lookup(DESK, ()).output_path is None
    link = lookup(DESK, observed(DESK, ["$.data.tickets[*].id", "$.data.tickets[*].title"]))
    assert (link.output_path, link.observed) == ("$.data.tickets[*].id", False)


@pytest.mark.parametrize("real", ["$[*].id", "$.data[*].id", "$.tickets.items[*].id"])
def test_a_declared_layout_gives_way_to_the_real_one(observed, real):
    assert lookup(DECLARED, observed(DECLARED, [real])).output_path == real


def test_a_declared_field_that_a_sample_lacks_stays(observed):
    link = lookup(DECLARED, observed(DECLARED, ["$.tickets[*].title"]))
    assert link.output_path == "$.tickets[*].id"


def test_a_confirmed_field_replaces_a_refuted_one(observed):
    links = [("$.tickets[*].id", "refuted"), ("$.tickets[*].number", "confirmed")]
    link = lookup(DECLARED, observed(DECLARED, links=links))
    assert (link.output_path, link.observed, link.rank) == ("$.tickets[*].number", True, 1)
    assert "$.tickets[*].id did not work" in link.reason


@pytest.mark.parametrize(("outcome", "via"), [("accepted", ""), ("confirmed", "get_ticket")])
def test_only_a_call_of_the_tool_itself_marks_a_link_as_observed(observed, outcome, via):
    link = lookup(DECLARED, observed(DECLARED, links=[("$.tickets[*].number", outcome)], via=via))
    assert (link.output_path, link.observed) == ("$.tickets[*].number", False)


def test_a_refutation_drops_only_the_link_that_rests_on_that_field(observed):
    assert lookup(DECLARED, observed(DECLARED, links=[("$.tickets[*].title", "refuted")]))
    assert not lookup(DECLARED, observed(DECLARED, links=[("$.tickets[*].id", "refuted")]))


def test_a_rule_outlasts_a_refutation(observed, tmp_path):
    (rules := tmp_path / "rules.yaml").write_text(
        "version: 1\nadd: [{from: list_tickets, to: close_ticket, input: ticket_id}]"
    )
    assert lookup(DESK, observed(DESK, links=[(None, "refuted")]), rules=rules)


def test_the_build_cache_tells_observations_apart(observed):
    for real in ("$[*].id", "$.data[*].id"):
        assert lookup(DESK, observed(DESK, [real]), cache=True).output_path == real


def test_why_retraces_a_build_with_observations(observed, tmp_path):
    path = observed(DESK, ["$.tickets[*].id"], [("$.tickets[*].id", "refuted")])
    tooldeps.build(DESK, observed=path, out=tmp_path / "out")
    explanation = tooldeps.why(tmp_path / "out", "close_ticket", "ticket_id", "list_tickets")
    assert explanation.current
    assert "list_tickets: dropped; a real call refuted it" in str(explanation)
    assert "$.tickets[*].id failed as ticket_id" in str(explanation)


def test_the_config_names_the_file_and_a_changed_tool_is_reported(observed, cli, tmp_path):
    observed(DESK, links=[("$.tickets[*].id", "confirmed")])
    (tmp_path / "tooldeps.toml").write_text('sources = "desk.json"\nobserved = "observed.json"')
    save(tmp_path / "desk.json", DESK)
    assert "Observed: 1 result shapes, 1 links, 0 refuted" in cli("build").stdout
    assert '"observed":true' in (tmp_path / "output/graph.json").read_text().replace(" ", "")

    save(tmp_path / "desk.json", [DESK[0], tool("close_ticket", "ticket_id", "reason")])
    assert "schema has changed since; run `tooldeps observe` again (1): close_ticket" in (
        cli("build").stderr
    )
    assert '"observed"' not in (tmp_path / "output/graph.json").read_text()
