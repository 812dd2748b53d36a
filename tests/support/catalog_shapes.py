"""Small catalogs for the tests of sources."""

import json

from tooldeps.sources import load_catalog, parse_catalog

TEXT = {"type": "string"}


def object_schema(*required, **optional):
    properties = {**dict.fromkeys(required, TEXT), **optional}
    return {"type": "object", "properties": properties, "required": list(required)}


def mcp_tool(name, *required, **fields):
    return {"name": name, "inputSchema": object_schema(*required), **fields}


def openapi(paths, **fields):
    return {"openapi": "3.0.3", "info": {"title": "Shop", "version": "1"}, "paths": paths, **fields}


def json_content(schema):
    return {"content": {"application/json": {"schema": schema}}}


def only_tool(document):
    catalog = parse_catalog(document)
    assert not catalog.set_aside
    [tool] = catalog.tools
    return tool


def save(folder, files):
    """Write text as it is and any other value as JSON, and return the paths."""
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        text = content if isinstance(content, str) else json.dumps(content)
        (folder / name).write_text(text, encoding="utf-8")
    return [folder / name for name in files]


def load_first(folder, files):
    return load_catalog(save(folder, files)[:1])


def slugs(catalog):
    return [tool.slug for tool in catalog.tools]
