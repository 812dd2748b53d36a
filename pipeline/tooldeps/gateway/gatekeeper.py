"""Whether a call goes ahead, for a guard that sees tools' results but not the conversation."""

import time
from dataclasses import replace
from itertools import islice
from typing import Any

from mcp import MCPError

from tooldeps.chains.cheapest import orderings_by_tool
from tooldeps.gateway.caller import Caller
from tooldeps.gateway.client_memory import ClientMemory
from tooldeps.gateway.control import Send, UnjudgedRead, settle
from tooldeps.gateway.entry import vouching_command
from tooldeps.gateway.inbox import Prompt
from tooldeps.gateway.prompts import IDLE_SECONDS, Prompts
from tooldeps.gateway.verdict_log import Ruling
from tooldeps.gateway.wire import Json, compact, without_media
from tooldeps.graph.model import Graph
from tooldeps.graph.names import name_words
from tooldeps.guard.guard import Guard
from tooldeps.guard.verdict import Finding, Verdict
from tooldeps.support.quoting import visible

MAX_CLIENTS = 256

_SCHEMA_CODES = ("invalid", "missing", "unknown-input")  # for the server, unless they stop a write
_MOST_UNREAD = 16
_MOST_SHOWN = 10
_LONGEST_SHOWN = 200


class Gatekeeper:
    def __init__(self, *, watch_only: bool) -> None:
        self._watch_only = watch_only
        # By client and conversation, the least recently used first.
        self._ledgers: dict[tuple[str, str], ClientMemory] = {}
        self._prompts = Prompts()

    def hear(self, prompt: Prompt, *, over_http: bool) -> bool:
        return self._prompts.add(prompt, over_http=over_http)

    async def ruling(
        self, graph: Graph, slug: str, arguments: Json, caller: Caller, send: Send
    ) -> Ruling:
        """Whether the call goes ahead.

        `send` makes a read of the gateway's own.
        """
        ledger = self._ledger(graph, caller)
        if 0 < ledger.backlog < _MOST_UNREAD and _always_passes(graph, slug, arguments):
            return Ruling()
        await ledger.caught_up()
        guard, is_read = ledger.guard, graph.nodes[slug].reads(arguments)
        verdict = guard.check(slug, arguments)
        if verdict.needs_confirming and not self._watch_only:
            await settle(ledger.guard, verdict, [*ledger.reads], send)
            verdict = guard.check(slug, arguments)
        findings = [
            each
            for each in verdict.findings
            if each.code not in _SCHEMA_CODES or (each.severity == "block" and not is_read)
        ]
        if not findings:
            return Ruling()
        verdict = replace(verdict, findings=tuple(findings))
        return Ruling(*await self._decide(guard, verdict, arguments, caller), findings)

    def learn(self, graph: Graph, slug: str, arguments: Json, result: Json, caller: Caller) -> None:
        reply, failed = without_media(result), bool(result.get("isError"))
        ledger = self._ledger(graph, caller)
        if arguments and not failed and graph.nodes[slug].reads(arguments):
            ledger.reads.appendleft(UnjudgedRead(slug, arguments, reply))
        ledger.take_in(
            reply, lambda: ledger.guard.add_result(slug, arguments, reply, failed=failed)
        )

    def hear_from(self, graph: Graph, words: list[Any], caller: Caller) -> None:
        self._ledger(graph, caller).hear(words)

    def forget(self, client: str) -> None:
        self._ledgers = {key: each for key, each in self._ledgers.items() if key[0] != client}

    async def _decide(
        self, guard: Guard, verdict: Verdict, arguments: Json, caller: Caller
    ) -> tuple[str, str]:
        if verdict.allowed:
            return "warned", ""
        if self._watch_only:
            return "would-block", ""
        blocking = [each for each in verdict.findings if each.severity == "block"]
        if not verdict.needs_confirming:
            return "blocked", verdict.message
        if caller.has_forms:
            try:
                is_confirmed = await _confirms(caller, verdict, blocking)
            except MCPError:
                is_confirmed = None
            if is_confirmed:
                guard.confirm(verdict)
                return "confirmed", ""
            if is_confirmed is False:
                return "declined", f"{verdict.message}\nThe user did not confirm it."
        readers = [_readers(guard.graph, verdict.tool, each) for each in blocking]
        return "blocked", "\n".join([verdict.message, *_ways_out(blocking, readers)])

    def _ledger(self, graph: Graph, caller: Caller) -> ClientMemory:
        """That of the conversation which the call names, or else of the client's latest prompt."""
        now, prompts = time.monotonic(), [*self._prompts.of(caller.port)]
        sessions = [each.session for each in prompts if each.session]
        session = caller.thread if caller.thread in sessions else "".join(sessions[-1:])
        # What was learnt or vouched for before any prompt belongs to the first conversation.
        heard_in = "".join(sessions[:1])
        ledger = self._ledgers.pop((caller.client, session), None)
        if ledger is None and session == heard_in:
            ledger = self._ledgers.pop((caller.client, ""), None)
        if ledger is None or now - ledger.used > IDLE_SECONDS:
            ledger = ClientMemory(Guard(graph, sees_user=False), now)
        if len(self._ledgers) >= MAX_CLIENTS:
            del self._ledgers[next(iter(self._ledgers))]
        self._ledgers[caller.client, session] = ledger
        ledger.used = now
        ledger.guard.graph = graph
        # A prompt that names no conversation is for the one that was under way.
        for each in prompts:
            heard_in = each.session or heard_in
            if each.number > ledger.prompts_heard and heard_in == session:
                ledger.hear(each.text)
        for words in caller.typed:
            ledger.hear(words)
        caller.typed.clear()
        ledger.prompts_heard = self._prompts.count
        return ledger


