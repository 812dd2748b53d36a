"""Learning from calls one at a time, and keeping none of their values."""

from collections.abc import Mapping, Sequence
from itertools import count
from pathlib import Path
from typing import Any

from tooldeps.catalog import Tool
from tooldeps.conversations.events import ToolResult
from tooldeps.conversations.replay import Recorded, RecordedCall
from tooldeps.evidence.observed.document import Observed, SeenLink, SeenResult, union
from tooldeps.evidence.observed.freshness import Register
from tooldeps.evidence.observed.saving import add_to_file
from tooldeps.evidence.trace_routes import Observer, TracedJob, Trail
from tooldeps.evidence.traces import traced_links
from tooldeps.results.result_fields import FieldType, fields_of


class Recorder:
    """Give it each call as it ends, and `save` whenever you like. It is not thread-safe."""

    def __init__(self, tools: Sequence[Tool]) -> None:
        self.register = Register(tools)
        self.observer = Observer(tools)
        self._trail = Trail()
        self._clock = count()
        self._fields: dict[TracedJob, dict[str, set[FieldType]]] = {}

    def add_user(self, content: Any) -> None:
        """What the user said. An id that they knew beforehand makes no link."""
        self.observer.hear(content, self._trail)

    def add_call(self, tool: str, arguments: Mapping[str, Any], result: Any) -> None:
        """A call that succeeded, with its result unwrapped, as an `Outcome` holds it."""
        reply = ToolResult(result, tool, arguments)
        call = RecordedCall(tool, dict(arguments), reply, next(self._clock), next(self._clock))
        self.observer.follow(call, self._trail)
        if not reply.seems_failed:
            self.add_shape(tool, arguments, result)

    def add_conversation(self, conversation: Recorded) -> None:
        self.observer.observe(conversation)
        for call in conversation.calls:
            if not call.result.seems_failed:
                self.add_shape(call.tool, call.arguments, call.result.value)

    def add_shape(self, tool: str, arguments: Mapping[str, Any], result: Any) -> None:
        """Learn a result's fields, and follow none of its values."""
        if (job := self.observer.job(tool, arguments)) and isinstance(result, dict | list):
            for path, kinds in fields_of(result, job.vocabulary).items():
                self._fields.setdefault(job, {}).setdefault(path, set()).update(kinds)

    def observed(self) -> Observed:
        seen = self.register.seen
        results = (
            SeenResult(
                of=seen(job.tool, job.arguments), fields={p: (*k,) for p, k in fields.items()}
            )
            for job, fields in self._fields.items()
        )
        links = (
            SeenLink(
                consumer=seen(route.consumer.tool, {}),
                input=route.input.steps[0],
                input_path=route.input_path,
                producer=seen(route.producer.tool, route.producer.arguments),
                output_path=route.output.path if route.output else None,
                outcome=outcome,
                count=values,
            )
            for route, outcome, values in traced_links(self.observer)
        )
        return union([Observed(results=tuple(results), links=tuple(links))])

    def save(self, path: Path) -> None:
        """Add to the file, which other processes may be adding to as well."""
        add_to_file(path, self.observed(), self.register)
