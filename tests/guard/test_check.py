import dataclasses
import json
from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import BaseModel

from support.graphs import graph_of, source, user
from tooldeps import Graph, check
from tooldeps.graph.model import Ordering

ANY = {"description": "Any value."}
TOOLS = {
    "list_folders": {},
    "list_threads": {"folder_id": source("list_folders"), "query": user(required=False)},
    "get_thread": {"thread_id": source("list_threads", schema=ANY)},
    "create_label": {"name": user()},
    "search_people": {},
    "reply": {"thread_id": source("list_threads", schema=ANY), "body": user()},
    "archive": {"thread_id": source("list_threads", confidence=0.7)},
    "delete_label": {"label": source("create_label", resolution="tool_or_user")},
    "send": {"to": source("search_people", resolution="tool_or_user")},
    "get_job": {"job_id": source()},
}
GRAPH = graph_of(TOOLS)
INVENTED = "t-999"


def reply(thread_id, conversation):
    return check(GRAPH, "reply", {"thread_id": thread_id, "body": "Yes"}, conversation)


def origins(verdict):
    return {value.input: value.origin for value in verdict.values}


def openai_chat(tool, arguments, result):
    function = {"name": tool, "arguments": json.dumps(arguments)}
    return [
        {"role": "assistant", "content": None, "tool_calls": [{"id": "c1", "function": function}]},
        {"role": "tool", "tool_call_id": "c1", "content": json.dumps(result)},
    ]


def openai_responses(tool, arguments, result):
    call = {"name": tool, "arguments": json.dumps(arguments)}
    return [
        {"type": "function_call", "id": "fc1", "call_id": "c1", **call},
        {"type": "function_call_output", "call_id": "c1", "output": json.dumps(result)},
    ]


def anthropic(tool, arguments, result):
    content = [{"type": "text", "text": json.dumps(result)}]
    call = {"type": "tool_use", "id": "u1", "name": tool, "input": arguments}
    answer = {"type": "tool_result", "tool_use_id": "u1", "content": content}
    return [{"role": "assistant", "content": [call]}, {"role": "user", "content": [answer]}]


def gemini(tool, arguments, result):
    return [
        {"role": "model", "parts": [{"functionCall": {"name": tool, "args": arguments}}]},
        {"role": "user", "parts": [{"functionResponse": {"name": tool, "response": result}}]},
    ]


def langchain(tool, arguments, result):
    return [
        {"type": "ai", "content": "", "tool_calls": [{"id": "1", "name": tool, "args": arguments}]},
        {"type": "tool", "tool_call_id": "1", "content": json.dumps(result)},
    ]


def plain(tool, arguments, result):
    return [{"tool": tool, "arguments": arguments, "result": result}]


every_shape = pytest.mark.parametrize(
    "shape", [openai_chat, openai_responses, anthropic, gemini, langchain, plain]
)


def test_an_invented_id_is_blocked_with_the_chain_to_call():
    verdict = reply(INVENTED, "Reply to the plumber")
    assert (verdict.status, verdict.allowed) == ("block", False)
    assert "Call list_folders and then list_threads first" in verdict.message
    assert verdict.findings[0].call_first == ("list_folders", "list_threads")


@every_shape
def test_an_id_from_a_result_passes_and_its_neighbour_does_not(shape):
    history = shape("list_threads", {}, {"threads": [{"id": "t-1"}]})
    verdict = reply("t-1", history)
    assert verdict.status == "ok"
    assert (verdict.values[0].origin, verdict.values[0].tool) == ("result", "list_threads")
    assert "Take it from the result of list_threads" in reply("t-2", history).message


@every_shape
@pytest.mark.parametrize(
    "result",
    [
        {"error": f"No thread {INVENTED}"},
        {"successful": False, "data": {"id": INVENTED}},
        {"status": 404, "id": INVENTED},
        {"message": f"We could not locate {INVENTED} anywhere"},
    ],
)
def test_an_id_that_a_failed_call_echoed_is_not_grounded(shape, result):
    assert not reply(INVENTED, shape("get_thread", {"thread_id": INVENTED}, result)).allowed


