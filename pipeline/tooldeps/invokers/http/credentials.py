"""Putting the user's credentials where an operation's security schemes want them."""

import asyncio
import base64
import os
import re
import time
from collections.abc import Iterable, Mapping, Sequence
from typing import Any
from urllib.parse import quote, urljoin, urlsplit

import httpx

from tooldeps.catalog import Tool
from tooldeps.errors import TooldepsError, did_you_mean, missing_extra
from tooldeps.invokers.http.endpoint import Endpoint, is_header, with_query

Scheme = Mapping[str, Any]
ANY_SCHEME = ""

_OPTION = re.compile(r"(?:(.+)=)?([A-Z_][A-Z\d_]*|[a-z]+(?:_[a-z]+)+)")
_EARLY_SECONDS = 30  # a token is renewed this long before it expires
_LOOPBACK = ("127.0.0.1", "localhost", "::1")


def read_credentials(options: Iterable[str]) -> dict[str, str]:
    """From `VARIABLE` or `SCHEME=VARIABLE`, the secret of each scheme. No message quotes one."""
    secrets = {}
    for option in options:
        if not (found := _OPTION.fullmatch(option)) or not os.environ.get(found[2], "").strip():
            raise TooldepsError(
                "--credential takes the name of an environment variable that is set, "
                "as VARIABLE or SCHEME=VARIABLE."
            )
        if (found[1] or ANY_SCHEME) in secrets:
            raise TooldepsError(
                "--credential: name a different scheme in each, as SCHEME=VARIABLE."
            )
        secrets[found[1] or ANY_SCHEME] = os.environ[found[2]].strip()
    return secrets


def require_schemes(secrets: Mapping[str, str], tools: Sequence[Tool]) -> None:
    """Refuse a secret that would go nowhere, or where another secret belongs."""
    operations = [tool for tool in tools if tool.method]
    if secrets and operations and not any("security" in tool.call for tool in operations):
        raise TooldepsError(
            "--credential: the spec has no security scheme to say where it goes. "
            "Use --header, as in --header 'Authorization: Bearer ${VARIABLE}'."
        )
    options = [option for tool in tools for option in _options(tool)]
    names = sorted({name for option in options for name in option})
    # A name may be that of a scheme of other operations, so alone it is no fault.
    unused = secrets.keys() - {ANY_SCHEME, *names}
    is_lacking = any(
        not any(secrets.keys() >= option.keys() for option in each)
        for each in filter(None, map(_options, tools))
    )
    if unused and is_lacking and ANY_SCHEME not in secrets:
        given = min(unused)
        listed = did_you_mean(given, names) or f" Those in use are {', '.join(names)}."
        raise TooldepsError(f"--credential: no security scheme is named {given!r}.{listed}")
    if ANY_SCHEME in secrets and any(len(option) > 1 for option in options):
        raise TooldepsError(f"--credential: say which scheme it is for, of {', '.join(names)}.")


def wanted_by(tool: Tool) -> str:
    """What an operation accepts, for a message."""
    return ", or ".join(
        " and ".join(f"{name} ({_described(scheme)})" for name, scheme in option.items())
        for option in _options(tool)
    )


