"""The choice between a list and a narrower one, with scores that no refit can move."""

import pytest

from support.catalogs import tool
from tooldeps.inference.decide import Sifted, choose
from tooldeps.inference.seam import Evidence

NARROW, PLAIN, OLD = "list_archived_tickets", "list_tickets", "get_tickets"


def candidate(producer, probability, **signals):
    signals |= {"required": 1, "any_entity_in_subject": 1}
    claim = Evidence(producer, "close_ticket", "ticket_id", "heuristic", 0.8, "")
    return claim._replace(probability=probability, signals=signals)


@pytest.fixture
def first(infer):
    old = tool(OLD, description="Deprecated: use list_tickets instead.")
    nodes = infer(NARROW, PLAIN, old, "create_ticket", "close_ticket ticket_id").nodes
    return lambda *weighed: choose(Sifted(weighed=weighed), nodes).kept[0].producer


def test_a_narrower_list_that_scores_best_gives_way_to_a_sure_one(first):
    assert first(candidate(NARROW, 0.99, foreign_qualifiers=1), candidate(PLAIN, 0.9)) == PLAIN


@pytest.mark.parametrize(("rival", "odds"), [(PLAIN, 0.7), ("create_ticket", 0.9), (OLD, 0.9)])
def test_it_stays_ahead_of_a_doubt_a_write_and_a_deprecated_list(first, rival, odds):
    assert first(candidate(NARROW, 0.99, foreign_qualifiers=1), candidate(rival, odds)) == NARROW


def test_it_stays_ahead_where_the_text_names_it(first):
    named = candidate(NARROW, 0.99, foreign_qualifiers=1, own_hint_in_tool=1)
    assert first(named, candidate(PLAIN, 0.9)) == NARROW
