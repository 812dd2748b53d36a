import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import tooldeps
from support.catalogs import tool
from support.rest_service import Service, one_of
from tooldeps.errors import TooldepsError
from tooldeps.evidence.rules.rule_file import RuleSet
from tooldeps.observe.exploration import Exploration
from tooldeps.observe.report import report_of
from tooldeps.sources import parse_catalog


def tickets(*pairs):
    return [{"id": id, "number": number, "title": f"Ticket {number}"} for id, number in pairs]


def desk(records, **more):
    """The input is called `id`, and takes the `number`."""
    find = one_of(records, "number")
    return Service(
        {
            "GET /tickets listTickets": records,
            "GET /tickets/{id} getTicket": find,
            "GET /tickets/{id}/notes listNotes": lambda id: find(id=id) and [{"title": "A note"}],
            "DELETE /tickets/{id} deleteTicket": {},
            **more,
        }
    )


def lead(graph, slug, name="id"):
    link = graph.links_into(slug, name)[0]
    return link.producer, link.output_path, link.observed


def test_a_wrong_number_that_gives_another_record_is_corrected_also_for_the_write(tmp_path):
    service = desk(tickets((2, 1), (3, 2), (1, 3)))  # every id is some ticket's number
    graph = service.graph(tmp_path)
    assert lead(graph, "getTicket") == ("listTickets", "$[*].number", True)
    assert lead(graph, "listNotes") == ("listTickets", "$[*].number", True)
    assert lead(graph, "deleteTicket") == ("listTickets", "$[*].number", False)
    assert "deleteTicket" not in service.called


def test_fields_that_hold_the_same_numbers_confirm_neither(tmp_path):
    graph = desk(tickets((1, 1), (2, 2))).graph(tmp_path)
    assert not any(link.observed for link in graph.links)


@settings(max_examples=12)
@given(st.lists(st.integers(1, 6), min_size=2, max_size=5, unique=True))
def test_however_the_ids_fall_the_wrong_field_is_never_confirmed(ids):
    records = tickets(*((id, number) for number, id in enumerate(ids, 1)))
    found = desk(records).explore().observed().links
    confirmed = {each.output_path for each in found if each.outcome == "confirmed"}
    assert confirmed == (set() if ids == [*range(1, len(ids) + 1)] else {"$[*].number"})


@pytest.mark.parametrize(
    ("records", "key", "shown", "confirmed"),
    [
        ([(1, 1, "A"), (3, 2, "B"), (4, 3, "C")], "seq", None, {"$[*].seq"}),
        ([(1, 1, "A"), (2, 2, "B")], "display_id", None, set()),
        ([(2, 1, "A"), (1, 2, "A")], "number", ["title"], set()),
        ([(10**8 + 2, 10**8 + 1, "A"), (10**8 + 1, 10**8 + 2, "B")], "number", [], set()),
    ],
)
def test_a_field_that_only_happens_to_work_is_not_confirmed(records, key, shown, confirmed):
    rows = [dict(zip(("id", key, "title"), each, strict=True)) for each in records]

    def get(id):
        row = one_of(rows, key)(id=id)
        return row and {"open": True} | {k: row[k] for k in (row if shown is None else shown)}

    routes = {"GET /tickets listTickets": rows, "GET /tickets/{id} getTicket": get}
    links = Service(routes).explore().observed().links
    assert {each.output_path for each in links if each.outcome == "confirmed"} == confirmed


def test_a_read_that_takes_anything_proves_nothing():
    routes = {"GET /tickets listTickets": [{"id": "tk_81KQ07"}]}
    routes["GET /tickets/{id}/stats getTicketStats"] = lambda id: {"id": id, "total": 0}
    exploration = Service(routes).explore()
    assert not exploration.observed().links
    assert "no reply told" in report_of(exploration).links["untried"][0].note


def test_a_read_that_always_fails_refutes_nothing():
    routes = {"GET /tickets listTickets": tickets((5, 1)), "GET /tickets/{id} getTicket": None}
    assert not Service(routes).explore().observed().links


def test_a_record_that_only_lacks_what_is_asked_for_refutes_nothing():
    service = Service(
        {
            "GET /teams listTeams": [{"id": "tm_11A7"}],
            "GET /me getMe": {"team_id": "tm_42B9"},
            "GET /teams/{team_id}/logo getLogo": lambda team_id: {"tm_42B9": {"size": 3}}.get(
                team_id
            ),
        }
    )
    found = [(each.producer.tool, each.outcome) for each in service.explore().observed().links]
    assert found == [("getMe", "confirmed")]


def test_a_child_is_sought_under_several_parents_and_read_under_its_own(tmp_path):
    shelves = [{"id": f"sh_{n}"} for n in range(9)]
    books = {"sh_7": [{"id": "bk_4"}]}
    service = Service(
        {
            "GET /shelves listShelves": {"data": shelves},
            "GET /shelves/{shelf}/books listBooks": lambda shelf: {"data": books.get(shelf, [])},
            "GET /shelves/{shelf}/books/{id} getBook": lambda shelf, id: one_of(
                books.get(shelf, []), "id"
            )(id=id),
        }
    )
    graph = service.graph(tmp_path)
    assert lead(graph, "getBook") == ("listBooks", "$.data[*].id", True)
    assert lead(graph, "getBook", "shelf") == ("listShelves", "$.data[*].id", True)


