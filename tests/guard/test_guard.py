import json
import random
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from support.graphs import graph_of, source, user
from tooldeps import Effect, Graph, Guard, Operation, TooldepsError, check

ANY = {"description": "Any value."}
SHA = "9fceb02d0ae598e95dc970b74767f19372d61af8"


def known(*producers, **options):
    return source(*producers, resolution="tool_or_user", **options)


def described(text, *producers, **options):
    return source(*producers, schema={"description": text}, **options)


ORDER = source("list_orders", schema=ANY, entity="order")
GRAPH = graph_of(
    {
        "list_shops": {},
        "list_parcels": {},
        "list_orders": {"shop_id": source("list_shops"), "owner": known(required=False)},
        "get_order": {"order_id": ORDER},
        "delete_order": {"shop_id": source("list_shops", required=False), "order_id": ORDER},
        "get_shop": {"shop_id": source("list_shops")},
        "get_user": {"user_id": source()},
        "assign": {"assignee_id": source()},
        "search_orders": {"query": user(), "cursor": user(required=False)},
        "get_commit": {"sha": user()},
        "list_files": {"path": user()},
        "get_file": {"path": known("list_files")},
        "write_file": {"path": known("list_files")},
        "list_tables": {},
        "do_sql": {"sql": user()},
        "get_table": {"table": known("list_tables")},
        "get_page": {},
        "click": {"target": described("A reference from the page, or a selector.", "get_page")},
        "hover": {"uid": source("get_page")},
        "pay": {"recipient": user(), "memo_text": user(required=False)},
        "get_flight": {"flight_number": user()},
        "create_note": {"id": user(), "idempotency_key": user(required=False)},
        "think": {"branch_id": user(required=False)},
        "draw": {"shapes": user(schema=ANY)},
        "generate": {"model_id": user()},
        "fill": {"shelf": source("get_page", schema={"minimum": 1, "maximum": 4})},
        "mail": {"to": user()},
        "insert_rows": {"rows": user(schema=ANY)},
        "query_rows": {"where": user(schema=ANY)},
        "add_texts": {"ids": source("list_tables", schema=ANY)},
        "upsert_point": {"point_id": source("list_tables")},
        "tag": {"label_id": source("list_tables", required=False)},
        "show": {"revision": user()},
        "get_request": {"reqid": user(schema=ANY), "grid": user(required=False)},
        "get_ticket": {"ticket_key": user()},
        "close_ticket": {"ticket_number": source("get_page", schema=ANY, entity="ticket")},
        "move": {"parent": user(schema={"type": "object"})},
    }
)


def guard_after(*history, **options):
    guard = Guard(GRAPH, **options)
    for each in history:
        guard.add_user(each) if isinstance(each, str) else guard.add_result(*each)
    return guard


def delete(order_id, *history, **options):
    return guard_after(*history, **options).check("delete_order", {"order_id": order_id})


def orders(result, **arguments):
    return "list_orders", arguments, result


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("see ORD-12", 12),
        ("see No.12", 12),
        ("https://x.test/o/12.diff", 12),
        ("https://x.test/o/12-blue-chair", 12),
        ("https://x.test/o/1#line-4455667", 4455667),
        ("https://x.test/o/1#note_r4455667", 4455667),
        ("https://x.test/?next=%2Fo%2Fab12cd", "ab12cd"),
        ("https://x.test/?node=4-17", "4:17"),
        ("order ١٢ please", 12),
        ("注文１２を", 12),
        ("orders 12-14", 13),
        ("order 1,234", 1234),
        ("order seven", 7),
        ("order W4021", "#W4021"),
        ("order #W4021", "W4021"),
        ("order abc-12", "ABC-12"),
        ("\x1b[32mab12cd\x1b[0m", "ab12cd"),
        (r"**ord\_81KQ**", "ord_81KQ"),
        (r"'a\tab12cd'", "ab12cd"),
    ],
)
def test_an_id_passes_as_people_write_it(text, value):
    assert delete(value, text).status == "ok"


@pytest.mark.parametrize(
    ("history", "value"),
    [
        ("Drop the 3 oldest orders", 3),
        ("Rules:\n1. Be brief.", 1),
        ("It cost $12", 12),
        (orders({"orders": [{"id": 88, "lines": 2}]}), 2),
        (orders("1,234 in all"), 234),
        (orders('{"id": "ab12cd... [truncated]'), "ab12cd"),
        (orders({"id": "ab12cd34"}), "AB12CD34"),
        (orders({"id": "ab12cd"}), "ab12cd\n"),
        ("Drop it", 0),
    ],
)
def test_weak_grounds_give_a_warning(history, value):
    verdict = delete(value, history)
    assert [(each.code, each.severity) for each in verdict.findings] == [("doubtful", "warn")]


