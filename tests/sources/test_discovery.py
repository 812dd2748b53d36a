import subprocess
import sys
from collections import Counter

import pytest

from support.catalog_shapes import TEXT, only_tool
from tooldeps import TooldepsError
from tooldeps.sources import load_catalog

BOOK = {
    "id": "Book",
    "type": "object",
    "properties": {
        "title": {"type": "string", "description": "Required. Its title."},
        "isbn": {"type": "string", "annotations": {"required": ["library.shelves.books.save"]}},
        "created": {"type": "string", "readOnly": True},
        "updated": {"type": "string", "description": "[Output Only] When it changed."},
        "sequel": {"$ref": "Book"},
    },
}
PARENT = {"type": "string", "pattern": "^shelves/[^/]+$"}


def library(http_method):
    method = {
        "id": "library.shelves.books.save",
        "httpMethod": http_method,
        "path": "v1/{+parent}/books",
        "flatPath": "v1/shelves/{shelvesId}/books",
        "parameters": {
            "tags": {"type": "string", "location": "query", "repeated": True},
            "dry": {"type": "boolean", "location": "query", "default": "false"},
            "parent": {**PARENT, "location": "path", "required": True},
        },
        "parameterOrder": ["parent"],
        "request": {"$ref": "Book"},
        "response": {"$ref": "Book"},
        "scopes": ["books"],
    }
    return {
        "kind": "discovery#restDescription",
        "name": "library",
        "parameters": {"alt": {"type": "string", "location": "query"}},
        "schemas": {"Book": BOOK},
        "resources": {"shelves": {"resources": {"books": {"methods": {"save": method}}}}},
    }


def test_a_method_becomes_a_tool():
    tool = only_tool(library("POST"))

    assert (tool.slug, tool.toolkit) == ("library.shelves.books.save", "library")
    assert (tool.operation, tool.scopes) == ("POST /v1/shelves/{shelvesId}/books", ("books",))
    assert list(tool.inputs) == ["parent", "dry", "tags", "title", "isbn", "sequel"]
    assert tool.required == ["parent", "title", "isbn"]
    assert tool.inputs["parent"] == PARENT
    assert tool.inputs["tags"] == {"type": "array", "items": TEXT}
    assert tool.inputs["dry"]["default"] is False
    assert tool.output_schema == tool.inputs["sequel"] == {"$ref": "#/$defs/Book"}
    assert tool.call["path"] == "v1/{+parent}/books"


def test_a_patch_does_not_require_the_whole_resource():
    assert only_tool(library("PATCH")).required == ["parent", "isbn"]


def test_workspace_is_eleven_services_in_one_toolkit():
    catalog = load_catalog(["google:workspace"])
    services = "calendar chat docs drive forms gmail meet people sheets slides tasks"

    assert {tool.toolkit for tool in catalog.tools} == {"workspace"}
    assert {tool.service for tool in catalog.tools} == set(services.split())
    assert (catalog.set_aside, catalog.warnings) == ((), ())


@pytest.mark.parametrize(
    ("source", "version"),
    [("google:drive", "v3"), ("google:Drive:v2", "v2"), ("google:pubsub", "v1")],
)
def test_the_newest_stable_version_is_the_default(source, version):
    assert {tool.version for tool in load_catalog([source]).tools} == {version}


def test_two_versions_of_one_api_are_two_toolkits():
    tools = load_catalog(["google:drive:v2", "google:drive:v3"]).tools

    assert set(Counter(tool.toolkit for tool in tools)) == {"drive-v2", "drive-v3"}
    assert {"drive-v3:drive.files.list", "drive.files.create"} <= {tool.slug for tool in tools}


@pytest.mark.parametrize(
    ("source", "advice"),
    [("google:gmial", "Did you mean 'gmail'"), ("google:drive:v9", "Choose from: v2, v3")],
)
def test_an_unknown_api_gets_advice(source, advice):
    with pytest.raises(TooldepsError, match=advice):
        load_catalog([source])


def test_reading_a_saved_catalog_imports_no_heavy_package():
    script = (
        "import sys; from tooldeps.sources import load_catalog; load_catalog(['google:tasks']);"
        "print({'googleapiclient', 'httpx', 'mcp', 'pydantic', 'rich', 'yaml'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "set()\n"
