"""Real published servers, the other kinds of source, and the entry that a client is given."""

import json
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
from mcp import Client, MCPError, StdioServerParameters
from mcp.types import ListRootsResult, Root

from support.composio_server import KEY, composio_tool
from support.gateway import config, eventually, over_stdio, person, said, shop, tools_of
from support.http_server import http_server

pytestmark = pytest.mark.anyio
PACKAGES = Path(__file__).parents[2] / "node_modules/@modelcontextprotocol"


def published(name, *arguments, **env):
    script = PACKAGES / f"server-{name}/dist/index.js"
    if not (script.is_file() and shutil.which("node")):
        pytest.skip("it needs Node.js and `npm ci`, which `make test` runs")
    return {"command": "node", "args": [str(script), *map(str, arguments)], "env": env}


def git(repo, *arguments):
    who = ["-c", "user.name=Test", "-c", "user.email=test@example.com"]
    return subprocess.check_output(["git", "-C", repo, *who, *arguments], text=True)


async def test_work_gets_done_on_the_filesystem_memory_and_git_servers(tmp_path):
    repo = (tmp_path / "repo").resolve()
    repo.mkdir()
    git(repo, "init", "-q")
    git(repo, "commit", "-q", "--allow-empty", "-m", "Begin")
    (repo / "dot.png").write_bytes(b"\x89PNG\r\n\x1a\n")
    files = published("filesystem", repo)
    servers = config(
        tmp_path,
        files=files,
        memory=published("memory", MEMORY_FILE_PATH=str(tmp_path / "memory.jsonl")),
        git={"command": sys.executable, "args": ["-m", "mcp_server_git", "-r", str(repo)]},
    )
    note, at = str(repo / "note.txt"), {"repo_path": str(repo)}
    async with (
        over_stdio(tmp_path, servers) as client,
        Client(StdioServerParameters(**files)) as direct,
    ):
        tools = await tools_of(client)
        for name, real in (await tools_of(direct)).items():
            kept = {"title", "input_schema", "output_schema", "annotations"}
            assert tools[name].model_dump(include=kept) == real.model_dump(include=kept)
            assert real.description in tools[name].description
        await client.call_tool("write_file", {"path": note, "content": "Hello"})
        for name, path in [
            ("read_text_file", note),
            ("read_media_file", repo / "dot.png"),
            ("read_text_file", repo / "absent.txt"),
        ]:
            given = {"path": str(path)}
            assert await client.call_tool(name, given) == await direct.call_tool(name, given)

        ada = {"name": "Ada", "entityType": "person", "observations": []}
        await client.call_tool("create_entities", {"entities": [ada]})
        fact = {"entityName": "Ada", "contents": ["Likes tea"]}
        await client.call_tool("add_observations", {"observations": [fact]})
        assert "Likes tea" in await said(client, "search_nodes", query="tea")

        await client.call_tool("git_add", {**at, "files": ["note.txt"]})
        await client.call_tool("git_commit", {**at, "message": "Add a note"})
        await client.call_tool("git_create_branch", {**at, "branch_name": "fix-2"})
        await client.call_tool("git_checkout", {**at, "branch_name": "fix-2"})
    assert git(repo, "log", "-1", "--format=%s %D").startswith("Add a note HEAD -> fix-2")


async def test_the_filesystem_server_is_given_the_clients_roots(tmp_path):
    (tmp_path / "project").mkdir()

    async def roots(_):
        return ListRootsResult(roots=[Root(uri=(tmp_path / "project").as_uri())])

    async def has_them():
        return "project" in await said(client, "list_allowed_directories")

    servers = config(tmp_path, files=published("filesystem"))
    async with over_stdio(tmp_path, servers, list_roots_callback=roots) as client:
        await eventually(has_them)


FUNCTIONS = '''
from tooldeps import ask_person

print("imported")

def list_lamps() -> list[dict]:
    """List the lamps."""
    print("noise on stdout")
    return [{"id": "lmp_4Tq81Zx"}]

def delete_lamp(lamp_id: str) -> str:
    """Delete a lamp."""
    return f"{lamp_id}: {ask_person('Why?')}"
'''


async def test_python_and_openapi_sources_are_called_under_the_projects_rules(tmp_path):
    (tmp_path / "lamps.py").write_text(FUNCTIONS)
    in_path = [{"name": "pet_id", "in": "path", "required": True, "schema": {"type": "string"}}]
    paths = {
        "/pets": {"get": {"operationId": "listPets"}},
        "/pets/{pet_id}": {"delete": {"operationId": "deletePet", "parameters": in_path}},
        "/logo": {"get": {"operationId": "getLogo"}},
    }
    (tmp_path / "pets.json").write_text(json.dumps({"openapi": "3.0.0", "paths": paths}))
    (tmp_path / "tooldeps.toml").write_text(
        'sources = ["python:lamps", "pets.json"]\nrules = "rules.yaml"\n'
    )
    (tmp_path / "rules.yaml").write_text("version: 1\norder: [{before: getLogo, after: deletePet}]")

    def answer(request):
        if request.target == "/logo":
            return 200, b"PNG", {"content-type": "image/png"}
        return 200, {"pets": [{"id": "pet_93Kd7Qw"}]}

    with http_server(answer) as api:
        options = ("--base-url", api.url, "--header", "X-Key: its-own-key")
        async with over_stdio(
            tmp_path, *options, elicitation_callback=person(reply="dim")
        ) as client:
            assert (await tools_of(client))["listPets"].annotations.read_only_hint
            assert await said(client, "list_lamps") == '[{"id":"lmp_4Tq81Zx"}]'
            assert await said(client, "delete_lamp", lamp_id="lmp_4Tq81Zx") == "lmp_4Tq81Zx: dim"
            listed = await client.call_tool("listPets")
            assert listed.structured_content == {"pets": [{"id": "pet_93Kd7Qw"}]}
            assert "Call getLogo first" in await said(client, "deletePet", pet_id="pet_93Kd7Qw")
            (logo,) = (await client.call_tool("getLogo")).content
            assert (logo.type, logo.mime_type, logo.data) == ("image", "image/png", "UE5H")
            await client.call_tool("deletePet", {"pet_id": "pet_93Kd7Qw"})
    assert [seen.target for seen in api.seen] == ["/pets", "/logo", "/pets/pet_93Kd7Qw"]
    assert {seen.headers["X-Key"] for seen in api.seen} == {"its-own-key"}


