"""The plans and the paused runs of a release open whole, and go on to their end."""

import asyncio
import hashlib
import json

import diskcache
import pytest

import tooldeps
from released.releases import (
    REPLIES,
    STORES,
    carry_on,
    depot_runner,
    losses,
    read_json,
    report,
)

RESULTS = {"ship": "shipped 502 of [11, 12]: fragile", "receipt": "2 for Ada"}
EVERY_CALL = ["ship_parcel", "get_receipt", "get_receipt"]  # the receipt asks, and is called again
CALLS_LEFT = {
    "first-question": EVERY_CALL,
    "second-question": EVERY_CALL,
    "approval": EVERY_CALL,
    "uncertain": EVERY_CALL,
    "failed": EVERY_CALL,
    "tool-asks": ["get_receipt"],
    "finished": [],
}


@pytest.mark.parametrize("path", ["given/plan.json", "written/plan.json"])
def test_a_plan_opens_whole_and_runs(release, tmp_path, path):
    plan = tooldeps.Plan.load(release / path)
    assert losses(read_json(release / "written/plan.json")["steps"], plan.to_dict()["steps"]) == []
    runner = depot_runner(release, tooldeps.Runs(tmp_path / "runs"))
    run = asyncio.run(carry_on(runner, asyncio.run(runner.run(plan))))
    assert (run.status, losses(RESULTS, run.results)) == ("success", [])


@pytest.mark.parametrize("store", STORES)
def test_saved_runs_open_whole(release, store):
    runs = tooldeps.Runs(STORES[store].format(release / "written"))
    today = {each: runs.load(each).to_dict() for each in runs.ids()}
    assert losses(read_json(release / f"seen/runs-{store}.json"), today) == []


@pytest.mark.parametrize("store", STORES)
@pytest.mark.parametrize("run_id", CALLS_LEFT)
def test_a_saved_run_goes_on_and_repeats_no_call(release, store, run_id):
    called = []

    def watched(invoker):
        return lambda call: called.append(call.tool.slug) or invoker(call)

    runs = tooldeps.Runs(STORES[store].format(release / "written"))
    runner = depot_runner(release, runs, wrap=watched)
    asyncio.run(carry_on(runner, asyncio.run(runner.resume(run_id, retry=run_id == "failed"))))
    run = runs.load(run_id)
    assert (run.status, losses(RESULTS, run.results)) == ("success", [])
    assert called == CALLS_LEFT[run_id]


def test_resume_finds_the_options_that_the_run_began_with(release, monkeypatch):
    store = (release / "written/runs").resolve()
    run_id = tooldeps.Runs(store).ids()[0]  # the command's run has a date for its id
    # The release cached them under the store's absolute path, so they are put in place here.
    key = hashlib.sha256(json.dumps([str(store), run_id]).encode()).hexdigest()
    options = read_json(release / "written/run-options.json")
    with diskcache.Cache(
        release / "written/cache/run-options-v1", disk=diskcache.JSONDisk
    ) as cache:
        cache[key] = {**options, "folder": str(release / options["folder"])}
    monkeypatch.chdir(release)
    run = report("runs", "show", run_id, "--store", str(store))
    for _ in range(3):  # no approval is among them, since the run began with --yes
        run = report("resume", run_id, REPLIES[run["questions"][0]["kind"]], "--store", str(store))
    assert run["status"] == "success"
