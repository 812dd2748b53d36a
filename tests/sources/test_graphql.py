import json
import sys
from pathlib import Path

import graphql
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from jsonpath_rfc9535 import find
from jsonschema import Draft202012Validator

import tooldeps
from support.catalog_shapes import mcp_tool, save, slugs
from tooldeps.sources import load_catalog

TRACKER = Path(__file__).with_name("data") / "tracker.graphql"
SDL = TRACKER.read_text()
INTROSPECTION = graphql.introspection_from_schema(graphql.build_schema(SDL))


@pytest.fixture(scope="module")
def graph():
    return tooldeps.build(TRACKER)


@pytest.mark.parametrize(
    ("consumer", "place", "producer", "path"),
    [
        ("projects", "teamId", "teams", "$.data.teams[*].id"),
        ("issue", "id", "issues", "$.data.issues.edges[*].node.id"),
        ("issueUpdate", "id", "issues", "$.data.issues.edges[*].node.id"),
        ("assignIssue", "userId", "users", "$.data.users.nodes[*].id"),
        ("createIssue", "$.input.teamId", "teams", "$.data.teams[*].id"),
    ],
)
def test_links_have_paths_through_lists_and_connections(graph, consumer, place, producer, path):
    best = next(k for k in graph.links_into(consumer) if place in (k.input, k.input_path))
    assert (best.producer, best.output_path, best.many) == (producer, path, True)


def test_a_path_finds_the_id_in_a_real_reply(graph):
    root = {"issues": {"edges": [{"node": {"id": "iss_1"}}, {"node": {"id": "iss_2"}}]}}
    query = "{ issues { edges { node { id } } } }"
    reply = graphql.graphql_sync(graphql.build_schema(SDL), query, root).formatted
    assert find(graph.links_into("issue")[0].output_path, reply).values() == ["iss_1", "iss_2"]


def test_queries_read_mutations_write_and_subscriptions_are_no_tools(graph):
    schema = graphql.build_schema(SDL)
    reads = {slug for slug, node in graph.nodes.items() if node.read_only}
    assert reads == set(schema.query_type.fields)
    assert graph.nodes.keys() - reads == set(schema.mutation_type.fields)
    assert graph.node("deleteComment").effect is tooldeps.Effect.DELETE


def test_a_read_takes_a_query_whose_name_says_no_more(tmp_path):
    text = "type Query { deleteLog: Int } type Mutation { getToken: String }"
    graph = tooldeps.build(save(tmp_path, {"s.graphql": text}))
    assert (graph.node("deleteLog").read_only, graph.node("getToken").read_only) == (False, False)


def test_deprecations_defaults_and_abstract_types(graph):
    old, users = graph.tools["allIssues"], graph.tools["users"]
    assert old.deprecated
    assert old.description == "Every issue.\n\nDeprecated: Use issues."
    assert (users.required, users.inputs["first"]["default"]) == ([], 50)
    types = users.definitions
    assert types["SearchResult"]["anyOf"] == [
        {"$ref": f"#/$defs/{n}"} for n in ("Issue", "Project")
    ]
    assert list(types["Node"]["properties"]) == ["id"]
    assert {"comments", "reactions"} & types["Issue"]["properties"].keys() == {"comments"}
    assert list(types["IssuePayload"]["properties"]) == ["issue"]


