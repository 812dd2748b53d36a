"""The tools that the saved runs call."""

from dataclasses import dataclass

import tooldeps


@dataclass
class Parcel:
    id: int
    content: str


def list_parcels() -> list[Parcel]:
    """List the parcels."""
    return [Parcel(501, "lamp"), Parcel(502, "bookcase")]


def get_weight(parcel_id: int) -> int:
    """Get the weight of a parcel."""
    return parcel_id - 490


def ship_parcel(parcel_id: int, note: str, weights: list[int]) -> str:
    """Ship a parcel."""
    return f"shipped {parcel_id} of {weights}: {note}"


def get_receipt(copies: int) -> str:
    """Get the receipt for the last shipment."""
    return f"{copies} for {tooldeps.ask_person('In whose name?')}"
