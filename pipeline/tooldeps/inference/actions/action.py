"""What a tool does, and to which entity, read from its name, path and first sentence."""

from dataclasses import replace
from typing import NamedTuple

from tooldeps.catalog import Effect, Tool
from tooldeps.inference.actions.clauses import Clause, read_name, read_sentence
from tooldeps.inference.actions.effects import read_effect
from tooldeps.inference.actions.habits import Habits
from tooldeps.language.lexicon import (
    PLAIN_VERBS,
    SEARCH_SEGMENTS,
)
from tooldeps.language.routes import VARIABLE, Route, route_of
from tooldeps.language.verbs import HTTP_WORDS, READERS, ROLES, Role
from tooldeps.language.words import Phrase, is_plural, split_words, to_terms, variants

_METHOD_ROLES = {"GET": Role.GET, "PUT": Role.UPDATE, "PATCH": Role.UPDATE, "DELETE": Role.DELETE}
_CALLER_NOUNS = frozenset({"me", "self", "myself", "viewer", "whoami"})


class Action(NamedTuple):
    role: Role
    verb: str
    effect: Effect
    doubt: str  # why it is not taken for a read, though it looks like one
    subjects: tuple[Phrase, ...]  # by the tool's name and path
    described: tuple[Phrase, ...]  # by its title and first sentence
    context: Phrase
    reached: Phrase  # the rest of its first sentence, as in "to another project"


def read_action(tool: Tool, habits: Habits, gloss: str | None = None) -> Action:
    """`gloss` is the part of the description that is about one operation."""
    route = route_of(tool.path)
    named = read_name(tool, habits)
    words = habits.words_of(tool)
    retold = " " not in tool.title or split_words(tool.title) == words
    titled = Clause() if retold else read_sentence(tool.title, habits)
    told = read_sentence(tool.description, habits, named)
    role = _role(tool, route, named, titled if titled.verb else told, told)
    subjects = named.objects
    if tool.path:
        from_path = _route_objects(route)
        generated = named.verb in HTTP_WORDS and route[-1:] == (VARIABLE,)
        subjects = from_path + subjects if generated else subjects + from_path
    about_caller = named.verb == "whoami" or any(s[-1] in _CALLER_NOUNS for s in subjects)
    own = tool if gloss is None or gloss == tool.description else replace(tool, description=gloss)
    effect, doubt = read_effect(own, role, words, named, told if told.verb else titled)
    return Action(
        role=role,
        verb=named.verb or titled.verb or told.verb,
        effect=effect,
        doubt=doubt,
        subjects=tuple(dict.fromkeys(subjects)),
        described=tuple(dict.fromkeys(titled.objects + told.objects + (("user",),) * about_caller)),
        context=named.context,
        reached=told.context,
    )


def _route_objects(route: Route) -> tuple[Phrase, ...]:
    names = [split_words(segment) for segment in route if segment != VARIABLE]
    if len(names) > 1 and (route[-1].lower() in ROLES or route[-1] in SEARCH_SEGMENTS):
        names.pop()
    if not names or any(word in PLAIN_VERBS or word == "list" for word in names[-1][:1]):
        return ()
    return tuple(variants(to_terms(names[-1]))[:1])


def _role(tool: Tool, route: Route, named: Clause, worded: Clause, told: Clause) -> Role:
    role = named.role
    if role is Role.OTHER or (named.verb == "post" and worded.verb):
        role = worded.role
    searches = tool.method in ("GET", "POST") and SEARCH_SEGMENTS.intersection(route[1:][-1:])
    if searches and (role in READERS or (role is Role.OTHER and route[-1] != "all")):
        return Role.LIST
    if tool.method and (role is Role.OTHER or (named.verb in HTTP_WORDS and not worded.verb)):
        collection = tool.method == "POST" and is_plural("".join(route[-1:]).lower())
        by_method = Role.CREATE if collection else _METHOD_ROLES.get(tool.method, Role.OTHER)
        role = role if named.role is Role.LIST else by_method
    if tool.method == "DELETE":
        return Role.DELETE
    reads = tool.read_only or (tool.method == "GET" and named.verb not in PLAIN_VERBS)
    if tool.read_only and named.role is Role.CREATE and named.verb != "post":
        return Role.OTHER  # it makes something up, and stores nothing
    if reads and role not in READERS and (tool.read_only or named.role is Role.OTHER):
        role = Role.GET
    if role is Role.GET and route[-1:] != (VARIABLE,):
        plural_path = bool(route) and is_plural("".join(split_words(route[-1])[-1:]))
        if (
            named.plural
            or plural_path
            or told.role is Role.LIST
            or (told.plural and not named.objects)
        ):
            return Role.LIST
    return role
