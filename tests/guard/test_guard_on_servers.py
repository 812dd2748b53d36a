"""Calls of the kinds that MCP servers take, on graphs that a build infers."""

import pytest

from tooldeps import Guard, build, load_graph

SHA = "9fceb02d0ae598e95dc970b74767f19372d61af8"
TEXT = {"type": "string"}


def tool(name, text="", /, **inputs):
    fields = {
        key: each if isinstance(each, dict) else {"type": "string", "description": each}
        for key, each in inputs.items()
    }
    schema = {"type": "object", "properties": fields, "required": list(inputs)}
    return {"name": name, "description": text or name.replace("_", " "), "inputSchema": schema}


def records(**fields):
    return {"type": "array", "items": {"type": "object", "properties": fields}}


TOOLS = [
    tool("list_projects"),
    tool("list_tasks"),
    tool("add_tasks", tasks=records(title=TEXT, projectId=TEXT)),
    tool("complete_tasks", ids={"type": "array", "items": TEXT}),
    tool("delete_project", project_id=TEXT),
    tool("delete_object", type={"enum": ["task", "project"]}, id=TEXT),
    tool("list_commits", owner=TEXT, repo=TEXT),
    tool("get_commit", sha="A commit's SHA or a branch"),
    tool("create_branch", branch=TEXT, from_branch=TEXT),
    tool("create_repo", repo=TEXT),
    tool("search_pages", cursor=TEXT),
    tool("get_flight", flight_number=TEXT),
    tool("get_price", coin_id=TEXT),
    tool("get_library", library_id=TEXT),
    tool("get_gas", chain_id="The chain (1 for the main one, 137 for its side chain)"),
    tool("get_rank", "Args:\n    league_id: North: 103, South: 104", league_id=TEXT),
    tool("get_agenda", "Args:\n    calendar_id: Use 'family' or an id", calendar_id=TEXT),
    tool("get_current_date"),
    tool("get_trains", date="Call get_current_date first to work this out."),
    tool("ponder", decision_id=TEXT),
    tool("get_balance", address=TEXT),
    tool("drag", startRef="The element's reference in the page's snapshot"),
    tool("update_rows", change={"type": "object"}),
]

TABLE = (
    "list_projects",
    "Found 1:\n| Name | ID | Owner ID | Tasks |\n|---|---|---|---|\n| Home | `p81KQ` | u77AB | 3 |",
)
PROJECTS = ("list_projects", "Projects:\n  Home - id=6Jf8VQXxpwv5")
TASKS = ("list_tasks", {"tasks": [{"id": "6XGgmFVcrG5R", "projectId": "6Jf8VQXxpwv5"}]})
COMMITS = (
    "list_commits",
    {
        "commits": [{"sha": SHA, "author": {"id": 58312947, "login": "lab-1031"}}],
        "branches": [{"name": "fix-4821"}],
        "request_id": "rq_81KQ77",
        "booking_id": "HKEGQW",
    },
)
WALLET = ("list_tasks", {"payee": f"0x{SHA}"})
PAGE = ("list_tasks", 'Page:\n- button "Go" [ref=e12]')
NOTHING = ("list_tasks", [])


@pytest.fixture(scope="module")
def clone(tmp_path_factory):
    folder = tmp_path_factory.mktemp("built")
    build(TOOLS, out=folder, bundled_rules=False)
    (folder / "tools.json").unlink()
    return load_graph(folder)


@pytest.mark.parametrize(
    ("name", "arguments", "earlier", "found"),
    [
        ("delete_project", {"project_id": "p81KQ"}, TABLE, ""),
        ("delete_project", {"project_id": "u77AB"}, TABLE, "block wrong-entity"),
        ("delete_project", {"project_id": "3"}, TABLE, "warn doubtful"),
        ("complete_tasks", {"ids": ["6Jf8VQXxpwv5"]}, PROJECTS, "warn wrong-entity"),
        ("delete_object", {"type": "project", "id": "6Jf8VQXxpwv5"}, TASKS, ""),
        ("delete_object", {"type": "task", "id": "6XGgmFVcrG5R"}, TASKS, ""),
        ("delete_object", {"type": "task", "id": "6Jf8VQXxpwv5"}, TASKS, "block wrong-entity"),
        ("get_commit", {"sha": f"{SHA[:7]}^"}, COMMITS, ""),
        ("get_commit", {"sha": f"{SHA}~2"}, COMMITS, ""),
        ("get_commit", {"sha": "HEAD~1"}, COMMITS, ""),
        ("get_commit", {"sha": f"{SHA[::-1]}~2"}, COMMITS, "block ungrounded"),
        ("get_commit", {"sha": "58312947"}, COMMITS, "warn wrong-entity"),
        ("delete_project", {"project_id": SHA}, COMMITS, "warn wrong-entity"),
        ("search_pages", {"cursor": "rq_81KQ77"}, COMMITS, "warn wrong-entity"),
        ("get_flight", {"flight_number": "HKEGQW"}, COMMITS, "warn wrong-entity"),
        ("list_commits", {"owner": "lab-1031", "repo": "web3"}, COMMITS, ""),
        ("list_commits", {"owner": "lab-1037", "repo": "site"}, COMMITS, "block ungrounded"),
        ("create_repo", {"repo": "lab-1032"}, COMMITS, ""),
        ("create_branch", {"branch": "fix-4822", "from_branch": "fix-4821"}, COMMITS, ""),
        ("create_branch", {"branch": "b", "from_branch": "fix-4812"}, COMMITS, "block ungrounded"),
        ("get_price", {"coin_id": "solana"}, NOTHING, "warn ungrounded"),
        ("get_price", {"coin_id": "solena"}, ("list_tasks", ["solana"]), "block ungrounded"),
        ("get_price", {"coin_id": "some_coin"}, NOTHING, "block ungrounded"),
        ("get_price", {"coin_id": "xkqzrt"}, NOTHING, "block ungrounded"),
        ("get_library", {"library_id": "/acme/next.js"}, NOTHING, "warn ungrounded"),
        (
            "get_library",
            {"library_id": "/yellew/next.js"},
            ("list_tasks", "ID: /yellow/next.js"),
            "block ungrounded",
        ),
        ("get_gas", {"chain_id": "137"}, NOTHING, ""),
        ("get_gas", {"chain_id": "138"}, NOTHING, "block ungrounded"),
        ("get_rank", {"league_id": "104"}, NOTHING, ""),
        ("get_agenda", {"calendar_id": "family"}, NOTHING, ""),
        ("get_trains", {"date": "2031-06-02"}, ("get_current_date", "2031-06-01"), ""),
        ("ponder", {"decision_id": "vendor-choice-001"}, NOTHING, "warn ungrounded"),
        ("get_balance", {"address": f"0x{SHA[::-1]}"}, WALLET, ""),
        ("get_balance", {"address": f"0x{SHA[:-1]}0"}, WALLET, "block ungrounded"),
        ("drag", {"startRef": "e12"}, PAGE, ""),
        ("drag", {"startRef": "e31"}, PAGE, "block ungrounded"),
        ("update_rows", {"change": {"voucher": "zz81kq0a9x"}}, NOTHING, "warn ungrounded"),
        ("ponder", {"decision_id": "d8f3k2j9"}, NOTHING, "block ungrounded"),
    ],
)
def test_a_call_gets_the_finding_of_its_kind(clone, name, arguments, earlier, found):
    guard = Guard(clone)
    guard.add_result(earlier[0], {}, earlier[1])
    findings = guard.check(name, arguments).findings
    assert ", ".join(f"{each.severity} {each.code}" for each in findings) == found
