"""The build cache: a build that uses it gives the bytes of one that does not."""

import dataclasses
import json
import os
import shutil
from pathlib import Path

import pytest

import tooldeps
from support.catalogs import DESK, save, save_lines, tool
from tooldeps.builder import assemble, workers
from tooldeps.builder.part_cache import PartCache
from tooldeps.evidence.rules.rule_file import load_rules
from tooldeps.graph.write import render_artifacts
from tooldeps.inference import survey
from tooldeps.inference.rulings import Rulings
from tooldeps.inference.seam import Evidence
from tooldeps.sources.load import load_catalog
from tooldeps.storage import derived
from tooldeps.storage.derived import engine_version

SHOP = [
    tool("list_orders", description="Lists the orders."),
    tool("search_orders", "query"),
    tool("cancel_order", "order_id", description="Cancels an order."),
    tool("refund", "voucher"),
]
RULES = {
    "forbid": [{"from": "list_orders", "to": "cancel_order"}],
    "add": [{"from": "list_tickets", "to": "refund", "input": "voucher"}],
    "aliases": [{"tool": "refund", "input": "voucher", "entity": "order"}],
    "resolutions": [{"tool": "cancel_order", "input": "order_id", "resolution": "user"}],
    "effects": [{"tool": "refund", "effect": "delete"}],
    "paging": [{"tool": "search_orders", "cursor": "query"}],
    "services": [{"name": "till", "tool": "refund"}],
}


@pytest.fixture
def sources(tmp_path):
    return [save(tmp_path / "desk.json", DESK), save(tmp_path / "shop.json", SHOP)]


@pytest.fixture
def inferred(monkeypatch):
    """The toolkits that builds have worked on, and not taken from the cache."""
    names, part_of = [], assemble.part_of

    def noted(inference, share, **options):
        names.append(share.toolkit[0].toolkit)
        return part_of(inference, share, **options)

    monkeypatch.setattr(assemble, "part_of", noted)
    return names


@pytest.fixture
def rebuilt(inferred):
    """Build with the cache, compare with a build without it, and say what was inferred."""

    def run(sources, **options):
        cold = texts(tooldeps.build(sources, **options))
        inferred.clear()
        assert texts(tooldeps.build(sources, cache=True, **options)) == cold
        return sorted(inferred)

    return run


def texts(graph):
    return {name: "".join(text) for name, text in render_artifacts(graph).items()}


def section():
    return Path(os.environ["TOOLDEPS_CACHE"]) / "derived-builds-v1"


def test_only_a_changed_toolkit_is_inferred_again(sources, rebuilt):
    assert rebuilt(sources) == ["desk", "shop"]
    assert rebuilt(sources) == []
    save(sources[1], [*SHOP, tool("get_order", "order_id")])
    assert rebuilt(sources) == ["shop"]


def test_a_new_name_clash_changes_the_other_toolkit_too(sources, rebuilt):
    rebuilt(sources)
    save(sources[1], [*SHOP, tool("list_tickets")])
    assert rebuilt(sources) == ["desk", "shop"]


@pytest.mark.parametrize("section", RULES)
def test_a_rule_counts_for_the_toolkit_that_it_touches(sources, rebuilt, tmp_path, section):
    rebuilt(sources)
    rules = tmp_path / "rules.yaml"
    rules.write_text(json.dumps({"version": 1, section: RULES[section]}))
    assert texts(tooldeps.build(sources, rules=rules)) != texts(tooldeps.build(sources))
    assert rebuilt(sources, rules=rules) == ["shop"]
    assert rebuilt(sources, rules=rules) == []


def test_a_kept_toolkit_follows_its_producers_in_another(sources, rebuilt, tmp_path):
    rule = {"from": ["list_tickets", "list_orders"], "to": "refund", "input": "voucher"}
    rules = tmp_path / "rules.yaml"
    rules.write_text(json.dumps({"version": 1, "add": [rule]}))
    rebuilt(sources, rules=rules)
    save(sources[0], [{**DESK[0], "deprecated": True}, *DESK[1:]])
    assert rebuilt(sources, rules=rules) == ["desk"]
    links = tooldeps.build(sources, rules=rules, cache=True).links_into("refund")
    assert [link.producer for link in links] == ["list_orders", "list_tickets"]


def test_recorded_calls_count(sources, rebuilt, tmp_path):
    rebuilt(sources)
    calls = [
        {"tool": "list_orders", "arguments": {}, "result": {"gift": "vc_90417xq"}},
        {"tool": "refund", "arguments": {"voucher": "vc_90417xq"}, "result": {}},
    ]
    traces = save_lines(tmp_path / "calls.jsonl", calls)
    assert rebuilt(sources, traces=traces) == ["shop"]
    assert rebuilt(sources, traces=traces) == []


def test_a_models_word_is_never_taken_from_the_cache(sources):
    tools = load_catalog(sources).tools

    def built(producer, cache):
        said = Evidence(producer, "refund", "voucher", "llm", 0.7, "A model says so.")
        return texts(assemble.build_graph(tools, ask=lambda *_: ([said], []), cache=cache))

    assemble.build_graph(tools, cache=PartCache())
    first, cold = built("list_orders", PartCache()), built("search_orders", None)
    assert first != cold == built("search_orders", PartCache())


