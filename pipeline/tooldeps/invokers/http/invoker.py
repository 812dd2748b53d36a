"""Sending an operation's request to the one server that the user named."""

from collections.abc import Mapping
from contextlib import aclosing
from typing import Self

import httpx

from tooldeps.invokers.http.credentials import Credentials, read_credentials, require_schemes
from tooldeps.invokers.http.endpoint import Endpoint, read_headers
from tooldeps.invokers.http.incoming import linked_url, outcome_of, telling_headers
from tooldeps.invokers.http.outgoing import request_for
from tooldeps.invokers.seam import Call, Obstacle, Outcome, Route, Wiring
from tooldeps.support.secrets import hide

MAX_REDIRECTS = 5

_CONNECT_TIMEOUT = 10.0
_NEVER_SENT = (httpx.ConnectError, httpx.ConnectTimeout, httpx.ProxyError)


class OpenApiInvoker:
    """Calls the operations of OpenAPI, Swagger and Google discovery tools. Use it in `async with`.

    `base_url` takes the place of the spec's own, path included, and no other host is called.
    `credentials` has the secret of each of the spec's security schemes, by the scheme's name.
    `timeout` is the longest silence, in seconds. A call is repeated only after a 401.
    """

    def __init__(
        self,
        base_url: str,
        *,
        headers: Mapping[str, str] | None = None,
        credentials: Mapping[str, str] | None = None,
        timeout: float | None = 60.0,
    ) -> None:
        self._endpoint = Endpoint(base_url, headers or {})
        self._credentials = Credentials(credentials or {}, self._endpoint)
        self._timeout = timeout
        self._client = httpx.AsyncClient(
            timeout=httpx.Timeout(timeout, connect=min(timeout or 60, _CONNECT_TIMEOUT)),
            limits=httpx.Limits(max_connections=None),
        )

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._client.aclose()

    async def __call__(self, call: Call) -> Outcome:
        outcome, request = await self._attempt(call)
        # A 401 means that the call was turned away, so it is safe to send again.
        if request and outcome.http_status == 401 and self._credentials.drop_token(request):
            outcome, _ = await self._attempt(call)
        message = hide(outcome.message, self._endpoint.secrets)
        return outcome.model_copy(update={"message": message})

    async def _attempt(self, call: Call) -> tuple[Outcome, httpx.Request | None]:
        obstacle: Obstacle | None = None
        try:
            request = request_for(call, self._endpoint)
            obstacle = "credentials"
            await self._credentials.add_to(request, call.tool)
        except (ValueError, httpx.InvalidURL) as error:
            return Outcome(status="failed", message=f"not called: {error}", obstacle=obstacle), None
        return await self._exchange(request, call), request

    async def _exchange(self, request: httpx.Request, call: Call) -> Outcome:
        done: Outcome | None = None
        redirects, digest = 0, self._credentials.digest_for(call.tool)
        while True:
            try:
                response = await self._client.send(request, stream=True, auth=digest)
            except httpx.RequestError as error:
                return done or self._unanswered(error)
            async with aclosing(response):
                following = self._redirected(response) if redirects < MAX_REDIRECTS else None
                if response.status_code == 303 and request.method != "GET":
                    # The write stands, whatever becomes of the page that shows it.
                    told = telling_headers(response, self._endpoint)
                    lost = "its result could not be read"
                    done = Outcome(message=lost, http_status=303, headers=told)
                if following is None:
                    outcome = await outcome_of(response, call.tool, self._endpoint)
                    if done and outcome.status == "success":
                        return outcome.model_copy(
                            update={"headers": outcome.headers | done.headers}
                        )
                    return done or outcome
            request, redirects = following, redirects + 1
            self._credentials.carry_over(response.request, request, call.tool)

    def _redirected(self, response: httpx.Response) -> httpx.Request | None:
        """Only on this host, and never where a write would silently turn into a read."""
        sent, following = response.request, response.next_request
        url = linked_url(response, response.headers.get("location", ""))
        if following is None or url is None or not self._endpoint.serves(url):
            return None
        if following.method != sent.method and response.status_code != 303:
            return None
        following.url = self._endpoint.url_of(url.raw_path.decode())
        following.headers.pop("cookie", None)
        if "cookie" in sent.headers:
            following.headers["cookie"] = sent.headers["cookie"]
        return following

    def _unanswered(self, error: httpx.RequestError) -> Outcome:
        host, cause = self._endpoint.host, str(error).rstrip(".") or type(error).__name__
        if isinstance(error, _NEVER_SENT):
            message = f"not sent: cannot reach {host} ({cause})"
            return Outcome(status="error", message=message, obstacle="unreachable")
        if isinstance(error, httpx.TimeoutException) and self._timeout:
            message = f"no reply from {host} within {self._timeout:g} s"
            return Outcome(status="error", message=message, uncertain=True, obstacle="timeout")
        message = f"the connection to {host} broke ({cause})"
        return Outcome(status="error", message=message, uncertain=True)


def route(wiring: Wiring) -> Route:
    invoker = None
    if wiring.base_url:
        # The caller's `guarded` limits the whole call.
        headers, secrets = read_headers(wiring.headers), read_credentials(wiring.credentials)
        require_schemes(secrets, wiring.needed)
        invoker = OpenApiInvoker(
            wiring.base_url, headers=headers, credentials=secrets, timeout=None
        )
    return Route(
        lambda tool: invoker if tool.source in ("openapi", "discovery") else None,
        lambda tool: (
            "Say where it is served: --base-url URL"
            + (f" (its spec says {tool.call['baseUrl']})" if tool.call.get("baseUrl") else "")
        ),
        invoker,
    )
