import pytest

from support.catalog_shapes import TEXT, object_schema
from tooldeps import TooldepsError
from tooldeps.schemas.normalise import normalise_schemas
from tooldeps.support.limits import MAX_NESTING


def ref(name):
    return {"$ref": f"#/$defs/{name}"}


def inputs_of(schema):
    return normalise_schemas(schema, None)[0]


@pytest.mark.parametrize(
    ("raw", "clean"),
    [
        (True, {}),
        (None, {}),
        (False, {"not": {}}),
        ("string", TEXT),
        ({"type": "STRING", "x-order": 1, "$id": "a"}, TEXT),
        ({"type": ["string", None]}, {"type": ["string", "null"]}),
        ({"type": "any"}, {}),
        (
            {"type": "string", "nullable": True, "enum": ["a"]},
            {"type": ["string", "null"], "enum": ["a", None]},
        ),
        (
            {"items": True, "additionalProperties": False},
            {"items": {}, "additionalProperties": False},
        ),
        ({"items": [TEXT]}, {"items": TEXT}),
        ({"items": [TEXT, True]}, {"items": {"anyOf": [TEXT, {}]}}),
        ({"minimum": "1", "exclusiveMinimum": True}, {"exclusiveMinimum": 1}),
        ({"maximum": float("inf"), "default": float("nan")}, {"default": None}),
        ({"example": "a"}, {"examples": ["a"]}),
        ({"examples": {"first": {"value": "a"}}}, {"examples": ["a"]}),
        ({"description": None, "title": 404, "enum": "a", "anyOf": []}, {"title": "404"}),
        ({"properties": {"a": {"required": True}}}, {"properties": {"a": {}}, "required": ["a"]}),
        ({"dependencies": {"a": ["b"]}}, {"dependentRequired": {"a": ["b"]}}),
    ],
)
def test_dialects_and_slips_become_draft_2020_12(raw, clean):
    assert inputs_of({"properties": {"field": raw}})["properties"]["field"] == clean


def test_all_that_inference_reads_is_kept():
    field = {"type": "string", "title": "T", "description": "D", "default": "a", "examples": ["a"]}
    field |= {"enum": ["a"], "format": "uuid", "pattern": "^a", "readOnly": True}
    inputs, outputs, _ = normalise_schemas(object_schema(a=field), object_schema(a=field))
    assert inputs["properties"]["a"] == outputs["properties"]["a"] == field


def test_properties_and_data_named_like_keywords_are_left_alone():
    properties = dict.fromkeys(("$ref", "id", "definitions", "x-key", "required"), TEXT)
    properties["filter"] = {"default": {"$ref": "#/nowhere", "nullable": True}}
    assert inputs_of({"properties": properties})["properties"] == properties


@pytest.mark.parametrize(
    ("reference", "holder", "name"),
    [
        ("#/definitions/User", {"definitions": {"User": TEXT}}, "User"),
        ("#/$defs/a~1b%20c", {"$defs": {"a/b c": TEXT}}, "a_b_c"),
        ("#/$defs/Page/properties/id", {"$defs": {"Page": object_schema("id")}}, "Page.id"),
        ("#/$defs/Any/anyOf/0", {"$defs": {"Any": {"anyOf": [TEXT]}}}, "Any.anyOf.0"),
        ("#user", {"$defs": {"U": {"$anchor": "user", **TEXT}}}, "user"),
        ("urn:shop/user", {"$defs": {"U": {"$id": "urn:shop/user", **TEXT}}}, "user"),
    ],
)
def test_any_kind_of_reference_becomes_a_named_definition(reference, holder, name):
    raw = {"properties": {"user": {"$ref": reference, "description": "Who"}}, **holder}
    inputs, _, definitions = normalise_schemas(raw, None)

    assert inputs["properties"]["user"] == {**ref(name), "description": "Who"}
    assert definitions == {name: TEXT}