@every_shape
def test_an_id_that_a_search_echoed_as_its_query_is_not_grounded(shape):
    history = shape("list_threads", {"query": INVENTED}, {"query": INVENTED, "threads": []})
    assert not reply(INVENTED, history).allowed


@every_shape
def test_a_guess_that_came_back_with_its_record_is_real(shape):
    assert (
        reply(
            "t-7", shape("get_thread", {"thread_id": "t-7"}, {"id": "t-7", "subject": "Tea"})
        ).status
        == "ok"
    )


@every_shape
def test_a_name_that_an_earlier_call_created_is_real(shape):
    history = shape("create_label", {"name": "q3-2026"}, {"ok": True})
    assert check(GRAPH, "delete_label", {"label": "q3-2026"}, history).status == "ok"


@pytest.mark.parametrize(
    "record",
    [
        {"id": "t-9", "status": "error"},
        {"id": "t-9", "error": "bounced", "subject": "Hi"},
        {"content": [{"type": "text", "text": "Made t-9."}], "structuredContent": {"done": 1}},
        {"content": [{"type": "resource", "resource": {"uri": "mail://t-9", "text": "{}"}}]},
    ],
)
def test_any_part_of_a_result_that_is_no_refusal_grounds_an_id(record):
    message = {"role": "tool", "tool_call_id": "1", "content": json.dumps(record)}
    assert reply("t-9", [message]).status == reply("t-9", [record]).status == "ok"


def test_every_opaque_key_is_checked_but_not_an_amount_of_tokens():
    arguments = {"blob_sha": "9f3c", "blob_hash": "9f3c", "max_tokens": 500}
    verdict = check(graph_of({"put": {}}), "put", arguments)
    assert origins(verdict) == {"blob_sha": "nowhere", "blob_hash": "nowhere"}


def test_an_anthropic_error_flag_marks_a_failure():
    history = anthropic("get_thread", {"thread_id": INVENTED}, {"id": INVENTED})
    history[1]["content"][0]["is_error"] = True
    assert not reply(INVENTED, history).allowed


@pytest.mark.parametrize(
    "history",
    [
        [{"role": "assistant", "content": f"I will use {INVENTED}."}],
        [{"role": "assistant", "content": [{"type": "text", "text": INVENTED}]}],
        [{"role": "assistant", "reasoning_content": INVENTED}],
        [{"type": "reasoning", "summary": [{"text": INVENTED}]}],
        f"User: reply to the plumber\nAssistant: I will use {INVENTED}",
        f"  user: reply to the plumber\n  assistant: I will use {INVENTED}",
        f"**User:** reply to the plumber\n**Assistant:** I will use {INVENTED}",
        ["user: reply to the plumber", f"assistant: I will use {INVENTED}"],
        [{"error": "not found", "id": INVENTED}],
    ],
)
def test_what_only_the_assistant_or_an_error_said_grounds_nothing(history):
    assert not reply(INVENTED, history).allowed


@pytest.mark.parametrize("role", ["user", "tool"])
def test_a_verdict_fed_back_does_not_ground_the_id_that_it_blocked(role):
    graph = graph_of({"list_x": {}, "edit": {"x_id": source("list_x", schema={"type": "integer"})}})
    first = check(graph, "edit", {"x_id": INVENTED})
    again = check(graph, "edit", {"x_id": INVENTED}, [{"role": role, "content": first.message}])
    assert origins(again) == {"x_id": "nowhere"}


class Message(BaseModel):
    role: str
    content: str


@pytest.mark.parametrize(
    "history",
    [
        "use t-1",
        ["hello", "use t-1."],
        [{"role": "user", "content": [{"type": "text", "text": "use t-1"}]}],
        {"system": "The open thread is t-1", "messages": [{"role": "user", "content": "Reply"}]},
        [Message(role="user", content="use t-1")],
    ],
)
def test_the_user_may_give_an_id(history):
    assert origins(reply("t-1", history)) == {"thread_id": "user"}


