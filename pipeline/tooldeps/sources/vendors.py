"""What is known of vendors' catalogs, kept as data in `vendors.toml`."""

import tomllib
from functools import cache
from pathlib import Path
from typing import Any


@cache
def bundled_defaults() -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
