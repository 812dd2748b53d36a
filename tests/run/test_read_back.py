"""A write whose id may have come from the wrong field is checked first, even with `yes`."""

import asyncio
import dataclasses
import json

import pytest

import tooldeps
from support.http_server import http_server
from support.runs import Bench, found, plan_of, step
from tooldeps import Graph, Link, ToolError
from tooldeps.results.same_record import is_same_record

TICKETS = [
    {"id": 2, "number": 1, "title": "Lamp"},
    {"id": 3, "number": 2, "title": "Door"},
    {"id": 4, "number": 3, "title": "Shelf"},
]


def list_tickets():
    return TICKETS


def get_ticket(index: int):
    if not 1 <= index <= 3:
        raise ToolError("no such ticket")
    return {"ticket": TICKETS[index - 1]}


def list_ticket_notes(index: int):
    return [{"id": 10 * index}]


def close_ticket(index: int):
    return index


def linked(graph, consumer, path, **fields):
    link = Link("list_tickets", consumer, "index", 1, 0.9, "schema", "", output_path=path)
    link = dataclasses.replace(link, entity="ticket", **fields)
    return Graph(graph.nodes.values(), [link], load_tools=graph.tools.values)


def closing(*readers, path="$[*].id", many="choose", title="Lamp", **link):
    bench = Bench(list_tickets, close_ticket, list_ticket_notes, *readers, yes=True)
    bench.graph = linked(bench.graph, "close_ticket", path, **link)
    run = bench.run(
        step("list_tickets") | {"where": {"title": title} if title else {}},
        step("close_ticket", index=found("list_tickets", path, many=many)),
    )
    return bench, run


def closed(bench):
    return sorted(call["index"] for call in bench.calls_of("close_ticket"))


@pytest.mark.parametrize("path", ["$[*].id", "$[*].number"])
@pytest.mark.parametrize(("title", "numbers"), [("Lamp", [1]), ("Shelf", [3]), ("", [1, 2, 3])])
def test_the_field_that_brings_the_record_back_is_the_one_written(path, title, numbers):
    bench, run = closing(get_ticket, path=path, title=title, many="each")
    assert (run.status, closed(bench)) == ("success", numbers)
    assert ("number, not its id" in run.steps["close_ticket"].message) == (path == "$[*].id")


def test_with_no_read_to_check_by_one_answer_settles_the_field_for_all():
    bench, run = closing(title="", many="each")
    [question] = run.questions
    assert [(o.value, o.label) for o in question.options] == [(2, "its id"), (1, "its number")]
    assert bench.resume(run).status == "human" and not closed(bench)
    assert (bench.resume(run, "number").status, closed(bench)) == ("success", [1, 2, 3])
    bench, run = closing()
    assert (bench.resume(run, "none").status, closed(bench)) == ("failed", [])


def test_an_id_that_names_another_record_is_never_written():
    def get_ticket(index: int):
        return {"id": 99, "title": "Roof"}

    bench, run = closing(get_ticket)
    assert (run.status, closed(bench)) == ("failed", [])
    assert "would name the wrong record" in run.steps["close_ticket"].message


def test_a_retry_neither_checks_nor_repeats_a_write_that_was_put_right():
    def list_tickets(cursor: int = 0):
        return {"rows": [TICKETS[cursor]], "next_cursor": (cursor + 1) % 3}

    bench = Bench(list_tickets, get_ticket, close_ticket, yes=True)
    bench.graph = linked(bench.graph, "close_ticket", "$.rows[*].id")
    every = found("list_tickets", "$.rows[*].id", many="each")
    run = bench.run(step("list_tickets"), step("close_ticket", index=every), max_pages=2)
    bench.calls.clear()
    assert (bench.resume(run, retry=True).status, closed(bench)) == ("success", [3])
    assert bench.calls_of("get_ticket") == [{"index": 4}, {"index": 3}]


def test_an_observed_link_needs_no_check():
    bench, _ = closing(get_ticket, path="$[*].number", observed=True, probability=0.1)
    assert (closed(bench), bench.calls_of("get_ticket")) == ([1], [])


@pytest.mark.parametrize(
    ("link", "options"),
    [
        ({"stated": True}, []),
        ({"observed": True}, []),
        ({"probability": 0.99}, [5]),
        ({"other_paths": ("$[*].place.row",)}, [5, 8]),
    ],
)
def test_the_graphs_own_doubts_count(monkeypatch, link, options):
    rows = [{"id": n, "title": t, "place": {"row": n + 3}} for n, t in [(4, "Door"), (5, "Lamp")]]
    monkeypatch.setitem(globals(), "TICKETS", rows)
    bench, run = closing(**link)
    assert [option.value for question in run.questions for option in question.options] == options
    assert closed(bench) == ([] if options else [5])


def test_a_lookup_on_the_way_to_a_write_is_checked_too():
    def delete_note(note_id: int):
        return note_id

    bench = Bench(list_tickets, get_ticket, list_ticket_notes, delete_note, yes=True)
    bench.graph = linked(bench.graph, "list_ticket_notes", "$[*].id")
    run = bench.run(
        step("list_tickets") | {"where": {"title": "Lamp"}},
        step("list_ticket_notes", index=found("list_tickets", "$[*].id")),
        step("delete_note", note_id=found("list_ticket_notes", "$[*].id")),
    )
    assert run.results["delete_note"] == 10


