"""Sends verdicts to OpenTelemetry. Give any adapter `on_verdict=record_verdict`."""

from tooldeps.adapters._core import needing
from tooldeps.guard.verdict import Verdict

with needing("opentelemetry"):
    from opentelemetry import trace

__all__ = ["record_verdict"]


def record_verdict(verdict: Verdict) -> None:
    """Add a span to the current trace. It holds no value, and no name that a model made up."""
    codes = [each.code for each in verdict.findings]
    attributes: dict[str, str | int | list[str]] = {
        "gen_ai.tool.name": "" if "unknown-tool" in codes else verdict.tool,
        "tooldeps.status": verdict.status,
        "tooldeps.findings": [*codes[:100]],
        "tooldeps.values.checked": len(verdict.values),
        "tooldeps.values.unsourced": sum(each.origin == "nowhere" for each in verdict.values),
    }
    trace.get_tracer("tooldeps").start_span("tooldeps.check", attributes=attributes).end()
