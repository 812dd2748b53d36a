"""`tooldeps hook`. A client waits for it on every prompt, so it imports next to nothing."""

import json
import shlex
import sys
from typing import Annotated

from typer import Option

from tooldeps.cli.common import say
from tooldeps.errors import TooldepsError
from tooldeps.gateway.entry import Client, hook_entry, own_command
from tooldeps.gateway.inbox import deliver

_CURSOR_EVENT = "beforeSubmitPrompt"
_PROMPT_EVENTS = ("UserPromptSubmit", "BeforeAgent", _CURSOR_EVENT)


def hook_command(
    text: Annotated[
        str | None, Option(metavar="WORDS", help="Vouch for these words or ids yourself.")
    ] = None,
    print_config: Annotated[
        Client | None, Option(help="Print the hook's entry for this client, and exit.")
    ] = None,
) -> None:
    """Hand the prompt in a client's hook event, on stdin, to your running gateways."""
    if print_config:
        entry = hook_entry(print_config, shlex.join([*own_command(), "hook"]))
        if entry is None:
            raise TooldepsError(f"tooldeps has no hook for {print_config}.")
        say(entry)
    elif text is not None:
        if not (taken := deliver(text)):
            raise TooldepsError("No gateway is running, or it has another TOOLDEPS_CACHE.")
        say(f"Told {taken} gateway{'s' * (taken > 1)}.")
    else:
        _pass_on(sys.stdin.buffer.read())


def _pass_on(data: bytes) -> None:
    """Never exit with 2, which blocks the prompt, nor print what could approve a call."""
    try:
        event = json.loads(data)
        name, prompt = event["hook_event_name"], event.get("prompt")
    except (ValueError, RecursionError, TypeError, KeyError):
        print(
            "error: stdin: not a hook's event, which is JSON with a hook_event_name",
            file=sys.stderr,
        )
        sys.exit(1)
    if name in _PROMPT_EVENTS and isinstance(prompt, str):
        deliver(prompt)
    if name == _CURSOR_EVENT:
        print('{"continue": true}')  # it expects an answer, which is about the prompt alone
