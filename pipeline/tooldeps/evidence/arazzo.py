"""The steps of Arazzo workflows, which state whose result goes into which input.

A workflow is followed with origins in place of values. Nothing that it names is fetched.
"""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from os.path import normpath
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import unquote

from tooldeps.catalog import Attachment, Catalog, Tool
from tooldeps.errors import TooldepsError, did_you_mean
from tooldeps.evidence.documents import DocumentMatcher
from tooldeps.inference.seam import Evidence
from tooldeps.inference.stated import CONFIDENCE
from tooldeps.results.values import leaves, parsed
from tooldeps.schemas.paths import child_path
from tooldeps.schemas.refs import split_pointer
from tooldeps.sources.openapi.response_links import operation_at
from tooldeps.support.grouping import grouped
from tooldeps.support.loose import as_dict, as_list, as_text

MAX_DEPTH = 32  # of workflows within workflows
MAX_WORK = 200_000  # steps and values followed

_SOURCE = re.compile(r"(?:\{?\$sourceDescriptions\.([^.]+)\.)?(.*)", re.DOTALL)
_EMBEDDED = re.compile(r"\{(\$[^{}]+)\}")
_STRING_OR_EMBEDDED = re.compile(r'"(?:[^"\\]|\\.)*+"?|(\{\$[^{}"]+\})')
_MOST_NAME_PARTS = 32

Steps = tuple[str, ...]


class _Origin(NamedTuple):
    producer: str
    steps: Steps | None  # None for a header, or for a value that is worked into a text


_Flow = dict[Steps, _Origin]  # where each part of a value comes from
_Scope = dict[str, _Flow]  # by expression, such as `$steps.find.outputs.id`


def _is_arazzo(value: Any) -> bool:
    return bool(as_text(as_dict(value).get("arazzo"))) and "workflows" in value


def _match(
    documents: Sequence[Attachment], catalog: Catalog, warn: Callable[[str], None]
) -> Iterator[Evidence]:
    follower = _Follower(documents, catalog, warn)
    for document in documents:
        if not (version := as_text(document.value["arazzo"])).startswith("1"):
            warn(f"{document.origin}: Arazzo {version:.20} is not supported; version 1 is")
        elif not (workflows := follower.workflows[document.origin]):
            warn(f"{document.origin}: `workflows` lists no workflow with a workflowId")
        else:
            for name in workflows:
                follower.follow(document, name, {})
    return iter(follower.evidence.values())


MATCHER = DocumentMatcher(_is_arazzo, _match)


