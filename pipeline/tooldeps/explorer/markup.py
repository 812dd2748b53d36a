"""The words of a description that a vendor wrote in HTML or Markdown."""

import html
import re

# Only these count as markup: `<branch_name>` and `<Say>` are part of what a description says.
_INLINE = "a|b|code|em|i|kbd|small|span|strong|sub|sup|tt|u"
_BLOCKS = (
    "blockquote|br|dd|details|div|dl|dt|h[1-6]|hr|li|ol|p|pre|summary|t(?:able|body|head|r)|ul"
)
_TAG = re.compile(rf"<(/?)({_INLINE}|t[dh]|({_BLOCKS}))(?:\s[^<>]*|/)?>")
_CLOSING = re.compile(r"</(\w+)>")
_NEXT_CELL = re.compile(r"</t[dh]>\s*<t[dh]\b[^<>]*>")
_CODE = re.compile(r"(```.*?```|`[^`\n]+`)", re.DOTALL)
_LINK = re.compile(r"!?\[([^\[\]\n]+)\]\((?:https?:|[/#])[^()\s]*\)")
_BOLD = re.compile(r"(?<![\w*/])\*\*(\w[^*\n]*)\*\*")
_ENTITY = re.compile(r"&#?\w{1,10};")
_BREAK = "\ufdd0"  # a noncharacter, which marks where a block began or ended


def words_of(text: str) -> str:
    """Code in backticks stays as it is, and so does a tag that nothing closes."""
    real = {*_CLOSING.findall(text), "br", "hr"}

    def replacement(tag: re.Match[str]) -> str:
        return tag[0] if tag[2] not in real else _BREAK if tag[3] else ""

    def plain(prose: str) -> str:
        first, *rest = _TAG.sub(replacement, _NEXT_CELL.sub(" — ", prose)).split(_BREAK)
        if rest:
            lines = (line for each in rest[:-1] if (line := each.strip()))
            first = "\n".join([first.rstrip(), *lines, rest[-1].lstrip()])
        return _ENTITY.sub(lambda found: html.unescape(found[0]), first)

    parts = _CODE.split(_LINK.sub(r"\1", text))
    words = "".join(
        part if place % 2 else plain(_BOLD.sub(r"\1", part)) for place, part in enumerate(parts)
    )
    return text if words == text else words.strip()
