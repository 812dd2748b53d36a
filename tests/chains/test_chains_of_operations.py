"""Chains, search and the MCP server on tools that do several jobs."""

import asyncio
import json
import random
from dataclasses import replace

import pytest
from mcp import Client

from support.graphs import graph_of, source
from support.kilns import LINKS, NODES, WRAPPED, link, node, operation, pottery
from tooldeps import Effect, TooldepsError, expand, needs, search
from tooldeps.chains.tree import needs_lines
from tooldeps.graph.model import selects
from tooldeps.graph.write import write_graph
from tooldeps.serve.server import make_server

GRAPH = pottery()
LIST, CANCEL = {"action": "list"}, {"action": "cancel"}


def calls(tool, graph=GRAPH, have=(), **given):
    steps = needs(graph, tool, have, with_arguments=given).steps
    return [(step.tool, step.with_arguments) for step in steps]


def test_a_lookup_is_one_operation_with_that_operations_effect():
    found = needs(GRAPH, "get_log")
    lookup = found.to_dict()["steps"][0]
    assert (lookup["with"], lookup["effect"], lookup["writes"]) == (LIST, "read", False)
    assert (found.ask, found.warnings) == (("studio",), ())


def test_each_operation_has_its_own_chain():
    assert calls("manage_firing", **LIST) == [("manage_firing", LIST)]
    assert calls("manage_firing", **CANCEL) == [("manage_firing", LIST), ("manage_firing", CANCEL)]
    assert calls("manage_firing", action="start")[0] == ("list_kilns", {})
    assert calls("manage_firing", have=["firing_id"], **CANCEL) == [("manage_firing", CANCEL)]


def test_one_input_takes_the_lookup_that_fits_the_operation():
    assert calls("inspect", action="kiln")[0] == ("list_kilns", {})
    assert calls("inspect", action="firing")[0] == ("manage_firing", LIST)


def test_an_id_at_hand_does_not_fill_its_namesake_of_another_kind():
    nodes = [*NODES, node("get_shelf", "action resource_id firing_id", operation("get"))]
    links = [
        *LINKS,
        link("get_shelf", "resource_id", "list_kilns", when=["get"], entity="shelf"),
        link("get_shelf", "firing_id", "inspect", "kiln"),
    ]
    chain = calls("get_shelf", pottery(nodes, links), ["resource_id"])
    assert [tool for tool, _ in chain] == ["list_kilns", "inspect", "get_shelf"]


def test_an_open_operation_is_asked_for_and_the_choices_are_shown():
    found = needs(GRAPH, "manage_firing")
    assert found.ask == ("action", "studio")
    assert list(needs_lines(found))[-1].endswith("--with action=list|status|start|cancel")


@pytest.mark.parametrize(
    "given", [{"op": "clear"}, {"request.op": "clear"}, {"request": {"op": "clear"}}]
)
def test_a_selector_inside_a_wrapper_may_be_named_three_ways(given):
    found = needs(WRAPPED, "shelves", with_arguments=given)
    assert [step.with_arguments["request"]["op"] for step in found.steps] == ["list", "clear"]
    assert list(needs_lines(found))[-1] == "Ask the user for: any other fields of request"


@pytest.mark.parametrize(
    ("given", "message"),
    [({"action": "cancle"}, "Did you mean.*cancel"), ({"acton": "list"}, "no input 'acton'")],
)
def test_a_slip_in_the_operation_is_named(given, message):
    with pytest.raises(TooldepsError, match=message):
        needs(GRAPH, "manage_firing", with_arguments=given)


def test_a_tool_with_no_inputs_has_nothing_to_ask():
    assert list(needs_lines(needs(GRAPH, "list_kilns")))[-1] == "No value is required."


def test_the_command_and_the_server_take_the_operation(cli, tmp_path):
    write_graph(GRAPH, tmp_path)
    line = ["needs", "manage_firing", "--with", "action=cancel", "--graph", str(tmp_path)]
    printed = cli(*line).stdout
    assert "1. manage_firing with action=list\n  2. manage_firing with action=cancel" in printed

    async def served():
        async with Client(make_server(GRAPH, model=False)) as client:
            asked = {"tool": "manage_firing", "with_arguments": CANCEL}
            return (await client.call_tool("needs", asked)).structured_content

    assert asyncio.run(served()) == json.loads(cli(*line, "--json").stdout)


def test_a_prerequisite_says_which_operation_and_is_no_write():
    found = search(GRAPH, "get_log", k=2, model=False)
    lookup = found.to_dict()["tools"][1]
    assert (lookup["slug"], lookup["with"], lookup["writes"]) == ("manage_firing", [LIST], False)
    assert found.warnings == ()


@pytest.mark.parametrize(("word", "lookup"), [("kiln", "list_kilns"), ("firing", "manage_firing")])
def test_search_takes_the_chain_of_the_operation_that_the_request_names(word, lookup):
    nodes = [*NODES[:3], node("peek_inside", "action resource_id", *NODES[3].operations)]
    links = [replace(k, consumer="peek_inside") if k.consumer == "inspect" else k for k in LINKS]
    found = search(pottery(nodes, links), f"peek_inside the {word}", k=2, model=False)
    assert found.slugs == ["peek_inside", lookup]


def test_expand_brings_the_lookups_of_every_operation():
    found = expand(GRAPH, ["manage_firing"])
    assert found.slugs == ["manage_firing", "list_kilns"]
    assert (found.tools[0].writes, found.tools[0].needed_by) == (True, ())


def test_a_deep_chain_of_shared_lookups_is_followed_to_its_end():
    tools = {
        f"list_{n}": {f"k{m}_id": source(f"list_{m}") for m in range(max(0, n - 4), n)}
        for n in range(120)
    }
    tools["get_last"] = {"last_id": source("create_one", "list_119")}
    found = needs(graph_of(tools | {"create_one": {}}), "get_last")
    assert [step.tool for step in found.steps] == list(tools)
    assert found.ask == ()


@pytest.mark.parametrize("seed", range(30))
def test_every_link_of_a_chain_fits_its_step_and_comes_from_an_earlier_one(seed):
    chance = random.Random(seed)
    slugs, values, ids = ["ta", "tb", "tc"], ["x", "y", "z"], ["pot_id", "lid_id"]
    nodes = [
        node(
            slug,
            "action pot_id? lid_id?",
            *(operation(v, Effect.READ, *chance.sample(ids, chance.randrange(3))) for v in values),
        )
        for slug in slugs
    ]
    links = [
        link(*map(chance.choice, (slugs, ids, slugs, values)), chance.sample(values, 2))
        for _ in range(20)
    ]
    steps = needs(pottery(nodes, links), "ta", with_arguments={"action": "x"}).steps
    made = []
    for step in steps:
        assert (step.tool, step.with_arguments) not in made
        for each in step.links:
            assert selects(each.when, step.with_arguments)
            assert (each.producer, each.with_arguments) in made
        made.append((step.tool, step.with_arguments))
    assert made[-1] == ("ta", {"action": "x"})
