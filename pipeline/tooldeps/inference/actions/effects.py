"""Does a call write? Builds, runs, `observe`, the guard and the gateway all take this answer.

A tool is a read only if there is evidence for that (a hint, its HTTP method or its verb) and
nothing in its name, path, tags, inputs or description says more. Anything else counts as a write.
"""

import re
from itertools import pairwise
from typing import NamedTuple

from tooldeps.catalog import Effect, Tool
from tooldeps.inference.actions.clauses import Clause
from tooldeps.inference.actions.http_gets import why_it_may_act
from tooldeps.inference.actions.misleading_names import why_it_may_mislead
from tooldeps.inference.actions.parts_of_speech import READING, USUALLY_READ, is_declared_safe
from tooldeps.inference.actions.side_effects import (
    ACTS,
    CHANGES,
    ON_RESULTS,
    stated_change,
    stems,
    without_transport,
)
from tooldeps.inference.actions.switches import why_an_input_may_act
from tooldeps.language.lexicon import (
    ASPECT_NOUNS,
    CONJUNCTIONS,
    READ_VERBS,
    SEARCH_SEGMENTS,
    word_set,
)
from tooldeps.language.openings import from_the_verb
from tooldeps.language.prose import first_sentence
from tooldeps.language.routes import route_of
from tooldeps.language.verbs import READERS, Role
from tooldeps.language.words import Phrase, singular, split_words

_BY_ROLE = {
    Role.CREATE: Effect.CREATE,
    Role.UPSERT: Effect.UPDATE,
    Role.UPDATE: Effect.UPDATE,
    Role.DELETE: Effect.DELETE,
}
_NOT_FOR_A_HINT = word_set("execute verify start refresh create callback sync add")
_VAGUE = word_set("execute verify")
_JOINING = CONJUNCTIONS | {"then"}
_ALSO_NOUNS = word_set("patch commit record flag change store charge trigger")
_ALSO_READS = ON_RESULTS | READING
_ISSUED = word_set("token otp nonce")
_WRITE_TAG = re.compile(r"(?i)(create|update|delete|write|destructive)[-_ ]?hint|write|mutation")
_SUBJECT = re.compile(r"(?i)^(?:[\w&.-]+ ){1,9}?(?:api|endpoint) (?:returns|lists|retrieves)\b")
_CODE_INPUTS = word_set("sql statement script")


class EffectReading(NamedTuple):
    effect: Effect
    doubt: str = ""  # why a tool that looks like a read is not taken for one


def read_effect(
    tool: Tool, role: Role, words: Phrase, named: Clause, told: Clause
) -> EffectReading:
    """`words` are those of its name. `named` and `told` read its name and its first sentence."""
    if not _has_evidence(tool, role, words, named, told):
        doubt = "only its wording suggests that it reads" if role in READERS else ""
        return EffectReading(_BY_ROLE.get(role, Effect.UNKNOWN), doubt)
    doubt = _hinted(tool) or _named(tool, words, named) or why_it_may_act(tool, named, told)
    doubt = doubt or _described(tool, told) or why_it_may_mislead(tool, words, named)
    if doubt := doubt or why_an_input_may_act(tool):
        deletes = tool.method == "DELETE" or named.role is Role.DELETE
        return EffectReading(Effect.DELETE if deletes else Effect.UNKNOWN, doubt)
    return EffectReading(Effect.READ)


def _has_evidence(tool: Tool, role: Role, words: Phrase, named: Clause, told: Clause) -> bool:
    if is_declared_safe(tool):
        return True
    if not _CODE_INPUTS.isdisjoint(tool.inputs):
        return False
    said = stems("".join(from_the_verb(tool.description)[:1])) | {told.verb}
    says_so = not said.isdisjoint(READ_VERBS | {"return"})
    if tool.method:  # a POST usually writes, so its path has to say otherwise too
        ending = split_words("".join(route_of(tool.path)[-1:]))
        in_path = not (SEARCH_SEGMENTS | READ_VERBS).isdisjoint((*ending[:1], *ending[-1:]))
        return role in READERS and (in_path or (says_so and named.verb in READ_VERBS))
    if named.verb in READ_VERBS:
        return role in READERS
    is_unnamed = not named.verb or (named.role in READERS and role in READERS)
    if not USUALLY_READ.isdisjoint((named.verb, *words[:1])):
        is_sure = named.verb in ("check", "query", "is", "has")
        return is_unnamed and (is_sure or says_so or not said.isdisjoint(USUALLY_READ))
    if named.verb:  # `load_model` and `verify_domain` often write
        if named.verb == "open":  # `open_ticket` makes one, and `open_ticket_details` shows one
            return says_so and singular(words[-1]) in ASPECT_NOUNS
        return (
            named.verb in ("load", "obtain", "verify", "validate") and role in READERS and says_so
        )
    is_told = role in READERS and (says_so or not said.isdisjoint(("check", "query")))
    computes = not said.isdisjoint(("calculate", "compute", "analyze", "analyse"))
    is_implied = named.role in READERS and not told.verb  # as in `orders.index`
    is_its_subject = bool(_SUBJECT.match(first_sentence(tool.description)))
    return is_told or computes or is_implied or is_its_subject


def _hinted(tool: Tool) -> str:
    if tool.method in ("PUT", "PATCH", "DELETE"):
        return f"its method is {tool.method}"
    # Many servers leave `destructiveHint` at its default beside `readOnlyHint`.
    if tool.read_only is False or (tool.destructive and not tool.read_only):
        return "the catalog marks it as a write"
    tag = next(filter(_WRITE_TAG.fullmatch, tool.tags), "")
    return f"it is tagged {tag}" if tag else ""


def _named(tool: Tool, words: Phrase, named: Clause) -> str:
    verb = named.verb or "".join(words[:1])
    if verb in ACTS and verb not in (_NOT_FOR_A_HINT if tool.read_only else ("verify",)):
        return f"it is named {verb}"
    if verb == "ping" and not is_declared_safe(tool) and tool.required:
        return "a ping may be a message to someone"
    for link, word in pairwise(words):
        if link in _JOINING and word in CHANGES and word not in _ALSO_NOUNS:
            return f"its name says that it may also {word}"
    for first, link, word in zip(words, words[1:], words[2:], strict=False):
        if first == named.verb and link in _JOINING and word not in _ALSO_READS:
            return f"its name says that it may also {word}"
    ending = split_words("".join(route_of(tool.path)[-1:])) if tool.path else words
    issues = not _ISSUED.isdisjoint(ending[-1:]) or ending[-2:] in (("login", "link"),)
    if issues and not tool.read_only and (tool.path or not tool.required or not tool.description):
        return "it may issue a credential"
    return ""


def _described(tool: Tool, told: Clause) -> str:
    if told.verb in CHANGES and told.verb not in (_NOT_FOR_A_HINT if tool.read_only else _VAGUE):
        opening = first_sentence(tool.description).lower()
        if without_transport(opening) == opening:
            return f"its description opens with {told.verb}"
    word = stated_change(tool.description) or stated_change(tool.title if tool.method else "")
    return f"its description says {word!r}" if word else ""
