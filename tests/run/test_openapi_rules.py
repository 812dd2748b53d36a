"""Requests against OpenAPI 3.1's Parameter, Encoding, Request Body, Server and Security objects."""

import asyncio
import base64
import hashlib
import json
from email import message_from_string
from types import SimpleNamespace
from urllib.parse import parse_qs
from urllib.request import parse_http_list, parse_keqv_list

import pytest
from oauthlib.oauth2 import BackendApplicationServer, RequestValidator

import tooldeps
from support.http_server import http_server

TEXT = {"type": "string"}
RECORD = {"type": "object", "properties": {"town": TEXT}}
FORM, MULTIPART = "application/x-www-form-urlencoded", "multipart/form-data"
KEY = "made-up-key-7731"
BINARY, FILE = {"type": "string", "format": "binary"}, {"base64": "UE5H"}


@pytest.fixture
def server():
    with http_server() as running:
        yield running


def spec_of(operation, method="post", **more):
    paths = {"/pots": {method: {"operationId": "call", **operation}}}
    return {"openapi": "3.1.0", "info": {"title": "Kiln"}, "paths": paths, **more}


@pytest.fixture
def send(server, tmp_path):
    def calls(spec, *arguments, base="", **options):
        async def call_all():
            async with tooldeps.OpenApiInvoker(server.url + base, **options) as invoker:
                return [await invoker(tooldeps.Call(tool, each)) for each in arguments or [{}]]

        (tmp_path / "api.json").write_text(json.dumps(spec))
        tool = tooldeps.build(tmp_path / "api.json").tools["call"]
        return asyncio.run(call_all())[-1]

    return calls


def body(kind, encoding=None, **fields):
    media = {"schema": {"type": "object", "properties": fields}, "encoding": encoding or {}}
    return {"requestBody": {"required": True, "content": {kind: media}}}


@pytest.mark.parametrize(
    ("shared", "own", "base", "path"),
    [
        ("https://api.test/v1", "https://api.test/v2", "/v1", "/v2/pots"),
        ("https://api.test/v1", "/v2", "/proxy/v1", "/proxy/v2/pots"),
        ("https://api.test/v1", "https://api.test/{version}", "/v1", "/v3/pots"),
        ("https://api.test/v1", "https://files.test/v2", "/v2", "/v2/pots"),
        ("https://api.test/v1", "https://files.test/v1", "/v1", None),
        ("https://api.test/v1", "https://api.test/v2", "/other", None),
        (None, "https://api.test/v2", "/mine", "/mine/pots"),
    ],
)
def test_an_operations_own_server_is_called_or_refused(send, server, shared, own, base, path):
    servers = [{"url": own, "variables": {"version": {"default": "v3"}}}]
    spec = spec_of({"servers": servers}, "delete", servers=[{"url": shared}] * bool(shared))
    outcome = send(spec, base=base)
    assert [each.target for each in server.seen] == [path] * bool(path)
    assert path or own in outcome.message


@pytest.mark.parametrize(
    ("shared", "own", "base", "path"),
    [
        ("HERE/v1 HERE/admin", "HERE/admin", "/v1", "/admin"),
        ("HERE/v1 HERE/admin", "HERE/v1", "/admin", "/v1"),
        ("HERE/v1 HERE/admin", "HERE/admin HERE/v1", "/v1", "/v1"),
        ("HERE/v1 https://files.test/v1", "https://files.test/v1", "/v1", None),
        ("/live/v1 /test/v1", "/live/admin /test/admin", "/test/v1", "/test/admin"),
        ("HERE/{shop}/v1", "HERE/{shop}/admin", "/north/v1", "/north/admin"),
        ("HERE/{shop}/v1", "HERE/{shop}/admin", "/north/admin", "/north/admin"),
        ("HERE/{shop}/v1", "HERE/{shop}/admin", "/north/other", None),
        ("HERE/{shop}/v1", "HERE/{store}/admin", "/north/v1", None),
        ("HERE/demo/v1", "HERE/demo/admin", "/north/v1", None),
    ],
)
def test_a_call_stays_with_the_users_tenant_and_stage(send, server, shared, own, base, path):
    def listed(urls):
        variables = {name: {"default": "demo"} for name in ("shop", "store")}
        return [
            {"url": u.replace("HERE", server.url), "variables": variables} for u in urls.split()
        ]

    send(spec_of({"servers": listed(own)}, "delete", servers=listed(shared)), base=base)
    assert [each.target for each in server.seen] == [f"{path}/pots"] * bool(path)


