"""The keys of a config file, and what each may hold."""

from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from tooldeps.errors import TooldepsError
from tooldeps.storage.records import OneOrMore, Strict, checked
from tooldeps.storage.versions import require_version
from tooldeps.support.loose import as_dict

CONFIG_VERSION = 1

_OTHER_WORDS = {
    "allowlist": "tools",
    "catalog": "sources",
    "catalogs": "sources",
    "llm": "model",
    "output-dir": "out",
    "output-folder": "out",
    "pins": "versions",
}


def _text(value: Any) -> Any:
    if not isinstance(value, str) or not value.strip() or "\0" in value:
        raise ValueError("must be a quoted, non-empty string")
    return value


_Text = Annotated[str, BeforeValidator(_text)]


class _Lint(Strict):
    ignore: OneOrMore[_Text] = ()
    providers: OneOrMore[_Text] | None = None


class ConfigKeys(Strict):
    """The file as it is written."""

    answers: _Text | None = None
    format_version: int = Field(CONFIG_VERSION, alias="format-version")
    golden: _Text | None = None
    labels: OneOrMore[_Text] = ()
    lint: _Lint = Field(default_factory=_Lint)
    mcp_lists: _Text | None = Field(None, alias="mcp-lists")
    model: _Text | None = None
    observed: OneOrMore[_Text] = ()
    out: _Text = "output"
    rules: OneOrMore[_Text] = ()
    sources: OneOrMore[_Text] = ()
    tools: _Text | None = None
    traces: OneOrMore[_Text] = ()
    versions: dict[str, _Text] = Field(default_factory=dict)

    @classmethod
    def key_meant(cls, key: str) -> str:
        return _OTHER_WORDS.get(key.lower().replace("_", "-"), key)


def checked_keys(table: Any, name: str) -> ConfigKeys:
    require_version(table, CONFIG_VERSION, name, key="format-version")
    if strays := as_dict(as_dict(table).get("versions")).keys() & ConfigKeys.model_fields:
        raise TooldepsError(
            f"{name}: {min(strays)!r} stands under [versions]. Move it above that heading."
        )
    return checked(ConfigKeys, table, name)
