"""What a provider would reject in a tool's name and schema."""

from collections.abc import Iterable, Iterator, Sequence

from tooldeps.catalog import Tool
from tooldeps.export.tools.provider_rules import PROVIDERS, Violation
from tooldeps.export.tools.providers import TOOL_FORMATS
from tooldeps.review.lint.findings import Fault, FaultSite
from tooldeps.schemas.keywords import pointer

_RENAME = "Rename it"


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