def whole(schema, *kinds):
    return {"requestBody": {"content": {kind: {"schema": schema} for kind in kinds}}}


PATCHES = whole({}, "application/json-patch+json", "application/merge-patch+json")


@pytest.mark.parametrize(
    ("operation", "value", "kind", "sent"),
    [
        (whole(BINARY, "image/*"), FILE | {"contentType": "image/png"}, "image/png", "PNG"),
        (whole(BINARY, "image/*"), FILE, None, "say which image/*"),
        (whole(BINARY, "*/*"), "hello", "application/octet-stream", "hello"),
        (whole({}, "*/*"), {"a": 1}, "application/json", '{"a": 1}'),
        (whole(TEXT, "application/json"), "hello", "application/json", '"hello"'),
        (whole(TEXT, "application/x-ndjson"), "{}\n{}\n", "application/x-ndjson", "{}\n{}\n"),
        (PATCHES, {"a": 1}, "application/merge-patch+json", '{"a": 1}'),
        (PATCHES, [{}], "application/json-patch+json", "[{}]"),
        (whole(RECORD, "application/xml"), "<town/>", "application/xml", "<town/>"),
    ],
)
def test_a_whole_body_arrives_as_it_was_meant(send, server, operation, value, kind, sent):
    outcome = send(spec_of(operation), {"body": value})
    seen = [(each.headers["content-type"], each.body) for each in server.seen]
    assert seen == [(kind, sent)] * bool(kind)
    assert kind or sent in outcome.message


@pytest.mark.parametrize(
    ("operation", "arguments", "sent"),
    [
        (whole(BINARY, "application/octet-stream"), {"body": FILE}, "PNG"),
        (body(MULTIPART, photo={}), {"photo": FILE}, 'filename="photo"'),
        (body(MULTIPART, photo=BINARY), {"photo": FILE | {"filename": "a.png"}}, '="a.png"'),
        (body(MULTIPART, photos={"type": "array", "items": BINARY}), {"photos": [FILE]}, "PNG"),
        (whole(RECORD | {"required": ["town"]}, "text/xml"), {"body": "<PNG/>"}, "<PNG/>"),
    ],
)
def test_a_run_uploads_a_files_content(cli, server, tmp_path, operation, arguments, sent):
    (tmp_path / "api.json").write_text(json.dumps(spec_of(operation)))
    steps = [{"id": "upload", "tool": "call", "arguments": arguments}]
    (tmp_path / "plan.json").write_text(json.dumps({"formatVersion": 1, "steps": steps}))
    done = cli("run", "plan.json", "--source", "api.json", "--base-url", server.url, "--yes")
    assert done.returncode == 0, done.stdout + done.stderr
    assert sent in server.seen[0].body and "PNG" in server.seen[0].body


def test_an_object_that_is_no_file_is_not_uploaded_as_one(send, server):
    outcome = send(spec_of(body(MULTIPART, photo=BINARY)), {"photo": {"path": "a.png"}})
    assert (outcome.status, server.seen) == ("failed", [])


PROLOG = '<?xml version="1.0" encoding="ISO-8859-1"?>'


