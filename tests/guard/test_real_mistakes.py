"""Kinds of wrong value that models really send, and kinds of right call that must pass."""

import json
import random

import pytest

import tooldeps
from support.catalogs import tool

PAGE, TABLE = "6b1f0c52-7d3e-4a19-8c55-0e9d2a7f4b31", "d42a9e07-31c8-4f6b-a0d4-5b7c81e3f962"
TEXT = {"type": "string"}


def obj(**properties):
    return {"type": "object", "properties": properties}


def taking(name, /, *required, **optional):
    made = tool(name, *required)
    made["inputSchema"]["properties"] |= optional
    return made


GRAPH = tooldeps.build(
    [
        tool("search", "query", description="Search pages and tables by title."),
        taking("create_page", "title", parent=obj(page_id=TEXT)),
        taking("update_page", "page_id", properties={"type": "object"}),
        tool("members_list"),
        tool("roles_list"),
        tool("remove_member", "member_id"),
        tool("delete_role", "role_id"),
        taking("add_member_to_role", "role_id", data=obj(id=TEXT, type=TEXT)),
        taking("create_invite", data=obj(links=obj(role=obj(data=obj(id=TEXT, type=TEXT))))),
        taking("execute_action", "action_name", arguments_json=TEXT),
        tool("list_releases"),
        tool("get_release", "release_id"),
        tool("list_release_assets", "release_id"),
        tool("delete_release_asset", "asset_id"),
        tool("list_pull_requests"),
        tool("get_pull_request", "pull_request_number"),
        tool("delete_release", "release_id"),
        tool("run_query", "sql"),
        tool("list_repositories", "owner"),
        tool("update_file", "path", "sha"),
        tool("set_secret", "secret_name", "encrypted_value"),
        tool("get_order", "order_id"),
        taking("turn_on", name=TEXT, area=TEXT, floor=TEXT),
        tool("delete_scene", "name"),
    ]
)
HOUSE = "\n".join(
    f"- names: {area} {thing}\n  areas: {area}"
    for area, thing in [("Hall", "Lamp"), ("Kitchen", "Fan"), ("Garage", "Door Lock")]
)


@pytest.fixture
def guard():
    guard = tooldeps.Guard(GRAPH)
    guard.add_user("Fix docs/intro.md, and look at order 93")
    guard.add_user(HOUSE)
    found = [{"object": "page", "id": PAGE}, {"object": "table", "id": TABLE}]
    guard.add_result("search", {"query": "team"}, {"results": found})
    guard.add_result("members_list", {}, [{"id": "mem_4Kq81Zx"}])
    guard.add_result("roles_list", {}, [{"id": "rol_7Tn52Bc"}])
    guard.add_result("list_releases", {}, [{"id": 81234567}])
    guard.add_result("list_release_assets", {"release_id": 81234567}, [{"id": 55512399}])
    guard.add_result("list_pull_requests", {}, [{"number": 4127, "title": "Fix"}])
    return guard


def routed(**arguments):
    return {"action_name": "remove_member", "arguments_json": json.dumps(arguments)}


def related(page):
    return {"page_id": PAGE, "properties": {"Next": {"relation": [{"id": page}]}}}


def invite(role):
    return {"data": {"links": {"role": {"data": {"id": role, "type": "roles"}}}}}


@pytest.mark.parametrize(
    ("status", "name", "arguments"),
    [
        ("block", "create_page", {"title": "Notes", "parent": {"page_id": TABLE}}),
        ("ok", "create_page", {"title": "Notes", "parent": {"page_id": PAGE}}),
        ("block", "remove_member", {"member_id": "rol_7Tn52Bc"}),
        ("block", "delete_release_asset", {"asset_id": "81234567"}),
        ("ok", "delete_release_asset", {"asset_id": "55512399"}),
        ("block", "delete_release", {"release_id": "55512399"}),
        ("block", "delete_release", {"release_id": "4127"}),
        ("ok", "get_pull_request", {"pull_request_number": "4127"}),
        ("block", "create_invite", invite("rol_9Zz99Zz")),
        ("warn", "create_invite", invite("mem_4Kq81Zx")),
        ("ok", "create_invite", invite("rol_7Tn52Bc")),
        ("block", "execute_action", routed(member_id="mem_9Wd33Lp")),
        ("block", "execute_action", routed(member_id="rol_7Tn52Bc")),
        ("ok", "execute_action", routed(member_id="mem_4Kq81Zx")),
        ("warn", "run_query", {"sql": "delete from members where id = 'mem_9Wd33Lp'"}),
        ("ok", "run_query", {"sql": "delete from members where id = 'mem_4Kq81Zx'"}),
        ("ok", "run_query", {"sql": "select * from sales_2024 where total > 12345678"}),
        ("block", "remove_member", {"member_id": "{{id}}"}),
        ("block", "list_repositories", {"owner": "your-username"}),
        ("block", "list_repositories", {"owner": "current_org"}),
        ("block", "list_repositories", {"owner": "unknown"}),
        ("block", "list_repositories", {"owner": "example-org"}),
        ("block", "list_repositories", {"owner": "OWNER"}),
        ("warn", "list_repositories", {"owner": "todo-labs"}),
        ("block", "update_page", related(PAGE[:-12] + "9a8b7c6d5e4f")),
        ("ok", "update_page", related(PAGE)),
        ("block", "list_repositories", {"owner": "org_123"}),
        ("block", "update_file", {"path": "docs/intro.md", "sha": "docs/intro.md"}),
        ("warn", "get_order", {"order_id": "ORD-000093"}),
        ("ok", "set_secret", {"secret_name": "KEY", "encrypted_value": "c2V9jcm7V0Z3h4aQ8x1Q=="}),
        ("ok", "turn_on", {"name": "hall lamp", "area": "Hall"}),
        ("warn", "turn_on", {"area": "Upstairs"}),
        ("warn", "turn_on", {"area": "Hall", "floor": "Hall"}),
    ],
)
def test_verdict(guard, status, name, arguments):
    verdict = guard.check(name, arguments)
    assert verdict.status == status, verdict.message


