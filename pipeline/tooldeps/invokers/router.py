"""Sending each call to the source, named on the command line, that can run it."""

from collections.abc import AsyncIterator, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from pathlib import Path

from tooldeps.catalog import Tool
from tooldeps.clients.composio_api import api_key
from tooldeps.errors import TooldepsError
from tooldeps.invokers.composio import ComposioInvoker
from tooldeps.invokers.mcp import McpInvoker
from tooldeps.invokers.python import PythonInvoker
from tooldeps.invokers.seam import Call, Invoker
from tooldeps.runs.journal.events import Outcome
from tooldeps.sources.python.find import import_target, short_spec

_PYTHON = "python:"


@asynccontextmanager
async def open_router(
    sources: Sequence[str], needed: Sequence[Tool], *, user_id: str, account: str | None
) -> AsyncIterator[Invoker]:
    """Refuse, before any server starts, if one of the `needed` tools has no invoker."""
    specs = [source.removeprefix(_PYTHON) for source in sources if source.startswith(_PYTHON)]
    modules = {short_spec(spec): PythonInvoker(import_target(spec)) for spec in specs}
    servers = McpInvoker(*filter(_names_servers, sources))
    async with AsyncExitStack() as stack:
        composio = None
        if api_key() or any(tool.source == "composio" for tool in needed):
            composio = ComposioInvoker(user_id=user_id, connected_account_id=account)
            await stack.enter_async_context(composio)

        def invoker_of(tool: Tool) -> Invoker | None:
            if tool.source == "composio":
                return composio
            if tool.source != "python" and servers.server_of(tool):
                return servers
            return _module_of(tool, modules)

        async def invoke(call: Call) -> Outcome:
            invoker = invoker_of(call.tool)
            if invoker is None:
                return Outcome(status="error", message=_no_invoker(call.tool))
            return await invoker(call)

        for tool in needed:
            if invoker_of(tool) is None:
                raise TooldepsError(_no_invoker(tool))
        await stack.enter_async_context(servers)
        yield invoke


def _names_servers(source: str) -> bool:
    from tooldeps.sources.mcp.servers import servers_from

    if source.startswith("mcp:"):
        return True
    try:
        return Path(source).is_file() and bool(servers_from(source))
    except TooldepsError:
        return False  # a saved catalog


def _module_of(tool: Tool, modules: dict[str, PythonInvoker]) -> Invoker | None:
    owners = {spec: module for spec, module in modules.items() if tool.local_name in module.names}
    if len(owners) == 1 and "server" not in tool.call:
        return next(iter(owners.values()))
    return owners.get(tool.call.get("python", ""))


def _no_invoker(tool: Tool) -> str:
    advice = {
        "": "The graph has no tools.json; run `tooldeps build` again, or give --source.",
        "python": f"Name its module: --source python:{tool.call.get('python', 'MODULE')}",
        "mcp": f"Name its server: --source 'mcp:{tool.call.get('server', tool.toolkit)}=COMMAND'",
    }
    otherwise = "Only Python functions, MCP servers and Composio tools can be called."
    return f"Nothing can call {tool.slug}. {advice.get(tool.source, otherwise)}"