class _Follower:
    def __init__(
        self, documents: Sequence[Attachment], catalog: Catalog, warn: Callable[[str], None]
    ) -> None:
        self.evidence: dict[tuple[str | None, ...], Evidence] = {}
        self.workflows = {d.origin: _named(d.value["workflows"], "workflowId") for d in documents}
        self._documents = {each.origin: each for each in documents}
        self._origins = catalog.origins
        self._tools = grouped(
            (name, tool)
            for tool in catalog.tools
            for name in {tool.local_name, tool.operation} - {""}
        )
        self._warn = warn
        self._open: list[tuple[str, str]] = []
        self._work = 0

    def follow(self, document: Attachment, name: str, inputs: _Scope) -> _Scope:
        """Note what a workflow's steps are fed, and return its outputs by name."""
        if (document.origin, name) in self._open:
            return {}
        self._open.append((document.origin, name))
        workflow = self.workflows[document.origin][name]
        steps = _named(workflow.get("steps"), "stepId")
        self._spend(len(steps))
        scope = _under("$inputs", inputs)
        tools = {key: self._tool(document, step) for key, step in steps.items()}
        for key, tool in tools.items():  # ahead of the rest, since a `goto` may lead backwards
            if tool:
                result: _Scope = {"$response.body": {(): _Origin(tool.slug, ())}}
                result["$response.header"] = {(): _Origin(tool.slug, None)}
                scope |= _under(f"$steps.{key}.outputs", self._outputs(steps[key], result))
        for key, step in steps.items():
            parameters = _parameters(document.value, workflow, step)
            given = {place: self._flow(value, scope) for place, value in parameters.items()}
            if tool := tools[key]:
                self._feed(tool, given, self._body(as_dict(step.get("requestBody")), scope))
            elif "workflowId" in step:
                passed = {input: flow for (_, input), flow in given.items()}
                inner = self._call(document, as_text(step["workflowId"]), passed)
                outputs = inner | self._outputs(step, _under("$outputs", inner))
                scope |= _under(f"$steps.{key}.outputs", outputs)
        outputs = self._outputs(workflow, scope)
        self._open.pop()
        return outputs

    def _complain(self, text: str) -> None:
        origin, workflow = self._open[-1]
        self._warn(f"{origin}: workflow {workflow!r:.80}: {text}")

    def _spend(self, work: int) -> None:
        self._work += work
        if self._work > MAX_WORK or len(self._open) > MAX_DEPTH:
            raise TooldepsError(
                f"{self._open[0][0]}: its workflows nest deeper than {MAX_DEPTH} levels, "
                f"or expand past {MAX_WORK:,} steps and values"
            )

    def _tool(self, document: Attachment, step: Mapping[str, Any]) -> Tool | None:
        if "workflowId" in step:
            return None
        source, name = _split(as_text(step.get("operationId") or step.get("operationPath")))
        name = operation_at(name) or name
        found = self._tools.get(name, [])
        meant = _meant(document, source, {t.slug: self._origins.get(t.toolkit, "") for t in found})
        if len(meant) == 1:
            return next(tool for tool in found if tool.slug in meant)
        cause = f"which could be any of {', '.join(meant)}." if meant else "which no source has."
        hint = "" if found or not name else did_you_mean(name, self._tools)
        self._complain(f"step {step['stepId']!r:.80} calls {name!r:.200}, {cause}{hint}")
        return None

    def _call(self, document: Attachment, reference: str, inputs: _Scope) -> _Scope:
        source, name = _split(reference)
        homes = [origin for origin, workflows in self.workflows.items() if name in workflows]
        if source:
            homes = _meant(document, source, {o: o for o in homes if o != document.origin})
        elif document.origin in homes:
            homes = [document.origin]
        if len(homes) == 1:
            return self.follow(self._documents[homes[0]], name, inputs)
        cause = "several files have" if homes else "no source has"
        self._complain(f"it uses the workflow {name!r:.80}, which {cause}.")
        return {}

    def _outputs(self, owner: Mapping[str, Any], scope: _Scope) -> _Scope:
        return {name: self._flow(v, scope) for name, v in as_dict(owner.get("outputs")).items()}

    def _flow(self, value: Any, scope: _Scope) -> _Flow:
        """The origins within any value: an expression, a text that embeds one, or a structure."""
        flow: _Flow = {}
        for location, leaf in leaves(value):
            at, text = tuple(map(str, location)), as_text(leaf).strip()
            if whole := _EMBEDDED.fullmatch(text):
                text = whole[1]
            parts = self._evaluated(text, scope) if text.startswith("$") else {}
            # A selector object of Arazzo 1.1 narrows its `context` in a language of its own.
            if parts and at[-1:] == ("context",) and "selector" in _member(value, location[:-1]):
                at, parts = at[:-1], _unlocated(parts)
            for embedded in _EMBEDDED.findall(text):
                parts |= _unlocated(self._evaluated(embedded, scope))
            flow |= {at + inner: origin for inner, origin in parts.items()}
            self._spend(1 + len(parts))
        return flow

    def _evaluated(self, expression: str, scope: _Scope) -> _Flow:
        """Names may hold dots, so the longest known one wins, and the rest leads into its value."""
        head, _, pointer = expression.partition("#")
        names = re.sub(r"\[(\d+)\]", r".\1", head).split(".")
        if names[0] == "$workflows" and names[2:3] == ["outputs"]:
            outputs = self._call(self._documents[self._open[-1][0]], names[1], {})
            scope = _under(".".join(names[:3]), outputs)
        for count in range(min(len(names), _MOST_NAME_PARTS), 1, -1):
            if (known := ".".join(names[:count])) in scope:
                return _within(scope[known], (*names[count:], *split_pointer(pointer)))
        if names[0] == "$steps":
            self._complain(f"{head!r:.200} is no output of a known step.")
        return {}

    def _body(self, body: Mapping[str, Any], scope: _Scope) -> _Flow:
        payload = body.get("payload")
        if isinstance(payload, str):  # a template of JSON may leave an expression unquoted
            quoted = _STRING_OR_EMBEDDED.sub(lambda m: f'"{m[1]}"' if m[1] else m[0], payload)
            payload = opened if (opened := parsed(quoted)) is not quoted else payload
        flow = self._flow(payload, scope)
        for target, replacement in _named(body.get("replacements"), "target").items():
            self._spend(len(flow))
            if target.startswith("/") and "xml" not in as_text(body.get("contentType")):
                place = split_pointer(target)
                flow = {at: origin for at, origin in flow.items() if at[: len(place)] != place}
                parts = self._flow(replacement.get("value"), scope)
                flow |= {place + at: origin for at, origin in parts.items()}
        return flow

    def _feed(self, tool: Tool, parameters: Mapping[tuple[str, str], _Flow], body: _Flow) -> None:
        locations = as_dict(tool.call.get("locations"))
        headers = {name.lower(): name for name, where in locations.items() if where == "header"}
        whole = tuple(name for name, where in locations.items() if where == "wholeBody")
        fed = {whole + at: origin for at, origin in body.items() if whole or at}
        for name in tool.required:
            if locations.get(name) == "body" and all(at[0] != name for at in fed):
                fed |= {(name, *at): origin for at, origin in _within(body, (name,)).items()}
        for (where, name), flow in parameters.items():
            # A header that the operation does not list is a credential, which is no input.
            if input := headers.get(name) if where == "header" and locations else name:
                fed |= {(input, *at): origin for at, origin in flow.items()}
        for at, origin in fed.items():
            if at[0] in tool.inputs:
                found = _evidence(origin, tool, at, self._open[0][1])
                self.evidence.setdefault((*found[:3], found.input_path, found.output_path), found)
            else:
                hint = did_you_mean(at[0], tool.inputs)
                self._complain(f"{tool.slug} has no input {at[0]!r:.80}.{hint}")