@pytest.mark.parametrize(
    "result",
    [
        {"messages": [{"id": "t-1"}]},
        {"role": "admin", "content": "t-1"},
        {"t-1": {"subject": "Leak"}},
        {"content": [{"type": "text", "text": '{"id":"t\\u002d1"}'}]},
    ],
)
def test_a_bare_result_is_read_whatever_its_keys(result):
    assert origins(reply("t-1", result)) == {"thread_id": "result"}


@pytest.mark.parametrize(
    "text", ["123", "312", "1.12", "12.5", "a12", "x_12", "2024-12-05", "12:30"]
)
def test_a_part_of_a_token_is_no_match(text):
    assert not reply(12, f"see {text} please").allowed


@pytest.mark.parametrize(
    "text", ["#12", "12.", "(12)", "https://x.test/t/12/files", "id=12&a", "第12号"]
)
@pytest.mark.parametrize("value", [12, "12", 12.0])
def test_a_whole_token_matches_as_number_or_text(text, value):
    assert reply(value, f"see {text} please").status == "ok"


def test_a_count_is_not_an_id():
    assert reply(12, [{"total_count": 12, "threads": [{"id": 5}]}]).status == "warn"


def test_case_matters_in_an_opaque_id_but_not_in_an_address():
    assert not reply("AbC1", "thread abc1").allowed
    assert check(GRAPH, "send", {"to": "Jo <jo@x.test>"}, "mail JO@X.TEST").status == "ok"
    assert check(GRAPH, "send", {"to": "jo@x.test"}, "mail mary.jo@x.test").status == "warn"


def test_a_uuid_may_come_from_a_link_without_its_dashes():
    uuid = "59833787-2cf9-4fdf-8782-e53db20768a5"
    assert reply(uuid, f"https://x.test/Plan-{uuid.replace('-', '')}").status == "ok"


def test_a_doubtful_edge_spares_no_id_unless_the_caller_asks_for_surer_ones():
    arguments = {"thread_id": INVENTED}
    assert check(GRAPH, "archive", arguments).status == "block"
    assert check(GRAPH, "archive", arguments, block_at=0.85).status == "warn"
    assert check(GRAPH, "get_thread", arguments, block_at=0.85).status == "block"


def test_an_id_with_no_producer_is_asked_for():
    verdict = check(GRAPH, "get_job", {"job_id": "j1"})
    assert verdict.status == "block"
    assert "Ask the user for `job_id`" in verdict.message


def test_a_name_may_be_a_paraphrase_and_its_writing_producer_is_not_advised():
    verdict = check(GRAPH, "delete_label", {"label": "bug"}, "drop the label for bugs")
    assert verdict.status == "warn"
    assert "Ask the user" in verdict.message


def test_the_users_word_for_a_thing_is_not_taken_for_its_id():
    assert [finding.code for finding in reply("plumber", "Answer the plumber").findings] == [
        "not-an-id"
    ]
    assert reply("plumber", ["Answer the plumber", {"id": "plumber"}]).status == "ok"


@pytest.mark.parametrize("blank", ["", None])
def test_a_blank_id_is_a_missing_one(blank):
    assert [finding.code for finding in reply(blank, "").findings] == ["missing"]


def test_a_list_of_ids_sent_as_text_is_checked_item_by_item():
    assert origins(reply('["a1", "b2"]', "a1")) == {
        "thread_id[0]": "user",
        "thread_id[1]": "nowhere",
    }


def test_missing_inputs_say_call_or_ask():
    messages = [finding.message for finding in check(GRAPH, "reply", {}).findings]
    assert len(messages) == 2
    assert "Call list_folders and then list_threads first" in messages[0]
    assert "Ask the user for `body`" in messages[1]


def one_input(schema, **options):
    return graph_of({"list_x": {}, "edit": {"x_id": source("list_x", schema=schema, **options)}})


