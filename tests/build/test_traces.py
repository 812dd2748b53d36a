import json
import re
import tempfile
from pathlib import Path

import jsonpath_rfc9535
import pytest
from hypothesis import given
from hypothesis import strategies as st

import tooldeps
from support.catalogs import DESK, save, save_lines, tool
from tooldeps.errors import TooldepsError
from tooldeps.evidence.traces import match_traces
from tooldeps.sources import parse_catalog

EXTRA = [
    tool("scan"),
    tool("look", "ref"),
    tool("act", "handle", where={"type": "object"}, mode={"enum": ["plan-2031"]}, page={}),
]
TOOLS = parse_catalog([*DESK, *EXTRA], "desk").tools
ID = "zq81x7740"
TERMS = ["oauth2", "SHA256", "16rem", "gpt4o", "16GiB", "ACTIVE"]


def call(name, arguments=None, result=None, **more):
    return {"tool": name, "arguments": arguments or {}, "result": result, **more}


def observed(*calls):
    with tempfile.TemporaryDirectory() as folder:
        return match_traces([save_lines(Path(folder) / "calls.jsonl", calls)], TOOLS).evidence


def links(*calls):
    return [(each.producer, each.consumer, each.input) for each in observed(*calls)]


@pytest.mark.parametrize(
    ("result", "path", "many"),
    [
        ({"data": {"rows": [{"ref": "other"}, {"ref": ID}]}}, "$.data.rows[*].ref", True),
        ({"id": ID, "wombat": 1}, "$.id", False),
        ({"count": 1, "data": 1, "handle": ID}, "$.handle", False),
        ([ID], "$[*]", True),
        (ID, "$", False),
        ({"item-id": ID}, "$['item-id']", False),
    ],
)
def test_the_path_selects_the_value(result, path, many):
    (evidence,) = observed(call("scan", result=result), call("act", {"handle": ID}))
    assert (evidence.match_type, evidence.output_path, evidence.many) == ("trace", path, many)
    assert ID in jsonpath_rfc9535.find(path, result).values()


@pytest.mark.parametrize(
    ("result", "path"),
    [
        (json.dumps({"id": ID}), "$.id"),
        ({"content": [{"type": "text", "text": json.dumps({"id": ID})}]}, "$.id"),
        ({"content": [], "structuredContent": {"id": ID}, "isError": False}, "$.id"),
        ({"content": [{"type": "text", "text": f"Made {ID}."}]}, None),
        ({"content": [{"type": "text", "text": json.dumps({"id": ID})}] * 2}, "$[*].id"),
        ({"content": [{"type": "text", "text": f"Made {ID}."}] * 2}, None),
        ({"content": [{"type": "resource", "resource": {"text": json.dumps([ID])}}]}, "$[*]"),
        ({"id": ID, "status": "error"}, "$.id"),
        ({ID: {"name": "x"}}, None),
    ],
)
def test_results_are_read_as_sdks_log_them(result, path):
    (evidence,) = observed(call("scan", result=result), call("act", json.dumps({"handle": ID})))
    assert evidence.output_path == path


def test_a_nested_argument_gets_an_input_path():
    (evidence,) = observed(call("scan", result=[ID]), call("act", {"where": {"ids": [ID]}}))
    assert (evidence.input, evidence.input_path) == ("where", "$.where.ids[*]")


@pytest.mark.parametrize(
    "value",
    [
        True,
        None,
        1,
        200,
        100000,
        0.5,
        "",
        "open",
        "en-US",
        "application/json",
        "2031-04-05",
        *TERMS,
    ],
)
def test_a_common_value_proves_nothing(value):
    assert links(call("scan", result={"x": value}), call("act", {"handle": value})) == []


def test_a_small_number_counts_where_the_names_agree():
    tickets = call("list_tickets", result={"total": 7, "items": [{"id": 7, "tags": [{"id": 7}]}]})
    (evidence,) = observed(tickets, call("close_ticket", {"ticket_id": "7"}))
    assert (evidence.output_path, evidence.confidence) == ("$.items[*].id", 0.8)
    assert links(tickets, call("delete_ticket_note", {"note_id": 7})) == []
    assert links(tickets, call("act", {"page": 7})) == []


