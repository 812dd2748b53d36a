"""`why`: retraces the build for one input."""

import json
import os
from collections.abc import Iterator, Sequence
from itertools import islice

from tooldeps.builder.explanation import Considered, Explanation, InputReading
from tooldeps.builder.passes import Inference
from tooldeps.builder.recipe import Recipe
from tooldeps.catalog import Resolution
from tooldeps.errors import TooldepsError, did_you_mean
from tooldeps.evidence.rules.targets import Finder
from tooldeps.graph.model import Graph, Precondition, either
from tooldeps.graph.read import load_graph
from tooldeps.inference.corrections import corrected
from tooldeps.inference.decide import Decision, Sifted, choose
from tooldeps.inference.entity.model import fitted_model
from tooldeps.inference.inputs.parameters import Parameter
from tooldeps.inference.inputs.profile import Doubt, InputProfile, Nature
from tooldeps.inference.links import stepped
from tooldeps.inference.profiles import Profile
from tooldeps.inference.rulings import ANY, Rule
from tooldeps.inference.seam import Evidence, Inquiry
from tooldeps.inference.survey import survey_toolkit
from tooldeps.support.grouping import grouped

_MOST_SIGNALS = 8
_NATURES = {
    Nature.OPAQUE: "an opaque value, which nobody knows by heart",
    Nature.KNOWN: "a value that a person may know, and a tool may look up",
    Nature.SCOPE: "who or where the call is about, which the user states",
    Nature.NEW: "a value that the caller chooses for something new",
}
_DOUBTS = {
    Doubt.CONTENT: "content or a setting",
    Doubt.MEASURE: "an amount",
    Doubt.PROTOCOL: "paging, a credential, or an id that the caller makes up",
    Doubt.FORMAT: "a date, a time or data",
    Doubt.OBJECT: "an object",
    Doubt.VAGUE: "a value whose name says too little",
    Doubt.OPTIONAL: "an optional filter or detail",
}


def why(
    graph: Graph | str | os.PathLike[str], tool: str, input: str, producer: str | None = None
) -> Explanation:
    """Say how an input was read, and why each candidate producer was kept or dropped.

    `input` may be nested, as `params.project_id`. With `producer`, the answer is about that tool,
    even if no matcher considered it.
    """
    graph = graph if isinstance(graph, Graph) else load_graph(graph)
    slug = graph.names.require(tool, typed=True)
    asked = graph.names.require(producer, typed=True) if producer else None
    if slug not in graph.tools:
        raise TooldepsError(
            "`why` reads the catalog's text, and this graph has no tools.json beside it. "
            "Build again, or name the catalog with --source."
        )
    slot = _slot(graph, slug, input)
    inference = Inference(graph.tools.values(), Recipe.from_dict(graph.recipe))
    inquiry = inference.context.inquiry(inference.toolkits({slug})[0], {slug})
    sifted = survey_toolkit(inquiry, keep_all=True)[slug].sifted.get(slot.input, Sifted())
    decision = corrected(
        choose(sifted, graph.nodes), (slug, slot.input), inference.rulings, graph.nodes
    )
    candidates = list(_considered(decision, slot, input))
    if asked:
        candidates = [each for each in candidates if each.tool == asked] or [
            Considered(
                asked, "never considered", _unseen(inquiry, slot, asked), _add(asked, slug, input)
            )
        ]
    built = [link.producer for link in graph.links_into(slug, slot.input)]
    return Explanation(
        tool=slug,
        input=input,
        resolution=_resolution(graph.preconditions[slug], inquiry, slot, decision),
        readings=tuple(_readings(inquiry.consumers, slot)),
        rules=tuple(r.rule.where for r in inference.rulings.on((slug, slot.input))),
        candidates=tuple(candidates),
        current=built == [link.producer for link in decision.links],
    )


def _slot(graph: Graph, slug: str, input: str) -> Parameter:
    tool = graph.tools[slug]

    def named(pattern: str) -> list[Parameter]:
        rule = Rule("", "", None, None, False, ANY, ANY, (pattern,))
        return [slot for _, slot in Finder([tool]).inputs(rule)]

    if slots := named(input):
        return slots[0]
    if nested := named(f"*.{input}"):
        hint = f" Did you mean '{nested[0].input}.{input}'?"
    else:
        hint = did_you_mean(input, tool.inputs) or f" It has: {', '.join(tool.inputs) or 'none'}."
    raise TooldepsError(f"{slug} has no input {input!r}.{hint}")


def _resolution(
    tool: Precondition, inquiry: Inquiry, slot: Parameter, decision: Decision
) -> Resolution | None:
    """The graph has that of a whole input. One value in an object may differ from it."""
    whole = next((each.resolution for each in tool.required if each.name == slot.input), None)
    if not (whole and slot.required):
        return None
    if whole == "user" or not slot.path:
        return whole
    if any(n.nature is Nature.OPAQUE for each in inquiry.consumers for n in _needs(each, slot)):
        return "tool"
    return "tool_or_user" if any(_is_in(slot, k.input_path) for k in decision.links) else "user"


