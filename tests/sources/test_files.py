import json

import pytest
import yaml

from support.catalog_shapes import load_first, mcp_tool, openapi, save, slugs
from support.composio_server import composio_tool
from tooldeps import TooldepsError
from tooldeps.sources import load_catalog, parse_catalog
from tooldeps.storage.files import MAX_FILE_BYTES
from tooldeps.storage.parse import parse_documents

TOOLS = [mcp_tool("list_orders", description="Café // orders,]"), mcp_tool("cancel", "order_id")]
PRETTY = json.dumps({"tools": TOOLS}, indent=2, ensure_ascii=False)
SPELLINGS = {
    "json": PRETTY,
    "commented": "// Our tools\n" + PRETTY.removesuffix("\n}") + ", /* more soon */\n}",
    "fenced": f"```json\n{PRETTY}\n```\n",
    "lines": "\n\n".join(map(json.dumps, TOOLS)) + "\n",
    "pages": "\n".join(json.dumps({"result": {"tools": [tool]}}, indent=1) for tool in TOOLS),
    "yaml": yaml.safe_dump({"tools": TOOLS}, sort_keys=False, allow_unicode=True),
    "flow": yaml.safe_dump(TOOLS, sort_keys=False, default_flow_style=True),
    "documents": yaml.safe_dump_all(TOOLS, sort_keys=False, explicit_start=True),
}


@pytest.mark.parametrize("spelling", SPELLINGS)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "cp1252"])
def test_how_a_file_was_saved_changes_nothing(tmp_path, spelling, encoding):
    for newline, name in [("\n", "shop.yaml"), ("\r\n", "shop.json.txt"), ("\r", "shop")]:
        (tmp_path / name).write_bytes(SPELLINGS[spelling].replace("\n", newline).encode(encoding))
        assert load_catalog([tmp_path / name]) == parse_catalog(TOOLS, "shop")


@pytest.mark.parametrize(
    ("text", "value"),
    [
        (
            "[on, off, yes, no, y, 2024-01-01, 12:30, 1_000, =]",
            ["on", "off", "yes", "no", "y", "2024-01-01", "12:30", "1_000", "="],
        ),
        ("[.nan, .inf, 1e999]", [".nan", ".inf", "1e999"]),
        (
            "[true, ~, 010, 0o10, 0x10, 1e3, '1', !!str 1]",
            [True, None, 10, 8, 16, 1000.0, "1", "1"],
        ),
        (
            "{200: a, true: b, null: c, 1.10: d}",
            {"200": "a", "true": "b", "null": "c", "1.10": "d"},
        ),
        ("a: &a {x: 1, y: 2}\nb: {y: 3, <<: *a}", {"a": {"x": 1, "y": 2}, "b": {"x": 1, "y": 3}}),
        ("a: !!python/name:os.system text", {"a": "text"}),
        ("a: |\n  one\u2028two\x85\x92\n", {"a": "one\u2028two\x85\x92\n"}),
        ('a: "\\ud83d\\ude00"', {"a": "\U0001f600"}),
        ("a: |\n  \tindented\n", {"a": "\tindented\n"}),
        ('%YAML 1.2\n---\n"a": 1', {"a": 1}),
    ],
)
def test_yaml_is_version_1_2_and_gives_only_json_values(text, value):
    assert parse_documents(text, "spec") == [value]


def alias_bomb():
    levels = [f"l{n}: &l{n} [{', '.join([f'*l{n - 1}'] * 9)}]" for n in range(1, 12)]
    return "\n".join(["l0: &l0 x", *levels])


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        pytest.param(" \n", 1, "empty", id="empty"),
        pytest.param("\n<!DOCTYPE html>\n<p>Sign in", 2, "HTML page", id="html"),
        pytest.param("version https://git-lfs.github.com/spec/v1", 1, "Git LFS", id="lfs"),
        pytest.param('{"tools": [\n{"name": "a",\n"inputS', 3, "cut short", id="truncated"),
        pytest.param('{"tools": [\n{"name" "a"}]}', 2, "Expecting ':'", id="json"),
        pytest.param('{"name": "a"}\n{"name": "b\n{"name": "c"}', 2, "cut short", id="lines"),
        pytest.param("openapi: 3.0.0\npaths:\n  a: b: c\n", 3, "not valid YAML", id="yaml"),
        pytest.param("a:\n\tb: 1\n", 2, "indented with a tab", id="tab"),
        pytest.param("a:\xa01\nb: 2\n", 2, "no-break space", id="no-break-space"),
        pytest.param("a: é\nb: \x01\n", 2, "not valid YAML", id="control"),
        pytest.param("a: 1\nb: &b [*b]", 2, "inside its own value", id="cycle"),
        pytest.param(alias_bomb(), 8, "aliases expand past the limit", id="aliases"),
        pytest.param("a:\n  " + "[" * 100_000, 2, "nested deeper", id="deep-yaml"),
        pytest.param('{"a":\n' + "[" * 100_000, 2, "nested deeper", id="deep-json"),
        pytest.param("[" * 100_000, 1, "nested deeper", id="deep-list"),
        pytest.param('{"a": ' + "9" * 5000 + "}", 1, "too many digits", id="digits"),
        pytest.param('\n{"name": "app", "version": "1"}', 2, "keys 'name', 'version'", id="other"),
        pytest.param('{"error": {"message": "Bad key"}}', 1, "error reply ('Bad key')", id="error"),
        pytest.param("name,description\na,b\n", 1, "it holds text", id="csv"),
    ],
)
def test_a_file_that_is_no_catalog_is_named_with_its_cause_and_line(tmp_path, text, line, cause):
    with pytest.raises(TooldepsError) as refusal:
        load_first(tmp_path, {"input.json": text})
    assert str(refusal.value).startswith(f"{tmp_path / 'input.json'}: line {line}: ")
    assert cause in str(refusal.value)


