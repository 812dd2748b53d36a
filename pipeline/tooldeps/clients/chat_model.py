"""Asking any litellm model for a reply of a known shape."""

import asyncio
import json
import os
import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Any, TypeVar

from pydantic import BaseModel

from tooldeps.errors import TooldepsError, missing_extra
from tooldeps.storage.records import faults_of
from tooldeps.support.secrets import hide

M = TypeVar("M", bound=BaseModel)

_TRIES_FOR_A_VALID_REPLY = 3
_BACKOFF_SECONDS = (0.5, 2.0)
_LONGEST_WAIT_SECONDS = 60.0
_LONGEST_CAUSE = 300
# What litellm calls the schema in each provider's request, or what a provider calls the feature.
_FORMAT_REFUSED = re.compile(
    r"(response|output)[_ .]?(format|config|schema|mime)|json[_ ]?(schema|mode)|text\.format"
    r"|structured[_ -]?output|tool_?choice|grammar",
    re.IGNORECASE,
)


class ModelError(TooldepsError):
    """The model gave no usable reply."""


class ModelUnavailableError(ModelError):
    """No other question would fare better: a missing or wrong key, say, or a spent budget."""


@dataclass(slots=True)
class Usage:
    calls: int = 0
    prompt_tokens: int = 0
    completion_tokens: int = 0


class ModelClient:
    """One model. litellm is imported by the first call, and `max_calls` counts retries too."""

    def __init__(
        self,
        model: str,
        *,
        api_base: str | None = None,
        max_calls: int | None = None,
        timeout: float = 120.0,
    ) -> None:
        self.model = model
        self.usage = Usage()
        self._api_base = api_base
        self.max_calls = max_calls
        self._timeout = timeout
        self._takes_schemas = True

    def list_price(self, tokens_in: int, tokens_out: int) -> float | None:
        """In dollars, by the table that litellm ships. A server of one's own has none."""
        try:
            table = {} if self._api_base else _litellm().model_cost
        except ModelUnavailableError:
            return None
        provider, _, name = self.model.partition("/")
        if self.model in table:
            prices = table[self.model]
        elif (prices := table.get(name, {})).get("litellm_provider") != provider:
            return None
        each_in, each_out = prices.get("input_cost_per_token"), prices.get("output_cost_per_token")
        return float(tokens_in * each_in + tokens_out * each_out) if each_in and each_out else None

    async def ask(
        self,
        system: str,
        user: str,
        reply_type: type[M],
        *,
        validate: Callable[[M], None] | None = None,
    ) -> M:
        """Return a reply that fits `reply_type` and that `validate` raises no ValueError for.

        A faulty reply goes back to the model with the fault, twice at most.
        """
        schema = json.dumps(reply_type.model_json_schema(), separators=(",", ":"))
        instructions = f"{system}\n\nReply with one JSON object that fits this schema: {schema}"
        messages = [_message("system", instructions), _message("user", user)]
        for _ in range(_TRIES_FOR_A_VALID_REPLY):
            text = await self._complete(messages, reply_type)
            try:
                reply = reply_type.model_validate_json(_json_object(text))
                if validate:
                    validate(reply)
                return reply
            except ValueError as error:
                fault = faults_of(error)
            correction = f"That reply is not valid: {fault}\nSend the corrected JSON alone."
            messages += [_message("assistant", text or "(empty)"), _message("user", correction)]
        raise ModelError(
            f"{self.model} gave no valid reply in {_TRIES_FOR_A_VALID_REPLY} tries: {fault}"
        )

    async def _complete(self, messages: list[dict[str, str]], reply_type: type[M]) -> str:
        """Retry here: litellm's own retries differ by provider, and some repeat a 401."""
        waits = iter(_BACKOFF_SECONDS)
        while True:
            with_schema = self._takes_schemas
            try:
                return await self._request(messages, reply_type if with_schema else None)
            except ModelError:
                raise
            except Exception as error:  # litellm passes some providers' own errors through
                status = getattr(error, "status_code", 0)
                if with_schema and status in (400, 422) and _FORMAT_REFUSED.search(str(error)):
                    self._takes_schemas = False
                elif (status == 429 or status >= 500) and (wait := next(waits, None)):
                    await asyncio.sleep(_retry_after(error) or wait)
                else:
                    kind = ModelUnavailableError if status in (401, 402, 403, 404) else ModelError
                    raise kind(f"{self.model} failed: {_cause(error)}") from None

    async def _request(self, messages: list[dict[str, str]], reply_type: type[M] | None) -> str:
        if self.max_calls is not None and self.usage.calls >= self.max_calls:
            raise ModelUnavailableError(f"the cap of {self.max_calls} model calls was reached")
        access = _access(self.model, self._api_base)
        self.usage.calls += 1
        response = await _litellm().acompletion(
            model=self.model,
            messages=messages,
            response_format=reply_type,
            temperature=0,
            timeout=self._timeout,
            max_retries=0,
            drop_params=True,
            **access,
        )
        if usage := getattr(response, "usage", None):
            self.usage.prompt_tokens += usage.prompt_tokens or 0
            self.usage.completion_tokens += usage.completion_tokens or 0
        return str(response.choices[0].message.content or "") if response.choices else ""


