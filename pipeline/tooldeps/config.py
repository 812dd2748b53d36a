"""A project's settings, from `tooldeps.toml` or `[tool.tooldeps]`."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path


@dataclass(frozen=True, slots=True)
class Config:
    sources: tuple[str, ...] = ()
    versions: Mapping[str, str] = field(default_factory=dict)
    rules: tuple[Path, ...] = ()
    out: Path = Path("output")
    model: str | None = None


def load_config(path: Path | None = None) -> Config:
    return Config()
