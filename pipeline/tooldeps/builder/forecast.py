"""What a build would give if a link were forbidden, and what it dropped where it found none."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice

from tooldeps.builder.passes import Inference
from tooldeps.builder.preconditions import MAX_NEAR_MISSES
from tooldeps.builder.recipe import Recipe
from tooldeps.graph.model import Graph, Link, NearMiss
from tooldeps.inference.decide import MAX_PRODUCERS, Decision, Sifted, choose
from tooldeps.inference.rulings import InputKey, Rule, Ruling
from tooldeps.inference.seam import Inquiry
from tooldeps.inference.survey import survey_toolkit

_FORBID = Rule("forbid", "a forecast", None, None, bundled=False)


@dataclass(frozen=True, slots=True)
class Forecast:
    # An input's producers, best first, once one of today's is forbidden.
    without: dict[tuple[InputKey, str], list[str]] = field(default_factory=dict)
    near_misses: dict[InputKey, list[NearMiss]] = field(default_factory=dict)


def forecast_of(graph: Graph) -> Forecast:
    """Empty for a graph without `tools.json`.

    A ban also widens the matchers' search, so they must run again. It touches only its own input,
    so one pass bans the first producer of every input, and the next pass the second.
    """
    forecast = Forecast()
    if not graph.tools:
        return forecast
    inference = Inference(graph.tools.values(), Recipe.from_dict(graph.recipe))
    for tools in inference.toolkits():
        inquiry = inference.context.inquiry(tools)
        producers = {
            (tool.slug, name): _producers(graph.links_into(tool.slug, name))
            for tool in tools
            for name in _inputs_of_note(graph, tool.slug)
        }
        for place in range(MAX_PRODUCERS):
            bans = {key: found[place] for key, found in producers.items() if place < len(found)}
            unfed = [key for key, found in producers.items() if not (found or place)]
            for key, made in _decided(graph, inquiry, bans, [*bans, *unfed]):
                if key in bans:
                    forecast.without[key, bans[key]] = _producers(made.links)
                if not place:
                    forecast.near_misses[key] = _near_misses(made, is_fed=key in bans)
    return forecast


def _near_misses(made: Decision, *, is_fed: bool) -> list[NearMiss]:
    """The candidates that a real call refuted and, where none was kept, those that came closest."""
    refuted = {
        each.evidence.producer: each.cause
        for each in made.rejected
        if each.evidence.observed and each.evidence.objection and not each.rule
    }
    closest = () if is_fed else islice(made.runners_up.items(), MAX_NEAR_MISSES)
    return [NearMiss(*each) for each in (refuted | dict(closest)).items()]


def _producers(links: Iterable[Link]) -> list[str]:
    return list(dict.fromkeys(link.producer for link in links))


def _inputs_of_note(graph: Graph, slug: str) -> list[str]:
    """Those that a link feeds, and those that some call requires."""
    node = graph.nodes[slug]
    fed = (link.input for link in graph.links_into(slug))
    return [*fed, *node.required, *(name for each in node.operations for name in each.requires)]


def _decided(
    graph: Graph, inquiry: Inquiry, bans: Mapping[InputKey, str], keys: Sequence[InputKey]
) -> Iterator[tuple[InputKey, Decision]]:
    if not keys:
        return
    ruled = dict(inquiry.rulings.inputs)
    for key, producer in bans.items():
        ruled[key] = [Ruling(_FORBID, None, (producer,)), *ruled.get(key, ())]
    slugs = {slug for slug, _ in keys}
    surveys = survey_toolkit(
        inquiry._replace(
            consumers=[each for each in inquiry.consumers if each.slug in slugs],
            inputs=set(keys),
            rulings=replace(inquiry.rulings, inputs=ruled),
        )
    )
    for slug, name in keys:
        yield (slug, name), choose(surveys[slug].sifted.get(name, Sifted()), graph.nodes)
