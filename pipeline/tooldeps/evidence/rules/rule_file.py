"""Rule files: checked YAML that holds what is known of one vendor, or of a team's own tools."""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple

from pydantic import ConfigDict, Field

from tooldeps.catalog import Resolution
from tooldeps.errors import TooldepsError
from tooldeps.inference.rulings import ANY, Rule
from tooldeps.results.values import leaves
from tooldeps.storage.files import bundled_path, read_text
from tooldeps.storage.parse import without_fence
from tooldeps.storage.records import OneOrMore, Strict, checked
from tooldeps.storage.versions import require_version
from tooldeps.storage.yaml12 import Written, parse_yaml

RULES_VERSION = 1
MAX_RULE_BYTES = 4 * 1024 * 1024


class RuleSet(NamedTuple):
    """A team's rules come before the bundled ones, and win where they disagree."""

    rules: tuple[Rule, ...] = ()


_Text = Annotated[str, Field(min_length=1)]
_Names = Annotated[OneOrMore[_Text], Field(min_length=1)]
_Path = Annotated[str, Field(pattern=r"^\$")]
_Arguments = dict[str, Any]


class _Entry(Strict):
    """Fields are named as in `Rule`, and aliased as in the file."""

    model_config = ConfigDict(coerce_numbers_to_str=True)
    reason: _Text = ""


class _Correction(_Entry):
    when: _Arguments = Field(default_factory=dict)
    exact: bool = False


class _Add(_Correction):
    producers: _Names = Field(alias="from")
    tools: _Names = Field(ANY, alias="to")
    inputs: _Names = Field(alias="input")
    only: bool = False
    output_path: str = Field("$", alias="outputPath", pattern=r"^\$")
    arguments: _Arguments | _Names = Field(default_factory=dict, alias="with")


class _Forbid(_Correction):
    producers: _Names = Field(ANY, alias="from")
    tools: _Names = Field(ANY, alias="to")
    inputs: _Names = Field(ANY, alias="input")


class _Order(_Entry):
    producers: _Names = Field(alias="before")
    tools: _Names = Field(alias="after")


class _Alias(_Entry):
    inputs: _Names = Field(alias="input")
    value: _Text = Field(alias="entity")
    tools: _Names = Field(ANY, alias="tool")


class _Resolution(_Alias, _Correction):
    value: Resolution = Field(alias="resolution")


class _Service(_Entry):
    value: _Text = Field(alias="name")
    tools: _Names = Field(alias="tool")


class _Effect(_Entry):
    tools: _Names = Field(alias="tool")
    value: Literal["read", "write", "create", "update", "delete", "unknown"] = Field(alias="effect")
    when: _Arguments = Field(default_factory=dict)


class _Paging(_Entry):
    """`cursor`, `offset` and `page` name an input. `next` and `total` are paths in the result."""

    tools: _Names = Field(alias="tool")
    cursor: _Text | None = None
    offset: _Text | None = None
    page: _Text | None = None
    next: _Text | None = None
    total: _Path | None = None
    records: _Path | None = None
    whole: bool = False  # one call gives the whole list


SECTIONS: dict[str, type[_Entry]] = {
    "add": _Add,
    "forbid": _Forbid,
    "order": _Order,
    "aliases": _Alias,
    "resolutions": _Resolution,
    "services": _Service,
    "effects": _Effect,
    "paging": _Paging,
}


class RuleFilePart(Strict):
    model_config = ConfigDict(coerce_numbers_to_str=True)
    version: Literal[1]
    toolkit: _Text | None = None
    source: _Text | None = None
    add: list[Any] | None = None
    forbid: list[Any] | None = None
    order: list[Any] | None = None
    aliases: list[Any] | None = None
    resolutions: list[Any] | None = None
    services: list[Any] | None = None
    effects: list[Any] | None = None
    paging: list[Any] | None = None


def load_rules(paths: Sequence[Path] = (), *, bundled: bool = True) -> RuleSet:
    """Read rule files, or folders of them."""
    rules = [rule for path in paths for file in _files(path) for rule in _read(file, False)]
    if bundled:
        rules += [rule for file in _files(bundled_path("rules")) for rule in _read(file, True)]
    return RuleSet(tuple(rules))


def _files(path: Path) -> list[Path]:
    if path.is_dir():
        return sorted(file for file in path.iterdir() if file.suffix.lower() in (".yaml", ".yml"))
    return [path]


def _read(path: Path, bundled: bool) -> Iterator[Rule]:
    text = without_fence(read_text(path, MAX_RULE_BYTES))
    documents = parse_yaml(text, str(path), as_written=True)
    for given in (part for each in documents if each is not None for part in _parts(each)):
        require_version(given, RULES_VERSION, str(path), key="version")
        part = checked(RuleFilePart, given, str(path))
        for section, shape in SECTIONS.items():
            for entry in getattr(part, section) or ():
                line = entry.line if isinstance(entry, Written) else 0
                place = f"{path}: line {line}: {section}" if line else f"{path}: {section}"
                values = checked(shape, entry, place).model_dump(exclude_unset=True)
                if section == "forbid" and not values.keys() - {"reason", "exact", "when"}:
                    raise TooldepsError(f"{place}: give from, to or input")
                if section in ("add", "order") and "*" in values["producers"]:
                    raise TooldepsError(f"{place}: name the producer, not *")
                if values.get("exact") and values.get("only"):
                    raise TooldepsError(f"{place}: only removes other links, and exact keeps them")
                if section == "resolutions" and values.get("when") and values["value"] != "user":
                    raise TooldepsError(f"{place}: when goes only with the resolution user")
                if section == "paging":
                    values = _with_paging(values, place)
                if not isinstance(values.get("arguments", {}), dict):
                    values["requires"] = values.pop("arguments")
                values["when"] = _flattened(values.get("when", {}))
                values["arguments"] = json.dumps(values.get("arguments", {}), default=str)
                origin = f"{path.name}: {section}"
                yield Rule(section, origin, part.toolkit, part.source, bundled, line=line, **values)


def _with_paging(values: dict[str, Any], place: str) -> dict[str, Any]:
    own = {key: values.pop(key) for key in ("tools", "reason") if key in values}
    settings = tuple((key, str(value)) for key, value in values.items() if value)
    if not settings:
        raise TooldepsError(f"{place}: give cursor, offset, page, next or whole")
    return own | {"paging": settings}


def _flattened(arguments: dict[str, Any]) -> tuple[tuple[str, Any], ...]:
    """A rule is hashed, so `{a: {b: [1, 2]}}` is kept as the pairs of `a.b` with 1 and with 2."""
    return tuple(
        (".".join(key for key in at if isinstance(key, str)), value)
        for at, value in leaves(arguments)
    )


def _parts(document: Any) -> list[Any]:
    """Join repeated sections. Another `toolkit` or `source` holds from where it stands."""
    if not isinstance(document, Written):
        return [document]
    parts: list[dict[str, Any]] = [{}]
    for key, value in document.pairs:
        part = parts[-1]
        if isinstance(value, list) and isinstance(part.get(key), list):
            part[key] = part[key] + value
        elif part.get(key) is None:
            part[key] = value
        elif value not in (None, part[key]):
            parts.append({k: v for k, v in part.items() if k not in SECTIONS} | {key: value})
    return parts
