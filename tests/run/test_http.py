"""The OpenAPI invoker, by what reaches a server and what comes back."""

import asyncio
import dataclasses
import json
import threading
from urllib.parse import parse_qsl, unquote, urlsplit

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

import tooldeps
from support.http_server import http_server
from tooldeps import Call, OpenApiInvoker, TooldepsError
from tooldeps.invokers.http.endpoint import Endpoint, read_headers
from tooldeps.invokers.http.outgoing import request_for
from tooldeps.runs.options import recall

KEY = "k3y/for+tests-0042"
LIST, PAIRS = ["a", "b,c"], {"x": 1, "y": True}


def tool_in(document, tmp_path):
    (tmp_path / "api.json").write_text(json.dumps(document))
    [tool] = tooldeps.build(tmp_path / "api.json").tools.values()
    return tool


@pytest.fixture
def operation(tmp_path):
    def make(path="/things", method="get", version="3.0.3", **fields):
        head = {"swagger": version} if version == "2.0" else {"openapi": version}
        served = {"servers": [{"url": "https://spec.example/v9"}]}
        return tool_in(head | served | {"paths": {path: {method: fields}}}, tmp_path)

    return make


def invoke(url, tool, arguments=None, page="", **options):
    async def go():
        async with OpenApiInvoker(url, **options) as invoker:
            return await invoker(Call(tool, arguments or {}, page=page))

    return asyncio.run(go())


def sent(tool, **arguments):
    with http_server() as server:
        outcome = invoke(f"{server.url}/v1/", tool, arguments)
    assert outcome.status == "success", outcome.message
    return server.seen[0]


@pytest.mark.parametrize(
    ("place", "style", "value", "target"),
    [
        ("query", {}, LIST, "?v=a&v=b%2Cc"),
        ("query", {}, PAIRS, "?x=1&y=true"),
        ("query", {}, "a&b=c #", "?v=a%26b%3Dc%20%23"),
        ("query", {}, None, ""),
        ("query", {"explode": False}, LIST, "?v=a,b%2Cc"),
        ("query", {"style": "pipeDelimited"}, [1, 2], "?v=1%7C2"),
        ("query", {"style": "spaceDelimited"}, [1, 2], "?v=1%202"),
        ("query", {"style": "deepObject"}, PAIRS, "?v%5Bx%5D=1&v%5By%5D=true"),
        ("query", {"content": {"application/json": {}}}, [1], "?v=%5B1%5D"),
        ("query", {"type": "array"}, [1, 2], "?v=1,2"),
        ("query", {"type": "array", "collectionFormat": "multi"}, [1, 2], "?v=1&v=2"),
        ("query", {"type": "array", "collectionFormat": "tsv"}, [1, 2], "?v=1%092"),
        ("path", {}, LIST, "/a,b%2Cc"),
        ("path", {}, "a/b%2F?#", "/a%2Fb%252F%3F%23"),
        ("path", {"explode": True}, PAIRS, "/x=1,y=true"),
        ("path", {"style": "label", "explode": True}, [1, 2], "/.1.2"),
        ("path", {"style": "matrix"}, [1, 2], "/;v=1,2"),
    ],
)
def test_each_style_is_spelled_as_the_spec_says(operation, place, style, value, target):
    path = "/things/{v}" if place == "path" else "/things"
    version = "2.0" if "type" in style else "3.0.3"
    tool = operation(path, version=version, parameters=[{"name": "v", "in": place, **style}])
    assert sent(tool, v=value).target == f"/v1/things{target}"


def test_any_text_stays_one_segment_and_one_parameter_or_is_refused(operation):
    tool = operation("/things/{id}/parts", parameters=[{"name": "q", "in": "query"}])
    endpoint = Endpoint("http://127.0.0.1:1/v1", {})

    @given(st.text("./\\%2eF?#&= é\n@:", max_size=6))
    @example("%2e%2e")
    def check(text):
        try:
            request = request_for(Call(tool, {"id": text, "q": text}), endpoint)
        except ValueError:
            assert not text.strip("/") or {".", ".."} & set(text.replace("\\", "/").split("/"))
            return
        url = urlsplit(str(request.url))
        assert [unquote(part) for part in url.path.split("/")] == [
            "",
            "v1",
            "things",
            text,
            "parts",
        ]
        assert parse_qsl(url.query) == [("q", text)]

    check()


@pytest.mark.parametrize("value", ["..", ".", "", "/", "a/../b", "..\\b", None])
def test_a_value_that_would_lead_elsewhere_is_never_sent(operation, value):
    with http_server() as server:
        outcome = invoke(server.url, operation("/things/{id}", "delete"), {"id": value})
    assert (outcome.status, outcome.uncertain, server.seen) == ("failed", False, [])
    assert outcome.message.startswith("not called: id is")