def test_an_echo_is_no_producer():
    steps = [call("look", {"ref": ID}, {"id": ID}), call("act", {"handle": ID})]
    assert links(*steps) == []
    assert links(call("scan", result=[ID]), *steps) == [
        ("scan", "act", "handle"),
        ("scan", "look", "ref"),
    ]


def test_a_value_that_was_known_beforehand_proves_nothing():
    assert (
        links(call("look", {"ref": ID}), call("scan", result=[ID]), call("act", {"handle": ID}))
        == []
    )


def test_conversations_are_kept_apart_even_when_interleaved():
    assert links(
        call("scan", result=[ID], conversation="a"),
        call("act", {"handle": ID}, conversation="b"),
        call("look", {"ref": ID}, conversation="a"),
    ) == [("scan", "look", "ref")]


def test_failed_calls_choices_and_undeclared_inputs_are_ignored():
    scan = call("scan", result=[ID, "plan-2031"])
    assert links(scan, call("act", {"handle": ID}, {"successful": False})) == []
    assert links(scan, call("act", {"handle": ID}, error="not found")) == []
    assert links(scan, call("act", {"handle": ID}, "Error: no such handle")) == []
    assert links(scan, call("act", {"mode": "plan-2031", "undeclared": ID})) == []


@pytest.mark.parametrize(
    "result",
    [
        {"data": {"zelda": {"id": ID}}},
        {"data": {"zelda": ID, "quentin": "x"}},
        {"data": {"zelda@example.com": {"id": ID}}},
        {"total": 1, "zelda": {"name": "zelda", "id": ID}},
        {"data": {"zelda_48213": [ID]}},
        {"data": {"ticket42": [ID]}},
    ],
)
def test_keys_that_are_data_stay_out_of_paths(result):
    (evidence,) = observed(call("scan", result=result), call("act", {"handle": ID}))
    assert not re.search("zelda|42", repr(evidence))
    assert ID in jsonpath_rfc9535.find(evidence.output_path, result).values()


json_values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text() | st.just(ID),
    lambda inner: st.lists(inner) | st.dictionaries(st.text() | st.just("content"), inner),
    max_leaves=12,
)


@given(json_values, json_values)
def test_any_value_gives_valid_paths_and_stores_nothing(result, argument):
    for evidence in observed(call("scan", result=result), call("act", {"handle": [argument, ID]})):
        assert ID not in repr(evidence)
        jsonpath_rfc9535.compile(evidence.output_path or "$")


def report_of(tmp_path, text):
    (tmp_path / "calls.jsonl").write_text(text)
    return match_traces([tmp_path / "calls.jsonl"], TOOLS)


@pytest.mark.parametrize("at", [0, 1, 2])
@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (json.dumps({"name": "scan"}), "not a recorded call"),
        (json.dumps(call("scan", [1])), "`arguments` is not"),
        ('{"tool": "scan", "res', "not valid JSON"),
        ("INFO started", "not valid JSON"),
    ],
)
def test_a_bad_line_is_named_and_set_aside(tmp_path, line, cause, at):
    lines = [json.dumps(call("scan", result=[ID])), json.dumps(call("act", {"handle": ID}))]
    lines.insert(at, line)
    report = report_of(tmp_path, "\n".join(lines))
    (warning,) = report.warnings
    assert re.search(f"calls.jsonl: line {at + 1}: .*{cause}", warning)
    assert (report.calls, len(report.evidence)) == (2, 1)


def test_a_later_version_and_a_file_of_only_bad_lines_are_refused():
    with pytest.raises(TooldepsError, match=r"calls.jsonl: line 2: .*Upgrade"):
        observed(call("scan"), call("scan", traceVersion=2))
    with pytest.raises(TooldepsError, match=r"calls.jsonl: line 1: not a recorded call"):
        observed({"name": "scan"})


