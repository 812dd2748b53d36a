"""A looser search for producers than the graph's, made before lint says that there is none.

The graph leaves out a doubtful edge, which is right for an agent. A finding that rests on the
gap would send a maintainer after a tool that exists.
"""

from collections import defaultdict

from tooldeps.analysis.lexicon import ID_KEYS
from tooldeps.analysis.profiles import Profile, profile_toolkit, value_name
from tooldeps.analysis.prose import prose_terms
from tooldeps.analysis.slots import Slot
from tooldeps.analysis.words import split_words
from tooldeps.graph.model import Graph


class SecondLook:
    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self._profiles: dict[str, Profile] = {}
        self._yielders: defaultdict[tuple[str, str], list[Profile]] = defaultdict(list)

    def possible_producers(self, slug: str, input: str) -> set[str]:
        """Tools that seem to return what the input identifies, and can be called without it."""
        if slug not in self._graph.tools:
            return set()
        toolkit = self._graph.tools[slug].toolkit
        if slug not in self._profiles:
            self._read(toolkit)
        return {
            other.slug
            for need in self._profiles[slug].needs
            if need.slot.input == input and need.entity
            for other in self._yielders[toolkit, need.entity[-1]]
            if other.slug != slug and value_name(need) not in other.requires
        }

    def _read(self, toolkit: str) -> None:
        tools = [tool for tool in self._graph.tools.values() if tool.toolkit == toolkit]
        for profile in profile_toolkit(tools).profiles:
            self._profiles[profile.slug] = profile
            for noun in _nouns_returned(profile) if profile.can_produce else ():
                self._yielders[toolkit, noun].append(profile)


def _nouns_returned(profile: Profile) -> set[str]:
    if keyed := [field for field in profile.output.fields if field.key in ID_KEYS]:
        nouns = {entity[-1] for field in keyed for entity in field.entities}
        named = {term for term in profile.name_terms if term not in ("get", "list")}
        return nouns | named if any(field.inherits for field in keyed) else nouns
    if profile.output.fields:
        return set()
    return {
        t for slot in profile.slots if _picks_a_job(slot) for t in prose_terms(slot.description)
    }


def _picks_a_job(slot: Slot) -> bool:
    """One tool may do many jobs, such as `get_files` and `get_reviews`, described in one place."""
    openings = {split_words(str(choice))[:1] for choice in slot.shape.choices}
    return slot.required and not openings.isdisjoint({("get",), ("list",)})
