"""Rule files: checked YAML that holds what is known of one vendor, or of a team's own tools."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from pydantic_core import SchemaValidator, ValidationError, core_schema

from tooldeps.errors import TooldepsError, did_you_mean
from tooldeps.support.files import bundled_path, read_text
from tooldeps.support.versions import require_version

RULES_VERSION = 1
MAX_RULE_BYTES = 4 * 1024 * 1024
ANY = ("*",)


class Rule(NamedTuple):
    """One entry of a file. Its section says which fields are set."""

    section: str
    origin: str  # the file's name and the section, for reports
    toolkit: str | None
    source: str | None  # the kind of catalog, where two kinds may share a toolkit's name
    bundled: bool
    producers: tuple[str, ...] = ANY
    tools: tuple[str, ...] = ANY
    inputs: tuple[str, ...] = ANY
    value: str = ""  # an alias's entity, a resolution, or a service's name
    reason: str = ""
    only: bool = False
    output_path: str | None = None


class RuleSet(NamedTuple):
    """A team's rules come before the bundled ones, and win where they disagree."""

    rules: tuple[Rule, ...] = ()


# Each section's keys -> the field of `Rule`. Keys that end in `?` are optional.
_SECTIONS = {
    "add": {
        "from": "producers",
        "to?": "tools",
        "input": "inputs",
        "only?": "only",
        "outputPath?": "output_path",
        "reason?": "reason",
    },
    "forbid": {"from?": "producers", "to?": "tools", "input?": "inputs", "reason?": "reason"},
    "order": {"before": "producers", "after": "tools", "reason?": "reason"},
    "aliases": {"input": "inputs", "entity": "value", "tool?": "tools", "reason?": "reason"},
    "resolutions": {
        "input": "inputs",
        "resolution": "value",
        "tool?": "tools",
        "reason?": "reason",
    },
    "services": {"name": "value", "tool": "tools"},
}


def load_rules(paths: Sequence[Path] = (), *, bundled: bool = True) -> RuleSet:
    """Read rule files, or folders of them."""
    rules = [rule for path in paths for file in _files(path) for rule in _read(file, False)]
    if bundled:
        rules += [rule for file in _files(bundled_path("rules")) for rule in _read(file, True)]
    return RuleSet(tuple(rules))


def matching(patterns: tuple[str, ...], names: Iterable[str]) -> Iterator[str]:
    return filter(_expression(patterns).fullmatch, names)


@lru_cache(1024)
def _expression(patterns: tuple[str, ...]) -> re.Pattern[str]:
    """Only `*` is special, since names hold dots, slashes and brackets."""
    alternatives = (".*".join(map(re.escape, re.split(r"\*+", pattern))) for pattern in patterns)
    return re.compile("|".join(alternatives), re.DOTALL)


def _files(path: Path) -> list[Path]:
    if path.is_dir():
        return sorted(file for file in path.iterdir() if file.suffix.lower() in (".yaml", ".yml"))
    return [path]


def _read(path: Path, bundled: bool) -> Iterator[Rule]:
    from tooldeps.support.yaml12 import parse_yaml

    for document in parse_yaml(read_text(path, MAX_RULE_BYTES), str(path)):
        if document is None:
            continue
        checked = _check(document, path)
        for section, keys in _SECTIONS.items():
            fields = {key.rstrip("?"): name for key, name in keys.items()}
            for number, entry in enumerate(checked.get(section) or (), start=1):
                if section == "forbid" and not entry.keys() - {"reason"}:
                    raise TooldepsError(f"{path}: forbid #{number}: give from, to or input")
                if section in ("add", "order") and "*" in entry.get("from", entry.get("before")):
                    raise TooldepsError(f"{path}: {section} #{number}: name the producer, not *")
                values = {fields[key]: value for key, value in entry.items()}
                origin = f"{path.name}: {section}"
                yield Rule(
                    section,
                    origin,
                    checked.get("toolkit"),
                    checked.get("source"),
                    bundled,
                    **values,
                )


def _check(document: Any, path: Path) -> dict[str, Any]:
    require_version(document, RULES_VERSION, str(path), key="version")
    try:
        checked: dict[str, Any] = _validator().validate_python(document)
    except ValidationError as error:
        faults = "; ".join(
            _describe(fault["loc"], fault["type"], fault["msg"]) for fault in error.errors()[:10]
        )
        raise TooldepsError(f"{path}: {faults}") from None
    return checked


def _describe(location: tuple[int | str, ...], kind: str, message: str) -> str:
    steps = [f"#{step + 1}" if isinstance(step, int) else step for step in location]
    if kind == "extra_forbidden":
        known = (
            _SECTIONS[steps[0]] if len(steps) > 1 else ["version", "toolkit", "source", *_SECTIONS]
        )
        advice = did_you_mean(steps[-1], [key.rstrip("?") for key in known])
        steps, message = steps[:-1], f"unknown key {steps[-1]!r}.{advice}"
    elif kind == "missing":
        steps, message = steps[:-1], f"{steps[-1]!r} is missing"
    return ": ".join(filter(None, (" ".join(steps), message)))


@lru_cache(1)
def _validator() -> SchemaValidator:
    """pydantic's core alone: its models take a tenth of a second to import and build."""
    text = core_schema.str_schema(min_length=1, coerce_numbers_to_str=True)
    names = core_schema.no_info_before_validator_function(
        lambda value: value if isinstance(value, list) else [value],
        core_schema.tuple_schema([text], variadic_item_index=0, min_length=1),
    )
    types: dict[str, core_schema.CoreSchema] = {
        **dict.fromkeys(("from", "to", "tool", "input", "before", "after"), names),
        "only": core_schema.bool_schema(),
        "resolution": core_schema.literal_schema(["tool", "tool_or_user", "user"]),
        "outputPath": core_schema.str_schema(pattern=r"^\$"),
    }

    def record(fields: dict[str, core_schema.CoreSchema]) -> core_schema.CoreSchema:
        return core_schema.typed_dict_schema(
            {
                key.rstrip("?"): core_schema.typed_dict_field(schema, required=key[-1] != "?")
                for key, schema in fields.items()
            },
            extra_behavior="forbid",
        )

    sections: dict[str, core_schema.CoreSchema] = {
        f"{section}?": core_schema.nullable_schema(
            core_schema.list_schema(record({key: types.get(key.rstrip("?"), text) for key in keys}))
        )
        for section, keys in _SECTIONS.items()
    }
    version = core_schema.literal_schema([RULES_VERSION])
    return SchemaValidator(
        record({"version": version, "toolkit?": text, "source?": text, **sections})
    )
