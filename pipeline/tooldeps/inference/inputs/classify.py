"""Tells the inputs that point at an entity from content, choices and protocol."""

import re
from functools import lru_cache

from tooldeps.catalog import Tool
from tooldeps.inference.actions.action import Action
from tooldeps.inference.inputs.entities import guess_entities, is_revision
from tooldeps.inference.inputs.novelty import is_callers_id, is_new
from tooldeps.inference.inputs.parameters import Parameter
from tooldeps.inference.inputs.profile import Basis, Doubt, Guess, InputProfile, Nature
from tooldeps.inference.vocabulary import Vocabulary
from tooldeps.language.input_names import split_name
from tooldeps.language.lexicon import (
    CHOICE_NOUNS,
    CONTENT_NOUNS,
    HANDLE_NOUNS,
    ID_KEYS,
    MEASURE_WORDS,
    OPAQUE_KEYS,
    PAGING_NOUNS,
    PERSON_NOUNS,
    PERSON_ROLES,
    PERSON_WORDS,
    PROTOCOL_NOUNS,
    RELATIVE_NOUNS,
    VAGUE_NOUNS,
)
from tooldeps.language.prose import identified, plain
from tooldeps.language.routes import VARIABLE, Route, collections_of, route_of, template_collections
from tooldeps.language.value_forms import forms_in
from tooldeps.language.verbs import Role
from tooldeps.language.words import Phrase, terms

MAX_NEEDS = 200  # of one tool; each is compared with the others

_KEYWORD = re.compile(
    r"""(?:\b(?:[Uu]se|[Pp]ass|or|value|keyword|alias|to) |\()['"`]@?(?-i:[a-z]{2,12})['"`]"""
    r"""|['"`]@?(?:me|self|current|default)['"`]""",
    re.IGNORECASE,
)
_SET_BY_SERVICE = re.compile(r"(?:^|\. )(?:Read[- ]only\.|Output[- ]only\b)")
_SAYS_ID = re.compile(r"\b(?:UU)?IDs?\b")
_CALLER = re.compile(r"""['"`]me['"`]""")
_FEW_VALUES = 20  # a number with no more values than this is a choice
_ENDPOINTS = frozenset({"parent", "child", "source", "target", "destination"})
_VALUE_FORMATS = frozenset({"date", "date-time", "time", "binary", "byte", "path"})
# Optional inputs in these forms are nearly always content or filters.
_CONTENT_KEYS = frozenset({"title", "code", "url", "uri", "timestamp", "path"})


def read_needs(
    tool: Tool, action: Action, slots: list[Parameter], vocabulary: Vocabulary
) -> tuple[tuple[InputProfile, ...], tuple[InputProfile, ...]]:
    """The inputs that look like references, and those that look like content."""
    found = [need for slot in slots if (need := _read_input(tool, action, slot, vocabulary))]
    if len(found) > MAX_NEEDS:
        found = sorted(found, key=lambda need: (bool(need.doubt), not need.slot.required))
        del found[MAX_NEEDS:]
    needs = [need for need in found if not need.doubt]
    # An entity that another input names is not what a bare `id` stands for.
    taken = {need.named[-1] for need in needs if need.named and need.by_id and not need.slot.parent}
    for need in found:
        if need.nature is not Nature.SCOPE and not need.guesses:
            need.guesses = guess_entities(need, action, vocabulary, taken)
    for need in needs:
        if need.nature is not Nature.SCOPE and is_new(need, needs, action, vocabulary):
            need.nature = Nature.NEW
    return tuple(needs), tuple(need for need in found if need.doubt)


def aliased(slot: Parameter, entity: Phrase) -> InputProfile:
    """The need of an input whose entity a rule gives."""
    named, keys = split_name(slot.words)
    nature = Nature.OPAQUE if OPAQUE_KEYS.intersection(keys) else Nature.KNOWN
    return InputProfile(slot, named, keys, nature, (Guess(entity, 1.0, Basis.RULE),))


def _doubted(need: InputProfile, doubt: Doubt) -> InputProfile:
    need.nature, need.doubt = Nature.CONTENT, doubt
    return need


def _read_input(
    tool: Tool, action: Action, slot: Parameter, vocabulary: Vocabulary
) -> InputProfile | None:
    shape = slot.shape
    if shape.choices or shape.type == "boolean" or shape.span < _FEW_VALUES:
        return None
    if not slot.parent and vocabulary.is_scope(tool, slot.name) and not _takes_only_ids(slot):
        return InputProfile(slot, nature=Nature.SCOPE)
    named, keys = split_name(vocabulary.spell(slot.words))
    if not (named or keys):  # a `to` or a `from`
        named = ("target",)
    need = InputProfile(slot, named, keys, generic=VAGUE_NOUNS.issuperset(named))
    if not shape.is_scalar:
        return _doubted(need, Doubt.OBJECT)
    if not slot.required and _is_set_by_the_service(slot.description):
        return None
    if shape.format in _VALUE_FORMATS:
        return _doubted(need, Doubt.FORMAT)
    if _is_paging(slot, action) or (shape.is_number and keys == ("token",)):
        return _doubted(need, Doubt.MEASURE)
    if _is_protocol(need) or is_callers_id(need, action):
        return _doubted(need, Doubt.PROTOCOL)
    if template := _template(need):
        need.collection = _template_route(tool.path, template)
        need.guesses = (
            Guess(vocabulary.spell(terms(template[-1])) or template[-1:], 1.0, Basis.TEMPLATE),
        )
        need.keys, need.nature = ("name", "id"), Nature.OPAQUE
        return need
    if tool.path and not slot.path:
        need.collection = collections_of(tool.path).get(slot.name, ())
    if not keys and (doubt := _read_bare_name(need, vocabulary)):
        # Optional members of objects are many, and nearly all are content.
        return _doubted(need, doubt) if slot.required or not slot.parent else None
    of_caller = named and named[-1] in PERSON_NOUNS and _CALLER.search(slot.description)
    if of_caller and (shape.has_default or not slot.required):
        return InputProfile(slot, nature=Nature.SCOPE)
    opaque = OPAQUE_KEYS.issuperset(need.keys) if need.keys else bool(need.collection)
    if _has_spoken_form(slot.description):
        told = (key for key, _, sentence in identified(slot.description) if not sentence)
        need.keys = tuple(dict.fromkeys((*need.keys, *told))) if need.keys else ()
    elif opaque and not _is_credential(need):
        need.nature = Nature.OPAQUE
    likely = slot.required or _is_likely_a_reference(need) or is_revision(need, vocabulary)
    return need if likely else _doubted(need, Doubt.OPTIONAL)


