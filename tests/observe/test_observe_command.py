import json
import threading

import pytest

import tooldeps
from support.catalogs import DESK, save, save_lines
from support.http_server import http_server
from support.rest_service import Service, spec_of
from tooldeps.evidence.observed.document import read_observed
from tooldeps.invokers.seam import Outcome

ROUTES = [f"GET /{name} list_{name}" for name in ("ants", "bees", "cats", "dogs", "eels")]
KEY = "Bearer key-51c0ffee9"
CALLS = [
    {"tool": "list_tickets", "arguments": {}, "result": {"tickets": [{"id": "tk_90417"}]}},
    {"tool": "close_ticket", "arguments": {"ticket_id": "tk_90417"}, "result": {}},
]


@pytest.fixture
def observe(cli, tmp_path):
    (tmp_path / "zoo.json").write_text(json.dumps(spec_of([*ROUTES, "POST /ants add_ant"])))

    def run(server, *options):
        wiring = ["--base-url", server.url, "--header", f"Authorization: {KEY}", "--rate", 1000]
        return cli("observe", "zoo.json", "--live", *wiring, *options)

    return run


def test_distilled_traces_give_the_links_of_the_traces_and_no_value(cli, tmp_path):
    catalog, log = save(tmp_path / "desk.json", DESK), save_lines(tmp_path / "calls.jsonl", CALLS)
    assert "Traces: 2 calls, 1 links" in cli("observe", catalog, "--traces", log).stdout
    path = tmp_path / "observed.json"
    assert "tk_90417" not in path.read_text()
    graph = tooldeps.build(catalog, observed=path)
    for each in (graph, tooldeps.build(catalog, traces=log)):
        link = each.links_into("close_ticket")[0]
        assert (link.output_path, link.confidence, link.observed) == ("$.tickets[*].id", 0.98, True)
    assert graph.links_into("list_ticket_notes")[0].output_path == "$.tickets[*].id"

    cli("observe", catalog, "--merge", path, "--out", "joined.json")
    assert (tmp_path / "joined.json").read_bytes() == path.read_bytes()


def test_a_dry_run_lists_the_reads_and_calls_nothing(observe, tmp_path):
    with http_server() as server:
        said = observe(server, "--dry-run", "--skip", "/eels").stdout
    assert "Would call (4):\n  list_ants  GET /ants\n" in said
    assert "list_eels: --skip names it\nWrites, never called: 1" in said
    assert not server.seen
    assert not (tmp_path / "observed.json").exists()


@pytest.mark.parametrize(
    ("refusal", "said"),
    [
        ((401, {"message": f"{KEY} has expired"}), "refuses the credentials: HTTP 401"),
        ((429, {}, {"retry-after": 3600}), "limits the rate of calls: HTTP 429"),
        (None, "does not answer: no reply within 2 s"),
    ],
)
def test_a_service_that_turns_us_away_is_named_and_what_was_learnt_is_kept(
    observe, tmp_path, refusal, said
):
    ended = threading.Event()

    def answer(request):
        if len(server.seen) == 1:
            return 200, [{"id": 1}]
        return refusal or (ended.wait(600) and None)

    with http_server(answer) as server:
        done = observe(server, "--timeout", 60 if refusal else 2)
        ended.set()
    assert done.returncode == 2
    assert said in done.stderr
    assert "What was learnt so far is in observed.json" in done.stderr
    assert KEY.split()[1] not in done.stdout + done.stderr
    assert [each.of.tool for each in read_observed(tmp_path / "observed.json").results] == [
        "list_ants"
    ]


def refused(obstacle, **more):
    return Outcome(status="error", message="no", obstacle=obstacle, **more)


def test_a_short_wait_is_honoured_and_the_call_repeated():
    replies = iter([refused("rate_limit", retry_after=0.01), [{"id": 1}]])
    exploration = Service({ROUTES[0]: lambda: next(replies)}).explore()
    assert (exploration.stopped, len(exploration.observed().results)) == (None, 1)


@pytest.mark.parametrize("obstacle", ["timeout", "credentials"])
def test_a_few_barred_operations_do_not_end_it(obstacle):
    barred = dict.fromkeys(ROUTES[1:4], refused(obstacle))
    others = [ROUTES[0], ROUTES[4], "GET /owls list_owls"]
    exploration = Service({route: [{"id": 1}] for route in others} | barred).explore()
    assert (exploration.stopped, len(exploration.observed().results)) == (None, 3)


def test_a_key_that_only_a_public_operation_takes_is_reported():
    service = Service(dict.fromkeys(ROUTES, refused("credentials")) | {ROUTES[0]: [{"id": 1}]})
    assert "refuses the credentials" in str(service.explore().stopped)
