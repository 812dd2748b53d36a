"""An MCP server whose tools answer in text, fail, die, and ask the person."""

import os
from typing import Annotated

from mcp.server.mcpserver import Elicit, MCPServer, Resolve
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import CallToolResult, EmbeddedResource, TextContent, TextResourceContents
from pydantic import BaseModel

server = MCPServer("desk")


class Seats(BaseModel):
    count: int


def ask_for_seats():
    return Elicit("How many seats?", Seats)


@server.tool()
def book_table(seats: Annotated[Seats, Resolve(ask_for_seats)]) -> str:
    return f"a table for {seats.count}"


@server.tool(structured_output=False)
def list_tables():
    return '{"tables": [{"id": 4}]}'


@server.tool(structured_output=False)
def list_free_tables():
    body = TextResourceContents(uri="desk://free", text='{"tables": [{"id": 9}]}')
    return EmbeddedResource(type="resource", resource=body)


@server.tool(structured_output=False)
def list_dirty_tables(noted: bool):
    note = TextContent(type="text", text="Showing 1 of 7 tables." if noted else "Tables")
    meta = None if noted else {"nextCursor": "c2"}
    return CallToolResult(content=[note], structured_content={"tables": [{"id": 9}]}, _meta=meta)


@server.tool()
def clear_table(table_id: int) -> str:
    return f'{{"ok": false, "error": "table {table_id} is taken"}}'


@server.tool()
def close_table(table_id: int) -> str:
    raise ToolError(f"table {table_id} is busy, says {os.environ['DESK_PASS']}")


@server.tool()
def send_bill() -> str:
    os._exit(1)


if __name__ == "__main__":
    server.run()
