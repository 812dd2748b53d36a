"""Did it fail, and what does it vouch for? Traces, runs and the guard give one answer."""

import json

import pytest

import tooldeps
from support.catalogs import save, save_lines, tool
from support.runs import Bench, step

ID = "tk_9001x7"
IDS = {"type": "array", "items": {"type": "string"}}
TOOLS = [
    tool("list_tickets"),
    tool("list_orders"),
    tool("get_ticket", "ticket_id"),
    tool("search_notes", "query", ticket_id={"type": "string"}),
    tool("get_tickets", ticket_ids=IDS),
    tool("delete_ticket", "ticket_id"),
    tool("delete_order", "order_id"),
    tool("delete_mail", message_ids=IDS, folder={"type": "string"}),
    tool("update_ticket", "ticket_id", assignee_id={"type": "string"}, label_ids=IDS),
    tool("delete_alerts", "ticket_id", alert_ids=IDS),
    tool("update_alerts", "ticket_id", alert_ids=IDS),
    tool("update_rows", where={"type": "string"}),
    tool("close_tickets", items={"type": "array", "items": tool("", "ticket_id")["inputSchema"]}),
    tool("create_alert", "title", ticket_id={"type": "string"}),
]
GRAPH = tooldeps.build(TOOLS)
REFUSALS = [
    "Error: bad ticket",
    f"Ticket {ID} does not exist.",
    {"detail": "Ticket not found"},
    {"message": "Bad credentials"},
    "Request failed with status code 404",
]


def passes_after(reply, tool="get_ticket", arguments=None):
    guard = tooldeps.Guard(GRAPH, sees_user=False)
    guard.add_result(tool, arguments or {"ticket_id": ID}, reply)
    return guard.check("delete_ticket", {"ticket_id": ID}).allowed


@pytest.mark.parametrize("reply", REFUSALS, ids=str)
def test_a_refusal_is_one_to_the_guard_to_traces_and_to_runs(reply, tmp_path):
    def get_note():
        return reply

    def send_note():
        return reply

    calls = [
        {"tool": "list_orders", "arguments": {}, "result": {"ref": ID}},
        {"tool": "get_ticket", "arguments": {"ticket_id": ID}, "result": reply},
    ]
    graph = tooldeps.build(TOOLS, traces=save_lines(tmp_path / "calls.jsonl", calls))
    assert "trace" not in {link.match_type for link in graph.links}
    assert not passes_after(reply)
    assert Bench(get_note).run(step("get_note")).status == "failed"
    (question,) = Bench(send_note, yes=True).run(step("send_note")).questions
    assert question.kind == "uncertain"


@pytest.mark.parametrize(
    "reply",
    [
        {"errcode": 40001, "errmsg": "token expired"},
        {"Success": False, "Message": "Locked"},
        {"status": "REQUEST_DENIED"},
        {"code": 99991, "msg": "quota"},
        {"jsonrpc": "2.0", "id": 1, "error": {"code": -32000, "message": "locked"}},
        {"data": {"noteSend": {"note": None, "userErrors": [{"message": "locked"}]}}},
        [{"id": None, "success": False}],
        {"id": ID, "deleted": False},
        "Cannot send: the note is locked.",
        "Error: request failed\n  at a\n  at b\n  at c",
    ],
    ids=str,
)
def test_a_complaint_in_any_shape_is_no_success_and_no_evidence(reply):
    def send_note():
        return reply

    assert not passes_after(reply)
    assert Bench(send_note, yes=True).run(step("send_note")).status in ("human", "failed")


@pytest.mark.parametrize(
    ("reply", "status"),
    [
        ("You do not have permission to send notes.", "human"),
        ("<!DOCTYPE html><title>Sign in</title>", "human"),
        (False, "human"),
        ({"id": "pay_7", "amount": 5, "status": "failed"}, "human"),
        ("Invalidated the draft", "success"),
        ("Blocked sender 7", "success"),
        ("Note sent. 0 errors.", "success"),
        ({"error": {"code": 0, "message": "success"}, "data": {"n": 1}}, "success"),
        ({"id": "nt_7", "title": "Page not found", "deleted": False}, "success"),
        ({"name": "job-7", "status": "failed"}, "success"),
    ],
    ids=str,
)
def test_a_write_succeeds_unless_its_reply_leaves_that_open(reply, status):
    def send_note():
        return reply

    assert Bench(send_note, yes=True).run(step("send_note")).status == status


