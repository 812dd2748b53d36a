"""Who may talk to a gateway over HTTP, and what of theirs goes further."""

import subprocess
import sys
from urllib.parse import urlsplit

import httpx
import pytest

from support.gateway import HERE, TOKEN, config, http_gateway, over_http
from tooldeps.gateway.listener import listen_on

PING = {"jsonrpc": "2.0", "id": 1, "method": "ping"}
BEARER = {"Authorization": f"Bearer {TOKEN}"}


@pytest.fixture(scope="module")
def url(tmp_path_factory):
    folder = tmp_path_factory.mktemp("http")
    command = [sys.executable, HERE / "rich_server.py", "new", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as remote:
        try:
            place = f"http://127.0.0.1:{int(remote.stdout.readline())}/mcp"
            servers = config(folder, remote={"url": place, "headers": {"X-Key": "its-own-key"}})
            with http_gateway(folder, servers) as gateway:
                yield gateway.url
        finally:
            remote.kill()


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({}, 401),
        ({"Authorization": f"Bearer {TOKEN}x"}, 401),
        ({"Authorization": "Bearer é".encode("latin-1")}, 401),
        ({"Authorization": f"Basic {TOKEN}"}, 401),
        ({"Origin": "https://shop.example"}, 403),
        ({**BEARER, "Origin": "https://shop.example"}, 403),
        ({**BEARER, "Origin": "null"}, 403),
        ({**BEARER, "Host": "shop.example"}, 421),
    ],
)
def test_a_request_needs_the_token_and_no_foreign_origin(url, headers, status):
    assert httpx.post(url, json=PING, headers=headers, timeout=60).status_code == status


@pytest.mark.anyio
async def test_a_server_gets_its_own_credentials_and_none_of_the_clients(url):
    headers = {"Origin": "http://localhost:3000", "Cookie": "a=b"}
    async with over_http(url, headers=headers) as client:
        seen = (await client.call_tool("state")).structured_content
    assert seen["headers"]["x-key"] == "its-own-key"
    assert seen["headers"].keys().isdisjoint({"authorization", "cookie", "origin"})
    assert TOKEN not in str(seen)


def test_it_listens_on_loopback_alone():
    with listen_on(0) as listener:
        assert listener.getsockname()[0] == "127.0.0.1"


def test_it_does_not_start_without_a_token_or_on_a_port_in_use(url, cli):
    port = urlsplit(url).port
    for token, cause in [("", "needs a token"), ("short", "needs a token"), (TOKEN, "in use")]:
        done = cli("gateway", "mcp:x", "--http", port, env={"TOOLDEPS_GATEWAY_TOKEN": token})
        assert (done.returncode, cause in done.stderr) == (2, True)