@pytest.mark.parametrize(
    ("schema", "value", "origin"),
    [
        ({"default": "primary"}, "primary", "schema"),
        ({"anyOf": [{"enum": ["a1", "b2"]}, {"type": "string"}]}, "b2", "schema"),
        ({"description": "The user's id, or 'me' for yourself."}, "me", "schema"),
        ({"description": "Labels such as INBOX, or an id."}, "INBOX", "schema"),
        ({"description": "Use 0 for the first sheet."}, 0, "schema"),
        ({"description": "Tell me the id."}, "me", "nowhere"),
        ({"description": "An id, e.g. '18c5f5d1'."}, "18c5f5d1", "nowhere"),
        ({"examples": ["18c5f5d1"]}, "18c5f5d1", "nowhere"),
        ({"description": "In the form properties/{id}."}, "properties/42", "user"),
        ({"description": "In the form properties/{id}."}, "properties/43", "nowhere"),
        ({"description": "Ids, separated by commas."}, "42,77", "user"),
        ({"description": "Ids, separated by commas."}, "43,77", "nowhere"),
    ],
)
def test_documented_literals_pass_but_example_ids_do_not(schema, value, origin):
    verdict = check(one_input(schema), "edit", {"x_id": value}, "42 and 77")
    assert origins(verdict) == {"x_id": origin}


def test_each_item_of_an_array_is_checked():
    verdict = check(one_input({"type": "array"}), "edit", {"x_id": ["a1", "b2"]}, "a1")
    assert origins(verdict) == {"x_id[0]": "user", "x_id[1]": "nowhere"}
    assert [finding.input for finding in verdict.findings] == ["x_id[1]"]


def test_a_long_list_of_findings_is_cut_short_for_the_model():
    verdict = reply([f"x{number}" for number in range(25)], "")
    assert len(verdict.findings) == 25
    assert verdict.message.endswith("- And 15 more.")


def test_a_nested_input_is_checked_at_its_path_and_content_beside_it_is_not():
    rows = source("list_x", schema={"type": "array"}, input_path="$.rows[*].sheet", key="id")
    graph = graph_of({"list_x": {}, "edit": {"rows": rows}})
    arguments = {"rows": [{"sheet": "s1", "text": "new"}, {"sheet": "s2", "owner_id": "u1"}]}
    findings = check(graph, "edit", arguments, "s1").findings
    assert [(finding.input, finding.severity) for finding in findings] == [
        ("rows[1].sheet", "block"),
        ("rows[1].owner_id", "warn"),
    ]


def test_an_ordering_must_have_run():
    graph = graph_of({"login": {}, "pay": {}}, orderings=[Ordering("login", "pay", 0.85, "why")])
    assert "Call login first" in check(graph, "pay", {}).message
    assert check(graph, "pay", {}, plain("login", {}, "welcome")).status == "ok"


def test_a_name_means_the_same_tool_in_the_call_and_in_the_history():
    order = Ordering("get_user", "pay_bill", 0.85, "why")
    graph = graph_of({"get_user": {}, "get_users": {}, "pay_bill": {}}, orderings=[order])
    assert check(graph, "payBill", {}, plain("getUser", {}, "Ada")).status == "ok"
    assert check(graph, "payBill", {}, plain("get_users", {}, "Ada")).status == "block"


def test_a_group_wants_one_member():
    optional = user(required=False)
    graph = graph_of({"send": {"to": optional, "cc": optional}}, groups={"send": [["to", "cc"]]})
    assert check(graph, "send", {"to": None}).status == "warn"
    assert check(graph, "send", {"to": None, "cc": "x"}).status == "ok"


def test_an_unknown_tool_or_input_gets_the_nearest_name():
    assert "Did you mean 'reply'" in check(GRAPH, "repyl", {}).message
    assert "Did you mean 'name'" in check(GRAPH, "create_label", {"name": "a", "nmae": 1}).message


def test_arguments_may_be_json_text():
    assert check(GRAPH, "create_label", '{"name": "a"}').status == "ok"
    assert check(GRAPH, "list_folders", "").status == "ok"
    assert "valid JSON object" in check(GRAPH, "create_label", '{"name": ').message


def test_without_schemas_ids_are_still_checked_and_the_gap_is_told():
    graph = graph_of(TOOLS, with_schemas=False)
    verdict = check(graph, "get_thread", {"thread_id": INVENTED})
    assert not verdict.allowed
    assert "tooldeps build" in verdict.warnings[0]
    assert check(graph, "get_thread", {"thread_id": "me"}).allowed


