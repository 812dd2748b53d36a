"""Joining readings into one catalog, with names that do not depend on the order of anything."""

import dataclasses
import json
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from tooldeps.catalog import Catalog, Tool
from tooldeps.sources.reading import Reading
from tooldeps.support.grouping import claim_name, grouped

_COMPARED = [f.name for f in dataclasses.fields(Tool) if f.name not in ("toolkit", "definitions")]


@dataclass(slots=True)
class _Toolkit:
    name: str
    reading: Reading
    tools: list[Tool]

    @property
    def is_stated(self) -> bool:
        return self.tools[0].toolkit in self.reading.stated_toolkits

    @property
    def source(self) -> str:
        return self.tools[0].source


def assemble(readings: Sequence[Reading]) -> Catalog:
    """Merge what is identical, and qualify a toolkit or slug only where two share a name."""
    for reading in readings:
        if not (reading.tools or reading.set_aside or reading.warnings or reading.attachments):
            reading.warn("it holds no tools")
    warnings = {warning for reading in readings for warning in reading.warnings}
    toolkits = _distinct(_toolkits(readings))
    _settle_toolkit_names(toolkits)
    for toolkit in toolkits:
        warnings |= {
            f"{toolkit.name}: {count} different tools are called {name!r}; all are kept, numbered"
            for name, count in Counter(tool.local_name for tool in toolkit.tools).items()
            if count > 1
        }
    if copies := sum(len(r.tools) for r in readings) - sum(len(t.tools) for t in toolkits):
        warnings.add(f"{copies:,} of the tools read were exact copies of others, and were merged")
    set_aside = {entry for reading in readings for entry in reading.set_aside}
    return Catalog(
        tools=tuple(sorted(_with_unique_slugs(toolkits), key=lambda tool: tool.slug)),
        set_aside=tuple(sorted(set_aside, key=dataclasses.astuple)),
        warnings=tuple(sorted(warnings)),
        attachments=tuple(each for reading in readings for each in reading.attachments),
        origins={toolkit.name: toolkit.reading.origin for toolkit in toolkits},
    )


def _toolkits(readings: Iterable[Reading]) -> list[_Toolkit]:
    """A stated toolkit may be spread over files. Any other belongs to one reading."""
    found: dict[tuple[int, str], _Toolkit] = {}
    for number, reading in enumerate(readings, start=1):
        for tool in reading.tools:
            key = (0 if tool.toolkit in reading.stated_toolkits else number, tool.toolkit)
            if key not in found:
                found[key] = _Toolkit(tool.toolkit, reading, [])
            found[key].tools.append(tool)
    for toolkit in found.values():
        toolkit.tools = list(_without_repeats(toolkit.tools))
    return list(found.values())


def _without_repeats(tools: Iterable[Tool]) -> Iterator[Tool]:
    """Yield the distinct tools, by name and then by content."""
    for _, namesakes in sorted(grouped((tool.local_name, tool) for tool in tools).items()):
        if len(namesakes) > 1:
            # Of copies that differ only in the order of their keys, always keep the same one.
            namesakes.sort(key=lambda tool: _content(tool, sort_keys=False))
            distinct = {_content(tool): tool for tool in namesakes}
            namesakes = [distinct[content] for content in sorted(distinct)]
        yield from namesakes


def _content(tool: Tool, *, sort_keys: bool = True) -> str:
    # Operations share their document's definitions, which are large and add no distinction.
    definitions = {} if tool.method else dict(tool.definitions)
    fields = [tool.path, tool.method, *(getattr(tool, name) for name in _COMPARED), definitions]
    return json.dumps(fields, sort_keys=sort_keys, default=repr)


def _distinct(toolkits: list[_Toolkit]) -> list[_Toolkit]:
    """Drop a copy of a toolkit, such as one spec saved as both JSON and YAML."""
    alike = grouped((tuple(tool.local_name for tool in each.tools), each) for each in toolkits)
    kept: list[_Toolkit] = []
    for _, group in sorted(alike.items()):
        if len(group) > 1:
            group.sort(key=lambda each: (each.name, each.reading.origin), reverse=True)
            distinct = {_identity(toolkit): toolkit for toolkit in group}
            group = [distinct[identity] for identity in sorted(distinct)]
        kept += group
    return kept


def _identity(toolkit: _Toolkit) -> tuple[str, ...]:
    stated_name = toolkit.name if toolkit.is_stated else ""
    shared = json.dumps(dict(toolkit.tools[0].definitions), sort_keys=True)
    return stated_name, *map(_content, toolkit.tools), shared


def _settle_toolkit_names(toolkits: list[_Toolkit]) -> None:
    """A stated toolkit keeps the plain name, which rules and calls use. Others add a word."""
    by_name = grouped((toolkit.name, toolkit) for toolkit in toolkits)
    taken = set(by_name)
    for name, rivals in sorted(by_name.items()):
        if len(rivals) == 1:
            continue
        rivals = [rival for rival in rivals if not rival.is_stated]
        for rival, word in zip(rivals, _telling_words(rivals), strict=True):
            rival.name = claim_name(f"{name}-{word}", "-", taken)


def _telling_words(rivals: list[_Toolkit]) -> Sequence[str]:
    """The first kind of qualifier that differs for each rival, or else their numbers."""
    for words in zip(
        *((rival.source, *rival.reading.qualifiers) for rival in rivals), strict=False
    ):
        if all(words) and len(set(words)) == len(words):
            return words
    return [str(number) for number in range(1, len(rivals) + 1)]


def _with_unique_slugs(toolkits: list[_Toolkit]) -> Iterator[Tool]:
    uses = Counter(tool.local_name for toolkit in toolkits for tool in toolkit.tools)
    taken = set(uses)
    for toolkit in toolkits:
        own_uses = Counter(tool.local_name for tool in toolkit.tools)
        seen: Counter[str] = Counter()
        for tool in toolkit.tools:
            name = slug = tool.local_name
            if uses[name] > own_uses[name]:
                slug = f"{toolkit.name}:{name}"
            if own_uses[name] > 1:
                seen[name] += 1
                slug = f"{slug}#{seen[name]}"
            if slug != name:
                slug = claim_name(slug, "#", taken)
            if (slug, toolkit.name) != (tool.slug, tool.toolkit):
                tool = dataclasses.replace(tool, slug=slug, toolkit=toolkit.name)
            yield tool
