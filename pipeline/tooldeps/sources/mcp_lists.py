"""What live servers listed, kept in a file so that a check can run where they cannot."""

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

from tooldeps.errors import TooldepsError
from tooldeps.storage.files import read_json, read_text
from tooldeps.storage.versions import require_version
from tooldeps.support.loose import as_dict

_VERSION_KEY = "mcpListsVersion"
_VERSION = 1
_REMEDY = "Run `tooldeps build` where the servers can start, and commit the file."


@dataclass(slots=True)
class SavedLists:
    """Each server's tool records as it sent them, by the server's name."""

    path: Path
    replays: bool  # or else it collects
    _tools: dict[str, Any] = field(default_factory=dict)

    @classmethod
    def to_replay(cls, path: Path) -> Self:
        if not path.exists():
            raise TooldepsError(f"{path}: no such file. {_REMEDY}")
        document = as_dict(read_json(path))
        require_version(document, _VERSION, str(path), key=_VERSION_KEY)
        return cls(path, True, as_dict(document.get("servers")))

    @classmethod
    def to_collect(cls, path: Path) -> Self:
        if path.is_file() and path.stat().st_size and _VERSION_KEY not in read_text(path):
            raise TooldepsError(f"{path}: it holds something other than saved MCP lists.")
        return cls(path, False)

    def tools_of(self, server: str) -> list[Any]:
        if not isinstance(tools := self._tools.get(server), list):
            raise TooldepsError(f"{self.path}: it has no list for the server {server!r}. {_REMEDY}")
        return tools

    def keep(self, server: str, tools: list[Any]) -> None:
        if self._tools.setdefault(server, tools) != tools:
            raise TooldepsError(
                f"{self.path}: two servers are called {server!r}. Name each, as in mcp:NAME=..."
            )

    def files(self) -> dict[Path, str]:
        """What to write. One tool takes one line, in an order that no server's whim changes."""
        blocks = (
            f"{json.dumps(server)}: [\n" + ",\n".join(sorted(map(_line, tools))) + "\n]"
            for server, tools in sorted(self._tools.items())
        )
        servers = ",\n".join(blocks)
        return {self.path: f'{{"{_VERSION_KEY}": {_VERSION}, "servers": {{\n{servers}\n}}}}\n'}


def _line(tool: Any) -> str:
    name_first = {"name": tool["name"], **tool} if "name" in as_dict(tool) else tool
    return json.dumps(name_first, ensure_ascii=False)
