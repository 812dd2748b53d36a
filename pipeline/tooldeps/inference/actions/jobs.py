"""Reads one value of a selector, such as `action=list`, as an operation with an effect."""

from itertools import pairwise

from tooldeps.catalog import Tool
from tooldeps.language.lexicon import (
    ADVERBS,
    CONJUNCTIONS,
    DELETE_VERBS,
    LIST_VERBS,
    PLAIN_VERBS,
    PREPOSITIONS,
    READ_VERBS,
    word_set,
)
from tooldeps.language.prose import opening_words
from tooldeps.language.verbs import READERS, ROLES
from tooldeps.language.words import Phrase, is_plural, singular, split_words

# Words of a tool's name that say only that it has several jobs.
_GENERIC = word_set("""
    manage manager management tool tools operation operations ops action write writer reader
    updater editor handle handler control crud admin service services
""")
_REPORTS = word_set("""
    status info information details detail history versions stats statistics metrics logs diff
    summary ping
""")
_FILLER = ADVERBS | {"all", "mine", "my", "one", "many"}


def is_job(value: str) -> bool:
    words = split_words(value)
    return bool(words) and (words[-1] in _REPORTS or any(word in ROLES for word in words))


def reads_by_name(tool: Tool) -> bool:
    verbs = [word for word in split_words(tool.local_name) if word in ROLES]
    return bool(tool.read_only) or tool.method == "GET" or (bool(verbs) and _reads(verbs[0]))


def specific_write(name_words: Phrase, description: str) -> str:
    """The verb of a tool whose name says that it does one kind of write."""
    verb = _verb(name_words)
    if not verb or _reads(verb) or verb in _GENERIC:
        return ""
    is_noun = verb != name_words[0] and _opening_verb(description) in READ_VERBS
    return "" if is_noun else verb


def _reads(verb: str) -> bool:
    return ROLES.get(verb) in READERS


def _verb(words: Phrase) -> str:
    """The verb of `list_runs`, `bulk_delete`, `memory_list_snapshots` or `profiler_start`."""
    words = tuple(word for word in words if word not in ADVERBS)
    if words and words[0] in PLAIN_VERBS | READ_VERBS:
        return words[0]
    plain = (word for word in words if word in PLAIN_VERBS)
    placed = (word for word in (*words[:1], *words[-1:], *words) if word in ROLES)
    return next(plain, "") or next(placed, "")


def _opening_verb(gloss: str) -> str:
    word = "".join(opening_words(gloss)[:1])
    return word if word in ROLES else singular(word) if singular(word) in ROLES else ""


def job_name(value: str, name_words: Phrase, *, reads: bool) -> Phrase:
    """The name that a tool with only this job would have, verb first."""
    own_verb = _verb(name_words)
    nouns = tuple(word for word in name_words if word != own_verb and word not in _GENERIC)
    words = split_words(value)
    verb = _verb(words)
    if reads and not _reads(verb):
        verb = own_verb if _reads(own_verb) else "get"
        rest = words
    else:
        verb = verb or words[0]
        position = words.index(verb)
        rest = words[:position] + words[position + 1 :]
    end = next((i for i, word in enumerate(rest) if word in PREPOSITIONS), len(rest))
    things = tuple(word for word in rest[:end] if word not in _FILLER)
    if len(things) > 1 or set(map(singular, things)) & set(map(singular, nouns)):
        return (verb, *rest)
    if things or verb not in LIST_VERBS:
        nouns = tuple(map(singular, nouns))
    return (verb, *nouns, *things, *rest[end:])


def names_a_read(value: str, gloss: str, tool: Tool) -> bool:
    """It stands in for a hint on the operation, which `read_effect` judges like any tool."""
    words = split_words(value)
    verb, told = _verb(words), _opening_verb(gloss)
    if tool.method in ("PUT", "PATCH", "DELETE"):
        return False
    if _also_writes(words, verb):
        # In `get_status_update` the last word is a noun, which only a hint can tell.
        return bool(tool.read_only) and words[0] == "get" and _ends_in_noun(words)
    if verb and not _reads(verb):
        # In `run_history` and `tag_list` the first word is a noun, which only a hint can tell.
        return bool(tool.read_only) and verb not in DELETE_VERBS | PLAIN_VERBS and _reads(told)
    if tool.read_only:
        return told not in DELETE_VERBS
    opening = opening_words(gloss)[:6]
    if (told and not _reads(told)) or _joins_a_write(opening):
        return False
    if verb in READ_VERBS:
        return verb == words[0] or verb == words[-1] or verb in PLAIN_VERBS | LIST_VERBS
    if verb in ("query", "load", "return", "receive", "download"):
        return False  # these may run a statement, or change what is open or on disk
    if told in READ_VERBS - {"show", "view"}:  # "show it again" undoes a hiding
        return True
    if verb:
        return False
    settable = words[-1] in tool.inputs
    if len(words) == 1 and words[0] in _REPORTS and not settable:
        return True
    fetches = reads_by_name(tool) and tool.read_only is None and not tool.destructive
    return fetches and (is_plural(words[-1]) or words[-1] in _REPORTS)


def _also_writes(words: Phrase, verb: str) -> bool:
    """`get_or_create`, `list_clear` and `find_replace` only open like reads."""
    others = [word for word in words if word != verb]
    ends_in_write = len(words) == 2 and words[1] in ("set", "reset", "move") and verb == words[0]
    named = any(w in DELETE_VERBS - {"archive", "trash", "ban"} or w in PLAIN_VERBS for w in others)
    return named or ends_in_write or _joins_a_write(words)


def _ends_in_noun(words: Phrase) -> bool:
    return len(words) > 2 and words[-1] == "update" and not _joins_a_write(words)


def _joins_a_write(words: Phrase) -> bool:
    joined = (singular(word) for link, word in pairwise(words) if link in CONJUNCTIONS | {"/"})
    return any(word in ROLES and not _reads(word) for word in joined)
