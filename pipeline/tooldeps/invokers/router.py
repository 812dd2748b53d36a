"""Sending each call to the source, named on the command line, that can run it."""

from collections.abc import AsyncIterator, Callable
from contextlib import AsyncExitStack, asynccontextmanager

from tooldeps.catalog import Tool
from tooldeps.errors import TooldepsError
from tooldeps.invokers import composio, mcp, python
from tooldeps.invokers.http import invoker as http
from tooldeps.invokers.seam import Call, Invoker, Outcome, Route, Wiring

# By the kind of source that each is for. The first route with an invoker for a tool takes it.
ROUTES: dict[str, Callable[[Wiring], Route]] = {
    "composio": composio.route,
    "openapi": http.route,
    "discovery": http.route,
    "mcp": mcp.route,
    "python": python.route,
}


@asynccontextmanager
async def open_router(wiring: Wiring) -> AsyncIterator[Invoker]:
    """Refuse, before any server starts, if one of the needed tools has no invoker."""
    if (wiring.headers or wiring.credentials) and not wiring.base_url:
        option = "--header" if wiring.headers else "--credential"
        raise TooldepsError(f"{option} goes with --base-url.")
    made = {route: route(wiring) for route in dict.fromkeys(ROUTES.values())}
    routes = {kind: made[route] for kind, route in ROUTES.items()}

    def invoker_of(tool: Tool) -> Invoker | None:
        return next(filter(None, (route.invoker_of(tool) for route in routes.values())), None)

    def refusal(tool: Tool) -> str:
        if tool.source in routes:
            advice = routes[tool.source].advice(tool)
        elif tool.source:
            advice = f"Only tools from these kinds of source can be called: {', '.join(routes)}."
        else:
            advice = "The graph has no tools.json; run `tooldeps build` again, or give --source."
        return f"Nothing can call {tool.slug}. {advice}"

    async def invoke(call: Call) -> Outcome:
        if invoker := invoker_of(call.tool):
            return await invoker(call)
        return Outcome(status="error", message=refusal(call.tool))

    for tool in wiring.needed:
        if invoker_of(tool) is None:
            raise TooldepsError(refusal(tool))
    async with AsyncExitStack() as stack:
        for route in made.values():
            if route.connection:
                await stack.enter_async_context(route.connection)
        yield invoke