@pytest.mark.parametrize("code", ["R7TTWB", "a3f9c", "8JX2M", "HATXY7"])
def test_a_short_code_teaches_an_edge_even_from_prose(code):
    for result in ({"trips": [code]}, f"You hold booking {code}."):
        assert links(call("scan", result=result), call("act", {"handle": code}))


def passing(*values):
    steps = ([call("scan", result={"rows": [v]}), call("act", {"handle": v})] for v in values)
    return [each for pair in steps for each in pair]


def test_plain_names_count_once_several_took_one_route():
    (evidence,) = observed(*passing("general", "random", "QKMZTX"))
    assert (evidence.output_path, evidence.confidence) == ("$.rows[*]", 0.7)
    assert links(*passing("general", "random", "general")) == []
    assert links(*passing(1, 2, 3, 100, 200, 300, 2029, 2030, 2031)) == []
    typed = [call("act", {"handle": name}) for name in ("sales", "legal", "press")]
    assert links(*passing("general", "random", "lobby"), *typed) == []


def chat(*turns, said="Go"):
    """Each turn is a list of calls that the model made at once."""
    messages = [{"role": "user", "content": said}]
    for turn in turns:
        made = [{"id": c["tool"], "name": c["tool"], "args": c["arguments"]} for c in turn]
        messages.append({"role": "assistant", "tool_calls": made})
        messages += [
            {"role": "tool", "tool_call_id": c["tool"], "content": json.dumps(c["result"])}
            for c in turn
        ]
    return {"messages": messages}


def test_messages_teach_only_what_the_model_had_seen_and_the_user_had_not_said():
    scan, act = call("scan", result=[ID]), call("act", {"handle": ID})
    assert links(chat([scan], [act])) == [("scan", "act", "handle")]
    assert links(chat([scan, act])) == []
    assert links(chat([scan], [act], said=f"Act on {ID}, please")) == []
    assert links(chat([scan]), chat([act])) == []


def test_a_link_names_the_operation_that_yielded_the_value(tmp_path):
    jobs = tool("manage_jobs", "action", ref={"type": "string"})
    jobs["inputSchema"]["properties"]["action"] = {"enum": ["list", "create", "delete"]}
    calls = [
        call("manage_jobs", {"action": "list"}, [ID]),
        call("act", {"handle": ID}),
        call("manage_jobs", {"action": "delete", "ref": ID}),
    ]
    traces = save_lines(tmp_path / "calls.jsonl", calls)
    graph = tooldeps.build(save(tmp_path / "desk.json", [jobs, *EXTRA]), traces=traces)
    for consumer, name in (("act", "handle"), ("manage_jobs", "ref")):
        (link,) = (each for each in graph.links_into(consumer, name) if each.match_type == "trace")
        assert (link.producer, link.with_arguments) == ("manage_jobs", {"action": "list"})


def test_the_build_adds_and_confirms_edges_and_stores_no_value(cli, tmp_path):
    calls = [
        call("scan", result={"rows": [{"ref": ID}]}),
        call("act", {"handle": ID}),
        call("list_tickets", result={"tickets": [{"id": "tk_90417"}]}),
        call("close_ticket", {"ticket_id": "tk_90417"}),
        call("stranger"),
    ]
    save(tmp_path / "desk.json", [*DESK, *EXTRA])
    result = cli("build", "desk.json", "--traces", save_lines(tmp_path / "calls.jsonl", calls))
    assert "5 calls, 2 links observed" in result.stdout
    assert "stranger" in result.stderr
    edges = json.loads((tmp_path / "output/graph.json").read_text())["edges"]
    params = {(edge["from"], edge["to"]): edge["params"][0] for edge in edges}
    assert params["scan", "act"]["outputPath"] == "$.rows[*].ref"
    confirmed = params["list_tickets", "close_ticket"]
    assert (confirmed["matchType"], confirmed["outputPath"]) == ("trace", "$.tickets[*].id")
    assert confirmed["support"]
    stored = "".join(path.read_text() for path in (tmp_path / "output").iterdir())
    assert ID not in stored
    assert "90417" not in stored
