"""A plan as Mermaid, as DOT, and as a page that needs no network and no script."""

from html import escape
from importlib.resources import files
from string import Template

from tooldeps.graph.model import Graph
from tooldeps.plans.bindings import FromStep, bindings_in
from tooldeps.plans.plan import Plan, Step
from tooldeps.runs.show import step_details, step_title
from tooldeps.schemas.paths import spell
from tooldeps.support.quoting import dot_label, mermaid_label, visible

_WIDTH, _HEIGHT, _ACROSS, _DOWN = 240, 44, 264, 110
_LONGEST_NAME = 28


def _edges(plan: Plan) -> list[tuple[int, int, str]]:
    """Parent, child and the inputs that pass, with steps numbered as the plan lists them."""
    numbers = {step.id: number for number, step in enumerate(plan.steps)}
    edges = []
    for step in plan.steps:
        bound = [(at, b) for at, b in bindings_in(step.arguments) if isinstance(b, FromStep)]
        for parent in step.parents:
            inputs = ", ".join(spell(at) for at, source in bound if source.step == parent)
            edges.append((numbers[parent], numbers[step.id], inputs or "then"))
    return edges


def _label(step: Step, graph: Graph) -> list[str]:
    return list(filter(None, [step_title(step, graph), step.task or step.words]))


def plan_mermaid(plan: Plan, graph: Graph) -> str:
    lines = [f"  s{n}[{mermaid_label(*_label(step, graph))}]" for n, step in enumerate(plan.steps)]
    lines += [f"  s{a} -->|{mermaid_label(inputs)}| s{b}" for a, b, inputs in _edges(plan)]
    return "\n".join(["flowchart TD", *lines, ""])


def plan_dot(plan: Plan, graph: Graph) -> str:
    lines = [f"  s{n} [label={dot_label(*_label(s, graph))}];" for n, s in enumerate(plan.steps)]
    lines += [f"  s{a} -> s{b} [label={dot_label(inputs)}];" for a, b, inputs in _edges(plan)]
    return "\n".join(["digraph plan {", "  node [shape=box];", *lines, "}", ""])


def plan_page(plan: Plan, graph: Graph) -> str:
    numbers = {step.id: number for number, step in enumerate(plan.steps)}
    sections = [
        f"<h2>Layer {depth}</h2><div class='layer'>"
        + "".join(_card(step, numbers[step.id], graph) for step in layer)
        + "</div>"
        for depth, layer in enumerate(plan.layers(), start=1)
    ]
    template = Template(files(__package__).joinpath("plan.html").read_text(encoding="utf-8"))
    return template.substitute(
        title=_text(plan.request or "Plan"),
        drawing=_drawing(plan, graph, numbers),
        layers="\n".join(sections),
    )


def _text(text: str) -> str:
    return escape(visible(text))


def _kind(step: Step, graph: Graph) -> str:
    if step.tool is None:
        return step.kind
    return "read" if graph.node(step.tool).reads(step.arguments) else "write"


def _card(step: Step, number: int, graph: Graph) -> str:
    details = "".join(f"<li>{_text(line)}</li>" for line in step_details(step))
    return (
        f"<article id='s{number}' class='{_kind(step, graph)}'>"
        f"<h3>{_text(step_title(step, graph))}</h3><ul>{details}</ul></article>"
    )


def _drawing(plan: Plan, graph: Graph, numbers: dict[str, int]) -> str:
    layers = plan.layers()
    # Left to right within a layer, a step sits below its parents, and off the arrows that pass it.
    column: dict[str, int] = {}
    depth = {step.id: row for row, layer in enumerate(layers) for step in layer}
    last_use = {parent: depth[step.id] for step in plan.ordered() for parent in step.parents}
    for row, layer in enumerate(layers):
        taken = {place for name, place in column.items() if last_use.get(name, 0) > row}
        for step in layer:
            place = min((column[parent] for parent in step.parents), default=0)
            while place in taken:
                place += 1
            column[step.id] = place
            taken.add(place)
    centres = {numbers[n]: (column[n] * _ACROSS + _WIDTH // 2, depth[n] * _DOWN) for n in column}
    parts = [_arrow(centres[a], centres[b], inputs) for a, b, inputs in _edges(plan)]
    for number, step in enumerate(plan.steps):
        x, y = centres[number]
        parts.append(
            f"<a href='#s{number}' class='{_kind(step, graph)}'><title>{_text(step.id)}</title>"
            f"<rect x='{x - _WIDTH // 2}' y='{y}' width='{_WIDTH}' height='{_HEIGHT}' rx='8'/>"
            f"<text x='{x}' y='{y + _HEIGHT // 2 + 5}'>{_short(step.id)}</text></a>"
        )
    width, height = max(column.values()) * _ACROSS + _WIDTH, (len(layers) - 1) * _DOWN + _HEIGHT
    return (
        f"<svg viewBox='-2 -2 {width + 4} {height + 4}' width='{width + 4}' "
        f"aria-label='The steps, and the values that pass between them'>{''.join(parts)}</svg>"
    )


def _arrow(start: tuple[int, int], end: tuple[int, int], inputs: str) -> str:
    """Straight down from the parent, turning only in the last gap between layers."""
    (x1, y1), (x2, y2) = start, end
    turn = y2 - _DOWN + _HEIGHT
    middle = (turn + y2) // 2
    x2 += max(-_WIDTH // 3, min(_WIDTH // 3, (x1 - x2) // 4))
    return (
        f"<path d='M{x1} {y1 + _HEIGHT}V{turn}C{x1} {middle} {x2} {middle} {x2} {y2 - 7}'/>"
        f"<polygon points='{x2 - 5},{y2 - 9} {x2 + 5},{y2 - 9} {x2},{y2 - 1}'/>"
        f"<text class='input' x='{(x1 + x2) // 2}' y='{middle}'>{_short(inputs)}</text>"
    )


def _short(text: str) -> str:
    return _text(text if len(text) <= _LONGEST_NAME else f"\u2026{text[1 - _LONGEST_NAME :]}")
