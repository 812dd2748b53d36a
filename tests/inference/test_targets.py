"""The accuracy that a change must keep, on the real catalogs."""

import json
from functools import cache

from tooldeps import build
from tooldeps.evaluate.golden import load_golden, validate
from tooldeps.evaluate.labels import Labels, read_labels
from tooldeps.evaluate.scoring import Report, score

COMPOSIO = "catalogs/composio-20260403"


@cache
def graph_of(path, rules):
    return build(path, bundled_rules=rules)


def test_composio_with_rules(shared):
    graph = graph_of(shared / COMPOSIO, True)
    report = score(graph, read_labels(shared / "labels/composio-inputs.jsonl"))
    assert min(report.overall.f1, report.overall.precision) >= 91
    assert report.first_right >= 90
    assert report.lookup_or_user >= 93
    assert score(graph, read_labels(shared / "labels/plexus-tasks.jsonl")).overall.f1 >= 50
    assert validate(graph, load_golden()).ok
    assert graph.stale_rules == ()


def test_composio_without_rules(shared):
    graph = graph_of(shared / COMPOSIO, False)
    assert score(graph, read_labels(shared / "labels/composio-inputs.jsonl")).overall.f1 >= 85
    assert sum(check.status == "failed" for check in validate(graph, load_golden()).checks) <= 2


def test_no_vendor_sentence_is_in_the_reasons(shared):
    graph = graph_of(shared / COMPOSIO, True)
    vendor_text = json.dumps([[t.description, t.input_schema] for t in graph.tools.values()])
    assert [reason for reason in {k.reason for k in graph.links} if reason in vendor_text] == []


def scored_by_catalog(shared, name):
    labels, reports = read_labels(shared / "labels" / name), {}
    for catalog in {label.catalog for label in labels.tools}:
        own = Labels(catalog, tuple(label for label in labels.tools if label.catalog == catalog))
        reports[catalog] = score(graph_of(shared / catalog, False), own)
    return reports


def test_other_catalogs_without_rules(shared):
    reports = scored_by_catalog(shared, "other-inputs.jsonl")
    assert [catalog for catalog, report in reports.items() if report.overall.f1 < 90] == []
    total = Report("inputs", tuple(case for each in reports.values() for case in each.cases), ())
    assert min(total.overall.f1, total.overall.precision) >= 90


def test_mcp_servers_without_rules(shared):
    cases = scored_by_catalog(shared, "mcp-server-inputs.jsonl")
    total = Report("inputs", tuple(case for each in cases.values() for case in each.cases), ())
    required = Report("inputs", tuple(case for case in total.cases if not case.optional), ())
    optional = Report("inputs", tuple(case for case in total.cases if case.optional), ())
    assert required.overall.f1 >= 90
    assert required.overall.precision >= 91
    assert optional.overall.f1 >= 72
    assert optional.overall.precision >= 78
    tiers = total.by_tier()
    assert tiers["high"].precision > tiers["medium"].precision > tiers["low"].precision
