"""Following an MCP server's list to its last page."""

from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING, Any

from tooldeps.support.limits import MAX_PAGES
from tooldeps.support.loose import as_text

if TYPE_CHECKING:
    from mcp import Client

_EMPTY_IS_A_CURSOR_SINCE = "2026-07-28"

Page = tuple[list[Any], str | None]  # its entries, and the cursor of the next


def cursor_in(reply: dict[str, Any]) -> str | None:
    cursor = reply.get("nextCursor")
    return None if cursor is None else as_text(cursor)


async def all_pages(
    client: "Client", kind: str, fetch: Callable[[str | None], Awaitable[Page]]
) -> list[Any]:
    """`kind` is the server's capability, such as `tools`. A fault is an `MCPError`."""
    from mcp import MCPError
    from mcp.types import INTERNAL_ERROR, INVALID_PARAMS, METHOD_NOT_FOUND
    from pydantic import ValidationError

    pages: list[list[Any]] = []
    asked: set[str | None] = set()
    cursor: str | None = None
    while cursor not in asked and len(asked) < MAX_PAGES:
        asked.add(cursor)
        try:
            page, following = await fetch(cursor)
        except ValidationError:
            raise MCPError(INTERNAL_ERROR, f"its reply to {kind}/list is malformed") from None
        except MCPError as error:
            is_absent = getattr(client.server_capabilities, kind) is None
            if (error.code, cursor) == (INVALID_PARAMS, "") or (
                error.code == METHOD_NOT_FOUND and is_absent
            ):
                break
            raise
        if cursor == "" and page == pages[0]:
            break  # it started over, so it meant the empty cursor as the end
        pages.append(page)
        is_modern = client.protocol_version >= _EMPTY_IS_A_CURSOR_SINCE
        if (cursor := following if is_modern else following or None) is None:
            break
    else:
        raise MCPError(INTERNAL_ERROR, f"its pages of {kind} repeat, or do not end")
    return [entry for page in pages for entry in page]
