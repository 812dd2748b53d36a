"""What an input's description says will do, besides an id that a tool gave."""

import re
from functools import lru_cache

_OPENING = 400  # characters
_SPOKEN = "name|slug|email|username|handle|alias|key|path|title|url|branch|tag|symbol|address"
_FORMS = {
    "name": re.compile(rf"\bor (?:[\w-]+ ){{0,3}}(?:{_SPOKEN})s?\b|\b(?:{_SPOKEN})s?,? or\b"),
    "expression": re.compile(r"\b(?:selector|xpath|glob|regex|regular expression|wildcard)s?\b"),
    "new": re.compile(
        r"\b(?:client[- ](?:generated|specified|assigned|provided|supplied|chosen)"
        r"|you (?:choose|assign)\b|caller[- ]generated"
        r"|(?:user|caller)[- ](?:defined|chosen|supplied|specified)|arbitrary\b|of your cho"
        r"|must be unique\b|unique string\b|to assign to (?:the|this) new\b"
        r"|^an? unique (?:\w+ )?(?:id|identifier)\b(?! (?:of|for|that identifies) (?:the|an?)\b)"
        r"|(?:id|identifier|name) (?:for|of) the new\b|(?:auto-?|randomly )generated if\b"
        r"|created if (?:it )?(?:does ?n|missing|absent|not))"
    ),
    "another": re.compile(r"\b(?:ids?|identifiers?) of (?:\w+,? ){1,4}or\b|\bor \w+ ids?\b"),
}
_ALTERNATIVES = ("name", "another")  # each takes an "or", which is far quicker to look for


@lru_cache(1 << 14)
def forms_in(text: str) -> tuple[str, ...]:
    """Any of `name`, `expression`, `new` and `another`, as `x-takes` has them."""
    opening = text[:_OPENING].lower()
    return tuple(
        form
        for form, pattern in _FORMS.items()
        if (form not in _ALTERNATIVES or " or" in opening) and pattern.search(opening)
    )