def test_over_http_the_read_is_the_get_of_the_same_path(tmp_path):
    paths = {
        "/desks/{desk}/tickets": {"get": {"operationId": "list_tickets"}},
        "/desks/{d}/tickets/{n}": {"get": {"operationId": "peek"}},
        "/desks/{desk}/tickets/{index}/lock": {"put": {"operationId": "lock"}},
    }
    (tmp_path / "api.json").write_text(json.dumps({"openapi": "3.1.0", "paths": paths}))
    graph = linked(tooldeps.build(tmp_path / "api.json"), "lock", "$[*].id")
    plan = plan_of(
        step("list_tickets", desk="a") | {"where": {"title": "Door"}},
        step("lock", desk="a", index=found("list_tickets", "$[*].id")),
    )

    def answer(request):
        last = request.target.rpartition("/")[2]
        if last == "tickets":
            return 200, TICKETS[:1], {"link": '<?after=1>; rel="next"'}
        return 200, TICKETS[int(last) - 1] if last.isdigit() else TICKETS[1:]

    async def go(url):
        async with tooldeps.OpenApiInvoker(url) as invoker:
            return await tooldeps.Runner(graph, invoker, yes=True).run(plan)

    with http_server(answer) as server:
        assert asyncio.run(go(server.url)).status == "success"
    ends = [f"{r.method} {r.target.removeprefix('/desks/a/tickets')}" for r in server.seen]
    assert ends == ["GET ", "GET ?after=1", "GET /3", "GET /2", "PUT /2/lock"]


@pytest.mark.parametrize(
    ("fetched", "verdict"),
    [
        ({"data": {"id": "2", "number": 1, "title": "Lamp, renamed"}}, True),
        ({"id": 3, "number": 1, "title": "Lamp"}, False),
        ({"number": 1, "title": "Door"}, False),
        ({"number": 1, "colour": "red"}, None),
        ({"notes": [{"id": 2, "title": "Lamp"}]}, None),
        ("Ticket 1: Lamp", True),
        ("Ticket 1: Lampshade", None),
        (None, None),
    ],
)
def test_what_proves_that_a_record_is_the_same(fetched, verdict):
    assert is_same_record(TICKETS[0], fetched, used=1) is verdict


@pytest.mark.parametrize(
    ("listed", "fetched", "is_same"),
    [
        ({"title": "Standup", "state": "closed"}, {"title": "Standup", "state": "open"}, False),
        ({"title": "Standup", "views": 3}, {"title": "Standup", "views": 4}, True),
        ({"title": "Q&A"}, {"title": "Q&amp;A"}, True),
        ({"title": "Shop", "text": "Milk"}, {"title": "Shop", "text": "Milk and eggs"}, True),
        ({"title": "Login"}, "# Login fails on phones", None),
        ({"title": "Login"}, "# Login\nState: open", True),
    ],
)
def test_a_title_alone_does_not_make_two_records_one(listed, fetched, is_same):
    assert is_same_record({"id": 2, **listed}, fetched, 2) is is_same


def deleting(target, *tools, many="choose", where=None, **arguments):
    """Run a delete whose id comes from the first tool."""
    bench = Bench(target, *tools, yes=True)
    bench.graph = tooldeps.build([target, *tools])
    name = next(each for each in bench.graph.nodes[target.__name__].required if each != "board_id")
    lookup = step(tools[0].__name__) | {"where": where or {}}
    binding = {"$from": tools[0].__name__, "many": many}
    return bench.run(lookup, step(target.__name__, **{name: binding}, **arguments))


def test_a_read_back_that_fails_is_put_to_the_person():
    def list_cards():
        return [{"id": 2, "title": "Lamp"}]

    def get_card(card_id: int):
        raise ToolError("no such card")

    def delete_card(card_id: int):
        return "Deleted"

    assert deleting(delete_card, list_cards).status == "success"
    assert deleting(delete_card, list_cards, get_card).status == "human"


@pytest.mark.parametrize(("board", "status"), [(10, "failed"), (20, "success")])
def test_a_record_is_not_deleted_under_another_parent(board, status):
    def list_cards():
        return [{"id": 1, "board_id": 20, "title": "Lamp"}]

    def delete_card(board_id: int, card_id: int):
        return "Deleted"

    assert deleting(delete_card, list_cards, board_id=board).status == status


def test_places_in_a_list_are_deleted_from_its_end():
    names = ["old", "old", "keep", "old", "last"]

    def list_rules():
        return [{"index": place, "name": name} for place, name in enumerate(names)]

    def delete_rule(index: int):
        del names[index]

    run = deleting(delete_rule, list_rules, many="each", where={"name": "old"})
    assert (run.status, names) == ("success", ["keep", "last"])


def test_a_condition_is_not_met_by_the_envelope():
    def list_jobs():
        return {"status": "ok", "jobs": [{"id": "jb_81KQ7a", "state": "running"}]}

    def delete_job(job_id: str):
        return "Deleted"

    assert deleting(delete_job, list_jobs, many="each", where={"status": "ok"}).status == "failed"


@pytest.mark.parametrize(
    ("sought", "status"), [("ann@x.test", "human"), ("Joann@x.test", "success")]
)
def test_a_search_that_finds_only_a_near_miss_asks(sought, status):
    def find_users(email: str):
        return [{"id": "us_81KQ7a", "email": "joann@x.test"}]

    def delete_user(user_id: str):
        return "Deleted"

    steps = step("find_users", email=sought), step("delete_user", user_id={"$from": "find_users"})
    assert Bench(find_users, delete_user, yes=True).run(*steps).status == status


def test_an_approval_shows_a_name_that_comes_in_parts():
    def list_patients():
        return [{"id": "pt_81KQ7a", "active": True, "name": [{"family": "Lovelace"}]}]

    def delete_patient(patient_id: str):
        return "Deleted"

    steps = step("list_patients"), step("delete_patient", patient_id={"$from": "list_patients"})
    assert "Lovelace" in Bench(list_patients, delete_patient).run(*steps).questions[0].text