def test_a_reply_that_quotes_the_call_is_no_refusal():
    def create_note(title):
        return f"Created '{title}'"

    run = Bench(create_note, yes=True).run(step("create_note", title="Page not found"))
    assert run.status == "success"


@pytest.mark.parametrize(
    "reply",
    [
        {"notes": []},
        {"object": "list", "data": [], "has_more": False, "url": f"/v1/tickets/{ID}/notes"},
        {"ticket_id": ID, "region": "eu", "notes": [], "took": 3, "request_id": "rq_77ab12"},
        {"id": ID},
        {"id": ID, "found": False, "shard": "a"},
        {"detail": [{"loc": ["path", "id"], "msg": "bad", "type": "uuid", "input": ID}]},
        {"viesti": f"Lippua {ID} ei ole", "koodi": 404},
        {ID: None},
        {"id": ID, "fehler": "nicht gefunden"},
        {"id": ID, "status": "unknown"},
        {"id": ID, "status": "ok"},
        {"id": ID, "status": 200, "data": None},
        {"id": ID, "fetched_at": "2031-02-03T04:05:06Z"},
        {"id": ID, "date": "2031-02-03", "api_version": "2.1"},
        {"id": ID, "total": 0, "items": []},
        {"id": ID, "region": "eu", "results": []},
        {"id": ID, "state": "PENDING", "result": None, "progress": 0},
        {"id": ID, "type": "ticket", "name": "N/A", "owner": ""},
        {"ticketId": ID, "result": "NO_MATCH", "source": "desk"},
        f"Lippua {ID} ei ole",
        f"Ticket: {ID}\nNotes: none\nTotal: 0",
        f"id: {ID}\nregion: eu\nerror:not found",
        "No notes.",
    ],
    ids=str,
)
def test_an_echo_or_an_empty_read_vouches_for_nothing(reply):
    assert not passes_after(reply)


@pytest.mark.parametrize(
    "reply",
    [
        {"id": ID, "status": "open", "tags": []},
        {"id": ID, "status": "open", "items": []},
        {"id": ID, "createdAt": "2031-02-03T04:05:06Z"},
        {"id": ID, "total": 25},
        {"data": {"subject": "No such luck"}},
        {"notes": [{"id": 4, "text": "Called"}]},
        f"id: {ID}\nsubject: Lamp",
        f"id:{ID}\nsubject:Lamp",
        "Ticket:\nsubject: Lamp",
    ],
    ids=str,
)
def test_a_record_does(reply):
    assert passes_after(reply)


def test_records_of_something_else_do_not():
    other = {"id": "tk_1002z9", "subject": "Lamp"}
    assert not passes_after([other], "get_tickets", {"ticket_ids": [ID, other["id"]]})
    assert not passes_after([other], "search_notes", {"query": "lamp", "ticket_id": ID})
    page = {"id": ID, "total": 1, "results": [other]}
    assert not passes_after(page, "search_notes", {"query": "lamp", "ticket_id": ID})
    assert not passes_after({"asked": ID, "hits": [other]}, "search_notes", {"query": ID})
    page = {"ticket_id": ID, "region": "eu", "notes": [other]}
    assert not passes_after(page, "search_notes", {"query": "lamp", "ticket_id": ID})
    assert passes_after([other | {"id": ID}], "search_notes", {"query": ID})


@pytest.mark.parametrize("word", ["owner", "open", "lamp", "address1"])
def test_a_key_or_a_word_from_another_field_is_no_id(word):
    guard = tooldeps.Guard(GRAPH)
    record = {"id": ID, "owner": {"id": 4}, "state": "open", "text": "a lamp", "address1": "x"}
    guard.add_result("list_tickets", {}, [record])
    assert not guard.check("delete_ticket", {"ticket_id": word}).allowed


