"""Turning an HTTP response into an outcome."""

import base64
import json
import math
import re
from contextlib import suppress
from typing import Any
from urllib.parse import urlsplit

import httpx

from tooldeps.catalog import Tool
from tooldeps.clients.composio_api import advised_wait
from tooldeps.invokers.http.credentials import wanted_by
from tooldeps.invokers.http.endpoint import Endpoint
from tooldeps.invokers.http.sequences import is_sequence, read_sequence
from tooldeps.invokers.seam import HTTP_OBSTACLES, Obstacle, Outcome
from tooldeps.invokers.wrappers import MAX_RESULT_BYTES
from tooldeps.results.page_marks import is_page_header, next_link_in
from tooldeps.results.unwrap import reason_in
from tooldeps.results.values import parsed
from tooldeps.support.secrets import hide_in

_LONGEST_REASON = 500
_TEXT = re.compile(r"^text/|json|[/+]xml\b|yaml|javascript|urlencoded")
_TELLING = ("location", "content-location", "operation-location", "etag")
_XML_CHARSET = re.compile(rb"""<\?xml[^>]* encoding=["']([\w-]+)""")
_SURROGATE = re.compile(r"\\u[dD][89a-fA-F]")


async def outcome_of(response: httpx.Response, tool: Tool, endpoint: Endpoint) -> Outcome:
    status = response.status_code
    facts: dict[str, Any] = {
        "http_status": status,
        "retry_after": advised_wait(response.headers, math.inf),
        "headers": telling_headers(response, endpoint),
    }
    try:
        value, lost = hide_in(await _value(response, endpoint), endpoint.secrets), ""
    except (httpx.RequestError, ValueError, RecursionError) as error:
        # The status stands: to report a write as failed would invite a repeat.
        value, lost = None, f"its result could not be read: {str(error) or type(error).__name__}"
    if response.is_success and lost and tool.method == "GET":
        return Outcome(status="error", message=lost, **facts)
    if response.is_success:
        page = hide_in(_next_page(response, value, endpoint), endpoint.secrets)
        headers = {name: text for name, text in response.headers.items() if is_page_header(name)}
        facts["page_headers"] = hide_in(headers, endpoint.secrets)
        return Outcome(result=value, message=lost, next_page=page, **facts)
    said = f"HTTP {status} {response.reason_phrase}".strip()
    said = ": ".join(filter(None, [said, _said_in(value)]))
    return Outcome(
        status="failed" if response.is_client_error and status not in (408, 429) else "error",
        message=said + _advice(response, tool, endpoint, facts["retry_after"]),
        # A proxy answers 503 for a server that failed after it had done the work.
        uncertain=status in (302, 303) or response.is_server_error,
        obstacle=_obstacle(response),
        **facts,
    )


def telling_headers(response: httpx.Response, endpoint: Endpoint) -> dict[str, str]:
    found = (name for name in _TELLING if name in response.headers)
    return {name: hide_in(response.headers[name], endpoint.secrets) for name in found}


def _obstacle(response: httpx.Response) -> Obstacle | None:
    """A 403 is about one record or operation, unless it comes with the marks of a spent quota."""
    headers = response.headers
    is_spent = "retry-after" in headers or headers.get("x-ratelimit-remaining") == "0"
    if response.status_code == 403 and is_spent:
        return "rate_limit"
    return HTTP_OBSTACLES.get(response.status_code)


async def _value(response: httpx.Response, endpoint: Endpoint) -> Any:
    data = bytearray()
    async for chunk in response.aiter_bytes():
        data += chunk
        if len(data) > MAX_RESULT_BYTES:
            raise ValueError(f"it is larger than {MAX_RESULT_BYTES // 2**20} MiB")
    if not data:
        return None
    declared = response.headers.get("content-type", "").lower()
    kind = declared.partition(";")[0]
    if not kind or _TEXT.search(kind):
        if (text := _decoded(data, kind, response.charset_encoding)) is not None:
            return _read(text, kind)
        if not response.is_success:  # only its gist is told
            return _read(data.decode(errors="replace"), kind)
        # Text in an unknown encoding may echo a secret too. Latin-1 keeps every other byte.
        data = hide_in(data.decode("latin-1"), endpoint.secrets).encode("latin-1")
    return {"contentType": declared, "base64": base64.b64encode(data).decode()}


