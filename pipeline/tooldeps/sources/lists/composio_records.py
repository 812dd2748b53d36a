"""Reading one Composio tool, as the API, the SDKs or the CLI write it."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import Any

from tooldeps.catalog import Tool
from tooldeps.errors import BrokenToolError
from tooldeps.schemas.normalise import as_written, checked_input_schema, normalise_schemas
from tooldeps.sources.vendors import bundled_defaults
from tooldeps.support.loose import as_dict, as_flag, as_text, as_texts, first_of

_INPUT_KEYS = ("inputParameters", "input_parameters")
_OUTPUT_KEYS = ("outputParameters", "output_parameters")
_MARKS = frozenset({*_INPUT_KEYS, *_OUTPUT_KEYS, "toolkitSlug", "toolkit_slug"})


def is_composio(record: Mapping[str, Any]) -> bool:
    if "slug" in record:
        return not _MARKS.isdisjoint(record) or isinstance(record.get("toolkit"), dict)
    return "inputParameters" in record or ("input_parameters" in record and "toolkit" in record)


def read_composio_tool(record: Mapping[str, Any], inferred_toolkits: Mapping[str, str]) -> Tool:
    slug = record.get("slug")
    if not isinstance(slug, str) or not slug.strip():
        raise BrokenToolError("it has no slug")
    declared = checked_input_schema(first_of(record, *_INPUT_KEYS))
    input_schema, output_schema, definitions = normalise_schemas(
        declared, first_of(record, *_OUTPUT_KEYS)
    )
    tags = as_texts(record.get("tags"))
    return Tool(
        slug=slug,
        local_name=slug,
        toolkit=stated_toolkit(record) or inferred_toolkits[slug],
        source="composio",
        title=as_text(record.get("name")),
        description=as_text(record.get("description")),
        input_schema=input_schema,
        output_schema=output_schema,
        definitions=definitions,
        tags=tags,
        scopes=as_texts(record.get("scopes")),
        deprecated=_is_deprecated(record),
        read_only=True if "readOnlyHint" in tags else None,
        destructive=True if "destructiveHint" in tags else None,
        version=as_text(record.get("version")),
        written_schema=as_written(declared, input_schema),
    )


def infer_toolkits(records: Iterable[Any]) -> dict[str, str]:
    """Map the slug of each tool that names no toolkit to the toolkit that the slug begins with."""
    tools = [r for r in records if isinstance(r, dict) and isinstance(r.get("slug"), str)]
    stated = set(map(stated_toolkit, tools))
    if "" not in stated:
        return {}
    by_first_word: defaultdict[str, list[str]] = defaultdict(list)
    for tool in tools:
        by_first_word[_words(tool["slug"])[0]].append(tool["slug"])
    inferred = {}
    for slugs in by_first_word.values():
        shared = _shared_prefix(slugs)
        for slug in slugs:
            words = _words(slug)
            prefixes = ("_".join(words[:count]) for count in range(len(words) - 1, 0, -1))
            known = next((prefix for prefix in prefixes if prefix in stated), None)
            inferred[slug] = known or _family_prefix(words) or shared
    return inferred


def _words(slug: str) -> list[str]:
    """A toolkit whose name starts with a digit has a leading underscore, which stays on it."""
    first, *rest = slug[1:].lower().split("_")
    return [slug[:1].lower() + first, *rest]


def _family_prefix(words: list[str]) -> str:
    is_family = len(words) > 2 and words[0] in bundled_defaults()["composio"]["families"]
    return "_".join(words[:2]) if is_family else ""


def _shared_prefix(slugs: list[str]) -> str:
    """The words that all slugs open with, short of a verb that they happen to share."""
    split = [_words(slug) for slug in set(slugs)]
    prefix = split[0][:1]
    if len(split) > 2:
        verbs = bundled_defaults()["composio"]["verbs"]
        for column in zip(*(words[1:-1] for words in split), strict=False):
            if len(set(column)) > 1 or column[0] in verbs:
                break
            prefix.append(column[0])
    return "_".join(prefix)


def stated_toolkit(record: Mapping[str, Any]) -> str:
    toolkit = first_of(record, "toolkit", "toolkitSlug", "toolkit_slug")
    return as_text(toolkit.get("slug") if isinstance(toolkit, dict) else toolkit).lower()


def _is_deprecated(record: Mapping[str, Any]) -> bool:
    # `deprecated` is an object on every tool of the raw API, so its presence says nothing.
    flag = first_of(record, "isDeprecated", "is_deprecated", "deprecated")
    return bool(as_flag(as_dict(flag).get("is_deprecated", flag)))
