import pytest

from support.catalogs import save, tool
from support.inference import producers, resolution
from tooldeps import TooldepsError, build, load_graph, needs
from tooldeps.builder.assemble import build_graph
from tooldeps.evidence.rules.rule_file import load_rules
from tooldeps.sources import parse_catalog

DESK = ["list_tickets", "read_inbox", "close_ticket ticket_id", "escalate case", "sign_in"]


def ruled(infer, text):
    return infer(*DESK, rules=f"version: 1\n{text}")


def test_an_added_producer_leads_and_only_shuts_the_others_out(infer):
    rule = "add: [{from: read_inbox, input: ticket_id, outputPath: '$.mail[*].ticket', only: %s}]"
    graph = ruled(infer, rule % "false")
    assert producers(graph, "close_ticket", "ticket_id") == ["read_inbox", "list_tickets"]
    (link,) = ruled(infer, rule % "true").links
    assert (link.producer, link.match_type, link.confidence) == ("read_inbox", "targeted", 0.85)
    assert (link.output_path, link.many, link.entity) == ("$.mail[*].ticket", True, "ticket")


def test_forbid_beats_add(infer):
    added = "add: [{from: list_tickets, input: ticket_id}]"
    graph = ruled(infer, added + "\nforbid: [{from: 'list_*', to: close_ticket}]")
    assert graph.links_from("list_tickets") == []
    assert resolution(graph, "close_ticket", "ticket_id") == "tool"


def test_an_order_passes_no_value(infer):
    graph = ruled(infer, "order: [{before: sign_in, after: '*', reason: It opens the session.}]")
    assert len(graph.orderings) == len(DESK) - 1
    assert graph.links_from("sign_in") == []


def test_an_alias_gives_an_input_its_entity(infer):
    assert producers(infer(*DESK), "escalate", "case") == []
    (link,) = ruled(infer, "aliases: [{input: case, entity: ticket}]").links_into("escalate")
    assert (link.producer, link.match_type) == ("list_tickets", "targeted")


def test_a_resolution_of_user_removes_the_producers(infer):
    graph = ruled(
        infer, "resolutions: [{input: ticket_id, resolution: user, reason: On the stub.}]"
    )
    (requirement,) = graph.preconditions["close_ticket"].required
    assert (requirement.resolution, requirement.reason) == ("user", "On the stub.")
    assert (requirement.candidates, graph.links) == ((), ())


def test_a_rule_may_cross_toolkits(tmp_path):
    path = tmp_path / "rules.yaml"
    path.write_text("version: 1\nadd: [{from: list_tickets, input: ticket_id}]", encoding="utf-16")
    first = parse_catalog({"tools": [tool("list_tickets")]}, "one")
    second = parse_catalog({"tools": [tool("close_ticket", "ticket_id")]}, "two")
    graph = build_graph([*first.tools, *second.tools], rules=load_rules([tmp_path]))
    assert producers(graph, "close_ticket", "ticket_id") == ["list_tickets"]


@pytest.mark.parametrize(
    ("text", "report"),
    [
        ("add: [{from: list_cases, input: ticket_id}]", "add: no tool matches list_cases"),
        ("add: [{from: read_inbox, to: [escalate, gone], input: case}]", "no tool matches gone"),
        ("forbid: [{to: escalate, input: level}]", "no tool escalate has an input level"),
        ("order: [{before: sign_in, after: gone}]", "no tool matches gone"),
        ("toolkit: other\nservices: [{name: x, tool: '*'}]", "no tool is of other"),
    ],
)
def test_a_rule_that_matches_nothing_is_reported(infer, text, report):
    (stale,) = ruled(infer, text).stale_rules
    assert stale.startswith("rules.yaml: ")
    assert report in stale