@cache
def _litellm() -> Any:
    # Left alone, the import downloads a price table and loads any .env file.
    os.environ.setdefault("LITELLM_LOCAL_MODEL_COST_MAP", "True")
    os.environ.setdefault("LITELLM_OFFLINE_MODE", "true")
    os.environ.setdefault("LITELLM_MODE", "PRODUCTION")
    try:
        import litellm
    except ImportError:
        raise ModelUnavailableError(str(missing_extra("Asking a model", "llm"))) from None
    litellm.disable_hf_tokenizer_download = True
    litellm.suppress_debug_info = True
    return litellm


def _access(model: str, api_base: str | None) -> dict[str, str]:
    """The address and key to pass. With no key, no prompt is sent to a hosted provider."""
    litellm = _litellm()
    try:
        provider = litellm.get_llm_provider(model, api_base=api_base)[1]
    except litellm.BadRequestError:
        raise ModelUnavailableError(
            f"litellm knows no provider for {model!r}. Write it as PROVIDER/MODEL; for an "
            "OpenAI-style server of your own, as openai/NAME."
        ) from None
    access = {"api_base": api_base} if api_base else {}
    missing = litellm.validate_environment(model)["missing_keys"]
    if not missing or not all(name.endswith("_API_KEY") for name in missing):
        return access
    if os.environ.get(f"{provider.upper()}_AD_TOKEN"):
        return access
    if api_base or any(os.environ.get(f"{provider.upper()}_{n}") for n in ("API_BASE", "BASE_URL")):
        return {**access, "api_key": "none"}  # a local server needs none, but the client insists
    raise ModelUnavailableError(f"{model} needs a key: set {' or '.join(missing)}")


def _message(role: str, text: str) -> dict[str, str]:
    # A lone surrogate in catalog text cannot be sent as UTF-8.
    return {"role": role, "content": text.encode(errors="replace").decode()}


def _json_object(text: str) -> str:
    """Cut away the reasoning, prose or code fence that some models put around their JSON."""
    text = text.rpartition("</think>")[2] if text.lstrip().startswith("<think>") else text
    start = max(text.find("{"), 0)
    try:
        return text[start : json.JSONDecoder().raw_decode(text, start)[1]]
    except (ValueError, RecursionError):
        return text[start:]


def _retry_after(error: Exception) -> float | None:
    headers = getattr(error, "litellm_response_headers", None) or {}
    try:
        seconds = float(headers.get("retry-after", ""))
    except ValueError:
        return None
    return min(seconds, _LONGEST_WAIT_SECONDS) if seconds > 0 else None


def _cause(error: Exception) -> str:
    """The error in one short line, less any key that the provider echoed."""
    text = re.sub(
        r"^(?:(?:litellm\.)?\w+(?:Error|Exception|Timeout)(?::| -) )+", "", hide(str(error))
    )
    return " ".join(text.split())[:_LONGEST_CAUSE] or type(error).__name__
