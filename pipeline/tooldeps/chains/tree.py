"""A chain of calls, drawn for a terminal."""

from collections.abc import Iterator

from tooldeps.chains.jobs import Job
from tooldeps.chains.needs import ChainStep, Needs, describe_effect, job_of
from tooldeps.graph.model import Link
from tooldeps.graph.selectors import leaves, spell_selector

_DEEPEST_INDENT = 40


def needs_lines(result: Needs) -> Iterator[str]:
    yield from _tree(result)
    yield ""
    yield "Call in this order:"
    for number, step in enumerate(result.steps, start=1):
        yield f"  {number}. {job_of(step)}{_remark(step, is_target=step is result.steps[-1])}"
    yield from _closing(result)


def _closing(result: Needs) -> Iterator[str]:
    links = [link for step in result.steps for link in step.links]
    # A lookup fills one field of an object, and says nothing of the others.
    partly = (k.input for k in links if _is_field(k))
    rest = [
        f"any other fields of {name}" for name in dict.fromkeys(partly) if name not in result.ask
    ]
    if asked := [*result.ask, *rest]:
        yield f"Ask the user for: {', '.join(asked)}"
    elif links:
        yield "Lookups give every required value. If one finds several, ask the user which."
    elif not result.operations:
        is_given = any(step.have or step.with_arguments for step in result.steps)
        yield "Every required value is at hand." if is_given else "No value is required."
    choices: dict[str, list[str]] = {}
    for at, values in (leaf for when in result.operations for leaf in leaves(when)):
        choices.setdefault(".".join(at), []).extend(values)
    if choices:
        yield f"What else it needs depends on the operation: --with {spell_selector(choices)}"


def _is_field(link: Link) -> bool:
    return "." in (link.input_path or "").partition(link.input)[2]


def _remark(step: ChainStep, *, is_target: bool) -> str:
    if step.writes and not is_target:
        return f"  (not a lookup: {describe_effect(step.effect)})"
    return "  (unless the user knows the value)" if step.optional else ""


def _tree(result: Needs) -> Iterator[str]:
    steps = {job_of(step): step for step in result.steps}
    drawn = set()
    target = job_of(result.steps[-1])
    pending: list[tuple[str, str, Job | None]] = [(str(target), "", target)]
    while pending:
        line, indent, job = pending.pop()
        yield line
        if job is None or job in drawn:
            continue
        drawn.add(job)
        branches = list(_branches(result, steps[job]))
        for index, (text, parent) in reversed(list(enumerate(branches))):
            fork, below = ("└─ ", "   ") if index == len(branches) - 1 else ("├─ ", "│  ")
            pending.append((indent + fork + text, (indent + below)[-3 * _DEEPEST_INDENT :], parent))


def _branches(result: Needs, step: ChainStep) -> Iterator[tuple[str, Job | None]]:
    """Each thing that a step needs, with the job to draw beneath it."""
    for order in step.after:
        yield f"after {order.before}: {order.reason}", Job(order.before)
    for link in step.links:
        proof = f"{link.match_type}, {link.confidence:.2f}"
        name = (
            link.input_path.removeprefix("$.")
            if _is_field(link) and link.input_path
            else link.input
        )
        if link.when and not step.with_arguments:
            name += f" (for {spell_selector(link.when)})"
        yield f"{name} ← {Job.behind(link)}: {link.reason} ({proof})", Job.behind(link)
    for name in step.have:
        yield f"{name} ← at hand", None
    # A value that several tools ask for is drawn once, under the last of them.
    for question in {question.input: question for question in result.questions}.values():
        if job_of(question) == job_of(step):
            names = " or ".join([question.input, *question.alternatives])
            fallback = "".join(f" (or else from {slug})" for slug in question.producers[:1])
            yield f"{names} ← ask the user{fallback}: {question.reason}", None
