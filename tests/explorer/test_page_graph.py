"""Operations, self-lookups, probabilities, paths, observed links and dropped candidates."""

from dataclasses import replace

import pytest
from playwright.sync_api import expect

from support.explorer import link, node
from tooldeps.catalog import Effect
from tooldeps.chains.needs import needs
from tooldeps.graph.model import Graph, NearMiss, Operation, Precondition, Requirement

LIST, CANCEL = {"action": ["list"]}, {"action": ["cancel"]}


def builds():
    """`manage_build` lists a project's builds, and cancels one."""
    operations = (
        Operation(LIST, Effect.READ, ("project_id",)),
        Operation(CANCEL, Effect.DELETE, ("build_id",)),
    )
    inputs = ["action", "project_id?", "build_id?"]
    nodes = [
        node("list_projects"),
        node("manage_build", effect=Effect.DELETE, inputs=inputs, operations=operations),
        node("get_log", inputs=["build_id"]),
        node("unlock", inputs=["migration_id"]),
    ]
    paths = {"output_path": "$.projects[*].id", "other_paths": ("$.projects[*].key",)}
    lookup = link("manage_build", "get_log", "build_id", with_arguments={"action": "list"})
    links = [
        link("list_projects", "manage_build", "project_id", when=LIST, observed=True, **paths),
        replace(lookup, probability=0.874),
        replace(lookup, consumer="manage_build", when=CANCEL),
    ]
    near = (NearMiss("list_projects", "it is too unlikely to be right"),)
    required = {
        "manage_build": Requirement("action", "string", "user", "A choice."),
        "get_log": Requirement("build_id", "string", "tool", "Opaque.", ("manage_build",)),
        "unlock": Requirement("migration_id", "string", "tool", "Opaque.", (), near),
    }
    return Graph(nodes, links, [Precondition(slug, (each,)) for slug, each in required.items()])


@pytest.mark.firefox_too
def test_an_operation_has_its_own_inputs_and_a_chain_through_its_own_tool(explore):
    explorer = explore(builds(), "#tool=manage_build&trace=1")
    assert explorer.tools_in("Operations") == [
        "All",
        "action=list needs project_idReads only",
        "action=cancel needs build_idDeletes",
    ]
    explorer.section("Operations").get_by_text("action=cancel").click()

    expect(explorer.section("Required inputs").get_by_role("heading", level=4)).to_have_text(
        ["build_idstring"]
    )
    for fact in ("From a tool", "Self-lookup", "Call it with action=list"):
        expect(explorer.input("build_id")).to_contain_text(fact)
    expect(explorer.input("project_id")).to_have_count(0)
    chain = needs(builds(), "manage_build", with_arguments={"action": "cancel"})
    assert explorer.tools_in("Recommended chain") == [step.tool for step in chain.steps]
    _, lookup, cancel = explorer.section("Recommended chain").get_by_role("listitem").all()
    expect(lookup).to_contain_text("With action=list")
    expect(lookup).to_contain_text("project_id from step 1, at $.projects[*].id, observed")
    expect(lookup).not_to_contain_text("Deletes")
    expect(cancel).to_contain_text("build_id from step 2")
    assert {"1", "2,3"} <= explorer.labels().keys()
    expect(explorer.status).to_have_text("1 ancestor · chain of 3 steps")


def test_search_finds_a_tool_by_an_operation_and_opens_that_one(explore):
    operations = tuple(Operation({"method": [name]}, Effect.READ) for name in ("runs", "list_jobs"))
    nodes = [node("actions", inputs=["method"], operations=operations), node("list_old_jobs_too")]
    explorer = explore(Graph(nodes))
    assert explorer.search("list jobs") == ["actions", "list_old_jobs_too"]
    explorer.page.keyboard.press("Enter")
    expect(explorer.panel.locator("[aria-current=true]")).to_contain_text("method=list_jobs")


def test_a_producer_leads_to_the_operation_that_yields_the_value(explore):
    explorer = explore(builds(), "#tool=get_log")
    card = explorer.input("build_id")
    expect(card).to_contain_text("87% likely")
    expect(card).not_to_contain_text("Deletes")
    expect(card).not_to_contain_text("Observed")
    card.get_by_role("link").click()
    expect(explorer.panel.locator("[aria-current=true]")).to_contain_text("action=list")
    for fact in ("Observed", "Read from $.projects[*].id", "Or perhaps from $.projects[*].key"):
        expect(explorer.input("project_id")).to_contain_text(fact)
    expect(explorer.page.get_by_text("Thick: observed")).to_be_visible()


@pytest.mark.firefox_too
def test_an_input_that_nothing_yields_has_one_label_and_its_near_misses(explore):
    explorer = explore(builds(), "#tool=unlock&trace=1")
    card = explorer.input("migration_id")
    for part in (card, explorer.section("Recommended chain")):
        expect(part).to_contain_text("Nothing here yields it")
    expect(explorer.panel).not_to_contain_text("from the user", ignore_case=True)
    expect(card.get_by_role("link", name="list_projects")).to_be_visible()
    expect(card).to_contain_text("Dropped: it is too unlikely to be right.")
