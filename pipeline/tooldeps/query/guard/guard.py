"""A guard that takes a conversation one event at a time."""

import threading
from collections.abc import Mapping
from dataclasses import replace
from typing import Any, Literal

from tooldeps.catalog import Effect
from tooldeps.graph.model import BLOCKING_CONFIDENCE, Graph
from tooldeps.query.guard.check import check
from tooldeps.query.guard.verdict import Finding, Verdict
from tooldeps.results.conversation import EventReader
from tooldeps.results.events import Event, ToolResult, UserText
from tooldeps.results.unwrap import unwrap


class Guard:
    """Remembers what the user gave and what tools returned, and checks calls against that.

    With `sees_user=False`, as in a gateway, an unknown id may be one that the user typed: a read
    passes, and a write gets a verdict that `needs_confirming`.
    """

    def __init__(
        self,
        graph: Graph,
        *,
        block_at: float = BLOCKING_CONFIDENCE,
        schema_faults: Literal["block", "warn"] = "block",
        sees_user: bool = True,
    ) -> None:
        self.graph = graph
        self.block_at = block_at
        self.schema_faults = schema_faults
        self.sees_user = sees_user
        self._lock = threading.RLock()
        self._reader = EventReader()
        self._history: list[Any] = []

    def add_user(self, content: Any) -> None:
        """Take in the user's words, or a system prompt."""
        self.add_event(UserText(content))

    def add_result(self, tool: str, arguments: Any, result: Any, *, failed: bool = False) -> None:
        """Take in what a call returned: a value, its JSON text or an MCP reply."""
        reply = unwrap(result)
        failed = failed or reply.seems_failed
        self.add_event(ToolResult(reply.value, tool, arguments, failed, reply.rest))

    def add(self, messages: Any) -> None:
        """Take in a message, a streamed chunk, a list of them or a request body."""
        with self._lock:
            for event in self._reader.read(messages):
                self.add_event(event)

    def add_event(self, event: Event) -> None:
        if isinstance(event, UserText):
            self._history.append({"role": "user", "content": [event.content]})
        elif isinstance(event, ToolResult):
            call = {"tool": event.tool, "arguments": event.arguments, "result": event.content}
            self._history.append({**call, "error": event.failed})

    def confirm(self, verdict: Verdict) -> None:
        """Record that a person vouched for the values that a verdict doubted."""
        self.add_user([each.value for each in verdict.values if each.origin == "nowhere"])

    def check(self, tool: str, arguments: Mapping[str, Any] | str) -> Verdict:
        verdict = check(self.graph, tool, arguments, list(self._history), block_at=self.block_at)
        node = self.graph.nodes.get(verdict.tool)
        given = arguments if isinstance(arguments, Mapping) else {}
        findings: list[Finding] = []
        for finding in verdict.findings:
            if finding.code in ("invalid", "missing") and self.schema_faults == "warn":
                findings.append(replace(finding, severity="warn"))
            elif finding.code != "ungrounded" or self.sees_user:
                findings.append(finding)
            elif node and node.effect_of(given) is not Effect.READ and finding.severity == "block":
                findings.append(replace(finding, code="unconfirmed"))
        return replace(verdict, findings=tuple(findings))
