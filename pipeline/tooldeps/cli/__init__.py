"""The `tooldeps` command. Each module here holds one group of commands."""

import atexit
import gc
import importlib
import sys

import typer

from tooldeps.cli.common import printable
from tooldeps.errors import TooldepsError

# Command name -> module, in the order of `--help`. Each has a function named `<name>_command`.
_COMMANDS = {
    "fetch": "fetch",
    "login": "login",
    "build": "build",
    "update": "update",
    "observe": "observe",
    "validate": "evaluate",
    "eval": "evaluate",
    "why": "why",
    "needs": "query",
    "search": "query",
    "expand": "query",
    "check": "check",
    "serve": "serve",
    "gateway": "gateway",
    "hook": "hook",
    "export": "export",
    "diff": "review",
    "lint": "review",
    "explore": "explore",
    "schema": "schema",
    "plan": "plan",
    "run": "run",
    "resume": "run",
    "runs": "run",
}
_INTERRUPTED = 130


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"tooldeps {version('tooldeps')}")
        sys.exit(0)


def make_app(command: str | None = None) -> typer.Typer:
    """Register only the command that was asked for, so that start-up stays short."""

    def root(
        version: bool = typer.Option(
            False, "--version", callback=_print_version, is_eager=True, help="Print the version."
        ),
    ) -> None:
        """Work out which tool must run before which, and put that to use."""

    app = typer.Typer(
        add_completion=False,
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
    )
    app.callback()(root)
    for name in [command] if command is not None and command in _COMMANDS else _COMMANDS:
        module = importlib.import_module(f"{__name__}.{_COMMANDS[name]}")
        handler = getattr(module, f"{name}_command")
        if isinstance(handler, typer.Typer):
            app.add_typer(handler, name=name)
        else:
            app.command(name)(handler)
    return app


def _dispatch(words: list[str]) -> None:
    if words == ["hook"]:  # every prompt waits for it, and parsing options would triple its time
        from tooldeps.cli.hook import hook_command

        hook_command()
    else:
        make_app(words[0] if words else None)(prog_name="tooldeps")


def main() -> None:
    # What a command loads lives until it exits, so searching it for garbage only costs time.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    for stream in (sys.stdout, sys.stderr):
        # Tool names may hold characters that the terminal's encoding lacks.
        if reconfigure := getattr(stream, "reconfigure", None):
            reconfigure(errors="backslashreplace")
    try:
        try:
            _dispatch(sys.argv[1:])
        finally:
            if sys.stdout:
                sys.stdout.flush()  # here, a failure can still be reported
    except OSError as error:
        sys.stdout = None  # Python would try again to flush it, and print that failure too
        if not isinstance(error, BrokenPipeError):
            place = f"{error.filename}: " if error.filename else ""
            print(f"error: {printable(f'{place}{error.strerror or error}')}", file=sys.stderr)
        sys.exit(2)
    except TooldepsError as error:
        print(f"error: {printable(str(error))}", file=sys.stderr)
        sys.exit(2)
    except (KeyboardInterrupt, SystemExit) as stop:
        # Typer turns Ctrl+C inside a command into a silent exit.
        if isinstance(stop, SystemExit) and stop.code != _INTERRUPTED:
            raise
        print("error: interrupted; no file was left half-written", file=sys.stderr)
        sys.exit(_INTERRUPTED)
