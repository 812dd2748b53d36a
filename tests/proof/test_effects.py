"""Does it write? The graph, runs and `observe` give one answer, and a read takes evidence."""

import json

import pytest

import tooldeps
from support.catalogs import save, tool
from support.http_server import http_server

READ_ONLY = {"annotations": {"readOnlyHint": True}}


def reads(record):
    return tooldeps.build([record]).node(record["name"]).read_only


@pytest.mark.parametrize("hint", [{}, READ_ONLY], ids=["", "hinted"])
@pytest.mark.parametrize(
    "text",
    [
        "Gets a message and marks it as read.",
        "Get a message and mark it as read",
        "Gets a message, marking it as read.",
        "Gets a message. The message is marked as read.",
        "Gets a message. It will be removed from the queue.",
        "Gets a message. Fetching a message marks it as seen.",
        "Gets a message. Note that this also clears the unread flag.",
        "Gets a message (side effect: the unread count drops).",
        "Gets a message. Once fetched, messages are deleted.",
        "Gets a message that is new and frobs it.",
        "Gets a message; this call increments its view count.",
        "Gets a message. Its state is set to seen after it is retrieved.",
        "Gets a message; marks unread items as read.",
        "Gets a message. Use with care, as it deletes the thread.",
        "Gets a message. Does not return attachments and marks the thread as read.",
        "Gets a message. This empties the buffer.",
        "Gets a message. Clears badge count.",
        "Gets a message. Each call frobs a number.",
        "Gets a message. It can only be viewed once.",
        "Gets a message. Once retrieved, it is gone.",
        "Gets a message. This results in its removal.",
        "Gets a message. If none exists, a new one is created.",
        "Ruft die Nachricht ab und löscht sie.",
    ],
)
def test_text_that_says_more_counts_in_any_form(text, hint):
    assert not reads(tool("get_message", "id", description=text) | hint)


@pytest.mark.parametrize(
    "text",
    [
        "Gets a message without marking it as read.",
        "Gets a message. It does not delete the message, and has no side effects.",
        "Gets the messages that are marked as spam.",
        "Gets a message. Use it before you delete the thread.",
        "Gets the messages and sorts them by date. The limit is set to ten.",
        "Gets a message with its flags and changes.",
        "Use this before you close or delete a thread.",
        "Sends a request to the server and returns the message.",
        "Gets a message. Once fetched, pass its id to get_thread.",
        "Gets a message. Changes made today come first.",
    ],
)
def test_a_write_that_is_only_mentioned_does_not(text):
    assert reads(tool("get_message", "id", description=text))


@pytest.mark.parametrize(
    "record",
    [
        tool("frobnicate"),
        tool("list_mail", mark_as_read={"type": "boolean"}),
        tool("get_mail", mark_read={"type": "string"}),
        tool("get_jobs", remove={"type": "boolean"}),
        tool("get_inbox", peek={"type": "boolean", "description": "If false, marks it as read."}),
        tool("get_cache", action={"type": "string", "enum": ["purge"]}),
        tool("get_and_reset_counter"),
        tool("delete_log") | READ_ONLY,
        tool("verify_domain", description="Verify a domain."),
    ],
    ids=lambda record: record["name"],
)
def test_what_is_not_shown_to_read_writes(record):
    assert not reads(record)


def test_a_tag_outweighs_a_verb():
    record = {"slug": "CI_CHECK_SUITE", "toolkit": {"slug": "ci"}, "tags": ["updateHint"]}
    graph = tooldeps.build([record | {"inputParameters": {"type": "object", "properties": {}}}])
    assert not graph.node("CI_CHECK_SUITE").read_only


@pytest.mark.parametrize("verb", ["list", "get", "search", "download", "load", "delete", "send"])
def test_an_operation_and_a_tool_of_one_verb_agree(verb):
    selector = {"type": "string", "enum": [verb, "create", "update"]}
    graph = tooldeps.build([tool(f"{verb}_report"), tool("manage_reports", action=selector)])
    as_operation = graph.node("manage_reports").reads({"action": verb})
    assert as_operation == graph.node(f"{verb}_report").read_only


def test_observe_calls_what_the_graph_takes_for_a_read_and_nothing_else(cli, tmp_path):
    get = {"responses": {"200": {"description": "ok"}}}
    key = [{"name": "note_id", "in": "path", "required": True, "schema": {"type": "string"}}]
    ends = ["trash", "close", "publish", "toggle", "lock", "duplicate", "upvote", "history"]
    paths = {f"/notes/{{note_id}}/{end}": {"get": get | {"parameters": key}} for end in ends}
    spec = {"openapi": "3.0.0", "info": {"title": "n", "version": "1"}}
    source = tmp_path / "api.json"
    source.write_text(json.dumps(spec | {"paths": paths | {"/notes": {"get": get}}}))
    with http_server(lambda _: (200, [{"id": "nt_55123a"}])) as server:
        cli("observe", source, "--live", "--base-url", server.url)
    called = {each.target.rpartition("/")[2] for each in server.seen}
    read = [n.operation for n in tooldeps.build(source).nodes.values() if n.read_only]
    assert called == {each.rpartition("/")[2] for each in read} == {"notes", "history"}


@pytest.mark.parametrize(
    ("path", "summary", "is_read"),
    [
        ("/deploy", "Deploy to production", False),
        ("/seed", "Seed the database", False),
        ("/door/unlock", "", False),
        ("/emptyTrash", "", False),
        ("/close/{id}", "", False),
        ("/note/del/{id}", "", False),
        ("/api/chat.postMessage", "", False),
        ("/notes/{id}/frobnicate", "", False),
        ("/api.php?action=purge", "", False),
        ("/health", "", True),
        ("/post/{id}", "", True),
        ("/deploy-keys/{id}", "", True),
        ("/forecast", "Forecast for a city", True),
        ("/archive/{id}", "Show an archive", True),
    ],
)
def test_a_get_reads_if_its_text_says_so_or_its_path_names_a_thing(
    path, summary, is_read, tmp_path
):
    key = [{"name": "id", "in": "path", "required": True, "schema": {"type": "string"}}]
    get = {"summary": summary, "parameters": key * ("{" in path), "responses": {}}
    spec = {"openapi": "3.0.0", "info": {"title": "n", "version": "1"}}
    source = tmp_path / "api.json"
    source.write_text(json.dumps(spec | {"paths": {path: {"get": get}}}))
    assert [node.read_only for node in tooldeps.build(source).nodes.values()] == [is_read]


def test_a_rule_corrects_an_effect_or_that_of_one_operation(tmp_path):
    selector = {"type": "string", "enum": ["list", "peek", "delete"]}
    tools = [tool("frobnicate"), tool("get_mail"), tool("manage_mail", action=selector)]
    rules = tmp_path / "rules.yaml"
    rules.write_text(
        "version: 1\neffects:\n- {tool: frobnicate, effect: read}\n"
        "- {tool: get_*, effect: write}\n"
        "- {tool: manage_mail, when: {action: peek}, effect: read}\n"
    )
    tooldeps.build(save(tmp_path / "t.json", tools), rules=rules, out=tmp_path / "out")
    graph = tooldeps.load_graph(tmp_path / "out")
    assert [slug for slug, node in graph.nodes.items() if node.read_only] == ["frobnicate"]
    mail = graph.node("manage_mail")
    assert [mail.reads({"action": each}) for each in selector["enum"]] == [True, True, False]
    assert tooldeps.why(graph, "manage_mail", "action")
