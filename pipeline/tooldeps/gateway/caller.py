"""The client behind one request, and how to ask it a question in either protocol revision.

An old client is sent a request in mid-call. A new one must be answered `input_required`, and
calls again with the answers; meanwhile the call waits here, so that nothing is sent twice.
"""

import asyncio
import secrets
from collections.abc import Callable, Coroutine, Mapping
from dataclasses import dataclass
from typing import Any, cast

from mcp import MCPError, types
from mcp.server.context import ServerRequestContext
from mcp.shared.message import ServerMessageMetadata
from mcp.types.version import MODERN_PROTOCOL_VERSIONS

from tooldeps.clients.mcp_session import AnyRequest, AnyResult
from tooldeps.gateway.wire import AnyNotification, Json
from tooldeps.storage.cache import content_key
from tooldeps.support.loose import as_dict

Context = ServerRequestContext[Any, Any]
Questions = Mapping[str, Json]  # requests for the client, each under a key

MAX_WAITING = 1000
WAIT_SECONDS = 3600

_STATE_PREFIX = "tooldeps."
_LOG_LEVELS = ("debug", "info", "notice", "warning", "error", "critical", "alert", "emergency")
_CAPABILITY_FOR = {
    "elicitation/create": "elicitation",
    "sampling/createMessage": "sampling",
    "roots/list": "roots",
}


class Caller:
    def __init__(self, context: Context, client: str, log_level: str | None = None) -> None:
        self.context = context  # replaced when a new client calls again with its answers
        self.client = client
        self.is_modern = context.protocol_version in MODERN_PROTOCOL_VERSIONS
        self.log_level = log_level or "debug"
        if self.is_modern:
            self.log_level = as_dict(context.meta).get(types.LOG_LEVEL_META_KEY, "")
        self.typed: list[Any] = []  # what the person has entered in forms
        self.asking: asyncio.Future[Questions] = asyncio.get_running_loop().create_future()
        self._answers: asyncio.Future[Json] | None = None
        self._turn = asyncio.Lock()

    @property
    def capabilities(self) -> Json:
        declared = self.context.session.client_capabilities
        fields = declared.model_dump(by_alias=True, exclude_none=True) if declared else {}
        return {name: fields[name] for name in _CAPABILITY_FOR.values() if name in fields}

    @property
    def port(self) -> int | None:
        """The client's end of its HTTP connection, or None on stdio."""
        peer = getattr(self.context.request, "client", None)
        return int(peer.port) if peer else None

    @property
    def thread(self) -> str:
        """Some clients name the conversation in each call."""
        return str(as_dict(self.context.meta).get("threadId", ""))

    @property
    def has_forms(self) -> bool:
        modes = self.capabilities.get("elicitation")
        return modes is not None and ("form" in modes or "url" not in modes)

    @property
    def wants_progress(self) -> bool:
        return "progress_token" in (self.context.meta or {})

    async def progress(self, progress: float, total: float | None, message: str | None) -> None:
        await self.context.session.report_progress(progress, total, message)

    async def notify(self, method: str, params: Json) -> None:
        if method == "notifications/message":
            lowest = _LOG_LEVELS.index(self.log_level) if self.log_level in _LOG_LEVELS else None
            if lowest is None or params.get("level") not in _LOG_LEVELS[lowest:]:
                return
        notification = cast(Any, AnyNotification(method=method, params=params))
        await self.context.session.send_notification(notification, self.context.request_id)

    async def show_form(self, message: str, fields: Json) -> Json:
        schema = {"type": "object", "properties": fields}
        params = {"mode": "form", "message": message, "requestedSchema": schema}
        return await self.ask_one("elicitation/create", params)

    async def ask_one(self, method: str, params: Json) -> Json:
        answers = await self.ask({"question": {"method": method, "params": params}})
        return as_dict(answers["question"])

    async def ask(self, questions: Questions) -> Json:
        for question in questions.values():
            needed = _CAPABILITY_FOR.get(question["method"], question["method"])
            if needed not in self.capabilities:
                raise MCPError(types.INVALID_REQUEST, f"The client does not support {needed}.")
        if self.is_modern:
            async with self._turn:
                self._answers = asyncio.get_running_loop().create_future()
                self.asking.set_result(questions)
                answers = await asyncio.shield(self._answers)
        else:
            answers = {key: await self._request(question) for key, question in questions.items()}
        self.note_answers(answers)
        return answers

    def note_answers(self, answers: Json) -> None:
        forms = (each for each in map(as_dict, answers.values()) if each.get("action") == "accept")
        self.typed += [form["content"] for form in forms if form.get("content")]

    def resume(self, context: Context, answers: Json) -> None:
        """Without every answer, the questions stand."""
        self.context = context
        if self._answers and answers.keys() >= self.asking.result().keys():
            self.asking = asyncio.get_running_loop().create_future()
            self._answers.set_result(answers)

    def hang_up(self) -> None:
        if self._answers and not self._answers.done():
            self._answers.set_exception(MCPError(types.INTERNAL_ERROR, "The client has gone."))
            self._answers.exception()  # nobody may be left to collect it

    async def _request(self, question: Json) -> Json:
        params = as_dict(question.get("params"))
        if params.get("mode") == "url":
            params = {"elicitationId": secrets.token_hex(8), **params}  # only old clients need one
        request = cast(Any, AnyRequest(method=question["method"], params=params))
        related = ServerMessageMetadata(related_request_id=self.context.request_id)
        reply = await self.context.session.send_request(request, AnyResult, metadata=related)
        return reply.fields


