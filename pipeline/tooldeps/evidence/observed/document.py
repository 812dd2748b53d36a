"""observed.json. Each record stands alone on its line, so two files merge as a union."""

import json
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Annotated, Any, Literal, get_args

from pydantic import AfterValidator, Field

from tooldeps.errors import TooldepsError
from tooldeps.results.result_fields import FieldType, steps_of
from tooldeps.storage.files import read_json
from tooldeps.storage.records import Record, checked
from tooldeps.storage.versions import require_version

OBSERVED_VERSION = 1
OBSERVED_FILE = "observed.json"

# Weakest first. Of two outcomes for one link, a merge keeps the stronger.
LinkOutcome = Literal["usual", "matched", "accepted", "refuted", "confirmed"]
STRENGTH = {outcome: rank for rank, outcome in enumerate(get_args(LinkOutcome))}
CONFIDENCE = {"usual": 0.7, "matched": 0.8, "accepted": 0.9, "refuted": 0.0, "confirmed": 0.98}

_MAX_FIELDS = 400  # of one result; the shallowest are kept


def _plain_path(path: str) -> str:
    steps_of(path)
    return path


_Path = Annotated[str, AfterValidator(_plain_path)]


class SeenTool(Record):
    """A tool, or one operation of it, as it was when it was called."""

    toolkit: str
    tool: str  # the catalog's own name, since a slug depends on the rest of a build
    digest: str = Field(alias="schema")
    arguments: dict[str, Any] = Field(default_factory=dict, alias="with")  # pick the operation

    @property
    def key(self) -> tuple[str, ...]:
        return self.toolkit, self.tool, json.dumps(self.arguments, sort_keys=True), self.digest


class SeenResult(Record):
    of: SeenTool
    fields: dict[_Path, tuple[FieldType, ...]]
    requires: tuple[str, ...] = ()  # optional inputs without which it gave nothing


class SeenLink(Record):
    consumer: Annotated[SeenTool, Field(alias="to")]
    input: str
    input_path: _Path | None = None
    producer: Annotated[SeenTool, Field(alias="from")]
    output_path: _Path | None = None
    outcome: LinkOutcome
    count: int = Field(default=1, ge=1, le=10**9)  # of different values, in one session
    via: str = ""  # the read that was called in the consumer's place, as it takes the same value

    @property
    def key(self) -> tuple[str, ...]:
        into = (*self.consumer.key, self.input, self.input_path or "")
        return *into, *self.producer.key, self.output_path or ""


class Observed(Record):
    results: tuple[SeenResult, ...] = ()
    links: tuple[SeenLink, ...] = ()

    def text(self) -> str:
        def lines(records: Iterable[Record]) -> str:
            dumped = (each.model_dump(exclude_defaults=True) for each in records)
            return ",".join(f"\n{json.dumps(each, ensure_ascii=False)}" for each in dumped)

        return (
            f'{{"formatVersion": {OBSERVED_VERSION},\n"results": [{lines(self.results)}\n],\n'
            f'"links": [{lines(self.links)}\n]}}\n'
        )


def union(parts: Iterable[Observed]) -> Observed:
    """Sorted, and the same in whatever order the parts come, and however often."""
    parts = list(parts)
    links: dict[tuple[str, ...], SeenLink] = {}
    for link in (link for part in parts for link in part.links):
        known = links.setdefault(link.key, link)
        links[link.key] = max(known, link, key=_weight)
    results = _joined([result for part in parts for result in part.results])
    return Observed(results=tuple(results), links=tuple(links[key] for key in sorted(links)))


def _weight(link: SeenLink) -> tuple[bool, int, int, str]:
    return not link.via, STRENGTH[link.outcome], link.count, link.via


def _joined(results: Sequence[SeenResult]) -> Iterator[SeenResult]:
    tools = {each.of.key: each.of for each in results}
    types: dict[tuple[str, ...], dict[str, set[FieldType]]] = {key: {} for key in tools}
    requires: dict[tuple[str, ...], set[str]] = {key: set() for key in tools}
    for result in results:
        requires[result.of.key].update(result.requires)
        for path, kinds in result.fields.items():
            types[result.of.key].setdefault(path, set()).update(kinds)
    for key, found in sorted(types.items()):
        kept = sorted(found, key=lambda path: (len(steps_of(path)), path))[:_MAX_FIELDS]
        yield SeenResult(
            of=tools[key],
            fields={path: (*sorted(found[path]),) for path in sorted(kept)},
            requires=tuple(sorted(requires[key])),
        )


def read_observed(path: Path) -> Observed:
    document = read_json(path)
    require_version(document, OBSERVED_VERSION, str(path))
    if not isinstance(document, dict) or not {"formatVersion", "links"} <= document.keys():
        raise TooldepsError(f"{path}: not a file that `tooldeps observe` wrote")
    del document["formatVersion"]
    return checked(Observed, document, str(path))
