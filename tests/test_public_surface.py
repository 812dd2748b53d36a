import ast
import inspect
import subprocess
import sys
import textwrap
import typing
from functools import cache
from pathlib import Path

import tooldeps

ROOT = Path(tooldeps.__file__).parent
# Members that other modules of the package call, and that no doc offers.
FOR_THE_PACKAGE = {"Graph.names", "Graph.outlines", "Graph.recipe", "Runs.create", "Runs.reopen"}
PUBLIC = """
BoundCall Call CallState ChainStep ComposioInvoker Effect Finding FromStep Graph Input InputGroup
LeftOut Link McpInvoker ModelClient Needs Node Option Ordering Outcome Pick Plan Precondition
OpenApiInvoker
PythonInvoker Question Reading
    Requirement ResponseLink Run Runner Runs Selected Selection Sourced Started
Step StepState Support Tokens Tool ToolError ToolExport TooldepsError UserValue Verdict ask_person
build check complete_plan expand export_graph export_tools function_graph function_schemas
load_graph needs plan_request plan_tool search Considered Explanation InputReading NearMiss why
Operation Guard
"""


def test_the_public_names_are_these_and_each_is_what_it_says():
    assert tooldeps.__all__ == dir(tooldeps) == sorted(PUBLIC.split())
    assert [getattr(tooldeps, name).__name__ for name in tooldeps.__all__] == tooldeps.__all__


def test_importing_the_package_loads_nothing_else():
    code = "import sys, tooldeps; print([m for m in sys.modules if m.startswith('tooldeps.')])"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "[]"


def annotations_of(value):
    """What a function returns, or what the public members of a class hold and return."""
    if not inspect.isclass(value):
        return [hints_of(value).get("return")]
    members = {}
    for owner in reversed([each for each in value.__mro__ if is_ours(each)]):
        members |= {k: v for k, v in hints_of(owner).items() if k in inspect.get_annotations(owner)}
        for name, member in dict(vars(owner)).items():
            function = getattr(member, "fget", None) or getattr(member, "func", member)
            function = inspect.unwrap(getattr(function, "__func__", function))
            if inspect.isfunction(function) and is_ours(function) and not name.startswith("_"):
                members[name] = hints_of(function).get("return")
        members |= set_in_init(owner)
    return [
        hint
        for name, hint in members.items()
        if not name.startswith("_") and f"{value.__name__}.{name}" not in FOR_THE_PACKAGE
    ]


def set_in_init(owner):
    """An attribute has its own annotation, or else that of the parameter of its name."""
    init = vars(owner).get("__init__")
    if init is None or not Path(init.__code__.co_filename).is_relative_to(ROOT):
        return {}
    found = {}
    nodes = list(ast.walk(ast.parse(textwrap.dedent(inspect.getsource(init)))))
    for node in nodes:
        if isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store):
            found[node.attr] = hints_of(init).get(node.attr)
    for node in nodes:
        if isinstance(node, ast.AnnAssign) and isinstance(node.target, ast.Attribute):
            found[node.target.attr] = eval(ast.unparse(node.annotation), names_in(init))
    return found


def hints_of(value):
    return typing.get_type_hints(value, localns=names_in(value))


def names_in(value):
    return module_names(sys.modules[value.__module__])


@cache
def module_names(module):
    """A module's names, and those that it imports only for the type checker."""
    names = dict(vars(module))
    for node in ast.parse(inspect.getsource(module)).body:
        if isinstance(node, ast.If) and ast.unparse(node.test) == "TYPE_CHECKING":
            exec("\n".join(map(ast.unparse, node.body)), names)
    return names


def is_ours(value):
    return value.__module__.startswith("tooldeps.")


def classes_in(hint):
    if inspect.isclass(hint) and is_ours(hint):
        yield hint
    for inner in hint if isinstance(hint, list) else typing.get_args(hint):
        yield from classes_in(inner)


def test_every_type_that_a_caller_can_be_handed_is_public():
    pending = [getattr(tooldeps, name) for name in tooldeps.__all__]
    reached, private = set(pending), []
    for value in pending:
        for found in classes_in(annotations_of(value)):
            if found not in reached:
                reached.add(found)
                pending.append(found)
                private.append(f"{found.__module__}.{found.__name__}, through {value.__name__}")
    assert not private, "\n".join(private)
    assert {tooldeps.Node, tooldeps.Link, tooldeps.Tool, tooldeps.Precondition} <= set(
        classes_in(annotations_of(tooldeps.Graph))
    )


def test_a_type_checker_sees_the_same_names():
    tree = ast.parse((ROOT / "__init__.py").read_text())
    imports = [node for node in ast.walk(tree) if isinstance(node, ast.ImportFrom)]
    stated = {each.asname: node.module for node in imports for each in node.names if each.asname}
    assert stated == {name: getattr(tooldeps, name).__module__ for name in tooldeps.__all__}
