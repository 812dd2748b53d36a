"""A job is one step of a chain: a tool, or one operation of a tool that has several."""

import json
from collections.abc import Mapping
from typing import Any, NamedTuple

from tooldeps.catalog import Effect
from tooldeps.errors import TooldepsError, did_you_mean
from tooldeps.graph.model import Graph, Link, Node, required_of, selects
from tooldeps.graph.names import name_words
from tooldeps.graph.selectors import example_of, leaves, spell_call
from tooldeps.language.lexicon import word_set

_STATED = ("targeted", "trace")
_UNDOING = word_set("refund void reverse revert rollback undo reject decline withdraw retract")


class Job(NamedTuple):
    """With no arguments, it stands for the whole tool, whichever operation is meant."""

    tool: str
    key: str = ""  # the arguments as JSON, so that a job can be hashed and sorted

    @classmethod
    def of(cls, tool: str, arguments: Mapping[str, Any]) -> "Job":
        return cls(tool, json.dumps(arguments, sort_keys=True, default=dict) if arguments else "")

    @classmethod
    def behind(cls, link: Link) -> "Job":
        return cls.of(link.producer, link.with_arguments)

    @classmethod
    def of_call(cls, node: Node, arguments: Mapping[str, Any]) -> "Job":
        """The operation that a call's arguments pick, or that they can only mean."""
        operation = node.operation_for(arguments)
        if len(node.operations) == 1:
            only = node.operations[0]
            if all(name in node.required and name not in arguments for name in only.when):
                operation = only
        return cls.of(node.slug, example_of(operation.when, arguments) if operation else {})

    @property
    def arguments(self) -> dict[str, Any]:
        return json.loads(self.key) if self.key else {}

    def effect(self, graph: Graph) -> Effect:
        node = graph.nodes[self.tool]
        return node.effect_of(self.arguments) if self.key else node.effect

    def reads(self, graph: Graph) -> bool:
        return self.effect(graph) is Effect.READ

    def links(self, graph: Graph, input: str | None = None) -> list[Link]:
        """The links that are fit to follow or to advise, best first."""
        undoes = self._undoes(graph)
        return [
            link
            for link in self.all_links(graph, input)
            # Nobody makes a thing in order to undo it, unless a rule or a real call says so.
            if link.is_likely
            and not (undoes and link.match_type not in _STATED and _makes(graph, link))
        ]

    def _undoes(self, graph: Graph) -> bool:
        effect = self.effect(graph)
        words = name_words(f"{graph.nodes[self.tool].local_name} {self.key}")
        is_named_so = effect not in (Effect.READ, Effect.CREATE) and not _UNDOING.isdisjoint(words)
        return effect is Effect.DELETE or is_named_so

    def all_links(self, graph: Graph, input: str | None = None) -> list[Link]:
        links = graph.links_into(self.tool, input)
        if not self.key or not graph.nodes[self.tool].operation_for(arguments := self.arguments):
            return links
        return [link for link in links if selects(link.when, arguments)]

    def required(self, graph: Graph) -> list[str]:
        node = graph.nodes[self.tool]
        return required_of(node, node.operation_for(self.arguments))

    def serves(self, link: Link) -> bool:
        """Whether this job's result may hold a link's value."""
        is_open = not self.key or not link.with_arguments
        return link.producer == self.tool and (is_open or Job.behind(link) == self)

    def __str__(self) -> str:
        return spell_call(self.tool, self.arguments)


def jobs_of(node: Node) -> list[Job]:
    """Each way to call a tool."""
    return [Job.of(node.slug, example_of(each.when)) for each in node.operations] or [
        Job(node.slug)
    ]


def looks_up(graph: Graph, link: Link) -> bool:
    """Whether the call that yields a link's value only reads."""
    return graph.nodes[link.producer].reads(link.with_arguments)


def chosen_job(node: Node, arguments: Mapping[str, Any]) -> tuple[Job, list[str]]:
    """Read what a person says a call will be given: its job, and the names of its other inputs.

    A selector inside a wrapper may be nested, dotted, or called by its own name.
    """
    values: dict[tuple[str, ...], list[Any]] = {}
    for at, fitting in (leaf for each in node.operations for leaf in leaves(each.when)):
        values.setdefault(at, []).extend(fitting)
    inputs = [entry.name for entry in node.inputs]
    places = {at[-1]: at for at in values if at[-1] not in inputs}
    places |= {".".join(at): at for at in values}
    picked: dict[str, Any] = {}
    others = []
    for given, value in leaves(arguments):
        name = ".".join(given)
        if place := places.get(name):
            if value not in values[place]:
                known = list(map(str, values[place]))
                advice = did_you_mean(str(value), known) or f" It has {', '.join(known)}."
                raise TooldepsError(f"{node.slug} has no known {name} {value!r}.{advice}")
            holder = picked
            for step in place[:-1]:
                holder = holder.setdefault(step, {})
            holder[place[-1]] = value
        elif given[0] not in inputs:
            advice = did_you_mean(name, [*inputs, *places])
            raise TooldepsError(f"{node.slug} has no input {given[0]!r}.{advice}")
        elif not any(at[0] == given[0] for at in values):
            others.append(given[0])
    return Job.of_call(node, picked), others


def _makes(graph: Graph, link: Link) -> bool:
    return graph.nodes[link.producer].effect_of(link.with_arguments) is Effect.CREATE
