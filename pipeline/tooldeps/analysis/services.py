"""The part of its toolkit that each tool belongs to, for people to browse by."""

import re
from collections import Counter

from tooldeps.analysis.profiles import Profile, Toolkit

_SMALL_TOOLKIT = 16  # tools; a toolkit this small is one service
_LEAST_MEMBERS = 3
_SCOPE_AREA = re.compile(r"https?://[^/]+/(?:[^/]+/)*([A-Za-z]+)[^/]*")


def services_of(toolkit: Toolkit) -> dict[str, str]:
    """The catalog's word if it has one, else the OAuth area, else the entity it centres on."""
    profiles = toolkit.profiles
    anchors = Counter(need.entity for p in profiles for need in p.needs if need.slot.required)
    entities = {entity[-1] for entity in anchors if entity}
    guessed = {p.slug: _scope_area(p) or _anchor(p, entities) for p in profiles}
    sizes = Counter(guessed.values())
    services = {}
    for profile in profiles:
        guess = guessed[profile.slug]
        worthwhile = len(profiles) > _SMALL_TOOLKIT and sizes[guess] >= _LEAST_MEMBERS
        services[profile.slug] = (
            profile.tool.service or (worthwhile and guess) or profile.tool.toolkit
        )
    return services


def _scope_area(profile: Profile) -> str:
    areas = Counter(m[1].lower() for m in map(_SCOPE_AREA.fullmatch, profile.tool.scopes) if m)
    return min(areas, key=lambda area: (-areas[area], area), default="")


def _anchor(profile: Profile, entities: set[str]) -> str:
    action = profile.action
    words = [word for subject in action.subjects[:1] for word in subject] + list(action.context)
    return next((word for word in words if word in entities), "")
