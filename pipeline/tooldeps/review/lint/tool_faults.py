"""Faults in a tool's own text and schema."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from tooldeps.catalog import Tool
from tooldeps.export.tools.provider_rules import PROVIDERS, Violation
from tooldeps.export.tools.providers import TOOL_FORMATS
from tooldeps.language.verbs import is_verb
from tooldeps.language.words import split_words
from tooldeps.review.lint.findings import Fault, FaultSite
from tooldeps.review.lint.hint_faults import HintProblem, audit_hints
from tooldeps.schemas.keywords import pointer

_RENAME = "Rename it"


def hint_faults(tools: Sequence[Tool]) -> Iterator[Fault]:
    return map(_hint_fault, audit_hints(tools))


def _hint_fault(problem: HintProblem) -> Fault:
    place = FaultSite(problem.tool, problem.input or "")
    if problem.kind == "field_missing":
        return Fault(
            "missing-field",
            place,
            f"The description says that {problem.producer} yields {problem.input}, but its "
            "declared output has no such field.",
            f"Declare the field in the output schema of {problem.producer}, or name another tool.",
        )
    if problem.kind == "renamed" and (prefixes := _prefixes(problem)):
        return Fault(
            "misnamed-tool",
            replace(place, detail=problem.mention),
            f"Descriptions name tools as {prefixes[0]}*, which this catalog calls {prefixes[1]}*.",
            f"Write {prefixes[1]} for {prefixes[0]} in these names.",
        )
    if problem.kind == "renamed":
        return Fault(
            "misnamed-tool",
            place,
            f"The description names {problem.mention}, which is no tool's name.",
            f"Correct it; it probably means {problem.suggestion}.",
        )
    guess = f" The nearest name is {problem.suggestion}." if problem.suggestion else ""
    return Fault(
        "absent-tool",
        place,
        f"The description names {problem.mention}, which the catalog lacks.",
        f"Name a tool that exists, or remove the mention.{guess}",
    )


def _prefixes(problem: HintProblem) -> tuple[str, str] | None:
    """The old and the new prefix, where nothing else differs. One edit mends all such names."""
    old, new = (
        re.split(r"(?<=[_.-])", name) for name in (problem.mention, problem.suggestion or "")
    )
    shared = 0
    while min(len(old), len(new)) > 1 and old[-1] == new[-1]:
        del old[-1], new[-1]
        shared += 1
    prefixes = "".join(old), "".join(new)
    has_verb = any(is_verb(word) for prefix in prefixes for word in split_words(prefix))
    return prefixes if shared > 1 and not has_verb else None


def provider_faults(tools: Iterable[Tool], providers: Sequence[str]) -> Iterator[Fault]:
    for tool in tools:
        # An API's operation reaches a model through a converter, which keeps only the names.
        schema = None if tool.method else tool.written_schema or tool.standalone(tool.input_schema)
        for name in providers:
            provider = PROVIDERS[name]
            for violation in provider.name_violations(tool.local_name, tool.input_schema):
                yield _provider_fault(tool, name, violation, _RENAME)
            for violation in provider.schema_violations(schema) if schema else ():
                yield _provider_fault(tool, name, violation, "Change the schema")


def _provider_fault(tool: Tool, provider: str, violation: Violation, remedy: str) -> Fault:
    if provider in TOOL_FORMATS:
        remedy += f", or send what `tooldeps export --format {provider}` writes"
    elif remedy != _RENAME:
        remedy += ", or send it as parametersJsonSchema and not as parameters"
    input = violation.path[1] if violation.path[:1] == ("properties",) else ""
    nested = len(violation.path) > 2 or not input
    return Fault(
        f"{provider}-rejects",
        FaultSite(tool.slug, input, pointer(violation.path) if nested else "", violation.detail),
        f"{PROVIDERS[provider].title} rejects a tool where {violation.fault}.",
        f"{remedy}.",
    )
