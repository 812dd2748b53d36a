"""An MCP server on the official SDK that declares no outputs, and notes each call in a file.

Usage: studio_server.py LOG
"""

import json
import sys
from pathlib import Path
from typing import Literal

from mcp.server.mcpserver import MCPServer

KILNS = [
    {"id": 1, "name": "Old Smoky", "firings": []},
    {"id": 2, "name": "Blue Flame", "firings": ["fir_83KD02", "fir_19XQ75"]},
]
GLAZES = [{"id": 7, "code": "TM-4", "title": "Tenmoku"}, {"id": 8, "code": "CL-9", "title": "Jade"}]

server = MCPServer("studio")
tool = server.tool(structured_output=False)


def reply(name, value):
    with Path(sys.argv[1]).open("a") as log:
        print(name, file=log)
    return json.dumps(value) if value is not None else "That one was not found."


def firings_of(kiln):
    return [{"id": each, "kiln_id": kiln["id"]} for each in kiln["firings"]]


@tool
def list_kilns():
    """Lists the kilns."""
    return reply("list_kilns", {"kilns": [{"id": k["id"], "name": k["name"]} for k in KILNS]})


@tool
def list_firings(kiln_id: int):
    """Lists the firings of a kiln."""
    found = ({"firings": firings_of(each)} for each in KILNS if each["id"] == kiln_id)
    return reply("list_firings", next(found, None))


@tool
def get_firing(firing_id: str):
    """Gets a firing."""
    found = (each for kiln in KILNS for each in firings_of(kiln) if each["id"] == firing_id)
    return reply("get_firing", next(found, None))


@tool
def cancel_firing(firing_id: str):
    """Cancels a firing."""
    return reply("cancel_firing", {})


@tool
def glazes(action: Literal["list", "get", "delete"], glaze_id: str = ""):
    """Lists glazes, gets a glaze or deletes a glaze. glaze_id is required for get and delete."""
    found = next((each for each in GLAZES if each["code"] == glaze_id), None)
    return reply(f"glazes {action}", {"items": GLAZES} if action == "list" else found)


@tool
def get_next_message():
    """Gets the next message and marks it as read."""
    return reply("get_next_message", {})


if __name__ == "__main__":
    server.run()