@pytest.mark.parametrize(
    "reply",
    [
        "Order zz99x9 not found",
        "Could not load zz99x9",
        "订单 zz99x9 不存在",
        "Pesanan zz99x9 tidak ditemukan",
        {"message": "Not Found", "order_id": "zz99x9"},
        [],
    ],
)
@pytest.mark.parametrize("tool", ["get_order", "delete_order"])
def test_a_refusal_in_any_words_does_not_make_a_guess_real(tool, reply):
    assert not delete("zz99x9", (tool, {"order_id": "zz99x9"}, reply)).allowed


PAGE = ("get_page", {}, '- button "Go" [ref=e12]\n- heading h2')
FILES = ("list_files", {"path": "/p"}, "[FILE] a.py\n[DIR] my docs")
COMMITS = ("list_files", {}, f"commit {SHA}")
TABLES = ("list_tables", {}, "[{'name': 'users'}]")
FLIGHTS = ("get_page", {}, [{"flight_number": "KLM220"}])
MOVED = ("hover", {"uid": "1_5"}, "uid=5_1 button\nuid=5_2 link")
NEXT = ("search_orders", {"query": "a"}, {"next": "Y3Vyc29yOnYyOpK5MjAyNQ=="})
TICKETS = ("get_page", {}, [{"id": 2233445566, "number": 87, "key": "OPS-482"}])
SHAPES = [{"id": "start"}, {"id": "end", "source_id": "start"}]


@pytest.mark.parametrize(
    ("tool", "arguments", "history", "status"),
    [
        ("get_commit", {"sha": SHA[:7]}, COMMITS, "ok"),
        ("get_commit", {"sha": "release/1.2"}, COMMITS, "ok"),
        ("get_commit", {"sha": SHA[:-1] + "0"}, COMMITS, "block"),
        ("get_file", {"path": "/p/my docs"}, FILES, "ok"),
        ("get_file", {"path": "README.md"}, "Hi", "ok"),
        ("get_file", {"path": "/p/b.py"}, FILES, "warn"),
        ("write_file", {"path": "/p/a8f3k2j9.txt"}, FILES, "ok"),
        ("get_table", {"table": "USERS"}, TABLES, "ok"),
        ("get_table", {"table": "people"}, TABLES, "warn"),
        ("get_table", {"table": "q3_sales"}, ("do_sql", {"sql": "CREATE q3_sales"}, "OK"), "ok"),
        ("click", {"target": "e12"}, PAGE, "ok"),
        ("click", {"target": "h1"}, PAGE, "ok"),
        ("click", {"target": "#login > a"}, PAGE, "ok"),
        ("click", {"target": "e130"}, PAGE, "block"),
        ("click", {"target": "k4"}, PAGE, "block"),
        ("insert_rows", {"rows": [{"guest_id": "g-2002"}]}, "Hi", "ok"),
        ("insert_rows", {"rows": [{"order_id": "o-2002"}]}, "Hi", "block"),
        ("query_rows", {"where": {"$sort": {"order_id": -1}, "_id": "$city"}}, "Hi", "ok"),
        ("query_rows", {"where": {"guest_id": "g-2002"}}, "Hi", "warn"),
        ("query_rows", {"where": {"guest_id": SHA[:24]}}, "Hi", "block"),
        ("add_texts", {"ids": ["doc1"]}, "Hi", "warn"),
        ("add_texts", {"ids": [SHA]}, "Hi", "block"),
        ("upsert_point", {"point_id": SHA}, "Hi", "ok"),
        ("tag", {"label_id": "UNREAD"}, "Hi", "warn"),
        ("tag", {"label_id": "UNREAD"}, TABLES, "block"),
        ("tag", {"label_id": "LABEL_ID"}, "Hi", "block"),
        ("show", {"revision": "9fceb12"}, COMMITS, "block"),
        ("get_request", {"reqid": 41, "grid": "g4"}, ("get_page", {}, "reqid=41 GET"), "ok"),
        ("get_request", {"reqid": 42}, ("get_page", {}, "reqid=41 GET"), "block"),
        ("get_ticket", {"ticket_key": "OPS-483"}, TICKETS, "block"),
        ("close_ticket", {"ticket_number": 87}, TICKETS, "ok"),
        ("close_ticket", {"ticket_number": 2233445566}, TICKETS, "warn"),
        ("get_order", {"order_id": "2401.12345"}, orders([{"id": "2401.12345v2"}]), "ok"),
        ("get_order", {"order_id": "s_81KQ"}, ("list_shops", {}, "- Deli (ID: s_81KQ)"), "warn"),
        ("get_order", {"order_id": "u_81KQ"}, orders({"made_by": {"id": "u_81KQ"}}), "warn"),
        ("think", {"branch_id": "b1"}, "Hi", "warn"),
        ("hover", {"uid": "5_1"}, MOVED, "ok"),
        ("hover", {"uid": "5_3"}, MOVED, "block"),
        ("search_orders", {"query": "a", "cursor": "Y3Vyc29yOnYyOpK5MjAyNQ=="}, NEXT, "ok"),
        ("search_orders", {"query": "a", "cursor": "Y3Vyc29yOnYyOpK5MjAyNZ=="}, NEXT, "block"),
        ("search_orders", {"query": "a8f3k2j9d0"}, "Hi", "ok"),
        ("pay", {"recipient": "NL91ABNA0417164300"}, "Pay the rent", "block"),
        ("pay", {"recipient": "Ada", "memo_text": "a8f3k2j9d0"}, "Pay her", "ok"),
        ("get_flight", {"flight_number": "KLM221"}, FLIGHTS, "block"),
        ("get_flight", {"flight_number": "KLM221"}, "My usual flight", "ok"),
        ("create_note", {"id": "n-77", "idempotency_key": "a8f3k2j9d0"}, "Hi", "ok"),
        ("think", {"branch_id": "plan-b"}, "Hi", "warn"),
        ("draw", {"shapes": SHAPES}, "Hi", "ok"),
        ("generate", {"model_id": "big-4o"}, "Hi", "ok"),
        ("fill", {"shelf": 2}, "Anywhere", "block"),
        ("mail", {"to": "ada@x.test"}, "Mail Ada", "warn"),
        ("list_orders", {"shop_id": "s1", "owner": "ada@x.test"}, "Ada's in s1", "ok"),
        ("get_order", {"order_id": 5}, orders("| 5 | chair |\n| 6 | desk |", limit=5), "ok"),
    ],
)
def test_only_what_must_have_been_copied_is_blocked(tool, arguments, history, status):
    assert guard_after(history).check(tool, arguments).status == status


