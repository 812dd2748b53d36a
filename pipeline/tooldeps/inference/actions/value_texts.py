"""What descriptions say of a selector's values: which there are, and what each does and needs."""

import re
from collections.abc import Iterator, Sequence
from enum import Enum
from typing import NamedTuple

from tooldeps.language.sentences import split_sentences

MAX_TEXT = 8000  # characters of a description that are searched
_MAX_GLOSS = 500
_QUOTE = r"""['"`*]{0,2}"""
_VALUE = r"[A-Za-z][\w-]{0,59}"
_A_VERB = r"(?=[a-z]{2,}[^\Ws]s\s)"  # as in "prune removes old ones"
_BULLET = r"^[ \t]*(?:[-*•]|\d{1,2}[.)])[ \t]*"
_BULLETED = re.compile(
    rf"{_BULLET}(?:\w+=)?{_QUOTE}({_VALUE}){_QUOTE}(?:\([^()\n]*\))?(?::|\s+[-\u2013\u2014(]|$)",
    re.MULTILINE,
)
_HEADWORD = re.compile(rf"\b(\w+){_QUOTE}(?=[:(]|\s+[-\u2013\u2014|=(]|\s(?:to\s|for\s|{_A_VERB}))")
_QUOTED = re.compile(rf"""(?<![\w=])['"`]({_VALUE})['"`](?!\w)""")
_ASIDE = re.compile(r"\s\([^()]*\)")
_SERIES = re.compile(rf"(?:^|[:(]|\bone of\b|\s-)\s*({_VALUE}(?:(?:\s*[,|/]|,? or\b)\s*{_VALUE})+)")
_HEADING = re.compile(r"\b(?:actions|operations|methods|commands|modes)\b[^:\n.]{0,20}:", re.I)
_CUE = re.compile(
    r"(?:\b(?:for|by|when|with|except|if|to(?= *$)(?<=required to)|(?:action|method|operation|"
    r"command|mode|op)s?(?: is)?)|[(=])[\s:=]*(?:the\s+)?$|\w\.$",
    re.I,
)
# "The id from the 'list' action" names where a value comes from, and not who needs it.
_SOURCE = re.compile(
    r"\b(?:from|via|see|call|(?:returned|listed|shown|obtained|found|reported) (?:by|with|in))"
    r"\s+(?:the |an? )?(?:previous |prior |earlier )?(?:\w+ ?[= ])?$",
    re.I,
)
_FOR = re.compile(r"\sfor:?\s(?:the )?$")
_SELECTOR_WORD = re.compile(r"^\s(?:action|method|operation|mode)s?\b")
_TRAILING_CUE = re.compile(r"\s*(?::|only\b|requires?\b|(?:action|method|operation|mode)s?\b)")
_NEEDED = re.compile(r"\b(?:required|needed|mandatory|must|provide)\b", re.I)
_NEEDED_AFTER = re.compile(r"[\s:]*(?:(?!and )\w+ )?(?:requires?|required|needs?|takes exactly)\b")
_OPTIONAL = re.compile(r"\b(?:optional(?:ly)?|not (?:required|needed)|omitted)\b", re.I)
_OR_OMIT = re.compile(r"[^,]{0,20},? or (?:omit|leave)\b")
_UNUSED = re.compile(r"\b(?:ignored|unused|omit|not (?:used|provide|allowed|valid))\b", re.I)
_EXCEPT = re.compile(r"\b(?:except|other than|unless|but)\b[^,]{0,25}$", re.I)
_EVERY = re.compile(r"\b(?:(?:all|every|other|most) (?:action|method|operation)s?|otherwise)", re.I)


class Use(Enum):
    NONE = 0
    OPTIONAL = 1
    REQUIRED = 2


class InputUsage(NamedTuple):
    """What an input's own description says. `others` is None where it names no value."""

    by_value: dict[str, Use]
    others: Use | None
    parts: list[tuple[str, frozenset[str]]]  # the text in pieces, with the values of each

    def text_for(self, value: str) -> str:
        """What is said of this value leads, since the opening of a text is read most closely."""
        kept = [text for text, values in self.parts if value in values]
        kept += [text for text, values in self.parts if not values]
        return " ".join(f"{text}." for text in kept)


def listed_values(own_text: str, tool_text: str) -> Iterator[list[str]]:
    """Yield each reading of the values that a free string takes, the surest first."""
    texts = [own_text[:MAX_TEXT]]
    if heading := _HEADING.search(tool_text, 0, MAX_TEXT):
        texts.append(tool_text[heading.end() : MAX_TEXT].lstrip(" "))
    for text in texts:
        bare = _ASIDE.sub("", text)
        yield _BULLETED.findall(text)
        if text is texts[0]:
            yield _QUOTED.findall(bare) or _QUOTED.findall(text)
        for series in _SERIES.finditer(bare.replace(", or ", ", ").partition("\n\n")[0]):
            yield [word for word in re.findall(_VALUE, series[1]) if word != "or"]
    yield _BULLETED.findall(tool_text[:MAX_TEXT])


def may_gloss(text: str, values: Sequence[str]) -> bool:
    """A quick look, since the patterns of `ValueTexts` take a millisecond to compile."""
    headwords = tuple(_HEADWORD.findall(text, 0, MAX_TEXT))
    return any(value.endswith(headwords) for value in values)


