"""Signing in to a real authorization server on loopback, and what then uses the token."""

import json
import os
import subprocess
import sys

import httpx
import pytest

from support.gateway import HERE, config, environment, over_stdio, said, shop

QUIET = {"FASTMCP_CHECK_FOR_UPDATES": "off", "FASTMCP_TELEMETRY_MODE": "off"}
BROWSER = "import httpx, sys; httpx.get(sys.argv[1], follow_redirects=True)"


@pytest.fixture(scope="module")
def url():
    command = [sys.executable, HERE / "locked_server.py"]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, text=True, env=os.environ | QUIET
    ) as server:
        yield server.stdout.readline().strip()
        server.terminate()


@pytest.fixture
def servers(url, tmp_path):
    return config(tmp_path, bakery={"type": "http", "url": url}, shop=shop())


def paste_login(folder, *arguments):
    command = [sys.executable, "-m", "tooldeps", "login", *arguments, "--no-browser"]
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(command, env=environment(folder), text=True, **pipes) as login:
        address = next((line.strip() for line in login.stdout if line.startswith("http")), "")
        assert "code_challenge_method=S256" in address, login.stderr.read()
        told, errors = login.communicate(httpx.get(address).headers["location"])
    assert "bakery: signed in" in told, errors


def test_a_build_and_a_run_use_the_token_and_it_reaches_no_file(cli, servers, tmp_path, url):
    env = environment(tmp_path, TOOLDEPS_RUNS=str(tmp_path / "runs"))
    before = cli("build", servers, env=env)
    assert before.returncode == 0
    assert "tooldeps login SOURCE --server bakery" in before.stderr
    assert cli("build", f"mcp:bakery={url}", env=env).returncode == 2

    (tmp_path / "browser").write_text(f"#!{sys.executable}\n{BROWSER}")
    (tmp_path / "browser").chmod(0o700)
    login = cli("login", servers, env=env | {"BROWSER": str(tmp_path / "browser")})
    assert login.stdout == "bakery: signed in\n", login.stderr
    assert cli("build", servers, env=env).stderr == ""
    httpx.post(url.replace("/mcp", "/expire"))
    run = cli("run", "--tool", "list_loaves", "--source", servers, "--json", env=env)
    assert "lf_81KQ" in run.stdout, run.stderr
    assert "test_access_token" not in run.stdout
    files = [each for each in tmp_path.rglob("*") if each.is_file()]
    holders = [each for each in files if b"test_access_token" in each.read_bytes()]
    assert holders
    assert all(".tooldeps" in each.parts and not each.stat().st_mode & 0o077 for each in holders)

    assert cli("login", servers, "--sign-out", env=env).stdout == "bakery: signed out\n"
    assert "sign in" in cli("run", "--tool", "list_loaves", "--source", servers, env=env).stderr


@pytest.mark.anyio
async def test_the_gateway_serves_the_others_and_takes_up_a_sign_in_and_a_scope(servers, tmp_path):
    async with over_stdio(tmp_path, servers) as client:
        assert "ord_" in await said(client, "list_orders")
        assert "needs you to sign in" in client.instructions
        paste_login(tmp_path, servers)
        assert json.loads(await said(client, "list_loaves"))["askedBy"] == "***"
        assert "--scope ovens:write" in await said(client, "heat_oven")
        paste_login(tmp_path, servers, "--server", "bakery", "--scope", "ovens:write")
        assert await said(client, "heat_oven") == "hot"
