"""Which MCP servers a source names: `mcp:URL`, `mcp:COMMAND`, or a client's config file."""

import os
import re
import shlex
from pathlib import Path, PurePosixPath
from typing import Any

from tooldeps.clients.mcp_connection import McpServer, split_url
from tooldeps.errors import TooldepsError
from tooldeps.sources.mcp.client_config import server_entries
from tooldeps.support.files import read_text
from tooldeps.support.loose import as_dict, as_flag, as_list, as_text, first_of
from tooldeps.support.parse import parse_documents

_URL_KEYS = ("url", "serverUrl", "httpUrl")
_CONFIG_SUFFIXES = (".json", ".jsonc", ".yaml", ".yml")
_NAMED = re.compile(r"([a-z][a-z0-9_.-]*)=(.*)", re.DOTALL)
_ASSIGNMENT = re.compile(r"([A-Z_][A-Z0-9_]*)=(.*)", re.DOTALL)
_VARIABLE = re.compile(r"\$\{(?:env:)?(?P<name>[^{}]+?)(?::-(?P<default>[^{}]*))?\}")
_LAUNCHER = re.compile(
    r"python[\d.]*|py|node|npx|npm|pnpm|yarn|bunx?|deno|tsx|uvx?|pipx|poetry|docker|podman|go"
    r"|java|dotnet|ruby|php|(ba|z)?sh|env|run|exec|dlx|tool|mcp-remote"
)
# The only launcher options that take no value; any other's value might be a secret.
_BARE_OPTION = re.compile(
    r"-[yiqumtIB]+|--(yes|rm|init|quiet|interactive|allow-.*|no-.*)|-jar|.*=.*"
)
_FILLER_WORDS = frozenset({"mcp", "server", "api", "www", "py", "js", "mjs", "ts", "jar", "exe"})


def servers_from(source: str) -> dict[str, McpServer]:
    """The servers of an `mcp:...` source or of a config file, by the name of their toolkit."""
    spec = source.removeprefix("mcp:").strip()
    if not source.startswith("mcp:") or _names_config_file(spec):
        path = Path(spec)
        return servers_in(next(iter(parse_documents(read_text(path), spec)), None), path)
    named = _NAMED.fullmatch(spec)
    name, target = named.groups() if named else ("", spec)
    if target.startswith(("http://", "https://")):
        server = _http_server(name or _name_from_url(target), target, {}, "")
    else:
        server = _command_server(name, target)
    return {server.name: server}


def servers_in(config: Any, path: Path) -> dict[str, McpServer]:
    """The enabled servers of a parsed config file."""
    entries = server_entries(config)
    if entries is None:
        raise TooldepsError(f"{path}: not an MCP config file: it has no 'mcpServers' object")
    servers = {}
    for name, entry in entries.items():
        fields = as_dict(entry)
        if not as_flag(fields.get("disabled")) and as_flag(fields.get("enabled")) is not False:
            try:
                servers[name] = _configured_server(name, fields, path.parent)
            except TooldepsError as error:
                raise TooldepsError(f"{path}: {error}") from None
    if not servers:
        raise TooldepsError(f"{path}: it names no enabled MCP server")
    return servers


def _names_config_file(spec: str) -> bool:
    """A command line may end in `.json` too, but then it has a space and is no file."""
    if "://" in spec or not spec.lower().endswith(_CONFIG_SUFFIXES):
        return False
    return " " not in spec or os.access(spec, os.F_OK)


def _configured_server(name: str, entry: dict[str, Any], folder: Path) -> McpServer:
    def expand(value: Any) -> str:
        text = str(value).lower() if isinstance(value, bool) else as_text(value)
        return _VARIABLE.sub(lambda match: _variable(match, name), text)

    def expand_all(key: str) -> dict[str, str]:
        return {each: expand(value) for each, value in as_dict(entry.get(key)).items()}

    if url := expand(first_of(entry, *_URL_KEYS)):
        transport = as_text(first_of(entry, "type", "transport"))
        return _http_server(name, url, expand_all("headers"), transport)
    command = [*(as_list(entry.get("command")) or [entry.get("command")])]
    words = tuple(map(expand, command + as_list(entry.get("args"))))
    if not words[0]:
        raise TooldepsError(f"MCP server {name!r} has neither a 'command' nor a 'url'")
    cwd = folder / expand(entry["cwd"]) if entry.get("cwd") else None
    return McpServer(name, command=words, env=expand_all("env"), cwd=cwd)


def _variable(match: re.Match[str], server: str) -> str:
    known = {"workspaceFolder": str(Path.cwd()), "userHome": str(Path.home()), **os.environ}
    value = known.get(match["name"]) or match["default"]
    if value is None and match["name"] not in known:
        raise TooldepsError(
            f"MCP server {server!r} needs the environment variable {match['name']}, "
            "which is not set"
        )
    return value or ""


def _http_server(name: str, url: str, headers: dict[str, str], transport: str) -> McpServer:
    parts = split_url(url)
    if parts.scheme not in ("http", "https") or not parts.hostname:
        raise TooldepsError(f"MCP server {name!r}: its URL is not an http:// or https:// address")
    if not all(text.isascii() and text.isprintable() for pair in headers.items() for text in pair):
        raise TooldepsError(f"MCP server {name!r}: a header holds characters that HTTP forbids")
    uses_sse = transport == "sse" if transport else parts.path.rstrip("/").endswith("/sse")
    return McpServer(name, url=url, headers=headers, uses_sse=uses_sse)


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
