"""The servers of a client's config, as VS Code, Cursor, Claude Code and Codex would start them."""

import dataclasses
import io
import os
import re
from collections.abc import Collection
from pathlib import Path
from typing import Any

from tooldeps.clients.mcp_connection import McpServer, http_server
from tooldeps.errors import TooldepsError, missing_extra
from tooldeps.sources.mcp.client_config import server_entries, vs_code_section
from tooldeps.sources.mcp.switches import switched_off
from tooldeps.storage.files import read_text
from tooldeps.support.loose import as_dict, as_flag, as_list, as_text, as_texts, first_of

_VARIABLE = re.compile(r"\$\{(?:env:)?(?P<name>[^{}]+?)(?::-(?P<default>[^{}]*))?\}")
# Gemini CLI also takes `$NAME`, and on Windows `%NAME%`. It leaves one that is unset as it is.
_BARE_VARIABLE = re.compile(r"\$([A-Za-z_]\w*)" + r"|%(\w+)%" * (os.name == "nt"))
_ONLY_A_BARE_VARIABLE = re.compile(r"(\w+ )?\$[A-Z_][A-Z\d_]*")
_GEMINI_KEYS = ("httpUrl", "trust", "includeTools", "excludeTools")
_GATEWAY = re.compile(r"\btooldeps(\.exe|[\[@=]\S*)? gateway\b")
_CLIENT_FOLDERS = (".vscode", ".cursor", ".codex", ".gemini")
_NOT_HONOURED = {
    "sandboxEnabled": "it runs without the sandbox that 'sandboxEnabled' asks for",
    "headersHelper": "its 'headersHelper' is not run",
}


def servers_in(config: Any, path: Path, *, names_only: bool = False) -> dict[str, McpServer]:
    """The enabled servers of a parsed config file, less any `tooldeps gateway`.

    With `names_only` they cannot be reached, and so need no variable or env file.
    """
    entries = server_entries(config)
    if entries is None:
        raise TooldepsError(
            f"{path}: not an MCP config file: it has no 'mcpServers', 'servers' or, "
            "in Codex's TOML, 'mcp_servers'"
        )
    file = _ConfigFile(config, path)
    servers, refused = {}, switched_off(entries, path)
    for name, entry in entries.items():
        fields = as_dict(entry)
        is_off = as_flag(fields.get("disabled")) or as_flag(fields.get("enabled")) is False
        if not is_off and name not in refused and not _is_gateway(fields):
            try:
                server = McpServer(name) if names_only else file.server(name, fields)
            except TooldepsError as error:
                raise TooldepsError(f"{path}: MCP server {name!r}: {error}") from None
            servers[name] = _with_options(server, fields)
    if not servers:
        where = f" in 'mcpServers' for the folder {Path.cwd()}" if "projects" in config else ""
        raise TooldepsError(f"{path}: it names no enabled MCP server{where}")
    return servers


def _with_options(server: McpServer, entry: dict[str, Any]) -> McpServer:
    only = first_of(entry, "enabled_tools", "includeTools", "tools")
    left_out = first_of(entry, "disabled_tools", "excludeTools", "disabledTools")
    wait = entry.get("startup_timeout_sec")
    return dataclasses.replace(
        server,
        only_tools=as_texts(only) if isinstance(only, list) else ("*",),
        hidden_tools=as_texts(left_out),
        timeout=max(server.timeout, wait if isinstance(wait, int | float) else 0),
        caveats=tuple(text for key, text in _NOT_HONOURED.items() if entry.get(key)),
    )


def _is_gateway(entry: dict[str, Any]) -> bool:
    """Its tools are those of other servers, and it may front this very file."""
    line = " ".join(map(as_text, [*as_texts(entry.get("command")), *as_list(entry.get("args"))]))
    return bool(_GATEWAY.search(line))


def _has_bare_variable(entry: dict[str, Any]) -> bool:
    """Nobody means `$KEY` or `Bearer $KEY` literally. Among the arguments, it may be a shell's."""
    values = (value for key in ("env", "headers") for value in as_dict(entry.get(key)).values())
    return any(_ONLY_A_BARE_VARIABLE.fullmatch(as_text(value)) for value in values)


