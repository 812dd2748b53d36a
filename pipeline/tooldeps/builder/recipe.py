"""A build's rules and evidence. `tools.json` stores them, so that `why` can repeat the build."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from tooldeps.errors import TooldepsError
from tooldeps.evidence.rules.rule_file import RuleSet, load_rules
from tooldeps.inference.observed_shapes import SeenShape
from tooldeps.inference.rulings import Rule
from tooldeps.inference.seam import Evidence


class Recipe(NamedTuple):
    rules: RuleSet = RuleSet()
    evidence: Sequence[Evidence] = ()  # from recorded calls, claimed documents and a model
    shapes: Sequence[SeenShape] = ()  # of the results that real calls gave

    @property
    def own_rules(self) -> list[Rule]:
        return [rule for rule in self.rules.rules if not rule.bundled]

    def to_dict(self) -> dict[str, Any]:
        return {
            "bundledRules": any(rule.bundled for rule in self.rules.rules),
            "rules": [rule._asdict() for rule in self.own_rules],
            "evidence": [each._asdict() for each in self.evidence],
            "shapes": [each._asdict() for each in self.shapes],
        }

    @classmethod
    def from_dict(cls, record: Mapping[str, Any]) -> "Recipe":
        """Artifacts that hold no recipe read as built with the bundled rules alone."""
        from pydantic import TypeAdapter, ValidationError

        try:
            own = TypeAdapter(tuple[Rule, ...]).validate_python(record.get("rules", ()))
            evidence = TypeAdapter(list[Evidence]).validate_python(record.get("evidence", ()))
            shapes = TypeAdapter(list[SeenShape]).validate_python(record.get("shapes", ()))
        except ValidationError:
            raise TooldepsError("tools.json: its `recipe` is damaged. Build again.") from None
        bundled = load_rules(bundled=bool(record.get("bundledRules", True)))
        return cls(RuleSet((*own, *bundled.rules)), evidence, shapes)