def _always_passes(graph: Graph, slug: str, arguments: Json) -> bool:
    """Nothing but a rule of order can stop a read."""
    return graph.nodes[slug].reads(arguments) and slug not in orderings_by_tool(graph)


async def _confirms(caller: Caller, verdict: Verdict, findings: list[Finding]) -> bool | None:
    """None means that the form was closed unanswered, as clients with nobody at them do."""
    doubted = {each.input for each in findings}
    values = [each for each in verdict.values if each.input in doubted]
    lines = [
        visible(f"{each.input} = {compact(each.value)[:_LONGEST_SHOWN]}")
        for each in values[:_MOST_SHOWN]
    ]
    if len(values) > len(lines):
        lines.append(f"and {len(values) - len(lines)} more")
    message = "\n".join(
        [
            f"{visible(verdict.tool)} is about to be called with an id that no tool returned:",
            *lines,
            "Accept if it came from you. Decline if it may be made up.",
        ]
    )
    answer = await caller.show_form(message, {})
    return {"accept": True, "decline": False}.get(str(answer.get("action")))


def _readers(graph: Graph, slug: str, finding: Finding) -> list[tuple[str, str]]:
    """The reads that take the same kind of id, each with its input, the simplest first."""
    name = finding.input.partition("[")[0].partition(".")[0]
    links = graph.links_into(slug, name)
    kinds = {(link.producer, link.output_path, link.entity) for link in links}
    found = {
        (link.consumer, link.input)
        for producer in {link.producer for link in links}
        for link in graph.links_from(producer)
        if (producer, link.output_path, link.entity) in kinds
    }
    if len(words := name_words(name)) > 1:  # a bare `id` may be anything's
        found |= {
            (node.slug, each.name)
            for node in graph.nodes.values()
            if node.toolkit == graph.nodes[slug].toolkit
            for each in node.inputs
            if each.required and name_words(each.name) == words
        }
    reads = [(tool, input) for tool, input in found if graph.nodes[tool].read_only]
    return sorted(reads, key=lambda each: (len(graph.nodes[each[0]].required), len(each[0]), each))


def _ways_out(findings: list[Finding], readers: list[list[tuple[str, str]]]) -> list[str]:
    ways = {
        f"If the user gave `{finding.input.partition('[')[0]}`, call {reads[0][0]} with it as "
        f"`{reads[0][1]}`: once that returns its record, this call will pass.": None
        for finding, reads in zip(findings, readers, strict=True)
        if reads
    }
    by_hand = (
        "Otherwise show the user the value, and ask them to vouch for it by running this in a "
        f"terminal of their own: {vouching_command()} VALUE"
    )
    return [*islice(ways, _MOST_SHOWN), by_hand]
