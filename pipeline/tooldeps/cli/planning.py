"""The options that `plan`, `run` and `resume` share, and what they stand for."""

import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from tooldeps.cli.common import graph_folder, warn
from tooldeps.cli.logged import show_logged_warnings
from tooldeps.errors import TooldepsError

if TYPE_CHECKING:
    from tooldeps.clients.chat_model import ModelClient
    from tooldeps.graph.model import Graph
    from tooldeps.plans.plan import Plan

SourceOption = Annotated[
    list[str] | None,
    typer.Option(
        "--source",
        metavar="SOURCE",
        help="Where the tools are, such as python:MODULE or mcp:COMMAND. Without --graph, the "
        "graph is built from these. Repeatable.",
    ),
]
ToolOption = Annotated[
    str | None, typer.Option("--tool", metavar="NAME", help="Plan for this tool, with no model.")
]
ArgOption = Annotated[
    list[str] | None,
    typer.Option(
        "--arg",
        metavar="[TOOL.]INPUT=VALUE",
        help="With --tool: a value for it, or for one of its lookups. Repeatable.",
    ),
]
LookUpOption = Annotated[
    list[str] | None,
    typer.Option("--look-up", metavar="INPUT", help="With --tool: find this optional input too."),
]
EachOption = Annotated[
    list[str] | None,
    typer.Option("--each", metavar="INPUT", help="With --tool: use every value found for it."),
]
WhereOption = Annotated[
    list[str] | None,
    typer.Option(
        "--where",
        metavar="[LOOKUP.]FIELD=VALUE",
        help="Of the records that a lookup finds, use only those with this value. Repeatable.",
    ),
]
ModelOption = Annotated[
    str | None,
    typer.Option(
        "--model", "--llm", metavar="MODEL", help="A litellm model. Default: the config's."
    ),
]
ApiBaseOption = Annotated[
    str | None, typer.Option("--api-base", metavar="URL", help="The model server's address.")
]

# A model on a laptop's processor can take minutes over a plan.
_MODEL_TIMEOUT = 600.0


def open_graph(folder: str | Path | None, sources: Sequence[str]) -> "Graph":
    from tooldeps.config import load_config
    from tooldeps.graph.read import load_graph

    show_logged_warnings()
    if folder is not None or not sources:
        return load_graph(graph_folder(None if folder is None else Path(folder)))
    from tooldeps.builder.pipeline import BuildOptions, run_build

    config = load_config()
    options = BuildOptions(rules=config.rules, versions=config.versions, observed=config.observed)
    result = run_build(sources, options)
    # Rules are written for a project's whole catalog, so against a part they only seem stale.
    for note in result.source_notes:
        warn(note)
    return result.graph


def open_model(name: str | None, api_base: str | None) -> "ModelClient | None":
    from tooldeps.clients.chat_model import ModelClient
    from tooldeps.config import load_config

    name = name or load_config().model
    return ModelClient(name, api_base=api_base, timeout=_MODEL_TIMEOUT) if name else None


def read_plan(path: str) -> "Plan":
    from tooldeps.plans.plan import MAX_PLAN_BYTES, Plan
    from tooldeps.storage.files import decode_text, parse_json

    if path != "-":
        return Plan.load(path)
    text = decode_text(sys.stdin.buffer.read(MAX_PLAN_BYTES), "stdin")
    return Plan.from_dict(parse_json(text, "stdin"), name="stdin")


def pairs(flag: str, items: Sequence[str] | None) -> dict[str, str]:
    for item in items or ():
        if "=" not in item:
            raise TooldepsError(f"{flag} {item}: write it as NAME=VALUE.")
    return dict(item.split("=", 1) for item in items or ())


def narrowed(plan: "Plan", where: Sequence[str] | None) -> "Plan":
    from tooldeps.plans.conditions import with_conditions

    conditions = pairs("--where", where)
    if len(conditions) < len(set(where or ())):
        raise TooldepsError("--where gives one field two values, and no record can have both.")
    return with_conditions(plan, conditions)


async def make_plan(
    graph: "Graph",
    request: str | None,
    model: "ModelClient | None",
    tool: str | None,
    arg: list[str] | None,
    look_up: list[str] | None,
    each: list[str] | None,
    k: int | None = None,
) -> "Plan":
    """With a tool, the request is kept only as words for a model to choose by."""
    from tooldeps.plans.arguments import TypedText
    from tooldeps.plans.complete import plan_tool
    from tooldeps.plans.planner import DEFAULT_TOOLS, plan_request

    if tool is not None:
        arguments: dict[str, Any] = {
            name: TypedText(text) for name, text in pairs("--arg", arg).items()
        }
        plan = plan_tool(graph, tool, arguments=arguments, look_up=look_up or (), each=each or ())
        return plan.model_copy(update={"request": request or ""})
    if request is None or model is None:
        raise TooldepsError("Give a request and --model MODEL, or --tool NAME, or a plan file.")
    return await plan_request(graph, request, model=model, k=k or DEFAULT_TOOLS)


def require_tool(tool: str | None, *options: list[str] | None) -> None:
    if tool is None and any(options):
        raise TooldepsError("--arg, --look-up and --each go with --tool.")
