import pytest

from support.catalog_shapes import (
    TEXT,
    json_content,
    load_first,
    object_schema,
    only_tool,
    openapi,
    save,
    slugs,
)
from support.composio_server import ComposioServer
from tooldeps import TooldepsError
from tooldeps.catalog import ResponseLink
from tooldeps.sources import load_catalog, parse_catalog

ORDER = {"$ref": "#/components/schemas/Order"}


def parameter(name, location="query", **fields):
    return {"name": name, "in": location, "schema": TEXT, **fields}


def post(components=None, path="/orders", **fields):
    return only_tool(openapi({path: {"post": fields}}, components=components))


def returning(schema):
    return {"get": {"responses": {"200": json_content(schema)}}}


def test_an_operation_becomes_a_tool():
    operation = {
        "operationId": "updateOrder",
        "summary": "Update an order",
        "tags": ["Orders", "Beta"],
        "deprecated": True,
        "parameters": [
            parameter("id", "path", description="The order."),
            parameter("dry", required="false"),
            parameter("X-Shop", "header", required="true"),
            parameter("Authorization", "header", required=True, example="Bearer secret"),
        ],
        "requestBody": json_content(object_schema("id", "total")),
    }
    servers = [{"url": "https://me:secret@shop.example/v1?key=secret"}]
    spec = openapi({"/orders/{id}": {"put": operation}}, servers=servers)
    tool = only_tool({**spec, "security": [{"oauth": ["orders:write"]}]})

    assert (tool.slug, tool.toolkit, tool.operation) == ("updateOrder", "shop", "PUT /orders/{id}")
    assert (tool.service, tool.scopes, tool.deprecated) == ("Orders", ("orders:write",), True)
    assert (tool.description, tool.read_only, tool.destructive) == ("Update an order", None, None)
    assert tool.required == ["id", "X-Shop", "total"]
    assert tool.inputs["id"] == {"type": "string", "description": "The order."}
    assert tool.call == {
        "locations": {"id": "path", "dry": "query", "X-Shop": "header", "total": "body"},
        "alsoIn": {"id": ["body"]},
        "contentType": "application/json",
        "baseUrl": "https://shop.example/v1",
    }
    assert "secret" not in repr(tool)


def test_an_operation_overrides_its_paths_parameters_by_name_and_location():
    item = {
        "parameters": [parameter("a", required=True), parameter("b", required=True)],
        "get": {"parameters": [parameter("a"), parameter("b", "header"), parameter("")]},
        "summary": "Not an operation",
    }
    assert only_tool(openapi({"/x": item, "x-note": "not a path"})).required == ["b"]


def test_a_placeholder_that_the_spec_forgot_is_still_required():
    assert post(path="/shops/{shop_id}/orders").required == ["shop_id"]


def test_read_only_properties_are_not_inputs():
    order = object_schema("total", id={"$ref": "#/components/schemas/Id"}, at={"readOnly": True})
    schemas = {"Order": {**order, "required": ["id", "total"]}, "Id": {"readOnly": True}}
    tool = post({"schemas": schemas}, requestBody=json_content(ORDER))
    assert (list(tool.inputs), tool.required) == (["total"], ["total"])


@pytest.mark.parametrize(
    ("schema", "required", "inputs", "needed"),
    [
        (object_schema("a"), None, ["a"], ["a"]),
        (object_schema("a"), False, ["a"], []),
        ({"type": "array", "items": TEXT}, True, ["body"], ["body"]),
        ({"type": "object"}, None, ["body"], []),
        ({"$ref": "#/components/schemas/Gone"}, True, ["body"], ["body"]),
        ({"type": "object", "properties": {}, "additionalProperties": False}, True, [], []),
    ],
)
def test_kinds_of_body(schema, required, inputs, needed):
    tool = post(requestBody={**json_content(schema), "required": required})
    assert (list(tool.inputs), tool.required) == (inputs, needed)


def test_json_is_preferred_among_media_types_that_have_a_schema():
    content = {
        "application/json": {},
        "application/xml": {"schema": object_schema("xml")},
        "application/vnd.shop+json": {"schema": object_schema("json")},
    }
    assert post(requestBody={"content": content}).required == ["json"]


@pytest.mark.parametrize(
    ("statuses", "chosen"),
    [
        (["404", "201", "200"], "200"),
        (["default", "2XX"], "2XX"),
        (["default"], "default"),
        (["400"], None),
    ],
)
def test_the_output_is_the_success_response(statuses, chosen):
    tool = post(responses={status: json_content({"title": status}) for status in statuses})
    assert tool.output_schema == (chosen and {"title": chosen})


def test_an_error_schema_is_no_output_of_an_empty_success():
    assert post(responses={"204": {}, "default": json_content(TEXT)}).output_schema is None


def test_operations_share_one_set_of_definitions():
    order = object_schema(parent=ORDER)
    paths = {"/a": returning(ORDER), "/b": returning(ORDER)}
    first, second = parse_catalog(openapi(paths, components={"schemas": {"Order": order}})).tools

    assert first.definitions is second.definitions
    assert first.definitions == {"Order": object_schema(parent={"$ref": "#/$defs/Order"})}


