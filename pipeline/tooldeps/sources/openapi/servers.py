"""Where a spec says that its operations are served, and how a caller proves who it is."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from tooldeps.catalog import Tool
from tooldeps.schemas.refs import Document, UnresolvedError
from tooldeps.sources.http_inputs import public_url
from tooldeps.support.loose import as_dict, as_list, as_text, as_texts

_VARIABLE = re.compile(r"\{([^{}/]+)\}")


def base_url(spec: dict[str, Any], *owners: dict[str, Any]) -> str:
    """`owners` are an operation and its path item, whose servers come before the spec's."""
    shared = [*map(_url_of, as_list(spec.get("servers")))]
    for owner in owners:
        if own := [*map(_url_of, as_list(owner.get("servers")))]:
            return shared[0] if {*own} & {*shared} else own[0]
    host, base_path = as_text(spec.get("host")), as_text(spec.get("basePath"))
    schemes = as_texts(spec.get("schemes")) or ("https",)
    scheme = "https" if "https" in schemes else schemes[0]
    return (
        shared[0] if shared else public_url(f"{scheme}://{host}{base_path}" if host else base_path)
    )


def _url_of(server: Any) -> str:
    variables = as_dict(as_dict(server).get("variables"))

    def default(found: re.Match[str]) -> str:
        return as_text(as_dict(variables.get(found[1])).get("default")) or found[0]

    return public_url(_VARIABLE.sub(default, as_text(as_dict(server).get("url"))))


def with_shared_base(tools: Sequence[Tool], spec: dict[str, Any]) -> list[Tool]:
    """Note, on each operation that is served elsewhere, the URL that `--base-url` stands for."""
    bases = Counter(str(tool.call.get("baseUrl", "")) for tool in tools)
    shared = base_url(spec) or max(bases, key=bases.__getitem__, default="")
    return [
        tool
        if tool.call.get("baseUrl", "").rstrip("/") == shared.rstrip("/")
        else replace(tool, call={**tool.call, "sharedBaseUrl": shared})
        for tool in tools
    ]


def security_of(operation: dict[str, Any], document: Document) -> list[dict[str, Any]]:
    """The alternatives. Each has the schemes that are needed together, by their names."""
    spec = document.root
    declared = as_dict(as_dict(spec.get("components")).get("securitySchemes"))
    declared = declared or as_dict(spec.get("securityDefinitions"))
    # Many specs declare a scheme and forget to apply it.
    options = operation.get("security", spec.get("security", [{name: []} for name in declared]))
    found = (
        {name: _scheme(declared.get(name), scopes, document) for name, scopes in option.items()}
        for option in map(as_dict, as_list(options))
    )
    return [option for option in found if option and all(option.values())]


def _scheme(declared: Any, scopes: Any, document: Document) -> dict[str, Any]:
    try:
        fields = document.follow(declared, "")[0]
    except UnresolvedError:
        return {}
    kind = as_text(fields.get("type"))
    if kind == "apiKey":
        return {"in": as_text(fields.get("in")), "name": as_text(fields.get("name"))}
    if kind in ("http", "basic"):
        return {"scheme": as_text(fields.get("scheme")).lower() or "basic"}
    if kind not in ("oauth2", "openIdConnect"):
        return {}
    is_swaggers = fields.get("flow") == "application"
    flow = fields if is_swaggers else as_dict(as_dict(fields.get("flows")).get("clientCredentials"))
    url = public_url(as_text(flow.get("tokenUrl")))
    return {"scheme": "bearer"} | ({"tokenUrl": url, "scopes": [*as_texts(scopes)]} if url else {})
