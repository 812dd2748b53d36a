"""The part of its toolkit that each tool belongs to, for people to browse by."""

from collections import Counter
from functools import lru_cache

from tooldeps.inference.profiles import Profile, Toolkit
from tooldeps.language.lexicon import word_set
from tooldeps.language.words import split_words

_SMALL_TOOLKIT = 16  # tools; a toolkit this small is one service
_LEAST_MEMBERS = 3
# Scopes change with every release, but not the product in a dotted one, as `files.readonly`.
_ACCESS_WORDS = word_set("read write readonly admin manage view edit all full")


def services_of(toolkit: Toolkit) -> dict[str, str]:
    """The catalog's word if it has one, else the OAuth area, else the entity it centres on."""
    profiles = toolkit.profiles
    anchors = Counter(need.entity for p in profiles for need in p.needs if need.slot.required)
    entities = {entity[-1] for entity in anchors if entity}
    areas = Counter(area for profile in profiles for area in _areas(profile.tool.scopes))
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


@lru_cache(1 << 12)
def _areas(scopes: tuple[str, ...]) -> set[str]:
    """The products that a tool's OAuth scopes belong to."""
    names = (split_words(scope.rpartition("/")[2]) for scope in scopes if "." in scope)
    return {next((w for w in words if w not in _ACCESS_WORDS), "") for words in names} - {""}


def _area(profile: Profile, sizes: Counter[str]) -> str:
    """The narrowest area says most: a spreadsheet tool also holds the scopes of files."""
    areas = (area for area in _areas(profile.tool.scopes) if sizes[area] >= _LEAST_MEMBERS)
    return min(areas, key=lambda area: (sizes[area], area), default="")


def _anchor(profile: Profile, entities: set[str]) -> str:
    action = profile.action
    words = [word for subject in action.subjects[:1] for word in subject] + list(action.context)
    return next((word for word in words if word in entities), "")