def test_links_by_id_and_by_reference():
    links = {
        "a": {
            "operationId": "getUser",
            "parameters": {"path.id": "$response.body#/data/0/user-id"},
        },
        "b": {"$ref": "#/components/links/Owner"},
        "c": {"operationId": "getUser", "parameters": {"id": "$request.path.id"}},
    }
    owner = {
        "operationRef": "#/paths/~1users~1%7Bid%7D/get",
        "parameters": {"id": "$response.body#/owner"},
    }
    paths = {
        "/orders": {"get": {"responses": {"200": {"links": links}}}},
        "/users/{id}": {"get": {"operationId": "getUser"}},
    }
    orders, _ = parse_catalog(openapi(paths, components={"links": {"Owner": owner}})).tools

    assert orders.links == (
        ResponseLink("getUser", "id", "$.data[0]['user-id']"),
        ResponseLink("getUser", "id", "$.owner"),
    )


def test_swagger_forms_and_responses():
    form = {"name": "ids", "in": "formData", "type": "array", "items": TEXT, "required": True}
    operation = {
        "parameters": [form],
        "responses": {"200": {"schema": {"$ref": "#/definitions/R"}}},
    }
    spec = {"swagger": 2.0, "host": "shop.example", "basePath": "/v2", "definitions": {"R": TEXT}}
    tool = only_tool({**spec, "paths": {"/x": {"post": operation}}})

    assert (tool.inputs, tool.required) == ({"ids": {"type": "array", "items": TEXT}}, ["ids"])
    assert (tool.output_schema, tool.definitions) == ({"$ref": "#/$defs/R"}, {"R": TEXT})
    assert tool.call["contentType"] == "application/x-www-form-urlencoded"
    assert tool.call["baseUrl"] == "https://shop.example/v2"


@pytest.mark.parametrize("schema", [object_schema("id"), {"type": "array", "items": TEXT}])
def test_a_response_that_refers_straight_to_a_schema_gives_that_schema(schema):
    operation = {"responses": {"200": {"$ref": "#/definitions/R"}}}
    spec = {"swagger": "2.0", "definitions": {"R": schema}, "paths": {"/x": {"get": operation}}}
    tool = only_tool(spec)
    assert (tool.output_schema, tool.definitions) == ({"$ref": "#/$defs/R"}, {"R": schema})


def test_operations_with_one_id_or_none_are_all_kept():
    paths = {"/b": {"get": {"operationId": "x"}, "put": {}}, "/a": {"get": {"operationId": "x"}}}
    tools = parse_catalog(openapi(paths)).tools
    assert {tool.slug: tool.path for tool in tools} == {"PUT /b": "/b", "x#1": "/a", "x#2": "/b"}


@pytest.mark.parametrize(
    ("item", "reason"),
    [
        ("soon", "it is text"),
        ({"get": 3}, "it is a number"),
        ({"get": {"parameters": {"a": 1}}}, "not a list"),
        ({"get": {"parameters": [{"in": "query"}]}}, "has no name"),
        ({"get": {"parameters": [{"$ref": "#/components/parameters/Gone"}]}}, "target is missing"),
        ({"$ref": "#/paths/~1bad"}, "loops"),
    ],
)
def test_one_broken_operation_is_set_aside(item, reason):
    catalog = parse_catalog(openapi({"/bad": item, "/good": {"get": {}}}))
    assert slugs(catalog) == ["GET /good"]
    assert [reason in entry.reason for entry in catalog.set_aside] == [True]


def test_an_unknown_version_says_what_to_do():
    with pytest.raises(TooldepsError, match=r"version 4\.0 is not supported; convert"):
        parse_catalog({"openapi": "4.0", "paths": {}})


def test_a_spec_split_over_files_reads_alike_as_a_file_or_a_folder(tmp_path):
    item = returning({"$ref": "../schemas/order.yaml"})
    item["parameters"] = [{"$ref": "../api.json#/components/parameters/Shop"}]
    components = {"parameters": {"Shop": parameter("shop_id", required=True)}}
    files = {
        "api.json": openapi({"/orders": {"$ref": "paths/orders.json"}}, components=components),
        "paths/orders.json": item,
        "schemas/order.yaml": "properties:\n  buyer: {$ref: 'my%20types.yaml#/User'}\n",
        "schemas/my types.yaml": "User: {properties: {boss: {$ref: '#/User'}}}\n",
    }
    catalog = load_first(tmp_path, files)
    [tool] = catalog.tools

    assert tool.required == ["shop_id"]
    assert tool.definitions == {
        "order": {"properties": {"buyer": {"$ref": "#/$defs/User"}}},
        "User": {"properties": {"boss": {"$ref": "#/$defs/User"}}},
    }
    assert catalog.warnings == ()
    assert load_catalog([tmp_path]) == catalog


@pytest.mark.parametrize("reference", ["../outside.json", "link.json", "{root}/outside.json"])
def test_a_reference_never_leaves_the_folder(tmp_path, reference):
    spec = openapi({"/x": returning({"$ref": reference.format(root=tmp_path)})})
    path, outside = save(tmp_path, {"api/spec.json": spec, "outside.json": {"title": "private"}})
    (tmp_path / "api/link.json").symlink_to(outside)
    catalog = load_catalog([path])

    assert catalog.tools[0].definitions == {}
    assert "leaves the spec's folder" in catalog.warnings[0]


def test_a_reference_never_fetches_a_url(tmp_path):
    with ComposioServer({}) as server:
        spec = openapi({"/x": returning({"$ref": f"{server.url}/types.json#/Order"})})
        catalog = load_first(tmp_path, {"spec.json": spec})

    assert server.requests == []
    assert catalog.tools[0].output_schema == {"$ref": "#/$defs/Order"}
    assert "a URL is never fetched" in catalog.warnings[0]
