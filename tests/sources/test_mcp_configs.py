import json
import os
import sys
from pathlib import Path

import pytest

from support import paged_mcp_server
from support.catalog_shapes import load_first, save, slugs
from tooldeps import TooldepsError
from tooldeps.sources.mcp.servers import servers_from


@pytest.fixture
def servers(tmp_path):
    """The servers of the first of these files."""
    return lambda files: servers_from(f"mcp:{save(tmp_path, files)[0]}")


@pytest.mark.parametrize("file", [".vscode/mcp.json", ".cursor/mcp.json", ".mcp.json"])
def test_a_projects_servers_start_in_the_project(servers, tmp_path, file):
    words = ["${workspaceFolder}${/}a", "${workspaceFolderBasename}", "~/b", "${env:NONE:-c}", 8]
    entries = {"plain": {"command": "x", "args": words}, "moved": {"command": "x", "cwd": "app"}}
    found = servers({file: {"mcpServers": entries}})

    home = f"{Path.home()}/b"
    assert found["plain"].command == ("x", str(tmp_path / "a"), tmp_path.name, home, "c", "8")
    assert (found["plain"].cwd, found["moved"].cwd) == (tmp_path, tmp_path / "app")


def test_a_config_of_no_project_keeps_the_working_directory(servers, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    entries = {"a": {"command": "${workspaceFolder}"}, "b": {"command": "x", "cwd": "app"}}
    for file in ("conf/mcp.json", ".cursor/mcp.json"):
        found = servers({file: {"mcpServers": entries}})
        assert (found["a"].command, found["a"].cwd) == ((str(Path.cwd()),), None)
        assert found["b"].cwd == (tmp_path / file).parent / "app"


def test_vs_codes_inputs_and_env_file(servers, monkeypatch):
    monkeypatch.setenv("TOOLDEPS_INPUT_API_KEY", "k1")
    env = {"KEY": "${input:api-key}", "REGION": "${input:region}", "PORT": 80, "GONE": None}
    config = {
        "inputs": [{"id": "api-key", "password": True}, {"id": "region", "default": "eu"}],
        "servers": {"a": {"command": "x", "envFile": ".env", "env": env}},
        "sandbox": {},
    }
    lines = "# note\r\nexport NAME='two words'\r\nPORT=1\r\nGONE=1\r\nPRICE=${5}\r\n"
    expected = {"KEY": "k1", "REGION": "eu", "PORT": "80", "NAME": "two words", "PRICE": "${5}"}

    commented = f"// comment\n{json.dumps(config)[:-1]},}}"
    assert servers({".vscode/mcp.json": commented, ".env": lines})["a"].env == expected
    assert servers({".vscode/settings.json": {"editor.tabSize": 2, "mcp": config}})["a"].env


def test_a_variable_of_the_servers_own_is_left_to_its_program(servers):
    entry = {"command": "x", "args": ["Authorization:${SHOP_AUTH}"], "env": {"SHOP_AUTH": "k"}}
    server = servers({"mcp.json": {"mcpServers": {"a": entry}}})["a"]
    assert server.command[1] == "Authorization:${SHOP_AUTH}"


def test_claude_code_gives_the_users_servers_and_this_projects(servers, tmp_path, monkeypatch):
    (tmp_path / "shop/src").mkdir(parents=True)
    monkeypatch.chdir(tmp_path / "shop/src")
    users, own = {"command": "users"}, {"command": "own"}
    config = {
        "mcpServers": {"kept": users, "replaced": users, "off": users},
        "projects": {
            str(tmp_path / "shop"): {
                "mcpServers": {"replaced": own},
                "disabledMcpServers": ["off"],
            },
            str(tmp_path / "other"): {"mcpServers": {"foreign": own}},
        },
    }
    found = {name: each.command[0] for name, each in servers({".claude.json": config}).items()}
    assert found == {"kept": "users", "replaced": "own"}

    monkeypatch.chdir(tmp_path)
    with pytest.raises(TooldepsError, match="no enabled MCP server in 'mcpServers' for the folder"):
        servers({".claude.json": {"projects": config["projects"]}})


GEMINI, OFF = "shop/.gemini/settings.json", {"disabledMcpServers": ["Dairy"]}


@pytest.mark.parametrize(
    ("file", "other", "settings"),
    [
        (GEMINI, GEMINI, {"mcp": {"excluded": ["DAIRY"]}}),
        (GEMINI, ".gemini/settings.json", {"mcp": {"excluded": ["dairy"]}}),
        (GEMINI, ".gemini/settings.json", {"mcp": {"allowed": ["Bakery"]}}),
        (GEMINI, ".gemini/mcp-server-enablement.json", {"dairy": {"enabled": False}}),
        ("shop/.mcp.json", ".claude/settings.json", {"disabledMcpjsonServers": ["Dairy"]}),
        ("shop/.mcp.json", ".claude.json", {"projects": {"SHOP": OFF}}),
        (".claude.json", ".claude.json", {"projects": {"SHOP": OFF}}),
    ],
)
def test_a_server_is_off_wherever_its_client_notes_that(
    servers, tmp_path, monkeypatch, file, other, settings
):
    (tmp_path / "shop").mkdir()
    monkeypatch.chdir(tmp_path / "shop")
    monkeypatch.setenv("HOME", str(tmp_path))
    for name in ("GEMINI_CLI_HOME", "CLAUDE_CONFIG_DIR"):
        monkeypatch.delenv(name, raising=False)
    config = {"mcpServers": {"bakery": {"command": "x"}, "Dairy": {"command": "x"}}}
    settings = json.loads(json.dumps(settings).replace("SHOP", Path.cwd().as_posix()))
    files = {file: config} | {other: settings | config if other == file else settings}
    assert list(servers(files)) == ["bakery"]
    assert list(servers({"copy.json": config})) == ["bakery", "Dairy"]


@pytest.mark.parametrize(("file", "value"), [("servers.json", "k1"), (".mcp.json", "$SHOP_KEY")])
def test_a_bare_variable_is_filled_in_a_copy(servers, monkeypatch, file, value):
    monkeypatch.setenv("SHOP_KEY", "k1")
    config = {"mcpServers": {"a": {"command": "x", "env": {"KEY": "$SHOP_KEY"}}}}
    assert servers({file: config})["a"].env == {"KEY": value}


def test_codex(servers, monkeypatch):
    monkeypatch.setenv("SHOP_TOKEN", "t1")
    found = servers(
        {
            ".codex/config.toml": """
model = "m"
[mcp_servers.local]
command = "sh"
args = ["-c", "serve ${PORT}"]
env_vars = ["SHOP_TOKEN", {name = "NOT_SET_ANYWHERE"}]
startup_timeout_sec = 300
[mcp_servers.local.tools.search]
approval_mode = "prompt"
[mcp_servers.remote]
url = "http://127.0.0.1/mcp"
bearer_token_env_var = "SHOP_TOKEN"
http_headers = {X-Region = "eu"}
env_http_headers = {X-Key = "SHOP_TOKEN", X-None = "NOT_SET_ANYWHERE"}
[mcp_servers.off]
command = "x"
enabled = false
"""
        }
    )
    local, remote = found.values()
    assert (local.command[2], local.env, local.timeout) == (
        "serve ${PORT}",
        {"SHOP_TOKEN": "t1"},
        300,
    )
    assert local.offers("anything")
    assert remote.headers == {"X-Region": "eu", "X-Key": "t1", "Authorization": "Bearer t1"}


def test_a_build_has_only_the_tools_that_the_config_shows(tmp_path):
    config = f"""[mcp_servers.shop]
command = {json.dumps(sys.executable)}
args = [{json.dumps(os.path.relpath(paged_mcp_server.__file__, tmp_path))}]
enabled_tools = ["list_orders", "get_order", "close_shop"]
disabled_tools = ["close_shop"]
sandboxEnabled = true
"""
    catalog = load_first(tmp_path, {".codex/config.toml.txt": config})
    assert slugs(catalog) == ["get_order", "list_orders"]
    assert "without the sandbox" in catalog.warnings[0]


@pytest.mark.parametrize(
    ("entry", "cause"),
    [
        ({"disabled": True}, "no enabled MCP server"),
        ({"args": ["x"]}, "neither a 'command' nor a 'url'"),
        ({"url": "localhost"}, "not an http"),
        ({"command": "x", "env": {"A": "${NOT_SET_ANYWHERE}"}}, "variable NOT_SET_ANYWHERE"),
        ({"url": "http://127.0.0.1", "bearer_token_env_var": "NO_TOKEN"}, "variable NO_TOKEN"),
        ({"command": "${input:my.tool}"}, r"Give its value in \$TOOLDEPS_INPUT_MY_TOOL"),
        ({"command": "${config:python.path}"}, "only its editor"),
        ({"command": "x", "envFile": "none.env"}, r"'envFile' .*none\.env: cannot read"),
    ],
)
def test_a_faulty_config_is_explained(tmp_path, entry, cause):
    with pytest.raises(TooldepsError, match=rf"mcp\.json: .*{cause}"):
        load_first(tmp_path, {"mcp.json": {"mcpServers": {"a": entry}}})


@pytest.mark.parametrize(
    ("text", "cause"), [("[mcp_servers.a\n", "not valid TOML"), ("a = 1", "not an MCP config")]
)
def test_other_toml_is_explained(tmp_path, text, cause):
    with pytest.raises(TooldepsError, match=cause):
        load_first(tmp_path, {"config.toml": text})


def test_a_tool_list_that_also_names_servers_starts_none(tmp_path):
    agent = {"tools": [{"name": "ping", "parameters": {}}], "mcp_servers": {"a": {"command": "x"}}}
    assert slugs(load_first(tmp_path, {"agent.json": agent})) == ["ping"]


def test_a_run_names_the_variable_that_its_config_lacks(cli, tmp_path):
    config = {"mcpServers": {"shop": {"command": "${NOT_SET_ANYWHERE}"}}}
    save(tmp_path, {"shop.json": [{"name": "ping", "inputSchema": {}}], "mcp.json": config})
    cli("build", "shop.json")
    result = cli("run", "--tool", "ping", "--graph", "output", "--source", "mcp.json")
    assert "NOT_SET_ANYWHERE" in result.stderr
