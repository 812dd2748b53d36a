"""What a call that succeeded says about the value that it was given."""

import json
import re
from enum import Enum, auto
from typing import Any

from tooldeps.invokers.seam import Outcome
from tooldeps.language.routes import VARIABLE
from tooldeps.language.verbs import Role
from tooldeps.observe.calling import says_nothing
from tooldeps.observe.samples import SeenValue, is_empty
from tooldeps.observe.wants import KEY_WORDS, OpenArgument, Target
from tooldeps.results.same_record import OWN_KEYS, is_same_record, record_in
from tooldeps.results.values import is_distinctive, text_of

_SMALLER = 0.8  # of the real result's size, for the reply to a made-up value
_LEAST_CHANGED = 4  # characters; with fewer, `user1` becomes another real name
_NOISE = 16  # characters
_FAR = 987_654_321  # and still a 32-bit number
_SHIFTED = str.maketrans("0123456789abcdefABCDEF", "5678901234defabcDEFABC")


class TrialResult(Enum):
    PROVEN = auto()  # the value means this record, and a made-up one means none
    KNOWN = auto()  # a word that the service knows, perhaps as something else
    TAKEN = auto()  # it worked, but a number may by luck be another record's
    UNCLEAR = auto()
    FAILED = auto()
    WRONG = auto()  # another record came back


def made_up(value: Any) -> Any:
    """Shaped like the value, so that a refusal is about existence and not about form."""
    text = text_of(value)
    if text.isdecimal() and len(text) < len(str(_FAR)):
        return str(_FAR) if isinstance(value, str) else _FAR
    changed = text[:-8] + text[-8:].translate(_SHIFTED)
    if not isinstance(value, str):
        return int(changed) if changed.isdecimal() and changed[0] != "0" else _FAR
    if not re.search(r"\d", text):
        return f"{text}zq"
    is_far = sum(a != b for a, b in zip(text, changed, strict=True)) >= _LEAST_CHANGED
    return changed if is_far else f"{text}9876"


def judge(
    target: Target, want: OpenArgument, pick: SeenValue, result: Any, control: Outcome
) -> TrialResult:
    """`control` is the same call with a made-up value."""
    same, is_getter = None, gives_the_record(target, want)
    if pick.record and (is_getter or not isinstance(result, list)):
        same = is_same_record(pick.record, result, pick.value)
        same = True if same is None and _is_alike(pick, result) else same
    if same is False and is_getter and _is_another(pick, result):
        return TrialResult.WRONG
    if says_nothing(control):
        return TrialResult.PROVEN if same else TrialResult.UNCLEAR
    if control.status == "success" and not _is_richer(result, control.result):
        return TrialResult.UNCLEAR
    if not pick.text.isdecimal():
        return TrialResult.PROVEN if same or is_distinctive(pick.text) else TrialResult.KNOWN
    is_sure = (same or len(pick.text) >= len(str(_FAR))) and not pick.has_twin
    return TrialResult.PROVEN if is_sure else TrialResult.TAKEN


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
