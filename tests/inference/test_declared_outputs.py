import pytest

from support.catalogs import tool
from support.inference import array, producers, record, resolution, returning
from tooldeps.builder.assemble import build_graph
from tooldeps.sources import parse_catalog


@pytest.mark.parametrize(
    ("result", "path", "many"),
    [
        (array(record("id", "total")), "$[*].id", True),
        (record(data=record(items=array(record("id")))), "$.data.items[*].id", True),
        (record("request_id", orders=array(record("order_id"))), "$.orders[*].order_id", True),
        (record(orderIds=array({"type": "string"})), "$.orderIds[*]", True),
        (record(**{"the order": record("id")}), "$['the order'].id", False),
    ],
)
def test_the_path_leads_through_envelopes_to_the_key(infer, result, path, many):
    (link,) = infer(returning(tool("list_orders"), result), "pay_order order_id").links
    assert (link.match_type, link.confidence) == ("schema", 0.9)
    assert (link.output_path, link.many) == (path, many)


def test_an_id_proves_nothing_until_its_entity_fits(infer):
    graph = infer(returning(tool("list_products"), array(record("id"))), "pay_order order_id")
    assert graph.links == ()


def test_the_form_of_the_key_picks_the_field(infer):
    lister = returning(tool("list_issues"), array(record("id", "number")))
    graph = infer(lister, "close_issue issue_number", "pin_issue issue_id")
    assert [link.output_path for link in graph.links] == ["$[*].number", "$[*].id"]


def test_a_foreign_key_ranks_after_the_entitys_own_lister(infer):
    order = returning(tool("get_order", "order_id"), record("id", "customer_id"))
    customers = returning(tool("list_customers"), array(record("id")))
    links = infer(order, customers, "get_customer id").links_into("get_customer")
    assert [(link.producer, link.output_path) for link in links] == [
        ("list_customers", "$[*].id"),
        ("get_order", "$.customer_id"),
    ]


def test_a_field_that_is_merely_read_back_is_content(infer):
    lister = returning(tool("list_addresses"), array(record("id", "city", "postal_code")))
    graph = infer(lister, "create_address city postal_code")
    assert graph.links == ()
    assert resolution(graph, "create_address", "postal_code") == "user"


def test_a_value_that_one_call_hands_to_the_next(infer):
    sealer = returning(tool("encrypt", "plaintext"), record("cipher_blob", "key_id"))
    assert producers(infer(sealer, "decrypt cipher_blob"), "decrypt", "cipher_blob") == ["encrypt"]


def openapi(paths):
    document = {"openapi": "3.0.3", "info": {"title": "Depot", "version": "1"}, "paths": paths}
    return build_graph(parse_catalog(document).tools)


def operation(name, *variables, **response):
    parameters = [{"name": v, "in": "path", "schema": {"type": "string"}} for v in variables]
    responses = {"200": {"description": "", **response}}
    return {"operationId": name, "parameters": parameters, "responses": responses}


def test_a_path_places_a_variable_in_its_collection():
    graph = openapi(
        {
            "/depots/{d}/crates": {"get": operation("op1", "d")},
            "/ships/{s}/crates": {"get": operation("op2", "s")},
            "/ships/{s}/crates/{c}": {"delete": operation("op3", "s", "c")},
        }
    )
    assert producers(graph, "op3", "c") == ["op2"]


def test_a_response_link_is_an_edge_whatever_the_names():
    link = {"operationId": "second", "parameters": {"x": "$response.body#/data/y"}}
    graph = openapi(
        {
            "/a": {"get": operation("first", links={"next": link})},
            "/b/{x}": {"get": operation("second", "x")},
        }
    )
    assert [(k.producer, k.match_type, k.output_path) for k in graph.links] == [
        ("first", "schema", "$.data.y")
    ]
