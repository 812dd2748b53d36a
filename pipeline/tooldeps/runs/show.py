"""Plans and runs as lines of text."""

from collections.abc import Mapping
from typing import Any

from tooldeps.graph.model import Graph
from tooldeps.plans.bindings import FromStep, FromUser, binding_of
from tooldeps.plans.plan import Plan, Step
from tooldeps.results.values import leaves
from tooldeps.runs.journal.events import BoundCall, Question
from tooldeps.runs.journal.state import Run
from tooldeps.schemas.paths import name_at
from tooldeps.storage.records import Tokens
from tooldeps.support.quoting import brief, visible

_MOST_OPTIONS = 20
_WHOLE = 10**9


def describe_value(value: Any) -> str:
    """An argument, with each binding in words."""
    binding = binding_of(value)
    if isinstance(binding, FromUser):
        return f"<ask: {visible(binding.question)}>"
    if isinstance(binding, FromStep):
        what = binding.path or " ".join(filter(None, [binding.entity, binding.key]))
        many = "" if binding.many == "choose" else binding.many
        return visible(f"<{' '.join(filter(None, [many, what, 'from', binding.step]))}>")
    if isinstance(value, dict):
        return "{" + ", ".join(f"{brief(k)}: {describe_value(v)}" for k, v in value.items()) + "}"
    if isinstance(value, list):
        return f"[{', '.join(map(describe_value, value))}]"
    return brief(value, _WHOLE)


def describe_conditions(where: Mapping[str, Any]) -> str:
    return visible(" and ".join(f"{name} = {brief(value)}" for name, value in where.items()))


def step_title(step: Step, graph: Graph) -> str:
    if step.tool is None:
        return f"{step.id}: {'needs no action' if step.kind == 'remark' else 'NO TOOL FITS'}"
    marks = ["added lookup"] * step.inserted
    marks += [] if graph.node(step.tool).reads(step.arguments) else ["needs approval"]
    name = step.id if step.id == step.tool else f"{step.id}: {step.tool}"
    return f"{name} ({', '.join(marks)})" if marks else name


def step_details(step: Step) -> list[str]:
    lines = [brief(step.words, 500)] if step.words and not step.inserted else []
    lines += [visible(step.task)] if step.task and step.task != step.words else []
    lines += [f"{visible(name)} = {describe_value(each)}" for name, each in step.arguments.items()]
    lines += [f"where {describe_conditions(step.where)}"] * bool(step.where)
    return lines + [visible(f"after {', '.join(step.after)}")] * bool(step.after)


def plan_lines(plan: Plan, graph: Graph) -> list[str]:
    lines = [f"Request: {visible(plan.request)}"] if plan.request else []
    lines += [f"Where: {describe_conditions(plan.where)}"] * bool(plan.where)
    for number, layer in enumerate(plan.layers(), start=1):
        calls = sum(step.kind == "call" for step in layer)
        lines.append(f"Layer {number}{' (in parallel)' if calls > 1 else ''}")
        for step in layer:
            lines.append(f"  {visible(step_title(step, graph))}")
            lines += [f"      {line}" for line in step_details(step)]
    return lines + _usage_lines(plan.usage)


def describe_call(step: Step, call: BoundCall) -> str:
    """A call in full, since it is what a person approves, with what each id stands for."""
    labels = {pick.input: f" [{pick.label}]" for pick in call.picks if pick.label}

    def told(name: str, value: Any) -> str:
        inner = dict.fromkeys(name_at((name, *at)) for at, _ in leaves(value))
        return "".join(labels.get(each, "") for each in inner)

    arguments = (
        f"{name}={brief(value, _WHOLE)}{told(name, value)}"
        for name, value in call.arguments.items()
    )
    return visible(f"{step.tool}({', '.join(arguments)})")


def question_lines(question: Question, most: int = _MOST_OPTIONS) -> list[str]:
    first, *rest = question.text.split("\n")
    lines = [f"{question.id}: {first}".removeprefix(": "), *(f"  {line}" for line in rest)]
    if question.kind == "approval":
        return [*lines, "    It needs your approval. Reply yes or no."]
    for option in question.options[:most]:
        value = option.value if isinstance(option.value, str) else brief(option.value)
        lines.append(visible(f"    {value}  {option.label}".rstrip()))
    if len(question.options) > most:
        lines.append(f"    and {len(question.options) - most} more, which --json lists")
    schema = question.reply_schema
    if not question.options and ("enum" in schema or "properties" in schema):
        shape = "one of" if "enum" in schema else "a JSON object with"
        lines.append(
            f"    Reply with {shape} {brief(list(schema.get('enum') or schema['properties']))}."
        )
    return lines


def run_lines(run: Run) -> list[str]:
    lines = [f"Run {run.id}: {run.status}"]
    width = max(len(visible(name)) for name in run.steps)
    for state in run.steps.values():
        step = state.step
        detail = run.note(state) or ("" if state.status != "success" else brief(state.result, 120))
        detail += f": {brief(step.words)}" if step.kind != "call" else ""
        lines.append(
            f"  {visible(step.id):<{width}}  {state.status:<7}  {visible(detail)}".rstrip()
        )
    if run.digression is not None:
        lines += ["", "That reply starts a new discussion. This run is unchanged."]
    for question in run.questions:
        lines += ["", *question_lines(question)]
    return (
        lines
        + (["", *run.answer.expandtabs().splitlines()] if run.answer else [])
        + _usage_lines(run.usage)
    )


def _usage_lines(usage: Tokens) -> list[str]:
    if not usage.calls:
        return []
    tokens = f"{usage.prompt_tokens} prompt and {usage.completion_tokens} completion tokens"
    return [f"Model calls: {usage.calls}, with {tokens}."]
