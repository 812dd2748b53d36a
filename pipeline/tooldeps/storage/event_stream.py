"""A reply as `curl` saves it: perhaps after HTTP's headers, perhaps as server-sent events."""

import re

_HEADERS = re.compile(r"(?:\s*HTTP/[\d.]+ \d{3}\b.*\n(?:[\w-]+:.*\n)*)+")
_FIELD = re.compile(r"\s*(?:event|data|id|retry)?:")
_JSON_DATA = re.compile(r'data: ?\{\s*(?:"|$)')
_END = re.compile(r"data: ?\[DONE\]")
_OPENING = re.compile(r"\s*(?:(?:event|id|retry)?:[^\r\n]*+\s++)*+data: ?(?:\{|\[DONE\])")


def opens_as_stream(text: str) -> bool:
    """True also of a stream that is too broken for `reply_body`."""
    headers = _HEADERS.match(text)
    return bool(_OPENING.match(text, headers.end() if headers else 0))


def reply_body(text: str) -> str:
    """Blank out all but the JSON, keeping its lines. Any other text stays as it is."""
    if headers := _HEADERS.match(text):
        text = "\n" * headers[0].count("\n") + text[headers.end() :]
    if not _FIELD.match(text):
        return text
    lines = re.split(r"\r\n?|\n", text)
    # YAML may open with `id:` or `data:` too.
    is_stream = all(_FIELD.match(line) and line == line.lstrip() for line in lines if line)
    if not (is_stream and any(_JSON_DATA.match(line) or _END.match(line) for line in lines)):
        return text
    kept = []
    in_json = False  # an event may hold other data, such as an address or nothing
    for line in lines:
        in_json = bool(line) and (in_json or _JSON_DATA.match(line) is not None)
        kept.append(line.removeprefix("data:") if in_json and line.startswith("data:") else "")
    return "\n".join(kept)
