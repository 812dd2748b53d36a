"""The inputs that a call must have, and that only a tool can supply."""

from typing import NamedTuple

from tooldeps.chains.demands import demands_of
from tooldeps.chains.jobs import Job, jobs_of
from tooldeps.graph.model import Graph, Requirement


class OpaqueInput(NamedTuple):
    job: Job
    name: str
    type: str
    sources: tuple[Job, ...]  # best first
    near_misses: tuple[str, ...]


def opaque_inputs(graph: Graph, slug: str) -> list[OpaqueInput]:
    """Those of each of a tool's operations."""
    return [each for job in jobs_of(graph.nodes[slug]) for each in opaque_inputs_of(graph, job)]


def opaque_inputs_of(graph: Graph, job: Job) -> list[OpaqueInput]:
    stated = {each.name: each for each in graph.preconditions[job.tool].required}
    types = {entry.name: entry.type for entry in graph.nodes[job.tool].inputs}
    demands = (each for each in demands_of(graph, job) if each.resolution == "tool")
    found = []
    for name in dict.fromkeys(each.inputs[0] for each in demands if len(each.inputs) == 1):
        required = stated.get(name) or Requirement(name, types.get(name, "any"), "tool", "")
        linked = [link.producer for link in graph.links_into(job.tool, name)]
        sources = [Job.behind(link) for link in job.all_links(graph, name) if link.is_likely]
        sources += [Job(slug) for slug in required.candidates if slug not in linked]
        near = (each.tool for each in required.near_misses if each.tool in graph.nodes)
        found.append(OpaqueInput(job, name, required.type, (*dict.fromkeys(sources),), (*near,)))
    return found
