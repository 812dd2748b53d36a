import json

SHOP = '''
from __future__ import annotations
import typing

if typing.TYPE_CHECKING:
    import datetime as dt
    from decimal import Decimal
    from typing import Literal

    from not_installed import Oven

    Size = Literal["small", "large"]


def book(day: dt.date, size: Size) -> list[Decimal]:
    """Book a day."""


def heat(oven: Oven) -> None:
    """Heat an oven."""
'''


def test_types_under_type_checking_are_imported_or_named_as_the_cause(cli, tmp_path):
    (tmp_path / "shop.py").write_text(SHOP)
    [tool] = json.loads(cli("schema", "shop.py:book", "--format", "mcp").stdout)
    inputs = tool["inputSchema"]["properties"]
    assert (inputs["day"]["format"], inputs["size"]["enum"]) == ("date", ["small", "large"])
    assert tool["outputSchema"]["properties"]["result"]["type"] == "array"

    refused = cli("schema", "shop.py:heat")
    assert "Oven is defined under TYPE_CHECKING, where: No module named" in refused.stderr