def test_a_records_number_and_the_id_of_its_parts_are_not_its_id():
    graph = tooldeps.build(
        [
            tool("list_workflows"),
            tool("delete_workflow", "workflow_id"),
            tool("list_runs"),
            tool("delete_run", "run_id"),
        ]
    )
    guard = tooldeps.Guard(graph)
    guard.add_result("list_runs", {}, {"workflow_runs": [{"id": 9123456789, "run_number": 12}]})
    assert guard.check("delete_run", {"run_id": "9123456789"}).status == "ok"
    assert guard.check("delete_run", {"run_id": "12"}).status == "warn"
    assert guard.check("delete_workflow", {"workflow_id": "9123456789"}).status == "block"


@pytest.mark.parametrize("wrap", [list, lambda names: {"tables": names}])
def test_a_list_of_bare_names_is_a_listing(wrap):
    guard = tooldeps.Guard(tooldeps.build([tool("list_tables"), tool("get_table", "table_name")]))
    guard.add_result("list_tables", {}, wrap(["customers", "invoices", "customer_notes"]))
    assert guard.check("get_table", {"table_name": "invoices"}).status == "ok"
    assert guard.check("get_table", {"table_name": "notes"}).status == "warn"


def test_a_timestamp_that_keys_a_record_is_an_id_and_a_name_is_not():
    graph = tooldeps.build([tool("list_channels"), tool("reply", "channel_id", "thread_ts")])
    guard = tooldeps.Guard(graph)
    channel = {"id": "C04AB12CD9X", "name": "general", "latest": {"ts": "1712345678.203917"}}
    guard.add_result("list_channels", {}, [channel])

    def status(channel, thread):
        return guard.check("reply", {"channel_id": channel, "thread_ts": thread}).status

    assert status("C04AB12CD9X", "1712345678.203917") == "ok"
    assert status("C04AB12CD9X", "1712349999.000100") == "block"
    assert status("general", "1712345678.203917") == "warn"


def test_the_last_digits_of_an_id_do_not_vouch_for_it(guard):
    guard.add_user("I mean the one ending in 7447")
    assert guard.check("get_order", {"order_id": "7447"}).status == "warn"


def test_an_unlisted_name_gets_its_near_match_but_not_for_a_delete(guard):
    assert (
        guard.check("turn_on", {"name": "Door Lock"}).findings[0].suggestion == "Garage Door Lock"
    )
    verdict = guard.check("delete_scene", {"name": "Door Lock"})
    assert (verdict.status, verdict.findings[0].suggestion) == ("warn", "")
    assert "Garage" not in verdict.message


def test_advice_names_the_next_lookup_once_one_has_held_nothing():
    tools = [tool("list_tasks"), tool("search_tasks"), tool("delete_task", "task_id")]
    guard, advised = tooldeps.Guard(tooldeps.build(tools)), []
    for _ in range(3):
        advised.append(guard.check("delete_task", {"task_id": "t_771"}).findings[0].call_first)
        for name in advised[-1]:
            guard.add_result(name, {}, {"tasks": [], "total": 0})
    assert advised == [("list_tasks",), ("search_tasks",), ()]


