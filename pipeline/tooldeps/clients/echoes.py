"""The forms in which a server may echo a credential, for `support.secrets` to hide."""

import base64
import json
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import combinations
from urllib.parse import quote

_MOST_MARKS = 4  # each doubles the number of spellings


def echoes_of(credential: str, shortest: int = 1) -> set[str]:
    parts = (part for part in _parts_of(credential) if len(part) >= shortest)
    return {spelling for part in parts for spelling in _spellings(part)}


def _parts_of(value: str) -> Iterator[str]:
    """A server may quote a credential without its scheme, or one cookie, or the password."""
    yield value
    scheme, _, credential = value.partition(" ")
    yield credential.strip()
    yield from re.findall(r'=\s*"?([^;,"\s=][^;,"\s]*)', value)
    if scheme.lower() == "basic":
        with suppress(ValueError):
            user, _, password = base64.b64decode(credential).decode().partition(":")
            yield password or user  # some APIs take the key as the user's name


def _spellings(text: str) -> Iterator[str]:
    """As it is, in a URL and in JSON. Encoders differ in which marks they escape, and how."""
    marks = sorted(set(re.findall(r"[!$&'()*+,/:;=?@]", text)))[:_MOST_MARKS]
    yield text
    for kept in (each for n in range(len(marks) + 1) for each in combinations(marks, n)):
        escapes = {ord(mark): f"\\u{ord(mark):04X}" for mark in marks if mark not in kept}
        for form in (quote(text, safe="".join(kept)), json.dumps(text)[1:-1].translate(escapes)):
            yield form
            yield form.replace("/", r"\/")
            yield re.sub(r"%..|\\u....", lambda escape: escape[0].lower(), form)