def _named(entries: Any, key: str) -> dict[str, dict[str, Any]]:
    return {name: each for each in as_list(entries) if (name := as_text(as_dict(each).get(key)))}


def _under(prefix: str, flows: _Scope) -> _Scope:
    return {f"{prefix}.{name}": flow for name, flow in flows.items()}


def _unlocated(flow: _Flow) -> _Flow:
    return {(): _Origin(next(iter(flow.values())).producer, None)} if flow else {}


def _member(value: Any, location: Sequence[str | int]) -> Any:
    for key in location:
        value = value[key]
    return value


def _split(reference: str) -> tuple[str, str]:
    """The name of a source description, if one is given, and what follows it."""
    source, name = _SOURCE.findall(reference.strip())[0]
    return source, name


def _meant(document: Attachment, source: str, origins: Mapping[str, str]) -> list[str]:
    """Of namesakes, with the file that each came from, those that a source description means."""
    described = _named(document.value.get("sourceDescriptions"), "name")
    folder = Path(document.origin).parent
    places = {
        name: normpath(folder.absolute() / unquote(as_text(each.get("url"))))
        for name, each in described.items()
    }
    wanted = {place for name, place in places.items() if source in ("", name)}
    files = {key: normpath(Path(origin).absolute()) for key, origin in origins.items()}
    # A spec that was saved from a URL lies elsewhere, perhaps under the same name.
    unclaimed = [key for key, file in files.items() if file not in places.values()]
    stems = {source, *map(_stem, wanted)}
    return (
        [key for key, file in files.items() if file in wanted]
        or [key for key in unclaimed if _stem(files[key]) in stems]
        or unclaimed
    )


def _stem(path: str) -> str:
    return Path(path).name.partition(".")[0]


def _parameters(root: Mapping[str, Any], *owners: Mapping[str, Any]) -> dict[tuple[str, str], Any]:
    """Values by location and name. A step's own override its workflow's."""
    reusable = as_dict(as_dict(root.get("components")).get("parameters"))
    values = {}
    for entry in (as_dict(each) for owner in owners for each in as_list(owner.get("parameters"))):
        key = as_text(entry.get("reference")).removeprefix("$components.parameters.")
        parameter = as_dict(reusable.get(key)) | entry
        where, name = as_text(parameter.get("in")), as_text(parameter.get("name"))
        values[where, name.lower() if where == "header" else name] = parameter.get("value")
    return values


def _within(flow: _Flow, steps: Steps) -> _Flow:
    """The origins of one part of a value."""
    found = {}
    for at, origin in flow.items():
        if at[: len(steps)] == steps:
            found[at[len(steps) :]] = origin
        elif steps[: len(at)] == at:
            deeper = None if origin.steps is None else origin.steps + steps[len(at) :]
            found[()] = _Origin(origin.producer, deeper)
    return found


def _path(steps: Steps) -> str:
    """A workflow takes one record of a list, where any other would do."""
    path = "$"
    for number, step in enumerate(steps, start=1):
        if re.fullmatch("0|[1-9][0-9]{0,8}|-", step):
            path += "[*]" if number < len(steps) or step == "-" else f"[{step}]"
        else:
            path = child_path(path, step)
    return path


def _evidence(origin: _Origin, consumer: Tool, at: Steps, workflow: str) -> Evidence:
    while len(at) > 1 and (at[-1].isdigit() or at[-1] == "-"):
        at = at[:-1]
    path = None if origin.steps is None else _path(origin.steps)
    return Evidence(
        producer=origin.producer,
        consumer=consumer.slug,
        input=at[0],
        match_type="schema",
        confidence=CONFIDENCE,
        reason=f"The workflow {workflow:.80} passes {path or 'a value'} of this tool to {at[0]}.",
        input_path=_path(at) if len(at) > 1 else None,
        output_path=path,
        many=None if path is None else "[*]" in path,
    )
