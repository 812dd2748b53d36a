"""Search mode: four tools that find and call the tools of a large catalog."""

import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import Any

from tooldeps.catalog import Effect
from tooldeps.chains.needs import needs
from tooldeps.errors import TooldepsError
from tooldeps.gateway.toolset import Toolset
from tooldeps.gateway.wire import Json, compact
from tooldeps.language.prose import first_sentence
from tooldeps.results.values import parsed
from tooldeps.retrieval.search import search
from tooldeps.support.loose import as_dict, as_text, as_texts
from tooldeps.support.tokens import estimated_tokens

SEARCH, NEEDS, CALL_READ, CALL_WRITE = "search_tools", "needs", "call_read_tool", "call_write_tool"
DEFAULT_TOKENS = 6000
LEAST_TOKENS, MOST_TOKENS = 500, 20_000  # Claude Code cuts a result at 25,000
INSTRUCTIONS = (
    f"Find tools with {SEARCH}, and run them with {CALL_READ} or {CALL_WRITE}. "
    "Run a tool's lookups first, and never guess an id."
)

_TOOL = {"type": "string", "description": f"A tool's name, as {SEARCH} gives it."}
_HAVE = {
    "type": "array",
    "items": {"type": "string"},
    "description": "Names of the inputs whose values you already have, such as thread_id.",
}
_CALL = {
    "tool": _TOOL,
    "arguments": {
        "type": "object",
        "additionalProperties": True,
        "description": "That tool's own arguments, as its inputSchema describes them.",
    },
}
_LOOKS = {"readOnlyHint": True, "destructiveHint": False, "idempotentHint": True}
_SUMMARY_LENGTH = 200

_searching = threading.Lock()  # the first search builds the index


def _tool(name: str, description: str, inputs: Json, annotations: Json) -> Json:
    schema = {"type": "object", "properties": inputs, "required": [next(iter(inputs))]}
    return {
        "name": name,
        "description": description,
        "inputSchema": schema,
        "annotations": annotations,
    }


TOOLS = [
    _tool(
        SEARCH,
        "Find the tools for a request, with their schemas and the lookups that they need first.",
        {
            "request": {"type": "string", "description": "What the user wants, in plain words."},
            "have": _HAVE,
            "max_tokens": {
                "type": "integer",
                "description": f"A budget for the answer. Default: {DEFAULT_TOKENS}.",
            },
        },
        {**_LOOKS, "openWorldHint": False},
    ),
    _tool(
        NEEDS,
        "Get one tool's whole schema, the calls to make before it, and what to ask the user.",
        {"tool": _TOOL, "have": _HAVE},
        {**_LOOKS, "openWorldHint": False},
    ),
    _tool(
        CALL_READ,
        "Run a tool that only reads. Any other is refused.",
        _CALL,
        {**_LOOKS, "openWorldHint": True},
    ),
    _tool(
        CALL_WRITE,
        "Run a tool that may create, change or delete something.",
        _CALL,
        {"readOnlyHint": False, "destructiveHint": True, "openWorldHint": True},
    ),
]


def inner_call(wrapper: str, given: Json) -> tuple[str, Json]:
    """The tool and arguments inside a call. A misshapen one is answered with its right shape."""
    name, arguments = given.get("tool"), parsed(given.get("arguments") or {})
    strays = {key: value for key, value in given.items() if key not in _CALL}
    if isinstance(name, str) and isinstance(arguments, dict) and not strays:
        return name, arguments
    meant = {**strays, **as_dict(arguments)}
    if not isinstance(name, str):
        key = next((key for key in ("tool", "tool_name", "name") if key in meant), None)
        name = meant.pop(key) if key else "TOOL_NAME"
    if len(meant) == 1 and meant.keys() <= {"arguments", "args", "params", "parameters", "input"}:
        meant = as_dict(parsed(*meant.values())) or meant
    shape = compact({"tool": name, "arguments": meant})[:2000]
    raise TooldepsError(f"Nothing was called. Give {wrapper} its input in this shape: {shape}")