class _ConfigFile:
    """What the entries of one file share: where its paths start, and its variables."""

    def __init__(self, config: dict[str, Any], path: Path) -> None:
        self._project = _project_of(path)
        self._base = self._project or path.parent
        self._has_variables = "mcp_servers" not in config  # Codex takes its text literally
        entries = [*map(as_dict, as_dict(config.get("mcpServers")).values())]
        is_copy = self._project is None and path.parent.name not in _CLIENT_FOLDERS
        self._is_geminis = (
            path.parent.name == ".gemini"
            or {"mcp", "mcpServers"} <= config.keys()
            or any(key in entry for entry in entries for key in _GEMINI_KEYS)
            or (is_copy and any(map(_has_bare_variable, entries)))
        )
        inputs = map(as_dict, as_list(vs_code_section(config).get("inputs")))
        self._defaults = {as_text(each.get("id")): each.get("default") for each in inputs}
        workspace = self._project or Path.cwd()
        self._known = {
            **dict.fromkeys(("workspaceFolder", "workspaceRoot", "cwd"), str(workspace)),
            **dict.fromkeys(("CLAUDE_PROJECT_DIR", "CLAUDE_PLUGIN_ROOT"), str(workspace)),
            **dict.fromkeys(("pathSeparator", "/"), os.sep),
            "workspaceFolderBasename": workspace.name,
            "userHome": str(Path.home()),
            **os.environ,
        }

    def server(self, name: str, entry: dict[str, Any]) -> McpServer:
        if url := self._text(first_of(entry, "url", "serverUrl", "httpUrl")):
            transport = as_text(first_of(entry, "type", "transport"))
            return http_server(name, url, self._headers(entry), transport)
        return self._command_server(name, entry)

    def _command_server(self, name: str, entry: dict[str, Any]) -> McpServer:
        env = self._environment(entry)
        command = as_list(entry.get("command")) or [entry.get("command")]
        words = [_at_home(self._text(word, env)) for word in command + as_list(entry.get("args"))]
        if not words[0]:
            raise TooldepsError("it has neither a 'command' nor a 'url'")
        cwd = self._path(entry["cwd"]) if entry.get("cwd") else self._project
        return McpServer(name, command=tuple(words), env=env, cwd=cwd)

    def _environment(self, entry: dict[str, Any]) -> dict[str, str]:
        listed = as_list(entry.get("env_vars"))
        passed_on = (as_text(as_dict(each).get("name", each)) for each in listed)
        env = {name: os.environ[name] for name in passed_on if name in os.environ}
        if entry.get("envFile"):
            env |= _read_env_file(self._path(entry["envFile"]))
        given = as_dict(entry.get("env"))
        env |= self._texts(given)
        return {name: value for name, value in env.items() if given.get(name, "") is not None}

    def _headers(self, entry: dict[str, Any]) -> dict[str, str]:
        headers = self._texts(first_of(entry, "headers", "http_headers"))
        for header, variable in as_dict(entry.get("env_http_headers")).items():
            if value := os.environ.get(as_text(variable)):
                headers[header] = value
        if variable := as_text(entry.get("bearer_token_env_var")):
            if not os.environ.get(variable):
                raise self._unset(variable)
            headers["Authorization"] = f"Bearer {os.environ[variable]}"
        return headers

    def _path(self, value: Any) -> Path:
        return self._base / _at_home(self._text(value))

    def _texts(self, values: Any) -> dict[str, str]:
        return {name: self._text(value) for name, value in as_dict(values).items()}

    def _text(self, value: Any, servers_own: Collection[str] = ()) -> str:
        text = str(value).lower() if isinstance(value, bool) else as_text(value)
        if not self._has_variables:
            return text
        if self._is_geminis:
            text = _BARE_VARIABLE.sub(_braced, text)
        return _VARIABLE.sub(lambda match: self._variable(match, servers_own), text)

    def _variable(self, match: re.Match[str], servers_own: Collection[str]) -> str:
        name, default = match["name"], match["default"]
        if name in servers_own and name not in self._known:
            return match[0]  # for the program to fill in, as a shell or mcp-remote does
        if name.startswith("input:") and name not in self._known:
            default = self._defaults.get(name.removeprefix("input:"))
            name = "TOOLDEPS_" + re.sub(r"[^A-Z0-9]", "_", name.upper())
        if default is None and name not in self._known:
            raise self._unset(name, match[0])
        return self._known.get(name) or as_text(default)

    @staticmethod
    def _unset(name: str, written: str = "") -> TooldepsError:
        if written.startswith("${input:"):
            return TooldepsError(f"VS Code would ask for {written}. Give its value in ${name}")
        if ":" in name:
            return TooldepsError(f"only its editor can fill in {written}")
        return TooldepsError(f"it needs the environment variable {name}, which is not set")


def _braced(found: re.Match[str]) -> str:
    name = found[found.lastindex or 1]
    return f"${{{name}}}" if name in os.environ else found[0]


def _project_of(path: Path) -> Path | None:
    """The folder that a client starts a project's servers in. A user's own config has none."""
    folder = Path(os.path.abspath(path)).parent  # noqa: PTH100 (resolve would follow a link)
    if folder.name in _CLIENT_FOLDERS:
        return None if folder.parent == Path.home() else folder.parent
    return folder if path.name == ".mcp.json" else None


def _at_home(text: str) -> str:
    return str(Path.home()) + text[1:] if text == "~" or text.startswith("~/") else text


def _read_env_file(path: Path) -> dict[str, str]:
    try:
        from dotenv import dotenv_values
    except ImportError:
        raise missing_extra("'envFile'", "mcp") from None
    try:
        lines = io.StringIO(read_text(path))
    except TooldepsError as error:
        raise TooldepsError(f"its 'envFile' {error}") from None
    values = dotenv_values(stream=lines, interpolate=False)
    return {name: value for name, value in values.items() if value is not None}
