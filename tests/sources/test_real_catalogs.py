import json
from collections import Counter
from pathlib import Path

import pytest
from jsonschema import Draft202012Validator

from tooldeps import TooldepsError
from tooldeps.builder.assemble import build_graph
from tooldeps.catalog import REF_PREFIX, referenced_names
from tooldeps.sources import load_catalog

EXPECTED = Path(__file__).resolve().parents[3] / "shared" / "cases" / "expected.json"
CASES = json.loads(EXPECTED.read_text(encoding="utf-8")) if EXPECTED.exists() else {}

COUNTS = {
    "catalogs/composio-20260403": {"github": 867, "googlesuper": 429},
    "catalogs/composio-20260518": {"github": 867, "googlesuper": 442},
    "catalogs/composio-raw-base": {"github": 823, "googlesuper": 223},
    "catalogs/composio-202512": {
        **{"elevenlabs": 60, "googledrive": 52, "figma": 49, "facebook": 44, "mem0": 43},
        **{"heygen": 35, "notion": 33, "googledocs": 33, "googlecalendar": 29, "gmail": 27},
        **{"instagram": 16, "youtube": 16, "googletasks": 14},
    },
    "catalogs/composio-cli-mocks": {
        **{"github": 823, "googledrive": 51, "google_classroom": 31, "google_admin": 14},
        **{"google_maps": 7, "google_analytics": 4},
    },
    "catalogs/composio-defs-sample": {"github": 2},
    "catalogs/openai-tools": {"googlesheets": 20},
    "catalogs/mcp": {
        **{"github": 117, "todoist": 45, "notion": 24},
        **{"slack": 8, "filesystem": 14, "playwright": 25},
    },
    "catalogs/openapi": {"slack-web": 174, "asana": 247, "twilio": 197, "resend": 104},
    "benchmarks/restbench": {"tmdb_oas": 54, "spotify-web": 40},
    "benchmarks/apideck-crm": {"crm": 53},
    "benchmarks/toollinkos": {"core_tools": 50, "regular_tools": 523},
    "benchmarks/nestful": {
        "executable-spec": 39,
        "non-executable-sgd-spec": 30,
        "non-executable-glaive-spec": 64,
    },
}


@pytest.mark.parametrize("name", [name for name, case in CASES.items() if "error" not in case])
def test_a_case_gives_its_tools_required_inputs_and_edges(shared, name):
    case = CASES[name]
    catalog = load_catalog([shared / "cases" / name])
    tools = {tool.slug: tool for tool in catalog.tools}

    assert len(tools) == case["tools"]
    assert not catalog.set_aside
    for slug, required in case["required"].items():
        assert sorted(tools[slug].required) == sorted(required)
    links = [
        [link.producer, link.consumer, link.input] for link in build_graph(catalog.tools).links
    ]
    assert [edge for edge in case["edges"] if edge not in links] == []


@pytest.mark.parametrize("name", [name for name, case in CASES.items() if "error" in case])
def test_a_case_that_is_no_catalog_says_why(shared, name):
    with pytest.raises(TooldepsError) as refusal:
        load_catalog([shared / "cases" / name])
    assert all(words in str(refusal.value) for words in CASES[name]["error"])


@pytest.mark.parametrize("folder", COUNTS)
def test_a_catalog_has_its_published_counts_in_normal_form(shared, folder):
    catalog = load_catalog([shared / folder])

    assert Counter(tool.toolkit for tool in catalog.tools) == COUNTS[folder]
    assert not catalog.set_aside
    for tool in catalog.tools:
        assert set(tool.required) <= set(tool.inputs)
        for name in referenced_names({"in": tool.input_schema, "out": tool.output_schema}):
            assert "/" not in name, f"{tool.slug} has a $ref outside {REF_PREFIX}"
    for tool in catalog.tools[::40]:
        Draft202012Validator.check_schema(tool.input_schema, format_checker=None)


def test_the_links_of_a_real_spec_name_its_operations(shared):
    tools = load_catalog([shared / "benchmarks/apideck-crm/crm.yml"]).tools
    links = [link for tool in tools for link in tool.links]

    assert {link.target for link in links} <= {tool.local_name for tool in tools}
    assert ("companiesOne", "id", "$.data.company_id") in {
        (link.target, link.input, link.output_path) for link in links
    }


def test_one_vendor_from_three_kinds_of_source_stays_three_toolkits(shared):
    sources = ["composio-202512/notion.json", "mcp/notion.json", "openapi/resend.yaml"]
    catalog = load_catalog([shared / "catalogs" / source for source in sources])
    counts = Counter(tool.toolkit for tool in catalog.tools)
    assert counts == {"notion": 33, "notion-mcp": 24, "resend": 104}