@pytest.mark.parametrize(
    ("kind", "data", "result"),
    [
        ("text/csv; charset=ISO-8859-1", b"Zo\xeb", "Zoë"),
        ("text/csv; charset=unheard-of", "Zoë".encode(), "Zoë"),
        ("text/csv", "Zoë".encode("utf-16"), "Zoë"),
        ("application/xml", f"{PROLOG}Zoë".encode("latin-1"), f"{PROLOG}Zoë"),
        ("application/json; charset=ISO-8859-1", '["Zoë"]'.encode(), ["Zoë"]),
        ("application/json", rb'["\ud83d", "\ud83d\ude00"]', ["\ufffd", "😀"]),
        ("text/csv", b"Zo\xeb", None),
        ("text/plain; charset=ISO-8859-1", b"\x89PNG\0", None),
        ('application/zip; name="x.json.zip"', b"PK", None),
    ],
)
def test_a_result_is_text_only_in_a_known_encoding(send, server, kind, data, result):
    server.answer = lambda _: (200, data, {"content-type": kind})
    as_bytes = {"contentType": kind.lower(), "base64": base64.b64encode(data).decode()}
    assert send(spec_of({}, "get")).result == (result or as_bytes)


@pytest.mark.parametrize(
    ("encoding", "sent"),
    [
        ({}, {"maker": ['{"town":"Ely"}']}),
        ({"explode": True}, {"town": ["Ely"]}),
        ({"style": "deepObject"}, {"maker[town]": ["Ely"]}),
    ],
)
def test_an_object_in_a_form_is_json_unless_it_has_a_style(send, server, encoding, sent):
    send(spec_of(body(FORM, {"maker": encoding}, maker=RECORD)), {"maker": {"town": "Ely"}})
    assert parse_qs(server.seen[0].body) == sent


def test_each_part_of_a_multipart_body_has_its_media_type(send, server):
    fields = {"note": TEXT, "makers": {"type": "array"}, "photo": {"format": "binary"}}
    spec = spec_of(body(MULTIPART, {"note": {"contentType": "text/markdown"}}, **fields))
    photo = {"contentType": "image/png", "base64": base64.b64encode(b"PNG").decode()}
    send(spec, {"note": "# Hi", "makers": [{"town": "Ely"}, {"town": "Rye"}], "photo": photo})
    (seen,) = server.seen
    whole = message_from_string(f"content-type: {seen.headers['content-type']}\r\n\r\n{seen.body}")
    assert [(part.get_content_type(), part.get_payload()) for part in whole.get_payload()] == [
        ("text/markdown", "# Hi"),
        ("application/json", '{"town":"Ely"}'),
        ("application/json", '{"town":"Rye"}'),
        ("image/png", "PNG"),
    ]


@pytest.mark.parametrize(
    ("kind", "sent"), [("application/json", "{}"), (MULTIPART, "--empty--\r\n")]
)
def test_a_required_body_is_sent_even_if_it_is_empty(send, server, kind, sent):
    send(spec_of(body(kind, note=TEXT), "delete"))
    assert (server.seen[0].body, server.seen[0].headers["content-type"][:16]) == (sent, kind[:16])


def test_reserved_characters_and_the_base_urls_query_keep_their_spelling(send, server):
    parameters = [
        {"name": "shelf", "in": "query", "allowReserved": True},
        {"name": "tags", "in": "query", "explode": False},
    ]
    arguments = {"shelf": "east/top%20row&x#1%", "tags": ["a b", "c"]}
    send(spec_of({"parameters": parameters}, "get"), arguments, base="?sig=a%2Cb,c")
    assert server.seen[0].target == "/pots?shelf=east/top%20row%26x%231%25&tags=a%20b,c&sig=a%2Cb,c"


def test_accept_names_the_declared_type(send, server):
    send(spec_of({"responses": {"200": {"content": {"application/vnd.kiln+json": {}}}}}, "get"))
    assert server.seen[0].headers["accept"].startswith("application/vnd.kiln+json")