def test_what_the_user_said_is_forgotten_last():
    guard = tooldeps.Guard(GRAPH, max_bytes=2**20)
    guard.add_user("Remove mem_user447")
    guard.add_result("members_list", {}, [{"id": f"mem_{n:07}"} for n in range(60_000)])
    assert guard.check("remove_member", {"member_id": "mem_user447"}).status == "ok"
    assert not guard.check("remove_member", {"member_id": "mem_0000001"}).allowed


@pytest.mark.parametrize("seed", range(4))
def test_a_large_result_gives_the_verdicts_of_a_small_one_however_it_is_laid_out(seed):
    rng = random.Random(seed)
    ids = [f"{rng.getrandbits(48):012x}" for _ in range(1500)]
    records = [{"id": each, "role_id": each[::-1]} for each in ids]
    rows = "\n".join(f"| {each['id']} | {each['role_id']} |" for each in records)
    result = [
        {"data": {"members": records}},
        {"content": [{"type": "text", "text": json.dumps(records)}]},
        {"members": {each["id"]: each for each in records}},
        f"| member_id | role_id |\n| --- | --- |\n{rows}",
    ][seed]
    first = tooldeps.Guard(GRAPH)
    first.add_result("members_list", {}, result)
    for guard in (first, tooldeps.Guard.restore(GRAPH, first.save())):
        for each in rng.sample(ids, 15):
            assert guard.check("remove_member", {"member_id": each}).status == "ok"
            assert not guard.check("remove_member", {"member_id": each[::-1]}).allowed
            assert not guard.check("remove_member", {"member_id": each[1:] + "f"}).allowed


@pytest.mark.parametrize(
    "step",
    [
        {"id": "r2", "run_type": "tool", "name": "x", "inputs": {"member_id": "mem_9Wd33Lp"}},
        {"observations": [{"id": "o1", "type": "TOOL", "input": '{"member_id": "mem_9Wd33Lp"}'}]},
    ],
)
def test_a_models_own_call_in_a_tracing_export_vouches_for_nothing(step):
    assert not tooldeps.check(GRAPH, "remove_member", {"member_id": "mem_9Wd33Lp"}, [step]).allowed


@pytest.mark.parametrize(
    ("status", "name", "arguments"),
    [
        ("warn", "call_api", {"path": "/v1/members/mem_9Wd33Lp"}),
        ("ok", "call_api", {"path": "/v1/members/mem_4Kq81Zx"}),
        ("block", "call_api", {"body": json.dumps({"member_id": "mem_9Wd33Lp"})}),
        ("block", "call_api", {"variables": {"id": "mem_9Wd33Lp"}}),
        ("block", "send_credit", {"destination": "mem_9Wd33Lp"}),
        ("ok", "send_credit", {"destination": "mem_4Kq81Zx", "clientToken": PAGE}),
        ("ok", "send_credit", {"note": "Unlike mem_9Wd33Lp"}),
    ],
)
def test_a_token_shaped_like_real_ids_is_checked_under_any_name(status, name, arguments):
    tools = [
        tool("list_members"),
        tool("remove_member", "member_id"),
        tool("call_api", path=TEXT, body=TEXT, variables={"type": "object"}),
        tool("send_credit", destination=TEXT, note=TEXT, clientToken=TEXT),
    ]
    guard = tooldeps.Guard(tooldeps.build(tools))
    guard.add_result("list_members", {}, [{"id": "mem_4Kq81Zx"}])
    assert guard.check(name, arguments).status == status


@pytest.mark.parametrize("spelt", [json.dumps, repr])
@pytest.mark.parametrize("held", [{"role": "rol_2Hd64Vw"}, {"milestone": {"id": "rol_2Hd64Vw"}}])
def test_an_id_that_a_record_points_to_is_not_its_own(guard, held, spelt):
    guard.add_result("members_list", {}, spelt([{"id": "mem_8Ps27Ya", **held}]))
    (finding,) = guard.check("remove_member", {"member_id": "rol_2Hd64Vw"}).findings
    assert finding.code == "wrong-entity"
    assert guard.check("remove_member", {"member_id": "mem_8Ps27Ya"}).status == "ok"


def test_part_of_a_listed_name_is_another_name():
    guard = tooldeps.Guard(tooldeps.build([tool("list_buckets"), tool("delete_bucket", "bucket")]))
    guard.add_result("list_buckets", {}, [{"name": "acme-logs-prod"}])
    assert guard.check("delete_bucket", {"bucket": "acme-logs"}).status == "warn"
    assert guard.check("delete_bucket", {"bucket": "acme-logs-prod"}).status == "ok"


def test_a_query_that_comes_back_vouches_for_no_number_in_it(guard):
    sql = "select * from releases where id = 4821"
    guard.add_result("run_query", {"sql": sql}, {"sql": sql, "rows": []})
    assert not guard.check("delete_release", {"release_id": "4821"}).allowed
