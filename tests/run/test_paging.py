"""A lookup is read to its end, however it is paged, or says that it was not."""

import asyncio
import json

import pytest

import tooldeps
from support.kinto import AUTHORIZATION, PAGE_SIZE, running_kinto
from support.runs import Bench, found, plan_of, step
from tooldeps import Outcome, Runner, ToolError

ROWS = [{"id": f"r{n}"} for n in range(7)]
IDS = [row["id"] for row in ROWS]


def part(start):
    return ROWS[start : start + 3]


def after(start):
    return str(start + 3) if ROWS[start + 3 :] else ""


def list_by_cursor(cursor: str = "0", limit: int = 3):
    return {"rows": part(int(cursor)), "response_metadata": {"next_cursor": after(int(cursor))}}


def list_by_token(page_token: str = "0"):
    more = {"nextPageToken": token} if (token := after(int(page_token))) else {}
    return {"data": {"columns": ["id"], "rows": part(int(page_token)), **more}}


def list_by_connection(after: str = "0"):
    info = {"hasNextPage": int(after) < 6, "endCursor": str(int(after) + 3)}
    return {"nodes": part(int(after)), "pageInfo": info}


def list_by_last_id(starting_after: str = ""):
    start = IDS.index(starting_after) + 1 if starting_after else 0
    return {"data": part(start), "has_more": bool(after(start))}


def list_from_one(page: int | None = None):
    return part(3 * ((page or 1) - 1))


def list_from_zero(page: int | None = None):
    return part(3 * (page or 0))


def list_refusing_past_the_end(page: int = 1):
    if page > 3:
        raise ToolError("no such page")
    return list_from_one(page)


def list_by_offset(offset: int = 0):
    return {"rows": part(offset), "total": 7, "offset": offset}


def list_by_link(skip: int = 0):
    return {"rows": part(skip), "next": after(skip) and f"https://rows.example/?skip={after(skip)}"}


def list_by_blocks(offset: int = 0):
    """As MCP content blocks arrive: one alone is no list."""
    return part(offset)[0] if len(part(offset)) == 1 else part(offset)


def list_beside_a_note(offset: int = 0):
    return [{"total": 7}, part(offset)]


def list_rows_beside_tags(offset: int = 0):
    return {"tags": [{"label": f"t{offset}{n}"} for n in range(4)], "rows": part(offset)}


def list_by_marker(marker: str = "m0"):
    start = int(marker[1:])
    return {"rows": part(start), "done": True} | ({"marker": f"m{start + 3}"} if start < 6 else {})


def list_below_its_default(offset: int = 0, limit: int = 50):
    return part(offset)


def list_since(since_id: str = ""):
    return part(IDS.index(since_id) + 1 if since_id else 0)


def drop(row_id):
    return row_id


def dropping(lister, arguments=None, many="each", path="$..id", **options):
    bench = Bench(lister, drop, yes=True)
    lookup = step(lister.__name__, id="rows", **arguments or {})
    run = bench.run(lookup, step("drop", row_id=found("rows", path, many=many)), **options)
    return bench, run, sorted(call["row_id"] for call in bench.calls_of("drop"))


@pytest.mark.parametrize("lister", [v for k, v in dict(globals()).items() if k.startswith("list_")])
def test_every_kind_of_paging_is_followed_up_to_the_cap(lister):
    _, run, dropped = dropping(lister, max_pages=3)
    assert (run.status, run.steps["rows"].message, dropped) == ("success", "", IDS)
    bench, run, dropped = dropping(lister, max_pages=2)
    assert (run.status, dropped) == ("partial", IDS[:6])
    assert "cut short after page 2: --max-pages" in run.steps["drop"].message
    assert bench.resume(run, retry=True).status == "success"
    assert sorted(call["row_id"] for call in bench.calls_of("drop")) == IDS


@pytest.mark.parametrize(("given", "ids"), [({"cursor": "3"}, IDS[3:6]), ({"limit": 3}, IDS[:3])])
def test_a_page_or_a_limit_that_was_asked_for_is_kept_to(given, ids):
    assert dropping(list_by_cursor, given)[2] == ids


def test_no_page_is_read_that_nothing_would_use():
    bench, _, dropped = dropping(list_by_cursor, many="choose", path="$.rows[0].id")
    assert (len(bench.calls), dropped) == (2, ["r0"])
    assert bench.run(step("list_by_cursor")).results["list_by_cursor"]["rows"] == part(0)


