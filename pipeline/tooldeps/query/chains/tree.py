"""A chain of calls, drawn for a terminal."""

from collections.abc import Iterator

from tooldeps.query.chains.needs import ChainStep, Needs, describe_effect

_DEEPEST_INDENT = 40


def needs_lines(result: Needs) -> Iterator[str]:
    yield from _tree(result)
    yield ""
    yield "Call in this order:"
    for number, step in enumerate(result.steps, start=1):
        yield f"  {number}. {step.tool}{_remark(step, is_target=step is result.steps[-1])}"
    yield f"Ask the user for: {', '.join(result.ask) or 'nothing'}"


def _remark(step: ChainStep, *, is_target: bool) -> str:
    if step.writes and not is_target:
        return f"  (not a lookup: {describe_effect(step.effect)})"
    return "  (unless the user knows the value)" if step.optional else ""


def _tree(result: Needs) -> Iterator[str]:
    steps = {step.tool: step for step in result.steps}
    drawn = set()
    pending: list[tuple[str, str, str | None]] = [
        (result.steps[-1].tool, "", result.steps[-1].tool)
    ]
    while pending:
        line, indent, tool = pending.pop()
        yield line
        if tool is None or tool in drawn:
            continue
        drawn.add(tool)
        branches = list(_branches(result, steps[tool]))
        for index, (text, parent) in reversed(list(enumerate(branches))):
            fork, below = ("└─ ", "   ") if index == len(branches) - 1 else ("├─ ", "│  ")
            pending.append((indent + fork + text, (indent + below)[-3 * _DEEPEST_INDENT :], parent))


def _branches(result: Needs, step: ChainStep) -> Iterator[tuple[str, str | None]]:
    """Each thing that a step needs, with the tool to draw beneath it."""
    for order in step.after:
        yield f"after {order.before}: {order.reason}", order.before
    for link in step.links:
        proof = f"{link.match_type}, {link.confidence:.2f}"
        yield f"{link.input} ← {link.producer}: {link.reason} ({proof})", link.producer
    for name in step.have:
        yield f"{name} ← at hand", None
    # A value that several tools ask for is drawn once, under the last of them.
    for question in {question.input: question for question in result.questions}.values():
        if question.tool == step.tool:
            names = " or ".join([question.input, *question.alternatives])
            fallback = "".join(f" (or else from {slug})" for slug in question.producers[:1])
            yield f"{names} ← ask the user{fallback}: {question.reason}", None