@pytest.mark.parametrize("kind", ["application/vnd.openxmlformats-officedocument.sheet", ""])
def test_a_binary_result_keeps_its_bytes_and_its_location(send, server, kind):
    server.answer = lambda _: (201, b"PK\x03\x80", {"content-type": kind, "location": "/pots/7"})
    outcome = send(spec_of({}))
    assert base64.b64decode(outcome.result["base64"]) == b"PK\x03\x80"
    assert outcome.headers == {"location": "/pots/7"}


def secured(scheme, **operation):
    components = {"securitySchemes": {"main": scheme}}
    return spec_of(operation, "get", components=components, security=[{"main": ["pots"]}])


@pytest.mark.parametrize(
    ("scheme", "secret", "place", "sent"),
    [
        ({"type": "apiKey", "in": "header", "name": "X-Kiln"}, KEY, "x-kiln", KEY),
        ({"type": "apiKey", "in": "cookie", "name": "sid"}, KEY, "cookie", f"sid={KEY}"),
        ({"type": "apiKey", "in": "query", "name": "k"}, KEY, None, f"/pots?k={KEY}"),
        ({"type": "http", "scheme": "Bearer"}, KEY, "authorization", f"Bearer {KEY}"),
        (
            {"type": "http", "scheme": "basic"},
            "ada:secret1",
            "authorization",
            "Basic YWRhOnNlY3JldDE=",
        ),
        ({"type": "openIdConnect"}, KEY, "authorization", f"Bearer {KEY}"),
    ],
)
def test_a_secret_goes_where_its_scheme_says_and_never_comes_back(
    send, server, scheme, secret, place, sent
):
    server.answer = lambda seen: (200, {"echo": [seen.target, *seen.headers.values()]})
    outcome = send(secured(scheme), credentials={"main": secret})
    assert (server.seen[0].headers[place] if place else server.seen[0].target) == sent
    assert sent[-12:] not in outcome.model_dump_json()


def test_an_open_operation_gets_no_secret_and_a_401_names_the_scheme(send, server):
    scheme = {"type": "apiKey", "in": "query", "name": "kiln_key"}
    send(secured(scheme, security=[]), credentials={"main": KEY})
    assert server.seen[0].target == "/pots"
    server.answer = lambda _: (401, {})
    assert "main (a key in the query parameter kiln_key)" in send(secured(scheme)).message


@pytest.mark.parametrize(
    "echo", ["k3y/9%2Bmade%3D", "k3y%2f9%2bmade%3d", r"k3y\/9+made=", r"k3y/9\u002Bmade="]
)
def test_a_key_is_hidden_however_its_echo_is_escaped(send, server, echo):
    server.answer = lambda _: (200, {"self": f"/pots?k={echo}"})
    spec = secured({"type": "apiKey", "in": "query", "name": "k"})
    assert send(spec, credentials={"main": "k3y/9+made="}).result == {"self": "/pots?k=***"}


def test_a_password_is_sent_only_as_its_scheme_allows(send, server):
    def md5(*parts):
        return hashlib.md5(":".join(parts).encode()).hexdigest()

    def answer(seen):
        given = parse_keqv_list(parse_http_list(seen.headers.get("authorization", "")[7:]))
        if given.get("response") == md5(md5("ada", "kiln", KEY), "n1", md5("GET", "/pots")):
            return 200, {}
        return 401, {}, {"www-authenticate": 'Digest realm="kiln", nonce="n1"'}

    server.answer = answer
    outcomes = [
        send(secured({"type": "http", "scheme": scheme}), credentials={"main": f"ada:{KEY}"})
        for scheme in ("digest", "negotiate")
    ]
    assert [each.status for each in outcomes] == ["success", "failed"]
    assert not any(KEY in str(each.headers) for each in server.seen)


