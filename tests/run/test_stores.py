import asyncio
import json

import pytest

from support.runs import Bench, found, plan_of, step
from tooldeps import Runs, TooldepsError
from tooldeps.runs.journal.stores import open_store


def list_ids():
    return [1, 2]


def send(value):
    return value


STEPS = (step("list_ids"), step("send", value=found("list_ids", "$[*]", many="each")))


@pytest.fixture(params=["", "lmdb:"], ids=["json", "lmdb"])
def location(request, tmp_path):
    return f"{request.param}{tmp_path / 'store'}"


def test_runs_are_listed_shown_resumed_and_deleted(location):
    assert Runs(location).ids() == []
    bench = Bench(list_ids, send, runs=Runs(location))
    for run_id in ["b", "a-1", "a"]:
        asyncio.run(bench.runner().run(plan_of(*STEPS), run_id=run_id))
    runs = Runs(location)
    assert bench.resume(runs.load("a"), "yes").results["send"] == [1, 2]
    assert {each: runs.load(each).status for each in runs.ids()} == {
        "a": "success",
        "a-1": "human",
        "b": "human",
    }
    with pytest.raises(TooldepsError, match="already has a run 'a'"):
        asyncio.run(bench.runner().run(plan_of(*STEPS), run_id="a"))
    runs.delete("a")
    assert runs.ids() == ["a-1", "b"]


@pytest.mark.parametrize("run_id", ["missing", "../store", "", "A\0"])
def test_an_unknown_id_is_an_error(location, run_id):
    for action in (Runs(location).load, Runs(location).delete):
        with pytest.raises(TooldepsError, match="has no run"):
            action(run_id)


def test_a_store_grows_to_fit(location):
    def get_large():
        return "x" * 20 * 2**20

    run = Bench(get_large, runs=Runs(location)).run(step("get_large"))
    assert len(Runs(location).load(run.id).results["get_large"]) == 20 * 2**20


def test_a_run_that_is_held_cannot_be_resumed_or_deleted(location, cli):
    runs = Runs(location)
    bench = Bench(list_ids, send, runs=runs)
    run = bench.run(*STEPS)
    with runs.reopen(run.id, None):
        with pytest.raises(TooldepsError, match="in use by another process"):
            bench.resume(run, "yes")
        assert "in use" in cli("runs", "delete", run.id, "--store", location).stderr
        assert runs.load(run.id).status == "human"
    assert bench.resume(run, "yes").status == "success"


def test_a_journal_cut_anywhere_resumes_and_repeats_no_write():
    first = Bench(list_ids, send, yes=True).run(*STEPS)
    path = Runs().folder / f"{first.id}.jsonl"
    whole = path.read_bytes()
    ends = [place + 1 for place, byte in enumerate(whole) if byte == ord("\n")]
    for cut in [*ends, *(end - 1 for end in ends[1:]), *(end - 9 for end in ends[1:])]:
        path.write_bytes(whole[:cut])
        entries = [json.loads(line) for line in whole[:cut].split(b"\n")[:-1]]
        begun = {e["index"] + 1 for e in entries if e["event"] == "calling" and e["writes"]}
        bench = Bench(list_ids, send, yes=True)
        run = bench.resume(first)
        run = bench.resume(run, answers={question.id: "done" for question in run.questions})
        assert run.status == "success"
        assert {each["value"] for each in bench.calls_of("send")} == {1, 2} - begun
        assert Runs().load(run.id).to_dict() == run.to_dict()


@pytest.mark.parametrize(
    ("line", "entry", "message"),
    [
        (0, '{"event": "started", "formatVersion": 2}', "version 2 is newer.*Upgrade"),
        (0, '{"event": "retried"}', r"entry 1 is damaged \(out of place"),
        (1, "{oops", "line 2: not valid JSON"),
        (1, "[]", "entry 2 is damaged"),
        (1, '{"event": "calling", "step": "nowhere", "index": 0, "writes": true}', "entry 2"),
    ],
)
def test_a_damaged_journal_is_refused_with_its_place(line, entry, message):
    run = Bench(list_ids, send).run(*STEPS)
    path = Runs().folder / f"{run.id}.jsonl"
    lines = path.read_text().split("\n")
    path.write_text("\n".join([*lines[:line], entry, *lines[line + 1 :]]))
    with pytest.raises(TooldepsError, match=f"{run.id}: .*{message}"):
        Runs().load(run.id)


def test_nothing_is_called_where_nothing_can_be_journalled(location, tmp_path):
    (tmp_path / "store").write_text("a file")
    bench = Bench(list_ids, send, yes=True, runs=Runs(location))
    with pytest.raises(TooldepsError, match="cannot use this run store"):
        bench.run(*STEPS)
    assert bench.calls == []


def test_a_truncated_lmdb_store_is_an_error_and_stays_as_it_is(cli, tmp_path):
    store = open_store(f"lmdb:{tmp_path}")
    for _ in range(30):
        store.append("a", b"x" * 3000)
    whole = (tmp_path / "data.mdb").read_bytes()
    for size in (len(whole) // 8192 * 4096, len(whole) - 100):
        (tmp_path / "data.mdb").write_bytes(whole[:size])
        result = cli("runs", "list", env={"TOOLDEPS_RUNS": f"lmdb:{tmp_path}"})
        assert (result.returncode, "is cut short" in result.stderr) == (2, True)
        assert (tmp_path / "data.mdb").read_bytes() == whole[:size]


def test_an_lmdb_store_that_ends_in_unwritten_free_pages_is_sound(tmp_path):
    import lmdb

    with lmdb.open(str(tmp_path), sync=False) as environment:
        for number in range(6):
            with environment.begin(write=True) as transaction:
                transaction.put(f"a/{number:09}".encode(), b"kept")
        with environment.begin(write=True) as transaction:
            transaction.put(b"b/0", b"x" * 100_000)
            transaction.delete(b"b/0")
        stated = (environment.info()["last_pgno"] + 1) * environment.stat()["psize"]
    assert (tmp_path / "data.mdb").stat().st_size < stated
    store = open_store(f"lmdb:{tmp_path}")
    assert store.read("a") == [b"kept"] * 6
    store.append("a", b"more")
    assert store.read("a")[-1] == b"more"
