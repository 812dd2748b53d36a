"""A small MCP catalog, for tests of the build and of the matchers that it calls."""

import json


def tool(name, *required, description="", **optional):
    """Required inputs are strings; each keyword gives an optional input's schema."""
    properties = {**{each: {"type": "string"} for each in required}, **optional}
    schema = {"type": "object", "properties": properties, "required": list(required)}
    return {"name": name, "description": description, "inputSchema": schema}


def text(description="", **more):
    return {"type": "string", "description": description, **more}


DESK = [
    tool("list_tickets", description="Lists the open tickets."),
    tool("close_ticket", "ticket_id", description="Closes a ticket."),
    tool("list_ticket_notes", "ticket_id", description="Lists the notes on a ticket."),
    tool("delete_ticket_note", "ticket_id", "note_id", description="Deletes a note."),
    tool("create_ticket", "title", description="Opens a ticket."),
]


def save(path, tools):
    path.write_text(json.dumps({"tools": tools}), encoding="utf-8")
    return path


def save_lines(path, records):
    path.write_text("".join(json.dumps(record) + "\n" for record in records), encoding="utf-8")
    return path