@pytest.mark.parametrize(
    ("said", "passes"),
    [
        ("Drop order 48213", True),
        ("Drop orders 7, 9 and 48213", True),
        ("Drop #48213", True),
        ("48213", True),
        ("Drop the order behind ZD-48213", False),
        ("Drop the order behind ZD48213", False),
        ("Drop the order behind ticket #48213", False),
        ("Drop the order behind invoice #48213", False),
        ("Drop order n\u00ba48213", True),
        ("Drop order 0048213.Thanks", True),
        ("I paid 48213, drop it", False),
    ],
)
def test_a_number_vouches_only_beside_its_own_entity(said, passes):
    guard = tooldeps.Guard(GRAPH)
    guard.add_user(said)
    assert guard.check("delete_order", {"order_id": "ORD-48213"}).allowed == passes


@pytest.mark.parametrize(
    ("name", "arguments", "passes"),
    [
        ("delete_mail", {"mesage_ids": [ID]}, False),
        ("delete_mail", {"which": [ID]}, False),
        ("delete_mail", {"message_ids": []}, False),
        ("delete_mail", {"message_ids": [ID]}, True),
        ("update_ticket", {"ticket_id": ID, "assigneeId": ID}, False),
        ("update_ticket", {"ticket_id": ID, "label_ids": [], "why": "tidy"}, True),
        ("update_ticket", {"label_ids": []}, False),
        ("delete_ticket", {"ticket_id": {}}, False),
        ("delete_ticket", {"ticket_id": False}, False),
        ("delete_ticket", {"ticket_id": {"$ne": 0}}, False),
        ("delete_alerts", {"ticket_id": ID, "alert_ids": []}, False),
        ("delete_alerts", {"ticket_id": ID, "alert_ids": "[]"}, False),
        ("delete_alerts", {"ticket_id": ID, "alert_ids": [""]}, False),
        ("delete_alerts", {"ticket_id": ID}, True),
        ("update_alerts", {"ticket_id": ID, "alert_ids": []}, False),
        ("update_alerts", {"ticket_id": ID, "items": [ID]}, False),
        ("update_rows", {"filter": "id = 1"}, False),
        ("close_tickets", {"items": [{"ticket_id": ""}]}, False),
        ("close_tickets", {"items": [{}]}, False),
        ("close_tickets", {"items": [{"ticket_id": ID}]}, True),
        ("create_alert", {"title": "Lamp", "priority": 1}, True),
    ],
)
def test_a_write_needs_its_target_even_where_schema_faults_only_warn(name, arguments, passes):
    guard = tooldeps.Guard(GRAPH, schema_faults="warn")
    guard.add_user(ID)
    assert guard.check(name, arguments).allowed == passes


def test_names_that_are_keys_reach_no_committed_file(cli, tmp_path):
    result = {"name": "x", "james": [{"id": "tk_55121b"}], "Falcon-Deal": {"ticket_id": ID}}
    result |= {"rows": [{"jane.roberts": 1}, {"jane.roberts": 2}], "acme": "tk_55129c"}
    calls = [
        {"tool": "list_orders", "arguments": {}, "result": result},
        {"tool": "get_ticket", "arguments": {"ticket_id": ID}, "result": {"id": ID}},
        {"tool": "get_ticket", "arguments": {"ticket_id": "tk_55129c"}, "result": {}},
    ]
    source = save(tmp_path / "desk.json", TOOLS)
    cli("observe", source, "--traces", save_lines(tmp_path / "calls.jsonl", calls))
    cli("build", source, "--observed", "observed.json", "--out", "out")
    files = [tmp_path / "observed.json", tmp_path / "out/graph.json"]
    text = json.dumps([each.read_text() for each in files])
    assert "$.*.ticket_id" in text
    assert [name for name in ("james", "Falcon", "jane", "acme") if name in text] == []


@pytest.mark.parametrize(
    ("name", "reply", "confidence"),
    [
        ("get_ticket", None, 0.8),
        ("get_ticket", {}, 0.8),
        ("get_ticket", {"id": ID, "title": "Printer"}, 0.98),
        ("delete_ticket", {}, 0.98),
    ],
)
def test_a_read_that_finds_nothing_confirms_no_traced_link(name, reply, confidence, tmp_path):
    calls = [
        {"tool": "list_orders", "arguments": {}, "result": {"ref": ID}},
        {"tool": name, "arguments": {"ticket_id": ID}, "result": reply},
    ]
    graph = tooldeps.build(TOOLS, traces=save_lines(tmp_path / "calls.jsonl", calls))
    assert [link.confidence for link in graph.links if link.match_type == "trace"] == [confidence]
