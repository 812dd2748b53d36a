"""A small REST service for explorations in memory: a spec made of routes, and their answers."""

import asyncio
import re

import tooldeps
from tooldeps.evidence.rules.rule_file import RuleSet
from tooldeps.invokers.seam import Outcome
from tooldeps.observe.calling import Caps
from tooldeps.observe.exploration import Exploration
from tooldeps.sources import parse_catalog

ROOMY = {"calls": 500, "rate": 1e6, "seconds": 600, "timeout": 60}


def spec_of(routes):
    """Each route reads `METHOD /path operationId`."""
    paths = {}
    for route in routes:
        method, path, name = route.split()
        inputs = [
            {"name": each, "in": "path", "required": True, "schema": {"type": "string"}}
            for each in re.findall(r"\{(\w+)\}", path)
        ]
        operation = {"operationId": name, "parameters": inputs, "responses": {"200": {}}}
        paths.setdefault(path, {})[method.lower()] = operation
    return {"openapi": "3.0.0", "info": {"title": "service", "version": "1"}, "paths": paths}


def one_of(records, field):
    return lambda **given: next(
        (r for r in records if str(r[field]) == [*given.values()][-1]), None
    )


class Service:
    """`routes` maps each route to its result, or to a function that gives one; None is a 404."""

    def __init__(self, routes):
        self.spec = spec_of(routes)
        self.answers = {route.split()[-1]: answer for route, answer in routes.items()}
        self.calls = []

    async def __call__(self, call):
        self.calls.append((call.tool.slug, call.arguments))
        answer = self.answers[call.tool.slug]
        given = {name: call.arguments[name] for name in re.findall(r"\{(\w+)\}", call.tool.path)}
        result = answer(**given) if callable(answer) else answer
        if isinstance(result, Outcome):
            return result
        if result is None:
            return Outcome(status="failed", message="HTTP 404", http_status=404)
        return Outcome(result=result, http_status=200)

    @property
    def called(self):
        return {name for name, _ in self.calls}

    def explore(self, given=None, skip=(), **caps):
        tools = parse_catalog(self.spec, "service").tools
        self.exploration = Exploration(tools, RuleSet(), given or {}, skip)
        asyncio.run(self.exploration.run(self, Caps(**ROOMY | caps), lambda *_: None))
        return self.exploration

    def graph(self, folder):
        (path := folder / "observed.json").write_text(self.explore().observed().text())
        return tooldeps.build(self.spec, observed=path)
