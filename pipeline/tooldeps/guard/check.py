"""Stopping a call whose ids the model made up, or whose arguments break the schema."""

from collections.abc import Mapping
from typing import Any

from tooldeps.graph.model import BLOCKING_CONFIDENCE, Graph
from tooldeps.guard.guard import Guard
from tooldeps.guard.verdict import Severity, Verdict


def check(
    graph: Graph,
    tool: str,
    arguments: Mapping[str, Any] | str,
    conversation: Any = (),
    *,
    block_at: float = BLOCKING_CONFIDENCE,
    schema_faults: Severity = "warn",
) -> Verdict:
    """Check a proposed call against its schema and the conversation so far.

    `arguments` is a mapping or its JSON text. `conversation` is plain text, messages, a request
    body or plain results. The options are those of `Guard`, which need not read it all again.
    """
    guard = Guard(graph, block_at=block_at, schema_faults=schema_faults, max_bytes=None)
    guard.add(conversation)
    return guard.check(tool, arguments)
