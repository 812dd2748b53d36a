"""The base path of an operation that has servers of its own, given the user's base URL."""

import re
from itertools import takewhile
from urllib.parse import SplitResult, quote, unquote, urlsplit

from tooldeps.catalog import Tool
from tooldeps.invokers.http.endpoint import Endpoint
from tooldeps.sources.openapi.servers import VARIABLE, with_defaults


def base_path(tool: Tool, endpoint: Endpoint) -> str:
    """Raises ValueError unless the base URL shows which of the spec's servers it stands for."""
    call, given = tool.call, unquote(endpoint.prefix)
    if "sharedBaseUrl" in call:  # an earlier release saved one server of each kind
        call = {"servers": [call.get("baseUrl", "")], "sharedServers": [call["sharedBaseUrl"]]}
    if "servers" not in call:
        return endpoint.prefix
    own, shared = (
        [urlsplit(url.rstrip("/")) for url in call[key]] for key in ("servers", "sharedServers")
    )
    # Each that fits, after the path that a proxy puts in front of it.
    ends = [given[n:] for n in range(len(given) + 1) if given[n : n + 1] in ("/", "")]
    fits = [(end, each) for end in ends for each in shared if _values(each.path, end) is not None]
    is_exact = any(end == given for end, _ in fits)
    if not is_exact and any(_values(each.path, given) is not None for each in own):
        return endpoint.prefix
    if fits:
        end, server = max(fits, key=lambda f: _values(f[1].netloc, endpoint.host) is not None)
        if (path := _beside(server, end, own, endpoint.host)) is not None:
            return quote(given.removesuffix(end) + path, safe="/%:@")
    place = with_defaults(own[0].geturl()) or "/"
    raise ValueError(f"its spec serves it at {place}; give that as --base-url")


def _beside(server: SplitResult, path: str, own: list[SplitResult], host: str) -> str | None:
    """The path of the operation's server that goes with a shared one, with the same variables."""
    values = (_values(server.netloc, host) or {}) | (_values(server.path, path) or {})

    def filled(template: str) -> str:
        return VARIABLE.sub(lambda found: values.get(found[0], found[0]), template)

    def likeness(other: SplitResult) -> tuple[bool, int]:
        pairs = zip(other.path.split("/"), server.path.split("/"), strict=False)
        return other.path == server.path, len([*takewhile(lambda p: p[0] == p[1], pairs)])

    hosts = ("", host, with_defaults(filled(server.netloc)))
    near = [each for each in own if with_defaults(filled(each.netloc)) in hosts]
    if not near:
        return None
    chosen = filled(max(near, key=likeness).path)
    # Once the user has chosen a tenant, another variable's default may be another tenant.
    if all(with_defaults(variable) == value for variable, value in values.items()):
        chosen = with_defaults(chosen)
    return None if VARIABLE.search(chosen) else chosen


def _values(template: str, text: str) -> dict[str, str] | None:
    """What each variable must be for a template to spell the text, if it can."""
    parts = VARIABLE.split(template)
    found = re.fullmatch("([^/]+)".join(map(re.escape, parts[::2])), text)
    return found and {f"{{{name}}}": found[n] for n, name in enumerate(parts[1::2], 1)}
