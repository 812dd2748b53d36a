import json

import pytest

from support.graphs import office
from tooldeps.graph.write import write_graph

REPLY = ("check", "reply_to_thread", '{"thread_id": "t-1", "body": "Yes"}')
GUESS = [{"role": "user", "content": "Reply"}, {"role": "assistant", "content": "I guess t-1"}]
LISTED = [*GUESS, {"tool": "list_threads", "result": [{"id": "t-1"}]}]


@pytest.fixture(autouse=True)
def built(tmp_path):
    write_graph(office(), tmp_path / "output")


def slugs(result):
    return [tool["slug"] for tool in json.loads(result.stdout)["tools"]]


def test_needs_draws_a_tree_with_reasons(cli):
    assert cli("needs", "delete_event").stdout.splitlines() == [
        "delete_event",
        "└─ event_id ← list_events: list_events yields it (heuristic, 0.90)",
        "   └─ calendar_id ← list_calendars: list_calendars yields it (heuristic, 0.90)",
        "",
        "Call in this order:",
        "  1. list_calendars",
        "  2. list_events",
        "  3. delete_event",
        "Lookups give every required value. If one finds several, ask the user which.",
    ]


def test_needs_as_json_takes_a_value_at_hand(cli):
    found = json.loads(cli("needs", "reply_to_thread", "--have", "threadId=t-1", "--json").stdout)
    assert ([step["tool"] for step in found["steps"]], found["ask"]) == (
        ["reply_to_thread"],
        ["body"],
    )


@pytest.mark.parametrize("command", ["needs", "expand"])
def test_a_typo_is_bad_input_with_a_suggestion(cli, command):
    result = cli(command, "delete_evnt")
    assert result.returncode == 2
    assert "Did you mean 'delete_event'" in result.stderr


def test_search_prints_json_alone_and_takes_unquoted_words(cli):
    result = cli("search", "write", "back", "to", "Jo", "-k", 2, "--no-model", "--json")
    assert (slugs(result), result.stderr) == (["reply_to_thread", "list_threads"], "")


@pytest.mark.parametrize("piped", ["delete_event\r\n\r\n", '["delete_event"]'])
def test_expand_reads_stdin_and_says_what_did_not_fit(cli, piped):
    lines = cli("expand", "-", "-k", 2, stdin=piped).stdout.splitlines()
    assert lines[:3] == [
        " 1. delete_event  writes",
        " 2. list_events   needed by delete_event",
        "Did not fit: list_calendars, needed by list_events",
    ]


def test_check_exits_1_on_an_invented_id(cli):
    result = cli(*REPLY, "--conversation", "-", stdin=json.dumps(GUESS))
    assert result.returncode == 1
    assert "Call list_threads first" in result.stdout


@pytest.mark.parametrize(
    "content",
    [
        json.dumps(LISTED, indent=1).encode("utf-16"),
        "\r\n".join(map(json.dumps, LISTED)).encode("utf-8-sig"),
        b"[10:42] Answer in t-1, please",
    ],
)
def test_check_reads_a_conversation_however_it_was_saved(cli, tmp_path, content):
    (tmp_path / "chat").write_bytes(content)
    result = cli(*REPLY, "--conversation", "chat", "--json")
    assert (result.returncode, json.loads(result.stdout)["status"]) == (0, "ok")


def test_check_reads_arguments_from_a_file_and_words_from_a_flag(cli, tmp_path):
    (tmp_path / "call.json").write_text(REPLY[2])
    assert "from the user" in cli(*REPLY[:2], "@call.json", "--said", "use t-1").stdout


def test_a_broken_conversation_is_refused_instead_of_read_as_the_users_words(cli, tmp_path):
    (tmp_path / "chat.json").write_text(json.dumps(GUESS)[:-3])
    result = cli(*REPLY, "--conversation", "chat.json")
    assert result.returncode == 2
    assert "chat.json: line 1: not valid JSON" in result.stderr


@pytest.mark.parametrize("command", ["needs x", "search x", "expand x", "check x", "serve"])
def test_a_missing_graph_says_what_to_run(cli, command):
    result = cli(*command.split(), "--graph", "absent")
    assert result.returncode == 2
    assert "tooldeps build" in result.stderr


def test_a_newer_graph_says_what_to_run(cli, tmp_path):
    (tmp_path / "output/graph.json").write_text('{"formatVersion": 99}')
    assert "Upgrade tooldeps" in cli("search", "mail").stderr
