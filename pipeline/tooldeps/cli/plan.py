"""`tooldeps plan`: from a request, or a known tool, to steps."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from tooldeps.cli import planning
from tooldeps.cli.common import GraphOption, JsonOption, printable, say
from tooldeps.errors import TooldepsError, require_one_of

if TYPE_CHECKING:
    from tooldeps.graph.model import Graph
    from tooldeps.plans.plan import Plan

_FORMATS = ("text", "json", "mermaid", "dot", "html")
_SUFFIXES = {".txt": "text", ".mmd": "mermaid", ".dot": "dot", ".gv": "dot", ".html": "html"}


def plan_command(
    request: Annotated[str | None, typer.Argument(help="What to do, in everyday words.")] = None,
    tool: planning.ToolOption = None,
    arg: planning.ArgOption = None,
    look_up: planning.LookUpOption = None,
    each: planning.EachOption = None,
    where: planning.WhereOption = None,
    load: Annotated[
        str | None, typer.Option(metavar="FILE", help="Check, complete and show a saved plan.")
    ] = None,
    graph: GraphOption = None,
    source: planning.SourceOption = None,
    model: planning.ModelOption = None,
    api_base: planning.ApiBaseOption = None,
    k: Annotated[
        int | None,
        typer.Option("-k", min=1, help="Tools to show the model for each clause. Default: 10."),
    ] = None,
    format: Annotated[
        str | None,
        typer.Option(help="text, json, mermaid, dot or html. Default: by --out, or text."),
    ] = None,
    out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Save the plan, by default as JSON.")
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Split a request into steps, with the lookups that they need. Nothing is called."""
    import asyncio

    from tooldeps.plans.checks import check_plan
    from tooldeps.plans.complete import complete_plan
    from tooldeps.storage.files import write_atomically

    if format is not None:
        require_one_of(_FORMATS, format, "format")
    if load is not None and (request or tool):
        raise TooldepsError("--load takes neither a request nor --tool.")
    planning.require_tool(tool, arg, look_up, each)
    built = planning.open_graph(graph, source or ())
    if load is not None:
        plan = complete_plan(planning.read_plan(load), built)
        check_plan(plan, built)
    else:
        client = planning.open_model(model, api_base)
        plan = asyncio.run(planning.make_plan(built, request, client, tool, arg, look_up, each, k))
    plan = planning.narrowed(plan, where)
    if out is not None:
        saved_as = format or _SUFFIXES.get(out.suffix.lower(), "json")
        write_atomically({out: _render(plan, built, saved_as)})
    shown_as = "json" if as_json else format if format and out is None else "text"
    print(_render(plan, built, shown_as), end="")
    if out is not None and not as_json:
        say(f"Saved {out}")


def _render(plan: "Plan", graph: "Graph", format: str) -> str:
    import json

    from tooldeps.runs import draw
    from tooldeps.runs.show import plan_lines

    if format == "json":
        return json.dumps(plan.to_dict(), indent=2) + "\n"
    if format == "text":
        return printable("\n".join([*plan_lines(plan, graph), ""]))
    drawers = {"mermaid": draw.plan_mermaid, "dot": draw.plan_dot, "html": draw.plan_page}
    return drawers[format](plan, graph)
