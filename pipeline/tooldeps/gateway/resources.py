"""The servers' resources and prompts, as one set."""

import logging
from collections import Counter
from collections.abc import Awaitable, Callable
from typing import TypeVar

from mcp import MCPError, types

from tooldeps.clients.mcp_session import Kind
from tooldeps.errors import did_you_mean
from tooldeps.gateway.caller import Caller
from tooldeps.gateway.fleet import Fleet
from tooldeps.gateway.upstream import UnavailableError, Upstream
from tooldeps.gateway.wire import Json
from tooldeps.support.loose import as_dict, as_list
from tooldeps.support.secrets import hide

_Result = TypeVar("_Result")
_MOST_LINKS = 10_000
_CLASH = "%s lists %r, as an earlier server does. It is read there, unless a tool links to it."

logger = logging.getLogger(__name__)
_KEYS = {"resources": "uri", "resourceTemplates": "uriTemplate"}


class Resources:
    def __init__(self, fleet: Fleet) -> None:
        self._fleet = fleet
        self._linked: dict[str, Upstream] = {}  # whose tool last linked to each URI
        self._clashes: set[str] = set()

    def note_links(self, result: Json, upstream: Upstream) -> None:
        for block in map(as_dict, as_list(result.get("content"))):
            if isinstance(uri := as_dict(block.get("resource", block)).get("uri"), str):
                self._linked.pop(uri, None)
                self._linked[uri] = upstream
        while len(self._linked) > _MOST_LINKS:
            del self._linked[next(iter(self._linked))]

    async def listing(self, kind: Kind) -> list[Json]:
        await self._fleet.refresh(kind)
        if kind == "prompts":
            return [{**prompt, "name": name} for name, (_, prompt) in self._prompts().items()]
        items: dict[str, Json] = {}
        for upstream in self._fleet:
            for item in upstream.lists.get(kind, ()):
                uri = item[_KEYS[kind]]
                if items.setdefault(uri, item) is not item and uri not in self._clashes:
                    self._clashes.add(uri)
                    logger.warning(_CLASH, upstream.name, hide(uri))
        return list(items.values())

    async def get_prompt(self, params: Json, caller: Caller) -> Json:
        upstream, name = await self._prompt(params["name"])
        return await upstream.request("prompts/get", params | {"name": name}, caller, harmless=True)

    async def read(self, params: Json, caller: Caller) -> Json:
        return await self._at_its_server(
            params["uri"],
            lambda each: each.request("resources/read", params, caller, harmless=True),
        )

    async def watch(self, uri: str) -> Upstream:
        async def watch_at(upstream: Upstream) -> Upstream:
            await upstream.watch(uri)
            return upstream

        return await self._at_its_server(uri, watch_at)

    async def complete(self, params: Json, caller: Caller) -> Json:
        reference = as_dict(params["ref"])

        async def complete_at(upstream: Upstream) -> Json:
            if (
                upstream.channel
                and upstream.channel.session.client.server_capabilities.completions is None
            ):
                return {"completion": {"values": []}}
            asked = params | {"ref": reference}
            return await upstream.request("completion/complete", asked, caller, harmless=True)

        if "uri" in reference:
            return await self._at_its_server(reference["uri"], complete_at)
        upstream, name = await self._prompt(reference["name"])
        reference = reference | {"name": name}
        return await complete_at(upstream)

    def _prompts(self) -> dict[str, tuple[Upstream, Json]]:
        """By the name that clients see, which has the server's in front only where two clash."""
        listed = [(each, p) for each in self._fleet for p in each.lists.get("prompts", ())]
        uses = Counter(prompt["name"] for _, prompt in listed)
        return {
            (p["name"] if uses[p["name"]] == 1 else f"{each.name}_{p['name']}"): (each, p)
            for each, p in listed
        }

    async def _prompt(self, name: str) -> tuple[Upstream, str]:
        if name not in self._prompts():
            await self._fleet.refresh("prompts")
        if name not in (prompts := self._prompts()):
            message = f"No prompt is named {name!r}.{did_you_mean(name, prompts)}"
            raise MCPError(types.INVALID_PARAMS, message)
        return prompts[name][0], prompts[name][1]["name"]

    async def _at_its_server(
        self, uri: str, work: Callable[[Upstream], Awaitable[_Result]]
    ) -> _Result:
        failure: Exception | None = None
        for upstream in await self._owners(uri):
            try:
                return await work(upstream)
            except (MCPError, UnavailableError) as error:
                failure = failure or error
        raise failure or MCPError(types.INVALID_PARAMS, "Resource not found", {"uri": uri})

    async def _owners(self, uri: str) -> list[Upstream]:
        """A tool may link to a resource that no list holds, and then any server may have it."""
        linked = self._linked.get(uri)
        if (
            linked
            and linked.channel
            and linked.channel.session.client.server_capabilities.resources
        ):
            return [linked]
        able = [
            u
            for u in self._fleet
            if u.channel and u.channel.session.client.server_capabilities.resources
        ]
        if len(able) > 1 and not self._claimants(uri):
            await self._fleet.refresh("resources")
            await self._fleet.refresh("resourceTemplates")
        return self._claimants(uri) or able

    def _claimants(self, uri: str) -> list[Upstream]:
        def lists(upstream: Upstream) -> bool:
            return any(each["uri"] == uri for each in upstream.lists.get("resources", ()))

        def fits(upstream: Upstream) -> bool:
            templates = upstream.lists.get("resourceTemplates", ())
            return any(uri.startswith(each["uriTemplate"].partition("{")[0]) for each in templates)

        return list(filter(lists, self._fleet))[:1] or list(filter(fits, self._fleet))
