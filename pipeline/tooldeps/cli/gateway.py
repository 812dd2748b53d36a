"""`tooldeps gateway`."""

import gc
import os
import sys
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Argument, Option

from tooldeps.cli.common import BaseUrlOption, CredentialOption, HeaderOption, printable, say
from tooldeps.cli.logged import show_logged_warnings
from tooldeps.cli.query import ModelOption
from tooldeps.cli.run import AccountOption, UserOption
from tooldeps.errors import missing_extra
from tooldeps.gateway import entry
from tooldeps.sources.table import SOURCES_HELP

if TYPE_CHECKING:
    from tooldeps.gateway.settings import Settings

_PASSED_ON = ("TOOLDEPS_CACHE", "TOOLDEPS_CONFIG")


def gateway_command(
    sources: Annotated[
        list[str] | None,
        Argument(
            metavar="SOURCE",
            help=f"A client's MCP config, or {SOURCES_HELP.replace(' - for stdin,', '')}. "
            "Default: the config's.",
        ),
    ] = None,
    mode: Annotated[
        Literal["auto", "all", "search"],
        Option(help="List every tool, or four that search and call them. auto goes by size."),
    ] = "auto",
    tools: Annotated[
        Path | None,
        Option(metavar="FILE", help="Offer only these: one name a line. Default: the config's."),
    ] = None,
    rules: Annotated[
        list[Path] | None,
        Option(metavar="PATH", help="A rules file or folder of your own. Repeatable."),
    ] = None,
    watch_only: Annotated[
        bool, Option("--watch-only", help="Block nothing, and log what would be blocked.")
    ] = False,
    log: Annotated[
        Path | None, Option(metavar="FILE", help="Where verdicts go. Default: stderr.")
    ] = None,
    log_all: Annotated[
        bool, Option("--log-all", help="Log every call, and not only those that were doubted.")
    ] = False,
    record: Annotated[
        Path | None,
        Option(metavar="FILE", help="Add what calls show to this observed.json, and use it."),
    ] = None,
    http: Annotated[
        int | None,
        Option(
            metavar="PORT",
            min=0,
            max=65535,
            help=f"Serve on loopback, not stdio. It needs ${entry.TOKEN_VARIABLE}.",
        ),
    ] = None,
    wait: Annotated[
        float, Option(metavar="SECONDS", min=0, help="How long a listing waits for a slow server.")
    ] = 5,
    base_url: BaseUrlOption = None,
    header: HeaderOption = None,
    credential: CredentialOption = None,
    user_id: UserOption = None,
    account: AccountOption = None,
    model: ModelOption = None,
    directory: Annotated[
        Path | None,
        Option(metavar="DIR", exists=True, file_okay=False, help="Change to this folder first."),
    ] = None,
    print_config: Annotated[
        entry.Client | None, Option(help="Print this command as an entry for a client, and exit.")
    ] = None,
) -> None:
    """Serve the sources' tools to an MCP client, with every call checked by the guard."""
    if find_spec("mcp") is None:
        raise missing_extra("tooldeps gateway", "mcp")
    from tooldeps.builder.pipeline import BuildOptions
    from tooldeps.config import load_config
    from tooldeps.gateway.settings import Settings
    from tooldeps.invokers.seam import Wiring

    if directory:
        os.chdir(directory)
    config = load_config()
    settings = Settings(
        wiring=Wiring(
            sources or config.sources,
            (),
            user_id or "default",
            account,
            base_url,
            header or (),
            credential or (),
        ),
        # Saved answers are replayed, but starting a gateway asks no model.
        build=replace(
            BuildOptions.from_config(config),
            rules=[*config.rules, *(rules or ())],
            observed=list(dict.fromkeys(p.resolve() for p in (*config.observed, record) if p)),
            model=None,
            save_answers=False,
            fork=False,
        ),
        mode=mode,
        allowlist=tools or config.tools,
        watch_only=watch_only,
        log=log,
        log_all=log_all,
        over_http=http is not None,
        record=record,
        wait=wait,
        search_model=model,
    )
    if print_config is None:
        _serve(settings, http)
    elif http is not None:
        say(entry.http_entry(print_config, http))
    else:
        from tooldeps.gateway.sources import read_gateway_sources

        read_gateway_sources(settings)  # a fault is easier to see here than in a client's log
        env = {name: os.environ[name] for name in _PASSED_ON if name in os.environ}
        words = _without_options(sys.argv[1:], ("--print-config", "--directory"))
        command = [*entry.own_command(), *words, "--directory", str(Path.cwd())]
        say(entry.stdio_entry(print_config, command, env))


def _without_options(words: list[str], options: tuple[str, ...]) -> list[str]:
    pairs = zip(["", *words], words, strict=False)
    return [w for before, w in pairs if before not in options and w.split("=")[0] not in options]


def _serve(settings: "Settings", port: int | None) -> None:
    from tooldeps.gateway.lifetime import run_on_http, run_on_stdio

    gc.set_threshold(10_000)  # unlike the other commands, this one lives long
    show_logged_warnings()
    if port is None:
        run_on_stdio(settings)
    else:
        run_on_http(settings, port, lambda url: print(f"Serving {printable(url)}", flush=True))
