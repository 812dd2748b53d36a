"""Telling an MCP client's config from a catalog, without loading what connects to it."""

import re
from collections.abc import Collection
from pathlib import Path
from typing import Any

from tooldeps.support.loose import as_dict, as_list, as_texts

_CODEX_TABLE = re.compile(r"^\[?mcp_servers *[.\]=]", re.MULTILINE)
_VS_CODE_KEYS = frozenset({"servers", "inputs", "sandbox", "$schema"})


def is_toml(text: str, name: str) -> bool:
    """Codex's config is the one source that is TOML."""
    if name.lower().endswith(".toml"):
        return True
    return "mcp_servers" in text and _CODEX_TABLE.search(text) is not None


def server_entries(document: Any) -> dict[str, Any] | None:
    """The servers of an MCP client's config file, or None if the document is no such file."""
    fields = as_dict(document)
    projects = as_dict(fields.get("projects")).values()
    if any(isinstance(as_dict(each).get("mcpServers"), dict) for each in (fields, *projects)):
        project = project_at(Path.cwd(), fields)
        entries = as_dict(fields.get("mcpServers")) | as_dict(project.get("mcpServers"))
        off = {*as_texts(project.get("disabledMcpServers")), *ruled_out(entries, fields.get("mcp"))}
        return {name: entry for name, entry in entries.items() if name not in off}
    if as_list(fields.get("tools")):
        return None  # an agent's definition may name servers beside its own tools
    if isinstance(fields.get("mcp_servers"), dict):
        return as_dict(fields["mcp_servers"])
    return as_dict(vs_code_section(document).get("servers")) or None


def vs_code_section(document: Any) -> dict[str, Any]:
    """All of mcp.json, or `mcp` in settings.json. Other formats have a `servers` too."""
    fields = as_dict(document)
    return fields if fields.keys() <= _VS_CODE_KEYS else as_dict(fields.get("mcp"))


def project_at(here: Path, config: dict[str, Any]) -> dict[str, Any]:
    """Claude Code keeps a project's own servers in the user's file, under the project's path."""
    projects = as_dict(config.get("projects"))
    by_folder = {Path(folder): as_dict(project) for folder, project in projects.items()}
    return next((by_folder[each] for each in (here, *here.parents) if each in by_folder), {})


def ruled_out(names: Collection[str], section: Any) -> set[str]:
    """By the lists in Gemini CLI's `mcp` section, in which case does not count."""
    allowed, excluded = (
        {name.strip().lower() for name in as_texts(as_dict(section).get(key))}
        for key in ("allowed", "excluded")
    )
    keys = {name: name.strip().lower() for name in names}
    return {n for n, key in keys.items() if key in excluded or (allowed and key not in allowed)}
