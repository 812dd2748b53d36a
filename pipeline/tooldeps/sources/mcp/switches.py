"""Which servers of a config the user has switched off, in files that its client keeps elsewhere."""

import os
from collections.abc import Collection
from pathlib import Path
from typing import Any

from tooldeps.sources.mcp.client_config import project_at, ruled_out
from tooldeps.storage.files import read_json
from tooldeps.support.loose import as_dict, as_texts


def switched_off(names: Collection[str], path: Path) -> set[str]:
    """None in a copy: its user may have switched the originals off to make way for a gateway."""
    folder = path.absolute().parent
    if path.name == ".mcp.json":
        return _in_claude_code(folder)
    return _in_gemini_cli(names) if folder.name == ".gemini" else set()


def _in_claude_code(project: Path) -> set[str]:
    moved = os.environ.get("CLAUDE_CONFIG_DIR")
    files = [Path(moved or Path.home() / ".claude", "settings.json")]
    files += sorted(project.glob(".claude/settings*.json"))
    state = project_at(project, _settings(Path(moved or Path.home(), ".claude.json")))
    refused = (each.get("disabledMcpjsonServers") for each in (state, *map(_settings, files)))
    return {name for each in (*refused, state.get("disabledMcpServers")) for name in as_texts(each)}


def _in_gemini_cli(names: Collection[str]) -> set[str]:
    folder = Path(os.environ.get("GEMINI_CLI_HOME") or Path.home(), ".gemini")
    states = _settings(folder / "mcp-server-enablement.json")
    disabled = [name for name, state in states.items() if as_dict(state).get("enabled") is False]
    users = _settings(folder / "settings.json").get("mcp")
    return ruled_out(names, users) | ruled_out(names, {"excluded": disabled})


def _settings(file: Path) -> dict[str, Any]:
    return as_dict(read_json(file)) if file.is_file() and file.stat().st_size else {}
