"""What a call that succeeded says about the value that it was given."""

import json
from enum import Enum, auto
from typing import Any

from tooldeps.invokers.seam import Outcome
from tooldeps.language.routes import VARIABLE
from tooldeps.language.verbs import Role
from tooldeps.observe.calling import says_nothing
from tooldeps.observe.samples import SeenValue, is_empty
from tooldeps.observe.wants import KEY_WORDS, OpenArgument, Target
from tooldeps.results.made_up import FAR_NUMBER
from tooldeps.results.same_record import OWN_KEYS, is_of_its_kind, is_same_record, record_in
from tooldeps.results.values import is_distinctive

_SMALLER = 0.8  # of the real result's size, for the reply to a made-up value
_NOISE = 16  # characters


class TrialResult(Enum):
    PROVEN = auto()  # the value means this record, and a made-up one means none
    KNOWN = auto()  # a word that the service knows, perhaps as something else
    TAKEN = auto()  # it worked, but a number may by luck be another record's
    TWINNED = auto()  # the record came back, but another of its fields has the same value
    UNCLEAR = auto()
    FAILED = auto()
    WRONG = auto()  # another record came back


def judge(
    target: Target, want: OpenArgument, pick: SeenValue, result: Any, control: Outcome
) -> TrialResult:
    """`control` is the same call with a made-up value."""
    same: bool | None = None
    is_getter = gives_the_record(target, want)
    if pick.item is not pick.record and is_getter and is_of_its_kind(pick.item, result):
        # A nested record's id may be right: a user's id fetches a membership. A parent's id is not.
        same = is_same_record(pick.item, result, pick.value) or None
    elif pick.record and (is_getter or not isinstance(result, list)):
        same = is_same_record(pick.record, result, pick.value)
        same = True if same is None and _is_alike(pick, result) else same
    if same is False and is_getter and _is_another(pick, result):
        return TrialResult.WRONG
    if same and any(is_same_record(each, result, pick.value) for each in pick.others):
        same = None  # as with two records of one title
    if says_nothing(control):
        is_twinned = pick.text.isdecimal() and pick.has_twin
        proof = TrialResult.TWINNED if is_twinned else TrialResult.PROVEN
        return proof if same else TrialResult.UNCLEAR
    if control.status == "success" and not _is_richer(result, control.result):
        return TrialResult.UNCLEAR
    if not pick.text.isdecimal():
        return TrialResult.PROVEN if same or is_distinctive(pick.text) else TrialResult.KNOWN
    if not same and (len(pick.text) < len(str(FAR_NUMBER)) or pick.has_neighbour):
        return TrialResult.TAKEN
    return TrialResult.TWINNED if pick.has_twin else TrialResult.PROVEN


def gives_the_record(target: Target, want: OpenArgument) -> bool:
    profile = target.profile
    if want.collection is not None:
        return profile.route == (*want.collection, VARIABLE)
    heads = {subject[-1:] for subject in profile.action.subjects[:1]}
    return profile.action.role is Role.GET and want.entity[-1:] in heads


def _is_alike(pick: SeenValue, result: Any) -> bool:
    """For a record with no name: it has the same fields, and its other texts are the same."""
    fetched = record_in(result, set(pick.record))
    texts = [k for k, v in pick.record.items() if isinstance(v, str) and v not in ("", pick.value)]
    is_kind = len(texts) > 1 and pick.record.keys() <= fetched.keys()
    return is_kind and all(fetched[name] == pick.record[name] for name in texts)


def _is_another(pick: SeenValue, result: Any) -> bool:
    """A difference is no proof if the field points elsewhere, or two views have their own ids."""
    if len(pick.words) != 1 or pick.words[0] not in KEY_WORDS:
        return False
    agreement = {
        name: is_same_record({name: value}, result, pick.value)
        for name, value in pick.record.items()
        if name != pick.at[-1]
    }
    is_kind = pick.record.keys() <= record_in(result, set(pick.record)).keys()
    if is_kind and any(same is False for k, same in agreement.items() if k.lower() in OWN_KEYS):
        return True
    return (is_kind or pick.text.isdecimal()) and not any(agreement.values())


def _is_richer(result: Any, control: Any) -> bool:
    """A service that takes any value gives an empty list for one that means nothing."""
    if is_empty(control) and not is_empty(result):
        return True
    real, other = (len(json.dumps(each)) for each in (result, control))
    return other + _NOISE < _SMALLER * real
