"""Record what the installed tooldeps writes and offers, in tests/released/VERSION.

Run it once for each release, in that release's checkout and with it installed:

    PYTHONPATH=tests python -m released.record VERSION

`given/` holds files as a user writes them. It starts as a copy of the last release's; add to it
whatever the new release newly accepts. The rest comes from the release itself: `written/` has the
files that it stored, `seen/` what it read in them, and `surface/` the names that its docs show.
"""

import asyncio
import dataclasses
import json
import os
import shlex
import shutil
import sys
import tempfile
from contextlib import chdir
from pathlib import Path

import diskcache

import tooldeps
from released import surface
from released.releases import HERE, RELEASES, STORES, carry_on, command, depot_runner, report
from support.composio_server import KEY, ComposioServer, composio_tool
from support.gateway import config, over_stdio, shop
from support.model_answers import answering
from support.model_server import MODEL, ModelServer

FORUM = [composio_tool("forum", "list_topics"), composio_tool("forum", "pin_topic", ["topic_id"])]


def save(path, records):
    """A JSON object, with a line for each key."""
    lines = (f"{json.dumps(key)}: {json.dumps(value)}" for key, value in records.items())
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("{\n" + ",\n".join(lines) + "\n}\n", encoding="utf-8")


def write_builds(folder):
    with ComposioServer({"forum": FORUM}) as server:
        os.environ.update(COMPOSIO_API_KEY=KEY, COMPOSIO_BASE_URL=server.url)
        report("fetch", "forum@latest", "forum@20260101_00")
    with ModelServer(answering(voucher_id="list_rewards")) as server:
        report("build", "--llm", MODEL, "--api-base", server.url)
    report("build", "--out", "../written/artifacts")
    report("build", "--out", "../written/described", "--descriptions")
    (folder / "written/described/tools.json").unlink()
    graph = tooldeps.load_graph(folder / "written/artifacts")
    parts = {
        "nodes": graph.nodes.values(),
        "links": graph.links,
        "orderings": graph.orderings,
        "preconditions": graph.preconditions.values(),
        "tools": graph.tools.values(),
    }
    read = {name: [dataclasses.asdict(each) for each in part] for name, part in parts.items()}
    save(folder / "seen/graph.json", {**read, "stale_rules": graph.stale_rules})
    reports = {}
    for line in ("validate", "eval", "eval task-labels.jsonl"):
        reports[line] = report(*line.split(), "--graph", "../written/artifacts")
    save(folder / "seen/reports.json", reports)


def write_observations():
    report("observe", "desk.json", "--traces", "traces.jsonl", "--out", "../written/observed.json")


def write_guard(folder):
    """One that has a call in mid-stream, and an entry of each kind in its ledger."""
    guard = tooldeps.Guard(tooldeps.load_graph(folder / "written/artifacts"), block_at=0.75)
    guard.add_user("Merge tk_30155, and whatever the inbox names")
    guard.add_result("read_inbox", {}, {"mail": [{"ticket": "tk_90417"}]})
    guard.add_result("create_ticket", {"title": "Lamp", "owner": "ada"}, {"id": "tk_51820"})
    guard.add_result("close_ticket", {"ticket_id": "tk_66666"}, "No such ticket: tk_66666")
    call = {"id": "c1", "type": "function", "function": {"name": "list_tickets", "arguments": "{}"}}
    guard.add({"role": "assistant", "tool_calls": [call]})
    (folder / "written/guard.json").write_text(guard.save(), encoding="utf-8")


async def write_gateway_files(folder):
    server = shop()
    source = "mcp:shop=" + shlex.join([server["command"], *server["args"]])
    lists = ("--mcp-lists", folder / "written/mcp-lists.json")
    await asyncio.to_thread(report, "build", source, *map(str, lists), "--out", "../written/shop")
    (folder / "written/shop/tools.json").unlink()
    log = ("--log", folder / "written/gateway-log.jsonl")
    async with over_stdio(folder, config(folder, shop=server), *log) as client:
        await client.call_tool("cancel_order", {"order_id": "ord_00AA0a0"})


