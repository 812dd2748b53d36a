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
from tooldeps.support.secrets import names_a_secret

VARIABLE = re.compile(r"\{([^{}/]+)\}")


def servers_of(spec: dict[str, Any], *owners: dict[str, Any]) -> tuple[str, ...]:
    """`owners` are an operation and its path item, whose servers come before the spec's."""
    for owner in (*owners, spec):
        if listed := as_list(owner.get("servers")):
            return tuple(map(_template_of, listed))
    host, base_path = as_text(spec.get("host")), as_text(spec.get("basePath"))
    schemes = as_texts(spec.get("schemes")) or ("https",)
    scheme = "https" if "https" in schemes else schemes[0]
    return (public_url(f"{scheme}://{host}{base_path}" if host else base_path),)


def with_defaults(template: str) -> str:
    return re.sub(r"\{[^{}=]+=([^{}]+)\}", r"\1", template)


def _template_of(server: Any) -> str:
    """Its URL, with `{name=default}` for each variable that lies within the host or a segment."""
    url, variables = as_text(as_dict(server).get("url")), as_dict(as_dict(server).get("variables"))

    def written(found: re.Match[str]) -> str:
        if not (default := as_text(as_dict(variables.get(found[1])).get("default"))):
            return found[0]
        is_within = found.start() > url.find("//") and re.fullmatch(r"[\w.~-]+", default)
        return f"{{{found[1]}={default}}}" if is_within else default

    return public_url(VARIABLE.sub(written, url))


def with_servers(
    served: Sequence[tuple[Tool, tuple[str, ...]]], spec: dict[str, Any]
) -> list[Tool]:
    """Note on each operation where it is served, and what `--base-url` stands for if not that."""
    shared = servers_of(spec)
    if not any(shared) and served:
        [(shared, _)] = Counter(own for _, own in served).most_common(1)
    tools = []
    for tool, own in served:
        facts: dict[str, Any] = {}
        if usual := shared[0] if shared[0] in own else own[0]:
            facts["baseUrl"] = with_defaults(usual)
        if {url.rstrip("/") for url in shared} - {url.rstrip("/") for url in own}:
            facts |= {"servers": [*own], "sharedServers": [*shared]}
        tools.append(replace(tool, call={**tool.call, **facts}))
    return tools


def security_of(operation: dict[str, Any], document: Document) -> list[dict[str, Any]] | None:
    """The alternatives. Each has the schemes that are needed together, by their names.

    It is None where the whole spec has no scheme.
    """
    spec = document.root
    declared = as_dict(as_dict(spec.get("components")).get("securitySchemes"))
    declared = declared or as_dict(spec.get("securityDefinitions"))
    # Many specs declare a scheme and forget to apply it.
    options = operation.get("security", spec.get("security", [{name: []} for name in declared]))
    found = (
        {name: _scheme(declared.get(name), scopes, document) for name, scopes in option.items()}
        for option in map(as_dict, as_list(options))
    )
    return [option for option in found if option and all(option.values())] if declared else None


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
    written = as_text(flow.get("tokenUrl"))
    # Its query may choose a tenant or a policy.
    pairs = written.partition("#")[0].partition("?")[2].split("&")
    query = "&".join(each for each in pairs if not names_a_secret(each.partition("=")[0]))
    url = f"{public_url(written)}?{query}".removesuffix("?")
    return {"scheme": "bearer"} | ({"tokenUrl": url, "scopes": [*as_texts(scopes)]} if url else {})