@lru_cache(1 << 14)
def _has_spoken_form(description: str) -> bool:
    """Whether a name or a keyword will do in place of the id."""
    is_quoting = any(sign in description for sign in "'\"`")
    if is_quoting and _KEYWORD.search(description, 0, 400):
        return True
    return " or" in description and "name" in forms_in(description)


def _is_paging(slot: Parameter, action: Action) -> bool:
    """A place in a result, even where the catalog has pages of its own."""
    if slot.required:
        return False
    is_count = slot.shape.is_number and PAGING_NOUNS.issuperset(slot.words)
    return is_count or (slot.words == ("page",) and action.role is Role.LIST)


def _is_set_by_the_service(description: str) -> bool:
    return "only" in description and bool(_SET_BY_SERVICE.search(description, 0, 300))


def _takes_only_ids(slot: Parameter) -> bool:
    """An "identifier" does not count, since texts call a login that too."""
    text = slot.description
    if not _SAYS_ID.search(text, 0, 80) or _has_spoken_form(text):
        return False
    return all(key in ID_KEYS for key, _, _ in identified(text))


def _is_likely_a_reference(need: InputProfile) -> bool:
    if need.slot.parent:
        return need.by_id and ((bool(need.named) and not need.generic) or need.keys == ("id",))
    if need.by_id:
        return True
    if need.keys and _CONTENT_KEYS.issuperset(need.keys):
        return False
    return not need.generic or (bool(need.keys) and not RELATIVE_NOUNS.isdisjoint(need.named))


def _read_bare_name(need: InputProfile, vocabulary: Vocabulary) -> Doubt | None:
    """For an input such as `branch`: take its keys from its text, or say why it is no reference."""
    head, slot = need.named[-1], need.slot
    if need.collection[-1:] == (VARIABLE,) and head in CONTENT_NOUNS:
        return Doubt.CONTENT
    if not MEASURE_WORDS.isdisjoint(slot.words) and not need.collection:
        return Doubt.MEASURE
    told = identified(slot.description)
    need.keys = tuple(dict.fromkeys(each[0] for each in told if _is_key_of(head, *each)))
    if not need.keys and slot.shape.type == "integer" and head in _ENDPOINTS:
        need.keys = ("id",)
    is_stated = bool(need.keys or need.collection)
    plausible = head in vocabulary.entities or head in PERSON_WORDS
    plausible = plausible or (head in HANDLE_NOUNS and is_stated)
    if not (plausible or slot.required or head in VAGUE_NOUNS or need.by_id):
        return Doubt.CONTENT if head in CONTENT_NOUNS else Doubt.VAGUE
    if is_stated or (head in CHOICE_NOUNS and slot.required and head in vocabulary.entities):
        return None
    return Doubt.CONTENT if head in CONTENT_NOUNS else Doubt.VAGUE if need.generic else None


def _is_key_of(head: str, key: str, entity: Phrase, sentence: int) -> bool:
    """Whether a key that a description speaks of is the form of the input itself."""
    if key in _CONTENT_KEYS or key == "number":
        return False
    if sentence and not (head in VAGUE_NOUNS and key in OPAQUE_KEYS):
        return False
    if head in CONTENT_NOUNS:
        return entity[-1:] == (head,) and (key in ID_KEYS or key in ("name", "key"))
    of_person = head in PERSON_ROLES or (head in PERSON_NOUNS and key in ("username", "login"))
    of_any_entity = key in OPAQUE_KEYS or of_person or head in VAGUE_NOUNS
    return of_any_entity or entity[-1:] in ((), (head,))


def _is_credential(need: InputProfile) -> bool:
    """A cursor counts too, as in `page_token`."""
    is_secret = not PROTOCOL_NOUNS.isdisjoint(need.named) or not need.named
    return need.keys == ("token",) and is_secret


def _is_protocol(need: InputProfile) -> bool:
    if need.keys == ("key",):
        return not PROTOCOL_NOUNS.isdisjoint(need.named[-1:])
    return _is_credential(need) and not need.slot.required


def _template(need: InputProfile) -> tuple[str, ...]:
    """The collections of a composite name, unless the input is just one part of it."""
    slot = need.slot
    if slot.shape.pattern and (found := template_collections(slot.shape.pattern)):
        return found
    if need.keys[:1] not in ((), ("name",)) or "/" not in slot.description:
        return ()
    return template_collections(plain(slot.description))


def _template_route(path: str, template: tuple[str, ...]) -> Route:
    route = route_of(path)
    ends = [i + 1 for i, segment in enumerate(route[:-1]) if segment == template[-1]]
    return route[: ends[-1]] if ends else ()
