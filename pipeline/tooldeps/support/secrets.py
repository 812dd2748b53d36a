"""Keeping keys out of messages and saved files."""

import base64
import json
import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import combinations
from typing import Any
from urllib.parse import quote, urlsplit

_SECRET_NAME = re.compile(
    "key|token|secret|passw|credential|auth(?!or(?!i[sz]))|bearer|header", re.IGNORECASE
)
_IN_A_URL = re.compile(r"(?<=://)[^/\s]+(?=@)|([?&][\w.-]+=)(?!\$)[^&\s'\"]+")
_RANDOM = re.compile(r"(?=[a-z]*\d)[a-z0-9]{12,}|[a-z]{20,}", re.IGNORECASE)
_SHORTEST_KNOWN = 6
_SHORTEST_GUESSED = 8
_MOST_MARKS = 4  # each doubles the number of spellings


def names_a_secret(name: str) -> bool:
    return bool(_SECRET_NAME.search(name))


def hide(text: str, known: Iterable[str] = (), *, keep_links: bool = False) -> str:
    """Hide the `known` secrets, those of the environment, and any that a URL carries."""
    masks = {
        value: f"${name}"
        for name, value in (os.environ.items() if text else ())
        if len(value) >= _SHORTEST_GUESSED and names_a_secret(name)
    }
    masks |= {value: "***" for value in known if len(value) >= _SHORTEST_KNOWN}
    for value in sorted(masks, key=len, reverse=True):  # one may be part of another
        text = text.replace(value, masks[value])
    return text if keep_links else _IN_A_URL.sub(_masked, text)


def hide_in(value: Any, known: Iterable[str]) -> Any:
    """Hide the `known` secrets throughout a JSON value, and leave all else as it is."""
    secrets = sorted((s for s in known if len(s) >= _SHORTEST_KNOWN), key=len, reverse=True)
    pattern = re.compile("|".join(map(re.escape, secrets)))

    def hidden(part: Any) -> Any:
        if isinstance(part, dict):
            return {hidden(key): hidden(each) for key, each in part.items()}
        if isinstance(part, list):
            return [hidden(each) for each in part]
        if isinstance(part, str):
            return pattern.sub("***", part)
        return "***" if isinstance(part, int) and str(part) in secrets else part

    return hidden(value) if secrets else value


def _masked(match: re.Match[str]) -> str:
    parameter = match[1] or ""
    return match[0] if parameter and not names_a_secret(parameter) else f"{parameter}***"


def may_hold_secret(line: str) -> bool:
    """Of a command line or a URL. It errs on the side of yes."""
    for word in line.split():
        if "://" in word:
            url = urlsplit(word.replace("[", "").replace("]", ""))
            if url.query or "@" in url.netloc or _RANDOM.search(url.path):
                return True
        elif not os.path.exists(word.strip("'\"")) and (  # noqa: PTH110 (it never raises)
            "=" in word or names_a_secret(word) or _RANDOM.search(word)
        ):
            return True
    return False


def echoes_of(credential: str, shortest: int = 1) -> set[str]:
    """The forms in which a server may echo a credential."""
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
