"""Placing circles and boxes so that none overlap. A point is a complex number."""

import cmath
import math
from collections.abc import Sequence
from random import Random

import numpy as np
from numpy.typing import NDArray

Points = NDArray[np.complex128]
Lengths = NDArray[np.float64]

_RAYS = np.exp(2j * np.pi * np.arange(72) / 72)
_GOLDEN_ANGLE = math.pi * (3 - math.sqrt(5))
_SEED_SPACING = 1.54  # the least distance between two seeds of a sunflower of scale 1
_MAX_RING = 5


def sunflower(count: int, spacing: float) -> list[complex]:
    """Points that fill a disc from the middle outwards, at least `spacing` apart."""
    if count <= _MAX_RING:
        distance = spacing / 2 / math.sin(math.pi / count) if count > 1 else 0
        return [cmath.rect(distance, math.tau * (place / count + 0.1)) for place in range(count)]
    scale = spacing / _SEED_SPACING
    return [cmath.rect(scale * math.sqrt(n + 0.5), n * _GOLDEN_ANGLE) for n in range(count)]


def pack_circles(
    radii: Sequence[float], gap: float, random: Random, aspect: float
) -> list[complex]:
    """Return the centres of a tight, boxlike heap, whose width over its height is `aspect`.

    Circles join largest first. Each slides in along a fan of rays until it touches the heap, and
    stays at the stop that is nearest to the middle.
    """
    order = sorted(range(len(radii)), key=lambda index: -radii[index])
    turn_of = {index: turn for turn, index in enumerate(order)}
    padded = np.array([radii[index] + gap / 2 for index in order])
    centres = np.zeros(len(order), dtype=complex)
    solid = 0.0  # no circle comes nearer to the origin than this, so those deep inside are skipped
    for turn in range(1, len(order)):
        rays = _RAYS * np.exp(2j * np.pi * random.random())
        reach = padded[:turn] + padded[turn]
        outer = np.abs(centres[:turn]) + reach > solid
        distances = _stopping_distances(rays, centres[:turn][outer], reach[outer], solid)
        solid = max(solid, distances.min() - 4 * padded[turn])
        stops = rays * distances
        areas = padded[:turn] ** 2
        cost = _remoteness(stops - centres[:turn] @ areas / areas.sum(), aspect)
        centres[turn] = stops[np.argmin(cost)]
    return [complex(centres[turn_of[index]]) for index in range(len(radii))]


def _stopping_distances(rays: Points, centres: Points, reach: Lengths, least: float) -> Lengths:
    """On each ray from the origin, how far out a point can still be `reach` from a centre."""
    turned = rays.conj()[:, None] * centres
    clearance = reach**2 - turned.imag**2
    exits = np.where(clearance >= 0, turned.real + np.sqrt(np.abs(clearance)), 0)
    farthest: Lengths = exits.max(axis=1, initial=least)
    return farthest


def _remoteness(points: Points, aspect: float) -> Lengths:
    stretch = math.sqrt(aspect)
    return ((points.real / stretch) ** 6 + (points.imag * stretch) ** 6) ** (1 / 6)


def split_into_rows(areas: Sequence[float], aspect: float) -> list[dict[int, float]]:
    """Share a frame among boxes, largest first. Each row maps a box's index to its aspect."""
    width = math.sqrt(sum(areas) * aspect)

    def aspects(row: list[int]) -> dict[int, float]:
        height = sum(areas[index] for index in row) / width
        return {index: areas[index] / height**2 for index in row}

    def skew(row: list[int]) -> float:
        """How far from square the row's boxes are; the large ones count most."""
        skews = (abs(math.log(value)) * areas[index] for index, value in aspects(row).items())
        return sum(skews) / sum(areas[index] for index in row)

    rows: list[list[int]] = []
    for index in sorted(range(len(areas)), key=lambda index: -areas[index]):
        if rows and skew([*rows[-1], index]) <= skew(rows[-1]):
            rows[-1].append(index)
        else:
            rows.append([index])
    return [aspects(row) for row in rows]
