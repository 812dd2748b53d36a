"""Calls to tools that no MCP server has: an invoker's outcome, as an MCP result."""

from dataclasses import replace
from typing import Any

from tooldeps.gateway.caller import Caller
from tooldeps.gateway.wire import Json, compact, refusal, text_result
from tooldeps.invokers.seam import Call, Invoker, Outcome
from tooldeps.support.loose import as_dict, as_text

_FORM_TYPES = ("string", "number", "integer", "boolean")


async def invoke(invoker: Invoker, call: Call, caller: Caller) -> Json:
    while (outcome := await invoker(call)).status == "human":
        if not caller.has_forms:
            return refusal(
                f"The tool has a question that this client cannot show: {outcome.message}"
            )
        schema = outcome.reply_schema
        is_form = "properties" in schema
        field = schema if schema.get("type") in _FORM_TYPES else {"type": "string"}
        answer = await caller.show_form(
            outcome.message, schema["properties"] if is_form else {"reply": field}
        )
        if answer.get("action") != "accept":
            return refusal(f"The user did not answer: {outcome.message}")
        form = as_dict(answer.get("content"))
        call = replace(call, replies=(*call.replies, form if is_form else form.get("reply")))
    return _result_of(outcome)


def _result_of(outcome: Outcome) -> Json:
    told = {**outcome.headers, **outcome.page_headers}
    notes = [f"{name}: {value}" for name, value in told.items()]
    if outcome.status == "success":
        result = _holding(outcome.result)
        notes += [f"There is more. The next page is {outcome.next_page}"] * bool(outcome.next_page)
        if text := "\n".join(filter(None, [outcome.message, *notes])):
            result["content"] += text_result(text)["content"]
        return result
    said = [outcome.message.rstrip(".") + "."]
    if outcome.uncertain:
        said.append("The call may have taken effect: check before you repeat it.")
    if outcome.result is not None:
        said.append(f"It returned: {compact(outcome.result)}")
    return refusal("\n".join([" ".join(said), *notes]))


def _holding(value: Any) -> Json:
    fields = as_dict(value)
    media = as_text(fields.get("contentType")).partition(";")[0]
    kind = media.partition("/")[0]
    if fields.keys() == {"contentType", "base64"} and kind in ("image", "audio"):
        return {"content": [{"type": kind, "data": fields["base64"], "mimeType": media}]}
    result = text_result(value if isinstance(value, str) else compact(value))
    return {**result, "structuredContent": value} if isinstance(value, dict) else result
