"""Stopping a call whose ids the model made up, or whose arguments break the schema."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from tooldeps.errors import did_you_mean
from tooldeps.graph.model import BLOCKING_CONFIDENCE, Graph
from tooldeps.query.chains.cheapest import orderings_by_tool
from tooldeps.query.chains.needs import describe_effect, needs
from tooldeps.query.guard.grounding import Grounds, Subject
from tooldeps.query.guard.references import IdArgument, references_in
from tooldeps.query.guard.verdict import Finding, Severity, Sourced, Verdict
from tooldeps.results.conversation import read_conversation
from tooldeps.results.values import is_plain_word, parsed, text_of
from tooldeps.schemas.paths import Location, spell
from tooldeps.schemas.validate import schema_faults
from tooldeps.schemas.walk import schemas_at


def check(
    graph: Graph,
    tool: str,
    arguments: Mapping[str, Any] | str,
    conversation: Any = (),
    *,
    block_at: float = BLOCKING_CONFIDENCE,
) -> Verdict:
    """Check a proposed call against its schema and the conversation so far.

    `arguments` is a mapping or its JSON text. `conversation` is plain text, or a list of
    messages in OpenAI's or Anthropic's shape, or of plain results. An id that came from nowhere
    blocks the call if its edge has a confidence of `block_at` or more, and otherwise warns.
    """
    if (slug := graph.names.find(tool)) is None:
        return Verdict(tool, (Finding("unknown-tool", "block", "", graph.names.why_not(tool)),))
    given = parsed(arguments) or {}
    if not isinstance(given, Mapping):
        message = "The arguments must be one valid JSON object."
        return Verdict(tool, (Finding("invalid", "block", "", message),))
    return _Check(graph, slug, given, conversation, block_at).verdict()


class _Check:
    def __init__(
        self, graph: Graph, tool: str, given: Mapping[str, Any], conversation: Any, block_at: float
    ) -> None:
        self.graph = graph
        self.tool = tool
        self.block_at = block_at
        self.inputs = {entry.name: entry.required for entry in graph.nodes[tool].inputs}
        # Strict function calling fills each unused optional input with null.
        self.arguments = {
            str(name): value
            for name, value in given.items()
            if value is not None or self.inputs.get(name)
        }
        history = read_conversation(conversation)
        history.results = [
            replace(each, tool=graph.names.find(each.tool) or each.tool) for each in history.results
        ]
        self.called = {result.tool for result in history.results if not result.failed}
        self.references = list(references_in(graph, tool, self.arguments))
        grounds = Grounds(history)
        self.values = [self._sourced(reference, grounds) for reference in self.references]
        self.ungrounded = [
            reference
            for reference, value in zip(self.references, self.values, strict=True)
            if value.origin == "nowhere"
        ]

    def verdict(self) -> Verdict:
        definition = self.graph.tools.get(self.tool)
        faults = schema_faults(definition, self.arguments) if definition else []
        warnings = []
        if not definition:
            warnings.append("Schemas were not checked: run `tooldeps build` to make tools.json.")
        if faults is None:
            warnings.append("The schema was not checked: it or the arguments are too intricate.")
        findings = [
            *self._missing(),
            *map(self._invented, self.ungrounded),
            *self._names_for_ids(),
            *self._invalid(faults or []),
            *self._out_of_order(),
        ]
        return Verdict(self.tool, tuple(findings), tuple(self.values), tuple(warnings))

    def _sourced(self, reference: IdArgument, grounds: Grounds) -> Sourced:
        definition = self.graph.tools.get(self.tool)
        producers = [self.graph.nodes[link.producer] for link in reference.links]
        subject = Subject(
            schemas=schemas_at(definition, reference.location) if definition else (),
            creators={node.slug for node in producers if not node.read_only},
            is_opaque=reference.is_opaque,
        )
        origin, tool = grounds.origin(text_of(reference.value), subject)
        return Sourced(spell(reference.location), reference.value, origin, tool)

    def _missing(self) -> Iterator[Finding]:
        looked_up = {
            r.name for r in self.graph.preconditions[self.tool].required if r.resolution == "tool"
        }
        for name, required in self.inputs.items():
            is_blank = name in looked_up and self.arguments.get(name) in ("", None)
            if is_blank or (required and name not in self.arguments):
                advice, first = self._advice(name, name)
                yield Finding("missing", "block", name, f"`{name}` is required. {advice}", first)
        for group in self.graph.preconditions[self.tool].groups:
            if group.params and self.arguments.keys().isdisjoint(group.params):
                names = ", ".join(f"`{name}`" for name in group.params)
                yield Finding(
                    "missing", "warn", group.params[0], f"Give {group.condition} {names}."
                )

    def _invented(self, reference: IdArgument) -> Finding:
        place = spell(reference.location)
        confidence = max((link.confidence for link in reference.links), default=None)
        # Without the schema, a plain word may well be one that it documents, such as "me".
        may_be_literal = self.tool not in self.graph.tools and text_of(reference.value).isalpha()
        is_sure = confidence is not None and reference.is_exact and not may_be_literal
        severity = self._severity(confidence or 0) if is_sure else "warn"
        advice, first = self._advice(str(reference.location[0]) if reference.links else None, place)
        message = f"`{place}` came from neither the user nor an earlier result. {advice}"
        return Finding("ungrounded", severity, place, message, first)

    def _names_for_ids(self) -> Iterator[Finding]:
        for reference, value in zip(self.references, self.values, strict=True):
            is_word = reference.is_opaque and is_plain_word(text_of(value.value))
            if is_word and reference.links and value.origin == "user":
                advice, first = self._advice(str(reference.location[0]), value.input)
                message = f"`{value.input}` holds a word of the user's, but takes an id. {advice}"
                yield Finding("not-an-id", "warn", value.input, message, first)

    def _invalid(self, faults: Sequence[tuple[Location, str]]) -> Iterator[Finding]:
        absent = {(name,) for name in self.inputs if name not in self.arguments}
        for location, fault in dict.fromkeys(faults):
            if location not in absent or not self.inputs[str(location[0])]:
                place = spell(location)
                subject = f"`{place}`" if place else "The arguments"
                yield Finding("invalid", "block", place, f"{subject} {fault}")
        definition = self.graph.tools.get(self.tool)
        schema = definition.input_schema if definition else {}
        if "additionalProperties" not in schema and "patternProperties" not in schema:
            for name in self.arguments:
                if name not in self.inputs:
                    message = f"`{name}` is not an input.{did_you_mean(name, self.inputs)}"
                    yield Finding("unknown-input", "warn", name, message)

    def _out_of_order(self) -> Iterator[Finding]:
        for order in orderings_by_tool(self.graph).get(self.tool, ()):
            if order.before not in self.called:
                message = f"Call {order.before} first: {order.reason.rstrip('.')}."
                severity = self._severity(order.confidence)
                yield Finding("out-of-order", severity, "", message, (order.before,))

    def _severity(self, confidence: float) -> Severity:
        return "block" if confidence >= self.block_at else "warn"

    def _advice(self, name: str | None, place: str) -> tuple[str, tuple[str, ...]]:
        """Say how to come by a value for one input, given the call's sound arguments."""
        chain = self._lookups(name) if name else ()
        if not chain:
            return f"Ask the user for `{place}`.", ()
        source = self.graph.nodes[chain[-1]]
        if source.slug in self.called:
            again = f"Take it from the result of {source.slug}, call that again, or ask the user."
            return again, (source.slug,)
        advice = f"Call {' and then '.join(chain)} first, and take it from the result."
        for node in (self.graph.nodes[slug] for slug in chain):
            if not node.read_only:
                advice += f" {node.slug} is not a lookup: {describe_effect(node.effect)}."
        return advice, chain

    def _lookups(self, name: str) -> tuple[str, ...]:
        doubted = {reference.location[0] for reference in self.ungrounded}
        sound = [each for each in self.arguments if each not in doubted and each != name]
        *earlier, target = needs(self.graph, self.tool, sound, include=[name]).steps
        wanted = {link.producer for link in target.links if link.input == name}
        for step in reversed(earlier):
            if step.tool in wanted:
                parents = [link.producer for link in step.links] + [o.before for o in step.after]
                wanted.update(slug for slug in parents if slug not in self.called)
        return tuple(step.tool for step in earlier if step.tool in wanted)