def test_an_object_that_is_sent_as_its_json_text_is_looked_into():
    guard = guard_after("Hi", schema_faults="warn")
    assert not guard.check("move", {"parent": json.dumps({"page_id": SHA})}).allowed


LISTING = orders({"orders": [{"id": "ord_81KQ", "user_id": "usr_77AB", "depot_id": "dep_31XY"}]})


@pytest.mark.parametrize(
    ("history", "value", "seen_as"),
    [
        (LISTING, "usr_77AB", "user"),
        (LISTING, "dep_31XY", "depot"),
        (orders({"stock": {"usr_77AB": {"user_id": "usr_77AB"}}}), "usr_77AB", "user"),
        (("list_shops", {}, [{"id": 7}]), 7, "shop"),
        (orders("- id: ord_81KQ\n  shop_id: shp_10AA"), "shp_10AA", "shop"),
    ],
)
def test_another_entitys_id_blocks_a_write_and_warns_on_a_read(history, value, seen_as):
    verdict = delete(value, history)
    assert [(each.code, each.severity) for each in verdict.findings] == [("wrong-entity", "block")]
    assert f"another kind of thing: {seen_as}." in verdict.message
    assert guard_after(history).check("get_order", {"order_id": value}).status == "warn"


def test_an_entity_that_no_input_takes_may_be_a_synonym_and_only_warns():
    assert delete("par_10AA", ("list_parcels", {}, [{"id": "par_10AA"}])).status == "warn"


@pytest.mark.parametrize("lister", ["list_shop_alerts", "list_alerts_for_shop", "get_shop"])
def test_the_bare_id_of_a_producer_fits_whatever_else_its_name_mentions(lister):
    tools = {"list_shops": {}, "delete_shop": {"shop_id": source("list_shops")}, lister: {}}
    graph = graph_of(tools | {"delete_rule": {"rule_id": source(lister)}})
    history = [{"tool": lister, "arguments": {}, "result": [{"id": "al_40AB"}]}]
    assert check(graph, "delete_rule", {"rule_id": "al_40AB"}, history).status == "ok"


def test_an_id_fits_its_kin_and_any_entity_that_it_was_also_seen_as():
    assert guard_after(LISTING).check("assign", {"assignee_id": "usr_77AB"}).status == "ok"
    assert delete(7, ("list_shops", {}, [{"id": 7}]), orders([{"id": 7}])).status == "ok"
    assert delete(7, ("list_shops", {}, [{"id": 7}]), "Drop order 7").status == "ok"