def test_two_values_of_one_record_are_found_together(tmp_path):
    legs = [{"id": 7, "origin": {"id": 1, "code": "OSL"}, "end": {"id": 2, "code": "RIX"}}]
    service = Service(
        {
            "GET /legs listLegs": legs,
            "GET /legs/{id} getLeg": one_of(legs, "id"),
            "GET /legs/{origin}/{end} getLegByEnds": lambda origin, end: (
                legs[0] if (origin, end) == ("OSL", "RIX") else None
            ),
        }
    )
    lookup, target = tooldeps.needs(service.graph(tmp_path), "getLegByEnds").steps
    assert lookup.tool == "listLegs"
    assert {each.input: each.output_path for each in target.links} == {
        "origin": "$[*].origin.code",
        "end": "$[*].end.code",
    }


def test_a_producer_that_no_link_names_is_found_and_the_wrong_one_dropped(tmp_path):
    service = Service(
        {
            "GET /status getStatus": {"items": [{"report_id": "rp_55Z1"}]},
            "GET /reports listReports": [{"id": "tpl_17B3"}],
            "GET /reports/{report_id} getReport": one_of([{"id": "rp_55Z1"}], "id"),
            "DELETE /reports/{report_id} deleteReport": {},
        }
    )
    graph = service.graph(tmp_path)
    for slug in ("getReport", "deleteReport"):
        links = [(each.producer, each.output_path) for each in graph.links_into(slug)]
        assert links == [("getStatus", "$.items[*].report_id")]
    assert report_of(service.exploration).links["refuted"][0].producer == "listReports"


def test_a_value_never_leads_to_another_operation_or_address():
    users = [{"name": "logout"}, {"name": "http://elsewhere.invalid/"}, {"name": "mira"}]
    service = Service(
        {
            "GET /users listUsers": users,
            "GET /users/{name} getUser": one_of(users, "name"),
            "GET /users/logout logout": {},
        }
    )
    service.explore()
    sent = {value for _, arguments in service.calls for value in arguments.values()}
    assert "mira" in sent
    assert all(each.startswith("mira") for each in sent)
    assert "logout" not in service.called


def test_a_value_that_no_result_has_is_asked_for_and_then_used():
    routes = {"GET /{tenant}/tickets listTickets": lambda tenant: tickets((4, 1))}
    assert report_of(Service(routes).explore()).wanted == ["tenant"]
    (service := Service(routes)).explore({"tenant": "acme"})
    assert service.calls == [("listTickets", {"tenant": "acme"})]


def reads_of(catalog):
    tools = parse_catalog(catalog, "service").tools
    return [each.job.tool for each in Exploration(tools, RuleSet(), {}).reads]


@pytest.mark.parametrize(
    ("route", "is_called"),
    [
        ("GET /jobs listJobs", True),
        ("GET /jobs/{id}/runs getJobRuns", True),
        ("POST /jobs/filter readJobs", True),
        ("POST /jobs createJob", False),
        ("POST /jobs/next getNextJob", False),
        ("GET /jobs/{id}/restart getJobsRestart", False),
        ("GET /log-out getLogOut", False),
        ("GET /runners/registration-token getRegistrationToken", False),
    ],
)
def test_only_an_operation_that_surely_reads_is_called(route, is_called):
    assert bool(reads_of(Service({route: {}}).spec)) == is_called


@pytest.mark.parametrize(
    "record",
    [
        tool("get_or_create_user"),
        tool("find_and_replace"),
        tool("check_out_book"),
        tool("download_report"),
        tool("frobnicate"),
        tool("read_message", description="Reads a message and then deletes it."),
        tool("delete_user") | {"annotations": {"readOnlyHint": True}},
        tool("list_users") | {"annotations": {"readOnlyHint": False}},
    ],
    ids=lambda record: record["name"],
)
def test_a_tool_that_may_write_is_left_alone(record):
    assert reads_of([record, tool("list_books")]) == ["list_books"]


def test_skip_takes_names_and_paths_and_refuses_what_fits_nothing():
    service = desk(tickets((4, 1)))
    service.explore(skip=["getT*", "*/notes"])
    assert service.called == {"listTickets"}
    with pytest.raises(TooldepsError, match=r"--skip getTickt fits no tool.*getTicket"):
        service.explore(skip=["getTickt"])


@pytest.mark.parametrize(("caps", "calls"), [({"calls": 2}, 2), ({"rate": 0.001}, 1)])
def test_a_cap_ends_it_and_keeps_what_was_learnt(caps, calls):
    exploration = (service := desk(tickets((4, 1)))).explore(**caps)
    assert (len(service.calls), exploration.stopped.is_cap) == (calls, True)
    assert exploration.observed().results
