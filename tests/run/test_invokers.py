import asyncio
import json
import shlex
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

import tooldeps
from support.runs import found, plan_of, step

SERVER = Path(__file__).parents[1] / "support" / "asking_server.py"
DESK = f"mcp:desk=DESK_PASS=open-sesame {shlex.join([sys.executable, str(SERVER)])}"


@pytest.fixture(scope="module")
def desk():
    return tooldeps.build(DESK)


def on_desk(graph, action):
    async def go():
        async with tooldeps.McpInvoker(DESK) as invoker:
            return await action(tooldeps.Runner(graph, invoker, yes=True))

    return asyncio.run(go())


def test_mcp_text_is_parsed_and_a_tools_error_is_a_failure_without_secrets(desk):
    plan = plan_of(step("list_tables"), step("close_table", table_id=found("list_tables")))
    run = on_desk(desk, lambda runner: runner.run(plan))
    assert run.status == "failed"
    assert run.steps["close_table"].message.endswith("table 4 is busy, says ***")


def test_an_embedded_resource_feeds_a_step_and_a_refusal_fails_it(desk):
    plan = plan_of(
        step("list_free_tables"), step("clear_table", table_id=found("list_free_tables"))
    )
    run = on_desk(desk, lambda runner: runner.run(plan))
    assert (run.status, run.steps["clear_table"].message) == ("failed", "table 9 is taken")


@pytest.mark.parametrize("noted", [True, False])
def test_a_sign_of_more_beside_structured_content_cuts_the_list_short(desk, noted):
    every = found("list_dirty_tables", many="all")
    plan = plan_of(step("list_dirty_tables", noted=noted), step("clear_table", table_id=every))
    assert (
        "cut short" in on_desk(desk, lambda runner: runner.run(plan)).steps["clear_table"].message
    )


def test_mcp_elicitation_pauses_and_a_new_server_gets_the_reply(desk):
    run = on_desk(desk, lambda runner: runner.run(plan_of(step("book_table"))))
    assert [(each.kind, each.text) for each in run.questions] == [("tool", "How many seats?")]
    run = on_desk(desk, lambda runner: runner.resume(run.id, "3"))
    assert run.results == {"book_table": {"result": "a table for 3"}}


OLDER_SERVER = """
import json, sys

def send(**message):
    print(json.dumps({"jsonrpc": "2.0", **message}), flush=True)

for line in sys.stdin:
    message = json.loads(line)
    match message.get("method"):
        case "initialize":
            info = {"serverInfo": {"name": "old", "version": "1"}, "capabilities": {"tools": {}}}
            send(id=message["id"], result={"protocolVersion": "2025-06-18", **info})
        case "tools/call":
            call, form = message["id"], {"type": "object", "properties": {}}
            question = {"message": "Sure?", "requestedSchema": form}
            send(id="e", method="elicitation/create", params=question)
        case None:
            block = {"type": "text", "text": message["result"]["action"]}
            send(id=call, result={"content": [block]})
        case _ if "id" in message:
            send(id=message["id"], error={"code": -32601, "message": "unknown method"})
"""


def test_an_older_server_can_ask_too(desk, tmp_path):
    (tmp_path / "old.py").write_text(OLDER_SERVER)

    async def go():
        source = f"mcp:desk={shlex.join([sys.executable, str(tmp_path / 'old.py')])}"
        async with tooldeps.McpInvoker(source) as invoker:
            runner = tooldeps.Runner(desk, invoker, yes=True)
            run = await runner.run(plan_of(step("send_bill")))
            assert run.questions[0].text == "Sure?"
            return await runner.resume(run.id, "yes")

    assert asyncio.run(go()).results == {"send_bill": "accept"}


def test_a_server_that_dies_during_a_write_leaves_it_uncertain(desk):
    run = on_desk(desk, lambda runner: runner.run(plan_of(step("send_bill"))))
    assert [each.kind for each in run.questions] == ["uncertain"]


def test_a_class_is_instantiated_once_to_call_its_methods():
    class Counter:
        total = 0

        async def add(self, amount: int) -> int:
            self.total += amount
            return self.total

    runner = tooldeps.Runner(
        tooldeps.function_graph(Counter), tooldeps.PythonInvoker(Counter), yes=True
    )
    plan = plan_of(step("add", id="a", amount=2), step("add", id="b", amount=found("a", "$")))
    assert asyncio.run(runner.run(plan)).results == {"a": 2, "b": 4}


