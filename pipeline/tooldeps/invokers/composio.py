"""Calling Composio's execute route."""

from typing import Self
from urllib.parse import quote

from tooldeps.clients import composio_api
from tooldeps.errors import never_sent
from tooldeps.invokers.seam import HTTP_OBSTACLES, Call, Outcome, Route, Wiring
from tooldeps.results.unwrap import failure_in


class ComposioInvoker:
    """Use it in `async with`. The key is `$COMPOSIO_API_KEY`. No call is ever retried."""

    def __init__(
        self, *, user_id: str = "default", connected_account_id: str | None = None
    ) -> None:
        self._account = {"user_id": user_id}
        if connected_account_id:
            self._account["connected_account_id"] = connected_account_id
        self._client = composio_api.open_client()
        self._client.timeout.read = None  # the run has a timeout of its own

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._client.aclose()

    async def __call__(self, call: Call) -> Outcome:
        # With no version, the route may run an old one that the schema does not describe.
        version = call.tool.version or "latest"
        body = {"arguments": call.arguments, "version": version, **self._account}
        path = f"/tools/execute/{quote(call.tool.local_name, safe='').replace('.', '%2E')}"
        try:
            reply = await composio_api.request(self._client, "POST", path, json=body, retry=False)
        except composio_api.ComposioError as error:
            if never_sent(error):
                return Outcome(status="error", message=f"not sent: {error}", obstacle="unreachable")
            refused = error.status is not None and 400 <= error.status < 500 and error.status != 408
            return Outcome(
                status="error",
                message=str(error),
                uncertain=not refused,
                obstacle=HTTP_OBSTACLES.get(error.status or 0),
                retry_after=error.wait,
            )
        # Output paths start at the envelope, so it stays.
        result = {key: reply.get(key) for key in ("data", "error", "successful")}
        if reply.get("successful") is True:
            return Outcome(result=result)
        if reply.get("successful") is False:
            return Outcome(status="failed", message=failure_in(result))
        return Outcome(status="error", message="the reply says nothing of success", uncertain=True)


def route(wiring: Wiring) -> Route:
    invoker = None
    if composio_api.api_key() or any(tool.source == "composio" for tool in wiring.needed):
        invoker = ComposioInvoker(user_id=wiring.user_id, connected_account_id=wiring.account)
    return Route(
        lambda tool: invoker if tool.source == "composio" else None,
        lambda _: f"Set {composio_api.KEY_VARIABLE}.",
        invoker,
    )
