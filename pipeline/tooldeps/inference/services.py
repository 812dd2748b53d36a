"""The part of its toolkit that each tool belongs to, for people to browse by."""

from collections import Counter

from tooldeps.inference.profiles import Profile, Toolkit

_SMALL_TOOLKIT = 16  # tools; a toolkit this small is one service
_LEAST_MEMBERS = 3


def services_of(toolkit: Toolkit) -> dict[str, str]:
    """The catalog's word if it has one, else the OAuth area, else the entity it centres on."""
    profiles = toolkit.profiles
    anchors = Counter(need.entity for p in profiles for need in p.needs if need.slot.required)
    entities = {entity[-1] for entity in anchors if entity}
    areas = Counter(area for profile in profiles for area in profile.areas)
    guessed = {p.slug: _area(p, areas) or _anchor(p, entities) for p in profiles}
    sizes = Counter(guessed.values())
    services = {}
    for profile in profiles:
        guess = guessed[profile.slug]
        worthwhile = len(profiles) > _SMALL_TOOLKIT and sizes[guess] >= _LEAST_MEMBERS
        services[profile.slug] = (
            profile.tool.service or (worthwhile and guess) or profile.tool.toolkit
        )
    return services


def _area(profile: Profile, sizes: Counter[str]) -> str:
    """The narrowest area says most: a spreadsheet tool also holds the scopes of files."""
    areas = (area for area in profile.areas if sizes[area] >= _LEAST_MEMBERS)
    return min(areas, key=lambda area: (sizes[area], area), default="")


def _anchor(profile: Profile, entities: set[str]) -> str:
    action = profile.action
    words = [word for subject in action.subjects[:1] for word in subject] + list(action.context)
    return next((word for word in words if word in entities), "")