def test_the_key_covers_all_that_a_survey_is_told():
    """A new field of either belongs in `SurveyContext.about`, unless no survey reads it."""
    assert survey.SurveyContext._fields == ("catalog", "rulings", "given", "shapes")
    names = {field.name for field in dataclasses.fields(Rulings)}
    assert names - {"orders", "stale"} == {
        "inputs",
        "corrections",
        "aliases",
        "services",
        "effects",
        "paging",
        "requires",
    }


def test_nothing_is_kept_if_a_matcher_reads_the_whole_catalog(sources, rebuilt, monkeypatch):
    gather = survey.gather_evidence
    monkeypatch.setattr(
        survey, "gather_evidence", lambda asked: len(asked.catalog) and gather(asked)
    )
    assert rebuilt(sources) == rebuilt(sources) == ["desk", "shop"]


@pytest.mark.parametrize(
    "name", ["inference/decide.py", "language/lexicon.py", "inference/entity/model.json"]
)
def test_the_engines_version_follows_its_code_words_and_weights(tmp_path, name):
    package = Path(tooldeps.__file__).parent
    shutil.copytree(package, tmp_path / "copy", ignore=shutil.ignore_patterns("__pycache__"))
    assert engine_version.__wrapped__(tmp_path / "copy") == engine_version()
    with (tmp_path / "copy" / name).open("a") as file:
        file.write("#")
    assert engine_version.__wrapped__(tmp_path / "copy") != engine_version()


def test_another_engine_shares_nothing(sources, rebuilt, monkeypatch):
    rebuilt(sources)
    monkeypatch.setattr(derived, "engine_version", lambda: "next")
    assert rebuilt(sources) == ["desk", "shop"]


@pytest.mark.parametrize("damaged", [b"", b"\x00noise", b'{"decided": 7}'])
def test_a_damaged_entry_is_made_again(sources, rebuilt, damaged):
    rebuilt(sources)
    for entry in section().rglob("*.val"):
        entry.write_bytes(damaged)
    assert rebuilt(sources) == ["desk", "shop"]
    assert rebuilt(sources) == []


def test_a_damaged_cache_fails_nothing(sources, rebuilt):
    rebuilt(sources)
    (section() / "cache.db").write_bytes(b"no database" * 500)
    assert rebuilt(sources) == ["desk", "shop"]


def test_a_cache_that_cannot_be_written_fails_nothing(sources, rebuilt, monkeypatch):
    monkeypatch.setenv("TOOLDEPS_CACHE", str(sources[0] / "below-a-file"))
    assert rebuilt(sources) == rebuilt(sources) == ["desk", "shop"]


@pytest.mark.parametrize("odd", [float("inf"), 1e-7, 1.0, 10**40, "\ud800", "\u2028é"], ids=ascii)
def test_odd_values_come_back_as_they_were(tmp_path, rebuilt, odd):
    sources = [save(tmp_path / "odd.json", [tool("set_level", level={"enum": [odd, None]})])]
    rebuilt(sources)
    assert rebuilt(sources) == (["odd"] if odd == "\ud800" else [])


def test_a_build_keeps_the_cache_within_its_limit(sources, rebuilt, monkeypatch):
    monkeypatch.setattr(derived, "MAX_SECTION_BYTES", 1)
    assert rebuilt(sources) == rebuilt(sources) == ["desk", "shop"]


def test_who_writes_to_the_cache(cli, sources, rebuilt):
    tooldeps.build(sources)
    assert cli("build", *sources, "--no-cache").returncode == 0
    assert cli("build", *sources, "--check").returncode == 0
    assert rebuilt(sources) == ["desk", "shop"]
    shutil.rmtree(section())
    cli("build", *sources)
    assert rebuilt(sources) == []


def test_real_catalogs_come_back_whole(shared, rebuilt):
    source = shared / "catalogs" / "mcp"
    assert rebuilt([source])
    assert rebuilt([source]) == []


def test_shares_of_a_toolkit_give_what_the_whole_gives(sources, monkeypatch, inferred):
    whole = texts(tooldeps.build(sources[:1]))
    monkeypatch.setattr(workers, "_forkable_cores", lambda: 3)
    monkeypatch.setattr(workers, "_WORTH_A_SHARE", 1)
    monkeypatch.setattr(workers, "_worked", lambda work, shares, _: (work(s) for s in shares))
    inferred.clear()
    assert texts(tooldeps.build(sources[:1], fork=True)) == whole
    assert inferred == ["desk"] * 3


def test_a_build_spares_the_search_that_a_rule_settles_and_why_does_not(sources, tmp_path):
    rules = tmp_path / "rules.yaml"
    rules.write_text(json.dumps({"version": 1, "resolutions": RULES["resolutions"]}))
    tools, ruled = load_catalog(sources).tools, load_rules([rules])
    thorough = assemble.build_graph(tools, rules=ruled, ask=lambda *_: ([], []))
    graph = assemble.build_graph(tools, rules=ruled)
    assert texts(graph) == texts(thorough)
    assert "list_orders" in str(tooldeps.why(graph, "cancel_order", "order_id").to_dict())
