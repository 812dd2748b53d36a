"""What a brief reply says in words, where no flag or status says whether the call failed."""

import re
from http import HTTPStatus

_LONGEST = 400
_PHRASES = "|".join(each.phrase for each in HTTPStatus if each >= 400 and " " in each.phrase)
_OPENS_AS_FAILURE = re.compile(
    r"\W*(?!error (report|log|rate|budget|page|summary)"
    r"|failed (?!to|with|on|for|at|in|while|due|because|after|when|\w+ing)[a-z]+ [a-z])"
    r"((\w*error|\w*exception|traceback|blocked(?! (?!by)\w)|fail(ed|ure)?)\b"
    r"|invalid\b|not found|no such|[45]\d\d:? [a-z]"
    r"|(fehler|erreur|errore|erro|ошибка|错误|錯誤|エラー|오류)\s*[:：])",  # noqa: RUF001
    re.IGNORECASE,
)
_SUBJECT = re.compile(r"(?i)^\W*(?:the )?(?:request|call|operation|command) (?=failed)")
# "Error handling, chapter 3", but not "Error calling the API: timeout".
_AS_A_TOPIC = re.compile(
    r"(?i)\W*(?:error|exception|failure) (?!occurred|while|when|in )[a-z][^:]*$"
)
_REFUSES = re.compile(
    rf"\b(?:{_PHRASES}|bad credentials|unauthori[sz]ed|(?:access|permission) denied"
    r"|(?:status(?: code)?|http) [45]\d\d)\b",
    re.IGNORECASE,
)
_NOT_FOUND = re.compile(
    r"\b(?:not?[ _](?:be )?(?:found|exist|such)|(?:does|do|did)n'?t exist|unknown \w+ id"
    r"|(?:could ?n[o']t|can ?not|can't|unable to) (?:be )?(?:find|found|locate)"
    r"|nicht gefunden|existiert nicht|introuvable|n'existe pas|non trouv\w+|non trovat\w"
    r"|n(?:o|ão) (?:se |foi )?(?:encontr\w+|existe)|niet gevonden|не найден\w*|не существует)\b"
    r"|不存在|未找到|找不到|見つかりません|存在しません|찾을 수 없",
    re.IGNORECASE,
)
_MAY_REFUSE = re.compile(
    r"\b(?:not?[ _](?:be )?(?:valid|recogni[sz]ed|available|accessible)|(?:was|is)n'?t valid"
    r"|could ?n[o']t|can ?not|can't|unable to|failed to|invalid|unknown \w+|denied|forbidden)\b"
    r"|无法",
    re.IGNORECASE,
)
_FINDS_NOTHING = re.compile(
    r"\bno (?:\w+ ){1,3}(?:found|with|match\w*|exists?)\b|\bno (?:results?|matches)\b|^no \w+\W*$",
    re.IGNORECASE,
)
# After a write, these leave it open whether it was done, unless the reply says that it was.
_MAY_DECLINE = re.compile(
    r"\b(?:not|nothing|\w+n't|errors?|failed|exceeded|required|must|try again)\b"
    r"|^\s*<(?:!doctype )?html",
    re.IGNORECASE,
)
_ACKNOWLEDGES = re.compile(
    r"(?!.*\b(?:not?|never|nothing|\w+n't)\b).*?\b(?:ok|done|success\w*|sent|set|true"
    r"|(?:creat|updat|delet|remov|sav|add|clos|cancell?|archiv|complet|accept|post|mov)ed)\b",
    re.IGNORECASE,
)


def is_brief(text: str) -> bool:
    """A page or a list of records may well hold any of these words."""
    return len(text) <= _LONGEST and text.strip().count("\n") < 2


def opens_as_failure(text: str) -> bool:
    return bool(_OPENS_AS_FAILURE.match(_SUBJECT.sub("", text[:200])))


def refuses(text: str) -> bool:
    if not is_brief(text):
        return False
    is_report = opens_as_failure(text) and not _AS_A_TOPIC.match(text)
    return is_report or says_not_found(text) or bool(_REFUSES.search(_opening(text)))


def says_not_found(text: str) -> bool:
    return bool(_NOT_FOUND.search(_opening(text)[:_LONGEST]))


def may_refuse(text: str) -> bool:
    return is_brief(text) and bool(_MAY_REFUSE.search(_opening(text)))


def finds_nothing(text: str) -> bool:
    return is_brief(text) and bool(_FINDS_NOTHING.search(_opening(text)))


def acknowledges(text: str) -> bool:
    return bool(_ACKNOWLEDGES.match(_opening(text)[:_LONGEST]))


def may_decline(text: str) -> bool:
    return bool(_MAY_DECLINE.search(_opening(text)[:_LONGEST])) and not acknowledges(text)


def _opening(text: str) -> str:
    return text.strip().partition("\n")[0]