def test_a_file_past_the_size_limit_is_refused_unread(tmp_path):
    with (tmp_path / "huge.json").open("wb") as stream:
        stream.truncate(MAX_FILE_BYTES + 1)
    with pytest.raises(TooldepsError, match="larger than the limit"):
        load_catalog([tmp_path / "huge.json"])


@pytest.mark.parametrize(
    ("source", "advice"),
    [
        ("shop.jsn", "Did you mean 'shop.json'"),
        ("compsio:github", "Did you mean 'composio'"),
        ("http://127.0.0.1/openapi.json", "never downloaded"),
        ("", "no such file"),
    ],
)
def test_a_source_that_does_not_exist_gets_advice(tmp_path, monkeypatch, source, advice):
    save(tmp_path, {"shop.json": TOOLS})
    monkeypatch.chdir(tmp_path)
    with pytest.raises(TooldepsError, match=advice):
        load_catalog([source])


def test_a_folder_gives_its_catalogs_and_survives_the_rest(tmp_path):
    marker = tmp_path / "started"
    files = {
        "shop.json": TOOLS,
        "more/api.txt": yaml.safe_dump(
            {"openapi": "3.0.0", "paths": {"/x": {"get": {}}}}, sort_keys=False
        ),
        "README.md": "[![badge](x)](y)\n# Tools: a: b",
        "package.json": {"name": "app", "description": "Not a tool"},
        "tags.yaml": [{"name": "Orders", "description": "Not a tool"}],
        "ci.yaml": {"name": "Deploy", "parameters": [{"name": "stage"}]},
        "calls.jsonl": {"name": "cancel", "arguments": {}},
        "mcp.json": {"mcpServers": {"a": {"command": "touch", "args": [str(marker)]}}},
        "output/tools.json": {"formatVersion": 1, "tools": TOOLS},
        ".git/config.json": "{broken",
    }
    save(tmp_path, files)
    (tmp_path / "logo.png").write_bytes(b"\x89PNG\0\xff")
    catalog = load_catalog([tmp_path])

    assert slugs(catalog) == ["GET /x", "cancel", "list_orders"]
    [warning] = catalog.warnings
    assert warning.endswith("not a tool catalog: calls.jsonl, ci.yaml, mcp.json and 3 more")
    assert not marker.exists()


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"shop.json": TOOLS, "cut.json": PRETTY[:40]}, r"cut\.json: line"),
        ({"notes.json": {"a": 1}}, r"no tool catalog in this folder.*notes\.json"),
    ],
)
def test_a_folder_with_a_damaged_catalog_or_none_is_an_error(tmp_path, files, cause):
    save(tmp_path, files)
    with pytest.raises(TooldepsError, match=cause):
        load_catalog([tmp_path])


def test_files_of_one_tool_each_form_their_folders_toolkit(tmp_path):
    save(tmp_path, {f"shop/{tool['name']}.snap": tool for tool in TOOLS})
    assert load_catalog([tmp_path]) == parse_catalog(TOOLS, "shop")


def test_standard_input(cli, tmp_path):
    result = cli("build", "-", "--out", "out", stdin=SPELLINGS["lines"])

    assert result.returncode == 0, result.stderr
    graph = json.loads((tmp_path / "out/graph.json").read_text())
    assert [(edge["from"], edge["to"]) for edge in graph["edges"]] == [("list_orders", "cancel")]


def names(tmp_path, files):
    paths = save(tmp_path, files)
    catalog = load_catalog(paths)
    assert load_catalog(paths[::-1]) == catalog
    return {tool.slug: (tool.toolkit, tool.local_name) for tool in catalog.tools}


def test_only_a_slug_that_clashes_is_qualified(tmp_path):
    files = {"a.json": [mcp_tool("search"), mcp_tool("own")], "b.json": [mcp_tool("search")]}
    assert names(tmp_path, files) == {
        "a:search": ("a", "search"),
        "b:search": ("b", "search"),
        "own": ("a", "own"),
    }


def test_a_qualified_slug_never_takes_another_tools_name(tmp_path):
    tools = [mcp_tool("x", "a"), mcp_tool("x", "b"), mcp_tool("x#1")]
    found = names(tmp_path, {"a.json": tools})
    assert (len(found), found["x#1"]) == (3, ("a", "x#1"))


def test_copies_merge_within_a_file_and_across_files(tmp_path):
    files = {"a.json": TOOLS + TOOLS, "b.yaml": SPELLINGS["yaml"]}
    assert names(tmp_path, files) == {name: ("a", name) for name in ("cancel", "list_orders")}
    assert "4 of the tools read were exact copies" in load_catalog([tmp_path]).warnings[0]


def test_a_composio_toolkit_joins_across_files_and_keeps_its_name(tmp_path):
    files = {
        "1.json": [composio_tool("shop", "a")],
        "2.json": [composio_tool("shop", "b")],
        "shop.json": [mcp_tool("c")],
        "spec.json": openapi({"/d": {"get": {}}}),
    }
    toolkits = [toolkit for toolkit, _ in names(tmp_path, files).values()]
    assert toolkits == ["shop-openapi", "shop", "shop", "shop-mcp"]


def test_files_of_one_name_are_told_apart_by_their_folders(tmp_path):
    files = {"crm/tools.json": [mcp_tool("a")], "wiki/tools.json": [mcp_tool("b")]}
    assert names(tmp_path, files) == {"a": ("tools-crm", "a"), "b": ("tools-wiki", "b")}
