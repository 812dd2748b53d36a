import pytest

from support.catalogs import tool
from support.inference import array, described, producers, record, resolution, returning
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


def answering(schema):
    return {"content": {"application/json": {"schema": schema}}}


def test_generated_names_that_repeat_the_route_read_like_clean_ones():
    members, chores = "list_members_members_get", "list_chores_rosters__roster_id__chores_get"
    assign = "assign_chore_chores__chore_id__assignee__assignee_id__put"
    graph = openapi(
        {
            "/members": {"get": operation(members)},
            "/rosters/{roster_id}/chores": {"get": operation(chores, "roster_id")},
            "/chores/{chore_id}/assignee/{assignee_id}": {
                "put": operation(assign, "chore_id", "assignee_id")
            },
        }
    )
    assert producers(graph, assign, "chore_id") == [chores]
    assert producers(graph, assign, "assignee_id") == [members]


def test_a_number_with_few_values_is_a_choice(infer):
    row = {"type": "integer", "minimum": 1, "maximum": 4}
    graph = infer("list_shelves", described("fill_shelf", shelf_id=row))
    assert graph.links == ()
    assert resolution(graph, "fill_shelf", "shelf_id") == "user"


def test_an_index_is_the_records_number_and_not_its_id():
    count = {"type": "integer"}
    listing = answering(array(record(id=count, number=count)))
    graph = openapi(
        {
            "/tickets": {"get": operation("listTickets", **listing)},
            "/tickets/{index}": {"patch": operation("editTicket", "index")},
        }
    )
    assert [link.output_path for link in graph.links] == ["$[*].number"]


def test_the_field_of_the_inputs_own_name_beats_the_id_beside_it(infer):
    lister = returning(tool("list_parcels"), array(record("id", "parcel_id")))
    (link,) = infer(lister, "track_parcel parcel_id").links
    assert link.output_path == "$[*].parcel_id"


def test_where_two_fields_are_plausible_the_link_names_both(infer):
    lister = returning(tool("list_parcels"), array(record("uuid", "guid")))
    (link,) = infer(lister, "track_parcel parcel_id").links
    assert {link.output_path, *link.other_paths} == {"$[*].uuid", "$[*].guid"}


@pytest.mark.parametrize(
    ("fields", "path"),
    [(("name", "org_id"), None), (("name", "org_id", "id"), "$.id")],
)
def test_what_a_create_hands_back_is_not_the_new_records_id(infer, fields, path):
    creator = returning(tool("create_project", "name", "org_id"), record(*fields))
    (link,) = infer(creator, "rename_project project_id").links
    assert (link.output_path, link.other_paths) == (path, ())


def test_a_roles_id_comes_from_the_list_of_people_though_a_record_holds_one(infer):
    members = returning(tool("list_members"), array(record("id", "name")))
    job = returning(tool("get_job", "job_id"), record("id", "assignee_id"))
    graph = infer(members, job, "assign_job job_id assignee_id")
    assert "list_members" in producers(graph, "assign_job", "assignee_id")


def test_a_numbered_destination_is_what_the_tools_text_moves_things_to(infer):
    move = tool("move_job", "job_id", "destination", description="Move a job to another depot.")
    move["inputSchema"]["properties"]["destination"] = {"type": "integer"}
    graph = infer("list_jobs", "list_depots", move)
    assert producers(graph, "move_job", "destination") == ["list_depots"]


def test_a_member_that_has_the_inputs_name_outranks_the_record_around_it(infer):
    lister = returning(tool("list_transfers"), array(record("id", origin=record("ref", "sha"))))
    graph = infer(lister, described("get_transfer_by_origin", origin="The origin of the transfer"))
    assert [link.output_path for link in graph.links] == ["$[*].origin.ref"]
