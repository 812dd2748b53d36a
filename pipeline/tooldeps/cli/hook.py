"""`tooldeps hook`. A client waits for it on every prompt, so it imports next to nothing."""

import json
import os
import re
import shlex
import sys
from typing import Annotated

from typer import Option

from tooldeps.cli.common import say
from tooldeps.errors import TooldepsError
from tooldeps.gateway.entry import Client, hook_entry, own_command
from tooldeps.gateway.inbox import Prompt, deliver

_CURSOR_EVENT = "beforeSubmitPrompt"
_PROMPT_EVENTS = ("UserPromptSubmit", "BeforeAgent", _CURSOR_EVENT)
_SESSION_KEYS = ("session_id", "sessionId", "conversation_id")
_OPENING_TAG = re.compile(r"(^[ \t]*)?<([A-Za-z][\w-]*)(?=[\s>])", re.MULTILINE)
_CLOSING_TAG = re.compile(r"</([\w-]+)[^<>]*>")
_PERSONS_OWN = ("pasted_content", "command-args", "user_query")
_CODEX_NOTE = (
    "Codex skips a hook until you trust it. Start `codex` once, and accept the hook when it asks."
)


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
        say(hook_entry(print_config, shlex.join([*own_command(), "hook"])))
        if print_config == "codex":
            print(_CODEX_NOTE, file=sys.stderr)
    elif text is not None:
        if not (taken := deliver(Prompt(text))):
            raise TooldepsError("No gateway is running for this user.")
        say(f"Told {taken} gateway{'s' * (taken > 1)}.")
    else:
        _pass_on(sys.stdin.buffer.read())


def _pass_on(data: bytes) -> None:
    """Never exit with 2, which blocks the prompt, nor print what could approve a call."""
    try:
        event = json.loads(data)
        name, prompt = event.get("hookEventName") or event["hook_event_name"], event.get("prompt")
    except (ValueError, RecursionError, AttributeError, KeyError):
        print(
            "error: stdin: not a hook's event, which is JSON with a hook_event_name",
            file=sys.stderr,
        )
        sys.exit(1)
    if name in _PROMPT_EVENTS and isinstance(prompt, str) and not event.get("agent_id"):
        session = next((str(event[key]) for key in _SESSION_KEYS if event.get(key)), "")
        if typed := _typed_in(prompt):
            deliver(Prompt(typed, session, os.getpid()))
    if name == _CURSOR_EVENT:
        print('{"continue": true}')  # it expects an answer, which is about the prompt alone


def _typed_in(prompt: str) -> str:
    """Clients pass reports, commands' output and notices as prompts too, each between tags."""
    # To its last closing tag, since a report may quote one.
    ends = {tag[1]: tag.end() for tag in _CLOSING_TAG.finditer(prompt)}
    typed, start = [], 0
    for tag in _OPENING_TAG.finditer(prompt):
        name, end = tag[2], ends.get(tag[2], 0)
        # A tag that never closes is only mentioned, unless it starts a block that was cut short.
        if end < tag.end() and tag[1] is not None and not name.isalnum():
            end = len(prompt)
        if start <= tag.start() < end and name not in _PERSONS_OWN:
            typed.append(prompt[start : tag.start()])
            start = end
    return " ".join([*typed, prompt[start:]]).strip()