def test_a_dangling_reference_keeps_its_name():
    _, outputs, definitions = normalise_schemas({}, object_schema(data=ref("InvoicePage")))
    assert (outputs["properties"]["data"], definitions) == (ref("InvoicePage"), {})


@pytest.mark.parametrize(("theirs", "name"), [(TEXT, "Item"), ({"type": "integer"}, "Item_2")])
def test_input_and_output_share_a_name_only_if_it_means_the_same(theirs, name):
    _, outputs, definitions = normalise_schemas(
        {**object_schema(item=ref("Item")), "$defs": {"Item": TEXT}},
        {**ref("Item"), "$defs": {"Item": theirs}},
    )
    assert outputs == ref(name)
    assert definitions == {"Item": TEXT, name: theirs}


def test_inputs_are_gathered_through_references_and_all_of_even_in_a_cycle():
    definitions = {
        "Base": {"allOf": [ref("Order"), object_schema("shop_id")]},
        "Order": {
            "allOf": [ref("Base"), object_schema(total=TEXT), {"required": ["total", "day"]}]
        },
    }
    inputs = inputs_of({**ref("Order"), "$defs": definitions})

    assert inputs["title"] == "Order"
    assert inputs["required"] == ["shop_id", "total", "day"]
    assert inputs["properties"] == {"shop_id": TEXT, "total": TEXT, "day": {}}


def test_a_group_of_required_lists_stays():
    group = [{"required": ["id"]}, {"required": ["email"]}]
    inputs = inputs_of({**object_schema(id=TEXT, email=TEXT), "oneOf": group})
    assert (inputs["required"], inputs["oneOf"]) == ([], group)


def test_a_union_of_objects_requires_what_every_branch_does():
    card = object_schema("order_id", "card_id", kind={"const": "card"})
    bank = object_schema("order_id", "account_id", kind={"const": "bank"})
    inputs = inputs_of({"oneOf": [card, bank, {"type": "null"}]})

    assert inputs["required"] == ["order_id"]
    assert inputs["anyOf"] == [{"required": ["card_id"]}, {"required": ["account_id"]}]
    assert inputs["properties"]["kind"] == {"anyOf": [{"const": "card"}, {"const": "bank"}]}


def test_several_groups_all_stay():
    first, second = ({"anyOf": [{"required": [n]} for n in pair]} for pair in ("ab", "cd"))
    inputs = inputs_of({"allOf": [first, second]})
    assert (inputs["anyOf"], inputs["allOf"]) == (first["anyOf"], [second])


@pytest.mark.parametrize("keyword", ["items", "default"])
def test_nesting_is_refused_just_past_the_limit(keyword):
    schema = {}
    for _ in range(MAX_NESTING - 1):
        schema = {keyword: schema}
    assert normalise_schemas({}, schema)[1] == schema
    with pytest.raises(TooldepsError, match="nested deeper than the limit"):
        normalise_schemas({}, {keyword: schema})


@pytest.mark.parametrize(
    ("width", "depth", "cause"), [(2, 25, "expand past"), (1, 99, "more than 64")]
)
def test_references_that_expand_without_reason_are_refused(width, depth, cause):
    definitions = {f"L{n}": {"anyOf": [ref(f"L{n + 1}")] * width} for n in range(depth)}
    with pytest.raises(TooldepsError, match=cause):
        inputs_of({**ref("L0"), "$defs": definitions})


def test_a_part_that_is_extended_many_times_is_read_once():
    definitions = {f"L{n}": {"allOf": [ref(f"L{n + 1}")] * 2} for n in range(99)}
    definitions["L99"] = object_schema("id")
    assert inputs_of({**ref("L0"), "$defs": definitions})["required"] == ["id"]


def test_references_below_the_top_level_are_never_expanded():
    definitions = {
        f"L{n}": object_schema(a=ref(f"L{n + 1}"), b=ref(f"L{n + 1}")) for n in range(2000)
    }
    _, _, kept = normalise_schemas({**ref("L0"), "$defs": definitions}, None)
    assert kept == definitions
