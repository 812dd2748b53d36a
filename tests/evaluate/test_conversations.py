import json

import pytest

from support.catalogs import save, save_lines, tool

TOOLS = [
    tool("list_tickets"),
    tool("close_ticket", "ticket_id"),
    tool("whoami"),
    tool("refund", "locator"),
]


def talk(said, *calls):
    messages = [{"role": "user", "content": said}]
    for number, (name, arguments, result) in enumerate(calls):
        call = {"id": str(number), "function": {"name": name, "arguments": json.dumps(arguments)}}
        messages.append({"role": "assistant", "tool_calls": [call]})
        messages.append(
            {"role": "tool", "tool_call_id": str(number), "content": json.dumps(result)}
        )
    return {"id": said, "messages": messages}


def closing(ticket, result="done"):
    return "close_ticket", {"ticket_id": ticket}, result


LISTING = ("list_tickets", {}, {"tickets": [{"id": "tk_90417"}]})
TALKS = [
    talk("found", LISTING, closing("tk_90417")),
    talk("again", LISTING, closing("tk_90417"), ("weather", {}, "fine")),
    talk("Close tk_55120", closing("tk_55120")),
    talk("missed", ("whoami", {}, "Trips: blue-heron"), ("refund", {"locator": "blue-heron"}, {})),
    talk("invented", closing("tk_31337", "Error: no such ticket")),
]


@pytest.fixture
def scored(cli, tmp_path):
    cli("build", save(tmp_path / "desk.json", TOOLS))
    return lambda talks, *options: cli("eval", save_lines(tmp_path / "t.jsonl", talks), *options)


def test_flows_and_verdicts_are_counted(scored):
    report = json.loads(scored(TALKS, "--json").stdout)
    flows = [(f["input"], f["count"], f["producers"], f["found"]) for f in report["flows"]]
    assert flows == [("ticket_id", 2, ["list_tickets"], True), ("locator", 1, ["whoami"], False)]
    assert report["recall"]["all"] == {"inputs": 2, "found": 1, "baseline": 1}
    assert report["recall"]["ids"] == {"inputs": 1, "found": 1, "baseline": 1}
    guard = report["guard"]
    assert guard["accepted"] == {"calls": 7, "blocked": 0, "warned": 0, "baseline": 0}
    assert guard["failed"] == {"calls": 1, "blocked": 1, "warned": 0, "baseline": 1}
    assert guard["mistyped"] == {"calls": 2, "blocked": 2, "warned": 0, "baseline": 2}
    assert (report["calls"], report["absentTools"]) == (9, ["weather"])


def test_the_text_lists_misses_and_objections_but_no_value(scored):
    result = scored(
        [
            *TALKS,
            talk("lucky", closing("tk_77301")),
            {"stray": 1},
            talk("more", LISTING, closing("tk_90417")),
        ]
    )
    assert "refund [locator] came from whoami; linked to nothing" in result.stdout
    assert "block close_ticket: ungrounded ticket_id (first in lucky)" in result.stdout
    assert "tk_" not in result.stdout
    assert "t.jsonl: line 7" in result.stderr


def test_an_echo_or_a_result_that_came_too_late_is_no_flow(scored):
    echo = talk("echo", closing("tk_1234", {"id": "tk_1234"}), LISTING, closing("tk_1234"))
    parallel = talk("parallel", LISTING, closing("tk_90417"))
    messages = parallel["messages"]
    messages[2], messages[3] = messages[3], messages[2]
    assert json.loads(scored([echo, parallel], "--json").stdout)["flows"] == []


def test_a_log_of_calls_is_not_taken_for_labels(scored):
    keys = ("tool", "arguments", "result")
    result = scored([dict(zip(keys, call, strict=True)) for call in (LISTING, closing("tk_90417"))])
    assert "with 2 calls" in result.stdout
    assert "none of the user's words" in result.stderr


@pytest.mark.parametrize(
    ("talks", "options", "cause"),
    [
        (TALKS, ["--min-f1", "90"], "--min-f1 needs labels"),
        ([talk("other", ("weather", {}, "fine"))], [], "no tool of this graph: weather"),
        ([{"request": "hello"}], [], "neither an input label"),
    ],
)
def test_what_cannot_be_scored_is_refused(scored, talks, options, cause):
    result = scored(talks, *options)
    assert (result.returncode, cause in result.stderr) == (2, True)
