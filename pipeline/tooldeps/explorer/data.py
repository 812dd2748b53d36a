"""What the page knows about a graph. Records refer to each other by their place in a list."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from tooldeps.builder.recipe import Recipe
from tooldeps.chains.demands import demands_of
from tooldeps.chains.jobs import Job, jobs_of
from tooldeps.chains.needs import ChainStep, UserValue, job_of, needs_of
from tooldeps.explorer.layout import Disc, lay_out
from tooldeps.explorer.markup import words_of
from tooldeps.graph.model import Graph, Link, NearMiss, Node, Ordering, selects
from tooldeps.graph.selectors import each_choice, example_of, spell_arguments, spell_selector
from tooldeps.support.grouping import grouped

Record = dict[str, Any]


def page_data(graph: Graph, *, descriptions: bool) -> Record:
    """Without `descriptions`, nothing is read from `tools.json`."""
    layout = lay_out(graph)
    services = {key: place for place, key in enumerate(sorted(layout.services))}
    records = _Records(graph, descriptions)
    return {
        "services": [
            {"toolkit": toolkit, "name": name, **_position(layout.services[toolkit, name])}
            for toolkit, name in services
        ],
        "tools": [
            {
                **records.tool(node),
                **_position(layout.tools[slug]),
                "service": services[node.toolkit, node.service],
            }
            for slug, node in graph.nodes.items()
        ],
        "links": [records.link(edge) for edge in records.links],
    }


def _position(disc: Disc) -> Record:
    x, y, radius = (round(value, 2) for value in (disc.centre.real, disc.centre.imag, disc.radius))
    return {"x": x, "y": y, "radius": radius}


def _filled(**fields: Any) -> Record:
    """Leave out what is empty, which keeps a large page small."""
    return {key: value for key, value in fields.items() if value}


def _source(resolution: str, is_fed: bool) -> str:
    return "nowhere" if resolution == "tool" and not is_fed else resolution


class _Records:
    def __init__(self, graph: Graph, descriptions: bool) -> None:
        self.graph = graph
        self.described = graph.tools if descriptions else {}
        evidence = Recipe.from_dict(graph.recipe).evidence if self.described else ()
        self.refuted = grouped(
            ((each.consumer, each.input), NearMiss(each.producer, each.objection))
            for each in evidence
            if each.observed and each.objection
        )
        self.tools = {slug: place for place, slug in enumerate(graph.nodes)}
        links = [link for slug in graph.nodes for link in graph.links_into(slug)]
        self.links: Sequence[Link | Ordering] = [*links, *graph.orderings]
        self.places = {edge: place for place, edge in enumerate(self.links)}

    def tool(self, node: Node) -> Record:
        described = self.described.get(node.slug)
        whole = self._job(Job(node.slug))
        operations = [
            {"name": spell_selector(operation.when), "selector": operation.when, **self._job(job)}
            | {"feeds": [self.places[link] for link in job.links(self.graph)]}
            for operation, job in zip(node.operations, jobs_of(node), strict=False)
        ]
        required = {each["name"] for job in (whole, *operations) for each in job["required"]}
        return {"slug": node.slug, **whole, "inputs": self._inputs(node, required)} | _filled(
            title=node.name if node.name != node.slug else None,
            route=node.operation,
            deprecated=node.deprecated,
            description=described and words_of(described.description),
            operations=operations,
            groups=[
                {"condition": group.condition, "inputs": group.params}
                for group in self.graph.preconditions[node.slug].groups
            ],
        )

    def _inputs(self, node: Node, required: set[str]) -> list[Record]:
        """Only the inputs that the panel explains carry their description and near misses."""
        stated = {each.name: each for each in self.graph.preconditions[node.slug].required}
        explained = required | {link.input for link in self.graph.links_into(node.slug)}
        types = {name: each.type for name, each in stated.items()}
        types |= {entry.name: entry.type for entry in node.inputs}
        schemas = self.described[node.slug].inputs if node.slug in self.described else {}
        records = []
        for name, type_name in types.items():
            records.append({"name": name, "type": type_name})
            if name in explained:
                text = schemas.get(name, {}).get("description")
                kept = stated[name].near_misses if name in stated else ()
                fed_by = {link.producer for link in self.graph.links_into(node.slug, name)}
                near = [m for m in (*self.refuted[node.slug, name], *kept) if m.tool not in fed_by]
                records[-1] |= _filled(
                    description=isinstance(text, str) and words_of(text), dropped=self._near(near)
                )
        return records

    def _near(self, misses: Iterable[NearMiss]) -> list[Record]:
        known = {miss.tool: miss.reason for miss in misses if miss.tool in self.tools}
        return [{"tool": self.tools[slug], "reason": why} for slug, why in known.items()]

    def _job(self, job: Job) -> Record:
        """What differs between a whole tool and each of its operations."""
        chain = needs_of(self.graph, job)
        return {
            "effect": job.effect(self.graph),
            "required": self._required(job),
            "chain": [self._step(step, chain.steps, chain.questions) for step in chain.steps],
        }

    def _required(self, job: Job) -> list[Record]:
        stated = self.graph.preconditions[job.tool].required
        found = {each.name: (each.resolution, each.reason) for each in stated}
        if job.key:
            demands = (each for each in demands_of(self.graph, job) if len(each.inputs) == 1)
            found = {each.inputs[0]: (each.resolution, each.reason) for each in demands}
        return [
            {"name": name, "source": _source(by, bool(job.links(self.graph, name))), "reason": why}
            for name, (by, why) in found.items()
        ]

    def _step(
        self, step: ChainStep, steps: Sequence[ChainStep], questions: Sequence[UserValue]
    ) -> Record:
        jobs = [job_of(each) for each in steps]
        feeds = [(self.places[link], jobs.index(Job.behind(link)) + 1) for link in step.links]
        feeds += [(self.places[order], jobs.index(Job(order.before)) + 1) for order in step.after]
        return self._call(step.tool, step.with_arguments) | _filled(
            feeds=feeds,
            ask=[_question(each) for each in questions if job_of(each) == job_of(step)],
            optional=step.optional,
        )

    def _call(self, slug: str, arguments: Mapping[str, Any]) -> Record:
        """A tool, the arguments that it must be given, and the operation that they pick."""
        node = self.graph.nodes[slug]
        record = {"tool": self.tools[slug]} | _filled(given=spell_arguments(arguments))
        if operation := node.operation_for(arguments):
            record["operation"] = node.operations.index(operation)
        return record

    def link(self, edge: Link | Ordering) -> Record:
        evidence = {"confidence": edge.confidence, "reason": edge.reason}
        if isinstance(edge, Ordering):
            ends = {"call": self._call(edge.before, {}), "to": self.tools[edge.after]}
            return {**ends, "input": None, "matcher": "targeted", **evidence}
        call = self._call(edge.producer, edge.with_arguments)
        record = {"call": call, "to": self.tools[edge.consumer], "input": edge.input}
        operations = self.graph.nodes[edge.consumer].operations
        if edge.when and operations:
            served = (
                any(selects(edge.when, example_of(c)) for c in each_choice(o.when))
                for o in operations
            )
            record["operations"] = [place for place, is_served in enumerate(served) if is_served]
            record["selector"] = edge.when
        if edge.probability is not None:
            record["probability"] = round(edge.probability, 2)
        return {**record, "matcher": edge.match_type, **evidence} | _filled(
            observed=edge.observed,
            when=spell_selector(edge.when),
            inputPath=edge.input_path,
            outputPath=edge.output_path,
            otherPaths=edge.other_paths,
            support=[
                {"matcher": each.match_type, "confidence": each.confidence, "reason": each.reason}
                for each in edge.support
            ],
        )


def _question(question: UserValue) -> Record:
    source = _source(question.resolution, bool(question.producers))
    # Where the input's card names a producer, the chain must say why it asks all the same.
    reason = question.reason if source == "tool" else None
    names = (question.input, *question.alternatives)
    return {"names": names, "source": source} | _filled(reason=reason)
