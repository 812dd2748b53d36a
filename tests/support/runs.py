"""Plans over plain functions, with a graph that is written out rather than inferred."""

import asyncio

from tooldeps import Graph, Plan, PythonInvoker, Runner
from tooldeps.catalog import Effect
from tooldeps.graph.model import Input, Node
from tooldeps.sources.python.find import find_functions, function_tool


def step(tool, *, id=None, after=(), **arguments):
    return {"id": id or tool, "tool": tool, "arguments": arguments, "after": list(after)}


def found(step_id, path=None, **options):
    return {"$from": step_id, "path": path, **options}


def plan_of(*steps, request=""):
    return Plan.from_dict({"request": request, "steps": steps})


class Bench:
    """Runs plans on functions. Those named list_, get_ or find_ read, and the others write."""

    def __init__(self, *functions, **options):
        tools = [function_tool(*pair) for pair in find_functions(*functions).items()]
        self.graph = Graph(map(_node, tools), load_tools=lambda: tools)
        self.calls = []
        self._invoker = PythonInvoker(*functions)
        self._options = options

    async def _invoke(self, call):
        self.calls.append((call.tool.slug, call.arguments))
        return await self._invoker(call)

    def calls_of(self, tool):
        return [arguments for name, arguments in self.calls if name == tool]

    def runner(self, **options):
        return Runner(self.graph, self._invoke, **{**self._options, **options})

    def run(self, *steps, request="", **options):
        return asyncio.run(self.runner(**options).run(plan_of(*steps, request=request)))

    def resume(self, run, reply=None, *, answers=None, retry=False, **options):
        resumed = self.runner(**options).resume(run.id, reply, answers=answers, retry=retry)
        return asyncio.run(resumed)


def _node(tool):
    reads = tool.slug.startswith(("list_", "get_", "find_"))
    inputs = tuple(Input(name, "any", name in tool.required) for name in tool.inputs)
    return Node(
        tool.slug, tool.slug, "kit", "kit", Effect.READ if reads else Effect.UNKNOWN, inputs
    )


def statuses(run):
    return {name: state.status for name, state in run.steps.items()}
