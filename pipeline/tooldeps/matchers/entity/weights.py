"""How much each signal of `signals.py` counts. A candidate's score is their sum.

No weight depends on word counts over the catalog, which every update would shift.
"""

from collections.abc import Mapping

ACCEPTED = 0.0  # the least score that makes an edge
LIKELY = 1.5  # the least for medium confidence, and for an optional id
SURE = 3.0  # the least for a matcher's top confidence, and for a second or third producer
MARGIN = 0.8  # how far behind the best producer those may be

WEIGHTS = {
    # Why the tool is a candidate, and what kind of tool it is
    "claim_named": 2.0,
    "claim_described": 1.5,
    "claim_option": 1.1,
    "claim_derived": 1.9,
    "claim_declared": 0.2,
    "claim_mentioned": -1.8,
    "claim_parent": 0.3,
    "claim_search": -0.2,
    "claim_told": -1.0,
    "claim_chosen": -2.0,
    "role_list": 1.5,
    "role_get": 0.0,
    "role_create": -0.3,
    "role_upsert": -1.0,
    "role_update": -1.5,
    "role_other": -0.7,
    "deprecated": -1.3,
    "plain_name": 0.6,
    "other_thing": -2.0,
    "other_key": -1.0,
    "speaks_of_key": 1.0,
    "speaks_first": 0.6,
    "speaks_too": 1.0,
    # How sure it is that the input is a reference at all
    "entity_doubt": -4.3,
    "spoken_value": -0.4,
    "bare_noun": -1.0,
    "spoken_indirect": -0.5,
    "spoken_from_writer": -0.4,
    "spoken_to_writer": -0.3,
    # Paths and declared results
    "same_collection": 2.0,
    "field_main": 1.0,
    "field_nested": 0.9,
    "field_foreign": 0.4,
    "field_depth": -0.4,
    "field_many": 0.2,
    "field_same_name": 0.9,
    "handed_over": 0.8,
    "field_absent": -1.0,
    # Words that tell homonyms apart
    "modifier_missing": -1.6,
    "modifier_shared": 0.6,
    "modifier_foreign": -1.1,
    "name_foreign": -0.35,
    "text_foreign": -0.1,
    "name_shared": 0.2,
    "text_shared": 0.3,
    # What the producer needs in turn
    "takes_it": -1.5,
    "scope_shared": 0.2,
    "lookup_shared": 0.2,
    "already_attached": -0.4,
    "extra_scope": -0.6,
    "extra_lookup": -0.6,
    "scope_ignored": -0.7,
    "oauth_disjoint": -0.8,
    "same_service": 0.2,
}


def score_of(signals: Mapping[str, float]) -> float:
    return round(sum(WEIGHTS[name] * value for name, value in signals.items()), 3)


def prose_share(signals: Mapping[str, float]) -> float:
    """The part of a score that a new tool can move, by teaching the toolkit a new noun."""
    return sum(WEIGHTS[name] * signals.get(name, 0) for name in ("text_foreign", "text_shared"))
