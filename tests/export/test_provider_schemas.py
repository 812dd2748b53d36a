import copy
import json
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st
from jsonschema import Draft202012Validator
from mcp.shared.inbound import find_invalid_x_mcp_header, x_mcp_header_map
from mcp.types import Tool as McpTool
from openai.lib._pydantic import _ensure_strict_json_schema

from tooldeps.errors import TooldepsError
from tooldeps.export.tools.provider_rules import PROVIDERS
from tooldeps.export.tools.providers import TOOL_FORMATS, export_tool, provider_schemas
from tooldeps.sources import load_catalog, parse_catalog

TEXT = {"type": "string"}


def tool_of(properties, required=(), name="act", output=None, **keywords):
    schema = {"type": "object", "properties": properties, "required": list(required), **keywords}
    record = {"name": name, "inputSchema": schema, "outputSchema": output}
    return parse_catalog([record]).tools[0]


def parts(definition):
    body = definition.get("function", definition)
    key = next(key for key in ("parameters", "input_schema", "inputSchema") if key in body)
    return body["name"], body[key]


def violations(definition, format):
    name, schema = parts(definition)
    provider = PROVIDERS[format]
    return [*provider.name_violations(name, schema), *provider.schema_violations(schema)]


def assert_accepted(definition, format):
    """Our rules also shape the exports, so the providers' own libraries judge them too."""
    assert not violations(definition, format)
    if format == "mcp":
        McpTool.model_validate(definition)
    if format == "openai-strict":
        schema = parts(definition)[1]
        mended = copy.deepcopy(schema)
        assert _ensure_strict_json_schema(mended, path=(), root=mended) == schema


def strict(tool):
    exported = export_tool(tool, "act", "openai-strict")
    schema = parts(exported.definition)[1]
    assert_accepted(exported.definition, "openai-strict")
    Draft202012Validator.check_schema(schema)
    return exported, schema


def round_trip(tool, arguments):
    """What the tool receives for a call that strict mode allows."""
    exported, schema = strict(tool)
    Draft202012Validator(schema).validate(arguments)
    restored = exported.restore(arguments)
    Draft202012Validator(tool.standalone(tool.input_schema)).validate(restored)
    return restored


def test_each_format_has_its_providers_shape():
    tool = tool_of({"q": TEXT}, ["q"])
    schema = {"type": "object", "properties": {"q": TEXT}, "required": ["q"]}
    head = {"name": "act", "description": ""}
    closed = {**schema, "additionalProperties": False}
    assert {format: provider_schemas([tool], format)[0] for format in TOOL_FORMATS} == {
        "openai": {"type": "function", "function": {**head, "parameters": schema}},
        "openai-strict": {
            "type": "function",
            "function": {**head, "parameters": closed, "strict": True},
        },
        "anthropic": {**head, "input_schema": schema},
        "mcp": {**head, "inputSchema": schema},
    }


def test_a_choice_at_the_top_moves_into_the_description():
    tool = tool_of({"a": TEXT, "b": TEXT}, anyOf=[{"required": ["a"]}, {"required": ["b"]}])
    schema = provider_schemas([tool], "anthropic")[0]["input_schema"]
    assert "anyOf" not in schema
    assert schema["description"] == "Give at least one of: a; b."
    assert "anyOf" in provider_schemas([tool], "mcp")[0]["inputSchema"]


def test_only_definitions_that_are_used_travel_and_dangling_references_go():
    tool = tool_of(
        {"a": {"$ref": "#/$defs/A b"}, "b": {"$ref": "#/$defs/Gone", "description": "kept"}},
        **{"$defs": {"A b": TEXT, "Unused": TEXT}},
    )
    _, schema = parts(provider_schemas([tool], "openai")[0])
    assert schema["properties"] == {"a": {"$ref": "#/$defs/A_b"}, "b": {"description": "kept"}}
    assert schema["$defs"] == {"A_b": TEXT}


def test_mcp_keeps_an_output_that_is_no_object_only_from_an_mcp_server():
    listed = {"type": "array", "items": TEXT}
    tool = tool_of({}, output=listed)
    assert provider_schemas([tool], "mcp")[0]["outputSchema"] == listed
    assert "outputSchema" not in provider_schemas([replace(tool, source="openapi")], "mcp")[0]


def test_mcp_keeps_the_header_marks_that_its_sdk_accepts():
    def marked(header, type="string"):
        return {"type": type, "x-mcp-header": header}

    inputs = {
        "site": marked("Site"),
        "again": marked("SITE"),
        "spaced": marked("a b"),
        "ratio": marked("Ratio", "number"),
        "rows": {"type": "array", "items": marked("Row")},
    }
    tool = tool_of(inputs)
    assert len(violations({"name": "a", "inputSchema": tool.input_schema}, "mcp")) == 4
    schema = provider_schemas([tool], "mcp")[0]["inputSchema"]
    assert find_invalid_x_mcp_header(schema) is None
    assert x_mcp_header_map(schema) == {("site",): "Site"}
    assert "x-mcp-header" not in json.dumps(provider_schemas([tool], "openai"))


