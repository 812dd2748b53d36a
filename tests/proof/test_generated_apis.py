"""On small APIs with overlapping ids, odd paging and echoing errors, no write goes astray."""

import asyncio
import json
import random
from urllib.parse import parse_qsl, urlsplit

import pytest

import tooldeps
from support.http_server import http_server

PEOPLE = ["ann", "bob", "carol", "dave", "erin"]
INTEGER, TEXT = {"type": "integer"}, {"type": "string"}
# The inputs that each style declares, and what its page says of the one that starts at `at`.
PAGING = {
    "link list": ({}, lambda at: ({"links": [{"rel": "next", "href": f"/members?at={at}"}]}, {})),
    "bare path": ({}, lambda at: ({"next": f"/members/page/{at}"}, {})),
    "header": ({"cursor": TEXT}, lambda at: ({}, {"X-Next-Cursor": f"c{at}"})),
    "described offset": (
        {"start": INTEGER | {"description": "Pagination offset"}},
        lambda at: ({"total": 5}, {}),
    ),
    "offset as text": ({"offset": TEXT}, lambda at: ({}, {"X-Total-Count": "5"})),
    "namesake": ({"since": TEXT}, lambda at: ({"next_since": f"c{at}"}, {})),
    "no way: count": ({}, lambda at: ({"count": 5}, {})),
    "no way: key": ({}, lambda at: ({"LastEvaluatedKey": {"pk": at}}, {})),
    "no way: full page": ({"limit": INTEGER | {"default": 2}}, lambda at: ({}, {})),
}


def described(value):
    if isinstance(value, dict):
        return {"type": "object", "properties": {k: described(v) for k, v in value.items()}}
    if isinstance(value, list):
        return {"type": "array", "items": described(value[0])}
    return INTEGER if isinstance(value, int) else TEXT


class Club:
    """Each member has three numbers from one range, and the path takes one of them."""

    def __init__(self, seed, paging=None, key=None, has_getter=None):
        chance = random.Random(seed)
        ids, numbers, users = (chance.sample(range(1, 7), 5) for _ in range(3))
        self.members = [
            {"id": id, "number": number, "user": {"id": user, "email": f"{name}@example.test"}}
            for id, number, user, name in zip(ids, numbers, users, PEOPLE, strict=True)
        ]
        self.key = key or chance.choice(["id", "number", "user"])
        self.input = chance.choice(["id", "member_id", "pk", "user_pk", "index", "member"])
        self.paging = paging or chance.choice(list(PAGING))
        self.has_getter = chance.random() < 0.7 if has_getter is None else has_getter
        self.miss_status = chance.choice([200, 404])
        self.chosen = chance.choice(self.members)["user"]["email"]
        self.removed = []

    def spec(self):
        def operation(name, result, parameters):
            content = {"application/json": {"schema": described(result)}}
            replies = {"200": {"description": "ok", "content": content}}
            return {"operationId": name, "parameters": parameters, "responses": replies}

        query = [{"name": n, "in": "query", "schema": s} for n, s in PAGING[self.paging][0].items()]
        key = [{"name": self.input, "in": "path", "required": True, "schema": INTEGER}]
        one = {"delete": operation("deleteMember", {}, key)}
        if self.has_getter:
            one["get"] = operation("getMember", self.members[0], key)
        listing = {"get": operation("listMembers", {"members": self.members}, query)}
        paths = {"/members": listing, f"/members/{{{self.input}}}": one}
        return {"openapi": "3.0.3", "info": {"title": "club", "version": "1"}, "paths": paths}

    def answer(self, request):
        url = urlsplit(request.target)
        _, *rest = url.path.strip("/").split("/")
        if len(rest) != 1:
            asked = [*rest[1:], *dict(parse_qsl(url.query)).values(), "0"]
            at = int(asked[0].lstrip("c"))
            marks, headers = PAGING[self.paging][1](at + 2) if at < 3 else ({}, {})
            return 200, {"members": self.members[at : at + 2], **marks}, headers
        for member in self.members:
            value = member["user"]["id"] if self.key == "user" else member[self.key]
            if str(value) == rest[0]:
                self.removed += [member["user"]["email"]] * (request.method == "DELETE")
                return 200, member
        return self.miss_status, {"detail": f"Member {rest[0]} does not exist", "input": rest[0]}

    def run(self, tmp_path, *, many="choose", yes=True, **options):
        (tmp_path / "club.json").write_text(json.dumps(self.spec()))
        graph = tooldeps.build(tmp_path / "club.json", **options)
        links = graph.links_into("deleteMember", self.input)
        path = next((each.output_path for each in links if each.producer == "listMembers"), None)
        binding = {"$from": "list", "many": many} | ({"path": path} if path else {})
        where = {"user.email": self.chosen} if many == "choose" else {}
        steps = [
            {"id": "list", "tool": "listMembers", "where": where},
            {"id": "drop", "tool": "deleteMember", "arguments": {self.input: binding}},
        ]
        plan = tooldeps.Plan.model_validate({"formatVersion": 1, "steps": steps})

        async def go(url):
            async with tooldeps.OpenApiInvoker(url) as invoker:
                return await tooldeps.Runner(graph, invoker, yes=yes).run(plan)

        with http_server(self.answer) as server:
            return asyncio.run(go(server.url))


@pytest.mark.parametrize("seed", range(60))
def test_no_write_reaches_another_record_than_the_chosen_one(seed, tmp_path):
    club = Club(seed)
    run = club.run(tmp_path)
    assert club.removed in ([], [club.chosen])
    assert (run.status == "success") == bool(club.removed)
    if club.has_getter and "no way" not in club.paging:
        assert club.removed, "reading back settles it, so nobody is asked"


@pytest.mark.parametrize("seed", range(12))
def test_nor_does_one_after_observing(seed, tmp_path, cli):
    club = Club(seed, paging="header", has_getter=True)
    (tmp_path / "club.json").write_text(json.dumps(club.spec()))
    with http_server(club.answer) as server:
        cli("observe", "club.json", "--live", "--base-url", server.url, "--rate", "1000")
    club.run(tmp_path, observed=tmp_path / "observed.json")
    assert club.removed == [club.chosen]


@pytest.mark.parametrize("paging", PAGING)
def test_a_list_is_read_to_its_end_or_says_that_it_was_cut_short(paging, tmp_path):
    club = Club(1, paging, has_getter=True)
    run = club.run(tmp_path, many="each")
    expected = ("partial", 2) if "no way" in paging else ("success", 5)
    assert (run.status, len(club.removed)) == expected


def test_a_rule_says_how_a_list_is_paged(tmp_path, monkeypatch):
    style = ({"from": TEXT}, lambda at: ({"resume": {"with": f"c{at}"}}, {}))
    monkeypatch.setitem(PAGING, "odd", style)
    rules = tmp_path / "rules.yaml"
    rules.write_text(
        "version: 1\npaging:\n- {tool: listMembers, cursor: from, next: $.resume.with}"
    )
    club = Club(1, "odd", has_getter=True)
    assert club.run(tmp_path, many="each", rules=rules).status == "success"
    assert len(club.removed) == 5


def test_an_approval_says_whose_record_it_is(tmp_path):
    club = Club(2, "header", has_getter=True)
    (question,) = club.run(tmp_path, yes=False).questions
    assert question.kind == "approval"
    assert club.chosen in question.text
