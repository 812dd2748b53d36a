"""Reads one value of a selector, such as `action=list`, as an operation with an effect."""

from dataclasses import replace

from tooldeps.catalog import Effect, Tool
from tooldeps.inference.actions.action import read_action
from tooldeps.inference.actions.habits import Habits
from tooldeps.inference.actions.parts_of_speech import ACTING
from tooldeps.language.lexicon import (
    ADVERBS,
    DELETE_VERBS,
    LIST_VERBS,
    PLAIN_VERBS,
    PREPOSITIONS,
    READ_VERBS,
    word_set,
)
from tooldeps.language.openings import from_the_verb, known_verb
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
_COLLECTIONS = word_set("archive trash ban")
_WRITES = (DELETE_VERBS | PLAIN_VERBS) - READ_VERBS - _COLLECTIONS
_ACTS_ON_A_THING = ACTING - _COLLECTIONS
_NEVER_NOUNS = PLAIN_VERBS | LIST_VERBS
# These may run a statement, or change what is open or on disk.
_RISKY = word_set("query load return receive download")
_NO_HABITS = Habits((), frozenset(), noun_first=False)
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
    is_noun = verb != name_words[0] and known_verb(from_the_verb(description)) in READ_VERBS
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
    """Whether a tool with the value for its name and the gloss for its text would be a read."""
    words = split_words(value)
    verb, told = _verb(words), known_verb(from_the_verb(gloss))
    if tool.method in ("PUT", "PATCH", "DELETE") or _also_writes(words, tool):
        return False
    # In `run_history` the first word is a noun, if both a hint and the gloss say so.
    is_hinted = bool(tool.read_only) and (not verb or _reads(verb) or _reads(told))
    is_a_report = not verb and _is_a_report(words, tool)
    is_told = told in READ_VERBS - {"show", "view"}  # "show it again" undoes a hiding
    is_named = verb in READ_VERBS and (verb in (words[0], words[-1]) or verb in _NEVER_NOUNS)
    if not (is_hinted or is_a_report or is_named or (is_told and verb not in _RISKY)):
        return False
    alone = replace(
        tool,
        local_name=f"get_{value}" if is_a_report else value,
        title="",
        description=gloss,
        input_schema={"properties": {}, "required": []},
        read_only=is_hinted or None,
        destructive=None,
        tags=(),
        method="",
        path="",
    )
    return read_action(alone, _NO_HABITS).effect is Effect.READ


def _also_writes(words: Phrase, tool: Tool) -> bool:
    """A value is short, so a second verb in it is seldom a noun: `list_clear`, `view_set`."""
    if tool.read_only and words[0] == "get" and len(words) > 2 and words[-1] == "update":
        return False  # as `get_status_update`
    # `view` and `list` may be the thing, and `get` may not: `view_share`, but `get_link`.
    seconds = _ACTS_ON_A_THING if words[0] in ("list", "view") else ("set", "reset", "move")
    return not _WRITES.isdisjoint(words) or (len(words) == 2 and words[1] in seconds)


def _is_a_report(words: Phrase, tool: Tool) -> bool:
    """As `status` is, and `labels` in a tool that fetches."""
    if len(words) == 1 and words[0] in _REPORTS and words[0] not in tool.inputs:
        return True
    fetches = reads_by_name(tool) and tool.read_only is None and not tool.destructive
    return fetches and (is_plural(words[-1]) or words[-1] in _REPORTS)
