"""Replies that refuse a call in words alone, with no flag or status to say so."""

import re
from collections.abc import Mapping
from typing import Any

_LONGEST = 400
_MOST_FIELDS = 5
_REASONS = ("message", "msg", "detail", "reason", "result", "output", "text", "status", "code")
_REFUSAL = re.compile(
    r"\b(?:not?[ _](?:be )?(?:found|valid|exist|such|recogni[sz]ed|available|accessible)"
    r"|(?:does|do|did|could|can|was|is)n'?t (?:be )?(?:exist|find|found|locate|valid)"
    r"|could ?n[o']t|can ?not|can't|unable to|failed to|invalid|unknown \w+|denied"
    r"|no (?:\w+ ){1,3}(?:found|with|match\w*|exists?)|no (?:results?|matches)"
    r"|nicht gefunden|existiert nicht|introuvable|n'existe pas|non trouv\w+|non trovat\w"
    r"|n(?:o|ão) (?:se |foi )?(?:encontr\w+|existe)|niet gevonden|не найден\w*|не существует)\b"
    r"|^\W*(?:fehler|erreur|errore|erro|ошибка|错误|錯誤|エラー|오류)\s*[:：]"  # noqa: RUF001
    r"|不存在|未找到|找不到|无法|見つかりません|存在しません|찾을 수 없",
    re.IGNORECASE,
)


def reads_as_refusal(value: Any) -> bool:
    """Only a brief reply counts: a page or a list of records may well hold such words."""
    if isinstance(value, list) and len(value) == 1:
        value = value[0] if isinstance(value[0], str) else None
    if isinstance(value, Mapping) and len(value) <= _MOST_FIELDS and "id" not in value:
        return any(isinstance(text := value.get(key), str) and _refuses(text) for key in _REASONS)
    return isinstance(value, str) and _refuses(value)


def _refuses(text: str) -> bool:
    is_brief = len(text) <= _LONGEST and text.strip().count("\n") < 2
    return is_brief and bool(_REFUSAL.search(text.strip().partition("\n")[0]))