def ending_shipment(outcome):
    def wrap(invoker):
        async def invoke(call):
            return outcome if call.tool.slug == "ship_parcel" else await invoker(call)

        return invoke

    return wrap


async def write_runs(folder, runs):
    """A run at each kind of question, and between them every kind of journal entry."""
    plan = tooldeps.Plan.load(folder / "given/plan.json")

    async def start(name, replies, **options):
        runner = depot_runner(folder, runs, **options)
        await carry_on(runner, await runner.run(plan, run_id=name), replies=replies)
        return runner

    for replies, name in enumerate(["first-question", "second-question", "approval", "tool-asks"]):
        await start(name, replies)
    lost = tooldeps.Outcome(status="error", message="timed out", uncertain=True)
    await start("uncertain", 3, wrap=ending_shipment(lost))
    failing = await start("failed", 3, wrap=ending_shipment(tooldeps.Outcome(status="failed")))
    await carry_on(failing, await failing.resume("failed", retry=True))
    await start("finished", 10)
    await (await start("refused", 2)).resume("refused", "no")
    replies = [
        {"intent": "new_discussion"},
        {"intent": "revise"},
        {"steps": []},
        {"answer": "Off."},
    ]
    with ModelServer([{"value": 502}, *replies]) as server:
        runner = await start("revised", 0, model=tooldeps.ModelClient(MODEL, api_base=server.url))
        await runner.resume("revised", "fragile")
        await runner.resume("revised", "What is the weather like?")
        await runner.resume("revised", "Forget about shipping it")


def write_plans_and_runs(folder):
    depot = ("--source", "python:depot")
    command("plan", "--load", "plan.json", *depot, "--out", "../written/plan.json")
    stores = {name: store.format(folder / "written") for name, store in STORES.items()}
    for store in stores.values():
        asyncio.run(write_runs(folder, tooldeps.Runs(store)))
    report("run", "plan.json", *depot, "--yes", "--store", stores["files"])
    for name, store in stores.items():
        runs = tooldeps.Runs(store)
        seen = {each: runs.load(each).to_dict() for each in runs.ids()}
        save(folder / f"seen/runs-{name}.json", seen)
    # A run's options are cached under its absolute path, so the tests put them back themselves.
    section = folder / "written/cache/run-options-v1"
    with diskcache.Cache(section, disk=diskcache.JSONDisk) as cache:
        (options,) = (cache[key] for key in cache)
    save(folder / "written/run-options.json", {**options, "folder": "given"})
    shutil.rmtree(section)


def main():
    home = HERE / sys.argv[1]
    if (home / "written").exists():
        sys.exit(f"{home.name} is recorded already, and a release's files never change.")
    if not home.exists():
        shutil.copytree(HERE / RELEASES[-1] / "given", home / "given")
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        shutil.copytree(home / "given", folder / "given")
        os.environ["TOOLDEPS_CACHE"] = str(folder / "written/cache")
        with chdir(folder / "given"):
            write_builds(folder)
            write_observations()
            write_guard(folder)
            write_plans_and_runs(folder)
            asyncio.run(write_gateway_files(folder))
        lists = {
            "python": surface.documented(
                surface.python_surface(folder, folder / "scratch"), Path.cwd()
            ),
            "commands": surface.command_surface(),
            "mcp": surface.mcp_surface(folder),
        }
        for name, names in lists.items():
            save(folder / f"surface/{name}.json", dict(sorted(names.items())))
        for part in ("written", "seen", "surface"):
            # Vectors and the derived caches are made anew, and locks hold nothing.
            passing = shutil.ignore_patterns("embeddings-*", "builds-*", "search-*", "lock*")
            shutil.copytree(folder / part, home / part, ignore=passing)


if __name__ == "__main__":
    main()