async def test_composio_tools_are_called_with_the_key_and_the_user(tmp_path):
    tools = [
        composio_tool("mail", "list_drafts"),
        composio_tool("mail", "send_draft", ["draft_id"]),
    ]
    (tmp_path / "mail.json").write_text(json.dumps({"items": tools}))
    reply = {"successful": True, "data": {"drafts": [{"id": "r-8812734"}]}}
    with http_server(lambda _: (200, reply)) as api:
        env = {"COMPOSIO_API_KEY": KEY, "COMPOSIO_BASE_URL": api.url}
        async with over_stdio(tmp_path, "mail.json", "--user-id", "ada", env=env) as client:
            assert "Blocked" in await said(client, "MAIL_SEND_DRAFT", draft_id="r-8812734")
            await client.call_tool("MAIL_LIST_DRAFTS")
            await client.call_tool("MAIL_SEND_DRAFT", {"draft_id": "r-8812734"})
    _, sent = api.seen
    assert sent.target.endswith("/tools/execute/MAIL_SEND_DRAFT")
    assert (sent.headers["x-api-key"], json.loads(sent.body)["user_id"]) == (KEY, "ada")


async def test_a_graph_that_cannot_be_built_is_an_error_and_no_empty_list(tmp_path):
    (tmp_path / "tooldeps.toml").write_text('traces = "absent.jsonl"')
    async with over_stdio(tmp_path, config(tmp_path, shop=shop())) as client:
        with pytest.raises(MCPError, match=r"could not be built: .*absent\.jsonl"):
            await client.list_tools()


async def test_the_printed_entry_works_from_any_folder(tmp_path, cli):
    config(tmp_path, shop=shop())
    command = ("gateway", "servers.json", "--wait", "120", "--mode=search", "--print-config")
    entry = json.loads(cli(*command, "claude").stdout)["mcpServers"]["tooldeps"]
    for_codex = tomllib.loads(cli(*command, "codex").stdout)["mcp_servers"]["tooldeps"]
    assert for_codex == entry | {"required": True}
    async with Client(StdioServerParameters(**entry, cwd="/"), mode="legacy") as client:
        assert "ord_81KQ2x7" in await said(client, "call_read_tool", tool="list_orders")


def test_a_printed_http_entry_names_the_token_without_holding_it(cli):
    env = {"TOOLDEPS_GATEWAY_TOKEN": "secret-0123456789"}
    printed = cli("gateway", "--http", 8123, "--print-config", "vscode", env=env).stdout
    entry = json.loads(printed)["servers"]["tooldeps"]
    assert entry["url"] == "http://127.0.0.1:8123/mcp"
    assert entry["headers"]["Authorization"] == "Bearer ${env:TOOLDEPS_GATEWAY_TOKEN}"


def test_the_printed_hook_runs(cli):
    hooks = json.loads(cli("hook", "--print-config", "cursor").stdout)["hooks"]
    event = json.dumps({"hook_event_name": "beforeSubmitPrompt", "prompt": "Hello"})
    command = hooks["beforeSubmitPrompt"][0]["command"]
    answer = subprocess.check_output(command, shell=True, input=event, text=True)
    assert json.loads(answer) == {"continue": True}


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ((), "Nothing to front"),
        (("absent.json",), "absent.json: no such file"),
        (("broken.json",), "broken.json: MCP server 'a': it has neither"),
        (("mcp:a=one", "mcp:a=two"), "Two MCP servers are called 'a'"),
        (("mcp:one", "--tools", "absent.txt"), "absent.txt: cannot read"),
        (("mcp:one", "--log", "."), "cannot write"),
        (("mcp:one", "--record", "broken.json"), "broken.json: not a file that"),
    ],
)
def test_bad_input_stops_it_before_any_client_is_served(tmp_path, cli, arguments, cause):
    (tmp_path / "broken.json").write_text('{"mcpServers": {"a": {}}}')
    done = cli("gateway", *arguments, stdin="")
    assert (done.returncode, done.stdout) == (2, "")
    assert cause in done.stderr


async def test_a_new_records_location_and_a_next_page_reach_the_model(tmp_path):
    paths = {"/pots": {"get": {"operationId": "listPots"}, "post": {"operationId": "createPot"}}}
    (tmp_path / "pots.json").write_text(json.dumps({"openapi": "3.0.0", "paths": paths}))
    headers = {"location": "/pots/pot_77QX", "link": '</pots?cursor=c9Zk2>; rel="next"'}
    with http_server(lambda _: (200, [], headers)) as api:
        async with over_stdio(tmp_path, "pots.json", "--base-url", api.url) as client:
            assert "pot_77QX" in str((await client.call_tool("createPot", {})).content)
            assert "c9Zk2" in str((await client.call_tool("listPots", {})).content)