def test_bodies(operation):
    def taking(kind, **properties):
        content = {kind: {"schema": {"properties": properties} if properties else {}}}
        return operation(method="post", requestBody={"content": content, "required": True})

    request = sent(taking("application/merge-patch+json", a={}, b={}), a=None, b="é")
    assert json.loads(request.body) == {"a": None, "b": "é"}
    assert request.headers["content-type"] == "application/merge-patch+json"
    assert sent(taking("application/json", a={})).body == "{}"
    assert sent(taking("application/json"), body=[1]).body == "[1]"
    assert sent(taking("text/plain"), body="# Hi").body == "# Hi"
    form = taking("application/x-www-form-urlencoded", a={}, b={})
    assert sent(form, a="1&2", b=[3, 4]).body == "a=1%262&b=3&b=4"
    fields = [{"name": "f", "in": "formData", "type": "file"}, {"name": "n", "in": "formData"}]
    upload = operation("/f", "post", "2.0", parameters=fields, consumes=["multipart/form-data"])
    body = sent(upload, f="notes.txt", n=2).body
    assert 'name="f"; filename="f"' in body and "\r\nnotes.txt\r\n" in body
    assert 'name="n"\r\n\r\n2' in body


def test_header_inputs_cannot_replace_the_users_or_add_a_line(operation):
    names = {"X-Key": "header", "X-Tags": "header", "Host": "header", "c": "cookie"}
    tool = operation(parameters=[{"name": name, "in": at} for name, at in names.items()])
    arguments = {"X-Key": "other", "X-Tags": [1, 2], "Host": "spec.example", "c": "a;b"}
    with http_server() as server:
        invoke(server.url, tool, arguments, headers={"x-key": KEY, "Cookie": "s=1"})
        refused = invoke(server.url, tool, {"X-Tags": "a\r\nX-More: 1"})
    [request] = server.seen
    assert [request.headers[name] for name in ("x-key", "x-tags", "host", "cookie")] == [
        KEY,
        "1,2",
        server.url.removeprefix("http://"),
        "s=1; c=a%3Bb",
    ]
    assert refused.message == "not called: X-Tags holds characters that a header cannot"


def test_a_discovery_method_keeps_the_slashes_of_a_resource_name(tmp_path):
    parameters = {"parent": {"location": "path"}, "tag": {"location": "query", "repeated": True}}
    method = {"httpMethod": "GET", "path": "v2/{+parent}/books:find", "parameters": parameters}
    document = {"kind": "discovery#restDescription", "name": "lib", "methods": {"find": method}}
    request = sent(tool_in(document, tmp_path), parent="shelves/a b?", tag=["x", "y"])
    assert request.target == "/v1/v2/shelves/a%20b%3F/books:find?tag=x&tag=y"


def test_a_tool_that_was_saved_without_styles_gets_the_defaults(operation):
    tool = operation(parameters=[{"name": "v", "in": "query", "explode": False}])
    saved = dataclasses.replace(tool, call={"locations": {"v": "query"}})
    assert sent(saved, v=[1, 2]).target == "/v1/things?v=1&v=2"


def test_a_tool_that_was_saved_with_one_shared_server_keeps_its_own(operation):
    call = {"baseUrl": "https://spec.example/v2", "sharedBaseUrl": "https://spec.example/v1"}
    assert sent(dataclasses.replace(operation(), call=call)).target == "/v2/things"


@pytest.mark.parametrize(
    ("answer", "status", "uncertain", "words"),
    [
        ((422, {"message": "Invalid", "errors": [{"field": "due"}]}), "failed", False, "due"),
        ((400, {"error": "Bad", "message": "no such colour"}), "failed", False, "no such colour"),
        ((401, {"message": f"{KEY} expired"}), "failed", False, "*** expired. Check the cred"),
        ((404, b""), "failed", False, "ends in /v9"),
        ((429, {}, {"retry-after": "120"}), "error", False, "a wait of 120 s"),
        ((502, b"<html><title>Down</title>", {"content-type": "text/html"}), "error", True, "Down"),
        ((503, b""), "error", True, "HTTP 503"),
        ((302, b"", {"location": "/login"}), "error", True, "to /login was not followed"),
        (None, "error", True, "broke"),
    ],
)
def test_a_failure_gives_the_servers_reason(operation, answer, status, uncertain, words):
    with http_server(lambda _: answer) as server:
        headers = {"Authorization": f"Bearer {KEY}"}
        outcome = invoke(server.url, operation(method="post"), headers=headers)
    assert (outcome.status, outcome.uncertain, len(server.seen)) == (status, uncertain, 1)
    assert words in outcome.message
    assert outcome.http_status == (answer and answer[0])
    assert outcome.retry_after == (120 if "wait" in words else None)
    assert outcome.obstacle == {401: "credentials", 429: "rate_limit"}.get(outcome.http_status)


