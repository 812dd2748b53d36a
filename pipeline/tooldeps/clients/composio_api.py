"""Talking to Composio's API: the key, the address, retries and errors."""

import math
import os
import random
import sys
import time
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from tooldeps.errors import TooldepsError
from tooldeps.support.loose import as_dict, as_list, as_text, as_texts
from tooldeps.support.secrets import hide

if TYPE_CHECKING:
    import httpx

KEY_VARIABLE = "COMPOSIO_API_KEY"
URL_VARIABLE = "COMPOSIO_BASE_URL"

_DEFAULT_URL = "https://backend.composio.dev"
_PREFIX = "/api/v3.1"
_RETRIES = 3
_RETRIED_STATUSES = (408, 409, 429)
_LONGEST_ADVISED_WAIT = 60.0
_LONGEST_MESSAGE = 300
_MOST_DETAILS = 5


class ComposioError(TooldepsError):
    """A request failed. `status` is the HTTP status, or None if no reply came."""

    def __init__(self, message: str, status: int | None = None, wait: float | None = None) -> None:
        super().__init__(message)
        self.status = status
        self.wait = wait  # the seconds that the reply asks for


def api_key() -> str:
    """The key from the environment, or nothing."""
    return os.environ.get(KEY_VARIABLE, "").strip()


def open_client() -> "httpx.AsyncClient":
    """A client whose paths start below the API's prefix.

    It follows no redirect, since that would hand the key to another host.
    """
    import httpx

    key = api_key()
    if not key:
        raise ComposioError(f"{KEY_VARIABLE} is not set. Set it to a Composio API key")
    if not (key.isascii() and key.isprintable()):
        raise ComposioError(f"{KEY_VARIABLE} holds characters that no key has; copy it again")
    address = os.environ.get(URL_VARIABLE, "").strip().rstrip("/") or _DEFAULT_URL
    try:
        url = httpx.URL(address.removesuffix(_PREFIX).removesuffix("/api/v3") + _PREFIX)
    except httpx.InvalidURL:
        url = httpx.URL()
    if url.scheme not in ("http", "https") or not url.host or not 0 <= (url.port or 0) < 2**16:
        raise ComposioError(f"{URL_VARIABLE} is not an http:// or https:// address")
    return httpx.AsyncClient(
        base_url=url, headers={"x-api-key": key}, timeout=httpx.Timeout(60, connect=5)
    )


async def request(
    client: "httpx.AsyncClient",
    method: str,
    path: str,
    *,
    params: Mapping[str, str] | None = None,
    json: Any = None,
    retry: bool = True,
) -> dict[str, Any]:
    """Return the reply's JSON object, or raise `ComposioError`. Never `retry` a write."""
    import asyncio

    import httpx

    attempt = 0
    while True:
        is_last = not retry or attempt == _RETRIES
        advised = None
        try:
            response = await client.request(method, path, params=params, json=json)
        except httpx.RequestError as error:
            if is_last:
                cause = _redacted(str(error)) or type(error).__name__
                raise ComposioError(f"cannot reach {client.base_url.host}: {cause}") from None
        else:
            if is_last or not _should_retry(response):
                return _body(response)
            advised = advised_wait(response.headers)
        await asyncio.sleep(advised or 0.5 * 2**attempt * random.uniform(0.75, 1))
        attempt += 1


def advised_wait(
    headers: Mapping[str, str], longest: float = _LONGEST_ADVISED_WAIT
) -> float | None:
    """The seconds that the server asks a client to wait, if they are within reason."""
    from email.utils import mktime_tz, parsedate_tz

    after = headers.get("retry-after", "")
    try:
        if "retry-after-ms" in headers:
            seconds = float(headers["retry-after-ms"]) / 1000
        elif date := parsedate_tz(after):
            seconds = mktime_tz(date) - time.time()
        else:
            seconds = float(after)
    except (ValueError, OverflowError):
        return None
    return seconds if 0 < seconds <= min(longest, sys.maxsize) else None


def _should_retry(response: "httpx.Response") -> bool:
    if response.is_success:
        return False
    if (verdict := response.headers.get("x-should-retry")) in ("true", "false"):
        return bool(verdict == "true")
    return response.status_code in _RETRIED_STATUSES or response.is_server_error


def _body(response: "httpx.Response") -> dict[str, Any]:
    try:
        body = response.json()
    except (ValueError, RecursionError):
        body = None
    status = response.status_code
    if response.is_success and isinstance(body, dict):
        return body
    if response.is_success or response.is_redirect:
        raise ComposioError(
            f"the reply (HTTP {status}) is not from Composio's API; "
            f"check {URL_VARIABLE} and any proxy",
            status,
        )
    fault = as_dict(as_dict(body).get("error")) or as_dict(body)
    headline = as_text(fault.get("message") or fault.get("error")) or response.reason_phrase
    details = [as_dict(each).get("message", each) for each in as_list(fault.get("errors"))]
    parts = as_texts([headline, *details[:_MOST_DETAILS], fault.get("suggested_fix")])
    said = ". ".join(_redacted(part).rstrip(".") for part in parts)
    if request_id := as_text(fault.get("request_id")):
        said += f" (request {_redacted(request_id)})"
    advice = f". Check {KEY_VARIABLE}" if status in (401, 403) else ""
    wait = advised_wait(response.headers, math.inf)
    raise ComposioError(f"Composio answered HTTP {status}: {said}{advice}", status, wait)


def _redacted(message: str) -> str:
    """A server may quote the key that it refuses."""
    return hide(message, [api_key()])[:_LONGEST_MESSAGE]
