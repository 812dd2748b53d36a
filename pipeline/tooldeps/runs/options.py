"""What the command line named when it started a run, so that `resume` needs only the id.

It is kept in the user's own cache and never in the journal: a saved run, which may come from
anyone, cannot name code to import or a server to start.
"""

import re
from typing import Literal

from pydantic import Field, ValidationError

from tooldeps.errors import TooldepsError
from tooldeps.invokers.http.endpoint import only_names_a_variable
from tooldeps.invokers.seam import Wiring
from tooldeps.runs.journal.entries import Runs
from tooldeps.runs.runner import DEFAULT_CONCURRENCY, DEFAULT_MAX_PAGES, DEFAULT_TIMEOUT
from tooldeps.storage.cache import JsonCache, content_key
from tooldeps.storage.records import Record
from tooldeps.support.secrets import may_hold_secret

_SECTION = "run-options"
_SERVER_NAME = re.compile(r"^mcp:([a-z][\w.-]*=)?")


class RunOptions(Record):
    format_version: Literal[1] = 1
    folder: str = "."
    sources: tuple[str, ...] = ()
    base_url: str | None = None
    headers: tuple[str, ...] = Field(default=(), repr=False)
    credentials: tuple[str, ...] = ()  # names of variables, and never their values
    graph: str | None = None
    model: str | None = None
    api_base: str | None = None
    yes: bool = False
    concurrency: int = DEFAULT_CONCURRENCY
    timeout: float = DEFAULT_TIMEOUT
    max_pages: int = DEFAULT_MAX_PAGES
    user_id: str = "default"
    account: str | None = None
    withheld: tuple[str, ...] = ()  # options that were not kept, as they may hold a key

    def with_options(self, **flags: object) -> "RunOptions":
        """Override with the options that were given."""
        given = {name: each for name, each in flags.items() if each not in (None, (), [])}
        missing = tuple(name for name in self.withheld if name not in given)
        return RunOptions.model_validate({**dict(self), **given, "withheld": missing})

    def wiring(self) -> Wiring:
        return Wiring(
            self.sources,
            (),
            self.user_id,
            self.account,
            self.base_url,
            self.headers,
            self.credentials,
        )

    def require_whole(self) -> None:
        if self.withheld:
            flags = " and ".join(_FLAGS[name] for name in self.withheld)
            raise TooldepsError(f"Give {flags} again: it may hold a key, so it was not saved.")


_FLAGS = {
    "sources": "--source",
    "api_base": "--api-base",
    "base_url": "--base-url",
    "headers": "--header",
}


def remember(runs: Runs, run_id: str, options: RunOptions | None) -> None:
    with JsonCache(_SECTION) as cache:
        cache.set(_key(runs, run_id), options and _without_keys(options).model_dump())


def recall(runs: Runs, run_id: str) -> RunOptions | None:
    with JsonCache(_SECTION) as cache:
        saved = cache.get(_key(runs, run_id))
    try:
        return RunOptions.model_validate(saved)
    except ValidationError:
        return None


def _key(runs: Runs, run_id: str) -> str:
    return content_key([str(runs.folder.resolve()), run_id])


def _without_keys(options: RunOptions) -> RunOptions:
    dropped: dict[str, object] = {}
    servers = [_SERVER_NAME.sub("", each) for each in options.sources if each.startswith("mcp:")]
    if any(map(may_hold_secret, servers)):
        dropped["sources"] = ()
    if options.api_base and may_hold_secret(options.api_base):
        dropped["api_base"] = None
    if options.base_url and may_hold_secret(options.base_url):
        dropped["base_url"] = None
    if not all(map(only_names_a_variable, options.headers)):
        dropped["headers"] = ()
    return options.model_copy(update={**dropped, "withheld": tuple(dropped)})
