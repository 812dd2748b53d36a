"""What to put in a client's config."""

import json
import secrets
import shlex
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Literal

Client = Literal["claude", "cursor", "vscode", "codex", "gemini"]

HOST = "127.0.0.1"
TOKEN_VARIABLE = "TOOLDEPS_GATEWAY_TOKEN"
CLIENT_HEADER = "Tooldeps-Client"

_NAME = "tooldeps"


def own_command() -> list[str]:
    """How another program starts this very installation, whatever its PATH."""
    return [sys.executable, "-P", "-m", "tooldeps"]


def vouching_command() -> str:
    """It reaches this process's gateway from any terminal, whichever variables that has."""
    return f"HOME={shlex.quote(str(Path.home()))} {shlex.join(own_command())} hook --text"


def url_at(port: int) -> str:
    return f"http://{HOST}:{port}/mcp"


def stdio_entry(client: Client, command: Sequence[str], env: Mapping[str, str]) -> str:
    entry: dict[str, Any] = {"command": command[0], "args": list(command[1:])}
    return _written(client, entry | {"env": dict(env)} if env else entry)


def http_entry(client: Client, port: int) -> str:
    """It names the token's variable and not the token. Each entry gets a ledger of its own."""
    headers = {CLIENT_HEADER: secrets.token_hex(4)}
    if client == "codex":
        entry = {"bearer_token_env_var": TOKEN_VARIABLE, "http_headers": headers}
        return _written(client, {"url": url_at(port), **entry})
    variable = f"env:{TOKEN_VARIABLE}" if client in ("cursor", "vscode") else TOKEN_VARIABLE
    headers["Authorization"] = f"Bearer ${{{variable}}}"
    place = (
        {"httpUrl": url_at(port)} if client == "gemini" else {"type": "http", "url": url_at(port)}
    )
    return _written(client, {**place, "headers": headers})


def hook_entry(client: Client, command: str) -> str:
    run = {"type": "command", "command": command}
    hooks = {
        "claude": {"hooks": {"UserPromptSubmit": [{"hooks": [run]}]}},
        "codex": {"hooks": {"UserPromptSubmit": [{"hooks": [run]}]}},
        "vscode": {"hooks": {"UserPromptSubmit": [run]}},
        "gemini": {"hooks": {"BeforeAgent": [{"hooks": [run]}]}},
        "cursor": {"version": 1, "hooks": {"beforeSubmitPrompt": [{"command": command}]}},
    }
    return json.dumps(hooks[client], indent=2)


def _written(client: Client, entry: Mapping[str, Any]) -> str:
    if client == "codex":
        # Otherwise a run of one turn starts before the tools are listed.
        lines = (f"{key} = {_toml(value)}" for key, value in {**entry, "required": True}.items())
        return "\n".join([f"[mcp_servers.{_NAME}]", *lines])
    return json.dumps({"servers" if client == "vscode" else "mcpServers": {_NAME: entry}}, indent=2)


def _toml(value: Any) -> str:
    if isinstance(value, dict):
        return "{ " + ", ".join(f"{_toml(k)} = {_toml(v)}" for k, v in value.items()) + " }"
    return json.dumps(value, ensure_ascii=False)