def _decoded(data: bytearray, kind: str, charset: str | None) -> str | None:
    """By an encoding that the response states, or as UTF-8. None if it is no such text."""
    if not charset and (prolog := _XML_CHARSET.match(data)):
        charset = prolog[1].decode()
    is_json = "json" in kind  # which is Unicode, whatever charset is named
    has_mark = data.startswith((b"\xef\xbb\xbf", b"\xff\xfe", b"\xfe\xff"))
    own = json.detect_encoding(data) if is_json or has_mark else ""
    for encoding in filter(None, (own, charset, "utf-8")):
        with suppress(LookupError, ValueError):
            if "\0" not in (text := data.decode(encoding)):
                return text
    return None


def _read(text: str, kind: str) -> Any:
    try:
        if is_sequence(kind):
            value = read_sequence(text, kind)
        else:
            value = json.loads(text) if "json" in kind else parsed(text)
    except ValueError:
        return text
    if _SURROGATE.search(text):  # half an emoji, left by a cut, can be neither stored nor sent
        halves = json.dumps(value, ensure_ascii=False).encode("utf-16", "surrogatepass")
        return json.loads(halves.decode("utf-16", "replace"))
    return value


def _said_in(value: Any) -> str:
    text = value if isinstance(value, str) else reason_in(value, in_full=True) if value else ""
    if text.lstrip().startswith("<"):  # of an error page, only the title tells
        title = re.search(r"<(?:title|message)>([^<]*)", text, re.IGNORECASE)
        text = title[1] if title else ""
    return " ".join(text.split())[:_LONGEST_REASON].rstrip(".")


def _advice(response: httpx.Response, tool: Tool, endpoint: Endpoint, wait: float | None) -> str:
    status = response.status_code
    if wait is not None:
        return f". The server asks for a wait of {math.ceil(wait)} s"
    if _obstacle(response) == "rate_limit":
        return ". The server asks for fewer calls; try again later"
    if status in (401, 403) and (wanted := wanted_by(tool)):
        return f". It takes {wanted}: name the variable that holds it with --credential"
    if status in (401, 403):
        return (
            ". Check the credentials in --header"
            if endpoint.secrets
            else ". Give credentials with --header 'Authorization: ...'"
        )
    if response.has_redirect_location:
        place = linked_url(response, response.headers["location"])
        if place is not None and not endpoint.serves(place):
            return f". It leads to {place.scheme}://{place.netloc.decode()}, which is not called"
        where = f" to {endpoint.target_of(place)}" if place else ""
        return f". The redirect{where} was not followed"
    stated = urlsplit(str(tool.call.get("baseUrl", ""))).path.rstrip("/")
    if status == 404 and stated and not endpoint.prefix:
        return f". The spec's own base URL ends in {stated}; --base-url may need that too"
    return ""


def linked_url(response: httpx.Response, reference: str) -> httpx.URL | None:
    try:
        return response.url.join(reference)
    except (httpx.InvalidURL, ValueError):
        return None


def _next_page(response: httpx.Response, value: Any, endpoint: Endpoint) -> str:
    """A path and query on this host, or else another host's bare address, which is refused."""
    offered = (k for k in response.links.values() if k.get("results") != "false")  # else empty
    links = [k["url"] for k in offered if "next" in k.get("rel", "").split()]
    headers = {name: text for name, text in response.headers.items() if is_page_header(name)}
    reference = links[0] if links else next_link_in(headers) or next_link_in(value)
    url = linked_url(response, reference) if reference else None
    if url is None:
        return ""
    # Behind a proxy, a server often links to itself under another name.
    if endpoint.serves(url) or url.path == response.url.path:
        return endpoint.target_of(url)
    return f"{url.scheme}://{url.netloc.decode()}"
