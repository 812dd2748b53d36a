"""What a gateway was asked to do."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from tooldeps.builder.pipeline import BuildOptions
from tooldeps.invokers.seam import Wiring

Mode = Literal["auto", "all", "search"]


@dataclass(frozen=True, slots=True, kw_only=True)
class Settings:
    wiring: Wiring
    build: BuildOptions = field(default_factory=BuildOptions)
    mode: Mode = "auto"
    allowlist: Path | None = None
    watch_only: bool = False
    log: Path | None = None
    log_all: bool = False
    over_http: bool = False
    record: Path | None = None
    wait: float = 5  # seconds that a listing waits for a slow server
    search_model: bool | None = None