@pytest.mark.parametrize(
    ("security", "options", "fault"),
    [
        (None, ["KILN_KEY"], "has no security scheme"),
        ([{"key": [], "app": []}], ["key=KILN_KEY", "ap=KILN_KEY"], "Did you mean 'app'"),
        ([{"key": []}, {"app": []}], ["KILN_KEY", "KILN_KEY"], "a different scheme in each"),
        ([{"key": []}], ["key=KILN_KEY", "app=KILN_KEY"], ""),
        ([], ["KILN_KEY"], ""),
    ],
)
@pytest.mark.parametrize("command", [["run", "--tool", "call", "--source"], ["gateway"]])
def test_a_credential_with_nowhere_to_go_is_refused(
    cli, server, tmp_path, command, security, options, fault
):
    schemes = {name: {"type": "apiKey", "in": "header", "name": name} for name in ("key", "app")}
    more = {"components": {"securitySchemes": schemes}, "security": security}
    spec = spec_of({"operationId": "call"}, "get", **({} if security is None else more))
    (tmp_path / "api.json").write_text(json.dumps(spec))
    given = ["--base-url", server.url, *(f"--credential={each}" for each in options)]
    done = cli(*command, "api.json", *given, stdin="", env={"KILN_KEY": KEY})
    assert (done.returncode, fault in done.stderr) == (2 if fault else 0, True), done.stderr


class Validator(RequestValidator):
    """The application's half of oauthlib's authorization server."""

    def __init__(self):
        self.valid = []

    def authenticate_client(self, request):
        request.client = SimpleNamespace(client_id="kiln")
        return (
            request.headers.get("Authorization")
            == "Basic " + base64.b64encode(f"kiln:{KEY}".encode()).decode()
        )

    def validate_grant_type(self, *_):
        return True

    def validate_scopes(self, _, scopes, *__):
        return scopes == ["pots"]

    def save_bearer_token(self, token, _):
        self.valid.append(f"Bearer {token['access_token']}")


def test_client_credentials_get_one_token_and_a_new_one_when_it_is_refused(send, server):
    def issue(seen):
        authority = BackendApplicationServer(validator)
        reply = authority.create_token_response(issuer.url, "POST", seen.body, dict(seen.headers))
        return reply[2], json.loads(reply[1])

    def answer(seen):
        if len(server.seen) == 3:
            validator.valid.clear()
        return (200, {}) if seen.headers["authorization"] in validator.valid else (401, {})

    validator, server.answer = Validator(), answer
    with http_server(issue) as issuer:
        flow = {"tokenUrl": f"{issuer.url}/token?policy=shops&key=in-the-spec"}
        spec = secured({"type": "oauth2", "flows": {"clientCredentials": flow}})
        assert send(spec, {}, {}, {}, credentials={"main": f"kiln:{KEY}"}).status == "success"
        assert (len(issuer.seen), len(server.seen)) == (2, 4)
        assert issuer.seen[0].target == "/token?policy=shops"
        refused = send(spec, credentials={"main": "kiln:wrong-secret"})
    assert (refused.obstacle, len(server.seen)) == ("credentials", 4)
    assert "invalid_client" in refused.message


def test_a_run_takes_a_variables_name_and_asks_for_nothing_that_it_fills(cli, server, tmp_path):
    parameters = [{"name": name, "in": "header", "required": True} for name in ("X-Kiln", "X-Shop")]
    spec = secured({"type": "apiKey", "in": "header", "name": "X-Kiln"}, parameters=parameters)
    (tmp_path / "api.json").write_text(json.dumps(spec))
    command = ["run", "--tool", "call", "--yes", "--source", "api.json", "--base-url", server.url]
    options = ["--header", "X-Shop: north", "--credential"]
    assert cli(*command, *options, "KILN_KEY", env={"KILN_KEY": KEY}).returncode == 0
    assert (server.seen[0].headers["x-kiln"], server.seen[0].headers["x-shop"]) == (KEY, "north")
    mistaken = cli(*command, *options, KEY)
    assert "the name of an environment variable" in mistaken.stderr
    assert KEY not in mistaken.stderr
