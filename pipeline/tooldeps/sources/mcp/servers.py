"""Which MCP servers a source names: `mcp:URL`, `mcp:COMMAND`, or a client's config file."""

import os
import re
import shlex
from pathlib import Path, PurePosixPath
from typing import Any

from tooldeps.clients.mcp_connection import McpServer, http_server, split_url
from tooldeps.errors import TooldepsError
from tooldeps.sources.mcp.client_config import is_toml, server_entries
from tooldeps.sources.mcp.configured import servers_in
from tooldeps.storage.files import read_text
from tooldeps.storage.parse import parse_documents, parse_toml

_CONFIG_SUFFIXES = (".json", ".jsonc", ".yaml", ".yml", ".toml")
_NAMED = re.compile(r"([a-z][a-z0-9_.-]*)=(.*)", re.DOTALL)
_ASSIGNMENT = re.compile(r"([A-Z_][A-Z0-9_]*)=(.*)", re.DOTALL)
_LAUNCHER = re.compile(
    r"python[\d.]*|py|node|npx|npm|pnpm|yarn|bunx?|deno|tsx|uvx?|pipx|poetry|docker|podman|go"
    r"|java|dotnet|ruby|php|(ba|z)?sh|env|run|exec|dlx|tool|mcp-remote"
)
# The only launcher options that take no value; any other's value might be a secret.
_BARE_OPTION = re.compile(
    r"-[yiqumtIB]+|--(yes|rm|init|quiet|interactive|allow-.*|no-.*)|-jar|.*=.*"
)
_FILLER_WORDS = frozenset({"mcp", "server", "api", "www", "py", "js", "mjs", "ts", "jar", "exe"})


def names_servers(source: str) -> bool:
    """Whether a source is for `servers_from`, and not a catalog."""
    if source.startswith("mcp:"):
        return True
    try:
        return Path(source).is_file() and server_entries(_read_config(source)) is not None
    except (TooldepsError, OSError):
        return False  # reading it as a catalog will say what is wrong


def servers_from(source: str, *, names_only: bool = False) -> dict[str, McpServer]:
    """The servers of an `mcp:...` source or of a config file, by the name of their toolkit."""
    spec = source.removeprefix("mcp:").strip()
    if not source.startswith("mcp:") or _names_config_file(spec):
        return servers_in(_read_config(spec), Path(spec), names_only=names_only)
    named = _NAMED.fullmatch(spec)
    name, target = named.groups() if named else ("", spec)
    if target.startswith(("http://", "https://")):
        name = name or _name_from_url(target)
        try:
            server = http_server(name, target, {})
        except TooldepsError as error:
            raise TooldepsError(f"MCP server {name!r}: {error}") from None
    else:
        server = _command_server(name, target)
    return {server.name: server}


def _read_config(file: str) -> Any:
    text = read_text(Path(file))
    values = [parse_toml(text, file)] if is_toml(text, file) else parse_documents(text, file)
    return next(iter(values), None)


def _names_config_file(spec: str) -> bool:
    """A command line may end in `.json` too, but then it has a space and is no file."""
    if "://" in spec or not spec.lower().endswith(_CONFIG_SUFFIXES):
        return False
    return " " not in spec or os.access(spec, os.F_OK)


def _command_server(name: str, line: str) -> McpServer:
    """Split a command line as a shell would, leading `NAME=value` included. No shell runs."""
    try:
        words = shlex.split(line.replace("\\", "\\\\") if os.name == "nt" else line)
    except ValueError as error:
        raise TooldepsError(f"an mcp: source is not a valid command line: {error}") from None
    env = {}
    while words and (assignment := _ASSIGNMENT.fullmatch(words[0])):
        env[assignment[1]] = assignment[2]
        del words[0]
    if not words:
        raise TooldepsError("an mcp: source needs a URL, a command or a config file after it")
    return McpServer(name or _name_from_command(words), command=tuple(words), env=env)


def _name_from_url(url: str) -> str:
    labels = (split_url(url).hostname or "").split(".")
    is_domain = len(labels) > 1 and labels[-1].isalpha()
    return (_telling_words(labels[-2]) if is_domain else "") or "mcp"


def _name_from_command(words: list[str]) -> str:
    """The program, script, package or image that the command line launches."""
    for previous, word in zip(["", *words], words, strict=False):
        *folders, program = PurePosixPath(word.replace("\\", "/")).parts or ("",)
        program = re.split("(?<=.)[@:=]", program)[0]
        is_value = previous.startswith("-") and not _BARE_OPTION.fullmatch(previous)
        is_launcher = _LAUNCHER.fullmatch(program.removesuffix(".exe"))
        if word.startswith("-") or is_value or is_launcher or _ASSIGNMENT.fullmatch(word):
            continue
        if word.startswith(("http://", "https://")):
            return _name_from_url(word)
        scope = folders[0] if word.startswith("@") and folders else ""
        return _telling_words(program) or _telling_words(scope) or "mcp"
    return "mcp"


def _telling_words(text: str) -> str:
    return "-".join(w for w in re.findall(r"[^\W_]+", text.lower()) if w not in _FILLER_WORDS)
