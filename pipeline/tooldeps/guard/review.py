"""The findings on one call."""

import json
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from tooldeps.catalog import Effect
from tooldeps.chains.cheapest import orderings_by_tool
from tooldeps.chains.write_target import is_blank, lost_targets
from tooldeps.errors import did_you_mean
from tooldeps.graph.model import Graph
from tooldeps.guard.advice import Advice, Adviser
from tooldeps.guard.entities import EntityCheck
from tooldeps.guard.grounding import A_WORD, Grounds, Strength, Tracer
from tooldeps.guard.ledger import Ledger
from tooldeps.guard.listed_names import unlisted_names
from tooldeps.guard.misplaced_names import is_name_for_id
from tooldeps.guard.near import (
    RecentWords,
    has_twin,
    is_shaped_like_ids,
    near_match,
    prefix_of,
    shape_of,
    shapes_shown,
)
from tooldeps.guard.places import schema_of
from tooldeps.guard.references import IdArgument, places_of, references_in
from tooldeps.guard.verdict import MOST_TOLD, Code, Finding, Severity, Sourced, Verdict
from tooldeps.guard.word_ids import may_need_no_source
from tooldeps.results.values import is_distinctive, looks_random
from tooldeps.schemas.paths import Location, spell
from tooldeps.schemas.validator import schema_faults


@dataclass(frozen=True, slots=True)
class Policy:
    block_at: float
    schema_faults: Severity
    sees_user: bool