@pytest.mark.parametrize(
    ("slug", "arguments", "is_valid"),
    [
        ("createIssue", {"input": {"teamId": "t", "title": "x", "labelIds": ["a"]}}, True),
        ("createIssue", {"input": {"title": "x"}}, False),
        ("createIssue", {"input": {"teamId": "t", "title": "x", "priority": "SOON"}}, False),
        ("issues", {"filter": {"and": [{"and": [{"title": "x"}]}]}}, True),
        ("issues", {"filter": {"and": [{"title": 1}]}}, False),
        ("user", {"by": {"email": "a@example.com"}}, True),
        ("user", {"by": {"email": "a@example.com", "id": "u"}}, False),
    ],
)
def test_input_schemas_accept_what_the_server_would(graph, slug, arguments, is_valid):
    tool = graph.tools[slug]
    assert Draft202012Validator(tool.standalone(tool.input_schema)).is_valid(arguments) is is_valid


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("tracker.json", json.dumps({"data": INTROSPECTION}).encode()),
        ("tracker.json", json.dumps(INTROSPECTION).encode("utf-16")),
        ("tracker.txt", SDL.replace("\n", "\r\n").encode("utf-8-sig")),
        ("tracker.gql", SDL.replace("\n", "\r").encode("utf-16")),
        ("tracker.md", f"```graphql\n{SDL}```\n".encode()),
    ],
    ids=["reply", "bare", "windows", "old mac", "fenced"],
)
def test_every_way_of_saving_gives_the_same_tools(tmp_path, name, data):
    (tmp_path / name).write_bytes(data)
    assert load_catalog([tmp_path / name]) == load_catalog([TRACKER])


def test_an_introspection_reply_in_memory(graph):
    assert tooldeps.build({"data": INTROSPECTION}).links == graph.links


def test_a_folder_is_one_schema_and_federation_needs_no_declarations(tmp_path):
    files = {
        "orders.graphql": 'extend type Query { orders: [Order] } type Order @key(fields: "id") '
        "{ id: ID!, buyer: User }",
        "users.graphqls": '"""People."""\ntype User { id: ID! } type Query { user(id: ID!): User }',
        "page.graphql": "query Page { orders { id } }",
    }
    save(tmp_path, files)
    catalog = load_catalog([tmp_path])
    assert slugs(catalog) == ["orders", "user"]
    assert {tool.toolkit for tool in catalog.tools} == {tmp_path.name}
    with pytest.raises(tooldeps.TooldepsError, match=r"Unknown type: 'User'.*name their folder"):
        load_catalog([tmp_path / "orders.graphql"])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("type Query {\n  a: Int\n  b(: Int }", "s.graphql: line 3: not valid GraphQL"),
        ("query Page { orders { id } }", "holds GraphQL operations"),
        ("type Query { a: " + "[" * 5000 + "Int" + "]" * 5000 + " }", "nested too deeply"),
        ('{"data": {"__schema": {"types": [{"name": "A"}]}}}', "full introspection query"),
        ('{"data": {"__schema": {"queryType": {"name": "Query"}}}}', "'types' is missing"),
        ('{"errors": [{"message": "Introspection is off"}]}', "error reply .'Introspection is off"),
    ],
    ids=["syntax", "operations", "deep", "partial", "no types", "refused"],
)
def test_a_bad_schema_names_its_cause(tmp_path, text, message):
    (tmp_path / "s.graphql").write_text(text)
    with pytest.raises(tooldeps.TooldepsError, match=message):
        load_catalog([tmp_path / "s.graphql"])


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.integers(0, len(SDL)), st.integers(1, 200))
def test_a_damaged_schema_reads_or_names_its_file(tmp_path_factory, start, length):
    path = tmp_path_factory.mktemp("cut") / "s.graphql"
    path.write_text(SDL[:start] + SDL[start + length :])
    try:
        assert all(tool.source == "graphql" for tool in load_catalog([path]).tools)
    except tooldeps.TooldepsError as error:
        assert str(path) in str(error)


def test_without_the_extra_the_error_names_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "graphql", None)
    with pytest.raises(tooldeps.TooldepsError, match="'graphql' extra"):
        tooldeps.build(TRACKER)


@pytest.mark.parametrize("has_extra", [True, False])
def test_an_unreadable_schema_does_not_stop_a_folder(tmp_path, monkeypatch, caplog, has_extra):
    if not has_extra:
        monkeypatch.setitem(sys.modules, "graphql", None)
    save(tmp_path, {"a.json": json.dumps([mcp_tool("ping")]), "b.gql": "type Query { a: B }"})
    assert list(tooldeps.build(tmp_path).nodes) == ["ping"]
    assert "b.gql" in caplog.text