def test_bundled_rules_stay_with_their_kind_of_catalog():
    catalog = parse_catalog({"tools": [tool("list_issues")]}, "github")
    assert build_graph(catalog.tools, rules=load_rules()).stale_rules == ()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("version: 1\nforbids: []", "unknown key 'forbids'. Did you mean 'forbid'?"),
        ("version: 1\nadd: [{form: a, input: b}]", "line 2: add: unknown key 'form'. Did you mean"),
        ("version: 1\nadd: [{from: '*', input: b}]", "line 2: add: name the producer"),
        ("version: 1\nresolutions: [{input: a, resolution: maybe}]", "resolutions: resolution:"),
        ("version: 1\nforbid: [{reason: all}]", "give from, to or input"),
        ("add: []", "'version' is missing"),
        ("version: 2", "newer than this tooldeps"),
        ("- a list", "expected keys and their values"),
        ("version: 1\nadd: [", "line"),
    ],
)
def test_a_bad_file_is_named_with_its_fault(infer, text, message):
    with pytest.raises(TooldepsError, match=r"rules\.yaml") as caught:
        infer(*DESK, rules=text)
    assert message in str(caught.value)


def test_many_stale_rules_of_one_file_are_summed_up(cli, tmp_path):
    save(tmp_path / "desk.json", [tool("list_tickets")])
    entries = ", ".join(f"{{from: gone_{letter}}}" for letter in "abcdefg")
    (tmp_path / "old.yaml").write_text(f"version: 1\nforbid: [{entries}]")
    warnings = cli("build", "desk.json", "--rules", "old.yaml").stderr.splitlines()
    assert len(warnings) == 6
    assert "old.yaml: and 2 more" in warnings[-1]
    assert len(load_graph(tmp_path / "output").stale_rules) == 7


def test_in_the_workspace_catalog_a_drive_search_feeds_sheets():
    graph = build("google:workspace")
    steps = needs(graph, "sheets.spreadsheets.values.append").steps
    assert [step.tool for step in steps] == [
        "drive.files.list",
        "sheets.spreadsheets.values.append",
    ]
    assert graph.stale_rules == ()


@pytest.fixture
def with_rule(tmp_path):
    tools = [
        tool("list_tickets", state={"enum": ["open", "closed"]}, labels={"type": "array"}),
        tool("get_rota"),
        tool("manage_ticket", "ticket_id", action={"enum": ["get", "reopen", "delete"]}),
    ]

    def run(text):
        (tmp_path / "rules.yaml").write_text(f"version: 1\n{text}")
        return build(tools, rules=tmp_path / "rules.yaml")

    return run


def test_only_with_when_leaves_the_other_operations_alone(with_rule):
    graph = with_rule(
        "add: [{from: get_rota, input: ticket_id, when: {action: reopen}, only: true}]"
    )
    served = {link.producer: link.when["action"] for link in graph.links}
    assert served == {"get_rota": ["reopen"], "list_tickets": ["get", "delete"]}


def test_a_list_among_the_arguments_stays_whole(with_rule):
    graph = with_rule("add: [{from: list_tickets, input: ticket_id, with: {labels: [bug, ui]}}]")
    assert graph.links[0].with_arguments == {"labels": ["bug", "ui"]}


@pytest.mark.parametrize(
    ("more", "cause"),
    [
        ("with: {stat: open}", "has no input stat"),
        ("with: {state: opne}", "has no state 'opne'"),
        ("to: manage_ticket, when: {action: reopn}", "has no action 'reopn'"),
        ("outputPath: '$.a[*.id'", "is not a JSONPath"),
    ],
)
def test_a_rule_that_the_catalog_does_not_bear_out_is_stale(with_rule, more, cause):
    graph = with_rule(f"add: [{{from: list_tickets, input: ticket_id, {more}}}]")
    assert cause in graph.stale_rules[0]
    assert "targeted" not in {link.match_type for link in graph.links}


def test_a_write_for_some_values_of_a_plain_input_makes_the_tool_a_write(with_rule):
    graph = with_rule("effects: [{tool: list_tickets, effect: write, when: {state: closed}}]")
    assert not graph.nodes["list_tickets"].read_only