@pytest.mark.parametrize(
    ("pattern", "refused_by"),
    [
        (r"^[\p{L} ]+$", {"openai", "openai-strict"}),
        (r"(?<year>\d{4})", {"openai", "openai-strict"}),
        (r"\u{1F600}", {"openai", "openai-strict"}),
        (r"^(?!-)\w+$", {"openai-strict"}),
        (r"[(?=]\(?!\\p", set()),
    ],
)
def test_a_pattern_that_lint_names_is_one_that_export_puts_into_words(pattern, refused_by):
    keyed = {"type": "object", "patternProperties": {pattern: TEXT}, "additionalProperties": False}
    tool = tool_of({"a": {**TEXT, "pattern": pattern}, "b": keyed})
    for format in TOOL_FORMATS:
        found = violations({"name": "a", "inputSchema": tool.input_schema}, format)
        assert sum("pattern" in each.fault for each in found) == 2 * (format in refused_by)
        definition = export_tool(tool, "act", format).definition
        assert_accepted(definition, format)
        exported = parts(definition)[1]["properties"]
        assert ("pattern" not in exported["a"]) == (format in refused_by)
        if format in refused_by:
            assert json.dumps(pattern) in exported["a"]["description"]
            assert exported["b"].get("additionalProperties") is not False


def test_strict_nulls_mean_not_given_unless_the_input_is_required():
    row = {"type": "object", "properties": {"x": TEXT, "y": {"enum": ["a", "b"]}}}
    inputs = {
        "rows": {"type": "array", "items": row},
        "page": TEXT,
        "to": {"type": ["string", "null"]},
    }
    arguments = {"rows": [{"x": None, "y": "a"}, {"x": "1", "y": None}], "page": None, "to": None}
    assert round_trip(tool_of(inputs, ["rows", "to"]), arguments) == {
        "rows": [{"y": "a"}, {"x": "1"}],
        "to": None,
    }


def test_strict_free_form_values_travel_as_json_text():
    either = {"oneOf": [TEXT, {"type": "object"}]}
    tool = tool_of({"meta": {"type": "object"}, "a": either, "b": either, "text": TEXT})
    arguments = {"meta": '{"k": null}', "a": "12", "b": '{"n": 1}', "text": "{}"}
    assert round_trip(tool, arguments) == {
        "meta": {"k": None},
        "a": "12",
        "b": {"n": 1},
        "text": "{}",
    }


def test_strict_follows_recursive_definitions():
    node = {"type": "object", "properties": {"name": TEXT, "next": {"$ref": "#/$defs/Node"}}}
    tool = tool_of({"head": {"$ref": "#/$defs/Node"}}, ["head"], **{"$defs": {"Node": node}})
    arguments = {"head": {"name": None, "next": {"name": "b", "next": None}}}
    assert round_trip(tool, arguments) == {"head": {"next": {"name": "b"}}}


def test_strict_puts_what_it_cannot_enforce_into_words():
    link = {"type": "string", "format": "uri", "maxLength": 9, "description": "The link"}
    _, schema = strict(tool_of({"link": link}, ["link"]))
    assert schema["properties"]["link"] == {
        "type": "string",
        "description": 'The link. (format: "uri", maxLength: 9)',
    }


def test_strict_keeps_within_the_size_limits():
    deep = TEXT
    for _ in range(15):
        deep = {"type": "object", "properties": {"in": deep}}
    wide = {"type": "object", "properties": {f"p{n}": TEXT for n in range(5001)}}
    zones = {"enum": [f"zone{n}" for n in range(1001)]}
    exported, schema = strict(tool_of({"deep": deep, "wide": wide, "zone": zones, "q": TEXT}))
    assert "zone1000" in schema["properties"]["zone"]["description"]
    assert exported.json_text == ["/properties/deep" + "/properties/in" * 9, "/properties/wide"]


@pytest.mark.parametrize(
    ("format", "inputs", "named"),
    [
        ("openai-strict", {"ok": TEXT, "tags": {"type": "array", "items": {}}}, "'tags'"),
        ("anthropic", {"ids[]": TEXT}, r"'ids\[\]'"),
    ],
)
def test_without_a_map_back_an_input_never_changes_form(format, inputs, named):
    with pytest.raises(TooldepsError, match=f"^act: .*{named}"):
        provider_schemas([tool_of(inputs)], format)


