"""Conditions choose among a lookup's records, and one that chooses nothing stops the write."""

import asyncio

import pytest

from support.runs import Bench, found, plan_of, step
from tooldeps import Plan, TooldepsError
from tooldeps.plans.conditions import with_conditions


def list_boards():
    return [{"id": "b1", "name": "Home"}, {"id": "b2", "name": "Work"}]


def list_cards(board_id: str):
    def card(n, title, **more):
        return {"id": f"{board_id}-{n}", "title": title, "owner": {"id": n, "title": "Dr"}, **more}

    lamp = card(1, "Lamp", done=False, cost=1.5, tags=[{"name": "red"}, {"name": "big"}])
    door = card(2, "Door", done=True, fields={"size": 7})
    return {"title": "All cards", "cards": [lamp, door, card(3, "Door", done=False)]}


def archive(card_id):
    return card_id


def run_with(where, path="$.cards[*].id", **binding):
    bench = Bench(list_boards, list_cards, archive, yes=True)
    plan = plan_of(
        step("list_boards"),
        step("list_cards", board_id=found("list_boards", "$[*].id")),
        step("archive", card_id=found("list_cards", path, **binding)),
    )
    saved = Plan.from_dict(with_conditions(plan, where).to_dict())
    run = asyncio.run(bench.runner().run(saved))
    return run, [call["card_id"] for call in bench.calls_of("archive")]


@pytest.mark.parametrize(
    ("where", "card"),
    [
        ({"title": "Lamp"}, "b2-1"),
        ({"list_cards.title": "Door", "done": "false"}, "b2-3"),
        ({"done": True}, "b2-2"),
        ({"cost": "1.50"}, "b2-1"),
        ({"tags.name": "big"}, "b2-1"),
        ({"owner.id": "2"}, "b2-2"),
        ({"size": "7"}, "b2-2"),
        ({"id": "b2-3"}, "b2-3"),
    ],
)
def test_each_condition_finds_its_lookup(where, card):
    assert run_with({"name": "Work", **where})[1] == [card]


def test_a_value_inside_a_record_goes_by_that_records_fields():
    assert run_with({"name": "Home", "title": "Lamp"}, "$.cards[*].owner.id")[1] == [1]


def test_several_records_that_fit_are_asked_about_or_fanned_out_over():
    where = {"name": "Home", "title": "Door"}
    run, archived = run_with(where)
    assert ([o.value for o in run.questions[0].options], archived) == (["b1-2", "b1-3"], [])
    assert sorted(run_with(where, many="each")[1]) == ["b1-2", "b1-3"]  # they run at once
    assert run_with(where, many="all")[1] == [["b1-2", "b1-3"]]


@pytest.mark.parametrize("many", ["choose", "each", "all"])
@pytest.mark.parametrize(
    ("where", "words"),
    [
        ({"title": "lamp"}, "Did you mean"),
        ({"title": "All cards"}, "none of the 3"),
        ({"title": "Lamp", "done": "true"}, "none of the 3"),
        ({"title": "Lamp", "titel": "Lamp"}, "has a field 'titel'"),
        ({"list_cards.name": "red"}, "'tags.name'"),
        ({"title": "Lamp", "list_boards.id": "b1", "name": "Hoem"}, "no record has name"),
    ],
)
def test_a_condition_that_is_not_met_stops_the_write(where, words, many):
    run, archived = run_with({"name": "Home", **where}, many=many)
    assert (run.status, archived) == ("failed", [])
    assert words in run.steps["archive"].message


def test_a_condition_needs_a_lookup_and_a_plan_without_one_is_saved_as_before():
    plan = plan_of(step("archive", card_id=1))
    assert "where" not in plan.to_json()
    with pytest.raises(TooldepsError, match="looks nothing up"):
        with_conditions(plan, {"title": "Lamp"})


@pytest.mark.parametrize("path", ["$.ids[*]", "$.ids"])
@pytest.mark.parametrize("ids", [[], [4, 5]])
def test_all_of_an_empty_list_makes_no_call(path, ids):
    def list_ids():
        return {"ids": ids}

    def purge(ids: list[int]):
        return ids

    bench = Bench(list_ids, purge, yes=True)
    run = bench.run(step("list_ids"), step("purge", ids=found("list_ids", path, many="all")))
    assert bench.calls_of("purge") == [{"ids": ids}] * bool(ids)
    assert run.steps["purge"].message == ("" if ids else "list_ids found no ids")
