"""How much each signal counts. A candidate's score is their sum."""

from collections.abc import Mapping

ACCEPTED = 0.0  # the least score that makes an edge
LIKELY = 1.5
SURE = 3.0
MARGIN = 0.8  # how far behind the best producer another may be

WEIGHTS = {
    "claim_named": 2.0,
    "claim_described": 1.0,
    "claim_option": 1.2,
    "claim_declared": 0.2,
    "claim_mentioned": -1.8,
    "claim_parent": 0.0,
    "claim_search": -0.3,
    "role_list": 1.5,
    "role_get": 0.0,
    "role_create": 0.0,
    "role_upsert": -1.0,
    "role_update": -2.0,
    "role_other": -1.0,
    "entity_doubt": -4.0,
    "deprecated": -1.0,
    "spoken_value": -0.3,
    "bare_noun": -0.8,
    "spoken_indirect": -0.8,
    "spoken_from_writer": -0.6,
    "spoken_to_writer": -0.4,
    "other_thing": -2.0,
    "other_key": -1.0,
    "speaks_of_key": 1.0,
    "speaks_first": 0.6,
    "speaks_too": 0.8,
    "plain_name": 0.4,
    "field_same_name": 0.8,
    "named_key": 0.3,
    "field_many": 0.2,
    "same_collection": 2.0,
    "field_main": 1.2,
    "field_nested": 0.8,
    "field_foreign": 0.4,
    "field_depth": -0.2,
    "field_absent": -1.0,
    "modifier_missing": -1.2,
    "modifier_shared": 0.8,
    "modifier_foreign": -0.9,
    "name_foreign": -0.3,
    "text_foreign": -0.1,
    "name_shared": 0.4,
    "text_shared": 0.25,
    "scope_shared": 0.2,
    "lookup_shared": 0.5,
    "already_attached": -0.3,
    "extra_content": -0.1,
    "extra_scope": -0.5,
    "extra_lookup": -0.8,
    "scope_ignored": -0.4,
    "oauth_shared": 0.5,
    "oauth_disjoint": -0.8,
    "same_service": 0.3,
}


def score_of(signals: Mapping[str, float]) -> float:
    return round(sum([WEIGHTS[name] * value for name, value in signals.items()]), 3)
