"""Telling plain data from a message in a shape that nobody here knows."""

import re
from collections.abc import Mapping
from typing import Any

from tooldeps.conversations.messages.objects import LISTS, Record, opened, word
from tooldeps.conversations.messages.reading import ARGUMENT_KEYS, CALL_ID_KEYS, NAME_KEYS
from tooldeps.language.lexicon import word_set
from tooldeps.results.values import parsed

_MODELS = word_set("assistant ai model gemini gpt chatgpt claude llm chatbot")
_ROLES = word_set("user human system developer tool function agent bot")
_MEMBERS = word_set("admin administrator owner member editor viewer guest author maintainer")
_SPEAKER_KEYS = ("role", "speaker", "from", "sender", "author", "source", "type")
_BODIES = ("content", "parts", "text", "message", "value", "blocks")
_MESSAGE_KEYS = {*_SPEAKER_KEYS, *_BODIES, "name", "timestamp", "metadata"}
_CALL_KEYS = {*NAME_KEYS, *ARGUMENT_KEYS, *CALL_ID_KEYS, "tool", "index", "caller"}
_OF_A_CALL = re.compile(
    r"(tool|function)[-_.]?(call|use(?!r)|result|response|return|invocation|request)", re.IGNORECASE
)
_OF_A_MESSAGE = re.compile(r"(AI|Human|Assistant|Tool|Model)Message|.*[-_.]delta$")
_TRACED = word_set("tool llm generation agent")  # kinds of step in a tracing service's export
_INPUTS = word_set("input inputs")
_TAGS = ("part_kind", "event_kind", "part_delta_kind", "hook_event_name")
# Fields that only a model's reply has.
_HALLMARKS = word_set("""
    finish_reason finishReason stop_reason stopReason tool_calls model_turn modelTurn partial_args
""")
_PACKAGES = re.compile(
    r"(openai|anthropic|claude_agent_sdk|agents|litellm|pydantic_ai|langchain\w*|langgraph|google\.genai)\."
)
_LABEL = re.compile(r"[A-Za-z][A-Za-z_.-]{0,39}")
_DEEPEST = 12


def is_about_a_call(item: Record) -> bool:
    """Whether a record is a call or a result, by its type, its keys or its form."""
    if _OF_A_CALL.search(word(item, "type", "kind")):
        return True
    if word(item, "run_type", "type").lower() in _TRACED and not _INPUTS.isdisjoint(item):
        return True
    for key, value in item.items():
        is_filled = isinstance(value, Mapping | list) and bool(value)
        if is_filled and isinstance(key, str) and _OF_A_CALL.match(key):
            return True
    has_arguments = any(isinstance(parsed(item.get(key)), Mapping) for key in ARGUMENT_KEYS)
    if has_arguments and word(item, "tool", "tool_name", "toolName"):
        return True
    return has_arguments and bool(word(item, "name")) and item.keys() <= _CALL_KEYS


def _is_message(item: Record) -> bool:
    if is_about_a_call(item) or any(tag in item for tag in _TAGS):
        return True
    if _OF_A_MESSAGE.match(word(item, "type")) or not _HALLMARKS.isdisjoint(item):
        return True
    if all(item.get(key) is None for key in _BODIES):
        return False
    speakers = {word(item, key).lower() for key in _SPEAKER_KEYS}
    author = item.get("author")
    role = word(author if isinstance(author, Mapping) else item, "role").lower()
    if role in _MODELS or (role and "parts" in item):
        return True
    if role and "content" in item:
        return role not in _MEMBERS
    if role in _ROLES and item.keys() <= _MESSAGE_KEYS:
        return True
    if item.keys() <= _MESSAGE_KEYS or "id" not in item:
        is_agent = word(item, "speaker", "from").lower() in ("agent", "bot")
        if is_agent or speakers & _MODELS:
            return True
    return "content" in item and word(item, "type") in ("ai", "human")


def holds_message(value: Any) -> bool:
    """Whether a message, a call or an agent package's own object lies anywhere within."""
    level, seen = [value], {}
    for _ in range(_DEEPEST):
        below: list[Any] = []
        for each in level:
            if isinstance(each, str | int | float | None) or id(each) in seen:
                continue
            seen[id(each)] = each  # held, so that its id is not given to another
            if _PACKAGES.match(type(each).__module__) or _OF_A_MESSAGE.match(type(each).__name__):
                return True
            each = (
                parsed(each.decode(errors="replace")) if isinstance(each, bytes) else opened(each)
            )
            if isinstance(each, Mapping):
                if _is_message(each):
                    return True
                below += map(parsed, each.values())
            elif isinstance(each, LISTS):
                below += each
        level = below
    return False


def shape_of(value: Any, noun: str = "item") -> str:
    """Name a shape for a person. Only a word of letters is quoted, which can be no one's id."""
    item = opened(value)
    if not isinstance(value, Mapping):
        return f"an object of the class {type(value).__name__}"
    for key in ("role", "type", *_TAGS, "kind", "event", "object"):
        if _LABEL.fullmatch(label := word(item, key)):
            noun = "message" if key == "role" else noun
            return f"{'an' if noun == 'item' else 'a'} {noun} with the {key} {label!r}"
    keys = [key for key in item if isinstance(key, str) and _LABEL.fullmatch(key)][:4]
    return f"{'an' if noun == 'item' else 'a'} {noun} with the keys {', '.join(keys) or '(none)'}"