def test_part_of_a_list_is_never_taken_for_the_whole():
    def list_some():
        return {"rows": ROWS[:1], "has_more": True}

    _, run, dropped = dropping(list_some, many="choose")
    assert "no input asks for it" in run.questions[0].text and not dropped
    _, run, dropped = dropping(list_some, many="all")
    assert run.status == "failed" and not dropped


def test_a_list_that_loops_or_fails_midway_says_so():
    def list_looping(cursor: str = ""):
        return {"rows": part(0), "next_cursor": "again"}

    def list_failing(cursor: str = ""):
        return {"ok": False, "error": "slow down"} if cursor else list_looping()

    def list_deaf(page: int = 1):
        return part(0)

    for lister, words in [(list_looping, "repeats"), (list_failing, "slow down"), (list_deaf, "")]:
        _, run, dropped = dropping(lister)
        assert (run.status, dropped) == ("partial" if words else "success", IDS[:3])
        assert words in run.steps["rows"].message


@pytest.mark.parametrize(
    "second",
    [
        "Error: upstream timed out",
        "<html>Sign in</html>",
        {"message": "Slow down"},
        ToolError("no"),
    ],
)
def test_a_later_page_must_be_laid_out_like_the_first(second):
    def list_rows(offset: int = 0, limit: int = 3):
        if offset and isinstance(second, ToolError):
            raise second
        return second if offset else {"rows": part(0)}

    _, run, dropped = dropping(list_rows)
    assert (run.status, dropped) == ("partial", IDS[:3])


@pytest.mark.parametrize(
    ("page", "headers"),
    [
        ({"rows": part(0), "total_rows": 7}, {}),
        ({"rows": part(0), "total_pages": 3}, {}),
        ({"rows": part(0), "exceededLimit": True}, {}),
        ({"rows": part(0), "message": "Showing 3 of 7"}, {}),
        ({"rows": part(0), "view": {"hydra:next": "/rows?at=3"}}, {}),
        ({"rows": part(0), "_links": {"next": [{"href": "/rows?at=3"}]}}, {}),
        (["Showing 3 of 7", part(0)], {}),
        ([*part(0), {"has_more": True}], {}),
        (part(0), {"content-range": "items 0-2/7"}),
        (part(0), {"x-pagination": '{"HasNext": true}'}),
    ],
)
def test_a_sign_of_more_counts_wherever_it_stands(page, headers):
    def list_rows():
        pass

    async def invoke(call):
        return Outcome() if call.writes else Outcome(result=page, page_headers=headers)

    runner = Runner(Bench(list_rows, drop).graph, invoke, yes=True)
    each = found("list_rows", "$..id", many="each")
    run = asyncio.run(runner.run(plan_of(step("list_rows"), step("drop", row_id=each))))
    assert run.status == "partial" and "signs of more" in run.steps["list_rows"].message


def test_a_field_named_like_a_filter_is_not_sent_back():
    def list_rows(parent_id: str = "", since_id: str = ""):
        return {"rows": ROWS if parent_id or since_id != "q" else part(0), "parent_id": "up"}

    assert dropping(list_rows, {"since_id": "q"})[2] == IDS[:3]


def test_a_record_on_a_later_page_of_a_real_server_is_the_one_deleted(cli, tmp_path):
    with running_kinto(tmp_path) as kinto:
        names = [f"shelf {n}" for n in range(2 * PAGE_SIZE + 1)]
        ids = [kinto.add("/buckets", name=name)["id"] for name in names]
        slugs = {node.operation: slug for slug, node in tooldeps.build(kinto.spec).nodes.items()}
        plan_of(
            step(slugs["GET /buckets"], id="all"),
            step(slugs["DELETE /buckets/{id}"], id="delete")
            | {"arguments": {"id": found("all", "$.data[*].id")}},
        ).save(tmp_path / "plan.json")
        command = ["run", "plan.json", "--source", str(kinto.spec), "--base-url", kinto.base_url]
        command += ["--where", "name=shelf 0", "--yes", "--json", "--header"]
        refused = json.loads(cli(*command, "Authorization: Bearer nobody").stdout)
        done = cli(*command, f"Authorization: {AUTHORIZATION}")
        left = [each for each in ids if kinto.http.get(f"/buckets/{each}").is_success]
    assert "HTTP 401" in refused["steps"][0]["message"]
    assert (done.returncode, left) == (0, ids[1:]), done.stdout
