"""Inputs, inference, exports and plans all read a composed schema the same way."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from jsonschema import Draft202012Validator

from support.catalog_shapes import TEXT, object_schema
from tooldeps.catalog import Tool
from tooldeps.plans.places import missing_in
from tooldeps.schemas.merge import MergedObject, as_one_object
from tooldeps.schemas.normalise import flatten_object
from tooldeps.schemas.shapes import Shapes
from tooldeps.schemas.walk import schema_at, schemas_at


def ref(name):
    return {"$ref": f"#/$defs/{name}"}


def tool_taking(schema, **definitions):
    return Tool("t", "t", "kit", "mcp", object_schema(value=schema), definitions=definitions)


def as_inferred(schema, definitions):
    return Shapes(definitions).of(schema)._asdict()


every_reader = pytest.mark.parametrize("read", [flatten_object, as_one_object, as_inferred])


@every_reader
def test_parts_that_declare_one_property_add_up_at_any_depth(read):
    first = object_schema(a={"description": "A"}, b=object_schema("x"))
    second = object_schema(a={"type": "integer"}, b=object_schema("y"))
    properties = read({"allOf": [first, ref("Second")]}, {"Second": second})["properties"]
    assert properties == {
        "a": {"description": "A", "type": "integer"},
        "b": object_schema("x", "y"),
    }


@every_reader
def test_what_every_alternative_requires_is_required(read):
    union = {"oneOf": [object_schema("id", "card"), object_schema("id", "bank"), {"type": "null"}]}
    assert read(union, {})["required"] == ["id"]
    assert missing_in(tool_taking(union), {"value": {}}) == [("value", "id")]


@every_reader
def test_an_alternative_may_extend_the_schema_that_lists_it(read):
    definitions = {
        "Pet": {**object_schema("id"), "oneOf": [ref("Cat"), ref("Dog")]},
        "Cat": {"allOf": [ref("Pet"), object_schema("lives")]},
        "Dog": {"allOf": [ref("Pet"), object_schema("breed")]},
    }
    whole = read(ref("Pet"), definitions)
    assert (list(whole["properties"]), whole["required"]) == (["id", "lives", "breed"], ["id"])


def test_an_object_that_may_be_given_as_text_requires_its_fields_only_as_an_object():
    either = {"oneOf": [TEXT, object_schema("name")]}
    assert not Shapes({}).of(either).required
    assert missing_in(tool_taking(either), {"value": {}}) == [("value", "name")]


def test_inference_reads_what_it_can_of_unions_that_expand_without_end():
    definitions = {
        f"L{n}": {**object_schema(f"p{n}"), "anyOf": [ref(f"L{n + 1}"), ref(f"L{n + 1}")]}
        for n in range(500)
    }
    assert {"p0", "p9"} <= Shapes(definitions).of(ref("L0")).properties.keys()


def test_an_item_fits_its_own_schema_and_is_described_by_its_array_too():
    ids = {"type": "array", "description": "Use 'all' for every one", "items": TEXT}
    tool = tool_taking(ref("Ids"), Ids=ids)
    assert schema_at(tool, ("value", 0)) == TEXT
    assert schemas_at(tool, ("value", 0)) == [ref("Ids"), ids, TEXT]
    assert schema_at(tool, ("other", 0)) == {}


NAMES = st.sets(st.sampled_from("abc"))
COMPOSED = st.recursive(
    NAMES.map(lambda names: object_schema(*sorted(names))),
    lambda inner: st.dictionaries(
        st.sampled_from(["allOf", "anyOf", "oneOf"]), st.lists(inner, min_size=1, max_size=3)
    ),
    max_leaves=6,
)


@given(COMPOSED, NAMES)
def test_merging_never_requires_what_a_valid_value_lacks(schema, given_names):
    if Draft202012Validator(schema).is_valid(dict.fromkeys(given_names, "x")):
        assert Draft202012Validator(flatten_object(schema, {})).is_valid(
            dict.fromkeys(given_names, "x")
        )
        assert given_names.issuperset(MergedObject(schema, {}).schema["required"])
