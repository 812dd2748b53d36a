"""What is offered as the source of an id is likely, harmless and possible to call."""

import json
from urllib.parse import parse_qsl, urlsplit

import pytest

import tooldeps
from support.catalogs import tool
from support.http_server import http_server

OK = {"responses": {"200": {"description": "ok"}}}
STATED = {
    "x-ms-dynamic-values": {"value-collection": "rows", "value-path": "key/code"},
    "x-ms-dynamic-list": {"itemsPath": "rows", "itemValuePath": "key/code"},
}


def chain(graph, target):
    return [step.tool for step in tooldeps.needs(graph, target).steps]


@pytest.mark.parametrize("target", ["delete_payment", "refund_payment", "void_payment"])
def test_nothing_is_created_in_order_to_be_undone(target):
    graph = tooldeps.build([tool("create_payment", "amount"), tool(target, "payment_id")])
    assert graph.links
    assert chain(graph, target) == [target]


@pytest.mark.parametrize("ending", ["are not accepted", "won't work", "cannot be used"])
def test_a_tool_that_the_text_rules_out_is_no_advice(ending):
    assign = tool("assign", "handler_id")
    assign["inputSchema"]["properties"]["handler_id"]["description"] = (
        f"Ids from get_rota {ending}."
    )
    graph = tooldeps.build([tool("get_rota"), tool("list_handlers"), assign])
    assert chain(graph, "assign") == ["list_handlers", "assign"]


def test_a_link_under_even_odds_is_no_advice():
    graph = tooldeps.build([tool("list_pots"), tool("fire_pot", "pot_id")])
    assert chain(graph, "fire_pot") == ["list_pots", "fire_pot"]
    weak = tooldeps.Link(
        "list_pots", "fire_pot", "pot_id", 1, 0.6, "heuristic", "", probability=0.4
    )
    graph = tooldeps.Graph(graph.nodes.values(), [weak], graph.preconditions.values())
    assert chain(graph, "fire_pot") == ["fire_pot"]


def test_a_deprecated_lookup_beats_a_current_one_of_another_thing():
    old = tool("list_debate_remarks", "debate_id", description="Deprecated. Lists them.")
    tools = [old, tool("list_gist_remarks", "gist_id"), tool("list_gists"), tool("list_debates")]
    graph = tooldeps.build([*tools, tool("delete_debate_remark", "debate_id", "remark_id")])
    assert "list_gist_remarks" not in chain(graph, "delete_debate_remark")


@pytest.mark.parametrize("extension", STATED)
@pytest.mark.parametrize("place", ["query", "body"])
def test_a_connector_states_its_lookup_and_its_field(tmp_path, extension, place):
    lookup = STATED[extension] | {"operationId": "Palette", "parameters": {"kind": {"value": 2}}}
    field = {"type": "string", extension: lookup}
    body = {"name": "coat", "in": "body", "schema": {"properties": {"finish": field}}}
    finish = body if place == "body" else {"name": "finish", "in": "query", **field}
    kind = {"name": "kind", "in": "query", "type": "integer"}
    paths = {
        "/palette": {"get": {"operationId": "Palette", "parameters": [kind], **OK}},
        "/coat": {"post": {"operationId": "ApplyCoat", "parameters": [finish], **OK}},
    }
    (tmp_path / "paint.json").write_text(json.dumps({"swagger": "2.0", "paths": paths}))
    tooldeps.build(tmp_path / "paint.json", out=tmp_path / "out")
    graph = tooldeps.load_graph(tmp_path / "out")
    (link,) = graph.links_into("ApplyCoat", "finish")
    assert (link.output_path, link.stated) == ("$.rows[*].key.code", True)
    assert link.with_arguments == {"kind": 2}
    assert tooldeps.why(graph, "ApplyCoat", "finish").current


@pytest.mark.parametrize("told_by", ["observe", "rule"])
def test_a_lookup_that_needs_an_optional_filter_gets_it(cli, tmp_path, told_by):
    def answer(request):
        url = urlsplit(request.target)
        if url.path == "/projects":
            return 200, [{"id": 52001, "title": "Home"}]
        if dict(parse_qsl(url.query)).get("project") == "52001":
            return 200, [{"id": 71001, "title": "Lamp"}]
        return (200, {"id": 71001}) if url.path == "/tasks/71001" else (404, {})

    project = {"name": "project", "in": "query", "type": "integer", "description": "Project ID"}
    key = {"name": "id", "in": "path", "required": True, "type": "integer"}
    paths = {
        "/projects": {"get": {"operationId": "listProjects", **OK}},
        "/tasks": {"get": {"operationId": "listTasks", "parameters": [project], **OK}},
        "/tasks/{id}": {"get": {"operationId": "getTask", "parameters": [key], **OK}},
    }
    source = tmp_path / "todo.json"
    source.write_text(json.dumps({"swagger": "2.0", "paths": paths}))
    if told_by == "rule":
        rules = tmp_path / "rules.yaml"
        rules.write_text("{version: 1, add: [{from: listTasks, input: id, with: [project]}]}")
        graph = tooldeps.build(source, rules=rules)
    else:
        with http_server(answer) as server:
            cli("observe", source, "--live", "--base-url", server.url, "--rate", "1000")
        graph = tooldeps.build(source, observed=tmp_path / "observed.json")
    assert chain(graph, "getTask") == ["listProjects", "listTasks", "getTask"]


@pytest.mark.parametrize(
    ("name", "schema", "value"),
    [
        ("room_number", {"type": "integer", "minimum": 1, "maximum": 999}, 742),
        ("room_id_str", {"type": "string"}, "rm_81KQ2x"),
    ],
)
def test_the_guard_takes_an_input_for_what_inference_does(name, schema, value):
    delete = {
        "name": "delete_room",
        "inputSchema": {"properties": {name: schema}, "required": [name]},
    }
    graph = tooldeps.build([tool("list_rooms"), delete])
    assert [link.producer for link in graph.links] == ["list_rooms"]
    assert [each.entity for each in graph.preconditions["delete_room"].readings] == ["room"]
    assert not tooldeps.Guard(graph).check("delete_room", {name: value}).allowed


@pytest.mark.parametrize(("probability", "status"), [(0.4, "ok"), (0.8, "warn")])
def test_the_guard_doubts_a_detail_only_for_a_likely_link(probability, status):
    graph = tooldeps.build([tool("list_pots"), tool("fire_kiln", glaze={"type": "string"})])
    link = tooldeps.Link(
        "list_pots", "fire_kiln", "glaze", 1, 0.6, "heuristic", "", probability=probability
    )
    guard = tooldeps.Guard(
        tooldeps.Graph(graph.nodes.values(), [link], graph.preconditions.values())
    )
    guard.add_user("Fire the kiln")
    guard.add_result("list_pots", {}, [{"glaze": "tenmoku"}])
    assert guard.check("fire_kiln", {"glaze": "celadon"}).status == status
