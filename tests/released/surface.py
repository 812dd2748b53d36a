"""Lists what a program can use of the installed tooldeps, and compares two such lists.

A list maps each name to its traits. Objects are named by the way that a program reaches them, as in
`Graph.links[].reason`, so that a class which is not exported may move or change its name.
"""

import asyncio
import enum
import inspect
import os
import re
import sys
from collections.abc import Mapping
from unittest import mock

import typer
from mcp import Client, StdioServerParameters
from pydantic import BaseModel

import tooldeps
from released.releases import carry_on, command, depot_runner, depot_tools

_PROTOCOLS = ("__call__", "__aenter__", "__aexit__", "__iter__", "__len__", "__getitem__")
_BY_POSITION = ("POSITIONAL_ONLY", "POSITIONAL_OR_KEYWORD")
_BY_NAME = ("POSITIONAL_OR_KEYWORD", "KEYWORD_ONLY")
_ANY_DEFAULT = "<object>"
_FOR_DEVELOPERS = ("architecture", "development")


def python_surface(folder, scratch):
    found = {}
    for name in tooldeps.__all__:
        public = getattr(tooldeps, name)
        found[f"tooldeps.{name}"] = traits = signature(public) if callable(public) else {}
        if inspect.isclass(public) and issubclass(public, Exception):
            traits["accepts"] = [base.__name__ for base in public.__mro__]
    for path, value in _samples(folder, scratch):
        _walk(path, value, found, ())
    return found


def documented(names, checkout):
    """Only the names that the user docs of a checkout show as code. The rest may change freely."""
    pages = [checkout / "README.md", *checkout.glob("docs/*.md")]
    prose = (page.read_text(encoding="utf-8") for page in pages if page.stem not in _FOR_DEVELOPERS)
    code = "\n".join(re.findall(r"(?s)```.*?```|`[^`]+`", "\n".join(prose)))
    words = {_any_case(word) for word in re.findall(r"\w+", code)}

    def shown(path):
        steps = re.findall(r"\w+", re.sub(r"^observer\(\w+\)", "", path))
        return all(_any_case(step) in words or step in _PROTOCOLS for step in steps)

    def is_called(path):
        name = path.rpartition(".")[2]
        return name in _PROTOCOLS or re.search(rf"\b{re.escape(name)}\(", code)

    return {
        path: {key: each for key, each in traits.items() if key == "accepts" or is_called(path)}
        for path, traits in names.items()
        if shown(path)
    }


def _any_case(name):
    """The docs give a member once, as `match_type` or as its key `matchType`."""
    return name.replace("_", "").lower()


def _samples(folder, scratch):
    """A real object of each kind that a program is handed."""
    graph = tooldeps.load_graph(folder / "written/artifacts")
    events, calls = [], []

    def watched(invoker):
        return lambda call: calls.append(call) or invoker(call)

    runs = tooldeps.Runs(scratch)
    runner = depot_runner(folder, runs, wrap=watched, observer=lambda _, e: events.append(e))
    plan = tooldeps.Plan.load(folder / "given/plan.json")
    paused = asyncio.run(runner.run(plan))
    done = asyncio.run(carry_on(runner, paused))
    with mock.patch.dict(os.environ, COMPOSIO_API_KEY="unused"):
        composio = tooldeps.ComposioInvoker()
    return [
        ("Graph", graph),
        ("needs()", tooldeps.needs(graph, "close_ticket")),
        ("needs()", tooldeps.needs(graph, "merge_ticket")),
        ("search()", tooldeps.search(graph, "merge ticket", model=False)),
        ("expand()", tooldeps.expand(graph, ["merge_ticket", "void_invoice"], 3)),
        ("check()", tooldeps.check(graph, "merge_ticket", {"ticket_id": "tk_1"}, "Merge it")),
        ("export_tools()", tooldeps.export_tools(graph, "openai-strict")),
        ("Plan", plan),
        ("Run", paused),
        ("Run", done),
        ("Runs", runs),
        ("Runner", runner),
        ("Call", calls[0]),
        ("Outcome", tooldeps.Outcome()),
        ("ToolError", tooldeps.ToolError("no")),
        ("ModelClient", tooldeps.ModelClient("openai/scripted")),
        ("PythonInvoker", tooldeps.PythonInvoker(*depot_tools(folder))),
        ("McpInvoker", tooldeps.McpInvoker()),
        ("ComposioInvoker", composio),
        *((f"observer({event.event})", event) for event in events),
    ]


def _walk(path, value, found, above):
    if any(value is each for each in above):
        return
    above = (*above, value)
    if isinstance(value, enum.Enum):
        found[f"{path}.value"] = {"accepts": [member.value for member in type(value)]}
    elif type(value).__module__.partition(".")[0] == "tooldeps":
        for name in _member_names(value):
            member = getattr(value, name)
            found[f"{path}.{name}"] = signature(member) if inspect.isroutine(member) else {}
            _walk(f"{path}.{name}", member, found, above)
        if hasattr(value, "to_dict"):
            found.update({f"{path}.to_dict()[{key}]": {} for key in value.to_dict()})
    elif isinstance(value, Mapping | list | tuple):
        for item in value.values() if isinstance(value, Mapping) else value:
            _walk(f"{path}[]", item, found, above)


