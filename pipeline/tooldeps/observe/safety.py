"""Which operations are surely reads. The graph's `read` is a best guess, and this is stricter."""

import re

from tooldeps.catalog import Effect
from tooldeps.inference.profiles import Profile
from tooldeps.language.lexicon import DELETE_VERBS, PLAIN_VERBS, SEARCH_SEGMENTS, word_set
from tooldeps.language.prose import first_sentence
from tooldeps.language.routes import VARIABLE
from tooldeps.language.verbs import READERS, ROLES
from tooldeps.language.words import is_plural, split_words

_SURE_VERBS = word_set("""
    list search find filter query browse enumerate ls get fetch retrieve read show describe view
    lookup look inspect count whoami
""")
# Some services do these on a GET.
_ACTS = word_set("""
    login logout signin signout logoff authorize callback confirm verify activate deactivate
    shutdown restart reboot reload reset refresh flush purge clear trigger execute start stop kill
    cancel abort sync rebuild reindex migrate upgrade subscribe unsubscribe consume pop dequeue
    ack generate regenerate rotate revoke send approve reject accept quit delete remove destroy
    enable disable pause resume retry
""")
# A read of one may issue it, and its result is nothing to explore with.
CREDENTIALS = word_set("token secret password credential credentials otp nonce")
_JOINED = re.compile(r"\b(?:and|or|then|also) (?=(?:\w+ly )?([a-z]+))")
_WRITING = (PLAIN_VERBS - _SURE_VERBS) | DELETE_VERBS | _ACTS | word_set("mark set save write move")


def doubt_about(operation: Profile) -> str:
    """Why an operation is not called; empty for one that surely only reads."""
    tool, action = operation.tool, operation.action
    if action.effect is not Effect.READ or tool.destructive:
        return "it may write"
    name = split_words(tool.local_name)
    literal = [each for each in operation.route[-1:] if each != VARIABLE]
    ending = split_words(literal[0]) if literal else () if tool.method else name
    if not CREDENTIALS.isdisjoint(ending[-1:]):
        return "it may issue a credential"
    joined = _JOINED.findall(f"{' '.join(name)}. {first_sentence(tool.description).lower()}")
    if any({word, word.removesuffix("s")} & _WRITING for word in joined):
        return "its name or description says that it does more than read"
    is_collection = is_plural("".join(ending[-1:]))  # as `/retry-policies`
    acts = literal and not is_collection and {"".join(ending), *ending[:1]} & _ACTS
    if acts or action.verb in _WRITING - {"verify"}:
        return "it is named like an action"
    if tool.method in ("GET", "HEAD", "QUERY") or (tool.read_only and not tool.method):
        return ""
    if tool.method:  # a POST has to say so twice: in its path, and in its name or text
        says_so = not (SEARCH_SEGMENTS | _SURE_VERBS).isdisjoint({*ending[:1], *ending[-1:]})
        is_sure = says_so and ROLES.get(action.verb, action.role) in READERS
    else:
        is_sure = action.verb in _SURE_VERBS
    return "" if is_sure else "only its wording suggests that it reads"