@dataclass(slots=True)
class _Waiting:
    caller: Caller
    work: asyncio.Task[Json]
    request: str  # who asked for what
    expiry: asyncio.TimerHandle


class WaitingRoom:
    """Calls of new clients that are held up by a question, each under a single-use ticket."""

    def __init__(self) -> None:
        self._waiting: dict[str, _Waiting] = {}

    async def serve(
        self, caller: Caller, work: Callable[[Caller], Coroutine[Any, Any, Json]]
    ) -> Json:
        if not caller.is_modern:
            return await work(caller)
        params = caller.context.params or {}
        answers = as_dict(params.get("inputResponses"))
        ticket = str(params.get("requestState"))
        if not ticket.startswith(_STATE_PREFIX):  # a first call, or a server's own state
            caller.note_answers(answers)
            return await self._advance(caller, asyncio.create_task(work(caller)))
        waiting = self._waiting.get(ticket)
        if waiting is None or waiting.request != _request_of(caller):
            raise MCPError(
                types.INVALID_PARAMS,
                "This requestState has expired, was used, or is another call's. Nothing was sent.",
            )
        self._waiting.pop(ticket).expiry.cancel()
        waiting.caller.resume(caller.context, answers)
        return await self._advance(waiting.caller, waiting.work)

    async def _advance(self, caller: Caller, work: asyncio.Task[Json]) -> Json:
        events: list[asyncio.Future[Any]] = [work, caller.asking]
        try:
            await asyncio.wait(events, return_when=asyncio.FIRST_COMPLETED)
        except asyncio.CancelledError:
            _abandon(caller, work)
            raise
        if work.done():
            caller.hang_up()
            return work.result()
        if len(self._waiting) >= MAX_WAITING:
            self._expire(next(iter(self._waiting)))
        ticket = _STATE_PREFIX + secrets.token_urlsafe(24)
        expiry = asyncio.get_running_loop().call_later(WAIT_SECONDS, self._expire, ticket)
        self._waiting[ticket] = _Waiting(caller, work, _request_of(caller), expiry)
        questions = dict(caller.asking.result())
        return {"resultType": "input_required", "inputRequests": questions, "requestState": ticket}

    def _expire(self, ticket: str) -> None:
        waiting = self._waiting.pop(ticket)
        waiting.expiry.cancel()
        _abandon(waiting.caller, waiting.work)


def _abandon(caller: Caller, work: asyncio.Task[Json]) -> None:
    work.cancel()
    caller.hang_up()


def _request_of(caller: Caller) -> str:
    params = caller.context.params or {}
    asked = [params.get(key) or None for key in ("name", "uri", "arguments")]
    return content_key([caller.client, caller.context.method, *asked])
