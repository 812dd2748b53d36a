"""Quoting text for terminals, Mermaid and DOT, so that a name stays a name."""

import json
import re
from typing import Any

# Anything that Mermaid could read as syntax, HTML, Markdown, maths or an icon. An underscore
# between two letters or digits is safe, and keeps the source readable.
_MERMAID_SPECIAL = re.compile(
    r"[^\w ,./-]|(?<![^\W_])_|_(?![^\W_])"
    r"|^[ -]|(?<=\d)\.(?= |$)"  # a Markdown list
    r"|(?<=direction) "  # read as a statement, even inside quotes
)


def visible(text: str, keep: str = "") -> str:
    """Spell out control characters and others that do not print, as `\\x1b`."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() or c in keep else ascii(c)[1:-1] for c in text)


def brief(value: Any, limit: int = 200) -> str:
    """A JSON value on one line, cut to `limit` characters."""
    text = json.dumps(value, ensure_ascii=False)
    return text if len(text) <= limit else f"{text[: limit - 3]}..."


def mermaid_label(*lines: str) -> str:
    """Return the lines as one quoted label: `n1[LABEL]` or `a -->|LABEL| b`."""
    escaped = (
        _MERMAID_SPECIAL.sub(lambda match: f"#{ord(match.group())};", visible(line))
        for line in lines
    )
    return f'"{"<br>".join(escaped) or " "}"'


def dot_label(*lines: str) -> str:
    """Return the lines as one quoted string: `n1 [label=LABEL]`."""
    escaped = (
        visible(line).replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;")
        for line in lines
    )
    return '"' + "\\n".join(escaped) + '"'