class ValueTexts:
    """Reads texts for the values of one selector."""

    def __init__(self, values: Sequence[str]) -> None:
        longest_first = "|".join(map(re.escape, sorted(values, key=len, reverse=True)))
        value = rf"(?<![\w-])(?:{longest_first})(?![\w-])"
        item = _QUOTE + value + _QUOTE
        self._value = re.compile(value)
        self._run = re.compile(rf"{item}(?:(?:\s*[,/|]\s*|,?\s+(?:and|or)\s+)(?:\w+[.=])?{item})*")
        self._entry = re.compile(
            rf"(?:{_BULLET}|^[ \t]*|(?<=[|,.;:•] ))(?:\w+=)?(?P<head>{item}(?: ?[,/] ?{item})*)"
            rf"(?:\([^()\n]*\))?(?::\s|\s+[-\u2013\u2014|=]\s|\s{_A_VERB})"
            rf"|(?P<inline>{item})\s(?:(?P<aside>\()|(?<=['\"`]\s)(?:(?:to|for)\s|{_A_VERB}))",
            re.MULTILINE,
        )

    def glosses(self, text: str) -> tuple[dict[str, str], str]:
        """The words on each value, and what is left of the text without them."""
        text = text[:MAX_TEXT]
        entries = list(self._entry.finditer(text))
        found: dict[str, str] = {}
        rest, start = [], 0
        for entry, following in zip(entries, [*entries[1:], None], strict=False):
            gloss = text[entry.end() : following.start() if following else None]
            ending = (
                r"\)" if entry["aside"] else r"\.\s|[,;\n]" if entry["inline"] else r"\n\S|\n\n"
            )
            gloss = re.split(ending, gloss, maxsplit=1)[0]
            rest.append(text[start : entry.start()])
            start = entry.end() + len(gloss)
            for value in self._value.findall(entry["head"] or entry["inline"]):
                found.setdefault(value, " ".join(gloss[:_MAX_GLOSS].split()).strip(" .,;|•"))
        return found, "".join([*rest, text[start:]])

    def usage(self, text: str) -> InputUsage:
        by_value: dict[str, Use] = {}
        others: Use | None = None
        parts: list[tuple[str, frozenset[str]]] = []
        for clause in split_sentences(text[:MAX_TEXT]):
            start, use = 0, Use.OPTIONAL
            for run in self._mentions(clause):
                before, after = clause[start : run.start()], clause[run.end() :]
                values = self._value.findall(run[0])
                use = _use(before, after, use)
                excepted = bool(_EXCEPT.search(before))
                for value in values:
                    if by_value.get(value) is not Use.REQUIRED:
                        by_value[value] = Use.NONE if excepted else use
                if excepted:
                    others = use
                # "A workflow ID for X, a run ID for Y" is two pieces.
                cut = re.match(r"[^,]{0,12},", after) if self._run.search(after) else None
                end = run.end() + (
                    cut.end() if cut else 0 if self._run.search(after) else len(after)
                )
                piece = _without_values(before, run[0], clause[run.end() : end])
                # A first piece that says what the input is holds for every value.
                general = excepted or not (parts or _is_one_of_several(before, after, text))
                parts.append((piece, frozenset(() if general else values)))
                start = end
            if not start:
                parts.append((" ".join(clause.split()).strip("-*•: "), frozenset()))
                if _EVERY.search(clause):
                    others = _use(clause, "", Use.OPTIONAL)
        if others is None and by_value:
            others = Use.OPTIONAL if set(by_value.values()) == {Use.NONE} else Use.NONE
        return InputUsage(by_value, others, parts)

    def _mentions(self, clause: str) -> Iterator[re.Match[str]]:
        """Values that are plain words, as `list` is, count only when something marks them."""
        for run in self._run.finditer(clause):
            marked = re.search(r"""['"`_/-]|[a-z][A-Z]""", run[0])
            after = clause[run.end() :]
            before = clause[max(0, run.start() - 50) : run.start()]
            cued = marked or _CUE.search(before) or _TRAILING_CUE.match(after)
            if cued and not _SOURCE.search(before):
                yield run


def _without_values(before: str, values: str, after: str) -> str:
    """The words of "a job ID for 'get_workflow_job'" must not make it a workflow's."""
    if cue := _FOR.search(before):
        before, values, after = before[: cue.start()], "", _SELECTOR_WORD.sub("", after)
    return " ".join(f"{before}{values}{after}".split()).strip("-*•, ")


def _use(before: str, after: str, so_far: Use) -> Use:
    near = before.rpartition("(")[2] if _NEEDED.search(before.rpartition("(")[2]) else before
    if _UNUSED.search(near):
        return Use.NONE
    if _OPTIONAL.search(near) or _OR_OMIT.match(after):
        return Use.OPTIONAL
    if _NEEDED.search(near) or _NEEDED_AFTER.match(after):
        return Use.REQUIRED
    return Use.OPTIONAL if re.search(r"\bused\b", near, re.I) else so_far


def _is_one_of_several(before: str, after: str, text: str) -> bool:
    """Whether a clause has others like it, as in "A run ID for X. A job ID for Y"."""
    *_, noun, cue = ["", "", *before.lower().split()]
    is_repeated = cue == "for" and text.lower().count(f" {noun} for ") > 1
    opens_with_cue = not noun and cue in ("for", "")
    return is_repeated or opens_with_cue or bool(re.search(r",[^,]*\bfor\b", after))
