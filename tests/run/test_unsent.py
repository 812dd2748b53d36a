"""Only a write that may have arrived is put to the person, and a failure keeps its reason."""

import asyncio
import json
import os
import shlex
import subprocess
import sys

import httpx
import pytest

import tooldeps
from support.http_server import http_server
from support.runs import Bench, found, plan_of, step
from tooldeps import Call, McpInvoker, Runner, Runs, Tool
from tooldeps.results.unwrap import unwrap

SERVER = """
import json, os, sys

def send(**message):
    print(json.dumps({"jsonrpc": "2.0", "id": request["id"], **message}), flush=True)

for request in map(json.loads, sys.stdin):
    match request.get("method"), request.get("params", {}).get("name"):
        case "initialize", _:
            info = {"serverInfo": {"name": "bin", "version": "1"}, "capabilities": {"tools": {}}}
            send(result={"protocolVersion": "2025-06-18", **info})
        case "tools/call", "list_rows":
            send(result={"content": [{"type": "text", "text": "[1, 2, 3, 4, 5]"}]})
        case "tools/call", "get_settings":
            text = json.dumps([os.environ["BIN_TOKEN"], os.environ["BIN_KEY"]])
            send(result={"content": [{"type": "text", "text": text}]})
        case "tools/call", "get_broken":
            send(error={"code": -32603, "message": "Internal", "data": {"detail": "no index"}})
        case "tools/call", _:
            if sys.argv[1] == "after":
                send(result={"content": []})
            sys.exit("Error: the disk is full")
        case _ if "id" in request:
            send(error={"code": -32601, "message": "unknown method"})
"""
FAN_OUT = step("list_rows"), step("drop", row=found("list_rows", "$[*]", many="each"))


def list_rows():
    return [1, 2, 3, 4, 5]


def drop(row: int):
    return row


def get_broken():
    pass


def get_settings():
    pass


def on_server(tmp_path, dies, *steps):
    (tmp_path / "bin.py").write_text(SERVER)
    command = shlex.join([sys.executable, str(tmp_path / "bin.py"), dies])
    source = f"mcp:bin=BIN_TOKEN=not-a-real-token BIN_KEY=WIDGETS {command}"

    async def go():
        async with McpInvoker(source) as server:

            async def invoke(call):
                tool = Tool(call.tool.slug, call.tool.slug, "bin", source="mcp", input_schema={})
                return await server(Call(tool, call.arguments, writes=call.writes))

            graph = Bench(list_rows, drop, get_broken, get_settings).graph
            return await Runner(graph, invoke, yes=True).run(plan_of(*steps))

    return asyncio.run(go())


@pytest.mark.parametrize(("dies", "questions"), [("during", 1), ("after", 0)])
def test_a_server_that_dies_at_one_write_leaves_the_others_unsent(tmp_path, dies, questions):
    run = on_server(tmp_path, dies, *FAN_OUT)
    assert len(run.questions) == questions
    unsent = "not sent: the server has stopped. It said: Error: the disk is full"
    assert [call.outcome.message for call in run.steps["drop"].calls].count(unsent) == 4


def test_the_data_of_a_protocol_error_is_its_reason(tmp_path):
    run = on_server(tmp_path, "never", step("get_broken"))
    assert run.steps["get_broken"].message.endswith("Internal: no index")


def test_a_servers_credential_is_hidden_in_its_result_and_its_project_is_not(tmp_path):
    run = on_server(tmp_path, "never", step("get_settings"))
    assert run.results["get_settings"] == ["***", "WIDGETS"]


def test_a_server_over_http_that_refuses_or_is_gone_got_no_write():
    def answer(request):
        message = json.loads(request.body or "{}")
        if message.get("method") == "tools/call":
            return message["params"]["arguments"]["status"], {}
        if "id" not in message:
            return 202 if message else 405, b""
        info = {"serverInfo": {"name": "bin", "version": "1"}, "capabilities": {"tools": {}}}
        reply = {"result": {"protocolVersion": "2025-06-18", **info}}
        if message["method"] != "initialize":
            reply = {"error": {"code": -32601, "message": "unknown method"}}
        return 200, {"jsonrpc": "2.0", "id": message["id"], **reply}

    async def go(server):
        tool = Tool("drop", "drop", "bin", source="mcp", input_schema={})
        async with McpInvoker(f"mcp:bin={server.url}") as invoker:
            outcomes = [await invoker(Call(tool, {"status": n})) for n in (401, 429)]
            server.shutdown()
            server.server_close()
            return [*outcomes, await invoker(Call(tool, {}))]

    with http_server(answer) as server:
        outcomes = asyncio.run(go(server))
    assert [each.obstacle for each in outcomes] == ["credentials", "rate_limit", "unreachable"]
    assert not any(each.uncertain for each in outcomes)


@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        ({"content": [{"type": "resource", "resource": {"uri": "x:", "text": "full"}}]}, "full"),
        ({"content": [{"type": "resource_link", "uri": "log:7", "name": "log"}]}, "log:7"),
        ({"content": ["Failed"], "structuredContent": {"error": "full"}}, "Failed: full"),
        ({"content": ["It is full"], "structuredContent": {"error": "full"}}, "It is full"),
    ],
)
def test_a_tools_reason_is_found_wherever_it_is(reply, reason):
    assert unwrap({"isError": True, **reply}).failure == reason


def test_a_run_that_stops_just_before_its_writes_asks_about_none():
    def watch(_, event):
        if event.event == "calling" and event.step == "drop":
            raise BrokenPipeError

    bench = Bench(list_rows, drop, yes=True)
    with pytest.raises(BrokenPipeError):
        asyncio.run(bench.runner(observer=watch).run(plan_of(*FAN_OUT), run_id="r"))
    assert bench.resume(Runs().load("r")).status == "success"
    assert sorted(call["row"] for call in bench.calls_of("drop")) == list_rows()


def test_a_closed_pipe_for_progress_stops_nothing(tmp_path):
    (tmp_path / "heap.py").write_text("def list_rows(): return [1, 2]\ndef drop(row): print(row)\n")
    plan_of(*FAN_OUT).save(tmp_path / "plan.json")
    reading, writing = os.pipe()
    os.close(reading)
    command = [sys.executable, "-m", "tooldeps", "run", "plan.json", "--source", "python:heap"]
    with os.fdopen(writing, "w") as closed:
        done = subprocess.run([*command, "-y"], cwd=tmp_path, stdout=subprocess.PIPE, stderr=closed)
    assert done.returncode == 0, done.stdout


@pytest.mark.parametrize(
    ("error", "status"),
    [
        (httpx.ConnectError("refused"), "error"),
        (ConnectionRefusedError(), "error"),
        (httpx.ReadTimeout("late"), "human"),
        (ConnectionResetError(), "human"),
    ],
    ids=repr,
)
def test_a_function_that_could_not_connect_sent_nothing(error, status):
    def send():
        raise error

    runner = Runner(Bench(send).graph, tooldeps.PythonInvoker(send), yes=True)
    assert asyncio.run(runner.run(plan_of(step("send")))).status == status