class Credentials:
    def __init__(self, secrets: Mapping[str, str], endpoint: Endpoint) -> None:
        self._secrets, self._endpoint = secrets, endpoint
        self._tokens: dict[tuple[str, ...], tuple[str, float]] = {}  # with when each expires
        self._fetched: set[str] = set()
        self._fetching = asyncio.Lock()
        for secret in secrets.values():
            endpoint.keep_secret(secret)
            endpoint.keep_secret(secret.partition(":")[2])

    def chosen(self, tool: Tool) -> list[tuple[Scheme, str]]:
        """The first of an operation's alternatives that the user has every secret for."""
        options = _options(tool)
        for option in options:
            if self._secrets.keys() >= option.keys():
                return [(scheme, self._secrets[name]) for name, scheme in option.items()]
        if (secret := self._secrets.get(ANY_SCHEME)) is None:
            # The rest of an alternative may come from a header.
            best = max(options, key=lambda each: len(each.keys() & self._secrets), default={})
            return [(best[name], self._secrets[name]) for name in best if name in self._secrets]
        singles = [scheme for option in options if len(option) == 1 for scheme in option.values()]
        fitting = sorted(singles, key=lambda scheme: _takes_pair(scheme) != (":" in secret))
        return [(scheme, secret) for scheme in fitting[:1]]

    async def add_to(self, request: httpx.Request, tool: Tool) -> None:
        """Raises ValueError where a credential cannot be had or sent."""
        for scheme, secret in self.chosen(tool):
            if scheme.get("scheme") == "digest":
                continue
            place, name = scheme.get("in", "header"), scheme.get("name", "authorization")
            value = secret if "name" in scheme else await self._authorization(scheme, secret)
            self._endpoint.keep_secret(value)
            if place == "query":
                _set_parameter(request, name, value)
                continue
            if not is_header(name, value):
                raise ValueError("its credential holds characters that a header cannot")
            if place == "cookie":
                others = request.headers.get("cookie", "").split("; ")
                kept = [each for each in others if each and not each.startswith(f"{name}=")]
                name, value = "cookie", "; ".join([*kept, f"{name}={value}"])
            request.headers[name] = value

    def digest_for(self, tool: Tool) -> httpx.DigestAuth | None:
        """It answers the server's challenge, and never sends the password."""
        pairs = (secret for each, secret in self.chosen(tool) if each.get("scheme") == "digest")
        return next((httpx.DigestAuth(*pair.partition(":")[::2]) for pair in pairs), None)

    def carry_over(self, sent: httpx.Request, redirected: httpx.Request, tool: Tool) -> None:
        """On one host, a redirect keeps the headers but not the query."""
        for scheme, _ in self.chosen(tool):
            if scheme.get("in") == "query":
                _set_parameter(redirected, scheme["name"], sent.url.params[scheme["name"]])

    def drop_token(self, rejected: httpx.Request) -> bool:
        """Whether the request had a fetched token, so that a new one may be accepted."""
        sent = rejected.headers.get("authorization", "").removeprefix("Bearer ")
        self._tokens = {key: held for key, held in self._tokens.items() if held[0] != sent}
        return bool(sent) and sent in self._fetched

    async def _authorization(self, scheme: Scheme, secret: str) -> str:
        if scheme["scheme"] == "basic":
            pair = secret if ":" in secret else f"{secret}:"  # some APIs take a key as the name
            return f"Basic {base64.b64encode(pair.encode()).decode()}"
        if "tokenUrl" in scheme and ":" in secret:
            secret = await self._token(scheme, secret)
        word = scheme["scheme"].capitalize()
        if secret.lower().startswith(f"{word.lower()} "):
            return secret
        if ":" in secret and word != "Bearer":  # it may be a password, which is not for sending
            raise ValueError(f"for the {word} scheme, give the header's whole value: '{word} ...'")
        return f"{word} {secret}"

    async def _token(self, scheme: Scheme, secret: str) -> str:
        url = urljoin(f"{self._endpoint.origin}{self._endpoint.prefix}/", scheme["tokenUrl"])
        key = (url, secret, *scheme["scopes"])
        async with self._fetching:
            if self._tokens.get(key, ("", 0.0))[1] <= time.monotonic():
                token, seconds = await _fetch_token(url, secret, scheme["scopes"])
                self._tokens[key] = (
                    token,
                    time.monotonic() + max(seconds - _EARLY_SECONDS, seconds / 2),
                )
                self._fetched.add(token)
            return self._tokens[key][0]


async def _fetch_token(url: str, secret: str, scopes: list[str]) -> tuple[str, float]:
    """OAuth's client credentials grant."""
    try:
        import httpx2
        from authlib.common.errors import AuthlibBaseError
        from authlib.integrations.httpx_client import AsyncOAuth2Client
    except ImportError:
        raise ValueError(str(missing_extra("OAuth's client credentials", "oauth"))) from None
    host = urlsplit(url).hostname
    if not url.startswith("https://") and host not in _LOOPBACK:
        raise ValueError(f"its token would come from {host} without HTTPS")
    client_id, _, client_secret = secret.partition(":")
    cause = ""
    # No spec says which of the two ways to present the secret its server takes.
    for method in ("client_secret_basic", "client_secret_post"):
        client: Any = AsyncOAuth2Client(
            client_id, client_secret, method, scope=" ".join(scopes) or None
        )
        try:
            async with client:
                token = await client.fetch_token(url, grant_type="client_credentials")
            return str(token["access_token"]), float(token.get("expires_in") or "inf")
        except (AuthlibBaseError, httpx2.HTTPError, KeyError, ValueError) as error:
            cause = cause or str(error)[:200] or type(error).__name__
    raise ValueError(f"{host} gave no token: {cause}")


def _set_parameter(request: httpx.Request, name: str, value: str) -> None:
    pair = f"{quote(name, safe='')}={quote(value, safe='')}"
    target = with_query(request.url.raw_path.decode(), pair)
    request.url = request.url.copy_with(raw_path=target.encode())


def _options(tool: Tool) -> list[Mapping[str, Scheme]]:
    return [*tool.call.get("security", ())]


def _takes_pair(scheme: Scheme) -> bool:
    return "tokenUrl" in scheme or scheme.get("scheme") in ("basic", "digest")


def _described(scheme: Scheme) -> str:
    if "name" in scheme:
        place = "query parameter" if scheme["in"] == "query" else scheme["in"]
        return f"a key in the {place} {scheme['name']}"
    if "tokenUrl" in scheme:
        return "CLIENT_ID:SECRET, or a token"
    return "USER:PASSWORD" if _takes_pair(scheme) else f"a {scheme['scheme']} token"