def _is_in(slot: Parameter, path: str | None) -> bool:
    return slot.path is None or (path or slot.path).startswith(slot.path)


def _needs(consumer: Profile, slot: Parameter) -> list[InputProfile]:
    """The references in an input, or else the input itself where it looks like content."""
    own = [n for n in consumer.needs if n.slot.input == slot.input and _is_in(slot, n.slot.path)]
    return own or [
        n for n in consumer.doubtful if (n.slot.input, n.slot.path) == (slot.input, slot.path)
    ]


def _readings(operations: Sequence[Profile], slot: Parameter) -> Iterator[InputReading]:
    readings = grouped(
        ((need.slot.path, _kind(need), _entities(need), need.keys), each.when)
        for each in operations
        for need in _needs(each, slot)
    )
    for reading, selectors in readings.items():
        yield InputReading(*reading, either(selectors))
    if not readings:
        closed = slot.shape.choices or slot.shape.type == "boolean"
        kind = "a choice among fixed values" if closed else "content or a setting"
        yield InputReading(slot.path, f"{kind}, which points at no entity")


def _kind(need: InputProfile) -> str:
    if need.doubt:
        return f"{_DOUBTS[need.doubt]}, which only strong signs link to a tool"
    return _NATURES[need.nature]


def _entities(need: InputProfile) -> tuple[tuple[str, str], ...]:
    return tuple((" ".join(guess.entity), guess.basis.value) for guess in need.guesses)


def _considered(decision: Decision, slot: Parameter, input: str) -> Iterator[Considered]:
    for link in (each for each in decision.links if _is_in(slot, each.input_path)):
        evidence = [
            each
            for each in decision.kept
            if each.producer == link.producer and each.with_arguments in ({}, link.with_arguments)
        ]
        rule = _rule("forbid", link.producer, link.consumer, input)
        yield _candidate(evidence, "kept", f"it is producer {link.rank}", rule)
    rejected = [each for each in decision.rejected if _is_in(slot, each.evidence.input_path)]
    for producer in dict.fromkeys(each.evidence.producer for each in rejected):
        own = [each for each in rejected if each.evidence.producer == producer]
        first = own[0]
        remedy = None if first.rule else _add(producer, first.evidence.consumer, input)
        yield _candidate([each.evidence for each in own], "dropped", first.cause, remedy)


def _candidate(evidence: list[Evidence], fate: str, cause: str, rule: str | None) -> Considered:
    weighed = next((each for each in evidence if each.signals), None)
    signals = weighed.signals or {} if weighed else {}
    shares = fitted_model().shares(signals) if signals else {}
    return Considered(
        tool=evidence[0].producer,
        fate=fate,
        cause=cause,
        rule=rule,
        evidence=tuple(dict.fromkeys((each.match_type, each.reason) for each in evidence)),
        score=weighed.score if weighed else None,
        signals={
            name if signals.get(name) else f"no_{name}": share
            for name, share in islice(shares.items(), _MOST_SIGNALS)
        },
        probability=stepped(weighed.probability or 0) if weighed else None,
        arguments=(weighed or evidence[0]).with_arguments,
    )


def _unseen(inquiry: Inquiry, slot: Parameter, slug: str) -> str:
    """Why no matcher had anything to say of a producer."""
    producer = next((each for each in inquiry.toolkit.profiles if each.slug == slug), None)
    needs = [
        need
        for consumer in inquiry.consumers
        for need in _needs(consumer, slot)
        if need.nature in (Nature.OPAQUE, Nature.KNOWN)
    ]
    if producer is None:
        return "it is in another toolkit, and only rules and workflows join toolkits"
    if producer in inquiry.consumers:
        return "a tool feeds itself only where one of its operations yields the value"
    if not producer.can_produce:
        return "it deletes or destroys, so it yields nothing"
    if not needs:
        return "the input was not read as something to look up, and no text names this tool for it"
    wanted = " or ".join(dict.fromkeys(" ".join(g.entity) for need in needs for g in need.guesses))
    subjects = " or ".join(map(" ".join, producer.action.subjects or producer.action.described))
    return (
        f"it was read as a tool about {subjects or 'nothing in particular'}, and nothing in its "
        f"name, path, text or result put it among the nearest sources of {wanted or 'this value'}"
    )


def _add(producer: str, consumer: str, input: str) -> str | None:
    return None if producer == consumer else _rule("add", producer, consumer, input)


def _rule(section: str, producer: str, consumer: str, input: str) -> str:
    """JSON's quoting is YAML's too, so any name stays a name."""
    fields = {"from": producer, "to": consumer, "input": input}
    return f"{section}: [{{{', '.join(f'{k}: {json.dumps(v)}' for k, v in fields.items())}}}]"
