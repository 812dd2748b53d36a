"""Finding a value in text, as people and programs write it."""

import html
import re
import unicodedata
from collections.abc import Iterator
from urllib.parse import unquote

_COLOUR = re.compile(r"\x1b\[[0-9;:?]{0,40}[A-Za-z]|\x1b\]8;;|\x1b\\")
_ESCAPE = re.compile(r"\\(?:u([0-9a-fA-F]{4})|x([0-9a-fA-F]{2})|([ntr])|([^\w\s]|_))")
_OTHER_DIGIT = re.compile(r"(?![0-9])\d")
_LOOK_ALIKES = str.maketrans("\u2010\u2019", "-'", "\u00ad\u200b\u200e\u200f\u2060\ufeff")
# A run of letters and digits. Scripts that use no spaces count by the character.
_ATOM = re.compile(r"[a-z0-9]+|[^\W\x00-\x7f\u2e80-\U0010ffff]+|[^\W\x00-\x7f]")
_JOINED_BEFORE = re.compile(r"(?<=[0-9A-Za-z])|(?<=[0-9A-Za-z][-_.@+])")
_JOINED_AFTER = re.compile(r"[-_.@+]?[0-9A-Za-z]")
_INSIDE_WORD = re.compile(r"(?<=[0-9A-Za-z])[0-9A-Za-z]")
_INSIDE_TIME = re.compile(r"(?<=\d:)\d|(?<=\d):\d")
_AFTER_WORD = re.compile(r"(?<=[A-Za-z][-.])")  # GH-12, No.12, #comment-12
_SUFFIX = re.compile(r"\.(?:[A-Za-z]{1,5}|[A-Z][a-z]+)(?![-_.@]?\w)")  # 12.diff, 12.Thanks
_SLUG = re.compile(r"-[a-z]{2,}(?![0-9A-Za-z])")  # /12-a-title
_LONG_ID = 12


def readings(text: str) -> list[str]:
    """The text in plain characters, and then with its escapes undone if it has any."""
    forms = [plain := _plain(text)]
    if "\\" in plain:
        plain = _ESCAPE.sub(_unescaped, plain)
    if "%" in plain:
        plain = unquote(plain)
    if "&" in plain and ";" in plain:
        plain = re.sub(r"&#?\w{1,10};", lambda found: html.unescape(found[0]), plain)
    return forms if plain == forms[0] else [*forms, _plain(plain)]


def _plain(text: str) -> str:
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text).translate(_LOOK_ALIKES)
        text = _OTHER_DIGIT.sub(lambda found: str(int(found[0])), text)
    return _COLOUR.sub("", text) if "\x1b" in text else text


def _unescaped(found: re.Match[str]) -> str:
    if code := found[1] or found[2]:
        return " " if 0xD800 <= int(code, 16) < 0xE000 else chr(int(code, 16))
    return found[4] or ("\t" if found[3] == "t" else "\n")


def lowered(text: str) -> str:
    """Lower case, with every character in its old place."""
    lower = text.replace("\u0130", "i").lower()
    return text if lower == text else lower


def atoms(lower: str) -> list[str]:
    return _ATOM.findall(lower)


def places(value: str, text: str) -> Iterator[int]:
    """Where a value starts in a text, but not where it starts or ends inside a word."""
    start = text.find(value) if value else -1
    while start >= 0:
        if not (_INSIDE_WORD.match(text, start) or _INSIDE_WORD.match(text, start + len(value))):
            yield start
        start = text.find(value, start + 1)


def stands_alone(text: str, start: int, end: int) -> bool:
    """12 does in `#12`, `GH-12` and `/12.diff`, but not in `1.12`, `12:30` or `2024-12-05`."""
    value = text[start:end]
    before = value[0].isalnum() and bool(_JOINED_BEFORE.match(text, start))
    after = value[-1].isalnum() and bool(_JOINED_AFTER.match(text, end))
    if value.isdigit() and (_INSIDE_TIME.match(text, start) or _INSIDE_TIME.match(text, end)):
        return len(value) > 2
    if "@" in value or value.isalpha():
        return not (before or after)
    # A long run of letters and digits is an id by itself, even in a file's name.
    if len(value) >= _LONG_ID and value.isalnum() and not value.isdigit():
        return True
    if before and (value.isdigit() or len(value) >= _LONG_ID):
        before = not _AFTER_WORD.match(text, start)
    if after:
        in_link = text[start - 1 : start] == "/"
        after = not (_SUFFIX.match(text, end) or (in_link and _SLUG.match(text, end)))
    return not (before or after)
