"""A plan: versioned JSON that says which calls to make and where each input comes from."""

import json
import os
from graphlib import CycleError, TopologicalSorter
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import Field, JsonValue, ValidationError, model_validator

from tooldeps.errors import TooldepsError, did_you_mean
from tooldeps.plans.bindings import FromStep, bindings_in
from tooldeps.storage.files import parse_json, read_text, write_atomically
from tooldeps.storage.records import Record, Tokens, checked, faults_of
from tooldeps.storage.versions import require_version

PLAN_VERSION = 1
MAX_STEPS = 1000
MAX_PLAN_BYTES = 16 * 2**20

# The value that each field of a record must have.
Conditions = Annotated[dict[str, JsonValue], Field(exclude_if=lambda given: not given)]


class Step(Record):
    id: str = Field(min_length=1)
    kind: Literal["call", "remark", "unmatched"] = "call"
    words: str = ""  # as the request put it
    task: str = ""  # rewritten to stand alone
    tool: str | None = None
    arguments: dict[str, JsonValue] = Field(default_factory=dict)
    after: tuple[str, ...] = ()  # steps that must succeed first, though they pass no value
    inserted: bool = False  # a lookup that the graph added
    where: Conditions = Field(default_factory=dict)  # on the records that later steps take

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        if (self.kind == "call") != (self.tool is not None):
            raise ValueError("a call has a tool, and a remark or an unmatched task has none")
        try:
            list(bindings_in(self.arguments))
        except ValidationError as error:
            raise ValueError(f"a binding is wrong: {faults_of(error)}") from None
        return self

    @property
    def sources(self) -> list[FromStep]:
        return [each for _, each in bindings_in(self.arguments) if isinstance(each, FromStep)]

    @property
    def parents(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys([*(source.step for source in self.sources), *self.after]))

    @property
    def fans_out_over(self) -> set[str]:
        """The steps for each of whose values this one makes a call."""
        return {source.step for source in self.sources if source.many == "each"}


class Plan(Record):
    format_version: Literal[1] = 1
    request: str = ""
    steps: tuple[Step, ...] = Field(min_length=1, max_length=MAX_STEPS)
    where: Conditions = Field(default_factory=dict)  # for whichever lookups have these fields
    usage: Tokens = Tokens()

    @model_validator(mode="after")
    def _can_be_ordered(self) -> Self:
        ids: set[str] = set()
        for step in self.steps:
            if step.id in ids:
                raise ValueError(f"two steps have the id {step.id!r}")
            ids.add(step.id)
        for step in self.steps:
            for parent in step.parents:
                if parent not in ids:
                    raise ValueError(
                        f"step {step.id!r} refers to {parent!r}, which is no step."
                        + did_you_mean(parent, ids - {step.id})
                    )
        try:
            self.layers()
        except CycleError as error:
            raise ValueError(f"the steps form a cycle: {' -> '.join(error.args[1])}") from None
        return self

    def layers(self) -> list[list[Step]]:
        """Group the steps so that each depends only on earlier groups."""
        places = {step.id: place for place, step in enumerate(self.steps)}
        sorter = TopologicalSorter({step.id: step.parents for step in self.steps})
        sorter.prepare()
        layers = []
        while ready := sorter.get_ready():
            layers.append([self.steps[place] for place in sorted(places[id] for id in ready)])
            sorter.done(*ready)
        return layers

    def ordered(self) -> list[Step]:
        return [step for layer in self.layers() for step in layer]

    @classmethod
    def from_dict(cls, document: Any, *, name: str = "plan") -> "Plan":
        require_version(document, PLAN_VERSION, name)
        if not isinstance(document, dict):
            raise TooldepsError(f'{name}: not a plan: expected an object with "steps"')
        return checked(cls, document, f"{name}: not a valid plan")

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> "Plan":
        text = read_text(Path(path), MAX_PLAN_BYTES)
        return cls.from_dict(parse_json(text, str(path)), name=str(path))

    def to_dict(self) -> dict[str, Any]:
        return self.model_dump(mode="json")

    def to_json(self) -> str:
        return json.dumps(self.to_dict(), indent=2, ensure_ascii=False) + "\n"

    def save(self, path: str | os.PathLike[str]) -> None:
        write_atomically({Path(path): self.to_json()})