class CallReview:
    def __init__(
        self,
        graph: Graph,
        ledger: Ledger,
        policy: Policy,
        tool: str,
        given: Mapping[str, Any],
        carried: Collection[object] = (),
    ) -> None:
        """`carried` names the inputs that hold other calls, which are reviewed as such."""
        self._graph = graph
        self._ledger = ledger
        self._called = ledger.called
        self._policy = policy
        self._node = graph.nodes[tool]
        self._definition = schema_of(graph, tool)
        self._inputs = {entry.name: entry.required for entry in self._node.inputs}
        # Strict function calling fills each unused optional input with null.
        self._arguments = {
            str(name): value
            for name, value in given.items()
            if value is not None or self._inputs.get(name)
        }
        self._reads = self._node.reads(self._arguments)
        self._effect = self._node.effect_of(self._arguments)
        self._words = RecentWords(ledger)
        self._shapes: dict[int, set[str]] = {}
        own = {name: value for name, value in self._arguments.items() if name not in carried}
        self._places = places_of(graph, tool, own)
        self._traced = list(self._trace())

    def _trace(self) -> Iterator[tuple[IdArgument, Grounds]]:
        tracers: dict[int, Tracer] = {}
        done: set[Location] = set()
        references = list(references_in(self._graph, self._places))
        self._ledger.prepare([each.text for each in references])
        for reference in references:
            place = reference.place
            if id(place) not in tracers:
                wanted = EntityCheck(self._graph, self._ledger, self._node.slug, place)
                tracers[id(place)] = Tracer(self._ledger, wanted)
            grounds = tracers[id(place)].trace(reference)
            if judged := self._to_judge(reference, grounds):
                if reference.is_part or reference.location not in done:
                    yield judged, grounds
                done.add(reference.location)

    def _to_judge(self, reference: IdArgument, grounds: Grounds) -> IdArgument | None:
        """A value that may be anything counts only if it imitates the ids that tools showed."""
        is_unknown, text = grounds.strength is Strength.NONE, reference.text
        if reference.form == "literal":
            if not (is_unknown and is_shaped_like_ids(self._ledger, text)):
                return None
            # With the prefix of real ids and nothing around it, it can be nothing else.
            is_sure = not reference.is_part and looks_random(text) and prefix_of(text)
            return reference.as_id() if is_sure else reference
        if is_unknown and self._imitates(reference):
            return reference.as_id()
        is_judged = reference.form != "lookalike" or grounds.strength is Strength.SEEMS_OTHER
        return reference if is_judged else None

    def _imitates(self, reference: IdArgument) -> bool:
        """Whether a value has the very shape of the ids that tools have shown for its place."""
        place = reference.place
        if reference.form not in ("name", "lookalike") or place.takes == "path":
            return False
        if place.takes == "content":  # such as a wallet's address, or an id that is searched for
            is_sought = self._reads or place.entity[-1:] == ("address",)
            return is_sought and bool(near_match(self._ledger, reference.text))
        may_be_new = place.makes and (place.may_coin or not (place.links or place.is_scope))
        if not (shape := shape_of(reference.text)) or may_be_new:
            return False
        must_exist = place.is_scope or place.key == "sha" or (self._reads and bool(place.links))
        if must_exist and has_twin(self._ledger, reference.text):
            return True
        if id(place) not in self._shapes:
            self._shapes[id(place)] = shapes_shown(self._ledger, place, sorted(self._called))
        return shape in self._shapes[id(place)]

    def verdict(self) -> Verdict:
        faults = schema_faults(self._definition, self._arguments) if self._definition else []
        warnings = []
        if not self._definition:
            warnings.append("Schemas were not checked: run `tooldeps build` to make tools.json.")
        if faults is None:
            warnings.append("The schema was not checked: it or the arguments are too intricate.")
        lost = list(self._lost_targets())
        findings = list(self._missing())
        for reference, grounds in self._traced:
            if finding := self._on_value(reference, grounds, len(findings) < 2 * MOST_TOLD):
                findings.append(finding)
        findings += self._unlisted({each.input for each in findings})
        absent = {(name,) for name in self._inputs if name not in self._arguments}
        for location, fault in dict.fromkeys(faults or ()):
            if location not in absent or not self._inputs[str(location[0])]:
                place = spell(location)
                message = f"{f'`{place}`' if place else 'The arguments'} {fault}"
                findings.append(Finding("invalid", self._policy.schema_faults, place, message))
        findings += [*self._unknown_inputs(), *self._out_of_order()]
        told = {each.input for each in lost}
        findings = [*lost, *(each for each in findings if each.input not in told)]
        values = tuple(
            Sourced(spell(reference.location), reference.value, grounds.origin, grounds.tool)
            for reference, grounds in self._traced
        )
        return Verdict(self._node.slug, tuple(findings), values, tuple(warnings))

    def _on_value(self, reference: IdArgument, grounds: Grounds, in_full: bool) -> Finding | None:
        """Never quote a doubted value: fed back to the model, the quote would be its source."""
        if grounds.strength is Strength.SOUND:
            if grounds.origin != "schema" and is_name_for_id(self._ledger, reference):
                fault = "holds a name, and the lookup has shown ids of another form."
                return self._finding("not-an-id", "warn", reference, fault)
            is_padded = isinstance(reference.value, str) and reference.value != reference.text
            if not (is_padded and reference.form == "id"):
                return None
            place = spell(reference.location)
            return Finding("doubtful", "warn", place, f"`{place}` has white space around it.")
        if grounds.strength is Strength.NONE:
            return self._on_unknown(reference, in_full)
        if grounds.strength is Strength.DOUBTFUL:
            if self._reads and not self._policy.sees_user:
                return None
            code: Code = "not-an-id" if grounds.why == A_WORD else "doubtful"
            return self._finding(code, "warn", reference, f"{grounds.why}.")
        if not self._policy.sees_user and not is_distinctive(reference.text):
            return self._on_unknown(reference, in_full)  # the user may have typed the same number
        stops = grounds.strength is Strength.OTHER and not self._reads
        severity = self._severity(reference.confidence) if stops else "warn"
        fault = f"holds the id of another kind of thing: {grounds.why[:60]}."
        return self._finding("wrong-entity", severity, reference, fault)

    def _on_unknown(self, reference: IdArgument, in_full: bool) -> Finding | None:
        is_path = (
            reference.place.takes == "path" and reference.form != "id" and not reference.is_part
        )
        if is_path and not self._needs_listed_path(reference):
            return None
        # Without the schema, a plain word may well be one that it documents, such as "me".
        may_be_offered = not self._definition and reference.text.removeprefix("@").isalpha()
        is_sure = reference.form == "id" and not (may_be_offered or self._is_excused(reference))
        severity = self._severity(reference.confidence) if is_sure else "warn"
        fault = "came from neither the user nor an earlier result."
        code: Code = "ungrounded"
        if not self._policy.sees_user:
            if self._reads or (severity == "warn" and reference.form == "name"):
                return None
            code, fault = "unconfirmed", "came from no earlier result."
        if reference.form == "literal":
            fault = f"holds an id that {fault}"
        near = near_match(self._ledger, reference.text) if in_full else ""
        near, hint = self._hint(near, is_secret=reference.place.key == "token")
        finding = self._finding(code, severity, reference, fault + hint)
        # An application may still want the id that was mistyped. The model is not told it.
        is_kept = self._effect is not Effect.DELETE or is_distinctive(near)
        finding = replace(finding, suggestion=near if is_kept else "")
        is_input = len(reference.location) == 1
        if code != "unconfirmed" or not is_input or reference.form != "id":
            return finding
        if reader := self._adviser.reader_of(reference.place.name, reference.value):
            finding = replace(finding, message=f"{finding.message} {reader.text}")
            if not finding.call_first:
                return replace(finding, call_first=reader.call_first, arguments=reader.arguments)
        return finding

    def _hint(self, near: str, *, is_secret: bool = False) -> tuple[str, str]:
        """A model would take up a near match, and delete a thing that nobody meant."""
        if near and (is_secret or self._effect is Effect.DELETE):
            return "" if is_secret else near, " It is close to one that did."
        return near, f" Did you mean {json.dumps(near, ensure_ascii=False)}?" * bool(near)

    def _unlisted(self, told: Collection[str]) -> Iterator[Finding]:
        for place, near, other in unlisted_names(self._ledger, self._places):
            if place.name not in told:
                near = "" if self._effect is Effect.DELETE else near
                fault = f"holds a name of `{other}`." if other else "is none of the listed names."
                message = f"`{place.name}` {fault}{self._hint(near)[1]}"
                yield Finding("unlisted", "warn", place.name, message, suggestion=near)

    def _is_excused(self, reference: IdArgument) -> bool:
        """A word that is one slip from what a tool has shown was copied, and badly."""
        return may_need_no_source(reference, self._effect, self._called) and not (
            has_twin(self._ledger, reference.text) or self._words.has_slip_of(reference.text)
        )

    def _needs_listed_path(self, reference: IdArgument) -> bool:
        """A write may make its path, and a read may try a usual one before anything is listed."""
        if self._reads:
            return any(link.producer in self._called for link in reference.place.links)
        return self._effect is Effect.DELETE

    def _finding(self, code: Code, severity: Severity, on: IdArgument, fault: str) -> Finding:
        place = spell(on.location)
        advice = self._adviser.on(str(on.location[0]) if on.place.links else None, place)
        return _advised(code, severity, place, f"`{place}` {fault}", advice)

    @cached_property
    def _adviser(self) -> Adviser:
        doubted = {r.location[0] for r, found in self._traced if found.strength < Strength.SOUND}
        sound = {
            name: value
            for name, value in self._arguments.items()
            if name not in doubted and not is_blank(value)
        }
        return Adviser(self._graph, self._ledger, self._called, self._node.slug, sound)

    def _lost_targets(self) -> Iterator[Finding]:
        for kind, at, meant in lost_targets(
            self._graph, self._node.slug, self._definition, self._arguments
        ):
            place = spell(at)
            if kind == "missing":
                advice = self._adviser.on(str(at[0]), place)
                yield _advised(kind, "block", place, f"`{place}` is required.", advice)
            else:
                message = f"`{place}` is not an input. Did you mean {meant!r}?"
                yield Finding(kind, "block", place, message)

    def _missing(self) -> Iterator[Finding]:
        precondition = self._graph.preconditions[self._node.slug]
        looked_up = {need.name for need in precondition.required if need.resolution == "tool"}
        operation = self._node.operation_for(self._arguments)
        for name, required in self._inputs.items():
            is_absent = name not in self._arguments
            severity: Severity | None = None
            if is_absent and required:
                severity = self._policy.schema_faults
            elif (
                name in looked_up and (value := self._arguments.get(name)) != [] and is_blank(value)
            ):
                severity = "block"
            elif is_absent and operation and name in operation.requires:
                severity = "warn"
            if severity:
                advice = self._adviser.on(name, name)
                yield _advised("missing", severity, name, f"`{name}` is required.", advice)
        for group in precondition.groups:
            if group.params and self._arguments.keys().isdisjoint(group.params):
                names = ", ".join(f"`{name}`" for name in group.params)
                message = f"Give {group.condition} {names}."
                yield Finding("missing", "warn", group.params[0], message)

    def _unknown_inputs(self) -> Iterator[Finding]:
        schema = self._definition.input_schema if self._definition else {}
        if "additionalProperties" not in schema and "patternProperties" not in schema:
            for name in self._arguments:
                if name not in self._inputs:
                    message = f"`{name}` is not an input.{did_you_mean(name, self._inputs)}"
                    yield Finding("unknown-input", "warn", name, message)

    def _out_of_order(self) -> Iterator[Finding]:
        for order in orderings_by_tool(self._graph).get(self._node.slug, ()):
            if order.before not in self._called:
                message = f"Call {order.before} first: {order.reason.rstrip('.')}."
                severity = self._severity(order.confidence)
                yield Finding("out-of-order", severity, "", message, (order.before,))

    def _severity(self, confidence: float) -> Severity:
        return "block" if confidence >= self._policy.block_at else "warn"


def _advised(code: Code, severity: Severity, place: str, fault: str, advice: Advice) -> Finding:
    message = f"{fault} {advice.text}"
    return Finding(code, severity, place, message, advice.call_first, advice.arguments)