def validate(schema, value, definitions=None):
    graph = graph_of({"set": {"value": user(schema=schema)}})
    tool = dataclasses.replace(graph.tools["set"], definitions=definitions or {})
    graph = Graph(graph.nodes.values(), (), graph.preconditions.values(), load_tools=lambda: [tool])
    return check(graph, "set", {"value": value}, schema_faults="block")


@pytest.mark.parametrize(
    ("schema", "value", "told"),
    [
        ({"type": "integer"}, "7", '`value` must be of type "integer"'),
        ({"enum": ["open", "closed"]}, "done", 'one of ["open", "closed"]'),
        ({"maximum": 5}, 6, "maximum: 5"),
        ({"pattern": r"^\d+$"}, "x", "must match the pattern"),
        ({"items": {"required": ["a"]}}, [{"a": 1}, {}], "`value[1].a` is required"),
        ({"properties": {"name": {}}, "additionalProperties": False}, {"nme": 1}, "mean 'name'"),
        ({"patternProperties": {"^x": {"type": "string"}}}, {"x1": 1}, "`value.x1` must be"),
        ({"$ref": "#/$defs/a/b"}, 1, 'of type "string"'),
    ],
)
def test_a_schema_fault_blocks_and_says_what_would_mend_it(schema, value, told):
    verdict = validate(schema, value, {"a/b": {"type": "string"}})
    assert not verdict.allowed
    assert told in verdict.message


@pytest.mark.parametrize(
    "schema",
    [{"type": "file"}, {"$ref": "#/$defs/gone"}, {"pattern": "("}, {"minimum": "x"}, {"anyOf": 3}],
)
def test_a_broken_part_of_a_schema_blocks_nothing(schema):
    assert validate(schema, "text").status == validate(schema, 1).status == "ok"


@pytest.mark.parametrize("dialect", [{}, {"$schema": "http://json-schema.org/draft-07/schema#"}])
def test_a_pattern_that_backtracks_without_end_is_still_decided(dialect):
    text = "a" * 200 + "!"
    assert not validate({"pattern": "^(a+)+$", **dialect}, text).allowed
    closed = {"patternProperties": {"^(a+)+$": {}}, "additionalProperties": False, **dialect}
    assert not validate(closed, {text: 1}).allowed


@pytest.mark.parametrize("last", [{"type": "null"}, {"$ref": "#/$defs/0"}])
def test_a_schema_that_multiplies_or_loops_is_given_up_and_said_so(last):
    definitions = {str(n): {"anyOf": [{"$ref": f"#/$defs/{n + 1}"}] * 2} for n in range(40)}
    verdict = validate({"$ref": "#/$defs/0"}, 1, {**definitions, "40": last})
    assert "not checked" in verdict.warnings[0]


@pytest.mark.parametrize("keyword", ["$ref", "$dynamicRef"])
def test_a_reference_never_fetches_a_url(keyword):
    requests = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            requests.append(self.path)
            self.send_error(404)

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        verdict = validate({keyword: f"http://127.0.0.1:{server.server_port}/s.json"}, 1)
        server.shutdown()
    assert (verdict.status, requests) == ("ok", [])


MESSAGE_KEYS = ["role", "content", "type", "tool_calls", "function", "name", "parts", "text", "id"]
OTHER_KEYS = ["arguments", "tool", "result", "messages", "thread_id", "status", "functionResponse"]
KEYS = st.sampled_from(MESSAGE_KEYS + OTHER_KEYS)
WORDS = st.sampled_from(["user", "assistant", "tool", "tool_use", "tool_result", "text", "{", "/"])
JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=8) | WORDS,
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(KEYS, inner, max_size=5),
)


@given(JSON, JSON)
def test_no_conversation_or_arguments_ground_an_id_that_they_lack(conversation, arguments):
    assert not reply("zq-31337-never", conversation).allowed
    assert json.dumps(check(GRAPH, "reply", arguments, conversation).to_dict())