@pytest.mark.parametrize("slip", ["ord_81KO", "ord_18KQ", "ord_81kq", "ord_81KQQ"])
def test_a_mistyped_id_gets_the_real_one_and_is_never_quoted(slip):
    verdict = delete(slip, LISTING)
    assert (verdict.status, verdict.findings[0].suggestion) == ("block", "ord_81KQ")
    assert "ord_81KQ" not in verdict.message  # a model would delete whatever is suggested
    read = guard_after(LISTING).check("get_order", {"order_id": slip})
    assert 'Did you mean "ord_81KQ"?' in read.message
    assert slip not in verdict.message


def test_of_two_equally_near_ids_neither_is_suggested():
    assert not delete("ord_81KA", orders(["ord_81KB", "ord_81KC"])).findings[0].suggestion


def test_advice_gives_the_arguments_at_hand_from_the_call_or_from_a_result():
    call = {"shop_id": "s1", "order_id": "x9"}
    from_call = guard_after("In shop s1").check("delete_order", call)
    for verdict in (from_call, delete("x9", ("get_user", {}, {"shop_id": "s1"}))):
        assert 'Call list_orders with {"shop_id": "s1"} first' in verdict.message
        assert verdict.findings[0].arguments == {"shop_id": "s1"}


def test_advice_names_no_write():
    graph = graph_of({"create_job": {}, "get_job": {"job_id": source("create_job")}})
    finding = check(graph, "get_job", {"job_id": "j1"}).findings[0]
    assert (finding.call_first, "create_job" in finding.message) == ((), False)


def test_a_tool_with_operations_is_judged_and_advised_by_the_one_that_is_called():
    needed = {"with_arguments": {"action": "list"}, "when": {"action": ["show", "stop"]}}
    job = source("do_jobs", required=False, **needed)
    plain = graph_of({"do_jobs": {"action": user(), "job_id": job}})
    operations = (
        Operation({"action": ["list"]}, Effect.READ),
        Operation({"action": ["show"]}, Effect.READ, ("job_id",)),
        Operation({"action": ["stop"]}, Effect.DELETE, ("job_id",)),
    )
    node = replace(plain.node("do_jobs"), operations=operations)
    graph = Graph(
        [node], plain.self_lookups, plain.preconditions.values(), (), (), plain.tools.values
    )
    guard = Guard(graph, sees_user=False)
    assert guard.check("do_jobs", {"action": "show", "job_id": "j_4410"}).status == "ok"
    stopped = guard.check("do_jobs", {"action": "stop", "job_id": "j_4410"})
    assert stopped.needs_confirming
    assert 'Call do_jobs with {"action": "list"} first' in stopped.message
    assert 'pass it as `job_id` to do_jobs with {"action": "show"}' in stopped.message
    assert [each.code for each in guard.check("do_jobs", {"action": "stop"}).findings] == [
        "missing"
    ]


def test_blind_to_the_user_a_read_passes_and_its_success_vouches_for_the_write():
    guard, call = Guard(GRAPH, sees_user=False), {"order_id": "ord_55ZZ"}
    assert guard.check("get_order", call).status == "ok"
    verdict = guard.check("delete_order", call)
    assert (verdict.allowed, verdict.needs_confirming) == (False, True)
    assert "pass it as `order_id` to get_order" in verdict.message
    guard.add_result("get_order", call, "No such order")
    guard.add_result("search_orders", {"query": "ord_55ZZ"}, {"query": "ord_55ZZ", "took": 3})
    assert guard.check("delete_order", call).needs_confirming
    guard.add_result("get_order", call, {"item": "chair", "colour": "blue"})
    assert guard.check("delete_order", call).status == "ok"


@pytest.mark.parametrize("value", ["ord_55ZZ", "usr_77AB"])
def test_a_person_may_confirm_a_value(value):
    guard = guard_after(LISTING, sees_user=False)
    guard.confirm(guard.check("delete_order", {"order_id": value}))
    assert guard.check("delete_order", {"order_id": value}).status == "ok"


def test_a_schema_fault_needs_more_than_confirming_unless_it_is_a_warning():
    call = {"order_id": "ord_55ZZ", "shop_id": 5}
    strict = guard_after("5", sees_user=False, schema_faults="block")
    assert not strict.check("delete_order", call).needs_confirming
    lenient = guard_after("5", sees_user=False)
    assert lenient.check("delete_order", call).needs_confirming
    assert check(GRAPH, "pay", {}, schema_faults="warn").status == "warn"