KEY = "ak_not_a_real_key"


def composio_tool(slug, description, inputs):
    return {
        "slug": slug,
        "name": slug,
        "description": description,
        "toolkit": {"slug": "mail", "name": "mail"},
        "version": "20260403_00",
        "input_parameters": {
            "type": "object",
            "properties": {name: {"type": "string"} for name in inputs},
            "required": inputs,
        },
    }


class Composio(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.seen.append((self.path, self.headers["x-api-key"], body))
        listed = {"data": {"drafts": [{"id": "r-1", "message": {"id": "m"}}]}, "successful": True}
        status, reply = (200, listed) if "LIST" in self.path else self.server.reply
        data = json.dumps(reply).encode()
        self.send_response(status)
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *_):
        pass


@pytest.fixture
def composio(monkeypatch, tmp_path):
    tools = [
        composio_tool("MAIL_LIST_DRAFTS", "Lists drafts.", []),
        composio_tool("MAIL_DELETE_DRAFT", "Deletes a draft.", ["draft_id"]),
    ]
    (tmp_path / "mail.json").write_text(json.dumps({"items": tools}))
    tooldeps.build(tmp_path / "mail.json", out=tmp_path / "output")
    with ThreadingHTTPServer(("127.0.0.1", 0), Composio) as server:
        server.seen = []
        monkeypatch.setenv("COMPOSIO_BASE_URL", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("COMPOSIO_API_KEY", KEY)
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def test_composio_gets_the_found_id_the_user_and_the_schemas_version(cli, composio):
    composio.reply = 200, {"data": {}, "error": None, "successful": True}
    result = cli("run", "--tool", "MAIL_DELETE_DRAFT", "--yes", "--user-id", "ada")
    assert result.returncode == 0
    body = {"arguments": {"draft_id": "r-1"}, "version": "20260403_00", "user_id": "ada"}
    assert composio.seen[1:] == [("/api/v3.1/tools/execute/MAIL_DELETE_DRAFT", KEY, body)]


@pytest.mark.parametrize(("status", "obstacle"), [(401, "credentials"), (429, "rate_limit")])
def test_composio_tells_an_obstacle_from_a_fault_of_the_call(composio, tmp_path, status, obstacle):
    composio.reply = status, {"error": {"message": "no"}}
    tool = tooldeps.load_graph(tmp_path / "output").tools["MAIL_DELETE_DRAFT"]

    async def go():
        async with tooldeps.ComposioInvoker() as invoker:
            return await invoker(tooldeps.Call(tool, {"draft_id": "r-1"}))

    assert asyncio.run(go()).obstacle == obstacle


@pytest.mark.parametrize(
    ("reply", "status", "message"),
    [
        ((200, {"successful": False, "error": "no such draft"}), "failed", "no such draft"),
        ((401, {"error": {"message": f"bad key {KEY}"}}), "error", "HTTP 401"),
        ((502, {"error": {"message": "provider down"}}), "human", "provider down"),
        ((200, {}), "human", "nothing of success"),
    ],
)
def test_a_composio_write_is_never_retried(composio, tmp_path, reply, status, message):
    composio.reply = reply
    graph = tooldeps.load_graph(tmp_path / "output")

    async def go():
        async with tooldeps.ComposioInvoker() as invoker:
            runner = tooldeps.Runner(graph, invoker, yes=True)
            return await runner.run(plan_of(step("MAIL_DELETE_DRAFT", draft_id="r-1")))

    run = asyncio.run(go())
    assert (run.status, len(composio.seen)) == (status, 1)
    assert message in run.steps["MAIL_DELETE_DRAFT"].message
    assert KEY not in (tooldeps.Runs().folder / f"{run.id}.jsonl").read_text()


def test_without_a_composio_key_nothing_starts(cli, composio):
    result = cli("run", "--tool", "MAIL_DELETE_DRAFT", env={"COMPOSIO_API_KEY": ""})
    assert (result.returncode, composio.seen, tooldeps.Runs().ids()) == (2, [], [])
    assert "COMPOSIO_API_KEY is not set" in result.stderr
