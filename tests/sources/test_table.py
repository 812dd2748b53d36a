import json

import pytest

from support.catalog_shapes import save
from tooldeps import TooldepsError, build
from tooldeps.sources import load_catalog
from tooldeps.sources.reading import FetchOptions
from tooldeps.sources.table import SCHEMES, file_formats, scheme_reader

COLLECTION = {
    "info": {
        "name": "Shop",
        "schema": "https://schema.getpostman.com/json/collection/v2.1.0/collection.json",
    },
    "item": [{"name": "List orders", "request": {"method": "GET", "url": "{{base}}/orders"}}],
}


@pytest.mark.parametrize("scheme", SCHEMES)
def test_every_scheme_has_a_reader(scheme):
    assert scheme_reader(scheme)([], FetchOptions(False, {})) == []


def test_help_and_errors_name_every_scheme(cli):
    texts = [cli("build", "--help").stdout]
    for sources in ([], ["unheard:of"]):
        with pytest.raises(TooldepsError) as raised:
            build(sources)
        texts.append(str(raised.value))
    assert all(f"{scheme}:" in text for scheme in SCHEMES for text in texts)


def test_a_file_that_is_no_catalog_is_told_every_format():
    with pytest.raises(TooldepsError) as raised:
        build({"colour": "red"})
    assert all(each.title in str(raised.value) for each in file_formats())


@pytest.mark.parametrize("document", [COLLECTION, {"collection": COLLECTION}])
def test_a_postman_collection_is_named_with_its_converter(tmp_path, document):
    save(tmp_path, {"shop.json": json.dumps(document)})
    with pytest.raises(TooldepsError, match=r"shop\.json.*Postman collection.*postman-to-openapi"):
        load_catalog([tmp_path / "shop.json"])
    with pytest.raises(TooldepsError, match="Postman collection"):
        load_catalog([tmp_path])