def prepare(toolset: Toolset, model: bool | None) -> None:
    """Build the index ahead of the first search, for which a client may not wait long."""
    with _searching, suppress(TooldepsError):  # that search will report it
        search(toolset.graph, "list", model=model)


def search_tools(toolset: Toolset, given: Json, faults: Sequence[str], model: bool | None) -> str:
    """The budget decides how fully each tool is shown, and only last of all which are."""
    request = as_text(given.get("request"))
    if not request.strip():
        raise TooldepsError('Say what you want done: {"request": "..."}')
    budget = given.get("max_tokens")
    budget = min(max(budget, LEAST_TOKENS), MOST_TOKENS) if type(budget) is int else DEFAULT_TOKENS
    with _searching:
        found = search(toolset.graph, request, have=as_texts(given.get("have")), model=model)
    entries = [
        {
            **_outline(toolset, each.slug),
            **({"neededBy": [toolset.names[s] for s in each.needed_by]} if each.needed_by else {}),
        }
        for each in found.tools
    ]
    answer: Json = {
        "tools": entries,
        "notes": [
            *map(toolset.respelt, found.warnings),
            *(fault[:_SUMMARY_LENGTH] for fault in faults),
            f"Where a tool has no inputSchema here, {NEEDS} gives it.",
        ],
    }

    def fits() -> bool:
        return estimated_tokens(compact(answer)) < budget

    while len(entries) > 1 and not fits():
        entries.pop()
    for entry, slug in zip(entries, found.slugs, strict=False):
        _fill(entry, toolset, slug, fits)
    if all("inputSchema" in entry for entry in entries):
        answer["notes"].pop()
    return compact(answer)


def tool_needs(toolset: Toolset, given: Json) -> str:
    name = as_text(given.get("tool"))
    if (tool := toolset.find(name)) is None:
        raise TooldepsError(toolset.why_not(name))
    chain = needs(toolset.graph, tool.slug, as_texts(given.get("have"))).to_dict()
    entry = _outline(toolset, tool.slug)
    answer = {"tool": entry, **parsed(toolset.respelt(compact(chain)))}
    _fill(entry, toolset, tool.slug, lambda: estimated_tokens(compact(answer)) < MOST_TOKENS)
    return compact(answer)


def _outline(toolset: Toolset, slug: str) -> Json:
    node = toolset.graph.nodes[slug]
    outline = {
        "name": toolset.names[slug],
        "callWith": CALL_READ if node.read_only else CALL_WRITE,
        "description": first_sentence(toolset.graph.tools[slug].description)[:_SUMMARY_LENGTH],
    }
    reads = [each.when for each in node.operations if each.effect is Effect.READ]
    return {**outline, "readsWhen": reads} if reads and not node.read_only else outline


def _fill(entry: Json, toolset: Toolset, slug: str, fits: Callable[[], bool]) -> None:
    """Give an entry the fullest form of its tool that there is room for."""
    outline = dict(entry)
    for form in _forms(toolset.definition(slug)):
        entry.update(form)
        if fits():
            return
    entry.clear()
    entry.update(outline)


def _forms(definition: Json) -> Iterator[Json]:
    schema, description = definition["inputSchema"], definition.get("description", "")
    yield {"description": description, "inputSchema": schema}
    inputs = {name: _brief(each) for name, each in as_dict(schema.get("properties")).items()}
    brief = {"type": "object", "properties": inputs, "required": schema.get("required", [])}
    yield {"description": description[:2000], "inputSchema": brief, "isShortened": True}


def _brief(schema: Any) -> Json:
    fields = as_dict(schema)
    summary = first_sentence(as_text(fields.get("description")))[:_SUMMARY_LENGTH]
    kept: Json = {key: fields[key] for key in ("type", "enum", "default") if key in fields}
    return {**kept, "description": summary} if summary else kept