def _member_names(value):
    foreign = {*dir(BaseModel), *dir(Exception)}
    names = (name for name in dir(value) if name not in foreign)
    return [name for name in names if not name.startswith("_") or name in _PROTOCOLS]


def signature(function):
    try:
        parameters = inspect.signature(function).parameters.values()
    except ValueError:  # an exception that keeps the built-in constructor
        return {}
    return {
        "async": inspect.iscoroutinefunction(function),
        "parameters": [
            _parameter(each.name, each.kind.name, each.default is each.empty, each.default)
            for each in parameters
        ],
    }


def _parameter(name, kind, required, default, **traits):
    if not required:
        default = list(default) if isinstance(default, tuple) else default
        plain = isinstance(default, str | int | float | list | None)
        traits["default"] = default if plain else _ANY_DEFAULT
    return {"name": name, "kind": kind, **traits}


def command_surface():
    # Catch the application as the command starts it, wherever it is defined.
    with mock.patch.object(typer.Typer, "__call__", autospec=True) as started:
        command()
    return dict(_commands("tooldeps", typer.main.get_command(started.call_args.args[0])))


def _commands(path, group):
    parameters = []
    for each in sorted(group.params, key=lambda each: each.param_type_name != "argument"):
        if each.param_type_name == "argument":
            names, kind = [each.name], "POSITIONAL_ONLY"
            accepts = ["<value>"] + ["<several>"] * (each.nargs == -1)
        else:
            names, kind = [*each.opts, *each.secondary_opts], "KEYWORD_ONLY"
            accepts = ["<flag>" if each.is_flag else "<value>"] + ["<several>"] * each.multiple
        parameters += [
            _parameter(name, kind, each.required, each.default, accepts=accepts) for name in names
        ]
    yield path, {"parameters": parameters}
    for name, child in getattr(group, "commands", {}).items():
        yield from _commands(f"{path} {name}", child)


def mcp_surface(folder):
    arguments = ["-m", "tooldeps", "serve", "--no-model", "--graph", f"{folder}/written/artifacts"]

    async def listed():
        async with Client(StdioServerParameters(command=sys.executable, args=arguments)) as client:
            return (await client.list_tools()).tools

    return {tool.name: {"parameters": _inputs(tool.input_schema)} for tool in asyncio.run(listed())}


def _inputs(schema):
    return [
        _parameter(
            name,
            "KEYWORD_ONLY",
            name in schema.get("required", ()),
            each.get("default"),
            accepts=[form.get("type") for form in each.get("anyOf", [each])],
        )
        for name, each in schema["properties"].items()
    ]


# Breaks that users gain by. CHANGELOG.md has the upgrade step of each.
ANNOUNCED = ("schema_faults has a new default, 'warn'", "--schema-faults has a new default, 'warn'")


def breaks(released, today):
    """Each way in which a program that was written against `released` could fail today."""
    found = []
    for name, old in released.items():
        faults = _changes(old, today[name]) if name in today else ["is gone"]
        found += [f"{name}: {fault}" for fault in faults]
    return [each for each in found if not each.endswith(ANNOUNCED)]


def _changes(old, new):
    for value in old.get("accepts", ()):
        if value not in new.get("accepts", ()):
            yield f"has lost {value}"
    if old.get("async", new.get("async")) != new.get("async"):
        yield "has changed between sync and async"
    if "default" in old and "default" not in new:
        yield "is now required"
    elif old.get("default", _ANY_DEFAULT) not in (_ANY_DEFAULT, new.get("default")):
        yield f"has a new default, {new['default']!r}"
    if "parameters" in old and "parameters" not in new:
        yield "can no longer be called"
    elif "parameters" in old:
        yield from _parameter_changes(old["parameters"], new["parameters"])


def _parameter_changes(old, new):
    kept = []
    for place, parameter in enumerate(old):
        if successor := _successor(parameter, place, new):
            kept.append(successor)
            yield from (f"{parameter['name']} {each}" for each in _changes(parameter, successor))
        else:
            yield f"{parameter['name']} can no longer be passed as it was"
    for each in new:
        if each not in kept and "default" not in each and not each["kind"].startswith("VAR_"):
            yield f"{each['name']} is new and required"


def _successor(old, place, parameters):
    """The parameter that takes every argument which `old` took."""
    if old["kind"].startswith("VAR_"):
        return next((new for new in parameters if new["kind"] == old["kind"]), None)
    for new_place, new in enumerate(parameters):
        by_position = new["kind"] in _BY_POSITION and new_place == place
        by_name = new["kind"] in _BY_NAME and new["name"] == old["name"]
        if (by_position or old["kind"] not in _BY_POSITION) and (
            by_name or old["kind"] not in _BY_NAME
        ):
            return new
    return None