@pytest.mark.parametrize(
    "name", ["mcp__my_shop__get_order", "mcp_shop_get_order", "shop__get_order", "kit.get_order"]
)
def test_a_clients_prefix_is_seen_through(name):
    assert Guard(GRAPH).check(name, {}).tool == "get_order"


@pytest.mark.parametrize("name", ["force_get_order", "mcp__shop__force_get_order"])
def test_a_longer_name_is_another_tool(name):
    assert Guard(GRAPH).check(name, {}).findings[0].code == "unknown-tool"


def test_a_message_that_is_not_understood_vouches_for_nothing_and_is_named():
    guard = Guard(GRAPH)
    guard.add([{"role": "critic", "content": "Use ord_55ZZ"}, {"role": "user", "content": "Go"}])
    verdict = guard.check("delete_order", {"order_id": "ord_55ZZ"})
    assert not verdict.allowed
    assert "critic" in verdict.warnings[0]


def test_a_restored_guard_has_its_values_its_options_and_its_open_calls():
    guard = guard_after(LISTING, "Also \ud800 ord_10AA", schema_faults="warn")
    function = {"name": "get_order", "arguments": '{"order_id": "ord_55ZZ"}'}
    guard.add({"role": "assistant", "tool_calls": [{"id": "c1", "function": function}]})
    restored = Guard.restore(GRAPH, guard.save())
    assert restored.save() == guard.save()
    restored.add({"role": "tool", "tool_call_id": "c1", "content": "Hm, ord_55ZZ?"})
    values = ("ord_81KQ", "ord_10AA", "usr_77AB", "ord_55ZZ")
    allowed = [restored.check("delete_order", {"order_id": each}).allowed for each in values]
    assert allowed == [True, True, False, False]
    assert restored.schema_faults == "warn"


@pytest.mark.parametrize(
    ("change", "told"),
    [({"formatVersion": 3}, "newer"), ({"ledger": [[1]]}, "ledger"), ({"reader": 3}, "reader")],
)
def test_a_saved_guard_that_cannot_be_read_says_why(change, told):
    with pytest.raises(TooldepsError, match=told):
        Guard.restore(GRAPH, json.loads(Guard(GRAPH).save()) | change)


def test_threads_may_add_and_check_at_once():
    guard = Guard(GRAPH)

    def work(number):
        ids = [f"ord_{number}x{each}" for each in range(50)]
        guard.add_result(*orders(ids))
        return guard.check("delete_order", {"order_id": ids}).status, bool(guard.save())

    with ThreadPoolExecutor(8) as pool:
        assert set(pool.map(work, range(24))) == {("ok", True)}


@pytest.mark.parametrize("joiner", [list, " ".join])
def test_memory_stays_within_its_bound_and_the_newest_ids_stay(joiner):
    guard, rng = Guard(GRAPH, max_bytes=2**20), random.Random(0)
    pages = [[f"{rng.getrandbits(48):012x}" for _ in range(50)] for _ in range(800)]
    tracemalloc.start()
    for page in pages:
        guard.add_result(*orders(joiner(page)))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 2**20
    assert guard.check("delete_order", {"order_id": pages[-1]}).status == "ok"
    assert "forgotten" in guard.check("delete_order", {"order_id": pages[0]}).warnings[0]


IDS = st.from_regex(r"[a-z]{2,4}[_-]?[0-9][0-9A-Za-z]{3,12}", fullmatch=True)
FRAMES = ["{}", "Order {}.", "| {} | a |", "<id>{}</id>", "id={}&a=1", "/o/{}/x", "a,{},b", "`{}`"]


@given(IDS, st.sampled_from(FRAMES), st.text(max_size=400))
def test_an_id_is_found_in_any_text_and_its_neighbour_is_not(value, frame, noise):
    history = orders(f"Orders\n{frame.format(value)}\n{noise}\n.", shop_id="s")
    assert delete(value, history).allowed
    assert not delete(f"{value}9z9", history).allowed


@given(st.text(max_size=30), st.sampled_from(sorted(GRAPH.nodes)))
def test_any_text_gets_a_verdict_in_any_input(text, tool):
    arguments = {entry.name: text for entry in GRAPH.node(tool).inputs} | {text: {text: text}}
    guard = guard_after(text, (tool, arguments, {text: [text]}))
    assert json.dumps(Guard.restore(GRAPH, guard.save()).check(tool, arguments).to_dict())
    assert Guard(GRAPH).check(tool, arguments).message
