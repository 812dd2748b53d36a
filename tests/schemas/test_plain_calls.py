"""What passes without jsonschema would have passed with it."""

import random

from tooldeps.schemas.validate import _plainly_fits
from tooldeps.schemas.validator import faults

SCALARS = ("a", "b", "", 0, 1, 7, -1, 1.0, 2.5, True, False, None)
TYPES = ("string", "integer", "number", "boolean", "null", "array", "object", "text")


def any_value(chance, depth=2):
    kind = chance.randrange(4 if depth else 1)
    if kind == 2:
        return [any_value(chance, depth - 1) for _ in range(chance.randrange(3))]
    if kind == 3:
        return {name: any_value(chance, depth - 1) for name in some(chance, "abc")}
    return chance.choice(SCALARS)


def some(chance, choices):
    return chance.sample(choices, chance.randrange(3))


def any_schema(chance, depth=2):
    def inner():
        return any_schema(chance, depth - 1) if depth else chance.choice([{}, False, True])

    makers = {
        "type": lambda: chance.choice([chance.choice(TYPES), some(chance, TYPES)]),
        "enum": lambda: some(chance, SCALARS),
        "required": lambda: some(chance, "abc"),
        "properties": lambda: {name: inner() for name in some(chance, "abc")},
        "additionalProperties": lambda: chance.choice([False, inner()]),
        "items": inner,
        **dict.fromkeys(("minimum", "maximum", "minLength", "const"), lambda: any_value(chance, 0)),
        "format": lambda: "email",
    }
    return {keyword: makers[keyword]() for keyword in some(chance, list(makers))}


def test_the_short_way_passes_nothing_that_the_validator_would_fault():
    chance = random.Random(15)
    cases = [(any_value(chance), any_schema(chance)) for _ in range(20_000)]
    passed = [(value, schema) for value, schema in cases if schema and _plainly_fits(value, schema)]
    assert len(passed) > 500
    assert [(value, schema) for value, schema in passed if faults(schema, value) != []] == []
