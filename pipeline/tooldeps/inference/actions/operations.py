"""A tool with a selector, such as `action`, as several tools that each do one job."""

import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any, NamedTuple

from tooldeps.catalog import Effect, Schema, Tool
from tooldeps.inference.actions.action import read_action
from tooldeps.inference.actions.habits import Habits
from tooldeps.inference.actions.jobs import job_name, names_a_read
from tooldeps.inference.actions.selectors import Choice, Switch, find_switch
from tooldeps.inference.actions.value_texts import InputUsage, Use, ValueTexts
from tooldeps.language.lexicon import DELETE_VERBS, ID_KEYS, LIST_VERBS, PLAIN_VERBS
from tooldeps.language.words import Phrase, terms, to_terms
from tooldeps.schemas.shapes import Shapes

_REQUIREMENT = re.compile(r"\b(?:requires?|required:|needs|by)\s((?:(?!optional)[^.;(])*)", re.I)
_CAN_BE_LEFT = re.compile(r"\b(?:optional|filter|default|omit|(?:or|when|if)\b)", re.I)
_MAKES = frozenset({"create", "new"})
_ACTS_ON_ONE = (PLAIN_VERBS | DELETE_VERBS | {"read"}) - {"add", "insert", "upsert", "find"}


class Variant(NamedTuple):
    """One operation. `tool` keeps the slug, and its inputs keep their paths."""

    when: Mapping[str, Any]  # {"action": ["get"]}
    arguments: Mapping[str, Any]  # {"action": "get"}
    tool: Tool
    gloss: str | None = None  # what the description says of this operation alone


def operations_of(tool: Tool, shapes: Shapes, habits: Habits) -> list[Variant]:
    """A tool's operations in the catalog's order, or none for an ordinary tool."""
    name_words = habits.words_of(tool)
    switch = find_switch(tool, shapes, name_words)
    if switch is None:
        return []
    texts = ValueTexts([choice.value for choice in switch.choices])
    told, general = texts.glosses(tool.description)
    glosses = told | texts.glosses(switch.description)[0]
    usages: dict[str, InputUsage] = {}

    def usage_of(schema: Schema) -> InputUsage:
        text = schema.get("description") or (
            shapes.of(schema).description if "$ref" in schema else ""
        )
        if text not in usages:
            usages[text] = texts.usage(text)
        return usages[text]

    variants = []
    for choice in switch.choices:
        value = choice.value
        said = dict.fromkeys(
            filter(None, (choice.description, glosses.get(value), told.get(value)))
        )
        said.pop(switch.description, None)
        gloss = ". ".join(said)
        reads = names_a_read(value, gloss, tool)
        name = job_name(value, name_words, reads=reads)
        uses = {key: usage_of(schema) for key, schema in choice.properties.items()}
        opening = gloss or " ".join(name)
        derived = replace(
            tool,
            local_name="_".join(name),
            title="",
            description=f"{opening[0].upper()}{opening[1:].rstrip('.')}.\n\n{general}".strip(),
            input_schema=_wrapped(tool, switch, _inputs(switch, choice, name, gloss, uses)),
            written_schema=None,
            read_only=reads,
            destructive=name[0] in DELETE_VERBS,
            tags=(),  # they speak of the tool as a whole
        )
        variants.append(Variant(_at(switch, [value]), _at(switch, value), derived, gloss))
    # With values left unsaid, the reads among them are no proof that the whole tool reads.
    if not switch.complete and all(variant.tool.read_only for variant in variants):
        return variants if read_action(tool, habits).effect is Effect.READ else []
    return variants


def _at(switch: Switch, leaf: Any) -> dict[str, Any]:
    return {switch.wrapper: {switch.name: leaf}} if switch.wrapper else {switch.name: leaf}


def _wrapped(tool: Tool, switch: Switch, holder: Schema) -> Schema:
    if switch.wrapper is None:
        return holder
    properties = {**tool.inputs, switch.wrapper: holder}
    return {"type": "object", "properties": properties, "required": [switch.wrapper]}


def _inputs(
    switch: Switch, choice: Choice, name: Phrase, gloss: str, usages: Mapping[str, InputUsage]
) -> Schema:
    named = set(re.findall(r"\w+", gloss))
    demands = (part for part in _REQUIREMENT.findall(gloss) if " or " not in part)
    demanded = set(re.findall(r"\w+", " ".join(demands)))
    own_ids = [key for key in usages if _is_own_id(key, name)]
    properties, required = {}, []
    for key, schema in choice.properties.items():
        usage = usages[key]
        use = usage.by_value.get(choice.value, usage.others)
        if key in choice.required or (key in demanded and choice.value not in usage.by_value):
            use = Use.REQUIRED
        elif use is Use.NONE and key in named and choice.value not in usage.by_value:
            use = Use.OPTIONAL
        elif use is None and own_ids == [key]:
            use = _use_of_own_id(name[0])
        if key == switch.name or use is Use.NONE:
            continue
        narrowed = {"description": usage.text_for(choice.value)} if usage.by_value else None
        properties[key] = schema | narrowed if narrowed else schema
        if use is Use.REQUIRED:
            required.append(key)
    if name[0] not in LIST_VERBS | _MAKES and not any(map(_is_id, required)):
        required += _only_id(properties, usages, choice.value)
    return {"type": "object", "properties": properties, "required": required}


def _only_id(properties: Schema, usages: Mapping[str, InputUsage], value: str) -> list[str]:
    """With "Job ID for status/cancel" and no other id, `cancel` has nothing else to go by."""
    ids = [key for key in properties if _is_id(key) and value in usages[key].by_value]
    return ids if len(ids) == 1 and not _CAN_BE_LEFT.search(usages[ids[0]].text_for(value)) else []


def _is_id(key: str) -> bool:
    return not ID_KEYS.isdisjoint(terms(key)[-1:])


def _is_own_id(key: str, name: Phrase) -> bool:
    *entity, last = terms(key) or ("",)
    is_key = last in ID_KEYS or (last == "number" and bool(entity))
    return is_key and (not entity or to_terms(name)[-len(entity) :] == tuple(entity))


def _use_of_own_id(verb: str) -> Use:
    """Where the text is silent: `delete` needs the id of its thing, and `list` does not."""
    if verb in LIST_VERBS or verb in _MAKES:
        return Use.NONE
    return Use.REQUIRED if verb in _ACTS_ON_ONE else Use.OPTIONAL