def test_a_server_that_hangs_or_is_gone(operation):
    released = threading.Event()
    with http_server(lambda _: released.wait(30) and None) as server:
        hung = invoke(server.url, operation(), timeout=0.2)
        released.set()
    assert hung.uncertain and "within 0.2 s" in hung.message
    gone = invoke(server.url, operation())
    assert (hung.obstacle, gone.obstacle) == ("timeout", "unreachable")
    assert not gone.uncertain and gone.message.startswith("not sent: cannot reach 127.0.0.1")


def test_redirects_and_pages_stay_on_the_host(operation):
    tool, key = operation(), {"headers": {"X-Key": KEY}}
    with http_server() as other, http_server() as server:
        server.answer = lambda _: (307, b"", {"location": f"{other.url}/things"})
        assert "which is not called" in invoke(server.url, tool, **key).message
        server.answer = lambda _: (200, [], {"link": f'<{other.url}/more?p=2>; rel="next"'})
        page = invoke(server.url, tool, **key).next_page
        assert "another host" in invoke(server.url, tool, page=page, **key).message
        server.answer = lambda _: (200, [], {"link": f'<{other.url}/things?p=2>; rel="next"'})
        assert invoke(server.url, tool, **key).next_page == "/things?p=2"
        empty = '</things?p=2>; rel="next"; results="false"'
        server.answer = lambda _: (200, [], {"link": empty})
        assert not invoke(server.url, tool, **key).next_page
        server.answer = lambda r: (200, 7) if "new" in r.target else (301, 0, {"location": "/new"})
        assert invoke(server.url, tool, **key).result == 7
        assert server.seen[-1].headers["x-key"] == KEY
        server.answer = lambda r: (404, 0) if "new" in r.target else (303, 0, {"location": "/new"})
        made = invoke(server.url, operation(method="post"))
        assert (made.status, made.headers) == ("success", {"location": "/new"})
        server.answer = lambda _: (302, b"", {"location": "/things"})
        assert invoke(server.url, tool).status == "error"
    assert other.seen == []


def test_an_echoed_secret_is_hidden_and_an_echoed_tenant_is_not(operation):
    def echo(request):
        body = {"seen": [request.headers["authorization"], request.target], KEY: "acme-corp"}
        return 200, body, {"link": f'<{request.target}&p=2>; rel="next"'}

    with http_server(echo) as server:
        headers = {"Authorization": f"token {KEY}", "X-Tenant": "acme-corp"}
        outcome = invoke(f"{server.url}?api_key=in-the-query", operation(), headers=headers)
    assert outcome.result == {"seen": ["***", "/things?api_key=***"], "***": "acme-corp"}
    assert outcome.next_page == "/things?p=2"


@pytest.mark.parametrize("line", [KEY, f"Bearer {KEY}: x", f"A: {KEY}\nB: 1", "A: ${NOT_SET_HERE}"])
def test_a_bad_header_is_refused_without_being_quoted(line):
    with pytest.raises(TooldepsError, match="header") as error:
        OpenApiInvoker("http://127.0.0.1:1", headers=read_headers([line]))
    assert KEY not in str(error.value)


@pytest.mark.parametrize("from_environment", [True, False])
def test_a_resumed_run_gets_headers_that_were_never_saved(
    cli, operation, tmp_path, from_environment
):
    operation(method="post", operationId="make")
    cache = tmp_path / "cache"
    env = {"DESK_PASS": KEY, "TOOLDEPS_CACHE": str(cache)}
    header = ["--header", f"Authorization: Bearer {'${DESK_PASS}' if from_environment else KEY}"]
    with http_server(lambda request: (200, dict(request.headers))) as server:
        start = ["run", "--tool", "make", "--source", "api.json", "--base-url", server.url]
        run_id = json.loads(cli(*start, *header, "--json", env=env).stdout)["id"]
        done = cli("resume", run_id, "yes", env=env)
        if not from_environment:
            assert "Give --header again" in done.stderr
            done = cli("resume", run_id, "yes", *header, env=env)
    assert done.returncode == 0, done.stderr
    assert [request.headers["authorization"] for request in server.seen] == [f"Bearer {KEY}"]
    assert KEY not in done.stdout + done.stderr
    assert not [p for p in tmp_path.rglob("*") if p.is_file() and KEY.encode() in p.read_bytes()]
    runs = tooldeps.Runs(tmp_path / "runs")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TOOLDEPS_CACHE", str(cache))
        assert KEY not in recall(runs, run_id).model_dump_json()  # the cache is compressed
