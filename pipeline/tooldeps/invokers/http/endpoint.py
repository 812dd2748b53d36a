"""Where an API is served, and the credentials that go there and nowhere else."""

import base64
import os
import re
from collections.abc import Iterable, Mapping

import httpx

from tooldeps.errors import TooldepsError
from tooldeps.results.values import is_distinctive
from tooldeps.support.secrets import echoes_of, names_a_secret

_NAME = r"[\w!#$%&'*+.^`|~-]+"
_VARIABLE = re.compile(r"\$\{(\w+)\}|(?<!\S)\$([A-Z_][A-Z\d_]*)$")
_ONLY_A_VARIABLE = re.compile(
    rf"{_NAME}:\s*((?i:bearer|basic|token|bot|apikey|key)\s+)?({_VARIABLE.pattern})"
)
# Results quote a tenant's id or a version for good reasons, and later calls need them whole.
_PUBLIC_HEADER = re.compile(r"(\bid|version|agent|type)$|^accept", re.IGNORECASE)


class _FromEnvironment(str):
    """A header's value that the user took care not to write out."""


def is_header(name: str, value: str) -> bool:
    return bool(re.fullmatch(_NAME, name, re.ASCII)) and value.isascii() and value.isprintable()


def read_headers(lines: Iterable[str]) -> dict[str, str]:
    """Read `Name: value` lines, with `${VARIABLE}` filled in. No message quotes a value."""
    headers: dict[str, str] = {}
    for line in lines:
        name, colon, written = (part.strip() for part in line.partition(":"))
        if not colon or not is_header(name, ""):
            raise TooldepsError("--header: write it as 'Name: value'.")
        value, variables = _VARIABLE.subn(_variable, written)
        headers[name] = _FromEnvironment(value) if variables else value
    return headers


def _variable(match: re.Match[str]) -> str:
    name = match[1] or match[2]
    if not (value := os.environ.get(name, "").strip()):
        raise TooldepsError(f"--header needs the environment variable {name}, which is not set.")
    return value


def only_names_a_variable(line: str) -> bool:
    """Whether a header line can be saved, since its value stays in the environment."""
    return bool(_ONLY_A_VARIABLE.fullmatch(line.strip()))


class Endpoint:
    def __init__(self, base_url: str, headers: Mapping[str, str]) -> None:
        try:
            url = httpx.URL(base_url.strip())
        except httpx.InvalidURL:
            url = httpx.URL()
        if url.scheme not in ("http", "https") or not url.host or not 0 <= (url.port or 0) < 2**16:
            raise TooldepsError("The base URL is not an http:// or https:// address.")
        if url.userinfo:
            login = base64.b64encode(f"{url.username}:{url.password}".encode()).decode()
            headers = {"Authorization": f"Basic {login}", **headers}
        if not all(is_header(name, value.strip()) for name, value in headers.items()):
            raise TooldepsError("A header holds characters that HTTP forbids; copy it again.")
        self.origin = httpx.URL(scheme=url.scheme, netloc=url.netloc)
        self.host = url.netloc.decode()
        self.prefix = url.raw_path.decode().partition("?")[0].rstrip("/")
        self.headers = {name.lower(): value.strip() for name, value in headers.items()}
        self.query = url.query.decode()  # as it was written: some servers sign that
        self.secrets: set[str] = set()
        for name, value in [*headers.items(), *url.params.multi_items()]:
            if _is_secret(name, value):
                self.keep_secret(value.strip())

    def keep_secret(self, value: str) -> None:
        self.secrets |= echoes_of(value)

    def serves(self, url: httpx.URL) -> bool:
        return (url.scheme, url.netloc) == (self.origin.scheme, self.origin.netloc)

    def url_of(self, target: str) -> httpx.URL:
        """The address of a path and query. Whatever they hold, the host stays this one."""
        return self.origin.copy_with(raw_path=with_query(target, self.query).encode())

    def target_of(self, url: httpx.URL) -> str:
        """A path and query that may be stored: without the base URL's parameters, or any key."""
        path, _, query = url.raw_path.decode().partition("?")
        own = _names_in(self.query)
        pairs = (each.partition("=") for each in query.split("&"))
        kept = ["".join(p) for p in pairs if p[0] not in own and p[2] not in self.secrets - {""}]
        return f"{path}?{'&'.join(kept)}".removesuffix("?")


def with_query(target: str, added: str) -> str:
    """`added` replaces parameters of its names. The rest keep their spelling."""
    path, _, query = target.partition("?")
    kept = [each for each in query.split("&") if each.partition("=")[0] not in _names_in(added)]
    return f"{path}?{'&'.join(filter(None, [*kept, added]))}".removesuffix("?") if added else target


def _names_in(query: str) -> set[str]:
    return {each.partition("=")[0] for each in query.split("&") if each}


def _is_secret(name: str, value: str) -> bool:
    if names_a_secret(name) or name.lower() == "cookie":
        return True
    is_private = isinstance(value, _FromEnvironment) or any(map(is_distinctive, value.split()))
    return is_private and not _PUBLIC_HEADER.search(name)