@given(st.sets(st.text("ab_.é <>/1", max_size=4) | st.text(min_size=60, max_size=140)))
def test_assigned_names_are_accepted_distinct_and_unchanged_where_possible(names):
    for provider in PROVIDERS.values():
        rule = provider.tool_name
        assigned = rule.assign(names)
        assert len(set(assigned.values())) == len(names)
        assert not any(map(rule.fault, assigned.values()))
        assert all(assigned[name] == name for name in names if not rule.fault(name))
        assert rule.assign(sorted(names, reverse=True)) == assigned


NAMES = st.sampled_from(["a", "b", "$ref", "type", "x y"])
LEAVES = st.fixed_dictionaries(
    {},
    optional={
        "type": st.sampled_from(
            ["string", "object", "array", "null", ["array", "object"], ["integer", "null"], "any"]
        ),
        "enum": st.lists(st.none() | st.integers(0, 2) | st.just({}), max_size=2),
        "$ref": st.sampled_from(["#/$defs/A", "#/$defs/B", "#/$defs/Gone", "#"]),
        "required": st.lists(NAMES, max_size=2) | st.booleans(),
        "minLength": st.integers(-1, 1),
        "description": st.just("text"),
    },
)
SCHEMAS = st.recursive(
    LEAVES | st.booleans(),
    lambda inner: st.builds(
        lambda leaf, more: leaf | more,
        LEAVES,
        st.dictionaries(st.just("properties"), st.dictionaries(NAMES, inner, max_size=2))
        | st.dictionaries(st.sampled_from(["items", "not", "additionalProperties"]), inner)
        | st.dictionaries(
            st.sampled_from(["allOf", "anyOf", "oneOf", "prefixItems"]), st.lists(inner, max_size=2)
        ),
    ),
    max_leaves=6,
)


@given(SCHEMAS, SCHEMAS, SCHEMAS)
def test_any_schema_exports_within_each_providers_rules(first, second, third):
    definitions = {"$defs": {"A": second, "B": third}}
    tool = tool_of({"x y": first, "a": {"$ref": "#/$defs/A"}}, anyOf=[third], **definitions)
    for format in TOOL_FORMATS:
        definition = export_tool(tool, "act", format).definition
        assert_accepted(definition, format)
    strict(tool)


def real_catalogs(shared):
    folders = [shared / "catalogs" / name for name in ("mcp", "openapi", "openai-tools")]
    yield from (path for folder in folders for path in sorted(folder.iterdir()))
    yield from sorted((shared / "catalogs").glob("composio-*"))
    yield from (shared / "benchmarks/restbench").glob("*_oas.json")
    yield "google:workspace"


def test_every_real_catalog_exports_within_each_providers_rules(shared):
    for source in real_catalogs(shared):
        tools = load_catalog([source]).tools
        assert tools, source
        for format in TOOL_FORMATS:
            names = PROVIDERS[format].tool_name.assign(tool.slug for tool in tools)
            for position, tool in enumerate(tools):
                definition = export_tool(tool, names[tool.slug], format).definition
                assert_accepted(definition, format)
                if position % 100 == 0:  # the metaschema is a second opinion, and a slow one
                    Draft202012Validator.check_schema(json.loads(json.dumps(parts(definition)[1])))


@pytest.mark.parametrize(
    ("provider", "name", "schema", "fault"),
    [
        ("openai", "a" * 65, {}, "longer than 64"),
        ("anthropic", "a.b", {}, "holds a character"),
        ("gemini", "1a", {}, "does not start with a letter"),
        ("gemini", "a", {"properties": {"a-b": TEXT}}, "an input's name holds"),
        ("gemini", "a", {"properties": {"a": {"const": 1}}}, "const"),
        ("gemini", "a", {"properties": {"a": {"enum": [1]}}}, "not a string"),
        ("gemini", "a", {"properties": {"a": {"type": "array"}}}, "no items"),
        ("gemini", "a", {"properties": {}, "required": ["ref"]}, "not declared beside it ref"),
        ("openai", "a", {"properties": {"a": {"type": "array"}}}, "no items"),
        ("openai", "a", {"type": "array", "items": {}}, "not of type object"),
        ("anthropic", "a", {"oneOf": [{}]}, "oneOf stands at the top"),
        ("anthropic", "a", {"properties": {"a": {"required": True}}}, "forbids required"),
        ("mcp", "a", {"properties": {"a": {"$ref": "#/definitions/A"}}}, "points at nothing"),
        (
            "openai-strict",
            "a",
            {"additionalProperties": False, "properties": {"a": TEXT}},
            "not required",
        ),
    ],
)
def test_the_rules_catch_what_providers_refuse(provider, name, schema, fault):
    definition = {"name": name, "parameters": {"type": "object", **schema}}
    (violation,) = violations(definition, provider)
    assert fault in f"{violation.fault} {violation.detail}"
