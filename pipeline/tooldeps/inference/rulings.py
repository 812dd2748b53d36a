"""What rules say of one catalog's inputs, in the form that inference consults."""

from dataclasses import dataclass, field
from functools import reduce
from typing import Any, NamedTuple

from tooldeps.inference.profiles import Alias, RuledEffect

InputKey = tuple[str, str]  # a tool's slug and one of its top-level inputs
ANY = ("*",)
TOOL_SECTIONS = ("services", "effects", "paging")  # about a tool, and none of its links


Pairs = tuple[tuple[str, Any], ...]  # dotted names of arguments, each with a value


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
    value: str = ""  # an alias's entity, a resolution, an effect, or a service's name
    reason: str = ""
    only: bool = False
    output_path: str | None = None
    line: int = 0  # where the entry starts in its file
    when: Pairs = ()  # arguments that pick the operations that it is about
    paging: Pairs = ()
    arguments: str = "{}"  # that its producers must be given, as JSON, since a rule is hashed
    requires: tuple[str, ...] = ()  # optional inputs that its producers cannot do without
    exact: bool = False  # it applies after inference, and so changes only the links that it names

    @property
    def removes(self) -> bool:
        return self.section == "forbid" or (self.section, self.value) == ("resolutions", "user")

    @property
    def is_correction(self) -> bool:
        return self.exact or ((self.removes or self.only) and bool(self.when))

    @property
    def selector(self) -> dict[str, Any]:
        """Shaped like a call's arguments, with a list of values at each leaf."""
        selector: dict[str, Any] = {}
        for name, value in self.when:
            *outer, last = name.split(".")
            holder = reduce(lambda inner, key: inner.setdefault(key, {}), outer, selector)
            holder.setdefault(last, []).append(value)
        return selector

    @property
    def where(self) -> str:
        return f"{self.origin} on line {self.line}" if self.line else self.origin


class Ruling(NamedTuple):
    """One rule, as it applies to one input."""

    rule: Rule
    path: str | None  # of a nested value; None for the whole input
    producers: tuple[str, ...] | None  # None for all

    def covers(self, path: str | None, producer: str | None = None) -> bool:
        inside = self.path is None or f"{path}.".startswith((f"{self.path}.", f"{self.path}["))
        return inside and (producer is None or self.producers is None or producer in self.producers)


@dataclass(slots=True)
class Rulings:
    inputs: dict[InputKey, list[Ruling]] = field(default_factory=dict)  # in the rules' order
    corrections: dict[InputKey, list[Ruling]] = field(default_factory=dict)  # the exact ones
    orders: dict[tuple[str, str], Rule] = field(default_factory=dict)  # by (before, after)
    aliases: dict[str, list[Alias]] = field(default_factory=dict)
    services: dict[str, str] = field(default_factory=dict)
    effects: dict[str, list[RuledEffect]] = field(default_factory=dict)
    paging: dict[str, dict[str, str]] = field(default_factory=dict)
    requires: dict[str, list[str]] = field(default_factory=dict)
    stale: list[str] = field(default_factory=list)

    def on(self, key: InputKey) -> list[Ruling]:
        return [*self.corrections.get(key, ()), *self.inputs.get(key, ())]

    def ban(self, key: InputKey, path: str | None, producer: str) -> Rule | None:
        for ruling in self.inputs.get(key, ()):
            if ruling.rule.section == "forbid" and ruling.covers(path, producer):
                return ruling.rule
        rule = self.resolution(key, path)
        return rule if rule and rule.value == "user" else None

    def banned(self, key: InputKey, path: str | None) -> list[str]:
        """The producers that `forbid` rules name for a value."""
        rulings = (each for each in self.inputs.get(key, ()) if each.rule.section == "forbid")
        return [slug for each in rulings if each.covers(path) for slug in each.producers or ()]

    def settle(self, key: InputKey, path: str | None) -> bool:
        """Whether rules leave a value no inferred producer at all."""
        rule = self.resolution(key, path)
        return bool((rule and rule.value == "user") or self.exclusive(key, path))

    def resolution(self, key: InputKey, path: str | None = None) -> Rule | None:
        for ruling in self.inputs.get(key, ()):
            if ruling.rule.section == "resolutions" and ruling.covers(path):
                return ruling.rule
        return None

    def gives_to_user(self, key: InputKey, path: str | None) -> bool:
        """Whether a rule says so for all of the tool's operations."""
        rules = (each.rule for each in self.on(key) if each.covers(path) and not each.rule.when)
        return next((r.value for r in rules if r.section == "resolutions"), "") == "user"

    def exclusive(self, key: InputKey, path: str | None = None) -> Rule | None:
        """The `add` with `only`, which shuts out inferred producers and later rules."""
        for ruling in self.inputs.get(key, ()):
            if ruling.rule.only and ruling.covers(path):
                return ruling.rule
        return None
