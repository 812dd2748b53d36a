"""Makes an id that names nothing, as a control for the reply to a real one."""

import re
from typing import Any

from tooldeps.results.values import text_of

FAR_NUMBER = 987_654_321  # and still a 32-bit number
_LEAST_CHANGED = 4  # characters; with fewer, `user1` becomes another real name
_SHIFTED = str.maketrans("0123456789abcdefABCDEF", "5678901234defabcDEFABC")


def made_up(value: Any) -> Any:
    """Shaped like the value, so that a refusal is about existence and not about form."""
    text = text_of(value)
    if text.isdecimal() and len(text) < len(str(FAR_NUMBER)):
        return str(FAR_NUMBER) if isinstance(value, str) else FAR_NUMBER
    changed = text[:-8] + text[-8:].translate(_SHIFTED)
    if not isinstance(value, str):
        return int(changed) if changed.isdecimal() and changed[0] != "0" else FAR_NUMBER
    if not re.search(r"\d", text):
        return f"{text}zq"
    is_far = sum(a != b for a, b in zip(text, changed, strict=True)) >= _LEAST_CHANGED
    return changed if is_far else f"{text}9876"
